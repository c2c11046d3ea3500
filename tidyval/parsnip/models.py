"""The functions that describe a model. An argument left as None takes the engine's default."""

from typing import TypeAlias

from tidyval.parsnip.spec import Model, ModelSpec, new_spec
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune

Number: TypeAlias = float | Tune | None
Whole: TypeAlias = int | Tune | None
Name: TypeAlias = str | Tune | None


@verb("parsnip")
def linear_reg(
    mode: str = "regression", engine: str = "lm", penalty: Number = None, mixture: Number = None
) -> ModelSpec:
    """Linear regression.

    `penalty` is the amount of regularisation, and `mixture` the lasso's share of it: 1 is the lasso
    and 0 is ridge. Giving either to an engine that has no penalty is an error.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "glm" takes `family="gaussian", control=None` in `set_engine`.
    - "glmnet" uses `penalty=None, mixture=1`, and takes `path_values=None, nlambda=100,
      lambda_min_ratio=None, penalty_factor=None, lower_limits=None, upper_limits=None,
      standardize=True, intercept=True, thresh=1e-07, maxit=100000, clamp=False` in `set_engine`.
    - "gradient_descent" takes `learn_rate=0.1, epochs=1000` in `set_engine`.
    - "lm" has no arguments.
    - "sgd" takes `learn_rate=0.1, epochs=50, batch_size=16, decay=0.5` in `set_engine`.

    >>> cars = tv.data("mtcars")
    >>> model = tv.linear_reg(penalty=0.5, mixture=1, engine="glmnet")
    >>> fitted = model.fit("mpg ~ wt + hp", cars)
    >>> fitted.predict(cars.head(2))[".pred"].round(1).to_list()
    [23.2, 22.3]
    """
    kind = Model("linear_reg", "Linear Regression", ("regression",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)


@verb("parsnip")
def logistic_reg(
    mode: str = "classification",
    engine: str = "glm",
    penalty: Number = None,
    mixture: Number = None,
) -> ModelSpec:
    """Logistic regression, for two classes.

    `penalty` and `mixture` are as in `linear_reg`. As in R, coefficients describe the log odds of
    the second level.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "glm" takes `family="binomial", control=None` in `set_engine`.
    - "glmnet" uses `penalty=None, mixture=1`, and takes `path_values=None, nlambda=100,
      lambda_min_ratio=None, penalty_factor=None, lower_limits=None, upper_limits=None,
      standardize=True, intercept=True, thresh=1e-07, maxit=100000, clamp=False` in `set_engine`.

    >>> data = tv.data("two_class_dat")
    >>> model = tv.logistic_reg()
    >>> fitted = model.fit("Class ~ A + B", data)
    >>> fitted.predict(data.head(2), type="prob")[".pred_Class1"].round(2).to_list()
    [0.51, 0.91]
    """
    kind = Model("logistic_reg", "Logistic Regression", ("classification",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)


@verb("parsnip")
def multinom_reg(
    mode: str = "classification",
    engine: str = "nnet",
    penalty: Number = None,
    mixture: Number = None,
) -> ModelSpec:
    """Multinomial regression, for any number of classes.

    `penalty` and `mixture` are as in `linear_reg`; nnet's penalty is weight decay.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "glmnet" uses `penalty=None, mixture=1`, and takes `path_values=None, nlambda=100,
      lambda_min_ratio=None, penalty_factor=None, lower_limits=None, upper_limits=None,
      standardize=True, intercept=True, thresh=1e-07, maxit=100000, clamp=False` in `set_engine`.
    - "nnet" uses `penalty=0`, and takes `maxit=100, MaxNWts=1000, abstol=0.0001, reltol=1e-08,
      trace=False` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.multinom_reg(penalty=0.1)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("multinom_reg", "Multinomial Regression", ("classification",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)


@verb("poissonreg")
def poisson_reg(
    mode: str = "regression", penalty: Number = None, mixture: Number = None, engine: str = "glm"
) -> ModelSpec:
    """Poisson regression, for counts.

    `penalty` and `mixture` are as in `linear_reg`. Write an exposure as `offset(log(time))` in the
    formula.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "glm" takes `family="poisson", control=None` in `set_engine`.
    - "glmnet" uses `penalty=None, mixture=1`, and takes `path_values=None, nlambda=100,
      lambda_min_ratio=None, penalty_factor=None, lower_limits=None, upper_limits=None,
      standardize=True, intercept=True, thresh=1e-07, maxit=100000, clamp=False` in `set_engine`.

    >>> cars = tv.data("mtcars")
    >>> model = tv.poisson_reg()
    >>> fitted = model.fit("carb ~ hp", cars)
    >>> fitted.predict(cars.head(2))[".pred"].round(1).to_list()
    [2.1, 2.1]
    """
    kind = Model("poisson_reg", "Poisson Regression", ("regression",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)


@verb("parsnip")
def decision_tree(
    mode: str = "unknown",
    engine: str = "rpart",
    cost_complexity: Number = None,
    tree_depth: Whole = None,
    min_n: Whole = None,
) -> ModelSpec:
    """A classification or regression tree.

    `cost_complexity` is the least gain that a split must bring, as a share of the root's error, and
    `min_n` the fewest rows that a node needs in order to be split.

    `tree_depth` is the most splits between the root and a leaf. `mode` is "classification" or
    "regression"; `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "C5.0" uses `min_n=None`, and takes `CF=0.25, noGlobalPruning=False, earlyStopping=True,
      seed=None, control=None` in `set_engine`.
    - "partykit" uses `tree_depth=0, min_n=20`, and takes `mincriterion=0.95, minbucket=7,
      testtype="Bonferroni", splitstat="quadratic"` in `set_engine`.
    - "rpart" uses `cost_complexity=0.01, tree_depth=30, min_n=None`, and takes `minbucket=None,
      maxsurrogate=5, usesurrogate=2, xval=10, parms=None, model=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.decision_tree(mode="classification", tree_depth=2)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("decision_tree", "Decision Tree")
    return new_spec(
        kind, mode, engine, cost_complexity=cost_complexity, tree_depth=tree_depth, min_n=min_n
    )


@verb("baguette")
def bag_tree(
    mode: str = "unknown",
    cost_complexity: Number = 0,
    tree_depth: Whole = None,
    min_n: Whole = 2,
    class_cost: Number = None,
    engine: str = "rpart",
) -> ModelSpec:
    """Trees grown on bootstrap samples, and averaged.

    The arguments are those of `decision_tree`; `class_cost` multiplies the cost of missing the
    first class.

    `cost_complexity`, `tree_depth` and `min_n` apply to each tree. `mode` is "classification" or
    "regression"; `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "rpart" uses `cost_complexity=0, tree_depth=30, min_n=2, class_cost=None`, and takes
      `times=11, minbucket=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.bag_tree(mode="classification")
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("bag_tree", "Bagged Decision Tree")
    return new_spec(
        kind,
        mode,
        engine,
        cost_complexity=cost_complexity,
        tree_depth=tree_depth,
        min_n=min_n,
        class_cost=class_cost,
    )


@verb("parsnip")
def rand_forest(
    mode: str = "unknown",
    engine: str = "ranger",
    mtry: Whole = None,
    trees: Whole = None,
    min_n: Whole = None,
) -> ModelSpec:
    """A random forest.

    Each split chooses among `mtry` random predictors; `min_n` is the node size at which splitting
    stops.

    `trees` is the number of trees. `mode` is "classification" or "regression"; `set_mode` and
    `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "randomForest" uses `mtry=None, trees=500, min_n=None`, and takes `importance=False,
      replace=True, sampsize=None, maxnodes=None` in `set_engine`.
    - "ranger" uses `mtry=None, trees=500, min_n=None`, and takes `importance="none",
      scale_permutation_importance=False, probability=None, min_bucket=1, max_depth=None,
      replace=True, sample_fraction=None, splitrule=None, num_random_splits=1,
      respect_unordered_factors=None, regularization_factor=1, regularization_usedepth=False,
      quantreg=False, oob_error=True, keep_inbag=None, num_threads=None, seed=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.rand_forest(mode="classification", trees=20)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("rand_forest", "Random Forest")
    return new_spec(kind, mode, engine, mtry=mtry, trees=trees, min_n=min_n)


@verb("parsnip")
def boost_tree(
    mode: str = "unknown",
    engine: str = "xgboost",
    mtry: Number = None,
    trees: Whole = None,
    min_n: Number = None,
    tree_depth: Whole = None,
    learn_rate: Number = None,
    loss_reduction: Number = None,
    sample_size: Number = None,
    stop_iter: Whole = None,
) -> ModelSpec:
    """Boosted trees. xgboost and lightgbm each need the extra of that name.

    `loss_reduction` is the least gain of a split, `sample_size` the share of rows for each tree,
    and `stop_iter` the rounds without improvement before training stops.

    `trees` is the number of rounds, `learn_rate` shrinks each, and `tree_depth` limits its tree.
    Each split chooses among `mtry` predictors, and leaves at least the weight `min_n` on each side.
    `mode` is "classification" or "regression"; `set_mode` and `set_engine` can set it and `engine`
    later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "C5.0" uses `trees=15, min_n=None, sample_size=0`, and takes `CF=0.25, noGlobalPruning=False,
      earlyStopping=True, seed=None, control=None` in `set_engine`.
    - "lightgbm" uses `mtry=None, trees=100, min_n=20, tree_depth=-1, learn_rate=0.1,
      loss_reduction=0, sample_size=1, stop_iter=None`, and takes `validation=0, counts=True,
      num_threads=0, objective=None, seed=None, num_leaves=None, lambda_l1=None, lambda_l2=None,
      bagging_freq=None, max_bin=None, min_sum_hessian_in_leaf=None, min_data_in_bin=None,
      max_delta_step=None, path_smooth=None, extra_trees=None, scale_pos_weight=None,
      is_unbalance=None, min_data_per_group=None, cat_smooth=None, cat_l2=None,
      max_cat_to_onehot=None, alpha=None, tweedie_variance_power=None, metric=None` in `set_engine`.
    - "xgboost" uses `mtry=None, trees=15, min_n=1, tree_depth=6, learn_rate=0.3, loss_reduction=0,
      sample_size=1, stop_iter=None`, and takes `validation=0, counts=True, event_level="first",
      verbose=0, objective=None, colsample_bytree=None, nthread=None, seed=None, lambda_=None,
      alpha=None, scale_pos_weight=None, max_delta_step=None, base_score=None, eval_metric=None,
      tree_method=None, max_bin=None, grow_policy=None, max_leaves=None, num_parallel_tree=None,
      colsample_bylevel=None, tweedie_variance_power=None, huber_slope=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.boost_tree(mode="classification", trees=5)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("boost_tree", "Boosted Tree")
    return new_spec(
        kind,
        mode,
        engine,
        mtry=mtry,
        trees=trees,
        min_n=min_n,
        tree_depth=tree_depth,
        learn_rate=learn_rate,
        loss_reduction=loss_reduction,
        sample_size=sample_size,
        stop_iter=stop_iter,
    )


@verb("parsnip")
def nearest_neighbor(
    mode: str = "unknown",
    engine: str = "kknn",
    neighbors: Whole = None,
    weight_func: Name = None,
    dist_power: Number = None,
) -> ModelSpec:
    """K nearest neighbours.

    `weight_func` names the kernel that weights neighbours by distance: "rectangular" is the plain
    vote, and the default is "optimal". `dist_power` is Minkowski's exponent.

    `neighbors` is the number that vote. `mode` is "classification" or "regression"; `set_mode` and
    `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "kknn" uses `neighbors=5, weight_func="optimal", dist_power=2`, and takes `scale=True` in
      `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.nearest_neighbor(mode="classification", neighbors=3)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("nearest_neighbor", "K-Nearest Neighbor")
    return new_spec(
        kind, mode, engine, neighbors=neighbors, weight_func=weight_func, dist_power=dist_power
    )


@verb("parsnip")
def svm_linear(
    mode: str = "unknown", engine: str = "LiblineaR", cost: Number = None, margin: Number = None
) -> ModelSpec:
    """A linear support vector machine. Only the engine "kernlab" gives probabilities.

    `cost` is the price of a row on the wrong side of the margin; `margin` is the error that
    regression leaves unpunished.

    `mode` is "classification" or "regression"; `set_mode` and `set_engine` can set it and `engine`
    later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "LiblineaR" uses `cost=1, margin=0.1`.
    - "kernlab" uses `cost=1, margin=None`, and takes `scaled=True, tol=0.001, class_weights=None,
      prob_model=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.svm_linear(mode="classification", engine="kernlab")
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("svm_linear", "Linear Support Vector Machine")
    return new_spec(kind, mode, engine, cost=cost, margin=margin)


@verb("parsnip")
def svm_poly(
    mode: str = "unknown",
    engine: str = "kernlab",
    cost: Number = None,
    degree: Whole = None,
    scale_factor: Number = None,
    margin: Number = None,
) -> ModelSpec:
    """A support vector machine with the kernel `(scale_factor * x.y + 1) ^ degree`.

    `cost` and `margin` are as in `svm_linear`.

    `degree` and `scale_factor` shape the kernel. `mode` is "classification" or "regression";
    `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "kernlab" uses `cost=1, margin=None, degree=1, scale_factor=1`, and takes `scaled=True,
      tol=0.001, class_weights=None, prob_model=None, offset=1` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.svm_poly(mode="classification", degree=2)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("svm_poly", "Polynomial Support Vector Machine")
    return new_spec(
        kind, mode, engine, cost=cost, degree=degree, scale_factor=scale_factor, margin=margin
    )


@verb("parsnip")
def svm_rbf(
    mode: str = "unknown",
    engine: str = "kernlab",
    cost: Number = None,
    rbf_sigma: Number = None,
    margin: Number = None,
) -> ModelSpec:
    """A support vector machine with the kernel `exp(-rbf_sigma * distance ^ 2)`.

    `cost` and `margin` are as in `svm_linear`.

    A larger `rbf_sigma` gives a more flexible fit. `mode` is "classification" or "regression";
    `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "kernlab" uses `cost=1, margin=None, rbf_sigma=None`, and takes `scaled=True, tol=0.001,
      class_weights=None, prob_model=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.svm_rbf(mode="classification", rbf_sigma=0.1)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("svm_rbf", "Radial Basis Function Support Vector Machine")
    return new_spec(kind, mode, engine, cost=cost, rbf_sigma=rbf_sigma, margin=margin)


@verb("parsnip")
def mlp(
    mode: str = "unknown",
    engine: str = "nnet",
    hidden_units: Whole = None,
    penalty: Number = None,
    dropout: Number = None,
    epochs: Whole = None,
    activation: Name = None,
    learn_rate: Number = None,
) -> ModelSpec:
    """A neural network with one hidden layer.

    nnet uses `hidden_units`, `penalty` (weight decay) and `epochs` (the iteration limit).

    `dropout`, `activation` and `learn_rate` are for R's other engines. `mode` is "classification"
    or "regression"; `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "nnet" uses `hidden_units=5, penalty=0, epochs=100`, and takes `rang=0.7, MaxNWts=1000,
      abstol=0.0001, reltol=1e-08, trace=False` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.mlp(mode="classification", hidden_units=3, penalty=0.1)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("mlp", "Single Layer Neural Network")
    return new_spec(
        kind,
        mode,
        engine,
        hidden_units=hidden_units,
        penalty=penalty,
        dropout=dropout,
        epochs=epochs,
        activation=activation,
        learn_rate=learn_rate,
    )


@verb("discrim")
def discrim_linear(
    mode: str = "classification",
    penalty: Number = None,
    regularization_method: Name = None,
    engine: str = "MASS",
) -> ModelSpec:
    """Linear discriminant analysis: normal classes with one covariance.

    `penalty` and `regularization_method` are for R's other engines. `mode` has one choice, and
    `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "MASS" takes `prior=None, tol=0.0001` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.discrim_linear()
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("discrim_linear", "Linear Discriminant", ("classification",))
    return new_spec(
        kind, mode, engine, penalty=penalty, regularization_method=regularization_method
    )


@verb("discrim")
def discrim_quad(
    mode: str = "classification", regularization_method: Name = None, engine: str = "MASS"
) -> ModelSpec:
    """Quadratic discriminant analysis: a covariance for each class.

    `regularization_method` is for R's other engines. `mode` has one choice, and `engine` is one of
    those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "MASS" takes `prior=None` in `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.discrim_quad()
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("discrim_quad", "Quadratic Discriminant", ("classification",))
    return new_spec(kind, mode, engine, regularization_method=regularization_method)


@verb("discrim")
def discrim_regularized(
    mode: str = "classification",
    frac_common_cov: Number = None,
    frac_identity: Number = None,
    engine: str = "klaR",
) -> ModelSpec:
    """Regularised discriminant analysis.

    Each class's covariance is shrunk towards the pooled one by `frac_common_cov`, and then towards
    a multiple of the identity by `frac_identity`.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "klaR" uses `frac_common_cov=None, frac_identity=None`, and takes `prior=None` in
      `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.discrim_regularized(frac_common_cov=0.5, frac_identity=0.1)
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("discrim_regularized", "Regularized Discriminant", ("classification",))
    return new_spec(
        kind, mode, engine, frac_common_cov=frac_common_cov, frac_identity=frac_identity
    )


@verb("discrim")
def naive_Bayes(
    mode: str = "classification",
    smoothness: Number = None,
    Laplace: Number = None,
    engine: str = "klaR",
) -> ModelSpec:
    """Naive Bayes.

    `smoothness` multiplies the bandwidth of the density estimates, and `Laplace` is added to the
    counts of factor levels.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "klaR" uses `smoothness=1, Laplace=0`, and takes `usekernel=True, prior=None` in `set_engine`.
    - "naivebayes" uses `smoothness=1, Laplace=0`, and takes `usekernel=True, prior=None` in
      `set_engine`.

    >>> iris = tv.data("iris")
    >>> model = tv.naive_Bayes()
    >>> fitted = model.fit("Species ~ .", iris)
    >>> fitted.predict(iris[[0, 60]])[".pred_class"].to_list()
    ['setosa', 'versicolor']
    """
    kind = Model("naive_Bayes", "Naive Bayes", ("classification",))
    return new_spec(kind, mode, engine, smoothness=smoothness, Laplace=Laplace)


@verb("parsnip")
def null_model(mode: str = "classification", engine: str = "parsnip") -> ModelSpec:
    """A baseline that predicts the mean or the most common class.

    `mode` is "classification" or "regression"; `set_mode` and `set_engine` can set it and `engine`
    later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "parsnip" has no arguments.

    >>> cars = tv.data("mtcars")
    >>> model = tv.null_model(mode="regression")
    >>> fitted = model.fit("mpg ~ wt + hp", cars)
    >>> fitted.predict(cars.head(2))[".pred"].round(1).to_list()
    [20.1, 20.1]
    """
    kind = Model("null_model", "Null")
    return new_spec(kind, mode, engine)


@verb("parsnip")
def mars(
    mode: str = "unknown",
    engine: str = "earth",
    num_terms: Whole = None,
    prod_degree: Whole = None,
    prune_method: Name = None,
) -> ModelSpec:
    """Multivariate adaptive regression splines.

    `num_terms` is the most terms to keep, `prod_degree` the highest degree of interaction, and
    `prune_method` the way in which terms are dropped. `mode` is "classification" or "regression";
    `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "earth" uses `num_terms=None, prod_degree=1, prune_method="backward"`, and takes `nk=None,
      penalty=None, thresh=0.001, minspan=0, endspan=0, fast_k=20, fast_beta=1, glm=None` in
      `set_engine`.

    >>> fitted = tv.mars(mode="regression").fit("mpg ~ wt + hp", tv.data("mtcars"))
    >>> fitted.tidy()["term"].to_list()
    ['(Intercept)', 'h(wt-3.52)', 'h(3.52-wt)', 'h(hp-105)', 'h(105-hp)']
    """
    kind = Model("mars", "MARS")
    return new_spec(
        kind, mode, engine, num_terms=num_terms, prod_degree=prod_degree, prune_method=prune_method
    )


@verb("baguette")
def bag_mars(
    mode: str = "unknown",
    num_terms: Whole = None,
    prod_degree: Whole = None,
    prune_method: Name = None,
    engine: str = "earth",
) -> ModelSpec:
    """MARS models fitted on bootstrap samples, and averaged.

    `num_terms`, `prod_degree` and `prune_method` are as in `mars`, and apply to each model. `mode`
    is "classification" or "regression"; `set_mode` and `set_engine` can set it and `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "earth" uses `num_terms=None, prod_degree=1, prune_method="none"`, and takes `times=11,
      nk=None, penalty=None, thresh=0.001, minspan=0, endspan=0, fast_k=20, fast_beta=1, glm=None`
      in `set_engine`.

    >>> cars = tv.data("mtcars")
    >>> tv.bag_mars(mode="regression").fit("mpg ~ wt + hp", cars).predict(cars).shape
    (32, 1)
    """
    kind = Model("bag_mars", "Bagged MARS")
    return new_spec(
        kind, mode, engine, num_terms=num_terms, prod_degree=prod_degree, prune_method=prune_method
    )


@verb("parsnip")
def gen_additive_mod(
    mode: str = "unknown",
    select_features: bool | Tune | None = None,
    adjust_deg_free: float | Tune | None = None,
    engine: str = "mgcv",
) -> ModelSpec:
    """A generalised additive model, whose smooth terms stand in the formula: `"y ~ s(x)"`.

    `s()` takes `k`, `bs` ("tp" or "cr"), `by`, `fx` and `sp`. In a workflow, give that formula to
    `add_model`.

    `select_features` lets a term shrink to nothing, and an `adjust_deg_free` above 1 gives smoother
    terms. `mode` is "classification" or "regression"; `set_mode` and `set_engine` can set it and
    `engine` later.

    Engines, with their defaults (None leaves the choice to the engine):
    - "mgcv" uses `select_features=False, adjust_deg_free=1`, and takes `method="GCV.Cp",
      family=None` in `set_engine`.

    >>> fitted = tv.gen_additive_mod(mode="regression").fit("mpg ~ s(wt) + hp", tv.data("mtcars"))
    >>> fitted.tidy().select("term", pl.col("edf").round(1)).rows()
    [('s(wt)', 2.3)]
    """
    kind = Model("gen_additive_mod", "GAM")
    return new_spec(
        kind, mode, engine, select_features=select_features, adjust_deg_free=adjust_deg_free
    )


@verb("parsnip", needs="censored")
def survival_reg(
    mode: str = "censored regression", engine: str = "survival", dist: Name = None
) -> ModelSpec:
    """A parametric model of the time to an event, whose outcome comes from `Surv`.

    `dist` is "weibull" (the default), "exponential", "lognormal", "loglogistic", "gaussian" or
    "logistic".

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "survival" uses `dist="weibull"`, and takes `scale=0` in `set_engine`.

    >>> rows = pl.DataFrame({"days": [2.0, 4.0, 6.0], "died": [1, 1, 0]})
    >>> fit = tv.survival_reg(dist="exponential").fit("Surv(days, died) ~ 1", rows)
    >>> round(fit.predict(rows)[".pred_time"][0], 6)
    6.0
    """
    kind = Model("survival_reg", "Parametric Survival Regression", ("censored regression",))
    return new_spec(kind, mode, engine, dist=dist)


@verb("parsnip", needs="censored")
def proportional_hazards(
    mode: str = "censored regression",
    engine: str = "survival",
    penalty: Number = None,
    mixture: Number = None,
) -> ModelSpec:
    """Cox's model of the time to an event, whose outcome comes from `Surv`.

    The "survival" engine takes `ties` ("efron" or "breslow"), and no `penalty` or `mixture`. The
    predicted time is the mean up to the last time in training, and `linear_pred` rises with it
    unless `increasing=False`.

    `mode` has one choice, and `engine` is one of those below.

    Engines, with their defaults (None leaves the choice to the engine):
    - "survival" takes `ties="efron"` in `set_engine`.

    >>> rows = pl.DataFrame({"days": [2, 4, 5, 9], "died": [1, 1, 0, 1], "age": [70, 50, 60, 55]})
    >>> fit = tv.proportional_hazards().fit("Surv(days, died) ~ age", rows)
    >>> fit.tidy()["term"].to_list()
    ['age']
    """
    kind = Model("proportional_hazards", "Proportional Hazards", ("censored regression",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)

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
    """Linear regression. Engines: "lm", "glm", "glmnet", "gradient_descent" and "sgd".

    `penalty` is the amount of regularisation, and `mixture` the lasso's share of it: 1 is the lasso
    and 0 is ridge. Giving either to an engine that has no penalty is an error.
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
    """Logistic regression, for two classes. Engines: "glm" and "glmnet".

    `penalty` and `mixture` are as in `linear_reg`. As in R, coefficients describe the log odds of
    the second level.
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
    """Multinomial regression, for any number of classes. Engines: "nnet" and "glmnet".

    `penalty` and `mixture` are as in `linear_reg`; nnet's penalty is weight decay.
    """
    kind = Model("multinom_reg", "Multinomial Regression", ("classification",))
    return new_spec(kind, mode, engine, penalty=penalty, mixture=mixture)


@verb("poissonreg")
def poisson_reg(
    mode: str = "regression", penalty: Number = None, mixture: Number = None, engine: str = "glm"
) -> ModelSpec:
    """Poisson regression, for counts. Engines: "glm" and "glmnet".

    `penalty` and `mixture` are as in `linear_reg`. Write an exposure as `offset(log(time))` in the
    formula.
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
    """A classification or regression tree. Engine: "rpart".

    `cost_complexity` is the least gain that a split must bring, as a share of the root's error, and
    `min_n` the fewest rows that a node needs in order to be split.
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
    """Trees grown on bootstrap samples, and averaged. Engine: "rpart".

    The arguments are those of `decision_tree`; `class_cost` multiplies the cost of missing the
    first class.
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
    """A random forest. Engines: "ranger" and "randomForest".

    Each split chooses among `mtry` random predictors; `min_n` is the node size at which splitting
    stops.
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
    """Gradient-boosted trees. Engine: "xgboost", which needs the `xgboost` extra.

    `loss_reduction` is the least gain of a split, `sample_size` the share of rows for each tree,
    and `stop_iter` the rounds without improvement before training stops.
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
    """K nearest neighbours. Engine: "kknn".

    `weight_func` names the kernel that weights neighbours by distance: "rectangular" is the plain
    vote, and the default is "optimal". `dist_power` is Minkowski's exponent.
    """
    kind = Model("nearest_neighbor", "K-Nearest Neighbor")
    return new_spec(
        kind, mode, engine, neighbors=neighbors, weight_func=weight_func, dist_power=dist_power
    )


@verb("parsnip")
def svm_linear(
    mode: str = "unknown", engine: str = "LiblineaR", cost: Number = None, margin: Number = None
) -> ModelSpec:
    """A linear support vector machine. Engine: "kernlab", which must be set with `set_engine`.

    `cost` is the price of a row on the wrong side of the margin; `margin` is the error that
    regression leaves unpunished.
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

    Engine: "kernlab". `cost` and `margin` are as in `svm_linear`.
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

    Engine: "kernlab". `cost` and `margin` are as in `svm_linear`.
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
    """A neural network with one hidden layer. Engine: "nnet".

    nnet uses `hidden_units`, `penalty` (weight decay) and `epochs` (the iteration limit).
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
    """Linear discriminant analysis: normal classes with one covariance. Engine: "MASS"."""
    kind = Model("discrim_linear", "Linear Discriminant", ("classification",))
    return new_spec(
        kind, mode, engine, penalty=penalty, regularization_method=regularization_method
    )


@verb("discrim")
def discrim_quad(
    mode: str = "classification", regularization_method: Name = None, engine: str = "MASS"
) -> ModelSpec:
    """Quadratic discriminant analysis: a covariance for each class. Engine: "MASS"."""
    kind = Model("discrim_quad", "Quadratic Discriminant", ("classification",))
    return new_spec(kind, mode, engine, regularization_method=regularization_method)


@verb("discrim")
def discrim_regularized(
    mode: str = "classification",
    frac_common_cov: Number = None,
    frac_identity: Number = None,
    engine: str = "klaR",
) -> ModelSpec:
    """Regularised discriminant analysis. Engine: "klaR".

    Each class's covariance is shrunk towards the pooled one by `frac_common_cov`, and then towards
    a multiple of the identity by `frac_identity`.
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
    """Naive Bayes. Engine: "klaR".

    `smoothness` multiplies the bandwidth of the density estimates, and `Laplace` is added to the
    counts of factor levels.
    """
    kind = Model("naive_Bayes", "Naive Bayes", ("classification",))
    return new_spec(kind, mode, engine, smoothness=smoothness, Laplace=Laplace)


@verb("parsnip")
def null_model(mode: str = "classification", engine: str = "parsnip") -> ModelSpec:
    """A baseline that predicts the mean or the most common class. Engine: "parsnip"."""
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

    There is no native engine: use `set_engine("earth", backend="r")`.
    """
    kind = Model("mars", "MARS")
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

    There is no native engine: use `set_engine("mgcv", backend="r")`.
    """
    kind = Model("gen_additive_mod", "GAM")
    return new_spec(
        kind, mode, engine, select_features=select_features, adjust_deg_free=adjust_deg_free
    )

"""The methods of `train`: each one's parameters, default grid and parsnip model."""

import re
from collections.abc import Callable, Mapping
from dataclasses import field
from pkgutil import resolve_name
from typing import Any, NamedTuple

import polars as pl

from tidyval.caret import engines, grids, linear_engines, splines
from tidyval.caret.neighbors import neighbors_spec
from tidyval.classic.boosting_engine import Boosting
from tidyval.classic.bootstrap_trees import VotingBag
from tidyval.classic.components import Components
from tidyval.classic.fitting import unlisted_spec
from tidyval.classic.forests import SelfSeededRanger
from tidyval.classic.subsets import Subsets
from tidyval.core.arguments import check_choice, check_flag, check_number, check_string
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frozen import frozen
from tidyval.parsnip import models
from tidyval.parsnip.engine import Arguments, Engine
from tidyval.parsnip.spec import ModelSpec, set_args, set_engine

_BOTH, _CLASSES = ("Regression", "Classification"), ("Classification",)
_CHATTER = ("trace", "verbose", "verbosity")
_IN_R = "tidyval.r.caret_methods:method_in_r"
_NO_PARAMETER = {"parameter": "parameter"}
_TREE_CONTROL = {"minsplit": "min_n", "minbucket": "minbucket", "maxdepth": "tree_depth"}
_TREE_CONTROL |= {name: name for name in ("maxsurrogate", "usesurrogate")}


class Setting(NamedTuple):
    """What a model depends on besides its parameters. `classes` is 0 for regression."""

    classes: int
    probabilities: bool
    dots: Arguments

    @property
    def mode(self) -> str:
        return "classification" if self.classes else "regression"


@frozen
class Method:
    """`parameters` maps each tuning parameter to its label, and `simplest` sorts candidates.

    `options` maps the further arguments of `train` to those of the model, or to None where
    `model` reads them itself. `submodel` pairs the parameter for whose values one fit serves with
    the engine's name for it.
    """

    label: str
    type: tuple[str, ...]
    parameters: Mapping[str, str]
    grid: grids.Grid
    model: Callable[[Arguments, Setting], ModelSpec]
    simplest: tuple[str, ...] = ()
    options: Mapping[str, str | None] = field(default_factory=dict)
    submodel: tuple[str, str] | None = None
    gives_probabilities: bool = True
    has_importance: bool = True

    def further(self, dots: Mapping[str, Any], name: str) -> dict[str, Any]:
        """The model's own arguments. No model prints, so one that asks for silence has its wish."""
        given = {key.replace(".", "_"): value for key, value in dots.items()}
        for key in _CHATTER:
            if given.pop(key, False):
                raise ArgumentError(
                    f"`{key}` can only be False. Use trainControl(verboseIter=True)."
                )
        if unknown := [key for key in given if key not in self.options]:
            raise ArgumentError(
                f"Neither train() nor the method {name!r} takes {listing(unknown)}. The method's "
                f"own arguments are {listing(self.options, 20)}, and `tuneGrid` sets "
                f"{listing(self.parameters)}."
            )
        return given

    def shared_fits(self, grid: pl.DataFrame) -> list[tuple[list[int], dict[str, str]]]:
        """For each fit, the grid's rows that it serves, and the engine's name for what varies."""
        if self.submodel is None:
            return [([number], {}) for number in range(grid.height)]
        groups: dict[tuple[object, ...], list[int]] = {}
        for number, row in enumerate(grid.rows(named=True)):
            shared = tuple(value for name, value in row.items() if name != self.submodel[0])
            groups.setdefault(shared, []).append(number)
        return [(numbers, dict([self.submodel])) for numbers in groups.values()]

    def simplest_first(self, results: pl.DataFrame) -> pl.DataFrame:
        keys = [*self.simplest, *(name for name in results.columns if name in self.parameters)]
        descending = {key.lstrip("-"): key.startswith("-") for key in reversed(keys)}
        order = list(dict.fromkeys(key.lstrip("-") for key in keys))
        return results.sort(order, descending=[descending[name] for name in order])

    def spec(self, values: Arguments, setting: Setting) -> ModelSpec:
        passed = {ours: v for name, v in setting.dots.items() if (ours := self.options[name])}
        spec = self.model(values, setting)
        return set_args(spec, **passed) if passed else spec

    def __reduce__(self) -> tuple[Any, ...]:
        # Its functions are lambdas, so it is pickled by name.
        name = next(name for name, method in METHODS.items() if method is self)
        return method_named, (name, "method")

    def __repr__(self) -> str:
        tuned = ", ".join(name for name in self.parameters if name != "parameter") or "nothing"
        return f"<{self.label}: {' and '.join(self.type).lower()}; tunes {tuned}>"


def _same(*names: str) -> dict[str, str | None]:
    return {name: name for name in names}


def _lm(values: Arguments, setting: Setting) -> ModelSpec:
    return set_engine(models.linear_reg(), engines.OptionalIntercept(), **values)


def _glm(values: Arguments, setting: Setting) -> ModelSpec:
    return (models.logistic_reg if setting.classes else models.linear_reg)(engine="glm")


def _glmnet(values: Arguments, setting: Setting) -> ModelSpec:
    model = grids.elastic_net_model(setting.classes)
    families = {0: ("gaussian", "poisson"), 2: ("binomial", "multinomial")}
    known = families.get(setting.classes, ("multinomial",))
    family = check_choice(setting.dots.get("family", known[0]), "family", known)
    if family != known[0]:
        model = models.multinom_reg if setting.classes else models.poisson_reg
    return model(engine="glmnet", penalty=values["lambda"], mixture=values["alpha"])


def tree_settings(setting: Setting) -> dict[str, Any]:
    control = setting.dots.get("control", {})
    if not isinstance(control, Mapping):
        raise ArgumentError("`control` must be a dict, such as {'minsplit': 10}.")
    return {_TREE_CONTROL[check_choice(k, "control", _TREE_CONTROL)]: v for k, v in control.items()}


def _rpart(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.decision_tree(setting.mode, cost_complexity=values["cp"])
    spec = set_engine(spec, engines.PrunedRpart())
    return set_args(spec, xval=0, **tree_settings(setting))


def _treebag(values: Arguments, setting: Setting) -> ModelSpec:
    spec = set_engine(models.bag_tree(setting.mode), VotingBag(), times=25)
    return spec if setting.classes else set_args(spec, cost_complexity=0.01, min_n=20)


def _rf(values: Arguments, setting: Setting) -> ModelSpec:
    # A grid often has the square root of the number of predictors, which R rounds.
    mtry = round(check_number(values["mtry"], "mtry", 1, 1e9))
    return models.rand_forest(setting.mode, "randomForest", mtry=mtry)


def _ranger(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.rand_forest(setting.mode, mtry=values["mtry"], min_n=values["min.node.size"])
    engine, rule = SelfSeededRanger(), values["splitrule"]
    return set_engine(spec, engine, splitrule=rule, probability=setting.probabilities)


def _naive_bayes(values: Arguments, setting: Setting) -> ModelSpec:
    smooth = check_flag(values["usekernel"], "usekernel")
    spec = models.naive_Bayes(smoothness=values["adjust"] if smooth else 1, Laplace=values["fL"])
    return set_args(spec, usekernel=smooth)


def svm_model(spec: ModelSpec, engine: Engine, setting: Setting) -> ModelSpec:
    return set_engine(spec, engine, prob_model=setting.probabilities if setting.classes else None)


def _linear_svm(values: Arguments, setting: Setting) -> ModelSpec:
    return svm_model(
        models.svm_linear(setting.mode, cost=values["C"]), engines.LinearSvm(), setting
    )


def _radial_svm(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.svm_rbf(setting.mode, cost=values["C"], rbf_sigma=values["sigma"])
    return svm_model(spec, engines.RadialSvm(), setting)


def _xgboost(values: Arguments, setting: Setting) -> ModelSpec:
    spec = models.boost_tree(
        setting.mode,
        trees=values["nrounds"],
        min_n=values["min_child_weight"],
        tree_depth=values["max_depth"],
        learn_rate=values["eta"],
        loss_reduction=values["gamma"],
        sample_size=values["subsample"],
    )
    return set_args(spec, colsample_bytree=values["colsample_bytree"], counts=False)


def _gbm(values: Arguments, setting: Setting) -> ModelSpec:
    named = {name.replace(".", "_"): value for name, value in values.items()}
    return unlisted_spec(Boosting(), setting.mode, **named)


def check_linout(setting: Setting) -> None:
    if check_flag(setting.dots.get("linout", False), "linout") == bool(setting.classes):
        raise ArgumentError("Give linout=True for a numeric outcome, and leave it out for classes.")


def _nnet(values: Arguments, setting: Setting) -> ModelSpec:
    check_linout(setting)
    return models.mlp(setting.mode, hidden_units=values["size"], penalty=values["decay"])


def _rda(values: Arguments, setting: Setting) -> ModelSpec:
    shares = {"frac_common_cov": values["lambda"], "frac_identity": values["gamma"]}
    return models.discrim_regularized(**shares)


def of_engine(engine: type[Engine], **fixed: Any) -> Callable[[Arguments, Setting], ModelSpec]:
    """The model of an engine whose arguments are the method's parameters."""

    def model(values: Arguments, setting: Setting) -> ModelSpec:
        tuned = {name: value for name, value in values.items() if name != "parameter"}
        return unlisted_spec(engine(), setting.mode, **fixed, **tuned)

    return model


def _leaps(direction: str) -> Method:
    kind = {"forward": "Forward", "backward": "Backwards", "seqrep": "Stepwise"}[direction]
    return Method(
        f"Linear Regression with {kind} Selection",
        ("Regression",), {"nvmax": "Maximum Number of Predictors"}, grids.subset_sizes,
        of_engine(Subsets, method=direction), ("nvmax",), submodel=("nvmax", "nvmax"),
    )  # fmt: skip


_UNTUNED = grids.fixed(parameter="none")
_MTRY = {"mtry": "#Randomly Selected Predictors"}
_SVM_OPTIONS = {**_same("scaled", "tol", "class_weights"), "epsilon": "margin"}

METHODS = {
    "earth": Method(
        "Multivariate Adaptive Regression Spline", _BOTH,
        {"nprune": "#Terms", "degree": "Product Degree"}, splines.mars_grid,
        lambda values, setting: splines.mars_model(values, setting.mode), ("degree", "nprune"),
        {"pmethod": "prune_method"} | _same("nk", "penalty", "thresh", "minspan", "endspan", "glm"),
        ("nprune", "num_terms"),
    ),
    "gam": Method(
        "Generalized Additive Model using Splines", _BOTH,
        {"select": "Feature Selection", "method": "Method"}, splines.additive_grid,
        lambda values, setting: splines.additive_model(values, setting.mode),
        options={"gamma": "adjust_deg_free", "family": "family"},
    ),
    "gbm": Method(
        "Stochastic Gradient Boosting", _BOTH,
        {"n.trees": "# Boosting Iterations", "interaction.depth": "Max Tree Depth",
         "shrinkage": "Shrinkage", "n.minobsinnode": "Min. Terminal Node Size"},
        grids.stochastic_boosting, _gbm, ("n.trees", "interaction.depth", "shrinkage"),
        _same("bag_fraction", "distribution"), ("n.trees", "n_trees"),
    ),
    "glm": Method(
        "Generalized Linear Model", _BOTH, _NO_PARAMETER, _UNTUNED, _glm,
        options=_same("family", "control"),
    ),
    "glmnet": Method(
        "glmnet", _BOTH, {"alpha": "Mixing Percentage", "lambda": "Regularization Parameter"},
        grids.elastic_net, _glmnet, ("-lambda", "alpha"),
        {"family": None} | _same(
            "standardize", "intercept", "nlambda", "lambda_min_ratio", "penalty_factor",
            "lower_limits", "upper_limits", "thresh", "maxit", "clamp",
        ),
        ("lambda", "penalty"),
    ),
    "glmStepAIC": Method(
        "Generalized Linear Model with Stepwise Feature Selection", _BOTH, _NO_PARAMETER, _UNTUNED,
        of_engine(linear_engines.BackwardGlm), options=_same("family", "k"),
    ),
    "knn": Method(
        "k-Nearest Neighbors", _BOTH[::-1], {"k": "#Neighbors"}, grids.neighbors,
        lambda values, setting: neighbors_spec(setting.mode, values["k"]), ("-k",),
    ),
    "lasso": Method(
        "The lasso", ("Regression",), {"fraction": "Fraction of Full Solution"}, grids.fractions,
        of_engine(linear_engines.LarsLasso), ("fraction",), submodel=("fraction", "fraction"),
    ),
    "lda": Method(
        "Linear Discriminant Analysis", _CLASSES, _NO_PARAMETER, _UNTUNED,
        lambda values, setting: models.discrim_linear(), options=_same("prior", "tol"),
    ),
    "leapBackward": _leaps("backward"),
    "leapForward": _leaps("forward"),
    "leapSeq": _leaps("seqrep"),
    "lm": Method(
        "Linear Regression", ("Regression",), {"intercept": "intercept"},
        grids.fixed(intercept=True), _lm,
    ),
    "multinom": Method(
        "Penalized Multinomial Regression", _CLASSES, {"decay": "Weight Decay"}, grids.decay,
        lambda values, setting: models.multinom_reg(penalty=values["decay"]), ("-decay",),
        _same("maxit", "MaxNWts", "abstol", "reltol"),
    ),
    "nb": Method(
        "Naive Bayes", _CLASSES,
        {"fL": "Laplace Correction", "usekernel": "Distribution Type",
         "adjust": "Bandwidth Adjustment"},
        grids.fixed(usekernel=[True, False], fL=0.0, adjust=1.0), _naive_bayes,
        options=_same("prior"),
    ),
    "nnet": Method(
        "Neural Network", _BOTH[::-1], {"size": "#Hidden Units", "decay": "Weight Decay"},
        grids.network, _nnet, ("size", "-decay"),
        {"linout": None, "maxit": "epochs"} | _same("rang", "MaxNWts", "abstol", "reltol"),
    ),
    "pcr": Method(
        "Principal Component Analysis", ("Regression",), {"ncomp": "#Components"},
        grids.principal_components, of_engine(Components, method="pcr"), ("ncomp",), _same("scale"),
        ("ncomp", "ncomp"),
    ),
    "pls": Method(
        "Partial Least Squares", _BOTH, {"ncomp": "#Components"}, grids.partial_components,
        of_engine(Components), ("ncomp",), _same("scale"), ("ncomp", "ncomp"),
    ),
    "qda": Method(
        "Quadratic Discriminant Analysis", _CLASSES, _NO_PARAMETER, _UNTUNED,
        lambda values, setting: models.discrim_quad(), options=_same("prior"),
    ),
    "ranger": Method(
        "Random Forest", _BOTH[::-1],
        {**_MTRY, "splitrule": "Splitting Rule", "min.node.size": "Minimal Node Size"},
        grids.ranger, _ranger,
        options={"num_trees": "trees"} | _same(
            "importance", "max_depth", "min_bucket", "replace", "sample_fraction", "num_threads",
            "respect_unordered_factors", "seed",
        ),
    ),
    "rda": Method(
        "Regularized Discriminant Analysis", _CLASSES, {"gamma": "Gamma", "lambda": "Lambda"},
        grids.regularised, _rda, ("-lambda", "gamma"), _same("prior"),
    ),
    "ridge": Method(
        "Ridge Regression", ("Regression",), {"lambda": "Weight Decay"}, grids.ridge,
        of_engine(linear_engines.RescaledRidge), ("-lambda",),
    ),
    "rf": Method(
        "Random Forest", _BOTH[::-1], _MTRY, grids.forest, _rf,
        options={"ntree": "trees", "nodesize": "min_n"}
        | _same("importance", "replace", "sampsize", "maxnodes"),
    ),
    "rpart": Method(
        "CART", _BOTH, {"cp": "Complexity Parameter"}, grids.tree, _rpart, ("-cp",),
        {"control": None, "parms": "parms"}, ("cp", "cost_complexity"),
    ),
    "svmLinear": Method(
        "Support Vector Machines with Linear Kernel", _BOTH, {"C": "Cost"}, grids.linear_svm,
        _linear_svm, options=_SVM_OPTIONS,
    ),
    "svmRadial": Method(
        "Support Vector Machines with Radial Basis Function Kernel", _BOTH,
        {"sigma": "Sigma", "C": "Cost"}, grids.radial_svm, _radial_svm, ("C", "-sigma"),
        _SVM_OPTIONS,
    ),
    "treebag": Method(
        "Bagged CART", _BOTH, _NO_PARAMETER, _UNTUNED, _treebag, options={"nbagg": "times"}
    ),
    "xgbTree": Method(
        "eXtreme Gradient Boosting", _BOTH,
        {"nrounds": "# Boosting Iterations", "max_depth": "Max Tree Depth", "eta": "Shrinkage",
         "gamma": "Minimum Loss Reduction", "colsample_bytree": "Subsample Ratio of Columns",
         "min_child_weight": "Minimum Sum of Instance Weight", "subsample": "Subsample Percentage"},
        grids.boosting, _xgboost,
        ("nrounds", "max_depth", "eta", "gamma", "colsample_bytree", "min_child_weight"),
        _same("nthread", "alpha", "lambda_"), ("nrounds", "trees"),
    ),
}  # fmt: skip


def method_named(name: object, argument: str = "method") -> Method:
    """One of ours, or else R's."""
    found: Method | str = ""
    if isinstance(name, str) and name:
        found = METHODS.get(name) or resolve_name(_IN_R)(name)
    if isinstance(found, str):
        raise ArgumentError(
            f"`{argument}` must be one of {listing(METHODS, len(METHODS))}, not {name!r}. {found}"
        )
    return found


def getModelInfo(model: str | None = None, regex: bool = True) -> dict[str, Method]:
    """The methods of `train` whose names match `model`, each with `label`, `type`, `parameters`.

    `regex=False` matches the whole name.

    >>> tv.caret.getModelInfo("knn")
    {'knn': <k-Nearest Neighbors: classification and regression; tunes k>}
    """
    if model is None:
        return dict(METHODS)
    if not check_flag(regex, "regex"):
        return {model: method_named(model, "model")}
    try:
        pattern = re.compile(check_string(model, "model"))
    except re.error as error:
        raise ArgumentError(f"`model` is not a regular expression: {error}.") from None
    found = {name: method for name, method in METHODS.items() if pattern.search(name)}
    return found or getModelInfo(model, regex=False)


def modelLookup(model: str | None = None) -> pl.DataFrame:
    """The tuning parameters of one method of `train`, or of all, and what the method can do.

    `model` is the name of the method.

    >>> from tidyval import caret
    >>> caret.modelLookup("glmnet")["parameter"].to_list()
    ['alpha', 'lambda']
    """
    rows = [
        (name, parameter, label, "Regression" in method.type, classifies, has_chances)
        for name, method in getModelInfo(model, regex=False).items()
        for classifies in ["Classification" in method.type]
        for has_chances in [classifies and method.gives_probabilities]
        for parameter, label in method.parameters.items()
    ]
    names = ["model", "parameter", "label", "forReg", "forClass", "probModel"]
    return pl.DataFrame(rows, schema=names, orient="row")

"""Arguments of modelling functions that change nothing in R, or that go by another name there."""

import re
from collections.abc import Callable, Collection
from typing import Any

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import Call, as_call
from tidyval.translator.tree import flag_of, is_call, name_of, number_of, string_of

# R lets these fall into `...`, or uses them only to print progress or to keep more of the fit.
_IDLE = {
    "recipe": "strata",
    "prep": "data new_data",
    "fit": "family control",
    "fit_xy": "control",
    "initial_time_split": "strata",
    "initial_split": "prob",
    "vfold_cv": "times apparent",
    "select_best": "n metrix",
    "control_grid": "backend_options",
    "control_sim_anneal": "save_history pkgs",
    "step_lincomb": "max_steps",
    "vi": "num_features",
    "vip": "aesthetics include_type mapping all_permutations jitter",
    "trainControl": "returnData trim timingSamps",
    "rfeControl": "verbose returnResamp saveDetails allowParallel",
    "findCorrelation": "verbose",
    "nearZeroVar": "foreach allowParallel",
    "preProcess": "verbose",
    "lm": "model x y qr family",
    "glm": "model x y",
    "step": "test data",
    "stepAIC": "test",
    "randomForest": "do.trace keep.forest keep.inbag proximity prox",
    "ranger": "verbose write.forest",
    "rpart": "model x y maxcompete",
    "naive_bayes": "type",
    "tree": "model x y",
    "gbm": "keep.data",
    "gbm.perf": "oobag.curve overlay",
    "svm": "fitted cachesize",
    "ksvm": "fit cache",
    "multinom": "Hess model",
    "nnet": "Hess",
    "glmnet": "trace.it",
    "cv.glmnet": "parallel trace.it",
    "tuneRF": "plot",
    "neuralnet": "lifesign lifesign.step likelihood",
    "bagging": "par",
    "xgb.cv": "showsd silent",
    "xgb.train": "silent",
    "kmeans": "trace",
    "knn.reg": "algorithm",
    "tic": "quiet",
    **dict.fromkeys(("precision", "recall", "F_meas"), "positive negative"),
    "prcomp": "retx",
    "roc": "auc ci grid auc.polygon max.auc.polygon print.thres",
    "coords": "transpose",
    "varImpPlot": "main pch col cex",
}
_OF_FORMULAS = "x y formula data subset na.action"
_OF_NETWORKS = f"""{_OF_FORMULAS} weights size Wts mask linout entropy softmax censored skip rang
decay maxit Hess trace MaxNWts abstol reltol contrasts summ model"""
_OF_PATHS = """x y family weights offset alpha nlambda lambda.min.ratio lambda standardize intercept
thresh dfmax pmax exclude penalty.factor lower.limits upper.limits maxit type.gaussian type.logistic
standardize.response type.multinomial relax path maxp trace.it cox.ties control"""
# R's own arguments for the functions that pass over any others.
_ALL_ARGUMENTS = {
    "randomForest": f"""{_OF_FORMULAS} xtest ytest ntree mtry weights replace classwt cutoff strata
    sampsize nodesize maxnodes importance localImp nPerm proximity oob.prox norm.votes do.trace
    keep.forest corr.bias keep.inbag""",
    "svm": f"""{_OF_FORMULAS} scale type kernel degree gamma coef0 cost nu class.weights cachesize
    tolerance epsilon shrinking cross probability fitted""",
    "naiveBayes": f"{_OF_FORMULAS} laplace",
    **dict.fromkeys(("lda", "qda"), f"{_OF_FORMULAS} grouping prior tol method CV nu"),
    **dict.fromkeys(("nnet", "multinom"), _OF_NETWORKS),
    "glmnet": _OF_PATHS,
    "cv.glmnet": f"{_OF_PATHS} type.measure nfolds foldid alignment grouped keep parallel gamma",
    "prcomp": f"{_OF_FORMULAS} retx center scale. tol rank.",
}
# The same for `predict`, by the model's class.
_ALL_OF_PREDICT = {
    "LinearModel": """se.fit scale df interval level type terms pred.var weights rankdeficient tol
    dispersion""",
    "RandomForest": "type norm.votes predict.all proximity nodes cutoff",
    "Svm": "decision.values probability",
    "NaiveBayes": "type threshold eps",
    "Discriminant": "prior dimen method",
    "Tree": "type split nwts eps",
    "Gbm": "n.trees type single.tree",
    "C5": "trials type",
    **dict.fromkeys(("Rpart", "Nnet", "Multinom"), "type"),
}
_OF_METRICS = ("type", "options")
# An argument that says what R does anyway, by its value.
_DEFAULTS: dict[tuple[str, str], object] = {
    **dict.fromkeys(
        (
            (name, "na.action")
            for name in ("lm", "glm", "aov", "nnet", "multinom", "svm", "ksvm", "loess", "tree")
        ),
        "na.omit",
    ),
    ("rpart", "na.action"): "na.rpart",
    ("naiveBayes", "na.action"): "na.pass",
    ("dummyVars", "na.action"): "na.pass",
    ("preProcess", "na.remove"): True,
    ("varImpPlot", "sort"): True,
    ("gbm", "train.fraction"): 1,
    ("autoplot", "xvar"): "lambda",
    ("roc", "smooth"): False,
    ("grubbs.test", "type"): 10,
    ("grubbs.test", "two.sided"): False,
    ("preProcess", "knnSummary"): "mean",
    ("princomp", "scores"): True,
    ("R2", "formula"): "corr",
    ("R2", "form"): "corr",
}
_RENAMED = {
    ("step_downsample", "ratio"): "under_ratio",
    ("step_upsample", "ratio"): "over_ratio",
    ("step_dummy", "preserve"): "keep_original_cols",
    ("step_pca", "num"): "num_comp",
    ("step_knnimpute", "K"): "neighbors",
    ("step_impute_knn", "K"): "neighbors",
    ("xgb.train", "watchlist"): "evals",
    ("ctree", "controls"): "control",
    ("augment", "type.predict"): "type_predict",
}
# These belong to some models' `predict`, and the others pass over them.
_OF_SOME_PREDICTIONS = {
    "data", "new_data", "new.data", "id", "n.trees", "interval", "level", "probability",
    "decision.values", "s", "ncomp", "verbose", "reshape",
}  # fmt: skip
_OF_MACHINES = ("C-classification", "eps-regression")
_HAVE_NO_TYPES = {
    "Discriminant",
    "Prcomp",
    "PreProcess",
    "DummyVars",
    "Loess",
    "Nls",
    "Svm",
    "Rfe",
    "KlarBayes",
    "Booster",
    "Neuralnet",
    "VotingTrees",
}
_CHOICES = {
    "type": ("response", "link", "class"),
    "interval": ("confidence", "prediction"),
    "int": ("confidence", "prediction"),
    "kernel": ("linear", "polynomial", "radial", "sigmoid"),
}
_TYPES = {
    ("RandomForest", "class"): "response",
    ("RandomForest", "vote"): "prob",
    ("Multinom", "prob"): "probs",
}
_FAMILIES = ("binomial", "gaussian", "poisson", "quasibinomial", "quasipoisson", "Gamma")
_LINKS = ("logit", "probit", "cloglog", "log", "identity", "inverse", "sqrt")
_SELECTING = re.compile(r"[-!{:c(]|\[\[|all_of|any_of|.*_with|contains|matches|sym|::")


def without(call: Call, names: Collection[str]) -> Call:
    return call.changed([argument for argument in call.arguments if argument[0] not in names])


def _unknown(call: Call, arguments: str) -> list[str]:
    """The names in the call that begin none of these arguments."""
    own = arguments.split()
    return [key for key, _ in call.arguments if key and not any(a.startswith(key) for a in own)]


def unknown_to(call: Call, function: str) -> list[str]:
    """The names in the call that one of R's functions would pass over."""
    return _unknown(call, _ALL_ARGUMENTS[function])


def _written(node: Node) -> object:
    flag = flag_of(node)
    return flag if flag is not None else name_of(node) or number_of(node)


def mended(call: Call, package: str | None) -> Call:
    """The call of a function of `package`, as tidyval's function of that name takes it."""
    idle = [*_IDLE.get(call.name, "").split(), *_OF_METRICS * (package == "yardstick")]
    # Whether a step's columns are held as a sparse matrix changes no result.
    idle += ["sparse"] * call.name.startswith("step_")
    named = dict(call.arguments)
    has_both = "x" in named and "y" in named and not is_call(named["x"], "~")
    idle += ["data"] if has_both and call.name in ("ksvm", "svm", "randomForest") else []
    if call.name in _ALL_ARGUMENTS:
        idle += unknown_to(call, call.name)
    arguments = [
        (_RENAMED.get((call.name, key), key) if key else None, node)
        for key, node in without(call, idle).arguments
        if (call.name, key) not in _DEFAULTS or _DEFAULTS[call.name, key or ""] != _written(node)
    ]
    arguments = [(key, _as_meant(call.name, key, node)) for key, node in arguments]
    call = call.changed(arguments)
    if call.name in ("svm", "tune"):
        return call.changed([(key, _in_full("svm", key, node)) for key, node in arguments])
    if call.name == "glm" and "control" not in dict(arguments):
        return gathered(call, "control", ("maxit", "epsilon"))
    if call.name == "rpart" and is_call(dict(arguments).get("control"), "rpart.control"):
        # `control` has every setting, and wins.
        return without(call, ("cp", "minsplit", "minbucket", "maxdepth", "xval"))
    return call


def _as_meant(function: str, key: str | None, node: Node) -> Node:
    """A value that R takes for another."""
    if key == "linout" and number_of(node) in (0, 1):
        return Constant(bool(number_of(node)), "logical", node.span)
    if function in _FAMILIES and isinstance(node, Symbol) and node.name in _LINKS:
        return Constant(node.name, "character", node.span)
    if key == "na.action" and function == "train" and name_of(node) == "na.exclude":
        # caret never pads its results for the rows that were left out.
        return Symbol("na.omit", node.span)
    return node


def gathered(call: Call, name: str, keys: Collection[str]) -> Call:
    """The call with these arguments in one list of that name."""
    given = tuple(Argument(*argument) for argument in call.arguments if argument[0] in keys)
    listed = Apply(Symbol("list", call.node.span), given, call.node.span)
    return call.changed([*without(call, keys).arguments, (name, listed)]) if given else call


def with_family_named(call: Call) -> Call:
    """Inside a verb, a bare `binomial` would be taken for a column."""
    return call.changed(
        [
            (key, Constant(node.name, "character", node.span))
            if isinstance(node, Symbol) and node.name in _FAMILIES and key in (None, "family")
            else (key, node)
            for key, node in call.arguments
        ]
    )


def mended_prediction(call: Call, cls: type | None, method: Callable[..., Any]) -> Call:
    """A call of `predict` on a model from outside tidymodels, or on one that is not known."""
    name, arguments = getattr(cls, "__name__", ""), call.arguments
    unnamed = [at for at, (key, _) in enumerate(arguments) if key is None]
    if name and len(unnamed) > 1 and string_of(last := arguments[unnamed[-1]][1]):
        arguments[unnamed[-1]] = ("type", last)
    own = [each.replace("_", ".") for each in library.signature(method).parameters]
    idle = {key for key in _OF_SOME_PREDICTIONS if not any(p.startswith(key) for p in own)}
    if name in _ALL_OF_PREDICT:
        idle.update(_unknown(call, f"object newdata na.action {_ALL_OF_PREDICT[name]}"))
    if name in ("LinearModel", "Rpart", "C5") and _passes_gaps(call):
        idle.add("na.action")
    # No limit on xgboost's trees is the default.
    arguments = [
        (key, node) for key, node in arguments if (key, number_of(node)) != ("ntreelimit", 0)
    ]
    idle |= {"type"} if name in _HAVE_NO_TYPES else set()
    call = without(call.changed(arguments), idle if name else ())
    return call.changed([(key, _in_full(name, key, node)) for key, node in call.arguments])


def _passes_gaps(call: Call) -> bool:
    return name_of(dict(call.arguments).get("na.action")) == "na.pass"


def _in_full(model: str, key: str | None, node: Node) -> Node:
    """R takes the start of a choice for the whole."""
    start = string_of(node)
    if not start or key not in _CHOICES:
        return node
    choices = _OF_MACHINES if (model, key) == ("svm", "type") else _CHOICES[key]
    whole = next((each for each in choices if each.startswith(start)), start)
    return Constant(_TYPES.get((model, whole), whole), "character", node.span)


def with_columns_computed(call: Call) -> Call:
    """A metric's `truth` and `estimate` could once be any expression of the columns."""
    given = call.match(("data", "truth", "estimate"))
    computed = {
        f".{key}": node
        for key in ("truth", "estimate")
        if (node := given.get(key)) is not None and _is_computed(node)
    }
    if not computed or "data" not in given.given:
        return call
    span, data = call.node.function.span, given["data"]
    columns = (Argument(None, data), *(Argument(*pair) for pair in computed.items()))
    new: dict[int, Node] = {id(node): Symbol(key, span) for key, node in computed.items()}
    new[id(data)] = Apply(Symbol("mutate", span), columns, call.node.span)
    return call.changed([(key, new.get(id(node), node)) for key, node in call.arguments])


def _is_computed(node: Node) -> bool:
    call = as_call(node)
    if call is None or Symbol(".data") in call.operands:
        return False
    return not _SELECTING.fullmatch(call.name) or (call.name == "-" and len(call.operands) == 2)

"""Which engine a model has, as far as the program's text tells, and so what its own fit is.

The `inner` of a model's code describes that fit. With no `inner`, only the run can tell.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tidyval import classic
from tidyval.caret import Train
from tidyval.classic.gradient_boosting import Booster
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.translator import library
from tidyval.translator.calls import Call
from tidyval.translator.code import Code, Kind
from tidyval.translator.tree import string_of
from tidyval.tuning.results import TuneResults
from tidyval.workflows import Workflow

_MODELS = (ModelSpec, ModelFit, Workflow, TuneResults, Train)
_ADOPTED = "classic.as_classic("
# By parsnip's name for the engine, or caret's for the method.
_FITS: dict[str, type] = {
    **dict.fromkeys(("lm", "glm"), LinearModel),
    **dict.fromkeys(("rpart", "rpart2", "rpart1SE"), classic.Rpart),
    **dict.fromkeys(("randomForest", "rf"), classic.RandomForest),
    **dict.fromkeys(("leapForward", "leapBackward", "leapSeq"), classic.Regsubsets),
    "ranger": classic.Ranger,
    "glmnet": classic.Glmnet,
    **dict.fromkeys(("C5.0", "C5.0Tree"), classic.C5),
    "gbm": classic.Gbm,
    **dict.fromkeys(("xgboost", "xgbTree"), Booster),
    "lda": classic.Discriminant,
}
_WITHOUT_A_FRONT = ("lightgbm", "kknn", "knn", "earth", "mgcv", "survival")
_ADDED_BY_CARET = {
    "tuneValue": Code("bestTune", Kind.FRAME),
    "lambdaOpt": Code("bestTune['lambda'].item()", Kind.NUMBER),
    "xNames": Code("coefnames", Kind.LITERAL, inner=Code("", Kind.STRING)),
}
_TAKE_ANY_FIT = {"rpart.plot", "vip", "vi", "tidy", "glance", "autoplot", "print", "xgb.importance"}


def _is_model(code: Code) -> bool:
    return code.cls is not None and issubclass(code.cls, _MODELS)


def _fit_of(engine: str | None) -> Code | None:
    if engine in _WITHOUT_A_FRONT:
        return Code("")
    return Code("", Kind.OBJECT, _FITS[engine]) if engine in _FITS else None


def with_engine(
    code: Code, call: Call, function: Callable[..., Any], arguments: Sequence[Code]
) -> Code:
    """The result of a call, with what it or its `arguments` tell of the engine."""
    if not _is_model(code):
        return code
    models = [each for each in arguments if _is_model(each)]
    if call.name == "train":
        method = call.match(("x", "y", "method")).get("method")
        return replace(code, inner=_fit_of("rf" if method is None else string_of(method)))
    if call.name == "set_engine":
        engine = string_of(call.match(("object", "engine")).get("engine"))
        is_native = bool(models) and "backend" not in dict(call.arguments)
        # `bag_tree` has an engine of this name too.
        is_single = engine != "rpart" or (is_native and models[0].inner is not None)
        return replace(code, inner=_fit_of(engine) if is_native and is_single else None)
    parameters = library.signature(function).parameters
    default = parameters.get("engine")
    if code.cls is ModelSpec and not models and default is not None and call.name != "bag_tree":
        given = call.match(list(parameters)).get("engine")
        engine = default.default if given is None else string_of(given)
        return replace(code, inner=_fit_of(engine))
    if call.name in ("add_model", "update_model", "remove_model"):
        models = [each for each in models if each.cls is ModelSpec]
    return replace(code, inner=models[-1].inner if models else None)


def engine_fit(model: Code) -> Code:
    """What R's `fit$fit`, `extract_fit_engine(fit)` and `fit$finalModel` give."""
    own = f"{model}.finalModel" if model.cls is Train else f"{model}.extract_fit_engine()"
    known = model.inner if _is_model(model) else None
    if known is not None and known.cls in (None, LinearModel):
        return known.written(own)
    return replace(known or Code(""), text=f"{_ADOPTED}{model})", inner=Code(own))


def as_wanted_by(call: Call, code: Code) -> Code:
    """The engine's fit as it is, for a function that needs no more."""
    is_adopted = code.text.startswith(_ADOPTED) and code.text.endswith(")")
    draws_forest = call.name == "autoplot" and code.cls is classic.RandomForest
    is_wanted = call.name in _TAKE_ANY_FIT and not draws_forest
    return code.inner if is_adopted and code.inner and is_wanted else code


def tuned_part(fit: Code, name: str) -> Code | None:
    """What caret adds to a final model, and tidyval keeps in the result of `train`."""
    own = fit.inner.text if fit.inner and fit.text.startswith(_ADOPTED) else fit.text
    if not own.endswith(".finalModel") or name not in _ADDED_BY_CARET:
        return None
    part = _ADDED_BY_CARET[name]
    return part.written(own.removesuffix("finalModel") + part.text)

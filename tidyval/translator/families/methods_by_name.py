"""A method that is called by its own name, such as `predict.lm`, as a call of its generic."""

from tidyval.rlang.syntax.nodes import Apply, Symbol
from tidyval.translator.calls import Call, Rule, rule
from tidyval.translator.code import Code
from tidyval.translator.translator import Translator

_OF_MODELS = "predict summary print"
# Each package's classes, and the generics for which they have methods.
_METHODS = [
    ("base", "Date", "seq format"),
    ("base", "POSIXt", "seq"),
    ("base", "list", "as.data.frame"),
    ("base", "data.frame", "print summary as.list"),
    ("base", "int", "sort"),
    ("base", "default", "rev mean unique print summary"),
    ("stats", "lm glm nls", _OF_MODELS),
    ("broom", "lm glm", "tidy glance augment"),
    ("parsnip", "model_fit", "predict tidy glance augment"),
    ("caret", "train", f"{_OF_MODELS} plot confusionMatrix"),
    ("rpart", "rpart", f"{_OF_MODELS} prune"),
    ("gbm", "gbm", _OF_MODELS),
    ("glmnet", "glmnet cv.glmnet", "predict coef plot"),
    ("randomForest", "randomForest", "predict print plot"),
    ("adabag", "bagging boosting", "predict"),
    ("C50", "C5.0", _OF_MODELS),
    ("xgboost", "xgb.Booster", "predict"),
    ("pROC", "roc", "plot"),
]


def _as_generic(generic: str) -> Rule:
    def translate(t: Translator, call: Call) -> Code:
        name = Symbol(generic, call.node.function.span)
        return t.raw(Apply(name, call.node.arguments, call.node.span))

    return translate


for _package, _classes, _generics in _METHODS:
    for _generic in _generics.split():
        _names = [f"{_generic}.{cls}" for cls in _classes.split()]
        rule(*_names, *(f"{_package}::{name}" for name in _names))(_as_generic(_generic))

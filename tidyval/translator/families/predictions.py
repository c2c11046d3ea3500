"""What `predict` gives, which follows from the model's class and from `type`."""

from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call
from tidyval.translator.code import Kind
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    descendants,
    name_of,
    operand_of,
    operands_of,
    part_name,
    string_of,
)
from tidyval.workflows import Workflow

# Each adds a model's own columns, whose names begin with a dot.
_PREDICTING = {
    "predict",
    "augment",
    "collect_predictions",
    "multi_predict",
    "readRDS",
    "read_rds",
    "load",
}
# By class, the types of prediction that are one vector. The empty one is the default.
_GIVE_VECTORS = {
    **dict.fromkeys(("Rpart", "Tree"), ("class", "vector")),
    **dict.fromkeys(("NaiveBayes", "PackagedBayes", "Multinom", "C5"), ("", "class")),
    **dict.fromkeys(("RandomForest", "Ksvm", "Ctree"), ("", "response")),
    "Nnet": ("class",),
    "Rfe": ("",),
}
_INTERVALS = {"conf_int", "pred_int"}


def _type_of(call: Call) -> str | None:
    """The empty string for the default, and None if only the run can tell."""
    given = call.match(("object", "newdata", "type"), spelling=lambda n: n.replace("_", ""))
    return string_of(given["type"]) if "type" in given.given else ""


def gives_coefficients(call: Call) -> bool:
    """Whether this may be glmnet's `predict(type = "coefficients")`, which gives no predictions."""
    kind = dict(call.arguments).get("type")
    return kind is not None and (string_of(kind) or "coef").startswith("coef")


def kind_predicted(cls: type | None, call: Call) -> Kind | None:
    """None where that is not sure."""
    name, kind = getattr(cls, "__name__", ""), _type_of(call)
    if cls is LinearModel:
        is_bare = all(key in (None, "object", "newdata", "type") for key, _ in call.arguments)
        is_vector = is_bare and len(call.operands) <= 3 and kind in ("", "link", "response")
        return Kind.SERIES if is_vector else None
    if name == "Train":
        return Kind.SERIES if kind in ("", "raw") else Kind.FRAME if kind == "prob" else None
    return Kind.SERIES if kind in _GIVE_VECTORS.get(name, ()) else None


def _made_by(t: Translator, node: Node) -> Call | None:
    """The call itself, or the one that last gave a variable its value."""
    is_followed = isinstance(node, Symbol) and len(t.scopes) == 1 and t.mask is None
    return as_call(t.values.get(name_of(node) or "") if is_followed else node)


def _of_tidymodels(t: Translator, call: Call | None, name: str) -> bool:
    if call is None or call.name != name or not call.operands:
        return False
    model = t.variable(name_of(call.operands[0]) or "")
    return model is not None and model.cls in (ModelFit, Workflow)


def _bound_by(node: Node) -> list[Node]:
    """The frames of an inner `bind_cols`."""
    call = as_call(node)
    is_bound = call is not None and call.name == "bind_cols" and not any(dict(call.arguments))
    return call.operands if call is not None and is_bound else []


def are_predictions_beside_data(t: Translator, parts: list[Node]) -> bool:
    """Whether these frames are sure to share no name: predictions of distinct types, and data."""
    while parts and (inner := _bound_by(parts[0])):
        parts = [*inner, *parts[1:]]
    calls = [_made_by(t, part) for part in parts]
    predicted = [call for call in calls if call and _of_tidymodels(t, call, "predict")]
    types = [_type_of(call) for call in predicted]
    types = ["" if kind in ("class", "numeric") else kind for kind in types]
    rest = [part for part, call in zip(parts, calls, strict=True) if call not in predicted]
    if None in types or not types or len(set(types)) < len(types) or len(rest) > 1:
        return False
    if _INTERVALS.issubset(types):
        return False
    if rest and _of_tidymodels(t, _made_by(t, rest[0]), "augment"):
        return _INTERVALS.issuperset(types)
    return not any(may_hold_predictions(t, part) for part in rest)


def is_by_row(t: Translator, node: Node) -> bool:
    """Whether this has a value for each row of some data, as a column or predictions have."""
    node = operand_of(node, "factor") or operand_of(node, "as.factor") or node
    owner = (operands_of(node, "$", 2) or [node])[0]
    if part_name(node) == "cluster" or (owner is not node and name_of(owner) in t.frames):
        return True
    made = _made_by(t, owner)
    return made is not None and made.name in ("predict", "fitted", "residuals", "resid", "knn")


def may_hold_predictions(t: Translator, node: Node) -> bool:
    names = {part.name for part in descendants(node) if isinstance(part, Symbol)}
    is_unsure = len(t.scopes) > 1 or not t.own_functions.keys().isdisjoint(names)
    return is_unsure or not (names.isdisjoint(_PREDICTING) and names.isdisjoint(t.predictions))

"""The arguments of caret's functions as R takes them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret.candidates import given_grid
from tidyval.caret.inputs import as_outcome
from tidyval.core.intake import as_column
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.r.script.arguments import Given
from tidyval.r.script.dialect import Vector, Wrapped
from tidyval.r.script.literals import apply, constant, literal, named_items
from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.verbs.record import Call

_MODELS = ("train", "knn3", "knnreg")


def as_caret_takes_them(call: Call, result: Any, arguments: list[Given]) -> None:
    """Change the arguments in place."""
    if call.name in _MODELS:
        _inputs_first(arguments)
    # `clamp` asks for what R does in any case.
    arguments[:] = [a for a in arguments if a.label != "clamp" and a.value is not None]
    for argument in arguments:
        name, value = argument.label or argument.parameter, argument.value
        if call.name == "confusionMatrix":
            argument.value = _for_confusion(name, value, result)
        elif name in ("index", "indexOut"):
            sets = getattr(result, name).items()
            argument.value = named_items(
                "list", {label: _integers(rows + 1) for label, rows in sets}
            )
        elif name == "seeds":
            argument.value = apply("list", *map(_integers, result.seeds))
        elif name == "tuneGrid":
            grid = given_grid(value, result.modelInfo)
            argument.value = apply("data.frame", **{c.name: literal(c) for c in grid})
        elif name == "y":
            column = value.to_series() if isinstance(value, pl.DataFrame) else as_column(value, "y")
            argument.value = literal(as_outcome(column))
        elif name == "weights":
            argument.value = literal(
                result.problem.data[result.problem.weights].struct.unnest().to_series()
            )
        elif name == "na.action":
            argument.value = Symbol(value)
        elif name == "control" and result.method == "rpart":
            argument.value = Wrapped(value, _rpart_control)
        elif isinstance(value, pl.DataFrame) or getattr(value, "ndim", 1) == 2:
            argument.value = Wrapped(
                value if isinstance(value, pl.DataFrame) else matrix_as_frame(value, name),
                _plain_frame,
            )


def _inputs_first(arguments: list[Given]) -> None:
    """R dispatches on the first argument, and calls a formula's or a recipe's rows `data`."""
    order = ("form", "formula", "x", "y", "data")
    arguments.sort(key=lambda a: order.index(a.parameter) if a.parameter in order else len(order))
    first, second = arguments[:2]
    first.label = None
    if isinstance(first.value, str) or hasattr(first.value, "steps"):
        second.label = "data"


def _plain_frame(frame: Node) -> Node:
    """caret indexes its data in ways that a tibble does not bear."""
    return apply("as.data.frame", frame)


def _rpart_control(options: Node) -> Node:
    assert isinstance(options, Apply)
    return Apply(apply("rpart::rpart.control").function, options.arguments)


def _integers(values: Any) -> Node:
    return literal(np.asarray(values, np.int32))


def _for_confusion(name: str, value: Any, result: Any) -> Any:
    if isinstance(value, Mapping):
        return Vector(dict(value))
    if not isinstance(value, np.ndarray):
        return value
    titles = named_items("list", dict.fromkeys(("Prediction", "Reference"), literal(result.levels)))
    counts = apply("matrix", literal(value.ravel("F")), constant(len(value)), dimnames=titles)
    return apply("as.table", counts)


def saving_predictions(call: Call, code: Node) -> Node:
    """The code of a `train` call, changed to keep its held-out predictions."""
    if not (call.name == "train" and isinstance(code, Apply)):
        return code
    control = dict(code.arguments).get("trControl") or apply("trainControl")
    saving = apply("modifyList", control, apply("list", savePredictions=constant("all")))
    others = (argument for argument in code.arguments if argument.name != "trControl")
    return Apply(code.function, (*others, Argument("trControl", saving)))

"""The arguments of `lm`, `glm` and the functions of `tidyval.classic`, as R takes them."""

import polars as pl

from tidyval.classic.boosting import Gbm
from tidyval.classic.resampling import Boot
from tidyval.core.frames import from_floats
from tidyval.core.intake import as_column
from tidyval.parsnip.stats_subset import subset_rows
from tidyval.r.script.arguments import Given
from tidyval.r.script.dialect import Vector, Wrapped
from tidyval.r.script.literals import NoRFormError, apply, constant, literal
from tidyval.rlang.syntax.nodes import Node
from tidyval.verbs.record import Call


def boot_in_r(found: Boot) -> Node:
    """R cannot call the statistic, so it draws the rows and is given the values."""
    values = (literal(from_floats("", each)) for each in (found.t0.to_numpy(), found.t.ravel("F")))
    return apply("boot_of_values", constant(found.rows.shape[1]), *values)


def as_classic_takes_them(call: Call, arguments: list[Given]) -> None:
    """Change the arguments in place."""
    matrices = ("x", "newx") if call.form and call.form.package == "glmnet" else ("newx",)
    frame = next((a.value for a in arguments if isinstance(a.value, pl.DataFrame)), None)
    has_formula = bool(arguments) and isinstance(arguments[0].value, str)
    for argument in arguments:
        name, value = argument.parameter, argument.value
        if name == "subset" and argument.meaning == "rows" and value is not None:
            if frame is None:
                raise NoRFormError("a `subset` is written in R only beside its `data`")
            argument.value = literal(as_column(subset_rows(frame, value) + 1, "subset"))
        elif not call.is_classic:
            continue
        elif call.name == "tune" and isinstance(value, pl.DataFrame):
            # It takes the outcome's column in a way that a tibble does not bear.
            argument.value = Wrapped(value, lambda node: apply("as.data.frame", node))
            argument.label = "data" if isinstance(arguments[1].value, str) else argument.label
        elif has_formula and isinstance(value, pl.DataFrame):
            argument.label = "data"
        elif name in matrices and isinstance(value, pl.DataFrame):
            argument.value = Wrapped(value, lambda node: apply("as.matrix", node))
        elif name == "tunecontrol" and value is not None:
            argument.value = apply("tune.control", **{k: constant(v) for k, v in value.items()})
        elif name == "control" and call.name == "tree" and value and frame is not None:
            settings = {**value, "nobs": value.get("nobs") or frame.height}
            argument.value = apply("tree.control", **{k: constant(v) for k, v in settings.items()})
        elif name == "control" and call.name == "C5_0" and value is not None:
            argument.value = apply("C5.0Control", **{k: constant(v) for k, v in value.items()})
        elif name == "class_weights" and value is not None:
            argument.value = Vector(dict(value))
        elif name in ("weights", "case_weights") and isinstance(value, str):
            raise NoRFormError("R takes the weights as a vector, not as a column's name")
        elif name in ("scale_", "rank_"):
            argument.label = name.replace("_", ".")
    if call.name == "summary" and isinstance(arguments[0].value, Gbm):
        arguments[:] = [
            *(a for a in arguments if a.label != "plotit"),
            Given("plotit", "plotit", False),
        ]
    if call.is_classic and call.name == "tree":
        # Without its rows, cv.tree() looks for `data` in the wrong place.
        arguments.append(Given("model", "model", True))

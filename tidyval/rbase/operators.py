"""R's operators, for the operands on which Python's would mean something else."""

import math
import operator
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.values import (
    combined,
    cycled,
    elements,
    is_scalar,
    vector,
)
from tidyval.rlang.expressions.logic import comparable

__all__ = ["along", "arithmetic", "colon", "compare", "divide", "divisor"]

_ARITHMETIC = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "%%": operator.mod, "%/%": operator.floordiv, "^": operator.pow,
}  # fmt: skip
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip


def colon(first: int, last: int) -> range:
    """`first:last`, which counts down if `last` is the smaller."""
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def along(values: Any, longer: Any) -> Any:
    """The values, recycled to the length of another vector or of a polars expression."""
    known = vector(values)
    if isinstance(longer, pl.Expr):
        return pl.lit(known).gather(pl.int_range(longer.len()) % len(known))
    return known.gather(np.arange(len(vector(longer))) % len(known))


def compare(x: Any, sign: str, y: Any) -> Any:
    """`x < y` and the like. The result is missing where either side is, a number meets a string
    as text, and strings are ordered as R's are."""
    if isinstance(x, int | float) and isinstance(y, int | float):
        return math.nan if math.isnan(x) or math.isnan(y) else bool(_COMPARISONS[sign](x, y))
    if isinstance(x, str) and isinstance(y, str) and sign in ("==", "!="):
        return bool(_COMPARISONS[sign](x, y))
    if is_scalar(x) and not is_scalar(y):
        # The result takes its shape and its names from the first operand.
        return _compared(y, sign.translate(str.maketrans("<>", "><")), x)
    return _compared(x, sign, y)


@elementwise
def _compared(x: pl.Expr, sign: str, y: pl.Expr) -> pl.Expr:
    holds = _COMPARISONS[sign]

    def of_values(sides: Any) -> Any:
        return holds(*comparable(sides[0], sides[1], ordering=sign not in ("==", "!=")))

    def planned(sides: list[tuple[pl.Expr, pl.DataType]]) -> Any:
        operands = [side for side, _ in sides]
        if all(dtype.is_numeric() for _, dtype in sides):
            return holds(*operands)
        if any(dtype == pl.Null for _, dtype in sides):
            return pl.when(operands[0].is_not_null() & operands[1].is_not_null()).then(False)
        return pl.map_batches(operands, of_values, pl.Boolean, is_elementwise=True)

    return pl.pipe_with_dtype([x, y], planned)


def divisor(x: Any) -> Any:
    """The right side of `%/%`. By a zero, R gives `Inf` for doubles but `NA` for integers."""
    if isinstance(x, pl.Expr):
        return x.map_batches(divisor, pl.self_dtype(), is_elementwise=True)
    if (x == 0) if is_scalar(x) else (vector(x) == 0).any():
        raise ArgumentError("`%/%` divides by zero here. Use floor(x / y), which gives Inf.")
    return x


def divide(x: Any, y: Any) -> Any:
    """`x / y`. polars multiplies by one number's reciprocal, which takes 35 / 100 past 0.35."""
    return arithmetic(x, "/", y) if isinstance(x, pl.Series | pl.Expr) else x / y


def arithmetic(x: Any, sign: str, y: Any) -> Any:
    """`x + y` and the like, for any shapes. It recycles, divides by zero and adds days to dates."""
    function = _ARITHMETIC[sign]
    if isinstance(x, pl.Expr):
        # With a value for each row, polars divides exactly.
        return function(x, x.is_null().cast(pl.UInt8) * 0 + y)
    frame = next((side for side in (x, y) if isinstance(side, pl.DataFrame)), None)
    if frame is None:
        return combined(function, x, y)

    def columns(side: Any) -> list[Any]:
        if isinstance(side, pl.DataFrame | list):
            return elements(side)
        values = None if is_scalar(side) else cycled(vector(side), frame.height * frame.width)
        starts = range(0, frame.height * frame.width, frame.height or 1)
        return [side if values is None else values.slice(at, frame.height) for at in starts]

    triples = zip(frame.columns, columns(x), columns(y), strict=True)
    return frame.with_columns(combined(function, a, b).alias(name) for name, a, b in triples)

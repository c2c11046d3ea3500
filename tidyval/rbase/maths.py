"""Arithmetic and logic on each value. Results that are not numbers are missing, as in R."""

from typing import Any

import polars as pl

from tidyval.core.factors import is_nominal
from tidyval.rbase.columns import as_strings, expression, level_numbers
from tidyval.rbase.lifting import SHAPES, elementwise, row_by_row, shared, window
from tidyval.rbase.values import elements, is_scalar, vector

__all__ = [
    "abs", "acos", "asin", "atan2", "between", "ceiling", "coalesce", "cos", "cosh", "cummax",
    "cummin", "cumsum", "exp", "floor", "if_else", "ifelse", "is_in", "is_na", "lag", "lead", "log",
    "log1p", "log2", "log10", "logical_not", "min_rank", "plogis", "pmax", "pmin", "power",
    "qlogis", "round", "sign", "sin", "sinh", "sqrt", "tanh",
]  # fmt: skip


def _real(x: pl.Expr) -> pl.Expr:
    return x.cast(pl.Float64)


abs, sign, sqrt, exp = map(shared, ["abs", "sign", "sqrt", "exp"])
log, log10, log2, log1p = map(shared, ["log", "log10", "log2", "log1p"])
sin, cos, tanh, plogis, qlogis = map(shared, ["sin", "cos", "tanh", "plogis", "qlogis"])
asin, acos, sinh, cosh, atan2 = map(shared, ["asin", "acos", "sinh", "cosh", "atan2"])
floor, ceiling, round = map(shared, ["floor", "ceiling", "round"])
is_na, between, if_else = map(shared, ["is.na", "between", "if_else"])
coalesce, pmin, pmax = (shared(name, "x", "y") for name in ["coalesce", "pmin", "pmax"])


@elementwise
def power(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    """`x ^ y`."""
    return row_by_row("^", {"e1": x, "e2": y})


@elementwise
def logical_not(x: pl.Expr) -> pl.Expr:
    """`!x`."""
    return row_by_row("!", {"x": x})


@elementwise
def is_in(x: pl.Expr, table: Any) -> pl.Expr:
    """`x %in% table`, which is never missing."""
    values = vector(table)
    return row_by_row("%in%", {"x": as_strings(x) if is_nominal(values.dtype) else x}, table=values)


def ifelse(test: pl.Expr, yes: pl.Expr, no: pl.Expr) -> Any:
    """The result is as long as `test`."""
    if is_scalar(test):
        yes, no = (x.first() if isinstance(x, pl.Expr) else elements(x)[0] for x in (yes, no))
    return _ifelse(test, yes, no)


@elementwise
def _ifelse(test: pl.Expr, yes: pl.Expr, no: pl.Expr) -> pl.Expr:
    """A factor gives the numbers of its levels, as in R."""

    def planned(sides: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        has_text = any(dtype == pl.String for _, dtype in sides)
        first, second = (as_strings(x) if has_text else x for x, _ in sides)
        return row_by_row("ifelse", {"test": test, "yes": first, "no": second})

    return pl.pipe_with_dtype([level_numbers(yes), level_numbers(no)], planned)


SHAPES[ifelse] = "elementwise"


def _until_missing(x: pl.Expr, running: pl.Expr) -> pl.Expr:
    return pl.when(x.is_null().cum_sum() == 0).then(running)


@window
def cumsum(x: pl.Expr) -> pl.Expr:
    """Running sums, missing from the first missing value on."""
    return _until_missing(x, _real(x).cum_sum())


@window
def cummin(x: pl.Expr) -> pl.Expr:
    """Running minima, missing from the first missing value on."""
    return _until_missing(x, x.cum_min())


@window
def cummax(x: pl.Expr) -> pl.Expr:
    """Running maxima, missing from the first missing value on."""
    return _until_missing(x, x.cum_max())


@window
def lag(x: pl.Expr, n: int = 1, default: Any = None) -> pl.Expr:
    """The value `n` rows earlier."""
    return x.shift(n, fill_value=None if default is None else expression(default))


@window
def lead(x: pl.Expr, n: int = 1, default: Any = None) -> pl.Expr:
    """The value `n` rows later."""
    return x.shift(-n, fill_value=None if default is None else expression(default))


@window
def min_rank(x: pl.Expr) -> pl.Expr:
    """Ranks from 1, with the lowest for ties."""
    return x.rank("min").cast(pl.Int64)

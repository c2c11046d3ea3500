"""Arithmetic and logic on each value. Results that are not numbers are missing, as in R."""

import math
from typing import Any

import polars as pl

from tidyval.core.factors import is_nominal
from tidyval.rbase.operators import compare
from tidyval.rbase.values import (
    SHAPES,
    as_strings,
    elements,
    elementwise,
    expression,
    is_scalar,
    level_numbers,
    strings,
    vector,
    window,
)

__all__ = [
    "abs", "between", "ceiling", "coalesce", "cos", "cummax", "cummin", "cumsum", "dnorm",
    "exp", "floor", "if_else", "ifelse", "is_in", "is_na", "lag", "lead", "log", "log1p", "log2",
    "log10", "logical_not", "min_rank", "plogis", "pmax", "pmin", "pnorm", "power", "qlogis",
    "qnorm", "round", "sign", "sin", "sqrt", "tanh",
]  # fmt: skip


def _real(x: pl.Expr) -> pl.Expr:
    return x.cast(pl.Float64)


@elementwise
def abs(x: pl.Expr) -> pl.Expr:
    return x.abs()


@elementwise
def sign(x: pl.Expr) -> pl.Expr:
    return x.sign()


@elementwise
def sqrt(x: pl.Expr) -> pl.Expr:
    return _real(x).sqrt().fill_nan(None)


@elementwise
def exp(x: pl.Expr) -> pl.Expr:
    return _real(x).exp()


@elementwise
def log(x: pl.Expr, base: float = math.e) -> pl.Expr:
    return _real(x).log(base).fill_nan(None)


@elementwise
def log10(x: pl.Expr) -> pl.Expr:
    return _real(x).log10().fill_nan(None)


@elementwise
def log2(x: pl.Expr) -> pl.Expr:
    return _real(x).log(2).fill_nan(None)


@elementwise
def log1p(x: pl.Expr) -> pl.Expr:
    return _real(x).log1p().fill_nan(None)


@elementwise
def sin(x: pl.Expr) -> pl.Expr:
    return _real(x).sin()


@elementwise
def cos(x: pl.Expr) -> pl.Expr:
    return _real(x).cos()


@elementwise
def tanh(x: pl.Expr) -> pl.Expr:
    return _real(x).tanh()


@elementwise
def plogis(q: pl.Expr) -> pl.Expr:
    return 1 / (1 + (-_real(q)).exp())


@elementwise
def qlogis(p: pl.Expr) -> pl.Expr:
    return (p / (1 - p)).log().fill_nan(None)


@elementwise
def dnorm(x: pl.Expr, mean: float = 0, sd: float = 1) -> pl.Expr:
    return (-(((x - mean) / sd) ** 2) / 2).exp() / (sd * math.sqrt(math.tau))


@elementwise
def pnorm(q: pl.Expr, mean: float = 0, sd: float = 1) -> pl.Expr:
    from scipy.special import ndtr

    return ((q - mean) / sd).map_batches(ndtr, pl.Float64, is_elementwise=True)


@elementwise
def qnorm(p: pl.Expr, mean: float = 0, sd: float = 1) -> pl.Expr:
    from scipy.special import ndtri

    return (_real(p).map_batches(ndtri, pl.Float64, is_elementwise=True) * sd + mean).fill_nan(None)


@elementwise
def floor(x: pl.Expr) -> pl.Expr:
    return x.floor()


@elementwise
def ceiling(x: pl.Expr) -> pl.Expr:
    return x.ceil()


@elementwise
def round(x: pl.Expr, digits: int = 0) -> pl.Expr:
    """The nearer of the two neighbouring decimals as doubles, and the even one on a tie."""
    scale = 10.0**digits
    below, above = (x * scale).floor(), (x * scale).ceil()
    # Dividing by a column keeps polars from multiplying by an inexact reciprocal.
    divisor = below * 0 + scale
    down, up = below / divisor, above / divisor
    rises = (up - x < x - down) | ((up - x == x - down) & (below % 2 == 1))
    return pl.when(below.is_infinite()).then(x).when(rises).then(up).otherwise(down)


@elementwise
def power(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    """`x ^ y`."""
    is_one = (_real(x) == 1) | (_real(y) == 0)
    return pl.when(is_one).then(1.0).otherwise((_real(x) ** _real(y)).fill_nan(None))


@elementwise
def logical_not(x: pl.Expr) -> pl.Expr:
    """`!x`."""
    return ~x.cast(pl.Boolean)


@elementwise
def is_na(x: pl.Expr) -> pl.Expr:
    return x.is_null()


@elementwise
def is_in(x: pl.Expr, table: Any) -> pl.Expr:
    """`x %in% table`, which is never missing."""
    values = vector(table)

    def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        if is_nominal(dtype) or is_nominal(values.dtype):
            return as_strings(x).is_in(strings(values).implode(), nulls_equal=True)
        return _real(x).is_in(values.cast(pl.Float64).implode(), nulls_equal=True)

    return x.pipe_with_dtype(planned)


def ifelse(test: pl.Expr, yes: pl.Expr, no: pl.Expr) -> Any:
    """The result is as long as `test`."""
    if is_scalar(test):
        yes, no = (x.first() if isinstance(x, pl.Expr) else elements(x)[0] for x in (yes, no))
    return _ifelse(test, yes, no)


@elementwise
def _ifelse(test: pl.Expr, yes: pl.Expr, no: pl.Expr) -> pl.Expr:
    return _chosen(test, level_numbers(yes), level_numbers(no))


def _chosen(test: pl.Expr, yes: pl.Expr, no: pl.Expr) -> pl.Expr:
    """Beside strings, numbers and factors become the strings that R would make of them."""
    holds = test.cast(pl.Boolean)

    def planned(sides: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        has_text = any(dtype == pl.String for _, dtype in sides)
        first, second = (
            as_strings(x) if has_text and dtype != pl.String else x for x, dtype in sides
        )
        return pl.when(holds).then(first).when(~holds).then(second)

    return pl.pipe_with_dtype([yes, no], planned)


SHAPES[ifelse] = "elementwise"


@elementwise
def if_else(condition: pl.Expr, true: pl.Expr, false: pl.Expr) -> pl.Expr:
    return _chosen(condition, true, false)


@elementwise
def between(x: pl.Expr, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    return pl.all_horizontal(compare(x, ">=", left), compare(x, "<=", right))


@elementwise
def coalesce(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    return x.fill_null(y)


@elementwise
def pmin(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    return pl.when(compare(x, "<=", y)).then(x).when(compare(x, ">", y)).then(y)


@elementwise
def pmax(x: pl.Expr, y: pl.Expr) -> pl.Expr:
    return pl.when(compare(x, ">=", y)).then(x).when(compare(x, "<", y)).then(y)


def _until_missing(x: pl.Expr, running: pl.Expr) -> pl.Expr:
    return pl.when(x.is_null().cum_sum() == 0).then(running)


@window
def cumsum(x: pl.Expr) -> pl.Expr:
    return _until_missing(x, _real(x).cum_sum())


@window
def cummin(x: pl.Expr) -> pl.Expr:
    return _until_missing(x, x.cum_min())


@window
def cummax(x: pl.Expr) -> pl.Expr:
    return _until_missing(x, x.cum_max())


@window
def lag(x: pl.Expr, n: int = 1, default: Any = None) -> pl.Expr:
    return x.shift(n, fill_value=None if default is None else expression(default))


@window
def lead(x: pl.Expr, n: int = 1, default: Any = None) -> pl.Expr:
    return x.shift(-n, fill_value=None if default is None else expression(default))


@window
def min_rank(x: pl.Expr) -> pl.Expr:
    return x.rank("min").cast(pl.Int64)

"""One value from a vector. Unlike polars' own, these are missing if any value is, as in R."""

from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import number_label
from tidyval.core.intake import is_frame
from tidyval.rbase.lifting import SHAPES, shared, summary
from tidyval.rbase.values import Named, is_matrix, is_scalar, vector
from tidyval.rlang.expressions import sequences
from tidyval.rlang.expressions.summaries import if_complete

__all__ = [
    "IQR", "all", "any", "first", "last", "mad", "max", "mean",
    "median", "min",
    "n_distinct", "nth",
    "prod", "quantile", "range", "sd", "stopifnot", "sum", "var", "weighted_mean",
]  # fmt: skip


mean, median, sd, IQR, mad = map(shared, ["mean", "median", "sd", "IQR", "mad"])
sum, prod, min, max = (shared(name, "x") for name in ["sum", "prod", "min", "max"])
any, all, _variance = map(shared, ["any", "all", "var"])


def var(x: pl.Expr, *, na_rm: bool = False) -> Any:
    """The sample variance of a vector."""
    if is_matrix(x) or is_frame(x):
        raise ArgumentError("var() takes a vector. For a covariance matrix, use cov().")
    return _variance(x, na_rm=na_rm)


SHAPES[var] = "summary"


@summary
def weighted_mean(x: pl.Expr, w: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    """The mean with weights, missing if any value is."""
    if na_rm:
        x, w = x.drop_nulls(), w.filter(x.is_not_null())
    return if_complete(x * w, (x * w).sum() / w.sum(), na_rm=False)


@summary
def n_distinct(x: pl.Expr) -> pl.Expr:
    """The number of distinct values, with missing as one."""
    return x.n_unique().cast(pl.Int64)


@summary
def first(x: pl.Expr) -> pl.Expr:
    """The first value."""
    return x.first()


@summary
def last(x: pl.Expr) -> pl.Expr:
    """The last value."""
    return x.last()


@summary
def nth(x: pl.Expr, n: int) -> pl.Expr:
    """The value at a position from 1, or from the end if that is negative."""
    return x.get(int(n) - (n > 0), null_on_oob=True)


def range(x: Any, *, na_rm: bool = False) -> pl.Series:
    """The least and the greatest value."""
    return vector([min(x, na_rm=na_rm), max(x, na_rm=na_rm)])


def quantile(x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False) -> Any:
    """R's default quantiles, named by their percentages."""
    found = sequences.quantile(vector(x), vector(probs), na_rm).to_list()
    names = (f"{number_label(float(f'{100 * p:.7g}'))}%" for p in vector(probs))
    return found[0] if is_scalar(probs) else Named(zip(names, found, strict=True))


def stopifnot(*conditions: Any) -> None:
    """Raise an error unless every condition holds throughout."""
    for number, condition in enumerate(conditions, 1):
        if all(condition) is not True:
            raise ArgumentError(f"Condition {number} of stopifnot() does not hold.")

"""One value from a vector. Unlike polars' own, these are missing if any value is, as in R."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import number_label
from tidyval.core.intake import is_frame
from tidyval.rbase.algebra import cov
from tidyval.rbase.lifting import SHAPES, shared, summary
from tidyval.rbase.values import (
    elements,
    is_matrix,
    is_scalar,
    vector,
    with_names,
)
from tidyval.rlang.expressions import sequences
from tidyval.rlang.expressions.summaries import if_complete

__all__ = [
    "IQR", "all", "any", "boxplot_stats", "first", "fivenum", "last", "mad", "max", "mean",
    "median", "min", "n_distinct", "nth", "prod", "quantile", "range", "sd", "stopifnot", "sum",
    "trimmed_mean", "var", "weighted_mean",
]  # fmt: skip


mean, median, sd, IQR, mad = map(shared, ["mean", "median", "sd", "IQR", "mad"])
sum, prod, min, max = (shared(name, "x") for name in ["sum", "prod", "min", "max"])
any, all, _variance = map(shared, ["any", "all", "var"])


def var(x: pl.Expr, y: Any = None, *, na_rm: bool = False) -> Any:
    """The sample variance of a vector, or the covariances of two or of a matrix's columns."""
    if y is not None or is_matrix(x) or is_frame(x):
        return cov(x, y, "complete.obs" if na_rm else "everything")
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


_QUANTILE_METHODS = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
    "hazen", "weibull", "linear", "median_unbiased", "normal_unbiased",
)  # fmt: skip


def quantile(
    x: Any,
    probs: Any = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
) -> Any:
    """Quantiles of any of R's nine types, named by their percentages."""
    found = sequences.quantile(vector(x), vector(probs), na_rm)
    if check_whole(type, "type", 1, 9) != 7:
        method: Any = _QUANTILE_METHODS[int(type) - 1]
        found = vector(
            np.quantile(vector(x).drop_nulls().to_numpy(), elements(probs), method=method)
        )
    labels = [f"{number_label(float(f'{100 * p:.7g}'))}%" for p in vector(probs)]
    return found[0] if is_scalar(probs) else with_names(found, labels if names else [])


def trimmed_mean(x: Any, trim: float, na_rm: bool = False) -> Any:
    """The mean without a share of the values at each end."""
    values = (vector(x).drop_nulls() if na_rm else vector(x)).sort()
    if values.has_nulls() or trim >= 0.5:
        return median(values)
    cut = int(len(values) * trim)
    return mean(values[cut : len(values) - cut])


def fivenum(x: Any) -> pl.Series:
    """Tukey's minimum, hinges, median and maximum, without the missing values."""
    values = vector(x).drop_nulls().sort().to_numpy()
    hinge = (len(values) + 3) // 2 / 2
    places = np.array([1, hinge, (len(values) + 1) / 2, len(values) + 1 - hinge, len(values)]) - 1
    return vector((values[np.floor(places).astype(int)] + values[np.ceil(places).astype(int)]) / 2)


def boxplot_stats(x: Any, coef: float = 1.5) -> dict[str, Any]:
    """A box's five `stats`, the count `n`, the notch `conf`, and the values that lie `out`."""
    values, five = vector(x).drop_nulls(), fivenum(x).to_numpy().copy()
    spread = five[3] - five[1]
    is_out = ((values < five[1] - coef * spread) | (values > five[3] + coef * spread)) & (coef > 0)
    five[[0, 4]] = range(values.filter(~is_out)).to_numpy()
    notch = five[2] + np.array([-1.58, 1.58]) * spread / math.sqrt(len(values))
    return {
        "stats": vector(five),
        "n": len(values),
        "conf": vector(notch),
        "out": values.filter(is_out),
    }


def stopifnot(*conditions: Any) -> None:
    """Raise an error unless every condition holds throughout."""
    for number, condition in enumerate(conditions, 1):
        if all(condition) is not True:
            raise ArgumentError(f"Condition {number} of stopifnot() does not hold.")

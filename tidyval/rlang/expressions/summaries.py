"""R's functions of whole vectors. Given a column, they see the training rows and no others."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import levels_of
from tidyval.core.quantiles import quantiles
from tidyval.rlang.expressions.registry import Whole, r_function
from tidyval.rlang.expressions.vectors import common, doubles, is_whole, logicals, numbers

MAX_SEQUENCE = 10_000_000


@r_function("c")
def _combine(*vectors: Whole) -> pl.Series:
    return pl.concat(common(vectors))


@r_function("seq")
def _seq(*settings: float, to: float | None = None, by: float | None = None) -> pl.Series:
    start, *rest = [*settings, *(value for value in (to, by) if value is not None)]
    if len(rest) not in (1, 2) or (by is not None and len(rest) == 1):
        raise ArgumentError("Call seq() as seq(from, to) or seq(from, to, by).")
    step = rest[1] if len(rest) == 2 else -1.0 if rest[0] < start else 1.0
    steps = np.floor(np.divide(rest[0] - start, step) + 1e-10)
    if not 0 <= steps < MAX_SEQUENCE:
        raise ArgumentError(f"A sequence must reach its end within {MAX_SEQUENCE:,} values.")
    return numbers(start + step * np.arange(steps + 1), len(rest) == 1 and start % 1 == 0)


@r_function(":")
def _range(start: float, end: float) -> pl.Series:
    return _seq(start, end)


def _known(x: pl.Series, na_rm: bool) -> Floats | None:
    """The values to summarise, or None if the summary is missing."""
    values = doubles(x)
    known = values[~np.isnan(values)]
    return known if na_rm or known.size == values.size else None


def _statistic(name: str, statistic: Callable[[Floats], Any], fewest: int = 1) -> None:
    @r_function(name)
    def run(x: Whole, *, na_rm: bool = False) -> pl.Series:
        values = _known(x, na_rm)
        result = np.nan if values is None or values.size < fewest else statistic(values)
        return numbers(np.array(result))


def _variance(values: Floats) -> float:
    # Shifting first makes the variance of a constant exactly 0.
    return float(np.var(values - values[0], ddof=1))


_statistic("mean", np.mean)
_statistic("median", np.median)
_statistic("var", _variance, 2)
_statistic("sd", lambda values: np.sqrt(_variance(values)), 2)
_statistic("IQR", lambda values: np.diff(quantiles(np.sort(values), np.array([0.25, 0.75]))))
_statistic("mad", lambda values: 1.4826 * np.median(np.abs(values - np.median(values))))


def _reduction(name: str, operation: np.ufunc, empty: float) -> None:
    @r_function(name)
    def run(*vectors: Whole, na_rm: bool = False) -> pl.Series:
        x = _combine(*vectors)
        dated = x.dtype == pl.Date and name != "sum"
        values = _known(x.to_physical() if dated else x, na_rm)
        result = np.nan if values is None else operation.reduce(values, initial=empty)
        series = numbers(np.array(result), dated or is_whole(x))
        return series.cast(pl.Date) if dated else series


_reduction("sum", np.add, 0.0)
_reduction("min", np.minimum, np.inf)
_reduction("max", np.maximum, -np.inf)


@r_function("quantile")
def _quantile(x: Whole, probs: Whole | None = None, na_rm: bool = False) -> pl.Series:
    values = _known(x, na_rm)
    shares = np.linspace(0, 1, 5) if probs is None else doubles(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError("`probs` of quantile() must lie between 0 and 1.")
    if values is None or not values.size:
        raise DataError("quantile() needs values that are not missing. Add na.rm = TRUE.")
    return numbers(quantiles(np.sort(values), shares))


@r_function("any")
def _any(x: Whole, *, na_rm: bool = False) -> pl.Series:
    return pl.Series([logicals(x).any(ignore_nulls=na_rm)], dtype=pl.Boolean)


@r_function("all")
def _all(x: Whole, *, na_rm: bool = False) -> pl.Series:
    return pl.Series([logicals(x).all(ignore_nulls=na_rm)], dtype=pl.Boolean)


@r_function("length")
def _length(x: Whole) -> pl.Series:
    return pl.Series([len(x)])


@r_function("unique")
def _unique(x: Whole) -> pl.Series:
    return x.unique(maintain_order=True)


@r_function("sort")
def _sort(x: Whole, decreasing: bool = False) -> pl.Series:
    known = (x.fill_nan(None) if x.dtype.is_float() else x).drop_nulls()
    rising = (
        pl.Series(sort_strings(known), dtype=pl.String) if x.dtype == pl.String else known.sort()
    )
    return rising.reverse() if decreasing else rising


@r_function("levels")
def _levels(x: Whole) -> pl.Series:
    if not isinstance(x.dtype, pl.Enum):
        raise DataError("levels() needs a factor. Make one with factor().")
    return pl.Series(levels_of(x.dtype), dtype=pl.String)

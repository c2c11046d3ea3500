"""R's functions that make, measure and sort whole vectors."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, levels_of
from tidyval.core.quantiles import quantiles
from tidyval.rlang.expressions.registry import Whole, r_function
from tidyval.rlang.expressions.vectors import common, doubles, numbers

MAX_SEQUENCE = 10_000_000


@r_function("c")
def combine(*vectors: Whole) -> pl.Series:
    return pl.concat([x.alias("") for x in common(vectors)])


def sequence(
    start: float | None, to: float | None, by: float | None, length: float | None, most: int
) -> pl.Series:
    """R's `seq` of single numbers, which may give at `most` so many values."""

    def steps(count: float) -> Floats:
        if not 0 <= count <= most:
            raise ArgumentError(f"A sequence must reach its end within a length of {most:,}.")
        return np.arange(float(math.floor(count)))

    if length is not None:
        counted, step = steps(np.ceil(length)), 1 if by is None else by
        if start is not None and to is not None:
            if by is not None:
                raise ArgumentError("Give seq() two of `to`, `by` and `length_out`, not all three.")
            return numbers(np.linspace(start, to, len(counted)))
        if start is None:
            start = 1 if to is None else to - (len(counted) - 1) * step
        return numbers(start + counted * step, isinstance(start + step, int))
    start = 1 if start is None else start
    if to is None:
        start, to = (1, start) if by is None else (start, 1)
    step = (1 if to >= start else -1) if by is None else by
    if start != to and (step == 0 or (to - start) / step < 0):
        raise ArgumentError(f"`by` must lead from {start} to {to}, but is {by}.")
    values = start + steps(1 if start == to else np.floor((to - start) / step + 1e-10) + 1) * step
    # Long steps give doubles, as in R, which writes them like 5e+05.
    whole = start % 1 == 0 and abs(step) < 1000 and step % 1 == 0
    return numbers(np.minimum(values, to) if step > 0 else np.maximum(values, to), whole)


@r_function("seq")
def _seq(
    from_: float | None = None,
    to: float | None = None,
    by: float | None = None,
    length_out: float | None = None,
) -> pl.Series:
    return sequence(from_, to, by, length_out, MAX_SEQUENCE)


@r_function(":")
def _range(start: float, end: float) -> pl.Series:
    return _seq(start, end)


@r_function("quantile")
def quantile(x: Whole, probs: Whole | None = None, na_rm: bool = False) -> pl.Series:
    values = doubles(x)
    known = values[~np.isnan(values)]
    shares = np.linspace(0, 1, 5) if probs is None else doubles(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise ArgumentError("`probs` of quantile() must lie between 0 and 1.")
    if not known.size or (known.size < values.size and not na_rm):
        raise DataError("quantile() needs values that are not missing. Add na.rm = TRUE.")
    return numbers(quantiles(np.sort(known), shares))


@r_function("length")
def _length(x: Whole) -> pl.Series:
    return pl.Series([len(x)])


@r_function("unique")
def _unique(x: Whole) -> pl.Series:
    return x.unique(maintain_order=True)


def sorting_order(keys: Sequence[pl.Series], decreasing: bool) -> pl.Series:
    """The positions that sort the keys: stable, strings in R's order, missing values last."""
    columns = (as_factor(key) if key.dtype == pl.String else key for key in keys)
    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    by = pl.arg_sort_by(frame.columns, descending=decreasing, nulls_last=True, maintain_order=True)
    return frame.select(by.cast(pl.Int64)).to_series()


@r_function("sort")
def _sort(x: Whole, decreasing: bool = False) -> pl.Series:
    known = (x.fill_nan(None) if x.dtype.is_float() else x).drop_nulls()
    return known[sorting_order([known], decreasing)]


@r_function("levels")
def _levels(x: Whole) -> pl.Series:
    if not isinstance(x.dtype, pl.Enum):
        raise DataError("levels() needs a factor. Make one with factor().")
    return pl.Series(levels_of(x.dtype), dtype=pl.String)

"""R's values as a frame's columns, and as polars expressions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels, number_label
from tidyval.rbase.values import Named, elements, is_scalar, vector

__all__ = ["expression"]


def column(x: Any) -> pl.Series:
    """A value as a frame's column. A list of anything but plain values is a column of objects."""
    is_list = isinstance(x, Mapping | Sequence) and not isinstance(x, Named | range | str)
    if is_list and not all(i is None or is_scalar(i) for i in elements(x)):
        # polars would look inside a first item that has a length.
        return pl.Series("", [object(), *elements(x)], dtype=pl.Object)[1:]
    return vector(x)


def strings(values: pl.Series) -> pl.Series:
    """R's `as.character`. A whole number here may be a double in R, which writes 1e5 as 1e+05."""
    if values.dtype.is_integer():
        for value in values.filter((values % 100_000 == 0) | (values.abs() >= 10**15)).unique():
            if number_label(value) != str(value):
                raise ArgumentError(
                    f"R writes {value} as {number_label(value)} unless it is an integer there. "
                    'Choose with sprintf("%d", x) or as.numeric(x).'
                )
    return as_labels(values)


def as_strings(x: pl.Expr) -> pl.Expr:
    return x.map_batches(strings, pl.String, is_elementwise=True)


def level_numbers(x: pl.Expr) -> pl.Expr:
    """A factor as the numbers of its levels, as `c` and `ifelse` take it. Other values stay."""
    return x.pipe_with_dtype(
        lambda e, dtype: e.to_physical().cast(pl.Int64) + 1 if isinstance(dtype, pl.Enum) else e
    )


def recycled(values: pl.Series, size: int) -> pl.Series:
    """The values, repeated to a length that theirs divides."""
    if len(values) == size:
        return values
    if not len(values) or size % len(values):
        raise ArgumentError(f"{len(values)} values cannot be recycled to fill {size} places.")
    return values.gather(np.arange(size) % len(values))


def expression(x: Any) -> pl.Expr:
    """Any value as a polars expression in which NaN is missing."""
    if isinstance(x, pl.Expr):
        return x.pipe_with_dtype(lambda e, dtype: e.fill_nan(None) if dtype.is_float() else e)
    values = vector(x)
    return pl.lit(values).first() if len(values) == 1 else pl.lit(values)

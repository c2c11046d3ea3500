"""Converting a vector to another type, and telling its type."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.factors import as_labels, is_nominal
from tidyval.core.frames import from_floats
from tidyval.rbase.lifting import computed
from tidyval.rbase.values import (
    Named,
    is_atomic,
    is_scalar,
    simplest,
    strings,
    vector,
)
from tidyval.rlang.expressions import to_numbers

__all__ = [
    "as_character", "as_double", "as_integer", "as_logical", "as_numeric", "as_vector",
    "is_character", "is_factor", "is_logical", "is_numeric",
]  # fmt: skip


def as_vector(x: Any) -> pl.Series:
    """The values alone, with a factor's as strings."""
    values = vector(x)
    return as_labels(values) if is_nominal(values.dtype) else values


def _like(x: Any, values: pl.Series) -> Any:
    return simplest(values) if is_scalar(x) or isinstance(x, Named) else values


def as_numeric(x: Any) -> Any:
    """Numbers. As in R, a factor gives the numbers of its levels, not their labels."""
    values = vector(x)
    if values.dtype == pl.Duration:
        return _like(x, _in_rs_unit(values))
    return _like(x, computed("as.numeric", values))


def _in_rs_unit(durations: pl.Series) -> pl.Series:
    """R subtracts dates in days, and times in the largest unit that the least difference fills."""
    seconds = to_numbers(durations)
    known = np.abs(seconds[~np.isnan(seconds)])
    least = known.min(initial=np.inf) if (known % 86_400).any() else np.inf
    return from_floats("", seconds / next((u for u in (86_400, 3600, 60) if least >= u), 1))


as_double = as_numeric


def as_integer(x: Any) -> Any:
    """Numbers cut towards zero. A factor gives the numbers of its levels."""
    return _like(x, vector(as_numeric(x)).cast(pl.Int64, strict=False))


def as_character(x: Any) -> Any:
    """The values as R writes them."""
    return _like(x, strings(vector(x)))


def as_logical(x: Any) -> Any:
    """The values as TRUE, FALSE or missing."""
    return _like(x, computed("as.logical", vector(x)))


def is_numeric(x: Any) -> bool:
    """Whether this is a vector of numbers."""
    return is_atomic(x) and vector(x).dtype.is_numeric()


def is_factor(x: Any) -> bool:
    """Whether this is a factor."""
    return isinstance(x, pl.Series) and isinstance(x.dtype, pl.Enum)


def is_character(x: Any) -> bool:
    """Whether this is a vector of strings."""
    return is_atomic(x) and vector(x).dtype == pl.String


def is_logical(x: Any) -> bool:
    """Whether this is a vector of TRUE and FALSE."""
    return is_atomic(x) and vector(x).dtype == pl.Boolean

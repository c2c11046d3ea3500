"""R's coercions between vectors."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError
from tidyval.core.factors import as_labels, factor_dtype, is_nominal, is_ordered, levels_of
from tidyval.core.frames import from_floats, to_floats
from tidyval.core.series import unnamed

_PER_SECOND = {"ms": 1e3, "us": 1e6, "ns": 1e9}


def to_numbers(column: pl.Series) -> Floats:
    """Doubles as R stores them, with a date in days and a time or a duration in seconds."""
    dtype = column.dtype
    if isinstance(dtype, pl.Date):
        return to_floats(unnamed(column).to_physical())
    if isinstance(dtype, pl.Datetime | pl.Duration | pl.Time):
        unit = getattr(dtype, "time_unit", "ns")
        return to_floats(unnamed(column).to_physical()) / _PER_SECOND[unit]
    return to_floats(column)


def check_number_type(dtype: pl.DataType) -> None:
    if not (dtype.is_numeric() or dtype in (pl.Boolean, pl.Null)):
        kind = "a factor" if isinstance(dtype, pl.Enum) else f"type {dtype}"
        raise DataError(f"A number is needed, not {kind}. Convert it with as.numeric().")


def doubles(x: pl.Series) -> Floats:
    if x.dtype == pl.Duration:
        return to_numbers(x)
    check_number_type(x.dtype)
    return to_floats(x)


def is_whole(x: pl.Series) -> bool:
    return x.dtype.is_integer() or x.dtype in (pl.Boolean, pl.Null)


def numbers(values: Floats, whole: bool = False) -> pl.Series:
    """A vector with null for NaN; of integers if `whole`."""
    series = from_floats("", np.atleast_1d(values))
    return series.cast(pl.Int64, strict=False) if whole else series


def logicals(x: pl.Series) -> pl.Series:
    if x.dtype == pl.Boolean:
        return x
    return numbers(doubles(x)).cast(pl.Boolean)


def strings(x: pl.Series) -> pl.Series:
    return x if x.dtype == pl.String else as_labels(x)


def spread(*vectors: pl.Series) -> list[pl.Series]:
    """The vectors at one length, with single values repeated."""
    length = next((len(x) for x in vectors if len(x) != 1), 1)
    return [x if len(x) == length else x.new_from_index(0, length) for x in vectors]


def common(vectors: Sequence[pl.Series]) -> list[pl.Series]:
    """The vectors in one type: the widest of logical, integer, double and string."""
    dtypes = list(dict.fromkeys(x.dtype for x in vectors if x.dtype != pl.Null))
    dtype: pl.DataType
    if len(dtypes) <= 1:
        dtype = dtypes[0] if dtypes else pl.Boolean()
    elif all(isinstance(each, pl.Enum) for each in dtypes):
        levels = dict.fromkeys(level for each in dtypes for level in levels_of(each))
        pooled = factor_dtype(list(levels), all(map(is_ordered, dtypes)))
        return [strings(x).cast(pooled) for x in vectors]
    elif any(map(is_nominal, dtypes)):
        return list(map(strings, vectors))
    elif all(map(is_whole, vectors)):
        dtype = pl.Int64()
    else:
        return [numbers(doubles(x)) for x in vectors]
    return [x.cast(dtype) for x in vectors]

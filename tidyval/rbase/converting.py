"""Converting a vector to another type, and telling its type."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.factors import as_factor, as_labels, is_nominal
from tidyval.core.frames import from_floats
from tidyval.datasets.column_types import Marks, typed, without
from tidyval.rbase.columns import strings
from tidyval.rbase.lifting import computed
from tidyval.rbase.times import time_labels
from tidyval.rbase.values import (
    Classed,
    Named,
    arrayed,
    axes_of,
    cells_of,
    concatenate,
    elements,
    has_cells,
    is_atomic,
    is_scalar,
    shaped_like,
    simplest,
    vector,
)
from tidyval.rlang.expressions import to_numbers

__all__ = [
    "as_character", "as_double", "as_integer", "as_logical", "as_numeric", "as_vector",
    "is_atomic_", "is_character", "is_double", "is_factor", "is_integer", "is_logical",
    "is_numeric", "strtoi", "type_convert", "unclass", "with_mode",
]  # fmt: skip


_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def as_vector(x: Any, mode: str = "any") -> Any:
    """The values alone, with a factor's as strings. A list stays one, and a frame becomes one."""
    conversions = {"numeric": as_numeric, "double": as_numeric, "character": as_character}
    conversions |= {"integer": as_integer, "logical": as_logical}
    if check_choice(mode, "mode", ("any", *conversions)) != "any":
        return conversions[mode](x)
    if not is_atomic(x):
        return x.to_dict() if isinstance(x, pl.DataFrame) else x
    values = vector(x)
    return as_labels(values) if is_nominal(values.dtype) else values


def _like(x: Any, values: pl.Series) -> Any:
    return simplest(values) if is_scalar(x) or isinstance(x, Named) else values


def as_numeric(x: Any, *, units: str | None = None) -> Any:
    """Numbers. As in R, a factor gives the numbers of its levels, not their labels.

    `units` are those of a difference of times.
    """
    if isinstance(x, pl.DataFrame) and x.height == 1:
        return concatenate([vector(as_numeric(values)) for values in x])
    values = vector(x)
    if values.dtype == pl.Duration:
        seconds = _SECONDS[check_choice(units or time_unit(values), "units", _SECONDS)]
        return _like(x, from_floats("", to_numbers(values) / seconds))
    return _like(x, computed("as.numeric", values))


def time_unit(durations: pl.Series) -> str:
    """R subtracts dates in days, and times in the largest unit that the least difference fills."""
    seconds = to_numbers(durations)
    known = np.abs(seconds[~np.isnan(seconds)])
    least = known.min(initial=np.inf) if (known % 86_400).any() else np.inf
    return next((unit for unit in ("days", "hours", "mins") if least >= _SECONDS[unit]), "secs")


as_double = as_numeric


def as_integer(x: Any) -> Any:
    """Numbers cut towards zero. A factor gives the numbers of its levels."""
    return _like(x, vector(as_numeric(x)).cast(pl.Int64, strict=False))


def as_character(x: Any) -> Any:
    """The values as R writes them."""
    if isinstance(x, pl.DataFrame) and x.height == 1:
        return concatenate([strings(vector(v.to_physical() + 1 if is_factor(v) else v)) for v in x])
    values = vector(x)
    return _like(x, time_labels(values) if values.dtype == pl.Datetime else strings(values))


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


def is_integer(x: Any) -> bool:
    """Whether polars holds these numbers as integers, as it does for whole ones typed in `c()`."""
    return is_atomic(x) and not is_scalar(x) and vector(x).dtype.is_integer()


def is_double(x: Any) -> bool:
    """Whether these are numbers, and not held as integers."""
    return is_numeric(x) and not is_integer(x)


def is_atomic_(x: Any) -> bool:
    """R's `is.atomic`."""
    return x is not None and is_atomic(x)


def unclass(x: Any) -> Any:
    """A factor as its levels' numbers, a date as days, a table as a matrix, a frame as a list."""
    if isinstance(x, pl.DataFrame | Classed):
        return dict(x.to_dict() if isinstance(x, pl.DataFrame) else x)
    if has_cells(x) or isinstance(x, Named):
        return arrayed(cells_of(x), axes_of(x)[0])
    if is_atomic(x) and vector(x).dtype.is_temporal():
        return as_numeric(x)
    return as_integer(x) if is_factor(x) else x


def with_mode(x: Any, value: str) -> Any:
    """`mode(x) <- value`, which keeps the shape and the names."""
    return shaped_like(x, vector(as_vector(vector(x), value)))


def type_convert(x: Any, *, as_is: bool = True, na_strings: Any = "NA") -> Any:
    """Strings as the simplest type that holds them all. Unless `as_is`, text becomes a factor."""
    if isinstance(x, pl.DataFrame):
        each = (type_convert(c, as_is=as_is, na_strings=na_strings).alias(c.name) for c in x)
        return x.with_columns(each)
    text = without(as_labels(vector(x)), elements(na_strings))
    values = typed(without(text.str.strip_chars(), [""]), "x", Marks(), readr=False)
    return values if values.dtype != pl.String else text if as_is else as_factor(text)


def strtoi(x: Any, base: int = 10) -> Any:
    """Whole numbers from their digits in any base."""
    return _like(x, strings(vector(x)).str.to_integer(base=int(base), strict=False))

"""What kind of value something is, and whether two are the same."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import is_ordered
from tidyval.rbase.values import (
    Named,
    axes_of,
    elements,
    has_cells,
    is_matrix,
    is_scalar,
    vector,
    with_names,
)
from tidyval.rbase.vectors import length
from tidyval.verbs.record import Recorded

__all__ = [
    "NCOL", "NROW", "all_equal", "anyNA", "identical", "isFALSE", "isTRUE", "is_array",
    "is_data_frame", "is_function", "is_list", "is_matrix_", "is_ordered_", "is_table_",
    "is_vector", "lengths",
]  # fmt: skip


def is_data_frame(x: Any) -> bool:
    """Whether this is a frame."""
    return isinstance(x, pl.DataFrame)


def is_list(x: Any) -> bool:
    """Whether this is a list, as a frame is too."""
    return isinstance(x, list | tuple | dict | pl.DataFrame) and not isinstance(x, Named)


def is_matrix_(x: Any) -> bool:
    """R's `is.matrix`."""
    return is_matrix(x)


def is_ordered_(x: Any) -> bool:
    """R's `is.ordered`."""
    return isinstance(x, pl.Series) and is_ordered(x.dtype)


def is_vector(x: Any) -> bool:
    """Whether this is a list, or a vector that is no factor and no date."""
    if isinstance(x, pl.Series):
        return not (isinstance(x.dtype, pl.Enum) or x.dtype.is_temporal())
    return is_scalar(x) or isinstance(x, list | tuple | dict | range)


def is_function(x: Any) -> bool:
    """Whether this can be called."""
    return callable(x)


def identical(x: Any, y: Any) -> bool:
    """Whether two values are the same. Unlike in R, a whole number equals the same double."""
    if is_list(x) or is_list(y):
        names = [list(getattr(v, "columns", v if isinstance(v, dict) else ())) for v in (x, y)]
        is_alike = type(x) is type(y) and names[0] == names[1] and length(x) == length(y)
        return is_alike and all(map(identical, elements(x), elements(y)))
    if x is None or y is None or isinstance(x, Recorded) or isinstance(y, Recorded):
        if isinstance(x, Recorded) and isinstance(y, Recorded) and x is not y:
            raise ArgumentError("identical() cannot compare models. Compare their predictions.")
        return x is y
    is_alike = is_matrix(x) == is_matrix(y) and (not is_matrix(x) or x.shape == y.shape)
    return is_alike and isinstance(x, Named) == isinstance(y, Named) and all_equal(x, y, 0) is True


def NROW(x: Any) -> int:
    """The rows of a frame or a matrix, or the length of a vector."""
    return len(x) if is_data_frame(x) or is_matrix(x) else length(x)


def NCOL(x: Any) -> int:
    """The columns of a frame or a matrix, or 1 for a vector."""
    return int(x.shape[1]) if is_data_frame(x) or is_matrix(x) else 1


def anyNA(x: Any) -> bool:
    """Whether any value is missing."""
    return any(vector(part).has_nulls() for part in (x if is_data_frame(x) else [x]))


def isTRUE(x: Any) -> bool:
    """Whether this is the one value TRUE."""
    return length(x) == 1 and elements(x)[0] is True


def isFALSE(x: Any) -> bool:
    """Whether this is the one value FALSE."""
    return length(x) == 1 and elements(x)[0] is False


def all_equal(
    target: Any,
    current: Any,
    tolerance: float = 1.5e-8,
    *,
    check_attributes: bool = True,
    check_names: bool = True,
) -> Any:
    """True if two vectors or frames are nearly equal, or else a sentence on how they differ."""
    if is_data_frame(target) and is_data_frame(current):
        if target.columns != current.columns:
            return "The columns differ"
        found = (all_equal(a, b, tolerance) for a, b in zip(target, current, strict=True))
        return next((each for each in found if each is not True), True)
    if is_list(target) or is_list(current):
        if length(target) != length(current):
            return "The lengths differ"
        parts = zip(elements(target), elements(current), strict=True)
        found = (all_equal(a, b, tolerance) for a, b in parts)
        return next((each for each in found if each is not True), True)
    are_named = isinstance(target, Mapping) and isinstance(current, Mapping)
    if are_named and check_attributes and check_names and [*target] != [*current]:
        return "The names differ"
    first, second = vector(target), vector(current)
    if len(first) != len(second) or (first.is_null() != second.is_null()).any():
        return "The lengths or the missing values differ"
    if not (first.dtype.is_numeric() and second.dtype.is_numeric()):
        return first.equals(second, check_dtypes=True) or "The values differ"
    old, new = (side.filter(first != second).to_numpy() for side in (first, second))
    if not len(old):
        return True
    error, size = np.abs(old - new).mean(), np.abs(old).mean()
    kind, error = ("relative", error / size) if size > tolerance else ("absolute", error)
    return bool(error < tolerance) or f"Mean {kind} difference: {error:.7g}"


def is_table_(x: Any) -> bool:
    """R's `is.table`."""
    return bool(axes_of(x)[1])


def is_array(x: Any) -> bool:
    """Whether this is a matrix, a table or another array."""
    return has_cells(x) or is_table_(x)


def lengths(x: Any) -> Any:
    """The length of each element."""
    sizes = pl.Series([length(item) for item in elements(x)], dtype=pl.Int64)
    return with_names(
        sizes,
        x.columns if isinstance(x, pl.DataFrame) else list(x) if isinstance(x, Mapping) else [],
    )

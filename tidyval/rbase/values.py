"""How R's values are held in Python.

A vector is a polars series, or a plain Python value when its length is one. `NA` is null in a
series and NaN on its own; `NULL` is None. A vector with names is a `Named`, a list is a list or a
dict, and a matrix is a numpy array.
"""

import datetime
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import (
    as_labels,
    number_label,
)
from tidyval.core.intake import as_column
from tidyval.rlang.expressions.sequences import combine

__all__ = ["Named", "elements", "expression", "plain", "single"]


def _operator(function: Callable[[Any, Any], Any], *, swapped: bool = False) -> Callable[..., Any]:
    def apply(self: "Named", other: Any) -> Any:
        operands = [vector(self), other if is_scalar(other) else vector(other)]
        result = function(*(operands[::-1] if swapped else operands))
        return named_like(self, result) if len(result) == len(self) else result

    return apply


class Named(dict[str, Any]):
    """A vector with names, such as a model's coefficients. Arithmetic works on its values."""

    __add__ = __radd__ = _operator(operator.add)
    __mul__ = __rmul__ = _operator(operator.mul)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, swapped=True)
    __truediv__ = _operator(operator.truediv)
    __rtruediv__ = _operator(operator.truediv, swapped=True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, swapped=True)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __eq__, __ne__ = _operator(operator.eq), _operator(operator.ne)
    __and__, __or__ = _operator(operator.and_), _operator(operator.or_)

    def __neg__(self) -> "Named":
        return named_like(self, -vector(self))

    def __bool__(self) -> bool:
        return bool(single(self))


class Matrix(np.ndarray[Any, Any]):
    """A matrix with names for its columns and its rows, which last while its shape does."""

    columns: list[str]
    index: list[str]

    def __array_finalize__(self, source: Any) -> None:
        same = isinstance(source, Matrix) and (source.shape, source.strides) == (
            self.shape,
            self.strides,
        )
        self.columns, self.index = (source.columns, source.index) if same else ([], [])

    def __str__(self) -> str:
        if self.ndim != 2 or not self.columns:
            return str(np.asarray(self))
        import pandas as pd

        return str(
            pd.DataFrame(np.asarray(self), self.index or range(1, len(self) + 1), self.columns)
        )

    __repr__ = __str__


def labelled(cells: np.ndarray[Any, Any], rows: Sequence[str], columns: Sequence[str]) -> Any:
    """The matrix with these names. Either list may be empty."""
    if not (len(rows) or len(columns)):
        return np.asarray(cells)
    matrix = np.asfortranarray(cells).view(Matrix)
    matrix.index, matrix.columns = list(rows), list(columns)
    return matrix


def labels_of(x: Any) -> tuple[list[str], list[str]]:
    """The names of the rows and of the columns, as far as `x` has them."""
    if not (is_matrix(x) or isinstance(x, pl.DataFrame)):
        return [], []
    return list(getattr(x, "index", ())), list(getattr(x, "columns", ()))


def named_like(names: Mapping[str, Any], values: pl.Series) -> Named:
    return Named(zip(names, elements(values), strict=True))


def is_scalar(x: Any) -> bool:
    return isinstance(x, str | int | float | np.generic)


def is_matrix(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 2


def vector(x: Any) -> pl.Series:
    """Any atomic value as a series. A matrix or a frame gives its columns end to end."""
    if isinstance(x, pl.DataFrame):
        return concatenate(x.get_columns())
    if isinstance(x, Mapping):
        x = list(x.values())
    elif is_matrix(x):
        x = np.asarray(x).ravel(order="F")
    elif x is None or is_scalar(x) or isinstance(x, datetime.date | datetime.timedelta):
        x = [] if x is None else [x]
    if isinstance(x, list | tuple):
        if any(isinstance(item, pl.Series) for item in x):
            if any(len(item) != 1 for item in x if isinstance(item, pl.Series)):
                raise ArgumentError("A vector is needed here, not a list of them. Use unlist().")
            return concatenate([vector(item) for item in x])
        x = [None if isinstance(item, float) and math.isnan(item) else item for item in x]
        x = [item.item() if isinstance(item, np.generic) else item for item in x]
    series = as_column(x, "")
    if series.dtype.is_unsigned_integer():
        return series.cast(pl.Int64)
    return series.fill_nan(None) if series.dtype.is_float() else series


def elements(x: Any) -> list[Any]:
    """What a loop over `x` visits: values, list elements or a frame's columns."""
    if isinstance(x, pl.DataFrame):
        return x.get_columns()
    if isinstance(x, Mapping | Sequence) and not isinstance(x, str):
        return list(x.values() if isinstance(x, Mapping) else x)
    return [math.nan if item is None else item for item in vector(x).to_list()]


def simplest(values: pl.Series) -> Any:
    """A vector of length one as a plain value. A factor stays a series, to keep its levels."""
    is_plain = len(values) == 1 and not isinstance(values.dtype, pl.Enum | pl.Object)
    return elements(values)[0] if is_plain else values


def plain(x: Any) -> Any:
    """A vector as an option's value: a list, or its only element."""
    found = elements(x)
    return found[0] if len(found) == 1 else found


def single(x: Any) -> Any:
    """The one value of `x`, where R demands one, as in a condition."""
    found = (
        [x] if type(x) in (bool, int) else elements(vector(x) if isinstance(x, pl.DataFrame) else x)
    )
    if len(found) != 1 or (isinstance(found[0], float) and math.isnan(found[0])):
        raise ArgumentError(f"One value that is not missing is needed here, not {x!r}.")
    return found[0]


def column(x: Any) -> pl.Series:
    """A value as a frame's column. A list of anything but plain values is a column of objects."""
    if isinstance(x, Mapping | Sequence) and not all(
        i is None or is_scalar(i) for i in elements(x)
    ):
        # polars would look inside a first item that has a length.
        return pl.Series("", [object(), *elements(x)], dtype=pl.Object)[1:]
    return vector(x)


def concatenate(parts: Sequence[pl.Series]) -> pl.Series:
    """Vectors end to end, in their common type. Factors pool their levels."""
    if all(part.dtype == pl.Null for part in parts):
        return pl.Series("", [None] * sum(map(len, parts)))
    return combine(*parts)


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


def is_atomic(x: Any) -> bool:
    return x is None or is_scalar(x) or isinstance(x, pl.Series | np.ndarray | Named | range)

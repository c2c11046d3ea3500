"""How R's values are held in Python.

A vector is a polars series, or a plain Python value when its length is one. `NA` is null in a
series and NaN on its own; `NULL` is None. A vector with names is a `Named`, a list is a list or a
dict, and a matrix is a numpy array.
"""

import datetime
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.intake import as_column
from tidyval.rlang.expressions.sequences import combine

__all__ = ["Named", "elements", "one_value", "plain", "single"]


class Repeated(str):
    """A name that is empty or already taken, as a key of its own. Look-ups find the first."""

    __hash__ = object.__hash__


def keyed(names: Iterable[str | None]) -> list[str]:
    """The names as a dict's keys, however many are the same."""
    seen: set[str] = set()
    keys: list[str] = []
    for name in ("NA" if name is None else "".join(name) for name in names):
        keys.append(Repeated(name) if name in seen or not name else name)
        seen.add(name)
    return keys


def combined(function: Callable[[Any, Any], Any], x: Any, y: Any) -> Any:
    """An operator's result as R gives it: recycled, in the shape of whichever side has one."""
    sides = [vector(x), vector(y)]
    size = max(map(len, sides)) if all(map(len, sides)) else 0
    if any(side.dtype.base_type() in (pl.Date, pl.Datetime) for side in sides):
        # R counts a date in days, and a time in seconds.
        unit = 86_400e6 if any(side.dtype == pl.Date for side in sides) else 1e6
        sides = [(s * unit).cast(pl.Duration("us")) if s.dtype.is_numeric() else s for s in sides]
    elif (
        function in (operator.truediv, operator.floordiv, operator.mod)
        and sides[1].dtype.is_numeric()
        and sides[0].dtype.is_numeric()
        and (sides[1] == 0).any()
    ):
        sides = [side.cast(pl.Float64) for side in sides]
    elif function not in (operator.and_, operator.or_):
        is_growing = function in (operator.mul, operator.pow)
        number = pl.Float64 if is_growing else pl.Int64
        small = (pl.Boolean, pl.Null, *([pl.Int64, pl.Int32] if is_growing else []))
        sides = [side.cast(number) if side.dtype in small else side for side in sides]
    left, right = (pl.lit(cycled(side, size)) for side in sides)
    values = vector(pl.select(function(left, right)).to_series())
    shaped = (z for z, side in zip((x, y), sides, strict=True) if len(side) == size)
    return shaped_like(max(shaped, key=_shapeliness), values)


def _shapeliness(x: Any) -> int:
    kinds = (not is_scalar(x), isinstance(x, Mapping), has_cells(x), isinstance(x, pl.DataFrame))
    return max((rank for rank, holds in enumerate(kinds, 1) if holds), default=0)


def _operator(function: Callable[[Any, Any], Any], *, swapped: bool = False) -> Callable[..., Any]:
    def apply(self: Any, other: Any) -> Any:
        is_foreign = isinstance(other, pl.Series | pl.DataFrame | Named)
        if isinstance(self, np.ndarray) and not is_foreign:
            name = f"__{'r' * swapped}{function.__name__.rstrip('_')}__"
            return getattr(np.ndarray, name)(self, other)
        return combined(function, *((other, self) if swapped else (self, other)))

    return apply


class Recycling:
    """Python's operators with R's meaning: by position, and recycled down the columns."""

    __add__ = __radd__ = _operator(operator.add)
    __mul__ = __rmul__ = _operator(operator.mul)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, swapped=True)
    __truediv__ = _operator(operator.truediv)
    __rtruediv__ = _operator(operator.truediv, swapped=True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, swapped=True)
    __mod__, __floordiv__ = _operator(operator.mod), _operator(operator.floordiv)
    __and__ = __rand__ = _operator(operator.and_)
    __or__ = __ror__ = _operator(operator.or_)


class Named(Recycling, dict[str, Any]):
    """A vector with names, such as a model's coefficients. Arithmetic works on its values."""

    __array_ufunc__ = None
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __eq__, __ne__ = _operator(operator.eq), _operator(operator.ne)

    def __neg__(self) -> "Named":
        return named_like(self, -vector(self))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.array(vector(self).to_numpy(), dtype=dtype)

    def __bool__(self) -> bool:
        return bool(single(self))

    def __float__(self) -> float:
        return float(single(self))

    def __int__(self) -> int:
        return int(single(self))

    def as_vector(self) -> pl.Series:
        return vector(self)

    def alike(self, items: Iterable[tuple[str, Any]]) -> "Named":
        """Another vector of this kind."""
        return Named(items)


class Counts(Named):
    """A table of one factor. It differs from other vectors in the frame that it makes."""

    title = ""

    def alike(self, items: Iterable[tuple[str, Any]]) -> "Counts":
        twin = Counts(items)
        twin.title = self.title
        return twin


class Classed(dict[str, Any]):
    """A list that the program has given a class or other attributes."""

    attributes: Mapping[str, Any] = {}


class Matrix(Recycling, np.ndarray[Any, Any]):
    """A matrix with names for its columns and its rows, which last while its shape does."""

    columns: list[str]
    index: list[str]
    attributes: Mapping[str, Any] = {}

    def __array_finalize__(self, source: Any) -> None:
        same = isinstance(source, Matrix) and (source.shape, source.strides) == (
            self.shape,
            self.strides,
        )
        self.columns, self.index = (source.columns, source.index) if same else ([], [])

    def as_vector(self) -> Any:
        """Where a vector is wanted, one row or one column will do."""
        return vector(self) if 1 in self.shape else np.asarray(self)

    def __str__(self) -> str:
        if self.ndim != 2 or not (self.columns or self.index):
            return str(np.asarray(self))
        import pandas as pd

        rows, columns = (
            names or range(1, size + 1)
            for names, size in zip((self.index, self.columns), self.shape, strict=True)
        )
        return str(pd.DataFrame(np.asarray(self), rows, columns))

    __repr__ = __str__


class Array(Recycling, np.ndarray[Any, Any]):
    """An array or a table of three or more dimensions, with the names along each and for each."""

    labels: Sequence[Sequence[str]]
    titles: Sequence[str]

    def __array_finalize__(self, source: Any) -> None:
        same = isinstance(source, Array) and source.shape == self.shape
        self.labels = source.labels if same else [[]] * self.ndim
        self.titles = source.titles if same else []

    def __str__(self) -> str:
        layers = []
        for backwards in np.ndindex(self.shape[:1:-1]):
            place = backwards[::-1]
            names = (
                n[at] if n else str(at + 1) for n, at in zip(self.labels[2:], place, strict=True)
            )
            layer = labelled(np.asarray(self)[(..., *place)], *self.labels[:2])
            layers.append(f", , {', '.join(names)}\n{layer}")
        return "\n\n".join(layers)

    __repr__ = __str__


def labelled(cells: np.ndarray[Any, Any], rows: Sequence[str], columns: Sequence[str]) -> Any:
    """The matrix with these names. Either list may be empty."""
    matrix = np.asfortranarray(cells).view(Matrix)
    matrix.index, matrix.columns = list(rows), list(columns)
    return matrix


def arrayed(cells: Any, labels: Sequence[Sequence[str]], titles: Sequence[str] = ()) -> Any:
    """Cells of any number of dimensions, with names. A table is an array that has `titles`."""
    if cells.ndim < 2:
        values = vector(cells.ravel())
        if not (labels and labels[0]):
            return simplest(values)
        counts = Counts()
        counts.title = "".join(titles)
        return (counts if titles else Named()).alike(
            zip(keyed(labels[0]), elements(values), strict=True)
        )
    if cells.ndim == 2 and titles:
        from tidyval.rbase.tables import cross_table

        return cross_table(cells, labels, titles)
    if cells.ndim == 2:
        return labelled(cells, *labels)
    array = np.asarray(cells).view(Array)
    array.labels, array.titles = labels, titles
    return array


def axes_of(x: Any) -> tuple[list[list[str]], list[str]]:
    """The names along each dimension, and for a table the title of each."""
    if isinstance(x, Array):
        return [list(names) for names in x.labels], list(x.titles)
    if isinstance(x, Mapping):
        return [list(x)], [x.title] if isinstance(x, Counts) else []
    if not (is_matrix(x) or isinstance(x, pl.DataFrame)):
        return [[]] * (getattr(x, "ndim", 1) or 1), []
    return list(labels_of(x)), [axis.name or "" for axis in getattr(x, "axes", ())]


def cells_of(x: Any) -> np.ndarray[Any, Any]:
    """A matrix's or an array's cells, or a vector's values, as a bare array."""
    return np.asarray(x) if has_cells(x) else vector(x).to_numpy()


def shaped_like(x: Any, values: pl.Series) -> Any:
    """The values, with the shape and the names that `x` has."""
    if isinstance(x, pl.DataFrame):
        parts = (values.slice(at * x.height, x.height) for at in range(x.width))
        return x.with_columns(p.alias(name) for p, name in zip(parts, x.columns, strict=True))
    if has_cells(x):
        return arrayed(values.to_numpy().reshape(x.shape, order="F"), *axes_of(x))
    if isinstance(x, Mapping):
        return named_like(x, values)
    return simplest(values) if is_scalar(x) else values


def named_like(names: Mapping[str, Any], values: pl.Series) -> Named:
    kind = names if isinstance(names, Named) else Named()
    return kind.alike(zip(names, elements(values), strict=True))


def with_names(values: pl.Series, names: Sequence[str]) -> Any:
    """The vector with these names, if there are any. A factor keeps its levels instead."""
    if not any(names) or isinstance(values.dtype, pl.Enum):
        return values
    return Named(zip(keyed(names), elements(values), strict=True))


def has_cells(x: Any) -> bool:
    return bool(getattr(x, "ndim", 0) >= 2)


def cycled(values: pl.Series, size: int) -> pl.Series:
    """The values, repeated or cut to any length."""
    return values if len(values) == size else values.gather(np.arange(size) % max(len(values), 1))


class Undropped(pl.Series):
    """One column that `[` took from a frame, which stays a frame in R if that was a tibble."""

    @staticmethod
    def refuse() -> ArgumentError:
        return ArgumentError(
            "In R, one column by `[` is a vector from a data frame but a frame from a tibble, and "
            "this may be either. Add `drop = TRUE` or `drop = FALSE` to the R code."
        )


def labels_of(x: Any) -> tuple[list[str], list[str]]:
    """The names of the rows and of the columns, as far as `x` has them."""
    if not (is_matrix(x) or isinstance(x, pl.DataFrame)):
        return [], []
    return list(getattr(x, "index", ())), list(getattr(x, "columns", ()))


def is_scalar(x: Any) -> bool:
    return isinstance(x, str | int | float | np.generic | datetime.date | datetime.timedelta)


def is_matrix(x: Any) -> bool:
    return getattr(x, "ndim", 0) == 2


def vector(x: Any) -> pl.Series:
    """Any atomic value as a series. A matrix or a frame gives its columns end to end."""
    if isinstance(x, pl.DataFrame):
        return concatenate(x.get_columns())
    if isinstance(x, Mapping):
        x = list(x.values())
    elif has_cells(x):
        x = np.asarray(x).ravel(order="F")
    elif isinstance(x, Undropped):
        x = pl.Series(x)
    elif isinstance(x, np.ndarray):
        x = np.asarray(x).ravel()
    elif x is None or is_scalar(x):
        x = [] if x is None else [x]
    if isinstance(x, list | tuple):
        if any(isinstance(item, pl.Series | Named | np.ndarray) for item in x):
            if any(len(vector(item)) != 1 for item in x):
                raise ArgumentError("A vector is needed here, not a list of them. Use unlist().")
            return concatenate([vector(item) for item in x])
        x = [None if isinstance(item, float) and math.isnan(item) else item for item in x]
        x = [item.item() if isinstance(item, np.generic) else item for item in x]
        if len(kinds := set(map(type, x)) - {type(None)}) > 1 and kinds & {str, bool}:
            return concatenate([vector([item]) for item in x])
    series = as_column(x, "")
    if series.dtype.is_unsigned_integer():
        return series.cast(pl.Int64)
    return series.fill_nan(None) if series.dtype.is_float() else series


def elements(x: Any) -> list[Any]:
    """What a loop over `x` visits: values, list elements or a frame's columns."""
    if isinstance(x, pl.DataFrame):
        return x.get_columns()
    if isinstance(x, Undropped):
        raise x.refuse()
    if isinstance(x, pl.Series) and isinstance(x.dtype, pl.List) and x.dtype.inner == pl.Struct:
        # As in `multi_predict`, where R has a tibble for each row.
        return [None if rows is None else rows.struct.unnest() for rows in x]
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


def one_value(x: Any) -> Any:
    """The only cell of a vector, a matrix or a frame. Anything else stays as it is."""
    is_one = isinstance(x, pl.Series | pl.DataFrame | np.ndarray) and math.prod(x.shape) == 1
    is_one = is_one or (isinstance(x, Named) and len(x) == 1)
    return elements(vector(x))[0] if is_one else x


def single(x: Any) -> Any:
    """The one value of `x`, where R demands one, as in a condition."""
    found = (
        [x] if type(x) in (bool, int) else elements(vector(x) if isinstance(x, pl.DataFrame) else x)
    )
    if len(found) != 1 or (isinstance(found[0], float) and math.isnan(found[0])):
        raise ArgumentError(f"One value that is not missing is needed here, not {x!r}.")
    return found[0]


def concatenate(parts: Sequence[pl.Series]) -> pl.Series:
    """Vectors end to end, in their common type. Factors pool their levels."""
    if all(part.dtype == pl.Null for part in parts):
        return pl.Series("", [None] * sum(map(len, parts)))
    return combine(*parts)


def is_atomic(x: Any) -> bool:
    is_vector = is_scalar(x) or isinstance(x, pl.Series | np.ndarray | Named | range)
    return x is None or is_vector or has_cells(x)

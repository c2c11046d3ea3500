"""A frame with row names, which polars' own have not."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval import datasets
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.core.frames import get_column
from tidyval.core.names import make_unique
from tidyval.rbase.values import arrayed, axes_of, cells_of, has_cells, labels_of, vector

__all__ = [
    "column_to_rownames", "data_with_rownames", "has_rownames", "rownames", "with_row_numbers",
    "with_rownames",
]  # fmt: skip

_HELD = "\0row names"


def _keeping_rows(name: str) -> Callable[..., Any]:
    def method(self: "RowNamed", *args: Any, **kwargs: Any) -> Any:
        result = getattr(self.bare(), name)(*args, **kwargs)
        return carrying(result, self.row_names) if result.height == self.height else result

    return method


def _choosing_rows(name: str, *, renumbers: bool = False) -> Callable[..., Any]:
    def method(self: "RowNamed", *args: Any, **kwargs: Any) -> Any:
        if self.row_names is None or (renumbers and not self.index):
            return getattr(self.bare(), name)(*args, **kwargs)
        result = getattr(self.bare().with_columns(self.row_names.alias(_HELD)), name)(
            *args, **kwargs
        )
        return carrying(result.drop(_HELD), result[_HELD])

    return method


class RowNamed(pl.DataFrame):
    """The names follow their rows. They are strings, or the numbers that the rows once had.

    As in dplyr, `filter` and `sort` keep strings and forget numbers.
    """

    row_names: pl.Series | None = None

    select, with_columns, drop = map(_keeping_rows, ("select", "with_columns", "drop"))
    rename, cast, hstack, clone = map(_keeping_rows, ("rename", "cast", "hstack", "clone"))
    fill_nan, fill_null = map(_keeping_rows, ("fill_nan", "fill_null"))
    __add__, __sub__, __mul__ = map(_keeping_rows, ("__add__", "__sub__", "__mul__"))
    __truediv__ = _keeping_rows("__truediv__")
    head, tail, slice, drop_nulls = map(_choosing_rows, ("head", "tail", "slice", "drop_nulls"))
    sort = _choosing_rows("sort", renumbers=True)

    def bare(self) -> pl.DataFrame:
        return pl.DataFrame(self.get_columns() or None, height=self.height)

    @property
    def index(self) -> list[str]:
        """The names, unless they are numbers."""
        names = self.row_names
        return names.to_list() if names is not None and names.dtype == pl.String else []

    def filter(self, *predicates: Any, **constraints: Any) -> pl.DataFrame:
        if not self.index:
            return self.bare().filter(*predicates, **constraints)
        tests = [*predicates, *(pl.col(name) == value for name, value in constraints.items())]
        holds = self.bare().with_columns(pl.all_horizontal(tests).alias(_HELD))[_HELD]
        kept: pl.DataFrame = self[holds.arg_true()]
        return kept

    def __getitem__(self, key: Any) -> Any:
        result = self.bare()[key]
        if not isinstance(result, pl.DataFrame) or self.row_names is None:
            return result
        rows = key[0] if isinstance(key, tuple) else key
        is_by_column = isinstance(rows, list) and any(isinstance(item, str) for item in rows)
        return carrying(
            result, self.row_names if is_by_column else self.row_names.to_frame()[rows].to_series()
        )

    def __str__(self) -> str:
        names = [] if self.row_names is None else [self.row_names.alias(" ")]
        return str(pl.DataFrame([*names, *self.get_columns()]))

    __repr__ = __str__


def carrying(frame: pl.DataFrame, names: pl.Series | Sequence[str] | None) -> pl.DataFrame:
    """The frame with these row names, or with none. As in R, a repeated one gets a number."""
    if names is None or not len(names):
        return frame.bare() if isinstance(frame, RowNamed) else frame
    held = pl.Series("", names)
    if held.n_unique() < len(held) or held.has_nulls():
        held = pl.Series(make_unique(as_labels(held).fill_null("NA")))
    named = RowNamed(frame.get_columns() or None, height=frame.height)
    named.row_names = held
    return named


def names_of_rows(x: Any) -> pl.Series | None:
    return x.row_names if isinstance(x, RowNamed) else None


def with_row_numbers(x: Any) -> Any:
    """A frame whose rows keep their numbers as some are chosen. Anything else stays as it is."""
    is_plain = isinstance(x, pl.DataFrame) and names_of_rows(x) is None
    return carrying(x, vector(np.arange(1, len(x) + 1))) if is_plain else x


def rownames(x: Any) -> pl.Series | None:
    """The names of the rows. Those of a frame that has none are its rows' numbers."""
    if isinstance(x, pl.DataFrame):
        names = names_of_rows(with_row_numbers(x))
        return pl.Series(dtype=pl.String) if names is None else names.cast(pl.String)
    labels, titles = axes_of(x)
    return vector(labels[0]) if labels[0] and (titles or has_cells(x)) else None


def has_rownames(data: Any) -> bool:
    """Whether the rows have names other than their numbers."""
    return bool(labels_of(data)[0])


def with_rownames(x: Any, value: Any) -> Any:
    """`rownames(x) <- value`."""
    names = vector(value)
    if len(names) not in (0, len(x)):
        raise ArgumentError(f"{len(x)} rows cannot take {len(names)} names.")
    if not isinstance(x, pl.DataFrame):
        labels, titles = axes_of(x)
        return arrayed(cells_of(x), [as_labels(names).to_list(), *labels[1:]], titles)
    if names.n_unique() < len(names):
        raise ArgumentError("A frame's row names must differ. Use make.unique().")
    return carrying(x, names if names.dtype.is_integer() else as_labels(names))


def column_to_rownames(data: pl.DataFrame, var: str | int = "rowname") -> pl.DataFrame:
    """The frame with a column, given by its name or its position from 1, as its row names."""
    names = get_column(data, var, "var") if isinstance(var, str) else data.to_series(int(var) - 1)
    is_counting = as_labels(names).equals(pl.Series(np.arange(1, len(names) + 1)).cast(pl.String))
    named: pl.DataFrame = with_rownames(data.drop(names.name), None if is_counting else names)
    return named


def data_with_rownames(name: str, package: Any = None) -> pl.DataFrame:
    """`tv.data`, with the row names that the set has in R."""
    return column_to_rownames(datasets.data(name, package, rownames=".name"), ".name")

"""Making frames, and joining them side by side or end to end."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import as_factor, as_labels, factor_dtype
from tidyval.core.frames import check_distinct, get_column
from tidyval.core.intake import is_frame
from tidyval.core.names import make_name
from tidyval.rbase.results import of_resamples, of_results
from tidyval.rbase.values import (
    Named,
    column,
    concatenate,
    elements,
    expression,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    level_numbers,
    recycled,
    vector,
)
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.results import TuneResults
from tidyval.verbs import generics
from tidyval.verbs.record import Recorded

__all__ = [
    "Spliced",
    "add_row",
    "as_tibble",
    "bind_cols",
    "bind_rows",
    "cbind",
    "colnames",
    "columns_to_bind",
    "complete_cases",
    "data_frame",
    "dim",
    "expand_dot_grid",
    "lacking",
    "list_rbind",
    "na_omit",
    "ncol",
    "nrow",
    "rbind",
    "resamples_and",
    "rownames",
    "rownames_to_column",
    "strings_as_factors",
    "tibble",
    "titled",
    "with_rownames",
]  # fmt: skip


def as_tibble(x: Any) -> pl.DataFrame:
    """A frame of anything that R holds as one. Splits, models and such are columns of objects."""
    if isinstance(x, pl.DataFrame):
        return x
    if isinstance(x, Rset):
        return of_resamples(x)
    if isinstance(x, Split):
        return x.analysis()
    if isinstance(x, TuneResults):
        return of_results(x)
    if isinstance(x, pl.Series | Named):
        return column(x).to_frame("value")
    if hasattr(x, "index") and is_matrix(x) and not isinstance(x, np.ndarray):
        return _counts_as_rows(x)
    if isinstance(x, np.ndarray) and is_matrix(x):
        given = getattr(x, "columns", None) or [""] * x.shape[1]
        columns = enumerate(zip(given, np.asarray(x).T, strict=True), 1)
        return side_by_side(
            [vector(values).alias(name or f"V{j}") for j, (name, values) in columns]
        )
    if isinstance(x, np.ndarray):
        return vector(x).to_frame("value")
    if type(x) is dict:
        return tibble(**x)
    raise ArgumentError(f"A {type(x).__name__} cannot be used as a frame, as it can in R.")


def _counts_as_rows(table: Any) -> pl.DataFrame:
    """A two-way table has a row for each cell, as `as.data.frame` makes it."""
    titles = [axis.name or f"Var{at}" for at, axis in enumerate(table.axes, 1)]
    cells = expand_dot_grid(**dict(zip(titles, labels_of(table), strict=True)))
    return cells.with_columns(Freq=vector(table))


def rownames(x: Any) -> pl.Series | None:
    """The names of a matrix's or a table's rows."""
    if isinstance(x, pl.DataFrame):
        raise ArgumentError("A polars frame has no row names. Keep them in a column.")
    return vector(rows) if (rows := labels_of(x)[0]) else None


def with_rownames(x: Any, value: Any) -> Any:
    """`rownames(x) <- value`. A polars frame cannot keep them, and a warning says so."""
    if isinstance(x, pl.DataFrame):
        warn("A polars frame has no row names, so they are not shown. Keep them in a column.")
        return x
    return labelled(np.asarray(x), as_labels(vector(value)).to_list(), labels_of(x)[1])


def rownames_to_column(x: Any, var: str = "rowname") -> pl.DataFrame:
    """A frame that begins with a matrix's row names, or with the numbers of a tibble's rows."""
    names = (
        list(x)
        if isinstance(x, Named)
        else labels_of(x)[0] or [str(at) for at in range(1, len(x) + 1)]
    )
    return side_by_side([pl.Series(var, names), *as_tibble(x)])


def columns_to_bind(x: Any) -> list[Any]:
    """A list's elements as `cbind` takes them, with their names as titles."""
    return list(map(titled, x.values(), x)) if isinstance(x, Mapping) else elements(x)


class Spliced(NamedTuple):
    """An argument that had no name in R: a frame gives its own columns, and a vector one."""

    value: Any


class _Titled(pl.DataFrame):
    """One column that is a vector in R, and so does not make `cbind` give a frame."""


def titled(x: Any, name: str) -> Any:
    """A vector as a frame's column of this name. A frame or a matrix stays as it is."""
    return x if x is None or is_frame(x) or is_matrix(x) else _Titled(column(x).alias(name))


def resamples_and(data: pl.DataFrame, name: str) -> tuple[Rset, list[Any]]:
    """The resamples in a frame's `splits`, and the items of another column."""
    splits = tuple(elements(get_column(data, "splits", "data")))
    return Rset(splits, splits[0].kind, splits[0].settings), elements(
        get_column(data, name, "name")
    )


def with_values(frame: pl.DataFrame, values: Mapping[str, Any]) -> pl.DataFrame:
    """The frame with these columns set, each recycled to its height. None removes a column."""
    for name, value in values.items():
        if value is None:
            frame = frame.drop(name, strict=False)
            continue
        if isinstance(value, pl.DataFrame) and value.width != 1:
            raise ArgumentError(f"Column {name!r} cannot hold a frame. Use bind_cols().")
        new = column(value).alias(name)
        frame = frame.with_columns(recycled(new, frame.height)) if frame.width else new.to_frame()
    return frame


def side_by_side(columns: list[pl.Series]) -> pl.DataFrame:
    """A frame of named columns, with the short ones recycled."""
    check_distinct([values.name for values in columns], "The new frame")
    height = max((len(values) for values in columns if len(values) != 1), default=1)
    return pl.DataFrame([recycled(values, height) for values in columns])


def _columns(unnamed: tuple[Any, ...], named: Mapping[str, Any]) -> list[pl.Series]:
    columns = [c for part in unnamed if part is not None for c in as_tibble(part)]
    for name, value in named.items():
        if isinstance(value, Spliced):
            columns += _columns((titled(value.value, name),), {})
        elif isinstance(value, pl.DataFrame):
            columns += [c.alias(f"{name}.{c.name}") if value.width > 1 else c for c in value]
        elif value is not None:
            columns.append(column(value).alias(name))
    return columns


def tibble(*frames: Any, **columns: Any) -> pl.DataFrame:
    """A frame of named values. A function is called on the columns so far, and gives a column."""
    made = _columns(frames, {})
    for name, value in columns.items():
        made += _columns((), {name: value(side_by_side(made)) if callable(value) else value})
    return side_by_side(made)


def data_frame(*frames: Any, **columns: Any) -> pl.DataFrame:
    """R's `data.frame`, which makes names syntactic."""
    return side_by_side([c.alias(make_name(c.name)) for c in _columns(frames, columns)])


def strings_as_factors(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with a factor for each column of strings."""
    return frame.with_columns(as_factor(c).alias(c.name) for c in frame if c.dtype == pl.String)


def bind_cols(*frames: Any, **columns: Any) -> pl.DataFrame:
    """Frames side by side. As in dplyr, a repeated name gets its position: `x...1`, `x...3`."""
    found: list[pl.Series] = []
    for part in frames:
        if isinstance(part, list | tuple):
            found += bind_cols(*part).get_columns()
        else:
            found += [part.alias("")] if isinstance(part, pl.Series) else _columns((part,), {})
    found += _columns((), columns)
    taken = [values.name for values in found]
    return side_by_side([
        c.alias(f"{c.name}...{at}") if not c.name or taken.count(c.name) > 1 else c
        for at, c in enumerate(found, 1)
    ])  # fmt: skip


def bind_rows(*frames: Any, id: str | None = None, **named: Any) -> pl.DataFrame:
    """Frames end to end, matched by name. `id` names a column that says where each row began."""
    only = frames[0] if len(frames) == 1 else None
    if isinstance(only, list | tuple | pl.Series):
        frames = tuple(elements(only))
    elif type(only) is dict and not any(map(is_scalar, only.values())):
        frames, named = (), only
    every = {str(at): part for at, part in enumerate(frames, 1)} | named
    parts = {
        label: tibble(**part) if isinstance(part, Mapping) else as_tibble(part)
        for label, part in every.items()
        if part is not None
    }
    columns = {}
    if id is not None:
        columns[id] = vector([label for label, part in parts.items() for _ in range(part.height)])
    for name in dict.fromkeys(name for part in parts.values() for name in part.columns):
        columns[name] = concatenate([
            part[name] if name in part else pl.repeat(None, part.height, eager=True)
            for part in parts.values()
        ])  # fmt: skip
    return pl.DataFrame(columns)


def list_rbind(x: Any, *, names_to: str | None = None) -> pl.DataFrame:
    """A list of frames, end to end. `names_to` names a column for where each row began."""
    joined = bind_rows(x, id=names_to)
    if names_to is None or isinstance(x, Mapping):
        return joined
    return joined.with_columns(joined[names_to].cast(pl.Int64))


def add_row(data: pl.DataFrame, /, **values: Any) -> pl.DataFrame:
    """The frame with one more row at its end."""
    return bind_rows(data, tibble(**values))


def cbind(*parts: Any, **columns: Any) -> Any:
    """A frame if any part is a frame, and otherwise a matrix."""
    every = [part for part in (*parts, *columns.values()) if part is not None]
    if any(type(part) is pl.DataFrame for part in every):
        titles = (titled(part, f"V{at}") for at, part in enumerate(parts, 1))
        return side_by_side(_columns(tuple(titles), columns))
    names: list[str] = []
    vectors: list[pl.Series] = []
    for part in filter(lambda p: p is not None, [*parts, *map(titled, columns.values(), columns)]):
        is_table = is_matrix(part) or isinstance(part, pl.DataFrame)
        found = (
            part.get_columns()
            if isinstance(part, pl.DataFrame)
            else list(np.asarray(part).T)
            if is_table
            else [part]
        )
        names += list(getattr(part, "columns", ())) or [""] * len(found)
        vectors += map(vector, found)
    return _matrix(vectors, names, by_row=False)


def _matrix(vectors: list[pl.Series], names: list[str], by_row: bool) -> Any:
    size = max(map(len, vectors))
    plain = (pl.select(level_numbers(expression(v))).to_series() for v in vectors)
    cells = concatenate([recycled(values, size) for values in plain]).to_numpy().reshape(-1, size)
    cells = cells if by_row else cells.T
    return labelled(cells, [], names if any(names) else [])


def rbind(*parts: Any) -> Any:
    """A frame if any part is a frame or a list, and otherwise a matrix."""
    given = [part for part in parts if part is not None]
    if any(isinstance(part, pl.DataFrame) or type(part) is dict for part in given):
        if not all(isinstance(part, pl.DataFrame | Mapping) for part in given):
            raise ArgumentError(
                "rbind() cannot add a row without names to a frame. Name its values."
            )
        return bind_rows(given)
    if not given:
        return None
    rows = [vector(row) for p in given for row in (np.asarray(p) if is_matrix(p) else [p])]
    labels = (list(p if isinstance(p, Named) else getattr(p, "columns", ())) for p in given)
    return _matrix(rows, next(filter(None, labels), []), by_row=True)


def expand_dot_grid(**columns: Any) -> pl.DataFrame:
    """R's `expand.grid`: the first column varies fastest, and strings become factors."""
    vectors = {name: vector(values) for name, values in columns.items()}
    check_cells(
        math.prod(map(len, vectors.values())), len(vectors), "The grid", "Use fewer values."
    )
    grids = np.indices([len(values) for values in vectors.values()])
    crossed = {}
    for (name, values), grid in zip(vectors.items(), grids, strict=True):
        if values.dtype == pl.String:
            levels = as_labels(values).drop_nulls().unique(maintain_order=True).to_list()
            values = values.cast(factor_dtype(levels))
        crossed[name] = values.gather(grid.ravel(order="F"))
    return pl.DataFrame(crossed)


def dim(x: Any) -> Any:
    """The numbers of rows and of columns, or None for a vector."""
    if isinstance(x, pl.Series | Named):
        return None
    if isinstance(x, Split):
        sizes = (len(x.analysis()), len(x.assessment()), *x.data.shape)
        return Named(zip(("analysis", "assessment", "n", "p"), sizes, strict=True))
    return vector((x if is_matrix(x) else as_tibble(x)).shape)


def nrow(x: Any) -> int:
    """The number of rows."""
    return len(x if is_matrix(x) else as_tibble(x))


def ncol(x: Any) -> int:
    """The number of columns."""
    return int((x if is_matrix(x) else as_tibble(x)).shape[1])


def colnames(x: Any) -> pl.Series:
    """The names of the columns."""
    if not isinstance(x, pl.DataFrame) and not len(getattr(x, "columns", ())):
        raise ArgumentError(f"A {type(x).__name__} has no column names. Use a frame.")
    return vector(list(x.columns))


def lacking(data: Any, *names: str) -> Any:
    """A frame or a recipe, unless it has a column by a name that was taken for a variable's."""
    columns = (
        generics.summary(cast(Any, data))["variable"]
        if isinstance(data, Recorded)
        else data.columns
    )
    for name in names:
        if name in columns:
            raise ArgumentError(f"{name!r} is both a column and a variable. Rename the variable.")
    return data


def complete_cases(x: pl.DataFrame) -> pl.Series:
    """Whether each row has no missing value."""
    return x.select(pl.all_horizontal(pl.all().is_not_null())).to_series()


def na_omit(object: Any) -> Any:
    """The rows or values that are not missing."""
    return (object if isinstance(object, pl.DataFrame) else vector(object)).drop_nulls()

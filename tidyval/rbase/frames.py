"""Making frames, and joining them side by side or end to end."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl

from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, factor_dtype
from tidyval.core.frames import check_distinct, get_column
from tidyval.core.intake import is_frame
from tidyval.rbase.columns import column, recycled
from tidyval.rbase.results import as_table
from tidyval.rbase.row_names import rownames
from tidyval.rbase.values import (
    Counts,
    Matrix,
    Named,
    Undropped,
    axes_of,
    concatenate,
    elements,
    has_cells,
    is_atomic,
    is_matrix,
    is_scalar,
    labels_of,
    vector,
)
from tidyval.rbase.vectors import take, unname
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.verbs import generics
from tidyval.verbs.record import Recorded

__all__ = [
    "Spliced", "add_row", "as_tibble", "bind_cols", "bind_rows", "colnames", "columns_to_bind",
    "complete_cases", "counted_tibble", "dim", "expand_dot_grid", "from_cells", "lacking",
    "list_rbind", "na_omit", "ncol", "nrow", "resamples_and", "rownames_to_column",
    "strings_as_factors", "tibble", "titled",
]  # fmt: skip


def as_tibble(x: Any) -> pl.DataFrame:
    """A frame of anything that R holds as one. Splits, models and such are columns of objects."""
    if isinstance(x, pl.DataFrame):
        return x
    if (table := as_table(x)) is not None:
        return table
    if isinstance(x, Undropped):
        return pl.Series(x).to_frame()
    if axes_of(x)[1]:
        return counts_as_rows(x)
    if isinstance(x, pl.Series | Named) or is_scalar(x):
        return column(x).to_frame("value")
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


def counts_as_rows(table: Any, responseName: str = "Freq") -> pl.DataFrame:
    """A row for each cell of a table, as `as.data.frame` makes it."""
    labels, titles = axes_of(table)
    names = [title or f"Var{at}" for at, title in enumerate(titles, 1)]
    cells = expand_dot_grid(**dict(zip(names, labels, strict=True)))
    return cells.with_columns(vector(table).alias(responseName))


def counted_tibble(x: Any) -> pl.DataFrame:
    """`as_tibble`, for what may be a table: its labels are strings, and its counts `n`."""
    if not axes_of(x)[1]:
        return as_tibble(x)
    return counts_as_rows(x, "n").cast({pl.selectors.enum(): pl.String})


def rownames_to_column(x: Any, var: str = "rowname") -> pl.DataFrame:
    """A frame that begins with the row names, or else with the numbers of the rows."""
    frame = as_tibble(x)
    names = vector(list(x)) if type(x) is Named else rownames(x if type(x) is Matrix else frame)
    return side_by_side([vector(rownames(frame) if names is None else names).alias(var), *frame])


def columns_to_bind(x: Any) -> list[Any]:
    """A list's elements as `cbind` takes them, with their names as titles."""
    return list(map(titled, x.values(), x)) if isinstance(x, Mapping) else elements(x)


class Spliced(NamedTuple):
    """An argument that had no name in R: a frame gives its own columns, and a vector one."""

    value: Any


class Titled(pl.DataFrame):
    """One column that is a vector in R, and so does not make `cbind` give a frame."""

    vector: Any


def titled(x: Any, name: str) -> Any:
    """A vector as a frame's column of this name. A frame or a matrix stays as it is."""
    if x is None or is_frame(x) or is_matrix(x) or isinstance(x, Recorded):
        return x
    one = Titled(column(x).alias(name))
    one.vector = x
    return one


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
        if (isinstance(value, pl.DataFrame) or is_matrix(value)) and value.shape[1] != 1:
            raise ArgumentError(f"Column {name!r} cannot hold a frame or a matrix. Use cbind().")
        new = column(value).alias(name)
        is_first = not (frame.width or frame.height)
        frame = new.to_frame() if is_first else frame.with_columns(recycled(new, frame.height))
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


def from_cells(cells: list[Any]) -> pl.Series:
    """A column of `tribble`: a vector if each cell is one value, and otherwise a list."""
    are_single = all(
        is_scalar(c) or (isinstance(c, pl.Series | Named) and len(c) == 1) for c in cells
    )
    return concatenate(list(map(vector, cells))) if are_single else column(cells)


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
            found += (
                [vector(part).alias("")]
                if isinstance(part, pl.Series | range)
                else _columns((part,), {})
            )
    found += _columns((), columns)
    taken = [values.name for values in found]
    return side_by_side([
        c.alias(f"{c.name}...{at}") if not c.name or taken.count(c.name) > 1 else c
        for at, c in enumerate(found, 1)
    ])  # fmt: skip


def _is_column(x: Any) -> bool:
    return (
        is_scalar(x) or isinstance(x, range) or (isinstance(x, pl.Series) and x.dtype != pl.Object)
    )


def bind_rows(*frames: Any, id: str | None = None, **named: Any) -> pl.DataFrame:
    """Frames end to end, matched by name. `id` names a column that says where each row began."""
    only = frames[0] if len(frames) == 1 else None
    if isinstance(only, list | tuple | pl.Series):
        frames = tuple(elements(only))
    elif type(only) is dict and (
        all(map(_is_column, only.values())) or not any(map(is_scalar, only.values()))
    ):
        frames, named = (), only
    every = {str(at): part for at, part in enumerate(frames, 1)} | named
    if named and not frames and all(map(_is_column, named.values())):
        # dplyr takes named vectors for the columns of one frame.
        return tibble(**named)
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
    if isinstance(x, Counts):
        return len(x)
    if x is None or is_scalar(x) or isinstance(x, pl.Series | Mapping | list):
        return None
    if isinstance(x, Split):
        sizes = (len(x.analysis()), len(x.assessment()), *x.data.shape)
        return Named(zip(("analysis", "assessment", "n", "p"), sizes, strict=True))
    return vector((x if has_cells(x) else as_tibble(x)).shape)


def nrow(x: Any) -> int:
    """The number of rows."""
    return len(x if has_cells(x) else as_tibble(x))


def ncol(x: Any) -> int:
    """The number of columns."""
    return int((x if has_cells(x) else as_tibble(x)).shape[1])


def colnames(x: Any) -> pl.Series | None:
    """The names of the columns, if they have any."""
    if not (is_atomic(x) or isinstance(x, Mapping | list)):
        return vector(as_tibble(x).columns)
    return vector(names) if (names := labels_of(x)[1]) else None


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


def complete_cases(*parts: Any) -> pl.Series:
    """Whether each row of some frames, matrices or vectors has no missing value."""
    flags = [values.is_not_null().to_numpy() for part in parts for values in as_tibble(part)]
    return pl.Series(np.logical_and.reduce(flags))


def na_omit(object: Any) -> Any:
    """The rows or values that are not missing."""
    if isinstance(object, Named) or is_matrix(object):
        return take(object, complete_cases(unname(object)).arg_true())
    return (object if isinstance(object, pl.DataFrame) else vector(object)).drop_nulls()

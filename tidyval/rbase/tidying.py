"""More of tibble and dplyr: new columns, and what a frame's groups are."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.frames import pick
from tidyval.rbase.columns import column
from tidyval.rbase.frames import as_tibble, bind_rows, side_by_side, with_values
from tidyval.rbase.values import is_matrix, labels_of, vector
from tidyval.rbase.vectors import setNames
from tidyval.rbase.verbs import chosen, group_rows, keys_of, n
from tidyval.verbs.selectors import Selection

__all__ = [
    "add_column", "add_count", "add_tally", "as_tibble_col", "as_tibble_row", "deframe",
    "each_group", "group_keys", "group_map", "group_modify", "group_size", "group_split",
    "group_vars", "group_walk", "n_groups", "rowid_to_column", "with_unique_names",
]  # fmt: skip


def add_column(data: pl.DataFrame, /, *frames: Any, **columns: Any) -> pl.DataFrame:
    """The frame with new columns, and those of other frames, at its right."""
    columns = {c.name: c for frame in frames for c in as_tibble(frame)} | columns
    if taken := [name for name in columns if name in data.columns]:
        raise ArgumentError(f"The frame has a column {taken[0]!r} already. Use mutate().")
    return with_values(data, columns)


def rowid_to_column(data: pl.DataFrame, var: str = "rowid") -> pl.DataFrame:
    """The frame with the rows' numbers, from 1, as its first column."""
    return data.with_row_index(var, offset=1).cast({var: pl.Int64})


def deframe(x: pl.DataFrame) -> Any:
    """The second column, named by the first."""
    return x.to_series() if x.width == 1 else setNames(x.to_series(1), x.to_series(0))


def group_modify(
    data: pl.DataFrame, f: Callable[[Any, Any], Any], *, keep: bool = False, _by: Sequence[str] = ()
) -> pl.DataFrame:
    """The frames that a function makes of each group's rows and keys, after those keys.

    With `keep`, the rows that it is given have their keys too.
    """
    parts = []
    for rows in group_rows(data, _by):
        keys = pick(data, _by)[rows[:1]] if _by else pl.DataFrame()
        made = as_tibble(f((data if keep else data.drop(_by))[rows], keys))
        parts.append(side_by_side([*keys.drop(made.columns, strict=False), *made]))
    return bind_rows(parts)


def group_map(
    data: pl.DataFrame, f: Callable[[Any, Any], Any], *, _by: Sequence[str] = ()
) -> list[Any]:
    """A function of each group's rows and keys."""
    return [f(data.drop(_by)[rows], pick(data, _by)[rows[:1]]) for rows in group_rows(data, _by)]


def group_split(
    tbl: pl.DataFrame, /, *columns: Selection, keep: bool = True, _by: Sequence[str] = ()
) -> list[pl.DataFrame]:
    """A frame for each group, in dplyr's order: with its keys, if they are to `keep`."""
    by = _by or chosen(tbl, columns)
    return [(tbl if keep else tbl.drop(keys_of(by)))[rows] for rows in group_rows(tbl, by)]


def group_keys(tbl: pl.DataFrame, *, _by: Sequence[str] = ()) -> pl.DataFrame:
    """A row for each group, with its keys."""
    return pick(tbl, keys_of(_by))[[int(rows[0]) for rows in group_rows(tbl, _by)]]


def group_vars(x: pl.DataFrame, *, _by: Sequence[str] = ()) -> pl.Series:
    """The names of the columns that make the groups."""
    return pl.Series(chosen(x, keys_of(_by)), dtype=pl.String)


def group_size(x: pl.DataFrame, *, _by: Sequence[str] = ()) -> pl.Series:
    """The number of rows in each group."""
    return vector([len(rows) for rows in group_rows(x, _by)])


def n_groups(x: pl.DataFrame, *, _by: Sequence[str] = ()) -> int:
    """The number of groups."""
    return len(group_rows(x, _by))


def add_count(
    x: pl.DataFrame,
    /,
    *columns: Selection,
    wt: pl.Expr | None = None,
    sort: bool = False,
    name: str = "n",
    _by: Sequence[str] = (),
) -> pl.DataFrame:
    """The frame with the size of each row's group, or its sum of weights."""
    keys, size = list(dict.fromkeys([*_by, *chosen(x, columns)])), n() if wt is None else wt.sum()
    name += "n" if name == "n" and name in x.columns and wt is None else ""
    counted = x.with_columns((size.over(keys) if keys else size).alias(name))
    return counted.sort(name, descending=True, maintain_order=True) if sort else counted


add_tally = add_count


def as_tibble_row(x: Any) -> pl.DataFrame:
    """One row, with a column for each name."""
    return pl.DataFrame({name: column([value]) for name, value in x.items()})


def as_tibble_col(x: Any, column_name: str = "value") -> pl.DataFrame:
    """One column."""
    return column(x).to_frame(column_name)


def each_group(
    data: pl.DataFrame, f: Callable[[pl.DataFrame], pl.DataFrame], *, _by: Sequence[str]
) -> pl.DataFrame:
    """The rows that a function takes from each group, with the groups in order of appearance."""
    parts = [f(data[rows]) for rows in group_rows(data, _by, sort=False)]
    return pl.concat(parts) if parts else data


def with_unique_names(x: Any) -> pl.DataFrame:
    """`as_tibble` with unique names: a matrix's bare columns become `...1` and so on."""
    frame = as_tibble(x)
    is_bare = is_matrix(x) and not labels_of(x)[1]
    return setNames(frame, [f"...{at + 1}" for at in range(frame.width)]) if is_bare else frame


def group_walk(
    data: pl.DataFrame, f: Callable[[Any, Any], Any], *, _by: Sequence[str] = ()
) -> None:
    """Call a function on each group's rows and keys, for its effect."""
    group_map(data, f, _by=_by)

"""dplyr's verbs where polars has no equivalent, or would give other rows or another order.

A function in place of a value is called on the frame, or on each group's rows.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import pick
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.rbase.frames import as_tibble, bind_rows, side_by_side, with_values
from tidyval.rbase.indexing import positions
from tidyval.rbase.values import column, vector
from tidyval.rbase.vectors import take
from tidyval.verbs.selectors import Selectable, Selection, Selector, resolve

__all__ = [
    "across", "anti_join", "column_range", "columns_at", "count", "filter", "full_join",
    "inner_join", "left_join", "mutate", "n", "relocate", "rename_with", "right_join", "row_number",
    "sample_frac", "sample_n", "select", "semi_join", "slice", "slice_head", "slice_max",
    "slice_min", "slice_sample", "slice_tail", "summarise",
]  # fmt: skip

_ROW = "\0row"
SUMMARY_PREFIX = "summary: "
"""Marks the columns in which later summaries find the earlier ones."""


def chosen(frame: pl.DataFrame, selection: Selection) -> list[str]:
    return resolve(selection, Selectable(frame))


def group_rows(frame: pl.DataFrame, by: Sequence[str], *, sort: bool = True) -> list[Ints]:
    """The rows of each group, with the groups in dplyr's order or else in order of appearance."""
    if not by:
        return [np.arange(frame.height)]
    groups = pick(frame, by).with_row_index(_ROW).group_by(by, maintain_order=True).agg(_ROW)
    listed = (groups.sort(by, nulls_last=True) if sort else groups)[_ROW]
    return [rows.to_numpy().astype(np.int64) for rows in listed]


def n() -> pl.Expr:
    """The number of rows, as a signed integer that is safe to subtract from."""
    return pl.len().cast(pl.Int64)


def row_number() -> pl.Expr:
    """The rows' numbers, from 1."""
    return pl.int_range(1, pl.len() + 1)


def _range(columns: Selectable, first: str, last: str) -> list[str]:
    names = columns.data.columns
    start, end = (names.index(resolve(name, columns)[0]) for name in (first, last))
    return names[start : end + 1] if start <= end else names[end : start + 1][::-1]


def column_range(first: str, last: str) -> Selector:
    """Select `first:last`."""
    return Selector(_range, (first, last))


def _at(columns: Selectable, index: Any, unless: str | None) -> list[str]:
    names = columns.data.columns
    return [unless] if unless in names else list(take(names, positions(index, len(names), names)))


def columns_at(index: Any, unless: str | None = None) -> Selector:
    """Select by names, or by positions from one. A column named `unless` comes first, as in R."""
    return Selector(_at, (index, unless))


def select(data: pl.DataFrame, /, *columns: Selection, _by: Sequence[str] = ()) -> pl.DataFrame:
    """The columns that tidyselect would choose."""
    names = chosen(data, columns)
    return pick(data, [*(name for name in _by if name not in names), *names])


def relocate(
    data: pl.DataFrame,
    /,
    *columns: Selection,
    before: Selection | None = None,
    after: Selection | None = None,
) -> pl.DataFrame:
    """Move columns to the front, or `before` or `after` others."""
    names, moved, place = data.columns, chosen(data, columns), 0
    if before is not None:
        place = min(map(names.index, chosen(data, before)))
    elif after is not None:
        place = max(map(names.index, chosen(data, after))) + 1
    left, right = ([c for c in part if c not in moved] for part in (names[:place], names[place:]))
    return pick(data, [*left, *moved, *right])


def rename_with(
    data: pl.DataFrame, fn: Callable[[Any], Any], cols: Selection | None = None
) -> pl.DataFrame:
    """Rename columns by a function of their names."""
    old = data.columns if cols is None else chosen(data, cols)
    return data.rename(dict(zip(old, vector(fn(vector(old))), strict=True)))


def across(
    data: pl.DataFrame,
    cols: Selection,
    fns: Callable[[Any], Any] | Mapping[str, Any],
    names: str | None = None,
) -> pl.DataFrame:
    """A function, or each of several named ones, applied to each chosen column.

    In `names`, "{.col}" and "{.fn}" stand for the column's name and the function's.
    """
    named = fns if isinstance(fns, Mapping) else {"1": fns}
    pattern = (names or ("{.col}_{.fn}" if named is fns else "{.col}")).replace("{.", "{")
    return side_by_side([
        column(function(data[name])).alias(pattern.replace("{fn}", key).replace("{col}", name))
        for name in chosen(data, cols)
        for key, function in named.items()
    ])  # fmt: skip


def mutate(
    data: pl.DataFrame, /, *frames: Any, _by: Sequence[str] = (), **columns: Any
) -> pl.DataFrame:
    """Set columns in turn. Each positional function gives a frame of them."""
    data = as_tibble(data)
    if _by and data.height:
        groups = group_rows(data, _by)
        parts = [mutate(data[rows], *frames, **columns) for rows in groups]
        return bind_rows(parts)[np.argsort(np.concatenate(groups))]
    for function in frames:
        data = with_values(data, function(data).to_dict())
    for name, function in columns.items():
        data = with_values(data, {name: function(data)})
    return data


def filter(data: pl.DataFrame, /, *tests: Any, _by: Sequence[str] = ()) -> pl.DataFrame:
    """The rows for which each function of the frame, or of its group, is TRUE."""
    keep = np.ones(data.height, dtype=bool)
    for rows in group_rows(data, _by):
        for test in tests:
            keep[rows] &= vector(test(data[rows])).fill_null(False).to_numpy()
    return data.filter(keep)


def summarise(
    data: pl.DataFrame, /, *frames: Any, _by: Sequence[str] = (), _sort: bool = True, **columns: Any
) -> pl.DataFrame:
    """One row for each group. Each positional function gives a frame of summaries."""
    parts = []
    for rows in group_rows(data, _by, sort=_sort):
        group = data[rows]
        made = {name: group[name].head(1) for name in _by}
        for function in frames:
            made |= function(group).to_dict()
        for name, function in columns.items():
            made[name] = column(function(group)).alias(name)
            if len(made[name]) == 1:
                group = with_values(group, {SUMMARY_PREFIX + name: made[name]})
        parts.append(side_by_side(list(made.values())))
    return bind_rows(parts) if parts else pick(data, _by).with_columns(**dict.fromkeys(columns))


def count(x: pl.DataFrame, /, *columns: str, sort: bool = False, name: str = "n") -> pl.DataFrame:
    """The rows in each group, in dplyr's order."""
    if not columns:
        return x.select(n().alias(name))
    counts = x.group_by(columns).agg(n().alias(name)).sort(columns, nulls_last=True)
    return counts.sort(name, descending=True, maintain_order=True) if sort else counts


def _sliced(frame: pl.DataFrame, by: Sequence[str], choose: Callable[[Ints], Any]) -> pl.DataFrame:
    parts = [rows[choose(rows)] for rows in group_rows(frame, by)]
    return frame[np.concatenate(parts)] if parts else frame


def _size(rows: int, n: float | None, prop: float | None) -> int:
    wanted = prop * rows if prop is not None else 1 if n is None else n
    return math.floor(wanted) if wanted >= 0 else max(rows - math.floor(-wanted), 0)


def slice(data: pl.DataFrame, /, *rows: Any, _by: Sequence[str] = ()) -> pl.DataFrame:
    """Rows by position. Positions past the end are ignored."""

    def choose(group: Ints) -> Ints:
        parts = (part(data[group]) if callable(part) else part for part in rows)
        index = pl.concat([vector(part).cast(pl.Int64) for part in parts])
        return positions(index.filter(index <= len(group)), len(group))

    return _sliced(data, _by, choose)


def slice_head(
    data: pl.DataFrame, *, n: int | None = None, prop: float | None = None, _by: Sequence[str] = ()
) -> pl.DataFrame:
    """The first `n` rows, or the first share `prop`, of each group."""
    return _sliced(data, _by, lambda g: np.arange(len(g)) < _size(len(g), n, prop))


def slice_tail(
    data: pl.DataFrame, *, n: int | None = None, prop: float | None = None, _by: Sequence[str] = ()
) -> pl.DataFrame:
    """The last `n` rows, or the last share `prop`, of each group."""
    return _sliced(data, _by, lambda g: np.arange(len(g))[::-1] < _size(len(g), n, prop))


def _extremes(descending: bool) -> Callable[..., pl.DataFrame]:
    def extremes(
        data: pl.DataFrame,
        order_by: pl.Expr,
        *,
        n: int | None = None,
        prop: float | None = None,
        with_ties: bool = True,
        _by: Sequence[str] = (),
    ) -> pl.DataFrame:
        """The rows with the most extreme values, in order, with missing values last."""

        def choose(rows: Ints) -> Ints:
            key = data[rows].select(order_by).to_series()
            ranks = key.rank("min", descending=descending).fill_null(key.count() + 1).to_numpy()
            order, size = np.argsort(ranks, kind="stable"), _size(len(rows), n, prop)
            return order[ranks[order] <= size] if with_ties else order[:size]

        return _sliced(data, _by, choose)

    return extremes


slice_max, slice_min = _extremes(descending=True), _extremes(descending=False)


def _drawn(data: pl.DataFrame, size: int, replace: bool, weights: pl.Expr | None) -> Ints:
    rows = data.height
    if size > rows and not (replace and rows):
        raise ArgumentError(f"Cannot draw {size} rows from {rows}. Set `replace=True`.")
    if weights is None:
        return current_stream().indices(rows, size, replace=replace)
    return sample_int(rows, size, replace, data.select(weights).to_series()) - 1


def slice_sample(
    data: pl.DataFrame,
    *,
    n: int | None = None,
    prop: float | None = None,
    weight_by: pl.Expr | None = None,
    replace: bool = False,
    _by: Sequence[str] = (),
) -> pl.DataFrame:
    """Rows drawn from R's random stream."""

    def choose(rows: Ints) -> Ints:
        size = _size(len(rows), n, prop)
        return _drawn(data[rows], size if replace else min(size, len(rows)), replace, weight_by)

    return _sliced(data, _by, choose)


def sample_n(
    tbl: pl.DataFrame,
    size: int,
    replace: bool = False,
    weight: pl.Expr | None = None,
    *,
    _by: Sequence[str] = (),
) -> pl.DataFrame:
    """So many rows of each group, drawn from R's random stream."""
    return _sliced(tbl, _by, lambda g: _drawn(tbl[g], int(size), replace, weight))


def sample_frac(
    tbl: pl.DataFrame, size: float = 1, replace: bool = False, *, _by: Sequence[str] = ()
) -> pl.DataFrame:
    """A share of each group's rows, drawn from R's random stream."""
    return _sliced(tbl, _by, lambda g: _drawn(tbl[g], round(size * len(g)), replace, None))


def _joining(how: Any) -> Callable[..., pl.DataFrame]:
    def join(
        x: pl.DataFrame, y: pl.DataFrame, by: Any = None, *, suffix: Any = (".x", ".y")
    ) -> pl.DataFrame:
        """Join as dplyr does: rows in the order of `x`, and missing keys match each other."""
        if by is None:
            by = [name for name in x.columns if name in y.columns]
        keys = dict(by) if isinstance(by, Mapping) else {name: name for name in vector(by)}
        if not keys:
            raise ArgumentError("The frames have no column in common. Give `by`.")
        shared = (set(x.columns) & set(y.columns)) - set(keys.values())
        if how not in ("semi", "anti"):
            x = x.rename({name: name + suffix[0] for name in shared - set(keys)})
        y = y.rename({name: name + suffix[1] for name in shared} | {v: k for k, v in keys.items()})
        both = bind_rows(pick(x, keys), pick(y, keys))
        x, y = x.with_columns(both[: x.height]), y.with_columns(both[x.height :])
        right = how == "right"
        joined = x.join(
            y.with_row_index(_ROW) if right else y,
            list(keys),
            "full" if right else how,
            nulls_equal=True,
            coalesce=True,
            maintain_order="left_right",
        )
        return joined.drop_nulls(_ROW).drop(_ROW) if right else joined

    return join


left_join, right_join, inner_join = _joining("left"), _joining("right"), _joining("inner")
full_join, semi_join, anti_join = _joining("full"), _joining("semi"), _joining("anti")

"""dplyr's verbs where polars has no equivalent, or would give other rows or another order.

A function in place of a value is called on the frame, or on each group's rows.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor
from tidyval.core.frames import pick
from tidyval.random.draws import sample_int
from tidyval.random.stream import current_stream
from tidyval.rbase.columns import column
from tidyval.rbase.frames import as_tibble, bind_rows, side_by_side, with_values
from tidyval.rbase.indexing import positions
from tidyval.rbase.values import simplest, vector
from tidyval.rbase.vectors import take
from tidyval.verbs.selectors import Selectable, Selection, Selector, resolve

__all__ = [
    "across", "cell", "column_range", "columns_at", "count", "filter", "mutate", "n", "relocate",
    "rename_at", "rename_with", "row_number", "sample_frac", "sample_n", "select", "slice",
    "slice_head", "slice_max", "slice_min", "slice_sample", "slice_tail", "summarise", "transmute",
]  # fmt: skip

_ROW = "\0row"
SUMMARY_PREFIX = "summary: "
"""Marks the columns in which later summaries find the earlier ones."""


def chosen(frame: pl.DataFrame, selection: Selection) -> list[str]:
    return resolve(selection, Selectable(frame))


def keys_of(by: Sequence[Any]) -> list[str]:
    """The names among the groups. Those of `rowwise` end in an expression that numbers the rows."""
    return [key for key in by if isinstance(key, str)]


def collated(frame: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """These columns as factors, so that strings sort in the alphabet's order, as levels do."""
    return pl.DataFrame([as_factor(frame[key]).alias(key) for key in keys])


def cell(data: pl.DataFrame, name: str) -> Any:
    """What a column holds in its first row, as `rowwise` gives it."""
    return data[name][0] if data[name].dtype == pl.Object else simplest(data[name][:1])


def group_rows(frame: pl.DataFrame, by: Sequence[str], *, sort: bool = True) -> list[Ints]:
    """The rows of each group, with the groups in dplyr's order or else in order of appearance."""
    if not by:
        return [np.arange(frame.height)]
    if len(keys_of(by)) < len(by):
        return list(np.arange(frame.height)[:, None])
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
    return pick(data, [*(name for name in keys_of(_by) if name not in names), *names])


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


def rename_at(data: pl.DataFrame, /, **positions: int) -> pl.DataFrame:
    """Give new names to the columns at these positions, from 1."""
    return data.rename({data.columns[int(at) - 1]: name for name, at in positions.items()})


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
    by_function: bool = False,
) -> pl.DataFrame:
    """A function, or each of several named ones, applied to each chosen column.

    In `names`, "{.col}" and "{.fn}" stand for the column's name and the function's. With
    `by_function`, the results come in the order and with the names of dplyr's older verbs.
    """
    named = fns if isinstance(fns, Mapping) else {"1": fns}
    pattern = (names or ("{.col}_{.fn}" if named is fns else "{.col}")).replace("{.", "{")
    columns = chosen(data.drop(pl.selectors.starts_with(SUMMARY_PREFIX)), cols)
    pairs = [(name, key) for name in columns for key in named]
    if by_function:
        pairs = [(name, key) for key in named for name in columns]
        pattern = "{fn}" if len(columns) == 1 else pattern
    return side_by_side([
        column(named[key](data[name])).alias(pattern.replace("{fn}", key).replace("{col}", name))
        for name, key in pairs
    ])  # fmt: skip


Step: TypeAlias = Callable[[pl.DataFrame], Any] | Mapping[str, Callable[[pl.DataFrame], Any]]
"""A function that gives a frame of new columns, or one function for each of some names."""


def _columns_of(step: Step, data: pl.DataFrame) -> dict[str, Any]:
    if isinstance(step, Mapping):
        return {name: function(data) for name, function in step.items()}
    return as_tibble(step(data)).to_dict()


def _in_order(steps: Sequence[Step], columns: Mapping[str, Any]) -> list[Step]:
    return [*steps, *({name: function} for name, function in columns.items())]


def mutate(
    data: pl.DataFrame, /, *steps: Step, _by: Sequence[str] = (), **columns: Any
) -> pl.DataFrame:
    """Set columns in turn."""
    data = as_tibble(data)
    if _by and data.height:
        groups = group_rows(data, _by)
        parts = [mutate(data[rows], *steps, **columns) for rows in groups]
        return bind_rows(parts)[np.argsort(np.concatenate(groups))]
    for step in _in_order(steps, columns):
        data = with_values(data, _columns_of(step, data))
    return data


def transmute(
    data: pl.DataFrame, /, *steps: Step, _by: Sequence[str] = (), _keep: Any = None
) -> pl.DataFrame:
    """The groups and the columns that are set. `_keep(frame, names)` may arrange them otherwise."""
    names = dict.fromkeys(keys_of(_by))

    def noting(step: Step, rows: pl.DataFrame) -> pl.DataFrame:
        made = _columns_of(step, rows)
        names.update(dict.fromkeys(made))
        return pick(with_values(rows, made), made)

    changed = mutate(data, *(partial(noting, step) for step in steps), _by=_by)
    return pick(changed, names) if _keep is None else _keep(changed, list(names))


def summarise(
    data: pl.DataFrame, /, *steps: Step, _by: Sequence[str] = (), _sort: bool = True, **columns: Any
) -> pl.DataFrame:
    """One row for each group, or as many as its summaries have."""
    parts, keys = [], keys_of(_by)
    for rows in group_rows(data, _by, sort=_sort):
        group = data[rows]
        made = {name: group[name].head(1) for name in keys}
        for step in _in_order(steps, columns):
            for name, value in _columns_of(step, group).items():
                made[name] = column(value).alias(name)
                if len(made[name]) == 1:
                    group = with_values(group, {SUMMARY_PREFIX + name: made[name]})
        parts.append(side_by_side(list(made.values())))
    return bind_rows(parts) if parts else pick(data, keys).with_columns(**dict.fromkeys(columns))


def filter(data: pl.DataFrame, /, *tests: Any, _by: Sequence[str] = ()) -> pl.DataFrame:
    """The rows for which each function of the frame, or of its group, is TRUE."""
    keep = np.ones(data.height, dtype=bool)
    for rows in group_rows(data, _by):
        for test in tests:
            keep[rows] &= vector(test(data[rows])).fill_null(False).to_numpy()
    return data.filter(keep)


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
        na_rm: bool = False,
        _by: Sequence[str] = (),
    ) -> pl.DataFrame:
        """The rows with the most extreme values, in order, with missing values last."""

        def choose(rows: Ints) -> Ints:
            key = data[rows].select(order_by).to_series()
            ranks = key.rank("min", descending=descending).fill_null(key.count() + 1).to_numpy()
            order, size = np.argsort(ranks, kind="stable"), _size(len(rows), n, prop)
            order = order[: key.count()] if na_rm else order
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

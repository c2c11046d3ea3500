"""tidyr's verbs, with its order of rows and columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import as_labels, factor_dtype
from tidyval.core.frames import pick
from tidyval.rbase.frames import bind_rows, side_by_side
from tidyval.rbase.lifting import computed
from tidyval.rbase.values import column, concatenate, elements, single, vector
from tidyval.rbase.verbs import chosen, group_rows
from tidyval.verbs.selectors import Selection

__all__ = [
    "drop_na", "enframe", "gather", "group_nest", "nest", "pivot_longer", "pivot_wider",
    "replace_na", "unnest",
]  # fmt: skip


def drop_na(data: pl.DataFrame, /, *columns: Selection) -> pl.DataFrame:
    """The rows with no missing value in these columns, or in any."""
    return data.drop_nulls(chosen(data, columns) if columns else None)


def replace_na(data: Any, replace: Any) -> Any:
    """Missing values replaced: by one value, or in a frame by one for each column."""
    if isinstance(data, pl.DataFrame):
        return data.with_columns(replace_na(data[k], v).alias(k) for k, v in replace.items())
    return computed("replace_na", vector(data), vector(single(replace)))


def enframe(x: Any, name: str = "name", value: str = "value") -> pl.DataFrame:
    """A frame of a vector's names, or its positions, and its values."""
    values = column(x)
    labels = list(x) if isinstance(x, Mapping) else range(1, len(values) + 1)
    return pl.DataFrame({name: labels, value: values})


def _stacked(data: pl.DataFrame, names: list[str], key: str, value: str) -> pl.DataFrame:
    kept = data.drop(names)
    rows = np.tile(np.arange(data.height), len(names))
    labels = pl.Series(key, names, dtype=pl.String).gather(
        np.arange(len(names)).repeat(data.height)
    )
    values = concatenate([data[name] for name in names]).alias(value)
    return side_by_side([*(values.gather(rows) for values in kept), labels, values])


def pivot_longer(
    data: pl.DataFrame,
    cols: Selection,
    *,
    names_to: Any = "name",
    names_prefix: str | None = None,
    names_sep: str | None = None,
    values_to: str = "value",
    values_drop_na: bool = False,
) -> pl.DataFrame:
    """Stack columns into one of names and one of values, row by row."""
    names = chosen(data, cols)
    titles, names_to = elements(names_to), "\0name"
    if ".value" in titles or (len(titles) > 1) != (names_sep is not None):
        raise DataError(
            "`names_to` must be one name, or several with `names_sep`, and no '.value'."
        )
    long = _stacked(data, names, names_to, values_to)
    long = long[np.arange(long.height).reshape(len(names), data.height).T.ravel()]
    if names_prefix is not None:
        long = long.with_columns(long[names_to].str.replace(f"^{names_prefix}", ""))
    text = long[names_to] if names_sep is None else long[names_to].str.replace_all(names_sep, "\0")
    pieces = [
        text.str.split("\0").list.get(at, null_on_oob=True).alias(t) for at, t in enumerate(titles)
    ]
    long = side_by_side([*long.drop(names_to, values_to), *pieces, long[values_to]])
    return long.drop_nulls(values_to) if values_drop_na else long


def gather(
    data: pl.DataFrame,
    key: str = "key",
    value: str = "value",
    *columns: Selection,
    na_rm: bool = False,
    factor_key: bool = False,
) -> pl.DataFrame:
    """Stack columns into one of names and one of values, column by column."""
    names = chosen(data, columns) if columns else data.columns
    long = _stacked(data, names, key, value)
    long = long.cast({key: factor_dtype(names)}) if factor_key else long
    return long.drop_nulls(value) if na_rm else long


def pivot_wider(
    data: pl.DataFrame,
    *,
    id_cols: Selection | None = None,
    names_from: Selection = "name",
    names_prefix: str = "",
    values_from: Selection = "value",
    values_fill: Any = None,
) -> pl.DataFrame:
    """Make a column for each name, in order of appearance."""
    keys, values = chosen(data, names_from), chosen(data, values_from)
    rest = data.drop(*keys, *values)
    ids = rest.columns if id_cols is None else chosen(rest, id_cols)
    groups = group_rows(data, ids, sort=False)
    line = np.empty(data.height, dtype=np.int64)
    for number, rows in enumerate(groups):
        line[rows] = number
    columns = [data[name].gather([rows[0] for rows in groups]) for name in ids]
    for name in values:
        pool = concatenate([data[name], pl.Series([values_fill])])
        for rows in group_rows(data, keys, sort=False):
            label = "_".join(as_labels(data[key][rows[:1]]).fill_null("NA")[0] for key in keys)
            if len(np.unique(line[rows])) < len(rows):
                raise DataError(f"More than one row gives a value of {label!r}. Summarise first.")
            source = np.full(len(groups), data.height)
            source[line[rows]] = rows
            title = f"{name}_" * (len(values) > 1) + names_prefix + label
            columns.append(pool.gather(source).alias(title))
    return side_by_side(columns)


def _nested(data: pl.DataFrame, keys: Sequence[str], name: str, sort: bool) -> pl.DataFrame:
    groups = group_rows(data, keys, sort=sort)
    inner = column([data.drop(keys)[rows] for rows in groups]).alias(name)
    return pl.DataFrame(
        [*(c.gather([rows[0] for rows in groups]) for c in pick(data, keys)), inner]
    )


def nest(data: pl.DataFrame, /, *, _by: Sequence[str] = (), **columns: Selection) -> pl.DataFrame:
    """One row for each group, whose other columns become a frame in a column of objects."""
    if len(columns) > 1:
        raise DataError("nest() makes one column of frames at a time.")
    for name, selection in columns.items():
        return _nested(data, data.drop(chosen(data, selection)).columns, name, sort=False)
    return _nested(data, _by, "data", sort=False)


def group_nest(tbl: pl.DataFrame, /, *columns: str, _by: Sequence[str] = ()) -> pl.DataFrame:
    """One row for each group, sorted, with its other columns as a frame."""
    return _nested(tbl, _by or columns, "data", sort=True)


def unnest(data: pl.DataFrame, cols: Selection | None = None) -> pl.DataFrame:
    """Replace columns of frames or vectors by their rows."""
    inner = {
        name: [
            item if isinstance(item, pl.DataFrame) else vector(item).to_frame(name)
            for item in elements(data[name])
        ]
        for name in (data.select(pl.col(pl.Object)).columns if cols is None else chosen(data, cols))
    }
    heights = {tuple(part.height for part in parts) for parts in inner.values()}
    if len(heights) != 1:
        raise DataError("The columns to unnest must hold the same numbers of rows.")
    rows = np.arange(data.height).repeat(heights.pop())
    columns = [
        new
        for old in data
        for new in (bind_rows(inner[old.name]) if old.name in inner else [old.gather(rows)])
    ]
    return side_by_side(columns)

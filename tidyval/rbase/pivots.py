"""Making a frame longer or wider, with tidyr's order of rows and columns."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_labels, factor_dtype
from tidyval.rbase.frames import side_by_side
from tidyval.rbase.stringr import split_at
from tidyval.rbase.values import concatenate, elements, vector
from tidyval.rbase.verbs import chosen, collated, group_rows
from tidyval.verbs.selectors import Selection

__all__ = [
    "gather", "pivot_longer", "pivot_wider", "spread",
]  # fmt: skip

_VALUE = ".value"


def _stacked(data: pl.DataFrame, names: list[str], key: str, value: str) -> pl.DataFrame:
    kept = data.drop(names)
    rows = np.tile(np.arange(data.height), len(names))
    labels = pl.Series(key, names, dtype=pl.String).gather(
        np.arange(len(names)).repeat(data.height)
    )
    values = concatenate([data[name] for name in names]).alias(value)
    return side_by_side([*(values.gather(rows) for values in kept), labels, values])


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


def spread(data: pl.DataFrame, key: Selection, value: Selection, fill: Any = None) -> pl.DataFrame:
    """`pivot_wider` with sorted rows and columns."""
    ids = data.drop(chosen(data, [key, value])).columns
    rows = data.sort(chosen(data, key), nulls_last=True, maintain_order=True)
    wide = pivot_wider(rows, names_from=key, values_from=value, values_fill=fill)
    return wide.sort(ids, nulls_last=True) if ids else wide


def _name_parts(
    names: list[str], titles: list[Any], prefix: str | None, sep: str | None, pattern: str | None
) -> pl.DataFrame:
    """A row for each column, with the pieces of its name."""
    text = pl.Series(names, dtype=pl.String)
    text = text if prefix is None else text.str.replace(f"^{prefix}", "")
    if pattern is not None:
        pieces = text.str.extract_groups(pattern).struct.unnest().get_columns()
    elif sep is not None:
        pieces = [split_at(text, sep).list.get(at, null_on_oob=True) for at in range(len(titles))]
    else:
        pieces = [text]
    if len(pieces) != len(titles):
        raise ArgumentError(
            "Several `names_to` need `names_sep`, or a group each in `names_pattern`."
        )
    pairs = zip(pieces, titles, strict=True)
    return pl.DataFrame([piece.alias(title) for piece, title in pairs if isinstance(title, str)])


def _transformed(values: pl.Series, transform: Any) -> pl.Series:
    function = transform.get(values.name) if isinstance(transform, Mapping) else transform
    return values if function is None else vector(function(values)).alias(values.name)


def pivot_longer(
    data: pl.DataFrame,
    cols: Selection,
    *,
    cols_vary: str = "fastest",
    names_to: Any = "name",
    names_prefix: str | None = None,
    names_sep: str | None = None,
    names_pattern: str | None = None,
    names_transform: Any = None,
    values_to: str = "value",
    values_drop_na: bool = False,
    values_transform: Any = None,
) -> pl.DataFrame:
    """Stack columns into those of names and those of values, row by row.

    The piece of a name that `names_to` calls ".value" says which column its values go to. A
    transform is a function, or one for each of some new columns.
    """
    names = chosen(data, cols)
    parts = _name_parts(names, elements(names_to), names_prefix, names_sep, names_pattern)
    targets = parts[_VALUE].to_list() if _VALUE in parts else [values_to] * len(names)
    keys = parts.drop(_VALUE, strict=False)
    groups = group_rows(keys, keys.columns, sort=False) if keys.width else [np.arange(len(names))]
    stacked = []
    for target in dict.fromkeys(targets):
        sources = (
            next((names[at] for at in rows if targets[at] == target), None) for rows in groups
        )
        absent = pl.repeat(None, data.height, eager=True)
        blocks = (absent if name is None else data[name] for name in sources)
        each = [_transformed(block.alias(target), values_transform) for block in blocks]
        stacked.append(concatenate(each).alias(target))
    order = np.arange(len(groups) * data.height)
    if check_choice(cols_vary, "cols_vary", ("fastest", "slowest")) == "fastest":
        order = order.reshape(len(groups), data.height).T.ravel()
    block, row = np.divmod(order, max(data.height, 1))
    firsts = np.array([rows[0] for rows in groups])[block]
    long = side_by_side([
        *(values.gather(row) for values in data.drop(names)),
        *(_transformed(key, names_transform).gather(firsts) for key in keys),
        *(values.gather(order) for values in stacked),
    ])  # fmt: skip
    if not values_drop_na:
        return long
    return long.filter(pl.any_horizontal(long[values.name].is_not_null() for values in stacked))


def pivot_wider(
    data: pl.DataFrame,
    *,
    id_cols: Selection | None = None,
    names_from: Selection = "name",
    names_prefix: str = "",
    names_sep: str = "_",
    names_glue: str | None = None,
    names_sort: bool = False,
    values_from: Selection = "value",
    values_fill: Any = None,
    values_fn: Callable[[Any], Any] | None = None,
) -> pl.DataFrame:
    """Make a column for each name, in order of appearance. `values_fn` sums up a crowded cell."""
    keys, values = chosen(data, names_from), chosen(data, values_from)
    rest = data.drop(*keys, *values)
    ids = rest.columns if id_cols is None else chosen(rest, id_cols)
    if values_fn is not None:
        cells = group_rows(data, [*ids, *keys], sort=False)
        data = data[[int(rows[0]) for rows in cells]].with_columns(
            concatenate([vector(values_fn(data[name][rows])) for rows in cells]).alias(name)
            for name in values
        )
    groups = group_rows(data, ids, sort=False)
    line = np.empty(data.height, dtype=np.int64)
    for number, rows in enumerate(groups):
        line[rows] = number
    columns = [data[name].gather([rows[0] for rows in groups]) for name in ids]
    for name in values:
        filler = values_fill.get(name) if isinstance(values_fill, Mapping) else values_fill
        pool = concatenate([data[name], pl.Series([filler])])
        for rows in group_rows(collated(data, keys) if names_sort else data, keys, sort=names_sort):
            labels = {key: as_labels(data[key][rows[:1]]).fill_null("NA")[0] for key in keys}
            label = names_sep.join(labels.values())
            if len(np.unique(line[rows])) < len(rows):
                raise DataError(f"More than one row gives a value of {label!r}. Give `values_fn`.")
            source = np.full(len(groups), data.height)
            source[line[rows]] = rows
            title = (name + names_sep) * (len(values) > 1) + names_prefix + label
            if names_glue is not None:
                title = names_glue
                for key, text in (labels | {_VALUE: name}).items():
                    title = title.replace(f"{{{key}}}", text)
            columns.append(pool.gather(source).alias(title))
    return side_by_side(columns)

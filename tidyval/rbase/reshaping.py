"""tidyr's verbs for missing values, combinations and nested frames."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import DataError
from tidyval.core.factors import as_factor, levels_of
from tidyval.core.frames import pick
from tidyval.rbase.columns import column
from tidyval.rbase.frames import bind_rows, side_by_side
from tidyval.rbase.functionals import names_in
from tidyval.rbase.joins import cross_join, left_join
from tidyval.rbase.lifting import computed
from tidyval.rbase.values import elements, single, vector
from tidyval.rbase.verbs import chosen, count, group_rows, keys_of
from tidyval.verbs.selectors import Selection

__all__ = [
    "complete", "drop_na", "enframe", "expand", "fct_count", "fill", "group_nest", "nest",
    "replace_na", "uncount", "unnest", "unnest_longer", "unnest_wider", "with_empty_levels",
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


def _nested(data: pl.DataFrame, keys: Sequence[str], name: str, sort: bool) -> pl.DataFrame:
    groups = group_rows(data, keys, sort=sort)
    inner = column([data.drop(keys)[rows] for rows in groups]).alias(name)
    return pl.DataFrame(
        [*(c.gather([rows[0] for rows in groups]) for c in pick(data, keys)), inner]
    )


def group_nest(tbl: pl.DataFrame, /, *columns: str, _by: Sequence[str] = ()) -> pl.DataFrame:
    """One row for each group, sorted, with its other columns as a frame."""
    return _nested(tbl, _by or columns, "data", sort=True)


def _all_values(values: pl.Series) -> pl.Series:
    """A factor's levels, or the distinct values in order, and then a missing one if there is."""
    if not isinstance(values.dtype, pl.Enum):
        distinct = values.unique()
        return distinct[as_factor(distinct).arg_sort(nulls_last=True)]
    levels = [*levels_of(values.dtype), *[None] * values.has_nulls()]
    return pl.Series(values.name, levels, dtype=values.dtype)


def complete(data: pl.DataFrame, /, *columns: Selection, fill: Any = None) -> pl.DataFrame:
    """The frame with a row for every combination of these columns' values."""
    keys = chosen(data, columns)
    full = left_join(expand(data, *keys), data, keys)
    return full if fill is None else replace_na(full, fill)


def counted(data: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """The counts of every combination, with those that do not occur."""
    return complete(count(data, *keys), *keys, fill={"n": 0})


def fct_count(f: Any, sort: bool = False, prop: bool = False) -> pl.DataFrame:
    """The count of each level, and with `prop` its share."""
    counts = counted(as_factor(vector(f)).to_frame("f"), "f")
    counts = counts.sort("n", descending=True, maintain_order=True) if sort else counts
    return counts.with_columns(p=pl.col("n") / pl.col("n").sum()) if prop else counts


def expand(data: pl.DataFrame, /, *columns: Selection) -> pl.DataFrame:
    """Every combination of these columns' values."""
    return reduce(cross_join, (_all_values(data[key]).to_frame() for key in chosen(data, columns)))


def fill(
    data: pl.DataFrame, /, *columns: Selection, direction: str = "down", _by: Sequence[str] = ()
) -> pl.DataFrame:
    """Replace each missing value by the nearest one above it, below it, or either in turn."""
    ways: dict[str, list[Any]] = {"down": ["forward"], "up": ["backward"]}
    ways |= {"downup": ["forward", "backward"], "updown": ["backward", "forward"]}
    filled = pl.col(chosen(data, columns))
    for way in ways[check_choice(direction, "direction", tuple(ways))]:
        filled = filled.fill_null(strategy=way)
    return data.with_columns(filled.over(_by) if _by else filled)


def uncount(data: pl.DataFrame, weights: Selection) -> pl.DataFrame:
    """Each row as many times as a column says, without that column."""
    (name,) = chosen(data, weights)
    return data.drop(name)[np.arange(data.height).repeat(data[name].cast(pl.Int64))]


def nest(
    data: pl.DataFrame, /, *, key: str = "data", _by: Sequence[str] = (), **columns: Selection
) -> pl.DataFrame:
    """One row for each group, whose other columns become a frame in a column of objects."""
    if len(columns) > 1:
        raise DataError("nest() makes one column of frames at a time.")
    for name, selection in columns.items():
        return _nested(data, data.drop(chosen(data, selection)).columns, name, sort=False)
    return _nested(data, keys_of(_by), key, sort=False)


def _rows_of(item: Any, name: str, keep_empty: bool) -> pl.DataFrame:
    is_empty = item is None or (hasattr(item, "__len__") and not len(item))
    if is_empty and keep_empty:
        return pl.DataFrame(height=1)
    if isinstance(item, pl.DataFrame):
        return item
    return pl.DataFrame() if item is None else column(item).to_frame(name)


def unnest(
    data: pl.DataFrame,
    cols: Selection | None = None,
    *,
    keep_empty: bool = False,
    names_sep: str | None = None,
) -> pl.DataFrame:
    """Replace columns of frames or vectors by their rows. `names_sep` joins their names."""
    names = data.select(pl.col(pl.Object)).columns if cols is None else chosen(data, cols)
    inner = {
        name: [_rows_of(item, name, keep_empty) for item in elements(data[name])] for name in names
    }
    heights = {tuple(part.height for part in parts) for parts in inner.values()}
    if len(heights) != 1:
        raise DataError("The columns to unnest must hold the same numbers of rows.")
    rows = np.arange(data.height).repeat(heights.pop())
    spread = {name: _prefixed(bind_rows(parts), name, names_sep) for name, parts in inner.items()}
    return side_by_side([new for old in data for new in spread.get(old.name, [old.gather(rows)])])


def _prefixed(frame: pl.DataFrame, outer: str, sep: str | None) -> list[pl.Series]:
    return [c if sep is None or c.name == outer else c.alias(outer + sep + c.name) for c in frame]


def unnest_longer(data: pl.DataFrame, col: Selection) -> pl.DataFrame:
    """A row for each element of a column's vectors, with a column of any names."""
    (name,) = chosen(data, col)
    items = elements(data[name])
    if any(map(names_in, items)):
        parts = column([enframe(item, f"{name}_id", name)[:, ::-1] for item in items])
        data = data.with_columns(parts.alias(name))
    return unnest(data, name)


def unnest_wider(
    data: pl.DataFrame, col: Selection, *, names_sep: str | None = None
) -> pl.DataFrame:
    """A column for each name in a column's lists or vectors."""
    (name,) = chosen(data, col)

    def as_row(item: Any) -> pl.DataFrame:
        values = elements(item)
        titles = names_in(item) or map(str, range(1, len(values) + 1))
        if not (names_in(item) or names_sep):
            raise DataError(f"The elements of {name!r} have no names. Give `names_sep`.")
        cells = (v if isinstance(v, pl.Series) and len(v) == 1 else column([v]) for v in values)
        return pl.DataFrame(dict(zip(titles, cells, strict=True)))

    rows = column(list(map(as_row, elements(data[name])))).alias(name)
    return unnest(data.with_columns(rows), name, names_sep=names_sep)


def with_empty_levels(counts: pl.DataFrame, name: str) -> pl.DataFrame:
    """Counts, in the column `name`, with a zero for each combination of levels that has none."""
    keys = counts.drop(name)
    if not all(isinstance(dtype, pl.Enum) for dtype in keys.dtypes) and keys.width > 1:
        raise DataError("`.drop = FALSE` needs every key to be a factor. Use complete().")
    full = complete(counts, *keys.columns, fill={name: 0})
    return full.filter((pl.col(name) > 0) | pl.all_horizontal(pl.exclude(name).is_not_null()))

"""Base R's join."""

from typing import Any

import polars as pl

from tidyval.core.factors import is_nominal
from tidyval.core.frames import pick
from tidyval.rbase.binding import as_dot_data_dot_frame
from tidyval.rbase.columns import strings
from tidyval.rbase.frames import rownames_to_column
from tidyval.rbase.indexing import positions
from tidyval.rbase.joins import full_join, inner_join, left_join, right_join
from tidyval.rbase.ordering import order
from tidyval.rbase.row_names import carrying
from tidyval.rbase.values import elements
from tidyval.rbase.vectors import take

__all__ = ["merge"]


def _keys(frame: pl.DataFrame, by: Any) -> tuple[pl.DataFrame, list[str]]:
    """The frame, with its row names as a column if they are a key, and the keys' names."""
    keys = elements(by)
    if any(key in (0, "row.names") for key in keys):
        frame = rownames_to_column(frame, "Row.names")
        keys = ["Row.names" if key in (0, "row.names") else key for key in keys]
    return carrying(frame, None), take(frame.columns, positions(keys, frame.width, frame.columns))


def merge(
    x: Any,
    y: Any,
    by: Any = ...,
    *,
    by_x: Any = None,
    by_y: Any = None,
    all: bool = False,
    all_x: bool = False,
    all_y: bool = False,
    suffixes: Any = (".x", ".y"),
) -> pl.DataFrame:
    """Base R's join, sorted by its keys. Rows with equal keys stay in the order of `x`."""
    x, y = as_dot_data_dot_frame(x), as_dot_data_dot_frame(y, "y")
    by = [name for name in x.columns if name in y.columns] if by is ... else by
    (x, keys), (y, others) = (
        _keys(x, by if by_x is None else by_x),
        _keys(y, by if by_y is None else by_y),
    )
    shared = set(x.columns).difference(keys) & set(y.columns).difference(others)
    first, second = elements(suffixes)
    clashing = shared | (set(keys) & set(y.columns).difference(others))
    x = x.rename({name: name + first for name in shared})
    y = y.rename({name: name + second for name in clashing} | dict(zip(others, keys, strict=True)))
    if not keys:
        return pick(y.join(x, how="cross", maintain_order="left_right"), [*x.columns, *y.columns])
    for key in keys:
        if is_nominal(x[key].dtype) != is_nominal(y[key].dtype):
            x, y = (side.with_columns(strings(side[key]).alias(key)) for side in (x, y))
    joins = [[inner_join, right_join], [left_join, full_join]]
    joined = joins[all or all_x][all or all_y](x, y, keys)
    # With several keys, R sorts by their text.
    texts = pl.concat_str(
        [pl.lit(strings(joined[key]).fill_null("NA")) for key in keys], separator="\r"
    )
    rows = order(joined[keys[0]] if len(keys) == 1 else pl.select(texts).to_series()) - 1
    return pick(joined[rows], [*keys, *joined.drop(keys).columns])

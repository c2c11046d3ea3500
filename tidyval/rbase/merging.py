"""Base R's join."""

from typing import Any

import polars as pl

from tidyval.core.frames import pick
from tidyval.rbase.joins import full_join, inner_join, left_join
from tidyval.rbase.values import elements, strings

__all__ = ["merge"]


def merge(
    x: pl.DataFrame,
    y: pl.DataFrame,
    by: Any = None,
    *,
    by_x: Any = None,
    by_y: Any = None,
    all: bool = False,
    all_x: bool = False,
) -> pl.DataFrame:
    """Base R's join, sorted by its keys. Rows with equal keys stay in the order of `x`."""
    if by_x is not None:
        by, y = by_x, y.rename(dict(zip(elements(by_y), elements(by_x), strict=True)))
    keys = [name for name in x.columns if name in y.columns] if by is None else elements(by)
    joined = (full_join if all else left_join if all_x else inner_join)(x, y, keys)
    # With several keys, R sorts by their text.
    order = keys if len(keys) == 1 else [pl.lit(strings(joined[key])) for key in keys]
    rows = joined.sort(order, nulls_last=True, maintain_order=True)
    return pick(rows, [*keys, *rows.drop(keys).columns])

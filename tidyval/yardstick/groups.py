"""Splitting rows by the columns of `by`, as dplyr's `group_by` does."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import frame_of
from tidyval.core.series import unnamed


def split_rows(columns: Sequence[pl.Series]) -> tuple[pl.DataFrame, list[Ints]]:
    """The distinct keys in sorted order, missing ones last, and the rows of each."""
    for column in columns:
        if column.dtype.is_nested() or column.dtype == pl.Object:
            raise DataError(
                f"Column {column.name!r} has type {column.dtype}, which cannot form groups. "
                "Convert it to strings or numbers."
            )
    # Plain names keep polars from reading a column's own name as a pattern.
    keys = {f"key{position}": column for position, column in enumerate(columns)}
    grouped = (
        pl.DataFrame(keys)
        .lazy()
        .with_row_index("row")
        .group_by(list(keys))
        .agg("row", size=pl.len())
        .sort(list(keys), nulls_last=True)
        .collect()
    )
    rows = np.split(
        grouped["row"].explode().to_numpy().astype(np.int64),
        grouped["size"].to_numpy().cumsum()[:-1],
    )
    return frame_of([grouped[key].alias(column.name) for key, column in keys.items()]), rows


def with_keys(keys: pl.DataFrame, group_of_row: Ints, result: pl.DataFrame) -> pl.DataFrame:
    """Put each row's group in front of the result."""
    if clashes := [name for name in keys.columns if name in result.columns]:
        raise ArgumentError(f"`by` names {listing(clashes)}, which the result has too. Rename it.")
    return frame_of([*(unnamed(key).gather(group_of_row).alias(key.name) for key in keys), *result])

"""The checks that the resamplers share."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frames import check_rows
from tidyval.core.intake import Data, as_frame

_MOST_BYTES = 2**34
_BYTES_PER_SPLIT = 600


def rows_to_resample(data: Data | None) -> pl.DataFrame:
    frame = as_frame(data)
    check_rows(frame)
    return frame


def check_prop(prop: object) -> float:
    return check_number(prop, "prop", 0, 1, exclusive=True)


def check_some_rows(chosen: int, prop: object, rows: int) -> None:
    if chosen < 1:
        raise ArgumentError(
            f"With {rows} rows, `prop` of {prop} leaves a set empty. Change it, or use more data."
        )


def check_no_empty_fold(folds: Iterable[Ints]) -> None:
    if not all(fold.size for fold in folds):
        raise ArgumentError(
            "Every stratum is too small to reach all `v` folds, so some folds would be empty. "
            "Lower `v`, or leave out `strata`."
        )


def check_size(splits: int, rows_each: float, name: str) -> None:
    """Refuse, before drawing, a set whose row numbers no ordinary machine could hold."""
    needed = splits * (8 * int(rows_each) + _BYTES_PER_SPLIT)
    if needed > _MOST_BYTES:
        raise ArgumentError(
            f"{splits:,} resamples would take {needed >> 30:,} GB, and the limit is "
            f"{_MOST_BYTES >> 30} GB. Ask for fewer, through `{name}`."
        )


def warn_if_none_held_out(samples: Iterable[Ints], count: int) -> None:
    # Nearly every sample misses one of the first few rows, which is quick to see.
    few = min(count, 16)
    likely = (rows for rows in samples if np.bincount(rows[rows < few], minlength=few).all())
    if empty := sum(bool(np.bincount(rows, minlength=count).all()) for rows in likely):
        warn(f"{empty} of the assessment sets have no rows, as their bootstraps drew them all.")

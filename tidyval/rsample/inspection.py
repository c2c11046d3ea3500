"""Looking into resamples, and making new ones from them."""

from dataclasses import replace
from typing import overload

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.intake import Data, as_frame
from tidyval.rsample.plans import RESAMPLERS
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.verbs.decorator import verb


@verb("rsample")
def tidy(x: Split | Rset, unique_ind: bool = True) -> pl.DataFrame:
    """List each zero-based `Row`, and whether it is analysis or assessment `Data`, by resample.

    `unique_ind=False` lists a row as many times as a bootstrap drew it.
    """
    splits = (x,) if isinstance(x, Split) else x.members
    unique = check_flag(unique_ind, "unique_ind")
    check_cells(len(splits), splits[0].data.height, "The listing", "Tidy one split at a time.")
    parts = [np.unique(split.in_id) if unique else split.in_id for split in splits]
    parts += [split.out_id for split in splits]
    rows = np.concatenate(parts)
    side, resample = np.divmod(np.arange(len(parts)).repeat([p.size for p in parts]), len(splits))
    order = np.lexsort((rows, side))
    table = pl.DataFrame(
        {"Row": rows[order], "Data": pl.Series(["Analysis", "Assessment"]).gather(side[order])}
    )
    if isinstance(x, Split):
        return table
    ids = x.ids
    single = "Fold" if "vfold" in x.kind else "Resample"
    ids.columns = ["Repeat", "Fold"] if ids.width == 2 else [single]
    return table.hstack(ids[resample[order]])


@verb("rsample")
def add_resample_id(data: Data, split: Split, dots: bool = False) -> pl.DataFrame:
    """Add a split's `id` to a frame of results, as `.id` if `dots`."""
    frame = as_frame(data)
    if not isinstance(split, Split):
        raise ArgumentError(f"`split` must be one split, not {type(split).__name__}.")
    ids = {"." * check_flag(dots, "dots") + name: value for name, value in split.id.items()}
    if taken := sorted(ids.keys() & set(frame.columns)):
        raise DataError(
            f"The frame already has a column {taken[0]!r}. Rename it, or change `dots`."
        )
    return frame.with_columns(pl.lit(value).alias(name) for name, value in ids.items())


@overload
def reverse_splits(x: Split) -> Split: ...
@overload
def reverse_splits(x: Rset) -> Rset: ...
@verb("rsample")
def reverse_splits(x: Split | Rset) -> Split | Rset:
    """Swap the analysis and assessment rows.

    >>> fold = tv.vfold_cv(tv.data("mtcars"), v=4).splits[0]
    >>> tv.reverse_splits(fold).analysis().height
    8
    """
    if isinstance(x, Split):
        return _reversed(x)
    if x.kind == "nested_cv":
        raise ArgumentError(
            "Reversing nested resamples would put assessment rows in the inner sets."
        )
    return replace(x, members=tuple(map(_reversed, x.members)))


def _reversed(split: Split) -> Split:
    if not len(split.out_rows):
        raise ArgumentError("A split with no assessment rows cannot be reversed.")
    return replace(split, inside=split.outside, outside=split.inside)


@verb("rsample")
def reshuffle_rset(rset: Rset) -> Rset:
    """Draw new resamples of the same data, with the same settings."""
    if rset.kind not in RESAMPLERS:
        raise ArgumentError(f"Resamples from {rset.kind}() cannot be drawn again. Call it anew.")
    return RESAMPLERS[rset.kind](rset.data, **rset.settings)

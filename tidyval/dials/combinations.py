"""Every combination of given values, as tidyr makes them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.frames import check_distinct, check_sortable, frame_of
from tidyval.core.intake import Data, as_column, as_frame
from tidyval.verbs.decorator import verb

MAX_COMBINATIONS = 50_000_000


def combine(parts: Sequence[pl.DataFrame], limit: int = MAX_COMBINATIONS) -> pl.DataFrame:
    """Every combination of the parts' rows, with the last part varying fastest."""
    check_distinct([name for part in parts for name in part.columns], "The grid")
    heights = [part.height for part in parts]
    total = math.prod(heights)
    if total > limit:
        raise ArgumentError(
            f"The grid would have {total:,} rows, and the limit is {limit:,}. Use fewer values, "
            "or a design of a fixed size such as grid_space_filling()."
        )
    rows = np.indices(heights).reshape(len(parts), total)
    return frame_of(c for part, at in zip(parts, rows, strict=True) for c in part[at])


def _parts(frames: Sequence[Data], vectors: dict[str, Any]) -> list[pl.DataFrame]:
    def column(name: str, values: Any) -> pl.Series:
        is_scalar = isinstance(values, str) or not hasattr(values, "__len__")
        return as_column([values] if is_scalar else values, name)

    named = [column(name, values).to_frame() for name, values in vectors.items()]
    return [as_frame(frame, "frames") for frame in frames] + named


@verb("tidyr")
def expand_grid(*frames: Data, **vectors: Any) -> pl.DataFrame:
    """Every combination of the values, in the order given. The last varies fastest.

    >>> tv.expand_grid(k=[3, 1], kernel=["cos", "inv"]).rows()
    [(3, 'cos'), (3, 'inv'), (1, 'cos'), (1, 'inv')]
    """
    return combine(_parts(frames, vectors))


@verb("tidyr")
def crossing(*frames: Data, **vectors: Any) -> pl.DataFrame:
    """Every combination of the values, each sorted and without repeats.

    >>> tv.crossing(k=[3, 1, 3], kernel="cos").rows()
    [(1, 'cos'), (3, 'cos')]
    """
    parts = _parts(frames, vectors)
    check_sortable((column for part in parts for column in part), "The values")
    return combine([part.unique().sort(pl.all(), nulls_last=True) for part in parts])

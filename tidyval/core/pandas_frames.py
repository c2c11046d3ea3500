"""Frames for libraries that want pandas."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.core.factors import codes, is_ordered, levels_of

if TYPE_CHECKING:
    import pandas as pd


def to_pandas(frame: pl.DataFrame) -> "pd.DataFrame":
    """The frame with its factors as they are. polars' own method would make them all ordered."""
    import pandas as pd

    converted = frame.to_pandas()
    for column in frame:
        if isinstance(column.dtype, pl.Enum):
            dtype = pd.CategoricalDtype(list(levels_of(column.dtype)), is_ordered(column.dtype))
            converted[column.name] = pd.Categorical.from_codes(codes(column), dtype=dtype)
    return converted

"""Frames for libraries that want pandas."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import codes, is_ordered, levels_of
from tidyval.core.frames import Data, as_frame

if TYPE_CHECKING:
    import pandas as pd


def to_pandas(data: Data) -> "pd.DataFrame":
    """Convert a frame to pandas, with each factor ordered only if it is an ordered factor.

    polars' own `to_pandas()` makes every factor an ordered category. Nothing then tells it from
    one that you ordered yourself, so models and `step_dummy` would give it polynomial contrasts.

    >>> tv.to_pandas(tv.data("iris"))["Species"].cat.ordered
    False
    """
    import pandas as pd

    frame = as_frame(data)
    try:
        converted = frame.to_pandas()
    except ValueError as error:
        raise DataError(f"pandas cannot hold a column ({error}). Cast it first.") from error
    for column in frame:
        if isinstance(column.dtype, pl.Enum):
            dtype = pd.CategoricalDtype(list(levels_of(column.dtype)), is_ordered(column.dtype))
            converted[column.name] = pd.Categorical.from_codes(codes(column), dtype=dtype)
    return converted

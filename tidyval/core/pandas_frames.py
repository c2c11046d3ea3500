"""Frames for libraries that want pandas."""

from typing import TYPE_CHECKING, Any

import polars as pl

from tidyval.core.errors import DataError
from tidyval.core.factors import codes, is_ordered, levels_of
from tidyval.core.intake import TRUE_ORDERS, Data, as_frame, is_pandas_vector

if TYPE_CHECKING:
    import pandas as pd


def to_pandas(data: Data) -> "pd.DataFrame":
    """Convert a frame to pandas, with each factor ordered only if it is an ordered factor.

    polars' own `to_pandas()` makes every factor an ordered category. Nothing then tells it from
    one that you ordered yourself, so models and `step_dummy` would give it polynomial contrasts.

    >>> tv.to_pandas(tv.data("iris"))["Species"].cat.ordered
    False
    """
    frame = as_frame(data)
    try:
        converted = frame.to_pandas()
    except ValueError as error:
        raise DataError(f"pandas cannot hold a column ({error}). Cast it first.") from error
    for column in frame:
        if isinstance(column.dtype, pl.Enum):
            converted[column.name] = _categorical(column)
    if any(is_ordered(dtype) for dtype in frame.dtypes):
        converted.attrs[TRUE_ORDERS] = True
    return converted


def _categorical(factor: pl.Series) -> Any:
    import pandas as pd

    dtype = pd.CategoricalDtype(list(levels_of(factor.dtype)), is_ordered(factor.dtype))
    return pd.Categorical.from_codes(codes(factor), dtype=dtype)


def like_given(column: pl.Series, given: object) -> Any:
    """A factor or case weights in pandas' form, if `given` came from pandas.

    Assigned to a pandas frame, a polars column would be taken for its bare values.
    """
    if not is_pandas_vector(given):
        return column
    import pandas as pd

    is_factor = isinstance(column.dtype, pl.Enum)
    values = _categorical(column) if is_factor else pd.arrays.ArrowExtensionArray(column.to_arrow())
    return (
        pd.Series(values, given.index, name=given.name) if isinstance(given, pd.Series) else values
    )

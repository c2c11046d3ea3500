"""R looks for a formula's variables in the data, and then among the program's own."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import DataError
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.values import is_matrix, labels_of, vector

__all__ = ["with_variables"]


def with_variables(data: Any, /, **variables: Any) -> pl.DataFrame:
    """The frame with each variable that it lacks as a column. A matrix becomes one struct."""
    frame = as_tibble(data)
    for name, value in variables.items():
        if name in frame.columns:
            continue
        column = _as_column(value).alias(name)
        if frame.width and len(column) != frame.height:
            raise DataError(
                f"The formula's {name!r} is no column of the data, and the variable of that name "
                f"has {len(column)} values for {frame.height} rows. Make it a column."
            )
        frame = frame.with_columns(column) if frame.width else column.to_frame()
    return frame


def _as_column(value: Any) -> pl.Series:
    if not (is_matrix(value) or isinstance(value, pl.DataFrame)) or value.shape[1] == 1:
        return vector(value)
    names = labels_of(value)[1] or [str(at + 1) for at in range(value.shape[1])]
    return pl.DataFrame(np.asarray(value), names, orient="row").to_struct()

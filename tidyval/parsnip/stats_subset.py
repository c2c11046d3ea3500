"""The `subset` argument of R's modelling functions."""

from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.intake import Vector, as_column

Subset: TypeAlias = Vector | pl.Expr
"""Zero-based row numbers, a boolean for each row, or an expression that gives those."""


def subset_rows(frame: pl.DataFrame, subset: Subset) -> Ints:
    """The numbers of the rows. One whose boolean is missing is left out."""
    given = frame.select(subset).to_series() if isinstance(subset, pl.Expr) else subset
    column = as_column(given, "subset")
    if column.dtype == pl.Boolean and len(column) == frame.height:
        rows = np.flatnonzero(column.fill_null(False).to_numpy())
    elif column.dtype.is_numeric():
        rows = column.to_numpy()
    else:
        raise ArgumentError(f"`subset` must be row numbers, or {frame.height} booleans.")
    if not len(rows):
        raise ArgumentError("`subset` leaves no row.")
    if not (rows.min() >= 0 and rows.max() < frame.height and (rows % 1 == 0).all()):
        raise ArgumentError(
            f"`subset` must hold whole numbers from 0 to {frame.height - 1}. Rows count from zero; "
            "to leave some out, give booleans."
        )
    return rows.astype(np.int64)

"""Case weights: a column that says how much each row counts.

The kind of weight is the name of a struct's only field. So it travels with the column, and
selectors for numeric columns pass over it, as in R.
"""

from collections.abc import Sequence
from typing import overload

import numpy as np
import polars as pl

from tidyval.core.arrays import LARGEST_TO_SQUARE, Floats
from tidyval.core.errors import DataError, listing, warn
from tidyval.core.frames import dtypes_of, to_floats
from tidyval.core.intake import Vector, as_column
from tidyval.core.pandas_frames import like_given
from tidyval.core.series import unnamed

IMPORTANCE = "importance_weights"
FREQUENCY = "frequency_weights"


@overload
def importance_weights(x: str | pl.Expr) -> pl.Expr: ...
@overload
def importance_weights(x: Vector) -> pl.Expr | pl.Series: ...
def importance_weights(x: str | pl.Expr | Vector) -> pl.Expr | pl.Series:
    """Mark weights that steer the model fit alone, and not preprocessing or metrics.

    `x` holds a number for each row.

    >>> pl.DataFrame({"n": [1, 2]}).with_columns(w=tv.importance_weights("n"))["w"].dtype
    Struct({'importance_weights': Float64})
    """
    return _marked(x, IMPORTANCE)


@overload
def frequency_weights(x: str | pl.Expr) -> pl.Expr: ...
@overload
def frequency_weights(x: Vector) -> pl.Expr | pl.Series: ...
def frequency_weights(x: str | pl.Expr | Vector) -> pl.Expr | pl.Series:
    """Mark weights that count repeats of a row: preprocessing, fits and metrics all use them.

    >>> tv.frequency_weights([3, 1]).dtype
    Struct({'frequency_weights': Float64})
    """
    return _marked(x, FREQUENCY)


def _marked(x: str | pl.Expr | Vector, kind: str) -> pl.Expr | pl.Series:
    if isinstance(x, str | pl.Expr):
        source = pl.col(x) if isinstance(x, str) else x
        return pl.struct(source.cast(pl.Float64).alias(kind)).alias(source.meta.output_name())
    name = x.name if isinstance(x, pl.Series) else kind
    values = pl.DataFrame({kind: to_floats(as_column(x, name))})
    marked: pl.Series = like_given(values.to_struct(name), x)
    return marked


def weights_kind(dtype: pl.DataType) -> str | None:
    """`IMPORTANCE` or `FREQUENCY` for a case-weights column, else None."""
    if isinstance(dtype, pl.Struct) and len(dtype.fields) == 1:
        name = dtype.fields[0].name
        return name if name in (IMPORTANCE, FREQUENCY) else None
    return None


def weights_columns(frame: pl.DataFrame) -> list[str]:
    """The names of the columns that are marked as case weights."""
    dtypes = dtypes_of(frame).items()
    return [name for name, dtype in dtypes if type(dtype) is pl.Struct and weights_kind(dtype)]


def warn_of_unused_weights(names: Sequence[str], remedy: str) -> None:
    warn(
        f"The model is fitted without the case weights in {listing(names)}. "
        f"{remedy} to use them, or drop the column."
    )


def to_weights(column: pl.Series) -> Floats:
    """The values of a case-weights or numeric column, with NaN for missing."""
    kind = weights_kind(column.dtype)
    values = to_floats(unnamed(column).struct.field(kind) if kind else column)
    if (values < 0).any() or np.isinf(values).any():
        raise DataError(f"The case weights in {column.name!r} must be finite and not negative.")
    if (values > LARGEST_TO_SQUARE).any():
        raise DataError(f"The case weights in {column.name!r} are too large. Rescale them.")
    if kind == FREQUENCY and (values % 1 > 0).any():
        raise DataError(
            f"The frequency weights in {column.name!r} must be whole numbers. "
            "Use importance_weights() for fractions."
        )
    return values

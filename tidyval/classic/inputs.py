"""Reading the vectors and matrices that R's modelling functions take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_rows, pick, to_floats, to_matrix
from tidyval.core.intake import as_column, as_frame, is_frame
from tidyval.core.names import matrix_names
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.fitting import matrix_as_frame


def _is_table(given: Any) -> bool:
    return is_frame(given) or (isinstance(given, np.ndarray) and given.ndim == 2)


def one_column(given: Any, name: str) -> pl.Series:
    """A vector, or the only column of a frame or a matrix."""
    if _is_table(given):
        table = as_table(given, name)
        if table.width != 1:
            raise ArgumentError(f"`{name}` must be one column, not {table.width}.")
        return table.to_series().alias(name)
    return as_column(given, name)


def numbers(given: Any, name: str) -> Floats:
    """A numeric vector, with NaN for missing."""
    column = one_column([given] if isinstance(given, int | float) else given, name)
    _check_numeric([column], name)
    return to_floats(column)


def finite_numbers(given: Any, name: str, rows: int | None = None) -> Floats:
    values = numbers(given, name)
    if rows is not None and len(values) != rows:
        raise DataError(f"`{name}` has {len(values)} values for {rows} rows.")
    if not (len(values) and np.isfinite(values).all()):
        raise DataError(f"`{name}` needs numbers, none missing or infinite. Drop those rows.")
    return values


def _check_numeric(columns: Sequence[pl.Series], name: str) -> None:
    if others := [c.name for c in columns if not (c.dtype.is_numeric() or c.dtype == pl.Boolean)]:
        raise DataError(
            f"`{name}` must be numeric, but {listing(others)} is not. Drop it, or make dummy "
            "columns with tv.model_matrix()."
        )


def as_table(given: Any, name: str) -> pl.DataFrame:
    """A frame, a matrix or a vector as a frame. Unnamed columns are V1, V2 and so on."""
    if _is_table(given):
        return matrix_as_frame(given, name)
    return as_column(given, name).alias("V1").to_frame()


def numeric_matrix(given: Any, name: str, *, missing: bool = False) -> Predictors:
    """A matrix of finite numbers; with `missing`, some may be NaN."""
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.dtype.kind in "fiub":
        x = Predictors(np.asfortranarray(np.asarray(given), np.float64), matrix_names(given))
    else:
        table = as_table(given, name)
        check_rows(table, name)
        _check_numeric(columns := table.get_columns(), name)
        x = Predictors(to_matrix(columns, table.height), tuple(table.columns))
    if not x.values.size:
        raise DataError(f"`{name}` has no rows or no columns.")
    if x.incomplete_rows() is not None and not missing:
        where = x.named(np.isnan(x.values))
        raise DataError(f"`{name}` has missing values in {where}. Drop or impute those rows.")
    return x


def matrix_like(names: Sequence[str], given: Any, name: str, *, missing: bool = False) -> Floats:
    """New rows of a fitted matrix: a frame's columns by name, and a matrix's by position."""
    is_unnamed = list(names) == [f"V{at + 1}" for at in range(len(names))]
    if is_frame(given):
        given = as_frame(given, name)
        absent = [each for each in names if each not in given.columns]
        if absent and not is_unnamed:
            raise DataError(f"`{name}` lacks the columns {listing(absent)}.")
        given = given if absent else pick(given, names)
    values = numeric_matrix(given, name, missing=missing).values
    if values.shape[1] != len(names):
        raise DataError(f"`{name}` has {values.shape[1]} columns, but the model has {len(names)}.")
    return values

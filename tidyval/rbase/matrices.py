"""Matrices, as numpy arrays that are filled column by column."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import check_cells
from tidyval.core.factors import as_labels
from tidyval.rbase.values import Named, is_matrix, is_scalar, labelled, labels_of, recycled, vector

__all__ = ["as_matrix", "colMeans", "colSums", "diag", "matrix", "rowMeans", "rowSums", "t"]


def matrix(
    data: Any = math.nan, nrow: int | None = None, ncol: int | None = None, byrow: bool = False
) -> NDArray[Any]:
    """A matrix of these values, recycled, and filled by column unless `byrow`."""
    values = vector(data)
    rows = math.ceil(len(values) / (ncol or 1)) if nrow is None else int(nrow)
    columns = math.ceil(len(values) / rows) if ncol is None else int(ncol)
    check_cells(rows, columns, "The matrix", "Lower `nrow` or `ncol`.")
    cells = recycled(values.cast(pl.Float64) if values.dtype == pl.Null else values, rows * columns)
    return cells.to_numpy().reshape((rows, columns), order="C" if byrow else "F")


def as_matrix(x: Any) -> NDArray[Any]:
    """A frame's columns, or a vector as one column, as a matrix."""
    if isinstance(x, pl.DataFrame) and not all(
        c.dtype.is_numeric() or c.dtype == pl.Boolean for c in x
    ):
        x = pl.DataFrame([as_labels(c).alias(c.name) for c in x])
    is_table = is_matrix(x) or isinstance(x, pl.DataFrame)
    cells: NDArray[Any] = labelled(np.asarray(x), *labels_of(x)) if is_table else matrix(x)
    return cells


def t(x: Any) -> NDArray[Any]:
    """The matrix with its rows as columns."""
    rows, columns = ([*x], []) if isinstance(x, Named) else labels_of(x)
    turned: NDArray[Any] = labelled(np.asarray(as_matrix(x)).T, columns, rows)
    return turned


def diag(x: Any) -> Any:
    """A matrix's diagonal, an identity matrix of this size, or a diagonal matrix."""
    if is_matrix(x):
        return vector(np.diag(x))
    return np.eye(int(x)) if is_scalar(x) else np.diag(vector(x))


def _margin(axis: int, strict: Any, lenient: Any) -> Callable[..., Any]:
    def margin(x: Any, na_rm: bool = False) -> Any:
        """A sum or a mean for each row or column, with its name if it has one."""
        totals = (lenient if na_rm else strict)(np.asarray(as_matrix(x), float), axis=axis)
        labels = list(getattr(x, "index" if axis else "columns", ()))
        if len(set(labels)) == len(totals):
            return Named(zip(labels, totals.tolist(), strict=True))
        return vector(totals)

    return margin


colSums, rowSums = _margin(0, np.sum, np.nansum), _margin(1, np.sum, np.nansum)
colMeans, rowMeans = _margin(0, np.mean, np.nanmean), _margin(1, np.mean, np.nanmean)

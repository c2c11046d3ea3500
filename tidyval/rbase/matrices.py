"""Matrices, as numpy arrays that are filled column by column."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, is_nominal
from tidyval.rbase.values import (
    Named,
    elements,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    level_numbers,
    named_like,
    recycled,
    simplest,
    vector,
)

__all__ = [
    "as_matrix",
    "colMeans",
    "colSums",
    "data_matrix",
    "diag",
    "dimnames",
    "drop",
    "matrix",
    "rowMeans",
    "rowSums",
    "t",
    "with_dimnames",
]


def matrix(
    data: Any = math.nan,
    nrow: int | None = None,
    ncol: int | None = None,
    byrow: bool = False,
    dimnames: Any = None,
) -> NDArray[Any]:
    """A matrix of these values, recycled, and filled by column unless `byrow`."""
    values = vector(data)
    rows = math.ceil(len(values) / (ncol or 1)) if nrow is None else int(nrow)
    columns = math.ceil(len(values) / rows) if ncol is None else int(ncol)
    check_cells(rows, columns, "The matrix", "Lower `nrow` or `ncol`.")
    cells = recycled(values.cast(pl.Float64) if values.dtype == pl.Null else values, rows * columns)
    filled = cells.to_numpy().reshape((rows, columns), order="C" if byrow else "F")
    return filled if dimnames is None else with_dimnames(filled, dimnames)


def with_dimnames(x: Any, value: Any) -> NDArray[Any]:
    """`dimnames(x) <- value`, for a matrix."""
    if not is_matrix(x):
        raise ArgumentError("Only a matrix has dimnames here. For a frame, set names().")
    rows, columns = (
        as_labels(vector(names)).to_list() for names in elements(value) or [None, None]
    )
    named: NDArray[Any] = labelled(np.asarray(x), rows, columns)
    return named


def dimnames(x: Any) -> list[pl.Series | None]:
    """The names of a matrix's rows and of its columns."""
    if not is_matrix(x):
        raise ArgumentError("Only a matrix has dimnames here. For a frame, use names().")
    return [vector(names) if names else None for names in labels_of(x)]


def data_matrix(frame: Any) -> NDArray[Any]:
    """A frame as a matrix of numbers, with the numbers of the levels for factors and strings."""
    if not isinstance(frame, pl.DataFrame):
        return as_matrix(frame)
    factors = (as_factor(c).alias(c.name) for c in frame if is_nominal(c.dtype))
    return as_matrix(
        frame.with_columns(factors).select(level_numbers(pl.col(name)) for name in frame.columns)
    )


def drop(x: Any) -> Any:
    """A matrix of one row or one column as a vector, and likewise a frame of one column."""
    if isinstance(x, pl.DataFrame) or not is_matrix(x) or 1 not in x.shape:
        return x.to_series() if isinstance(x, pl.DataFrame) and x.width == 1 else x
    names = labels_of(x)[x.shape[0] == 1]
    return named_like(dict.fromkeys(names), vector(x)) if len(names) > 1 else simplest(vector(x))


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

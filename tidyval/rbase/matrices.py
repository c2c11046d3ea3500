"""Matrices, as numpy arrays that are filled column by column."""

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import as_factor, as_labels, is_nominal
from tidyval.rbase.columns import level_numbers
from tidyval.rbase.formatting import format
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.row_names import rownames, with_rownames
from tidyval.rbase.values import (
    arrayed,
    axes_of,
    cells_of,
    cycled,
    elements,
    has_cells,
    is_atomic,
    is_matrix,
    keyed,
    labelled,
    labels_of,
    named_like,
    simplest,
    single,
    vector,
    with_names,
)
from tidyval.rbase.vectors import setNames

__all__ = [
    "aperm", "array", "as_matrix", "col", "colMaxs", "colMeans", "colMedians", "colMins", "colSds",
    "colSums", "colVars", "data_matrix", "diag", "dimnames", "drop", "matrix",
    "numbers_by_position", "row", "rowMaxs", "rowMeans", "rowMedians", "rowMins", "rowSds",
    "rowSums", "rowVars", "t", "with_dim", "with_dimnames",
]  # fmt: skip


def matrix(
    data: Any = math.nan,
    nrow: Any = None,
    ncol: Any = None,
    byrow: bool = False,
    dimnames: Any = None,
) -> NDArray[Any]:
    """A matrix of these values, recycled, and filled by column unless `byrow`."""
    values = _cell_values(data)
    across = None if ncol is None else int(single(ncol))
    rows = math.ceil(len(values) / (across or 1)) if nrow is None else int(single(nrow))
    columns = math.ceil(len(values) / max(rows, 1)) if across is None else across
    check_cells(rows, columns, "The matrix", "Lower `nrow` or `ncol`.")
    cells = cycled(values if len(values) else _cell_values(math.nan), rows * columns).to_numpy()
    filled = labelled(cells.reshape((rows, columns), order="C" if byrow else "F"), [], [])
    named: NDArray[Any] = filled if dimnames is None else with_dimnames(filled, dimnames)
    return named


def _cell_values(data: Any) -> pl.Series:
    values = vector(data)
    values = as_labels(values) if is_nominal(values.dtype) else values
    return values.cast(pl.Float64) if values.dtype == pl.Null else values


def array(data: Any = math.nan, dim: Any = None, dimnames: Any = None) -> Any:
    """An array of these values, recycled, in which the first index varies fastest."""
    values = _cell_values(data)
    shape = [len(values)] if dim is None else [int(size) for size in elements(dim)]
    check_cells(math.prod(shape), 1, "The array", "Lower `dim`.")
    cells = cycled(values, math.prod(shape)).to_numpy().reshape(shape, order="F")
    return with_dimnames(cells, dimnames)


def with_dim(x: Any, value: Any) -> Any:
    """`dim(x) <- value`."""
    if value is not None and math.prod(elements(value)) != len(vector(x)):
        raise ArgumentError(
            f"{len(vector(x))} values cannot have the dimensions {elements(value)}."
        )
    return array(x, value)


def with_dimnames(x: Any, value: Any) -> Any:
    """`dimnames(x) <- value`."""
    if isinstance(x, pl.DataFrame):
        return setNames(with_rownames(x, elements(value)[0]), elements(value)[1])
    cells = cells_of(x)
    labels = [as_labels(vector(names)).to_list() for names in elements(value)]
    labels += [[]] * (cells.ndim - len(labels))
    is_table = bool(axes_of(x)[1])
    titles = list(value) if isinstance(value, Mapping) else [""] * cells.ndim
    return arrayed(cells, labels, titles if is_table else [])


def dimnames(x: Any) -> Any:
    """The names along each dimension."""
    if isinstance(x, pl.DataFrame):
        return [rownames(x), vector(x.columns)]
    labels, titles = axes_of(x)
    found = [vector(names) if names else None for names in labels]
    return (
        dict(zip(keyed(titles), found, strict=True))
        if any(titles)
        else found
        if any(labels)
        else None
    )


def aperm(a: Any, perm: Any = None) -> Any:
    """An array with its dimensions in another order, by default reversed."""
    labels, titles = axes_of(a)
    axes = range(a.ndim)[::-1] if perm is None else [int(at) - 1 for at in elements(perm)]
    turned = np.asarray(a).transpose(axes)
    return arrayed(turned, [labels[at] for at in axes], [titles[at] for at in axes if titles])


def row(x: Any) -> Any:
    """The number of each cell's row."""
    return labelled(np.indices(x.shape)[0] + 1, [], [])


def col(x: Any) -> Any:
    """The number of each cell's column."""
    return labelled(np.indices(x.shape)[1] + 1, [], [])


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
    """A frame's columns, a vector as one column, or distances, as a matrix."""
    if type(x).__name__ == "Dist":
        names = list(x.Labels or map(str, range(1, x.Size + 1)))
        x = labelled(np.asarray(x), names, names)
    if isinstance(x, pl.DataFrame) and not all(
        c.dtype.is_numeric() or c.dtype == pl.Boolean for c in x
    ):
        x = x.with_columns(map(_as_text, x))
    if isinstance(x, pl.DataFrame):
        cells = (x.cast({pl.Boolean: pl.Int64}) if len(set(x.dtypes)) > 1 else x).to_numpy()
    elif is_matrix(x):
        cells = np.asarray(x)
    elif is_atomic(x) or isinstance(x, Mapping | list):
        return matrix(x, dimnames=[axes_of(x)[0][0]])
    else:
        return as_matrix(as_tibble(x))
    named: NDArray[Any] = labelled(cells, *labels_of(x))
    return named


def numbers_by_position(x: Any) -> NDArray[Any]:
    """A table's cells as compiled code gets them: with no names, and labels read as numbers."""
    if not isinstance(x, pl.DataFrame):
        return np.asarray(as_matrix(x))
    labels = x.with_columns(as_labels(c) for c in x if c.dtype in (pl.Enum, pl.String))
    numbers = labels.cast(pl.Float64, strict=False)
    if words := [c.name for c in numbers if c.null_count() > x[c.name].null_count()]:
        raise DataError(f"The columns {listing(words)} must be numeric. Make dummy columns.")
    return numbers.to_numpy()


def _as_text(values: pl.Series) -> pl.Series:
    """Among strings, numbers are written as a column of them is printed."""
    if not values.dtype.is_numeric():
        return as_labels(values)
    return vector(format(values)).scatter(values.is_null().arg_true(), None).alias(values.name)


def t(x: Any) -> Any:
    """The matrix with its rows as columns."""
    return aperm(x if is_matrix(x) else as_matrix(x))


def diag(x: Any = 1, nrow: Any = None) -> Any:
    """A matrix's diagonal, an identity matrix of this size, or a diagonal matrix."""
    if is_matrix(x):
        rows, columns = labels_of(x)
        return with_names(vector(np.diag(np.asarray(x))), rows if rows == columns else [])
    if nrow is None and len(vector(x)) == 1:
        x, nrow = 1.0, single(x)
    values = vector(x) if nrow is None else cycled(vector(x), int(single(nrow)))
    check_cells(len(values), len(values), "The matrix", "Make it smaller.")
    names = axes_of(x)[0][0]
    return labelled(np.diag(values.to_numpy()), names, names)


def _margin(axis: int, summary: str, **options: Any) -> Callable[..., Any]:
    def margin(x: Any, na_rm: bool = False) -> Any:
        """A summary of each row or column, with its name if it has one."""
        cells = np.asarray(x if has_cells(x) else as_matrix(x), float)
        function = getattr(np, f"nan{summary}" if na_rm else summary)
        over = tuple(range(1, cells.ndim)) if axis else 0
        labels = axes_of(x)[0]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = function(cells, axis=over, **options)
        named = labels[:1] if axis else labels[1:]
        return arrayed(found, named) if found.ndim > 1 else with_names(vector(found), named[0])

    return margin


colSums, rowSums, colMeans, rowMeans = (_margin(a, s) for s in ("sum", "mean") for a in (0, 1))
colSds, rowSds, colVars, rowVars = (_margin(a, s, ddof=1) for s in ("std", "var") for a in (0, 1))
colMins, rowMins, colMaxs, rowMaxs = (_margin(a, s) for s in ("min", "max") for a in (0, 1))
colMedians, rowMedians = _margin(0, "median"), _margin(1, "median")

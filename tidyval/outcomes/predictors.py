"""The predictors that an engine reads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE, Bools, Floats, Ints
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.numerics.sparse import SparseMatrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = Floats | SparseMatrix

_CELLS_AT_ONCE = 2**22
_MOST_FOR_TEMPORARY = 2**15


@frozen
class Predictors:
    """A dense or sparse `matrix` with NaN for missing, and no intercept column.

    `values` is the matrix as a dense, column-major array. For an engine that takes factors whole,
    such a column holds zero-based level numbers, and `levels` has its levels under the column's
    position. `frame` holds the same columns for an engine whose encoding asks for one.
    """

    matrix: Matrix
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    ordered: frozenset[int] = frozenset()
    offset: Floats | None = None
    frame: pl.DataFrame | None = None

    @cached_property
    def values(self) -> Floats:
        return self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.toarray()

    @property
    def has_sparse_zeros(self) -> bool:
        return isinstance(self.matrix, SparseMatrix) and not self.matrix.sparse.fills.any()

    @property
    def compressed(self) -> "Floats | csr_array[np.float64]":
        """For a library: scipy's sparse array if the matrix leaves out zeros, or else `values`."""
        if isinstance(self.matrix, SparseMatrix) and self.has_sparse_zeros:
            return self.matrix.tocsr()
        return self.values

    def dense_batches(self) -> Iterator[Floats]:
        """`values`, for a sparse matrix some rows at a time."""
        step = _CELLS_AT_ONCE // max(len(self.names), 1) + 1
        if isinstance(self.matrix, np.ndarray) or self.height <= step:
            yield self.values
            return
        for start in range(0, self.height, step):
            yield self.matrix.rows(slice(start, start + step)).toarray()

    @property
    def height(self) -> int:
        return int(self.matrix.shape[0])

    def rows(self, keep: Bools) -> "Predictors":
        matrix = self.matrix
        return replace(
            self,
            matrix=np.compress(keep, matrix.T, 1).T
            if isinstance(matrix, np.ndarray)
            else matrix.rows(keep),
            offset=None if self.offset is None else self.offset[keep],
            frame=None if self.frame is None else self.frame.filter(pl.Series(keep)),
        )

    def take(self, rows: Ints) -> "Predictors":
        """These rows, in this order, of a dense matrix with no frame."""
        offset = None if self.offset is None else self.offset[rows]
        matrix = self.values.T.take(rows, axis=1).T
        return Predictors(matrix, self.names, self.levels, self.ordered, offset)

    def incomplete_rows(self) -> Bools | None:
        """The rows with a missing value, or None if none has. An infinite value is an error."""
        matrix, offset = self.matrix, np.zeros(0) if self.offset is None else self.offset
        held = (
            [matrix]
            if isinstance(matrix, np.ndarray)
            else [matrix.dense, matrix.sparse.entries.data]
        )
        if all(_are_finite(part.ravel("K")) for part in (*held, offset) if part.size):
            return None
        infinite = self.columns_with(np.isinf) + ["the offset"] * bool(np.isinf(offset).any())
        if infinite:
            raise DataError(
                f"There are infinite values in {listing(infinite)}, as the log of zero gives. "
                "Remove those rows, or change the transformation."
            )
        missing = np.asarray(np.isnan(held[0]).any(axis=1))
        if isinstance(matrix, SparseMatrix):
            missing[matrix.sparse.entries.indices[np.isnan(held[1])]] = True
        return missing if self.offset is None else missing | np.isnan(offset)

    def columns_with(self, test: Callable[[Floats], Bools]) -> list[str]:
        """The columns in which some value passes the test."""
        matrix = self.matrix
        if isinstance(matrix, np.ndarray):
            found = np.asarray(test(matrix).any(axis=0))
        else:
            sparse, found = matrix.sparse, np.zeros(matrix.shape[1], np.bool_)
            found[matrix.dense_at] = test(matrix.dense).any(axis=0)
            is_filled = np.diff(sparse.entries.indptr) < sparse.height
            found[matrix.sparse_at] = test(sparse.fills) & is_filled
            found[matrix.sparse_at[sparse.owners[test(sparse.entries.data)]]] = True
        return [self.names[at] for at in np.flatnonzero(found)]

    def with_zeros_for_missing(self, columns: Ints) -> "Predictors":
        matrix, wanted = self.matrix, np.zeros(len(self.names), np.bool_)
        wanted[columns] = True

        def filled(values: Floats, where: Bools) -> Floats:
            values = values.copy("K")
            values[np.isnan(values) & where] = 0
            return values

        if isinstance(matrix, np.ndarray):
            return replace(self, matrix=filled(matrix, wanted))
        sparse, dense = matrix.sparse, filled(matrix.dense, wanted[matrix.dense_at])
        values = filled(sparse.entries.data, wanted[matrix.sparse_at][sparse.owners])
        sparse = sparse.with_values(values, sparse.fills)
        return replace(self, matrix=replace(matrix, dense=dense, sparse=sparse))

    def named(self, cells: Bools) -> str:
        """The columns that have a marked cell, for a message."""
        return listing(self.names[at] for at in np.flatnonzero(cells.any(axis=0)))

    def to_frame(self) -> pl.DataFrame:
        """The matrix as a frame, with factors as factors."""
        columns = []
        for at, (name, values) in enumerate(zip(self.names, self.values.T, strict=True)):
            if at in self.levels:
                numbers = np.nan_to_num(values, nan=MISSING_CODE).astype(np.int64)
                columns.append(from_codes(name, numbers, self.levels[at], at in self.ordered))
            else:
                columns.append(from_floats(name, values))
        return frame_of(columns, height=self.height)


def _are_finite(values: Floats) -> bool:
    if len(values) <= _MOST_FOR_TEMPORARY:
        return bool(np.isfinite(values).all())
    # One pass with no temporary: the sum is finite only if every value is. It is not a dot
    # product, which wakes BLAS threads that then take cores from the engine.
    with np.errstate(over="ignore", invalid="ignore"):
        return bool(np.isfinite(np.einsum("i->", values)) or np.isfinite(values).all())

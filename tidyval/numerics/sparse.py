"""Columns in which most rows hold one value, and matrices that have some such columns."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.frozen import frozen

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

Entries: TypeAlias = "csc_array[np.float64]"

FEWEST_COLUMNS = 32
"""Fewer columns of indicators or counts than this are quicker to handle densely."""


@frozen
class SparseColumns:
    """`entries` are values as they stand. Every other cell of a column holds its finite fill.

    The fills of indicators are zero until a step such as `step_normalize` moves them.
    """

    entries: Entries
    fills: Floats

    @classmethod
    def of(cls, entries: Any) -> "SparseColumns":
        """Any of scipy's sparse arrays."""
        return cls(entries.tocsc().astype(np.float64, copy=False), np.zeros(entries.shape[1]))

    @classmethod
    def joined(cls, parts: Sequence["SparseColumns"]) -> "SparseColumns":
        from scipy.sparse import hstack

        if len(parts) == 1:
            return parts[0]
        entries = hstack([part.entries for part in parts], format="csc")
        return cls(entries, np.concatenate([part.fills for part in parts]))

    @property
    def height(self) -> int:
        return int(self.entries.shape[0])

    @property
    def width(self) -> int:
        return len(self.fills)

    @cached_property
    def owners(self) -> Ints:
        """The column of each entry."""
        return self.spread(np.arange(self.width))

    def spread(self, of_columns: NDArray[Any]) -> NDArray[Any]:
        """For each entry, its column's value."""
        return of_columns.repeat(np.diff(self.entries.indptr))

    @cached_property
    def deviations(self) -> Entries:
        """The columns less their fills."""
        if not self.fills.any():
            return self.entries
        return self.with_values(self.entries.data - self.spread(self.fills), self.fills).entries

    @cached_property
    def deviations_by_row(self) -> "csr_array[np.float64]":
        return self.deviations.tocsr()

    @property
    def for_products(self) -> "Entries | csr_array[np.float64]":
        """The deviations, by row if those are at hand: long vectors are then read only once."""
        return self.deviations_by_row if "deviations_by_row" in vars(self) else self.deviations

    def with_values(self, values: Floats, fills: Floats) -> "SparseColumns":
        """Other values in the same places."""
        entries = copy(self.entries)
        entries.data = values
        return SparseColumns(entries, fills)

    def sums(self, of_entries: Floats | Bools) -> Floats:
        """Each column's sum of a number that each entry has."""
        starts, found = self.entries.indptr, np.zeros(self.width)
        has_any = starts[:-1] < starts[1:]
        found[has_any] = np.add.reduceat(of_entries, starts[:-1][has_any], dtype=np.float64)
        return found

    def take(self, columns: Ints) -> "SparseColumns":
        if len(columns) == self.width and (np.diff(columns) == 1).all():
            return self
        return SparseColumns(self.entries[:, columns], self.fills[columns])

    def rows(self, rows: Bools | Ints | slice) -> "SparseColumns":
        return SparseColumns(self.entries[rows].tocsc(), self.fills)

    def toarray(self) -> Floats:
        """Column-major."""
        remedy = "Pool levels with step_other(), keep fewer tokens, or leave them out of this step."
        check_cells(self.height, self.width, "Written out, the sparse columns", remedy)
        values = np.zeros((self.height, self.width), order="F")
        self.write(values, np.arange(self.width))
        return values

    def write(self, zeros: Floats, places: Ints) -> None:
        """Into these columns of a matrix."""
        if self.fills.any():
            zeros[:, places] = self.fills
        zeros[self.entries.indices, self.spread(places)] = self.entries.data


class Run(NamedTuple):
    """Adjacent columns, among which a row has one entry at most, or is `missing` in all.

    `places` has the entry's column, or a negative number. Its value is 1 unless given.
    """

    places: Ints
    missing: Bools
    width: int
    values: Floats | None = None


def indicators(runs: Sequence[Run]) -> SparseColumns:
    """One run or more, side by side."""
    from scipy.sparse import csc_array

    rows, sizes = zip(*map(_by_column, runs), strict=True)
    starts = np.concatenate([[0], *sizes]).cumsum()
    values, first = np.ones(starts[-1]), 0
    for run, own in zip(runs, rows, strict=True):
        held = values[first : (first := first + len(own))]
        if run.values is not None:
            held[:] = run.values[own]
        if run.missing.any():
            held[run.missing[own]] = np.nan
    kind = np.int32 if starts[-1] < 2**31 else np.int64
    parts: Any = values, np.concatenate(rows, dtype=kind), starts.astype(kind)
    return SparseColumns.of(csc_array(parts, (len(runs[0].places), len(starts) - 1)))


def _by_column(run: Run) -> tuple[Ints, Ints]:
    """The rows of the entries, column by column, and how many each column has."""
    places, missing, width, _ = run
    if not missing.any():
        # Narrow integers are sorted by counting. Rows with no entry come first.
        keys = np.maximum(places + 1, 0)
        sizes = np.bincount(keys, minlength=width + 1)
        return keys.astype(np.min_scalar_type(width)).argsort(kind="stable")[sizes[0] :], sizes[1:]
    rows, gaps = ((places >= 0) > missing).nonzero()[0], np.flatnonzero(missing)
    remedy = "Give the missing values a level with step_unknown()."
    check_cells(4 * len(gaps), width, "The missing indicators", remedy)
    columns = np.append(places[rows], np.tile(np.arange(width), len(gaps)))
    rows = np.append(rows, gaps.repeat(width))
    return rows[np.lexsort((rows, columns))], np.bincount(columns, minlength=width)


@frozen
class SparseMatrix:
    """`dense` and `sparse` columns, which stand at `dense_at` and `sparse_at`."""

    dense: Floats
    sparse: SparseColumns
    dense_at: Ints
    sparse_at: Ints

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.dense), len(self.dense_at) + len(self.sparse_at)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def stored(self) -> int:
        return self.dense.size + int(self.sparse.entries.nnz)

    @cached_property
    def dense_by_row(self) -> Floats:
        return np.array(self.dense, order="C")

    def rows(self, rows: Bools | Ints | slice) -> "SparseMatrix":
        dense = np.asfortranarray(self.dense[rows])
        return SparseMatrix(dense, self.sparse.rows(rows), self.dense_at, self.sparse_at)

    def toarray(self) -> Floats:
        """Column-major."""
        remedy = "Use lm, glm, glmnet or boosting, which take sparse ones, or pool the levels."
        check_cells(*self.shape, "Written out, the predictors", remedy)
        values = np.zeros(self.shape, order="F")
        values[:, self.dense_at] = self.dense
        self.sparse.write(values, self.sparse_at)
        return values

    def tocsr(self) -> "csr_array[np.float64]":
        """For a matrix whose fills are zero. The zeros of the dense columns are stored."""
        from scipy.sparse import csc_array, hstack

        rows, count = self.dense.shape
        every_row = np.tile(np.arange(rows, dtype=np.int32), count)
        starts = np.arange(count + 1, dtype=np.int32 if self.dense.size < 2**31 else np.int64)
        dense = csc_array((self.dense.ravel("F"), every_row, starts * rows), self.dense.shape)
        both = hstack([dense, self.sparse.entries], format="csc")
        return both[:, np.argsort(np.append(self.dense_at, self.sparse_at))].tocsr()

    def __matmul__(self, right: Floats) -> Floats:
        part = right[self.sparse_at]
        product: Floats = np.asarray(self.sparse.for_products @ part)
        if len(self.dense_at):
            product += self.dense @ right[self.dense_at]
        return product + self.sparse.fills @ part if self.sparse.fills.any() else product

    def transposed_times(self, right: Floats) -> Floats:
        product = np.empty((self.shape[1], *right.shape[1:]))
        product[self.dense_at] = self.dense.T @ right
        product[self.sparse_at] = np.asarray(self.sparse.for_products.T @ right)
        if self.sparse.fills.any():
            product[self.sparse_at] += np.multiply.outer(self.sparse.fills, right.sum(axis=0))
        return product

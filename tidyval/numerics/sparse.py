"""Columns in which most rows hold one value, and matrices that have some such columns."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.compiling import instant_kernel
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
        starts = self.entries.indptr
        return of_columns.repeat(starts[1:] - starts[:-1])

    @cached_property
    def deviations(self) -> Entries:
        """The columns less their fills."""
        if not self.fills.any():
            return self.entries
        values = self.spread(self.fills)
        np.subtract(self.entries.data, values, out=values)
        return self.with_values(values, self.fills).entries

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

    def thinned(self) -> "SparseColumns":
        """The same columns, with a value that most rows of one hold as its fill."""
        from scipy.sparse import csc_array

        entries, fills = self.entries, self.fills.copy()
        if 2 * np.diff(entries.indptr).max(initial=0) <= self.height:
            return self
        starts = entries.indptr.astype(np.int64)
        values, rows = _turn_over(entries.data, entries.indices, starts, fills, self.height)
        parts: Any = values, rows, starts.astype(entries.indptr.dtype)
        return SparseColumns(csc_array(parts, entries.shape), fills)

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


@instant_kernel
def _turn_over(
    values: Floats, rows: NDArray[Any], starts: Ints, fills: Floats, height: int
) -> tuple[Floats, NDArray[Any]]:
    """The entries of `thinned`. It changes `starts` and `fills` to match."""
    new_values, new_rows = np.empty(len(values)), np.empty(len(rows) + 1, rows.dtype)
    is_free, start, size = np.empty(height, np.bool_), 0, 0
    for column in range(len(fills)):
        held, own = values[start : starts[column + 1]], rows[start : starts[column + 1]]
        is_turned, first = 2 * len(own) > height, size
        for at in range(len(held) if is_turned else 0):
            is_turned &= held[at] == held[0]
        if is_turned:
            is_free[:] = True
            for at in range(len(own)):
                is_free[np.uint64(own[at])] = False
            for row in range(height):
                new_rows[np.uint64(size)] = row
                size += int(is_free[row])
            new_values[first:size], fills[column] = fills[column], held[0]
        else:
            for at in range(len(own)):
                new_values[np.uint64(size + at)], new_rows[np.uint64(size + at)] = held[at], own[at]
            size += len(own)
        start, starts[column + 1] = starts[column + 1], size
    return new_values[:size], new_rows[:size]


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
    codes = (np.where(run.missing, -1, np.maximum(run.places + 1, 0)) for run in runs)
    made = level_indicators(codes, len(runs[0].places), [run.width for run in runs], 1)
    entries, first = made.entries, 0
    for run in runs:
        own = slice(entries.indptr[first], entries.indptr[first := first + run.width])
        if run.values is not None:
            entries.data[own] *= run.values[entries.indices[own]]
    return made


def level_indicators(
    codes: Iterable[Ints], height: int, widths: Sequence[int], skipped: int
) -> SparseColumns:
    """For each factor, a column for each level but the first `skipped`. The code -1 gives NaN."""
    from scipy.sparse import csc_array

    table = np.empty((len(widths), height), np.int32)
    for at, own in enumerate(codes):
        table[at] = own
    if table.min(initial=0) < 0:
        for gaps, width in zip((table < 0).sum(axis=1).tolist(), widths, strict=True):
            remedy = "Give the missing values a level with step_unknown()."
            check_cells(4 * gaps, width, "The missing indicators", remedy)
    values, rows, starts = _by_column(table, np.array([0, *widths]).cumsum(), skipped)
    parts: Any = values, rows, starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
    return SparseColumns.of(csc_array(parts, (height, len(starts) - 1)))


@instant_kernel
def _by_column(
    codes: NDArray[np.int32], firsts: Ints, skipped: int
) -> tuple[Floats, NDArray[np.int32], Ints]:
    """A counting sort: the entries' values and rows, and where each column's start."""
    starts = np.zeros(firsts[-1] + 1, np.int64)
    for at in range(len(codes)):
        own, width = codes[at], firsts[at + 1] - firsts[at]
        sizes = np.zeros(1 + skipped + width, np.int64)
        for row in range(len(own)):
            sizes[np.uint32(own[row] + 1)] += 1
        for column in range(width):
            size = sizes[1 + skipped + column] + sizes[0]
            starts[firsts[at] + column + 1] = starts[firsts[at] + column] + size
    total = starts[-1]
    values, rows = np.ones(total), np.empty(total + codes.shape[1], np.int32)
    for at in range(len(codes)):
        # Rows with no entry go past the end, which is quicker than a branch that is hard to guess.
        own, places = codes[at], np.full(skipped + firsts[at + 1] - firsts[at], total, np.uint64)
        for column in range(skipped, len(places)):
            places[column] = starts[firsts[at] + column - skipped]
        for row in range(len(own)):
            if own[row] >= 0:
                level = np.uint32(own[row])
                rows[places[level]] = row
                places[level] += np.uint64(1)
                continue
            for column in range(skipped, len(places)):
                values[places[column]], rows[places[column]] = np.nan, row
                places[column] += np.uint64(1)
    return values, rows[:total], starts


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

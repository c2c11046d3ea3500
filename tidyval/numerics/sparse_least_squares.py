"""`LeastSquares` for a sparse matrix, by the normal equations wherever those keep their digits."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats, Ints
from tidyval.numerics.least_squares import LeastSquares, Solution, upper_triangle
from tidyval.numerics.sparse import SparseColumns, SparseMatrix

# Of the cross products of unit columns. Standard errors lose as many digits as it has zeros, so the
# lower bar is only for where a QR decomposition would take long. Coefficients are refined.
_LEAST_EIGENVALUE, _LEAST_EIGENVALUE_IF_LARGE, _NEEDS_NO_REFINING = 1e-6, 1e-10, 1e-3
_LARGE_WORK = 10**10
_RIDGE, _MOST_LEFT_BY_RIDGE = 1e-12, 1e-3
_CELLS_AT_ONCE = 2**23


def solver_for(
    x: Floats | SparseMatrix, intercept: bool, tolerance: float
) -> "LeastSquares | SparseLeastSquares":
    if isinstance(x, np.ndarray):
        return LeastSquares(x, intercept, tolerance)
    if len(x) <= x.shape[1] + intercept or (x.sparse.fills.any() and not intercept):
        return LeastSquares(x.toarray(), intercept, tolerance)
    return SparseLeastSquares(x, intercept, tolerance)


class _Factor(NamedTuple):
    """Cholesky's factor for the `kept` columns, each divided by its norm."""

    kept: Ints
    norms: Floats
    triangle: Floats
    least_eigenvalue: float

    def solve(self, products: Floats) -> Floats:
        """Coefficients for all the columns, from their products with some responses."""
        norms, solved = self.norms[:, None], np.zeros(products.shape)
        solved[self.kept] = lapack.dpotrs(self.triangle, products[self.kept] / norms)[0] / norms
        return solved


class SparseLeastSquares:
    """It works on the ones, and on the columns less their `_centres`: rough means, or fills."""

    def __init__(self, x: SparseMatrix, intercept: bool, tolerance: float) -> None:
        self._x, self._first, self._tolerance = x, int(intercept), tolerance
        first, means = self._first, x.dense[:: max(1, len(x) // 100)].mean(axis=0) * intercept
        dense = np.ones((len(x), first + len(means)), order="F")
        np.subtract(x.dense, means, out=dense[:, first:])
        dense_at, sparse_at = np.append(np.arange(first), x.dense_at + first), x.sparse_at + first
        # The work grows with the square of a row's entries, and most rows are in a common level.
        sparse = x.sparse.thinned() if intercept else x.sparse
        self._is_thinned = sparse is not x.sparse
        self._table = SparseMatrix(dense, SparseColumns.of(sparse.deviations), dense_at, sparse_at)
        self._centres = np.zeros(self._table.shape[1])
        self._centres[dense_at[first:]], self._centres[sparse_at] = means, sparse.fills
        is_large = len(x) * x.shape[1] ** 2 > _LARGE_WORK
        self._least = _LEAST_EIGENVALUE_IF_LARGE if is_large else _LEAST_EIGENVALUE
        self._kept = np.arange(len(self._centres))

    def solve(self, y: Floats, weights: Floats | None) -> Solution:
        weights = np.ones(len(y)) if weights is None else weights
        with np.errstate(all="ignore"):
            solution = self._by_cholesky(y, weights)
        return solution or self._by_householder(y, weights)

    def _by_cholesky(self, y: Floats, weights: Floats) -> Solution | None:
        from tidyval.numerics.cross_products import cross_products

        table, centres = self._table, self._centres
        gram = cross_products(table, weights)
        squares = gram.diagonal().copy()
        filled = np.flatnonzero(squares)
        if not (len(filled) and 1e-200 < squares[filled].min() <= squares.max() < 1e200):
            return None
        lengths = np.sqrt(np.abs(squares + centres * (2 * gram[0] + centres * gram[0, 0])))
        limits = self._tolerance * lengths
        factor = self._factor(gram, np.intersect1d(self._kept, filled, assume_unique=True))
        factor = factor or self._factor(gram, _independent(gram, filled))
        if factor is None:
            return None
        self._kept = kept = factor.kept
        if (factor.triangle.diagonal() * factor.norms <= limits[kept]).any():
            return None
        others = np.setdiff1d(np.arange(len(gram)), kept, assume_unique=True)
        aliases = factor.solve(gram[:, others])
        del gram
        suspects, step = np.flatnonzero(squares[others]), _CELLS_AT_ONCE // len(y) + 1
        for start in range(0, len(suspects), step):
            part = suspects[start : start + step]
            proved = self._proved(factor, weights, others[part], aliases[:, part], limits)
            if proved is None:
                return None
            aliases[:, part] = proved
        b = factor.solve(table.transposed_times(weights * y)[:, None])[:, 0]
        if self._is_thinned or factor.least_eigenvalue < _NEEDS_NO_REFINING:
            b += factor.solve(table.transposed_times(weights * (y - table @ b))[:, None])[:, 0]
        triangle = factor.triangle
        triangle *= factor.norms
        effects = triangle @ b[kept]
        triangle[0] += triangle[0, 0] * centres[kept]
        b[0] -= centres @ b
        aliases[0] += centres[others] - centres @ aliases
        return Solution(b, kept, triangle, effects, aliases[kept]) if np.isfinite(b).all() else None

    def _factor(self, gram: Floats, kept: Ints) -> _Factor | None:
        norms, triangle, failed = _cholesky(gram, kept)
        if failed:
            return None
        # Inverse iteration, from a start that no pattern among columns is orthogonal to.
        vector = np.sin(np.arange(1.0, len(kept) + 1) ** 2)
        for _ in range(3):
            vector = lapack.dpotrs(triangle, vector / np.linalg.norm(vector))[0]
        least = float(1 / np.linalg.norm(vector))
        return _Factor(kept, norms, triangle, least) if least >= self._least else None

    def _proved(
        self, factor: _Factor, weights: Floats, columns: Ints, aliases: Floats, limits: Floats
    ) -> Floats | None:
        """Multipliers that make these columns of earlier ones, as the rows themselves bear out."""
        places = np.arange(len(aliases))[:, None]
        for _ in range(2):
            aliases = np.where(places < columns, aliases, 0)
            gaps = self._table @ ((places == columns) - aliases)
            if (np.sqrt(weights @ gaps**2) <= limits[columns]).all():
                return aliases
            aliases += factor.solve(self._table.transposed_times(gaps * weights[:, None]))
        return None

    def _by_householder(self, y: Floats, weights: Floats) -> Solution:
        """Some rows at a time, each lot stacked under the triangle of those before."""
        x, first = self._x, self._first
        step = max(_CELLS_AT_ONCE // x.shape[1], x.shape[1])
        if len(x) <= step:
            return LeastSquares(x.toarray(), bool(first), self._tolerance).solve(y, weights)
        triangle = np.empty((0, first + x.shape[1] + 1))
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            lot = np.column_stack([np.ones((len(y[rows]), first)), x.rows(rows).toarray(), y[rows]])
            lot *= np.sqrt(weights[rows, None])
            triangle = upper_triangle(np.vstack([triangle, lot]))
        return LeastSquares(triangle[:, :-1], False, self._tolerance).solve(triangle[:, -1], None)


def _cholesky(gram: Floats, kept: Ints, ridge: float = 0) -> tuple[Floats, Floats, int]:
    part = gram.copy() if len(kept) == len(gram) else gram.take(kept, 0).take(kept, 1)
    norms = np.sqrt(part.diagonal())
    part /= norms
    part /= norms[:, None]
    np.fill_diagonal(part, 1 + ridge)
    triangle, failed = lapack.dpotrf(part.T, overwrite_a=True)
    return norms, triangle, failed


def _independent(gram: Floats, columns: Ints) -> Ints:
    """Those that earlier ones do not make. What is left of the others is mostly a small ridge."""
    triangle = _cholesky(gram, columns, _RIDGE)[1]
    suspects = np.flatnonzero(triangle.diagonal() ** 2 < _MOST_LEFT_BY_RIDGE)
    units = np.zeros((len(columns), len(suspects)), order="F")
    units[suspects, np.arange(len(suspects))] = 1
    # The ridge's share of a pivot is its size times the squared length of the inverse's column.
    inverse = lapack.dtrtrs(triangle, units, overwrite_b=True)[0] if len(suspects) else units
    shares = _RIDGE * np.einsum("ij,ij->j", inverse, inverse)
    return np.delete(columns, suspects[shares > 2 / 9])

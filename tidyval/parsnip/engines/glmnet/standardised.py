"""The predictors as the solver takes them: scaled with the divisor n, and none of them constant."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import DataError
from tidyval.numerics.sparse import SparseColumns, SparseMatrix
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engines.glmnet.problem import NO_THIN, SPARSE, Thin

_MOST_FOR_COVARIANCES = 499
# A column with entries in more of the rows is quicker to read densely.
_MOST_FILLED = 0.18


class Standardised(NamedTuple):
    """`x` has the dense ones among the `used` columns as rows, above a row of ones."""

    used: Ints
    x: Floats
    centres: Floats
    scales: Floats
    gram: Floats
    thin: Thin = NO_THIN
    matrix: SparseMatrix | None = None

    def products(self, rows: Floats) -> Floats:
        """Of each of these rows with each column."""
        if self.matrix is None:
            return rows @ self.x[:-1].T
        return self.matrix.transposed_times(rows.T).T.copy()


def standardised(
    x: Predictors, weights: Floats, excluded: Bools, scales: bool, centres: bool, is_gaussian: bool
) -> Standardised:
    matrix = x.matrix
    if isinstance(matrix, np.ndarray):
        made = _dense(matrix.T, weights, excluded, scales, centres)
    else:
        made = _sparse(matrix, weights, excluded, scales, centres)
    if not len(made.used):
        raise DataError("Every predictor is constant, so glmnet has nothing to fit.")
    if not (is_gaussian and len(x.names) <= _MOST_FOR_COVARIANCES):
        return made
    if made.matrix is not None:
        from tidyval.numerics.cross_products import cross_products

        return made._replace(gram=cross_products(made.matrix, weights))
    body, is_even = made.x[:-1], weights.min() == weights.max()
    gram = body @ body.T / len(weights) if is_even else (body * weights) @ body.T
    return made._replace(gram=gram)


def _checked(spreads: Floats) -> Floats:
    if not ((spreads > 0) & (spreads < np.inf)).all():
        raise DataError("Some predictors are too large or too small for glmnet. Rescale them.")
    return spreads


def _dense(
    values: Floats, weights: Floats, excluded: Bools, scales: bool, centres: bool
) -> Standardised:
    """`values` has the columns as rows."""
    counted = values if weights.all() else values[:, weights > 0]
    with np.errstate(over="ignore", invalid="ignore"):
        used = np.flatnonzero((counted.max(axis=1) > counted.min(axis=1)) & ~excluded)
        x = np.empty((len(used) + 1, len(weights)))
        body, x[-1] = x[:-1], 1
        values = values if len(used) == len(values) else values[used]
        means = values @ weights
        np.subtract(values, means[:, None], out=body)
        spreads = _checked(np.sqrt(np.einsum("ji,ji,i->j", body, body, weights)))
    if not centres:
        body[:], means = values, np.zeros(len(used))
    if scales:
        body *= 1 / spreads[:, None]
    return Standardised(used, x, means, spreads if scales else np.ones(len(used)), np.empty((0, 0)))


def _sparse(
    matrix: SparseMatrix, weights: Floats, excluded: Bools, scales: bool, centres: bool
) -> Standardised:
    sparse, own = matrix.sparse, weights[matrix.sparse.entries.indices]
    filled = sparse.sums(own * (sparse.deviations.data != 0))
    full = np.flatnonzero(filled > _MOST_FILLED)
    places = np.append(matrix.dense_at, matrix.sparse_at[full])
    values = np.vstack([matrix.dense.T, sparse.take(full).toarray().T])
    dense = _dense(values, weights, excluded[places], scales, centres)

    kept = np.flatnonzero((filled > 0) & (filled <= _MOST_FILLED) & ~excluded[matrix.sparse_at])
    kept = kept[np.argsort(matrix.sparse_at[kept])]
    sparse = sparse.take(kept)
    own, gaps = weights[sparse.entries.indices], sparse.deviations.data
    with np.errstate(over="ignore", invalid="ignore"):
        offsets = sparse.sums(own * gaps)
        spreads = _checked(np.sqrt(sparse.sums(own * gaps * gaps) - offsets * offsets))
    spreads = spreads if scales else np.ones(len(kept))
    means = sparse.fills + offsets if centres else np.zeros(len(kept))
    shifts, gaps = (-offsets if centres else sparse.fills) / spreads, gaps / sparse.spread(spreads)

    both = np.append(places[dense.used], matrix.sparse_at[kept])
    order = np.argsort(both)
    dense_at, sparse_at = np.split(np.argsort(order), [len(dense.used)])
    slots, all_shifts = np.full(len(both) + 1, SPARSE), np.ones(len(both) + 1)
    sizes = np.zeros(len(both) + 2, np.int64)
    slots[dense_at], all_shifts[sparse_at] = np.arange(len(dense_at)), shifts
    sizes[sparse_at + 1] = np.diff(sparse.entries.indptr)
    thin = Thin(slots, all_shifts, sizes.cumsum(), sparse.entries.indices.astype(np.uint32), gaps)
    columns: SparseColumns = sparse.with_values(gaps + sparse.spread(shifts), shifts)
    return Standardised(
        both[order],
        dense.x,
        np.append(dense.centres, means)[order],
        np.append(dense.scales, spreads)[order],
        dense.gram,
        thin,
        SparseMatrix(dense.x[:-1].T, columns, dense_at, sparse_at),
    )

"""X'WX of a sparse matrix, in time that grows with the squares of its rows' entries."""

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.compiling import inner, instant_kernel
from tidyval.numerics.sparse import SparseMatrix


def cross_products(x: SparseMatrix, weights: Floats) -> Floats:
    """The whole symmetric matrix."""
    width, sparse, dense_at, sparse_at = x.shape[1], x.sparse, x.dense_at, x.sparse_at
    check_cells(width, 4 * width, "The cross products", "Use the glmnet engine, or pool levels.")
    gram, by_row = np.zeros((width, width)), sparse.deviations_by_row
    places = sparse_at.astype(np.uint32)[by_row.indices]
    weights = np.require(weights, np.float64, ["C", "W"])
    across, starts = np.zeros((width, len(dense_at))), by_row.indptr.astype(np.int64)
    _add_pairs(starts, places, by_row.data, weights, x.dense_by_row, gram, across)
    weighted = x.dense if (weights == 1).all() else x.dense * weights[:, None]
    across[dense_at] = x.dense.T @ weighted
    if sparse.fills.any():
        across[sparse_at] += np.outer(sparse.fills, weighted.sum(axis=0))
    gram[:, dense_at], gram[dense_at] = across, across.T
    if sparse.fills.any():
        half = sparse.deviations.T @ weights + weights.sum() / 2 * sparse.fills
        gram[np.ix_(sparse_at, sparse_at)] += np.outer(half, sparse.fills)
        gram[np.ix_(sparse_at, sparse_at)] += np.outer(sparse.fills, half)
    return gram


@instant_kernel
def _add_pairs(
    starts: Ints,
    places: NDArray[np.uint32],
    values: Floats,
    weights: Floats,
    dense: Floats,
    gram: Floats,
    across: Floats,
) -> None:
    """Products of the sparse columns: with each other in `gram`, and with the dense in `across`."""
    for row in range(len(weights)):
        start, end = starts[row], starts[row + 1]
        _add_row(places[start:end], values[start:end], weights[row], dense[row], gram, across)
    for one in range(len(gram)):
        for other in range(one):
            gram[one, other] = gram[other, one] = gram[one, other] + gram[other, one]


@inner
def _add_row(
    own: NDArray[np.uint32],
    held: Floats,
    weight: float,
    dense: Floats,
    gram: Floats,
    across: Floats,
) -> None:
    for first in range(len(own)):
        line, beside, weighted = gram[own[first]], across[own[first]], weight * held[first]
        for second in range(first + 1):
            line[own[second]] += weighted * held[second]
        for second in range(len(dense)):
            beside[second] += weighted * dense[second]

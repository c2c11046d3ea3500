"""X'WX of a sparse matrix, in time that grows with the squares of its rows' entries."""

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.compiling import instant_kernel
from tidyval.numerics.sparse import SparseMatrix


def cross_products(x: SparseMatrix, weights: Floats) -> Floats:
    """The whole symmetric matrix."""
    width, sparse, dense_at, sparse_at = x.shape[1], x.sparse, x.dense_at, x.sparse_at
    check_cells(width, 4 * width, "The cross products", "Use the glmnet engine, or pool levels.")
    gram, by_row = np.zeros((width, width)), sparse.deviations_by_row
    places = sparse_at.astype(np.uint32)[by_row.indices]
    weights = np.require(weights, np.float64, ["C", "W"])
    _add_pairs(by_row.indptr.astype(np.int64), places, by_row.data, weights, gram)
    weighted = np.multiply(x.dense, weights[:, None], order="C")
    across = x.transposed_times(weighted)
    gram[:, dense_at], gram[dense_at] = across, across.T
    if sparse.fills.any():
        half = sparse.deviations.T @ weights + weights.sum() / 2 * sparse.fills
        gram[np.ix_(sparse_at, sparse_at)] += np.outer(half, sparse.fills)
        gram[np.ix_(sparse_at, sparse_at)] += np.outer(sparse.fills, half)
    return gram


@instant_kernel
def _add_pairs(
    starts: Ints, places: NDArray[np.uint32], values: Floats, weights: Floats, gram: Floats
) -> None:
    for row in range(len(weights)):
        own, held = places[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        for first in range(len(own)):
            line, weighted = gram[own[first]], weights[row] * held[first]
            for second in range(first + 1):
                line[own[second]] += weighted * held[second]
    for one in range(len(gram)):
        for other in range(one):
            gram[one, other] = gram[other, one] = gram[one, other] + gram[other, one]

"""The pruning pass: the terms of each number that fit best."""

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.numerics import subsets

METHODS = ("backward", "none", "forward", "exhaustive")


def _leading_squares(triangle: Floats, order: Ints) -> Floats:
    """The residual sum of squares with the first column of this order, the first two, and so on."""
    from scipy.linalg import lapack

    effects = lapack.dgeqrf(triangle[:, [*order, -1]])[0][: len(order) + 1, -1]
    left: Floats = np.cumsum(effects[::-1] ** 2)[-2::-1]
    return left


def best_subsets(triangle: Floats, method: str) -> tuple[Bools, Floats]:
    """For each size, which terms are chosen, and their residual sum of squares.

    `triangle` is the square R of the QR decomposition of the terms, the intercept first, and the
    outcome. As in leaps, a stepwise search reorders the terms, and any order that it passes
    through may have the best leading terms of some size.
    """
    size = len(triangle) - 1
    chosen, squares = np.tri(size, dtype=np.bool_), np.cumsum(triangle[:0:-1, -1] ** 2)[::-1]
    if size <= 2:
        return chosen, squares
    centred = triangle[1:, 1:]
    search = subsets.backward if method == "none" else getattr(subsets, method)
    for at, members in enumerate(search(centred, size - 1)):
        order = np.argsort(~members, kind="stable")
        first = 0 if search is subsets.backward else at
        last = size - 1 if search is subsets.forward else at + 1
        found = _leading_squares(centred, order[:last])
        better = found[first:] < squares[first + 1 : last + 1] * (1 - 1e-12)
        for count in np.flatnonzero(better) + first + 1:
            squares[count], chosen[count, 1:] = found[count - 1], False
            chosen[count, order[:count] + 1] = True
    return chosen, squares

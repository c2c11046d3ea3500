"""The pruning pass: the terms of each number that fit best."""

from itertools import accumulate

import numpy as np

from tidyval.core.arrays import Bools, Floats
from tidyval.numerics import subsets

METHODS = ("backward", "none", "forward", "exhaustive")


def _leading_squares(triangle: Floats, order: list[int]) -> list[float]:
    """The residual sum of squares with the first column of this order, the first two, and so on."""
    effects = subsets.refactored(triangle, order)[:0:-1, -1].tolist()
    return [*accumulate(effect * effect for effect in effects)][::-1]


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
    orders = np.argsort(~search(centred, size - 1), axis=1, kind="stable")
    least, leaders = squares.tolist(), dict[int, list[int]]()
    for at, order in enumerate(orders.tolist()):
        first = 0 if search is subsets.backward else at
        last = size - 1 if search is subsets.forward else at + 1
        for count, loss in enumerate(_leading_squares(centred, order[:last])[first:], first + 1):
            if loss < least[count] * (1 - 1e-12):
                least[count], leaders[count] = loss, order[:count]
    for count, members in leaders.items():
        chosen[count, 1:] = False
        chosen[count, 1:][members] = True
    return chosen, np.array(least)

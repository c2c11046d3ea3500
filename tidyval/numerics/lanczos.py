"""A few eigenvectors of a symmetric matrix, by Lanczos's method without restarts.

Where the eigenvalues fall fast, it takes little over two steps for each. ARPACK takes twice as
many, and its calls through Python then cost more than the products do.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats

_TOLERANCE, _ROUNDING = 1e-12, 1e-10
_FEWEST_SPARE_STEPS, _STEPS_BETWEEN_TESTS = 11, 3


def largest_eigenpairs(
    times: Callable[[Floats], Floats], start: Floats, count: int
) -> tuple[Floats, Floats]:
    """The `count` values of the largest sizes, ascending, and a column for each one's vector.

    `times` multiplies a vector by the matrix.
    """
    basis = (start / math.sqrt(start.dot(start)))[None]
    diagonal, beside = list[float](), list[float]()
    steps = count + max(count // 2, _FEWEST_SPARE_STEPS)
    while True:
        done, steps = len(diagonal), min(steps, len(start))
        basis = np.concatenate([basis, np.zeros((steps - done, len(start)))])
        for at in range(done, steps):
            known, vector = basis[: at + 1], times(basis[at])
            along = known.dot(vector)
            vector -= along.dot(known)
            # One pass leaves rounding errors along the basis, which would grow.
            vector -= known.dot(vector).dot(known)
            length = math.sqrt(vector.dot(vector))
            np.divide(vector, length or 1, basis[at + 1])
            diagonal.append(along[at])
            beside.append(length)
        values, mixtures, _ = lapack.dstev(diagonal, beside[:-1])
        order = abs(values).argsort()
        top = np.sort(order[-count:])
        floor = _ROUNDING * abs(values[order[-1]])
        misses = beside[-1] * abs(mixtures[-1, top]) > _TOLERANCE * (abs(values[top]) + floor)
        if steps == len(start) or not np.count_nonzero(misses):
            return values[top], basis[:steps].T @ mixtures[:, top]
        steps += max(steps // 8, _STEPS_BETWEEN_TESTS)

"""Weighted least squares that leaves out aliased columns as R does: from left to right."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import FitError

# Normal equations square the condition number; above this they still give ten digits.
_LEAST_RECIPROCAL_CONDITION = 1e-3
_BLOCK_CELLS = 2**15


class Solution(NamedTuple):
    """`triangle` is R of the QR decomposition of the weighted columns that were kept.

    `effects` is Q'y, and each column that was left out is the kept ones times a column of
    `aliases`. `coefficients` has a zero for such a column.
    """

    coefficients: Floats
    kept: Ints
    triangle: Floats
    effects: Floats
    aliases: Floats


class LeastSquares:
    """Solves for many responses and weights on the same columns."""

    def __init__(self, x: Floats, intercept: bool, tolerance: float) -> None:
        rows, columns = x.shape
        self._tolerance = tolerance
        # Centring keeps large means from spoiling the condition number.
        self._centres = np.zeros(columns + intercept)
        self._table = np.empty((rows, columns + intercept + 1), order="F")
        if intercept:
            self._table[:, 0] = 1
            self._centres[1:] = x.mean(axis=0)
        np.subtract(x, self._centres[int(intercept) :], out=self._table[:, int(intercept) : -1])
        self._well_conditioned = rows > len(self._centres) > 0

    def solve(self, y: Floats, weights: Floats | None) -> Solution:
        self._table[:, -1] = y
        roots = None if weights is None else np.sqrt(weights)
        with np.errstate(over="ignore", invalid="ignore"):
            factor = self._by_cholesky(roots) if self._well_conditioned else None
            if factor is None:
                self._well_conditioned = False
                factor = self._by_householder(roots)
            factor[0, :-1] += factor[0, 0] * self._centres
        if not np.isfinite(factor).all():
            raise FitError("The values are too large to fit. Rescale the columns.")
        kept = _drop_aliased(factor, self._tolerance)
        top = factor[: len(kept)]
        triangle = np.triu(top[:, kept])
        others = np.ones(factor.shape[1], dtype=np.bool_)
        others[kept] = False
        solved = lapack.dtrtrs(triangle, top[:, others])[0] if len(kept) else top[:, others]
        coefficients = np.zeros(len(self._centres))
        coefficients[kept] = solved[:, -1]
        return Solution(coefficients, kept, triangle, top[:, -1], solved[:, :-1])

    def combine(self, coefficients: Floats) -> Floats:
        """The columns times the coefficients."""
        combined: Floats = self._table[:, :-1] @ coefficients + self._centres @ coefficients
        return combined

    def _by_cholesky(self, roots: Floats | None) -> Floats | None:
        """R and Q'y from the normal equations, or None where those would lose digits."""
        table = self._table
        if roots is None:
            gram = table.T @ table
        else:
            gram = np.zeros((table.shape[1],) * 2)
            step = max(_BLOCK_CELLS // table.shape[1], 1024)
            for start in range(0, len(table), step):
                block = table[start : start + step] * roots[start : start + step, None]
                gram += block.T @ block
        norms = np.sqrt(gram.diagonal()[:-1])
        if not (1e-100 < norms.min() <= norms.max() < 1e100):
            return None
        scaled, failed = lapack.dpotrf(gram[:-1, :-1] / norms / norms[:, None])
        if failed or lapack.dtrcon(scaled)[0] < _LEAST_RECIPROCAL_CONDITION:
            return None
        effects = lapack.dtrtrs(scaled, gram[:-1, -1] / norms, trans=1)[0]
        return np.column_stack([scaled * norms, effects])

    def _by_householder(self, roots: Floats | None) -> Floats:
        table = self._table.copy(order="F") if roots is None else self._table * roots[:, None]
        size = min(table.shape)
        factored = lapack.dgeqrt(min(32, size), table, overwrite_a=True)[0]
        triangle: Floats = np.triu(factored[:size])
        return triangle


def _drop_aliased(factor: Floats, tolerance: float) -> Ints:
    """The columns to keep. `factor` is rotated in place until those form a triangle."""
    limits = tolerance * np.hypot.reduce(factor[:, :-1], axis=0, initial=0)
    if len(factor) >= len(limits) and (abs(factor.diagonal()[: len(limits)]) > limits).all():
        return np.arange(len(limits))
    kept: list[int] = []
    for column, limit in enumerate(limits):
        rest = factor[len(kept) : column + 1, column:]
        length = np.hypot.reduce(rest[:, 0], initial=0)
        if length <= limit:
            continue
        if len(rest) > 1:
            mirror = rest[:, 0] / length
            mirror[0] += np.copysign(1, mirror[0])
            rest -= np.outer(mirror / abs(mirror[0]), mirror @ rest)
        kept.append(column)
    return np.array(kept, dtype=np.int64)

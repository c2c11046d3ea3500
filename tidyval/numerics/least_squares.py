"""Weighted least squares that leaves out aliased columns as R does: from left to right."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import FitError
from tidyval.numerics.decompositions import OUT_OF_RANGE

# Normal equations square the condition number; above this they still give ten digits.
_LEAST_RECIPROCAL_CONDITION = 1e-3
_BLOCK = 4096
_TINY = np.finfo(float).tiny


class Solution(NamedTuple):
    """`triangle` is R of the QR decomposition of the weighted columns that were kept.

    `effects` is Q'y. For each column that was left out, `coefficients` has a zero, and `aliases`
    has a column of the multipliers that make it from the kept ones.
    """

    coefficients: Floats
    kept: Ints
    triangle: Floats
    effects: Floats
    aliases: Floats


class LeastSquares:
    """Solves for many responses and weights on the same columns."""

    def __init__(self, x: Floats, intercept: bool, tolerance: float) -> None:
        self._x, self._first, self._tolerance = x, int(intercept), tolerance
        # Rough centring keeps large means from spoiling the condition number.
        sample = x[:: max(1, len(x) // 100)]
        self._centres = (sample * (intercept / len(sample))).sum(axis=0)
        # An empty column, such as the dummy of an absent level, would waste the normal equations.
        has_empty = not all(x[:, at].any() for at in np.flatnonzero(~sample.any(axis=0)))
        self._well_conditioned = len(x) > x.shape[1] + intercept > 0 and not has_empty

    def solve(self, y: Floats, weights: Floats | None) -> Solution:
        factor = self.factor(y, weights)
        columns = factor.shape[1] - 1
        kept = _drop_aliased(factor, self._tolerance)
        top = factor[: len(kept)]
        if len(kept) == columns > 0:
            solved = _finite(lapack.dtrtrs(top[:, :-1], top[:, -1])[0])
            return Solution(solved, kept, top[:, :-1], top[:, -1], np.empty((columns, 0)))
        triangle, others = np.triu(top[:, kept]), np.delete(np.arange(columns + 1), kept)
        solved = lapack.dtrtrs(triangle, top[:, others])[0] if len(kept) else top[:, others]
        coefficients = np.zeros(columns)
        coefficients[kept] = _finite(solved[:, -1])
        return Solution(coefficients, kept, triangle, top[:, -1], solved[:, :-1])

    def factor(self, y: Floats, weights: Floats | None) -> Floats:
        """R of the QR decomposition of all the weighted columns, with Q'y beside it."""
        roots = None if weights is None else np.sqrt(weights)
        with np.errstate(over="ignore", invalid="ignore"):
            factor = self._by_cholesky(y, roots) if self._well_conditioned else None
            if factor is None:
                self._well_conditioned = False
                factor = self._by_householder(y, roots)
            factor[0, self._first : -1] += factor[0, 0] * self._centres
        if weights is not None and not weights.all():
            # Centring leaves rounding noise in a column that only rows without weight fill.
            factor[:, self._first : -1] *= self._x[weights > 0].any(axis=0)
        _finite(factor)
        return factor

    def _table(self, y: Floats, roots: Floats | None, rows: slice) -> Floats:
        """Some rows of the ones, the centred columns and the response, weighted."""
        x, first = self._x[rows], self._first
        table = np.empty((len(x), first + x.shape[1] + 1), order="F")
        table[:, :first], table[:, -1] = 1, y[rows]
        np.subtract(x, self._centres, out=table[:, first:-1])
        if roots is not None:
            table *= roots[rows, None]
        return table

    def _by_cholesky(self, y: Floats, roots: Floats | None) -> Floats | None:
        """R and Q'y from the normal equations, or None where those would lose digits."""
        blocks = (self._table(y, roots, slice(at, at + _BLOCK)) for at in range(0, len(y), _BLOCK))
        gram = reduce(np.add, (block.T @ block for block in blocks))
        norms = np.sqrt(gram.diagonal()[:-1])
        if not (1e-100 < norms.min() <= norms.max() < 1e100):
            return None
        scaled, failed = lapack.dpotrf(gram[:-1, :-1] / norms / norms[:, None])
        if failed or lapack.dtrcon(scaled)[0] < _LEAST_RECIPROCAL_CONDITION:
            return None
        effects = lapack.dtrtrs(scaled, gram[:-1, -1:] / norms[:, None], trans=1)[0]
        return np.concatenate([scaled * norms, effects], axis=1)

    def _by_householder(self, y: Floats, roots: Floats | None) -> Floats:
        table = self._table(y, roots, slice(None))
        size = min(table.shape)
        factored = lapack.dgeqrt(min(32, size), table, overwrite_a=True)[0]
        triangle: Floats = np.triu(factored[:size])
        return triangle


def upper_triangle(x: Floats) -> Floats:
    """R of the QR decomposition of a finite matrix, up to the signs of its rows."""
    if x.size <= _BLOCK:
        factored = lapack.dgeqrf(x)[0][: x.shape[1]]
        is_above = np.arange(len(factored))[:, None] <= np.arange(x.shape[1])
        signs = np.copysign(1.0, factored.diagonal())[:, None]
        return _finite(np.where(is_above, factored * signs, 0.0))
    return LeastSquares(x, False, 0).factor(np.zeros(len(x)), None)[: x.shape[1], :-1]


def _finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise FitError(OUT_OF_RANGE)
    return values


def _drop_aliased(factor: Floats, tolerance: float) -> Ints:
    """The columns to keep. `factor` is rotated in place until those form a triangle."""
    sizes = abs(factor[:, :-1]).max(axis=0, initial=_TINY)
    scaled = factor[:, :-1] / sizes
    limits = tolerance * sizes * np.sqrt(np.vecdot(scaled.T, scaled.T))
    is_clear = abs(factor.diagonal()[: len(limits)]) > limits[: len(factor)]
    # The columns before the first doubtful one need no rotation.
    start = len(is_clear) if is_clear.all() else int(is_clear.argmin())
    if start == len(limits):
        return np.arange(start)
    kept = list(range(start))
    for column, limit in enumerate(limits[start:], start):
        if len(kept) == len(factor):
            break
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

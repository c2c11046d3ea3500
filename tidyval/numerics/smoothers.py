"""Smoothing splines, as R sets them up."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.core.errors import DataError
from tidyval.numerics.bases import Spline

# R integrates the squared second derivative with this in place of a third.
_NEARLY_A_THIRD = 0.333


def knot_count(points: int) -> int:
    """R's `.nknots.smspl`: every point up to 49, and then ever fewer of them."""
    if points < 50:
        return points
    if points >= 3200:
        return int(200 + (points - 3200) ** 0.2)
    sizes, logs = (50, 200, 800, 3200), np.log2([50, 100, 140, 200])
    at = int(np.searchsorted(sizes, points, "right")) - 1
    share = (points - sizes[at]) / (sizes[at + 1] - sizes[at])
    return int(2 ** (logs[at] + (logs[at + 1] - logs[at]) * share))


def _local_basis(knots: Floats, x: Floats, derivatives: int = 0) -> tuple[Ints, Floats]:
    """The first of the four cubic B-splines that reach each point, and their values there."""
    size = len(knots) - 4
    # Splines four apart never overlap, so four columns hold them all.
    spline = Spline(knots, np.eye(4)[np.arange(size) % 4])
    for _ in range(derivatives):
        spline = spline.derivative()
    first = (np.searchsorted(knots, x, "right") - 4).clip(0, size - 4)
    return first, np.take_along_axis(spline(x), (first[:, None] + np.arange(4)) % 4, axis=1)


def _bands(first: Ints, left: Floats, right: Floats, size: int) -> Floats:
    """The diagonal and the three above it of the sum of the rows' outer products."""
    bands = np.zeros((4, size + 3))
    for i, j in combinations_with_replacement(range(4), 2):
        bands[j - i] += np.bincount(first + i, left[:, i] * right[:, j], size + 3)
    return bands


@kernel
def _solve_banded(bands: Floats, b: Floats, inverse: Floats) -> bool:
    """Solve in place by L D L', and fill the same bands of the inverse (Takahashi et al. 1973)."""
    size = len(b) - 3
    for i in range(size):
        pivot = bands[0, i]
        if not pivot > 0:
            return False
        for j in range(1, 4):
            share = bands[j, i] / pivot
            for k in range(j, 4):
                bands[k - j, i + j] -= share * bands[k, i]
            bands[j, i] = share
            b[i + j] -= share * b[i]
    for i in range(size - 1, -1, -1):
        b[i] /= bands[0, i]
        inverse[0, i] = 1 / bands[0, i]
        for j in range(1, 4):
            b[i] -= bands[j, i] * b[i + j]
            inverse[j, i] = 0
            for k in range(1, 4):
                inverse[j, i] -= bands[k, i] * inverse[abs(j - k), i + min(j, k)]
            inverse[0, i] -= bands[j, i] * inverse[j, i]
    return True


class Smoothed(NamedTuple):
    coefficients: Floats
    inverse: Floats
    df: float


class SplineSmoother:
    """Cubic smoothing splines on distinct, sorted points, which are scaled to run from 0 to 1."""

    def __init__(self, x: Floats, weights: Floats, knots: int) -> None:
        self.ends, self.weights = x[[0, -1]], weights
        unit = (x - x[0]) / (x[-1] - x[0])
        breaks = unit[np.linspace(1, len(x), knots).astype(np.int64) - 1]
        self.knots, size = np.concatenate([[0] * 3, breaks, [1] * 3]), knots + 2
        self.first, self.basis = _local_basis(self.knots, unit)
        self.gram = _bands(self.first, self.basis * weights[:, None], self.basis, size)
        widths = np.diff(breaks)[:, None]
        first, start = _local_basis(self.knots, breaks[:-1], 2)
        rise = 2 * (_local_basis(self.knots, breaks[:-1] + widths[:, 0] / 2, 2)[1] - start)
        self.roughness = _bands(first, widths * start, start + rise / 2, size)
        self.roughness += _bands(first, widths * rise, start / 2 + _NEARLY_A_THIRD * rise, size)
        self._ratio = self.gram[0, 2 : size - 3].sum() / self.roughness[0, 2 : size - 3].sum()
        self._reach = self.first[:, None] + np.arange(4)

    def penalty(self, spar: float) -> float:
        return float(self._ratio * 256 ** (3 * spar - 1))

    def moments(self, y: Floats) -> Floats:
        terms = self.basis * (self.weights * y)[:, None]
        return np.asarray(
            np.bincount(self._reach.ravel(), terms.ravel(), self.gram.shape[1]), np.float64
        )

    def solve(self, moments: Floats, penalty: float) -> Smoothed:
        b, inverse = moments.copy(), np.zeros(self.gram.shape)
        if not _solve_banded(self.gram + penalty * self.roughness, b, inverse):
            raise DataError(
                "The smoothing is too strong or too weak to compute. Give another `df`."
            )
        products = (inverse * self.gram).sum(axis=1)
        return Smoothed(b, inverse, float(2 * products.sum() - products[0]))

    def fitted(self, found: Smoothed) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.basis, found.coefficients[self._reach]))

    def leverages(self, found: Smoothed) -> Floats:
        rows, columns = np.indices((4, 4))
        blocks = found.inverse[
            abs(rows - columns), self.first[:, None, None] + np.minimum(rows, columns)
        ]
        return np.asarray(np.einsum("ij,ijk,ik->i", self.basis, blocks, self.basis) * self.weights)

    def best_spar(self, moments: Floats, criterion: Callable[[Smoothed], float]) -> float:
        """The search is R's, by Brent's method within its bounds and to its tolerance."""
        from scipy.optimize import fminbound

        def scored(spar: float) -> float:
            return criterion(self.solve(moments, self.penalty(spar)))

        return float(fminbound(scored, -1.5, 1.5, xtol=1e-4))

    def spar_for(self, df: float) -> float:
        """The smoothness that has these degrees of freedom."""
        nothing = np.zeros(self.gram.shape[1])
        return self.best_spar(nothing, lambda found: 3 + (df - found.df) ** 2)

    def curve(self, found: Smoothed) -> Spline:
        """The spline in the points' own units, which goes on straight beyond them."""
        low, high = self.ends
        spline = Spline(low + self.knots * (high - low), found.coefficients[:-3, None])
        return Spline(spline.knots, spline.mixture, spline.derivative()(spline.ends))

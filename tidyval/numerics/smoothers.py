"""Smoothing splines, as R sets them up."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.core.errors import DataError
from tidyval.numerics.bases import Spline
from tidyval.numerics.spline_kernels import splines_at

# R integrates the squared second derivative with this in place of a third.
_NEARLY_A_THIRD = 0.333


def knot_count(points: int) -> int:
    """R's `.nknots.smspl`: every point up to 49, and then ever fewer of them."""
    if points < 50:
        return points
    if points >= 3200:
        return int(200 + (points - 3200) ** 0.2)
    sizes, logs = (50, 200, 800, 3200), [*map(math.log2, (50, 100, 140, 200))]
    at = bisect_right(sizes, points) - 1
    share = (points - sizes[at]) / (sizes[at + 1] - sizes[at])
    return int(2 ** (logs[at] + (logs[at + 1] - logs[at]) * share))


@kernel
def _local_basis(knots: Floats, x: Floats) -> tuple[Ints, Floats]:
    """The first of the four cubic B-splines that reach each sorted point, and their values."""
    first, values, last = np.empty(len(x), np.int64), np.empty((len(x), 4)), 3
    for row in range(len(x)):
        while last < len(knots) - 5 and knots[last + 1] <= x[row]:
            last += 1
        first[row] = last - 3
        splines_at(knots, last, x[row], values[row])
    return first, values


@kernel
def _roughness(knots: Floats) -> Floats:
    """The bands of the integrals of the products of the splines' second derivatives."""
    bands, bends = np.zeros((4, len(knots) - 1)), np.zeros((2, 4))
    for at in range(len(knots) - 7):
        for end in range(2):
            # Of the linear B-splines, only that which peaks at this end is not zero there.
            own = at + end + 2
            outer = 6 / (knots[own + 2] - knots[own])
            before = outer / (knots[own + 2] - knots[own - 1])
            after = outer / (knots[own + 3] - knots[own])
            bends[end, end], bends[end, end + 1], bends[end, end + 2] = (
                before,
                -before - after,
                after,
            )
        width = knots[at + 4] - knots[at + 3]
        for i in range(4):
            for j in range(i, 4):
                start, rise = bends[0, j], bends[1, j] - bends[0, j]
                own_start, own_rise = bends[0, i], bends[1, i] - bends[0, i]
                bands[j - i, at + i] += width * (
                    own_start * (start + rise / 2) + own_rise * (start / 2 + _NEARLY_A_THIRD * rise)
                )
    return bands


@kernel
def _gram(first: Ints, basis: Floats, weights: Floats, size: int) -> Floats:
    """The diagonal and the three above it of the sum of the rows' weighted outer products."""
    bands = np.zeros((4, size + 3))
    for row in range(len(first)):
        for i in range(4):
            for j in range(i, 4):
                bands[j - i, first[row] + i] += basis[row, i] * weights[row] * basis[row, j]
    return bands


@kernel
def _moments(first: Ints, basis: Floats, weighted: Floats, size: int) -> Floats:
    sums = np.zeros(size)
    for row in range(len(first)):
        for i in range(4):
            sums[np.uint64(first[row] + i)] += basis[row, i] * weighted[row]
    return sums


@kernel
def _fitted(first: Ints, basis: Floats, coefficients: Floats) -> Floats:
    found = np.zeros(len(first))
    for row in range(len(first)):
        for i in range(4):
            found[row] += basis[row, i] * coefficients[np.uint64(first[row] + i)]
    return found


@kernel
def _leverages(first: Ints, basis: Floats, inverse: Floats) -> Floats:
    found = np.zeros(len(first))
    for row in range(len(first)):
        for i in range(4):
            for j in range(4):
                cell = inverse[abs(i - j), first[row] + min(i, j)]
                found[row] += basis[row, i] * cell * basis[row, j]
    return found


@kernel
def _solve_banded(
    gram: Floats, roughness: Floats, penalty: float, moments: Floats
) -> tuple[Floats, Floats, float]:
    """By L D L': the solution, the same bands of the inverse (Takahashi et al. 1973) and the trace.

    The trace is that of the smoother, or NaN if there is no solution.
    """
    bands, b, inverse = gram + penalty * roughness, moments.copy(), np.zeros(gram.shape)
    size, trace = len(b) - 3, 0.0
    for i in range(size):
        pivot = bands[0, i]
        if not pivot > 0:
            return b, inverse, np.nan
        for j in range(1, 4):
            share, later = bands[j, i] / pivot, np.uint64(i + j)
            for k in range(j, 4):
                bands[k - j, later] -= share * bands[k, i]
            bands[j, i] = share
            b[later] -= share * b[i]
    for step in range(size):
        at = np.uint64(size - 1 - step)
        solved, diagonal = b[at] / bands[0, at], 1 / bands[0, at]
        for j in range(1, 4):
            solved -= bands[j, at] * b[at + np.uint64(j)]
            cell = 0.0
            for k in range(1, 4):
                cell -= bands[k, at] * inverse[abs(j - k), at + np.uint64(min(j, k))]
            inverse[j, at] = cell
            diagonal -= bands[j, at] * cell
            trace += 2 * cell * gram[j, at]
        b[at], inverse[0, at] = solved, diagonal
        trace += diagonal * gram[0, at]
    return b, inverse, trace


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
        self.gram = _gram(self.first, self.basis, weights, size)
        self.roughness = _roughness(self.knots)
        self._ratio = float(
            self.gram[0, 2 : size - 3].sum() / self.roughness[0, 2 : size - 3].sum()
        )

    def penalty(self, spar: float) -> float:
        return self._ratio * math.pow(256, 3 * float(spar) - 1)

    def moments(self, y: Floats) -> Floats:
        return _moments(self.first, self.basis, self.weights * y, self.gram.shape[1])

    def solve(self, moments: Floats, penalty: float) -> Smoothed:
        found = Smoothed(*_solve_banded(self.gram, self.roughness, penalty, moments))
        if math.isnan(found.df):
            raise DataError(
                "The smoothing is too strong or too weak to compute. Give another `df`."
            )
        return found

    def fitted(self, found: Smoothed) -> Floats:
        return _fitted(self.first, self.basis, found.coefficients)

    def leverages(self, found: Smoothed) -> Floats:
        return _leverages(self.first, self.basis, found.inverse) * self.weights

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
        knots, mixture = low + self.knots * (high - low), found.coefficients[:-3, None]
        # At a boundary, only the two outermost splines have a slope.
        first = (mixture[1] - mixture[0]) * (3 / (knots[4] - knots[3]))
        last = (mixture[-1] - mixture[-2]) * (3 / (knots[-4] - knots[-5]))
        return Spline(knots, mixture, np.array([first, last]))

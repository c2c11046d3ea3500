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
def _knots_among(unit: Floats, count: int) -> Floats:
    """Evenly many points apart, as R's `seq` rounds, and with each end four times."""
    knots, step = np.ones(count + 6), (len(unit) - 1) / (count - 1)
    knots[:3] = 0.0
    for at in range(count - 1):
        knots[at + 3] = unit[int(at * step + 1) - 1]
    return knots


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
def _factored(gram: Floats, roughness: Floats, penalty: float) -> tuple[Floats, Floats, float]:
    """The bands of L D L', the same bands of the inverse (Takahashi et al. 1973) and the trace.

    The trace is that of the smoother, or NaN if there is no solution.
    """
    bands, inverse = gram + penalty * roughness, np.zeros(gram.shape)
    size, trace = gram.shape[1] - 3, 0.0
    for i in range(size):
        pivot = bands[0, i]
        if not pivot > 0:
            return bands, inverse, np.nan
        for j in range(1, 4):
            share, later = bands[j, i] / pivot, np.uint64(i + j)
            for k in range(j, 4):
                bands[k - j, later] -= share * bands[k, i]
            bands[j, i] = share
    for step in range(size):
        at = np.uint64(size - 1 - step)
        diagonal = 1 / bands[0, at]
        for j in range(1, 4):
            cell = 0.0
            for k in range(1, 4):
                cell -= bands[k, at] * inverse[abs(j - k), at + np.uint64(min(j, k))]
            inverse[j, at] = cell
            diagonal -= bands[j, at] * cell
            trace += 2 * cell * gram[j, at]
        inverse[0, at] = diagonal
        trace += diagonal * gram[0, at]
    return bands, inverse, trace


@kernel
def _solved(bands: Floats, moments: Floats) -> Floats:
    b, size = moments.copy(), len(moments) - 3
    for i in range(size):
        for j in range(1, 4):
            b[np.uint64(i + j)] -= bands[j, i] * b[i]
    for step in range(size):
        at = np.uint64(size - 1 - step)
        solved = b[at] / bands[0, at]
        for j in range(1, 4):
            solved -= bands[j, at] * b[at + np.uint64(j)]
        b[at] = solved
    return b


@kernel
def _smoothed(first: Ints, basis: Floats, bands: Floats, weighted: Floats) -> tuple[Floats, Floats]:
    coefficients = _solved(bands, _moments(first, basis, weighted, bands.shape[1]))
    return coefficients, _fitted(first, basis, coefficients)


class Penalised(NamedTuple):
    """The factored equations for one penalty, which serve any values at the points."""

    bands: Floats
    inverse: Floats
    df: float

    def coefficients(self, moments: Floats) -> Floats:
        return _solved(self.bands, moments)


class SplineSmoother:
    """Cubic smoothing splines on distinct, sorted points, which are scaled to run from 0 to 1."""

    def __init__(self, x: Floats, weights: Floats, knots: int) -> None:
        self.ends, self.weights = x[[0, -1]], weights
        unit = (x - x[0]) / (x[-1] - x[0])
        self.knots, size = _knots_among(unit, knots), knots + 2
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

    def penalised(self, penalty: float) -> Penalised:
        found = Penalised(*_factored(self.gram, self.roughness, penalty))
        if math.isnan(found.df):
            raise DataError(
                "The smoothing is too strong or too weak to compute. Give another `df`."
            )
        return found

    def fitted(self, coefficients: Floats) -> Floats:
        return _fitted(self.first, self.basis, coefficients)

    def smoothed(self, found: Penalised, y: Floats) -> tuple[Floats, Floats]:
        """The coefficients for these values, and the curve at the points."""
        return _smoothed(self.first, self.basis, found.bands, self.weights * y)

    def leverages(self, found: Penalised) -> Floats:
        return _leverages(self.first, self.basis, found.inverse) * self.weights

    def best_spar(self, criterion: Callable[[Penalised], float]) -> float:
        """The search is R's, by Brent's method within its bounds and to its tolerance."""
        from scipy.optimize import fminbound

        def scored(spar: float) -> float:
            return criterion(self.penalised(self.penalty(spar)))

        return float(fminbound(scored, -1.5, 1.5, xtol=1e-4))

    def spar_for(self, df: float) -> float:
        """The smoothness that has these degrees of freedom."""
        return self.best_spar(lambda found: 3 + (df - found.df) ** 2)

    def curve(self, coefficients: Floats) -> Spline:
        """The spline in the points' own units, which goes on straight beyond them."""
        low, high = self.ends
        knots, mixture = low + self.knots * (high - low), coefficients[:-3, None]
        # At a boundary, only the two outermost splines have a slope.
        first = (mixture[1] - mixture[0]) * (3 / (knots[4] - knots[3]))
        last = (mixture[-1] - mixture[-2]) * (3 / (knots[-4] - knots[-5]))
        return Spline(knots, mixture, np.array([first, last]))

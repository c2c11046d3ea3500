"""The searches for the weights of a model's penalties.

A criterion may have many local minima, so each search takes the steps that mgcv's takes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Bools, Floats
from tidyval.core.corrections import corrects
from tidyval.numerics.additive.criteria import Derivatives, SmoothingCriterion
from tidyval.numerics.additive.penalised import PenalisedFit
from tidyval.numerics.decompositions import eigenpairs

_MOST_STEPS = 200
_LONGEST_STEP = 5
_HALVINGS_BEFORE_DESCENT = 3
_MOST_HALVINGS = 15
_TOLERANCE = 1e-7
_LEAST_OF_FORECAST = 0.2
_GCV_FEWEST_STEPS, _GCV_MOST_STEPS = 3, 400
_NEVER_CUT = 1e-12
_STRIDE, _MOST_STRIDES = 2, 5


def starting_weights(information: Floats, penalties: Floats, turn: Floats) -> Floats:
    """Weights at which a penalised coefficient has a little under half a degree of freedom.

    As in mgcv, that is judged by diagonals alone, in the columns from before the `turn`.
    """
    sizes, each = (turn @ information * turn).sum(axis=1), penalties @ turn.T**2
    touched = each > 1e-12 * each.max(axis=1, keepdims=True)
    weights: Floats = np.maximum(touched @ sizes, 1e-100) / each.sum(axis=1)
    some = touched.any(axis=0) & (sizes > 0)

    sizes, each = sizes[some], each[:, some]

    def share() -> float:
        shares = sizes / (sizes + weights.dot(each) + 1e-300)
        return float(shares.sum()) / len(shares) if len(shares) else 0.4

    while share() > 0.4:
        weights *= 10
    while share() < 0.4:
        weights /= 10
    return weights


class SmoothedFit(NamedTuple):
    fit: PenalisedFit
    weights: Floats
    score: float


class _Surface(NamedTuple):
    """A criterion, as a function of the logarithms of the `free` weights."""

    criterion: SmoothingCriterion
    penalties: Floats
    turn: Floats
    free: Bools

    def at(self, weights: Floats, near: Floats | None = None) -> SmoothedFit:
        fit = self.criterion.problem.solve(weights.dot(self.penalties), near)
        return SmoothedFit(fit, weights, self.criterion.score(fit))

    def moved(self, here: SmoothedFit, step: Floats) -> SmoothedFit:
        weights = here.weights.copy()
        weights[self.free] *= np.exp(step)
        return self.at(weights, here.fit.coefficients)

    def without_small_penalties(self, here: SmoothedFit) -> SmoothedFit:
        """The fit under what LAPACK's pivoted Cholesky factor keeps of the total penalty."""
        ridge = here.fit.ridge
        positive = ridge[ridge > 0]
        if positive.min() > _NEVER_CUT * positive.max():
            return here
        root, pivots, rank, _ = lapack.dpstrf(self.turn * ridge @ self.turn.T)
        if rank >= len(positive):
            return here
        kept = np.triu(root[:rank]) @ self.turn[pivots - 1]
        fit = self.criterion.problem.first_fit(ridge, kept.T @ kept)
        return SmoothedFit(fit, here.weights, self.criterion.score(fit))

    def derivatives(self, here: SmoothedFit) -> Derivatives:
        each = (here.weights[:, None] * self.penalties)[self.free]
        return self.criterion.derivatives(here.fit, each)

    def downhill(
        self,
        here: SmoothedFit,
        step: Floats,
        descent: Floats | None = None,
        least_gain: Callable[[Floats], float] = lambda step: 0,
    ) -> SmoothedFit:
        """Halve a step until it helps. A `descent` replaces one that is cut too far."""
        for halvings in range(_MOST_HALVINGS):
            is_descent = halvings >= _HALVINGS_BEFORE_DESCENT
            if halvings == _HALVINGS_BEFORE_DESCENT and descent is not None:
                step = descent
            there = self.moved(here, step)
            if here.score - there.score > (0 if is_descent else least_gain(step)):
                return there
            step = step / 2
        return here


def _capped(step: Floats) -> Floats:
    return step * (_LONGEST_STEP / max(_LONGEST_STEP, float(abs(step).max())))


def _gcv_search(surface: _Surface, here: SmoothedFit) -> SmoothedFit:
    """Newton's method where GCV is convex, and elsewhere the steepest descent (Wood 2004)."""
    for steps in range(1, _GCV_MOST_STEPS):
        slope, curvature = surface.derivatives(here)
        if not slope.any():
            return here
        values, vectors = eigenpairs(curvature)
        before, descent = here, -slope / abs(slope).max()
        if values[0] > 0:
            newton = _capped(-vectors @ (slope @ vectors / values))
            here = surface.downhill(here, newton, descent)
        else:
            here = surface.downhill(here, descent)
        is_flat = before.score - here.score <= _TOLERANCE * (1 + here.score)
        if here is before or (is_flat and steps >= _GCV_FEWEST_STEPS):
            break
    return _with_strides(surface, here, np.diag(-_STRIDE * np.sign(slope)))


def _with_strides(surface: _Surface, start: SmoothedFit, strides: Floats) -> SmoothedFit:
    """The best weight may be zero or infinite, so each strides on while that helps."""

    def strode(seen: Callable[[SmoothedFit], SmoothedFit]) -> SmoothedFit:
        here = seen(start)
        for stride in strides:
            for _ in range(_MOST_STRIDES):
                if not (there := seen(surface.moved(here, stride))).score < here.score:
                    break
                here = there
        return here

    is_cut = False

    def as_in_mgcv(here: SmoothedFit) -> SmoothedFit:
        nonlocal is_cut
        cut = surface.without_small_penalties(here)
        is_cut |= cut is not here
        return cut

    in_mgcv = strode(as_in_mgcv)
    whole = strode(lambda here: here) if is_cut else in_mgcv
    is_same = abs(whole.score - in_mgcv.score) <= _TOLERANCE * whole.score
    return whole if is_same or corrects("a GAM keeps its small penalties") else in_mgcv


def _newton_step(surface: _Surface, here: SmoothedFit, tolerance: float) -> SmoothedFit:
    """Negative curvature is mirrored, and the steepest descent is then tried too (Wood 2011)."""
    slope, curvature = surface.derivatives(here)
    going = abs(slope) > tolerance
    if not going.any():
        return here
    values, vectors = np.linalg.eigh(curvature[np.ix_(going, going)])
    sizes = np.maximum(abs(values), max(abs(values).max() * 1e-11, 1e-300))
    newton, descent = np.zeros(len(slope)), -slope / abs(slope).max()
    newton[going] = _capped(-vectors @ (slope[going] @ vectors / sizes))

    def least_gain(step: Floats) -> float:
        return -_LEAST_OF_FORECAST * float(step @ (slope + curvature @ step / 2))

    reached = [surface.downhill(here, newton, descent, least_gain)]
    if values[0] < 0:
        reached.append(surface.downhill(here, descent))
    return min(reached, key=lambda each: each.score)


def _newton_search(surface: _Surface, here: SmoothedFit) -> SmoothedFit:
    by = surface.criterion
    tolerance = _TOLERANCE * (1 + (by.method != "GCV.Cp") * by.rows / 10)
    for _ in range(_MOST_STEPS):
        before, here = here, _newton_step(surface, here, tolerance)
        if here is before:
            break
    return here


def smoothed(
    by: SmoothingCriterion, penalties: Floats, turn: Floats, start: Floats, free: Bools
) -> SmoothedFit:
    """Go downhill from the weights `start`, of which only the `free` move, to a local minimum.

    `turn` leads from mgcv's own columns to the problem's.
    """
    surface = _Surface(by, penalties, turn, free)
    here = surface.at(start)
    if not free.any():
        return here
    return (_gcv_search if by.is_gcv else _newton_search)(surface, here)

"""Penalised regression, with each penalty's weight chosen by Newton's method (Wood 2011).

The link is the distribution's canonical one, and the penalties are diagonal and do not overlap.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import FitError
from tidyval.numerics.log_odds import logistic

METHODS = ("GCV.Cp", "REML", "ML")
_MOST_STEPS = 200
_MOST_HALVINGS = 15
_MOST_DESCENTS = 15
_LONGEST_STEP = 5
_FARTHEST = 30


class _Canonical(NamedTuple):
    """The mean at a link; the variance at a mean, and its slope; an outcome's loss at a link."""

    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    loss: Callable[[Floats, Floats], Floats]


_DISTRIBUTIONS = {
    "binomial": _Canonical(
        lambda link: logistic(link.clip(-30, 30)),
        lambda mean: mean * (1 - mean),
        lambda mean: 1 - 2 * mean,
        lambda y, link: np.maximum(link, 0) + np.log1p(np.exp(-abs(link))) - y * link,
    ),
    "poisson": _Canonical(
        lambda link: np.exp(link.clip(-36, 300)),
        lambda mean: mean,
        np.ones_like,
        lambda y, link: np.exp(np.minimum(link, 300)) - y * link,
    ),
}


class PenalisedFit(NamedTuple):
    """The fit at one `ridge`. `inverse` is that of the `information` plus the ridge."""

    coefficients: Floats
    ridge: Floats
    information: Floats
    inverse: Floats
    log_determinant: float
    deviance: float
    link: Floats | None = None

    @property
    def edf(self) -> Floats:
        """Each coefficient's effective degrees of freedom."""
        return 1 - self.inverse.diagonal() * self.ridge


def _inverted(matrix: Floats) -> tuple[Floats, float]:
    """The inverse of a positive definite matrix, and the logarithm of its determinant."""
    if not len(matrix):
        return matrix, 0.0
    sizes = np.sqrt(np.maximum(matrix.diagonal(), 1e-300))
    for jitter in (0, 1e-13, 1e-10, 1e-7):
        root, failed = lapack.dpotrf(matrix / sizes / sizes[:, None] + jitter * np.eye(len(sizes)))
        if not failed and np.isfinite(root.diagonal()).all():
            half = lapack.dtrtri(root)[0] / sizes[:, None]
            return half @ half.T, 2 * float(np.log(root.diagonal() * sizes).sum())
    raise FitError("The values are too large or too small to fit. Rescale the columns.")


class PenalisedRegression:
    """`family` is "gaussian", "binomial" or "poisson"."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, offset: Floats, family: str) -> None:
        from scipy.special import xlogy

        self.x, self.y, self.weights, self.offset = x, y, weights, offset
        self.distribution = _DISTRIBUTIONS.get(family)
        if self.distribution is None:
            self.start_weights, self.start_values = weights, y - offset
        elif family == "binomial":
            mean = (weights * y + 0.5) / (weights + 1)
            self.start_weights = weights * mean * (1 - mean)
            self.start_values = np.log(mean / (1 - mean)) + (y - mean) / mean / (1 - mean) - offset
            self.least_loss = -float(weights @ (xlogy(y, y) + xlogy(1 - y, 1 - y)))
        else:
            self.start_weights = weights * (y + 0.1)
            self.start_values = np.log(y + 0.1) - 0.1 / (y + 0.1) - offset
            self.least_loss = float(weights @ (y - xlogy(y, y)))
        self.start_information = self._information(self.start_weights)
        self.start_moments = (self.start_weights * self.start_values) @ x

    def _information(self, weights: Floats) -> Floats:
        rows = self.x * np.sqrt(weights)[:, None]
        return rows.T @ rows

    def _deviance(self, link: Floats) -> float:
        if self.distribution is None:
            return float(self.weights @ (self.y - link) ** 2)
        return 2 * (float(self.weights @ self.distribution.loss(self.y, link)) - self.least_loss)

    def solve(self, ridge: Floats, start: Floats | None = None) -> PenalisedFit:
        """Newton's method, with a step halved until it helps."""
        if self.distribution is None or start is None:
            inverse, size = _inverted(self.start_information + np.diag(ridge))
            start = inverse @ self.start_moments
            if self.distribution is None:
                deviance = self._deviance(self.x @ start + self.offset)
                return PenalisedFit(start, ridge, self.start_information, inverse, size, deviance)
        at, link = start, self.x @ start + self.offset
        deviance = self._deviance(link)
        for _ in range(_MOST_STEPS):
            mean = self.distribution.mean(link)
            information = self._information(self.weights * self.distribution.variance(mean))
            inverse, size = _inverted(information + np.diag(ridge))
            slope = (self.weights * (self.y - mean)) @ self.x - ridge * at
            step, before = inverse @ slope, deviance + ridge @ at**2
            is_last = bool(step @ slope < 1e-11 * (before + 0.1))
            for _ in range(2 * _MOST_HALVINGS):
                link = self.x @ (at + step) + self.offset
                deviance = self._deviance(link)
                if is_last or deviance + ridge @ (at + step) ** 2 <= before:
                    break
                step = step / 2
            else:
                is_last = True
            at = at + step
            if is_last:
                break
        return PenalisedFit(at, ridge, information, inverse, size, deviance, link)

    def through_weights(self, fit: PenalisedFit, moves: Floats, middle: Floats) -> Floats:
        """How the trace of `middle` times the information changes as the coefficients move."""
        if self.distribution is None or fit.link is None:
            return np.zeros(moves.shape[1])
        mean = self.distribution.mean(fit.link)
        slopes = self.weights * self.distribution.variance(mean) * self.distribution.slope(mean)
        return np.asarray(slopes * np.einsum("ij,ij->i", self.x @ middle, self.x) @ self.x @ moves)


class _Local(NamedTuple):
    """A quantity, with its derivatives by the logarithms of the penalties' weights.

    The second derivatives hold the rows' weights fixed, which slows Newton's method only a little.
    """

    value: float
    slope: Floats
    curvature: Floats


class SmoothingCriterion(NamedTuple):
    """One of `METHODS`. A `gamma` above 1 makes each degree of freedom cost more."""

    method: str
    gamma: float
    rows: float

    def score(self, problem: PenalisedRegression, fit: PenalisedFit, each: Floats) -> _Local:
        """`each` has the part of the ridge from each penalty whose weight is free."""
        moves = -fit.inverse @ (each * fit.coefficients).T
        measure = self._prediction_error if self.method == "GCV.Cp" else self._likelihood
        return measure(problem, fit, each, moves)

    def _prediction_error(
        self, problem: PenalisedRegression, fit: PenalisedFit, each: Floats, moves: Floats
    ) -> _Local:
        """GCV where the scale is unknown, and otherwise UBRE."""
        pull, rows = fit.ridge * fit.coefficients, self.rows
        slope, mixed = -2 * pull @ moves, each * (fit.inverse @ pull) @ moves
        curvature = 2 * (moves.T @ fit.information @ moves + mixed + mixed.T) + np.diag(slope)
        shrunk = fit.inverse * fit.ridge @ fit.inverse
        spread = fit.inverse - shrunk
        df, df_slope = self.gamma * fit.edf.sum(), -self.gamma * each @ spread.diagonal()
        df_curvature = 2 * self.gamma * each @ (fit.inverse * spread) @ each.T + np.diag(df_slope)
        if problem.distribution is not None:
            df_slope += self.gamma * problem.through_weights(fit, moves, shrunk)
            value = (fit.deviance + 2 * df) / rows - 1
            return _Local(
                value, (slope + 2 * df_slope) / rows, (curvature + 2 * df_curvature) / rows
            )
        free = rows - df or 1e-8
        factor, rise, crossed = rows / free**2, 2 * fit.deviance / free, np.outer(slope, df_slope)
        curvature += 2 * (crossed + crossed.T) / free
        curvature += rise * (df_curvature + 3 * np.outer(df_slope, df_slope) / free)
        return _Local(factor * fit.deviance, factor * (slope + rise * df_slope), factor * curvature)

    def _likelihood(
        self, problem: PenalisedRegression, fit: PenalisedFit, each: Floats, moves: Floats
    ) -> _Local:
        """Minus the logarithm of the marginal likelihood, less that of the saturated model."""
        is_random, inverse, size = fit.ridge > 0, fit.inverse, fit.log_determinant
        fixed = int(np.count_nonzero(~is_random))
        if self.method == "ML":
            block, inverse, fixed = np.ix_(is_random, is_random), np.zeros_like(inverse), 0
            inverse[block], size = _inverted((fit.information + np.diag(fit.ridge))[block])
        traces = each @ inverse.diagonal()
        value = size - np.log(fit.ridge[is_random]).sum() - fixed * np.log(2 * np.pi / self.gamma)
        slope = traces - (each > 0).sum(axis=1) + problem.through_weights(fit, moves, inverse)
        curvature = np.diag(traces) - each @ inverse**2 @ each.T
        loss = max(fit.deviance + float(fit.ridge @ fit.coefficients**2), 1e-300)
        loss_slope = each @ fit.coefficients**2
        loss_curvature = np.diag(loss_slope) + 2 * (each * fit.coefficients) @ moves
        factor = 1 / self.gamma
        if problem.distribution is None:
            free = max(self.rows / self.gamma - fixed, 1e-8)
            factor = free / loss
            value += self.rows / self.gamma * np.log(2 * np.pi) - free * np.log(factor * self.gamma)
            value -= np.log(problem.weights[problem.weights > 0]).sum() / self.gamma
            loss_curvature -= np.outer(loss_slope / loss, loss_slope)
        value, slope = value + factor * loss, slope + factor * loss_slope
        return _Local(value / 2, slope / 2, (curvature + factor * loss_curvature) / 2)


def starting_weights(
    information: Floats, penalties: Floats, turns: Sequence[tuple[slice, Floats]]
) -> Floats:
    """Weights at which a penalised coefficient has a little under half a degree of freedom.

    As in mgcv, that is judged by diagonals alone, in the columns from before each smooth's turn.
    """
    sizes, each = information.diagonal().copy(), penalties.copy()
    for span, turn in turns:
        sizes[span] = (turn @ information[span, span] * turn).sum(axis=1)
        each[:, span] = penalties[:, span] @ turn.T**2
    touched = each > 1e-12 * each.max(axis=1, keepdims=True)
    weights: Floats = np.maximum(touched @ sizes, 1e-100) / each.sum(axis=1)
    some = touched.any(axis=0) & (sizes > 0)

    def share() -> float:
        return (
            float(np.mean((sizes / (sizes + weights @ each + 1e-300))[some])) if some.any() else 0.4
        )

    while share() > 0.4:
        weights *= 10
    while share() < 0.4:
        weights /= 10
    return weights


class SmoothedFit(NamedTuple):
    fit: PenalisedFit
    weights: Floats
    score: float


def _direction(score: _Local, descends: bool) -> Floats:
    """Newton's step. Where the criterion is not convex, the steepest descent or a mirrored step."""
    values, vectors = np.linalg.eigh(score.curvature)
    if descends and values[0] <= 0:
        return np.asarray(-score.slope / abs(score.slope).max())
    sizes = np.maximum(abs(values), max(abs(values).max() * 1e-11, 1e-300))
    step: Floats = -vectors @ (score.slope @ vectors / sizes)
    return step * min(1, _LONGEST_STEP / abs(step).max())


def smoothed(
    problem: PenalisedRegression,
    penalties: Floats,
    start: Floats,
    free: Bools,
    by: SmoothingCriterion,
) -> SmoothedFit:
    """Go downhill from the weights `start`, of which only the `free` move, to a local minimum."""

    def attempt(weights: Floats, near: PenalisedFit | None) -> tuple[PenalisedFit, _Local]:
        fit = problem.solve(weights @ penalties, None if near is None else near.coefficients)
        return fit, by.score(problem, fit, (weights[:, None] * penalties)[free])

    weights, moved = start, np.zeros(np.count_nonzero(free))
    fit, score = attempt(weights, None)
    is_gcv = problem.distribution is None and by.method == "GCV.Cp"
    for steps in range(_MOST_STEPS):
        size = score.value if is_gcv else 1 + (by.method != "GCV.Cp") * by.rows / 10
        going = (abs(score.slope) > 1e-7 * size) & (moved * np.sign(-score.slope) < _FARTHEST)
        if not going.any():
            break
        step = np.zeros(len(going))
        part = _Local(score.value, score.slope[going], score.curvature[np.ix_(going, going)])
        # mgcv's search for GCV starts this way, but steepest descent crawls once it is near.
        step[going] = _direction(part, is_gcv and steps < _MOST_DESCENTS)
        for halvings in range(_MOST_HALVINGS):
            if halvings == 4:
                step = -score.slope / abs(score.slope).max()
            tried = weights.copy()
            tried[free] *= np.exp(step)
            other, other_score = attempt(tried, fit)
            if other_score.value < score.value:
                break
            step /= 2
        else:
            break
        weights, fit, score, moved = tried, other, other_score, moved + step
    return SmoothedFit(fit, weights, score.value)

"""What chooses the weights of a model's penalties, with its derivatives (Wood 2008, 2011)."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.numerics.additive.penalised import PenalisedFit, PenalisedRegression, inverted

METHODS = ("GCV.Cp", "REML", "ML")


class Derivatives(NamedTuple):
    """A quantity's derivatives by the logarithms of the penalties' weights."""

    slope: Floats
    curvature: Floats


class _Motion:
    """How a fit changes with the logarithms of the weights.

    `each` has the part of the ridge from each penalty, and `moves` a column of the coefficients'
    slopes for each. `changes` has the slopes of the information plus the ridge.
    """

    def __init__(self, problem: PenalisedRegression, fit: PenalisedFit, each: Floats) -> None:
        self.x, self.fit, self.each = problem.x, fit, each
        self.moves: Floats = -fit.inverse.dot((each * fit.coefficients).T)
        count, width = each.shape
        self.changes = np.zeros((count, width, width))
        self.changes.reshape(count, -1)[:, :: width + 1] = each
        self.links: Floats | None = None
        if (family := problem.distribution) is not None and fit.link is not None:
            mean = family.mean(fit.link)
            variance, slope = family.variance(mean), family.slope(mean)
            self.weight_slopes = problem.weights * variance * slope
            self.weight_bends = problem.weights * variance * (slope**2 + family.bend * variance)
            self.links = self.x @ self.moves
            for change, link in zip(self.changes, self.links.T, strict=True):
                change += self.x.T * (self.weight_slopes * link) @ self.x

    def of_sum(self, factors: Floats) -> Derivatives:
        """Those of the coefficients times fixed `factors`."""
        slope, back = factors.dot(self.moves), self.fit.inverse.dot(factors)
        mixed = (self.each * back).dot(self.moves)
        curvature = np.diag(slope) - mixed - mixed.T
        if self.links is not None:
            curvature -= self.links.T * (self.weight_slopes * (self.x @ back)) @ self.links
        return Derivatives(slope, curvature)

    def of_trace(self, middle: Floats) -> Derivatives:
        """Those of the trace of a fixed `middle` times the information plus the ridge."""
        slope = self.each.dot(middle.diagonal())
        if self.links is None:
            return Derivatives(slope, np.diag(slope))
        leverages = np.einsum("ij,ij->i", self.x @ middle, self.x)
        through = self.of_sum(self.weight_slopes * leverages @ self.x)
        direct = self.links.T * (self.weight_bends * leverages) @ self.links
        return Derivatives(slope + through.slope, np.diag(slope) + through.curvature + direct)


def _traces(left: Floats, right: Floats) -> Floats:
    """The trace of each matrix on the left times the transpose of each on the right."""
    traces: Floats = left.reshape(len(left), -1).dot(right.reshape(len(right), -1).T)
    return traces


def _deviance_derivatives(motion: _Motion) -> Derivatives:
    fit, moves = motion.fit, motion.moves
    slope, curvature = motion.of_sum(-2 * fit.ridge * fit.coefficients)
    return Derivatives(slope, curvature + 2 * moves.T.dot(fit.information).dot(moves))


def _edf_derivatives(motion: _Motion) -> Derivatives:
    inverse, each = motion.fit.inverse, motion.each
    shrunk = (inverse * motion.fit.ridge).dot(inverse)
    slope, curvature = motion.of_trace(shrunk)
    own, turned = each.dot(inverse.diagonal()), inverse @ motion.changes
    mixed = np.vecdot(turned, inverse).dot(each.T)
    curvature += mixed + mixed.T - np.diag(own) - 2 * _traces(turned, motion.changes @ shrunk)
    return Derivatives(slope - own, curvature)


class SmoothingCriterion(NamedTuple):
    """One of `METHODS`. A `gamma` above 1 makes each degree of freedom cost more.

    "GCV.Cp" is GCV where the scale is unknown, and otherwise UBRE. The others are minus the
    logarithm of the marginal likelihood, less that of the saturated model.
    """

    problem: PenalisedRegression
    method: str
    gamma: float
    rows: float

    @property
    def is_gcv(self) -> bool:
        return self.method == "GCV.Cp" and self.problem.distribution is None

    def score(self, fit: PenalisedFit) -> float:
        if self.is_gcv:
            return self.rows * fit.deviance / self._left_over(fit) ** 2
        if self.method == "GCV.Cp":
            return (fit.deviance + 2 * self.gamma * fit.total_edf) / self.rows - 1
        _, size, fixed = self._integrated(fit)
        value = size - np.log(fit.ridge[fit.ridge > 0]).sum()
        value -= fixed * np.log(2 * np.pi / self.gamma)
        loss, precision = self._loss_and_precision(fit, fixed)
        if self.problem.distribution is None:
            weights = self.problem.weights
            value += (
                self.rows * np.log(2 * np.pi) - np.log(weights[weights > 0]).sum()
            ) / self.gamma
            value -= precision * loss * np.log(precision * self.gamma)
        return float(value + precision * loss) / 2

    def derivatives(self, fit: PenalisedFit, each: Floats) -> Derivatives:
        """`each` has the part of the ridge from each penalty whose weight is free."""
        motion = _Motion(self.problem, fit, each)
        return (self._of_prediction if self.method == "GCV.Cp" else self._of_likelihood)(motion)

    def _left_over(self, fit: PenalisedFit) -> float:
        return self.rows - self.gamma * fit.total_edf or 1e-8

    def _of_prediction(self, motion: _Motion) -> Derivatives:
        (slope, curvature), edf = _deviance_derivatives(motion), _edf_derivatives(motion)
        df_slope, df_curvature = self.gamma * edf.slope, self.gamma * edf.curvature
        factor, rise = 1 / self.rows, 2.0
        if self.is_gcv:
            free, crossed = self._left_over(motion.fit), slope[:, None] * df_slope
            factor, rise = self.rows / free**2, 2 * motion.fit.deviance / free
            curvature += (crossed + crossed.T) * (2 / free)
            df_curvature += df_slope[:, None] * df_slope * (3 / free)
        return Derivatives(
            factor * (slope + rise * df_slope), factor * (curvature + rise * df_curvature)
        )

    def _integrated(self, fit: PenalisedFit) -> tuple[Floats, float, int]:
        """For the coefficients that are integrated out: the inverse of their information, the
        logarithm of its determinant, and how many have no penalty."""
        is_random = fit.ridge > 0
        if self.method == "REML":
            return fit.inverse, fit.log_determinant, int(np.count_nonzero(~is_random))
        block, inverse = np.ix_(is_random, is_random), np.zeros_like(fit.inverse)
        inverse[block], size = inverted((fit.information + np.diag(fit.ridge))[block])
        return inverse, size, 0

    def _loss_and_precision(self, fit: PenalisedFit, fixed: int) -> tuple[float, float]:
        loss = max(fit.deviance + float(fit.ridge @ fit.coefficients**2), 1e-300)
        if self.problem.distribution is not None:
            return loss, 1 / self.gamma
        return loss, max(self.rows / self.gamma - fixed, 1e-8) / loss

    def _of_likelihood(self, motion: _Motion) -> Derivatives:
        fit, each = motion.fit, motion.each
        inverse, _, fixed = self._integrated(fit)
        slope, curvature = motion.of_trace(inverse)
        curvature -= _traces(inverse @ motion.changes, motion.changes @ inverse)
        loss, precision = self._loss_and_precision(fit, fixed)
        loss_slope = each @ fit.coefficients**2
        loss_curvature = np.diag(loss_slope) + 2 * (each * fit.coefficients) @ motion.moves
        if self.problem.distribution is None:
            loss_curvature -= np.outer(loss_slope / loss, loss_slope)
        slope += precision * loss_slope - (each > 0).sum(axis=1)
        return Derivatives(slope / 2, (curvature + precision * loss_curvature) / 2)

"""Penalised regression at given weights of the penalties.

The link is the distribution's canonical one, and the penalties are diagonal and do not overlap.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError
from tidyval.numerics.decompositions import OUT_OF_RANGE
from tidyval.numerics.log_odds import logistic

_MOST_STEPS = 200
_MOST_HALVINGS = 30


class _Canonical(NamedTuple):
    """The mean at a link; the variance at a mean, and its slope; an outcome's loss at a link.

    `bend` is the variance's second derivative, which is constant.
    """

    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    loss: Callable[[Floats, Floats], Floats]
    bend: float


_DISTRIBUTIONS = {
    "binomial": _Canonical(
        lambda link: logistic(link.clip(-30, 30)),
        lambda mean: mean * (1 - mean),
        lambda mean: 1 - 2 * mean,
        lambda y, link: np.maximum(link, 0) + np.log1p(np.exp(-abs(link))) - y * link,
        -2,
    ),
    "poisson": _Canonical(
        lambda link: np.exp(link.clip(-36, 300)),
        lambda mean: mean,
        np.ones_like,
        lambda y, link: np.exp(np.minimum(link, 300)) - y * link,
        0,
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
        return np.asarray(np.einsum("ij,ij->i", self.inverse, self.information))

    @property
    def total_edf(self) -> float:
        return float(np.vdot(self.inverse, self.information))


def inverted(matrix: Floats) -> tuple[Floats, float]:
    """The inverse of a positive definite matrix, and the logarithm of its determinant."""
    if not len(matrix):
        return matrix, 0.0
    for jitter in (0, 1e-13, 1e-10, 1e-7):
        raised = np.diag(jitter * np.maximum(matrix.diagonal(), 1e-300)) if jitter else None
        root, failed = lapack.dpotrf(matrix if raised is None else matrix + raised)
        if not failed and math.isfinite(size := np.add.reduce(np.log(root.diagonal()))):
            half = lapack.dtrtri(root)[0]
            return half.dot(half.T), 2 * float(size)
    raise FitError(OUT_OF_RANGE)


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
            return float(self.weights.dot(np.square(self.y - link)))
        return 2 * (float(self.weights @ self.distribution.loss(self.y, link)) - self.least_loss)

    def first_fit(self, ridge: Floats, penalty: Floats) -> PenalisedFit:
        """Least squares under a `penalty` matrix, which for a Gaussian outcome is the whole fit."""
        inverse, size = inverted(self.start_information + penalty)
        found = inverse.dot(self.start_moments)
        deviance = self._deviance(self.x.dot(found) + self.offset)
        return PenalisedFit(found, ridge, self.start_information, inverse, size, deviance)

    def solve(self, ridge: Floats, start: Floats | None = None) -> PenalisedFit:
        """Newton's method, with a step halved until it helps."""
        if self.distribution is None or start is None:
            first = self.first_fit(ridge, np.diag(ridge))
            if self.distribution is None:
                return first
            start = first.coefficients
        at, link = start, self.x @ start + self.offset
        deviance = self._deviance(link)
        for _ in range(_MOST_STEPS):
            mean = self.distribution.mean(link)
            information = self._information(self.weights * self.distribution.variance(mean))
            inverse, size = inverted(information + np.diag(ridge))
            slope = (self.weights * (self.y - mean)) @ self.x - ridge * at
            step, before = inverse @ slope, deviance + ridge @ at**2
            is_last = bool(step @ slope < 1e-11 * (before + 0.1))
            for _ in range(_MOST_HALVINGS):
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

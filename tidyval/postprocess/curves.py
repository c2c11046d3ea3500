"""Curves of an outcome against one score: straight, smooth or monotone."""

from typing import Protocol

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import warn
from tidyval.core.frozen import frozen
from tidyval.core.threads import limit_blas
from tidyval.numerics.additive import splines
from tidyval.numerics.log_odds import logistic

SPLINE_SIZE = 10
"""The number of basis functions, as in mgcv's `s(x)`."""

_LARGEST_LOGIT = 30.0


class Curve(Protocol):
    def __call__(self, x: Floats) -> Floats: ...


@frozen
class Isotonic:
    """A rising broken line, level beyond its ends."""

    x: Floats
    y: Floats

    def __call__(self, x: Floats) -> Floats:
        return np.where(np.isnan(x), np.nan, np.interp(x, self.x, self.y))


def fit_isotonic(x: Floats, y: Floats, weights: Floats) -> Isotonic:
    """As in probably, each step starts at the highest score of the rows that were pooled for it."""
    from scipy.optimize import isotonic_regression

    order = np.argsort(x)
    x, y, weights = x[order], y[order], weights[order]
    starts = np.flatnonzero(np.append(True, x[1:] > x[:-1]))
    totals = np.add.reduceat(weights, starts)
    sums = np.add.reduceat(weights * y, starts)
    levels = isotonic_regression(sums / totals, weights=totals).x
    # A pool also ends early, wherever its rows so far have its mean.
    is_end = np.append(levels[1:] > levels[:-1], True)
    is_end |= abs((sums - levels * totals).cumsum()) <= 1e-14 * abs(sums).sum()
    knots, heights = x[starts[is_end]], levels[is_end]
    rises = np.flatnonzero(np.append(True, heights[1:] > heights[:-1]))
    knots, heights = knots[rises], heights[rises]
    corners = np.column_stack([np.nextafter(knots, -np.inf), knots]).ravel()
    return Isotonic(corners[1:], heights.repeat(2)[:-1])


@frozen
class _Basis:
    """An intercept and the standardised score, then natural splines with `values` at `knots`."""

    centre: float
    scale: float
    knots: Floats | None = None
    values: Floats | None = None

    def __call__(self, x: Floats, mixture: Floats) -> Floats:
        """The basis times `mixture`, which is a vector or a matrix of coefficients."""
        z = (x - self.centre) / self.scale
        mixed: Floats = mixture[0] + np.multiply.outer(z, mixture[1])
        if self.knots is not None and self.values is not None:
            mixed += splines.natural_interpolant(self.knots, self.values @ mixture[2:], z)
        return mixed


def _logistic(link: Floats) -> Floats:
    return logistic(link.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT))


@frozen
class Regression:
    """A line or a penalised spline; for a `binary` outcome, on the scale of log odds."""

    basis: _Basis
    coefficients: Floats
    covariance: Floats
    binary: bool

    def __call__(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            link = self.basis(x, self.coefficients)
        return _logistic(link) if self.binary else link

    def band(self, x: Floats, errors: float) -> tuple[Floats, Floats]:
        """A binary curve, less and plus that many standard errors of its log odds."""
        rows = self.basis(x, np.eye(len(self.coefficients)))
        margin = errors * np.sqrt(abs((rows @ self.covariance * rows).sum(axis=1)))
        link = rows @ self.coefficients
        return _logistic(link - margin), _logistic(link + margin)


@limit_blas(1)
def fit_regression(x: Floats, y: Floats, weights: Floats, binary: bool, smooth: bool) -> Regression:
    """R's `glm(y ~ x)`, or if `smooth` mgcv's `gam(y ~ s(x))`. A weight counts as so many rows."""
    from tidyval.numerics.additive import criteria, penalised, searches

    # Dividing by the range first keeps the squares of tiny scores from vanishing.
    span = np.ptp(x)
    basis = _Basis(float(x.mean()), float((x / span).std() * span) if span else np.inf)
    z = (x[:, None] - basis.centre) / basis.scale
    columns, roughness, turn, places = z, np.zeros(1), np.eye(2), [0, 1]
    if smooth and len(distinct := splines.distinct_rows(z)) < SPLINE_SIZE:
        warn(f"A spline needs {SPLINE_SIZE} distinct predictions, so `smooth=False` is used.")
    elif smooth:
        spline, columns = splines.as_smooth(splines.thin_plate(z, distinct, SPLINE_SIZE), True)
        knots = spline.basis.knots * spline.basis.scale + spline.basis.shift
        # Knots that all but coincide would make the interpolation unstable.
        knots = knots[np.unique(knots.round(7), return_index=True)[1]]
        basis = _Basis(basis.centre, basis.scale, knots[:, 0], spline.basis(knots))
        roughness, turn = spline.roughness, np.eye(len(spline.roughness) + 1)
        turn[1:, 1:] = spline.rotation
        places = [0, *range(2, len(roughness) + 2)]
    matrix = np.column_stack([np.ones(len(x)), columns])
    family = "binomial" if binary else "gaussian"
    problem = penalised.PenalisedRegression(matrix, y, weights, np.zeros(len(x)), family)
    if roughness.any():
        penalty = np.append(0, roughness)[None]
        start = searches.starting_weights(problem.start_information, penalty, turn)
        criterion = criteria.SmoothingCriterion(problem, "GCV.Cp", 1, float(weights.sum()))
        fit = searches.smoothed(criterion, penalty, turn, start, np.ones(1, np.bool_)).fit
    else:
        fit = problem.solve(np.full(2, 1e-12))
    if binary and fit.deviance < 1e-3:
        warn(
            "The predictions separate the classes of the calibration rows perfectly, so the "
            "calibrated probabilities are all near 0 or 1. Calibrate on more rows."
        )
    # A spline has its own straight part, so the basis's line gets no weight.
    placed = np.eye(places[-1] + 1)[:, places]
    return Regression(basis, placed @ fit.coefficients, placed @ fit.inverse @ placed.T, binary)

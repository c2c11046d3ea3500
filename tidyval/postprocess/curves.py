"""Curves of an outcome against one score: straight, smooth or monotone."""

from typing import NamedTuple, Protocol

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import warn
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic

SPLINE_SIZE = 10
"""The number of basis functions, as in mgcv's `s(x)`."""

# mgcv also thins the knots past this many, though at random.
_MOST_KNOTS = 2000
_THINNED_KNOTS = 400
_MOST_STEPS = 50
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
            from scipy.interpolate import CubicSpline

            spline = CubicSpline(self.knots, self.values @ mixture[2:], bc_type="natural")
            inside = z.clip(self.knots[0], self.knots[-1])
            mixed += spline(inside)
            beyond = np.flatnonzero(z != inside)
            mixed[beyond] += (spline(inside[beyond], 1).T * (z - inside)[beyond]).T
        return mixed


def _thin_plate(distinct: Floats) -> tuple[Floats, Floats]:
    """Knots, and the smoothest splines on them, scaled so that roughness is the sum of squares."""
    from scipy.sparse.linalg import eigsh

    # Knots that all but coincide would make the interpolation unstable.
    knots = distinct[np.unique(distinct.round(7), return_index=True)[1]]
    if len(knots) > _MOST_KNOTS:
        knots = knots[np.linspace(0, len(knots) - 1, _THINNED_KNOTS).astype(np.int64)]
    gaps = abs(knots[:, None] - knots)
    energy = gaps * gaps * gaps
    if len(knots) > 10 * SPLINE_SIZE:
        sizes, vectors = eigsh(energy, SPLINE_SIZE, v0=np.cos(np.arange(len(knots))))
    else:
        sizes, vectors = np.linalg.eigh(energy)
    top = np.argsort(-abs(sizes))[:SPLINE_SIZE]
    sizes, vectors = sizes[top], vectors[:, top]
    line = np.column_stack([np.ones(len(knots)), knots])
    free = np.linalg.qr(vectors.T @ line, mode="complete").Q[:, 2:]
    roughness, turn = np.linalg.eigh(free.T * sizes @ free)
    kept = roughness > roughness.max(initial=0) * 1e-14
    return knots, vectors * sizes @ free @ turn[:, kept] / np.sqrt(roughness[kept])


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


class _Fit(NamedTuple):
    coefficients: Floats
    covariance: Floats
    deviance: float
    degrees: float


class _CurveBasis(NamedTuple):
    """`columns` has a row for each basis function."""

    columns: Floats
    y: Floats
    weights: Floats
    binary: bool

    def deviance(self, link: Floats) -> float:
        if not self.binary:
            return float(self.weights @ (self.y - link) ** 2)
        softplus = np.maximum(link, 0) + np.log1p(np.exp(-abs(link)))
        return 2 * float(self.weights @ (softplus - self.y * link))

    def solve(self, penalty: float, start: Floats) -> _Fit:
        """Newton's method, with a step halved until it helps."""
        ridge = np.where(np.arange(len(start)) < 2, 1e-12, penalty)
        at, link = start, start @ self.columns
        deviance = self.deviance(link)
        for _ in range(_MOST_STEPS):
            mean = _logistic(link) if self.binary else link
            spread = self.weights * mean * (1 - mean) if self.binary else self.weights
            information = self.columns * spread @ self.columns.T
            covariance = np.linalg.inv(information + np.diag(ridge))
            slope = self.columns @ (self.weights * (self.y - mean)) - ridge * at
            step, before = covariance @ slope, deviance + ridge @ at**2
            is_last = not self.binary or step @ slope < 1e-11 * (before + 0.1)
            for _ in range(_MOST_STEPS):
                link = (at + step) @ self.columns
                deviance = self.deviance(link)
                if is_last or deviance + ridge @ (at + step) ** 2 <= before:
                    break
                step = step / 2
            at = at + step
            if is_last:
                break
        return _Fit(at, covariance, deviance, float((covariance * information).sum()))

    def risk(self, fit: _Fit) -> float:
        """What mgcv minimises by default: UBRE for a binary outcome, and otherwise GCV."""
        if self.binary:
            return fit.deviance + 2 * fit.degrees
        return fit.deviance / max(float(self.weights.sum()) - fit.degrees, 1e-8) ** 2

    def smoothed(self) -> _Fit:
        """Go downhill in risk from a gentle curve. Like mgcv, this finds a local minimum."""
        from scipy.optimize import minimize_scalar

        fits: dict[float, _Fit] = {}

        def risk_at(log_penalty: float) -> float:
            nearest = min(fits, key=lambda tried: abs(tried - log_penalty), default=None)
            start = np.zeros(len(self.columns)) if nearest is None else fits[nearest].coefficients
            fits[log_penalty] = self.solve(np.exp(log_penalty), start)
            return self.risk(fits[log_penalty])

        # The start gives about three degrees of freedom. A binary row carries less information.
        start = np.log(self.weights.sum() * (0.2 if self.binary else 1)) - 1
        grid, at = start + np.array([*range(-14, 4), 5, 8, 15]), 14
        risks = {at: risk_at(grid[at])}
        while True:
            near = [each for each in (at, at - 1, at + 1) if 0 <= each < len(grid)]
            risks |= {each: risk_at(grid[each]) for each in near if each not in risks}
            if (best := min(near, key=risks.__getitem__)) == at:
                break
            at = best
        if len(near) == 3:
            bounds = grid[at - 1], grid[at + 1]
            minimize_scalar(risk_at, bounds=bounds, method="bounded", options={"xatol": 1e-3})
        return min(fits.values(), key=self.risk)


def fit_regression(x: Floats, y: Floats, weights: Floats, binary: bool, smooth: bool) -> Regression:
    """R's `glm(y ~ x)`, or if `smooth` mgcv's `gam(y ~ s(x))`."""
    # Dividing by the range first keeps the squares of tiny scores from vanishing.
    span = np.ptp(x)
    basis, size = _Basis(float(x.mean()), float((x / span).std() * span) if span else np.inf), 2
    if smooth and len(distinct := np.unique(x)) < SPLINE_SIZE:
        warn(f"A spline needs {SPLINE_SIZE} distinct predictions, so `smooth=False` is used.")
    elif smooth:
        knots, values = _thin_plate((distinct - basis.centre) / basis.scale)
        basis, size = _Basis(basis.centre, basis.scale, knots, values), 2 + values.shape[1]
    problem = _CurveBasis(np.ascontiguousarray(basis(x, np.eye(size)).T), y, weights, binary)
    fit = problem.smoothed() if size > 2 else problem.solve(0, np.zeros(2))
    if binary and fit.deviance < 1e-3:
        warn(
            "The predictions separate the classes of the calibration rows perfectly, so the "
            "calibrated probabilities are all near 0 or 1. Calibrate on more rows."
        )
    return Regression(basis, fit.coefficients, fit.covariance, binary)

"""Nonlinear least squares by Gauss-Newton steps, as Bates and Watts (1988) describe it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError

_NUDGE = float(np.sqrt(np.finfo(np.float64).eps))
_ALIASED = 1e-7


class Limits(NamedTuple):
    """The search ends once the relative offset is within `tolerance`.

    `scale` is added to the residuals' spread there, so that an exact fit can converge.
    """

    iterations: int = 50
    tolerance: float = 1e-5
    least_step: float = 1 / 1024
    scale: float = 0.0


class Search(NamedTuple):
    """Each row of `path` has a sum of squares, a relative offset and the parameters.

    `triangle` is R of the last Jacobian's QR. `failure` is empty if the search converged.
    """

    path: Floats
    triangle: Floats
    failure: str

    @property
    def point(self) -> Floats:
        return self.path[-1, 2:]

    @property
    def deviance(self) -> float:
        return float(self.path[-1, 0])


def _linearised(curve: Callable[[Floats], Floats], point: Floats, at: Floats, y: Floats) -> Floats:
    """R of the QR of the forward differences, with the residuals as a last column."""
    from scipy.linalg.lapack import dgeqrf

    table = np.empty((len(y), len(point) + 1), order="F")
    for place, value in enumerate(point):
        moved, nudge = point.copy(), _NUDGE * (abs(value) or 1)
        moved[place] += nudge
        table[:, place] = (curve(moved) - at) / nudge
    table[:, -1] = y - at
    if not np.isfinite(table).all():
        raise FitError("The model gives a missing or infinite value. Try other `start` values.")
    triangle: Floats = dgeqrf(table, overwrite_a=True)[0][: len(point) + 1].copy()
    for place in range(len(point)):
        triangle[place + 1 :, place] = 0
    squares = triangle * triangle
    if (squares.diagonal() <= _ALIASED**2 * squares.sum(axis=0))[:-1].any():
        raise FitError(
            "The gradient is singular: some parameter has no effect of its own here. Try other "
            "`start` values, or drop a parameter."
        )
    return triangle


def gauss_newton(
    curve: Callable[[Floats], Floats], y: Floats, start: Floats, limits: Limits
) -> Search:
    """Bring `curve` near `y`. A step is halved until it does no harm, and then doubles again."""
    from scipy.linalg.lapack import dtrtrs

    point, path, share = start, [], 1.0
    with np.errstate(all="ignore"):
        at = curve(point)
        deviance, failure = np.square(y - at).sum(), ""
        while True:
            factor = _linearised(curve, point, at, y)
            triangle, effects = factor[:-1, :-1], factor[:-1, -1]
            spread = (len(y) - len(point)) * limits.scale**2 + factor[-1, -1] ** 2
            path.append([deviance, np.sqrt(effects @ effects / spread), *point])
            if len(path) > limits.iterations:
                failure = f"it took more than {limits.iterations} iterations"
            if failure or path[-1][1] <= limits.tolerance:
                break
            step = dtrtrs(triangle, effects)[0]
            while share >= limits.least_step:
                at = curve(trial := point + share * step)
                if (reached := np.square(y - at).sum()) <= deviance:
                    break
                share /= 2
            else:
                failure = f"no step of {limits.least_step:g} or more improved the fit"
                break
            point, deviance, share = trial, reached, min(2 * share, 1)
    return Search(np.array(path), triangle, failure)

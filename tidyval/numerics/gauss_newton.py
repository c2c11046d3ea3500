"""Nonlinear least squares by Gauss-Newton steps, as Bates and Watts (1988) describe it."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError

_NUDGE = float(np.sqrt(np.finfo(np.float64).eps))
_ALIASED = 1e-7


class Model(Protocol):
    """The values of a curve at the rows, for a `point` of parameters.

    `moved` says that only this parameter differs from those of the last call without it.
    """

    def __call__(self, point: Floats, moved: int | None = None) -> Floats: ...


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


def _differentiate(curve: Model, point: Floats, at: Floats, table: Floats) -> None:
    """Put each parameter's forward differences in a row of `table`, above the residuals."""
    moved = point.copy()
    for place, value in enumerate(point.tolist()):
        nudge, row = _NUDGE * (abs(value) or 1), table[place]
        moved[place] = value + nudge
        np.subtract(curve(moved, place), at, row)
        row /= nudge
        moved[place] = value
    if np.count_nonzero(np.isfinite(table)) < table.size:
        raise FitError("The model gives a missing or infinite value. Try other `start` values.")


def _check_rank(columns: list[list[float]]) -> None:
    for place, column in enumerate(columns):
        if not abs(column[place]) > _ALIASED * math.hypot(*column[: place + 1]):
            raise FitError(
                "The gradient is singular: some parameter has no effect of its own here. Try "
                "other `start` values, or drop a parameter."
            )


def gauss_newton(curve: Model, y: Floats, start: Floats, limits: Limits) -> Search:
    """Bring `curve` near `y`. A step is halved until it does no harm, and then doubles again."""
    from scipy.linalg.lapack import dgeqrf, dtrtrs

    point, path, share, failure = start, [], 1.0, ""
    table = np.empty((len(point) + 1, len(y)))
    errors, least_spread = table[-1], math.sqrt(len(y) - len(point)) * limits.scale
    with np.errstate(all="ignore"):
        at = curve(point)
        deviance = np.subtract(y, at, errors).dot(errors)
        while True:
            _differentiate(curve, point, at, table)
            # R is the upper triangle of the first rows, with the residuals' column last.
            factor = dgeqrf(table.T, overwrite_a=True)[0]
            *columns, (*effects, beyond) = factor[: len(table)].T.tolist()
            _check_rank(columns)
            offset = math.hypot(*effects) / np.float64(math.hypot(least_spread, beyond))
            path.append([deviance, offset, *point.tolist()])
            if len(path) > limits.iterations:
                failure = f"it took more than {limits.iterations} iterations"
            if failure or offset <= limits.tolerance:
                break
            step = dtrtrs(factor[:, :-1], effects)[0]
            while share >= limits.least_step:
                at = curve(trial := point + share * step)
                if (reached := np.subtract(y, at, errors).dot(errors)) <= deviance:
                    break
                share /= 2
            else:
                failure = f"no step of {limits.least_step:g} or more improved the fit"
                break
            point, deviance, share = trial, reached, min(2 * share, 1)
    return Search(np.array(path), np.triu(factor[: len(point), :-1]), failure)

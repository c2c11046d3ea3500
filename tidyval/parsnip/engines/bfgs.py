"""Nash's (1990) variable metric method, with the constants that R's `optim` gives it."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError

Objective: TypeAlias = Callable[[Floats], tuple[float, Callable[[], Floats]]]
"""Gives the loss at a point, and a way to get the gradient there, which is often not needed."""

_SHRINKAGE = 0.2
_SUFFICIENT_DECREASE = 1e-4


class Minimum(NamedTuple):
    point: Floats
    loss: float
    converged: bool


def minimise(
    objective: Objective, point: Floats, iterations: int, abstol: float, reltol: float
) -> Minimum:
    """Stop once even steepest descent gains less than `reltol`, or the loss is below `abstol`."""
    with np.errstate(all="ignore"):
        loss, differentiate = objective(point)
        slope = differentiate()
        if not np.isfinite(loss + slope @ slope):
            raise FitError("The loss is too large to compute. Rescale the data.")
        inverse, updates, done = np.eye(len(point)), 0, 1
        while done < iterations:
            direction = -(inverse @ slope)
            found = _backtrack(objective, point, loss, direction, float(direction @ slope))
            has_gained = False
            if found is not None:
                step, lower, differentiate = found
                has_gained = lower > abstol and loss - lower > reltol * (abs(loss) + reltol)
                point, loss = point + step, lower
            if has_gained:
                earlier, slope, done = slope, differentiate(), done + 1
                is_curved = _update(inverse, step, slope - earlier)
                updates += 1
                if is_curved and updates <= 2 * len(point):
                    continue
            elif not updates:
                return Minimum(point, loss, True)
            inverse, updates = np.eye(len(point)), 0
    return Minimum(point, loss, False)


def _backtrack(
    objective: Objective, point: Floats, loss: float, direction: Floats, descent: float
) -> tuple[Floats, float, Callable[[], Floats]] | None:
    """The first step that lowers the loss enough, unless it would be too short to notice."""
    length, here = 1.0, 10 + point
    while -np.inf < descent < 0 and (10 + (there := point + length * direction) != here).any():
        lower, differentiate = objective(there)
        if lower <= loss + descent * length * _SUFFICIENT_DECREASE:
            return length * direction, lower, differentiate
        length *= _SHRINKAGE
    return None


def _update(inverse: Floats, step: Floats, change: Floats) -> bool:
    """Apply the BFGS update to the inverse Hessian, if it would stay positive definite."""
    curvature = step @ change
    if not curvature > 0:
        return False
    moved = inverse @ change
    other = ((1 + moved @ change / curvature) / 2 * step - moved) / curvature
    inverse += np.array([step, other]).T @ np.array([other, step])
    return True

"""Models with one random intercept, fitted as lme4 fits them (Bates and others 2015).

Each function takes sums by level, and returns every level's fixed plus random intercept.
"""

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.numerics.log_odds import logistic

_MOST_STEPS = 100
_LARGEST_VARIANCE = 1e4


def shrunk_means(weights: Floats, means: Floats, within: float, rows: int) -> Floats:
    """A linear model, by REML. `within` is the weighted sum of squares about the levels' means."""
    from scipy.optimize import minimize_scalar

    def fitted(ratio: float) -> tuple[float, Floats]:
        """The criterion and the intercepts, at this ratio of the levels' variance to the rows'."""
        precisions = weights / (1 + ratio * weights)
        gaps = means - precisions @ means / precisions.sum()
        squares = max(within + precisions @ gaps**2, np.finfo(float).tiny)
        size = np.log1p(ratio * weights).sum() + np.log(precisions.sum())
        return size + (rows - 1) * np.log(squares), means - gaps / (1 + ratio * weights)

    grid = np.arange(-26, 28, 2) - np.log(weights.mean())
    near = grid[np.argmin([fitted(np.exp(each))[0] for each in grid])]
    found = minimize_scalar(lambda log: fitted(np.exp(log))[0], bounds=(near - 2, near + 2))
    return fitted(float(np.exp(found.x)))[1]


def shrunk_log_odds(weights: Floats, events: Floats) -> Floats:
    """A logistic model, by Laplace's approximation. `events` is the weight of a level's events."""
    from scipy.optimize import minimize

    overall = np.log(events.sum() / (weights - events).sum())
    odds = np.full(len(weights), overall)

    def move_to_mode(mean: float, variance: float) -> None:
        for _ in range(_MOST_STEPS):
            share = logistic(odds)
            step = mean - odds + variance * (events - weights * share)
            step /= 1 + variance * weights * share * (1 - share)
            odds[:] += step.clip(-1, 1)
            if abs(step).max() < 1e-10:
                break

    def deviance(at: Floats) -> tuple[float, Floats]:
        move_to_mode(at[0], variance := at[1])
        share = logistic(odds)
        errors, spread = events - weights * share, weights * share * (1 - share)
        size = 1 + variance * spread
        bend = variance * spread * (1 - 2 * share) / size**2
        value = 2 * (weights @ np.logaddexp(0, odds) - events @ odds) + np.log(size).sum()
        slope = (bend - 2 * errors).sum(), (spread / size + bend * errors - errors**2).sum()
        return value + variance * errors @ errors, np.array(slope)

    bounds = [(overall - 50, overall + 50), (0, _LARGEST_VARIANCE)]
    found = minimize(deviance, [overall, 1], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13)
    move_to_mode(*found.x)
    return odds

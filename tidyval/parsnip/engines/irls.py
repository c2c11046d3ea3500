"""Generalised linear models by iteratively reweighted least squares, with R's stopping rule."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError
from tidyval.outcomes.predictors import Matrix
from tidyval.parsnip.families import LINKS, Family

if TYPE_CHECKING:
    from tidyval.numerics.least_squares import Solution

_MOST_HALVINGS = 25


class Control(NamedTuple):
    epsilon: float = 1e-8
    maxit: int = 25


class Scored(NamedTuple):
    """The end of the iterations. `weights` are those of the last solve, as in R."""

    solution: "Solution"
    eta: Floats
    weights: Floats
    deviance: float
    iterations: int = 1
    converged: bool = True
    separated: bool = False


def combine(x: Matrix, coefficients: Floats, intercept: bool) -> Floats:
    """The columns times the coefficients, the first of which may be an intercept's."""
    return x @ coefficients[1:] + coefficients[0] if intercept else x @ coefficients


def reweighted(
    x: Matrix,
    intercept: bool,
    y: Floats,
    prior: Floats,
    offset: Floats | float,
    family: Family,
    control: Control,
    start: Floats | None = None,
) -> Scored:
    """Iterate from the linear predictor `start`, or else from the outcome itself."""
    from tidyval.numerics.sparse_least_squares import solver_for

    link, distribution = LINKS[family.link], family.distribution
    solver = solver_for(x, intercept, min(1e-7, control.epsilon / 1000))

    def assess(eta: Floats) -> tuple[Floats, float]:
        mu = link.inverse(eta)
        valid = distribution.allows_mean(mu) and np.isfinite(eta.sum())
        return mu, float(prior @ distribution.deviances(y, mu)) if valid else np.nan

    with np.errstate(all="ignore"):
        eta = link.forward(distribution.start(y, prior)) if start is None else start
        mu, deviance = assess(eta)
        coefficients, iterations, converged = None, 0, False
        while np.isfinite(deviance) and not converged and iterations < control.maxit:
            iterations += 1
            earlier_eta, earlier_deviance, earlier = eta, deviance, coefficients
            slope = link.slope(eta, mu)
            weights = prior * slope
            if family.link != distribution.canonical_link:
                weights *= slope / distribution.variance(mu)
            solution = solver.solve(eta - offset + (y - mu) / slope, weights)
            coefficients = solution.coefficients
            for _ in range(_MOST_HALVINGS):
                eta = combine(x, coefficients, intercept) + offset
                mu, deviance = assess(eta)
                if np.isfinite(deviance) or earlier is None:
                    break
                coefficients = (coefficients + earlier) / 2
            converged = abs(deviance - earlier_deviance) < control.epsilon * (abs(deviance) + 0.1)
    if coefficients is None or not np.isfinite(deviance):
        raise FitError(
            f"No coefficients keep the mean within the range that {family} allows. "
            "Use the family's default link."
        )
    # In the first few iterations, every fit is still moving outwards.
    may_tell = not distribution.free_dispersion and (converged or iterations >= 20)
    separated = may_tell and _runs_away(y, mu, eta, earlier_eta)
    solution = solution._replace(coefficients=coefficients)
    return Scored(solution, eta, weights, deviance, iterations, converged, separated)


def _runs_away(y: Floats, mu: Floats, eta: Floats, earlier_eta: Floats) -> bool:
    """Whether rows that are already fitted perfectly are still moving towards infinity."""
    perfect = (np.abs(y - mu) < 1e-3) & ((y == 0) | (y == 1))
    now, before = np.abs(eta[perfect]), np.abs(earlier_eta[perfect])
    return bool(((now > 3) & (now > 1.005 * before)).any())

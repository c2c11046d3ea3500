"""Profile-likelihood intervals for the coefficients of a glm.

The signed root of the rise in deviance is traced on R's grid and read off R's kind of spline, so
that the bounds are R's and not merely near them.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.errors import FitError
from tidyval.parsnip.engines.irls import reweighted

if TYPE_CHECKING:
    from tidyval.parsnip.engines.linear_fit import LinearFit

_MOST_STEPS = 9


def profile_intervals(fit: "LinearFit", level: float) -> tuple[Floats, Floats]:
    """NaN for an aliased term, and for a bound that the profile does not reach."""
    if fit.scored.separated or not fit.scored.converged or not fit.dispersion > 0:
        raise FitError(
            "A fit that is separated, exact or not converged has no profile intervals. "
            "Leave out `conf_int`, or simplify the model."
        )
    kept = fit.scored.solution.kept
    design = fit.design(fit.x)
    reach = fit.quantile(1 - (1 - level) / 4, student=fit.family.estimates_dispersion)
    cutoff = fit.quantile(level, student=False)
    bounds = np.full((2, len(fit.terms)), np.nan)
    for column, term in enumerate(kept):
        values, roots = _trace(fit, design, column, reach)
        grid = np.linspace(values[0], values[-1], 3 * len(values))
        curve = _spline(values, roots, grid)
        order = np.argsort(curve)
        bounds[:, term] = np.interp([-cutoff, cutoff], curve[order], grid[order], np.nan, np.nan)
    return bounds[0], bounds[1]


def _trace(fit: "LinearFit", design: Floats, column: int, reach: float) -> tuple[Floats, Floats]:
    """Values of one coefficient in ascending order, and the signed root at each."""
    term = fit.scored.solution.kept[column]
    estimate, stride = fit.coefficients[term], fit.std_errors[term] * reach / 5
    others = np.delete(design, column, axis=1)
    points = {estimate: 0.0}
    for sign in (-1, 1):
        eta = fit.scored.eta
        for step in range(1, _MOST_STEPS + 1):
            value = estimate + sign * step * stride
            offset = design[:, column] * value + (0 if fit.x.offset is None else fit.x.offset)
            held = reweighted(others, False, fit.y, fit.prior, offset, fit.family, fit.control, eta)
            eta = held.eta
            root = np.sqrt(max(held.deviance - fit.scored.deviance, 0) / fit.dispersion)
            points[value] = sign * root
            if root >= reach:
                break
    values, roots = np.array(sorted(points.items())).T
    return values, roots


def _spline(x: Floats, y: Floats, at: Floats) -> Floats:
    """Forsythe, Malcolm and Moler's: each end has the third derivative of its four points."""
    from scipy import interpolate

    x, at = (x - x[0]) / np.ptp(x), (at - x[0]) / np.ptp(x)
    ends: Any = tuple(
        [(3, 6 * np.polyfit(x[end], y[end], 3)[0] if len(x) > 3 else 0.0)]
        for end in (slice(4), slice(-4, None))
    )
    curve: Floats = interpolate.make_interp_spline(x, y, bc_type=ends)(at)
    return curve

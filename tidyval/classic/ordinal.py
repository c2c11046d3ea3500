"""MASS's `polr`."""

from collections.abc import Sequence
from itertools import pairwise
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    Unlisted,
    class_chances,
    predicted,
    read_given,
    unlisted_spec,
)
from tidyval.classic.text import frame_lines, labelled, short
from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import from_codes
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.names import make_unique
from tidyval.numerics.log_odds import logistic, logit
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Takes, Task
from tidyval.parsnip.engines.classes import most_probable
from tidyval.parsnip.stats_subset import Subset
from tidyval.verbs.methods import PolrVerbs
from tidyval.verbs.record import Recorded

_MOST_STEPS, _MOST_HALVINGS = 50, 30
_FARTHEST = 700.0


def _curve(method: str, z: Floats) -> tuple[Floats, Floats, Floats]:
    """The distribution function of the latent error, its density, and the density's slope."""
    from scipy.special import ndtr

    if method == "probit":
        density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        return ndtr(z), density, -z * density
    below = logistic(z)
    return below, below * (1 - below), below * (1 - below) * (1 - 2 * below)


class _Likelihood:
    """That of the slopes and then the cuts. A row's class lies between two linear bounds."""

    def __init__(self, x: Floats, y: Ints, weights: Floats, method: str) -> None:
        cuts = np.arange(y.max())
        self.sides = [np.vstack([-x.T, y == cuts[:, None] + at]).T for at in (0, 1)]
        self.beyond = _FARTHEST * (y == y.max()), -_FARTHEST * (y == 0)
        self.weights, self.method = weights, method

    def at(self, point: Floats) -> tuple[float, Floats, Floats]:
        """Its logarithm, with the slope and the information."""
        (upper, lower), weights = self.sides, self.weights
        high = _curve(self.method, upper @ point + self.beyond[0])
        low = _curve(self.method, lower @ point + self.beyond[1])
        chances = np.maximum(high[0] - low[0], 1e-100)
        scores = (upper.T * high[1] - lower.T * low[1]) / chances
        shares = weights / chances
        bends = upper.T * (shares * high[2]) @ upper - lower.T * (shares * low[2]) @ lower
        return (
            float(weights @ np.log(chances)),
            scores @ weights,
            scores * weights @ scores.T - bends,
        )


def _maximised(likelihood: _Likelihood, point: Floats) -> tuple[Floats, float, Floats]:
    """Newton's method. It gives the point, the deviance and the information."""
    value, slope, information = likelihood.at(point)
    for _ in range(_MOST_STEPS):
        step = np.linalg.lstsq(information, slope)[0]
        if step @ slope < 1e-12 * (abs(value) + 1):
            break
        for _ in range(_MOST_HALVINGS):
            if (found := likelihood.at(point + step))[0] > value:
                break
            step /= 2
        else:
            break
        point, (value, slope, information) = point + step, found
    return point, -2 * value, information


@frozen
class OrdinalFit(EngineFit):
    """`estimates` has the slopes of the `kept` columns, and then the cuts between the classes."""

    method: str
    terms: tuple[str, ...]
    kept: Ints
    estimates: Floats
    covariance: Floats
    deviance: float
    total_weight: float

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        slopes, cuts = np.split(self.estimates, [len(self.kept)])
        below = _curve(self.method, cuts - (x.values[:, self.kept] @ slopes)[:, None])[0]
        return most_probable(np.diff(below, prepend=0, append=1))


class Ordinal(Unlisted):
    model = "polr"
    name = "polr"
    modes = ("classification",)
    engine_arguments = MappingProxyType({"method": "logistic"})
    encoding = Encoding(like_lm=True)
    takes = Takes.WEIGHTS | Takes.NO_PREDICTORS
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> OrdinalFit:
        from tidyval.numerics.least_squares import LeastSquares

        method = check_choice(arguments["method"], "method", ("logistic", "probit"))
        y, levels, names = task.y.values, task.y.levels, task.x.names
        if len(levels) < 3:
            raise DataError("polr() needs three classes or more. For two, use tv.glm().")
        if not task.intercept:
            raise ArgumentError("polr() always fits its cuts. Take `- 1` out.")
        weights = np.ones(len(y)) if task.weights is None else task.weights
        kept = LeastSquares(task.x.values, True, 1e-7).solve(y * 1.0, weights).kept[1:] - 1
        if aliased := [name for at, name in enumerate(names) if at not in kept]:
            warn(f"{listing(aliased)} is left out, as a combination of earlier columns.")
        x, width = task.x.values[:, kept], len(kept)
        centres, spreads = x.mean(axis=0), x.std(axis=0)
        start = logit(np.bincount(y, weights).cumsum()[:-1] / weights.sum())
        point, deviance, information = _maximised(
            _Likelihood((x - centres) / spreads, y, weights, method),
            np.append(np.zeros(width), start / (1 if method == "logistic" else 2)),
        )
        if np.linalg.eigvalsh(information)[0] < 1e-8 * weights.mean():
            warn("The predictors separate some classes, so the coefficients are not finite.")
        back = np.eye(len(point))
        back[:width, :width], back[width:, :width] = np.diag(1 / spreads), centres / spreads
        terms = [*(names[at] for at in kept), *map("|".join, pairwise(levels))]
        covariance = back @ np.linalg.pinv(information, 1e-15, hermitian=True) @ back.T
        labels, total = tuple(make_unique(terms)), float(weights.sum())
        return OrdinalFit(method, labels, kept, back @ point, covariance, deviance, total)


@frozen
class PolrSummary(Recorded):
    """`coefficients` has the slopes and then the cuts, each with its standard error."""

    coefficients: pl.DataFrame
    deviance: float
    AIC: float

    def __repr__(self) -> str:
        totals = f"Residual Deviance: {short(self.deviance)}", f"AIC: {short(self.AIC)}"
        return "\n".join([*frame_lines(self.coefficients, 4), "", *totals])


@frozen
class Polr(PolrVerbs, Fit):
    """`coefficients` holds the slopes, and `zeta` the cuts between the classes."""

    parity = "multinom"

    fit: OrdinalFit

    def _named(self, part: slice) -> dict[str, float]:
        return dict(zip(self.fit.terms[part], self.fit.estimates[part].tolist(), strict=True))

    @property
    def coefficients(self) -> dict[str, float]:
        return self._named(slice(len(self.fit.kept)))

    @property
    def zeta(self) -> dict[str, float]:
        return self._named(slice(len(self.fit.kept), None))

    @property
    def deviance(self) -> float:
        return self.fit.deviance

    def __repr__(self) -> str:
        return repr(summary(self))


@verb("MASS", formulas="formula", rows="subset")
def polr(
    formula: str,
    data: Data,
    weights: str | Vector | None = None,
    *,
    subset: Subset | None = None,
    Hess: bool = False,
    method: str = "logistic",
) -> Polr:
    """Regress a factor whose levels are in order, by proportional odds or `method="probit"`.

    The fit keeps its standard errors whether or not `Hess` asks for them.

    >>> list(tv.classic.polr("factor(gear) ~ mpg", tv.data("mtcars")).zeta)
    ['3|4', '4|5']
    """
    check_flag(Hess, "Hess")
    spec = unlisted_spec(Ordinal(), "classification", method=method)
    model, rows = read_given(None, None, formula, data, subset, weights).fit(spec)
    assert isinstance(model.fit, OrdinalFit)
    return Polr(model, rows, model.fit)


@verb("stats")
def predict(
    object: Polr, newdata: Table | None = None, type: str = "class"
) -> pl.Series | pl.DataFrame:
    """The most probable class of each row, or with `type="probs"` each class's probability."""
    wants_class = check_choice(type, "type", ("class", "probs")) == "class"
    made = predicted(object, newdata)
    if wants_class:
        # As in R, the classes are not ordered even if the outcome is.
        return from_codes("pred", made["classes"][0], object.levels)
    return class_chances(object, made)


@verb("stats")
def coef(object: Polr) -> dict[str, float]:
    """The slopes. A positive one makes the later classes more probable."""
    return object.coefficients


@verb("stats")
def summary(object: Polr) -> PolrSummary:
    """The slopes and the cuts, with their standard errors."""
    fit, names = object.fit, ("Value", "Std. Error", "t value")
    errors = np.sqrt(fit.covariance.diagonal().clip(1e-300))
    values = np.column_stack([fit.estimates, errors, fit.estimates / errors])
    table = labelled("term", fit.terms, names, values)
    return PolrSummary(table, fit.deviance, fit.deviance + 2 * len(errors))

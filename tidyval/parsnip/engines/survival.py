"""The survival engine: Cox's proportional hazards, and parametric models of the time."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.numerics.survival import (
    Maximum,
    PartialLikelihood,
    StepCurve,
    independent_columns,
    location_and_scale,
    maximise,
    tails,
)
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.linear_fit import INTERCEPT

_CELLS_AT_ONCE = 2**18
# The noise, and whether it is added to the log of the time.
_DISTRIBUTIONS = {
    "weibull": ("extreme", True),
    "exponential": ("extreme", True),
    "gaussian": ("gaussian", False),
    "logistic": ("logistic", False),
    "lognormal": ("gaussian", True),
    "loglogistic": ("logistic", True),
}


@frozen
class _LikelihoodFit(EngineFit):
    """`found` has an estimate for each of the `terms` that is `kept`; the others are aliased."""

    terms: tuple[str, ...]
    kept: Ints
    found: Maximum
    nobs: int
    events: int
    has_tests: bool

    def _by_term(self, values: Floats) -> Floats:
        every = np.full(len(self.terms), np.nan)
        every[self.kept] = values
        return every

    @property
    def coefficients(self) -> Floats:
        return self._by_term(self.found.estimates)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pl.DataFrame:
        from scipy.special import ndtr, ndtri

        level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
        estimates, errors = (
            self.coefficients,
            self._by_term(np.sqrt(self.found.covariance.diagonal())),
        )
        tested = errors if self.has_tests else errors * np.nan
        scale = np.exp if check_flag(exponentiate, "exponentiate") else np.positive
        columns = {
            "estimate": scale(estimates),
            "std.error": errors,
            "statistic": estimates / tested,
        }
        columns["p.value"] = 2 * ndtr(-np.abs(columns["statistic"]))
        if check_flag(conf_int, "conf_int"):
            margins = ndtri((1 + level) / 2) * tested
            columns |= {
                "conf.low": scale(estimates - margins),
                "conf.high": scale(estimates + margins),
            }
        terms = pl.Series("term", self.terms, pl.String)
        return pl.DataFrame([terms, *map(from_floats, columns, columns.values())])

    def _criteria(self, sample: int) -> pl.DataFrame:
        fit, size = self.found.log_likelihood, len(self.kept)
        criteria = {"AIC": 2 * (size - fit), "BIC": size * np.log(sample) - 2 * fit}
        return pl.DataFrame({"logLik": fit, **criteria, "nobs": self.nobs})

    def _described(self, title: str) -> str:
        return f"{title}\nn = {self.nobs}, number of events = {self.events}\n\n{self.tidy()}"


def _stacked(submodels: Sequence[Arguments], **arrays: Floats) -> Predictions:
    return Predictions(**{k: np.repeat(v[None], len(submodels), 0) for k, v in arrays.items()})


def _eval_times(x: Predictors, submodels: Sequence[Arguments]) -> Floats:
    times = np.array(submodels[0].get("eval_time", ()), np.float64)
    check_cells(x.height, len(times), "The predictions", "Use fewer rows or times.")
    return times


@frozen
class CoxFit(_LikelihoodFit):
    """`hazard` is the cumulative one at the `centre`, and `last` the longest time in training."""

    centre: float
    hazard: StepCurve
    last: float

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        linear = x.values[:, self.kept] @ self.found.estimates
        with np.errstate(over="ignore"):
            risks = np.exp(np.minimum(linear - self.centre, 700))
            made = {"linear_pred": -linear if submodels[0].get("increasing", True) else linear}
            made["survival"] = np.exp(-np.outer(risks, self.hazard.at(_eval_times(x, submodels))))
            if "time" in (submodels[0].get("wanted") or ["time"]):
                made["time"] = self._mean_times(risks)
        return _stacked(submodels, **made)

    def _mean_times(self, risks: Floats) -> Floats:
        """The area under each survival curve, up to the last time."""
        widths = np.diff(self.hazard.times, append=self.last)
        parts = np.array_split(risks, 1 + len(risks) * len(widths) // _CELLS_AT_ONCE)
        areas = [np.exp(np.outer(part, -self.hazard.values)) @ widths for part in parts]
        means: Floats = self.hazard.times[0] + np.concatenate(areas)
        return means

    def glance(self) -> pl.DataFrame:
        return self._criteria(self.events)

    def __repr__(self) -> str:
        return self._described("Cox proportional hazards model")


@frozen
class ParametricFit(_LikelihoodFit):
    """Its first term may be the intercept, and its last the log of the `scale`."""

    dist: str
    scale: float
    intercept: bool

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        family, takes_logs = _DISTRIBUTIONS[self.dist]
        known, first = np.nan_to_num(self.coefficients), int(self.intercept)
        linear = known[:first].sum() + x.values @ known[first : first + len(x.names)]
        times = _eval_times(x, submodels)
        with np.errstate(all="ignore"):
            z = ((np.log(times) if takes_logs else times) - linear[:, None]) / self.scale
            (density, *_), (tail, *_) = tails(family, z)
            return _stacked(
                submodels,
                time=np.exp(linear) if takes_logs else linear,
                linear_pred=linear if submodels[0].get("increasing", True) else -linear,
                survival=np.exp(tail),
                hazard=np.exp(density - tail) / self.scale / (times if takes_logs else 1),
            )

    def glance(self) -> pl.DataFrame:
        return self._criteria(self.nobs)

    def __repr__(self) -> str:
        return self._described(f"Parametric survival model: {self.dist}, scale {self.scale:.4g}")


class _Survival(Engine):
    name = "survival"
    modes = ("censored regression",)
    encoding = Encoding(by="blocks", like_lm=True)
    takes = Takes.WEIGHTS | Takes.NO_PREDICTORS
    missing = "omitted"


def _rows(task: Task) -> tuple[Floats, Floats, Floats, Floats]:
    """The predictors, times, statuses and weights of the rows that count."""
    weights = np.ones(task.x.height) if task.weights is None else task.weights
    times, statuses = task.y.values[weights > 0].T
    if not statuses.any():
        raise DataError(f"Every time in {task.y.name!r} is censored. A model needs some events.")
    return task.x.values[weights > 0], times, statuses, weights[weights > 0]


class Cox(_Survival):
    model = "proportional_hazards"
    function = "survival::coxph"
    engine_arguments = {"ties": "efron"}

    def fit(self, task: Task, arguments: Arguments) -> CoxFit:
        efron = check_choice(arguments["ties"], "ties", ("efron", "breslow")) == "efron"
        x, times, statuses, weights = _rows(task)
        means = x.mean(axis=0)
        centred = np.where(np.ptp(x, axis=0) > 0, x - means, 0)
        kept = independent_columns(centred)
        likelihood = PartialLikelihood(centred[:, kept], times, statuses, weights, efron)
        found = maximise(likelihood, np.zeros(len(kept)))
        return CoxFit(
            *(task.x.names, kept, found, len(times), int(statuses.sum())),
            has_tests=not (weights % 1).any(),
            centre=float(means[kept] @ found.estimates),
            hazard=likelihood.hazard(found.estimates),
            last=float(times.max()),
        )


class Parametric(_Survival):
    model = "survival_reg"
    function = "survival::survreg"
    main_arguments = {"dist": ("dist", "weibull")}

    def fit(self, task: Task, arguments: Arguments) -> ParametricFit:
        dist = check_choice(arguments["dist"], "dist", _DISTRIBUTIONS)
        (family, takes_logs), (x, times, statuses, weights) = _DISTRIBUTIONS[dist], _rows(task)
        if takes_logs and times.min() <= 0:
            raise DataError(f"The {dist} distribution needs times above zero. Drop the others.")
        terms = task.x.names
        if task.intercept:
            x, terms = np.column_stack([np.ones(len(x)), x]), (INTERCEPT, *terms)
        kept, y = independent_columns(x), np.log(times) if takes_logs else times
        scale = 1.0 if dist == "exponential" else None
        found = location_and_scale(x[:, kept], y, statuses, weights, family, scale)
        if takes_logs:
            found = found._replace(
                log_likelihood=found.log_likelihood - float(weights * statuses @ y)
            )
        if scale is None:
            kept, terms = np.append(kept, len(terms)), (*terms, "Log(scale)")
        return ParametricFit(
            *(terms, kept, found, len(times), int(statuses.sum())),
            has_tests=True,
            dist=dist,
            scale=scale or float(np.exp(found.estimates[-1])),
            intercept=task.intercept,
        )

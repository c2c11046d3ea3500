"""The survival engine: Cox's proportional hazards, and parametric models of the time."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.row_data import required
from tidyval.numerics.grouping import rows_by_code
from tidyval.numerics.survival import (
    Maximum,
    PartialLikelihood,
    StepCurve,
    independent_columns,
    location_and_scale,
    location_and_scales,
    maximise,
    quantiles,
    summed,
    tails,
)
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.engines.strata import Strata, learn_strata

_CELLS_AT_ONCE = 2**18
# The noise, and whether it is added to the log of the time.
_DISTRIBUTIONS = {
    "weibull": ("extreme", True),
    "exponential": ("extreme", True),
    "gaussian": ("gaussian", False),
    "logistic": ("logistic", False),
    "lognormal": ("gaussian", True),
    "loglogistic": ("logistic", True),
    "loggaussian": ("gaussian", True),
    "rayleigh": ("extreme", True),
    "extreme": ("extreme", False),
}
_FIXED_SCALES = {"exponential": 1.0, "rayleigh": 0.5}


@frozen
class _LikelihoodFit(EngineFit):
    """`found` has an estimate for each of the `terms` that is `kept`; the others are aliased."""

    terms: tuple[str, ...]
    kept: Ints
    found: Maximum
    nobs: int
    events: int
    has_tests: bool
    strata: Strata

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
        return pl.DataFrame({"logLik": fit, **criteria, "nobs": sample})

    def _described(self, title: str) -> str:
        return f"{title}\nn = {self.nobs}, number of events = {self.events}\n\n{self.tidy()}"


def _stacked(submodels: Sequence[Arguments], **arrays: Floats) -> Predictions:
    return Predictions(**{k: np.repeat(v[None], len(submodels), 0) for k, v in arrays.items()})


def _eval_times(x: Predictors, submodels: Sequence[Arguments]) -> Floats:
    times = np.array(submodels[0].get("eval_time", ()), np.float64)
    check_cells(x.height, len(times), "The predictions", "Use fewer rows or times.")
    return times


def _mean_times(hazard: StepCurve, risks: Floats, last: float) -> Floats:
    """The area under each survival curve, up to the `last` time."""
    widths = np.diff(hazard.times, append=last)
    parts = np.array_split(risks, 1 + len(risks) * len(widths) // _CELLS_AT_ONCE)
    areas = [np.exp(np.outer(part, -hazard.values)) @ widths for part in parts]
    means: Floats = hazard.times.min(initial=last) + np.concatenate(areas)
    return means


@frozen
class CoxFit(_LikelihoodFit):
    """`hazards` has each stratum's cumulative one at the `centre`, and `spreads` its variance.

    `ends` are their longest times in training. `tests` are against the model with no predictors.
    """

    row_data = ("spreads",)

    centre: Floats
    hazards: tuple[StepCurve, ...]
    spreads: tuple[Floats, ...]
    ends: Floats
    tests: Mapping[str, float]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        asked, times = submodels[0], _eval_times(x, submodels)
        values = x.values[:, self.strata.others[self.kept]]
        linear, centred = values @ self.found.estimates, values - self.centre
        risks = np.exp(np.minimum(centred @ self.found.estimates, 700))
        hazards, errors = np.zeros((2, x.height, len(times)))
        made = {"linear_pred": -linear if asked.get("increasing", True) else linear}
        groups, last = self.strata.of(x.values), float(self.ends.max())
        if "time" in (asked.get("wanted") or ["time"]):
            made["time"] = np.empty(x.height)
            if self.ends[groups].max() < last:
                note_correction("mean times end alike in every stratum")
        with np.errstate(over="ignore"):
            for at, rows in enumerate(rows_by_code(groups, len(self.hazards))):
                hazards[rows] = np.outer(risks[rows], self.hazards[at].at(times))
                if "time" in made:
                    made["time"][rows] = _mean_times(self.hazards[at], risks[rows], last)
                if asked.get("level"):
                    errors[rows] = self._errors(at, centred[rows], times) * risks[rows, None]
            made["survival"] = np.exp(-hazards)
        if asked.get("level"):
            margins = NormalDist().inv_cdf((1 + asked["level"]) / 2) * errors
            made["lower"] = np.exp(-hazards - margins)
            made["upper"] = np.exp(np.minimum(margins - hazards, 0))
        return _stacked(submodels, **made)

    def _errors(self, stratum: int, centred: Floats, times: Floats) -> Floats:
        """Those of the cumulative hazards, for a risk of 1."""
        if not self.has_tests:
            raise ArgumentError("Intervals need case weights that are whole numbers.")
        hazard, covariance = self.hazards[stratum], self.found.covariance
        parts = required(self.spreads)[stratum][np.searchsorted(hazard.times, times, "right")]
        base, slopes, leaning = hazard.at(times), parts[:, 1:], centred @ covariance
        own = np.outer((leaning * centred).sum(axis=1), base**2) - 2 * (leaning @ slopes.T) * base
        variances: Floats = own + parts[:, 0] + (slopes @ covariance * slopes).sum(axis=1)
        return np.sqrt(variances)

    def glance(self) -> pl.DataFrame:
        from scipy.special import chdtrc

        columns: dict[str, float] = {"n": self.nobs, "nevent": self.events}
        for name, statistic in self.tests.items():
            columns[f"statistic.{name}"] = statistic
            columns[f"p.value.{name}"] = float(chdtrc(len(self.kept), statistic))
        return pl.DataFrame(columns).hstack(self._criteria(self.events))

    def __repr__(self) -> str:
        return self._described("Cox proportional hazards model")


@frozen
class ParametricFit(_LikelihoodFit):
    """Its first term may be the intercept, and its last ones the logs of each stratum's `scale`."""

    dist: str
    scale: Floats
    intercept: bool

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        (family, takes_logs), asked = _DISTRIBUTIONS[self.dist], submodels[0]
        known, first = np.nan_to_num(self.coefficients), int(self.intercept)
        values, times = x.values[:, self.strata.others], _eval_times(x, submodels)
        linear = known[:first].sum() + values @ known[first : first + values.shape[1]]
        scale = self.scale[self.strata.of(x.values), None]
        to_time = np.exp if takes_logs else np.positive
        with np.errstate(all="ignore"):
            z = ((np.log(times) if takes_logs else times) - linear[:, None]) / scale
            (density, *_), (tail, *_) = tails(family, z)
            made = {
                "time": to_time(linear),
                "linear_pred": linear if asked.get("increasing", True) else -linear,
                "survival": np.exp(tail),
                "hazard": np.exp(density - tail) / scale / (times if takes_logs else 1),
            }
            if "quantile" in asked.get("wanted", ()):
                shares = np.array(asked["quantile_levels"])
                check_cells(x.height, len(shares), "The predictions", "Use fewer rows or levels.")
                made["quantile"] = to_time(linear[:, None] + scale * quantiles(family, shares))
        return _stacked(submodels, **made)

    def glance(self) -> pl.DataFrame:
        return self._criteria(self.nobs)

    def __repr__(self) -> str:
        scales = ", ".join(f"{each:.4g}" for each in self.scale)
        return self._described(f"Parametric survival model: {self.dist}, scale {scales}")


class _Survival(Engine):
    name = "survival"
    modes = ("censored regression",)
    encoding = Encoding(by="blocks", like_lm=True)
    takes = Takes.WEIGHTS | Takes.NO_PREDICTORS
    missing = "omitted"


class _Rows(NamedTuple):
    """The rows that count. `x` and `terms` lack the `strata`, and `groups` has each row's."""

    x: Floats
    times: Floats
    statuses: Floats
    weights: Floats
    groups: Ints
    strata: Strata
    terms: tuple[str, ...]


def _rows(task: Task) -> _Rows:
    weights = np.ones(task.x.height) if task.weights is None else task.weights
    (times, statuses), matrix = task.y.values[weights > 0].T, task.x.values[weights > 0]
    if not statuses.any():
        raise DataError(f"Every time in {task.y.name!r} is censored. A model needs some events.")
    strata = learn_strata(task.blocks, matrix)
    x, terms = matrix[:, strata.others], tuple(task.x.names[at] for at in strata.others)
    return _Rows(x, times, statuses, weights[weights > 0], strata.of(matrix), strata, terms)


class Cox(_Survival):
    model = "proportional_hazards"
    function = "survival::coxph"
    engine_arguments = {"ties": "efron"}

    def fit(self, task: Task, arguments: Arguments) -> CoxFit:
        efron = check_choice(arguments["ties"], "ties", ("efron", "breslow")) == "efron"
        x, times, statuses, weights, groups, strata, terms = _rows(task)
        members, within = rows_by_code(groups, len(strata.labels)), np.empty_like(x)
        for rows in members:
            within[rows] = x[rows] - x[rows[0]]
        kept = independent_columns(within)
        centre, start = x[:, kept].mean(axis=0), np.zeros(len(kept))
        centred = x[:, kept] - centre
        parts = [
            PartialLikelihood(centred[rows], times[rows], statuses[rows], weights[rows], efron)
            for rows in members
        ]
        found, (null, score, information) = maximise(summed(parts), start), summed(parts)(start)
        tests = {
            "log": 2 * (found.log_likelihood - null),
            "sc": float(score @ np.linalg.solve(information, score)),
            "wald": float(found.estimates @ np.linalg.solve(found.covariance, found.estimates)),
        }
        hazards, spreads = zip(*(part.hazard(found.estimates) for part in parts), strict=True)
        has_tests = not (weights % 1).any()
        return CoxFit(
            *(terms, kept, found, len(times), int(statuses.sum()), has_tests, strata),
            *(centre, hazards, spreads, np.array([times[rows].max() for rows in members])),
            tests if has_tests and len(kept) else {},
        )


class Parametric(_Survival):
    model = "survival_reg"
    function = "survival::survreg"
    main_arguments = {"dist": ("dist", "weibull")}
    engine_arguments = {"scale": 0}

    def fit(self, task: Task, arguments: Arguments) -> ParametricFit:
        dist = check_choice(arguments["dist"], "dist", _DISTRIBUTIONS)
        family, takes_logs = _DISTRIBUTIONS[dist]
        x, times, statuses, weights, groups, strata, terms = _rows(task)
        given, count = check_number(arguments["scale"], "scale", 0), len(strata.labels)
        if given and dist in _FIXED_SCALES:
            raise ArgumentError(f"The {dist} distribution fixes its own scale. Leave `scale` out.")
        if (scale := _FIXED_SCALES.get(dist, given) or None) and count > 1:
            raise ArgumentError("Strata each have a scale, which is fixed here. Remove strata().")
        if not (events := np.bincount(groups, statuses)).all():
            empty = strata.labels[events.argmin()]
            raise DataError(f"The stratum {empty!r} has no event to learn a scale from. Pool it.")
        if takes_logs and times.min() <= 0:
            raise DataError(f"The {dist} distribution needs times above zero. Drop the others.")
        if task.intercept:
            x, terms = np.column_stack([np.ones(len(x)), x]), (INTERCEPT, *terms)
        kept, y = independent_columns(x), np.log(times) if takes_logs else times
        if count > 1:
            found = location_and_scales(x[:, kept], y, statuses, weights, family, groups)
        else:
            found = location_and_scale(x[:, kept], y, statuses, weights, family, scale)
        if takes_logs:
            found = found._replace(
                log_likelihood=found.log_likelihood - float(weights * statuses @ y)
            )
        if scale is None:
            kept = np.append(kept, len(terms) + np.arange(count))
            terms += strata.labels if count > 1 else ("Log(scale)",)
        return ParametricFit(
            *(terms, kept, found, len(times), int(statuses.sum()), True, strata),
            dist=dist,
            scale=np.array([scale]) if scale else np.exp(found.estimates[-count:]),
            intercept=task.intercept,
        )

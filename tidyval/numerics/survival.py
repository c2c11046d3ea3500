"""Likelihoods of right-censored times, and the curves that follow from them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import FitError, warn

Terms: TypeAlias = Callable[[Floats], tuple[float, Floats, Floats]]
"""A log likelihood that gives its value, gradient and information."""

_MOST_STEPS = 30
_MOST_HALVINGS = 40
_SETTLED = 1e-11
_ALIASED = 1e-10


class StepCurve(NamedTuple):
    """A curve that starts at `first`, and takes each of `values` from its time on."""

    times: Floats
    values: Floats
    first: float = 1.0

    def at(self, times: Floats) -> Floats:
        places = np.searchsorted(self.times, times, "right")
        return np.where(np.isnan(times), np.nan, np.append(self.first, self.values)[places])


def _from_the_end(values: Floats) -> Floats:
    return values[::-1].cumsum(axis=0)[::-1]


def censoring_curve(times: Floats, statuses: Floats, weights: Floats) -> StepCurve:
    """Kaplan and Meier's chance of not yet being censored. At one time, events come first."""
    distinct, group = np.unique(times, return_inverse=True)
    leaving, censored = np.bincount(group, weights), np.bincount(group, weights * (1 - statuses))
    falls = censored > 0
    at_risk = _from_the_end(np.asarray(leaving)) - leaving + censored
    chances = np.cumprod(1 - censored[falls] / at_risk[falls])
    floor = min(1 / weights.sum(), chances[chances > 1e-12].min(initial=1) / 2)
    return StepCurve(distinct[falls], np.where(chances > 1e-12, chances, floor))


def independent_columns(x: Floats) -> Ints:
    """The columns that are no combination of those before them."""
    lengths = np.sqrt(np.einsum("ij,ij->j", x, x))
    scaled = x / np.where(lengths > 0, lengths, 1)
    gram, kept = scaled.T @ scaled, []
    for at in range(len(gram)):
        if gram[at, at] > _ALIASED:
            kept.append(at)
            gram = gram - np.outer(gram[at], gram[at] / gram[at, at])
    return np.array(kept, np.int64)


class Maximum(NamedTuple):
    estimates: Floats
    covariance: Floats
    log_likelihood: float


def maximise(terms: Terms, start: Floats) -> Maximum:
    """Newton's method, where the information is positive."""
    with np.errstate(all="ignore"):
        at, (value, gradient, information) = start, terms(start)
        try:
            for _ in range(_MOST_STEPS):
                step, slack = np.linalg.solve(information, gradient), _SETTLED * (1 + abs(value))
                is_last = step @ gradient < slack
                for _ in range(_MOST_HALVINGS):
                    trial = terms(at + step)
                    if trial[0] >= value - slack and np.isfinite(trial[2]).all():
                        at, (value, gradient, information) = at + step, trial
                        break
                    step = step / 2
                if is_last:
                    break
            covariance = np.asarray(np.linalg.inv(information), np.float64)
        except np.linalg.LinAlgError:
            raise FitError("The events do not determine the model. Use fewer predictors.") from None
    if (np.abs(covariance @ gradient) > 1e-4 * (1 + np.abs(at))).any():
        warn("The likelihood has no maximum: a coefficient may be infinite. Use fewer predictors.")
    return Maximum(at, covariance, float(value))


def summed(parts: Sequence[Terms]) -> Terms:
    """The likelihood of independent strata."""

    def terms(at: Floats) -> tuple[float, Floats, Floats]:
        values, gradients, informations = zip(*(part(at) for part in parts), strict=True)
        return sum(values), np.sum(gradients, axis=0), np.sum(informations, axis=0)

    return terms


class PartialLikelihood:
    """Cox's, with Efron's or Breslow's share for events at the same time."""

    def __init__(
        self, x: Floats, times: Floats, statuses: Floats, weights: Floats, efron: bool
    ) -> None:
        order = np.argsort(times, kind="stable")
        self.x, self.weights = np.ascontiguousarray(x[order]), weights[order]
        self.events = np.flatnonzero(statuses[order])
        self.times, self.starts, self.group, counts = np.unique(
            times[order][self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.first_at_risk = np.searchsorted(times[order], self.times)
        self.passed = np.searchsorted(self.times, times[order], "right")
        turn = np.arange(len(self.events)) - self.starts[self.group]
        self.gone = efron * turn / counts[self.group]
        self.shares = (self._by_time(self.weights[self.events]) / counts)[self.group]
        self.observed = self.weights[self.events] @ self.x[self.events]

    def _by_time(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=0)

    def _at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over the rows at risk, less the tied ones that went before."""
        whole = _from_the_end(np.add.reduceat(values, self.first_at_risk, axis=0))
        tied = self._by_time(values[self.events])
        sums: Floats = whole[self.group] - (self.gone * tied[self.group].T).T
        return sums

    def _risk_sets(self, coefficients: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's risk, and for each event the total risk and the mean row by risk."""
        risks = self.weights * np.exp(self.x @ coefficients)
        totals = self._at_risk(risks)
        return risks, totals, self._at_risk(self.x * risks[:, None]) / totals[:, None]

    def hazard(self, coefficients: Floats) -> tuple[StepCurve, Floats]:
        """The cumulative hazard of a row of zeros, and the parts of its variance.

        They have a row for the start and for each time: the variance if the coefficients were
        known, and then how fast the hazard falls with each of them.
        """
        _, totals, means = self._risk_sets(coefficients)
        jumps = self.shares / totals
        parts = self._by_time(np.column_stack([1 / totals, means]) * jumps[:, None]).cumsum(axis=0)
        curve = StepCurve(self.times, self._by_time(jumps).cumsum(), 0.0)
        return curve, np.pad(parts, ((1, 0), (0, 0)))

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        risks, totals, means = self._risk_sets(coefficients)
        jumps = self.shares / totals
        exposures = np.append(0, self._by_time(jumps).cumsum())[self.passed]
        exposures[self.events] -= self._by_time(jumps * self.gone)[self.group]
        information = (self.x.T * (risks * exposures)) @ self.x - (means.T * self.shares) @ means
        value = self.observed @ coefficients - self.shares @ np.log(totals)
        return float(value), self.observed - self.shares @ means, information


class Tails(NamedTuple):
    """Of a standard distribution: the logs of its density and upper tail, with two derivatives."""

    density: tuple[Floats, Floats, Floats]
    tail: tuple[Floats, Floats, Floats]


def tails(family: str, z: Floats) -> Tails:
    """`family` is "extreme", "logistic" or "gaussian"."""
    from scipy import special

    if family == "extreme":
        power = -np.exp(z)
        return Tails((z + power, 1 + power, power), (power, power, power))
    if family == "logistic":
        tail, below = special.log_expit(-z), special.expit(z)
        bend = -below * np.exp(tail)
        return Tails((z + 2 * tail, 1 - 2 * below, 2 * bend), (tail, -below, bend))
    density, tail = -(z * z + np.log(2 * np.pi)) / 2, special.log_ndtr(-z)
    hazard = np.exp(density - tail)
    return Tails((density, -z, np.full_like(z, -1)), (tail, -hazard, hazard * (z - hazard)))


def quantiles(family: str, shares: Floats) -> Floats:
    """Those of the standard distribution."""
    from scipy import special

    if family == "extreme":
        return np.log(-np.log1p(-shares))
    return np.asarray((special.logit if family == "logistic" else special.ndtri)(shares))


def location_and_scale(
    x: Floats, y: Floats, statuses: Floats, weights: Floats, family: str, scale: float | None
) -> Maximum:
    """Fit y = x b + scale * noise. The estimates are b, then the log of a scale that is not given.

    The search is in b / scale and 1 / scale, in which the likelihood is concave.
    """
    design, is_event, events = np.column_stack([-x, y]), statuses == 1, weights @ statuses
    free = slice(None, None if scale is None else -1)
    first = np.linalg.lstsq(x, y)[0]
    spread = scale or float(np.std(y - x @ first)) or 1.0

    def terms(given: Floats) -> tuple[float, Floats, Floats]:
        at = given if scale is None else np.append(given, 1 / scale)
        value, slope, bend = np.where(is_event, *tails(family, design @ at)) * weights
        gradient, information = slope @ design, -(design.T * bend) @ design
        gradient[-1] += events / at[-1]
        information[-1, -1] += events / at[-1] ** 2
        return value.sum() + events * np.log(at[-1]), gradient[free], information[free, free]

    found = maximise(terms, (np.append(first, 1) / spread)[free])
    if scale is not None:
        return Maximum(found.estimates * scale, found.covariance * scale**2, found.log_likelihood)
    sigma = 1 / found.estimates[-1]
    slopes = found.estimates[:-1] * sigma
    change = np.eye(len(slopes) + 1) * sigma
    change[:, -1] = -np.append(slopes, 1) * sigma
    covariance = change @ found.covariance @ change.T
    return Maximum(np.append(slopes, np.log(sigma)), covariance, found.log_likelihood)


def location_and_scales(
    x: Floats, y: Floats, statuses: Floats, weights: Floats, family: str, strata: Ints
) -> Maximum:
    """`location_and_scale` with a scale for each of the `strata`, from the fit with one for all."""
    width, members = x.shape[1], np.eye(strata.max() + 1)[strata]
    events = (weights * statuses) @ members

    def terms(at: Floats) -> tuple[float, Floats, Floats]:
        scales = np.exp(at[width:])[strata]
        z = (y - x @ at[:width]) / scales
        value, slope, bend = np.where(statuses == 1, *tails(family, z)) * weights
        moves = np.column_stack([x / scales[:, None], members * z[:, None]])
        gradient, information = -slope @ moves, -(moves.T * bend) @ moves
        gradient[width:] -= events
        curved = (moves.T * slope) @ members
        information[:, width:] -= curved
        information[width:, :width] -= curved[:width].T
        return value.sum() - events @ at[width:], gradient, _positive(information)

    common = location_and_scale(x, y, statuses, weights, family, None).estimates
    return maximise(terms, np.append(common, np.full(len(events) - 1, common[-1])))


def _positive(information: Floats) -> Floats:
    """Away from its maximum a likelihood may curve upwards, and Newton's step must still rise."""
    if not np.isfinite(information).all():
        return information
    sizes = np.sqrt(np.abs(information.diagonal()))
    sizes = np.outer(sizes, sizes) + 1e-300
    values, vectors = np.linalg.eigh(information / sizes)
    return information if values[0] > 0 else (vectors * np.abs(values)) @ vectors.T * sizes

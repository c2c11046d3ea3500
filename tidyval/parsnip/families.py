"""The error distributions and link functions of generalised linear models."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded

_EPSILON = float(np.finfo(float).eps)


def _special() -> Any:
    from scipy import special

    return special


def _logistic(eta: Floats) -> Floats:
    # As in R, the odds jump to the machine's precision past 30, so that no weight is zero.
    odds: Floats = np.exp(eta)
    if np.abs(eta).max(initial=0) > 30:
        odds[eta < -30], odds[eta > 30] = _EPSILON, 1 / _EPSILON
    return odds / (1 + odds)


def _inside(probability: Floats) -> Floats:
    return np.clip(probability, _EPSILON, 1 - _EPSILON)


class Link(NamedTuple):
    """A link function, its inverse, and the inverse's slope given both `eta` and the mean."""

    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    slope: Callable[[Floats, Floats], Floats]


LINKS = {
    "identity": Link(lambda mu: mu, lambda eta: eta, lambda eta, mu: np.ones_like(eta)),
    "log": Link(np.log, lambda eta: np.maximum(np.exp(eta), _EPSILON), lambda eta, mu: mu),
    "sqrt": Link(np.sqrt, np.square, lambda eta, mu: 2 * eta),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta, mu: -(mu**2)),
    "logit": Link(lambda mu: np.log(mu / (1 - mu)), _logistic, lambda eta, mu: mu * (1 - mu)),
    "probit": Link(
        lambda mu: _special().ndtri(mu),
        lambda eta: _inside(_special().ndtr(eta)),
        lambda eta, mu: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), _EPSILON),
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _inside(-np.expm1(-np.exp(np.minimum(eta, 700)))),
        lambda eta, mu: np.maximum(np.exp(eta - np.exp(np.minimum(eta, 700))), _EPSILON),
    ),
}


def _y_log_y(y: Floats) -> Floats:
    logs: Floats = np.log(y + (y == 0))
    return y * logs


class Distribution:
    """The normal distribution, and the base of the others. `w` holds the prior weights."""

    support = "finite"
    canonical_link = "identity"
    free_dispersion = True

    def allows(self, y: Floats) -> bool:
        return True

    def allows_mean(self, mu: Floats) -> bool:
        return True

    def start(self, y: Floats, w: Floats) -> Floats:
        return y

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu)

    def deviances(self, y: Floats, mu: Floats) -> Floats:
        return (y - mu) ** 2

    def log_likelihood(self, y: Floats, mu: Floats, w: Floats, deviance: float) -> float:
        spread = np.log(2 * np.pi * deviance / len(y)) if deviance else -np.inf
        return float(np.log(w).sum() - len(y) * (spread + 1)) / 2


class _Binomial(Distribution):
    support = "a factor, or proportions from 0 to 1"
    canonical_link = "logit"
    free_dispersion = False

    def allows(self, y: Floats) -> bool:
        return bool(y.min() >= 0 and y.max() <= 1)

    def allows_mean(self, mu: Floats) -> bool:
        return bool(mu.min() > 0 and mu.max() < 1)

    def start(self, y: Floats, w: Floats) -> Floats:
        return (w * y + 0.5) / (w + 1)

    def variance(self, mu: Floats) -> Floats:
        return mu * (1 - mu)

    def deviances(self, y: Floats, mu: Floats) -> Floats:
        if not y @ (1 - y):
            return -2 * np.log(np.abs(1 - y - mu))
        saturated = _y_log_y(y) + _y_log_y(1 - y)
        return 2 * (saturated - y * np.log(mu) - (1 - y) * np.log1p(-mu))

    def log_likelihood(self, y: Floats, mu: Floats, w: Floats, deviance: float) -> float:
        trials, hits = np.round(w), np.round(w * y)
        ways = -np.log1p(trials) - _special().betaln(hits + 1, trials - hits + 1)
        return float((ways + hits * np.log(mu) + (trials - hits) * np.log1p(-mu)).sum())


class _Poisson(Distribution):
    support = "counts, none of them negative"
    canonical_link = "log"
    free_dispersion = False

    def allows(self, y: Floats) -> bool:
        return bool(y.min() >= 0)

    def allows_mean(self, mu: Floats) -> bool:
        return bool(mu.min() > 0)

    def start(self, y: Floats, w: Floats) -> Floats:
        return y + 0.1

    def variance(self, mu: Floats) -> Floats:
        return mu

    def deviances(self, y: Floats, mu: Floats) -> Floats:
        logs: Floats = np.log((y + (y == 0)) / mu)
        return 2 * (y * logs - (y - mu))

    def log_likelihood(self, y: Floats, mu: Floats, w: Floats, deviance: float) -> float:
        if (y % 1).any():
            return -np.inf
        return float(w @ (y * np.log(mu) - mu - _special().gammaln(y + 1)))


class _Gamma(Distribution):
    support = "above zero"
    canonical_link = "negative inverse"

    def allows(self, y: Floats) -> bool:
        return bool(y.min() > 0)

    allows_mean = _Poisson.allows_mean

    def variance(self, mu: Floats) -> Floats:
        return mu**2

    def deviances(self, y: Floats, mu: Floats) -> Floats:
        return 2 * ((y - mu) / mu - np.log(y / mu))

    def log_likelihood(self, y: Floats, mu: Floats, w: Floats, deviance: float) -> float:
        if deviance <= 0:
            return np.nan
        shape = w.sum() / deviance
        scaled = shape * y / mu
        return float(w @ (shape * np.log(scaled) - scaled - np.log(y) - _special().gammaln(shape)))


_DISTRIBUTIONS = {
    "gaussian": Distribution(),
    "binomial": _Binomial(),
    "poisson": _Poisson(),
    "Gamma": _Gamma(),
}


@frozen
class Family(Recorded):
    """A distribution for the outcome, and the link from its mean to the linear predictor."""

    family: str
    link: str

    @property
    def base(self) -> str:
        return self.family.removeprefix("quasi")

    @property
    def distribution(self) -> Distribution:
        return _DISTRIBUTIONS[self.base]

    @property
    def is_quasi(self) -> bool:
        return self.base != self.family

    @property
    def estimates_dispersion(self) -> bool:
        return self.is_quasi or self.distribution.free_dispersion

    def check_outcome(self, name: str, y: Floats) -> None:
        if not self.distribution.allows(y):
            raise DataError(
                f"For the {self.family} family, the outcome {name!r} must be "
                f"{self.distribution.support}, but it runs from {y.min():g} to {y.max():g}."
            )

    def __repr__(self) -> str:
        return f"{self.family}(link={self.link!r})"


_FOR_PROPORTIONS = ("logit", "probit", "cloglog", "log")
_FOR_COUNTS = ("log", "identity", "sqrt")
_FOR_MEASURES = ("identity", "log", "inverse")


@verb("stats")
def gaussian(link: str = "identity") -> Family:
    """Normal errors, with the link "identity", "log" or "inverse".

    >>> model = tv.glm("mpg ~ wt", tv.gaussian(), tv.data("mtcars"))
    >>> model.tidy()["estimate"].round(2).to_list()
    [37.29, -5.34]
    """
    return Family("gaussian", check_choice(link, "link", _FOR_MEASURES))


@verb("stats")
def binomial(link: str = "logit") -> Family:
    """Two classes, or proportions, with the link "logit", "probit", "cloglog" or "log".

    >>> tv.binomial("probit")
    binomial(link='probit')
    """
    return Family("binomial", check_choice(link, "link", _FOR_PROPORTIONS))


@verb("stats")
def quasibinomial(link: str = "logit") -> Family:
    """`binomial`, with the dispersion estimated from the data.

    >>> model = tv.glm("am ~ wt", tv.quasibinomial(), tv.data("mtcars"))
    >>> model.tidy()["estimate"].round(2).to_list()
    [12.04, -4.02]
    """
    return Family("quasibinomial", check_choice(link, "link", _FOR_PROPORTIONS))


@verb("stats")
def poisson(link: str = "log") -> Family:
    """Counts, with the link "log", "identity" or "sqrt".

    >>> model = tv.glm("carb ~ wt", tv.poisson(), tv.data("mtcars"))
    >>> model.tidy()["estimate"].round(2).to_list()
    [0.24, 0.24]
    """
    return Family("poisson", check_choice(link, "link", _FOR_COUNTS))


@verb("stats")
def quasipoisson(link: str = "log") -> Family:
    """`poisson`, with the dispersion estimated from the data.

    >>> model = tv.glm("carb ~ wt", tv.quasipoisson(), tv.data("mtcars"))
    >>> model.tidy()["estimate"].round(2).to_list()
    [0.24, 0.24]
    """
    return Family("quasipoisson", check_choice(link, "link", _FOR_COUNTS))


@verb("stats")
def Gamma(link: str = "inverse") -> Family:
    """Positive, skewed outcomes, with the link "inverse", "identity" or "log".

    >>> model = tv.glm("mpg ~ wt", tv.Gamma(), tv.data("mtcars"))
    >>> model.tidy()["estimate"].round(2).to_list()
    [0.01, 0.01]
    """
    return Family("Gamma", check_choice(link, "link", _FOR_MEASURES))


_MAKERS = {f.__name__: f for f in (gaussian, binomial, quasibinomial, poisson, quasipoisson, Gamma)}


def as_family(family: Family | str | Callable[[], Family]) -> Family:
    """A family in any of R's three spellings: `binomial()`, `binomial` or "binomial"."""
    if isinstance(family, Family):
        return family
    return _MAKERS[check_choice(getattr(family, "__name__", family), "family", _MAKERS)]()

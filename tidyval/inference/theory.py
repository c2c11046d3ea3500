"""The distributions that theory gives a statistic under the null hypothesis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_numbers, check_string
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import levels_of
from tidyval.core.frozen import frozen
from tidyval.inference.arithmetic import estimate, mean_error, share_error
from tidyval.inference.hypotheses import Inference
from tidyval.inference.statistics import kinds_of, samples_of
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import NullDistributionVerbs

# What each is called, and scipy's name of it.
_DISTRIBUTIONS = {
    "t": ("A T", "t"),
    "z": ("A Z", "norm"),
    "f": ("An F", "f"),
    "chisq": ("A Chi-squared", "chi2"),
}
_SUITED = {"numbers": ("t", "f"), "classes": ("z", "chisq")}


@frozen
class NullDistribution(NullDistributionVerbs):
    """A `distribution` with its degrees of freedom.

    For "t" and "z", `estimate` is the observed mean or share, or the difference between the two
    groups, and `std_error` is its standard error.
    """

    distribution: str
    df: tuple[float, ...]
    estimate: float | None = None
    std_error: float | None = None

    def _law(self) -> Any:
        from scipy import stats

        return getattr(stats, _DISTRIBUTIONS[self.distribution][1])

    def tails(self, at: float) -> tuple[float, float]:
        """The chances of a smaller and of a larger value."""
        return float(self._law().cdf(at, *self.df)), float(self._law().sf(at, *self.df))

    def quantiles(self, shares: Floats) -> Floats:
        return np.asarray(self._law().ppf(shares, *self.df))

    def density(self, at: Floats) -> Floats:
        return np.asarray(self._law().pdf(at, *self.df))

    def __repr__(self) -> str:
        freedom = " and ".join(str(round(each)) for each in self.df)
        degrees = f" with {freedom} degree{'' if freedom == '1' else 's'} of freedom"
        return f"{_DISTRIBUTIONS[self.distribution][0]} distribution{degrees if self.df else ''}."


def _count(column: pl.Series) -> int:
    return len(levels_of(column.dtype))


def _usual(x: Inference, name: str) -> NullDistribution:
    other = x.explanatory
    if name == "chisq":
        freedom = (_count(x.response) - 1) * (1 if other is None else _count(other) - 1)
        return NullDistribution(name, (freedom,))
    if name == "f":
        if other is None:
            raise ArgumentError("The F distribution needs groups, as an explanatory variable.")
        return NullDistribution(name, (_count(other) - 1, x.size - _count(other)))
    samples = samples_of(x, None if other is None else levels_of(other.dtype))
    with np.errstate(all="ignore"):
        error, *freedoms = mean_error(samples) if name == "t" else (share_error(samples),)
        centre = float(estimate(samples)[0])
    return NullDistribution(name, tuple(float(f[0]) for f in freedoms), centre, float(error[0]))


@verb("infer")
def assume(
    x: Inference, distribution: str, df: float | Sequence[float] | None = None
) -> NullDistribution:
    """Take the statistic of `x` to follow the `distribution` "t", "z", "F" or "Chisq".

    The degrees of freedom follow from the data, unless `df` gives them. Pass the result to
    `get_p_value`, `get_confidence_interval` or `visualize`, in place of simulated statistics.

    >>> tv.specify(tv.data("mtcars"), response="mpg").assume("t")
    A T distribution with 31 degrees of freedom.
    """
    response, other = kinds_of(x)
    if other == "numbers":
        raise ArgumentError("assume() needs groups as the explanatory variable. Use tv.lm().")
    name = check_string(distribution, "distribution").lower()
    found = _usual(x, check_choice(name, "distribution", _SUITED[response]))
    if df is not None:
        given = tuple(check_numbers(df, "df", 1e-10))
        if len(given) != len(found.df):
            raise ArgumentError(f"`df` must hold {len(found.df)} numbers for this distribution.")
        return NullDistribution(name, given, found.estimate, found.std_error)
    if not all(each > 0 for each in found.df):
        raise DataError("The data leave no degrees of freedom. They need more rows, that vary.")
    return found

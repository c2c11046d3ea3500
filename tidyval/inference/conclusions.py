"""What the distribution of a statistic says: intervals and p-values."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import get_column, to_floats
from tidyval.core.intake import Data, as_frame, is_frame
from tidyval.inference.theory import NullDistribution
from tidyval.verbs.decorator import verb

Observed: TypeAlias = float | Data

_DIRECTIONS = {
    **dict.fromkeys(("less", "left"), "less"),
    **dict.fromkeys(("greater", "right"), "greater"),
    **dict.fromkeys(("two-sided", "two_sided", "two sided", "two.sided", "both"), "two.sided"),
}


def side_of(direction: str, name: str = "direction") -> str:
    """One of "less", "greater" and "two.sided", from any of the spellings in R."""
    return _DIRECTIONS[check_choice(direction, name, _DIRECTIONS)]


def p_value_of(below: float, above: float, side: str) -> float:
    return {"less": below, "greater": above, "two.sided": min(2 * below, 2 * above, 1.0)}[side]


def by_term(table: pl.DataFrame) -> dict[str | None, Floats]:
    """The estimates of each term in a result of `fit`, or under None those of `calculate`."""
    if not {"term", "estimate"} <= set(table.columns):
        return {None: to_floats(get_column(table, "stat", "x"))}
    parts = table.partition_by("term", as_dict=True)
    return {term: to_floats(parts[term,]["estimate"]) for (term,) in sorted(parts)}


def simulated(x: Data, name: str = "x") -> dict[str | None, Floats]:
    table = as_frame(x, name)
    found = by_term(table)
    if table.height <= len(found):
        raise DataError(f"`{name}` must hold many statistics. Call generate() before calculating.")
    return found


def observed_for(term: str | None, given: Observed | None, name: str) -> float:
    """The one observed statistic, or the estimate of this term in a result of `fit`."""
    frame = as_frame(given, name) if is_frame(given) else None
    if term is None:
        return check_number(
            frame.item() if frame is not None and frame.shape == (1, 1) else given, name
        )
    estimates = by_term(frame) if frame is not None and "term" in frame.columns else {}
    if len(estimates.get(term, ())) != 1:
        raise ArgumentError(f"`{name}` must be the fit() of the observed data, with {term!r}.")
    return check_number(float(estimates[term][0]), name)


def _each_term(x: Data, row: Callable[[str | None, Floats], dict[str, float]]) -> pl.DataFrame:
    rows = (
        ({} if term is None else {"term": term}) | row(term, values)
        for term, values in simulated(x).items()
    )
    return pl.DataFrame(list(rows))


def _from_theory(x: NullDistribution, tails: Floats, estimate: float) -> Floats:
    if x.estimate is None or x.std_error is None:
        raise ArgumentError("Theory gives intervals from the 't' and 'z' distributions only.")
    if not math.isclose(abs(estimate), abs(x.estimate), rel_tol=1e-9, abs_tol=1e-9 * x.std_error):
        raise ArgumentError(
            "`point_estimate` must be the same data's statistic from calculate(): "
            f"{listing(['mean', 'prop', 'diff in means', 'diff in props'])}."
        )
    return estimate + x.quantiles(tails) * x.std_error


@verb("infer", aliases="get_ci")
def get_confidence_interval(
    x: Data | NullDistribution,
    level: float = 0.95,
    type: str | None = None,
    point_estimate: Observed | None = None,
) -> pl.DataFrame:
    """An interval at this `level` from the bootstrapped statistics `x`, or for each term of fits.

    `type` is "percentile" by default. "se" and "bias-corrected" need the observed statistic or fit
    as `point_estimate`. So does a distribution from `assume`, whose type is "se".

    >>> cars = tv.specify(tv.data("mtcars"), response="mpg")
    >>> interval = cars.assume("t").get_confidence_interval(point_estimate=cars.calculate("mean"))
    >>> [round(end, 1) for end in interval.row(0)]
    [17.9, 22.3]
    """
    from scipy.special import ndtr, ndtri

    level = check_number(level, "level", 0, 1, exclusive=True)
    tails, names = np.array([1 - level, 1 + level]) / 2, ("lower_ci", "upper_ci")
    if isinstance(x, NullDistribution):
        check_choice(type or "se", "type", ("se",))
        bounds = _from_theory(x, tails, observed_for(None, point_estimate, "point_estimate"))
        return pl.DataFrame(dict(zip(names, bounds.tolist(), strict=True)))
    type = check_choice(type or "percentile", "type", ("percentile", "se", "bias-corrected"))

    def interval(term: str | None, given: Floats) -> dict[str, float]:
        values = given[~np.isnan(given)]
        if len(values) < 2:
            raise DataError("Fewer than two replicates have a statistic. Use more rows.")
        if lost := len(given) - len(values):
            warn(f"{lost} replicates have no statistic, and are left out.")
        centre = 0 if type == "percentile" else observed_for(term, point_estimate, "point_estimate")
        if type == "se":
            bounds = centre + ndtri(tails) * values.std(ddof=1)
        elif type == "percentile":
            bounds = _quantiles(values, tails)
        else:
            bounds = _quantiles(values, ndtr(2 * ndtri(_shares(values, centre)[0]) + ndtri(tails)))
        return dict(zip(names, bounds.tolist(), strict=True))

    return _each_term(x, interval)


def _quantiles(values: Floats, shares: Floats) -> Floats:
    """A ratio may be infinite, and so is a quantile beside it."""
    low, high = (np.quantile(values, shares, method=each) for each in ("lower", "higher"))
    with np.errstate(invalid="ignore"):
        return np.where(np.isfinite(low + high), np.quantile(values, shares), low + high)


def _shares(values: Floats, observed: float) -> tuple[float, float]:
    """Those at or below the observed statistic, and at or above. Rounding must not lose a tie."""
    slack = 1e-12 * float(np.abs(values[np.isfinite(values)]).max(initial=0))
    is_tied = np.abs(values - observed) <= slack
    if is_tied.any():
        note_correction("a replicate that ties the observed statistic counts")
    return float((is_tied | (values < observed)).mean()), float(
        (is_tied | (values > observed)).mean()
    )


@verb("infer", aliases="get_pvalue")
def get_p_value(x: Data | NullDistribution, obs_stat: Observed, direction: str) -> pl.DataFrame:
    """The chance under the null of a statistic as far out as `obs_stat`.

    `x` holds statistics or fits under the null, or is a distribution from `assume`. `direction` is
    "less", "greater" or "two-sided", which doubles the smaller share.

    >>> cars = tv.specify(tv.data("mtcars"), response="mpg").hypothesize("point", mu=18)
    >>> round(cars.assume("t").get_p_value(cars.calculate("t"), "two-sided").item(), 3)
    0.059
    """
    side = side_of(direction)
    if isinstance(x, NullDistribution):
        tails = x.tails(observed_for(None, obs_stat, "obs_stat"))
        return pl.DataFrame({"p_value": p_value_of(*tails, side)})

    def p_value(term: str | None, values: Floats) -> dict[str, float]:
        if missing := np.isnan(values).sum():
            raise DataError(f"{missing} replicates have no statistic. Drop them, or use more rows.")
        p = p_value_of(*_shares(values, observed_for(term, obs_stat, "obs_stat")), side)
        if p == 0:
            warn(f"No replicate is as extreme: the p-value is below about {3 / len(values):.2g}.")
        return {"p_value": p}

    return _each_term(x, p_value)

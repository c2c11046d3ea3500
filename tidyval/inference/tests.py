"""The usual tests of means, proportions and tables, each from a frame and as a frame."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import levels_of
from tidyval.core.intake import Data
from tidyval.inference import arithmetic
from tidyval.inference.conclusions import p_value_of, side_of
from tidyval.inference.hypotheses import Inference, hypothesize, specify
from tidyval.inference.statistics import Order, calculate, counts_of, kinds_of, samples_of
from tidyval.inference.theory import NullDistribution, assume
from tidyval.numerics.proportions import wilson_interval
from tidyval.verbs.decorator import verb

_COLUMNS = ("response", "explanatory")
_NORMAL = NullDistribution("z", ())


def _checked(x: Inference, response: str, test: str) -> Inference:
    if kinds_of(x) not in ((response, None), (response, "classes")):
        raise DataError(
            f"{test}() needs a response of {response}, and groups to explain it if any."
        )
    if any(not c.dtype.is_numeric() and len(levels_of(c.dtype)) < 2 for c in x.rows):
        raise DataError(f"{test}() needs two levels or more in each column of classes.")
    return x


def _ends(conf_level: float, side: str) -> Floats:
    """The probabilities at which an interval ends."""
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    one_sided = {"less": (0, level), "greater": (1 - level, 1)}
    return np.array(one_sided.get(side, ((1 - level) / 2, (1 + level) / 2)), np.float64)


def _row(bounds: Floats | None = None, **columns: Any) -> pl.DataFrame:
    ends = {} if bounds is None else {"lower_ci": bounds[0], "upper_ci": bounds[1]}
    return pl.DataFrame({name: [value] for name, value in (columns | ends).items()})


@verb("infer", formulas="formula", columns=_COLUMNS, dotted="var_equal")
def t_test(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    order: Order | None = None,
    alternative: str = "two-sided",
    mu: float = 0,
    conf_int: bool = True,
    conf_level: float = 0.95,
    *,
    var_equal: bool = False,
) -> pl.DataFrame:
    """Test whether a mean, or the first group's of `order` less the second's, is `mu`.

    Name the columns of `x` as in `specify`. `alternative` may be "less" or "greater". Two groups
    get Welch's test, unless `var_equal`. `conf_int` adds an interval at `conf_level`.

    >>> round(tv.t_test(tv.data("mtcars"), response="mpg", mu=18)["p_value"].item(), 3)
    0.059
    """
    specified = _checked(specify(x, formula, response, explanatory), "numbers", "t_test")
    samples = samples_of(specified, order)._replace(var_equal=check_flag(var_equal, "var_equal"))
    side, estimate = side_of(alternative, "alternative"), float(arithmetic.estimate(samples)[0])
    with np.errstate(all="ignore"):
        error, freedom = (float(each[0]) for each in arithmetic.mean_error(samples))
    if not error > 10 * np.finfo(float).eps * np.abs(samples.y).max():
        raise DataError("t_test() needs two or more values in each group, and some that differ.")
    law, statistic = NullDistribution("t", (freedom,)), (estimate - check_number(mu, "mu")) / error
    bounds = estimate + error * law.quantiles(_ends(conf_level, side))
    return _row(
        bounds if check_flag(conf_int, "conf_int") else None,
        statistic=statistic,
        t_df=freedom,
        p_value=p_value_of(*law.tails(statistic), side),
        alternative=side,
        estimate=estimate,
    )


def _warn_of_few(x: Inference) -> None:
    counts = counts_of(x)[0]
    if x.parameter is not None:
        least = x.size * min(x.parameter[1].values())
    else:
        least = counts.sum(axis=0).min() * counts.sum(axis=1).min() / x.size
    if least < 5:
        warn("Some expected counts are under 5, so the p-value is only a rough one.")


def _chi_squared(x: Inference, statistic: float) -> pl.DataFrame:
    _warn_of_few(x)
    law = assume(x, "Chisq")
    return _row(statistic=statistic, chisq_df=float(law.df[0]), p_value=law.tails(statistic)[1])


@verb("infer", formulas="formula", columns=_COLUMNS)
def chisq_test(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    *,
    p: Mapping[str, float] | Sequence[float] | None = None,
    correct: bool = True,
) -> pl.DataFrame:
    """Pearson's test of association between two columns of classes, or of one against `p`.

    Name the columns of `x` as in `specify`. `p` gives each level's share, by name or in order;
    by default they are equal. A two-by-two table has Yates's correction if `correct`.

    >>> tv.chisq_test(tv.data("penguins"), "species ~ island")["chisq_df"].item()
    4.0
    """
    specified = _checked(specify(x, formula, response, explanatory), "classes", "chisq_test")
    if specified.explanatory is None or p is not None:
        levels = levels_of(specified.response.dtype)
        if not isinstance(p, Mapping):
            shares = [1 / len(levels)] * len(levels) if p is None else check_numbers(p, "p", 0, 1)
            p = dict(zip(levels, shares, strict=True)) if len(shares) == len(levels) else {}
        specified = hypothesize(specified, "point", p)
    return _chi_squared(specified, calculate(specified, "Chisq", correct=correct).item())


def _share_interval(samples: arithmetic.Samples, ends: Floats, correct: bool) -> Floats:
    """Wilson's interval of one share, or Wald's of the difference between two."""
    reach = _NORMAL.quantiles(ends)
    if samples.x is None:
        z, size = np.abs(reach).min(), np.array([float(samples.y.size)])
        bounds = np.concatenate(wilson_interval(samples.y.sum(axis=1), size, z, correct))
        return np.where(np.isinf(reach), ends, bounds)
    gap = float(arithmetic.estimate(samples)[0])
    widening = min(sum(0.5 / group.sum() for group in samples.groups), abs(gap)) if correct else 0
    with np.errstate(invalid="ignore"):
        bounds = gap + reach * arithmetic.share_error(samples) + np.array([-widening, widening])
    return np.where(np.isinf(reach), reach, bounds).clip(-1, 1)


@verb("infer", formulas="formula", columns=_COLUMNS)
def prop_test(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    p: float | None = None,
    order: Order | None = None,
    alternative: str = "two-sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    success: str | bool | None = None,
    correct: bool | None = None,
    z: bool = False,
) -> pl.DataFrame:
    """Test whether the share of `success` is `p`, by default a half, or the same in each group.

    Name the columns of `x` as in `specify`; `success` is the first level by default. `order`,
    `alternative`, `conf_int` and `conf_level` are those of `t_test`, but there is no interval
    beside a given `p`. `correct=False` omits the continuity correction. `z=True` does too, and
    reports the z statistic.

    >>> birds = tv.data("penguins").drop_nulls()
    >>> round(tv.prop_test(birds, response="sex", p=0.4, z=True)["statistic"].item(), 2)
    3.56
    """
    given = _checked(specify(x, formula, response, explanatory, success), "classes", "prop_test")
    levels, groups = levels_of(given.response.dtype), given.explanatory
    if len(levels) > 2:
        raise DataError(f"{given.response.name!r} has more than two levels. Use chisq_test().")
    given, side = replace(given, success=given.success or levels[0]), side_of(alternative)
    corrects = not check_flag(z, "z") and (correct is None or check_flag(correct, "correct"))
    if groups is None or p is not None:
        given = hypothesize(
            given, "point", check_number(0.5 if p is None else p, "p", 0, 1, exclusive=True)
        )
    if given.parameter is None:
        statistic = float(arithmetic.association(counts_of(given), corrects)[0])
    else:
        shares = np.array([*given.parameter[1].values()])
        statistic = float(arithmetic.goodness_of_fit(counts_of(given), shares, corrects / 2)[0])
    table = _chi_squared(given, statistic)
    if groups is not None and len(levels_of(groups.dtype)) > 2:
        if z or order is not None or side != "two.sided":
            raise ArgumentError("`z`, `order` and `alternative` are for one or two groups.")
        return table
    samples = samples_of(given, order)
    null = given.parameter[1][given.success] if given.parameter else 0
    signed = float(np.sign(arithmetic.estimate(samples)[0] - null) * np.sqrt(statistic))
    has_interval = check_flag(conf_int, "conf_int") and p is None
    return _row(
        _share_interval(samples, _ends(conf_level, side), corrects) if has_interval else None,
        **({"statistic": signed} if z else {"statistic": statistic, "chisq_df": 1.0}),
        p_value=p_value_of(*_NORMAL.tails(signed), side),
        alternative=side,
    )

"""A statistic of the observed data, or of each generated data set."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import codes, levels_of
from tidyval.core.frames import to_floats
from tidyval.core.intake import Data
from tidyval.inference import arithmetic
from tidyval.inference.arithmetic import STATISTICS, Samples
from tidyval.inference.hypotheses import Inference, Shares, hypothesize, level_label, specify
from tidyval.verbs.decorator import verb

Order: TypeAlias = Sequence[str | bool]
Statistic: TypeAlias = str | Callable[[pl.DataFrame, Order | None], float]

# The statistics of any number of groups.
_OF_TABLES = {("classes", None): "Chisq", ("classes", "classes"): "Chisq"} | {
    ("numbers", "classes"): "F"
}
_SPELLINGS = {"chisq": "Chisq", "f": "F"}
_PARAMETERS = {"mean": "mu", "t": "mu", "median": "med", "sd": "sigma"}


def _kind(column: pl.Series) -> str:
    return "numbers" if column.dtype.is_numeric() else "classes"


def kinds_of(x: Inference) -> tuple[str, str | None]:
    return _kind(x.response), None if x.explanatory is None else _kind(x.explanatory)


def _marks_first(groups: pl.Series, order: Order | None) -> Bools:
    levels = levels_of(groups.dtype)
    if len(levels) != 2:
        raise DataError(f"{groups.name!r} must have two levels, but has {listing(levels)}.")
    if order is None:
        warn(f"{levels[0]!r} is compared with {levels[1]!r}. Give `order` to say which is first.")
    elif not isinstance(order, list | tuple) or sorted(map(level_label, order)) != sorted(levels):
        raise ArgumentError(f"`order` must list the levels {listing(levels)}, not {order!r}.")
    return np.asarray(
        groups.to_physical().to_numpy() == levels.index(level_label((order or levels)[0]))
    )


def samples_of(x: Inference, order: Order | None) -> Samples:
    """The data sets as arrays, for a statistic of one group or of two."""
    y, other = x.response, x.explanatory
    if _kind(y) == "classes":
        if x.success is None:
            raise ArgumentError(f"Say which level of {y.name!r} counts, as `success` in specify().")
        y = y == x.success
    values = to_floats(y).reshape(-1, x.size)
    if other is not None and _kind(other) == "classes":
        return Samples(values, _marks_first(other, order).reshape(-1, x.size))
    if order is not None:
        raise ArgumentError("`order` is for a comparison of two groups. Leave it out.")
    return Samples(values, None if other is None else to_floats(other).reshape(-1, x.size))


def _classes(x: Inference, at: int) -> tuple[Ints, int]:
    column = x.rows.to_series(at)
    return codes(column).astype(np.int64).reshape(-1, x.size), len(levels_of(column.dtype))


def counts_of(x: Inference) -> Floats:
    """For each data set, the rows of each level of the response, or of each pair of levels."""
    response, levels = _classes(x, 0)
    if x.explanatory is None:
        return arithmetic.tally(response, levels)
    other, groups = _classes(x, 1)
    return arithmetic.tally(response * groups + other, levels * groups).reshape(-1, levels, groups)


def _null_shares(x: Inference) -> dict[str, float]:
    if x.parameter is not None:
        return dict(x.parameter[1])
    warn("No null hypothesis is stated, so the levels are taken to be equally likely.")
    levels = levels_of(x.response.dtype)
    return dict.fromkeys(levels, 1 / len(levels))


def _null_value(x: Inference, stat: str, mu: float | None) -> float:
    if mu is not None:
        if x.parameter is not None:
            raise ArgumentError("hypothesize() has stated the null. Leave `mu` out here.")
        return check_number(mu, "mu")
    if x.explanatory is not None or stat not in ("t", "z"):
        return 0
    if stat == "z":
        return _null_shares(x)[str(x.success)]
    if x.null is None:
        warn("No null hypothesis is stated, so the mean is compared with 0.")
    return float(x.parameter[1]) if x.parameter else 0


def _named(
    x: Inference, stat: str, order: Order | None, mu: float | None, var_equal: bool, correct: bool
) -> Floats:
    kinds = kinds_of(x)
    if kinds not in STATISTICS:
        raise DataError("No statistic explains classes by numbers. Use fit().")
    known = [*STATISTICS[kinds], *([_OF_TABLES[kinds]] if kinds in _OF_TABLES else [])]
    stat = check_choice(
        _SPELLINGS.get(stat, stat) if isinstance(stat, str) else stat, "stat", known
    )
    if ((mu is not None or var_equal) and stat != "t") or (not correct and stat != "Chisq"):
        raise ArgumentError("`mu` and `var_equal` are for 't', and `correct` is for 'Chisq'.")
    if x.parameter is not None and _PARAMETERS.get(stat, x.parameter[0]) != x.parameter[0]:
        raise ArgumentError(f"The {stat} is tested by `{_PARAMETERS[stat]}` in hypothesize().")
    if stat == "F":
        return arithmetic.variance_ratio(to_floats(x.response).reshape(-1, x.size), *_classes(x, 1))
    if stat == "Chisq" and x.explanatory is not None:
        return arithmetic.association(counts_of(x), correct)
    if stat == "Chisq":
        return arithmetic.goodness_of_fit(counts_of(x), np.array([*_null_shares(x).values()]))
    samples = samples_of(x, order)._replace(null=_null_value(x, stat, mu), var_equal=var_equal)
    return STATISTICS[kinds][stat](samples)


@verb("infer", dotted="var_equal")
def calculate(
    x: Inference,
    stat: Statistic,
    order: Order | None = None,
    *,
    mu: float | None = None,
    var_equal: bool = False,
    correct: bool = True,
) -> pl.DataFrame:
    """The `stat` of the observed data `x`, or of each generated `replicate`.

    - Of numbers: "mean", "median", "sum", "sd" or "t"; of successes: "prop", "count" or "z".
    - Between two groups, the first of `order` against the second: "diff in means", "diff in
      medians", "ratio of means" or "t", and "diff in props", "ratio of props", "odds ratio" or "z".
    - Of any number of groups: "F", and "Chisq" of association or of the fit to `p`.
    - Of two numeric variables: "slope" or "correlation".
    - A function of one data set's frame and of `order`, which returns a number.

    "t" takes the null's `mu`, and pools the groups if `var_equal`. "Chisq" of a two-by-two table
    has Yates's correction if `correct`.

    >>> round(tv.specify(tv.data("mtcars"), "mpg ~ wt").calculate("slope").item(), 2)
    -5.34
    """
    options = mu, check_flag(var_equal, "var_equal"), check_flag(correct, "correct")
    if not callable(stat):
        with np.errstate(all="ignore"):
            values = pl.Series("stat", _named(x, stat, order, *options))
    elif options != (None, False, True):
        raise ArgumentError("A function as `stat` takes no `mu`, `var_equal` or `correct`.")
    else:
        made = (stat(rows, order) for rows in x.rows.iter_slices(x.size))
        values = pl.Series("stat", [check_number(each, "the result of stat") for each in made])
    if x.reps is None:
        return values.to_frame()
    return pl.DataFrame([pl.Series("replicate", np.arange(1, x.reps + 1)), values])


@verb("infer", formulas="formula", columns=("response", "explanatory"), dotted="var_equal")
def observe(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    success: str | bool | None = None,
    null: str | None = None,
    p: Shares | None = None,
    mu: float | None = None,
    med: float | None = None,
    sigma: float | None = None,
    stat: Statistic = "mean",
    order: Order | None = None,
    *,
    var_equal: bool = False,
    correct: bool = True,
) -> pl.DataFrame:
    """The observed statistic: `specify`, `hypothesize` and `calculate` at once, by their arguments.

    >>> round(tv.observe(tv.data("mtcars"), "mpg ~ wt", stat="correlation").item(), 2)
    -0.87
    """
    specified = specify(x, formula, response, explanatory, success)
    if any(value is not None for value in (null, p, mu, med, sigma)):
        specified = hypothesize(specified, null or "point", p, mu, med, sigma)
    return calculate(specified, stat, order, var_equal=var_equal, correct=correct)

"""R's tests of the shape, the spread and the ranks of samples."""

import math
from typing import Any

import numpy as np

from tidyval.classic.declaring import verb
from tidyval.classic.inference import (
    ALTERNATIVES,
    HypothesisTest,
    formula_columns,
    known_values,
    p_value_of,
    tails_of,
    two_groups,
)
from tidyval.classic.inputs import numbers, one_column
from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import as_factor, codes
from tidyval.core.intake import Data, Vector
from tidyval.numerics.grouping import rows_by_code

_MOST_FOR_EXACT_RANKS = 200
_DISTRIBUTIONS = {"pnorm": ("mean", "sd"), "punif": ("min", "max"), "pexp": ("rate",)}


def _samples(x: Any, y: Any, data: Any) -> list[Floats]:
    """One or two samples, from vectors or from a formula. They may hold NaN."""
    if isinstance(x, str):
        return two_groups(x, y if data is None else data)[0]
    if data is not None:
        raise ArgumentError("`data` goes with a formula.")
    return [numbers(x, "x"), *([] if y is None else [numbers(y, "y")])]


def _groups(x: Any, g: Any, data: Any, least: int) -> list[Floats]:
    if isinstance(x, str):
        x, g = formula_columns(x, g if data is None else data, 2)
    elif data is not None or g is None:
        raise ArgumentError("Give a formula and `data`, or the values `x` and their groups `g`.")
    values, which = numbers(x, "x"), codes(as_factor(one_column(g, "g")))
    if len(values) != len(which):
        raise DataError(f"`x` has {len(values)} values, but `g` has {len(which)}.")
    is_known = (which >= 0) & ~np.isnan(values)
    seen, places = np.unique(which[is_known], return_inverse=True)
    if len(seen) < 2:
        raise DataError("The values must fall into two groups or more.")
    values = values[is_known]
    return [known_values(values[rows], "x", least) for rows in rows_by_code(places, len(seen))]


def _ranks(values: Floats) -> tuple[Floats, float]:
    """The mean ranks, and the sum of t^3 - t over the runs of t tied values."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    sizes = counts.astype(np.float64)
    return (sizes.cumsum() - (sizes - 1) / 2)[places], float((sizes**3 - sizes).sum())


def _rank_sum_chances(first: int, second: int | None) -> Floats:
    """Those of each value of Wilcoxon's statistic, from 0: of two samples, or of signed ranks."""
    if first + (second or 0) > _MOST_FOR_EXACT_RANKS:
        raise ArgumentError(f"`exact` takes up to {_MOST_FOR_EXACT_RANKS} values. Leave it out.")
    total = first + (second or 0)
    # A row for each number of ranks taken, and a column for each sum of them.
    ways = np.zeros((1 if second is None else first + 1, total * (total + 1) // 2 + 1))
    ways[0, 0], taken = 1, int(second is not None)
    for rank in range(1, total + 1):
        reach = rank * (rank - 1) // 2 + 1
        ways[taken:, rank : rank + reach] += ways[: len(ways) - taken, :reach].copy()
    counts: Floats = ways[-1, taken * first * (first + 1) // 2 :]
    return np.asarray(counts / counts.sum())


@verb("stats", name="wilcox.test", formulas="x")
def wilcox_test(
    x: str | Vector,
    y: Vector | Data | None = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    *,
    data: Data | None = None,
) -> HypothesisTest:
    """Wilcoxon's test that `x`, or the shift from `y` to `x`, is centred on `mu`. See `t_test`.

    The p-value is `exact` by default for under 50 values with no ties. Otherwise it comes from the
    normal distribution, with a continuity correction if `correct`.

    >>> round(tv.classic.wilcox_test("mpg ~ am", tv.data("mtcars"), exact=False).p_value, 6)
    0.001871
    """
    from scipy.special import ndtr

    check_choice(alternative, "alternative", ALTERNATIVES)
    samples, mu, correct = (
        _samples(x, y, data),
        check_number(mu, "mu"),
        check_flag(correct, "correct"),
    )
    subject = "location shift" if len(samples) == 2 else "location"
    if check_flag(paired, "paired"):
        if isinstance(x, str) or len(samples) != 2 or len(samples[0]) != len(samples[1]):
            raise DataError("A paired test needs `x` and `y` of one length.")
        samples = [samples[0] - samples[1]]
    first, *rest = (known_values(one, name, 1) for one, name in zip(samples, "xy", strict=False))
    first, other = first - mu, len(rest[0]) if rest else None
    if other is None:
        has_zeros, first = not first.all(), first[first != 0]
        (ranks, ties), size = _ranks(abs(first)), len(first)
        statistic, centre = float(ranks[first > 0].sum()), size * (size + 1) / 4
        variance = centre * (2 * size + 1) / 6 - ties / 48
    else:
        (ranks, ties), size, has_zeros = _ranks(np.append(first, rest[0])), len(first), False
        statistic, centre = float(ranks[:size].sum()) - size * (size + 1) / 2, size * other / 2
        variance = centre / 6 * (len(ranks) + 1 - ties / (len(ranks) * (len(ranks) - 1)))
    if not variance > 0:
        raise DataError("The values are all the same, so there is nothing to test.")
    is_exact = max(size, other or 0) < 50 if exact is None else check_flag(exact, "exact")
    if is_exact and (ties or has_zeros):
        warn("With ties or zeros the p-value is not exact. Say exact=False.")
    method = "Wilcoxon signed rank" if other is None else "Wilcoxon rank sum"
    if is_exact and not (ties or has_zeros):
        chances, method = _rank_sum_chances(size, other), f"{method} exact test"
        below, above = chances[: int(statistic) + 1].sum(), chances[int(statistic) :].sum()
    else:
        gaps = np.array([statistic - centre, centre - statistic]) + correct / 2
        below, above = ndtr(gaps / math.sqrt(variance))
        method += " test with continuity correction" if correct else " test"
    p_value, symbol = p_value_of(below, above, alternative), "V" if other is None else "W"
    return HypothesisTest(
        method, symbol, statistic, None, p_value, None, {subject: mu}, alternative
    )


@verb("stats", name="kruskal.test", formulas="x")
def kruskal_test(
    x: str | Vector, g: Vector | Data | None = None, *, data: Data | None = None
) -> HypothesisTest:
    """Test whether the values `x` rank alike in all the groups `g`, or by "x ~ g" in `data`.

    >>> tv.classic.kruskal_test("mpg ~ cyl", tv.data("mtcars")).parameter
    2.0
    """
    from scipy.special import chdtrc

    groups = _groups(x, g, data, 1)
    ranks, ties = _ranks(np.concatenate(groups))
    rows, sizes, df = len(ranks), np.array(list(map(len, groups))), len(groups) - 1.0
    if ties == rows**3 - rows:
        raise DataError("The values are all the same, so there is nothing to test.")
    gaps = np.add.reduceat(ranks, sizes.cumsum() - sizes) / sizes - (rows + 1) / 2
    statistic = float(12 * (sizes @ gaps**2) * (rows - 1) / (rows**3 - rows - ties))
    names = "Kruskal-Wallis rank sum test", "Kruskal-Wallis chi-squared"
    return HypothesisTest(*names, statistic, df, float(chdtrc(df, statistic)))


def _variances(groups: list[Floats]) -> tuple[Floats, Floats]:
    variances = np.array([one.var(ddof=1) for one in groups])
    if not variances.all():
        raise DataError("The values of a group are constant, so there is nothing to test.")
    return variances, np.array([len(one) - 1.0 for one in groups])


@verb("stats", name="bartlett.test", formulas="x")
def bartlett_test(
    x: str | Vector, g: Vector | Data | None = None, *, data: Data | None = None
) -> HypothesisTest:
    """Test whether the values `x` have one variance in all the groups `g`. See `kruskal_test`.

    >>> round(tv.classic.bartlett_test("mpg ~ cyl", tv.data("mtcars")).p_value, 3)
    0.015
    """
    from scipy.special import chdtrc

    variances, free = _variances(_groups(x, g, data, 2))
    df, pooled = len(free) - 1.0, free @ variances / free.sum()
    scale = 1 + ((1 / free).sum() - 1 / free.sum()) / (3 * df)
    statistic = float(free @ np.log(pooled / variances) / scale)
    names = "Bartlett test of homogeneity of variances", "Bartlett's K-squared"
    return HypothesisTest(*names, statistic, df, float(chdtrc(df, max(statistic, 0))))


@verb("stats", name="var.test", formulas="x", dotted="conf_level")
def var_test(
    x: str | Vector,
    y: Vector | Data | None = None,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    *,
    data: Data | None = None,
) -> HypothesisTest:
    """Test whether the variance of `x` is `ratio` times that of `y`. See `t_test`.

    >>> tv.classic.var_test("mpg ~ am", tv.data("mtcars")).parameter
    (18.0, 12.0)
    """
    from scipy.special import fdtr, fdtrc, fdtri

    check_choice(alternative, "alternative", ALTERNATIVES)
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    ratio, samples = check_number(ratio, "ratio", 0, exclusive=True), _samples(x, y, data)
    if len(samples) != 2:
        raise ArgumentError("var_test() needs `y` too, or a formula.")
    variances, free = _variances(list(map(known_values, samples, "xy", (2, 2))))
    estimate, (top, bottom) = float(variances[0] / variances[1]), free.tolist()
    statistic, subject = estimate / ratio, "ratio of variances"
    low, high = estimate * fdtri(bottom, top, tails_of(level, alternative))
    below, above = float(fdtr(top, bottom, statistic)), float(fdtrc(top, bottom, statistic))
    return HypothesisTest(
        "F test to compare two variances", "F", statistic, (top, bottom),
        p_value_of(below, above, alternative), {subject: estimate}, {subject: ratio}, alternative,
        (float(low), float(high)), level,
    )  # fmt: skip


@verb("stats", name="shapiro.test")
def shapiro_test(x: Vector) -> HypothesisTest:
    """Shapiro and Wilk's test that `x`, of 3 to 5,000 values, is normal.

    >>> round(tv.classic.shapiro_test(tv.data("mtcars")["mpg"]).p_value, 4)
    0.1229
    """
    from tidyval.numerics.normality import shapiro_wilk

    values = known_values(numbers(x, "x"), "x", 3)
    if len(values) > 5000 or not np.ptp(values):
        raise DataError("`x` needs at most 5,000 values, which vary. Test a sample of them.")
    statistic, p_value = shapiro_wilk(values)
    return HypothesisTest("Shapiro-Wilk normality test", "W", statistic, None, p_value)


def _chances_below(values: Floats, name: str, given: dict[str, Any]) -> Floats:
    from scipy.special import ndtr

    known = _DISTRIBUTIONS[check_choice(name, "y", _DISTRIBUTIONS)]
    settings = {"mean": 0, "sd": 1, "min": 0, "max": 1, "rate": 1.0}
    settings |= {check_choice(k, "parameter", known): check_number(v, k) for k, v in given.items()}
    mean, sd, low, high, rate = settings.values()
    if min(sd, high - low, rate) <= 0:
        raise ArgumentError("`sd` and `rate` must be positive, and `max` above `min`.")
    if name == "pexp":
        return np.asarray(-np.expm1(-rate * values.clip(0)))
    chances = ndtr((values - mean) / sd) if name == "pnorm" else (values - low) / (high - low)
    return np.asarray(chances.clip(0, 1))


def _largest(gaps: Floats, alternative: str) -> Floats:
    return abs(gaps) if alternative == "two.sided" else gaps if alternative == "greater" else -gaps


def _smirnov_chance(pooled: Floats, size: int, statistic: float, alternative: str) -> float:
    """The share of all splits of the sorted values whose gap is as large, where ties allow one."""
    rows, other, taken = len(pooled), len(pooled) - size, np.arange(size + 1)
    check_cells(rows, size, "The exact p-value", "Leave `exact` out.")
    going, reached = (taken == 0).astype(np.float64), 0.0
    for done, is_last_tie in enumerate(np.diff(pooled, append=np.inf) > 0):
        moved = going * (size - taken) / (rows - done)
        going -= moved
        going[1:] += moved[:-1]
        if is_last_tie:
            gaps = _largest(taken / size - (done + 1 - taken) / other, alternative)
            is_far = gaps > statistic - 0.5 / (size * other)
            reached += going[is_far].sum()
            going[is_far] = 0
    return reached


def _limiting_chance(scaled: float, alternative: str) -> float:
    from scipy.special import kolmogorov

    if alternative != "two.sided":
        return math.exp(-2 * scaled**2)
    if 0 < scaled < 1:
        # R takes only the first term of this series.
        return 1 - math.sqrt(2 * math.pi) / scaled * math.exp(-((math.pi / scaled) ** 2) / 8)
    return float(kolmogorov(scaled))


@verb("stats", name="ks.test", options=True)
def ks_test(
    x: Vector,
    y: str | Vector,
    *,
    alternative: str = "two.sided",
    exact: bool | None = None,
    **parameters: float,
) -> HypothesisTest:
    """Kolmogorov and Smirnov's test that `x` is distributed like the sample or distribution `y`.

    That is "pnorm" with `mean` and `sd`, "punif" with `min` and `max`, or "pexp" with `rate`. The
    p-value is `exact` by default for under 100 values with no ties, or for under 10,000 pairs.

    >>> round(tv.classic.ks_test([0.1, 0.5, 0.7], "pnorm").p_value, 3)
    0.247
    """
    check_choice(alternative, "alternative", ALTERNATIVES)
    wanted = None if exact is None else check_flag(exact, "exact")
    values = np.sort(known_values(numbers(x, "x"), "x", 1))
    size = len(values)
    if isinstance(y, str):
        gaps = np.arange(size) / size - _chances_below(values, y, parameters)
        gaps, has_ties = np.append(gaps, gaps + 1 / size), not np.diff(values).all()
        if has_ties:
            warn("`x` has ties, which a continuous distribution would not give.")
        is_exact, rows = size < 100 and not has_ties if wanted is None else wanted, float(size)
    elif parameters:
        raise ArgumentError(f"`{next(iter(parameters))}` goes with the name of a distribution.")
    else:
        others = np.sort(known_values(numbers(y, "y"), "y", 1))
        pooled, pairs = np.append(values, others), size * len(others)
        order = pooled.argsort(kind="stable")
        pooled, steps = pooled[order], np.where(order < size, len(others), -size)
        gaps = steps.cumsum()[np.diff(pooled, append=np.inf) > 0] / pairs
        is_exact, rows = pairs < 10_000 if wanted is None else wanted, pairs / len(pooled)
    statistic = float(_largest(gaps, alternative).max())
    if not is_exact:
        p_value = _limiting_chance(math.sqrt(rows) * statistic, alternative)
    elif isinstance(y, str):
        from scipy.stats import ksone, kstwo

        p_value = float((kstwo if alternative == "two.sided" else ksone).sf(statistic, size))
    else:
        p_value = _smirnov_chance(pooled, size, statistic, alternative)
    kind, count = "Exact" if is_exact else "Asymptotic", "one" if isinstance(y, str) else "two"
    symbol = {"two.sided": "D", "less": "D^-", "greater": "D^+"}[alternative]
    method = f"{kind} {count}-sample Kolmogorov-Smirnov test"
    return HypothesisTest(method, symbol, statistic, None, min(p_value, 1), alternative=alternative)

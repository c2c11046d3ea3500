"""R's tests of counts and proportions."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inference import (
    ALTERNATIVES,
    HypothesisTest,
    cross_table,
    p_value_of,
    table_of_counts,
    tails_of,
)
from tidyval.classic.inputs import finite_numbers
from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.intake import Vector
from tidyval.numerics.exact_tables import AS_LIKELY, chance_of_as_rare
from tidyval.numerics.roots import rough_root

_LEAST_LOG = -700


def _whole(counts: Floats, name: str) -> Floats:
    if counts.min() < 0 or (counts % 1).any():
        raise DataError(f"`{name}` must hold counts: whole numbers, none negative.")
    check_cells(int(counts.sum()), 4, "The exact test", "Use prop_test() or chisq_test().")
    return counts


def _tails(conf_level: float, alternative: str) -> tuple[float, Floats]:
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    return level, tails_of(level, check_choice(alternative, "alternative", ALTERNATIVES))


def _exact_p_value(chances: Floats, at: int, alternative: str) -> float:
    """From the chances of all outcomes in order, and the place of the one observed."""
    counted = {
        "two.sided": chances[chances <= chances[at] * AS_LIKELY],
        "less": chances[: at + 1],
        "greater": chances[at:],
    }
    return min(float(counted[alternative].sum()), 1)


def _log_ways(size: float, taken: Floats) -> Floats:
    from scipy.special import gammaln

    return np.asarray(gammaln(size + 1) - gammaln(taken + 1) - gammaln(size - taken + 1))


def _normalised(logs: Floats) -> Floats:
    gaps = logs - logs[logs.argmax()]
    chances: Floats = np.exp(gaps, np.zeros(len(logs)), where=gaps > _LEAST_LOG)
    chances /= np.add.reduce(chances)
    return chances


@verb("stats", name="binom.test", dotted="conf_level")
def binom_test(
    x: int | Vector,
    n: int | None = None,
    p: float = 0.5,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """The exact test that `x` successes in `n` trials have the chance `p`.

    `x` may also hold the successes and the failures. The interval is Clopper and Pearson's.

    >>> round(tv.classic.binom_test(3, 10).p_value, 5)
    0.34375
    """
    from scipy.special import betaincinv, xlog1py, xlogy

    (level, tails), p = _tails(conf_level, alternative), check_number(p, "p", 0, 1)
    counts = finite_numbers(x, "x")
    if n is not None:
        counts = np.append(counts, check_number(n, "n") - counts)
    if len(counts) != 2 or counts.min() < 0 or not counts.any():
        raise DataError("Give `x` successes of `n` trials, or as `x` the successes and failures.")
    (hits, misses), size = _whole(counts, "x").tolist(), float(counts.sum())
    each = np.arange(size + 1)
    chances = _normalised(_log_ways(size, each) + xlogy(each, p) + xlog1py(size - each, -p))
    low = float(betaincinv(hits, misses + 1, tails[0])) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, tails[1])) if misses else 1.0
    subject = "probability of success"
    return HypothesisTest(
        "Exact binomial test", "number of successes", hits, size,
        _exact_p_value(chances, int(hits), alternative), {subject: hits / size}, {subject: p},
        alternative, (low, high), level, parameter_name="number of trials",
    )  # fmt: skip


@verb("stats", name="poisson.test", dotted="conf_level")
def poisson_test(
    x: int | Vector,
    T: float | Vector = 1,
    r: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """The exact test that a count `x` in time `T` has the rate `r`, or that two have that ratio.

    >>> round(tv.classic.poisson_test([93, 61]).p_value, 5)
    0.01224
    """
    from scipy.special import gammaincinv, gammaln

    (level, tails), r = _tails(conf_level, alternative), check_number(r, "r", 0, exclusive=True)
    counts, times = _whole(finite_numbers(x, "x"), "x"), finite_numbers(T, "T")
    if len(counts) > 2 or len(times) not in (1, len(counts)) or times.min() <= 0:
        raise DataError("`x` must be one or two counts, and `T` a positive time for each.")
    count, time = float(counts[0]), float(times[0])
    if len(counts) == 2:
        share = r * time / (r * time + times[-1])
        test = binom_test(counts, None, share, alternative, level)
        shares = np.array([count / counts.sum(), *(test.conf_int or ())])
        with np.errstate(divide="ignore"):
            ratio, low, high = (shares / (1 - shares) * times[-1] / time).tolist()
        return replace(
            test, method="Comparison of Poisson rates", symbol="count1",
            parameter=float(counts.sum() * share), parameter_name="expected count1",
            estimate={"rate ratio": ratio}, null_value={"rate ratio": r}, conf_int=(low, high),
        )  # fmt: skip
    # Beyond this, every count is far less likely than the one observed.
    most = int(4 * max(count, r * time)) + 200
    check_cells(most, 4, "The exact test", "Use a normal approximation.")
    each = np.arange(most)
    chances = _normalised(each * math.log(r * time) - gammaln(each + 1))
    low = float(gammaincinv(count, tails[0])) / time if count else 0.0
    return HypothesisTest(
        "Exact Poisson test", "number of events", count, time,
        _exact_p_value(chances, int(count), alternative), {"event rate": count / time},
        {"event rate": r}, alternative, (low, float(gammaincinv(count + 1, tails[1])) / time),
        level, parameter_name="time base",
    )  # fmt: skip


def _successes(x: Any, n: Any) -> tuple[Floats, Floats]:
    if n is not None:
        hits = finite_numbers(x, "x")
        sizes = finite_numbers(n, "n", len(hits))
    elif (table := np.atleast_2d(table_of_counts(x))).shape[1] == 2:
        hits, sizes = table[:, 0], table.sum(axis=1)
    else:
        raise ArgumentError("Give `n`, or as `x` a table of successes and failures.")
    if hits.min() < 0 or (hits > sizes).any() or sizes.min() <= 0:
        raise DataError("Each of `x` must lie between 0 and its `n`, which must be positive.")
    return hits, sizes


def _score_interval(share: float, size: float, shift: float, tails: Floats) -> Floats:
    """Wilson's, with each end's share first moved outwards."""
    from scipy.special import ndtri

    ends, z = share + np.array([-shift, shift]) / size, ndtri(tails)
    with np.errstate(invalid="ignore"):
        root = np.sqrt(ends * (1 - ends) / size + (z / size) ** 2 / 4)
        bounds = (ends + z**2 / (2 * size) + z * root) / (1 + z**2 / size)
    return np.where(np.isfinite(z) & (ends > 0) & (ends < 1), bounds, [0, 1])


@verb("stats", name="prop.test", dotted="conf_level")
def prop_test(
    x: int | Table,
    n: int | Vector | None = None,
    p: float | Vector | None = None,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> HypothesisTest:
    """Test whether groups with `x` successes in `n` trials have one chance, or the chances `p`.

    `x` may also be a table of successes and failures. One or two groups get an interval, and
    Yates's correction if `correct`.

    >>> round(tv.classic.prop_test([15, 25], [50, 50]).p_value, 5)
    0.06619
    """
    from scipy.special import chdtrc, ndtr, ndtri

    (level, tails), (hits, sizes) = _tails(conf_level, alternative), _successes(x, n)
    groups, shares = len(hits), hits / sizes
    is_given = p is not None or groups == 1
    null = finite_numbers(0.5 if p is None else p, "p", groups) if is_given else None
    chances = np.full(groups, hits.sum() / sizes.sum()) if null is None else null
    if not ((chances > 0) & (chances < 1)).all():
        raise DataError("The chances must lie between 0 and 1, and so some trials succeed or fail.")
    df, bounds, gap = float(groups - (not is_given)), None, 0.0
    if df > 1 and alternative != "two.sided":
        raise ArgumentError("`alternative` is for one group, or for two with no `p`.")
    shift = 0.5 * (check_flag(correct, "correct") and groups <= 2)
    if groups == 1:
        gap = shares[0] - chances[0]
        shift = min(shift, abs(gap) * sizes[0])
        bounds = _score_interval(shares[0], sizes[0], shift, tails)
    elif df == 1:
        gap, weight = shares[0] - shares[1], (1 / sizes).sum()
        shift, error = min(shift, abs(gap) / weight), math.sqrt(shares * (1 - shares) @ (1 / sizes))
        bounds = gap + ndtri(tails).clip(-1e300, 1e300) * error + [-shift * weight, shift * weight]
        bounds = np.where(tails % 1, bounds.clip(-1, 1), [-1, 1])
    if (np.minimum(chances, 1 - chances) * sizes).min() < 5:
        warn("Some expected counts are under 5, so the p-value is only a rough one.")
    gaps = abs(hits - sizes * chances) - shift
    statistic = float((gaps**2 / (sizes * chances * (1 - chances))).sum())
    z = math.copysign(math.sqrt(statistic), gap)
    one_sided = p_value_of(float(ndtr(z)), float(ndtr(-z)), alternative)
    kind = "test for given proportions" if is_given else "test for equality of proportions"
    method = f"{groups}-sample {'proportions test' if groups == 1 else kind}"
    names = ["p"] if groups == 1 else [f"prop {at + 1}" for at in range(groups)]
    return HypothesisTest(
        f"{method} {'with' if shift else 'without'} continuity correction", "X-squared", statistic,
        df, one_sided if df == 1 else float(chdtrc(df, statistic)),
        dict(zip(names, shares.tolist(), strict=True)),
        None if null is None else dict(zip(names, null.tolist(), strict=True)), alternative,
        None if bounds is None else (float(bounds[0]), float(bounds[1])), level,
    )  # fmt: skip


def _table(x: Any, y: Any) -> Floats:
    table = table_of_counts(x) if y is None else cross_table(x, y)
    if table.ndim != 2:
        raise DataError("`x` must be a table of two rows and columns or more, or come with `y`.")
    return table


def _odds_ratio(rising: Callable[[float], float]) -> float:
    """Where a rising function of the odds ratio is zero. As in R, above 1 its inverse is sought."""
    if (at_one := rising(1)) > 0:
        return rough_root(rising, 0, 1)
    return 1 / rough_root(lambda t: rising(1 / t), sys.float_info.epsilon, 1) if at_one else 1.0


@verb("stats", name="fisher.test", dotted="conf_level")
def fisher_test(
    x: Table,
    y: Vector | None = None,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HypothesisTest:
    """Fisher's exact test of independence, in the table `x` or between the factors `x` and `y`.

    A two-by-two table is tested against the odds ratio `or_`, which is estimated too.

    >>> round(tv.classic.fisher_test(np.array([[3, 1], [1, 3]])).p_value, 4)
    0.4857
    """
    (level, tails), table = _tails(conf_level, alternative), _whole(_table(x, y), "x")
    null, method = check_number(or_, "or_", 0, exclusive=True), "Fisher's Exact Test for Count Data"
    if table.shape != (2, 2):
        if null != 1 or alternative != "two.sided":
            raise ArgumentError("`or_` and `alternative` are for a two-by-two table.")
        p_value = chance_of_as_rare(table.astype(np.int64))
        return HypothesisTest(method, "", None, None, p_value, alternative=alternative)
    (left, right), top = table.sum(axis=0), table[0].sum()
    each = np.arange(max(top - right, 0), min(top, left) + 1)
    logs, at = _log_ways(left, each) + _log_ways(right, top - each), int(table[0, 0] - each[0])

    def chances(ratio: float) -> Floats:
        return _normalised(logs + math.log(ratio) * each) if ratio else (each == each[0]) * 1.0

    estimate, low, high = 0.0 if at == 0 else math.inf, 0.0, math.inf
    if 0 < at < len(each) - 1:
        estimate = _odds_ratio(lambda ratio: chances(ratio) @ each - each[at])
    if at > 0 and tails[0] > 0:
        low = _odds_ratio(lambda ratio: chances(ratio)[at:].sum() - tails[0])
    if at < len(each) - 1 and tails[1] < 1:
        high = _odds_ratio(lambda ratio: 1 - tails[1] - chances(ratio)[: at + 1].sum())
    return HypothesisTest(
        method, "", None, None, _exact_p_value(chances(null), at, alternative),
        {"odds ratio": float(estimate)}, {"odds ratio": null}, alternative,
        (float(low), float(high)), level,
    )  # fmt: skip

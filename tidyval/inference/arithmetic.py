"""The arithmetic of each statistic, on the arrays of many data sets of one size at once."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints, check_cells


class Samples(NamedTuple):
    """A row for each data set. Successes are ones, and of two groups `x` marks the first.

    `null` is the mean or the share of successes under the null hypothesis.
    """

    y: Floats
    x: Floats | Bools | None = None
    null: float = 0.0
    var_equal: bool = False

    @property
    def groups(self) -> tuple[Bools, Bools]:
        first = np.asarray(self.x, np.bool_)
        return first, ~first


class Moments(NamedTuple):
    """Of one group in each data set. `squares` are about its mean."""

    size: Floats
    mean: Floats
    squares: Floats

    @property
    def error(self) -> Floats:
        """The variance of the mean."""
        return self.squares / (self.size - 1) / self.size


def _total(values: Floats | Bools) -> Floats:
    return np.asarray(values.sum(axis=1), np.float64)


def _mean(y: Floats, members: Bools) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", y, members) / members.sum(axis=1, dtype=np.uint32))


def moments(samples: Samples) -> list[Moments]:
    """Those of the one group, or of the two."""
    y, found = samples.y, []
    for members in (np.ones(y.shape, np.bool_),) if samples.x is None else samples.groups:
        mean = _mean(y, members)
        found.append(Moments(_total(members), mean, _total(((y - mean[:, None]) * members) ** 2)))
    return found


def _median(y: Floats, members: Bools) -> Floats:
    ordered, sizes = np.sort(np.where(members, y, np.nan), axis=1), members.sum(axis=1)
    middle = np.take_along_axis(ordered, np.column_stack([(sizes - 1) // 2, sizes // 2]), axis=1)
    return _total(middle) / 2


def _between(
    summary: Callable[[Floats, Bools], Floats], compare: Callable[[Floats, Floats], Floats]
) -> Callable[[Samples], Floats]:
    return lambda samples: compare(*(summary(samples.y, members) for members in samples.groups))


def estimate(samples: Samples) -> Floats:
    """The mean, or the first group's less the second's."""
    if samples.x is None:
        return np.asarray(samples.y.mean(axis=1))
    return _between(_mean, np.subtract)(samples)


def mean_error(samples: Samples) -> tuple[Floats, Floats]:
    """The standard error of `estimate` and its degrees of freedom: Welch's, unless `var_equal`."""
    groups = moments(samples)
    if samples.var_equal or len(groups) == 1:
        freedom = np.sum([group.size - 1 for group in groups], axis=0)
        pooled = np.sum([group.squares for group in groups], axis=0) / freedom
        return np.sqrt(sum(pooled / group.size for group in groups)), freedom
    variance = np.sum([group.error for group in groups], axis=0)
    return np.sqrt(variance), variance**2 / sum(g.error**2 / (g.size - 1) for g in groups)


def share_error(samples: Samples) -> Floats:
    """The standard error of `estimate` for successes, under no hypothesis."""
    return np.sqrt(sum(group.squares / group.size**2 for group in moments(samples)))


def _t(samples: Samples) -> Floats:
    return (estimate(samples) - samples.null) / mean_error(samples)[0]


def _z(samples: Samples) -> Floats:
    if samples.x is None:
        share, size = samples.null, samples.y.shape[1]
        return np.asarray((estimate(samples) - share) / np.sqrt(share * (1 - share) / size))
    pooled, weight = samples.y.mean(axis=1), sum(1 / _total(each) for each in samples.groups)
    return np.asarray(estimate(samples) / np.sqrt(pooled * (1 - pooled) * weight))


def _products(samples: Samples) -> tuple[Floats, Floats, Floats]:
    assert samples.x is not None
    x, y = (each - each.mean(axis=1, keepdims=True) for each in (samples.x, samples.y))
    return _total(x * y), _total(x * x), _total(y * y)


def _slope(samples: Samples) -> Floats:
    both, across, _ = _products(samples)
    return both / across


def _correlation(samples: Samples) -> Floats:
    both, across, up = _products(samples)
    return np.asarray(both / np.sqrt(across * up))


STATISTICS: Mapping[tuple[str, str | None], Mapping[str, Callable[[Samples], Floats]]] = {
    ("numbers", None): {
        "mean": estimate,
        "median": lambda samples: np.median(samples.y, axis=1),
        "sum": lambda samples: _total(samples.y),
        "sd": lambda samples: np.sqrt(moments(samples)[0].error * samples.y.shape[1]),
        "t": _t,
    },
    ("classes", None): {"prop": estimate, "count": lambda samples: _total(samples.y), "z": _z},
    ("numbers", "numbers"): {"slope": _slope, "correlation": _correlation},
    ("numbers", "classes"): {
        "diff in means": estimate,
        "diff in medians": _between(_median, np.subtract),
        "ratio of means": _between(_mean, np.divide),
        "t": _t,
    },
    ("classes", "classes"): {
        "diff in props": estimate,
        "ratio of props": _between(_mean, np.divide),
        "odds ratio": _between(_mean, lambda a, b: a / b / ((1 - a) / (1 - b))),
        "z": _z,
    },
}
"""Those of one or two groups, by what the response and the explanatory variable hold."""


def tally(classes: Ints, count: int, weights: Floats | None = None) -> Floats:
    """For each data set, the rows or the sum of weights in each of `count` classes."""
    sets = len(classes)
    check_cells(sets, count, "The tables", "Use fewer levels or replicates.")
    cells = (classes + np.arange(sets)[:, None] * count).ravel()
    sums = np.bincount(cells, None if weights is None else weights.ravel(), sets * count)
    return sums.reshape(sets, count).astype(np.float64)


def goodness_of_fit(counts: Floats, shares: Floats, correction: float = 0) -> Floats:
    expected = _total(counts)[:, None] * shares
    gaps = np.abs(counts - expected)
    return _total((gaps - np.minimum(correction, gaps.min(axis=1, keepdims=True))) ** 2 / expected)


def association(tables: Floats, correct: bool) -> Floats:
    """Pearson's statistic of each table, less its empty rows and columns; Yates's if two by two."""
    rows, columns = tables.sum(axis=2, keepdims=True), tables.sum(axis=1, keepdims=True)
    expected = rows * columns / rows.sum(axis=1, keepdims=True)
    sides = np.array([np.count_nonzero(margin, axis=(1, 2)) for margin in (rows, columns)])
    gaps = np.abs(tables - expected)
    if correct:
        gaps = np.maximum(gaps - 0.5 * (sides == 2).all(axis=0)[:, None, None], 0)
    sums = np.where(expected > 0, gaps**2 / expected, 0).sum(axis=(1, 2))
    return np.where((sides > 1).all(axis=0), sums, np.nan)


def variance_ratio(y: Floats, groups: Ints, count: int) -> Floats:
    """The F of a one-way analysis of variance."""
    centred, sizes = y - y.mean(axis=1, keepdims=True), tally(groups, count)
    means, present = tally(groups, count, centred) / np.maximum(sizes, 1), _total(sizes > 0)
    within = _total((centred - np.take_along_axis(means, groups, axis=1)) ** 2)
    ratios = _total(sizes * means**2) / (present - 1) / (within / (y.shape[1] - present))
    return np.where(present > 1, ratios, np.nan)

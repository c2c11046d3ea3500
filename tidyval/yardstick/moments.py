"""Weighted means, variances and the covariance of truth and estimate."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.yardstick.cases import BLOCK, Cases

_ONES = np.ones(BLOCK)


class Moments(NamedTuple):
    """One value for each candidate. Variances divide by the total weight."""

    mean_difference: Floats
    truth_variance: Floats
    estimate_variance: Floats
    covariance: Floats


def moments(cases: Cases) -> Moments:
    # Measuring from a typical row keeps large offsets from cancelling the digits away, needs one
    # pass, and gives a constant column a variance of exactly zero.
    truth_origin, estimate_origin = _origin(cases.truth, cases), _origin(cases.estimate, cases)
    sums = np.zeros((5, cases.candidates))
    for truth, estimate, weights in cases.blocks():
        x, y = truth - truth_origin, estimate - estimate_origin
        wx, wy = (x, y) if weights is None else (weights * x, weights * y)
        parts = _row_sums(wx), _row_sums(wy), np.vecdot(wx, x), np.vecdot(wy, y), np.vecdot(wx, y)
        for total, part in zip(sums, parts, strict=True):
            total += part
    x, y, xx, yy, xy = sums / cases.total
    difference = (truth_origin - estimate_origin)[:, 0] + (x - y)
    return Moments(difference, xx - x * x, yy - y * y, xy - x * y)


def truth_variance(cases: Cases) -> Floats:
    """`moments(cases).truth_variance`, at under half the cost."""
    origin = _origin(cases.truth, cases)
    sums = np.zeros((2, cases.candidates))
    for truth, _, weights in cases.blocks():
        x = truth - origin
        wx = x if weights is None else weights * x
        sums[0] += _row_sums(wx)
        sums[1] += np.vecdot(wx, x)
    mean, mean_square = sums / cases.total
    variance: Floats = mean_square - mean * mean
    return variance


def _row_sums(block: Floats) -> Floats:
    # A dot product is about three times as fast as numpy's pairwise sum.
    return block @ _ONES[: block.shape[1]]


def _origin(values: Floats, cases: Cases) -> Floats:
    """The value of the heaviest row, or else the median of a few evenly spaced rows."""
    if cases.weights is not None:
        return np.take_along_axis(values, cases.weights.argmax(axis=1)[:, None], axis=1)
    few = np.sort(values[:, :: max(1, cases.rows // 9)], axis=1)
    return few[:, few.shape[1] // 2, None]


def unbiasing(cases: Cases) -> Floats | float:
    """What to divide a variance by to make it unbiased: (n - 1) / n without weights."""
    if cases.weights is None:
        return 1 - 1 / cases.rows
    factor: Floats = 1 - np.square(cases.weights / cases.total[:, None]).sum(axis=1)
    return factor

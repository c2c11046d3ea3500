"""Shapiro and Wilk's test, by Royston's (1992) approximations.

scipy's version has rougher normal quantiles than R's, and so other digits.
"""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy.special import ndtr, ndtri

from tidyval.core.arrays import Floats

_LAST_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def _weights(size: int) -> Floats:
    """Those of the largest half of the values, from the top down."""
    if size == 3:
        return np.sqrt([0.5])
    scores: Floats = -ndtri((np.arange(1, size // 2 + 1) - 0.375) / (size + 0.25))
    ends = [polyval(size**-0.5, each) for each in _LAST_WEIGHTS[: 1 + (size > 5)]]
    outer = scores[: len(ends)] / math.sqrt(2 * scores @ scores) + ends
    inner = scores[len(ends) :]
    return np.append(outer, inner * math.sqrt((0.5 - outer @ outer) / (inner @ inner)))


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """The statistic and its p-value, for three or more values that vary."""
    size, ordered = len(values), np.sort(values - values.mean()) / np.ptp(values)
    spans = (ordered[::-1] - ordered)[: size // 2]
    statistic = min(float((_weights(size) @ spans) ** 2 / (ordered @ ordered)), 1)
    if size == 3:
        return statistic, max(6 / math.pi * math.asin(math.sqrt(statistic)) - 2, 0)
    lack = math.log(max(1 - statistic, 1e-300))
    if size > 11:
        mean = polyval(math.log(size), (-1.5861, -0.31082, -0.083751, 0.0038915))
        spread = polyval(math.log(size), (-0.4803, -0.082676, 0.0030302))
    else:
        lack = -math.log(max(0.459 * size - 2.273 - lack, 1e-300))
        mean = polyval(size, (0.544, -0.39978, 0.025054, -6.714e-4))
        spread = polyval(size, (1.3822, -0.77857, 0.062767, -0.0020322))
    return statistic, float(ndtr((mean - lack) / math.exp(spread)))

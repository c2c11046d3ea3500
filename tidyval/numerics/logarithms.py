"""Logarithms to base ten with R's last digit."""

import math

import numpy as np

from tidyval.core.arrays import Floats

_MOST_ONE_BY_ONE = 50_000


def log10(values: Floats, /) -> Floats:
    """R calls the C library, whose last digit numpy's vector code misses on some processors.

    That digit of an outcome settles a forest's tied splits.
    """
    logs: Floats = np.log10(values)
    if logs.size <= _MOST_ONE_BY_ONE:
        is_positive = values > 0
        logs[is_positive] = list(map(math.log10, values[is_positive].tolist()))
    return logs

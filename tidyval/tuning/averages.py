"""Means over resamples, with their standard errors."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.numerics.sums import precise_mean


class Summary(NamedTuple):
    mean: Floats
    n: Ints
    std_err: Floats


def summarize(estimates: Floats) -> Summary:
    """Reduce the first axis, leaving out missing estimates."""
    known = ~np.isnan(estimates)
    n = known.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = precise_mean(np.where(known, estimates, 0), n)
        squares = np.where(known, estimates - mean, 0) ** 2
        std_err = np.sqrt(squares.sum(axis=0) / (n - 1) / n)
    return Summary(mean, n, std_err)

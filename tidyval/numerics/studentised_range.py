"""The distribution of the studentised range. scipy's has the same values, but takes 100 ms."""

import math

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, ndtr, stdtrit

from tidyval.core.arrays import Floats

# Both integrands are smooth and die away at each end, so evenly spaced points converge quickly.
_NORMAL = np.arange(-9, 7.1, 0.25)
_DENSITY = np.exp(-(_NORMAL**2) / 2) * 0.25 / np.sqrt(2 * np.pi)
_ABOVE = ndtr(-_NORMAL)


class StudentisedRange:
    """The range of `count` normal values, over an estimate of their spread on `df`."""

    def __init__(self, count: int, df: float) -> None:
        low, high = np.log(chdtri(df, [1 - 1e-11, 1e-14]) / df) / 2
        step = min(0.5 / np.sqrt(df), 0.3 / (1 + np.log(count)))
        logs = np.arange(low, high + step, step)
        weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
        self.count, self.df = count, df
        self.spreads, self.weights = np.exp(logs), weights / weights.sum()

    def above(self, value: float) -> float:
        """The chance of a larger one: that some value lies that far above the least."""
        beyond = ndtr(-_NORMAL - value * self.spreads[:, None]) / _ABOVE
        with np.errstate(divide="ignore"):
            chances: Floats = -np.expm1((self.count - 1) * np.log1p(-beyond))
        least = self.count * _DENSITY * _ABOVE ** (self.count - 1)
        return float(self.weights @ chances @ least / least.sum())

    def quantile(self, level: float) -> float:
        """It lies between that of one pair's gap and Bonferroni's bound for all the pairs."""
        pairs = np.array([1, math.comb(self.count, 2)])
        least, most = -np.sqrt(2) * stdtrit(self.df, (1 - level) / 2 / pairs)
        if least == most:
            return float(least)
        return float(
            brentq(lambda value: self.above(value) - (1 - level), least, 1.1 * most, xtol=1e-9)
        )

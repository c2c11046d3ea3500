"""Brent's (1973) search for a root. R stops it early, so its answers need the very same steps."""

import math
import sys
from collections.abc import Callable

_TOLERANCE = sys.float_info.epsilon**0.25


def rough_root(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a function whose signs differ at the two ends is zero, to about 1e-4."""
    last, best, other = low, high, low
    at_last, at_best = function(low), function(high)
    at_other = at_last
    while True:
        earlier_step = best - last
        if abs(at_other) < abs(at_best):
            last, best, other = best, other, best
            at_last, at_best, at_other = at_best, at_other, at_best
        least, step = 2 * sys.float_info.epsilon * abs(best) + _TOLERANCE / 2, (other - best) / 2
        if abs(step) <= least or at_best == 0:
            return best
        if abs(earlier_step) >= least and abs(at_last) > abs(at_best):
            s = at_best / at_last
            if last == other:
                p, q = 2 * step * s, 1 - s
            else:
                q, r = at_last / at_other, at_best / at_other
                p = s * (2 * step * q * (q - r) - (best - last) * (r - 1))
                q = (q - 1) * (r - 1) * (s - 1)
            p, q = abs(p), -q if p > 0 else q
            if p < min(1.5 * step * q - abs(least * q) / 2, abs(earlier_step * q / 2)):
                step = p / q
        last, at_last = best, at_best
        best += math.copysign(max(abs(step), least), step)
        at_best = function(best)
        if (at_best > 0) == (at_other > 0):
            other, at_other = last, at_last

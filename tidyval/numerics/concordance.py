"""Harrell's concordance, compiled."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel


@kernel
def concordance(times: Floats, statuses: Floats, ranks: Ints, weights: Floats) -> float:
    """The weighted share of comparable pairs in which the longer time has the higher rank.

    The rows run from the last time to the first, with the censored before the events of a time.
    A Fenwick tree holds the weight of the rows that outlasted the current one.
    """
    tree, alike = np.zeros(len(ranks) + 1), np.zeros(len(ranks))
    agreeing = pairs = later = 0.0
    entered = 0
    for row in range(len(times)):
        while statuses[row] and (times[entered] > times[row] or not statuses[entered]):
            at = ranks[entered] + 1
            alike[at - 1] += weights[entered]
            later += weights[entered]
            while at < len(tree):
                tree[at] += weights[entered]
                at += at & -at
            entered += 1
        if statuses[row]:
            lower, at = 0.0, ranks[row]
            while at:
                lower += tree[at]
                at -= at & -at
            agreeing += weights[row] * (later - lower - alike[ranks[row]] / 2)
            pairs += weights[row] * later
    return agreeing / pairs

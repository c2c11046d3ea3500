"""Nearest neighbours by Gower's distance."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel

LEVELS = -1.0
FLAGS = -2.0
_BLOCK = 512


@kernel
def nearest(rows: Floats, donors: Floats, scales: Floats, count: int) -> Ints:
    """For each row, its `count` nearest donors, nearest first, and -1 where there are too few.

    `donors` has one row for each variable. A scale is the variable's range, `LEVELS` or `FLAGS`.
    A variable counts only where both values are known, and a flag only where one of them is set.
    Of two donors at the same distance the later comes first, as in R; but a sole neighbour is the
    earliest.
    """
    found = np.full((len(rows), count), -1, np.int64)
    distances = np.full((len(rows), count), np.inf)
    alike, known = np.empty(_BLOCK), np.empty(_BLOCK)
    for start in range(0, donors.shape[1], _BLOCK):
        size = min(_BLOCK, donors.shape[1] - start)
        for row in range(len(rows)):
            alike[:] = 0
            known[:] = 0
            for variable in range(len(scales)):
                value, scale = rows[row, variable], scales[variable]
                if np.isnan(value) or scale == 0:
                    continue
                others = donors[variable, start : start + size]
                if scale > 0:
                    for at in range(size):
                        likeness = 1 - abs(value - others[at]) / scale
                        alike[at] += 0.0 if np.isnan(others[at]) else likeness
                        known[at] += 0.0 if np.isnan(others[at]) else 1.0
                elif scale == FLAGS and value == 0:
                    for at in range(size):
                        known[at] += 1.0 if others[at] == 1 else 0.0
                else:
                    for at in range(size):
                        alike[at] += 1.0 if others[at] == value else 0.0
                        known[at] += 0.0 if np.isnan(others[at]) else 1.0
            for at in range(size):
                alike[at] = 1 - alike[at] / known[at]
            for at in range(size):
                worst = distances[row, count - 1]
                if alike[at] < worst or (alike[at] == worst and count > 1):
                    place = count - 1
                    while place > 0 and alike[at] <= distances[row, place - 1]:
                        distances[row, place] = distances[row, place - 1]
                        found[row, place] = found[row, place - 1]
                        place -= 1
                    distances[row, place] = alike[at]
                    found[row, place] = start + at
    return found

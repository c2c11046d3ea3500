"""The sequential loops of the resamplers, compiled."""

import numpy as np

from tidyval.core.arrays import Ints
from tidyval.core.compiling import kernel


@kernel
def fill_evenly(sizes: Ints, v: int) -> Ints:
    """Put each group in turn in the fold that it brings nearest to an even share of the rows."""
    total, target = sizes.sum(), 1 / v
    filled = np.zeros(v, np.int64)
    folds = np.empty(sizes.size, np.int64)
    for i in range(sizes.size):
        best, least = i, np.inf
        for fold in range(v if i >= v else 0):
            before, after = filled[fold] / total, (filled[fold] + sizes[i]) / total
            change = abs(after - target) - abs(before - target)
            if change < least:
                best, least = fold, change
        folds[i] = best
        filled[best] += sizes[i]
    return folds

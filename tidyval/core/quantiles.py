"""R's sample quantiles."""

import numpy as np

from tidyval.core.arrays import Floats


def quantiles(ordered: Floats, probabilities: Floats) -> Floats:
    """R's default quantiles of sorted values, to the last bit, which decides a tied row's bin."""
    position = 1 + (ordered.size - 1) * probabilities
    low = np.floor(position)
    below, above = ordered[low.astype(int) - 1], ordered[np.ceil(position).astype(int) - 1]
    share = position - low
    with np.errstate(invalid="ignore"):
        between: Floats = (1 - share) * below + share * above
    return np.where(above == below, below, between)

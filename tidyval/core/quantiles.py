"""R's sample quantiles, and the places of values among such breaks."""

import numpy as np

from tidyval.core.arrays import Floats, Ints

_FEW_BREAKS = 12
_FEW_VALUES = 2000


def quantiles(ordered: Floats, probabilities: Floats) -> Floats:
    """R's default quantiles of sorted values, to the last bit, which decides a tied row's bin."""
    position = 1 + (ordered.size - 1) * probabilities
    low = np.floor(position)
    below, above = ordered[low.astype(int) - 1], ordered[np.ceil(position).astype(int) - 1]
    share = position - low
    with np.errstate(invalid="ignore"):
        between: Floats = (1 - share) * below + share * above
    return np.where(above == below, below, between)


def breaks_passed(breaks: Floats, values: Floats, right: bool = True) -> Ints:
    """How many sorted breaks lie below each value, or on it if not `right`. NaN is above all."""
    if len(breaks) > _FEW_BREAKS or len(values) <= _FEW_VALUES:
        return np.searchsorted(breaks, values, "left" if right else "right")
    # A search mispredicts its branches, which costs more than these few comparisons.
    counts = np.full(len(values), len(breaks), dtype=np.uint8)
    for edge in breaks:
        counts -= (values <= edge if right else values < edge).view(np.uint8)
    return counts.astype(np.int64)

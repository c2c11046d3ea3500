"""Walker's (1977) alias method, by which R draws with replacement from many weighted values.

Each value has a cell of height 1. A value that is too light to fill its cell leaves the rest to a
heavy one, its alias.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.random.kernels import index_below, uniform


@kernel
def weighted_by_alias(state: Ints, scaled: Floats, size: int, rounding: bool) -> Ints:
    """`scaled` are weights with a mean of 1. With `rounding`, one draw gives cell and height."""
    heights, aliases = scaled.copy(), np.arange(len(scaled))
    unfilled, filled = [cell for cell in range(len(scaled)) if scaled[cell] < 1], 0
    # From the last on, each heavy value tops up cells until its own is short and joins the queue.
    for heavy in range(len(scaled) - 1, -1, -1):
        if scaled[heavy] < 1:
            continue
        while heights[heavy] >= 1 and filled < len(unfilled):
            aliases[unfilled[filled]] = heavy
            heights[heavy] += heights[unfilled[filled]] - 1
            filled += 1
        if heights[heavy] < 1:
            unfilled.append(heavy)
    drawn = np.empty(size, np.int64)
    for i in range(size):
        if rounding:
            point = uniform(state) * len(scaled)
            cell, height = int(point), point % 1
        else:
            cell, height = index_below(state, len(scaled)), uniform(state)
        drawn[i] = cell if height < heights[cell] else aliases[cell]
    return drawn

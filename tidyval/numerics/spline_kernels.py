"""The inner loop of a spline basis."""

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.compiling import inner, kernel


@inner
def splines_at(knots: Floats, last: int, value: float, splines: Floats) -> None:
    """The B-splines up to number `last` at a value past that knot, by Cox and de Boor."""
    splines[0] = np.nan if np.isnan(value) else 1.0
    for order in range(1, len(splines)):
        carried = 0.0
        for at in range(order):
            low, high = knots[last + at + 1 - order], knots[last + at + 1]
            share = splines[at] / (high - low)
            splines[at] = carried + (high - value) * share
            carried = (value - low) * share
        splines[order] = carried


@kernel
def evaluate(knots: Floats, mixture: Floats, x: Floats, out: Floats) -> None:
    """Fill `out`, which has a row for each column of `mixture`."""
    count = len(mixture)
    degree = len(knots) - count - 1
    splines = np.empty(degree + 1)
    for row in range(len(x)):
        value = x[row]
        # Counting has no branch to mispredict, which a binary search has.
        last = degree
        for at in range(degree + 1, count):
            last += knots[at] <= value
        splines_at(knots, last, value, splines)
        for column in range(len(out)):
            total = 0.0
            for at in range(degree + 1):
                total += splines[at] * mixture[last - degree + at, column]
            out[column, row] = total

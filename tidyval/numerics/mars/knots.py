"""The search for the best knot under one parent term.

A candidate is the parent times `max(0, x - cut)`. Each keeps what is left of its squared length
once the model's orthonormal columns are taken out, so a later step pays only for the new columns.
`order` has each predictor's rows from its highest value down, and `values` those values.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel

SPREAD, LENGTH, LEFT, WITH_LINE, WITH_ERRORS = range(5)
"""A candidate's sums: of squares about its mean, of squares, of squares outside the model, and of
products, outside the model, with its predictor's straight line and with the residuals."""

SHORTEST = 0.01
"""As in earth, a column whose sum of squares outside the model is below this adds nothing."""
ROUNDING = 1e-11


@kernel
def place(
    order: Ints,
    values: Floats,
    parent: Floats,
    free: Ints,
    spans: Ints,
    counts_top: bool,
    places: Ints,
    sums: Floats,
) -> Ints:
    """Fill in the candidates of the `free` predictors, and return where each one's candidates end.

    `spans` counts the rows before the first knot, between knots, and after the last. Rows that
    share the highest value count only if `counts_top`. A predictor's last candidate is its
    straight line: a knot at its lowest value.
    """
    rows = order.shape[1]
    ends, count = np.zeros(len(free), np.int64), 0
    for which in range(len(free)):
        row, value, first = order[free[which]], values[free[which]], count
        wait, top = spans[0], 0
        weight = squared_weight = total = moment = squares = 0.0
        for at in range(1, rows):
            above, gap = parent[row[at - 1]], value[at - 1] - value[at]
            weight += above
            squared_weight += above * above
            if gap > 0:
                top = at
                total += gap * weight
                squares += gap * (2 * moment + gap * squared_weight)
                moment += gap * squared_weight
            is_knot = False
            if above > 0 and (squares > 0 or counts_top) and at < rows - spans[2]:
                wait -= 1
                if wait == 0:
                    wait, is_knot = spans[1], count == first or places[count - 1] != top
            if is_knot or at == rows - 1:
                places[count] = top
                sums[count, SPREAD] = squares - total * total / rows
                sums[count, LENGTH] = sums[count, LEFT] = squares
                sums[count, WITH_LINE] = squares + (value[at] - value[rows - 1]) * moment
                count += 1
        ends[which] = count
    return ends


@kernel
def take_out(
    order: Ints, values: Floats, columns: Floats, free: Ints, ends: Ints, places: Ints, sums: Floats
) -> None:
    """Take new columns out of each candidate. They come times the parent, the residuals last."""
    width = columns.shape[1]
    running, products = np.empty(width), np.empty((order.shape[1] + 1, width))
    first = 0
    for which in range(len(free)):
        row, value, last = order[free[which]], values[free[which]], ends[which] - 1
        at = 0
        for column in range(width):
            running[column] = products[0, column] = 0.0
        for knot in range(first, last + 1):
            before, here = products[knot - first], products[knot - first + 1]
            for column in range(width):
                here[column] = before[column]
            while at < places[knot]:
                gap, own = value[at] - value[at + 1], columns[row[at]]
                for column in range(width):
                    running[column] += own[column]
                    here[column] += gap * running[column]
                at += 1
        line = products[last - first + 1]
        for knot in range(first, last + 1):
            here = products[knot - first + 1]
            for column in range(width - 1):
                sums[knot, LEFT] -= here[column] * here[column]
                sums[knot, WITH_LINE] -= here[column] * line[column]
            sums[knot, WITH_ERRORS] = here[width - 1]
        first = last + 1


@kernel
def choose(
    ends: Ints, sums: Floats, tolerance: float, most: float
) -> tuple[float, float, int, int, bool]:
    """The two highest gains, the winning predictor and candidate, and whether its line is new.

    A knot must leave `tolerance` of its spread outside the model, and gain less than `most`.
    """
    best, second, best_which, best_knot, best_is_new, first = 0.0, 0.0, 0, 0, False, 0
    for which in range(len(ends)):
        last = ends[which] - 1
        length, errors = sums[last, LEFT], sums[last, WITH_ERRORS]
        is_new = length > max(SHORTEST, ROUNDING * sums[last, LENGTH])
        slope = errors / length if is_new else 0.0
        for step in range(last - first + 1):
            knot, gain = (last if step == 0 else first + step - 1), slope * errors
            if step:
                shared = sums[knot, WITH_LINE] if is_new else 0.0
                left = sums[knot, LEFT] - (shared * shared / length if is_new else 0.0)
                if left <= tolerance * sums[knot, SPREAD] or left <= ROUNDING * sums[knot, LENGTH]:
                    continue
                gain += (sums[knot, WITH_ERRORS] - shared * slope) ** 2 / left
                if gain >= most:
                    continue
            second = max(second, min(gain, best))
            if gain > best * (1 + ROUNDING):
                best, best_which, best_knot, best_is_new = gain, which, knot, is_new
        first = last + 1
    return best, second, best_which, best_knot, best_is_new

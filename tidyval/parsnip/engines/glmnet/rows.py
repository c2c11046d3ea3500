"""The loops over the rows of one column, dense or sparse."""

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats
from tidyval.core.compiling import inner
from tidyval.core.lanes import by_lanes
from tidyval.parsnip.engines.glmnet.problem import SPARSE, ElasticNet, Thin


@by_lanes
def total_of(values: Floats) -> tuple[Floats]:
    return (values,)


@by_lanes
def dot(first: Floats, second: Floats) -> tuple[Floats]:
    return (first * second,)


@by_lanes
def weighted_dot(first: Floats, second: Floats, weights: Floats) -> tuple[Floats]:
    return (first * second * weights,)


@by_lanes
def take_away(target: Floats, amount: float, column: Floats) -> tuple[()]:
    target -= amount * column
    return ()


@by_lanes
def _lower(target: Floats, amount: float) -> tuple[()]:
    target -= amount
    return ()


@by_lanes
def advance(r: Floats, v: Floats, behind: Floats, step: float, ahead: Floats) -> tuple[Floats]:
    """Take one column's step out of the residuals, and give the next one's slope.

    One loop does both, because reading the rows is what costs.
    """
    r -= step * v * behind
    return (r * ahead,)


@by_lanes
def advance_and_weigh(
    r: Floats, v: Floats, behind: Floats, step: float, ahead: Floats
) -> tuple[Floats, Floats, Floats]:
    """`advance`, with the column's weighted sums of squares and of values."""
    r -= step * v * behind
    weighted = v * ahead
    return r * ahead, weighted * ahead, weighted


@inner
def slot_of(thin: Thin, j: int) -> int:
    return int(thin.slots[j]) if len(thin.slots) else j


@inner
def sparse_weights(thin: Thin, j: int, v: Floats, weight: float) -> tuple[float, float]:
    """The column's weighted sums of squares and of values. `weight` is the sum of `v`."""
    rows, values = _entries(thin, j)
    squares, total, shift = 0.0, 0.0, thin.shifts[j]
    for at in range(len(rows)):
        weighted = v[rows[at]] * values[at]
        squares, total = squares + weighted * values[at], total + weighted
    return squares + shift * (2 * total + shift * weight), total + shift * weight


@inner
def sparse_slope(thin: Thin, j: int, r: Floats) -> float:
    """The product of the residuals with the column's values, without its shift."""
    rows, values = _entries(thin, j)
    # Two sums, so that an addition need not wait for the last.
    even, odd = r[rows[-1]] * values[-1] if len(rows) % 2 else 0.0, 0.0
    for pair in range(len(rows) // 2):
        even += r[rows[2 * pair]] * values[2 * pair]
        odd += r[rows[2 * pair + 1]] * values[2 * pair + 1]
    return float(even + odd)


@inner
def sparse_step(thin: Thin, j: int, r: Floats, v: Floats, step: float) -> None:
    rows, values = _entries(thin, j)
    for at in range(len(rows)):
        r[rows[at]] -= step * v[rows[at]] * values[at]


@inner
def _entries(thin: Thin, j: int) -> tuple[NDArray[np.uint32], Floats]:
    start, end = thin.starts[j], thin.starts[j + 1]
    return thin.rows[start:end], thin.values[start:end]


@inner
def slope_of(problem: ElasticNet, j: int, r: Floats, total: float) -> float:
    """Column j's product with residuals that add up to `total`."""
    slot = slot_of(problem.thin, j)
    if slot == SPARSE:
        return float(sparse_slope(problem.thin, j, r) + problem.thin.shifts[j] * total)
    return dot(r, problem.x[slot])[0]


@inner
def move(problem: ElasticNet, eta: Floats, before: Floats, after: Floats) -> None:
    """Bring a linear predictor in line with changed coefficients."""
    thin, lag = problem.thin, 0.0
    for j in range(len(before)):
        fall, slot = before[j] - after[j], slot_of(thin, j)
        if fall != 0 and slot != SPARSE:
            take_away(eta, fall, problem.x[slot])
        elif fall != 0:
            rows, values = _entries(thin, j)
            for at in range(len(rows)):
                eta[rows[at]] -= fall * values[at]
            lag += fall * thin.shifts[j]
    if lag != 0:
        _lower(eta, lag)

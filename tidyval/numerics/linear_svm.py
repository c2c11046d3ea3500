"""Linear support vectors with a squared loss, by LIBLINEAR's methods and stopping rules.

Classes are told apart by dual coordinate descent (Hsieh and others, 2008), and numbers fitted by
Newton steps in a trust region (Lin, Weng and Keerthi, 2008). The bias is the weight of a last
column of ones, and is penalised like the others.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, instant_kernel
from tidyval.random.kernels import fill_uniform
from tidyval.random.stream import current_stream

MOST_ROUNDS = 1000
_TOLERANCE = 0.01
# Ctrl-C is seen only between calls of a kernel.
_CELLS_IN_A_CALL = 20_000_000

Places = NDArray[np.uint64]
"""Unsigned, so that compiled code need not allow for indices from the end."""


class Rows(NamedTuple):
    """A matrix by compressed rows, and each row's squared length."""

    starts: Places
    columns: Places
    values: Floats
    squares: Floats


@inner
def _sweep(
    x: Rows, signs: Floats, ridge: float, draws: Floats, bar: float, order: Places, duals: Floats,
    weights: Floats,
) -> tuple[int, float, float]:  # fmt: skip
    """Update the first rows of `order`, shuffled by the `draws`, and set aside the idle ones.

    Gives the number that are left, and the range of their projected gradients.
    """
    active, highest, lowest, at = len(draws), -np.inf, np.inf, 0
    for place in range(active):
        other = np.uint64(place + int(draws[place] * (active - place)))
        order[place], order[other] = order[other], order[place]
    while at < active:
        row, total = order[at], 0.0
        for cell in range(x.starts[row], x.starts[row + 1]):
            total += weights[x.columns[cell]] * x.values[cell]
        slope = total * signs[row] - 1 + duals[row] * ridge
        if duals[row] == 0 and slope > bar:
            active -= 1
            order[at], order[active] = order[active], row
            continue
        projected = min(slope, 0.0) if duals[row] == 0 else slope
        highest, lowest, at = max(highest, projected), min(lowest, projected), at + 1
        if abs(projected) > 1e-12:
            dual = max(duals[row] - slope / (x.squares[row] + ridge), 0.0)
            change, duals[row] = (dual - duals[row]) * signs[row], dual
            for cell in range(x.starts[row], x.starts[row + 1]):
                weights[x.columns[cell]] += change * x.values[cell]
    return active, highest, lowest


@instant_kernel
def _sweeps(
    state: Ints, x: Rows, signs: Floats, ridge: float, rounds: int, active: int, bar: float,
    order: Places, duals: Floats, weights: Floats,
) -> tuple[int, float, bool]:  # fmt: skip
    """Gives the `active` and the `bar` to go on with, and whether the weights converged."""
    draws = np.empty(len(signs))
    for _ in range(rounds):
        fill_uniform(state, draws[:active])
        active, highest, lowest = _sweep(
            x, signs, ridge, draws[:active], bar, order, duals, weights
        )
        bar = highest if highest > 0 else np.inf
        if highest - lowest <= _TOLERANCE:
            if active == len(signs):
                return active, bar, True
            active, bar = len(signs), np.inf
    return active, bar, False


def separate(x: Rows, width: int, signs: Floats, order: Ints, cost: float) -> tuple[Floats, bool]:
    """The weights that score the rows of positive sign above zero, and whether they converged."""
    weights, duals, rows = np.zeros(width), np.zeros(len(signs)), order.astype(np.uint64)
    active, bar, step = len(signs), np.inf, _CELLS_IN_A_CALL // len(x.values) + 1
    for done in range(0, MOST_ROUNDS, step):
        rounds = min(step, MOST_ROUNDS - done)
        active, bar, has_converged = current_stream().draw(
            _sweeps, x, signs, 0.5 / cost, rounds, active, bar, rows, duals, weights
        )
        if has_converged:
            break
    return weights, has_converged


def _newton_step(
    curvature: Callable[[Floats], Floats], slope: Floats, radius: float
) -> tuple[Floats, Floats]:
    """Conjugate gradients, up to the edge of the trust region. Also gives their last residual."""
    step, residual, direction = np.zeros(len(slope)), -slope, -slope
    while (size := residual @ residual) > 0.01 * (slope @ slope):
        bent = curvature(direction)
        stride = size / (direction @ bent)
        if np.linalg.norm(step + stride * direction) > radius:
            along, length = step @ direction, direction @ direction
            stride = (np.sqrt(along**2 + length * (radius**2 - step @ step)) - along) / length
            return step + stride * direction, residual - stride * bent
        step, residual = step + stride * direction, residual - stride * bent
        direction = residual + direction * (residual @ residual / size)
    return step, residual


def _next_radius(radius: float, reach: float, length: float, fall: float, promise: float) -> float:
    """`reach` is where a parabola along the step is lowest, as a multiple of its `length`."""
    if fall < 1e-4 * promise:
        return min(max(reach, 0.25) * length, radius / 2)
    least = radius if fall >= 0.75 * promise else radius / 4
    return max(least, min(reach * length, radius / 2 if fall < 0.25 * promise else 4 * radius))


def regress(x: Any, y: Floats, cost: float, margin: float) -> tuple[Floats, bool]:
    """The weights for a dense or sparse `x`, and whether they converged."""

    def measured(weights: Floats) -> tuple[float, Floats]:
        errors = x @ weights - y
        excess = errors - errors.clip(-margin, margin)
        return float(weights @ weights / 2 + cost * (excess @ excess)), excess

    weights = np.zeros(x.shape[1])
    loss, excess = measured(weights)
    slope = 2 * cost * (excess @ x)
    radius = first = float(np.linalg.norm(slope))
    steps = 0
    while steps < MOST_ROUNDS and np.linalg.norm(slope) > _TOLERANCE * first:

        def curvature(direction: Floats, outside: Any = excess != 0) -> Floats:
            return np.asarray(direction + 2 * cost * ((outside * (x @ direction)) @ x))

        step, residual = _newton_step(curvature, slope, radius)
        along, length = float(slope @ step), float(np.linalg.norm(step))
        promise, reached = float(step @ residual - along) / 2, measured(weights + step)
        fall, bend = loss - reached[0], reached[0] - loss - along
        reach = max(-along / bend / 2, 0.25) if bend > 0 else 4.0
        radius = _next_radius(
            radius if steps else min(radius, length), reach, length, fall, promise
        )
        if fall > 1e-4 * promise:
            weights, (loss, excess), steps = weights + step, reached, steps + 1
            slope = weights + 2 * cost * (excess @ x)
        if not max(abs(fall), promise) > 1e-12 * loss:
            break
    return weights, steps < MOST_ROUNDS

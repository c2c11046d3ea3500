"""Training a network of at most one hidden layer, as nnet does. This module loads numba.

The search is Nash's (1990) variable metric method, with the constants that R's `optim` gives it.
A matrix has one row for each unit and one column for each case.
"""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, instant_kernel
from tidyval.core.errors import FitError
from tidyval.core.lanes import by_lanes

_SHRINKAGE = 0.2
_SUFFICIENT_DECREASE = 1e-4
_LEAST_CHANCE = 1e-80
_MOST_ENTROPY = 1000.0
_BLOCK = 256
_MOST_WORK_AT_ONCE = 2**26
_GOING, _CONVERGED, _TOO_LARGE = range(3)


class Network(NamedTuple):
    """`inputs` has a row of ones, if units have a bias. `y` holds numbers, or classes from 0.

    With no `classes` the one output is linear; with two, logistic; with more, they are a softmax,
    in which a class without an output comes first and scores zero. A logistic unit is fully off or
    on beyond `saturation`. With -1 `classes`, each class has a logistic output and a squared error.
    """

    inputs: Floats
    y: Floats
    weights: Floats
    classes: int
    hidden: int
    outputs: int
    decay: float
    saturation: float


class _Activity(NamedTuple):
    """What the output layer reads, and the loss's derivative by each output's sum."""

    units: Floats
    errors: Floats
    spare: Floats


class _Search(NamedTuple):
    """`counts` has the iterations done, and the updates since `inverse` was last reset."""

    point: Floats
    slope: Floats
    inverse: Floats
    loss: Floats
    counts: Ints
    spare: Floats


class Minimum(NamedTuple):
    point: Floats
    loss: float
    converged: bool


@by_lanes
def _dot(first: Floats, second: Floats) -> tuple[Floats]:
    return (first * second,)


@inner
def _combine(factors: Floats, rows: Floats, start: int, out: Floats) -> None:
    """Weigh the rows, in the columns from `start` on."""
    stop, odd = start + len(out), len(factors) % 2
    first, factor = rows[0, start:stop], factors[0]
    for at in range(len(out)):
        out[at] = factor * first[at] if odd else 0.0
    for row in range(odd, len(factors), 2):
        first, second = rows[row, start:stop], rows[row + 1, start:stop]
        factor, other = factors[row], factors[row + 1]
        for at in range(len(out)):
            out[at] += factor * first[at] + other * second[at]


@inner
def _logistic(total: float, saturation: float) -> float:
    if abs(total) > saturation:
        return 1.0 if total > 0 else 0.0
    return float(1 / (1 + np.exp(-total)))


@inner
def _softmax(net: Network, activity: _Activity, start: int, stop: int, chances: Floats) -> None:
    """Fill in the chance of each case's own class. Its outputs' sums give way to their errors.

    Each loop runs along the cases with no branch, so that it can use vector instructions.
    """
    y, weights, first = net.y[start:stop], net.weights[start:stop], net.classes - net.outputs
    shifts, totals = activity.spare[1, : len(y)], activity.spare[2, : len(y)]
    for at in range(len(y)):
        shifts[at] = 0.0 if first else -np.inf
    for unit in range(net.outputs):
        sums = activity.errors[unit, start:stop]
        for at in range(len(y)):
            shifts[at] = sums[at] if sums[at] > shifts[at] else shifts[at]
    for at in range(len(y)):
        # Shifting is needed only against overflow and underflow, and costs one more exponential.
        shifts[at], totals[at] = (shifts[at] if abs(shifts[at]) > 30 else 0.0), first
    for at in range(len(y)):
        if first and shifts[at]:
            totals[at] = np.exp(-shifts[at])
        chances[at] = totals[at]
    for unit in range(net.outputs):
        sums = activity.errors[unit, start:stop]
        for at in range(len(y)):
            sums[at] = np.exp(sums[at] - shifts[at])
            totals[at] += sums[at]
    for at in range(len(y)):
        chances[at] /= totals[at]
    for unit in range(net.outputs):
        sums = activity.errors[unit, start:stop]
        for at in range(len(y)):
            chance, is_own = sums[at] / totals[at], y[at] == unit + first
            chances[at] = chance if is_own else chances[at]
            sums[at] = (chance - (1.0 if is_own else 0.0)) * weights[at]


@inner
def _output_loss(net: Network, activity: _Activity, start: int, stop: int) -> float:
    y, weights, sums = net.y[start:stop], net.weights[start:stop], activity.errors[0, start:stop]
    loss, product, chances = 0.0, 1.0, activity.spare[0, : len(y)]
    if net.classes == 0:
        for at in range(len(y)):
            error = sums[at] - y[at]
            sums[at] = 2 * error * weights[at]
            loss += error * error * weights[at]
        return loss
    if net.classes < 0:
        for unit in range(net.outputs):
            for at in range(len(y)):
                output = _logistic(activity.errors[unit, start + at], net.saturation)
                error = output - (1.0 if unit == y[at] else 0.0)
                activity.errors[unit, start + at] = 2 * error * output * (1 - output) * weights[at]
                loss += error * error * weights[at]
        return loss
    if net.outputs > 1:
        _softmax(net, activity, start, stop, chances)
    for at in range(len(y) if net.outputs == 1 else 0):
        second = _logistic(sums[at], net.saturation)
        chance = y[at] * second + (1 - y[at]) * (1 - second)
        sums[at] = (second - y[at]) * weights[at]
        chances[at] = _LEAST_CHANCE if chance < _LEAST_CHANCE else chance
    for at in range(len(y)):
        # One logarithm of a product serves many cases.
        if weights[at] == 1 and chances[at] > 1e-100 and product > 1e-200:
            product *= chances[at]
        elif chances[at] == 0:
            loss += weights[at] * _MOST_ENTROPY
        else:
            loss -= weights[at] * np.log(chances[at]) + np.log(product)
            product = 1.0
    return float(loss - np.log(product))


@inner
def _loss(net: Network, activity: _Activity, point: Floats, ceiling: float) -> float:
    """The loss; or, since no case lowers it, the first part of it to pass the `ceiling`."""
    (width, cases), read = net.inputs.shape, len(activity.units)
    loss = net.decay * _dot(point, point)[0]
    for start in range(0, cases, _BLOCK):
        stop = min(start + _BLOCK, cases)
        for unit in range(net.hidden + net.outputs):
            is_hidden, output = unit < net.hidden, unit - net.hidden
            rows = net.inputs if is_hidden else activity.units
            sums = (activity.units[unit + 1] if is_hidden else activity.errors[output])[start:stop]
            first = unit * width if is_hidden else net.hidden * width + output * read
            _combine(point[first : first + len(rows)], rows, start, sums)
            for at in range(len(sums) if is_hidden else 0):
                sums[at] = _logistic(sums[at], net.saturation)
        loss += _output_loss(net, activity, start, stop)
        if not loss <= ceiling:
            break
    return loss


@inner
def _gradient(net: Network, activity: _Activity, point: Floats, slope: Floats) -> None:
    """That at the last point whose loss was computed."""
    (width, cases), read = net.inputs.shape, len(activity.units)
    first = net.hidden * width
    for at in range(len(point)):
        slope[at] = 2 * net.decay * point[at]
    for start in range(0, cases, activity.spare.shape[1]):
        stop = min(start + activity.spare.shape[1], cases)
        for output in range(net.outputs):
            errors = activity.errors[output, start:stop]
            for unit in range(read):
                units = activity.units[unit, start:stop]
                slope[first + output * read + unit] += _dot(errors, units)[0]
        back = activity.spare[0, : stop - start]
        for unit in range(net.hidden):
            _combine(point[first + unit + 1 :: read], activity.errors, start, back)
            units = activity.units[unit + 1, start:stop]
            for at in range(len(back)):
                back[at] *= units[at] * (1 - units[at])
            for at in range(width):
                slope[unit * width + at] += _dot(back, net.inputs[at, start:stop])[0]


@inner
def _update(inverse: Floats, step: Floats, change: Floats, moved: Floats) -> bool:
    """Apply the BFGS update to the inverse Hessian, if it would stay positive definite."""
    curvature = _dot(step, change)[0]
    if not curvature > 0:
        return False
    for at in range(len(step)):
        moved[at] = _dot(inverse[at], change)[0]
    stretch = (1 + _dot(moved, change)[0] / curvature) / 2
    for at in range(len(step)):
        moved[at] = (stretch * step[at] - moved[at]) / curvature
    for at in range(len(step)):
        row, first, second = inverse[at], step[at], moved[at]
        for other in range(len(step)):
            row[other] += first * moved[other] + second * step[other]
    return True


@instant_kernel
def _descend(
    net: Network, activity: _Activity, search: _Search, until: int, abstol: float, reltol: float
) -> int:
    point, slope, inverse, loss, counts, spare = search
    step, there, change = spare[0], spare[1], spare[2]
    while counts[0] < until:
        # The first iteration only measures the start: it is a step of no length that always passes.
        is_start, length, lower = counts[0] == 0, 1.0, np.inf
        for at in range(len(point)):
            step[at] = -_dot(inverse[at], slope)[0] if counts[1] else -slope[at]
        descent, is_found = _dot(step, slope)[0], False
        while not is_found and (is_start or -np.inf < descent < 0):
            is_moved = is_start
            for at in range(len(point)):
                there[at] = point[at] + length * step[at]
                is_moved = is_moved or 10 + there[at] != 10 + point[at]
            if not is_moved:
                break
            ceiling = loss[0] + descent * length * _SUFFICIENT_DECREASE
            lower = _loss(net, activity, there, ceiling)
            is_found = is_start or lower <= ceiling
            length *= 1.0 if is_found else _SHRINKAGE
        has_gained = is_start or (
            is_found and lower > abstol and loss[0] - lower > reltol * (abs(loss[0]) + reltol)
        )
        if is_found:
            loss[0] = lower
            for at in range(len(point)):
                point[at], step[at], change[at] = there[at], length * step[at], -slope[at]
        if not has_gained:
            if not counts[1]:
                return _CONVERGED
            counts[1] = 0
            continue
        _gradient(net, activity, point, slope)
        if is_start and not np.isfinite(lower + _dot(slope, slope)[0]):
            return _TOO_LARGE
        for at in range(len(point)):
            change[at] += slope[at]
            for other in range(0 if counts[1] else len(point)):
                inverse[at, other] = 1.0 if at == other else 0.0
        is_curved = _update(inverse, step, change, there)
        counts[0] += 1
        counts[1] = counts[1] + 1 if is_curved and counts[1] < 2 * len(point) else 0
    return _GOING


def train(net: Network, start: Floats, iterations: int, abstol: float, reltol: float) -> Minimum:
    """Stop once even steepest descent gains less than `reltol`, or the loss is below `abstol`."""
    inputs, y, weights = (np.require(each, np.float64, ["C", "W"]) for each in net[:3])
    net, count, cases = net._replace(inputs=inputs, y=y, weights=weights), len(start), len(y)
    units = np.ones((net.hidden + 1, cases)) if net.hidden else inputs
    activity = _Activity(units, np.zeros((net.outputs, cases)), np.zeros((3, 4 * _BLOCK)))
    loss, counts, spare = np.full(1, np.inf), np.zeros(2, np.int64), np.zeros((3, count))
    search = _Search(start.copy(), np.zeros(count), np.eye(count), loss, counts, spare)
    # Python sees Ctrl-C only between calls, so each is a bounded amount of work.
    state, at_once = _GOING, _MOST_WORK_AT_ONCE // (count * (cases + count)) + 1
    while state == _GOING and counts[0] < max(iterations, 1):
        until = min(int(counts[0]) + at_once, max(iterations, 1))
        state = _descend(net, activity, search, until, float(abstol), float(reltol))
    if state == _TOO_LARGE:
        raise FitError("The loss is too large to compute. Rescale the data.")
    return Minimum(search.point, float(loss[0]), state == _CONVERGED)

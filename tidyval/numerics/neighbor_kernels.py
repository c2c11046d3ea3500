"""The loops of the neighbour search.

Each query keeps its best rows so far in a heap with the worst on top. Distances are sums of
powers, with no root taken.
"""

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel, vector_kernel

_LEAF = 64
_MOST_PASSES = 12
_SINGLE_EPSILON = 2.0**-23


@kernel
def _is_nearer(value: float, row: int, other_value: float, other_row: int) -> bool:
    return (value < other_value) | ((value == other_value) & (row < other_row))


@kernel
def _replace_top(sums: Floats, rows: Ints, size: int, value: float, row: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _is_nearer(sums[child], rows[child], sums[child + 1], rows[child + 1])
        if not _is_nearer(value, row, sums[child], rows[child]):
            break
        sums[at], rows[at] = sums[child], rows[child]
        at = child
    sums[at], rows[at] = value, row


@instant_kernel
def sort_heaps(sums: Floats, rows: Ints) -> None:
    for query in range(len(sums)):
        near, which = sums[query], rows[query]
        for last in range(len(near) - 1, 0, -1):
            value, row = near[last], which[last]
            near[last], which[last] = near[0], which[0]
            _replace_top(near, which, last, value, row)


@kernel
def _select(keys: Floats, order: Ints, low: int, high: int, middle: int) -> None:
    """Put the smaller keys, with their rows, before `middle`. Stragglers cost only speed."""
    for _ in range(_MOST_PASSES):
        if high - low < 4:
            break
        pivot, below = keys[middle], low
        # Swapping every time is quicker than a branch that cannot be predicted.
        for at in range(low, high):
            key, row = keys[at], order[at]
            keys[at], order[at] = keys[below], order[below]
            keys[below], order[below] = key, row
            # Keys equal to the pivot go to each side in turn, so that constant keys are halved.
            below += (key < pivot) | ((key == pivot) & (at % 2 == 0))
        if below <= middle:
            low = max(below, low + 1)
        else:
            high = min(below, high - 1)


@kernel
def _extent(values: Floats, order: Ints, start: int, stop: int, step: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for at in range(start, stop, step):
        low, high = min(low, values[order[at]]), max(high, values[order[at]])
    return low, high


@instant_kernel
def build_tree(columns: Floats) -> tuple[Ints, Ints, Floats]:
    """A balanced k-d tree, in which node i has the children 2i and 2i + 1.

    Returns the rows in tree order, and for each node its span of them and its bounding box.
    """
    width, height = columns.shape
    leaves = 1
    while leaves * _LEAF < height:
        leaves *= 2
    order = np.arange(height)
    spans = np.zeros((2 * leaves, 2), np.int64)
    boxes = np.zeros((2 * leaves, width, 2))
    spans[1, 1] = height
    keys = np.empty(height)
    for node in range(1, leaves):
        start, stop = spans[node, 0], spans[node, 1]
        widest, extent = 0, 0.0
        for column in range(width):
            low, high = _extent(columns[column], order, start, stop, 1 + (stop - start) // _LEAF)
            if high - low > extent:
                widest, extent = column, high - low
        for at in range(start, stop):
            keys[at] = columns[widest, order[at]]
        middle = (start + stop) // 2
        _select(keys, order, start, stop, middle)
        spans[2 * node, 0], spans[2 * node, 1] = start, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop
    for node in range(2 * leaves - 1, 0, -1):
        for column in range(width):
            if node < leaves:
                low = min(boxes[2 * node, column, 0], boxes[2 * node + 1, column, 0])
                high = max(boxes[2 * node, column, 1], boxes[2 * node + 1, column, 1])
            else:
                low, high = _extent(columns[column], order, spans[node, 0], spans[node, 1], 1)
            boxes[node, column, 0], boxes[node, column, 1] = low, high
    return order, spans, boxes


@instant_kernel
def search_tree(
    columns: Floats,
    order: Ints,
    spans: Ints,
    boxes: Floats,
    power: float,
    queries: Floats,
    sums: Floats,
    rows: Ints,
) -> None:
    """Fill the heaps. `columns` are in tree order."""
    width, count = len(columns), sums.shape[1]
    nodes, bounds, totals = np.empty(128, np.int64), np.empty(128), np.empty(_LEAF)
    for query in range(len(queries)):
        point, near, which = queries[query], sums[query], rows[query]
        nodes[0], bounds[0], depth = 1, 0.0, 1
        while depth:
            depth -= 1
            node = nodes[depth]
            if bounds[depth] > near[0]:
                continue
            if 2 * node < len(spans):
                for child in range(2 * node, 2 * node + 2):
                    bound = 0.0
                    for column in range(width):
                        value = point[column]
                        gap = max(boxes[child, column, 0] - value, value - boxes[child, column, 1])
                        gap = max(gap, 0.0)
                        bound += gap * gap if power == 2 else gap if power == 1 else gap**power
                    nodes[depth], bounds[depth] = child, bound
                    depth += 1
                if bounds[depth - 1] > bounds[depth - 2]:
                    nodes[depth - 1], nodes[depth - 2] = nodes[depth - 2], nodes[depth - 1]
                    bounds[depth - 1], bounds[depth - 2] = bounds[depth - 2], bounds[depth - 1]
                continue
            start, stop = spans[node, 0], spans[node, 1]
            totals[:] = 0
            for column in range(width):
                value, others = point[column], columns[column, start:stop]
                if power == 2:
                    for at in range(len(others)):
                        totals[at] += (others[at] - value) * (others[at] - value)
                elif power == 1:
                    for at in range(len(others)):
                        totals[at] += abs(others[at] - value)
                else:
                    for at in range(len(others)):
                        totals[at] += abs(others[at] - value) ** power
            for at in range(stop - start):
                total, row = totals[at], order[start + at]
                if total <= near[0] and _is_nearer(total, row, near[0], which[0]):
                    _replace_top(near, which, count, total, row)


@vector_kernel
def _squared_distance(point: Floats, other: Floats) -> float:
    total = 0.0
    for column in range(len(point)):
        total += (other[column] - point[column]) * (other[column] - point[column])
    return total


@kernel
def search_bounded(
    floors: NDArray[np.float32],
    caps: NDArray[np.float32],
    unit: float,
    points: Floats,
    first: int,
    queries: Floats,
    sums: Floats,
    rows: Ints,
) -> None:
    """Offer the heaps the points from `first` on, measuring only those that may be near enough.

    `floors` holds a lower bound of each squared distance, in multiples of `unit`. A point is
    left for later if its floor is above the query's cap. Once it is measured, its floor is NaN.
    """
    for query in range(len(queries)):
        point, near, which = queries[query], sums[query], rows[query]
        limit = min(np.float32(near[0] / unit), caps[query])
        for start in range(0, floors.shape[1], _LEAF):
            block = floors[query, start : start + _LEAF]
            is_promising = False
            for at in range(len(block)):
                is_promising |= block[at] <= limit
            for at in range(len(block) if is_promising else 0):
                if block[at] <= limit:
                    row, block[at] = first + start + at, np.nan
                    total = _squared_distance(point, points[row])
                    if _is_nearer(total, row, near[0], which[0]):
                        _replace_top(near, which, len(near), total, row)
                        limit = min(np.float32(near[0] / unit), caps[query])


@kernel
def bound_terms(
    points: Floats, centre: Floats, reach: float, terms: NDArray[np.float32], are_queries: bool
) -> None:
    """Rows whose products, of a query's with a point's, are the floors of `search_bounded`."""
    width, factor = len(centre), 1.0 if are_queries else -2.0
    scaled, origin = np.empty(width), np.zeros(width)
    for row in range(len(points)):
        point, own = points[row], terms[row]
        for column in range(width):
            scaled[column] = (point[column] - centre[column]) * (1 / reach)
            own[column] = factor * scaled[column]
        # The margins exceed all that rounding and underflow can add to the product.
        norm = _squared_distance(scaled, origin) * (1 - 4 * (width + 4) * _SINGLE_EPSILON) - 1e-30
        own[width], own[width + 1] = (1.0, norm) if are_queries else (norm, 1.0)


@instant_kernel
def count_votes(
    labels: Ints,
    rows: Ints,
    weights: Floats,
    totals: Floats,
    by_last: bool,
    shares: Floats,
    classes: Ints,
) -> None:
    """Each query's shares, from zero, and its class. One row of weights may serve all queries.

    Of classes with equal votes the first wins, or `by_last` the one whose last voter is nearest.
    """
    last = np.zeros(shares.shape[1], np.int64)
    for query in range(len(rows)):
        own = query % len(weights)
        for place in range(weights.shape[1]):
            label = labels[rows[query, place]]
            shares[query, label] += weights[own, place]
            last[label] = place
        best = 0
        for label in range(shares.shape[1]):
            shares[query, label] /= totals[own]
            is_nearer = by_last and last[label] < last[best]
            share, most = shares[query, label], shares[query, best]
            if share > most or (share == most and is_nearer):
                best = label
        classes[query] = best

"""Nearest neighbours in the order in which RANN, and so themis, finds equidistant ones.

It is Arya and Mount's (1993) priority search, in a k-d tree that has one point in each leaf and is
cut by Maneewongvatana and Mount's (1999) sliding midpoint.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel

# Sides within this share of the longest are all taken as longest.
_NEARLY = 1 - 0.001


@inner
def _gather(x: Floats, rows: Ints, start: int, cut: float, takes_equal: bool) -> int:
    """Swap the rows under the cut to the front, from `start` on, and return where they end."""
    low, high = start, len(rows) - 1
    while low <= high:
        if x[rows[low]] < cut or (takes_equal and x[rows[low]] == cut):
            low += 1
        elif x[rows[high]] < cut or (takes_equal and x[rows[high]] == cut):
            rows[low], rows[high] = rows[high], rows[low]
        else:
            high -= 1
    return low


@inner
def _extent(x: Floats, rows: Ints) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for row in rows:
        low, high = min(low, x[row]), max(high, x[row])
    return low, high


@kernel
def _build(columns: Floats) -> tuple[Ints, Floats]:
    """For each node, its column and low child, or -1 and its row; and its cut and two bounds."""
    width, size = columns.shape
    links, cuts = np.empty((2 * size, 2), np.int64), np.empty((2 * size, 3))
    order, spans = np.arange(size), np.empty((2 * size, 2), np.int64)
    boxes = np.empty((2 * size, width, 2))
    for column in range(width):
        boxes[0, column, 0], boxes[0, column, 1] = _extent(columns[column], order)
    spans[0, 0], spans[0, 1], made = 0, size, 1
    for node in range(2 * size - 1):
        start, end, box = spans[node, 0], spans[node, 1], boxes[node]
        rows = order[start:end]
        links[node, 0], links[node, 1] = -1, rows[0]
        if len(rows) == 1:
            continue
        longest, chosen, least, most = 0.0, 0, 0.0, -1.0
        for column in range(width):
            longest = max(longest, box[column, 1] - box[column, 0])
        for column in range(width):
            if box[column, 1] - box[column, 0] >= _NEARLY * longest:
                low, high = _extent(columns[column], rows)
                if high - low > most - least:
                    chosen, least, most = column, low, high
        middle = (box[chosen, 0] + box[chosen, 1]) / 2
        cut = min(max(middle, least), most)
        under = _gather(columns[chosen], rows, 0, cut, False)
        up_to = _gather(columns[chosen], rows, under, cut, True)
        count = min(max(len(rows) // 2, under), up_to)
        count = 1 if middle < least else len(rows) - 1 if middle > most else count
        links[node, 0], links[node, 1] = chosen, made
        cuts[node, 0], cuts[node, 1], cuts[node, 2] = box[chosen, 0], box[chosen, 1], cut
        for side in range(2):
            for column in range(width):
                boxes[made, column, 0], boxes[made, column, 1] = box[column, 0], box[column, 1]
            boxes[made, chosen, 1 - side] = cut
            spans[made, 0], spans[made, 1] = start + side * count, end if side else start + count
            made += 1
    return links, cuts


@inner
def _push(keys: Floats, nodes: Ints, size: int, key: float, node: int) -> None:
    """Add to a binary heap that starts at 1, and then has `size` entries."""
    at = size
    while at > 1 and keys[at // 2] > key:
        keys[at], nodes[at] = keys[at // 2], nodes[at // 2]
        at //= 2
    keys[at], nodes[at] = key, node


@inner
def _drop_top(keys: Floats, nodes: Ints, size: int) -> None:
    """It then has `size` entries."""
    at = 1
    while 2 * at <= size:
        child = 2 * at + (2 * at < size and keys[2 * at] > keys[2 * at + 1])
        if keys[size + 1] <= keys[child]:
            break
        keys[at], nodes[at], at = keys[child], nodes[child], child
    keys[at], nodes[at] = keys[size + 1], nodes[size + 1]


@kernel
def nearest_by_priority(columns: Floats, queries: Ints, count: int) -> Ints:
    """For some of the points, the `count` nearest, themselves among them."""
    links, cuts = _build(columns)
    keys, nodes = np.empty(len(links) + 1), np.empty(len(links) + 1, np.int64)
    found, best = np.zeros((len(queries), count), np.int64), np.empty(count)
    for turn in range(len(queries)):
        own, best[:] = queries[turn], np.inf
        keys[1], nodes[1], waiting = 0.0, 0, 1
        while waiting and keys[1] < best[-1]:
            distance, node, waiting = keys[1], nodes[1], waiting - 1
            _drop_top(keys, nodes, waiting)
            while links[node, 0] >= 0:
                value = columns[links[node, 0], own]
                gap, side = value - cuts[node, 2], int(value >= cuts[node, 2])
                outside = max(value - cuts[node, 1] if side else cuts[node, 0] - value, 0.0)
                waiting += 1
                further = distance + (gap * gap - outside * outside)
                _push(keys, nodes, waiting, further, links[node, 1] + 1 - side)
                node = links[node, 1] + side
            row, total, at = links[node, 1], 0.0, count - 1
            for x in columns:
                total += (x[own] - x[row]) * (x[own] - x[row])
            if total < best[at]:
                while at and best[at - 1] > total:
                    best[at], found[turn, at] = best[at - 1], found[turn, at - 1]
                    at -= 1
                best[at], found[turn, at] = total, row
    return found

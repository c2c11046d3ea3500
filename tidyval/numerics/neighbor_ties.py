"""Which of several equidistant neighbours R takes. It depends on the count asked for."""

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, instant_kernel

_LEAST_ROOM = 20
_LANES = 64


@instant_kernel
def precise_variances(columns: Floats) -> Floats:
    """Each sample variance, rounded once, as R's extended precision all but always gives it."""
    size, found = columns.shape[1], np.empty(len(columns))
    totals, errors = np.empty(_LANES), np.empty(_LANES)
    for at in range(len(columns)):
        values, mean = columns[at], 0.0
        for is_second in (False, True):
            totals[:], errors[:] = 0.0, 0.0
            for start in range(0, size, _LANES):
                _add(values[start : start + _LANES], is_second, mean, totals, errors)
            total = error = 0.0
            for lane in range(_LANES):
                total, lost = _sum(total, totals[lane])
                error += lost + errors[lane]
            mean = found[at] = _quotient(total, error, size - 1 if is_second else size)
    return found


@inner
def _add(values: Floats, squared: bool, mean: float, totals: Floats, errors: Floats) -> None:
    """Each value, or its squared gap from the mean, to a sum of its own: so all go at once."""
    if squared:
        for lane in range(len(values)):
            gap, rest = _sum(values[lane], -mean)
            head, tail = _halves(gap)
            totals[lane], lost = _sum(totals[lane], head * head)
            errors[lane] += lost + (tail * (gap + head) + 2 * gap * rest)
    else:
        for lane in range(len(values)):
            totals[lane], lost = _sum(totals[lane], values[lane])
            errors[lane] += lost


@inner
def _sum(a: float, b: float) -> tuple[float, float]:
    """Knuth's sum, with what its rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inner
def _halves(value: float) -> tuple[float, float]:
    """Dekker's split into two numbers of 26 bits."""
    scaled = value * (2.0**27 + 1)
    head = scaled - (scaled - value)
    return head, value - head


@inner
def _quotient(total: float, error: float, count: int) -> float:
    rough = (total + error) / count
    head, tail = _halves(rough)
    return rough + (((total - head * count) - tail * count) + error) / count


@inner
def _shell_sort(keys: Floats, items: Ints) -> None:
    """With Knuth's gaps. It is not stable."""
    gap = 1
    while gap <= len(keys) // 9:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, len(keys)):
            key, item, at = keys[start], items[start], start
            while at >= gap and keys[at - gap] > key:
                keys[at], items[at] = keys[at - gap], items[at - gap]
                at -= gap
            keys[at], items[at] = key, item
        gap //= 3


@instant_kernel
def settle_ties(
    columns: Floats,
    weights: Floats,
    queries: Floats,
    power: float,
    counts: Ints,
    is_tied: Bools,
    rows: Ints,
    distances: Floats,
) -> None:
    """Find again, where a count (the first axis) and a query are tied, one more than that many.

    Rows that beat a bar wait in a short list, which is sorted whenever it is full to lower the bar.
    """
    size = columns.shape[1]
    sums, all_keys, all_items = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for query in range(len(queries)):
        sums[:] = 0.0
        for column in range(len(columns)):
            value, others, weight = queries[query, column], columns[column], weights[column]
            if power == 2:
                for row in range(size):
                    sums[row] += (others[row] - value) * (others[row] - value) * weight
            else:
                for row in range(size):
                    gap = abs(others[row] - value)
                    sums[row] += (gap if power == 1 else gap**power) * weight
        for turn in range(len(counts)):
            if not is_tied[turn, query]:
                continue
            count = counts[turn]
            room = min(max(2 * count + 2, _LEAST_ROOM), size) - 1
            keys, items, waiting, bar = all_keys[:room], all_items[:room], 0, np.inf
            for row in range(size):
                if sums[row] < bar:
                    keys[waiting], items[waiting] = sums[row], row
                    waiting += 1
                    if waiting == room:
                        _shell_sort(keys, items)
                        waiting, bar = count, keys[count]
            _shell_sort(keys, items)
            for place in range(count + 1):
                rows[turn, query, place] = items[place]
                distances[turn, query, place] = keys[place] ** (1 / power)


@instant_kernel
def sum_in_turn(
    columns: Floats,
    values: Floats,
    queries: Floats,
    skipped: Ints,
    counts: Ints,
    slack: float,
    is_crowded: Bools,
    totals: Floats,
) -> None:
    """Sum the `values` of the neighbours that class and caret keep, where a query `is_crowded`.

    They meet the rows in order, and hold the nearest in a list. It has room for twice the count
    less one, and gains a place whenever an exact tie would fall off its end.
    """
    size = columns.shape[1]
    sums, keys, items = np.empty(size), np.empty(2 * size + 1), np.zeros(2 * size + 1, np.int64)
    for query in range(len(queries)):
        sums[:] = 0.0
        for column in range(len(columns)):
            value, others = queries[query, column], columns[column]
            for row in range(size):
                sums[row] += (others[row] - value) * (others[row] - value)
        for turn in range(len(counts)):
            if not is_crowded[query, turn]:
                continue
            room, last = counts[turn], counts[turn] - 1
            keys[: room + 1] = np.inf
            for row in range(size):
                if row == skipped[query] or sums[row] > keys[last] * (1 + slack):
                    continue
                at = room
                while at and keys[at - 1] > sums[row]:
                    keys[at], items[at] = keys[at - 1], items[at - 1]
                    at -= 1
                keys[at], items[at] = sums[row], row
                room += keys[room] <= keys[last]
                keys[room] = np.inf
            totals[query, turn] = 0.0
            for at in range(room):
                if keys[at] <= keys[last] * (1 + slack):
                    for part in range(values.shape[1]):
                        totals[query, turn, part] += values[items[at], part]

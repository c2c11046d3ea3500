"""The split of a node that lowers its deviance most, as R's tree package chooses it.

Among splits that are equally good, R takes the first whose deviance rounds lowest. So the deviance
is added up in an order that gives R's choices.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, kernel

Rows = NDArray[np.int32]
NO_SPLIT = -1
_NEAR = 1e-10
_LOW, _ALL, _FIRST_LEVEL = range(3)


class Grower(NamedTuple):
    """`x` is (columns, rows). `levels` counts a factor's levels, and is otherwise 0.

    Each node owns a span of every row of `order`: sorted by that column, and last as given. A row
    of `tallies` counts each class, or sums the outcome, and then counts the rows.
    """

    x: Floats
    levels: Ints
    y: Floats
    classes: int
    least: int
    order: Rows
    n_log_n: Floats
    tallies: Floats
    lowest: Floats
    means: Floats
    ranked: Rows
    spare: Rows
    is_low: Bools
    low_levels: Bools


def grower_for(x: Floats, levels: Ints, y: Floats, classes: int, least: int) -> Grower:
    (columns, rows), most = x.shape, int(levels.max(initial=1))
    order = np.empty((columns + 1, rows), np.int32)
    order[:-1], order[-1] = x.argsort(), np.arange(rows)
    counts = np.arange(rows + 1.0 if classes else 0)
    return Grower(
        x, levels, y, classes, least, order, counts * np.log(np.maximum(counts, 1)),
        np.zeros((_FIRST_LEVEL + most, max(classes, 1) + 1)), np.empty(columns), np.empty(most),
        np.empty(most, np.int32), np.empty(rows, np.int32), np.empty(rows, np.bool_),
        np.empty(most, np.bool_),
    )  # fmt: skip


@inner
def _shell_sort(rows: Rows, keys: Floats) -> None:
    gap = 1
    while gap <= len(rows) // 9:
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, len(rows)):
            row, at = rows[end], end
            while at >= gap and keys[rows[at - gap]] > keys[row]:
                rows[at] = rows[at - gap]
                at -= gap
            rows[at] = row
        gap //= 3


@inner
def _tally(g: Grower, place: int, row: int, centre: float) -> None:
    g.tallies[place, -1] += 1
    if g.classes:
        g.tallies[place, int(g.y[row])] += 1
    else:
        g.tallies[place, 0] += g.y[row] - centre


@inner
def _deviance(g: Grower, squares: float, is_pair: bool) -> float:
    """That of the low side and the rest; for classes, half of it. A pair is two levels."""
    t, table = g.tallies, g.n_log_n
    low, high = t[_LOW, -1], t[_ALL, -1] - t[_LOW, -1]
    if min(low, high) < g.least:
        return np.inf
    if not g.classes:
        own, other = t[_LOW, 0], t[_ALL, 0] - t[_LOW, 0]
        if is_pair:
            other = t[_FIRST_LEVEL + g.ranked[1], 0]
            return float(squares - (own * own / low + other * other / high))
        return float(squares - own * own / low - other * other / high)
    if not is_pair:
        total = table[int(low)] + table[int(high)]
        for k in range(g.classes):
            total -= table[int(t[_LOW, k])] + table[int(t[_ALL, k] - t[_LOW, k])]
        return float(total)
    total = 0.0
    for k in range(g.classes):
        total -= table[int(t[_LOW, k])]
    total += table[int(low)]
    for k in range(g.classes):
        total -= table[int(t[_ALL, k] - t[_LOW, k])]
    return float(total + table[int(high)])


@inner
def _goes_low(at: int, step: int, by_subsets: bool) -> bool:
    """Among subsets, the bits of `step` say which levels join the first one."""
    return (2 * step + 1) >> at & 1 == 1 if by_subsets else at <= step


@kernel
def _scan(g: Grower, column: int, rows: Rows, centre: float, rival: float) -> tuple[float, float]:
    """The column's lowest deviance, and its cut. A factor that beats `rival` sets `low_levels`."""
    t, x, levels, squares, cut = g.tallies, g.x[column], g.levels[column], 0.0, 0.0
    width, best = t.shape[1], rival
    for place in range(_FIRST_LEVEL + levels):
        for k in range(width):
            t[place, k] = 0
    for row in rows:
        _tally(g, _ALL, row, centre)
        squares += (g.y[row] - centre) * (g.y[row] - centre)
        if levels:
            _tally(g, _FIRST_LEVEL + int(x[row]), row, centre)
    if not levels:
        for at in range(len(rows) - g.least):
            _tally(g, _LOW, rows[at], centre)
            below, above = x[rows[at]], x[rows[at + 1]]
            found = _deviance(g, squares, False) if below < above else np.inf
            if found < best:
                best, cut = found, below / 2 + above / 2
                cut = cut if cut > below else above
        return best, cut
    seen, by_subsets = 0, g.classes > 2
    for level in range(levels):
        count = t[_FIRST_LEVEL + level, -1]
        if count:
            g.ranked[seen], g.means[level] = level, t[_FIRST_LEVEL + level, -2] / count
            seen += 1
    if seen > 2 and not by_subsets:
        _shell_sort(g.ranked[:seen], g.means)
    steps = (1 << seen - 1) - 1 if by_subsets else seen - 1
    for step in range(steps):
        if not by_subsets and g.means[g.ranked[step]] == g.means[g.ranked[step + 1]]:
            continue
        for k in range(width):
            t[_LOW, k] = 0
        for at in range(seen):
            if _goes_low(at, step, by_subsets):
                for k in range(width):
                    t[_LOW, k] += t[_FIRST_LEVEL + g.ranked[at], k]
        found = _deviance(g, squares, seen == 2)
        if found < best:
            best = found
            for at in range(seen):
                g.low_levels[g.ranked[at]] = _goes_low(at, step, by_subsets)
    return best, cut


@kernel
def summarise(y: Floats, rows: Rows, values: Floats) -> float:
    """A node's deviance. `values` gets its mean, or if it is longer the shares of its classes."""
    has_classes, deviance, varies = len(values) > 1, 0.0, False
    for k in range(len(values)):
        values[k] = 0
    for row in rows:
        values[int(y[row]) if has_classes else 0] += 1 if has_classes else y[row]
        varies |= y[row] != y[rows[0]]
    for k in range(len(values)):
        values[k] /= len(rows)
    for row in rows:
        if has_classes:
            deviance -= np.log(values[int(y[row])])
        else:
            deviance += (y[row] - values[0]) * (y[row] - values[0])
    return deviance * (1 + has_classes) if varies else 0.0


@kernel
def split(
    g: Grower, start: int, end: int, centre: float, deviance: float, most: float
) -> tuple[int, float, int]:
    """Divide a node of this `deviance` and mean, if that can bring the deviance under `most`.

    Returns the column, the cut, and where the high side starts.
    """
    columns, given, scale = len(g.x), g.order[-1, start:end], 2.0 if g.classes else 1.0
    lowest = np.inf
    for column in range(columns):
        g.lowest[column] = scale * _scan(g, column, g.order[column, start:end], centre, np.inf)[0]
        lowest = min(lowest, g.lowest[column])
    if not lowest < most:
        return NO_SPLIT, 0.0, start
    near, rivals = lowest + _NEAR * deviance, 0
    for column in range(columns):
        rivals += g.lowest[column] <= near
    # R does not centre the outcome. That is followed only where it costs no more than the ties.
    if centre * centre * len(given) * 1e-15 < _NEAR * deviance:
        centre = 0.0
    best, chosen, cut = np.inf, NO_SPLIT, 0.0
    for column in range(columns):
        if g.lowest[column] > near:
            continue
        rows = given if g.levels[column] else g.order[column, start:end]
        if not (g.classes or g.levels[column]) and (rivals > 1 or len(given) < 100):
            rows = g.spare[start:end]
            for at in range(len(rows)):
                rows[at] = given[at]
            _shell_sort(rows, g.x[column])
        found, place = _scan(g, column, rows, centre, best)
        if found < best:
            best, chosen, cut = found, column, place
    for row in given:
        value = g.x[chosen, row]
        g.is_low[row] = g.low_levels[int(value)] if g.levels[chosen] else value < cut
    low = start
    for column in range(columns + 1):
        rows, low, high = g.order[column], start, 0
        for at in range(start, end):
            row = rows[low] = g.spare[high] = rows[at]
            low, high = low + g.is_low[row], high + (not g.is_low[row])
        for at in range(high):
            rows[low + at] = g.spare[at]
    return chosen, cut, low

"""One regression tree of randomForest. Rounding settles ties, so no sum may be rearranged."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.numerics.cart.layout import LEAF, RankedColumns, Rows
from tidyval.numerics.forests.breiman_nodes import contest, draw_column, draw_rows, keep_order
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.numerics.forests.nursery import Work, sort_keys, start_leaf, store_levels, tally
from tidyval.numerics.forests.settings import BreimanRules
from tidyval.random.kernels import uniform

_ROUNDING = 1e-9
"""Gains closer than this share of a node's sum of squares may differ by rounding alone."""


@kernel
def grow_regression_trees(
    state: Ints,
    data: RankedColumns,
    y: Floats,
    levels: Ints,
    rules: BreimanRules,
    forest: Forest,
    in_bag: Counts,
    gains: Floats,
    work: Work,
) -> None:
    """Fill the forest, and add each column's fall in squared error to `gains`."""
    means, sample = np.empty(len(work.sides)), np.empty(rules.size, np.uint32)
    for tree in range(len(in_bag)):
        draw_rows(rules, state, in_bag[tree], work)
        _grow_tree(state, data, y, levels, rules, forest, tree, gains, means, sample, work)


@inner
def _grow_tree(
    state: Ints,
    data: RankedColumns,
    y: Floats,
    levels: Ints,
    rules: BreimanRules,
    forest: Forest,
    tree: int,
    gains: Floats,
    means: Floats,
    sample: Rows,
    work: Work,
) -> None:
    first = forest.starts[tree]
    forest.level_starts[tree + 1] = forest.level_starts[tree]
    work.spans[0, 0], work.spans[0, 1] = 0, rules.size
    for i in range(rules.size):
        sample[i] = work.rows[i]
    at, made = -1, 1
    while at + 1 < made:
        at += 1
        node, start, end = first + at, work.spans[at, 0], work.spans[at, 1]
        rows, mean = work.rows[start:end], 0.0
        start_leaf(forest, node)
        for i in range(len(rows)):
            work.amounts[i] = y[rows[i]]
            mean = (i * mean + work.amounts[i]) / (i + 1)
        forest.values[node, 0] = mean
        if (at and len(rows) <= rules.node_size) or made + 2 > rules.most_nodes:
            continue

        best_column, best_cut, best, last = _best_split(
            state, data, levels, rules.mtry, rows, len(rows) * mean, means, work
        )
        if best_column == LEAF:
            continue

        _fill_keys(data.x[best_column], levels[best_column], rows, means, work)
        for i in range(len(rows)):
            work.items[i] = work.keys[i] > best_cut
        low = min(keep_order(rows, work.items, work), len(rows) - 1)
        # Where all outcomes are equal, a cut may leave one side empty. R then moves the last row
        # high, or drops it and makes the low leaf from another row of the sample.
        if low == 0:
            _sort_rows(data.x[last], levels[last], rows, means, work)
            stray = sample[start + work.items[0]]
            for i in range(len(rows) - 1, 0, -1):
                rows[i] = rows[i - 1]
            rows[0], low = stray, 1
        gains[best_column] += best
        split = forest.splits[node]
        split["column"], split["child"] = best_column, made
        split["cut"] = np.nextafter(best_cut, np.inf)
        if levels[best_column]:
            for level in range(levels[best_column]):
                work.sides[level] = means[level] >= best_cut
            split["cut"] = store_levels(forest, tree, work.sides[: levels[best_column]])
        work.spans[made, 0], work.spans[made, 1] = start, start + low
        work.spans[made + 1, 0], work.spans[made + 1, 1] = start + low, end
        made += 2
    forest.starts[tree + 1] = first + made


@inner
def _fill_keys(x: Floats, levels: int, rows: Rows, means: Floats, work: Work) -> None:
    """What each row is sorted by: its value, or the mean outcome of its level in the node."""
    for i in range(len(rows)):
        work.keys[i] = x[rows[i]]
    if not levels:
        return
    for i in range(len(rows)):
        work.bins[int(work.keys[i]), 0] += 1
        work.bins[int(work.keys[i]), 1] += work.amounts[i]
    for level in range(levels):
        count = work.bins[level, 0]
        means[level] = work.bins[level, 1] / count if count else 0.0
        work.bins[level, 0] = work.bins[level, 1] = 0.0
    for i in range(len(rows)):
        work.keys[i] = means[int(work.keys[i])]


@inner
def _sort_rows(x: Floats, levels: int, rows: Rows, means: Floats, work: Work) -> None:
    _fill_keys(x, levels, rows, means, work)
    sort_keys(len(rows), work)


@inner
def _best_split(
    state: Ints,
    data: RankedColumns,
    levels: Ints,
    mtry: int,
    rows: Rows,
    total: float,
    means: Floats,
    work: Work,
) -> tuple[int, float, float, int]:
    """The best column, its cut and its gain, and the last column that was tried.

    Rows are sorted, and summed in R's order, only where a rough gain comes too near another.
    """
    margin = 0.0
    for i in range(len(rows)):
        margin += _ROUNDING * work.amounts[i] * work.amounts[i]
    best_column, best_cut, best, is_best_rough = LEAF, 0.0, 0.0, False
    column, cut, entrants = LEAF, 0.0, 1
    for turn in range(mtry):
        column = draw_column(turn, state, work)
        gain, own_cut, records = _rough_cut(data, column, levels, rows, total, margin, work)
        if records == 0:
            continue
        is_rough = records > 0 and abs(gain - best) > margin
        if is_rough:
            cut = own_cut
            for _ in range(records):
                uniform(state)
        else:
            _sort_rows(data.x[column], levels[column], rows, means, work)
            if work.keys[0] >= work.keys[len(rows) - 1]:
                continue
            gain, cut = _best_cut(len(rows), total, cut, state, True, work)
            if is_best_rough and abs(gain - best) <= margin:
                _sort_rows(data.x[best_column], levels[best_column], rows, means, work)
                best, is_best_rough = _best_cut(len(rows), total, cut, state, False, work)[0], False
        if gain >= best:
            wins, entrants = contest(gain, best, entrants, state)
            best, is_best_rough = gain, is_rough
            if wins:
                best_column, best_cut = column, cut
    return best_column, best_cut, best, column


@inner
def _rough_cut(
    data: RankedColumns,
    column: int,
    levels: Ints,
    rows: Rows,
    total: float,
    margin: float,
    work: Work,
) -> tuple[float, float, int]:
    """The best gain but for rounding, its cut, and how many cuts beat all before them.

    That count is -1 if rounding could change it.
    """
    start, bins, size = data.offsets[column], work.bins, len(rows)
    groups = tally(data.ranks[column], rows, data.offsets[column + 1] - start, work)
    if levels[column]:
        for group in range(groups):
            work.keys[group] = bins[group, 1] / bins[group, 0]
        sort_keys(groups, work)
    unsplit, count, low = total * total / size, 0.0, 0.0
    best, last, records, is_doubtful = 0.0, 0, 0, False
    for place in range(groups - 1):
        group = int(work.items[place]) if levels[column] else place
        count, low = count + bins[group, 0], low + bins[group, 1]
        gain = low * low / count + (total - low) * (total - low) / (size - count) - unsplit
        is_doubtful |= abs(gain - best) <= margin
        if levels[column]:
            is_doubtful |= work.keys[place] == work.keys[place + 1]
        records += gain > best
        best, last = max(gain, best), place if gain > best else last
    for group in range(groups):
        bins[group, 0] = bins[group, 1] = 0.0
    if is_doubtful or not records:
        return 0.0, 0.0, -1 if groups > 1 else 0
    if levels[column]:
        return best, (work.keys[last] + work.keys[last + 1]) / 2, records
    below, above = start + work.present[last], start + work.present[last + 1]
    return best, (data.distinct[below] + data.distinct[above]) / 2, records


@inner
def _best_cut(
    size: int, total: float, cut: float, state: Ints, draws: bool, work: Work
) -> tuple[float, float]:
    """The largest fall in squared error along the sorted keys, and the cut that gives it.

    If no cut gains anything, the one that was passed in may stand.
    """
    keys, unsplit = work.keys, total * total / size
    low, high, best, entrants = 0.0, total, 0.0, 1
    for i in range(size - 1):
        amount = work.amounts[work.items[i]]
        low, high = low + amount, high - amount
        gain = low * low / (i + 1) + high * high / (size - i - 1) - unsplit
        if (gain >= best) & (keys[i] < keys[i + 1]):
            if draws:
                wins, entrants = contest(gain, best, entrants, state)
                cut = (keys[i] + keys[i + 1]) / 2 if wins else cut
            best = gain
    return best, cut

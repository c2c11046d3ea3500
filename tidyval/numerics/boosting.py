"""Friedman's (2002) stochastic gradient boosting, with the trees that R's gbm grows.

A tree splits its best leaf until it has `depth` splits. Each split has three children, which are
adjacent: low, high, and missing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import kernel

Rows = NDArray[np.int32]
LEAF = -1
GAUSSIAN, BERNOULLI, MULTINOMIAL = range(3)
_SUM, _WEIGHT, _COUNT = range(3)


class Trees(NamedTuple):
    """Arrays of (trees, nodes). `low` marks, for a factor's split, the levels that go low."""

    column: Ints
    cut: Floats
    child: Ints
    value: Floats
    gain: Floats
    weight: Floats
    low: Bools


class Sample(NamedTuple):
    """`x` is (columns, rows). `order` sorts each column's rows, with the missing ones first.

    `levels` counts each unordered factor's levels, and is zero for other columns.
    """

    x: Floats
    order: Rows
    levels: Ints
    y: Floats
    weights: Floats


class _Work(NamedTuple):
    """`rows` is `order` within the bag, and each node owns a span of it in every column."""

    rows: Rows
    spare: Rows
    sides: NDArray[np.int8]
    spans: Ints
    totals: Floats
    parts: Floats
    pulls: Floats
    by_level: Floats
    ranking: Ints
    leaves: Ints
    nodes: Ints


def blank_trees(count: int, depth: int, levels: Ints) -> Trees:
    shape = (count, 3 * depth + 1)
    column, child = np.full(shape, LEAF), np.zeros(shape, np.int64)
    low = np.zeros((*shape, levels.max()), np.bool_)
    return Trees(
        column, np.zeros(shape), child, np.zeros(shape), np.zeros(shape), np.zeros(shape), low
    )


def work_for(sample: Sample, trees: Trees) -> _Work:
    (columns, rows), nodes, levels = sample.x.shape, trees.cut.shape[1], sample.levels.max()
    return _Work(
        np.empty((columns, rows + 1), np.int32), np.empty((2, rows + 1), np.int32),
        np.empty(rows, np.int8), np.zeros((nodes, 2), np.int64), np.zeros((nodes, 3)),
        np.zeros((nodes, 3, 3)), np.empty(rows), np.zeros((levels, 4)), np.zeros(levels, np.int64),
        np.zeros(nodes, np.int64), np.zeros(rows, np.int64),
    )  # fmt: skip


@kernel
def _gain(low: float, wl: float, high: float, wh: float, lost: float, wm: float) -> float:
    gap = low / wl - high / wh
    gain = wl * wh * gap * gap
    if wm == 0:
        return gain / (wl + wh)
    gap = low / wl - lost / wm
    gain += wl * wm * gap * gap
    gap = high / wh - lost / wm
    return (gain + wh * wm * gap * gap) / (wl + wh + wm)


@kernel
def _rank_levels(by_level: Floats, ranking: Ints, levels: int) -> int:
    """Put the levels that have rows in order of their means, and count them."""
    seen = 0
    for level in range(levels):
        if by_level[level, _WEIGHT] > 0:
            mean = by_level[level, 3] = by_level[level, _SUM] / by_level[level, _WEIGHT]
            at = seen
            while at and by_level[ranking[at - 1], 3] > mean:
                ranking[at] = ranking[at - 1]
                at -= 1
            ranking[at] = level
            seen += 1
    return seen


@kernel
def _search(sample: Sample, work: _Work, trees: Trees, tree: int, node: int, least: int) -> None:
    """Note the node's best split. The sums are taken in R's order, which settles equal gains."""
    start, end = work.spans[node, 0], work.spans[node, 1]
    pulls, weights, by_level, best = work.pulls, sample.weights, work.by_level, 0.0
    if end - start < 2 * least:
        return
    for column in range(len(sample.x)):
        x, rows, levels = sample.x[column], work.rows[column], sample.levels[column]
        high, wh, lost, wm, low, wl = work.totals[node, 0], work.totals[node, 1], 0.0, 0.0, 0.0, 0.0
        first = start
        while first < end and np.isnan(x[rows[first]]):
            lost, wm = lost + pulls[rows[first]], wm + weights[rows[first]]
            high, wh = high - pulls[rows[first]], wh - weights[rows[first]]
            first += 1
        steps, count, found, cut = end - first - least, 0, -1, 0.0
        if levels:
            for level in range(levels):
                by_level[level, _SUM] = by_level[level, _WEIGHT] = by_level[level, _COUNT] = 0
            for at in range(first, end):
                level = int(x[rows[at]])
                by_level[level, _SUM] += pulls[rows[at]]
                by_level[level, _WEIGHT] += weights[rows[at]]
                by_level[level, _COUNT] += 1
            steps = _rank_levels(by_level, work.ranking, levels) - 1
        for step in range(steps):
            if levels:
                level = work.ranking[step]
                pull, weight = by_level[level, _SUM], by_level[level, _WEIGHT]
                count += int(by_level[level, _COUNT])
            else:
                row = rows[first + step]
                pull, weight, count = pulls[row], weights[row], count + 1
            low, wl, high, wh = low + pull, wl + weight, high - pull, wh - weight
            # Most cuts are ruled out without a division.
            if wm == 0 and (low * wh - high * wl) ** 2 < 0.999999 * best * wl * wh * (wl + wh):
                continue
            if count < least or end - first - count < least:
                continue
            if not levels and x[rows[first + step]] == x[rows[first + step + 1]]:
                continue
            gain = _gain(low, wl, high, wh, lost, wm)
            if gain > best:
                best, found, parts = gain, step, work.parts[node]
                parts[0, _SUM], parts[0, _WEIGHT], parts[0, _COUNT] = low, wl, count
                parts[1, _SUM], parts[1, _WEIGHT], parts[1, _COUNT] = high, wh, end - first - count
                parts[2, _SUM], parts[2, _WEIGHT], parts[2, _COUNT] = lost, wm, first - start
        if found >= 0:
            for level in range(levels):
                trees.low[tree, node, level] = False
            for step in range(found + 1 if levels else 0):
                trees.low[tree, node, work.ranking[step]] = True
            if not levels:
                cut = 0.5 * (x[rows[first + found]] + x[rows[first + found + 1]])
            trees.column[tree, node], trees.cut[tree, node], trees.gain[tree, node] = (
                column,
                cut,
                best,
            )


@kernel
def _side(trees: Trees, tree: int, node: int, value: float, levels: int) -> int:
    if np.isnan(value):
        return 2
    if levels:
        return 0 if trees.low[tree, node, int(value)] else 1
    return 0 if value < trees.cut[tree, node] else 1


@kernel
def _divide(sample: Sample, work: _Work, trees: Trees, tree: int, node: int) -> None:
    """Sort the node's rows among its children, keeping each column's order."""
    start, end, column = work.spans[node, 0], work.spans[node, 1], trees.column[tree, node]
    sides, highs, lost = work.sides, work.spare[0], work.spare[1]
    for at in range(start, end):
        row = work.rows[column, at]
        sides[row] = _side(trees, tree, node, sample.x[column, row], sample.levels[column])
    for rows in work.rows:
        low, high, missing = start, 0, 0
        for at in range(start, end):
            row = rows[at]
            side = sides[row]
            rows[low] = highs[high] = lost[missing] = row
            low, high, missing = low + (side == 0), high + (side == 1), missing + (side == 2)
        for at in range(high):
            rows[low + at] = highs[at]
        for at in range(missing):
            rows[low + high + at] = lost[at]
        child = trees.child[tree, node]
        work.spans[child, 0], work.spans[child + 2, 1] = start, end
        work.spans[child, 1] = work.spans[child + 1, 0] = low
        work.spans[child + 1, 1] = work.spans[child + 2, 0] = low + high


@kernel
def _grow(sample: Sample, work: _Work, trees: Trees, tree: int, least: int) -> int:
    """Returns the number of nodes."""
    nodes, leaves, size = 1, 1, trees.cut.shape[1]
    work.leaves[0] = 0
    _search(sample, work, trees, tree, 0, least)
    while nodes < size:
        place = 0
        for at in range(leaves):
            if trees.gain[tree, work.leaves[at]] > trees.gain[tree, work.leaves[place]]:
                place = at
        node = work.leaves[place]
        if trees.gain[tree, node] == 0:
            break
        trees.child[tree, node] = nodes
        work.leaves[place], work.leaves[leaves], work.leaves[leaves + 1] = (
            nodes,
            nodes + 1,
            nodes + 2,
        )
        if nodes + 3 < size:
            _divide(sample, work, trees, tree, node)
        for side in range(3):
            for at in range(3):
                work.totals[nodes + side, at] = work.parts[node, side, at]
            if nodes + 3 < size:
                _search(sample, work, trees, tree, nodes + side, least)
        nodes, leaves = nodes + 3, leaves + 2
    for at in range(leaves):
        trees.column[tree, work.leaves[at]], trees.gain[tree, work.leaves[at]] = LEAF, 0
    return nodes


@kernel
def route(trees: Trees, tree: int, x: Floats, levels: Ints, nodes: Ints) -> None:
    """Each row's leaf in one tree."""
    columns, cuts, children = trees.column[tree], trees.cut[tree], trees.child[tree]
    for row in range(len(nodes)):
        node = 0
        while columns[node] != LEAF:
            column = columns[node]
            value = x[column, row]
            if levels[column] or np.isnan(value):
                node = children[node] + _side(trees, tree, node, value, levels[column])
            else:
                node = children[node] + (value >= cuts[node])
        nodes[row] = node


@kernel
def add_trees(trees: Trees, first: int, end: int, x: Floats, levels: Ints, sums: Floats) -> None:
    """Add some rounds' trees to `sums`. It has a row for each tree of a round."""
    nodes = np.empty(sums.shape[1], np.int64)
    for tree in range(first * len(sums), end * len(sums)):
        route(trees, tree, x, levels, nodes)
        own = sums[tree % len(sums)]
        for row in range(len(nodes)):
            own[row] += trees.value[tree, nodes[row]]


@kernel
def add_averaged_trees(trees: Trees, end: int, x: Floats, levels: Ints, sums: Floats) -> None:
    """As `add_trees`, but a row that lacks a split's column goes both ways, as the bag did."""
    values = np.empty(trees.cut.shape[1])
    for tree in range(end * len(sums)):
        for row in range(sums.shape[1]):
            for node in range(len(values) - 1, -1, -1):
                column, child = trees.column[tree, node], trees.child[tree, node]
                if column == LEAF:
                    values[node] = trees.value[tree, node]
                elif np.isnan(x[column, row]):
                    low, high = trees.weight[tree, child], trees.weight[tree, child + 1]
                    values[node] = (low * values[child] + high * values[child + 1]) / (low + high)
                else:
                    values[node] = values[
                        child + _side(trees, tree, node, x[column, row], levels[column])
                    ]
            sums[tree % len(sums), row] += values[0]


@kernel
def class_shares(f: Floats, shares: Floats) -> None:
    """The softmax of each column, rounded as in R: its last digits settle equal gains."""
    for row in range(f.shape[1]):
        total, shift = 0.0, 0.0
        for k in range(len(f)):
            shift = max(shift, f[k, row] - 500)
        for k in range(len(f)):
            shares[k, row] = np.exp(f[k, row] - shift)
            total += shares[k, row]
        for k in range(len(f)):
            shares[k, row] /= total


@kernel
def boost(
    sample: Sample, work: _Work, trees: Trees, first: int, draws: Floats, f: Floats,
    loss: int, bagged: int, least: int, shrinkage: float,
) -> None:  # fmt: skip
    """Add a tree for each row of `draws`, and fill that row with the fit `f` after the tree.

    For the multinomial `loss`, `f` starts as the probabilities of one class.
    """
    y, weights, rows, logistic = sample.y, sample.weights, len(sample.y), loss != GAUSSIAN
    bag, sums = np.empty(rows, np.bool_), np.empty((trees.cut.shape[1], 2))
    for tree in range(first, first + len(draws)):
        taken, total, weight = 0, 0.0, 0.0
        for row in range(rows):
            bag[row] = draws[tree - first, row] * (rows - row) < bagged - taken
            if bag[row]:
                mean = 1 / (1 + np.exp(-f[row])) if loss == BERNOULLI else f[row]
                work.pulls[row] = weights[row] * (y[row] - mean)
                draws[tree - first, row] = mean
                taken, total, weight = taken + 1, total + work.pulls[row], weight + weights[row]
        for column in range(len(sample.x)):
            kept, order, at = work.rows[column], sample.order[column], 0
            for place in range(rows):
                kept[at] = order[place]
                at += bag[order[place]]
        work.spans[0, 0], work.spans[0, 1] = 0, taken
        work.totals[0, _SUM], work.totals[0, _WEIGHT], work.totals[0, _COUNT] = total, weight, taken
        nodes, value = _grow(sample, work, trees, tree, least), trees.value[tree]
        route(trees, tree, sample.x, sample.levels, work.nodes)
        for node in range(nodes):
            sums[node, 0] = sums[node, 1] = 0
        for row in range(rows if logistic else 0):
            if bag[row]:
                node, residual = work.nodes[row], y[row] - draws[tree - first, row]
                sums[node, 0] += weights[row] * residual
                if loss == BERNOULLI:
                    sums[node, 1] += weights[row] * (y[row] - residual) * (1 - y[row] + residual)
                else:
                    sums[node, 1] += weights[row] * abs(residual) * (1 - abs(residual))
        for node in range(nodes - 1, -1, -1):
            if trees.column[tree, node] != LEAF:
                child, total, weight = trees.child[tree, node], 0.0, 0.0
                # Too few missing rows to have a value of their own get that of the others.
                is_scarce = work.totals[child + 2, _COUNT] < least
                for at in range(child, child + 3 - is_scarce):
                    total += work.totals[at, _WEIGHT] * value[at]
                    weight += work.totals[at, _WEIGHT]
                value[node] = total / weight
                if is_scarce:
                    value[child + 2] = value[node]
            elif not logistic:
                weight = work.totals[node, _WEIGHT]
                value[node] = work.totals[node, _SUM] / weight if weight else 0.0
            elif sums[node, 1] != 0:
                value[node] = sums[node, 0] / sums[node, 1]
        for node in range(nodes):
            value[node] *= shrinkage
            trees.weight[tree, node] = work.totals[node, _WEIGHT]
        for row in range(rows):
            f[row] += value[work.nodes[row]]
            draws[tree - first, row] = f[row]

"""The tree grower."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, instant_kernel
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LEAF,
    LOW,
    NODE,
    SPLIT,
    SUMS,
    UNDECIDED,
    WEIGHT,
    Memory,
    RankedColumns,
    Record,
    Rows,
    Rules,
    Scratch,
    Tree,
    TreeOutcome,
)
from tidyval.numerics.cart.routing import side_of
from tidyval.numerics.cart.search import best_split
from tidyval.numerics.cart.surrogates import mark_sides, place_by_surrogates, with_chosen
from tidyval.numerics.cart.working import row_order, scratch_for


@instant_kernel
def grow(
    data: RankedColumns,
    target: TreeOutcome,
    counts: Floats,
    rules: Rules,
    memory: Memory,
) -> Tree:
    """Grow a tree on the rows, each of which counts `counts[row]` times.

    Growth stops where no split could survive pruning at `rules.cp`, so the tree contains the
    pruned tree of every larger `cp` and every smaller depth.
    """
    order, work = row_order(target, memory), scratch_for(data, target, memory.notes)
    rows, size = np.empty(len(counts), np.uint32), 0
    for row in range(len(counts)):
        rows[size] = row
        size += counts[row] > 0
    room = 2 * size + 1
    splits, nodes = np.empty(room, SPLIT), np.empty(room, NODE)
    fallback, sums = np.empty(room, np.int8), np.empty((room, max(target.classes, 1)))
    levels, pending = np.empty(64, np.int64), np.empty(size + 2, np.int64)
    nodes[0]["start"], nodes[0]["end"], nodes[0]["ceiling"] = 0, size, np.inf
    nodes[0]["depth"] = nodes[0]["parent"] = pending[0] = 0
    waiting, made, used = 1, 1, 0

    while waiting:
        waiting -= 1
        at = pending[waiting]
        node, split = nodes[at], splits[at]
        own = rows[node["start"] : node["end"]]
        _summarise(target, counts, own, node, sums[at], work)
        split["column"], split["child"], split["cut"] = LEAF, 0, 0.0
        fallback[at], node["gain"], node["left"] = UNDECIDED, 0.0, LOW
        price, ceiling = rules.cp * nodes[0]["risk"], min(node["risk"], node["ceiling"])
        if node["count"] < rules.min_split or node["depth"] >= rules.max_depth or ceiling <= price:
            continue
        column, cut, gain = best_split(data, target, rules, own, node["risk"], order, work)
        if column == LEAF:
            continue

        if data.nominal[column]:
            cut, levels = float(used), with_chosen(levels, used, work)
            used += work.chosen[0] + 1
        split["column"], split["child"], split["cut"], node["gain"] = column, made, cut, gain
        undecided = mark_sides(data.nominal, data.x, split, levels, own, work.sides)
        node["left"], fallback[at] = _orient(target, own, rules, work)
        if undecided:
            if rules.surrogates:
                place_by_surrogates(
                    data, target.weights, counts, own, split["column"], node["left"],
                    rules.surrogates, work,
                )  # fmt: skip
            _settle(data, split, levels, own, fallback[at], work)

        start = node["start"]
        for side_size in _partition(own, work):
            child = nodes[made]
            child["start"], child["end"], child["parent"] = start, start + side_size, at
            child["depth"], child["ceiling"] = node["depth"] + 1, ceiling - price
            pending[waiting] = made
            start, made, waiting = start + side_size, made + 1, waiting + 1
    # Copies release the room that was set aside for a full tree.
    return Tree(
        splits[:made].copy(),
        fallback[:made].copy(),
        levels[:used].copy(),
        sums[:made].copy(),
        nodes[:made].copy(),
        rows[:size].copy(),
    )


@inner
def _summarise(
    target: TreeOutcome, counts: Floats, rows: Rows, node: Record, sums: Floats, work: Scratch
) -> None:
    """Work out a node's size, sums and risk, and lay out its rows for `tally`."""
    for slot in range(len(sums)):
        sums[slot] = 0.0
    size, total, outcome, varies = 0.0, 0.0, 0.0, False
    for i in range(len(rows)):
        row = rows[i]
        y, weight = target.y[row], target.weights[row] * counts[row]
        size += counts[row]
        total += weight
        work.entries[i, COUNT] = counts[row] if weight > 0 else 0.0
        work.entries[i, WEIGHT] = weight
        if target.classes:
            work.entries[i, SUMS], work.slots[i] = weight, SUMS + int(y)
            sums[int(y)] += weight
        else:
            work.entries[i, SUMS], work.slots[i] = weight * y, SUMS
            outcome += weight * y
            varies |= y != target.y[rows[0]]
    risk = 0.0
    if target.classes:
        commonest = 0
        for slot in range(len(sums)):
            commonest = slot if sums[slot] > sums[commonest] else commonest
        for slot in range(len(sums)):
            risk += 0.0 if slot == commonest else sums[slot]
    else:
        sums[0], mean = outcome, outcome / total
        for i in range(len(rows) if varies else 0):
            gap = target.y[rows[i]] - mean
            risk += gap * gap * work.entries[i, WEIGHT]
    node["count"], node["weight"], node["risk"] = size, total, risk


@inner
def _orient(target: TreeOutcome, rows: Rows, rules: Rules, work: Scratch) -> tuple[int, int]:
    """The side with the lower mean outcome, and the side that the majority rule picks."""
    low, high, low_sum, high_sum = 0.0, 0.0, 0.0, 0.0
    for i in range(len(rows)):
        side, weight, y = work.sides[i], work.entries[i, WEIGHT], target.y[rows[i]]
        in_low, in_high = weight * (side == LOW), weight * (side == HIGH)
        low, low_sum = low + in_low, low_sum + in_low * y
        high, high_sum = high + in_high, high_sum + in_high * y
    left = int(not low_sum / low < high_sum / high)
    if rules.majority and rules.surrogates and low != high:
        return left, int(high > low)
    return left, UNDECIDED


@inner
def _settle(
    data: RankedColumns, split: Record, levels: Ints, rows: Rows, fallback: int, work: Scratch
) -> None:
    """Apply the fallback. A level that only rows without weight have stays in the node."""
    values, nominal = data.x[split["column"]], data.nominal[split["column"]]
    for i in range(len(rows)):
        if not np.isnan(values[rows[i]]):
            work.sides[i] = side_of(values[rows[i]], nominal, split["cut"], levels)
        elif work.sides[i] == UNDECIDED:
            work.sides[i] = fallback


@inner
def _partition(rows: Rows, work: Scratch) -> tuple[int, int]:
    """Put the rows in the order low, high, undecided, and return the first two sizes."""
    spare, low, high, staying = work.spare_rows, 0, 0, 0
    for i in range(len(rows)):
        row, side = rows[i], work.sides[i]
        if side == UNDECIDED:
            staying += 1
            spare[len(rows) - staying] = row
        else:
            rows[np.uint64(low)] = spare[np.uint64(high)] = row
            low, high = low + int(side == LOW), high + int(side == HIGH)
    for i in range(len(rows) - low):
        rows[low + i] = spare[i if i < high else low + i]
    return low, high

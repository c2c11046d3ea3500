"""Surrogate splits: other columns that mimic a split, for the rows that it cannot place.

They are never stored. A tree keeps its training rows, and finds the surrogates of a node when a
missing value, an absent level or a request for importance needs them.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LEAF,
    LOW,
    SUMS,
    UNDECIDED,
    WEIGHT,
    RankedColumns,
    Record,
    Rows,
    Scratch,
    Sides,
    Tree,
    TreeOutcome,
)
from tidyval.numerics.cart.routing import side_of
from tidyval.numerics.cart.search import ROUNDING
from tidyval.numerics.cart.tally import choose_levels, cut_after, tally

_WIDTH = SUMS + UNDECIDED + 1


@inner
def _mimic(
    data: RankedColumns, column: int, rows: Rows, left: int, work: Scratch
) -> tuple[float, float, int]:
    """A column's best copy of the sides: the weight that agrees, the cut, and 1 if reversed."""
    groups = tally(data, column, rows, _WIDTH, work)
    totals, lows, highs = work.totals[0], work.groups[SUMS + LOW], work.groups[SUMS + HIGH]
    if data.nominal[column]:
        usual = left if totals[SUMS + left] > totals[SUMS + HIGH - left] else HIGH - left
        agreed, kept, wrong = 0.0, 0, 0.0
        for group in range(groups):
            low, high = lows[group], highs[group]
            if low + high > 0:
                side = usual if low == high else int(high > low)
                work.present[kept], work.members[0, kept] = work.present[group], side
                count, others = work.groups[COUNT, group], work.groups[SUMS + UNDECIDED, group]
                high_count = work.groups[WEIGHT, group] - count - others
                wrong += high_count if side == LOW else count - high_count
                agreed += max(low, high)
                kept += 1
        choose_levels(data, column, kept, work)
        # rpart passes over a factor that disagrees with the split on fewer than two rows.
        return agreed if wrong > 1 else 0.0, 0.0, 0

    placed = totals[SUMS + LOW] + totals[SUMS + HIGH]
    count, straight = 0.0, totals[SUMS + HIGH]
    agreed, last, reverse = 0.0, -1, 0
    for group in range(groups - 1):
        count += work.groups[COUNT, group]
        straight += lows[group] - highs[group]
        better = max(straight, placed - straight)
        if better > agreed * (1 + ROUNDING) and 2 <= count <= totals[COUNT] - 2:
            agreed, last, reverse = better, group, int(better > straight)
    return agreed, cut_after(data, column, last, work) if last >= 0 else 0.0, reverse


@inner
def _score_columns(
    data: RankedColumns,
    weights: Floats,
    counts: Floats,
    rows: Rows,
    primary: int,
    left: int,
    work: Scratch,
) -> None:
    """Set `work.agreement`: how much of the majority rule's error on `work.sides` each removes."""
    low, high = 0.0, 0.0
    for i in range(len(rows)):
        count = counts[rows[i]]
        weight, entry = weights[rows[i]] * count, work.entries[i]
        side = work.sides[i] if weight > 0 else UNDECIDED
        # Other rows only bound the cuts. High rows go twice into WEIGHT, which so counts them.
        if side == UNDECIDED:
            entry[COUNT], entry[WEIGHT], entry[SUMS] = 0.0, 1.0, 1.0
        else:
            entry[COUNT], entry[WEIGHT], entry[SUMS] = count, count * (1 + side), weight
        work.slots[i] = SUMS + side
        low += weight if side == LOW else 0.0
        high += weight if side == HIGH else 0.0
    for column in range(len(data.x)):
        agreed = 0.0 if column == primary else _mimic(data, column, rows, left, work)[0]
        work.agreement[column] = (agreed - max(low, high)) / min(low, high)


@inner
def _take_best(work: Scratch) -> tuple[int, float]:
    """The best column not yet taken, or `LEAF` when none beats the majority rule."""
    best, agreement = LEAF, 0.0
    for column in range(len(work.agreement)):
        if work.agreement[column] > agreement + ROUNDING:
            best, agreement = column, work.agreement[column]
    if best != LEAF:
        work.agreement[best] = 0.0
    return best, agreement


@kernel
def place_by_surrogates(
    data: RankedColumns,
    weights: Floats,
    counts: Floats,
    rows: Rows,
    primary: int,
    left: int,
    limit: int,
    x: Floats,
    new_rows: Rows,
    new_sides: Sides,
    work: Scratch,
) -> None:
    """Fill in the undecided `new_sides`, given the sides of a node's `rows` in `work.sides`."""
    _score_columns(data, weights, counts, rows, primary, left, work)
    for _ in range(limit):
        column = _take_best(work)[0]
        if column == LEAF:
            return
        _, cut, reverse = _mimic(data, column, rows, left, work)
        for i in range(len(new_rows)):
            if new_sides[i] == UNDECIDED:
                side = side_of(x[column, new_rows[i]], data.nominal[column], cut, work.chosen)
                new_sides[i] = side if side == UNDECIDED else side ^ reverse


@inner
def mark_sides(
    data: RankedColumns, x: Floats, split: Record, levels: Ints, rows: Rows, sides: Sides
) -> int:
    """Apply a split to rows, and return how many it leaves undecided."""
    values, nominal, undecided = x[split["column"]], data.nominal[split["column"]], 0
    for i in range(len(rows)):
        sides[i] = side_of(values[rows[i]], nominal, split["cut"], levels)
        undecided += sides[i] == UNDECIDED
    return undecided


@kernel
def resume(
    data: RankedColumns,
    target: TreeOutcome,
    counts: Floats,
    tree: Tree,
    limit: int,
    x: Floats,
    reached: Rows,
    work: Scratch,
) -> None:
    """Move on the rows that stopped at a split: by surrogates, and then by the fallback."""
    # The rows waiting at each node are a linked list.
    heads, links = np.full(len(tree.splits), -1), np.empty(len(reached), np.int64)
    for row in range(len(reached)):
        links[row], heads[reached[row]] = heads[reached[row]], row
    waiting, sides = np.empty(len(reached), np.uint32), np.empty(len(reached), np.int8)
    for at in range(len(tree.splits)):
        split, node = tree.splits[at], tree.nodes[at]
        if split["column"] == LEAF:
            continue
        count, row = 0, heads[at]
        while row >= 0:
            waiting[count], row = row, links[row]
            count += 1
        if mark_sides(data, x, split, tree.levels, waiting[:count], sides) and limit:
            rows = tree.rows[node["start"] : node["end"]]
            mark_sides(data, data.x, split, tree.levels, rows, work.sides)
            primary, left = split["column"], node["left"]
            place_by_surrogates(
                data, target.weights, counts, rows, primary, left, limit,
                x, waiting[:count], sides, work,
            )  # fmt: skip
        for i in range(count):
            side = tree.fallback[at] if sides[i] == UNDECIDED else sides[i]
            if side != UNDECIDED:
                row, child = waiting[i], split["child"] + side
                reached[row] = child
                links[row], heads[child] = heads[child], row


@kernel
def credit_columns(
    data: RankedColumns,
    target: TreeOutcome,
    counts: Floats,
    tree: Tree,
    kept: Rows,
    limit: int,
    work: Scratch,
) -> Floats:
    """Each column's gains at the `kept` splits, plus its share of those it is a surrogate for."""
    credit = np.zeros(len(data.x))
    for at in kept:
        split, node = tree.splits[at], tree.nodes[at]
        rows = tree.rows[node["start"] : node["end"]]
        primary, left = split["column"], node["left"]
        credit[primary] += node["gain"]
        mark_sides(data, data.x, split, tree.levels, rows, work.sides)
        _score_columns(data, target.weights, counts, rows, primary, left, work)
        for _ in range(limit):
            column, agreement = _take_best(work)
            if column == LEAF:
                break
            credit[column] += node["gain"] * agreement
    return credit

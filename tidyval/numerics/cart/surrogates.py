"""Surrogate splits: other columns that mimic a split, for the rows that it cannot place.

A tree finds them from its training rows when a missing value, an absent level or a request for
importance needs them, and before it is stored without those rows.
"""

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, instant_kernel, kernel
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LEAF,
    LOW,
    NOTE,
    SUMS,
    SURROGATE,
    UNDECIDED,
    WEIGHT,
    RankedColumns,
    Record,
    Records,
    Rows,
    Scratch,
    Sides,
    Surrogates,
    Tree,
    TreeOutcome,
)
from tidyval.numerics.cart.routing import side_of
from tidyval.numerics.cart.search import ROUNDING
from tidyval.numerics.cart.tally import choose_levels, cut_after, tally
from tidyval.numerics.cart.working import scratch_for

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
    work: Scratch,
) -> None:
    """Fill in those of `work.sides`, for a node's `rows`, that are undecided."""
    _score_columns(data, weights, counts, rows, primary, left, work)
    for _ in range(limit):
        column = _take_best(work)[0]
        if column == LEAF:
            return
        _, cut, reverse = _mimic(data, column, rows, left, work)
        for i in range(len(rows)):
            if work.sides[i] == UNDECIDED:
                side = side_of(data.x[column, rows[i]], data.nominal[column], cut, work.chosen)
                work.sides[i] = side if side == UNDECIDED else side ^ reverse


@inner
def mark_sides(
    nominal: Bools, x: Floats, split: Record, levels: Ints, rows: Rows, sides: Sides
) -> int:
    """Apply a split to rows, and return how many it leaves undecided."""
    values, is_nominal, undecided = x[split["column"]], nominal[split["column"]], 0
    for i in range(len(rows)):
        sides[i] = side_of(values[rows[i]], is_nominal, split["cut"], levels)
        undecided += sides[i] == UNDECIDED
    return undecided


@instant_kernel
def find_surrogates(
    data: RankedColumns,
    target: TreeOutcome,
    counts: Floats,
    tree: Tree,
    wanted: Bools,
    limit: int,
) -> Surrogates:
    """Up to `limit` for each node that is `wanted`, and for all nodes below those."""
    work = scratch_for(data, target, np.empty(0, NOTE))
    found, starts = np.empty(len(wanted) * limit, SURROGATE), np.zeros(len(wanted) + 1, np.int64)
    levels, count, used = np.empty(64, np.int64), 0, 0
    for at in range(len(wanted)):
        split, node = tree.splits[at], tree.nodes[at]
        wanted[at] |= wanted[node["parent"]]
        if limit and wanted[at] and split["column"] != LEAF:
            rows = tree.rows[node["start"] : node["end"]]
            mark_sides(data.nominal, data.x, split, tree.levels, rows, work.sides)
            _score_columns(data, target.weights, counts, rows, split["column"], node["left"], work)
            for _ in range(limit):
                column, agreement = _take_best(work)
                if column == LEAF:
                    break
                _, cut, reverse = _mimic(data, column, rows, node["left"], work)
                if data.nominal[column]:
                    cut, levels = float(used), with_chosen(levels, used, work)
                    used += work.chosen[0] + 1
                new = found[count]
                new["column"], new["cut"], new["reverse"] = column, cut, reverse
                new["agreement"] = agreement
                count += 1
        starts[at + 1] = count
    return Surrogates(found[:count], starts, levels[:used])


@kernel
def with_chosen(levels: Ints, used: int, work: Scratch) -> Ints:
    """Write `work.chosen` after the first `used` levels, in a longer array if need be."""
    length = work.chosen[0] + 1
    if used + length > len(levels):
        longer = np.empty(2 * (used + length), np.int64)
        for i in range(used):
            longer[i] = levels[i]
        levels = longer
    for i in range(length):
        levels[used + i] = work.chosen[i]
    return levels


@instant_kernel
def resume(
    splits: Records,
    fallback: Sides,
    levels: Ints,
    nominal: Bools,
    surrogates: Surrogates,
    limit: int,
    x: Floats,
    reached: Rows,
) -> None:
    """Move on the rows that stopped at a split: by surrogates, and then by the fallback."""
    for row in range(len(reached)):
        while splits[reached[row]]["column"] != LEAF:
            at = reached[row]
            column, start = splits[at]["column"], surrogates.starts[at]
            side = side_of(x[column, row], nominal[column], splits[at]["cut"], levels)
            for turn in range(start, min(surrogates.starts[at + 1], start + limit)):
                if side != UNDECIDED:
                    break
                other = surrogates.splits[turn]
                column = other["column"]
                side = side_of(x[column, row], nominal[column], other["cut"], surrogates.levels)
                side = side if side == UNDECIDED else side ^ other["reverse"]
            side = fallback[at] if side == UNDECIDED else side
            if side == UNDECIDED:
                break
            reached[row] = splits[at]["child"] + side

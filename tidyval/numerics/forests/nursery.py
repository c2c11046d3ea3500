"""What both kinds of forest grow in: room for a batch of trees, and working memory."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import (
    HIGH,
    LEAF,
    LOW,
    SPLIT,
    RankedColumns,
    Rows,
    Sides,
    TreeOutcome,
)
from tidyval.numerics.cart.tally import bit_count
from tidyval.numerics.forests.forest import Counts, Forest, slices
from tidyval.numerics.quicksort import STACK_SIZE, quicksort

BATCH = 50_000
"""About how many rows, summed over trees, one call of a kernel grows."""
_SMALLEST_BATCH = 4_000
_FEW_VALUES = 256


class Work(NamedTuple):
    """Working memory for one thread. `bins`, `words` and `blocks` are zero between uses.

    A tally, in `bins` or `totals`, is a count, and then the summed outcome or each class's count.
    """

    rows: Rows
    spare_rows: Rows
    spans: Ints
    """For each node, where its rows start and end."""
    counts: Floats
    amounts: Floats
    slots: Rows
    """The node's ith row adds `counts[i]` to a tally's count, and `amounts[i]` at `slots[i]`."""
    bins: Floats
    totals: Floats
    words: Ints
    blocks: Ints
    firsts: Ints
    present: Rows
    keys: Floats
    items: Rows
    stack: Ints
    candidates: Ints
    sides: Sides
    chosen: Sides
    """The side of each level of a factor: in the split being tried, and in the best so far."""


def batches(trees: int, rows: int) -> list[slice]:
    """Runs of trees for threads to share, even in a small forest.

    They do not depend on the number of threads, so neither do sums over them.
    """
    size = min(BATCH // rows, max(-(-trees // 2), _SMALLEST_BATCH // rows))
    return slices(trees, max(size, 1))


def level_counts(data: RankedColumns) -> Ints:
    """One more than the highest level that each factor has, and 0 for other columns."""
    has_levels = data.nominal & (np.diff(data.offsets) > 0)
    counts = np.zeros(len(data.x), np.int64)
    counts[has_levels] = data.distinct[data.offsets[1:][has_levels] - 1] + 1
    return counts


def work_for(data: RankedColumns, target: TreeOutcome, size: int, levels: int) -> Work:
    """For samples of `size` rows, and factors of up to `levels` levels."""
    most, width = max(size, len(target.y), levels) + 1, 1 + max(target.classes, 2)
    return Work(
        rows=np.empty(most, np.uint32),
        spare_rows=np.empty(most, np.uint32),
        spans=np.empty((2 * size + 1, 2), np.int64),
        counts=np.ones(most),
        amounts=np.empty(most),
        slots=np.ones(most, np.uint32),
        bins=np.zeros((max(int(np.diff(data.offsets).max()), levels) + 1, width)),
        totals=np.zeros((3, width)),
        words=np.zeros(most // 64 + 1, np.int64),
        blocks=np.zeros(most // 4096 + 1, np.int64),
        firsts=np.empty(most // 64 + 1, np.int64),
        present=np.empty(most + 1, np.uint32),
        keys=np.empty(most),
        items=np.empty(most, np.uint32),
        stack=np.empty(STACK_SIZE, np.int64),
        candidates=np.empty(len(data.x), np.int64),
        sides=np.empty(levels, np.int8),
        chosen=np.empty(levels, np.int8),
    )


def room_for(
    data: RankedColumns, target: TreeOutcome, trees: int, size: int, levels: int
) -> tuple[Forest, Counts]:
    """A forest with room for the largest trees that `size` rows can give, and its sample counts."""
    nodes, runs = trees * (2 * size + 1), levels + 1 if levels else 0
    check_cells(size, runs, "A tree's table of factor levels", "Pool levels with step_other().")
    forest = Forest(
        np.empty(nodes, SPLIT),
        np.empty(nodes, np.int8),
        np.empty(nodes, np.int8),
        np.empty((nodes, max(target.classes, 1))),
        np.empty(trees * size * runs, np.int64),
        np.zeros(trees + 1, np.int64),
        np.zeros(trees + 1, np.int64),
        data.nominal,
    )
    return forest, np.zeros((trees, len(target.y)), np.uint32)


def harvested(room: Forest, in_bag: Counts) -> tuple[Forest, Counts]:
    """Copies that are no larger than what was grown."""
    nodes = room.starts[-1]
    forest = room._replace(
        splits=room.splits[:nodes].view(np.uint8).copy().view(SPLIT),
        fallback=room.fallback[:nodes].copy(),
        majority=room.majority[:nodes].copy(),
        values=room.values[:nodes].copy(),
        levels=room.levels[: room.level_starts[-1]].copy(),
    )
    return forest, in_bag.astype(np.min_scalar_type(in_bag.max()))


@inner
def start_leaf(forest: Forest, node: int) -> None:
    split = forest.splits[node]
    split["column"], split["child"], split["cut"] = LEAF, 0, 0.0
    forest.fallback[node] = forest.majority[node] = LOW
    for slot in range(forest.values.shape[1]):
        forest.values[node, slot] = 0.0


@inner
def store_levels(forest: Forest, tree: int, sides: Sides) -> float:
    """Add a run of the first level and the high ones, and return the `cut` that points to it."""
    start = end = forest.level_starts[tree + 1]
    for level in range(len(sides)):
        if sides[level] == HIGH or level == 0:
            end += 1
            forest.levels[end] = 2 * level + sides[level]
    forest.levels[start], forest.level_starts[tree + 1] = end - start, end + 1
    return float(start - forest.level_starts[tree])


@inner
def choose_sides(work: Work) -> None:
    for level in range(len(work.sides)):
        work.chosen[level] = work.sides[level]


@inner
def mark(rank: int, work: Work) -> None:
    """Note a rank in a bitmap, from which `marked` reads them back in order with no sort."""
    word = np.uint64(rank >> 6)
    work.words[word] |= 1 << (rank & 63)
    work.blocks[np.uint64(rank >> 12)] |= 1 << ((rank >> 6) & 63)


@inner
def marked(work: Work, keeps_words: bool) -> int:
    """Move the marked ranks to `work.present`, and return their number.

    With `keeps_words`, it leaves each word and, in `work.firsts`, the count before it.
    """
    count = 0
    for block in range(len(work.blocks)):
        words, work.blocks[block] = work.blocks[block], 0
        while words:
            word = 64 * block + trailing_zeros(words)
            words &= words - 1
            at = np.uint64(word)
            bits, work.firsts[at] = work.words[at], count
            work.words[at] = bits if keeps_words else 0
            while bits:
                work.present[np.uint64(count)] = 64 * word + trailing_zeros(bits)
                bits &= bits - 1
                count += 1
    return count


@inner
def tally(ranks: Rows, rows: Rows, size: int, work: Work) -> int:
    """Sum the rows of each rank that occurs, in their order, and return how many ranks do.

    The ranks go to `work.present`, ascending, and their tallies to the start of `work.bins`.
    """
    bins, groups = work.bins, 0
    if size <= min(len(rows), _FEW_VALUES):
        for i in range(len(rows)):
            bins[ranks[rows[i]], 0] += work.counts[i]
            bins[ranks[rows[i]], work.slots[i]] += work.amounts[i]
        for each in range(size + 1):
            work.present[groups], is_present = each, bins[each, 0] > 0
            for slot in range(bins.shape[1]):
                amount, bins[each, slot] = bins[each, slot], 0.0
                bins[np.uint64(groups), slot] = amount
            groups += is_present
        return groups
    # Counting the marks below a rank gives its bin, so a small node touches little memory.
    own = work.spare_rows
    for i in range(len(rows)):
        own[i] = ranks[rows[i]]
    for i in range(len(rows)):
        mark(np.int64(own[i]), work)  # type: ignore[arg-type]
    groups = marked(work, True)
    for i in range(len(rows)):
        word, earlier = own[i] >> np.uint32(6), (1 << (np.int64(own[i]) & 63)) - 1
        group = np.uint64(work.firsts[word] + bit_count(work.words[word] & earlier))
        bins[group, 0] += work.counts[i]
        bins[group, work.slots[i]] += work.amounts[i]
    for i in range(groups):
        work.words[work.present[i] >> np.uint32(6)] = 0
    return groups


@inner
def sort_keys(size: int, work: Work) -> None:
    """Sort `work.keys`, and leave their earlier places in `work.items`."""
    for i in range(size):
        work.items[i] = i
    quicksort(work.keys, work.items, size, work.stack)


@inner
def purity(part: Floats, whole: Floats) -> float:
    """What both forests maximise: each side's squared sums over its count, added up."""
    inside = outside = 0.0
    for slot in range(1, len(whole)):
        rest = whole[slot] - part[slot]
        inside += part[slot] * part[slot]
        outside += rest * rest
    return float(inside / part[0] + outside / (whole[0] - part[0]))


@inner
def squares(sums: Floats) -> float:
    total = 0.0
    for slot in range(1, len(sums)):
        total += sums[slot] * sums[slot]
    return total


@inner
def clear(sums: Floats) -> None:
    for slot in range(len(sums)):
        sums[slot] = 0.0


@inner
def add(sums: Floats, more: Floats) -> None:
    for slot in range(len(sums)):
        sums[slot] += more[slot]

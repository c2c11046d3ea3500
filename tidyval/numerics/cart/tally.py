"""Summing a node's rows by the distinct values of a column, in order and without a sort."""

from collections.abc import Collection

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, instant_kernel
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LOW,
    SUMS,
    WEIGHT,
    RankedColumns,
    Rows,
    Scratch,
    State,
)

_NEXT = np.uint64(1)
_BLOCK = 64 * 64


def by_column(values: Floats) -> Floats:
    """A (rows, columns) matrix in the one layout that the kernels are compiled for."""
    x = np.ascontiguousarray(values.T, np.float64)
    return x if x.flags.writeable else x.copy()


def ranked(values: Floats, nominal: Collection[int], closed: Collection[int]) -> RankedColumns:
    """Rank a (rows, columns) matrix. `nominal` and `closed` are positions of columns."""
    x = by_column(values)
    ranks = np.empty(x.shape, np.uint32)
    distinct, offsets = np.empty(x.size), np.zeros(len(x) + 1, np.int64)
    _rank(x, x.argsort(), ranks, distinct, offsets)
    flags = np.zeros((2, len(x)), np.bool_)
    if nominal or closed:
        flags[0, list(nominal)] = flags[1, list(closed)] = True
    return RankedColumns(x, ranks, distinct[: offsets[-1]].copy(), offsets, flags[0], flags[1])


@instant_kernel
def _rank(x: Floats, order: Ints, ranks: Rows, distinct: Floats, offsets: Ints) -> None:
    for column in range(len(x)):
        start, size, last = offsets[column], 0, np.nan
        for i in range(x.shape[1]):
            row = order[column, i]
            value = x[column, row]
            if np.isnan(value):
                ranks[column, row] = size
            else:
                distinct[start + size] = value
                size += value != last
                ranks[column, row] = size - 1
                last = value
        offsets[column + 1] = start + size


@inner
def tally(data: RankedColumns, column: int, rows: Rows, width: int, work: Scratch) -> int:
    """Sum `work.entries` by value, and return how many values have weight.

    Their ranks go to `work.present`, their tallies to `work.groups`, and the sum of those to
    `work.totals[0]`. Missing values are left out.
    """
    ranks, entries, bins = data.ranks[column], work.entries, work.bins
    size = data.offsets[column + 1] - data.offsets[column]
    # A bitmap of the ranks in use spares a small node from visiting every value of the column.
    sparse = size > len(rows)
    for i in range(len(rows)):
        rank = np.int64(ranks[rows[i]])
        at = np.uint64(rank * width)
        count, weight = bins[at] + entries[i, COUNT], bins[at + _NEXT] + entries[i, WEIGHT]
        bins[at], bins[at + _NEXT] = count, weight
        bins[at + work.slots[i]] += entries[i, SUMS]
        if sparse:
            work.words[rank >> 6] |= 1 << (rank & 63)
            if size >= _BLOCK:
                work.blocks[rank >> 12] |= 1 << ((rank >> 6) & 63)
    for slot in range(width):
        bins[size * width + slot] = 0.0
    found = _marked_ranks(size, work) if sparse else size

    # The slots that every tally has move together, and values without weight drop out.
    kept, counts, weights, sums = 0, 0.0, 0.0, 0.0
    for i in range(found):
        rank = np.int64(work.present[i] if sparse else i)
        at, group = np.uint64(rank * width), np.uint64(kept)
        count, weight, first = bins[at], bins[at + _NEXT], bins[at + _NEXT + _NEXT]
        bins[at] = bins[at + _NEXT] = bins[at + _NEXT + _NEXT] = 0.0
        work.groups[COUNT, group], work.groups[WEIGHT, group] = count, weight
        work.groups[SUMS, group], work.present[group] = first, rank
        counts, weights, sums = counts + count, weights + weight, sums + first
        kept += weight > 0
    work.totals[0, COUNT], work.totals[0, WEIGHT], work.totals[0, SUMS] = counts, weights, sums
    for slot in range(SUMS + 1, width):
        sums = 0.0
        for i in range(kept):
            at = np.uint64(np.int64(work.present[i]) * width + slot)
            work.groups[slot, i] = bins[at]
            sums += bins[at]
            bins[at] = 0.0
        work.totals[0, slot] = sums
    return kept


@inner
def _marked_ranks(size: int, work: Scratch) -> int:
    """Empty the bitmap into `work.present`. `blocks` is a bitmap of the `words` in use."""
    if size < _BLOCK:
        work.blocks[0] = ~(-2 << (size >> 6))
    found = 0
    for block in range(size // _BLOCK + 1):
        used_words, work.blocks[block] = work.blocks[block], 0
        while used_words:
            word = (block << 6) + trailing_zeros(used_words)
            used_words &= used_words - 1
            bits, work.words[word] = work.words[word], 0
            # Four at a time, needed or not: a branch for each bit would be mispredicted.
            end = found + bit_count(bits)
            while True:
                for _ in range(4):
                    work.present[np.uint64(found)] = (word << 6) + trailing_zeros(bits)
                    bits &= bits - 1
                    found += 1
                if found >= end:
                    break
            found = end
    return found


@inner
def bit_count(bits: int) -> int:
    """The compiler turns this loop into one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@inner
def _value_of(data: RankedColumns, column: int, group: int, work: Scratch) -> float:
    return float(data.distinct[data.offsets[column] + work.present[group]])


@inner
def cut_after(data: RankedColumns, column: int, group: int, work: Scratch) -> float:
    """The midpoint between a group of the last tally and the next."""
    below, above = _value_of(data, column, group, work), _value_of(data, column, group + 1, work)
    return cut_between(data, column, below, above)


@inner
def cut_between(data: RankedColumns, column: int, below: float, above: float) -> float:
    middle = below / 2 + above / 2
    if not below < middle < above:
        return above
    return float(np.nextafter(middle, np.inf)) if data.closed[column] else middle


@inner
def choose_levels(data: RankedColumns, column: int, groups: int, work: Scratch) -> None:
    """Write the sides in `work.members[0]` to `work.chosen`, as a run of `Tree.levels`."""
    work.chosen[0] = groups
    for group in range(groups):
        level = int(_value_of(data, column, group, work))
        work.chosen[group + 1] = 2 * level + np.int64(work.members[0, group])


@inner
def scrambled(word: np.uint64) -> np.uint64:
    """SplitMix64's hash."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inner
def uniform(random: State) -> float:
    """A draw from [0, 1)."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    return float(np.int64(scrambled(random[0]) >> np.uint64(11)) * 2.0**-53)


@inner
def order_levels(groups: int, classes: int, work: Scratch) -> None:
    """Put a factor's groups in order of mean outcome, in which the best subset is a cut."""
    keys, order = work.keys[0], work.order
    for group in range(groups):
        keys[group] = work.groups[SUMS, group] / work.groups[WEIGHT, group]
    # Shell's sort, which needs no memory. Equal means stay in the order of their levels.
    for group in range(groups):
        order[group] = group
    gap = groups
    while gap > 1:
        gap = gap // 3 + 1
        for start in range(gap, groups):
            moving, place = order[start], start
            while place >= gap:
                ahead = order[place - gap]
                if keys[ahead] < keys[moving] or (keys[ahead] == keys[moving] and ahead < moving):
                    break
                order[place] = ahead
                place -= gap
            order[place] = moving
    for slot in range(SUMS + max(classes, 1)):
        for place in range(groups):
            keys[place] = work.groups[slot, order[place]]
        for place in range(groups):
            work.groups[slot, place] = keys[place]


@inner
def cut_levels(groups: int, last: int, work: Scratch) -> None:
    for place in range(groups):
        work.members[0, work.order[place]] = LOW if place <= last else HIGH

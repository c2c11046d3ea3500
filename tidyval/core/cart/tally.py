"""Summing a node's rows by the distinct values of a column, in order and without a sort."""

from collections.abc import Collection
from typing import cast

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.arrays import Floats, Function, Ints, kernel
from tidyval.core.cart.layout import COUNT, SUMS, WEIGHT, Columns, Rows, Scratch, State


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing.

    Reference counts are off: they are atomic, and would cost more than a small node's work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(_nrt=False, error_model="numpy", **options)(function))


def by_column(values: Floats) -> Floats:
    """A (rows, columns) matrix in the one layout that the kernels are compiled for."""
    return np.require(values.T, np.float64, ["C", "W"])


def ranked(values: Floats, nominal: Collection[int], closed: Collection[int]) -> Columns:
    """Rank a (rows, columns) matrix. `nominal` and `closed` are positions of columns."""
    x = by_column(values)
    ranks = np.empty(x.shape, np.uint32)
    distinct, offsets = np.empty(x.size), np.zeros(len(x) + 1, np.int64)
    _rank(x, np.argsort(x, axis=1), ranks, distinct, offsets)
    flags = np.zeros((2, len(x)), np.bool_)
    flags[0, list(nominal)] = flags[1, list(closed)] = True
    return Columns(x, ranks, distinct[: offsets[-1]].copy(), offsets, flags[0], flags[1])


@kernel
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
def tally(data: Columns, column: int, rows: Rows, width: int, work: Scratch) -> int:
    """Sum `work.entries` by value, and return how many values have weight.

    Their ranks go to `work.present`, their tallies to `work.groups`, and the sum of those to
    `work.totals[0]`. Missing values are left out.
    """
    ranks, entries, bins, present = data.ranks[column], work.entries, work.bins, work.present
    size = data.offsets[column + 1] - data.offsets[column]
    # A bitmap of the ranks in use spares a small node from visiting every value of the column.
    sparse = size > 2 * len(rows)
    for i in range(len(rows)):
        rank = ranks[rows[i]]
        at = rank * width
        bins[np.uint64(at + COUNT)] += entries[i, COUNT]
        bins[np.uint64(at + WEIGHT)] += entries[i, WEIGHT]
        bins[np.uint64(at + work.slots[i])] += entries[i, SUMS]
        if sparse:
            work.words[rank >> 6] |= 1 << (rank & 63)
            work.blocks[rank >> 12] |= 1 << ((rank >> 6) & 63)
    for slot in range(width):
        bins[size * width + slot] = 0.0

    found = 0
    if sparse:
        for block in range((size >> 12) + 1):
            used_words, work.blocks[block] = work.blocks[block], 0
            while used_words:
                word = (block << 6) + trailing_zeros(used_words)
                used_words &= used_words - 1
                bits, work.words[word] = work.words[word], 0
                while bits:
                    rank = (word << 6) + trailing_zeros(bits)
                    bits &= bits - 1
                    present[np.uint64(found)] = rank
                    found += bins[np.uint64(rank * width + WEIGHT)] > 0
    else:
        for rank in range(size):
            present[np.uint64(found)] = rank
            found += bins[np.uint64(rank * width + WEIGHT)] > 0

    for slot in range(width):
        total = 0.0
        for group in range(found):
            place = np.uint64(present[group] * width + slot)
            work.groups[slot, group] = bins[place]
            total += bins[place]
            bins[place] = 0.0
        work.totals[0, slot] = total
    return found


@inner
def value_of(data: Columns, column: int, group: int, work: Scratch) -> float:
    return float(data.distinct[data.offsets[column] + work.present[group]])


@inner
def cut_after(data: Columns, column: int, group: int, work: Scratch) -> float:
    """The midpoint between a group of the last tally and the next."""
    below, above = value_of(data, column, group, work), value_of(data, column, group + 1, work)
    middle = below / 2 + above / 2
    if not below < middle < above:
        return above
    return float(np.nextafter(middle, np.inf)) if data.closed[column] else middle


@inner
def choose_levels(data: Columns, column: int, groups: int, work: Scratch) -> None:
    """Write the sides in `work.members[0]` to `work.chosen`, as a run of `Tree.levels`."""
    work.chosen[0] = groups
    for group in range(groups):
        level = int(value_of(data, column, group, work))
        work.chosen[group + 1] = 2 * level + work.members[0, group]


@inner
def uniform(random: State) -> float:
    """A draw from [0, 1), by SplitMix64. Each tree seeds its own, so threads change nothing."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    word = random[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((word ^ (word >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53)

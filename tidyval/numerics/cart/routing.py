"""Sending rows down a tree."""

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, instant_kernel
from tidyval.numerics.cart.layout import LEAF, UNDECIDED, Records, Rows, Sides

BLOCK = 256


@inner
def side_of(value: float, nominal: bool, cut: float, levels: Ints) -> int:
    """The side that a split gives a value: undecided if it is missing, or a level not seen."""
    if np.isnan(value):
        return UNDECIDED
    if not nominal:
        return int(value >= cut)
    level, at = int(value), int(cut) + 1
    span = levels[at - 1]
    while span > 1:
        half = span >> 1
        at += half if levels[at + half] >> 1 <= level else 0
        span -= half
    return int(levels[at] & 1) if levels[at] >> 1 == level else UNDECIDED


@instant_kernel
def descend(splits: Records, fallback: Sides, levels: Ints, nominal: Bools, x: Floats) -> Rows:
    """The node at which each row stops: a leaf, or a split whose fallback is undecided."""
    rows, reached = np.empty(x.shape[1], np.uint32), np.empty(x.shape[1], np.uint32)
    for row in range(len(rows)):
        rows[row] = row
    descend_rows(splits, fallback, levels, nominal, x, rows, reached, np.empty(BLOCK, np.uint32))
    return reached


@instant_kernel
def descend_plainly(splits: Records, levels: Ints, nominal: Bools, x: Floats) -> tuple[Rows, int]:
    """`descend` with no fallback, and the number of rows that stop short of a leaf."""
    reached, short = (
        descend(splits, np.full(len(splits), UNDECIDED, np.int8), levels, nominal, x),
        0,
    )
    for row in range(len(reached)):
        short += splits[reached[row]]["column"] != LEAF
    return reached, short


@inner
def descend_rows(
    splits: Records,
    fallback: Sides,
    levels: Ints,
    nominal: Bools,
    x: Floats,
    rows: Rows,
    reached: Rows,
    moving: Rows,
) -> None:
    """Like `descend`, for some of the rows. `moving` is room for a block of them."""
    for row in rows:
        reached[row] = 0
    if splits[0]["column"] == LEAF:
        return
    # A block of rows moves one level at a time, so that the processor overlaps their look-ups.
    for start in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - start)
        for i in range(count):
            moving[i] = rows[start + i]
        while count:
            kept = 0
            for i in range(count):
                row = moving[i]
                split = splits[reached[row]]
                column = np.uint32(split["column"])
                side = side_of(x[column, row], nominal[column], split["cut"], levels)
                if side == UNDECIDED:
                    side = fallback[reached[row]]
                    if side == UNDECIDED:
                        continue
                child = np.uint32(split["child"] + side)
                reached[row] = child
                moving[np.uint64(kept)] = row
                kept += splits[child]["column"] != LEAF
            count = kept

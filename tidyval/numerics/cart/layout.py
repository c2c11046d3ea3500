"""The arrays that the tree kernels share. This module does not load numba."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints

Rows = NDArray[np.uint32]
Sides = NDArray[np.int8]
Records = NDArray[Any]
Record = Any
State = NDArray[np.uint64]

LOW, HIGH, UNDECIDED = range(3)
"""The side of a split that a row takes. `LOW` has the values under the cut."""
LEAF = -1
MOST_TREES = 1_000_000

SPLIT = np.dtype([("cut", "f8"), ("column", "i4"), ("child", "i4")], align=True)
"""`child` is the low child, and the high one follows it. A factor's `cut` points into `levels`."""
NODE = np.dtype(
    [(name, "f8") for name in ("count", "weight", "risk", "gain", "ceiling")]
    + [(name, "i4") for name in ("start", "end", "depth", "parent", "left")],
    align=True,
)
"""`start` and `end` mark a node's rows. `left` is the side with the lower mean outcome."""
SURROGATE = np.dtype(
    [("cut", "f8"), ("agreement", "f8"), ("column", "i4"), ("reverse", "i4")], align=True
)
"""`agreement` is the share of the majority rule's error that it removes."""
NOTE = np.dtype([("key", "u8"), ("gain", "f8"), ("column", "i4"), ("min_leaf", "i4")], align=True)
"""The result of an earlier search on the rows that hash to `key`."""

COUNT, WEIGHT, SUMS = range(3)
"""A tally: rows, their weight, and then the weighted outcome or the weight of each class."""


class RankedColumns(NamedTuple):
    """Predictors, ranked once so that no node has to sort. The first axis is the column.

    `distinct[offsets[j] + rank]` is a value of column j; a missing value ranks after all of
    them. In a `closed` column, a value equal to a midpoint goes to the low side.
    """

    x: Floats
    ranks: Rows
    distinct: Floats
    offsets: Ints
    nominal: Bools
    closed: Bools


class TreeOutcome(NamedTuple):
    """The outcome, as numbers or class codes. `classes` is 0 for regression."""

    y: Floats
    weights: Floats
    classes: int


class Rules(NamedTuple):
    """How a tree grows. The defaults are rpart's."""

    min_split: int = 20
    min_leaf: int = 7
    max_depth: int = 30
    cp: float = 0.01
    entropy: bool = False
    exhaustive_levels: int = 30
    """With 3 or more classes, the subsets of more levels than this are sampled."""
    surrogates: int = 5
    majority: bool = True
    """Whether a row that no surrogate places follows the majority, or stays in the node.

    With no surrogates at all, as in rpart, this holds in prediction only.
    """


class Tree(NamedTuple):
    """A grown tree, in which parents come before their children.

    A factor split is a run in `levels`: its length, then 2 * level + side for each level that
    the node saw, ascending. `fallback` is the side for any other value.
    """

    splits: Records
    fallback: Sides
    levels: Ints
    sums: Floats
    nodes: Records
    rows: Rows


class Surrogates(NamedTuple):
    """Those of node i, the best first, are `splits[starts[i] : starts[i + 1]]`."""

    splits: Records
    starts: Ints
    levels: Ints


class RowOrder(NamedTuple):
    """The rows as rpart was given them, and the place of each in a column once that is sorted.

    Row r stands in `sample` at `slots[starts[r] : starts[r + 1]]`. The rest is working memory.
    """

    sample: Rows
    starts: Ints
    slots: Rows
    places: Rows
    is_placed: Bools
    is_factor: Bools
    priors: Floats
    is_exact: bool
    """Whether every sum is a whole number, so that the order is of no account."""
    keys: Floats
    items: Rows
    stack: Ints


class Scratch(NamedTuple):
    """Working memory for one thread. `bins`, `words` and `blocks` are zero between uses."""

    entries: Floats
    slots: Rows
    sides: Sides
    spare_rows: Rows
    bins: Floats
    words: Ints
    blocks: Ints
    present: Rows
    groups: Floats
    totals: Floats
    keys: Floats
    order: Ints
    members: Sides
    chosen: Ints
    agreement: Floats
    random: State
    notes: Records


class Memory(NamedTuple):
    """What trees on one `sample` of the rows find out and share: see `RowOrder` and `NOTE`.

    They must have the same data and criterion, and to share notes the same weights.
    """

    sample: Ints
    is_factor: Bools
    places: Rows
    is_placed: Bools
    notes: Records


def blank_memory(data: RankedColumns, sample: Ints | None = None, notes: bool = False) -> Memory:
    """For all the rows, or a sample with repeats. Columns are sorted when a tie needs them."""
    columns, rows = data.x.shape
    sample = np.arange(rows) if sample is None else sample
    return Memory(
        sample,
        data.nominal | data.closed,
        np.zeros((columns, len(sample)), np.uint32),
        np.zeros(columns, np.bool_),
        np.zeros(min(4 * rows, 2**16) if notes else 0, NOTE),
    )

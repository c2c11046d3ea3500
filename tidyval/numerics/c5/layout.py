"""The arrays that C5.0's kernels read and write.

C5.0 keeps most numbers in single precision, which settles its near ties. Here they are doubles
that `single` has rounded.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner

LEAF = -1
NO_BRANCH = -1
COLUMN, FIRST, BRANCHES, SIDES, CLASS = range(5)
EMPTY = 0.05
"""A branch with less weight than this counts as having no rows."""
TINY = 1e-4
LOG_2 = 0.69314718055994530942


class Cases(NamedTuple):
    """The training rows. `x`, `ranks` and `distinct` have a row for each predictor.

    A missing value has the rank -1, and a level its own number. `levels` is 0 for a numeric
    predictor. `groupings[p, k]` is the bits that it takes to name one way to put p levels in k
    groups, and `whole_bits[n]` is n log2(n).
    """

    x: Floats
    ranks: NDArray[np.int32]
    distinct: Floats
    levels: Ints
    ordered: Bools
    has_gaps: Bools
    y: Ints
    groupings: Floats
    whole_bits: Floats


class Limits(NamedTuple):
    """`least` is minCases, and `leaves` the leaves allowed for each unit of weight, or 0.

    `caution` goes from 0 to 1 as data grow, and moves the bar for a gain from the mean gain to the
    cost of naming a predictor. `deviate` is the squared normal deviate of the `confidence`.
    """

    least: float
    leaves: float
    caution: float
    confidence: float
    deviate: float


class Tree(NamedTuple):
    """A node's branches are consecutive from its FIRST; `counts` has its weight in each class.

    A numeric test sends values up to its cut to the first branch. A factor's test has each level's
    branch in `sides`, from the place SIDES on, which is -1 for other nodes.
    """

    nodes: Ints
    cuts: Floats
    sides: Ints
    counts: Floats


class Scratch(NamedTuple):
    """`found` has each predictor's gain, split information, number of branches and cut."""

    keys: Ints
    buckets: Ints
    tally: Floats
    sums: Floats
    losses: Floats
    groups: Ints
    best_groups: Ints
    found: Floats


def scratch_for(cases: Cases, classes: int) -> Scratch:
    (width, rows), levels = cases.x.shape, max(int(cases.levels.max()), 1)
    return Scratch(
        np.empty((2, rows), np.int64),
        np.empty(257, np.int64),
        np.empty((levels + 3, classes)),
        np.empty((2, levels)),
        np.empty((levels, levels)),
        np.empty((2, levels), np.int64),
        np.empty((width, levels), np.int64),
        np.empty((width, 4)),
    )


@inner
def single(value: float) -> float:
    return np.float64(np.float32(value))


@inner
def log2(value: float) -> float:
    return math.log(value) / LOG_2 if value > 0 else 0.0


@inner
def branch_of(tree: Tree, node: int, value: float) -> int:
    """The branch for a value that is not missing."""
    start = tree.nodes[node, SIDES]
    return int(value > tree.cuts[node]) if start < 0 else tree.sides[start + int(value)]

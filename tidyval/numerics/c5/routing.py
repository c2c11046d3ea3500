"""Sending rows down a tree. One with no value for a test is shared among its branches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.numerics.c5.layout import (
    BRANCHES,
    COLUMN,
    FIRST,
    LEAF,
    NO_BRANCH,
    SIDES,
    TINY,
    Tree,
    branch_of,
    single,
)


class Reached(NamedTuple):
    """For each row, the class `shares` and the weight of its leaves, each leaf by its part."""

    shares: Floats
    weights: Floats


@kernel
def _route(
    tree: Tree, sizes: Floats, x: Floats, least: float, out: Reached, read: Bools, stack: Floats
) -> None:
    nodes = tree.nodes
    for row in range(x.shape[1]):
        node, part, depth = 0, 1.0, 0
        while True:
            column, first, onward = nodes[node, COLUMN], nodes[node, FIRST], LEAF
            if column != LEAF and np.isnan(x[column, row]):
                for child in range(first + nodes[node, BRANCHES] - 1, first - 1, -1):
                    if sizes[child] > TINY:
                        stack[depth, 0] = child
                        stack[depth, 1] = single(single(part * sizes[child]) / sizes[node])
                        depth += 1
            elif column == LEAF or nodes[node, SIDES] >= 0 or part >= least:
                if column != LEAF:
                    if len(read):
                        read[column, row] = True
                    branch = branch_of(tree, node, x[column, row])
                    if branch != NO_BRANCH and sizes[first + branch] >= TINY:
                        onward = first + branch
                if onward == LEAF:
                    out.weights[row] += part * sizes[node]
                    for label in range(tree.counts.shape[1]):
                        out.shares[row, label] += part * tree.counts[node, label] / sizes[node]
            if onward != LEAF:
                node = onward
            elif depth:
                depth -= 1
                node, part = int(stack[depth, 0]), stack[depth, 1]
            else:
                break


def node_weights(counts: Floats) -> Floats:
    return counts.astype(np.float32).cumsum(axis=1)[:, -1].astype(np.float64)


def reach(tree: Tree, x: Floats, least: float, read: Bools | None = None) -> Reached:
    """`x` has a row for each predictor, as has `read`, which marks the values that were tested.

    A part of a row below `least` is lost at a numeric test. An empty leaf stands for its parent.
    """
    out = Reached(np.zeros((x.shape[1], tree.counts.shape[1])), np.zeros(x.shape[1]))
    read = np.zeros((0, 0), np.bool_) if read is None else read
    _route(tree, node_weights(tree.counts), x, least, out, read, np.empty((len(tree.nodes), 2)))
    return out


def winners(scores: NDArray[np.floating], favourite: int) -> Ints:
    """The class with the highest score. Ties go to the `favourite`, or else to the first."""
    best = scores.argmax(axis=1)
    return np.where(scores[:, favourite] == scores[np.arange(len(best)), best], favourite, best)

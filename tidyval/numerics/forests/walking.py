"""Sending rows down the trees of a forest. Matrices are (columns, rows)."""

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.numerics.cart.layout import Rows
from tidyval.numerics.cart.routing import BLOCK, descend_rows
from tidyval.numerics.forests.forest import Forest


@inner
def walk(forest: Forest, tree: int, x: Floats, rows: Rows, reached: Rows, moving: Rows) -> None:
    """Set `reached[row]` to the leaf of each of the rows."""
    start = forest.starts[tree]
    levels = forest.levels[forest.level_starts[tree] :]
    splits, fallback = forest.splits[start:], forest.fallback[start:]
    descend_rows(splits, fallback, levels, forest.nominal, x, rows, reached, moving)


@kernel
def mean_values(forest: Forest, x: Floats, unseen: Bools) -> Floats:
    size, width = x.shape[1], forest.values.shape[1]
    total, trees = np.zeros((size, width)), np.zeros(size)
    rows, reached = np.empty(size, np.uint32), np.empty(size, np.uint32)
    moving = np.empty(BLOCK, np.uint32)
    for tree in range(len(forest.starts) - 1):
        count = 0
        for row in range(size):
            rows[count] = row
            count += len(unseen) == 0 or unseen[tree, row]
        walk(forest, tree, x, rows[:count], reached, moving)
        start = forest.starts[tree]
        for i in range(count):
            own = rows[i]
            trees[own] += 1
            for slot in range(width):
                total[own, slot] += forest.values[np.uint64(start + reached[own]), slot]
    for row in range(size):
        for slot in range(width):
            total[row, slot] /= trees[row]
    return total


@kernel
def all_leaves(forest: Forest, x: Floats) -> Rows:
    reached = np.empty((len(forest.starts) - 1, x.shape[1]), np.uint32)
    rows, moving = np.empty(x.shape[1], np.uint32), np.empty(BLOCK, np.uint32)
    for row in range(len(rows)):
        rows[row] = row
    for tree in range(len(reached)):
        walk(forest, tree, x, rows, reached[tree], moving)
    return reached


@kernel
def shuffled_losses(
    forest: Forest, tree: int, x: Floats, y: Floats, columns: Ints, orders: Rows
) -> Floats:
    """Each row's squared error, with each of the columns in turn put in its row of `orders`.

    The error is that of the outcome, or of the true class's share. `x` is left as it was.
    """
    size, start = len(y), forest.starts[tree]
    losses, kept = np.empty((len(columns), size)), np.empty(size)
    rows, reached = np.empty(size, np.uint32), np.empty(size, np.uint32)
    moving = np.empty(BLOCK, np.uint32)
    for turn in range(len(columns)):
        column = columns[turn]
        for i in range(size):
            rows[i], kept[i] = i, x[column, i]
        for i in range(size):
            x[column, i] = kept[orders[turn, i]]
        walk(forest, tree, x, rows, reached, moving)
        for i in range(size):
            x[column, i] = kept[i]
            if forest.values.shape[1] > 1:
                losses[turn, i] = (1 - forest.values[start + reached[i], int(y[i])]) ** 2
            else:
                losses[turn, i] = (forest.values[start + reached[i], 0] - y[i]) ** 2
    return losses

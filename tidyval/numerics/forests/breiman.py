"""randomForest's forests (Breiman 2001). They draw from R's stream, so trees grow in turn."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.numerics.cart.layout import RankedColumns, Rows, TreeOutcome
from tidyval.numerics.forests.breiman_classes import Classes, Poll, grow_classification_trees
from tidyval.numerics.forests.breiman_nodes import commonest
from tidyval.numerics.forests.breiman_numbers import grow_regression_trees
from tidyval.numerics.forests.forest import Counts, Forest, slices
from tidyval.numerics.forests.nursery import BATCH, harvested, room_for, work_for
from tidyval.numerics.forests.settings import BreimanRules
from tidyval.numerics.forests.walking import shuffled_losses
from tidyval.numerics.quicksort import STACK_SIZE, quicksort
from tidyval.numerics.sums import precise_mean
from tidyval.random.kernels import uniform
from tidyval.random.stream import Stream


class Grown(NamedTuple):
    forest: Forest
    in_bag: Counts
    gains: Floats
    """Each column's mean fall in impurity."""
    rises: Floats
    """By tree, column and class (with all rows last), the rise in out-of-bag error when the column
    is shuffled. It has no trees unless that was asked for."""
    poll: Poll
    """In regression it is blank."""


def grow_forest(
    data: RankedColumns,
    target: TreeOutcome,
    levels: Ints,
    rules: BreimanRules,
    trees: int,
    permutes: bool,
    stream: Stream,
) -> Grown:
    """`levels` has the number of levels of each unordered factor, and 0 for other columns."""
    (columns, rows), width, most_levels = data.x.shape, target.classes, int(levels.max())
    work, gains = work_for(data, target, rules.size, most_levels), np.zeros(columns)
    rises = np.zeros((trees if permutes else 0, columns, width + 1))
    judged, wrong = np.zeros((2, trees, width), np.int64)
    poll = Poll(np.zeros((rows, width)), np.full(rows, -1), judged, wrong)
    centre = 0.0 if width else float(precise_mean(target.y, rows))
    y, classes = target.y - centre, _classes(data, target, levels) if width else None
    parts = []
    # The shuffles of one tree are drawn before the next tree is.
    for batch in slices(trees, 1 if permutes else max(BATCH // rows, 1)):
        room, in_bag = room_for(data, target, batch.stop - batch.start, rules.size, most_levels)
        if classes is None:
            stream.draw(grow_regression_trees, data, y, levels, rules, room, in_bag, gains, work)
        else:
            own = poll._replace(judged=judged[batch], wrong=wrong[batch])
            grower = grow_classification_trees
            stream.draw(grower, data, classes, rules, room, in_bag, gains, own, work)
        parts.append(harvested(room, in_bag))
        if permutes:
            _permute(*parts[-1], data.x, y, rises[batch.start], stream)
    forests, counts = zip(*parts, strict=True)
    forest = Forest.joined(forests)
    forest.values[:] += centre
    return Grown(forest, np.concatenate(counts), gains / trees, rises, poll)


def _classes(data: RankedColumns, target: TreeOutcome, levels: Ints) -> Classes:
    codes = target.y.astype(np.uint32)
    sizes = np.bincount(codes, minlength=target.classes)
    return Classes(codes, sizes / len(codes) * len(codes) / sizes, levels, *_sorted_rows(data.x))


@kernel
def _sorted_rows(x: Floats) -> tuple[Rows, Rows]:
    orders, places = np.empty(x.shape, np.uint32), np.empty(x.shape, np.uint32)
    keys, stack = np.empty(x.shape[1]), np.empty(STACK_SIZE, np.int64)
    for column in range(len(x)):
        for row in range(len(keys)):
            keys[row], orders[column, row] = x[column, row], row
        quicksort(keys, orders[column], len(keys), stack)
        for place in range(len(keys)):
            places[column, orders[column, place]] = place
    return orders, places


def _permute(
    tree: Forest, in_bag: Counts, x: Floats, y: Floats, rises: Floats, stream: Stream
) -> None:
    unseen, columns = np.flatnonzero(in_bag[0] == 0), np.flatnonzero(tree.columns_used(0))
    if not (len(unseen) and len(columns)):
        return
    orders, y = stream.draw(_shuffles, len(columns), len(unseen)), y[unseen]
    losses = shuffled_losses(tree, 0, x.take(unseen, axis=1), y, np.append(0, columns), orders)
    is_member = y[:, None] == np.arange(rises.shape[1])
    is_member[:, -1] = True
    rises[columns] = (losses[1:] - losses[0]) @ is_member / is_member.sum(axis=0).clip(1)


@kernel
def _shuffles(state: Ints, count: int, size: int) -> Rows:
    """The rows in order, and then `count` shuffles of that."""
    orders = np.empty((count + 1, size), np.uint32)
    for turn in range(count + 1):
        for i in range(size):
            orders[turn, i] = i
        for last in range(size - 1 if turn else -1, -1, -1):
            other = int((last + 1) * uniform(state))
            orders[turn, last], orders[turn, other] = orders[turn, other], orders[turn, last]
    return orders


@kernel
def winners(state: Ints, shares: Floats) -> Ints:
    """The class with the largest share in each row. Every row draws, tied or not."""
    classes = np.empty(len(shares), np.int64)
    for row in range(len(shares)):
        classes[row] = commonest(shares[row], state)
    return classes

"""One classification tree of randomForest, and the out-of-bag vote that follows it."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.numerics.cart.layout import HIGH, LEAF, LOW, RankedColumns, Rows
from tidyval.numerics.cart.routing import BLOCK
from tidyval.numerics.forests.breiman_nodes import (
    commonest,
    contest,
    draw_column,
    draw_rows,
    keep_order,
)
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.numerics.forests.nursery import (
    Work,
    add,
    choose_sides,
    clear,
    mark,
    marked,
    purity,
    sort_keys,
    squares,
    start_leaf,
    store_levels,
)
from tidyval.numerics.forests.settings import BreimanRules
from tidyval.numerics.forests.walking import walk
from tidyval.random.kernels import uniform

_NODE, _PART, _REST = range(3)
_MOST_LEVELS_TRIED_IN_FULL, _DRAWN_SUBSETS = 10, 512
_MOST_ATTEMPTS = 31


class Classes(NamedTuple):
    """The training rows, beyond their predictors."""

    codes: Rows
    weights: Floats
    """Of each class: 1, but for rounding, which settles ties."""
    levels: Ints
    """How many each factor has, and 0 for other columns."""
    orders: Rows
    """For each column, the rows as quicksort orders them."""
    places: Rows
    """The inverse of `orders`."""


class Poll(NamedTuple):
    """The out-of-bag votes so far, each row's winner (-1 before its first vote), and for each tree
    of the batch and each class, how many rows had a winner and how many a wrong one."""

    votes: Floats
    winners: Ints
    judged: Ints
    wrong: Ints


@kernel
def grow_classification_trees(
    state: Ints,
    data: RankedColumns,
    classes: Classes,
    rules: BreimanRules,
    forest: Forest,
    in_bag: Counts,
    gains: Floats,
    poll: Poll,
    work: Work,
) -> None:
    """Fill the forest, and add each column's fall in the Gini index to `gains`."""
    size = len(classes.codes)
    weights, reached, moving = np.empty(size), np.empty(size, np.uint32), np.empty(BLOCK, np.uint32)
    for tree in range(len(in_bag)):
        counts = in_bag[tree]
        # A sample of one class is drawn again, and a tree that is only a root is grown again.
        for _ in range(_MOST_ATTEMPTS):
            for _ in range(_MOST_ATTEMPTS):
                draw_rows(rules, state, counts, work)
                if _weigh_sample(classes, rules.size, weights, work):
                    break
            _grow_tree(state, data, classes, weights, rules, forest, tree, gains, work)
            if forest.starts[tree + 1] > forest.starts[tree] + 1:
                break
        unseen = 0
        for row in range(size):
            work.rows[unseen] = row
            unseen += counts[row] == 0
        walk(forest, tree, data.x, work.rows[:unseen], reached, moving)
        _count_votes(state, classes, forest, tree, work.rows[:unseen], reached, poll)


@inner
def _weigh_sample(classes: Classes, size: int, weights: Floats, work: Work) -> bool:
    """Sum the weight of each row and of each class, and say whether there are several classes."""
    whole, varies = work.totals[_NODE], False
    clear(weights)
    clear(whole)
    for row in work.rows[:size]:
        code = classes.codes[row]
        weights[row] += classes.weights[code]
        whole[1 + code] += classes.weights[code]
        varies |= code != classes.codes[work.rows[0]]
    return varies


@inner
def _count_votes(
    state: Ints, classes: Classes, forest: Forest, tree: int, rows: Rows, reached: Rows, poll: Poll
) -> None:
    for row in rows:
        add(poll.votes[row], forest.values[forest.starts[tree] + reached[row]])
        poll.winners[row] = 0
    for each in range(len(poll.winners)):
        if poll.winners[each] >= 0:
            code = classes.codes[each]
            poll.winners[each] = commonest(poll.votes[each], state)
            poll.judged[tree, code] += 1
            poll.wrong[tree, code] += poll.winners[each] != code


@inner
def _grow_tree(
    state: Ints,
    data: RankedColumns,
    classes: Classes,
    weights: Floats,
    rules: BreimanRules,
    forest: Forest,
    tree: int,
    gains: Floats,
    work: Work,
) -> None:
    first, whole, size = forest.starts[tree], work.totals[_NODE], 0
    for row in range(len(weights)):
        work.rows[size] = row
        size += weights[row] > 0
    forest.level_starts[tree + 1] = forest.level_starts[tree]
    work.spans[0, 0], work.spans[0, 1] = 0, size
    at, made = -1, 1
    while at + 1 < made:
        at += 1
        node, start, end = first + at, work.spans[at, 0], work.spans[at, 1]
        rows = work.rows[start:end]
        start_leaf(forest, node)
        if at:
            clear(whole)
            for each in rows:
                whole[1 + classes.codes[each]] += weights[each]
        whole[0], present = 0.0, 0
        for code in range(len(classes.weights)):
            forest.values[node, code] = whole[1 + code]
            whole[0] += whole[1 + code]
            present += whole[1 + code] > 0
        if (at and (len(rows) <= rules.node_size or present == 1)) or made + 2 > rules.most_nodes:
            continue

        column, best, low = LEAF, -1.0, 0
        for turn in range(rules.mtry):
            tried = draw_column(turn, state, work)
            if classes.levels[tried]:
                score = _best_subset(state, data, classes, weights, tried, rows, best, work)
                column, best = tried if score > best else column, score
            else:
                best, count = _best_cut(state, data, classes, weights, tried, rows, best, work)
                if count:
                    column, low = tried, count
        if column == LEAF:
            continue

        gains[column] += max(best - squares(whole) / whole[0], 0.0)
        split, x = forest.splits[node], data.x[column]
        split["column"], split["child"] = column, made
        if classes.levels[column]:
            split["cut"] = store_levels(forest, tree, work.chosen[: classes.levels[column]])
            for i in range(len(rows)):
                work.items[i] = work.chosen[int(x[rows[i]])]
            low = keep_order(rows, work.items, work)
        else:
            _sort_rows(classes, column, rows, rows, work)
            below, above = x[rows[low - 1]], x[rows[low]]
            split["cut"] = np.nextafter((below + above) / 2, np.inf)
        work.spans[made, 0], work.spans[made, 1] = start, start + low
        work.spans[made + 1, 0], work.spans[made + 1, 1] = start + low, end
        made += 2
    forest.starts[tree + 1] = first + made
    for node in range(first, first + made):
        is_leaf = forest.splits[node]["column"] == LEAF
        winner = commonest(forest.values[node], state) if is_leaf else -1
        for code in range(len(classes.weights)):
            forest.values[node, code] = code == winner


@inner
def _sort_rows(classes: Classes, column: int, rows: Rows, out: Rows, work: Work) -> None:
    places, order = classes.places[column], classes.orders[column]
    for row in rows:
        mark(np.int64(places[row]), work)  # type: ignore[arg-type]
    for i in range(marked(work, False)):
        out[i] = order[work.present[i]]


@inner
def _best_cut(
    state: Ints,
    data: RankedColumns,
    classes: Classes,
    weights: Floats,
    column: int,
    rows: Rows,
    best: float,
    work: Work,
) -> tuple[float, int]:
    """The best score so far, and how many rows go low if a cut of this column holds it."""
    whole, part, rest = work.totals[_NODE], work.totals[_PART], work.totals[_REST]
    ranks, ordered = data.ranks[column], work.items
    _sort_rows(classes, column, rows, ordered, work)
    for slot in range(len(whole)):
        part[slot], rest[slot] = 0.0, whole[slot]
    low, high, low_squares, high_squares = 0.0, whole[0], 0.0, squares(whole)
    count, entrants = 0, 1
    for i in range(len(rows) - 1):
        row = ordered[i]
        weight, own = weights[row], np.uint64(1 + classes.codes[row])
        low_squares += weight * (2 * part[own] + weight)
        high_squares += weight * (weight - 2 * rest[own])
        low, high = low + weight, high - weight
        part[own] += weight
        rest[own] -= weight
        score = low_squares / low + high_squares / high
        if (score >= best) & (ranks[row] < ranks[ordered[i + 1]]):
            wins, entrants = contest(score, best, entrants, state)
            best, count = score, i + 1 if wins else count
    return best, count


@inner
def _best_subset(
    state: Ints,
    data: RankedColumns,
    classes: Classes,
    weights: Floats,
    column: int,
    rows: Rows,
    best: float,
    work: Work,
) -> float:
    """The best score so far. If a set of this factor's levels raises it, its sides are chosen."""
    levels, bins, present = classes.levels[column], work.bins, 0
    for row in rows:
        bins[int(data.x[column, row]), 1 + classes.codes[row]] += weights[row]
    for level in range(levels):
        for slot in range(1, bins.shape[1]):
            bins[level, 0] += bins[level, slot]
        present += bins[level, 0] > 0
    if present > 1 and levels > _MOST_LEVELS_TRIED_IN_FULL and len(classes.weights) == 2:
        best = _best_by_share(levels, best, work)
    elif present > 1:
        best = _best_by_trial(state, levels, best, work)
    for level in range(levels):
        clear(bins[level])
    return best


@inner
def _best_by_trial(state: Ints, levels: int, best: float, work: Work) -> float:
    """Try every set of levels, or with many levels, sets drawn at random."""
    whole, part = work.totals[_NODE], work.totals[_PART]
    in_full, absent = levels <= _MOST_LEVELS_TRIED_IN_FULL, 0
    for level in range(levels if in_full else 0):
        absent |= (work.bins[level, 0] == 0) << level
    for subset in range(1, 1 << (levels - 1) if in_full else _DRAWN_SUBSETS + 1):
        # The same set without its absent levels came earlier.
        if subset & absent:
            continue
        clear(part)
        for level in range(levels):
            is_low = subset >> level & 1 == 1 if in_full else uniform(state) > 0.5
            work.sides[level] = LOW if is_low else HIGH
            if is_low:
                add(part, work.bins[level])
        part[0] = 0.0
        for slot in range(1, len(part)):
            part[0] += part[slot]
        if 0 < part[0] < whole[0] - 1e-5 and purity(part, whole) > best:
            best = purity(part, whole)
            choose_sides(work)
    return best


@inner
def _best_by_share(levels: int, best: float, work: Work) -> float:
    """With two classes, try the cuts among the levels in order of the first one's share."""
    part, rest, bins = work.totals[_PART], work.totals[_REST], work.bins
    for level in range(levels):
        work.keys[level] = bins[level, 1] / bins[level, 0] if bins[level, 0] else 0.0
    sort_keys(levels, work)
    for slot in range(len(part)):
        part[slot], rest[slot] = 0.0, work.totals[_NODE, slot]
    for place in range(levels - 1):
        for slot in range(len(part)):
            part[slot] += bins[work.items[place], slot]
            rest[slot] -= bins[work.items[place], slot]
        if work.keys[place] < work.keys[place + 1] and min(part[0], rest[0]) > 1e-5:
            score = squares(part) / part[0] + squares(rest) / rest[0]
            if score > best:
                best = score
                for other in range(levels):
                    work.chosen[work.items[other]] = LOW if other <= place else HIGH
    return best

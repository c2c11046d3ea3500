"""ranger's forests (Wright and Ziegler 2017). Each tree has a generator of its own."""

from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.core.threads import run_parts
from tidyval.numerics.cart.layout import HIGH, LEAF, LOW, RankedColumns, Rows, TreeOutcome
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.numerics.forests.nursery import (
    Work,
    batches,
    clear,
    harvested,
    level_counts,
    room_for,
    squares,
    start_leaf,
    store_levels,
    work_for,
)
from tidyval.numerics.forests.ranger_search import NODE, Extras, best_split
from tidyval.numerics.forests.settings import RangerRules
from tidyval.numerics.forests.walking import shuffled_losses
from tidyval.random.cpp import (
    GENERATOR_SIZE,
    Generator,
    below,
    copy_generator,
    real,
    seed_generator,
    shuffle,
)

# Drawing a row again and again is given up after this many draws for each row of the sample.
_PATIENCE = 1000


class Shared(NamedTuple):
    """What the trees of a forest have in common, besides data and rules."""

    cumulative: Floats
    """The running share of the case weights; empty if there are none."""
    factors: Floats
    """What each column's score is multiplied by, until some tree has split on it."""
    is_used: Bools
    class_order: Ints
    """The classes in order of their first rows."""


class Grown(NamedTuple):
    forest: Forest
    in_bag: Counts
    gains: Floats
    """Each column's mean fall in impurity."""
    seeds: Ints
    generators: Generator
    """Each tree's, as its growth left it."""


def grow_forest(
    data: RankedColumns,
    target: TreeOutcome,
    rules: RangerRules,
    *,
    trees: int,
    seed: int,
    weights: Floats | None,
    factors: Floats,
    threads: int,
) -> Grown:
    """Tree i, from 1, is seeded with i times `seed`. `weights` are chances of being drawn."""
    cumulative = np.empty(0) if weights is None else (weights / weights.cumsum()[-1]).cumsum()
    firsts = np.unique(target.y, return_index=True)[1] if rules.votes else np.empty(0, np.int64)
    shared = Shared(cumulative, factors, factors == 1, target.y[np.sort(firsts)].astype(np.int64))
    seeds = np.arange(1, trees + 1) * seed % 2**32
    generators = np.empty((trees, GENERATOR_SIZE), np.uint64)
    levels = int(level_counts(data).max())
    is_usual = rules.replace and weights is None and not (rules.random_splits or data.nominal.any())
    extras: Extras = None if is_usual and not np.isnan(data.x).any() else True

    def plant(batch: slice) -> tuple[Forest, Counts, Floats]:
        room, in_bag = room_for(data, target, len(seeds[batch]), rules.size, levels)
        work = work_for(data, target, rules.size, levels)
        gains = _grow_trees(
            data, target, rules, shared, seeds[batch], generators[batch], room, in_bag, work, extras
        )
        return *harvested(room, in_bag), gains

    # With penalties, each tree depends on the columns that earlier ones used.
    threads = threads if shared.is_used.all() else 1
    parts = run_parts(plant, batches(trees, len(target.y)), threads)
    forests, counts, gains = zip(*parts, strict=True)
    mean_gains = np.sum(gains, axis=0) / trees
    return Grown(Forest.joined(forests), np.concatenate(counts), mean_gains, seeds, generators)


@kernel
def _grow_trees(
    data: RankedColumns,
    target: TreeOutcome,
    rules: RangerRules,
    shared: Shared,
    seeds: Ints,
    generators: Generator,
    forest: Forest,
    in_bag: Counts,
    work: Work,
    extras: Extras,
) -> Floats:
    gains, penalties = np.zeros(len(data.x)), np.ones(len(data.x))
    spare = np.empty(GENERATOR_SIZE, np.uint64)
    for tree in range(len(seeds)):
        seed_generator(generators[tree], seeds[tree], rules.libcxx)
        _draw_rows(rules, shared.cumulative, generators[tree], spare, in_bag[tree], work, extras)
        _grow_tree(
            data, target, rules, shared, generators[tree], spare, forest, tree, in_bag[tree],
            gains, penalties, work, extras,
        )  # fmt: skip
    return gains


@inner
def _draw_rows(
    rules: RangerRules,
    cumulative: Floats,
    generator: Generator,
    spare: Generator,
    counts: Counts,
    work: Work,
    extras: Extras,
) -> None:
    rows, size = work.rows, len(counts)
    if extras is not None and not rules.replace and not len(cumulative):
        _shuffled_rows(generator, spare, rows[:size])
        for i in range(rules.size):
            counts[rows[i]] = 1
        return
    drawn, tries = 0, 0
    while drawn < rules.size:
        if extras is not None and len(cumulative):
            point, row, span = real(generator), 0, size
            while span > 1:
                half = span >> 1
                row += half if cumulative[row + half - 1] < point else 0
                span -= half
            tries += 1
            # Weights of very different sizes would keep ranger drawing for ever.
            while tries > _PATIENCE * rules.size and counts[row]:
                row = (row + 1) % size
        else:
            row = below(generator, size)
        if rules.replace or not counts[row]:
            rows[drawn] = row
            counts[row] += 1
            drawn += 1


@inner
def _shuffled_rows(generator: Generator, spare: Generator, rows: Rows) -> None:
    """ranger shuffles with a copy of the generator, so the tree reuses those draws."""
    for row in range(len(rows)):
        rows[row] = row
    copy_generator(generator, spare)
    shuffle(spare, rows)


@inner
def _grow_tree(
    data: RankedColumns,
    target: TreeOutcome,
    rules: RangerRules,
    shared: Shared,
    generator: Generator,
    spare: Generator,
    forest: Forest,
    tree: int,
    counts: Counts,
    gains: Floats,
    penalties: Floats,
    work: Work,
    extras: Extras,
) -> None:
    size = rules.size
    if not rules.regression:
        # Counts add up exactly in any order, so each row need appear only once.
        size = 0
        for row in range(len(counts)):
            work.rows[size] = row
            size += counts[row] > 0
    first, whole = forest.starts[tree], work.totals[NODE]
    forest.level_starts[tree + 1] = forest.level_starts[tree]
    work.spans[0, 0], work.spans[0, 1] = 0, size
    at, made, depth, deepest_start = -1, 1, 0, 0
    while at + 1 < made:
        at += 1
        node, start, end = first + at, work.spans[at, 0], work.spans[at, 1]
        rows = work.rows[start:end]
        start_leaf(forest, node)
        _draw_columns(rules.mtry, generator, work)
        varies = _summarise(target, counts, rows, work)
        column, cut, score, missing_side = LEAF, 0.0, 0.0, LOW
        is_too_deep = at >= deepest_start and 0 < rules.max_depth <= depth
        is_large = whole[0] > rules.min_node_size and whole[0] >= 2 * rules.min_bucket
        if varies and is_large and not is_too_deep:
            for turn in range(rules.mtry):
                tried = work.candidates[turn]
                penalty = 1.0 if shared.is_used[tried] else shared.factors[tried]
                penalties[tried] = penalty ** (depth + 1.0) if rules.penalise_depth else penalty
            column, cut, score, missing_side = best_split(
                data, rows, rules, penalties, generator, work, extras
            )
        if column == LEAF:
            _fill_leaf(forest.values[node], whole, rules, shared.class_order, generator, spare)
            continue

        own_penalty = penalties[column] if rules.votes or rules.regression else 1.0
        gains[column] += score - squares(whole) / whole[0] * own_penalty
        if not shared.is_used[column]:
            shared.is_used[column] = True
        split, is_nominal = forest.splits[node], data.nominal[column]
        split["column"], split["child"] = column, made
        split["cut"] = (
            store_levels(forest, tree, work.chosen) if is_nominal else np.nextafter(cut, np.inf)
        )
        missing_side = LOW if is_nominal else missing_side
        low, high_count, saw_missing = _partition(
            data.x[column], is_nominal, cut, missing_side, rows, work
        )
        if saw_missing:
            forest.fallback[node] = forest.majority[node] = missing_side
        elif not is_nominal and 2 * high_count > whole[0]:
            forest.majority[node] = HIGH
        work.spans[made, 0], work.spans[made, 1] = start, start + low
        work.spans[made + 1, 0], work.spans[made + 1, 1] = start + low, end
        if at >= deepest_start:
            deepest_start, depth = made, depth + 1
        made += 2
    forest.starts[tree + 1] = first + made


@inner
def _draw_columns(mtry: int, generator: Generator, work: Work) -> None:
    """Put a node's columns first in `work.candidates`. Leaves draw them too."""
    candidates = work.candidates
    columns = len(candidates)
    if mtry < columns // 10:
        drawn = 0
        while drawn < mtry:
            candidates[drawn], is_new = below(generator, columns), True
            for earlier in range(drawn):
                is_new &= candidates[earlier] != candidates[drawn]
            drawn += is_new
        return
    for column in range(columns):
        candidates[column] = column
    for turn in range(mtry):
        other = min(int(turn + real(generator) * (columns - turn)), columns - 1)
        candidates[turn], candidates[other] = candidates[other], candidates[turn]


@inner
def _summarise(target: TreeOutcome, counts: Counts, rows: Rows, work: Work) -> bool:
    """Tally the node, lay out its rows for the search, and say whether their outcomes differ."""
    whole, varies, total, first = work.totals[NODE], False, 0.0, target.y[rows[0]]
    clear(whole)
    for i in range(len(rows)):
        y = target.y[rows[i]]
        varies |= y != first
        if target.classes:
            count, slot = float(counts[rows[i]]), np.uint32(1 + y)
            work.counts[i], work.amounts[i], work.slots[i] = count, count, slot
            whole[slot] += count
            total += count
        else:
            work.amounts[i] = y
            total += y
    if target.classes:
        whole[0] = total
    else:
        whole[0], whole[1] = len(rows), total
    return varies


@inner
def _fill_leaf(
    values: Floats,
    whole: Floats,
    rules: RangerRules,
    class_order: Ints,
    generator: Generator,
    spare: Generator,
) -> None:
    if not rules.votes:
        for slot in range(len(values)):
            values[slot] = whole[1 + slot] / whole[0]
        return
    most, tied, turn = 0.0, 0, 0
    for code in class_order:
        tied = 1 if whole[1 + code] > most else tied + (whole[1 + code] == most)
        most = max(most, whole[1 + code])
    if tied > 1:
        copy_generator(generator, spare)
        turn = below(spare, tied)
    for code in class_order:
        if whole[1 + code] == most:
            values[code] = turn == 0
            turn -= 1


@inner
def _partition(
    x: Floats, is_nominal: bool, cut: float, missing_side: int, rows: Rows, work: Work
) -> tuple[int, float, bool]:
    """Swap the rows that go high to the end, as ranger does, since that orders the later sums.

    It returns how many are low, the count of the others, and whether any value was missing.
    """
    sides, high_count, saw_missing = work.spare_rows, 0.0, False
    for i in range(len(rows)):
        value = x[rows[i]]
        side = int(value > cut)
        if np.isnan(value):
            side, saw_missing = missing_side, True
        elif is_nominal:
            side = int(work.chosen[int(value)])
        sides[i] = side
        high_count += side * work.counts[i]
    low, end = np.uint64(0), np.uint64(len(rows))
    row, is_high, one = rows[0], sides[0], np.uint64(1)
    for _ in range(len(rows) - 1):
        # The row in hand goes to one end, and the next is taken from beside it.
        source = end - one if is_high else low + one
        following, following_is_high = rows[source], sides[source]
        rows[end - one if is_high else low] = row
        low, end = low + one - is_high, end - is_high
        row, is_high = following, following_is_high
    rows[low] = row
    return int(low) + 1 - int(is_high), high_count, saw_missing


def permutation_rises(
    grown: Grown, data: RankedColumns, target: TreeOutcome, rules: RangerRules, weighted: bool
) -> Floats:
    """For each tree and column, the rise in out-of-bag error when the column is shuffled."""
    forest, rises = grown.forest, np.zeros((grown.forest.trees, len(data.x)))
    shuffled = forest
    if not rules.mends_shuffles:
        is_cut = ~forest.nominal[forest.splits["column"]]
        shuffled = forest._replace(fallback=is_cut.astype(np.int8))
    for tree, generator in enumerate(grown.generators):
        unseen: Ints | Rows = np.flatnonzero(grown.in_bag[tree] == 0)
        if not (rules.replace or weighted):
            unseen = _first_shuffle(grown.seeds[tree], rules.libcxx, len(target.y))[rules.size :]
        if not len(unseen):
            rises[tree] = np.nan
            continue
        # ranger shuffles the first column for every tree, used or not.
        is_used = forest.columns_used(tree)
        is_used[0] = True
        columns, x, y = np.flatnonzero(is_used), data.x.take(unseen, axis=1), target.y[unseen]
        orders = _successive_shuffles(generator, len(columns), len(unseen))
        before = shuffled_losses(forest, tree, x, y, columns[:1], orders[:1])
        after = shuffled_losses(shuffled, tree, x, y, columns, orders[1:])
        rises[tree, columns] = (after - before).sum(axis=1) / len(unseen)
    return rises


@kernel
def _first_shuffle(seed: int, libcxx: bool, size: int) -> Rows:
    generator, rows = np.empty(GENERATOR_SIZE, np.uint64), np.empty(size, np.uint32)
    seed_generator(generator, seed, libcxx)
    _shuffled_rows(generator, generator, rows)
    return rows


@kernel
def _successive_shuffles(generator: Generator, count: int, size: int) -> Rows:
    """The rows in order, and then after each of `count` shuffles."""
    orders = np.empty((count + 1, size), np.uint32)
    for turn in range(count + 1):
        for i in range(size):
            orders[turn, i] = orders[turn - 1, i] if turn else i
        if turn:
            shuffle(generator, orders[turn])
    return orders


@kernel
def first_draw(seed: int, libcxx: bool, n: int) -> int:
    """The first whole number below n from a new generator."""
    generator = np.empty(GENERATOR_SIZE, np.uint64)
    seed_generator(generator, seed, libcxx)
    return below(generator, n)

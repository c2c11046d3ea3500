"""The search for a node's best split."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LEAF,
    SUMS,
    WEIGHT,
    RankedColumns,
    RowOrder,
    Rows,
    Rules,
    Scratch,
    TreeOutcome,
)
from tidyval.numerics.cart.tally import (
    choose_levels,
    cut_after,
    cut_between,
    cut_levels,
    order_levels,
    scrambled,
    tally,
    uniform,
)
from tidyval.numerics.cart.ties import (
    arrange,
    impurity_of,
    rounded_class_cut,
    rounded_class_subset,
    rounded_cut,
    rounded_subset,
    squared_error,
    usable,
)

ROUNDING = 1e-10
"""Gains closer than this, relative to their size, differ by rounding alone."""
_NEAR = 1 - 1e-7
"""Gains within this share of the best are worked out again, as rpart rounds them."""
_SAMPLED_SUBSETS = 2048


@inner
def best_split(
    data: RankedColumns,
    target: TreeOutcome,
    rules: Rules,
    rows: Rows,
    risk: float,
    order: RowOrder,
    work: Scratch,
) -> tuple[int, float, float]:
    """The column, cut and gain of the best split. A factor's sides are left in `work.chosen`."""
    key, hint = np.uint64(0), LEAF
    if len(work.notes):
        for row in rows:
            key += scrambled(np.uint64(row + 1))
        note = work.notes[key % np.uint64(len(work.notes))]
        if note["key"] == key and note["min_leaf"] <= rules.min_leaf:
            hint = note["column"]
    # Larger leaves only rule splits out: if the noted column does as well as before, it still wins.
    while True:
        column, cut, gain = _search(data, target, rules, rows, risk, hint, order, work)
        if not len(work.notes):
            return column, cut, gain
        note = work.notes[key % np.uint64(len(work.notes))]
        if hint == LEAF:
            note["key"], note["min_leaf"] = key, min(rules.min_leaf, len(rows))
            note["column"], note["gain"] = column, gain
        if hint == LEAF or gain == note["gain"]:
            return column, cut, gain
        hint = LEAF


@inner
def _search(
    data: RankedColumns,
    target: TreeOutcome,
    rules: Rules,
    rows: Rows,
    risk: float,
    only: int,
    order: RowOrder,
    work: Scratch,
) -> tuple[int, float, float]:
    classes, gains = target.classes, work.agreement
    first, stop = (0, len(data.x)) if only == LEAF else (only, only + 1)
    best_column, best_cut, best_gain, runner_up = LEAF, 0.0, ROUNDING * risk, 0.0
    for column in range(first, stop):
        groups, gains[column] = tally(data, column, rows, SUMS + max(classes, 1), work), 0.0
        if groups < 2:
            continue
        nominal, last = data.nominal[column], 0
        if nominal and classes > 2:
            gain, second = _best_subset(groups, classes, rules, work)
        else:
            if nominal:
                order_levels(groups, classes, work)
            if classes:
                gain, last, second = _best_class_cut(groups - 1, classes, rules, work)
            else:
                gain, last, second = _best_numeric_cut(groups - 1, best_gain, rules, work)
            if nominal:
                cut_levels(groups, last, work)
        gains[column], runner_up = gain, max(runner_up, second, min(gain, best_gain))
        if gain > best_gain * (1.0 if classes else 1 + ROUNDING):
            best_column, best_gain = column, gain
            if nominal:
                choose_levels(data, column, groups, work)
            else:
                best_cut = cut_after(data, column, last, work)
    if best_column == LEAF or runner_up < best_gain * _NEAR or order.is_exact:
        return best_column, best_cut, best_gain

    error, best_share, priors = 1.0, 0.0, order.priors
    if not classes:
        error = squared_error(target, order.items[: arrange(data, 0, rows, order)])
    for column in range(first, stop):
        if gains[column] < best_gain * _NEAR:
            continue
        if data.nominal[column]:
            groups = tally(data, column, rows, SUMS + max(classes, 1), work)
            if classes > 2 and groups > rules.exhaustive_levels:
                continue
        x, ranks = data.x[column], data.ranks[column]
        ordered = order.items[: arrange(data, column, rows, order)]
        ordered = ordered[: usable(x, target, ordered)]
        if data.nominal[column] and classes:
            size = data.offsets[column + 1] - data.offsets[column]
            gain = rounded_class_subset(ranks, size, target, ordered, groups, rules, priors, work)
        elif data.nominal[column]:
            gain = rounded_subset(ranks, target, ordered, groups, rules, work)
        elif classes:
            gain, last = rounded_class_cut(x, target, ordered, rules, priors, work)
        else:
            gain, last = rounded_cut(x, target, ordered, rules.min_leaf)
        if gain / error > best_share:
            best_column, best_share = column, gain / error
            if data.nominal[column]:
                choose_levels(data, column, groups, work)
            else:
                best_cut = cut_between(data, column, x[ordered[last]], x[ordered[last + 1]])
    return best_column, best_cut, gains[best_column]


@inner
def _best_numeric_cut(
    stop: int, rival: float, rules: Rules, work: Scratch
) -> tuple[float, int, float]:
    """The largest fall in squared error, the last low group, and the next largest fall.

    Those that are short of `rival` count as 0.
    """
    groups, totals = work.groups, work.totals[0]
    mean = totals[SUMS] / totals[WEIGHT]
    most = totals[COUNT] - rules.min_leaf
    count, low, high, excess = 0.0, 0.0, totals[WEIGHT], 0.0
    best, second, last, bar = 0.0, 0.0, 0, rival * _NEAR / totals[WEIGHT]
    for group in range(stop):
        weight = groups[WEIGHT, group]
        count += groups[COUNT, group]
        low += weight
        high -= weight
        excess += groups[SUMS, group] - mean * weight
        # Most cuts are ruled out with no division.
        if excess * excess > bar * low * high:
            gain = excess * excess / low + excess * excess / high
            gain = gain if (count >= rules.min_leaf) & (count <= most) & (high > 0) else 0.0
            second = max(second, min(gain, best))
            best, last = max(gain, best), group if gain > best else last
    return best, last, second


@inner
def _best_class_cut(
    stop: int, classes: int, rules: Rules, work: Scratch
) -> tuple[float, int, float]:
    """The largest fall in impurity, the last group on the low side, and a fall that is near it.

    A cheap form of the Gini index picks the few cuts on which the impurity is then worked out.
    """
    groups, totals, scores, high_squares = work.groups, work.totals[0], work.keys[0], work.keys[1]
    for slot in range(SUMS, SUMS + classes):
        low, kept = 0.0, slot > SUMS
        for group in range(stop):
            low += groups[slot, group]
            groups[slot, group] = low
            high = totals[slot] - low
            scores[group] = low * low + (scores[group] if kept else 0.0)
            high_squares[group] = high * high + (high_squares[group] if kept else 0.0)
    most = totals[COUNT] - rules.min_leaf
    count, low, top = 0.0, 0.0, 0.0
    for group in range(stop):
        count += groups[COUNT, group]
        low += groups[WEIGHT, group]
        groups[WEIGHT, group] = low
        high = totals[WEIGHT] - low
        score = scores[group] / low + high_squares[group] / high
        allowed = (count >= rules.min_leaf) & (count <= most) & (high > 0)
        scores[group] = score if allowed else 0.0
        top = max(top, scores[group])

    whole = _whole_impurity(classes, rules, work)
    least, second, last = whole, whole, 0
    bar = 0.0 if rules.entropy else top * (1 - ROUNDING)
    for group in range(stop):
        if scores[group] > bar:
            for slot in range(WEIGHT, SUMS + classes):
                work.totals[1, slot] = groups[slot, group]
            impurity = _split_impurity(classes, rules, work)
            second = min(second, max(impurity, least))
            if impurity < least:
                least, last = impurity, group
    return whole - least, last, whole - second


@inner
def _best_subset(groups: int, classes: int, rules: Rules, work: Scratch) -> tuple[float, float]:
    """Try subsets of levels, moving one level at each step: all of them, by a Gray code."""
    totals, low, sides = work.totals[0], work.totals[1], work.members[1]
    for slot in range(SUMS + classes):
        low[slot] = 0.0
    for group in range(groups):
        sides[group] = HIGH
    whole = least = second = _whole_impurity(classes, rules, work)
    exhaustive = groups <= rules.exhaustive_levels
    for step in range(1, 1 << (groups - 1) if exhaustive else _SAMPLED_SUBSETS):
        moved = trailing_zeros(step) if exhaustive else int(uniform(work.random) * groups)
        sign = 1.0 if sides[moved] == HIGH else -1.0
        sides[moved] = HIGH - sides[moved]
        for slot in range(SUMS + classes):
            low[slot] += sign * work.groups[slot, moved]
        if rules.min_leaf <= low[COUNT] <= totals[COUNT] - rules.min_leaf:
            impurity = _split_impurity(classes, rules, work)
            second = min(second, max(impurity, least))
            if impurity < least:
                least = impurity
                for group in range(groups):
                    work.members[0, group] = sides[group]
    return whole - least, whole - second


@inner
def _whole_impurity(classes: int, rules: Rules, work: Scratch) -> float:
    weight, impurity = work.totals[0, WEIGHT], 0.0
    for slot in range(SUMS, SUMS + classes):
        impurity += weight * impurity_of(work.totals[0, slot] / weight, rules)
    return impurity


@inner
def _split_impurity(classes: int, rules: Rules, work: Scratch) -> float:
    """The impurity of both sides, when the low one has the tally `work.totals[1]`."""
    totals, low = work.totals[0], work.totals[1]
    high_weight, impurity = totals[WEIGHT] - low[WEIGHT], 0.0
    for slot in range(SUMS, SUMS + classes):
        impurity += low[WEIGHT] * impurity_of(low[slot] / low[WEIGHT], rules)
        impurity += high_weight * impurity_of((totals[slot] - low[slot]) / high_weight, rules)
    return impurity

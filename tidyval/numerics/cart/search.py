"""The search for a node's best split."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LEAF,
    LOW,
    SUMS,
    WEIGHT,
    RankedColumns,
    Rows,
    Rules,
    Scratch,
)
from tidyval.numerics.cart.tally import (
    choose_levels,
    cut_after,
    scrambled,
    tally,
    uniform,
    value_of,
)

ROUNDING = 1e-10
"""Gains closer than this, relative to their size, differ by rounding alone."""
_SAMPLED_SUBSETS = 2048


@inner
def best_split(
    data: RankedColumns, classes: int, rules: Rules, rows: Rows, risk: float, work: Scratch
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
        column, cut, gain = _search(data, classes, rules, rows, risk, hint, work)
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
    classes: int,
    rules: Rules,
    rows: Rows,
    risk: float,
    only: int,
    work: Scratch,
) -> tuple[int, float, float]:
    columns = len(data.x)
    best_column, best_cut, best_gain, best_untied = LEAF, 0.0, ROUNDING * risk, True
    for turn in range((rules.tried or columns) if only == LEAF else 1):
        column = turn if only == LEAF else only
        if rules.tried:
            drawn = turn + int(uniform(work.random) * (columns - turn))
            column = work.candidates[drawn]
            work.candidates[drawn], work.candidates[turn] = work.candidates[turn], column
        groups = tally(data, column, rows, SUMS + max(classes, 1), work)
        if groups < 2:
            continue
        nominal, cut, last = data.nominal[column], 0.0, 0
        if nominal and classes > 2 and not rules.random_cuts:
            gain = _best_subset(groups, classes, rules, work)
        else:
            first, stop = 0, groups - 1
            if nominal:
                _order_levels(groups, classes, rules, work)
            if rules.random_cuts:
                first, cut = _random_cut(data, column, groups, work)
                stop = first + 1
            if classes:
                gain, last = _best_class_cut(first, stop, classes, rules, work)
            else:
                gain, last = _best_numeric_cut(first, stop, best_gain, rules, work)
            if nominal:
                for place in range(groups):
                    work.members[0, work.order[place]] = LOW if place <= last else HIGH

        # Between equal splits rpart follows its rounding. That is ours too, except when it adds
        # up rows of equal value in an order of its own; then the first column wins.
        untied = classes > 0 or (groups == len(rows) and not nominal)
        margin = 1.0 if untied and best_untied else 1 + ROUNDING
        scale = 1.0 if classes else risk
        if gain / scale > best_gain / scale * margin:
            best_column, best_gain, best_untied = column, gain, untied
            if nominal:
                choose_levels(data, column, groups, work)
            else:
                best_cut = cut if rules.random_cuts else cut_after(data, column, last, work)
    return best_column, best_cut, best_gain


@inner
def _best_numeric_cut(
    first: int, stop: int, rival: float, rules: Rules, work: Scratch
) -> tuple[float, int]:
    """The largest fall in squared error, unless it is short of `rival`, and the last low group."""
    groups, totals = work.groups, work.totals[0]
    mean = totals[SUMS] / totals[WEIGHT]
    most = totals[COUNT] - rules.min_leaf
    count, low, high, excess = 0.0, 0.0, totals[WEIGHT], 0.0
    best, last, bar = 0.0, 0, rival * (1 - ROUNDING) / totals[WEIGHT]
    for group in range(stop):
        weight = groups[WEIGHT, group]
        count += groups[COUNT, group]
        low += weight
        high -= weight
        excess += groups[SUMS, group] - mean * weight
        # Most cuts are ruled out with no division.
        if excess * excess > bar * low * high:
            gain = excess * excess / low + excess * excess / high
            allowed = (group >= first) & (count >= rules.min_leaf) & (count <= most) & (high > 0)
            better = allowed & (gain > best)
            best, last = gain if better else best, group if better else last
    return best, last


@inner
def _best_class_cut(
    first: int, stop: int, classes: int, rules: Rules, work: Scratch
) -> tuple[float, int]:
    """The largest fall in impurity, and the last group on the low side.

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
        allowed = (group >= first) & (count >= rules.min_leaf) & (count <= most) & (high > 0)
        scores[group] = score if allowed else 0.0
        top = max(top, scores[group])

    whole = _whole_impurity(classes, rules, work)
    least, last = whole, 0
    bar = 0.0 if rules.entropy else top * (1 - ROUNDING)
    for group in range(stop):
        if scores[group] > bar:
            for slot in range(WEIGHT, SUMS + classes):
                work.totals[1, slot] = groups[slot, group]
            impurity = _split_impurity(classes, rules, work)
            if impurity < least:
                least, last = impurity, group
    return whole - least, last


@inner
def _best_subset(groups: int, classes: int, rules: Rules, work: Scratch) -> float:
    """Try subsets of levels, moving one level at each step: all of them, by a Gray code."""
    totals, low, sides = work.totals[0], work.totals[1], work.members[1]
    for slot in range(SUMS + classes):
        low[slot] = 0.0
    for group in range(groups):
        sides[group] = HIGH
    whole = least = _whole_impurity(classes, rules, work)
    exhaustive = groups <= rules.exhaustive_levels
    for step in range(1, 1 << (groups - 1) if exhaustive else _SAMPLED_SUBSETS):
        moved = trailing_zeros(step) if exhaustive else int(uniform(work.random) * groups)
        sign = 1.0 if sides[moved] == HIGH else -1.0
        sides[moved] = HIGH - sides[moved]
        for slot in range(SUMS + classes):
            low[slot] += sign * work.groups[slot, moved]
        if rules.min_leaf <= low[COUNT] <= totals[COUNT] - rules.min_leaf:
            impurity = _split_impurity(classes, rules, work)
            if impurity < least:
                least = impurity
                for group in range(groups):
                    work.members[0, group] = sides[group]
    return whole - least


@inner
def _impurity(share: float, rules: Rules) -> float:
    if rules.entropy:
        return float(-share * np.log(share)) if share > 0 else 0.0
    return share * (1 - share)


@inner
def _whole_impurity(classes: int, rules: Rules, work: Scratch) -> float:
    weight, impurity = work.totals[0, WEIGHT], 0.0
    for slot in range(SUMS, SUMS + classes):
        impurity += weight * _impurity(work.totals[0, slot] / weight, rules)
    return impurity


@inner
def _split_impurity(classes: int, rules: Rules, work: Scratch) -> float:
    """The impurity of both sides, when the low one has the tally `work.totals[1]`."""
    totals, low = work.totals[0], work.totals[1]
    high_weight, impurity = totals[WEIGHT] - low[WEIGHT], 0.0
    for slot in range(SUMS, SUMS + classes):
        impurity += low[WEIGHT] * _impurity(low[slot] / low[WEIGHT], rules)
        impurity += high_weight * _impurity((totals[slot] - low[slot]) / high_weight, rules)
    return impurity


@inner
def _order_levels(groups: int, classes: int, rules: Rules, work: Scratch) -> None:
    """Put a factor's groups in order of mean outcome, in which the best subset is a cut."""
    keys, order = work.keys[0], work.order
    for group in range(groups):
        mean = work.groups[SUMS, group] / work.groups[WEIGHT, group]
        keys[group] = uniform(work.random) if rules.random_cuts else mean
    # Shell's sort, which needs no memory. Equal means stay in the order of their levels.
    for group in range(groups):
        order[group] = group
    gap = groups
    while gap > 1:
        gap = gap // 3 + 1
        for start in range(gap, groups):
            moving, place = order[start], start
            while place >= gap:
                ahead = order[place - gap]
                if keys[ahead] < keys[moving] or (keys[ahead] == keys[moving] and ahead < moving):
                    break
                order[place] = ahead
                place -= gap
            order[place] = moving
    for slot in range(SUMS + max(classes, 1)):
        for place in range(groups):
            keys[place] = work.groups[slot, order[place]]
        for place in range(groups):
            work.groups[slot, place] = keys[place]


@inner
def _random_cut(data: RankedColumns, column: int, groups: int, work: Scratch) -> tuple[int, float]:
    """A cut drawn evenly over the node's range, and the last group under it."""
    share = uniform(work.random)
    if data.nominal[column]:
        return int(share * (groups - 1)), 0.0
    lowest, highest = value_of(data, column, 0, work), value_of(data, column, groups - 1, work)
    cut = lowest * (1 - share) + highest * share
    if not lowest < cut <= highest:
        cut = highest
    last = 0
    while value_of(data, column, last + 1, work) < cut:
        last += 1
    return last, cut

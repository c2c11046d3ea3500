"""Gains as rpart rounds them, which is how it chooses between splits that are equally good.

It adds rows one at a time, in the order that one unstable sort of each column left them.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import (
    COUNT,
    HIGH,
    LOW,
    SUMS,
    WEIGHT,
    RankedColumns,
    RowOrder,
    Rows,
    Rules,
    Scratch,
    TreeOutcome,
)
from tidyval.numerics.cart.tally import cut_levels, order_levels

_SHORT = 11


@inner
def _sort(keys: Floats, items: Rows, size: int, stack: Ints) -> None:
    """Hoare's quicksort about a median of three, with insertion for short runs."""
    stack[0], stack[1], waiting = 0, size - 1, 2
    while waiting:
        waiting -= 2
        first, last = stack[waiting], stack[waiting + 1]
        if last - first < _SHORT:
            for start in range(first + 1, last + 1):
                key, item, at = keys[start], items[start], start
                while at > first and keys[at - 1] > key:
                    keys[at], items[at] = keys[at - 1], items[at - 1]
                    at -= 1
                keys[at], items[at] = key, item
            continue
        a, b, c = keys[first], keys[(first + last) // 2], keys[last]
        pivot, up, down = max(min(a, b), min(max(a, b), c)), first, last
        while up < down:
            while keys[up] < pivot:
                up += 1
            while keys[down] > pivot:
                down -= 1
            if up < down:
                if keys[up] > keys[down]:
                    keys[up], keys[down] = keys[down], keys[up]
                    items[up], items[down] = items[down], items[up]
                up, down = up + 1, down - 1
        # Keys that equal the pivot, next to where the walks met, are in place.
        while up > first and keys[up] >= pivot:
            up -= 1
        while down < last and keys[down] <= pivot:
            down += 1
        # The shorter run is sorted first, which bounds the stack.
        lower = waiting + 2 * (up - first < last - down)
        upper = 2 * waiting + 2 - lower
        stack[lower], stack[lower + 1], stack[upper], stack[upper + 1] = first, up, down, last
        waiting += 4


@inner
def _key(data: RankedColumns, column: int, row: int, order: RowOrder) -> float:
    """R counts the levels of an ordered factor from 1, and sorts a missing value as 0."""
    value = float(data.x[column, row] + order.is_factor[column])
    return 0.0 if np.isnan(value) else value


@inner
def _by_distinct_values(data: RankedColumns, column: int, rows: Rows, order: RowOrder) -> int:
    """`arrange` with no sort of the whole column, or 0 if two of the rows have the same value."""
    keys, items, size = order.keys, order.items, 0
    for i in range(len(rows)):
        keys[i], items[i] = _key(data, column, rows[i], order), rows[i]
        size += order.starts[rows[i] + 1] - order.starts[rows[i]]
    _sort(keys, items, len(rows), order.stack)
    end = size
    for i in range(len(rows) - 1, -1, -1):
        if i and keys[i] == keys[i - 1]:
            return 0
        row = items[i]
        for _ in range(order.starts[row], order.starts[row + 1]):
            end -= 1
            items[end] = row
    return size


@inner
def arrange(data: RankedColumns, column: int, rows: Rows, order: RowOrder) -> int:
    """Count a node's rows, repeats included, and put them in `order.items` as rpart meets them."""
    keys, items, places = order.keys, order.items, order.places[column]
    if not order.is_placed[column]:
        size = 0 if data.nominal[column] else _by_distinct_values(data, column, rows, order)
        if size:
            return size
        for slot in range(len(order.sample)):
            keys[slot], items[slot] = _key(data, column, order.sample[slot], order), slot
        if not data.nominal[column]:
            _sort(keys, items, len(order.sample), order.stack)
        for place in range(len(order.sample)):
            places[items[place]] = place
        order.is_placed[column] = True
    size = 0
    for row in rows:
        for at in range(order.starts[row], order.starts[row + 1]):
            keys[size], items[size] = places[order.slots[at]], row
            size += 1
    _sort(keys, items, size, order.stack)
    return size


@inner
def usable(x: Floats, target: TreeOutcome, rows: Rows) -> int:
    """Move the rows that have a value and weight to the front, and count them."""
    size = 0
    for row in rows:
        rows[size] = row
        size += target.weights[row] > 0 and not np.isnan(x[row])
    return size


@inner
def mean_and_weight(target: TreeOutcome, rows: Rows) -> tuple[float, float]:
    total = weight = 0.0
    for row in rows:
        total += target.y[row] * target.weights[row]
        weight += target.weights[row]
    return total / weight, weight


@inner
def squared_error(target: TreeOutcome, rows: Rows) -> float:
    mean, error = mean_and_weight(target, rows)[0], 0.0
    for row in rows:
        error += (target.y[row] - mean) * (target.y[row] - mean) * target.weights[row]
    return error


@inner
def rounded_cut(x: Floats, target: TreeOutcome, rows: Rows, min_leaf: int) -> tuple[float, int]:
    """The largest fall in squared error, and the place of the last row that goes low."""
    mean, high = mean_and_weight(target, rows)
    low, excess, best, last = 0.0, 0.0, 0.0, 0
    for i in range(len(rows) - min_leaf):
        weight = target.weights[rows[i]]
        low, high = low + weight, high - weight
        excess += (target.y[rows[i]] - mean) * weight
        if x[rows[i]] != x[rows[i + 1]]:
            gain = excess * excess / low + excess * excess / high
            if gain > best and i + 1 >= min_leaf and high > 0:
                best, last = gain, i
    return best, last


@inner
def rounded_subset(
    ranks: Rows, target: TreeOutcome, rows: Rows, groups: int, rules: Rules, work: Scratch
) -> float:
    """`rounded_cut` for a factor that has just been tallied."""
    mean, high = mean_and_weight(target, rows)
    for group in range(groups):
        work.order[work.present[group]] = group
        work.groups[WEIGHT, group] = work.groups[SUMS, group] = 0.0
    for row in rows:
        own = work.order[ranks[row]]
        work.groups[WEIGHT, own] += target.weights[row]
        work.groups[SUMS, own] += (target.y[row] - mean) * target.weights[row]
    order_levels(groups, 0, work)
    count, low, excess, best, last = 0.0, 0.0, 0.0, 0.0, 0
    for group in range(groups - 1):
        count, excess = count + work.groups[COUNT, group], excess + work.groups[SUMS, group]
        low, high = low + work.groups[WEIGHT, group], high - work.groups[WEIGHT, group]
        gain = excess * excess / low + excess * excess / high
        if gain > best and rules.min_leaf <= count <= len(rows) - rules.min_leaf and high > 0:
            best, last = gain, group
    cut_levels(groups, last, work)
    return best


@inner
def impurity_of(share: float, rules: Rules) -> float:
    if rules.entropy:
        return float(-share * np.log(share)) if share > 0 else 0.0
    return share * (1 - share)


@inner
def _start_classes(
    target: TreeOutcome, rows: Rows, rules: Rules, priors: Floats, work: Scratch
) -> float:
    """Put every row on the high side of `work.totals`, and return their impurity."""
    low, high = work.totals[LOW], work.totals[HIGH]
    for slot in range(SUMS + target.classes):
        low[slot] = high[slot] = 0.0
    for row in rows:
        code = int(target.y[row])
        high[WEIGHT] += priors[code] * target.weights[row]
        high[SUMS + code] += target.weights[row]
    impurity = 0.0
    for code in range(target.classes):
        share = priors[code] * high[SUMS + code] / high[WEIGHT]
        impurity += high[WEIGHT] * impurity_of(share, rules)
    return impurity


@inner
def _impurity_of_sides(rules: Rules, priors: Floats, work: Scratch) -> float:
    impurity = 0.0
    for code in range(len(priors)):
        for side in range(HIGH + 1):
            weight = work.totals[side, WEIGHT]
            share = priors[code] * work.totals[side, SUMS + code] / weight
            impurity += weight * impurity_of(share, rules)
    return impurity


@inner
def _move_low(slot: int, amount: float, work: Scratch) -> None:
    work.totals[LOW, slot] += amount
    work.totals[HIGH, slot] -= amount


@inner
def rounded_class_cut(
    x: Floats, target: TreeOutcome, rows: Rows, rules: Rules, priors: Floats, work: Scratch
) -> tuple[float, int]:
    """`rounded_cut` for classes."""
    whole = least = _start_classes(target, rows, rules, priors, work)
    last = 0
    for i in range(len(rows) - rules.min_leaf):
        code, weight = int(target.y[rows[i]]), target.weights[rows[i]]
        _move_low(WEIGHT, priors[code] * weight, work)
        _move_low(SUMS + code, weight, work)
        if x[rows[i]] != x[rows[i + 1]]:
            impurity = _impurity_of_sides(rules, priors, work)
            if impurity < least and i + 1 >= rules.min_leaf:
                least, last = impurity, i
    return whole - least, last


@inner
def rounded_class_subset(
    ranks: Rows,
    levels: int,
    target: TreeOutcome,
    rows: Rows,
    groups: int,
    rules: Rules,
    priors: Floats,
    work: Scratch,
) -> float:
    """`rounded_subset` for classes, of a factor with that many `levels`."""
    whole = least = _start_classes(target, rows, rules, priors, work)
    sides, count = work.members[1], 0.0
    for group in range(groups):
        work.order[work.present[group]] = group
        work.groups[WEIGHT, group], sides[group] = 0.0, HIGH
    for row in rows:
        weight = priors[int(target.y[row])] * target.weights[row]
        work.groups[WEIGHT, work.order[ranks[row]]] += weight
    is_ordered = target.classes == 2
    if is_ordered:
        order_levels(groups, target.classes, work)
    # The Gray code leaves out the factor's last level, not the node's.
    moving = groups - (work.present[groups - 1] == levels - 1)
    for step in range(1, groups if is_ordered else 1 << moving):
        moved = step - 1 if is_ordered else trailing_zeros(step)
        own = work.order[moved] if is_ordered else moved
        sign, sides[own] = 1.0 if sides[own] == HIGH else -1.0, HIGH - sides[own]
        count += sign * work.groups[COUNT, moved]
        for slot in range(WEIGHT, SUMS + target.classes):
            _move_low(slot, sign * work.groups[slot, moved], work)
        if rules.min_leaf <= count <= len(rows) - rules.min_leaf:
            impurity = _impurity_of_sides(rules, priors, work)
            if impurity < least:
                least = impurity
                for group in range(groups):
                    work.members[0, group] = sides[group]
    return whole - least

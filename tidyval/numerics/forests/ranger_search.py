"""The search for a node's best split, with ranger's draws and its order of arithmetic.

Rounding settles most ties in regression, so no sum here may be rearranged.
"""

from typing import Literal, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.compiling import inner
from tidyval.numerics.cart.layout import HIGH, LEAF, LOW, RankedColumns, Rows
from tidyval.numerics.forests.nursery import (
    Work,
    add,
    choose_sides,
    clear,
    purity,
    sort_keys,
    tally,
)
from tidyval.numerics.forests.settings import RangerRules
from tidyval.random.cpp import Generator, below, real

Extras: TypeAlias = Literal[True] | None
"""None for a forest with no missing value, subset of levels, random split or special way to draw.

numba then leaves out the code for those, and the usual forest compiles much sooner.
"""
NODE, PART = range(2)
"""The tallies in `work.totals`."""
# In a node with fewer rows than this share of a column's values, ranger puts the missing values
# with the lowest one.
_SMALL_NODE = 0.02
_MOST_LEVELS_TRIED_IN_FULL = 16
_MOST_BITS = 62


@inner
def best_split(
    data: RankedColumns,
    rows: Rows,
    rules: RangerRules,
    penalties: Floats,
    generator: Generator,
    work: Work,
    extras: Extras,
) -> tuple[int, float, float, int]:
    """The column, the highest value that goes low, the score, and the side for missing values.

    A factor's sides are left in `work.chosen`.
    """
    best_column, best_cut, best, missing_side = LEAF, 0.0, -1.0, LOW
    for turn in range(rules.mtry):
        column = work.candidates[turn]
        penalty, cut, side = penalties[column], 0.0, missing_side
        size = data.offsets[column + 1] - data.offsets[column]
        if extras is not None and rules.random_splits and not data.nominal[column]:
            score, cut = _random_cuts(data.x[column], rows, rules, penalty, generator, work)
        else:
            groups = tally(data.ranks[column], rows, size, work)
            has_missing = work.present[groups - 1] == size
            groups -= has_missing
            distinct = data.distinct[data.offsets[column] : data.offsets[column + 1]]
            if extras is not None and data.nominal[column]:
                score = _best_subset(
                    data.x[column], distinct, rows, groups, rules, penalty, best, generator, work
                )
            else:
                is_small = work.totals[NODE, 0] / (size + has_missing) < _SMALL_NODE
                is_lumped = is_small and not rules.mends_missing
                if extras is not None and has_missing and groups and is_lumped:
                    _lump_missing(data.ranks[column], rows, size, work)
                if extras is not None and has_missing and not is_lumped:
                    score, last, side = _best_cut_with_missing(groups, rules, penalty, work)
                else:
                    score, last = _best_cut(groups, rules, penalty, work)
                    side = side if is_lumped else LOW
                if score > best:
                    low, high = distinct[work.present[last]], distinct[work.present[last + 1]]
                    cut = (low + high) / 2
                    cut = cut if low <= cut < high else low
            if has_missing:
                clear(work.bins[groups])
        if score > best:
            best_column, best_cut, best, missing_side = column, cut, score, side
    return best_column, best_cut, best, missing_side


@inner
def _lump_missing(ranks: Rows, rows: Rows, size: int, work: Work) -> None:
    clear(work.bins[0])
    for i in range(len(rows)):
        if ranks[rows[i]] == work.present[0] or ranks[rows[i]] == size:
            work.bins[0, 0] += work.counts[i]
            work.bins[0, work.slots[i]] += work.amounts[i]


@inner
def _best_cut(groups: int, rules: RangerRules, penalty: float, work: Work) -> tuple[float, int]:
    """The best score, and the last group on the low side. It empties the bins."""
    bins, whole, part = work.bins, work.totals[NODE], work.totals[PART]
    best, last, most = -1.0, 0, whole[0] - rules.min_bucket
    if len(whole) > 3:
        clear(part)
        for group in range(groups):
            add(part, bins[group])
            clear(bins[group])
            score = purity(part, whole) * penalty
            better = (score > best) & (part[0] >= rules.min_bucket) & (part[0] <= most)
            best, last = score if better else best, group if better else last
        return best, last
    # Up to two sums stay in registers.
    count, first, second = 0.0, 0.0, 0.0
    all_count, all_first, all_second = whole[0], whole[1], whole[2]
    for group in range(groups):
        count += bins[group, 0]
        first, second = first + bins[group, 1], second + bins[group, 2]
        bins[group, 0] = bins[group, 1] = bins[group, 2] = 0.0
        rest, other = all_first - first, all_second - second
        score = (first * first + second * second) / count
        score = (score + (rest * rest + other * other) / (all_count - count)) * penalty
        better = (score > best) & (count >= rules.min_bucket) & (count <= most)
        best, last = score if better else best, group if better else last
    return best, last


@inner
def _best_cut_with_missing(
    groups: int, rules: RangerRules, penalty: float, work: Work
) -> tuple[float, int, int]:
    """Like `_best_cut`, trying the missing values on either side."""
    whole, part, missing = work.totals[NODE], work.totals[PART], work.bins[groups]
    # ranger's regression leaves the missing rows in the sum of the high side.
    is_subtracted = rules.mends_missing or not rules.regression
    best, last, side = -1.0, 0, LOW
    clear(part)
    for group in range(groups):
        add(part, work.bins[group])
        clear(work.bins[group])
        low_count, high_count = part[0], whole[0] - missing[0] - part[0]
        if min(low_count, high_count) < rules.min_bucket:
            continue
        low = high = low_joined = high_joined = 0.0
        for slot in range(1, len(whole)):
            rest = whole[slot] - part[slot] - (missing[slot] if is_subtracted else 0.0)
            low, high = low + part[slot] * part[slot], high + rest * rest
            low_joined += (part[slot] + missing[slot]) * (part[slot] + missing[slot])
            high_joined += (rest + missing[slot]) * (rest + missing[slot])
        if_low = low_joined / (low_count + missing[0]) + high / high_count
        if_high = low / low_count + high_joined / (high_count + missing[0])
        if max(if_low, if_high) * penalty > best:
            best, last, side = max(if_low, if_high) * penalty, group, int(if_high > if_low)
    return best, last, side


@inner
def _score_of_part(rules: RangerRules, penalty: float, work: Work) -> float:
    whole, part = work.totals[NODE], work.totals[PART]
    if min(part[0], whole[0] - part[0]) < rules.min_bucket:
        return -1.0
    return purity(part, whole) * penalty


@inner
def _random_cuts(
    x: Floats, rows: Rows, rules: RangerRules, penalty: float, generator: Generator, work: Work
) -> tuple[float, float]:
    """The best of some cuts drawn evenly over the node's range. Missing values go low."""
    lowest, highest, part = np.inf, -np.inf, work.totals[PART]
    for row in rows:
        lowest = x[row] if x[row] < lowest else lowest
        highest = x[row] if x[row] > highest else highest
    best, best_cut = -1.0, 0.0
    for _ in range(rules.random_splits if lowest < highest else 0):
        cut = real(generator) * (highest - lowest) + lowest
        clear(part)
        count = 0.0
        for i in range(len(rows)):
            is_high = x[rows[i]] > cut
            count += work.counts[i] * is_high
            part[work.slots[i]] += work.amounts[i] * is_high
        part[0] = count
        score = _score_of_part(rules, penalty, work)
        if score > best or (score == best and cut < best_cut):
            best, best_cut = score, cut
    return best, best_cut


@inner
def _best_subset(
    x: Floats,
    levels: Floats,
    rows: Rows,
    groups: int,
    rules: RangerRules,
    penalty: float,
    rival: float,
    generator: Generator,
    work: Work,
) -> float:
    """The best score of a set of levels, whose sides are chosen if it beats `rival`."""
    part, best = work.totals[PART], rival
    in_full = groups <= _MOST_LEVELS_TRIED_IN_FULL
    tries = rules.random_splits or ((1 << groups >> 1) - 1 if in_full else groups - 1)
    if not (rules.random_splits or in_full):
        # With two classes or a numeric outcome, the best set is a cut in this order.
        for group in range(groups):
            work.keys[group] = work.bins[group, 1] / work.bins[group, 0]
        sort_keys(groups, work)
    for attempt in range(1, tries + 1):
        for level in range(len(work.sides)):
            work.sides[level] = LOW
        if rules.random_splits:
            _draw_sides(len(levels), groups, generator, work)
        else:
            clear(part)
            # The node's last level stays low.
            is_flipped = False
            for place in range(0 if in_full else attempt):
                is_flipped |= work.items[place] == groups - 1
            for place in range(groups):
                if attempt >> place & 1 if in_full else (place < attempt) != is_flipped:
                    moved = place if in_full else np.int64(work.items[place])
                    work.sides[int(levels[work.present[moved]])] = HIGH
                    add(part, work.bins[moved])
            # Only a set that may win is summed row by row.
            if _score_of_part(rules, penalty, work) < best - 1e-9 * abs(best):
                continue
        clear(part)
        for i in range(len(rows)):
            is_high = not np.isnan(x[rows[i]]) and work.sides[int(x[rows[i]])] == HIGH
            part[0] += work.counts[i] * is_high
            part[work.slots[i]] += work.amounts[i] * is_high
        score = _score_of_part(rules, penalty, work)
        if score > best:
            best = score
            choose_sides(work)
    for group in range(groups):
        clear(work.bins[group])
    return best


@inner
def _draw_sides(size: int, groups: int, generator: Generator, work: Work) -> None:
    """Draw sides for the node's levels, not all alike, and then for the others."""
    for is_present in (True, False):
        count = groups if is_present else size - groups
        if count < 2:
            continue
        is_short, bits = count <= _MOST_BITS, 0
        if is_short:
            bits = is_present + below(generator, (1 << count) - 2 * is_present)
        group = 0
        for rank in range(size):
            occurs = group < groups and work.present[group] == rank
            group += occurs
            if occurs == is_present:
                work.sides[rank] = bits & 1 if is_short else real(generator) < 0.5
                bits >>= 1

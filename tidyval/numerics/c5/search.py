"""The best test at one node. A `tally` has a row of class weights for each group of rows."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner
from tidyval.numerics.c5.layout import LEAF, LOG_2, TINY, Cases, Limits, Scratch, log2, single

GAIN, INFORMATION, FORKS, CUT = range(4)
# The last rows of a tally.
_KNOWN, _BELOW, _ABOVE = -1, -2, -3
_FEWEST_FOR_RADIX = 40
_ROW = 2**32 - 1
_NEAR = 0.999


@inner
def _entropy(counts: Floats, whole_bits: Floats) -> float:
    """The entropy of the counts, in bits, times their sum."""
    total = parts = 0.0
    for at in range(len(counts)):
        count = single(counts[at])
        total += count
        parts += _bits(count, whole_bits)
    return _bits(total, whole_bits) - parts


@inner
def _bits(count: float, whole_bits: Floats) -> float:
    whole = int(count)
    if whole == count and 0 <= whole < len(whole_bits):
        return float(whole_bits[whole])
    return count * log2(count)


@inner
def _split_information(missing: float, below: float, above: float, weight: float) -> float:
    missing, below, above = single(missing), single(below), single(above)
    total = missing + below + above
    parts = missing * log2(missing) + below * log2(below) + above * log2(above)
    return (total * log2(total) - parts) / weight


@inner
def _sort(keys: Ints, size: int, top: int, buckets: Ints) -> int:
    """Sort the first row of `keys` by its upper halves, up to `top`. Gives the row that has it."""
    if size < _FEWEST_FOR_RADIX:
        for at in range(1, size):
            key, place = keys[0, at], at
            while place and keys[0, place - 1] > key:
                keys[0, place] = keys[0, place - 1]
                place -= 1
            keys[0, place] = key
        return 0
    side, shift = 0, 32
    while top:
        for digit in range(257):
            buckets[digit] = 0
        for at in range(size):
            buckets[((keys[side, at] >> shift) & 255) + 1] += 1
        for digit in range(256):
            buckets[digit + 1] += buckets[digit]
        for at in range(size):
            digit = (keys[side, at] >> shift) & 255
            keys[1 - side, buckets[digit]] = keys[side, at]
            buckets[digit] += 1
        side, shift, top = 1 - side, shift + 8, top >> 8
    return side


@inner
def _gain_bound(tally: Floats, below: float, known: float) -> float:
    """Pearson's statistic, in bits: no cut gains more, and it takes no logarithm."""
    total = 0.0
    for label in range(tally.shape[1]):
        if tally[_KNOWN, label] > 0:
            excess = tally[_BELOW, label] * known - below * tally[_KNOWN, label]
            total += excess * excess / tally[_KNOWN, label]
    return total / (below * (known - below) * LOG_2)


@inner
def _cut_numbers(
    cases: Cases, column: int, keys: Ints, weights: Floats, known: float, weight: float,
    least: float, tally: Floats, found: Floats,
) -> None:  # fmt: skip
    """`keys` has the known rows in order. The gain pays for the choice among the cuts."""
    classes, size = tally.shape[1], len(keys)
    least = max(min(0.1 * known / classes, 25.0), least)
    before = _entropy(tally[_KNOWN], cases.whole_bits)
    lowest, best, best_below, below, cuts, start, earlier = np.inf, 0, 0.0, 0.0, 0, 0, -1
    while start < size and known - below >= least:
        # The rows of one value, and their class if they have only one.
        end, label, run = start, cases.y[keys[start] & _ROW], 0.0
        while end < size and keys[end] >> 32 == keys[start] >> 32:
            label = label if cases.y[keys[end] & _ROW] == label else -1
            run += weights[keys[end] & _ROW]
            end += 1
        if start and below >= least - 1e-5:
            cuts += 1
            # Within a run of one class, only the first and the last admissible cut can be best.
            may_win = label < 0 or label != earlier or cuts == 1 or known - below - run < least
            if may_win and _gain_bound(tally, below, known) > before - lowest - 1e-5 * known:
                after = _entropy(tally[_BELOW], cases.whole_bits)
                after += _entropy(tally[_ABOVE], cases.whole_bits)
                if after < lowest:
                    lowest, best, best_below = after, start, below
        for at in range(start, end):
            row = keys[at] & _ROW
            tally[_BELOW, cases.y[row]] += weights[row]
            tally[_ABOVE, cases.y[row]] -= weights[row]
        start, earlier, below = end, label, below + run
    if not best:
        return
    values, low, high = cases.distinct[column], keys[best - 1] >> 32, keys[best] >> 32
    spread = single(values[keys[size - 1] >> 32] - values[keys[0] >> 32])
    choices = min(single(spread / single(values[high] - values[low])), cuts)
    found[GAIN] = known / weight * (before - lowest) / known - log2(choices) / weight
    found[INFORMATION] = _split_information(weight - known, best_below, known - best_below, weight)
    # The cut is the largest training value that does not pass the midpoint.
    middle = single(single(values[low] + values[high]) / 2)
    while high - low > 1:
        half = (low + high) // 2
        low, high = (half, high) if values[half] <= middle else (low, half)
    found[CUT] = values[low]


@inner
def _cut_levels(
    levels: int, known: float, weight: float, least: float, whole_bits: Floats, work: Scratch,
    found: Floats, sides: Ints,
) -> None:  # fmt: skip
    """Cut levels in their order, as suits an ordered factor or one with two levels."""
    tally, sizes = work.tally, work.sums[0]
    before, below, cuts, most, best = _entropy(tally[_KNOWN], whole_bits), 0.0, 0, -1.0, 0
    for level in range(levels):
        if sizes[level] > 0 and single(below) >= least and single(known - below) >= least:
            cuts += 1
            after = _entropy(tally[_BELOW], whole_bits) + _entropy(tally[_ABOVE], whole_bits)
            gain = max((before - after) / weight, 0.0)
            if gain > most:
                most, best = gain, level
                found[INFORMATION] = _split_information(
                    weight - known, below, known - below, weight
                )
        below += sizes[level]
        for label in range(tally.shape[1]):
            tally[_BELOW, label] += tally[level, label]
            tally[_ABOVE, label] -= tally[level, label]
    found[GAIN] = most - log2(cuts) / weight
    for level in range(levels):
        sides[level] = level >= best


@inner
def _are_alike(tally: Floats, sizes: Floats, one: int, other: int) -> bool:
    for label in range(tally.shape[1]):
        if abs(tally[one, label] / sizes[one] - tally[other, label] / sizes[other]) > 0.001:
            return False
    return True


@inner
def _merge(tally: Floats, sizes: Floats, owners: Ints, kept: int, lost: int) -> None:
    for label in range(tally.shape[1]):
        tally[kept, label] += tally[lost, label]
    sizes[kept] += sizes[lost]
    for level in range(len(owners)):
        if owners[level] == lost:
            owners[level] = kept


@inner
def _cheapest_pair(
    owners: Ints, changed: int, gain: float, weight: float, least: float, whole_bits: Floats,
    work: Scratch,
) -> tuple[int, int, float]:  # fmt: skip
    """The two groups whose merger leaves most gain. Only those with `changed` are costed anew."""
    tally, sizes, entropies, large = work.tally, work.sums[0], work.sums[1], 0
    for one in range(len(owners)):
        if owners[one] == one:
            large += sizes[one] >= least - TINY
            if changed < 0 or changed == one:
                entropies[one] = _entropy(tally[one], whole_bits)
    first, second, most = -1, -1, -TINY
    for one in range(len(owners)):
        for other in range(one + 1, len(owners) if owners[one] == one else 0):
            if owners[other] != other:
                continue
            if changed < 0 or changed in (one, other):
                for label in range(tally.shape[1]):
                    tally[_BELOW, label] = tally[one, label] + tally[other, label]
                together = _entropy(tally[_BELOW], whole_bits)
                work.losses[one, other] = together - entropies[one] - entropies[other]
            left = gain - work.losses[one, other] / weight
            leaves_one = large == 2 and min(sizes[one], sizes[other]) >= least - TINY
            if left > most + TINY and not leaves_one:
                first, second, most = one, other, left
    return first, second, most


@inner
def _group_levels(
    cases: Cases, levels: int, known: float, weight: float, least: float, work: Scratch,
    found: Floats, sides: Ints,
) -> None:  # fmt: skip
    """Merge levels pair by pair, and keep the grouping with the best ratio net of its cost."""
    tally, sizes, owners = work.tally, work.sums[0], work.groups[0, :levels]
    gain, present, largest = _entropy(tally[_KNOWN], cases.whole_bits), 0, 0.0
    for level in range(levels):
        owners[level] = level if sizes[level] > TINY else -1
        present, largest = present + (sizes[level] > TINY), max(largest, sizes[level])
        gain -= _entropy(tally[level], cases.whole_bits)
    if single(largest) < least or present < 2:
        return
    gain, best, changed, stage = max(gain / weight, 0.0), -np.inf, -1, 0
    while True:
        groups = large = 0
        information = -(weight - known) * log2((weight - known) / weight)
        for level in range(levels):
            if owners[level] == level:
                groups, large = groups + 1, large + (sizes[level] >= least - TINY)
                information -= sizes[level] * log2(sizes[level] / weight)
        cost = cases.groupings[present, groups]
        score = (gain - cost / weight) / (information / weight)
        if score >= best and (stage != 1 or large >= 2):
            best, number = score, 0
            found[GAIN], found[INFORMATION] = gain - cost / known, information / weight
            found[FORKS] = groups + (present < levels)
            for level in range(levels):
                owner = owners[level]
                sides[level] = groups if owner < 0 else number if owner == level else sides[owner]
                number += owner == level
        if not stage:
            for one in range(levels):
                for other in range(one + 1, levels if owners[one] == one else 0):
                    if owners[other] == other and _are_alike(tally, sizes, one, other):
                        _merge(tally, sizes, owners, one, other)
        elif groups <= 2:
            return
        else:
            changed, other, gain = _cheapest_pair(
                owners, changed, gain, weight, least, cases.whole_bits, work
            )
            if changed < 0:
                return
            _merge(tally, sizes, owners, changed, other)
        stage += 1


@inner
def _chosen(found: Floats, weight: float, caution: float) -> int:
    """Of the predictors whose gain clears the bar, the one with the best gain ratio."""
    total, count = 0.0, 0
    for column in range(len(found)):
        if found[column, GAIN] >= TINY:
            total, count = total + found[column, GAIN], count + 1
    if not count:
        return LEAF
    bar = single(1 - caution) * total / count + single(0.9 * caution) * log2(count) / weight
    best, leading = LEAF, 0.0
    for column in range(len(found)):
        gain, information, forks = (
            found[column, GAIN],
            found[column, INFORMATION],
            found[column, FORKS],
        )
        if gain >= TINY and gain >= _NEAR * bar and information > 0:
            ratio = single(gain / information)
            is_simpler = forks < found[best, FORKS] or (
                forks == found[best, FORKS] and gain > found[best, GAIN]
            )
            if best == LEAF or ratio > leading or (ratio > _NEAR * leading and is_simpler):
                best, leading = column, ratio
    return best


@inner
def best_test(
    cases: Cases, rows: Ints, weights: Floats, most_forks: float, limits: Limits, work: Scratch
) -> int:
    """The column to test, or LEAF. `work.found` and `work.best_groups` describe its test."""
    tally, sizes, weight = work.tally, work.sums[0], 0.0
    for row in rows:
        weight += weights[row]
    for column in range(len(cases.levels)):
        levels, found, sides = cases.levels[column], work.found[column], work.best_groups[column]
        for label in range(tally.shape[1]):
            for level in range(-3, levels):
                tally[level, label] = 0
        for level in range(levels):
            sizes[level] = 0
        known, size, top = 0.0, 0, 0
        for row in rows:
            rank = np.int64(cases.ranks[column, row])
            if rank >= 0:
                known += weights[row]
                tally[_KNOWN, cases.y[row]] += weights[row]
                if levels:
                    tally[rank, cases.y[row]] += weights[row]
                    sizes[rank] += weights[row]
                work.keys[0, size] = rank << 32 | row
                size, top = size + 1, max(top, int(rank))
        for label in range(tally.shape[1]):
            tally[_ABOVE, label] = tally[_KNOWN, label]
        found[GAIN], found[INFORMATION], found[FORKS] = -1.0, 0.0, 3.0
        if not levels:
            keys = work.keys[_sort(work.keys, size, top, work.buckets)][:size]
            _cut_numbers(cases, column, keys, weights, known, weight, limits.least, tally, found)
        elif levels <= 2 or cases.ordered[column]:
            _cut_levels(levels, known, weight, limits.least, cases.whole_bits, work, found, sides)
        else:
            _group_levels(cases, levels, known, weight, limits.least, work, found, sides)
            if found[FORKS] > most_forks:
                found[GAIN] = -1.0
        found[GAIN], found[INFORMATION] = single(found[GAIN]), single(found[INFORMATION])
    return _chosen(work.found, weight, limits.caution)

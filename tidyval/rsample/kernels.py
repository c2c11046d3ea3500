"""The sequential loops of the resamplers, compiled."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel

_MOST_ROUNDS = 10
_MOST_QUICK_PASSES = 50


@kernel
def fill_evenly(sizes: Ints, v: int) -> Ints:
    """Put each group in turn in the fold that it brings nearest to an even share of the rows."""
    total, target = sizes.sum(), 1 / v
    filled = np.zeros(v, np.int64)
    folds = np.empty(sizes.size, np.int64)
    for i in range(sizes.size):
        best, least = i, np.inf
        for fold in range(v if i >= v else 0):
            before, after = filled[fold] / total, (filled[fold] + sizes[i]) / total
            change = abs(after - target) - abs(before - target)
            if change < least:
                best, least = fold, change
        folds[i] = best
        filled[best] += sizes[i]
    return folds


@kernel
def _squared_distance(point: Floats, centre: Floats, bound: float) -> float:
    """The squared distance, or some value of at least `bound` if it is no less than that."""
    total = 0.0
    for j in range(point.size):
        total += (point[j] - centre[j]) ** 2
        if total >= bound:
            break
    return total


@kernel
def _gain_of_leaving(point: Floats, centres: Floats, counts: Ints, own: int) -> float:
    size: int = counts[own]
    return _squared_distance(point, centres[own], np.inf) * (size / (size - 1))


@kernel
def _move(point: Floats, centres: Floats, counts: Ints, source: int, target: int) -> None:
    left, joined = counts[source], counts[target]
    for j in range(point.size):
        centres[source, j] = (centres[source, j] * left - point[j]) / (left - 1)
        centres[target, j] = (centres[target, j] * joined + point[j]) / (joined + 1)
    counts[source] -= 1
    counts[target] += 1


@kernel
def hartigan_wong(points: Floats, centres: Floats, counts: Ints, own: Ints, rival: Ints) -> None:
    """Improve k-means clusters in place, by Hartigan and Wong's (1979) method.

    `own` is each point's cluster and `rival` its second choice. Full passes try every cluster that
    changed lately; between them, quick passes try only the rival.
    """
    n, k = points.shape[0], centres.shape[0]
    live_until = np.full(k, n)
    unmoved = 0
    for _ in range(_MOST_ROUNDS):
        changed_at = np.zeros(k, np.int64)
        for i in range(n):
            unmoved += 1
            source = own[i]
            if counts[source] > 1:
                target = rival[i]
                cost = _squared_distance(points[i], centres[target], np.inf)
                cost *= counts[target] / (counts[target] + 1)
                for other in range(k):
                    if other not in (source, rival[i]) and (
                        i < live_until[source] or i < live_until[other]
                    ):
                        weight = counts[other] / (counts[other] + 1)
                        distance = _squared_distance(points[i], centres[other], cost / weight)
                        if distance < cost / weight:
                            cost, target = distance * weight, other
                rival[i] = target
                if cost < _gain_of_leaving(points[i], centres, counts, source):
                    _move(points[i], centres, counts, source, target)
                    own[i], rival[i], unmoved = target, source, 0
                    live_until[source] = live_until[target] = n + i
                    changed_at[source] = changed_at[target] = i + 1
            if unmoved == n:
                return
        for cluster in range(k):
            live_until[cluster] -= n
        quiet = 0
        for step in range(1, _MOST_QUICK_PASSES * n):
            i = (step - 1) % n
            source, target = own[i], rival[i]
            quiet += 1
            if counts[source] > 1 and step < max(changed_at[source], changed_at[target]):
                gain = _gain_of_leaving(points[i], centres, counts, source)
                bound = gain / (counts[target] / (counts[target] + 1))
                if _squared_distance(points[i], centres[target], bound) < bound:
                    _move(points[i], centres, counts, source, target)
                    own[i], rival[i], quiet, unmoved = target, source, 0, 0
                    live_until[source] = live_until[target] = n
                    changed_at[source] = changed_at[target] = step + n
            if quiet == n:
                break
        if k == 2 or quiet < n:
            return


@kernel
def complete_linkage(distances: Floats, v: int) -> Ints:
    """Merge the nearest clusters until `v` remain, and give each row its cluster's first row.

    Of equally near pairs the first is merged, as in R; scipy breaks such ties another way.
    `distances` is used up.
    """
    n = len(distances)
    leader = np.arange(n)
    nearest, gap = np.zeros(n, np.int64), np.full(n, np.inf)
    kept = gone = 0
    for _ in range(n - v):
        for i in range(n):
            if leader[i] == i and (i == kept or nearest[i] == kept or nearest[i] == gone):
                gap[i] = np.inf
                for j in range(i + 1, n):
                    if distances[i, j] < gap[i] and leader[j] == j:
                        nearest[i], gap[i] = j, distances[i, j]
        kept = int(gap.argmin())
        gone = nearest[kept]
        gap[gone] = np.inf
        for i in range(n):
            distances[i, kept] = distances[kept, i] = max(distances[kept, i], distances[gone, i])
            if leader[i] == gone:
                leader[i] = kept
    return leader

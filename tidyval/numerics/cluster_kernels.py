"""The sequential loops of k-means and of agglomeration, compiled."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel

_MOST_QUICK_PASSES = 50
WARD, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(7)


@inner
def _squared_distance(point: Floats, centre: Floats, bound: float) -> float:
    """The squared distance, or some value of at least `bound` if it is no less than that."""
    total = 0.0
    for j in range(point.size):
        total += (point[j] - centre[j]) ** 2
        # A test after every column would cost more in wrong guesses than it saves.
        if j % 16 == 15 and total >= bound:
            break
    return total


@inner
def _gain_of_leaving(point: Floats, centres: Floats, counts: Ints, own: int) -> float:
    size: int = counts[own]
    return _squared_distance(point, centres[own], np.inf) * (size / (size - 1))


@inner
def _move(point: Floats, centres: Floats, counts: Ints, source: int, target: int) -> None:
    left, joined = counts[source], counts[target]
    for j in range(point.size):
        centres[source, j] = (centres[source, j] * left - point[j]) / (left - 1)
        centres[target, j] = (centres[target, j] * joined + point[j]) / (joined + 1)
    counts[source] -= 1
    counts[target] += 1


@kernel
def hartigan_wong(
    points: Floats, centres: Floats, counts: Ints, own: Ints, rival: Ints, rounds: int
) -> int:
    """Improve k-means clusters in place, by Hartigan and Wong's (1979) method.

    `own` is each point's cluster and `rival` its second choice. Full passes try every cluster that
    changed lately; between them, quick passes try only the rival. Returns the number of
    full passes, or `rounds + 1` if they were not enough.
    """
    n, k = points.shape[0], centres.shape[0]
    live_until = np.full(k, n)
    unmoved = 0
    for round in range(1, rounds + 1):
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
                return round
        for cluster in range(k):
            live_until[cluster] -= n
        quiet, i = 0, -1
        for step in range(1, _MOST_QUICK_PASSES * n):
            i = i + 1 if i + 1 < n else 0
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
            return round
    return rounds + 1


@kernel
def two_nearest(points: Floats, centres: Floats, own: Ints, rival: Ints, squares: Floats) -> None:
    """Each point's nearest centre with its squared distance, and the next. The first wins a tie."""
    for i in range(len(points)):
        best, second = np.inf, np.inf
        own[i] = rival[i] = 0
        for cluster in range(len(centres)):
            distance = _squared_distance(points[i], centres[cluster], second)
            if distance < best:
                best, second, own[i], rival[i] = distance, best, cluster, own[i]
            elif distance < second:
                second, rival[i] = distance, cluster
        squares[i] = best


@kernel
def macqueen(points: Floats, centres: Floats, counts: Ints, own: Ints, rounds: int) -> int:
    """Move each point in turn to its nearest centre, and both centres with it."""
    for round in range(1, rounds + 1):
        moved = False
        for i in range(len(points)):
            best, target = np.inf, 0
            for cluster in range(len(centres)):
                distance = _squared_distance(points[i], centres[cluster], best)
                if distance < best:
                    best, target = distance, cluster
            if target != own[i]:
                _move(points[i], centres, counts, own[i], target)
                own[i], moved = target, True
        if not moved:
            return round
    return rounds + 1


@kernel
def add_up(points: Floats, own: Ints, sums: Floats) -> None:
    for i in range(len(points)):
        for j in range(points.shape[1]):
            sums[own[i], j] += points[i, j]


@inner
def _nearest_later(distances: Floats, start: int, later: Ints) -> tuple[int, float]:
    """The first of the `later` clusters that is nearest to the one with this `start`."""
    nearest, least = 0, np.inf
    for j in later:
        if distances[np.uint64(start + j)] < least:
            nearest, least = j, distances[np.uint64(start + j)]
    return nearest, least


@inner
def _merged(
    method: int, to_a: float, to_b: float, apart: float, a: float, b: float, c: float
) -> float:
    """Lance and Williams's distance from a cluster of size `c` to a merger of `a` and `b`."""
    if method == COMPLETE:
        return max(to_a, to_b)
    if method == WARD:
        return ((a + c) * to_a + (b + c) * to_b - c * apart) / (a + b + c)
    if method == SINGLE:
        return min(to_a, to_b)
    if method == AVERAGE:
        return (a * to_a + b * to_b) / (a + b)
    if method == MCQUITTY:
        return (to_a + to_b) / 2
    if method == MEDIAN:
        return (to_a + to_b - apart / 2) / 2
    return (a * to_a + b * to_b - a * b * apart / (a + b)) / (a + b)


@kernel
def agglomerate(distances: Floats, n: int, method: int, merges: Ints, heights: Floats) -> None:
    """Merge the nearest clusters in turn, and use up `distances`. `merges` is a `Hierarchy`'s.

    A cluster goes by its first row. Of equally near pairs the first is merged, as in R; scipy
    breaks such ties another way.
    """
    starts, nearest, alive = np.empty(n, np.int64), np.empty(n, np.int64), np.arange(n)
    sizes, gaps, names = np.ones(n), np.empty(n), -1 - alive
    for i in range(n):
        starts[i] = i * n - (i + 1) * (i + 2) // 2
        nearest[i], gaps[i] = _nearest_later(distances, starts[i], alive[i + 1 :])
    for step in range(n - 1):
        place, least, count = 0, np.inf, n - step - 1
        for at in range(count):
            if gaps[alive[at]] < least:
                place, least = at, gaps[alive[at]]
        kept, gone = alive[place], nearest[alive[place]]
        left, right = names[kept], names[gone]
        if left > 0 and right < left:
            left, right = right, left
        merges[step, 0], merges[step, 1], heights[step], names[kept] = left, right, least, step + 1
        a, b = sizes[kept], sizes[gone]
        sizes[kept], before = a + b, 0
        for at in range(count):
            before += alive[at] < gone
            i = alive[at] = alive[at + (alive[at] >= gone)]
            if i != kept:
                cell = np.uint64(starts[i] + kept if i < kept else starts[kept] + i)
                to_b = distances[np.uint64(starts[i] + gone if i < gone else starts[gone] + i)]
                distances[cell] = _merged(method, distances[cell], to_b, least, a, b, sizes[i])
        for at in range(before):
            i = alive[at]
            if i < kept and distances[starts[i] + kept] < gaps[i]:
                nearest[i], gaps[i] = kept, distances[starts[i] + kept]
            elif i == kept or nearest[i] == kept or nearest[i] == gone:
                nearest[i], gaps[i] = _nearest_later(distances, starts[i], alive[at + 1 : count])

"""The sequential loops of k-means and of agglomeration, compiled."""

import math
from typing import Any

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel

_MOST_QUICK_PASSES = 50
_BLOCK, _RUN = 256, 32
_LEAVE, _JOIN, _ROOT_LEAVE, _ROOT_JOIN, _TRAVEL = range(5)
# Bounds are widened by these, so that no rounding can make them hide a move.
_WIDER, _ROUNDED, _UNDERFLOW = 1 + 1e-9, 1e-15, 1e-150
WARD, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(7)
# An unsigned index spares the test for a place counted from the end.
_u: Any = np.uint64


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
def _squared_distances(point: Floats, one: Floats, other: Floats) -> tuple[float, float]:
    """To two centres at once, so that neither sum waits for its own last step."""
    first = second = 0.0
    for j in range(point.size):
        first += (point[j] - one[j]) ** 2
        second += (point[j] - other[j]) ** 2
    return first, second


@inner
def _shift(centre: Floats, size: int, point: Floats, sign: int) -> float:
    """Add the point to a cluster of this size, or take it out. Gives how far the centre went."""
    squares = 0.0
    for j in range(point.size):
        moved = (centre[j] * size + sign * point[j]) / (size + sign)
        squares += (moved - centre[j]) ** 2
        centre[j] = moved
    return math.sqrt(squares)


@inner
def _weigh(notes: Floats, size: int) -> None:
    """What a squared distance counts for in leaving and in joining a cluster of this size."""
    notes[_LEAVE], notes[_JOIN] = size / (size - 1), size / (size + 1)
    notes[_ROOT_LEAVE] = math.sqrt(notes[_LEAVE]) * _WIDER
    notes[_ROOT_JOIN] = math.sqrt(notes[_JOIN])


@inner
def _move(
    point: Floats, centres: Floats, counts: Ints, notes: Floats, source: int, target: int
) -> None:
    for cluster, sign in ((source, -1), (target, 1)):
        way = _shift(centres[cluster], counts[cluster], point, sign) * _WIDER + _UNDERFLOW
        notes[cluster, _TRAVEL] = (notes[cluster, _TRAVEL] + way) * (1 + _ROUNDED)
        counts[cluster] += sign
        _weigh(notes[cluster], counts[cluster])


@inner
def _bound(bounds: Floats, near: float, far: float, own: Floats, rival: Floats) -> None:
    """Note a point's squared distances to two centres in a form that outlasts their travel."""
    bounds[0] = math.sqrt(near) + _UNDERFLOW - own[_TRAVEL] * (1 - _ROUNDED)
    bounds[1] = math.sqrt(far) + rival[_TRAVEL] * (1 - _ROUNDED)


@inner
def _is_settled(bounds: Floats, own: Floats, rival: Floats) -> bool:
    """Whether the point would stay even if both centres had travelled the worst way for it."""
    near, far = bounds[0] + own[_TRAVEL], bounds[1] - rival[_TRAVEL]
    return bool(near * own[_ROOT_LEAVE] < far * rival[_ROOT_JOIN])


@kernel
def hartigan_wong(
    points: Floats, centres: Floats, counts: Ints, own: Ints, rival: Ints, rounds: int
) -> int:
    """Improve k-means clusters in place, by Hartigan and Wong's (1979) method.

    `own` is each point's cluster and `rival` its second choice. Full passes try every cluster that
    changed lately; between them, quick passes try only the rival, and only for the points that
    the triangle inequality does not settle. Returns the number of full passes, or `rounds + 1` if
    they were not enough.
    """
    n, k = points.shape[0], centres.shape[0]
    live_until, notes, bounds = np.full(k, n), np.zeros((k, 5)), np.empty((n, 2))
    for cluster in range(k):
        _weigh(notes[cluster], counts[cluster])
    unmoved = 0
    for round in range(1, rounds + 1):
        changed_at = np.zeros(k, np.int64)
        for i in range(n):
            unmoved += 1
            source, target, point = _u(own[i]), _u(rival[i]), points[i]
            bounds[i, 0] = bounds[i, 1] = np.nan
            if counts[source] > 1:
                near, far = _squared_distances(point, centres[source], centres[target])
                cost, is_live = far * notes[target, _JOIN], i < live_until[source]
                for other in range(k):
                    if other != own[i] and other != rival[i] and (is_live or i < live_until[other]):
                        bound = cost / notes[other, _JOIN]
                        distance = _squared_distance(point, centres[other], bound)
                        if distance < bound:
                            cost, target, far = distance * notes[other, _JOIN], _u(other), distance
                rival[i] = target
                if cost < near * notes[source, _LEAVE]:
                    _move(point, centres, counts, notes, source, target)
                    own[i], rival[i], unmoved = target, source, 0
                    live_until[source] = live_until[target] = n + i
                    changed_at[source] = changed_at[target] = i + 1
                else:
                    _bound(bounds[i], near, far, notes[source], notes[target])
            if unmoved == n:
                return round
        for cluster in range(k):
            live_until[cluster] -= n
        quiet, at = 0, _u(n - 1)
        for step in range(1, _MOST_QUICK_PASSES * n):
            at = at + _u(1) if at + _u(1) < _u(n) else _u(0)
            source, target = _u(own[at]), _u(rival[at])
            quiet += 1
            if (
                not _is_settled(bounds[at], notes[source], notes[target])
                and counts[source] > 1
                and step < max(changed_at[source], changed_at[target])
            ):
                near, far = _squared_distances(points[at], centres[source], centres[target])
                if far < near * notes[source, _LEAVE] / notes[target, _JOIN]:
                    _move(points[at], centres, counts, notes, source, target)
                    own[at], rival[at], quiet, unmoved = target, source, 0, 0
                    live_until[source] = live_until[target] = n
                    changed_at[source] = changed_at[target] = step + n
                    bounds[at, 0] = np.nan
                else:
                    _bound(bounds[at], near, far, notes[source], notes[target])
            if quiet == n:
                break
        if k == 2 or quiet < n:
            return round
    return rounds + 1


@kernel
def two_nearest(columns: Floats, centres: Floats, own: Ints, rival: Ints, squares: Floats) -> None:
    """Each point's nearest centre with its squared distance, and the next. The first wins a tie.

    Points lie along the rows of `columns`, so that vector instructions take several at a time.
    """
    distances, second = np.empty(_BLOCK), np.empty(_BLOCK)
    for start in range(0, columns.shape[1], _BLOCK):
        size = min(_BLOCK, columns.shape[1] - start)
        best, winner, runner_up = squares[start:], own[start:], rival[start:]
        for i in range(size):
            best[i] = second[i] = np.inf
            winner[i] = runner_up[i] = 0
        for cluster in range(len(centres)):
            for i in range(size):
                distances[i] = 0.0
            for j in range(len(columns)):
                values, centre = columns[j][start:], centres[cluster, j]
                for i in range(size):
                    distances[i] += (values[i] - centre) ** 2
            for i in range(size):
                distance, least, first = distances[i], best[i], winner[i]
                other = cluster if distance < second[i] else runner_up[i]
                runner_up[i] = first if distance < least else other
                winner[i] = cluster if distance < least else first
                second[i], best[i] = min(second[i], max(distance, least)), min(distance, least)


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
                for cluster, sign in ((own[i], -1), (target, 1)):
                    _shift(centres[cluster], counts[cluster], points[i], sign)
                    counts[cluster] += sign
                own[i], moved = target, True
        if not moved:
            return round
    return rounds + 1


@kernel
def average(points: Floats, own: Ints, centres: Floats, sizes: Ints) -> bool:
    """Fill in the clusters' `centres` and `sizes`, which are zero. Says whether each has a row."""
    for i in range(len(points)):
        total, point = centres[_u(own[i])], points[i]
        sizes[_u(own[i])] += 1
        for j in range(len(point)):
            total[j] += point[j]
    for cluster in range(len(sizes)):
        if not sizes[cluster]:
            return False
        for j in range(points.shape[1]):
            centres[cluster, j] /= sizes[cluster]
    return True


@kernel
def add_squares(points: Floats, centres: Floats, own: Ints, sums: Floats) -> None:
    for i in range(len(points)):
        sums[_u(own[i])] += _squared_distance(points[i], centres[_u(own[i])], np.inf)


@inner
def _first_least(values: Floats) -> tuple[int, float]:
    """The place of the first of the least values, and that value."""
    place, least = 0, np.inf
    for start in range(0, len(values), _RUN):
        run, lower = values[start : start + _RUN], 0
        # Few runs have a new least value, and vector instructions can tell which.
        for at in range(len(run)):
            lower += run[at] < least
        for at in range(len(run) if lower else 0):
            if run[at] < least:
                place, least = start + at, run[at]
    return place, least


@inner
def _look_around(distances: Floats, starts: Ints, i: int, nearest: Ints, gaps: Floats) -> None:
    """Find the first of the later clusters that is nearest to this one."""
    place, gaps[i] = _first_least(distances[starts[i] + i + 1 : starts[i] + len(starts)])
    nearest[i] = i + 1 + place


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
    breaks such ties another way. A cluster that is gone lies infinitely far from the others.
    """
    starts, nearest, alive = np.empty(n, np.int64), np.empty(n, np.int64), np.arange(n)
    sizes, gaps, names, waiting = np.ones(n), np.empty(n), -1 - alive, np.empty(n, np.int64)
    for i in range(n):
        starts[i] = i * n - (i + 1) * (i + 2) // 2
    for i in range(n):
        _look_around(distances, starts, i, nearest, gaps)
    for step in range(n - 1):
        kept, least = _first_least(gaps)
        gone = nearest[kept]
        left, right = names[kept], names[gone]
        if left > 0 and right < left:
            left, right = right, left
        merges[step, 0], merges[step, 1], heights[step], names[kept] = left, right, least, step + 1
        a, b = sizes[kept], sizes[gone]
        sizes[kept], gaps[gone], distances[starts[kept] + gone] = a + b, np.inf, np.inf
        stale, count = 0, n - step - 1
        for at in range(count):
            i = alive[at] = alive[at + 1] if alive[at] >= gone else alive[at]
            if i == kept:
                continue
            row = _u(i)
            to_a = _u(starts[row] + kept if i < kept else starts[_u(kept)] + i)
            to_b = _u(starts[row] + gone if i < gone else starts[_u(gone)] + i)
            merged = _merged(method, distances[to_a], distances[to_b], least, a, b, sizes[row])
            distances[to_a], distances[to_b] = merged, np.inf
            if i < kept and merged < gaps[row]:
                nearest[row], gaps[row] = kept, merged
            elif nearest[row] == kept or nearest[row] == gone:
                waiting[stale] = i
                stale += 1
        waiting[stale] = kept
        for i in waiting[: stale + 1]:
            _look_around(distances, starts, i, nearest, gaps)

"""k-means from the starting points that R draws."""

import math
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import LARGEST_TO_SQUARE, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, FitError, warn
from tidyval.random.stream import current_stream

ALGORITHMS = ("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen")


class TooFewPoints(ArgumentError):
    """There are more clusters than distinct rows."""

    def __init__(self, message: str, distinct: int = 0) -> None:
        super().__init__(message)
        self.distinct = distinct


class Partition(NamedTuple):
    """Each row's zero-based `cluster`, and each cluster's centre, size and sum of squares.

    `rounds` is one more than the limit if the search did not converge.
    """

    cluster: Ints
    centers: Floats
    sizes: Ints
    within: Floats
    rounds: int = 0


def k_means(
    points: Floats,
    centers: int | Floats,
    iter_max: int = 10,
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
) -> Partition:
    """The best of `nstart` runs from that many drawn rows, or one run from the given centres."""
    columns, points = _by_column(points), _by_row(points)
    if isinstance(centers, np.ndarray):
        starts = [_by_row(_checked(centers))]
    else:
        starts = _drawn(points, centers, nstart)
    runs = (_improved(points, columns, start, iter_max, algorithm) for start in starts)
    best = min(runs, key=lambda run: math.fsum(run.within.tolist()))
    if best.rounds > iter_max:
        warn(f"k-means did not converge in {iter_max} iterations. Raise `iter_max`.")
    return best


def _checked(points: Floats) -> Floats:
    """The points, if their squared distances are finite."""
    if not -LARGEST_TO_SQUARE < points.min(initial=0) <= points.max(initial=0) < LARGEST_TO_SQUARE:
        raise DataError(
            "Clustering needs finite values that can be squared. Fill or drop missing values, "
            "and rescale huge ones."
        )
    return points


def _by_row(points: Floats) -> Floats:
    """numba would compile a kernel again for an array that is read-only."""
    rows = np.ascontiguousarray(points, np.float64)
    return rows if rows.flags.writeable else rows.copy()


def _by_column(points: Floats) -> Floats:
    return _by_row(_checked(points).T)


def nearest_center(points: Floats, centers: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its squared distance. The first wins a tie."""
    own, _, squares = _two_nearest(_by_column(points), _by_row(_checked(centers)))
    return own, squares


def partition(points: Floats, cluster: Ints, count: int) -> Partition:
    """The centres, sizes and sums of squares of clusters that are already known."""
    return _partition(_by_row(_checked(points)), cluster, count)


def _partition(points: Floats, cluster: Ints, count: int, rounds: int = 0) -> Partition:
    from tidyval.numerics.cluster_kernels import add_squares

    (centers, sizes), within = _means(points, cluster, count), np.zeros(count)
    add_squares(points, centers, cluster, within)
    return Partition(cluster, centers, sizes, within, rounds)


def _means(points: Floats, cluster: Ints, count: int) -> tuple[Floats, Ints]:
    from tidyval.numerics.cluster_kernels import average

    centers, sizes = np.zeros((count, points.shape[1])), np.zeros(count, np.int64)
    if not average(points, cluster, centers, sizes):
        raise FitError("A cluster lost all its rows. Use other starting centres, or fewer.")
    return centers, sizes


def _two_nearest(columns: Floats, centers: Floats) -> tuple[Ints, Ints, Floats]:
    from tidyval.numerics.cluster_kernels import two_nearest

    rows = columns.shape[1]
    own, rival, squares = np.empty(rows, np.int64), np.empty(rows, np.int64), np.empty(rows)
    two_nearest(columns, centers, own, rival, squares)
    return own, rival, squares


def _distinct(points: Floats) -> Floats:
    first = np.sort(points[:, :1], axis=None)
    if np.count_nonzero(first[1:] != first[:-1]) == len(points) - 1:
        return points
    # Adding zero gives -0.0 the bytes of 0.0.
    rows = (points + 0.0).view(f"V{points.itemsize * points.shape[1]}").ravel()
    return points[np.sort(np.unique(rows, return_index=True)[1])]


def _drawn(points: Floats, count: int, starts: int) -> list[Floats]:
    stream = current_stream()
    if starts == 1 and count <= len(points):
        first = points[stream.indices(len(points), count)]
        if len(_distinct(first)) == count:
            return [first]
    distinct = _distinct(points)
    if len(distinct) < count:
        raise TooFewPoints(
            f"{count} clusters need as many distinct rows, but there are {len(distinct)}. "
            "Ask for fewer clusters.",
            len(distinct),
        )
    return [distinct[stream.indices(len(distinct), count)] for _ in range(starts)]


def _improved(
    points: Floats, columns: Floats, start: Floats, limit: int, algorithm: str
) -> Partition:
    from tidyval.numerics.cluster_kernels import hartigan_wong, macqueen

    count, rounds = len(start), 1
    own, rival, _ = _two_nearest(columns, start)
    centers, sizes = _means(points, own, count)
    if algorithm == "MacQueen":
        rounds = macqueen(points, centers, sizes, own, limit)
    elif algorithm == "Hartigan-Wong" and count > 1:
        rounds = hartigan_wong(points, centers, sizes, own, rival, limit)
    elif count > 1:
        for rounds in range(2, limit + 2):
            nearest = _two_nearest(columns, centers)[0]
            if rounds > limit or np.array_equal(nearest, own):
                break
            own = nearest
            centers = _means(points, own, count)[0]
    return _partition(points, own, count, rounds)

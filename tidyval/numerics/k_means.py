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
    points = checked_points(points)
    if isinstance(centers, np.ndarray):
        starts = [checked_points(centers)]
    else:
        starts = _drawn(points, centers, nstart)
    runs = (_improved(points, start, iter_max, algorithm) for start in starts)
    best = min(runs, key=lambda run: math.fsum(run.within))
    if best.rounds > iter_max:
        warn(f"k-means did not converge in {iter_max} iterations. Raise `iter_max`.")
    return best


def checked_points(points: Floats) -> Floats:
    """The points in row-major order, if their squared distances are finite."""
    if not np.abs(points).max(initial=0) < LARGEST_TO_SQUARE:
        raise DataError(
            "Clustering needs finite values that can be squared. Fill or drop missing values, "
            "and rescale huge ones."
        )
    return np.require(points, np.float64, ["C", "W"])


def nearest_center(points: Floats, centers: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its squared distance. The first wins a tie."""
    own, _, squares = _two_nearest(checked_points(points), checked_points(centers))
    return own, squares


def partition(points: Floats, cluster: Ints, count: int) -> Partition:
    """The centres, sizes and sums of squares of clusters that are already known."""
    return _partition(checked_points(points), cluster, count)


def _partition(points: Floats, cluster: Ints, count: int, rounds: int = 0) -> Partition:
    centers, sizes = _means(points, cluster, count)
    gaps = centers.take(cluster, axis=0)
    gaps -= points
    within = np.bincount(cluster, np.einsum("ij,ij->i", gaps, gaps), count)
    return Partition(cluster, centers, sizes, np.asarray(within, np.float64), rounds)


def _means(points: Floats, cluster: Ints, count: int) -> tuple[Floats, Ints]:
    from tidyval.numerics.cluster_kernels import add_up

    sizes, sums = np.bincount(cluster, minlength=count), np.zeros((count, points.shape[1]))
    if not sizes.all():
        raise FitError("A cluster lost all its rows. Use other starting centres, or fewer.")
    add_up(points, cluster, sums)
    return sums / sizes[:, None], sizes


def _two_nearest(points: Floats, centers: Floats) -> tuple[Ints, Ints, Floats]:
    from tidyval.numerics.cluster_kernels import two_nearest

    (own, rival), squares = np.empty((2, len(points)), np.int64), np.empty(len(points))
    two_nearest(points, centers, own, rival, squares)
    return own, rival, squares


def _distinct(points: Floats) -> Floats:
    if len(np.unique(points[:, :1])) == len(points):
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


def _improved(points: Floats, start: Floats, limit: int, algorithm: str) -> Partition:
    from tidyval.numerics.cluster_kernels import hartigan_wong, macqueen

    count, rounds = len(start), 1
    own, rival, _ = _two_nearest(points, start)
    centers, sizes = _means(points, own, count)
    if algorithm == "MacQueen":
        rounds = macqueen(points, centers, sizes, own, limit)
    elif algorithm == "Hartigan-Wong" and count > 1:
        rounds = hartigan_wong(points, centers, sizes, own, rival, limit)
    elif count > 1:
        for rounds in range(2, limit + 2):
            nearest = _two_nearest(points, centers)[0]
            if rounds > limit or np.array_equal(nearest, own):
                break
            own = nearest
            centers = _means(points, own, count)[0]
    return _partition(points, own, count, rounds)

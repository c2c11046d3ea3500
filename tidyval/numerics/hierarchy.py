"""Agglomerative clustering, with R's order of ties and its layout of the tree."""

import math

import numpy as np

from tidyval.core.arrays import LARGEST_TO_SQUARE, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen

LINKAGES = ("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")
MOST_ROWS = 40_000


@frozen
class Hierarchy:
    """The merges in order, and the height of each.

    As in R, `merge` counts from one: -3 is the third row, and 3 the cluster of the third merge.
    """

    merge: Ints
    height: Floats

    @property
    def rows(self) -> int:
        return len(self.merge) + 1

    @property
    def order(self) -> Ints:
        """The zero-based rows from left to right, so that no branches cross."""
        merges, leaves, waiting = self.merge.tolist(), [], [len(self.merge)]
        while waiting:
            if (node := waiting.pop()) < 0:
                leaves.append(-node - 1)
            else:
                waiting += reversed(merges[node - 1])
        return np.array(leaves, np.int64)

    def clusters_at(self, height: float) -> int:
        """How many clusters are left when the tree is cut at this height."""
        if (np.diff(self.height) < 0).any():
            raise ArgumentError(
                "The tree's merges do not rise steadily, so it cannot be cut at a height. "
                "Give a number of clusters, or use another linkage."
            )
        return 1 + int((self.height > height).sum())

    def cut(self, count: int) -> Ints:
        """Each row's zero-based cluster among `count`, numbered in order of appearance."""
        rows, merges = self.rows, self.merge[: self.rows - count]
        tops = np.arange(rows + len(merges))
        tops[np.where(merges < 0, -merges - 1, rows + merges - 1)] = tops[rows:, None].copy()
        while not np.array_equal(higher := tops[tops], tops):
            tops = higher
        return by_appearance(tops[:rows])


def by_appearance(labels: Ints) -> Ints:
    """The labels, none of which is negative, renumbered in the order in which they first occur."""
    first = np.full(labels.max(initial=0) + 1, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return first.argsort().argsort()[labels]


def pairwise_distances(points: Floats, metric: str = "euclidean", **options: float) -> Floats:
    """The distance of each pair of rows by a metric of scipy's `pdist`, in R's order."""
    from scipy.spatial.distance import pdist

    if len(points) > MOST_ROWS:
        raise DataError(
            f"The distances of all pairs of {len(points):,} rows are past the limit of "
            f"{MOST_ROWS:,} rows. Take a sample, or use k-means."
        )
    distances: Floats = pdist(points, metric, **options)  # type: ignore[call-overload]
    return distances


def agglomerate(distances: Floats, linkage: str, overwrite: bool = False) -> Hierarchy:
    """The tree of `pairwise_distances` by one of `LINKAGES`. With `overwrite`, they are used up."""
    from tidyval.numerics import cluster_kernels

    rows = (1 + math.isqrt(1 + 8 * len(distances))) // 2
    if rows < 2:
        raise DataError("Hierarchical clustering needs at least two rows.")
    if not -LARGEST_TO_SQUARE < distances.min() <= distances.max() < LARGEST_TO_SQUARE:
        raise DataError("The distances must be finite. Fill or drop missing values.")
    method = getattr(cluster_kernels, linkage.partition(".")[0].upper())
    squares = linkage == "ward.D2"
    merges, heights = np.empty((rows - 1, 2), np.int64), np.empty(rows - 1)
    working = distances if overwrite else np.array(distances, np.float64)
    if squares:
        np.square(working, out=working)
    cluster_kernels.agglomerate(working, rows, method, merges, heights)
    return Hierarchy(merges, np.sqrt(heights) if squares else heights)

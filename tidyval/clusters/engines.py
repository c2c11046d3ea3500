"""The engines of `k_means` and `hier_clust`."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_string, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.factors import from_codes
from tidyval.core.frames import check_distinct, frame_of, from_matrix
from tidyval.core.frozen import frozen
from tidyval.numerics.grouping import rows_by_code
from tidyval.numerics.hierarchy import (
    LINKAGES,
    Hierarchy,
    agglomerate,
    by_appearance,
    pairwise_distances,
)
from tidyval.numerics.k_means import ALGORITHMS, Partition, k_means, nearest_center, partition
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Takes, Task
from tidyval.verbs.methods import HierarchyFitVerbs, KMeansFitVerbs

_CELLS_AT_ONCE = 2**20
_FEW_COLUMNS = 16
_BY_MEMBERS = {"single": np.min, "complete": np.max, "average": np.mean, "median": np.median}


def distance_blocks(rows: Floats, others: Floats) -> Iterator[Floats]:
    """The distances from a few of `rows` at a time to all the `others`."""
    from scipy.spatial.distance import cdist

    step, others = max(_CELLS_AT_ONCE // len(others), 1), np.ascontiguousarray(others)
    return (cdist(rows[start : start + step], others) for start in range(0, len(rows), step))


def total_squares(found: Partition) -> float:
    """The training rows' sum of squares about their mean."""
    gaps = found.centers - grand_mean(found)
    return float(found.within.sum() + found.sizes @ np.square(gaps).sum(axis=1))


def grand_mean(found: Partition) -> Floats:
    mean: Floats = found.sizes @ found.centers / found.sizes.sum()
    return mean


@frozen
class ClusterFit(EngineFit):
    """A fitted clustering of the columns `names`."""

    names: tuple[str, ...]

    @abstractmethod
    def clusters(self, cut: Arguments) -> Partition:
        """The clusters of the training rows. `cut` may say where to cut a tree."""

    @abstractmethod
    def assign(self, points: Floats, found: Partition) -> Ints:
        """The cluster that each new row would join."""

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        cuts = [self.clusters(cut) for cut in submodels]
        numbers = np.array([self.assign(x.values, found) for found in cuts])
        counts = np.array([[len(found.sizes)] for found in cuts])
        return Predictions(cluster=numbers, among=np.broadcast_to(counts, numbers.shape))

    def tidy(self, **cut: float) -> pl.DataFrame:
        found = self.clusters(cut)
        labels = [str(number + 1) for number in range(len(found.sizes))]
        columns = [
            *from_matrix(self.names, found.centers),
            pl.Series("size", found.sizes),
            pl.Series("withinss", found.within),
            from_codes("cluster", np.arange(len(labels)), labels),
        ]
        check_distinct([each.name for each in columns], "The table", "Use extract_centroids().")
        return frame_of(columns)


@frozen
class KMeansFit(KMeansFitVerbs, ClusterFit):
    """`found` has the centres, and the cluster of each training row."""

    row_data = ("found.cluster",)

    found: Partition

    def clusters(self, cut: Arguments) -> Partition:
        if cut:
            raise ArgumentError(f"k-means has no tree to cut by {listing(cut)}. Fit it again.")
        return self.found

    def assign(self, points: Floats, found: Partition) -> Ints:
        return nearest_center(points, found.centers)[0]

    def glance(self) -> pl.DataFrame:
        total, within = total_squares(self.found), float(self.found.within.sum())
        figures = {"totss": total, "tot.withinss": within, "betweenss": total - within}
        return pl.DataFrame({**figures, "iter": self.found.rounds})

    def __repr__(self) -> str:
        found, total = self.found, total_squares(self.found)
        share = 100 * (1 - found.within.sum() / total) if total else 0
        sizes = ", ".join(map(str, found.sizes))
        return (
            f"K-means clustering with {len(found.sizes)} clusters of sizes {sizes}\n\n"
            f"Cluster means:\n{frame_of(from_matrix(self.names, found.centers))}\n\n"
            f"Between-cluster share of the sum of squares: {share:.1f}%"
        )


class KMeans(Engine):
    model, name, modes, function = "k_means", "stats", ("partition",), "stats::kmeans"
    main_arguments = {"num_clusters": ("centers", None)}
    engine_arguments = {"nstart": 1, "iter_max": 10, "algorithm": ALGORITHMS[0]}
    takes = Takes.SPARSE

    def fit(self, task: Task, arguments: Arguments) -> KMeansFit:
        found = k_means(
            task.x.values,
            check_whole(arguments["num_clusters"], "num_clusters"),
            check_whole(arguments["iter_max"], "iter_max", 1, 2**31),
            check_whole(arguments["nstart"], "nstart", 1, 100_000),
            check_choice(arguments["algorithm"], "algorithm", ALGORITHMS),
        )
        cluster, old = by_appearance(found.cluster), np.empty(len(found.sizes), np.int64)
        old[cluster] = found.cluster
        parts = found.centers[old], found.sizes[old], found.within[old]
        return KMeansFit(task.x.names, Partition(cluster, *parts, found.rounds))


@frozen
class HierarchyFit(HierarchyFitVerbs, ClusterFit):
    """A `tree` of the training `points`, and the `cut` that the specification asked for."""

    tree: Hierarchy
    points: Floats
    linkage: str
    distance: str
    cut: Arguments

    def count(self, cut: Arguments) -> int:
        """The number of clusters. As in R, `num_clusters` goes before `cut_height`."""
        for name in cut:
            check_choice(name, "cut", ("num_clusters", "cut_height"))
        given = {name: value for name, value in cut.items() if value is not None} or self.cut
        if "num_clusters" in given:
            return check_whole(given["num_clusters"], "num_clusters", 1, self.tree.rows)
        if "cut_height" not in given:
            raise ArgumentError("Say where to cut the tree, with `num_clusters` or `cut_height`.")
        return self.tree.clusters_at(check_number(given["cut_height"], "cut_height"))

    def clusters(self, cut: Arguments) -> Partition:
        count = self.count(cut)
        return partition(self.points, self.tree.cut(count), count)

    def assign(self, points: Floats, found: Partition) -> Ints:
        if self.linkage == "centroid":
            return nearest_center(points, found.centers)[0]
        if self.linkage.startswith("ward"):
            squares = np.vstack(list(distance_blocks(points, found.centers))) ** 2
            joined: Ints = (squares * (found.sizes / (found.sizes + 1))).argmin(axis=1)
            if (joined != (squares * found.sizes).argmin(axis=1)).any():
                note_correction("a new row joins by Ward's criterion")
            return joined
        if self.linkage not in _BY_MEMBERS:
            raise ArgumentError(
                f"The {self.linkage!r} linkage cannot place new rows. Use another linkage, or "
                "extract_cluster_assignment() for the training rows."
            )
        reduce, members = _BY_MEMBERS[self.linkage], rows_by_code(found.cluster, len(found.sizes))
        apart = [
            np.concatenate([reduce(each, axis=1) for each in distance_blocks(points, own)])  # type: ignore[operator]
            for own in (self.points[rows] for rows in members)
        ]
        nearest: Ints = np.argmin(apart, axis=0)
        return nearest

    def __repr__(self) -> str:
        return (
            f"Cluster method   : {self.linkage}\nDistance         : {self.distance}\n"
            f"Number of objects: {self.tree.rows}"
        )


class Agglomeration(Engine):
    model, name, modes, function = "hier_clust", "stats", ("partition",), "stats::hclust"
    main_arguments = {
        "num_clusters": ("num_clusters", None),
        "cut_height": ("cut_height", None),
        "linkage_method": ("linkage_method", "complete"),
    }
    engine_arguments = {"dist_fun": "euclidean"}
    submodels = ("num_clusters", "cut_height")
    takes = Takes.SPARSE

    def fit(self, task: Task, arguments: Arguments) -> HierarchyFit:
        linkage = check_choice(arguments["linkage_method"], "linkage_method", LINKAGES)
        metric = check_choice(check_string(arguments["dist_fun"], "dist_fun"), "dist_fun", _METRICS)
        cut = {name: arguments[name] for name in self.submodels if arguments[name] is not None}
        points = np.array(task.x.values, order="C")
        # The distances of a few columns cost no more to measure again than to copy.
        is_narrow = points.shape[1] <= _FEW_COLUMNS
        if not is_narrow and metric not in task.cache:
            task.cache[metric] = pairwise_distances(points, metric)
        distances = pairwise_distances(points, metric) if is_narrow else task.cache[metric]
        tree = agglomerate(distances, linkage, overwrite=is_narrow)
        return HierarchyFit(task.x.names, tree, points, linkage, metric, cut)


_METRICS = (
    *("euclidean", "sqeuclidean", "cityblock", "chebyshev", "canberra", "correlation", "cosine"),
    *("jaccard", "hamming", "braycurtis"),
)

"""R's `kmeans`, `dist`, `hclust` and `cutree`."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import as_table, matrix_like, numeric_matrix
from tidyval.classic.text import frame_lines, labelled, named_columns, short
from tidyval.core.arguments import check_choice, check_number, check_whole, one_or_more
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import from_codes
from tidyval.core.frozen import frozen
from tidyval.core.intake import is_frame
from tidyval.core.printing import format_numbers
from tidyval.numerics.hierarchy import LINKAGES, Hierarchy, agglomerate, pairwise_distances
from tidyval.numerics.k_means import ALGORITHMS, k_means
from tidyval.verbs.methods import DistVerbs, HclustVerbs, KmeansVerbs

_METRICS = {
    "euclidean": "euclidean", "maximum": "chebyshev", "manhattan": "cityblock",
    "binary": "jaccard", "minkowski": "minkowski",
}  # fmt: skip


@frozen
class Kmeans(KmeansVerbs):
    """`cluster` labels each row from 1, as in R. `centers`, `size` and `withinss` go by cluster."""

    row_data: ClassVar[tuple[str, ...]] = ("cluster",)

    cluster: pl.Series
    centers: pl.DataFrame
    size: pl.Series
    withinss: pl.Series
    totss: float
    iter: int

    @property
    def tot_withinss(self) -> float:
        return float(self.withinss.sum())

    @property
    def betweenss(self) -> float:
        return self.totss - self.tot_withinss

    def __repr__(self) -> str:
        labels = [str(at + 1) for at in range(len(self.size))]
        means = labelled("", labels, self.centers.columns, self.centers.to_numpy())
        return "\n".join([
            f"K-means clustering with {len(labels)} clusters of sizes "
            + ", ".join(map(str, self.size)),
            "", "Cluster means:", *frame_lines(means), "",
            "Within cluster sum of squares by cluster:",
            " ".join(format_numbers(self.withinss.to_list())),
            f" (between_SS / total_SS = {100 * self.betweenss / (self.totss or math.nan):5.1f} %)",
        ])  # fmt: skip


@verb("stats", dotted="iter_max")
def kmeans(
    x: Table,
    centers: int | Table,
    iter_max: int = 10,
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
) -> Kmeans:
    """Cluster the rows of `x` around `centers`: a number of them, or the ones to start from.

    The best of `nstart` runs from R's random rows is kept. `algorithm` may also be "Lloyd",
    "Forgy" or "MacQueen".

    >>> sorted(tv.classic.kmeans(tv.data("iris")[:, :4], 3, nstart=10).size)
    [38, 50, 62]
    """
    matrix = numeric_matrix(x, "x")
    is_count = isinstance(centers, Real)
    start = (
        check_whole(centers, "centers")
        if is_count
        else matrix_like(matrix.names, centers, "centers")
    )
    if check_whole(nstart, "nstart", 1, 10**6) > 1 and not is_count:
        raise ArgumentError("`nstart` needs `centers` to be a number.")
    limit, algorithm = (
        check_whole(iter_max, "iter_max"),
        check_choice(algorithm, "algorithm", ALGORITHMS),
    )
    found = k_means(matrix.values, start, limit, int(nstart), algorithm)
    return Kmeans(
        pl.Series("cluster", found.cluster + 1),
        named_columns(matrix.names, found.centers),
        pl.Series("size", found.sizes),
        pl.Series("withinss", found.within),
        float(matrix.values.var(axis=0).sum() * matrix.height),
        found.rounds,
    )


def _as_factor(name: str, labels: Ints, count: int) -> pl.Series:
    return from_codes(name, labels - 1, [str(at + 1) for at in range(count)])


@verb("broom")
def tidy(x: Kmeans) -> pl.DataFrame:
    """Each cluster's centre, size and sum of squares."""
    count = len(x.size)
    return x.centers.hstack(
        [x.size, x.withinss, _as_factor("cluster", np.arange(count) + 1, count)]
    )


@verb("broom")
def glance(x: Kmeans) -> pl.DataFrame:
    """The sums of squares, and the number of iterations."""
    sums = {"totss": x.totss, "tot.withinss": x.tot_withinss, "betweenss": x.betweenss}
    return pl.DataFrame(sums | {"iter": x.iter})


@verb("broom")
def augment(x: Kmeans, data: Table) -> pl.DataFrame:
    """The clustered rows, with their `.cluster`."""
    frame = as_table(data, "data")
    if frame.height != len(x.cluster):
        raise DataError(f"`data` must be the {len(x.cluster)} rows that were clustered.")
    return frame.with_columns(_as_factor(".cluster", x.cluster.to_numpy(), len(x.size)))


@frozen
class Dist(DistVerbs):
    """The distance of each pair of `Size` rows: the first row's to the others, then the second's.

    `numpy.asarray` gives the square matrix.
    """

    keeps_data = True

    values: Floats
    Size: int
    Labels: tuple[str, ...] | None
    method: str | None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        from scipy.spatial.distance import squareform

        return np.asarray(squareform(self.values), dtype)

    def __repr__(self) -> str:
        shown = " ".join(map(short, self.values[:6])) + " ..." * (len(self.values) > 6)
        return f"Distances between {self.Size:,} rows: {shown}"


def with_labels(x: Any, name: str) -> tuple[Floats, tuple[str, ...] | None]:
    """The numbers, and the names of the rows if the first column of a frame holds those."""
    if is_frame(x) and (frame := as_table(x, name)).width > 1 and frame.dtypes[0] == pl.String:
        return numeric_matrix(frame[:, 1:], name).values, tuple(map(str, frame[:, 0]))
    return numeric_matrix(x, name).values, None


@verb("stats")
def dist(x: Table, method: str = "euclidean", *, p: float = 2) -> Dist:
    """The distances between the rows of `x`. A first column of strings labels them.

    `method` may also be "manhattan", "maximum", "binary", or "minkowski" with the power `p`.

    >>> np.asarray(tv.classic.dist([1, 4]))
    array([[0., 3.],
           [3., 0.]])
    """
    (values, labels), metric = (
        with_labels(x, "x"),
        _METRICS[check_choice(method, "method", _METRICS)],
    )
    if p != 2 and method != "minkowski":
        raise ArgumentError("`p` goes with method='minkowski'.")
    power = {"p": check_number(p, "p", 0, exclusive=True)} if method == "minkowski" else {}
    points = np.ascontiguousarray(values != 0 if method == "binary" else values, np.float64)
    return Dist(pairwise_distances(points, metric, **power), len(values), labels, method)


@verb("stats", name="as.dist")
def as_dist(m: Table) -> Dist:
    """Take the lower triangle of a square matrix as distances.

    >>> tv.classic.as_dist(np.array([[0, 2], [2, 0]])).values
    array([2.])
    """
    values, labels = with_labels(m, "m")
    if values.shape[0] != values.shape[1]:
        raise DataError(f"`m` must be square, not {values.shape[0]} by {values.shape[1]}.")
    return Dist(values.T[np.triu_indices(len(values), 1)], len(values), labels, None)


@frozen
class Hclust(HclustVerbs):
    """A tree of merges. `order` holds zero-based rows; `merge` is R's code, which counts from 1."""

    hierarchy: Hierarchy
    labels: tuple[str, ...] | None
    method: str
    dist_method: str | None

    @property
    def merge(self) -> Ints:
        return self.hierarchy.merge

    @property
    def height(self) -> pl.Series:
        return pl.Series("height", self.hierarchy.height)

    @property
    def order(self) -> pl.Series:
        return pl.Series("order", self.hierarchy.order)

    def __repr__(self) -> str:
        distance = "" if self.dist_method is None else f"Distance         : {self.dist_method}\n"
        return (
            f"Cluster method   : {self.method}\n{distance}Number of objects: {self.hierarchy.rows}"
        )


@verb("stats")
def hclust(d: Dist, method: str = "complete") -> Hclust:
    """Merge the nearest clusters, one pair at a time, with ties broken as in R.

    `method` may also be "single", "average", "ward.D", "ward.D2", "mcquitty", "median" or
    "centroid".

    >>> tv.classic.dist([1, 2, 10]).hclust().height.to_list()
    [1.0, 9.0]
    """
    tree = agglomerate(d.values, check_choice(method, "method", LINKAGES))
    return Hclust(tree, d.Labels, method, d.method)


@verb("stats")
def cutree(
    tree: Hclust, k: int | Sequence[int] | None = None, h: float | Sequence[float] | None = None
) -> pl.Series | pl.DataFrame:
    """Each row's cluster, from 1, among `k` clusters or at the height `h`; a column for each cut.

    >>> tv.classic.dist([1, 2, 10]).hclust().cutree(2).to_list()
    [1, 1, 2]
    """
    if (k is None) == (h is None):
        raise ArgumentError("Give either `k`, the number of clusters, or the height `h`.")
    hierarchy, columns = tree.hierarchy, {}
    for cut in one_or_more(h if k is None else k):
        if k is None:
            count = hierarchy.clusters_at(check_number(cut, "h"))
        else:
            count = check_whole(cut, "k", 1, hierarchy.rows)
        columns[short(cut, 15)] = hierarchy.cut(count) + 1
    frame = pl.DataFrame(columns)
    return frame.to_series().alias("cluster") if frame.width == 1 else frame

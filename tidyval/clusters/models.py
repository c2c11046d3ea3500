"""The functions that describe a clustering."""

from tidyval.parsnip.models import Name, Number, Whole
from tidyval.parsnip.spec import Model, ModelSpec, new_spec
from tidyval.verbs.decorator import verb


@verb("tidyclust")
def k_means(
    mode: str = "partition", engine: str = "stats", num_clusters: Whole = None
) -> ModelSpec:
    """k-means with `num_clusters` centres, started from the rows that R would draw.

    The engine's `algorithm` is "Hartigan-Wong", "Lloyd" or "MacQueen". Clusters are numbered in
    order of appearance.

    Engines, with their defaults (None leaves the choice to the engine):
    - "stats" uses `num_clusters=None`, and takes `nstart=1, iter_max=10, algorithm="Hartigan-Wong"`
      in `set_engine`.

    >>> points = pl.DataFrame({"x": [0.0, 1.0, 10.0, 11.0]})
    >>> tv.k_means(num_clusters=2).fit("~ x", points).extract_centroids().rows()
    [('Cluster_1', 0.5), ('Cluster_2', 10.5)]
    """
    kind = Model("k_means", "K Means Cluster", ("partition",))
    return new_spec(kind, mode, engine, num_clusters=num_clusters)


@verb("tidyclust")
def hier_clust(
    mode: str = "partition",
    engine: str = "stats",
    num_clusters: Whole = None,
    cut_height: Number = None,
    linkage_method: Name = "complete",
) -> ModelSpec:
    """Agglomerative clustering, cut into `num_clusters` or at `cut_height`.

    `predict` and the extractors also take either, so one tree serves every cut. `linkage_method`
    is "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median" or "centroid".
    The engine's `dist_fun` names a metric of scipy's `pdist`, such as "correlation".

    Engines, with their defaults (None leaves the choice to the engine):
    - "stats" uses `num_clusters=None, cut_height=None, linkage_method="complete"`, and takes
      `dist_fun="euclidean"` in `set_engine`.

    >>> tree = tv.hier_clust().fit("~ x", pl.DataFrame({"x": [0.0, 1.0, 10.0]}))
    >>> tree.extract_cluster_assignment(cut_height=5)[".cluster"].to_list()
    ['Cluster_1', 'Cluster_1', 'Cluster_2']
    """
    return new_spec(
        Model("hier_clust", "Hierarchical Clustering", ("partition",)),
        mode,
        engine,
        num_clusters=num_clusters,
        cut_height=cut_height,
        linkage_method=linkage_method,
    )

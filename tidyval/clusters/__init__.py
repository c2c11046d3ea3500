"""R's tidyclust: models with no outcome, what they found, and how tight their clusters are."""

from tidyval.clusters.extractors import (
    extract_centroids,
    extract_cluster_assignment,
    extract_fit_summary,
)
from tidyval.clusters.metrics import (
    cluster_metric_set,
    silhouette,
    silhouette_avg,
    silhouette_avg_vec,
    sse_ratio,
    sse_ratio_vec,
    sse_total,
    sse_total_vec,
    sse_within,
    sse_within_total,
    sse_within_total_vec,
)
from tidyval.clusters.models import hier_clust, k_means
from tidyval.clusters.search import tune_cluster

__all__ = [
    "cluster_metric_set",
    "extract_centroids",
    "extract_cluster_assignment",
    "extract_fit_summary",
    "hier_clust",
    "k_means",
    "silhouette",
    "silhouette_avg",
    "silhouette_avg_vec",
    "sse_ratio",
    "sse_ratio_vec",
    "sse_total",
    "sse_total_vec",
    "sse_within",
    "sse_within_total",
    "sse_within_total_vec",
    "tune_cluster",
]

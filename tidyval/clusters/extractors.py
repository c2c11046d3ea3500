"""What a clustering found in its training rows."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.clusters.engines import ClusterFit, HierarchyFit, total_squares
from tidyval.core.arguments import check_string
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import frame_of, from_matrix
from tidyval.outcomes.absent import cluster_labels
from tidyval.parsnip.training import ModelFit
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow


def cluster_fit(object: ModelFit | Workflow) -> ClusterFit:
    model = object.fitted.model if isinstance(object, Workflow) else object
    if not (isinstance(model, ModelFit) and isinstance(model.fit, ClusterFit)):
        raise ArgumentError("`object` must be a fitted k_means() or hier_clust(), or its workflow.")
    return model.fit


def note_squares(fit: ClusterFit) -> None:
    if isinstance(fit, HierarchyFit):
        note_correction("a tree's sums of squares are squared")


@verb("tidyclust", options=True)
def extract_cluster_assignment(
    object: ModelFit | Workflow, *, prefix: str = "Cluster_", **cut: float
) -> pl.DataFrame:
    """The `.cluster` of each training row, named with `prefix`.

    A tree may be cut anew, by `num_clusters` or `cut_height`.

    >>> points = pl.DataFrame({"x": [0.0, 1.0, 10.0, 11.0]})
    >>> fitted = tv.k_means(num_clusters=2).fit("~ x", points)
    >>> fitted.extract_cluster_assignment()[".cluster"].to_list()
    ['Cluster_1', 'Cluster_1', 'Cluster_2', 'Cluster_2']
    """
    found, prefix = cluster_fit(object).clusters(cut), check_string(prefix, "prefix")
    return cluster_labels(".cluster", found.cluster, len(found.sizes), prefix).to_frame()


@verb("tidyclust", options=True)
def extract_centroids(
    object: ModelFit | Workflow, *, prefix: str = "Cluster_", **cut: float
) -> pl.DataFrame:
    """Each cluster's mean of the processed columns. See `extract_cluster_assignment`.

    >>> points = pl.DataFrame({"x": [0.0, 1.0, 10.0, 11.0]})
    >>> fitted = tv.k_means(num_clusters=2).fit("~ x", points)
    >>> fitted.extract_centroids().rows()
    [('Cluster_1', 0.5), ('Cluster_2', 10.5)]
    """
    fit, prefix = cluster_fit(object), check_string(prefix, "prefix")
    centers = fit.clusters(cut).centers
    labels = cluster_labels(".cluster", np.arange(len(centers)), len(centers), prefix)
    return frame_of([labels, *from_matrix(fit.names, centers)])


@verb("tidyclust", options=True, replay="never")
def extract_fit_summary(
    object: ModelFit | Workflow, *, prefix: str = "Cluster_", **cut: float
) -> dict[str, Any]:
    """The clusters' names, centroids, sizes and sums of squares, and each row's cluster."""
    fit, prefix = cluster_fit(object), check_string(prefix, "prefix")
    found = fit.clusters(cut)
    count = len(found.sizes)
    note_squares(fit)
    return {
        "cluster_names": cluster_labels("", np.arange(count), count, prefix),
        "centroids": frame_of(from_matrix(fit.names, found.centers)),
        "n_members": found.sizes.copy(),
        "sse_within_total_total": found.within.copy(),
        "sse_total": total_squares(found),
        "orig_labels": found.cluster + 1,
        "cluster_assignments": cluster_labels("", found.cluster, count, prefix),
    }

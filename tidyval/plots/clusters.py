"""Pictures of clusterings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.clusters.engines import HierarchyFit, KMeansFit
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.core.intake import Vector, as_column
from tidyval.numerics.hierarchy import Hierarchy
from tidyval.outcomes.absent import cluster_labels
from tidyval.plots.style import GUIDE, colours, house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_LABELS = 100


@verb("ggplot2")
def autoplot(
    object: HierarchyFit | KMeansFit, *, labels: Vector | None = None, **cut: float
) -> "ggplot":
    """Draw a tree as a dendrogram, or the centres of k-means as a line for each cluster.

    A dendrogram takes `labels` for its rows, and is coloured by `num_clusters` or `cut_height`.
    """
    import plotnine as p9

    if isinstance(object, HierarchyFit):
        names = None if labels is None else as_labels(as_column(labels, "labels")).to_list()
        return dendrogram(object.tree, names, object.count(cut) if cut or object.cut else None)
    if labels is not None:
        raise ArgumentError("`labels` are for the rows of a dendrogram. Leave them out.")
    centers = object.clusters(cut).centers
    cluster, column = np.indices(centers.shape).reshape(2, -1)
    table = pl.DataFrame(
        [
            cluster_labels("Cluster", cluster, len(centers)),
            pl.Series("Variable", object.names, pl.Enum(object.names)).gather(column),
            pl.Series("Centre", centers.ravel()),
        ]
    )
    mapping = p9.aes("Variable", "Centre", colour="Cluster", group="Cluster")
    plot = p9.ggplot(table.to_pandas(), mapping) + p9.geom_point() + house_theme()
    plot += p9.scale_colour_manual(values=colours(len(centers)))
    return plot + p9.geom_line() if len(object.names) > 1 else plot


def dendrogram(
    tree: Hierarchy, labels: Sequence[str] | None = None, count: int | None = None
) -> "ggplot":
    """The tree, with each of `count` clusters in a colour of its own."""
    import plotnine as p9

    rows, order = tree.rows, tree.order
    if labels is not None and len(labels) != rows:
        raise ArgumentError(f"`labels` must name each of the {rows} rows, not {len(labels)}.")
    children = np.where(tree.merge < 0, -tree.merge - 1, rows + tree.merge - 1)
    across, heights = np.zeros(2 * rows - 1), np.concatenate([np.zeros(rows), tree.height])
    across[order] = np.arange(rows)
    groups = np.full(2 * rows - 1, -1)
    if count is not None:
        groups[:rows] = tree.cut(count)
    for node, (left, right) in enumerate(children.tolist(), rows):
        across[node] = (across[left] + across[right]) / 2
        groups[node] = groups[left] if groups[left] == groups[right] else -1
    child, parent = children.ravel(), np.repeat(np.arange(rows, 2 * rows - 1), 2)
    branches = pl.DataFrame(
        {
            "x": np.tile(across[child], 2),
            "xend": np.concatenate([across[child], across[parent]]),
            "y": np.concatenate([heights[child], heights[parent]]),
            "yend": np.tile(heights[parent], 2),
            "colour": np.array([*colours(count or 0), GUIDE])[np.tile(groups[child], 2)],
        }
    )
    names = [str(row) if labels is None else labels[row] for row in order.tolist()]
    shown = names if rows <= _MOST_LABELS else []
    return (
        p9.ggplot(branches.to_pandas(), p9.aes("x", "y", xend="xend", yend="yend", colour="colour"))
        + p9.geom_segment()
        + p9.scale_colour_identity()
        + p9.scale_x_continuous(breaks=list(range(len(shown))), labels=shown)
        + p9.labs(x="", y="Height")
        + house_theme()
        + p9.theme(
            axis_text_x=p9.element_text(rotation=90, size=min(9, 330 / rows)),
            panel_grid=p9.element_blank(),
        )
    )

"""The cluster package's `pam` and `silhouette`."""

from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.clusters import Dist, dist, with_labels
from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import as_table, finite_numbers
from tidyval.classic.text import named_lines
from tidyval.clusters.metrics import silhouettes_of
from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.core.row_data import required
from tidyval.core.threads import limit_blas
from tidyval.verbs.methods import PamVerbs

_ROUNDING = 1e-12


@frozen
class SilhouetteInfo:
    """`widths` is the frame of `silhouette`, by cluster and then from the widest down."""

    widths: pl.DataFrame
    clus_avg_widths: pl.Series
    avg_width: float


@frozen
class Pam(PamVerbs):
    """`clustering` labels each row from 1. `id_med` has the zero-based rows of the `medoids`.

    `objective` is the mean distance to the nearest medoid, after each of the two phases.
    """

    row_data: ClassVar[tuple[str, ...]] = ("clustering", "silinfo")

    clustering: pl.Series
    id_med: pl.Series
    medoids: pl.DataFrame | None
    objective: dict[str, float]
    silinfo: SilhouetteInfo | None

    def __repr__(self) -> str:
        medoids = self.id_med.to_list() if self.medoids is None else self.medoids
        return "\n".join([f"Medoids:\n{medoids}", "Objective:", *named_lines(self.objective)])


def _square(distances: Dist) -> Floats:
    check_cells(distances.Size, 2 * distances.Size, "The distances", "Use a sample of the rows.")
    square = np.asarray(distances)
    if not np.isfinite(square.sum()):
        raise DataError("Some distances are missing or too large to add up. Rescale the columns.")
    return square


def _built(distances: Floats, count: int, spare: Floats) -> list[int]:
    """Add the row that brings the others nearest, in turn. Of equals, the last is taken."""
    chosen, nearest = list[int](), np.full(len(distances), np.inf)
    for _ in range(count):
        totals = np.einsum("ij->i", np.minimum(distances, nearest, out=spare))
        totals[chosen] = np.inf
        chosen.append(int(np.flatnonzero(totals <= totals.min() * (1 + _ROUNDING))[-1]))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return sorted(chosen)


def _swapped(distances: Floats, chosen: list[int], spare: Floats) -> list[int]:
    """Make the best swap of a medoid for another row, while one helps (Schubert 2019)."""
    while len(chosen) > 1:
        own, (nearest, second) = distances[chosen].argmin(axis=0), np.sort(distances[chosen], 0)[:2]
        members = (own[:, None] == np.arange(len(chosen))).astype(np.float64)
        totals = np.minimum(distances, nearest, out=spare) @ (1 - members)
        totals += np.minimum(distances, second, out=spare) @ members
        if totals.min() >= nearest.sum() * (1 - _ROUNDING):
            break
        row, place = np.argwhere(totals <= totals.min() * (1 + _ROUNDING))[0].tolist()
        chosen = sorted([*chosen[:place], row, *chosen[place + 1 :]])
    return chosen


def _widths(labels: Ints, distances: Floats) -> dict[str, Any]:
    seen, own = np.unique(labels, return_inverse=True)
    if not 1 < len(seen) < len(labels):
        raise DataError("Silhouettes need two clusters or more, and fewer than the rows.")
    neighbours, widths = silhouettes_of(own, [distances])
    return {"cluster": labels, "neighbor": seen[neighbours], "sil_width": widths}


@verb("cluster")
def pam(
    x: Table | Dist,
    k: int,
    diss: bool | None = None,
    metric: str = "euclidean",
    *,
    stand: bool = False,
) -> Pam:
    """Cluster the rows of `x`, or those of a `dist`, around `k` of them.

    `metric` may also be "manhattan". `stand` first divides each column by its mean absolute
    deviation. `diss` says whether `x` holds distances, which its type shows already.

    >>> tv.classic.pam(tv.data("iris")[:, :4], 3).id_med.to_list()
    [7, 78, 112]
    """
    check_choice(metric, "metric", ("euclidean", "manhattan"))
    if diss is not None and check_flag(diss, "diss") != isinstance(x, Dist):
        raise ArgumentError("`diss` must be True only for distances. Make those with as_dist().")
    if isinstance(x, Dist):
        if metric != "euclidean" or stand:
            raise ArgumentError("`metric` and `stand` do not apply to distances. Leave them out.")
        distances = _square(x)
    else:
        values = with_labels(x, "x")[0]
        if check_flag(stand, "stand"):
            spreads = abs(values - values.mean(axis=0)).mean(axis=0)
            values = values / np.where(spreads > 0, spreads, 1)
        distances = _square(dist(values, metric))
    spare = np.empty_like(distances)
    built = _built(distances, check_whole(k, "k", 1, len(distances) - 1), spare)
    with limit_blas(1):
        chosen = np.array(_swapped(distances, built, spare))
    own = distances[chosen].argmin(axis=0)
    own[chosen] = np.arange(len(chosen))
    order = np.argsort(np.unique(own, return_index=True)[1])
    labels, rows, info = np.argsort(order)[own] + 1, chosen[order], None
    if len(rows) > 1:
        columns = _widths(labels, distances)
        each = columns["sil_width"]
        ranks = np.lexsort([-each, labels])
        widths = pl.DataFrame({name: values[ranks] for name, values in columns.items()})
        means = np.bincount(labels - 1, each) / np.bincount(labels - 1)
        info = SilhouetteInfo(widths, pl.Series("width", means), float(each.mean()))
    phases = {"build": built, "swap": chosen.tolist()}
    return Pam(
        pl.Series("cluster", labels), pl.Series("id.med", rows),
        None if isinstance(x, Dist) else as_table(x, "x")[rows],
        {name: float(distances[at].min(axis=0).mean()) for name, at in phases.items()}, info,
    )  # fmt: skip


@verb("cluster")
def silhouette(x: Pam | Vector, dist: Dist | None = None) -> pl.DataFrame:
    """Each row's `cluster`, the nearest other as its `neighbor`, and its `sil_width`.

    `x` is a fit from `pam`, or the numbers of the rows' clusters with their distances `dist`.

    >>> tv.classic.silhouette([1, 1, 2], tv.classic.dist([0, 1, 5]))["sil_width"].to_list()
    [0.8, 0.75, 0.0]
    """
    if isinstance(x, Pam) and dist is None and (info := required(x.silinfo)) is not None:
        return info.widths
    if isinstance(x, Pam) or not isinstance(dist, Dist):
        raise ArgumentError("Give a pam() of two clusters or more, or clusters with their dist().")
    labels = finite_numbers(x, "x", dist.Size)
    if (labels % 1).any():
        raise DataError("`x` must hold the clusters' numbers.")
    return pl.DataFrame(_widths(labels.astype(np.int64), _square(dist)))

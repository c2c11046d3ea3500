"""How tight and how far apart clusters are."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
import polars as pl

from tidyval.clusters.engines import ClusterFit, distance_blocks, grand_mean, total_squares
from tidyval.clusters.extractors import cluster_fit, note_squares
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import check_rows, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.numerics.k_means import Partition, nearest_center
from tidyval.outcomes.absent import cluster_labels
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.training import ModelFit
from tidyval.tuning.fit_metrics import FitMetricSet
from tidyval.verbs.decorator import verb
from tidyval.verbs.r_form import RForm
from tidyval.verbs.record import Call, snapshot, with_record
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.evaluate import score_table
from tidyval.yardstick.metric import Metric, Score


@frozen
class Scored:
    """A clustering, with the rows to score or their distances. With neither, its own rows count."""

    fit: ClusterFit
    found: Partition
    points: Floats | None = None
    distances: Floats | None = None

    @cached_property
    def within(self) -> tuple[Floats, Ints]:
        """Each cluster's sum of squares and its size. New rows go to their nearest centroid."""
        if self.points is None:
            note_squares(self.fit)
            return self.found.within, self.found.sizes
        own, squares = nearest_center(self.points, self.found.centers)
        count = len(self.found.sizes)
        return np.asarray(np.bincount(own, squares, count)), np.bincount(own, minlength=count)

    def silhouettes(self) -> tuple[Ints, Ints, Floats]:
        """Each row's cluster, its neighbouring cluster, and its width."""
        points = self.points
        own = self.found.cluster if points is None else self.fit.assign(points, self.found)
        blocks: Iterable[Floats]
        if self.distances is not None and self.distances.shape == (len(own), len(own)):
            blocks = [self.distances]
        elif self.distances is not None:
            raise ArgumentError(f"`dists` must hold the distances among {len(own)} rows.")
        elif points is None:
            raise ArgumentError("Silhouettes need `new_data`, or the distances as `dists`.")
        else:
            blocks = distance_blocks(points, points)
        return own, *silhouettes_of(own, blocks)


def squares_within(scored: Scored) -> float:
    return float(scored.within[0].sum())


def squares_in_all(scored: Scored) -> float:
    if scored.points is None:
        note_squares(scored.fit)
        return total_squares(scored.found)
    return float(np.square(scored.points - grand_mean(scored.found)).sum())


def share_within(scored: Scored) -> float:
    total = squares_in_all(scored)
    return squares_within(scored) / total if total else np.nan


def mean_width(scored: Scored) -> float:
    return float(scored.silhouettes()[2].mean())


def silhouettes_of(own: Ints, blocks: Iterable[Floats]) -> tuple[Ints, Floats]:
    sizes, rows = np.bincount(own), np.arange(len(own))
    if not 1 < np.count_nonzero(sizes) < len(own):
        return np.full(len(own), -1), np.full(len(own), np.nan)
    members = (own[:, None] == np.arange(len(sizes))).astype(np.float64)
    sums = np.vstack([block @ members for block in blocks])
    with np.errstate(invalid="ignore", divide="ignore"):
        inside, means = sums[rows, own] / (sizes[own] - 1), np.where(sizes, sums / sizes, inf)
        means[rows, own] = inf
        outside = means.min(axis=1)
        widths = (outside - inside) / np.maximum(inside, outside)
    return means.argmin(axis=1), np.nan_to_num(widths)


def _scored(object: ModelFit | Workflow, new_data: Data | None, dists: Any = None) -> Scored:
    from scipy.spatial.distance import squareform

    fit, points, distances = cluster_fit(object), None, None
    if new_data is not None:
        frame = as_frame(new_data, "new_data")
        check_rows(frame, "new_data")
        if isinstance(object, Workflow):
            x = object.fitted.mold.predictors(frame)
        else:
            x = object.encoder.encode(frame)
        if x.incomplete_rows() is not None:
            raise DataError(f"Fill or drop the missing values in {x.named(np.isnan(x.values))}.")
        points = x.values
    if dists is not None:
        distances = np.asarray(dists, np.float64)
        if not np.isfinite(distances).all():
            raise ArgumentError("`dists` must be finite. Drop the rows with missing values.")
        distances = squareform(distances) if distances.ndim == 1 else distances
    return Scored(fit, fit.clusters({}), points, distances)


_METRICS = {
    metric.name: metric
    for metric in (
        Metric("sse_within_total", "cluster", "zero", (0, inf), squares_within),
        Metric("sse_total", "cluster", "zero", (0, inf), squares_in_all),
        Metric("sse_ratio", "cluster", "zero", (0, 1), share_within),
        Metric("silhouette_avg", "cluster", "maximize", (-1, 1), mean_width),
    )
}


def _scores(metrics: Iterable[Metric], cuts: Sequence[Scored]) -> list[Score]:
    rows = np.array([cut.found.sizes.sum() for cut in cuts])
    return [
        Score(each.name, "standard", np.array([each.arithmetic(cut) for cut in cuts]), rows)
        for each in metrics
    ]


def _table(name: str, scored: Scored) -> pl.DataFrame:
    return score_table(_scores([_METRICS[name]], [scored]))


@frozen
class ClusterMetricSet(FitMetricSet):
    """Metrics of a clustering. Call it on a fit, or pass it to `tune_cluster`."""

    def __call__(self, object: ModelFit | Workflow, new_data: Data | None = None) -> pl.DataFrame:  # type: ignore[override]
        rows = None if new_data is None else snapshot(as_frame(new_data, "new_data"))
        with collect_corrections() as made:
            table = score_table(_scores(self.metrics, [_scored(object, rows)]))
        form = RForm("tidyclust", "(")
        return with_record(table, Call("(", (self, object, rows), form=form, corrections=(*made,)))

    def score_fit(
        self, model: ModelFit, x: Predictors, submodels: Sequence[Arguments]
    ) -> list[Score]:
        fit, points = cluster_fit(model), x.values
        return _scores(self.metrics, [Scored(fit, fit.clusters(cut), points) for cut in submodels])


@verb("tidyclust")
def cluster_metric_set(*metrics: Callable[..., pl.DataFrame]) -> ClusterMetricSet:
    """Combine any of `sse_within_total`, `sse_total`, `sse_ratio` and `silhouette_avg`."""
    known = (sse_within_total, sse_total, sse_ratio, silhouette_avg)
    if not metrics or any(each not in known for each in metrics):
        raise ArgumentError("cluster_metric_set() needs cluster metrics, such as tv.sse_ratio.")
    return ClusterMetricSet(tuple(_METRICS[each.__name__] for each in dict.fromkeys(metrics)))


@verb("tidyclust")
def sse_within(object: ModelFit | Workflow, new_data: Data | None = None) -> pl.DataFrame:
    """Each cluster's sum of squared distances to its centroid, and its size.

    The rows are the training rows, or those of `new_data`, each with its nearest centroid.
    """
    squares, sizes = _scored(object, new_data).within
    labels = cluster_labels(".cluster", np.arange(len(sizes)), len(sizes))
    size = "n_members" if new_data is None else "n_obs"
    return pl.DataFrame({".cluster": labels, "wss": squares, size: sizes}).filter(sizes > 0)


@verb("tidyclust")
def sse_within_total(object: ModelFit | Workflow, new_data: Data | None = None) -> pl.DataFrame:
    """The sum of `sse_within` over the clusters.

    >>> fit = tv.k_means(num_clusters=2).fit("~ x", pl.DataFrame({"x": [0.0, 2.0, 10.0, 12.0]}))
    >>> fit.sse_within_total().row(0)
    ('sse_within_total', 'standard', 4.0)
    """
    return _table("sse_within_total", _scored(object, new_data))


def sse_within_total_vec(object: ModelFit | Workflow, new_data: Data | None = None) -> float:
    """`sse_within_total` as a number."""
    return squares_within(_scored(object, new_data))


@verb("tidyclust")
def sse_total(object: ModelFit | Workflow, new_data: Data | None = None) -> pl.DataFrame:
    """The sum of squared distances of the training rows, or `new_data`, to the training mean.

    >>> points = pl.DataFrame({"x": [0.0, 1.0, 10.0, 11.0]})
    >>> fitted = tv.k_means(num_clusters=2).fit("~ x", points)
    >>> tv.sse_total(fitted)[".estimate"].round(3).item()
    101.0
    """
    return _table("sse_total", _scored(object, new_data))


def sse_total_vec(object: ModelFit | Workflow, new_data: Data | None = None) -> float:
    """`sse_total` as a number."""
    return squares_in_all(_scored(object, new_data))


@verb("tidyclust")
def sse_ratio(object: ModelFit | Workflow, new_data: Data | None = None) -> pl.DataFrame:
    """`sse_within_total` as a share of `sse_total`.

    >>> points = pl.DataFrame({"x": [0.0, 1.0, 10.0, 11.0]})
    >>> fitted = tv.k_means(num_clusters=2).fit("~ x", points)
    >>> tv.sse_ratio(fitted)[".estimate"].round(3).item()
    0.01
    """
    return _table("sse_ratio", _scored(object, new_data))


def sse_ratio_vec(object: ModelFit | Workflow, new_data: Data | None = None) -> float:
    """`sse_ratio` as a number."""
    return share_within(_scored(object, new_data))


@verb("tidyclust")
def silhouette(
    object: ModelFit | Workflow, new_data: Data | None = None, dists: Any = None
) -> pl.DataFrame:
    """For each row, how much nearer it is to its own cluster than to the next, from -1 to 1.

    Give `new_data`, or as `dists` the distances among the training rows: a square matrix, or the
    vector that scipy's `pdist` gives. With one cluster the widths are missing.
    """
    scored = _scored(object, new_data, dists)
    own, neighbor, widths = scored.silhouettes()
    count = len(scored.found.sizes)
    labels = [cluster_labels("cluster", own, count), cluster_labels("neighbor", neighbor, count)]
    return pl.DataFrame([*labels, from_floats("sil_width", widths)])


@verb("tidyclust")
def silhouette_avg(
    object: ModelFit | Workflow, new_data: Data | None = None, dists: Any = None
) -> pl.DataFrame:
    """The mean width of `silhouette`. Higher is better."""
    return _table("silhouette_avg", _scored(object, new_data, dists))


def silhouette_avg_vec(
    object: ModelFit | Workflow, new_data: Data | None = None, dists: Any = None
) -> float:
    """`silhouette_avg` as a number."""
    return mean_width(_scored(object, new_data, dists))

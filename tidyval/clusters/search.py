"""Tuning a clustering."""

from tidyval.clusters.metrics import (
    ClusterMetricSet,
    cluster_metric_set,
    sse_total,
    sse_within_total,
)
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.intake import Data
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control
from tidyval.tuning.grid import search_grid
from tidyval.tuning.results import TuneResults
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Preprocessor, Workflow


@verb("tidyclust", formulas="preprocessor")
def tune_cluster(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: int | Data = 10,
    metrics: ClusterMetricSet | None = None,
    control: Control | None = None,
) -> TuneResults:
    """Score each candidate clustering on each resample. The arguments are those of `tune_grid`.

    As in R, a candidate is scored on the rows that it was fitted to. `metrics` is a
    `cluster_metric_set`, by default of `sse_within_total` and `sse_total`.

    >>> flow = tv.workflow("~ mpg + wt", tv.hier_clust(num_clusters=tv.tune()))
    >>> widths = tv.cluster_metric_set(tv.silhouette_avg)
    >>> folds, grid = tv.vfold_cv(tv.data("mtcars"), v=3), tv.crossing(num_clusters=[2, 3])
    >>> flow.tune_cluster(folds, grid=grid, metrics=widths).collect_metrics().shape
    (2, 7)
    """
    if metrics is None:
        metrics = cluster_metric_set(sse_within_total, sse_total)
    if not isinstance(metrics, ClusterMetricSet):
        raise ArgumentError("`metrics` must be such as tv.cluster_metric_set(tv.sse_ratio).")
    workflow, rows = workflow_and_rows(object, preprocessor, resamples)
    note_correction("a cluster search has tune's streams and labels")
    return search_grid(new_search(workflow, rows, metrics, control, param_info), grid)

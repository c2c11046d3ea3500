"""Training against assessment scores, along a parameter and along the training size."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arguments import check_numbers
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.intake import Data
from tidyval.dials.parameter_set import ParameterSet
from tidyval.random.stream import current_stream
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.averages import Summary, summarize
from tidyval.tuning.collect import labelled, metric_columns
from tidyval.tuning.control import Control
from tidyval.tuning.encoded import SharedRows
from tidyval.tuning.evaluate import gather, run_all
from tidyval.tuning.execute import Assignment, Batch, Job, Report, execute
from tidyval.tuning.grid import candidates_of, untuned_candidate
from tidyval.tuning.plan import plan
from tidyval.tuning.results import Search, TuneResults
from tidyval.tuning.search import new_search, with_outcome_levels
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.sets import MetricSet

_SETS = ("training", "assessment")
_IN_TIME_ORDER = ("rolling", "sliding", "time")


@verb("tidyval")
def validation_curve(
    object: Workflow,
    resamples: Rset,
    *,
    param_info: ParameterSet | None = None,
    grid: int | Data = 10,
    metrics: MetricSet | None = None,
    control: Control | None = None,
) -> pl.DataFrame:
    """Score each candidate on the rows that trained it and on those held out.

    The arguments are those of `tune_grid`, and the result is its `collect_metrics` with a `set` of
    "training" or "assessment". Where the two part, the model overfits; `autoplot` shows it.

    >>> curved = tv.recipe("mpg ~ wt", tv.data("mtcars")).step_poly("wt", degree=tv.tune())
    >>> flow, folds = tv.workflow(curved, tv.linear_reg()), tv.vfold_cv(tv.data("mtcars"), 4)
    >>> tv.validation_curve(flow, folds, grid=tv.crossing(degree=[1, 4])).columns
    ['degree', 'set', '.metric', '.estimator', 'mean', 'n', 'std_err', '.config']
    """
    search = new_search(object, resamples, metrics, control, param_info)
    if not search.parameters:
        raise ArgumentError("Mark the parameter that the curve follows with tune().")
    candidates, order = candidates_of(search, grid)
    results = _on_both_sides(search, _honest_splits(search), candidates, order)
    summary = summarize(results.table.estimates)
    numbers = np.repeat(np.arange(candidates.height), len(results.table.metrics))
    return labelled(results, numbers, after=_columns(results, summary))


@verb("tidyval")
def learning_curve(
    object: Workflow,
    resamples: Rset,
    sizes: Sequence[float] = (0.1, 0.25, 0.5, 0.75, 1),
    *,
    metrics: MetricSet | None = None,
    control: Control | None = None,
) -> pl.DataFrame:
    """Score a workflow on its training and assessment rows as it is given more rows to learn from.

    `sizes` up to 1 are shares of each resample's analysis rows, and larger ones are counts; `size`
    in the result is the mean count. Each size's rows are drawn at random and include those of the
    smaller sizes. For resamples in time order, they are the latest rows.

    >>> flow, folds = tv.workflow("mpg ~ wt", tv.linear_reg()), tv.vfold_cv(tv.data("mtcars"), 4)
    >>> tv.learning_curve(flow, folds, [0.5, 1])["size"].unique().sort().to_list()
    [12.0, 24.0]
    """
    search = new_search(object, resamples, metrics, control)
    check_tuned(object.tunables(), "draw its learning curve")
    splits = _honest_splits(search)
    available = np.array([len(split.in_rows) for split in splits])
    distinct = {tuple(_counts(size, available)) for size in check_numbers(sizes, "sizes")}
    counts = np.array(sorted(distinct))
    in_time_order = any(word in resamples.kind for word in _IN_TIME_ORDER)
    subsets = []
    for split, wanted in zip(splits, counts.T, strict=True):
        rows, held_out = split.in_id, split.out_id
        order = np.arange(len(rows))[::-1] if in_time_order else current_stream().indices(len(rows))
        subsets += [
            replace(split, inside=rows[np.sort(order[:n])], outside=held_out) for n in wanted
        ]
    results = _on_both_sides(search, subsets, untuned_candidate(), [0])
    summary = summarize(results.table.estimates.reshape(len(splits), len(counts), -1))
    size = pl.Series("size", np.repeat(counts.mean(axis=1), len(results.table.metrics)))
    return pl.DataFrame([size, *_columns(results, summary)])


def _counts(size: float, available: Ints) -> Ints:
    if 0 < size <= 1:
        return np.maximum(np.round(size * available), 1).astype(np.int64)
    if not (size.is_integer() and 1 < size <= available.min()):
        raise ArgumentError(
            f"`sizes` must be shares above 0 and up to 1, or whole numbers of rows up to "
            f"{available.min():,}, not {size:g}."
        )
    return np.full(len(available), int(size))


def _honest_splits(search: Search) -> list[Split]:
    splits = [s for s in with_outcome_levels(search) if s.kind != "apparent" and len(s.out_rows)]
    if search.pooled or not splits:
        raise ArgumentError("A curve needs resamples that hold out several rows. Use vfold_cv().")
    return splits


def _on_both_sides(
    search: Search, splits: Sequence[Split], candidates: pl.DataFrame, order: Sequence[int]
) -> TuneResults:
    """Results that have each metric twice: on the training rows, then on the assessment rows."""
    workflow = search.workflow
    search = replace(search, resamples=replace(search.resamples, members=tuple(splits)))
    wanted = {number: candidates.row(number, named=True) for number in order}
    whole = plan(wanted, workflow.tunables(), workflow.model.checked_engine().submodels)
    streams = current_stream().side_streams(len(splits))
    assignments = [Assignment(at, whole, stream) for at, stream in enumerate(streams)]
    job = Job(workflow, splits, search.metrics, search.control, True, shared=SharedRows(splits))
    evaluation = run_all(search, _fit_once, job, assignments, heavy=False)
    return gather(search, candidates, evaluation)


def _fit_once(job: Job, assignment: Assignment) -> Report:
    """Predict both sides of a split from one fit, and score them apart."""
    splits = list(job.splits)
    split = splits[assignment.resample]
    inside, outside = split.in_id, split.out_id
    splits[assignment.resample] = replace(split, inside=inside, outside=np.append(outside, inside))
    report = execute(job._replace(splits=splits), assignment)
    sides = len(outside) + np.arange(len(inside)), np.arange(len(outside))
    predicted, report.batches = report.batches, []
    for batch in predicted:
        resample, candidates, held = batch.resample, batch.candidates, batch.held_out
        assert held is not None
        with report.stage("metrics", candidates.tolist()):
            trained, assessed = (
                held.rows(rows).score(job.metrics, job.control.event_level) for rows in sides
            )
            report.batches.append(Batch(resample, candidates, trained + assessed, None))
    return report


def _columns(results: TuneResults, summary: Summary) -> list[pl.Series]:
    points, scores = summary.mean.shape
    at = np.tile(np.arange(scores), points)
    return [
        pl.Series("set", _SETS).gather(at // (scores // 2)),
        *metric_columns(results, at),
        from_floats("mean", summary.mean.ravel()),
        pl.Series("n", summary.n.ravel()),
        from_floats("std_err", summary.std_err.ravel()),
    ]

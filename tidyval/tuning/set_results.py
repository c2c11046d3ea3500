"""Reading and ranking the results of a workflow set."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import pick
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import Stream
from tidyval.tuning import collect, final_fit, predictions, selection
from tidyval.tuning.results import TuneResults
from tidyval.tuning.scales import on_one_scale
from tidyval.tuning.sets import WorkflowSet
from tidyval.tuning.summaries import choose_metric, loss
from tidyval.verbs.decorator import verb
from tidyval.workflows import extractors
from tidyval.workflows.bundle import Preprocessor, Workflow


def _stacked(x: WorkflowSet, read: Callable[[TuneResults], pl.DataFrame]) -> pl.DataFrame:
    """Each workflow's frame, with its parameters replaced by what tells the workflows apart."""
    frames = []
    for id, results in x.results().items():
        frame, member = read(results), x.members[id]
        labels = [name for name in collect.LABELS if name in frame]
        about = {"preproc": member.preproc, "model": member.workflow.model.model}
        others = [n for n in frame.columns if n not in (*labels, *results.parameter_ids)]
        front = pick(frame, labels).select(
            pl.lit(id).alias("wflow_id"), pl.all(), **{k: pl.lit(v) for k, v in about.items()}
        )
        frames.append(front.hstack(pick(frame, others)))
    return pl.concat(frames, how="diagonal_relaxed")


@verb("workflowsets")
def collect_metrics(x: WorkflowSet, *, summarize: bool = True) -> pl.DataFrame:
    """The metrics of every candidate of every workflow."""
    return _stacked(x, lambda results: collect.collect_metrics(results, summarize=summarize))


@verb("workflowsets")
def collect_predictions(
    x: WorkflowSet, *, summarize: bool = True, select_best: bool = False, metric: str | None = None
) -> pl.DataFrame:
    """The held-out predictions of every workflow; with `select_best`, of its best by `metric`."""
    if metric is not None and not check_flag(select_best, "select_best"):
        raise ArgumentError("`metric` is used only with `select_best=True`.")

    def read(results: TuneResults) -> pl.DataFrame:
        name = metric or results.search.main_metric.name
        best = selection.select_best(results, metric=name) if select_best else None
        return predictions.collect_predictions(results, summarize=summarize, parameters=best)

    return _stacked(x, read)


@verb("workflowsets", replay="never")
def collect_notes(x: WorkflowSet) -> pl.DataFrame:
    """The errors and warnings of every workflow."""
    frames = (
        collect.collect_notes(results).insert_column(0, pl.lit(id).alias("wflow_id"))
        for id, results in x.results().items()
    )
    return pl.concat(frames, how="diagonal_relaxed")


@verb("workflowsets", replay="never")
def collect_extracts(x: WorkflowSet) -> pl.DataFrame:
    """What `extract` returned for every workflow."""
    return _stacked(x, collect.collect_extracts)


@verb("workflowsets")
def rank_results(
    x: WorkflowSet, rank_metric: str | None = None, *, select_best: bool = False
) -> pl.DataFrame:
    """Rank every candidate by `rank_metric`, the first by default; or each workflow's best.

    Candidates that were scored on fewer resamples or rows than their rivals come last. Workflows
    that predict on different scales, as for `y` and `log(y)`, are scored on the original one.

    `select_best=True` keeps only the best candidate of each workflow.

    >>> formulas = {"weight": "mpg ~ wt", "gears": "mpg ~ gear"}
    >>> flows = tv.workflow_set(formulas, {"lm": tv.linear_reg()})
    >>> results = flows.workflow_map(resamples=tv.vfold_cv(tv.data("mtcars"), v=4))
    >>> results.rank_results("rmse").select("wflow_id", "rank").unique(maintain_order=True).rows()
    [('weight_lm', 1), ('gears_lm', 2)]
    """
    x = _comparable(x)
    found = x.results()
    first = next(iter(found.values()))
    usual = first.search.main_metric.name
    metric = choose_metric(first, usual if rank_metric is None else rank_metric)
    rows = _stacked(x, lambda each: _rows_scored(each, metric.name))
    summary = collect.at_first_time(collect_metrics(x), first)
    keys = ["wflow_id", ".config"]
    ranked = summary.filter(pl.col(".metric") == metric.name).join(
        rows.select(*keys, "rows"), keys, maintain_order="left"
    )
    ranked = ranked.with_columns(
        short=pl.col("rows") < pl.col("rows").max(),
        loss=pl.Series(loss(metric, ranked["mean"].to_numpy())),
    )
    if ranked["short"].any():
        note_correction("incomplete candidates ranked last")
    if check_flag(select_best, "select_best"):
        best = ranked.sort("short", "loss", maintain_order=True).unique("wflow_id", keep="first")
        ranked = ranked.join(best, keys, "semi", maintain_order="left")
    # R breaks ties with draws from a fixed seed.
    ties = Stream.seeded(1).uniforms(ranked.height)
    order = np.lexsort((ties, ranked["loss"].to_numpy(), ranked["short"].to_numpy()))
    ranks = ranked.select(*keys, rank=pl.Series(np.argsort(order) + 1))
    columns = [
        *keys,
        ".metric",
        "mean",
        "std_err",
        "n",
        pl.col("preproc").alias("preprocessor"),
        "model",
        "rank",
    ]
    return (
        summary.join(ranks, keys, maintain_order="left")
        .select(columns)
        .sort("rank", maintain_order=True)
    )


def _comparable(x: WorkflowSet) -> WorkflowSet:
    """The workflows that have results, with their scores on one scale."""
    found = x.results()
    first = next(iter(found.values()))
    if not all(first.resamples.has_rows_of(each.resamples) for each in found.values()):
        raise ArgumentError("The workflows were scored on different resamples. Use the same ones.")
    scaled = on_one_scale(found).items()
    return replace(x, members={id: replace(x.members[id], result=each) for id, each in scaled})


def _rows_scored(results: TuneResults, metric: str) -> pl.DataFrame:
    table = results.table
    rows = table.rows[table.counted, :, table.metrics.index(choose_metric(results, metric).name)]
    return results.candidates.with_columns(rows=pl.Series(rows.sum(axis=0)))


@verb("workflowsets", options=True)
def fit_best(x: WorkflowSet, metric: str | None = None, **options: Any) -> Workflow:
    """Fit the best candidate of the best workflow on all the resampled rows."""
    x = _comparable(x)
    id = rank_results(x, metric, select_best=True)["wflow_id"][0]
    return final_fit.fit_best(extract_workflow_set_result(x, id), metric=metric, **options)


@verb("workflowsets")
def extract_workflow_set_result(x: WorkflowSet, id: str) -> TuneResults:
    """One workflow's results.

    `id` is its `wflow_id`: the names of its preprocessor and its model, joined by an underscore.

    >>> formulas = {"weight": "mpg ~ wt", "gears": "mpg ~ gear"}
    >>> flows = tv.workflow_set(formulas, {"lm": tv.linear_reg()})
    >>> results = flows.workflow_map(resamples=tv.vfold_cv(tv.data("mtcars"), v=4))
    >>> results.extract_workflow_set_result("weight_lm").collect_metrics()[".metric"].to_list()
    ['rmse', 'rsq']
    """
    member = x.member(id)
    if member.failure:
        raise ArgumentError(f"Workflow {id!r} failed, so it has no results: {member.failure}")
    return x[id].results()[id]


@verb("workflowsets")
def extract_workflow(x: WorkflowSet, id: str) -> Workflow:
    """One workflow, not trained."""
    return x.member(id).workflow


@verb("workflowsets")
def extract_spec_parsnip(x: WorkflowSet, id: str) -> ModelSpec:
    """One workflow's model."""
    return x.member(id).workflow.model


@verb("workflowsets")
def extract_preprocessor(x: WorkflowSet, id: str) -> Preprocessor:
    """One workflow's formula, recipe or variables."""
    return x.member(id).workflow.required_preprocessor


@verb("workflowsets")
def extract_parameter_set_dials(x: WorkflowSet, id: str) -> ParameterSet:
    """One workflow's tuned parameters, with the ranges of its `param_info` if it has one."""
    member = x.member(id)
    given: ParameterSet | None = member.options.get("param_info")
    return given or extractors.extract_parameter_set_dials(member.workflow)

"""Resamples and the results of searches as the tibbles that they are in R."""

import polars as pl

from tidyval.dials import ParameterSet
from tidyval.rbase.columns import column
from tidyval.rsample.nested import NestedRset
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.collect import collect_extracts, collect_metrics, collect_notes
from tidyval.tuning.predictions import collect_predictions
from tidyval.tuning.results import LastFit, TuneResults
from tidyval.tuning.sets import WorkflowSet

RESULT_COLUMNS = (
    *(".metrics", ".notes", ".predictions", ".extracts", ".workflow", "splits", "id", "id2"),
)
TABLE_CLASSES = (Rset, Split, TuneResults, WorkflowSet, ParameterSet)


def as_table(x: object) -> pl.DataFrame | None:
    """The tibble that R has for this object, if it has one."""
    match x:
        case Rset():
            return of_resamples(x)
        case Split():
            return x.analysis()
        case TuneResults():
            return of_results(x)
        case WorkflowSet():
            return _of_workflows(x)
        case ParameterSet():
            return pl.DataFrame({"id": x.id, "object": column(list(x.members.values()))})
    return None


def _of_workflows(x: WorkflowSet) -> pl.DataFrame:
    members = list(x.members.values())
    about = [
        pl.DataFrame(
            {
                "workflow": column([member.workflow]),
                "preproc": [member.preproc],
                "model": [member.workflow.model.model],
                "comment": [""],
            }
        )
        for member in members
    ]
    options = [dict(member.options) for member in members]
    results: list[object] = [member.result or member.failure or [] for member in members]
    parts = {"info": about, "option": options, "result": results}
    return pl.DataFrame({"wflow_id": x.wflow_id} | {k: column(v) for k, v in parts.items()})


def of_resamples(x: Rset) -> pl.DataFrame:
    frame = x.ids.clone().insert_column(0, column(x.splits).alias("splits"))
    if isinstance(x, NestedRset):
        return frame.with_columns(column(x.inner_resamples).alias("inner_resamples"))
    return frame


def of_results(x: TuneResults) -> pl.DataFrame:
    """A row for each resample, with its metrics and what else was kept, each as a frame."""
    frame, control = of_resamples(x.resamples), x.search.control
    tables = {".metrics": collect_metrics(x, summarize=isinstance(x, LastFit))}
    tables[".notes"] = collect_notes(x)
    if control.extract is not None:
        tables[".extracts"] = collect_extracts(x)
    if control.save_pred:
        tables[".predictions"] = collect_predictions(x)
    for name, table in tables.items():
        frame = frame.with_columns(column(_by_resample(table, x.resamples.ids)).alias(name))
    if isinstance(x, LastFit):
        return frame.with_columns(column([x.workflow]).alias(".workflow"))
    return frame


def _by_resample(table: pl.DataFrame, ids: pl.DataFrame) -> list[pl.DataFrame]:
    keys = [name for name in ids.columns if name in table.columns]
    if ids.height == 1:
        return [table.drop(keys)]
    return [table.filter(**{k: row[k] for k in keys}).drop(keys) for row in ids.rows(named=True)]

"""Resamples and the results of searches as the tibbles that they are in R."""

import polars as pl

from tidyval.rbase.values import column
from tidyval.rsample.nested import NestedRset
from tidyval.rsample.rset import Rset
from tidyval.tuning.collect import collect_extracts, collect_metrics
from tidyval.tuning.predictions import collect_predictions
from tidyval.tuning.results import LastFit, TuneResults

RESULT_COLUMNS = (".metrics", ".predictions", ".extracts", ".workflow", "splits", "id", "id2")


def of_resamples(x: Rset) -> pl.DataFrame:
    frame = x.ids.clone().insert_column(0, column(x.splits).alias("splits"))
    if isinstance(x, NestedRset):
        return frame.with_columns(column(x.inner_resamples).alias("inner_resamples"))
    return frame


def of_results(x: TuneResults) -> pl.DataFrame:
    """A row for each resample, with its metrics and what else was kept, each as a frame."""
    frame, control = of_resamples(x.resamples), x.search.control
    tables = {".metrics": collect_metrics(x, summarize=isinstance(x, LastFit))}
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

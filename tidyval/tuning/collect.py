"""A search's metrics, notes and extracts, as frames."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.arrays import Bools, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import check_distinct, frame_of, from_floats
from tidyval.tuning.averages import summarize as summarized
from tidyval.tuning.results import LastFit, ScoreTable, TuneResults
from tidyval.verbs.decorator import verb

LABELS = (".config", ".iter")


def labelled(
    results: TuneResults,
    candidates: Ints,
    before: Sequence[pl.Series] = (),
    after: Sequence[pl.Series] = (),
) -> pl.DataFrame:
    """Columns laid out as in R: `before`, each row's parameters, `after`, and its `.config`."""
    columns = results.candidates[candidates].get_columns()
    values = [column for column in columns if column.name not in LABELS]
    labels = [column for column in columns if column.name in LABELS]
    laid_out = [*before, *values, *after, *labels]
    check_distinct(
        [column.name for column in laid_out],
        "The result",
        "Rename the outcome, or give the parameter another name in tune().",
    )
    return frame_of(laid_out)


def metric_columns(results: TuneResults, metrics: Ints) -> list[pl.Series]:
    table = results.table
    columns = [pl.Series(".metric", table.metrics), pl.Series(".estimator", table.estimators)]
    if any(time is not None for time in table.eval_times):
        columns.append(pl.Series(".eval_time", table.eval_times, pl.Float64))
    return [column[metrics] for column in columns]


def summary_rows(results: TuneResults, candidates: Ints, metrics: Ints) -> pl.DataFrame:
    """The mean and standard error of these pairs of a candidate and a metric."""
    table = results.table
    mean, n, std_err = summarized(table.estimates[table.counted][:, candidates, metrics])
    if results.search.pooled:
        n = table.rows[0, candidates, metrics]
    figures = [from_floats("mean", mean), pl.Series("n", n), from_floats("std_err", std_err)]
    return labelled(results, candidates, after=[*metric_columns(results, metrics), *figures])


def at_first_time(summary: pl.DataFrame, results: TuneResults) -> pl.DataFrame:
    """A summary with one row for each metric: of survival, at the time that selects."""
    if ".eval_time" not in summary:
        return summary
    first = results.search.metrics.asked["eval_time"][0]
    return summary.filter(pl.col(".eval_time").fill_null(first) == first).drop(".eval_time")


def _times(table: ScoreTable) -> list[float]:
    return [np.inf if time is None else time for time in table.eval_times]


def _estimate_rows(results: TuneResults, listed: Bools, with_ids: bool) -> pl.DataFrame:
    table = results.table
    present = np.repeat((table.scored & listed).T[:, :, None], len(table.metrics), axis=2)
    candidates, resamples, metrics = np.nonzero(present)
    metrics = np.lexsort((_times(table), list(map(table.metrics.index, table.metrics))))[metrics]
    estimates = from_floats(".estimate", table.estimates[resamples, candidates, metrics])
    ids = table.ids[resamples].get_columns() if with_ids else []
    rows = labelled(results, candidates, ids, [*metric_columns(results, metrics), estimates])
    if with_ids and ".eval_time" in rows:
        return rows.sort(".eval_time", nulls_last=True, maintain_order=True)
    return rows


@verb("tune")
def collect_metrics(
    x: TuneResults,
    *,
    summarize: bool = True,
    type: Literal["long", "wide"] = "long",
    all_configs: bool = False,
) -> pl.DataFrame:
    """Each candidate's mean and standard error over the resamples.

    `summarize=False` gives each resample's estimate, and `type="wide"` a column for each metric.
    Leave-one-out resamples are scored on their pooled predictions: `n` then counts rows, and there
    is no standard error. After a race, `all_configs=True` adds the candidates that were dropped.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> flow.fit_resamples(folds).collect_metrics().columns
    ['.metric', '.estimator', 'mean', 'n', 'std_err', '.config']
    """
    check_choice(type, "type", ("long", "wide"))
    table = x.table
    listed = table.scored.any(axis=0) if check_flag(all_configs, "all_configs") else x.listed
    if check_flag(summarize, "summarize") and not isinstance(x, LastFit):
        candidates = np.flatnonzero(listed)
        by_name = np.lexsort((table.metrics, _times(table)))
        long = summary_rows(
            x, np.repeat(candidates, len(by_name)), np.tile(by_name, len(candidates))
        )
    else:
        long = _estimate_rows(x, np.asarray(listed), with_ids=not isinstance(x, LastFit))
    if type == "long":
        return long
    keys = [
        *x.candidates.columns,
        *(name for name in (*table.ids.columns, ".eval_time") if name in long),
    ]
    return long.pivot(".metric", index=keys, values="mean" if "mean" in long else ".estimate")


@verb("tune", replay="never")
def collect_notes(x: TuneResults) -> pl.DataFrame:
    """The errors and warnings of a search. `location` names the stage and the candidates."""
    configs = x.candidates[".config"].to_list()

    def location(stage: str, candidates: Sequence[int]) -> str:
        if len(candidates) == len(configs):
            return stage
        return f"{stage} ({', '.join(configs[number] for number in candidates)})"

    rows = [(location(note.stage, note.candidates), note.type, note.text) for note in x.notes]
    texts = pl.DataFrame(rows, dict.fromkeys(["location", "type", "note"], pl.String), orient="row")
    return x.resamples.ids[np.array([note.resample for note in x.notes], np.int64)].hstack(texts)


@verb("tune", replay="never")
def collect_extracts(x: TuneResults) -> pl.DataFrame:
    """What the control's `extract` returned for each resample and candidate, in `.extracts`."""
    if x.search.control.extract is None:
        raise ArgumentError("Nothing was extracted. Search with control_grid(extract=function).")
    keys = sorted(x.extracts)
    resamples, candidates = np.array(keys, np.int64).reshape(-1, 2).T
    values = pl.Series(".extracts", [x.extracts[key] for key in keys], dtype=pl.Object)
    return labelled(x, candidates, x.resamples.ids[resamples].get_columns(), [values])

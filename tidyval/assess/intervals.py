"""Two uncertainties of a metric: from the rows that scored it, and from those that trained it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.assess.held_out import replicated
from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import collect_warnings, warn
from tidyval.core.frames import get_column, pick
from tidyval.core.weights import FREQUENCY, to_weights, weights_kind
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.stream import current_stream
from tidyval.rsample.groups import group_bootstraps
from tidyval.rsample.intervals import percentile_intervals
from tidyval.rsample.random_rows import bootstraps
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, analysis
from tidyval.tuning.collect import labelled
from tidyval.tuning.control import EventLevel
from tidyval.tuning.evaluate import evaluate, gather
from tidyval.tuning.execute import HeldOut
from tidyval.tuning.finalizing import Chosen, matching_candidates
from tidyval.tuning.predictions import averaged_predictions
from tidyval.tuning.results import LastFit, Search, TuneResults
from tidyval.tuning.search import new_search
from tidyval.tuning.workers import run_tasks
from tidyval.verbs.decorator import verb
from tidyval.yardstick.groups import split_rows
from tidyval.yardstick.sets import MetricSet

# Sampled rows that are scored in one call, and that are held at a time.
_SCORED_TOGETHER = 2**17
_DRAWN_TOGETHER = 2**22


@verb("tune")
def int_pctl(
    data: TuneResults,
    metrics: MetricSet | None = None,
    *,
    times: int = 1001,
    parameters: Chosen | None = None,
    alpha: float = 0.05,
    allow_par: bool = True,
    event_level: EventLevel = None,
    keep_replicates: bool = False,
) -> pl.DataFrame:
    """Percentile intervals for metrics, from bootstraps of the held-out predictions.

    They show how much a metric owes to the rows that happened to be scored; nothing is fitted again
    (for that, see `int_refit`). A search needs `save_pred=True`, and `parameters` keeps only those
    candidates. `metrics` and `event_level` are those of the results unless given.
    `keep_replicates` adds each bootstrap's estimate, in `.values`. If the resamples kept groups
    whole, so do the bootstraps.
    """
    times = _checked_times(times, alpha, keep_replicates)
    if event_level is None and data.search.control.event_level == "second":
        note_correction("intervals keep the event level")
    control = replace(
        data.search.control,
        allow_par=allow_par,
        event_level=data.search.control.event_level if event_level is None else event_level,
    )
    metrics = data.search.metrics if metrics is None else metrics
    search = new_search(data.search.workflow, data.resamples, metrics, control)
    owners, rows, held = _predictions(data, search, parameters)
    group = data.resamples.members[0].settings.get("group")
    names = [score.metric for score in held.score(search.metrics, control.event_level)]
    candidates = np.unique(owners)
    estimates = np.full((times, len(candidates), len(names)), np.nan)
    first, problems = 0, {}
    if group is None:
        drawn = _samples(data.candidates[".config"].gather(owners), times)
    else:
        drawn = _samples_of_groups(data.resamples.data.get_column(group)[rows], times)
    for samples in drawn:
        blocks = list(_blocks(samples, np.searchsorted(candidates, owners), search))
        scored = run_tasks(_score_block, (search, held), blocks, parallel=allow_par)
        for block, values, warnings in scored:
            estimates[first + block.replicates, block.position] = values
            problems.update(dict.fromkeys(warnings))
        first += len(samples)
    if problems:
        warn(f"In some bootstraps: {next(iter(problems))}")
    return _intervals(data, candidates, names, estimates, alpha, "bootstrap", keep_replicates)


@verb("tidyval")
def int_refit(
    data: LastFit,
    metrics: MetricSet | None = None,
    *,
    times: int = 1001,
    alpha: float = 0.05,
    keep_replicates: bool = False,
) -> pl.DataFrame:
    """Percentile intervals for test metrics, from fitting again on bootstraps of the training rows.

    The test rows stay as they are, so these show how unstable the fitting is, where `int_pctl`
    shows the luck of the test set. Both give the same columns. A bootstrap has only about 63% of
    the distinct rows, so the interval may lie on the worse side of the test set's own figure.
    If the split kept groups whole, so do the bootstraps.
    """
    times = _checked_times(times, alpha, keep_replicates)
    resamples = _retrained(data.resamples.members[0], times)
    control = replace(data.search.control, save_pred=False)
    metrics = data.search.metrics if metrics is None else metrics
    search = new_search(data.search.workflow, resamples, metrics, control)
    table = gather(search, data.candidates, evaluate(search, data.candidates)).table
    only = np.zeros(1, np.int64)
    return _intervals(data, only, table.metrics, table.estimates, alpha, "refit", keep_replicates)


def _retrained(split: Split, times: int) -> Rset:
    """Bootstraps of the training rows, or of their groups, each assessed on the test rows."""
    training, testing, group = split.in_id, split.out_id, split.settings.get("group")
    frame = analysis(split)
    with collect_warnings():
        drawn = bootstraps(frame, times) if group is None else group_bootstraps(frame, group, times)
    members = (
        replace(each, data=split.data, inside=training[each.in_id], outside=testing)
        for each in drawn.members
    )
    return replace(drawn, members=tuple(members))


def _checked_times(times: int, alpha: float, keep_replicates: bool) -> int:
    check_number(alpha, "alpha", 0, 1, exclusive=True)
    check_flag(keep_replicates, "keep_replicates")
    return check_whole(times, "times", 2, 10**6)


def _predictions(
    results: TuneResults, search: Search, parameters: Chosen | None
) -> tuple[Ints, Ints, HeldOut]:
    """One prediction for each candidate and row, in R's order, after its candidate and row."""
    members, frame = results.resamples.members, results.resamples.data
    honest = tuple(b for b in results.batches if members[b.resample].kind != "apparent")
    if 0 < len(honest) < len(results.batches):
        note_correction("apparent predictions left out")
        results = replace(results, batches=honest)
    wanted = results.listed if parameters is None else matching_candidates(results, parameters)
    owners, rows, truth, predictions = averaged_predictions(results, wanted)
    weights = None
    if search.workflow.case_weights is not None:
        column = frame.get_column(search.workflow.case_weights)
        weights = to_weights(column)[rows] if weights_kind(column.dtype) == FREQUENCY else None
    groups = {by: get_column(frame, by, "by")[rows] for by in search.metrics.group_columns}
    return owners, rows, HeldOut(truth, predictions, weights, groups)


def _samples(configs: pl.Series, times: int) -> Iterator[list[Ints]]:
    """R's bootstraps within candidates. Those of one candidate can be drawn a few at a time."""
    frame, several = configs.to_frame("config"), configs.n_unique() > 1
    step = times if several else max(_DRAWN_TOGETHER // len(configs), 1)
    for done in range(0, times, step):
        # Pooled strata and samples that leave no row out do no harm here.
        with collect_warnings():
            drawn = bootstraps(frame, min(step, times - done), "config" if several else None)
        yield [split.in_id for split in drawn.members]


def _samples_of_groups(groups: pl.Series, times: int) -> Iterator[list[Ints]]:
    """Rows of one group are alike, so bootstraps of single rows would give too narrow intervals."""
    note_correction("intervals resample whole groups")
    members = split_rows([groups])[1]
    step = max(_DRAWN_TOGETHER // len(groups), 1)
    for done in range(0, times, step):
        draws = current_stream().indices(
            len(members), len(members) * min(step, times - done), replace=True
        )
        yield [
            np.concatenate([members[at] for at in each]) for each in draws.reshape(-1, len(members))
        ]


class _Block(NamedTuple):
    """Equally large samples of one candidate's predictions."""

    position: int
    replicates: Ints
    samples: list[Ints]


def _blocks(samples: Sequence[Ints], positions: Ints, search: Search) -> Iterator[_Block]:
    alike: dict[tuple[int, int], list[tuple[int, Ints]]] = {}
    count = int(positions.max()) + 1
    small = positions.astype(np.min_scalar_type(count))
    for replicate, rows in enumerate(samples):
        parts = [rows]
        if count > 1:
            parts = [rows[at] for at in rows_by_code(small[rows], count)]
        for position, part in enumerate(parts):
            if part.size:
                alike.setdefault((position, part.size), []).append((replicate, part))
    for (position, size), members in alike.items():
        # A groupwise metric takes one column of groups, which samples cannot share.
        step = 1 if search.metrics.group_columns else max(_SCORED_TOGETHER // size, 1)
        remaining = iter(members)
        while some := list(islice(remaining, step)):
            yield _Block(position, np.array([r for r, _ in some]), [rows for _, rows in some])


def _score_block(shared: tuple[Search, HeldOut], block: _Block) -> tuple[_Block, Floats, list[str]]:
    search, held = shared
    with collect_warnings() as warnings:
        scores = replicated(held, block.samples).score(search.metrics, search.control.event_level)
    return block._replace(samples=[]), np.column_stack([s.values for s in scores]), warnings


def _intervals(
    results: TuneResults,
    candidates: Ints,
    metrics: list[str],
    estimates: Floats,
    alpha: float,
    estimator: str,
    keep_replicates: bool,
) -> pl.DataFrame:
    """The result's rows, from estimates by replicate, candidate and metric."""
    _, positions, terms = np.indices(estimates.shape).reshape(3, -1)
    table = pl.DataFrame(
        {
            "id": "Bootstrap",
            "term": pl.Series(metrics).gather(terms),
            ".position": positions,
            "estimate": estimates.ravel(),
        }
    )
    found = percentile_intervals(table, alpha)
    shown = found.select(
        pl.col("term").alias(".metric"),
        pl.lit(estimator).alias(".estimator"),
        ".lower",
        ".estimate",
        ".upper",
    )
    places = found[".position"].to_numpy()
    frame = labelled(results, candidates[places], after=shown.get_columns())
    if keep_replicates:
        kept = estimates[:, places, [metrics.index(term) for term in found["term"]]].T
        values = pl.Series(".values", kept).arr.to_list().list.eval(pl.element().fill_nan(None))
        frame = frame.with_columns(values)
    order = pick(frame, (name for name in (".metric", ".iter", ".config") if name in frame))
    return frame.sort(order.columns)

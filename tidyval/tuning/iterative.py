"""The loop of searches that choose each candidate from the results so far."""

import math
from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, collect_warnings, listing, warn
from tidyval.core.frozen import frozen
from tidyval.dials.parameter_set import ParameterSet
from tidyval.tuning.control import Control
from tidyval.tuning.evaluate import Evaluation, evaluate, gather, reports_of, so_far
from tidyval.tuning.grid import candidates_of, known_ranges
from tidyval.tuning.results import Search, TuneResults
from tidyval.tuning.summaries import loss, standing


@frozen
class IterativeControl(Control):
    verbose_iter: bool = False
    no_improve: float = math.inf
    time_limit: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_flag(self.verbose_iter, "verbose_iter")
        check_number(self.no_improve, "no_improve", 1)
        if self.time_limit is not None:
            check_number(self.time_limit, "time_limit", 0)


@frozen
class History:
    """The candidates so far as points in the unit cube, with their losses: NaN for a failure."""

    parameters: ParameterSet
    points: Floats
    losses: Floats
    iteration: int
    since_best: int

    def values(self, points: Floats) -> pl.DataFrame:
        pairs = zip(self.parameters, points.T, strict=True)
        return pl.DataFrame({id: self.parameters[id].from_unit(at) for id, at in pairs})

    def untried(self, points: Floats) -> Floats:
        """The points, moved to values that the parameters can take, less those already tried."""
        snapped = _encoded(self.parameters, self.values(points))
        tried = set(map(tuple, self.points.round(10)))
        return snapped[[tuple(point) not in tried for point in snapped.round(10)]]


Proposer: TypeAlias = Callable[[History], Floats | None]
"""Gives the next point, or None when it has nothing new."""


def _encoded(parameters: ParameterSet, values: pl.DataFrame) -> Floats:
    return np.column_stack([parameters[id].to_unit(values[id]) for id in parameters])


def _start(search: Search, initial: int | TuneResults) -> tuple[pl.DataFrame, Evaluation]:
    if not isinstance(initial, TuneResults):
        candidates, order = candidates_of(search, check_whole(initial, "initial"))
        return candidates, evaluate(search, candidates, order)
    names = [[m.name for m in each.metrics.metrics] for each in (search, initial.search)]
    if set(initial.parameter_ids) != set(search.parameters) or names[0] != names[1]:
        raise ArgumentError(
            f"`initial` must have tuned {listing(search.parameters)} for the metrics "
            f"{listing(names[0])}. Pass the same workflow and `metrics` to both searches."
        )
    if not initial.resamples.has_rows_of(search.resamples):
        raise ArgumentError("`initial` used other resamples. Pass the same ones to both searches.")
    if search.control.save_pred and not initial.search.control.save_pred:
        raise ArgumentError("`initial` did not save its predictions. Use `save_pred` in both.")
    return initial.candidates, reports_of(initial)


def iterate(
    search: Search,
    initial: int | TuneResults,
    iterations: int,
    control: IterativeControl,
    propose: Proposer,
    prefixes: tuple[str, str],
) -> TuneResults:
    """Add one proposed candidate at a time. `prefixes` label the initial and the new candidates."""
    if not search.parameters:
        raise ArgumentError("Nothing is marked with tune(). Use fit_resamples().")
    deadline = monotonic() + 60 * (math.inf if control.time_limit is None else control.time_limit)
    search, metric = replace(search, parameters=known_ranges(search)), search.main_metric
    candidates, evaluation = _start(search, initial)
    if ".iter" not in candidates:
        labels = (prefixes[0] + pl.col(".config")).alias(".config")
        candidates = candidates.with_columns(labels, pl.lit(0, pl.Int64).alias(".iter"))
    first = candidates[".iter"][-1] + 1
    last = first + check_whole(iterations, "iter", 0) - 1
    best, since_best = math.inf, 0
    for iteration in range(first, last + 2):
        if evaluation.interrupted:
            break
        with collect_warnings():
            summary, eligible = standing(so_far(search, candidates, evaluation), metric)
        losses = np.where(eligible, loss(metric, summary.mean), np.nan)
        since_best = 0 if np.nanmin(losses) < best else since_best + 1
        best = float(np.nanmin(losses))
        if control.verbose_iter and iteration > first:
            _announce(candidates.row(-1, named=True), metric.name, summary.mean[-1], since_best)
        if iteration > last or since_best >= control.no_improve or monotonic() > deadline:
            break
        points = _encoded(search.parameters, candidates)
        history = History(search.parameters, points, losses, iteration - first + 1, since_best)
        if (point := propose(history)) is None:
            warn(
                f"The search stops after {iteration - first} iterations: no new candidate is left."
            )
            break
        row = history.values(point[None]).with_columns(
            pl.lit(f"{prefixes[1]}{iteration}").alias(".config"), pl.lit(iteration).alias(".iter")
        )
        candidates = pl.concat([candidates, row.select(candidates.columns)], how="vertical_relaxed")
        evaluation = evaluate(search, candidates, [candidates.height - 1], earlier=evaluation)
    return gather(search, candidates, evaluation)


def _announce(candidate: dict[str, Any], metric: str, mean: float, since_best: int) -> None:
    values = (
        f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}"
        for k, v in candidate.items()
        if k not in (".config", ".iter")
    )
    print(
        f"{candidate['.config']}: {', '.join(values)}: {metric} {mean:.5g}"
        + " (new best)" * (since_best == 0)
    )

"""What a search found."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import collect_warnings, listing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.dials.parameter_set import ParameterSet
from tidyval.rsample.rset import Rset
from tidyval.tuning.averages import Summary, summarize
from tidyval.tuning.control import Control
from tidyval.tuning.execute import Batch, Note
from tidyval.tuning.fit_metrics import FitMetricSet
from tidyval.verbs.methods import LastFitVerbs, TuneResultsVerbs
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.metric import Metric
from tidyval.yardstick.sets import MetricSet

Times: TypeAlias = "float | Vector | None"
"""The times at which a survival model is scored. The first is the one that selects."""


@frozen
class Search:
    """The checked inputs of a search."""

    workflow: Workflow
    resamples: Rset
    metrics: MetricSet
    control: Control
    parameters: ParameterSet

    @property
    def main_metric(self) -> Metric:
        """What the search optimises, and ranks by unless told otherwise: the first metric."""
        return self.metrics.metrics[0]

    @cached_property
    def pooled(self) -> bool:
        """Whether metrics come from all the predictions together, as one row cannot be scored."""
        splits = () if isinstance(self.metrics, FitMetricSet) else self.resamples.members
        return len(splits) > 1 and all(len(split.out_rows) == 1 for split in splits)


class ScoreTable(NamedTuple):
    """Every score, by resample, candidate and metric. Pooled scores count as one resample.

    `ids` names the resamples, and `counted` leaves out the apparent one. `rows` is the number of
    rows behind each estimate, and `scored` says which candidates got that far.
    """

    ids: pl.DataFrame
    counted: Bools
    metrics: list[str]
    estimators: list[str]
    estimates: Floats
    rows: Ints
    scored: Bools
    eval_times: Sequence[float | None] = ()

    def position(self, metric: Metric) -> int:
        """Where a metric's scores are: at the `eval_time` of its settings, or else at the first."""
        if "eval_time" not in metric.settings:
            return self.metrics.index(metric.name)
        pairs = list(zip(self.metrics, self.eval_times, strict=True))
        return pairs.index((metric.name, metric.settings["eval_time"]))


@frozen
class TuneResults(TuneResultsVerbs):
    """The result of `tune_grid`, `fit_resamples` or another search; read it with `collect_*`.

    `candidates` has the parameters and `.config`; batches and notes refer to its rows by number.
    `finished` says which resamples were run, which is all of them unless the search was stopped.
    """

    keeps_data = True

    search: Search
    candidates: pl.DataFrame
    batches: tuple[Batch, ...]
    notes: tuple[Note, ...]
    extracts: Mapping[tuple[int, int], Any]
    finished: Bools
    interrupted: bool

    @property
    def complete(self) -> bool:
        return not self.interrupted

    @property
    def listed(self) -> Bools:
        """The candidates that `collect_metrics` and `show_best` show."""
        return np.asarray(self.table.scored[self.table.counted].any(axis=0))

    @property
    def resamples(self) -> Rset:
        return self.search.resamples

    @property
    def parameter_ids(self) -> list[str]:
        return self.search.parameters.id

    @cached_property
    def table(self) -> ScoreTable:
        ids, names = self.resamples.ids, self.resamples.id
        if self.search.pooled:
            ids, names = pl.DataFrame({"id": ["Pooled"]}), ["Pooled"]
        batches = [batch for batch in self.batches if batch.scores]
        first = batches[0].scores
        shape = (ids.height, self.candidates.height, len(first))
        estimates, rows = np.full(shape, np.nan), np.zeros(shape, np.int64)
        scored = np.zeros(shape[:2], np.bool_)
        for batch in batches:
            resample, candidates, scores = batch.resample, batch.candidates, batch.scores
            for at, score in enumerate(scores):
                estimates[resample, candidates, at] = score.values
                rows[resample, candidates, at] = score.rows
            scored[resample, candidates] = True
        counted = np.array([id != "Apparent" or ids.height == 1 for id in names])
        names, estimators = [s.metric for s in first], [s.estimator for s in first]
        rows[np.isnan(estimates)] = 0
        times = [score.eval_time for score in first]
        return ScoreTable(ids, counted, names, estimators, estimates, rows, scored, times)

    @cached_property
    def averages(self) -> Summary:
        """By candidate and metric."""
        return summarize(self.table.estimates[self.table.counted])

    def _notebook_table(self) -> pl.DataFrame:
        with collect_warnings():
            return self.show_best() if self.parameter_ids else self.collect_metrics()

    def __repr__(self) -> str:
        tuned = f"{self.candidates.height} candidates for {listing(self.parameter_ids)}"
        lines = [
            f"# {'Tuning' if self.parameter_ids else 'Resampling'} results",
            f"# {self.resamples.title}" + ", scored on the pooled predictions" * self.search.pooled,
            *[f"Tuned: {tuned}"] * bool(self.parameter_ids),
            f"Metrics: {', '.join(metric.name for metric in self.search.metrics.metrics)}",
        ]
        if not self.complete:
            lines.append(f"INCOMPLETE: {self.finished.sum()} of {len(self.finished)} resamples ran")
        if self.notes:
            errors = sum(note.type == "error" for note in self.notes)
            lines.append(f"Notes: {errors} errors, {len(self.notes) - errors} warnings")
        readers = ["collect_metrics()", *["show_best()"] * bool(self.parameter_ids)]
        readers += ["collect_predictions()"] * self.search.control.save_pred
        return "\n".join(
            [*lines, f"Read with {', '.join(readers + ['collect_notes()'] * bool(self.notes))}."]
        )


Special = TypeVar("Special", bound=TuneResults)


def as_subclass(results: TuneResults, kind: type[Special], **more: Any) -> Special:
    return kind(**{field.name: getattr(results, field.name) for field in fields(results)}, **more)


@frozen
class LastFit(LastFitVerbs, TuneResults):
    """The result of `last_fit`: the test set's metrics and predictions, and the fitted workflow."""

    workflow: Workflow

    def __repr__(self) -> str:
        split, scores = self.resamples.members[0], self.batches[0].scores
        width = max(len(score.metric) for score in scores)
        lines = [f"  {score.metric:<{width}}  {score.values[0]:.4g}" for score in scores]
        sizes = f"trained on {len(split.in_rows):,} rows, tested on {len(split.out_rows):,}"
        return "\n".join([f"# Last fit: {sizes}", *lines])

"""Carrying out a plan on one resample."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints, Outcome, Predictions, Predictors, stack_predictions
from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import DataError, TidyvalError, collect_warnings
from tidyval.core.factors import factor_dtype, with_levels
from tidyval.core.frames import get_column, to_outcome
from tidyval.core.random.stream import Stream, current_stream, use_stream
from tidyval.core.weights import FREQUENCY, to_weights, weights_kind
from tidyval.parsnip.training import Training, fit_training, predict_arrays
from tidyval.rsample.split import Split, take
from tidyval.tuning.control import Control
from tidyval.tuning.plan import FitPlan, PreprocessorPlan
from tidyval.tuning.workers import stop_requested
from tidyval.workflows.bundle import Fitted, Workflow
from tidyval.workflows.molding import Mold, mold
from tidyval.yardstick.metric import Score
from tidyval.yardstick.sets import MetricSet

# What bad data or arguments raise, in our code or in an engine's. Anything else is a bug.
FAILURES = (TidyvalError, ValueError, ArithmeticError, RuntimeError, pl.exceptions.PolarsError)


class Job(NamedTuple):
    """What every resample of a search shares. With `pooled`, resamples are not scored singly."""

    workflow: Workflow
    splits: Sequence[Split]
    metrics: MetricSet
    control: Control
    pooled: bool = False
    keep_fits: bool = False


class Assignment(NamedTuple):
    """A plan for one resample. With no `stream`, it draws from the caller's."""

    resample: int
    plan: list[PreprocessorPlan]
    stream: Stream | None
    restart_each_fit: bool = False


class Note(NamedTuple):
    """An error or a warning, with the stage and the candidates that it concerns."""

    resample: int
    candidates: tuple[int, ...]
    stage: str
    type: str
    text: str


class HeldOut(NamedTuple):
    """What some candidates predicted for the assessment rows, and what is needed to score it."""

    truth: Outcome
    predictions: Predictions
    weights: Floats | None
    groups: dict[str, pl.Series]

    def of(self, position: int) -> "HeldOut":
        """The predictions of one of the candidates."""
        kinds = vars(self.predictions).values()
        own = (None if values is None else values[position : position + 1] for values in kinds)
        return self._replace(predictions=Predictions(*own))

    def score(self, metrics: MetricSet, event_level: str) -> list[Score]:
        return metrics.score(self.truth, self.predictions, self.weights, event_level, self.groups)


class Batch(NamedTuple):
    """The candidates that share a preprocessor, on one resample."""

    resample: int
    candidates: Ints
    scores: list[Score]
    held_out: HeldOut | None


@dataclass
class Report:
    """All that comes back from one assignment. `error` is the first failure.

    `choice` is the candidate that a nested search chose, with its inner mean.
    """

    resample: int
    batches: list[Batch] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    extracts: dict[int, Any] = field(default_factory=dict)
    fits: dict[int, Workflow] = field(default_factory=dict)
    corrections: list[str] = field(default_factory=list)
    error: Exception | None = None
    choice: tuple[int, float] | None = None

    @contextmanager
    def stage(self, name: str, candidates: Sequence[int]) -> Iterator[None]:
        """Turn the block's warnings into notes. A failure ends the block, and is a note too."""
        place = self.resample, tuple(candidates), name
        with collect_warnings() as warnings:
            try:
                yield
            except FAILURES as error:
                self.error = self.error or error
                self.notes.append(Note(*place, "error", str(error)))
        self.notes.extend(Note(*place, "warning", text) for text in dict.fromkeys(warnings))


def execute(job: Job, assignment: Assignment) -> Report:
    """Fit, predict and score the assignment's candidates."""
    report = Report(assignment.resample)
    stream = current_stream() if assignment.stream is None else assignment.stream.copy()
    with use_stream(stream), collect_corrections() as report.corrections:
        run = _Run(job, assignment, report)
        for stage in assignment.plan:
            run.preprocessor(stage)
    return report


class _Prepared(NamedTuple):
    """One preprocessor's view of the resample."""

    workflow: Workflow
    mold: Mold
    training: Training
    x: Predictors
    truth: Outcome


class _Run:
    def __init__(self, job: Job, assignment: Assignment, report: Report) -> None:
        self.job, self.report = job, report
        self.restart = assignment.stream if assignment.restart_each_fit else None
        split = job.splits[assignment.resample]
        self.analysis = take(split.data, split.in_rows)
        self.assessment = take(split.data, split.out_rows)
        self.shared_steps: dict[Any, Any] | None = {} if len(assignment.plan) > 1 else None

    def preprocessor(self, stage: PreprocessorPlan) -> None:
        stream = current_stream()
        if self.restart is not None:
            stream.restore(self.restart)
        prepared = None
        with self.report.stage("preprocessor", [n for fit in stage.fits for n in fit.candidates]):
            prepared = self.prepare(self.job.workflow.with_values(stage.values))
        if prepared is None:
            return
        before_fits = None if self.restart is None else stream.copy()
        candidates: list[int] = []
        predictions = []
        for fit in stage.fits:
            if stop_requested():
                return
            if before_fits is not None:
                stream.restore(before_fits)
            with self.report.stage("model", fit.candidates):
                predictions.append(self.predict(prepared, fit))
                candidates += fit.candidates
        if candidates:
            with self.report.stage("metrics", candidates):
                self.score(prepared.truth, candidates, stack_predictions(predictions))

    def prepare(self, workflow: Workflow) -> _Prepared:
        trained, training = mold(workflow, self.analysis, self.shared_steps)
        processed = trained.processed(self.assessment, self.shared_steps)
        column, target = trained.truth(processed), training.target
        if column is None:
            raise DataError(f"The recipe does not give the outcome {target.name!r} for new rows.")
        if target.levels is not None:
            column = with_levels(column, factor_dtype(target.levels, target.ordered))
        x = trained.encoder.encode(processed)
        return _Prepared(workflow, trained, training, x, to_outcome(column))

    def predict(self, prepared: _Prepared, fit: FitPlan) -> Predictions:
        spec = prepared.workflow.model.with_values(fit.values)
        extract = self.job.control.extract
        is_shown = self.job.keep_fits or extract is not None
        model = fit_training(spec, prepared.training, fit.submodels, whole=is_shown)
        predictions = predict_arrays(model, prepared.x, fit.submodels)
        if is_shown:
            fitted = replace(prepared.workflow, spec=model.spec, state=Fitted(prepared.mold, model))
            if self.job.keep_fits:
                self.report.fits.update(dict.fromkeys(fit.candidates, fitted))
            if extract is not None:
                with self.report.stage("extract", fit.candidates):
                    self.report.extracts.update(dict.fromkeys(fit.candidates, extract(fitted)))
        return predictions

    def score(self, truth: Outcome, candidates: list[int], predictions: Predictions) -> None:
        job, weights = self.job, None
        if job.workflow.case_weights is not None:
            column = self.assessment.get_column(job.workflow.case_weights)
            weights = to_weights(column) if weights_kind(column.dtype) == FREQUENCY else None
        groups = {
            name: get_column(self.assessment, name, "by") for name in job.metrics.group_columns
        }
        held_out = HeldOut(truth, predictions, weights, groups)
        scores = [] if job.pooled else held_out.score(job.metrics, job.control.event_level)
        kept = held_out if job.pooled or job.control.save_pred else None
        self.report.batches.append(Batch(self.report.resample, np.array(candidates), scores, kept))

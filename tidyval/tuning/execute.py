"""Carrying out a plan on one resample."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import collect_corrections, note_correction
from tidyval.core.errors import ArgumentError, TidyvalError, collect_warnings, warn
from tidyval.core.frames import get_column
from tidyval.core.frozen import frozen
from tidyval.outcomes.outcome import Outcome, to_outcome
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.parsnip.training import (
    ModelFit,
    Training,
    draw_for_types,
    fit_training,
    predict_arrays,
)
from tidyval.postprocess.specification import Tailor
from tidyval.random.stream import Stream, current_stream, use_stream
from tidyval.recipes.specification import Recipe
from tidyval.rsample.calibration import calibration_split
from tidyval.rsample.split import Split, take
from tidyval.tuning.control import Control, EventLevel
from tidyval.tuning.encoded import SharedRows
from tidyval.tuning.fit_metrics import FitMetricSet, joined_scores
from tidyval.tuning.plan import FitPlan, PreprocessorPlan
from tidyval.tuning.tailoring import by_candidate
from tidyval.tuning.turns import Turns
from tidyval.tuning.workers import stop_requested
from tidyval.verbs.placeholders import marked
from tidyval.workflows.bundle import Fitted, Workflow
from tidyval.workflows.molding import Mold, mold
from tidyval.workflows.postprocessing import NewRows, draw_as_for_tailors, layout_of, new_rows
from tidyval.yardstick.metric import Score
from tidyval.yardstick.sets import MetricSet

# What bad data or arguments raise, in our code or in an engine's. Anything else is a bug.
FAILURES = (TidyvalError, ValueError, ArithmeticError, RuntimeError, pl.exceptions.PolarsError)


class Job(NamedTuple):
    """What every resample of a search shares. With `pooled`, resamples are not scored singly.

    The workflow is not trained.
    """

    workflow: Workflow
    splits: Sequence[Split]
    metrics: MetricSet
    control: Control
    pooled: bool = False
    keep_fits: bool = False
    shared: SharedRows | None = None
    turns: Turns | None = None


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
        return self._replace(predictions=self.predictions.of(position))

    def rows(self, rows: Ints) -> "HeldOut":
        """These rows of every candidate."""
        return HeldOut(
            self.truth.rows(rows),
            self.predictions.rows(rows),
            None if self.weights is None else self.weights[rows],
            {name: column[rows] for name, column in self.groups.items()},
        )

    def on_original_scale(self, mold: Mold, data: pl.DataFrame) -> "HeldOut | None":
        """With the preprocessor's change to a numeric outcome undone, if there is one to undo."""
        observed = mold.original_outcome(data)
        if observed is None or "numeric" not in self.predictions:
            return None
        try:
            restored = mold.to_original_scale(self.predictions["numeric"].ravel())
        except ArgumentError:
            return None
        predictions = Predictions(numeric=restored.reshape(self.predictions["numeric"].shape))
        return self._replace(truth=to_outcome(observed), predictions=predictions)

    def score(self, metrics: MetricSet, event_level: EventLevel) -> list[Score]:
        return metrics.score(self.truth, self.predictions, self.weights, event_level, self.groups)


Scale: TypeAlias = tuple[float, ...]
"""A few figures of the observed values, which tell one scale of an outcome from another."""


def is_same_scale(first: Scale, second: Scale) -> bool:
    slack = 1e-9 * max(first[:1] + second[:1], default=0)
    return len(first) == len(second) and np.allclose(first, second, rtol=0, atol=slack)


@frozen
class Batch:
    """The candidates that share a preprocessor, on one resample.

    `scale` is that of the observed values; pooled scores have none. `original` is the batch on the
    outcome's original scale, where the preprocessor changed that and the change can be undone.
    """

    resample: int
    candidates: Ints
    scores: list[Score]
    held_out: HeldOut | None
    scale: Scale | None = None
    original: "Batch | None" = None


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

    def stage(self, name: str, candidates: Sequence[int]) -> AbstractContextManager[object]:
        """Turn the block's warnings into notes. A failure ends the block, and is a note too."""
        return _Stage(self, name, candidates)


class _Stage(collect_warnings):
    def __init__(self, report: Report, name: str, candidates: Sequence[int]) -> None:
        self._report, self._place = report, (report.resample, tuple(candidates), name)

    def __exit__(self, *raised: Any) -> Any:
        super().__exit__()
        report, error = self._report, raised[1]
        if isinstance(error, FAILURES):
            report.error = report.error or error
            report.notes.append(Note(*self._place, "error", str(error)))
        elif error is not None:
            return False
        for text in dict.fromkeys(self.messages):
            report.notes.append(Note(*self._place, "warning", text))
        return True


def execute(job: Job, assignment: Assignment) -> Report:
    """Fit, predict and score the assignment's candidates."""
    report = Report(assignment.resample)
    stream = current_stream() if assignment.stream is None else assignment.stream.copy()
    with use_stream(stream), collect_corrections() as report.corrections:
        split = job.splits[assignment.resample]
        if job.workflow.needs_calibration:
            candidates = [number for stage in assignment.plan for number in stage.candidates]
            with report.stage("calibration split", candidates):
                split = calibration_split(split)
            if report.error is not None:
                return report
        run = _Run(job, assignment, report, split)
        for stage in assignment.plan:
            with nullcontext(lambda: None) if job.turns is None else job.turns.turn() as prepared:
                run.preprocessor(stage, prepared)
    return report


Part: TypeAlias = Literal["analysis", "calibration", "assessment"]


class _Prepared(NamedTuple):
    """One preprocessor's view of the resample."""

    workflow: Workflow
    mold: Mold
    training: Training
    assessed: NewRows
    calibration: NewRows | None
    fit_scores: list[list[Score]]


class _Run:
    def __init__(self, job: Job, assignment: Assignment, report: Report, split: Split) -> None:
        """`split` has the rows to fit on; if the workflow calibrates, its others are for that."""
        self.job, self.report = job, report
        restarts = assignment.restart_each_fit and assignment.stream is not None
        self.restart = current_stream().copy() if restarts else None
        self.split, self.outer = split, job.splits[assignment.resample]
        self.frames: dict[Part, pl.DataFrame] = {}
        self.shared_steps: dict[Any, Any] | None = {} if len(assignment.plan) > 1 else None
        self.is_shown = job.keep_fits or job.control.extract is not None

    def frame(self, part: Part) -> pl.DataFrame:
        if part not in self.frames:
            split = self.outer if part == "assessment" else self.split
            rows = split.in_rows if part == "analysis" else split.out_rows
            self.frames[part] = take(split.data, rows)
        return self.frames[part]

    def preprocessor(self, stage: PreprocessorPlan, when_prepared: Callable[[], None]) -> None:
        if stop_requested():
            return
        stream = current_stream()
        if self.restart is not None:
            stream.restore(self.restart)
        prepared = None
        with self.report.stage("preprocessor", stage.candidates):
            workflow = self.job.workflow
            prepared = self.prepare(
                workflow.with_values(stage.values) if stage.values else workflow
            )
        if prepared is None:
            return
        when_prepared()
        before_fits = None if self.restart is None else stream.copy()
        candidates: list[int] = []
        predictions = []
        for fit in stage.fits:
            if stop_requested():
                return
            if before_fits is not None:
                stream.restore(before_fits)
            with self.report.stage("model", fit.candidates):
                for numbers, made in self.predict(prepared, fit):
                    predictions.append(made)
                    candidates += numbers
        if candidates:
            with self.report.stage("metrics", candidates):
                self.score(prepared, candidates, stack_predictions(predictions))

    def prepare(self, workflow: Workflow) -> _Prepared:
        if (sliced := self.sliced(workflow)) is not None:
            return sliced
        trained, training = mold(workflow, self.frame("analysis"), self.shared_steps)
        training = self.asking(training)
        read = partial(new_rows, workflow, trained, training.target)
        calibration = None if self.split is self.outer else read(self.frame("calibration"))
        assessed = read(self.frame("assessment"), self.shared_steps)
        return _Prepared(workflow, trained, training, assessed, calibration, [])

    def sliced(self, workflow: Workflow) -> _Prepared | None:
        """The same from rows that are encoded already, if those will do."""
        shared = self.job.shared if self.split is self.outer else None
        whole = None if shared is None else shared.encoded(workflow, self.split)
        if whole is None:
            return None
        inside, outside = self.split.in_id, self.split.out_id
        if not (len(inside) and len(outside) and whole.stands_for(inside)):
            return None
        training = self.asking(whole.for_fitting(inside))
        assessed = whole.for_scoring(outside, training)
        return _Prepared(workflow, whole.mold, training, assessed, None, [])

    def asking(self, training: Training) -> Training:
        metrics = self.job.metrics
        target = training.target.asking(metrics.kinds, **metrics.asked)
        return training if target is training.target else replace(training, target=target)

    def predict(self, prepared: _Prepared, fit: FitPlan) -> list[tuple[list[int], Predictions]]:
        """The predictions of the fit's candidates, but for those whose post-processing fails."""
        spec, tailor = prepared.workflow.model, prepared.workflow.postprocessor
        spec = spec.with_values(fit.values) if fit.values else spec
        model = fit_training(spec, prepared.training, fit.submodels, whole=self.is_shown)
        x = prepared.assessed.x
        if tailor is None:
            predictions = predict_arrays(model, x, fit.submodels)
            if isinstance(metrics := self.job.metrics, FitMetricSet):
                seen = prepared.training.task.x
                prepared.fit_scores.append(metrics.score_fit(model, seen, fit.submodels))
            draw_for_types(model, predictions, metrics.kinds)
            self.show(prepared, model, None, fit.candidates)
            return [(fit.candidates, predictions)]
        layout, found = layout_of(prepared.workflow, model.target), []
        for number, values, submodel in by_candidate(model, fit, x, prepared.calibration):
            with self.report.stage("postprocessing", [number]):
                trained, predictions = submodel.tailored(tailor.with_values(values), layout)
                found.append(([number], predictions))
                self.show(prepared, model, trained, [number])
        held, count = prepared.calibration, len(fit.candidates)
        if held is None:
            encode = prepared.mold.predictors
            draw_as_for_tailors(model, lambda: encode(self.frame("analysis")), count)
        else:
            draw_as_for_tailors(model, lambda: held.x, count - 1)
        return found

    def show(
        self, prepared: _Prepared, model: ModelFit, tailor: Tailor | None, candidates: list[int]
    ) -> None:
        if not self.is_shown:
            return
        fitted = replace(
            prepared.workflow,
            spec=model.spec,
            postprocessor=tailor and tailor.with_values({}),
            state=Fitted(prepared.mold, model, tailor),
        )
        if self.job.keep_fits:
            self.report.fits.update(dict.fromkeys(candidates, fitted))
        if (extract := self.job.control.extract) is not None:
            with self.report.stage("extract", candidates):
                self.report.extracts.update(dict.fromkeys(candidates, extract(fitted)))

    def score(self, prepared: _Prepared, candidates: list[int], predictions: Predictions) -> None:
        rows, by = prepared.assessed, self.job.metrics.group_columns
        groups = {name: get_column(self.frame("assessment"), name, "by") for name in by}
        held_out = HeldOut(rows.truth, rows.truth.paired(predictions), rows.weights, groups)
        original = None
        if prepared.mold.outcome_source is not None:
            original = held_out.on_original_scale(prepared.mold, self.frame("assessment"))
        if "numeric" in predictions and _tunes_the_scale(self.job.workflow, prepared.mold):
            held_out, original = _for_all_candidates(original), None
        batch = self.batch(candidates, held_out, joined_scores(prepared.fit_scores))
        if original is not None:
            # These scores may never be asked for, so they must not disturb the search.
            with suppress(*FAILURES), collect_warnings():
                batch = replace(batch, original=self.batch(candidates, original))
        self.report.batches.append(batch)

    def batch(self, candidates: list[int], held_out: HeldOut, known: Sequence[Score] = ()) -> Batch:
        job, scores = self.job, list(known)
        if not (scores or job.pooled):
            scores = held_out.score(job.metrics, job.control.event_level)
        kept = held_out if job.pooled or job.control.save_pred else None
        scale = held_out.truth.scale
        return Batch(self.report.resample, np.array(candidates), scores, kept, scale)


def _tunes_the_scale(workflow: Workflow, mold: Mold) -> bool:
    """Whether the candidates' recipes may each leave the outcome on another scale."""
    if mold.recipe is None or not isinstance(workflow.preprocessor, Recipe):
        return False
    is_reached = False
    trained = mold.recipe.require_trained().progress.steps
    for step, result in zip(workflow.preprocessor.steps, trained, strict=True):
        changes_outcome = mold.outcome in result.outcomes
        if changes_outcome or step.rows == "changed":
            is_reached |= bool(marked(step.arguments))
        if changes_outcome and is_reached:
            return True
    return False


def _for_all_candidates(original: HeldOut | None) -> HeldOut:
    if original is None:
        raise ArgumentError(
            "A tuned step changes the outcome in a way that cannot be undone, so the candidates' "
            "errors cannot be compared. Give that step a value, or leave the outcome out of it."
        )
    note_correction("scores compared on the outcome's original scale")
    warn("A tuned step changes the outcome, so scores and predictions are on its original scale.")
    return original

"""Running a grid through the tuner's executor, with caret's seeds and summaries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from numbers import Real
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.candidates import Fit
from tidyval.caret.control import TrainControl
from tidyval.caret.summaries import Summary, as_boolean, metrics_of, score
from tidyval.classic.outputs import predicted_column, probability_columns
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import ArgumentError, collect_warnings, warn
from tidyval.core.frames import from_floats
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions, stack_predictions
from tidyval.parsnip.engine import Arguments
from tidyval.random.stream import Habits, Stream, current_stream, use_stream
from tidyval.rlang.formula import Design
from tidyval.rsample.split import Split
from tidyval.tuning.control import Control
from tidyval.tuning.encoded import SharedRows
from tidyval.tuning.execute import FAILURES, Assignment, Batch, Job, Report, execute
from tidyval.tuning.plan import FitPlan, PreprocessorPlan
from tidyval.tuning.reports import (
    pass_on_corrections,
    raise_first_cause,
    until_interrupted,
    warn_of_problems,
)
from tidyval.tuning.workers import run_tasks
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.sets import MetricSet

APPARENT = "AllData"


class Held(NamedTuple):
    """What some candidates predicted for some rows."""

    rows: Ints
    truth: Outcome
    made: Predictions


class Scorer(NamedTuple):
    """A summary function with what it is told. `weights` are those of all the rows."""

    summary: Summary
    method: str
    probabilities: bool
    weights: Floats | None
    is_boolean: bool = False

    def frame(self, held: Held) -> pl.DataFrame:
        """The rows as a summary function takes them, one candidate after another."""
        truth, made = held.truth, held.made
        predicted = predicted_column("pred", made, truth)
        places = np.arange(len(predicted)) % len(held.rows)
        values = truth.values[places]
        observed = (
            Predictions(numeric=values)
            if isinstance(truth, NumericOutcome)
            else Predictions(classes=values)
        )
        columns = [predicted, predicted_column("obs", observed, truth)]
        if self.weights is not None:
            columns.append(from_floats("weights", self.weights[held.rows[places]]))
        if self.probabilities and "probabilities" in made:
            columns += probability_columns(made["probabilities"], truth.levels)
        return pl.DataFrame([*columns, pl.Series("rowIndex", held.rows[places])])

    def scores(self, held: Held) -> dict[str, Floats]:
        """Each measure's value for each candidate."""
        metrics = metrics_of(self.summary, held.truth.levels)
        if metrics is not None:
            return score(metrics, as_boolean(held.truth, self.is_boolean), held.made)
        levels = list(held.truth.levels) or None
        parts = self.frame(held).iter_slices(len(held.rows))
        answers = [_checked(self.summary(part, levels, self.method)) for part in parts]
        return {name: np.array([each.get(name) for each in answers], float) for name in answers[0]}


def _checked(answer: object) -> Mapping[str, float]:
    pairs = answer.items() if isinstance(answer, Mapping) else ()
    if pairs and all(isinstance(k, str) and isinstance(v, Real | None) for k, v in pairs):
        return dict(pairs)
    raise ArgumentError(f"`summaryFunction` must return a dict of numbers by name, not {answer!r}.")


class Result(NamedTuple):
    """Some candidates on one resample. There are no `scores` if they failed or will be pooled.

    `original` are the scores on the outcome's original scale, if a formula or a step changed it.
    """

    resample: int
    candidates: list[int]
    scores: dict[str, Floats]
    held: Held | None
    original: dict[str, Floats] | None = None
    counts: Ints | None = None
    """For each candidate, the held-out rows by predicted and then by true class."""


def _counts(held: Held | None) -> Ints | None:
    if held is None or "classes" not in held.made:
        return None
    classes, size = held.made["classes"], len(held.truth.levels)
    cells = (np.arange(len(classes))[:, None] * size + classes) * size + held.truth.values
    known = (classes >= 0) & (held.truth.values >= 0)
    return np.bincount(cells[known], minlength=len(classes) * size**2).reshape(-1, size, size)


class _Work(NamedTuple):
    """What all tasks share. There is a job for each fit."""

    jobs: Sequence[Job]
    scorer: Scorer | None
    keeps_predictions: bool
    design: Design | None
    habits: Habits


class _Task(NamedTuple):
    resample: int
    job: int
    plan: FitPlan
    seed: int


class _Done(NamedTuple):
    result: Result
    report: Report
    warnings: list[str]


def _run(work: _Work, task: _Task) -> _Done:
    job, stream = work.jobs[task.job], Stream.seeded(task.seed, work.habits)
    report = execute(job, Assignment(task.resample, [PreprocessorPlan({}, [task.plan])], stream))
    held, scores, original = None, {}, None
    with use_stream(stream), collect_warnings() as warnings, collect_corrections() as corrections:
        if report.batches and (made := (batch := report.batches.pop()).held_out) is not None:
            held = Held(job.splits[task.resample].out_id, made.truth, made.predictions)
            if not len(held.rows):
                warn("A resample holds out no row, and is not scored.")
                held = None
            elif work.scorer is not None:
                scores = work.scorer.scores(held)
                original = _on_original_scale(work.scorer, held, batch, work.design)
    report.corrections += corrections
    kept = held if work.keeps_predictions else None
    result = Result(task.resample, task.plan.candidates, scores, kept, original, _counts(held))
    return _Done(result, report, warnings)


def _on_original_scale(
    scorer: Scorer, held: Held, batch: Batch, design: Design | None
) -> dict[str, Floats] | None:
    # These scores may never be asked for, so they must not disturb the search.
    with suppress(*FAILURES), collect_warnings(), use_stream(current_stream().copy()):
        if batch.original is not None and (restored := batch.original.held_out) is not None:
            return scorer.scores(Held(held.rows, restored.truth, restored.predictions))
        if design is not None and design.changes_outcome and "numeric" in held.made:
            truth = held.truth.with_values(design.to_original_scale(held.truth.values))
            made = Predictions(numeric=design.to_original_scale(held.made["numeric"]))
            return scorer.scores(Held(held.rows, truth, made))
    return None


def _plan(candidates: list[int], submodels: Sequence[Arguments]) -> FitPlan:
    """Each job's workflow has its values already, and no postprocessor."""
    return FitPlan({}, candidates, list(submodels), [{}] * len(candidates))


def _tasks(fits: Sequence[Fit], seeds: Sequence[Ints], as_one: bool) -> list[_Task]:
    """With `as_one`, the fits differ only in a submodel's argument and in the seed of its ties."""
    tasks = []
    for resample, own in enumerate(each.tolist() for each in seeds):
        if as_one:
            submodels = [{**fit.values, "seed": seed} for fit, seed in zip(fits, own, strict=False)]
            tasks.append(_Task(resample, 0, _plan([*range(len(fits))], submodels), own[0]))
        else:
            plans = (_plan(fit.candidates, fit.submodels) for fit in fits)
            tasks += [_Task(resample, at, plan, own[at]) for at, plan in enumerate(plans)]
    return tasks


def run_fits(
    workflows: Sequence[Workflow],
    fits: Sequence[Fit],
    splits: Mapping[str, Split],
    seeds: Sequence[Ints],
    scorer: Scorer,
    control: TrainControl,
    design: Design | None,
) -> list[Result]:
    """Every fit on every resample, in that order. A single workflow may stand for all the fits.

    Ctrl-C keeps the resamples that have finished.
    """
    names, members = list(splits), list(splits.values())
    shared = SharedRows(members)
    jobs = [Job(each, members, MetricSet(()), Control(), True, shared=shared) for each in workflows]
    pooled = control.method == "LOOCV"
    work = _Work(
        jobs,
        None if pooled else scorer,
        pooled or control.savePredictions != "none",
        design,
        current_stream().habits,
    )
    tasks = _tasks(fits, seeds, as_one=len(workflows) < len(fits))
    running = run_tasks(_run, work, tasks, parallel=control.allowParallel)
    numbers = count(1)

    def announce(each: _Done) -> None:
        print(f"{names[each.result.resample]}: {next(numbers)} of {len(tasks)} fits")

    done, interrupt = until_interrupted(
        running, len(tasks), announce if control.verboseIter else None
    )
    if interrupt is not None:
        counts = Counter(each.result.resample for each in done)
        done = [each for each in done if counts[each.result.resample] == len(tasks) // len(names)]
        finished = {names[each.result.resample] for each in done} - {APPARENT}
        if not finished:
            raise interrupt
        warn(
            f"train() was interrupted, so it chooses from {len(finished)} of "
            f"{len({*names} - {APPARENT})} resamples. Interrupt again to skip the final fit."
        )
    done.sort(key=lambda each: (each.result.resample, each.result.candidates))
    _pass_on_problems(done)
    return [each.result for each in done]


def _pass_on_problems(done: Sequence[_Done]) -> None:
    reports = [each.report for each in done]
    if not any(each.result.scores or each.result.held for each in done):
        raise_first_cause(reports, "train()")
    pass_on_corrections(reports)
    problems = [(note.type, note.text) for report in reports for note in report.notes]
    problems += [("warning", text) for each in done for text in dict.fromkeys(each.warnings)]
    warn_of_problems(f"There were problems in some of the {len(done)} fits.", problems)


def pooled(results: Sequence[Result], scorer: Scorer) -> list[Result]:
    """Score the predictions of all the resamples together, as if they were one."""
    parts: dict[tuple[int, ...], list[Held]] = {}
    for result in results:
        if result.held is not None:
            parts.setdefault(tuple(result.candidates), []).append(result.held)
    joined = []
    for candidates, each in parts.items():
        rows, truths, made = zip(*each, strict=True)
        truth = truths[0].followed_by(truths[1:])
        held = Held(np.concatenate(rows), truth, stack_predictions(made, axis=1))
        joined.append(Result(0, list(candidates), scorer.scores(held), held))
    return joined

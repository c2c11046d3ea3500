"""Running a grid through the tuner's executor, with caret's seeds and summaries."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from numbers import Real
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.candidates import Fit
from tidyval.caret.control import TrainControl
from tidyval.caret.outputs import predicted_column, probability_columns
from tidyval.caret.summaries import Summary, metrics_of, score
from tidyval.core.arrays import Floats, Ints, Outcome, Predictions, stack_predictions
from tidyval.core.corrections import collect_corrections, note_correction
from tidyval.core.errors import ArgumentError, FitError, TidyvalError, collect_warnings, warn
from tidyval.core.frames import from_floats
from tidyval.core.random.stream import Stream, use_stream
from tidyval.parsnip.engine import Arguments
from tidyval.rsample.split import Split
from tidyval.tuning.control import Control
from tidyval.tuning.execute import Assignment, Job, Report, execute
from tidyval.tuning.plan import FitPlan, PreprocessorPlan
from tidyval.tuning.progress import with_progress
from tidyval.tuning.workers import run_tasks
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.sets import MetricSet

_MOST_NOTES_SHOWN = 3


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

    def frame(self, held: Held) -> pl.DataFrame:
        """The rows as a summary function takes them, one candidate after another."""
        truth, made = held.truth, held.made
        predicted = predicted_column("pred", made, truth)
        places = np.arange(len(predicted)) % len(held.rows)
        values = truth.values[places]
        observed = Predictions(values) if truth.levels is None else Predictions(None, values)
        columns = [predicted, predicted_column("obs", observed, truth)]
        if self.weights is not None:
            columns.append(from_floats("weights", self.weights[held.rows[places]]))
        if self.probabilities and made.probabilities is not None:
            columns += probability_columns(made.probabilities, truth.levels or ())
        return pl.DataFrame([*columns, pl.Series("rowIndex", held.rows[places])])

    def scores(self, held: Held) -> dict[str, Floats]:
        """Each measure's value for each candidate."""
        metrics = metrics_of(self.summary, held.truth.levels)
        if metrics is not None:
            return score(metrics, held.truth, held.made)
        levels = held.truth.levels and list(held.truth.levels)
        parts = self.frame(held).iter_slices(len(held.rows))
        answers = [_checked(self.summary(part, levels, self.method)) for part in parts]
        return {name: np.array([each.get(name) for each in answers], float) for name in answers[0]}


def _checked(answer: object) -> Mapping[str, float]:
    pairs = answer.items() if isinstance(answer, Mapping) else ()
    if pairs and all(isinstance(k, str) and isinstance(v, Real | None) for k, v in pairs):
        return dict(pairs)
    raise ArgumentError(f"`summaryFunction` must return a dict of numbers by name, not {answer!r}.")


class Result(NamedTuple):
    """Some candidates on one resample. There are no `scores` if they failed or will be pooled."""

    resample: int
    candidates: list[int]
    scores: dict[str, Floats]
    held: Held | None


class _Work(NamedTuple):
    """What all tasks share. There is a job for each fit."""

    jobs: Sequence[Job]
    scorer: Scorer | None
    keeps_predictions: bool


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
    job, stream = work.jobs[task.job], Stream.seeded(task.seed)
    report = execute(job, Assignment(task.resample, [PreprocessorPlan({}, [task.plan])], stream))
    held, scores = None, {}
    with use_stream(stream), collect_warnings() as warnings, collect_corrections() as corrections:
        if report.batches and (made := report.batches.pop().held_out) is not None:
            held = Held(job.splits[task.resample].out_id, made.truth, made.predictions)
            if not len(held.rows):
                warn("A resample holds out no row, and is not scored.")
                held = None
            elif work.scorer is not None:
                scores = work.scorer.scores(held)
    report.corrections += corrections
    kept = held if work.keeps_predictions else None
    return _Done(Result(task.resample, task.plan.candidates, scores, kept), report, warnings)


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
) -> list[Result]:
    """Every fit on every resample, in that order. A single workflow may stand for all the fits."""
    names, members = list(splits), list(splits.values())
    jobs = [Job(each, members, MetricSet(()), Control(), pooled=True) for each in workflows]
    pooled = control.method == "LOOCV"
    work = _Work(jobs, None if pooled else scorer, pooled or control.savePredictions != "none")
    tasks = _tasks(fits, seeds, as_one=len(workflows) < len(fits))
    running, done = run_tasks(_run, work, tasks, parallel=control.allowParallel), []
    with closing(running), closing(with_progress(running, len(tasks), "Fitting")) as shown:
        for each in shown:
            done.append(each)
            if control.verboseIter:
                print(f"{names[each.result.resample]}: {len(done)} of {len(tasks)} fits")
    done.sort(key=lambda each: (each.result.resample, each.result.candidates))
    _pass_on_problems(done)
    return [each.result for each in done]


def _pass_on_problems(done: Sequence[_Done]) -> None:
    if not any(each.result.scores or each.result.held for each in done):
        error = next((each.report.error for each in done if each.report.error), None)
        if not isinstance(error, TidyvalError):
            raise FitError(
                f"No resample could be scored: {error or 'none holds out a row'}."
            ) from error
        error.add_note("Every fit of train() failed, and this is the first cause.")
        raise error
    for name in (name for each in done for name in each.report.corrections):
        note_correction(name)
    counts = Counter(f"{note.type}: {note.text}" for each in done for note in each.report.notes)
    counts.update(f"warning: {text}" for each in done for text in set(each.warnings))
    lines = [f"{text} (x{count})" for text, count in counts.items()]
    if lines:
        shown = sorted(lines, key=lambda line: not line.startswith("error"))[:_MOST_NOTES_SHOWN]
        warn("\n".join([f"There were problems in some of the {len(done)} fits.", *shown]))


def pooled(results: Sequence[Result], scorer: Scorer) -> list[Result]:
    """Score the predictions of all the resamples together, as if they were one."""
    parts: dict[tuple[int, ...], list[Held]] = {}
    for result in results:
        if result.held is not None:
            parts.setdefault(tuple(result.candidates), []).append(result.held)
    joined = []
    for candidates, each in parts.items():
        rows, truths, made = zip(*each, strict=True)
        values = np.concatenate([truth.values for truth in truths])
        truth = Outcome(truths[0].name, values, truths[0].levels, truths[0].ordered)
        held = Held(np.concatenate(rows), truth, stack_predictions(made, axis=1))
        joined.append(Result(0, list(candidates), scorer.scores(held), held))
    return joined

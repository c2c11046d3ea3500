"""Running candidates over resamples, and gathering the reports into results."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.errors import collect_warnings, warn
from tidyval.outcomes.predictions import stack_predictions
from tidyval.random.stream import Stream, current_stream
from tidyval.tuning.encoded import SharedRows, Source
from tidyval.tuning.execute import Assignment, Batch, HeldOut, Job, Note, Report, execute
from tidyval.tuning.leave_one_out import shortcut_reports
from tidyval.tuning.plan import plan, shares
from tidyval.tuning.reports import (
    pass_on_corrections,
    raise_first_cause,
    until_interrupted,
    warn_of_problems,
)
from tidyval.tuning.results import Search, TuneResults
from tidyval.tuning.search import with_outcome_levels
from tidyval.tuning.turns import turns_for
from tidyval.tuning.workers import Item, Shared, run_tasks, worker_count
from tidyval.workflows.molding import check_weights_are_added

# Values in the data times fits: past this, one resample is sure to be worth a thread.
_HEAVY = 100_000
# Values in the data: past this, a resample is mostly arithmetic, and too large to copy unasked.
_MOST_SENT = 1_000_000


class Evaluation(NamedTuple):
    """The reports of the resamples that ran to their end, and whether Ctrl-C stopped the others."""

    reports: list[Report]
    interrupted: bool = False


def evaluate(
    search: Search,
    candidates: pl.DataFrame,
    numbers: Iterable[int] | None = None,
    resamples: Sequence[int] | None = None,
    streams: Sequence[Stream | None] | None = None,
    *,
    keep_fits: bool = False,
    earlier: Evaluation | None = None,
    source: Source | None = None,
) -> Evaluation:
    """Run these rows of `candidates` on these resamples; by default, all on all.

    Each resample draws from its own entry of `streams`, which are tune's side streams by default.
    The reports are added to those of an `earlier` stage of the same search.
    """
    workflow, control = search.workflow.with_values({}), search.control
    numbers = range(candidates.height) if numbers is None else numbers
    rows = candidates.rows(named=True)
    wanted = {number: rows[number] for number in numbers}
    reports = list(earlier.reports if earlier else ())
    if resamples is None:
        ready = shortcut_reports(search, wanted)
        resamples = sorted(set(range(len(search.resamples))) - {each.resample for each in ready})
        reports += ready
    streams = streams or current_stream().side_streams(len(resamples))
    whole = plan(wanted, workflow.tunables(), workflow.model.checked_engine().submodels)
    fits = sum(len(stage.fits) for stage in whole)
    by_fit = fits > 1 and (control.parallel_over == "everything" or len(resamples) == 1)
    parts = shares(whole, worker_count()) if by_fit and control.allow_par else [whole]
    assignments = [
        Assignment(resample, part, stream, by_fit)
        for resample, stream in zip(resamples, streams, strict=True)
        for part in parts
    ]
    data, splits = search.resamples.data, with_outcome_levels(search)
    shared, turns = SharedRows([splits[at] for at in resamples], source), turns_for(workflow, data)
    job = Job(workflow, splits, search.metrics, control, search.pooled, keep_fits, shared, turns)
    heavy = data.height * data.width * fits > _HEAVY
    return run_all(
        search,
        execute,
        job,
        assignments,
        heavy=heavy,
        in_caller=None in streams,
        parts=len(parts),
        earlier=reports,
    )


def run_all(
    search: Search,
    task: Callable[[Shared, Item], Report],
    shared: Shared,
    items: Sequence[Item],
    *,
    heavy: bool,
    in_caller: bool = False,
    in_turn: bool = False,
    parts: int = 1,
    earlier: Sequence[Report] = (),
) -> Evaluation:
    """Run the tasks, `parts` of which make a resample. Ctrl-C keeps the whole resamples."""
    parallel = search.control.allow_par
    data, engine = search.resamples.data, type(search.workflow.model.checked_engine())
    is_own = engine.__module__.startswith("tidyval.") and not engine.__module__.startswith(
        "tidyval.r."
    )
    is_sound = _has_no_error if is_own and data.height * data.width <= _MOST_SENT else None
    running = run_tasks(
        task,
        shared,
        items,
        parallel=parallel,
        in_caller=in_caller,
        heavy=heavy,
        in_turn=in_turn,
        is_sound=is_sound,
    )
    announce = partial(_announce, search) if search.control.verbose else None
    reports, interrupt = until_interrupted(running, len(items), announce)
    if interrupt is None:
        return Evaluation([*earlier, *reports])
    done = Counter(report.resample for report in reports)
    kept = [*earlier, *(report for report in reports if done[report.resample] == parts)]
    if not any(report.batches for report in kept):
        raise interrupt
    return Evaluation(kept, interrupted=True)


def _has_no_error(report: Report) -> bool:
    return report.error is None


def _announce(search: Search, report: Report) -> None:
    name = " ".join(search.resamples.members[report.resample].id.values())
    print(f"{name}: {sum(len(batch.candidates) for batch in report.batches)} predicted")
    for note in report.notes:
        print(f"{name}: {note.type} in {note.stage}: {note.text}")


def gather(
    search: Search, candidates: pl.DataFrame, evaluation: Evaluation, *, inner: bool = False
) -> TuneResults:
    """Results that do not depend on the order in which the reports came. Raises if all failed.

    An `inner` search warns of each problem singly, as the search around it will sum them up.
    """
    reports = sorted(evaluation.reports, key=lambda report: report.resample)
    batches = [batch for report in reports for batch in report.batches]
    if not batches:
        raise_first_cause(reports, "the search")
    pass_on_corrections(reports)
    notes = _merged(note for report in reports for note in report.notes)
    if inner:
        for text in dict.fromkeys(note.text for note in notes):
            warn(text)
    else:
        check_weights_are_added(search.workflow, search.resamples.data)
        warn_of_problems(
            "There were problems while fitting; collect_notes() has them all.",
            [(f"{note.type} in {note.stage}", note.text) for note in notes],
        )
    finished = np.full(len(search.resamples), not evaluation.interrupted)
    finished[[report.resample for report in reports]] = True
    if evaluation.interrupted:
        warn(f"The search was interrupted after {finished.sum()} of {len(finished)} resamples.")
    if search.pooled:
        batches += pooled_scores(search, batches)
    extracts = {(r.resample, n): value for r in reports for n, value in r.extracts.items()}
    return TuneResults(
        search, candidates, tuple(batches), notes, extracts, finished, evaluation.interrupted
    )


def so_far(search: Search, candidates: pl.DataFrame, evaluation: Evaluation) -> TuneResults:
    """The results of a search that goes on, whose warnings will come at its end."""
    with collect_warnings():
        return gather(search, candidates, evaluation)


def reports_of(results: TuneResults) -> Evaluation:
    """The inverse of `gather`, so that a search can go on from earlier results."""
    reports = [Report(resample) for resample in range(len(results.resamples))]
    for batch in results.batches:
        if batch.held_out is not None or not results.search.pooled:
            reports[batch.resample].batches.append(batch)
    for note in results.notes:
        reports[note.resample].notes.append(note)
    for (resample, candidate), value in results.extracts.items():
        reports[resample].extracts[candidate] = value
    return Evaluation(reports)


def _merged(notes: Iterable[Note]) -> tuple[Note, ...]:
    """One note for each message and resample, however the candidates were shared out."""
    candidates: dict[Note, list[int]] = {}
    for note in notes:
        candidates.setdefault(note._replace(candidates=()), []).extend(note.candidates)
    merged = (note._replace(candidates=tuple(sorted(held))) for note, held in candidates.items())
    return tuple(sorted(merged))


def pooled_scores(search: Search, batches: Sequence[Batch]) -> list[Batch]:
    """Score each candidate once, on its predictions from all the resamples."""
    pieces: dict[int, list[HeldOut]] = {}
    for batch in batches:
        if batch.held_out is not None:
            for position, candidate in enumerate(batch.candidates.tolist()):
                pieces.setdefault(candidate, []).append(batch.held_out.of(position))
    pooled = []
    for candidate, parts in pieces.items():
        first = parts[0]
        whole = HeldOut(
            first.truth.followed_by([part.truth for part in parts[1:]]),
            stack_predictions([part.predictions for part in parts], axis=1),
            None if first.weights is None else np.concatenate([p.weights for p in parts]),
            {name: pl.concat(part.groups[name] for part in parts) for name in first.groups},
        )
        scores = whole.score(search.metrics, search.control.event_level)
        pooled.append(Batch(0, np.array([candidate]), scores, None))
    return pooled

"""The verdict on each stage, from R's answers and the evidence for any difference."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import polars as pl

from tidyval.core.corrections import TIE
from tidyval.core.errors import DataError, TidyvalError
from tidyval.core.factors import with_levels
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check import stages
from tidyval.r.check.measure import OTHER_SIGN, Measure, measure, unsettled_in_r, within_spread
from tidyval.r.check.probes import Probe, probes_of, with_rs_numbers
from tidyval.r.check.replay import Ask, Failure, Replay, Variant
from tidyval.r.check.report import VERDICTS, Finding, Report, Verdict
from tidyval.r.check.rerun import aside, rerun
from tidyval.r.script.parity import STATISTICAL, UP_TO_SIGN, tolerance_of
from tidyval.r.script.program import Program
from tidyval.r.script.statement import Statement
from tidyval.r.session import answer
from tidyval.random.positions import stream_at

OTHER_SEEDS = (101, 102, 103, 104, 105)
SHAKES = 12
_EXPLAINED: tuple[Verdict, ...] = ("close", "tie", "statistical", "known difference")


def cross_check(obj: object, *, timeout: float | None = None) -> Report:
    """Replay an object in real R, from the same data and seed, and compare stage by stage.

    `obj` is what a tidyval function returned: a split, resamples, a grid, a recipe, a fit, results,
    or a frame such as predictions or metrics. The report has `.ok`, `.table` and `.r_code`.
    `timeout` is the most seconds that one replay may take. It needs R: see `tidyval r install`.
    """
    return compare_with_r(obj, partial(answer, timeout=timeout))


def compare_with_r(obj: object, ask: Ask) -> Report:
    return _Judge(Program(obj), ask).report()


def _probes(statement: Statement, value: Any) -> list[Probe]:
    with aside():
        return list(probes_of(value, statement)) if statement.obstacle is None else []


class _Judge:
    def __init__(self, program: Program, ask: Ask) -> None:
        self.program = program
        self.probes = {each: _probes(each, each.value) for each in program.statements}
        self.replay = cache(partial(Replay, program, self.probes, ask))
        self.findings: dict[Statement, list[Finding]] = {}
        self.answers: dict[Statement, dict[str, Any]] = {}
        self.corrections: dict[Statement, list[str]] = {}
        self.unmade: set[Statement] = set()
        self.stream_is_off = False

    def report(self) -> Report:
        versions = self.replay(Variant()).versions
        for statement in self.program.statements:
            inherited = [name for need in statement.needs for name in self.corrections[need]]
            self.corrections[statement] = list(dict.fromkeys(inherited + statement.corrections))
            self.findings[statement], self.answers[statement] = [], {}
            for finding in self.examine(statement):
                self.findings[statement].append(finding)
            if stages.is_seen_whole(statement.value) and self.verdict_of(statement) == "equal":
                self.corrections[statement] = []
        found = tuple(finding for each in self.findings.values() for finding in each)
        return Report(found, versions, self.program)

    def verdict_of(self, statement: Statement) -> Verdict:
        verdicts: list[Verdict] = [finding.verdict for finding in self.findings[statement]]
        if not all(probe.compared for probe in self.probes[statement]):
            verdicts.append("statistical")
        return max(verdicts, key=VERDICTS.index, default="equal")

    def examine(self, statement: Statement) -> Iterator[Finding]:
        whole = Finding(stages.stage_of(statement), f"{statement.call.name}()", "not checked")
        if statement.obstacle is not None:
            yield replace(whole, note=statement.obstacle)
            return
        if not self.unmade.isdisjoint(statement.needs):
            self.unmade.add(statement)
            yield replace(whole, note="R did not get this far")
            return
        draw = self.replay(Variant()).next_draw(statement)
        if isinstance(draw, Failure):
            self.unmade.add(statement)
            yield self.failed(whole, draw, self.corrections[statement])
            return
        for position, probe in enumerate(self.probes[statement]):
            is_last = statement is self.program.statements[-1]
            if not probe.compared:
                theirs = self.replay(Variant()).answer(statement, position)
                if not isinstance(theirs, Failure):
                    self.answers[statement][probe.quantity] = theirs
            elif probe.obstacle is None:
                yield self.judge(statement, position, probe)
            elif is_last:
                yield Finding(probe.stage, probe.quantity, "not checked", note=probe.obstacle)
        if not self.probes[statement] and statement is self.program.statements[-1]:
            yield replace(whole, note="it holds no result to compare; check what is made from it")
        yield from self.stream(statement, draw)

    def failed(self, finding: Finding, failure: Failure, corrections: list[str]) -> Finding:
        note = f"R stopped: {failure.message}"
        corrections = [name for name in corrections if not name.startswith(TIE)]
        if failure.lacking:
            return replace(finding, note=note)
        if corrections:
            note = f"{', '.join(corrections)}; {note}"
        return replace(
            finding, verdict="known difference" if corrections else "different", note=note
        )

    def stream(self, statement: Statement, draw: float) -> Iterator[Finding]:
        """Say where R's stream stands after a call that draws, or that draws only in R."""
        self.stream_is_off &= not any(code.name == "set.seed" for code in statement.seeding)
        if statement.ends_at is None or self.stream_is_off:
            return
        quantity = f"random stream after {statement.call.name}()"
        finding = Finding(stages.stage_of(statement), quantity, "equal", 0.0, 0.0)
        if stream_at(statement.ends_at).uniforms(1)[0] != draw:
            self.stream_is_off = True
            note = "R drew another count of random numbers, so later draws differ"
            yield replace(finding, verdict="different", max_diff=None, note=note)
        elif statement.draws:
            yield finding

    def judge(self, statement: Statement, position: int, probe: Probe) -> Finding:
        finding = Finding(probe.stage, probe.quantity, "not checked")
        corrections = list(dict.fromkeys([*self.corrections[statement], *probe.corrections]))
        try:
            theirs = self.replay(Variant()).answer(statement, position)
        except DataError as error:
            return replace(finding, note=str(error))
        if isinstance(theirs, Failure):
            return self.failed(finding, theirs, corrections)
        self.answers[statement][probe.quantity] = theirs
        found = self.measure(statement, probe, theirs)
        tolerance = tolerance_of(_parities(statement, probe))
        finding = replace(finding, max_diff=found.max_diff, tolerance=tolerance)
        if found.max_diff <= tolerance:
            verdict: Verdict = "tie" if found.ties else "equal" if found.is_equal else "close"
            return replace(finding, verdict=verdict, note="; ".join(found.ties))
        verdict, note = (
            self.from_earlier_probe(statement, probe, theirs)
            or self.from_earlier_statements(statement, position, theirs)
            or _from_notes(corrections)
            or self.from_signs(statement)
            or self.from_rs_own_spread(statement, position, theirs)
            or ("different", "; ".join(found.problems[:3]))
        )
        return replace(finding, verdict=verdict, note=note, worst=tuple(found.worst))

    def measure(self, statement: Statement, probe: Probe, theirs: Any) -> Measure:
        parities = _parities(statement, probe)
        ours, tolerance = self.as_sent(probe.ours, theirs), tolerance_of(parities)
        return measure(ours, theirs, tolerance, UP_TO_SIGN in parities, probe.chances)

    def as_sent(self, ours: Any, theirs: Any) -> Any:
        """Our frame with factors for the outcomes that R was sent as factors."""
        if not (isinstance(ours, pl.DataFrame) and isinstance(theirs, pl.DataFrame)):
            return ours
        return ours.with_columns(
            with_levels(ours.get_column(name), theirs.schema[name])
            for name in self.program.outcomes.keys() & ours.columns & set(theirs.columns)
            if not isinstance(ours.schema[name], pl.Enum)
        )

    def from_earlier_probe(
        self, statement: Statement, probe: Probe, theirs: Any
    ) -> tuple[Verdict, str] | None:
        """Metrics can jump on predictions that are close. Ours must then hold on R's too."""
        if probe.follows is None:
            return None
        quantity, compute = probe.follows
        source = next(p for p in self.probes[statement] if p.quantity == quantity)
        verdict = next(f.verdict for f in self.findings[statement] if f.quantity == quantity)
        if verdict not in _EXPLAINED or quantity not in self.answers[statement]:
            return None
        sides = ((source.ours, probe.ours), (self.answers[statement][quantity], theirs))
        try:
            with aside():
                holds = all(measure(compute(given), result).is_equal for given, result in sides)
        except TidyvalError:
            return None
        return (verdict, f"equal when computed from R's {quantity}") if holds else None

    def from_earlier_statements(
        self, statement: Statement, position: int, theirs: Any
    ) -> tuple[Verdict, str] | None:
        """Likewise for a call: it must give R's answer when it is given R's inputs."""
        swaps: dict[int, Any] = {}
        causes = []
        probe = self.probes[statement][position]
        try:
            for earlier in statement.ancestors():
                made = None
                if self.verdict_of(earlier) in _EXPLAINED:
                    made = with_rs_numbers(earlier.value, self.answers[earlier])
                if made is not None:
                    causes.append(earlier)
                    swaps[earlier.call.serial] = made
                elif any(need.call.serial in swaps for need in earlier.needs):
                    swaps[earlier.call.serial] = _made_again(earlier, swaps)
            if not causes:
                return None
            again = [_probes(statement, _made_again(statement, given)) for given in ({}, swaps)]
        except TidyvalError:
            return None
        if any(len(probes) != len(self.probes[statement]) for probes in again):
            return None
        same, swapped = (probes[position] for probes in again)
        is_faithful = measure(same.ours, probe.ours).max_diff <= TOLERANCES["equal"]
        allowed = tolerance_of(_parities(statement, probe))
        if is_faithful and self.measure(statement, swapped, theirs).max_diff <= allowed:
            cause = max(causes, key=lambda earlier: VERDICTS.index(self.verdict_of(earlier)))
            return self.verdict_of(cause), f"agrees when computed from R's {cause.name}"
        return None

    def from_signs(self, statement: Statement) -> tuple[Verdict, str] | None:
        """xgboost cuts at a training value, not between two, so a column's sign matters to it."""
        notes = (f.note for earlier in statement.ancestors() for f in self.findings[earlier])
        if "xgboost" in statement.parities and any(OTHER_SIGN in note for note in notes):
            return "tie", f"xgboost depends on signs, and a component {OTHER_SIGN} in R"
        return None

    def from_rs_own_spread(
        self, statement: Statement, position: int, theirs: Any
    ) -> tuple[Verdict, str] | None:
        probe = self.probes[statement][position]
        parities = _parities(statement, probe)
        ours, tolerance = self.as_sent(probe.ours, theirs), tolerance_of(parities)
        if STATISTICAL in parities:
            runs = [self.replay(Variant(seed)).answer(statement, position) for seed in OTHER_SEEDS]
            runs = [theirs, *(run for run in runs if not isinstance(run, Failure))]
            if len(runs) > 2 and within_spread(ours, runs, tolerance):
                return "statistical", f"within R's own spread over {len(runs)} seeds"
        elif probe.follows is None and any(
            map(stages.meets_ties, [*statement.ancestors(), statement])
        ):
            runs = []
            for shake in range(SHAKES):
                runs.append(self.replay(Variant(shake=shake)).answer(statement, position))
                if isinstance(runs[-1], Failure):
                    break
                if unsettled_in_r(ours, theirs, runs, tolerance):
                    return "tie", "R's own answer changes there with row order or rounding"
        return None


def _from_notes(notes: list[str]) -> tuple[Verdict, str] | None:
    if all(note.startswith(TIE) for note in notes):
        return ("tie", ", ".join(note.removeprefix(TIE) for note in notes)) if notes else None
    return "known difference", ", ".join(notes)


def _parities(statement: Statement, probe: Probe) -> frozenset[str]:
    return statement.parities if probe.parities is None else probe.parities


def _made_again(statement: Statement, swaps: dict[int, Any]) -> Any:
    known = dict(swaps)
    for call in sorted(statement.calls, key=lambda call: call.serial):
        if call is statement.call or call.form is not None:
            known[call.serial] = rerun(call, known)
    return known[statement.call.serial]

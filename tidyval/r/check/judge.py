"""The verdict on each stage. None is inherited: a stage that differs must be shown to agree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import polars as pl

from tidyval.core.corrections import TIE, corrections
from tidyval.core.errors import DataError, TidyvalError
from tidyval.core.factors import with_levels
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check.measure import Measure, is_turned, measure, within_spread
from tidyval.r.check.plan import Plan, Variant
from tidyval.r.check.probes import Probe, with_rs_numbers
from tidyval.r.check.replay import Ask, Failure, Replay
from tidyval.r.check.report import VERDICTS, Finding, Report, Verdict
from tidyval.r.check.rerun import aside
from tidyval.r.check.stages import stage_of
from tidyval.r.check.twins import Twins, made_again, probes_for
from tidyval.r.script.parity import STATISTICAL, UP_TO_SIGN, tolerance_of
from tidyval.r.script.statement import Statement
from tidyval.r.session import answer
from tidyval.random.positions import stream_at

OTHER_SEEDS = (101, 102, 103, 104, 105)
NOT_REACHED = "R did not get this far"
Ruling = tuple[Verdict, str]

# These calls read nothing of a search but its table of estimates.
_READ_ESTIMATES = ("select_", "show_best", "collect_metrics", "rank_results")
# Searches that stop early, and whose path rounding can decide.
_ITERATIVE = frozenset({"nnet", "multinom", "svm"})
_FOLLOW_SIGNS = frozenset({"xgboost", "ranger", "randomForest", "rpart", "nnet"})
_EXPLAINED = ("tie", "statistical", "known difference")
_BLUR = 1 + 1e-13


def cross_check(obj: object, *, timeout: float | None = None) -> Report:
    """Replay an object in real R, from the same data and seed, and compare stage by stage.

    `obj` is what a tidyval function returned: a split, resamples, a grid, a recipe, a fit, results,
    or a frame such as predictions or metrics. The report has `.ok`, `.table` and `.r_code`.
    `timeout` is the most seconds that one replay may take. It needs R: see `tidyval r install`.
    """
    return compare_with_r(obj, partial(answer, timeout=timeout))


def compare_with_r(obj: object, ask: Ask) -> Report:
    return _Judge(Plan(obj), ask).report()


class _Judge:
    """R runs the plain script first, and with the corrected forms only if that differs."""

    def __init__(self, plan: Plan, ask: Ask) -> None:
        self.plan, self.statements = plan, plan.program.statements
        self.replay = cache(partial(Replay, plan, ask))
        self.plain = self.replay(Variant())
        self.variant = Variant(corrected=bool(plan.forms) and not self.is_plainly_the_same())
        self.reference = self.replay(self.variant)
        self.given = plan.formed if self.variant.corrected else frozenset[str]()
        switchable = {name for name, entry in corrections().items() if entry.switchable}
        self.off = frozenset(switchable - self.given)
        self.twins = Twins(self.off | plan.off, self.has_a_switch, self.handed_on)
        self.blurred = Twins(plan.off, lambda statement: True, change=_blurred)
        self.repeated = cache(lambda each: probes_for(made_again(each, {}), plan.off))
        self.findings: dict[Statement, list[Finding]] = {}
        self.answers: dict[Statement, dict[str, Any]] = {}
        self.unmade: set[Statement] = set()
        self.unshared: dict[Statement, str] = {}
        self.stream_is_off = False

    def report(self) -> Report:
        for statement in self.statements:
            self.findings[statement], self.answers[statement] = [], {}
            for finding in self.examine(statement):
                self.findings[statement].append(finding)
        found = tuple(finding for each in self.findings.values() for finding in each)
        return Report(found, self.plain.versions, self.plan.program, self.plan.packages)

    def is_plainly_the_same(self) -> bool:
        return all(
            self.is_plain(statement, position)
            for statement in self.statements
            for position, probe in enumerate(self.plan.probes[statement])
            if probe.compared and probe.obstacle is None
        )

    def is_plain(self, statement: Statement, position: int) -> bool:
        """Whether the plain script gives our value."""
        probe = self.plan.probes[statement][position]
        theirs = _answer(self.plain, statement, position)
        if isinstance(theirs, Failure):
            return False
        found = self.measure(statement, probe, theirs)
        return found.max_diff <= _tolerance(statement, probe) and not found.flipped

    def has_a_switch(self, statement: Statement) -> bool:
        return not self.off.isdisjoint(statement.corrections)

    def handed_on(self, statement: Statement, value: Any) -> Any:
        """Both sides go on from R's result, where that can be put in the place of ours."""
        if self.verdict_of(statement) == "equal" or not self.answers[statement]:
            return value
        theirs = with_rs_numbers(value, self.answers[statement])
        return value if theirs is None else theirs

    def verdict_of(self, statement: Statement) -> Verdict:
        verdicts: list[Verdict] = [finding.verdict for finding in self.findings[statement]]
        if not all(probe.compared for probe in self.plan.probes[statement]):
            verdicts.append("statistical")
        return max(verdicts, key=VERDICTS.index, default="equal")

    def notes(self, statement: Statement, probe: Probe | None = None) -> list[str]:
        """The corrections and ties behind a quantity."""
        made = (name for each in self.lineage(statement) for name in each.corrections)
        return list(dict.fromkeys([*made, *(probe.noted if probe else ())]))

    def lineage(self, statement: Statement) -> list[Statement]:
        """The statement and those behind it, back to the frames that R has just the same."""
        found, pending = {statement}, list(statement.needs)
        while pending:
            earlier = pending.pop()
            is_settled = self.verdict_of(earlier) == "equal" and isinstance(
                earlier.value, pl.DataFrame
            )
            if earlier not in found and not is_settled:
                found.add(earlier)
                pending += earlier.needs
        return sorted(found, key=lambda each: each.call.serial)

    def examine(self, statement: Statement) -> Iterator[Finding]:
        whole = Finding(stage_of(statement), f"{statement.call.name}()", "not checked")
        probes, is_last = self.plan.probes[statement], statement is self.statements[-1]
        if statement.obstacle is not None:
            yield replace(whole, note=statement.obstacle)
            return
        draw = self.reference.next_draw(statement)
        if isinstance(draw, Failure):
            is_reached = self.unmade.isdisjoint(statement.needs)
            self.unmade.add(statement)
            note = self.failure(draw, statement) if is_reached else NOT_REACHED
            yield replace(whole, verdict="not proven", note=note)
            return
        for position, probe in enumerate(probes):
            if probe.obstacle is not None:
                if is_last:
                    yield Finding(probe.stage, probe.quantity, "not checked", note=probe.obstacle)
                continue
            theirs = _answer(self.reference, statement, position)
            if not isinstance(theirs, Failure):
                self.answers[statement][probe.quantity] = theirs
            if probe.compared:
                yield self.judge(statement, position, theirs)
        if is_last and not probes:
            yield replace(whole, note="it holds no result to compare; check what is made from it")
        yield from self.stream(statement, draw)

    def failure(self, failure: Failure, statement: Statement, probe: Probe | None = None) -> str:
        names = [] if failure.lacking else self.open_notes(statement, probe)
        return "; ".join([*names, f"R stopped: {failure.message}"])

    def open_notes(self, statement: Statement, probe: Probe | None) -> list[str]:
        """The notes that are neither switched off here nor given to R."""
        return [name for name in self.notes(statement, probe) if name not in self.off | self.given]

    def stream(self, statement: Statement, draw: float) -> Iterator[Finding]:
        """Say where R's stream stands after a call that draws, or that draws only in R."""
        self.stream_is_off &= not any(code.name == "set.seed" for code in statement.seeding)
        if statement.ends_at is None or self.stream_is_off:
            return
        quantity = f"random stream after {statement.call.name}()"
        finding = Finding(stage_of(statement), quantity, "equal", 0.0, 0.0)
        if stream_at(statement.ends_at).uniforms(1)[0] == draw:
            yield from [finding] * statement.draws
        elif statement.draws_for_ties:
            note = "R drew to choose among nearly equal classes, so its later draws are others"
            yield replace(finding, verdict="tie", max_diff=None, note=note)
        else:
            self.stream_is_off = True
            note = "R drew another count of random numbers, so later draws differ"
            yield replace(finding, verdict="different", max_diff=None, note=note)

    def measure(self, statement: Statement, probe: Probe, theirs: Any) -> Measure:
        up_to_sign = UP_TO_SIGN in _parities(statement, probe)
        ours = self.as_sent(probe.ours, theirs)
        return measure(ours, theirs, _tolerance(statement, probe), up_to_sign, probe.chances)

    def as_sent(self, ours: Any, theirs: Any) -> Any:
        """Our frame with factors for the outcomes that R was sent as factors."""
        if not (isinstance(ours, pl.DataFrame) and isinstance(theirs, pl.DataFrame)):
            return ours
        return ours.with_columns(
            with_levels(ours.get_column(name), theirs.schema[name])
            for name in self.plan.program.outcomes.keys() & ours.columns & set(theirs.columns)
            if not isinstance(ours.schema[name], pl.Enum)
        )

    def judge(self, statement: Statement, position: int, theirs: Any) -> Finding:
        probe = self.plan.probes[statement][position]
        finding = Finding(probe.stage, probe.quantity, "not proven")
        if isinstance(theirs, Failure):
            return replace(finding, note=self.failure(theirs, statement, probe))
        found, tolerance = self.measure(statement, probe, theirs), _tolerance(statement, probe)
        if found.is_equal and not found.count and statement is self.statements[-1]:
            return replace(finding, note="there is no value to compare")
        finding = replace(finding, max_diff=found.max_diff, tolerance=tolerance)
        is_exact = found.max_diff <= TOLERANCES["equal"]
        verdict: Verdict
        if is_exact and (flaw := self.coincidence(statement, position, theirs, found)):
            verdict, note = flaw
        elif is_exact or (found.max_diff <= tolerance and not _is_derived(statement, probe)):
            verdict = "tie" if found.ties else "equal" if is_exact else "close"
            note = "; ".join(found.ties)
            if found.flipped and not _FOLLOW_SIGNS.isdisjoint(self.plan.packages):
                self.unshared[statement] = "the model depends on a component's sign"
        else:
            verdict, note = self.explain(statement, position, theirs, found)
        if self.variant.corrected and verdict in ("equal", "close", "tie"):
            names = [name for name in self.notes(statement, probe) if name in self.given]
            if not self.is_plain(statement, position) and (
                forms := names or self.plan.settled_ties
            ):
                verdict = "known difference" if names else "tie"
                note = f"{', '.join(forms)}; agrees once R does the same"
        causes = self.notes(statement, probe) if verdict == "known difference" else []
        return replace(
            finding,
            verdict=verdict,
            note=note,
            worst=tuple(found.worst),
            corrections=tuple(name for name in causes if not name.startswith(TIE)),
        )

    def coincidence(
        self, statement: Statement, position: int, theirs: Any, found: Measure
    ) -> Ruling | None:
        """From another input, a wrong metric or selection can be R's by chance."""
        probe = self.plan.probes[statement][position]
        inputs = [
            self.verdict_of(each) for each in ([statement] if probe.follows else statement.needs)
        ]
        if not _is_derived(statement, probe) or set(inputs) <= {"equal", "not checked"}:
            return None
        verdict, _ = self.explain(statement, position, theirs, found)
        return (
            ("different", "it does not follow from its input") if verdict == "different" else None
        )

    def explain(self, statement: Statement, position: int, theirs: Any, found: Measure) -> Ruling:
        """The evidence that a difference is no fault, or else whether it is certain to be one."""
        probe = self.plan.probes[statement][position]
        different: Ruling = ("different", "; ".join(found.problems[:3]))
        try:
            again = next(
                (p for p in self.repeated(statement) if p.quantity == probe.quantity), None
            )
        except TidyvalError as error:
            return "not proven", f"the call cannot be made again: {error}"
        if again is None or not measure(again.ours, probe.ours).is_equal:
            return "different", different[1] or "the call does not give this result when made again"
        try:
            ruling = (
                self.from_its_source(statement, probe, theirs)
                if probe.follows is not None
                else self.from_its_twin(statement, probe, theirs)
            )
        except TidyvalError as error:
            return "not proven", f"it cannot be computed from R's input: {error}"
        ruling = ruling or self.from_rs_own_spread(statement, position, theirs)
        if ruling is None and (doubt := self.doubt(statement, probe, found)):
            return "not proven", doubt
        return ruling or different

    def from_its_source(self, statement: Statement, probe: Probe, theirs: Any) -> Ruling | None:
        """A metric must follow from our predictions, and R's metric from R's in the same way."""
        assert probe.follows is not None
        quantity, compute = probe.follows
        source = next(p for p in self.plan.probes[statement] if p.quantity == quantity)
        verdict = next(f.verdict for f in self.findings[statement] if f.quantity == quantity)
        if quantity not in self.answers[statement]:
            return "not proven", f"R gave no {quantity}"
        with aside():
            if not measure(compute(source.ours), probe.ours).is_equal:
                return "different", f"it does not follow from the {quantity}"
            shared = replace(probe, ours=compute(self.answers[statement][quantity]))
        again = measure(shared.ours, theirs, cells=self.cells(statement, probe))
        if not again.is_equal:
            return None
        if verdict in ("different", "not proven"):
            return verdict, f"as are the {quantity}"
        label: Verdict = (
            "known difference" if again.set_aside else "close" if verdict == "equal" else verdict
        )
        return label, f"equal when computed from R's {quantity}"

    def cells(self, statement: Statement, probe: Probe) -> set[str]:
        named = (corrections().get(name) for name in self.open_notes(statement, probe))
        return {entry.cells for entry in named if entry and entry.cells}

    def from_its_twin(self, statement: Statement, probe: Probe, theirs: Any) -> Ruling | None:
        """The call must give R's answer from R's input, with the switchable corrections off."""
        twin = self.twins.probe(statement, probe.quantity)
        if twin is None or twin.obstacle is not None:
            return None
        is_derived, parities = _is_derived(statement, probe), _parities(statement, probe)
        allowed = TOLERANCES["equal"] if is_derived else tolerance_of(parities)
        ours, cells = self.as_sent(twin.ours, theirs), self.cells(statement, probe)
        found = measure(ours, theirs, allowed, UP_TO_SIGN in parities, twin.chances, cells)
        notes = self.notes(statement, probe)
        if found.max_diff > allowed:
            ties = [name.removeprefix(TIE) for name in notes if name.startswith(TIE)]
            if not (ties and UP_TO_SIGN in parities and is_turned(ours, theirs, allowed)):
                return None
            self.unshared[statement] = "R's components are a rotation of ours"
            return "tie", f"{', '.join(ties)}; R's components are a rotation of ours"
        if found.set_aside:
            names = [name for name in self.open_notes(statement, probe) if not name.startswith(TIE)]
            self.unshared[statement] = ", ".join(names)
            return "known difference", f"{', '.join(names)}; agrees in all other cells"
        verdicts: list[Verdict] = ["equal", *map(self.verdict_of, statement.needs)]
        earlier = max(verdicts, key=VERDICTS.index)
        if earlier in ("different", "not proven"):
            return "not proven", "it agrees when computed from R's input, but its input does not"
        if switches := [name for name in notes if name in self.off]:
            how = "from R's input" if is_derived else "with corrections off"
            return "known difference", f"{', '.join(switches)}; agrees {how}"
        label: Verdict = earlier if earlier in _EXPLAINED else "close"
        return label, "agrees when computed from R's input"

    def from_rs_own_spread(self, statement: Statement, position: int, theirs: Any) -> Ruling | None:
        probe = self.plan.probes[statement][position]
        if STATISTICAL not in _parities(statement, probe) or _is_derived(statement, probe):
            return None
        replays = (self.replay(self.variant._replace(seed=seed)) for seed in OTHER_SEEDS)
        runs = [theirs, *(_answer(replay, statement, position) for replay in replays)]
        runs = [run for run in runs if not isinstance(run, Failure)]
        ours = self.as_sent(probe.ours, theirs)
        if len(runs) > 2 and within_spread(ours, runs, _tolerance(statement, probe)):
            return "statistical", f"within R's own spread over {len(runs)} seeds"
        return None

    def doubt(self, statement: Statement, probe: Probe, found: Measure) -> str | None:
        """Why a difference may be no fault, although nothing shows that it is none."""
        lineage = self.lineage(statement)
        if notes := self.open_notes(statement, probe):
            names = ", ".join(name.removeprefix(TIE) for name in notes)
            return f"{names}; R cannot be made to do the same"
        if reason := next((self.unshared[each] for each in lineage if each in self.unshared), None):
            return f"{reason}; R cannot go on from our result"
        if any(f.verdict == "not proven" for each in lineage for f in self.findings[each]):
            return "an earlier stage is not proven"
        if probe.doubt is not None:
            return probe.doubt
        parities = _parities(statement, probe)
        if (
            "svm" in parities
            and found.columns == {".pred_class"}
            and found.wrong * 20 <= found.rows
        ):
            return "a few classes differ, as they can for rows on the machine's boundary"
        if parities & _ITERATIVE and self.is_unsettled(statement, probe):
            return "the fit does not settle: our own result changes with the data's 13th digit"
        return None

    def is_unsettled(self, statement: Statement, probe: Probe) -> bool:
        try:
            blurred = self.blurred.probe(statement, probe.quantity)
        except TidyvalError:
            return False
        noticeable = _tolerance(statement, probe) / 100
        return blurred is not None and measure(blurred.ours, probe.ours).max_diff > noticeable


def _answer(replay: Replay, statement: Statement, position: int) -> Any:
    try:
        return replay.answer(statement, position)
    except DataError as error:
        return Failure(str(error))


def _blurred(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(column * _BLUR for column in frame if column.dtype.is_float())


def _parities(statement: Statement, probe: Probe) -> frozenset[str]:
    return statement.parities if probe.parities is None else probe.parities


def _tolerance(statement: Statement, probe: Probe) -> float:
    return tolerance_of(_parities(statement, probe))


def _is_derived(statement: Statement, probe: Probe) -> bool:
    """Whether it is a metric or a selection of an input that R's can replace.

    It has no tolerance of its own then, however wide that of its input is.
    """
    if probe.follows is not None or statement.call.name.startswith(_READ_ESTIMATES):
        return True
    inexact = (need for need in statement.needs if need.parities - {"equal"})
    return (
        probe.stage == "metrics"
        and statement.call.package == "yardstick"
        and all(isinstance(need.value, pl.DataFrame) for need in inexact)
    )

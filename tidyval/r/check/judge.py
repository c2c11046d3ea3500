"""The verdict on each stage. None is inherited: a stage that differs must be shown to agree."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from tidyval.core.corrections import TIE
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check.comparison import answer_of, is_derived, tolerance_for
from tidyval.r.check.explaining import Explainer
from tidyval.r.check.plan import Plan
from tidyval.r.check.probes import Probe
from tidyval.r.check.replay import Ask, Failure
from tidyval.r.check.report import Finding, Report, Verdict
from tidyval.r.check.stages import stage_of
from tidyval.r.script.statement import Statement
from tidyval.r.session import answer
from tidyval.random.positions import stream_at

NOT_REACHED = "R did not get this far"
_FOLLOW_SIGNS = frozenset({"xgboost", "ranger", "randomForest", "rpart", "nnet"})


def cross_check(obj: object, *, timeout: float | None = None) -> Report:
    """Replay an object in real R, from the same data and seed, and compare stage by stage.

    `obj` is what a tidyval function returned: a split, resamples, a grid, a recipe, a fit, results,
    or a frame such as predictions or metrics. The report has `.ok`, `.table` and `.r_code`.
    `timeout` is the most seconds that one replay may take. It needs R: see `tidyval r install`.
    """
    return compare_with_r(obj, partial(answer, timeout=timeout))


def compare_with_r(obj: object, ask: Ask) -> Report:
    return _Judge(Plan(obj), ask).report()


class _Judge(Explainer):
    def __init__(self, plan: Plan, ask: Ask) -> None:
        super().__init__(plan, ask)
        self.unmade: set[Statement] = set()
        self.stream_is_off = False

    def report(self) -> Report:
        for statement in self.statements:
            self.findings[statement], self.answers[statement] = [], {}
            for finding in self.examine(statement):
                self.findings[statement].append(finding)
        found = tuple(finding for each in self.findings.values() for finding in each)
        return Report(found, self.plain.versions, self.plan.program, self.plan.packages)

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
            theirs = answer_of(self.reference, statement, position)
            if not isinstance(theirs, Failure):
                self.answers[statement][probe.quantity] = theirs
            if probe.compared:
                yield self.judge(statement, position, theirs)
        if is_last and not probes:
            yield replace(whole, note="it holds no result to compare; check what is made from it")
        yield from self.stream(statement, draw)

    def failure(self, failure: Failure, statement: Statement, probe: Probe | None = None) -> str:
        notes = [] if failure.lacking else self.notes(statement, probe)
        names = [name for name in notes if name not in self.off]
        absent = self.plain.absent if failure.lacking else []
        remedy = [f"install it with: tidyval r install {' '.join(absent)}"] if absent else []
        return "; ".join([*names, f"R stopped: {failure.message}", *remedy])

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
        elif self.verdict_of(statement) in ("statistical", "not proven"):
            # A fit that took another path drew other numbers on it.
            self.stream_is_off = True
        else:
            self.stream_is_off = True
            note = "R drew another count of random numbers, so later draws differ"
            yield replace(finding, verdict="different", max_diff=None, note=note)

    def judge(self, statement: Statement, position: int, theirs: Any) -> Finding:
        probe = self.plan.probes[statement][position]
        finding = Finding(probe.stage, probe.quantity, "not proven")
        if isinstance(theirs, Failure):
            return replace(finding, note=self.failure(theirs, statement, probe))
        found, tolerance = self.measure(statement, probe, theirs), tolerance_for(statement, probe)
        if found.is_equal and not found.count and statement is self.statements[-1]:
            return replace(finding, note="there is no value to compare")
        finding = replace(finding, max_diff=found.max_diff, tolerance=tolerance)
        is_exact = found.max_diff <= TOLERANCES["equal"]
        verdict: Verdict
        if is_exact and (flaw := self.coincidence(statement, position, theirs, found)):
            verdict, note = flaw
        elif is_exact or (found.max_diff <= tolerance and not is_derived(statement, probe)):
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
                verdict = "tie" if all(n.startswith(TIE) for n in names) else "known difference"
                note = f"{', '.join(forms).removeprefix(TIE)}; agrees once R does the same"
        causes = self.notes(statement, probe) if verdict == "known difference" else []
        return replace(
            finding,
            verdict=verdict,
            note=note,
            worst=tuple(found.worst),
            corrections=tuple(name for name in causes if not name.startswith(TIE)),
        )

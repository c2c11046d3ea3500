"""What is known while one object is checked: R's replays, our twins, and the findings so far."""

from functools import cache, partial
from typing import Any

import polars as pl

from tidyval.core.corrections import corrections
from tidyval.core.errors import DataError
from tidyval.core.factors import with_levels
from tidyval.r.check.measure import Measure, measure
from tidyval.r.check.plan import Plan, Variant, blurred
from tidyval.r.check.probes import Probe, with_rs_numbers
from tidyval.r.check.replay import Ask, Failure, Replay
from tidyval.r.check.report import VERDICTS, Finding, Verdict
from tidyval.r.check.twins import Twins, made_again, probes_for
from tidyval.r.script.parity import UP_TO_SIGN, tolerance_of
from tidyval.r.script.statement import Statement

BLURS = (1, 2, 3, 4, 5)
# These calls read nothing of a search but its table of estimates.
_READ_ESTIMATES = ("select_", "show_best", "collect_metrics", "rank_results")


class Comparison:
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
        self.blurred = [
            Twins(plan.off, lambda statement: True, change=partial(blurred, times=times))
            for times in BLURS
        ]
        self.repeated = cache(lambda each: probes_for(made_again(each, {}), plan.off))
        self.findings: dict[Statement, list[Finding]] = {}
        self.answers: dict[Statement, dict[str, Any]] = {}
        self.unshared: dict[Statement, str] = {}
        self.unsettled: dict[tuple[Statement, int], bool] = {}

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
        theirs = answer_of(self.plain, statement, position)
        if isinstance(theirs, Failure):
            return False
        found = self.measure(statement, probe, theirs)
        return found.max_diff <= tolerance_for(statement, probe) and not found.flipped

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

    def open_notes(self, statement: Statement, probe: Probe | None) -> list[str]:
        """The notes that are neither switched off here nor given to R."""
        return [name for name in self.notes(statement, probe) if name not in self.off | self.given]

    def measure(self, statement: Statement, probe: Probe, theirs: Any) -> Measure:
        up_to_sign = UP_TO_SIGN in parities_of(statement, probe)
        ours = self.as_sent(probe.ours, theirs)
        return measure(ours, theirs, tolerance_for(statement, probe), up_to_sign, probe.chances)

    def as_sent(self, ours: Any, theirs: Any) -> Any:
        """Our frame with factors for the outcomes that R was sent as factors."""
        if not (isinstance(ours, pl.DataFrame) and isinstance(theirs, pl.DataFrame)):
            return ours
        return ours.with_columns(
            with_levels(ours.get_column(name), theirs.schema[name])
            for name in self.plan.program.outcomes.keys() & ours.columns & set(theirs.columns)
            if not isinstance(ours.schema[name], pl.Enum)
        )


def answer_of(replay: Replay, statement: Statement, position: int) -> Any:
    try:
        return replay.answer(statement, position)
    except DataError as error:
        return Failure(str(error))


def parities_of(statement: Statement, probe: Probe) -> frozenset[str]:
    return statement.parities if probe.parities is None else probe.parities


def tolerance_for(statement: Statement, probe: Probe) -> float:
    return tolerance_of(parities_of(statement, probe))


def is_derived(statement: Statement, probe: Probe) -> bool:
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

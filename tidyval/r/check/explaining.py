"""The evidence that a difference from R is no fault."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tidyval.core.corrections import TIE, corrections
from tidyval.core.errors import TidyvalError
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check.comparison import (
    BLURS,
    Comparison,
    answer_of,
    is_derived,
    parities_of,
    tolerance_for,
)
from tidyval.r.check.measure import Measure, is_turned, measure, within_spread
from tidyval.r.check.probes import Probe
from tidyval.r.check.replay import Failure
from tidyval.r.check.report import VERDICTS, Finding, Verdict
from tidyval.r.check.rerun import aside
from tidyval.r.script.parity import STATISTICAL, UP_TO_SIGN, tolerance_of
from tidyval.r.script.statement import Statement
from tidyval.rlang.formula.formula import parse_formula
from tidyval.rlang.syntax.nodes import Apply

OTHER_SEEDS = (101, 102, 103, 104, 105)
Ruling = tuple[Verdict, str]

# Searches that stop early, and whose path rounding can decide.
_ITERATIVE = frozenset({"nnet", "multinom", "svm"})
_DELICATE_STEPS = ("step_ica", "step_kpca_rbf")
_BY_ORDER = frozenset({"xgboost", "ranger", "randomForest", "rpart", "kknn"})
_SHARED = ("equal", "close", "known difference")
_OF_A_MODEL = ("fit", "predictions")
_EXPLAINED = ("tie", "statistical", "known difference")


class Explainer(Comparison):
    def coincidence(
        self, statement: Statement, position: int, theirs: Any, found: Measure
    ) -> Ruling | None:
        """From another input, a wrong metric or selection can be R's by chance."""
        probe = self.plan.probes[statement][position]
        inputs = [
            self.verdict_of(each) for each in ([statement] if probe.follows else statement.needs)
        ]
        if not is_derived(statement, probe) or set(inputs) <= {"equal", "not checked"}:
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
        derived, parities = is_derived(statement, probe), parities_of(statement, probe)
        allowed = TOLERANCES["equal"] if derived else tolerance_of(parities)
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
            how = "from R's input" if derived else "with corrections off"
            return "known difference", f"{', '.join(switches)}; agrees {how}"
        label: Verdict = earlier if earlier in _EXPLAINED else "close"
        return label, "agrees when computed from R's input"

    def from_rs_own_spread(self, statement: Statement, position: int, theirs: Any) -> Ruling | None:
        """Where chance or rounding decides a result, ours must be as one more of R's."""
        probe = self.plan.probes[statement][position]
        if is_derived(statement, probe):
            return None
        if STATISTICAL in parities_of(statement, probe):
            variants = [self.variant._replace(seed=seed) for seed in OTHER_SEEDS]
            ours, varied = probe.ours, "seeds"
        elif self.is_unsettled(statement, probe):
            variants = [self.variant._replace(blur=times) for times in BLURS]
            ours = (self.twins.probe(statement, probe.quantity) or probe).ours
            varied = "changes of the data's 13th digit"
        else:
            return None
        runs = [theirs, *(answer_of(self.replay(each), statement, position) for each in variants)]
        runs = [run for run in runs if not isinstance(run, Failure)]
        tolerance = tolerance_for(statement, probe)
        if len(runs) > 2 and within_spread(self.as_sent(ours, theirs), runs, tolerance):
            return "statistical", f"within R's own spread over {len(runs)} {varied}"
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
        parities = parities_of(statement, probe)
        if (
            "svm" in parities
            and found.columns == {".pred_class"}
            and found.wrong * 20 <= found.rows
        ):
            return "a few classes differ, as they can for rows on the machine's boundary"
        are_chances = all(name.startswith(".pred_") for name in found.columns - {".pred_class"})
        if "svm" in parities and are_chances and found.max_diff <= 10 * TOLERANCES["svm"]:
            return "the sigmoid that gives probabilities can magnify the solver's tolerance"
        if probe.stage in _OF_A_MODEL and self.breaks_ties_on_computed_numbers(lineage):
            return "a split or a tie among neighbours can turn on a computed number's last digit"
        if self.is_unsettled(statement, probe):
            return "rounding decides it: the result changes with the data's 13th digit"
        return None

    def is_unsettled(self, statement: Statement, probe: Probe) -> bool:
        """Whether the data's 13th digit decides the result, ours or R's."""
        key = statement, self.plan.probes[statement].index(probe)
        if key not in self.unsettled:
            self.unsettled[key] = self.changes_when_blurred(*key)
        return self.unsettled[key]

    def changes_when_blurred(self, statement: Statement, position: int) -> bool:
        probe = self.plan.probes[statement][position]
        if not self.is_delicate(statement, probe):
            return False
        noticeable = tolerance_for(statement, probe) / 100
        with suppress(TidyvalError):
            others = (twins.probe(statement, probe.quantity) for twins in self.blurred)
            if any(p and measure(p.ours, probe.ours).max_diff > noticeable for p in others):
                return True
        again = answer_of(self.replay(self.variant._replace(blur=1)), statement, position)
        theirs = self.answers[statement][probe.quantity]
        return not isinstance(again, Failure) and measure(again, theirs).max_diff > noticeable

    def is_delicate(self, statement: Statement, probe: Probe) -> bool:
        """Whether it comes of an iterative search, or of splits of computed numbers.

        Elsewhere, as at the edge of a bin, blurring the data would excuse a wrong rule.
        """
        lineage = self.lineage(statement)
        if probe.stage not in _OF_A_MODEL:
            return any(call.name in _DELICATE_STEPS for each in lineage for call in each.calls)
        # A model may not borrow the spread of an earlier step.
        if any(step.verdict not in _SHARED for step in self.steps_in(lineage)):
            return False
        is_search = bool(parities_of(statement, probe) & _ITERATIVE)
        return is_search or self.breaks_ties_on_computed_numbers(lineage)

    def steps_in(self, lineage: list[Statement]) -> list[Finding]:
        return [f for each in lineage for f in self.findings[each] if f.stage.startswith("step_")]

    def breaks_ties_on_computed_numbers(self, lineage: list[Statement]) -> bool:
        """Whether the model compares numbers that may not be R's to the last digit."""
        return not _BY_ORDER.isdisjoint(self.plan.packages) and (
            any(step.max_diff for step in self.steps_in(lineage))
            or any(getattr(each.value, "preProcess", None) for each in lineage)
            or any(map(_computes_a_term, _texts(lineage)))
        )


def _computes_a_term(text: str) -> bool:
    """Whether this is a formula with a function or a product among its predictors."""
    try:
        pending = [parse_formula(text).right]
    except TidyvalError:
        return False
    while pending:
        if isinstance(node := pending.pop(), Apply):
            if node.name not in ("+", "-", "("):
                return True
            pending += node.operands
    return False


def _texts(statements: list[Statement]) -> list[str]:
    """The arguments that are strings, formulas among them."""
    calls = (call for statement in statements for call in statement.calls)
    given = (value for call in calls for value in (*call.args, *call.kwargs.values()))
    return [value for value in given if isinstance(value, str)]

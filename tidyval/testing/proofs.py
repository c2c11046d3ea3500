"""A cross-check in a recording: its verdicts, and sketches of the values that they are about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import polars as pl

from tidyval.core.tolerances import TOLERANCES
from tidyval.r import session
from tidyval.r.check.judge import compare_with_r
from tidyval.r.check.measure import measure
from tidyval.r.check.plan import Plan
from tidyval.r.check.report import Finding, Report, Verdict
from tidyval.r.script.parity import UP_TO_SIGN, tolerance_of
from tidyval.r.script.source import one_based
from tidyval.r.wire import Wire, from_wire, parts_of
from tidyval.testing.recordings import Entry, Recording
from tidyval.testing.sketches import Sketch, sketch_of
from tidyval.testing.wire_text import from_text, key_of

_FORMAT_1_PROBE = re.compile(
    r"^(s\d+_\d+) = \.probe\(function\(x, data\) (.*?), 1, [^\n]*$", re.MULTILINE | re.DOTALL
)


def recorded_report(obj: object, recording: Recording) -> Report:
    """The report that R gave for these very values, or else a new one, which is recorded if ok."""
    __tracebackhide__ = True
    plan = Plan(obj)
    code, inputs, sketches = _calls(plan), plan.inputs(), _sketches(plan)
    key = key_of(code, inputs)
    if entry := recording.agreement(key, sketches):
        findings = tuple(
            Finding(**each | {"corrections": tuple(each["corrections"])})
            for each in entry["findings"]
        )
        return Report(findings, entry["packages"], plan.program, plan.packages)
    if report := _from_format_1(plan, inputs, recording):
        return report
    recording.require_r(code, key)
    report = compare_with_r(obj, session.answer)
    if report.ok:
        kept = [{k: v for k, v in asdict(each).items() if k != "worst"} for each in report.findings]
        entry = {"code": code, "packages": dict(report.versions), "findings": kept}
        recording.add_agreement(key, entry, sketches)
    return report


def _calls(plan: Plan) -> str:
    """The calls with their plain arguments, which outlast a version as the R script does not."""

    def shown(value: Any) -> str:
        return repr(value) if isinstance(value, str | int | float) else "_"

    texts = []
    for call in (call for statement in plan.program.statements for call in statement.calls):
        named = (f"{name}={shown(value)}" for name, value in call.kwargs.items())
        texts.append(f"{call.name}({', '.join([*map(shown, call.args), *named])})")
    return "; ".join(texts)


def _sketches(plan: Plan) -> dict[str, Sketch]:
    seen, sketches = Counter[str](), {}
    for label, ours, tolerance in plan.quantities():
        seen[label] += 1
        sketches[f"{label} {seen[label]}"] = sketch_of(ours, tolerance)
    return sketches


def _from_format_1(plan: Plan, inputs: Wire, recording: Recording) -> Report | None:
    """Format 1 has R's values by the code that read each, from a script that has since changed.

    Such an entry serves if it is of the same data, and each of its values is ours.
    """
    for key, entry in list(recording.entries.items()):
        is_replay = "value" in entry and entry["code"].startswith("set.seed(1)\nlist(")
        if is_replay and key == key_of(entry["code"], inputs):
            findings = tuple(_compared(plan, _answers(entry)))
            report = Report(findings, entry["packages"], plan.program, plan.packages)
            if report.ok and recording.known(key):
                return report
    return None


def _answers(entry: Entry) -> dict[str, list[Any]]:
    parts, answers = parts_of(from_text(entry["value"])), defaultdict(list)
    for name, code in _FORMAT_1_PROBE.findall(entry["code"]):
        if "value" in (outcome := parts_of(parts[name])):
            value = from_wire(outcome["value"])
            answers[code].append(one_based(value, -1) if isinstance(value, pl.DataFrame) else value)
    return answers


def _compared(plan: Plan, answers: dict[str, list[Any]]) -> Iterator[Finding]:
    last = plan.program.statements[-1]
    if not any(probe.code in answers for probe in plan.probes[last]):
        yield Finding("result", last.call.name, "not proven")
    for statement, probes in plan.probes.items():
        for probe in (each for each in probes if each.compared and each.code in answers):
            parities = statement.parities if probe.parities is None else probe.parities
            tolerance = tolerance_of(parities)
            found = (
                measure(probe.ours, theirs, tolerance, UP_TO_SIGN in parities, probe.chances)
                for theirs in answers[probe.code]
            )
            apart = min(each.max_diff for each in found)
            verdict: Verdict = "equal" if apart <= TOLERANCES["equal"] else "close"
            yield Finding(
                probe.stage,
                probe.quantity,
                verdict if apart <= tolerance else "different",
                apart,
                tolerance,
            )

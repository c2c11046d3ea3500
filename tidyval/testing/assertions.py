"""Assertions that a Python value is what R computes."""

import sys
from itertools import islice
from textwrap import dedent
from typing import Any

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.tolerances import TOLERANCES
from tidyval.r import session
from tidyval.r.causes import Evidence, causes
from tidyval.r.check.judge import compare_with_r
from tidyval.r.check.report import Report
from tidyval.r.compare import differences
from tidyval.r.labels import labelled
from tidyval.r.wire import Wire, from_wire, to_wire
from tidyval.testing.proofs import recorded_report
from tidyval.testing.recordings import Recording
from tidyval.testing.sketches import sketch_of
from tidyval.testing.wire_text import from_text, is_short_and_derived, key_of, to_text

_MOST_DIFFERENCES = 10
_AGREED = "+"


def _recording() -> Recording | None:
    plugin = sys.modules.get("pytest_tidyval")
    return plugin.active_recording() if plugin else None


def _ask(code: str, inputs: Wire) -> session.Answer:
    recording = _recording()
    return recording.answer(code, inputs) if recording else session.answer(code, inputs)


def r_answer(r_code: str, /, **frames: Any) -> Any:
    """What R returns for this code and data: from the test's recording, or from R itself.

    The value is recorded in full, so do not ask for rows that must stay private.
    """
    return from_wire(_ask(dedent(r_code).strip(), to_wire(frames, "frames")).value)


def assert_same_as_r(
    value: Any, r_code: str, /, *, tolerance: str | float = "equal", **frames: Any
) -> None:
    """Fail unless the value is what the R code returns, given the named frames.

    The value may be a number, a vector, a matrix, a frame, or a list or dict of those. Names, order
    and types must agree, but a numpy array is compared by position. `tolerance` is the largest
    |value - R| relative to the quantity's size: a number, or a name such as "glmnet".
    """
    __tracebackhide__ = True
    if isinstance(tolerance, str):
        tolerance = TOLERANCES[check_choice(tolerance, "tolerance", TOLERANCES)]
    tolerance = check_number(tolerance, "tolerance", 0)
    code, inputs, recording = dedent(r_code).strip(), to_wire(frames, "frames"), _recording()
    evidence = Evidence(code, list(frames.values()))
    if recording is None or recording.keeps_values or recording.value(code, inputs):
        _assert_close(value, _ask(code, inputs), tolerance, evidence)
        return
    key, sketches = key_of(code, inputs), {"value": sketch_of(value, tolerance)}
    if recording.agreement(key + _AGREED, sketches):
        return
    recording.require_r(code, key, key + _AGREED)
    if (asked := recording.ask(code, inputs, key)) is None:
        _assert_close(
            value,
            session.Answer(from_text(recording.entries[key]["value"]), {}),
            tolerance,
            evidence,
        )
        return
    answer, entry = asked
    if is_harmless := is_short_and_derived(answer.value, inputs):
        recording.add(key, entry | {"value": to_text(answer.value)})
    _assert_close(value, answer, tolerance, evidence)
    if not is_harmless:
        recording.add_agreement(key + _AGREED, entry, sketches)


def _assert_close(value: Any, answer: session.Answer, tolerance: float, evidence: Evidence) -> None:
    __tracebackhide__ = True
    theirs = from_wire(answer.value)
    value = labelled(value, theirs)
    if lines := list(islice(differences(value, theirs, tolerance), _MOST_DIFFERENCES)):
        lines += causes(value, theirs, tolerance, evidence)
        raise AssertionError("\n".join(["Different from R:", *lines]))


def assert_r_parity(obj: object) -> Report:
    """Fail unless `cross_check(obj)` is ok. Under pytest, R's answers are recorded and replayed."""
    __tracebackhide__ = True
    recording = _recording()
    if recording is None or recording.keeps_values:
        report = compare_with_r(obj, _ask)
    else:
        report = recorded_report(obj, recording)
    if not report.ok:
        raise AssertionError(repr(report))
    return report

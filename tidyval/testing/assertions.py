"""Assertions that a Python value is what R computes."""

import sys
from itertools import islice
from textwrap import dedent
from typing import Any

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.tolerances import TOLERANCES
from tidyval.r import session
from tidyval.r.check.judge import compare_with_r
from tidyval.r.check.report import Report
from tidyval.r.compare import differences
from tidyval.r.wire import Wire, from_wire, to_wire

_MOST_DIFFERENCES = 10


def _ask(code: str, inputs: Wire) -> session.Answer:
    plugin = sys.modules.get("pytest_tidyval")
    recording = plugin and plugin.active_recording()
    answer: session.Answer = (recording or session).answer(code, inputs)
    return answer


def r_answer(r_code: str, /, **frames: Any) -> Any:
    """What R returns for this code and data: from the test's recording, or from R itself."""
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
    found = differences(value, r_answer(r_code, **frames), check_number(tolerance, "tolerance", 0))
    if lines := list(islice(found, _MOST_DIFFERENCES)):
        raise AssertionError("\n".join(["Different from R:", *lines]))


def assert_r_parity(obj: object) -> Report:
    """Fail unless `cross_check(obj)` is ok. Under pytest, R's answers are recorded and replayed."""
    __tracebackhide__ = True
    report = compare_with_r(obj, _ask)
    if not report.ok:
        raise AssertionError(repr(report))
    return report

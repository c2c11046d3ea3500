"""Assertions that a Python value is what R computes."""

from textwrap import dedent
from typing import Any

from tidyval.core.tolerances import TOLERANCES
from tidyval.r.compare import differences
from tidyval.r.wire import from_wire, to_wire
from tidyval.testing.recordings import answer


def r_answer(r_code: str, /, **frames: Any) -> Any:
    """What R returns for this code and data: from the test's recording, or from R itself."""
    return from_wire(answer(dedent(r_code).strip(), to_wire(frames, "frames")))


def assert_same_as_r(
    value: Any, r_code: str, /, *, tolerance: str | float = "equal", **frames: Any
) -> None:
    """Fail unless the value is what the R code returns, given the named frames."""
    __tracebackhide__ = True
    limit = TOLERANCES[tolerance] if isinstance(tolerance, str) else tolerance
    found = list(differences(value, r_answer(r_code, **frames), limit))
    if found:
        raise AssertionError("\n".join(["Different from R:", *found[:10]]))

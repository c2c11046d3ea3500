"""Running a program and its probes in R, in one request."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from tidyval.r.check.plan import Plan, Variant
from tidyval.r.script.program import frame_given as frame_given
from tidyval.r.script.source import one_based
from tidyval.r.script.statement import Statement
from tidyval.r.session import Answer
from tidyval.r.wire import Wire, from_wire, parts_of

Ask = Callable[[str, Wire], Answer]
"""Runs R code on named inputs, or finds what it gave in a recording."""

_LACKING = re.compile(
    r"could not find function|there is no package called|unused argument|"
    r"package must be available|"
    r"requires? some package installs|[Pp]ackage install is required|Please install|"
    r"implementation for .* could not be found|could not locate an implementation",
    re.DOTALL,
)


class Failure(NamedTuple):
    """An error in R. It is `lacking` if R has no such function or package, rather than refusing."""

    message: str

    @property
    def lacking(self) -> bool:
        return _LACKING.search(self.message) is not None


class Replay:
    """What R made of each statement and probe."""

    def __init__(self, plan: Plan, ask: Ask, variant: Variant) -> None:
        self._plan = plan
        answer = ask(plan.code(variant), plan.inputs(variant.blur))
        self._parts, self.versions = parts_of(answer.value), answer.versions

    def _read(self, key: str) -> Any:
        outcome = parts_of(self._parts[key])
        if "error" not in outcome:
            return from_wire(outcome["value"])
        return Failure(" ".join(from_wire(outcome["error"]).split()))

    @property
    def absent(self) -> list[str]:
        """The packages that the script attaches, and R lacks."""
        return [n for n in self._plan.program.packages if isinstance(self._read(n), Failure)]

    def next_draw(self, statement: Statement) -> float | Failure:
        """The uniform number that R would draw after the statement, unless that failed."""
        draw: float | Failure = self._read(self._plan.key(statement))
        return draw

    def answer(self, statement: Statement, position: int) -> Any:
        """R's value of the statement's probe at this position, or a `Failure`."""
        value = self._read(self._plan.key(statement, position))
        return one_based(value, -1) if isinstance(value, pl.DataFrame) else value

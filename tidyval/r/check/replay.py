"""Running a program and its probes in R, in one request."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from tidyval.core.names import quote_name
from tidyval.r.check.probes import Probe
from tidyval.r.script.caret import saving_predictions, shaken
from tidyval.r.script.controls import with_control
from tidyval.r.script.literals import constant, literal
from tidyval.r.script.outcomes import outcome_names
from tidyval.r.script.parity import STATISTICAL
from tidyval.r.script.program import Program
from tidyval.r.script.source import assignment, one_based
from tidyval.r.script.statement import Statement
from tidyval.r.session import Answer
from tidyval.r.wire import Wire, from_wire, parts_of, to_wire
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Node
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.results import TuneResults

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


class Variant(NamedTuple):
    """A change that R's answer should bear: another `seed`, or a `shake` of the data."""

    seed: int | None = None
    shake: int | None = None


class Replay:
    """What R made of each statement and probe."""

    def __init__(
        self,
        program: Program,
        probes: Mapping[Statement, Sequence[Probe]],
        ask: Ask,
        variant: Variant,
    ) -> None:
        self._program, self._variant = program, variant
        self._numbers = {statement: at for at, statement in enumerate(program.statements, 1)}
        entries = [f"{name} = .attempt(library({name}))" for name in program.packages]
        for statement in (s for s in program.statements if s.code is not None):
            entries.append(f"s{self._numbers[statement]} = .attempt({self._block(statement)})")
            data = data_of(program, statement)
            objects = ", ".join(map(quote_name, filter(None, [statement.name, data])))
            for at, probe in enumerate(probes[statement], 1):
                if probe.obstacle is None:
                    entries.append(
                        f"s{self._numbers[statement]}_{at} = "
                        f".probe(function(x, data) {probe.code}, {variant.seed or 1}, {objects})"
                    )
        inputs = {name: one_based(frame) for name, frame in program.inputs.items()}
        # The seed keeps recorded answers the same where the program sets none.
        answer = ask("set.seed(1)\nlist(\n" + ",\n".join(entries) + "\n)", to_wire(inputs, "data"))
        self._parts, self.versions = parts_of(answer.value), answer.versions

    def _block(self, statement: Statement) -> str:
        assert statement.code is not None
        code = with_control(statement, "save_pred", "save_workflow")
        code = saving_predictions(statement.call, code)
        lines = [*map(deparse, statement.seeding)]
        if self._variant.seed is not None and STATISTICAL in statement.parities:
            lines.append(f"set.seed({self._variant.seed})")
            code = _reseeded(code, self._variant.seed)
        rows = self._training_rows(statement)
        if self._variant.shake is not None and rows is not None:
            outcomes = deparse(literal(outcome_names(statement.value)))
            moved = f".shaken({rows}, {self._variant.shake}, {outcomes})"
            code = parse_expression(f"(function({rows}) {deparse(code)})({moved})")
        if self._variant.shake is not None and statement.call.name == "train":
            code = shaken(code, statement.value, self._variant.shake)
        lines.append(assignment(statement.name, code))
        return "\n".join(["{", *lines]).replace("\n", "\n  ") + "\n}"

    def _training_rows(self, statement: Statement) -> str | None:
        """The variable of the frame, the split or the resamples that a model is fitted on."""
        if statement.call.name == "fit":
            return data_of(self._program, statement)
        if not isinstance(statement.value, TuneResults):
            return None
        return next((n.name for n in statement.needs if isinstance(n.value, Split | Rset)), None)

    def _read(self, key: str) -> Any:
        outcome = parts_of(self._parts[key])
        if "error" in outcome:
            return Failure(" ".join(from_wire(outcome["error"]).split()))
        return from_wire(outcome["value"])

    def next_draw(self, statement: Statement) -> float | Failure:
        """The uniform number that R would draw after the statement, unless that failed."""
        draw: float | Failure = self._read(f"s{self._numbers[statement]}")
        return draw

    def answer(self, statement: Statement, position: int) -> Any:
        """R's value of the statement's probe at this position, or a `Failure`."""
        value = self._read(f"s{self._numbers[statement]}_{position + 1}")
        return one_based(value, -1) if isinstance(value, pl.DataFrame) else value


def _reseeded(code: Node, seed: int) -> Node:
    """The code with this value for every argument that sets a seed."""
    if not isinstance(code, Apply):
        return code
    arguments = (
        Argument(name, constant(seed) if name in ("seed", "seed_val") else v and _reseeded(v, seed))
        for name, v in code.arguments
    )
    return Apply(code.function, tuple(arguments))


def frame_given(statement: Statement) -> pl.DataFrame | None:
    """The first frame among the arguments of the statement's own call."""
    given = (*statement.call.args, *statement.call.kwargs.values())
    return next((value for value in given if isinstance(value, pl.DataFrame)), None)


def data_of(program: Program, statement: Statement) -> str | None:
    """R's variable for `frame_given`."""
    frame = frame_given(statement)
    return None if frame is None else program.variable_of(frame)

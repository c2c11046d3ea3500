"""What a cross-check asks of R and what it compares. Nothing here needs R."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from tidyval.caret.result import Train
from tidyval.core.corrections import switched_off
from tidyval.core.names import quote_name
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.training import ModelFit
from tidyval.r.check import stages as stages
from tidyval.r.check.forms import Form, forms_for, prelude
from tidyval.r.check.rerun import switched_off_in
from tidyval.r.check.twins import probes_for
from tidyval.r.script.caret import saving_predictions
from tidyval.r.script.controls import with_control
from tidyval.r.script.literals import constant
from tidyval.r.script.parity import STATISTICAL, tolerance_of
from tidyval.r.script.program import Program, data_of
from tidyval.r.script.source import assignment, one_based
from tidyval.r.script.statement import Statement
from tidyval.r.wire import Wire, to_wire
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Node
from tidyval.tuning.results import TuneResults
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.r_form import OWN
from tidyval.workflows.bundle import Workflow


class Variant(NamedTuple):
    """How R runs the script: with the `corrected` forms or not, another `seed`, or blurred data."""

    corrected: bool = False
    seed: int | None = None
    blur: int = 0


def blurred(frame: pl.DataFrame, times: int) -> pl.DataFrame:
    """The frame with its numbers moved in their 13th digit."""
    if not times:
        return frame
    factor = 1 + times * 1e-13
    return frame.with_columns(column * factor for column in frame if column.dtype.is_float())


class Plan:
    """The `program` behind an object, the `probes` of each statement, and the `forms` they need.

    `off` are the corrections that the user switched off. `formed` are those that the forms give R.
    """

    def __init__(self, obj: object) -> None:
        self.program = program = Program(obj, with_stand_ins=True)
        calls = [call for statement in program.statements for call in statement.calls]
        self.off = switched_off() | switched_off_in(calls)
        self.probes = {each: probes_for(each, self.off) for each in program.statements}
        noted = [name for call in calls for name in call.corrections]
        noted += [name for probes in self.probes.values() for p in probes for name in p.noted]
        routes = set(filter(None, map(_route, program.statements)))
        forms = forms_for(noted, (call.name for call in calls))
        self.forms = [form for form in forms if form.routes is None or routes <= set(form.routes)]
        self.formed = frozenset(name for form in self.forms for name in form.names)
        self.settled_ties = [form.names[0] for form in self.forms if form.calls]
        used = [*program.engine_packages, *(call.package for call in reversed(calls))]
        self.packages = tuple(name for name in dict.fromkeys(used) if name and name != OWN)

    def inputs(self, blur: int = 0) -> Wire:
        frames = self.program.inputs.items()
        return to_wire({name: one_based(blurred(frame, blur)) for name, frame in frames}, "data")

    def quantities(self) -> Iterator[tuple[str, Any, float]]:
        """The label, our value and the tolerance of all that is compared."""
        for statement, probes in self.probes.items():
            for probe in (p for p in probes if p.compared and p.obstacle is None):
                parities = statement.parities if probe.parities is None else probe.parities
                yield f"{probe.stage}: {probe.quantity}", probe.ours, tolerance_of(parities)

    def key(self, statement: Statement, position: int | None = None) -> str:
        """The name in R's reply of a statement's outcome, or of that of one of its probes."""
        number = f"s{self.program.statements.index(statement) + 1}"
        return number if position is None else f"{number}_{position + 1}"

    def code(self, variant: Variant) -> str:
        """One request that runs every statement and probe, and goes on past errors."""
        program, forms = self.program, self.forms if variant.corrected else []
        entries = [f"{name} = .attempt(library({name}))" for name in program.packages]
        # Naming a package has its version reported.
        entries += [f"{name}_used = if (FALSE) {name}::used" for name in self.packages]
        if defined := prelude([*forms, *forms_for(program.stand_ins)]):
            entries.append(f"forms = .attempt({{\n{defined}\n}})")
        for statement in (s for s in program.statements if s.code is not None):
            entries.append(f"{self.key(statement)} = .attempt({_block(statement, forms, variant)})")
            given = filter(None, [statement.name, data_of(program, statement)])
            objects = ", ".join(map(quote_name, given))
            entries += [
                f"{self.key(statement, at)} = "
                f".probe(function(x, data) {probe.code}, {variant.seed or 1}, {objects})"
                for at, probe in enumerate(self.probes[statement])
                if probe.obstacle is None
            ]
        # A recording's key does not see the 13th digit.
        entries += [f"blur = {variant.blur}"] * bool(variant.blur)
        # The seed keeps recorded answers the same where the program sets none.
        return "set.seed(1)\nlist(\n" + ",\n".join(entries) + "\n)"


def _route(statement: Statement) -> str | None:
    """How the statement brings a model to its data, if it does."""
    value, given = statement.value, next(iter(statement.call.args), None)
    if isinstance(value, ModelFit) and isinstance(given, ModelSpec):
        return "directly" if statement.call.name == "fit" else "otherwise"
    if isinstance(value, Workflow | TuneResults | WorkflowSet):
        return "workflow"
    return "otherwise" if isinstance(value, Train) else None


def _block(statement: Statement, forms: list[Form], variant: Variant) -> str:
    code = saving_predictions(statement.call, with_control(statement, "save_pred", "save_workflow"))
    for form in forms:
        code = form.applied(statement, code)
    lines = [*map(deparse, statement.seeding)]
    if variant.seed is not None and STATISTICAL in statement.parities:
        lines.append(f"set.seed({variant.seed})")
        code = _reseeded(code, variant.seed)
    lines.append(assignment(statement.name, code))
    return "\n".join(["{", *lines]).replace("\n", "\n  ") + "\n}"


def _reseeded(code: Node, seed: int) -> Node:
    """The code with this value for every argument that sets a seed."""
    if not isinstance(code, Apply):
        return code
    arguments = (
        Argument(name, constant(seed) if name in ("seed", "seed_val") else v and _reseeded(v, seed))
        for name, v in code.arguments
    )
    return Apply(code.function, tuple(arguments))

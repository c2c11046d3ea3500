"""All the calls behind an object, as statements of R in the order in which Python made them."""

from collections import Counter
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import with_levels
from tidyval.core.r_packages import packages_for
from tidyval.parsnip.engine import ENGINES
from tidyval.parsnip.spec import ModelSpec
from tidyval.r.script.calls import parts_of, render
from tidyval.r.script.controls import with_control
from tidyval.r.script.literals import NoRFormError, apply, constant
from tidyval.r.script.naming import is_named, variable_for
from tidyval.r.script.outcomes import NOT_FACTORS, class_columns, searches_booleans
from tidyval.r.script.parity import STATISTICAL, own_parities, spec_in
from tidyval.r.script.stand_ins import by_rows, stand_in
from tidyval.r.script.statement import Statement
from tidyval.random.stream import Position
from tidyval.recipes.chains import last_chain
from tidyval.recipes.specification import Recipe
from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.verbs.r_form import OWN
from tidyval.verbs.record import Call, Recorded, record_of


class Program:
    """The `packages` to attach, the frames that are `inputs`, and the `statements`.

    `outcomes` are the columns that go to R as factors, although they are none here. A program
    `with_stand_ins` has calls that R lacks, and names in `stand_ins` what must be defined for them.
    """

    def __init__(self, target: object, with_stand_ins: bool = False) -> None:
        self.stand_ins: list[str] = []
        self._with_stand_ins = with_stand_ins
        self.inputs: dict[str, pl.DataFrame] = {}
        self.statements: list[Statement] = []
        self._made = _made_along_the_way(target)
        self.outcomes = dict(pair for made in self._made for pair in class_columns(*made))
        self._named: dict[int, Statement] = {}
        self._pending: dict[int, Statement] = {}
        self._taken: set[str] = set()
        self._users: Counter[int] = Counter()
        self._continued: set[int] = set()
        self._written: dict[int, Statement] = {}
        pipes = [pipe for made in self._made if (pipe := _seeded_pipe(*made))]
        self._in_pipes = {call.serial for pipe in pipes for call in pipe}
        self._joining = {call.serial for pipe in pipes for call in pipe[1:]}
        self._joined = {call.serial for pipe in pipes for call in pipe[:-1]}
        for call, value in self._made:
            self._users.update(c.serial for c in map(_record, _parts(call)) if c is not None)
            if _continues(call, value) and self._may_be_piped_to(call):
                self._continued.add(_serial(call.args[0]))
        for call, value in self._made:
            self._add(call, value, is_target=call is self._made[-1][0])
        self.statements.sort(key=lambda statement: statement.call.serial)
        _follow_stream(self.statements)
        _keep_workflows(self.statements)
        for statement in self.statements:
            if statement.code is not None and searches_booleans(statement.value):
                statement.code = with_control(statement, event_level="second")

    @property
    def packages(self) -> list[str]:
        forms = (call.form for each in self.statements if each.code for call in each.calls)
        used = {name for form in forms if form is not None for name in form.libraries}
        # parsnip learns of an engine of bonsai's only once that is attached.
        specs = filter(None, (spec_in(statement.value) for statement in self.statements))
        used |= {"bonsai" for spec in specs if "bonsai" in packages_for(spec.engine)}
        return sorted(used, key=lambda name: (name != "caret", name != "tidymodels", name))

    @property
    def engine_packages(self) -> list[str]:
        specs = filter(None, (spec_in(statement.value) for statement in self.statements))
        engines = (ENGINES.get((spec.model, spec.engine)) for spec in specs)
        functions = (engine.function for engine in engines if engine and "::" in engine.function)
        packages = (function.partition("::")[0] for function in functions)
        found = [*packages, *("xgboost" for each in self.statements if "xgboost" in each.parities)]
        return [name for name in dict.fromkeys(found) if name not in ("stats", "parsnip")]

    def variable_of(self, frame: pl.DataFrame) -> str | None:
        """The name in R of a frame that some call was given."""
        made = self._named.get(_serial(frame))
        if made is not None and made.code is not None:
            return made.name
        sent = self._as_sent(frame)
        same = (n for n, f in self.inputs.items() if f.schema == sent.schema and f.equals(sent))
        return next(same, None)

    def _as_sent(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns = (frame.get_column(name) for name in self.outcomes if name in frame.schema)
        plain = [column for column in columns if column.dtype in NOT_FACTORS]
        return frame.with_columns(with_levels(c, self.outcomes[c.name]) for c in plain)

    def _may_be_piped_to(self, call: Call) -> bool:
        """R evaluates the last link of a pipe first, which only draws of ids can bear."""
        if call.serial in self._in_pipes:
            return call.serial in self._joining or not call.args[0].steps
        return call.name != "settled" and (call.stream is None or _is_step(call))

    def _add(self, call: Call, value: Any, is_target: bool) -> None:
        if call.name == "settled" and (source := self._named.get(_serial(_parts(call)[0]))):
            self._named[call.serial] = source
            return
        statement = Statement("", value, [], [], parities=own_parities(value))
        absorbed: list[Statement] = []

        def refer(part: Recorded | pl.DataFrame) -> Node:
            source = _record(part)
            # A pipe with seeds is written whole, even if its start has a name of its own.
            is_link = call.serial in self._joining and isinstance(part, Recipe)
            known = self._written if is_link else self._pending
            if source is not None and source.serial in known:
                inner = known[source.serial]
                absorbed.append(inner)
                assert inner.code is not None
                return inner.code
            return self._variable(part, statement)

        try:
            if call.stream is not None and call.stream[0] is None:
                raise NoRFormError("it drew from a resample's own random stream")
            if self._with_stand_ins and (found := stand_in(call, value, refer)):
                self.stand_ins.append(found[0])
                statement.code = found[1]
            else:
                statement.code = render(call, value, refer, _continues(call, value))
        except NoRFormError as error:
            statement.obstacle = str(error)
            absorbed.clear()
            statement.code = by_rows(value, refer)
        for inner in absorbed:
            statement.calls += inner.calls
            statement.needs += inner.needs
            statement.parities |= inner.parities
        statement.calls.append(call)
        if isinstance(value, ModelSpec):
            # An engine that was replaced has no say.
            statement.parities = own_parities(value)
        if statement.obstacle:
            self._keep_earlier_links(call)
        elif call.serial in self._in_pipes:
            self._written[call.serial] = statement
        if not (statement.obstacle or is_target) and self._is_written_in_place(statement):
            self._pending[call.serial] = statement
        else:
            self._name(statement)

    def _is_written_in_place(self, statement: Statement) -> bool:
        call, value = statement.call, statement.value
        if call.serial in self._continued and self._users[call.serial] == 1:
            if call.serial in self._in_pipes:
                return call.serial in self._joined
            return call.stream is None or _is_step(call)
        return not (is_named(value) or statement.draws or statement.needs or _takes_a_frame(call))

    def _keep_earlier_links(self, blocked: Call) -> None:
        """What leads up to a call that R cannot make is still worth making."""
        for source in filter(None, map(_record, _parts(blocked))):
            if source.serial in self._pending and is_named(self._pending[source.serial].value):
                self._name(self._pending.pop(source.serial))

    def _name(self, statement: Statement) -> None:
        statement.name = self._unused(variable_for(statement.call, statement.value))
        self._named[statement.call.serial] = statement
        self.statements.append(statement)

    def _unused(self, stem: str) -> str:
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name

    def _variable(self, part: Recorded | pl.DataFrame, user: Statement) -> Node:
        source = _record(part)
        earlier = self._named.get(source.serial) if source else None
        if earlier is not None and earlier.code is not None:
            user.needs.append(earlier)
            user.parities |= earlier.parities
            return Symbol(earlier.name)
        if isinstance(part, pl.DataFrame):
            return Symbol(self._input(part))
        if earlier is None:
            raise NoRFormError(f"a {type(part).__name__} was not made by a call that R has")
        raise NoRFormError(earlier.obstacle)

    def _input(self, frame: pl.DataFrame) -> str:
        name = self.variable_of(frame)
        if name is None:
            loaded = record_of(frame)
            is_example = loaded is not None and loaded.name == "data"
            stem = [*loaded.args, *loaded.kwargs.values()][0] if loaded and is_example else "df"
            name = self._unused(stem)
            self.inputs[name] = self._as_sent(frame)
        return name


def _record(value: object) -> Call | None:
    """The call that R is to repeat. Example data are sent, so that both sides have the same."""
    call = record_of(value)
    return None if call is None or call.is_sent else call


def _serial(value: object) -> int:
    call = _record(value)
    return -1 if call is None else call.serial


def _parts(call: Call) -> list[Recorded | pl.DataFrame]:
    return list(parts_of([call.args, call.kwargs]))


def _takes_a_frame(call: Call) -> bool:
    return any(isinstance(part, pl.DataFrame) for part in _parts(call))


def _made_along_the_way(target: object) -> list[tuple[Call, Any]]:
    if _record(target) is None:
        raise ArgumentError(
            f"This {type(target).__name__} has no record of a call for R to repeat. Pass what a "
            "tidyval function returned, unchanged. If it was stored, make it again here, or store "
            "it with tv.save(..., keep_data=True). For other values, use assert_same_as_r()."
        )
    found: dict[int, tuple[Call, Any]] = {}
    pending: list[Any] = [target]
    while pending:
        value = pending.pop()
        call = _record(value)
        if call is not None and call.serial not in found:
            found[call.serial] = call, value
            pending += _parts(call)
    return [found[serial] for serial in sorted(found)]


def frame_given(statement: Statement) -> pl.DataFrame | None:
    """The first frame among the arguments of the statement's own call."""
    given = (*statement.call.args, *statement.call.kwargs.values())
    return next((value for value in given if isinstance(value, pl.DataFrame)), None)


def data_of(program: Program, statement: Statement) -> str | None:
    """R's variable for `frame_given`."""
    frame = frame_given(statement)
    return None if frame is None else program.variable_of(frame)


def _continues(call: Call, value: Any) -> bool:
    """Whether the call adds to its first argument, as a step adds to a recipe."""
    source = _record(call.args[0]) if call.args else None
    if source is None or not is_named(value) or isinstance(value, pl.DataFrame):
        return False
    return variable_for(source, call.args[0]) == variable_for(call, value)


def _is_step(call: Call) -> bool:
    return call.name.startswith(("step_", "check_"))


def _seeded_pipe(call: Call, value: Any) -> list[Call]:
    """The calls that R must make in one pipe, up to this one, for its steps to get their seeds."""
    chain = last_chain(value.steps) if isinstance(value, Recipe) and _is_step(call) else []
    pipe: list[Call] = []
    link: Call | None = call
    while any(drawn.seeds for drawn in chain) and sum(map(_is_step, pipe)) < len(chain):
        if link is None or not link.args:
            return []
        pipe.insert(0, link)
        link = _record(link.args[0])
    return pipe


def _draws_only_ids(statement: Statement) -> bool:
    drawing = [call for call in statement.calls if call.stream is not None]
    return all(map(_is_step, drawing)) and not _seeded_pipe(statement.call, statement.value)


def _follow_stream(statements: list[Statement]) -> None:
    """Seed R wherever it would otherwise not draw what Python drew."""
    at: Position | None = None
    for statement in (s for s in statements if s.obstacle is None):
        spans = [call.stream for call in statement.calls if call.stream is not None]
        if not _draws_only_ids(statement):
            start = spans[0][0]
            assert start is not None
            statement.seeding, at = _move(at, start), start
        for start, end in spans:
            at = end if at == start else None
        is_corrected = any(s.corrections for s in (statement, *statement.ancestors()))
        if is_corrected or STATISTICAL in statement.parities or statement.call.package == OWN:
            at = None
        statement.ends_at = at
        if statement.draws_for_ties:
            at = None


def _keep_workflows(statements: list[Statement]) -> None:
    """A search keeps its workflow by default here, and in R only on request."""
    for statement in statements:
        if statement.call.name.startswith(("fit_best", "extract_", "add_candidates")):
            for search in statement.needs:
                search.code = with_control(search, "save_workflow")
        elif statement.call.name == "int_conformal_cv":
            for search in statement.needs:
                search.code = with_control(search, extract=Symbol("identity"))


def _move(at: Position | None, to: Position) -> list[Apply]:
    code = []
    changes_kind = to.rounding != (at is not None and at.rounding)
    if at is None or at.seed != to.seed or at.draws > to.draws or changes_kind:
        kind = {"sample.kind": constant("Rounding" if to.rounding else "Rejection")}
        code.append(apply("set.seed", constant(to.seed), **(kind if changes_kind else {})))
        at = Position(to.seed, 0)
    if at.draws < to.draws:
        code.append(apply("invisible", apply("runif", constant(to.draws - at.draws))))
    return code

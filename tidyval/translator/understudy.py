"""An R that runs a program's statements only when their results are wanted there."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from tidyval.core.errors import collect_warnings, warn
from tidyval.r.lasting import Session
from tidyval.r.objects import incoming
from tidyval.r.script.source import one_based
from tidyval.r.session import RError
from tidyval.random.stream import Stream, current_stream, use_stream
from tidyval.rbase.row_names import carrying
from tidyval.translator.effects import FIGURE, FILES, Effects

_START = """{
tools <- parent.env(environment())
tools$.standby <- list2env(list(.objects = .objects), parent = getNamespace("stats"))
sys.source(file, tools$.standby)
NULL
}"""
_NOBODY = "none"


@dataclass(eq=False)
class Step:
    """One run of a statement, with all that R would need to run it again.

    `needs` has the step that made each variable which it reads, or None if none had. `set_up` is
    the last step before it that changed the session. R is given the `values` in place of a run.
    """

    number: int
    code: str
    effects: Effects
    needs: "dict[str, Step | None]" = field(default_factory=dict)
    set_up: "Step | None" = None
    values: dict[str, Any] | None = None
    stream: Stream = field(default_factory=lambda: current_stream().copy())
    folder: Path = field(default_factory=Path.cwd)
    is_in_r: bool = False

    @property
    def key(self) -> str:
        return str(self.number)


class Understudy:
    """R keeps what each step made, so a step can run after later ones have changed its inputs."""

    def __init__(self) -> None:
        self.session = Session()
        self._set_up: Step | None = None
        self._has_started = False

    def run(self, step: Step, prints: bool) -> list[str]:
        """Run the latest step, and show its output. The names are those that it set."""
        self._catch_up([*step.needs.values(), step.set_up])
        with self._running(step) as outcome:
            self.session.show(step.code if prints else _unprinted(step.code))
        if outcome["folder"] != Path.cwd().as_posix():
            os.chdir(outcome["folder"])
        return list(outcome["names"])

    def variable(self, name: str, maker: Step) -> Any:
        self._catch_up([maker])
        self._ask("bind(makers)", makers={name: maker.key})
        return self.session.get(name)

    def plain(self, name: str, maker: Step, vectors: bool) -> list[Any]:
        """A list of the value if Python has a form that means the same, and else an empty one."""
        code = "for_python(step, name, vectors)"
        found = list(map(_as_held, self._ask(code, step=maker.key, name=name, vectors=vectors)))
        return [carrying(found[0], found[1]["name"])] if len(found) == 2 else found

    def _catch_up(self, wanted: Iterable[Step | None]) -> None:
        if not self._has_started:
            self.session.exchange(_START, file=str(Path(__file__).with_name("standby.R")))
            self._has_started = True
        missing: set[Step] = set()
        pending = list(wanted)
        while pending:
            step = pending.pop()
            if step is not None and not step.is_in_r and step not in missing:
                missing.add(step)
                pending += [*step.needs.values(), step.set_up] if step.values is None else []
        for step in sorted(missing, key=lambda step: step.number):
            if step.values is None:
                self._repeat(step)
            else:
                self._give(step, step.values)

    def _give(self, step: Step, values: Mapping[str, Any]) -> None:
        sent = {k: one_based(v) if isinstance(v, pl.DataFrame) else v for k, v in values.items()}
        self._ask("keep(step, values)", step=step.key, values=sent)
        step.is_in_r = True

    def _repeat(self, step: Step) -> None:
        """Run in R what Python has run, from the same place in the stream, and show nothing."""
        try:
            with (
                collect_warnings(),
                use_stream(step.stream.copy()),
                chdir(step.folder),
                self._running(step),
            ):
                self.session.eval(_unprinted(step.code))
        except RError as error:
            problem = f"R could not run this earlier statement:\n{step.code}\n{error}"
            if not (step.effects.sets_up and self.session.is_open):
                raise RError(problem) from None
            # What is asked of R may well not need that package.
            warn(problem)

    @contextmanager
    def _running(self, step: Step) -> Iterator[dict[str, Any]]:
        needs = {k: maker for k, maker in step.needs.items() if k not in (FIGURE, FILES)}
        earlier = step.set_up.key if step.set_up else "start"
        self._ask(
            "begin(step, makers, earlier, names)",
            step=step.key,
            makers={name: maker.key if maker else _NOBODY for name, maker in needs.items()},
            earlier=None if step.set_up is self._set_up else earlier,
            names=list(needs),
        )
        outcome: dict[str, Any] = {}
        try:
            yield outcome
            step.is_in_r = True
        finally:
            if self.session.is_open:
                writes = [name for name in step.effects.writes if name not in (FIGURE, FILES)]
                code, sets_up = "end(step, writes, sets_up)", step.effects.sets_up
                outcome |= self._ask(code, step=step.key, writes=writes, sets_up=sets_up)
            if step.effects.sets_up:
                self._set_up, step.is_in_r = step, True

    def _ask(self, call: str, **inputs: Any) -> Any:
        return incoming(self.session.exchange(f".standby${call}", **inputs), self.session)


def _unprinted(code: str) -> str:
    return f"{{{code}\ninvisible(NULL)}}"


def _as_held(value: Any) -> Any:
    """As translations hold it: with no NaN, and with `.row` counted from zero."""
    if isinstance(value, pl.DataFrame):
        return one_based(value.fill_nan(None), -1)
    return (
        value.fill_nan(None) if isinstance(value, pl.Series) and value.dtype.is_float() else value
    )

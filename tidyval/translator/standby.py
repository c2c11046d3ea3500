"""What a translation that was made with `--with-r` calls as it runs."""

import builtins
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any

import polars as pl
from plotnine.exceptions import PlotnineError

from tidyval.core.errors import ArgumentError, alternatives, warn
from tidyval.r.ports import SCRIPT_ERRORS
from tidyval.r.session import RError, check_code
from tidyval.random.stream import current_stream
from tidyval.rlang.syntax.parser import parse
from tidyval.translator.effects import FIGURE, FILES, Effects, effects_of, usual_spelling
from tidyval.translator.outline import statement_of
from tidyval.translator.understudy import Step, Understudy

_STOPS = (*SCRIPT_ERRORS, PlotnineError, pl.exceptions.PanicException)
_UNSET = object()


class Standby:
    """Real R, which stands by to run any statement of a translation that Python cannot.

    `variables` is the script's `globals()`. `names` has the Python name of each of R's variables
    that differs from R's by more than `_` for a dot. R starts when it is first needed.

        r_session = Standby(globals())
        with r_session.standing_by("cars <- head(mtcars, 20)"):
            cars = tv.data("mtcars").head(20)
        r_session.show("ridges <- ppr(mpg ~ wt + hp, data = cars, nterms = 1)")
    """

    def __init__(self, variables: dict[str, Any], names: Mapping[str, str] | None = None) -> None:
        self._variables, self._names = variables, dict(names or {})
        self._r = Understudy()
        self._numbers = count(1)
        self._set_up: Step | None = None
        # These three go by Python's names.
        self._seen = dict(variables)
        self._makers: dict[str, Step] = {}
        self._only_in_r: dict[str, bool] = {}
        """Whether each may come to Python if it is a vector."""
        self._r_names: dict[str, None] = {}

    def show(self, code: str, *, prints: bool = True, optional: bool = False) -> None:
        """Run one statement in R. With `optional`, an error there becomes a warning."""
        self._run_in_r(self._step(code), prints, optional, vectors=True)

    def defer(self, code: str) -> None:
        """Note a statement that only R has use for, such as `library()`."""
        self._note(self._step(code), [])

    @contextmanager
    def standing_by(
        self, code: str, *, prints: bool = True, optional: bool = False
    ) -> Iterator[None]:
        """Run the block, which translates the statement `code`. If it stops, R runs `code`."""
        step = self._step(code)
        self._fetch(step)
        # Python raises no error for want of these.
        is_futile = any(
            own in self._only_in_r and (own == FIGURE or hasattr(builtins, own))
            for own in map(self._spelt, step.needs)
        )
        try:
            yield
        except _STOPS as error:
            if not (isinstance(error, NameError) and error.name in self._only_in_r):
                warn(f"R runs this statement, as Python stopped. {type(error).__name__}: {error}")
        else:
            if not is_futile:
                self._ran_in_python(step)
                return
        for name in self._changed():
            if name in self._seen:
                self._variables[name] = self._seen[name]
        current_stream().restore(step.stream)
        # Later Python may take a vector for the form that this block would have given it.
        self._run_in_r(step, prints, optional, vectors=False)

    def __getitem__(self, name: str) -> Any:
        """R's own value of a variable, as `tv.r.Session` would give it."""
        maker = self._maker(name)
        if maker is None:
            raise ArgumentError(f"R has no variable {name!r}. {alternatives(name, self._r_names)}")
        return self._r.variable(name, maker)

    def close(self) -> None:
        """End R."""
        self._r.session.close()

    def _spelt(self, name: str) -> str:
        return self._names.get(name) or usual_spelling(name)

    def _step(self, code: str) -> Step:
        statements = parse(check_code(code))
        if len(statements) != 1:
            raise ArgumentError("`code` must be one statement. Put braces around several.")
        effects = effects_of(statement_of(statements[0]))
        needs = {} if effects.defines_function else self._needs(effects)
        self._seen = dict(self._variables)
        return Step(next(self._numbers), code, effects, needs, self._set_up)

    def _needs(self, effects: Effects) -> dict[str, Step | None]:
        needs: dict[str, Step | None] = {}
        methods = [name for name in self._r_names if "." in name and self._is_function(name)]
        pending = [*self._read_by(effects), *methods]
        while pending:
            if (name := pending.pop()) not in needs:
                maker = needs[name] = self._maker(name)
                if maker is not None and maker.effects.reads_later:
                    pending += self._read_by(maker.effects)
        if FILES in effects.writes:
            needs[FILES] = self._makers.get(FILES)
        return needs

    def _read_by(self, effects: Effects) -> list[str]:
        unnamed = self._r_names if effects.reads_any else ()
        return [*effects.reads, *filter(self._is_function, effects.texts), *unnamed]

    def _is_function(self, name: str) -> bool:
        maker = self._makers.get(self._spelt(name))
        return maker is not None and maker.effects.defines_function

    def _maker(self, name: str) -> Step | None:
        """The step that gave a variable its value. One that the user has set goes to R as it is."""
        own = self._spelt(name)
        value = self._variables.get(own, _UNSET)
        if value is not _UNSET and value is not self._seen.get(own, _UNSET):
            self._seen[own] = value
            given = Step(next(self._numbers), "", Effects(frozenset(), ()), values={name: value})
            self._makers[own] = given
            self._only_in_r.pop(own, None)
        return self._makers.get(own)

    def _fetch(self, step: Step) -> None:
        for name, maker in step.needs.items():
            own = self._spelt(name)
            if maker is not None and own in self._only_in_r and name not in (FIGURE, FILES):
                for value in self._r.plain(name, maker, self._only_in_r[own]):
                    self._variables[own] = self._seen[own] = value
                    del self._only_in_r[own]

    def _changed(self) -> list[str]:
        return [k for k, v in self._variables.items() if v is not self._seen.get(k, _UNSET)]

    def _ran_in_python(self, step: Step) -> None:
        # Any other new variable is a package's data, which R finds for itself.
        changed = [n for n in self._changed() if step.effects.writes_any or n in self._makers]
        name = next(iter(step.effects.writes), "")
        table = self._variables.get(self._spelt(name)) if step.effects.gives_tibble else None
        if isinstance(table, pl.DataFrame) and not any(
            dtype.is_nested() or dtype.is_object() for dtype in table.dtypes
        ):
            # This spares R a search.
            step.values = {name: table}
        for own in self._note(step, changed):
            self._only_in_r.pop(own, None)

    def _run_in_r(self, step: Step, prints: bool, optional: bool, vectors: bool) -> None:
        try:
            names = self._r.run(step, prints)
        except RError as error:
            if not (optional and self._r.session.is_open):
                raise
            warn(f"R stopped, and the script goes on. {error}")
            self._seen = dict(self._variables)
            return
        self._r_names |= dict.fromkeys(names)
        for own in self._note(step, list(map(self._spelt, names))):
            self._only_in_r[own] = vectors
            self._variables.pop(own, None)
            self._seen.pop(own, None)

    def _note(self, step: Step, unnamed: list[str]) -> list[str]:
        """Make a step the maker of its variables, and give their Python names."""
        written = [*map(self._spelt, step.effects.writes), *unnamed]
        self._makers |= dict.fromkeys(written, step)
        self._r_names |= dict.fromkeys(n for n in step.effects.writes if n not in (FIGURE, FILES))
        self._set_up = step if step.effects.sets_up else self._set_up
        self._seen = dict(self._variables)
        return written

"""The lines by which a translation gives its statements to real R."""

import re
from collections.abc import Mapping

from tidyval.translator.code import Code, Kind, as_arguments
from tidyval.translator.documents import Part
from tidyval.translator.effects import effects_of, usual_spelling
from tidyval.translator.harmless import calls_in
from tidyval.translator.layout import indented
from tidyval.translator.outline import Statement
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import unbracketed

SESSION = "r_session"
IMPORT = "from tidyval.translator.standby import Standby"

_GIVES_FRAME = re.compile(
    r"read[._](csv|tsv|delim|table|excel|xls|dta|sav).*|(as[._])?(tibble|data\.frame)|.*_join|mutate"
    r"|transmute|filter|select|arrange|rename|summari[sz]e|ungroup|count|distinct|drop_na|slice.*"
    r"|pivot_.*|bind_(rows|cols)|collect_(metrics|predictions)|tidy|glance|augment|bake|juice"
    r"|(show|select)_best|clean_names|merge|subset"
)
_MODEL_OPTIONS = ("contrasts", "na.action")


class Crossing:
    """Writes each statement for `Standby`, which decides as it runs what has to cross."""

    def __init__(self, t: Translator) -> None:
        self.t = t
        self.has_model_options = False
        self.unsure: set[str] = set()
        """The variables that R may fail to make without stopping the script."""

    def obstacle(self, statement: Statement) -> str | None:
        """Why a statement must run in R, whether it is covered or not."""
        is_affected = self.has_model_options and not statement.is_inert
        return "R's options for models were changed" if is_affected else None

    def translated(self, statement: Statement, part: Part, lines: list[str]) -> list[str]:
        """A statement's Python, with R standing by."""
        lines, self.t.loads = [*self.t.loads, *lines], []
        effects = effects_of(statement)
        if not any(line and not line.startswith("#") for line in lines):
            is_of_use = effects.sets_up or bool(statement.writes)
            deferred = f"{SESSION}.defer({_quoted(statement, part)})"
            return [*lines, deferred] if is_of_use else lines
        if _only_seeds(statement) and not effects.sets_up:
            return lines
        is_picture = statement.shows and not statement.writes
        may_be_lost = is_picture or not self.unsure.isdisjoint(statement.reads)
        arguments = self._arguments(statement, part, may_be_lost)
        return [f"with {SESSION}.standing_by({arguments}):", *indented(lines)]

    def run(self, statement: Statement, part: Part) -> list[str]:
        """The line that runs a statement in R."""
        t = self.t
        for name, loader in list(t.loaders.items()) if t.loads else ():
            if f"{t.names.of(name)} = {loader}" in t.loads:
                del t.loaders[name], t.scopes[0].variables[name]
        t.loads = []
        self.has_model_options |= any(
            call.name == "options" and key in _MODEL_OPTIONS
            for call in calls_in(statement.node)
            for key, _ in call.arguments
        )
        for name in statement.writes:
            t.define(name, Code("", self._kind(statement, name)))
        return [f"{SESSION}.show({self._arguments(statement, part, may_be_lost=True)})"]

    def _arguments(self, statement: Statement, part: Part, may_be_lost: bool) -> str:
        """What could be skipped with no R must not stop a script that has it."""
        is_spare = statement.expendable and may_be_lost
        (self.unsure.update if is_spare else self.unsure.difference_update)(statement.writes)
        options = {"prints": False} if not (part.prints or statement.assignment) else {}
        options |= {"optional": True} if part.may_fail or is_spare else {}
        return as_arguments([_quoted(statement, part)], options)

    def _kind(self, statement: Statement, name: str) -> Kind:
        """A guess. If it is wrong, later Python stops, and R takes over."""
        if statement.defines_function:
            return Kind.FUNCTION
        if statement.assignment is None:
            is_frame = (self.t.variable(name) or Code("")).kind is Kind.FRAME
        else:
            call = as_call(unbracketed(statement.assignment[1]))
            is_frame = call is not None and _GIVES_FRAME.fullmatch(call.name) is not None
        return Kind.FRAME if is_frame or name in self.t.frames else Kind.UNKNOWN


def opening(variables: Mapping[str, Code]) -> str:
    """The statement that makes the session."""
    names = {k: v.text for k, v in variables.items() if v.text != usual_spelling(k)}
    return f"{SESSION} = Standby(globals(){f', {names!r}' if names else ''})"


def _only_seeds(statement: Statement) -> bool:
    return statement.reads == {"set.seed"}


def _quoted(statement: Statement, part: Part) -> str:
    """Several lines stay several lines, if they can be written with no escapes."""
    code = part.text[slice(*statement.source.span)]
    is_plain = all(c.isprintable() or c in "\n\t" for c in code) and '"""' not in code
    return f'r"""\n{code}\n"""' if "\n" in code and is_plain else repr(code)

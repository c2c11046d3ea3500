"""Statements that run in real R, and the variables that cross between the two sides."""

import re
from dataclasses import dataclass, field

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.code import Code, Kind, as_arguments, stored
from tidyval.translator.harmless import calls_in
from tidyval.translator.outline import Statement, names_read
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import is_call, unbracketed

SESSION = "r_session"

_GIVES_FRAME = re.compile(
    r"read[._](csv|tsv|delim|table|excel|xls|dta|sav).*|(as[._])?(tibble|data\.frame)|.*_join|mutate"
    r"|transmute|filter|select|arrange|rename|summari[sz]e|ungroup|count|distinct|drop_na|slice.*"
    r"|pivot_.*|bind_(rows|cols)|collect_(metrics|predictions)|tidy|glance|augment|bake|juice"
    r"|(show|select)_best|clean_names|merge|subset"
)
_MAKES_LISTS = re.compile(r"[ip]?map2?|lapply|(group_)?nest(_by)?")
_DROPS_LISTS = re.compile(r"summari[sz]e|count|bind_rows|collect_.*|tidy|glance|as\..*|mean|nrow")
_GIVES_VECTOR = re.compile(
    r"as\.(numeric|integer|character|factor|logical|vector)|factor|mean|median|sum|sd|sqrt|length"
    r"|nrow|ncol|paste0?|ifelse|sample"
)
# R needs its own form of these, so the statement that makes one runs on both sides.
_REMADE = (Kind.FUNCTION, Kind.PLOT, Kind.LAYER)
_REMADE_CALLS = {"~", "as.formula", "formula", "metric_set", "table", "list", "cor", "trainControl"}
_SETS_UP = {
    "library", "require", "p_load", "tidymodels_prefer", "conflict_prefer", "conflicts_prefer",
    "data", "theme_set", "options", "par", "attach",
}  # fmt: skip


@dataclass
class _Definition:
    """A translated statement that R may have to run too, at the end of its own `lines`."""

    lines: list[str]
    in_r: list[str]
    needs: "list[_Definition]" = field(default_factory=list)

    def run_in_r(self) -> None:
        pending = [self]
        while pending:
            each = pending.pop()
            each.lines += each.in_r
            pending += each.needs
            each.in_r, each.needs = [], []


@dataclass
class Crossing:
    """Where the current value of each variable is, as the program goes on.

    `held` are the models and other objects that stay in R. `waiting` is data that R has made and
    Python has not yet asked for. `current` are all the variables whose value R has, and `listed`
    those that may be frames with lists as columns.
    """

    t: Translator
    held: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    waiting: set[str] = field(default_factory=set)
    current: set[str] = field(default_factory=set)
    remade: dict[str, _Definition] = field(default_factory=dict)
    function_reads: dict[str, set[str]] = field(default_factory=dict)
    set_up: list[_Definition] = field(default_factory=list)

    def reads(self, statement: Statement) -> set[str]:
        """What a statement reads, itself or through the functions that it calls."""
        found, pending = set(), list(statement.reads)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += self.function_reads.get(name, ())
        return found

    def obstacle(self, statement: Statement) -> str | None:
        held = sorted(self.reads(statement) & self.held)
        return f"`{held[0]}` stays in R" if held and not is_call(statement.node, "rm") else None

    def fetched(self, statement: Statement) -> list[str]:
        """The lines that bring over what a translated statement needs."""
        names = sorted(self.reads(statement) & self.waiting)
        self.waiting.difference_update(names)
        return [f"{self.t.names.of(name)} = {SESSION}[{name!r}]" for name in names]

    def known(self, statement: Statement) -> dict[str, Code]:
        """The variables that a statement may read, as they stand before it."""
        variables = self.t.scopes[0].variables
        return {name: variables[name] for name in self.reads(statement) if name in variables}

    def translated(
        self, statement: Statement, text: str, known: dict[str, Code], lines: list[str]
    ) -> None:
        """Take note of a statement that runs in Python. More may be added to `lines` later."""
        names = {call.name for call in calls_in(statement.node)}
        sets_up = not names.isdisjoint(_SETS_UP) and statement.assignment is None
        sets_up = sets_up and not (statement.shows and is_call(statement.node, "for", "if", "{"))
        definition = None
        if sets_up or self._is_remade(statement):
            is_late = statement.defines_function
            definition = self._definition(lines, "run", text, {} if is_late else known)
        self._note_writes(statement)
        self.current.difference_update(statement.writes)
        if definition is not None and sets_up:
            self.set_up.append(definition)
        elif definition is not None:
            self.remade[statement.writes[0]] = definition

    def _is_remade(self, statement: Statement) -> bool:
        if statement.assignment is None:
            return False
        name, value = statement.assignment
        made, call = self.t.variable(name) or Code(""), as_call(value)
        is_special = made.kind in _REMADE or bool(made.groups)
        return is_special or (call is not None and call.name in _REMADE_CALLS)

    def _definition(
        self, lines: list[str], verb: str, code: str, known: dict[str, Code]
    ) -> _Definition:
        """The call that runs R code with the variables that R lacks."""
        found, sent = _Definition(lines, []), {}
        for name, variable in sorted(known.items()):
            if name in self.current or not self.t.assignments[name]:
                continue
            if name in self.remade:
                found.needs.append(self.remade[name])
            elif variable.tibble is False and variable.kind is Kind.FRAME:
                found.in_r.append(f"{SESSION}.set({name!r}, {variable}, tibble=False)")
            else:
                sent[name] = stored(variable)
        found.in_r.append(f"{SESSION}.{verb}({as_arguments([_quoted(code)], sent)})")
        return found

    def _note_writes(self, statement: Statement) -> None:
        for name in statement.writes:
            self.held.discard(name)
            self.waiting.discard(name)
            self.remade.pop(name, None)
            self.function_reads.pop(name, None)
        if statement.defines_function:
            self.function_reads[statement.writes[0]] = statement.reads

    def run(self, statement: Statement, text: str, prints: bool) -> list[str]:
        """The lines that run a statement in R."""
        known = {} if statement.defines_function else self.known(statement)
        own = self._definition([], "show" if prints else "run", text, known)
        own.needs, self.set_up = own.needs + self.set_up, []
        own.run_in_r()
        self.current.update(known)
        target = statement.assignment
        changed = {name for name in statement.writes if self._is_frame(Symbol(name))}
        kinds = {target[0]: self._kind(*target)} if target else dict.fromkeys(changed, Kind.FRAME)
        self._note_writes(statement)
        for name in statement.writes:
            is_frame = name in self.t.frames and name not in self.listed
            kind = kinds.get(name, Kind.FRAME if is_frame else None)
            (self.held if kind is None else self.waiting).add(name)
            self.current.add(name)
            self.t.define(name, Code("", kind or Kind.UNKNOWN))
        return own.lines

    def _is_frame(self, node: Node) -> bool:
        known = self.t.variable(node.name) if isinstance(node, Symbol) else None
        return known is not None and known.kind is Kind.FRAME

    def _kind(self, name: str, value: Node) -> Kind | None:
        """What Python gets for a variable, or None if it may be no plain data."""
        call = as_call(unbracketed(value))
        is_grouped = any(each.name in ("group_by", "rowwise") for each in calls_in(value))
        if call is None or (is_grouped and call.name != "ungroup"):
            return None
        makes_lists = any(_MAKES_LISTS.fullmatch(each.name) for each in calls_in(value))
        has_lists = makes_lists or not self.listed.isdisjoint(names_read(value))
        if has_lists and not _DROPS_LISTS.fullmatch(call.name):
            # A frame with models or splits in a column cannot come to Python.
            self.listed.add(name)
            return None
        self.listed.discard(name)
        if _GIVES_FRAME.fullmatch(call.name) or name in self.t.frames:
            return Kind.FRAME
        return Kind.UNKNOWN if _GIVES_VECTOR.fullmatch(call.name) else None


def _quoted(code: str) -> str:
    """Several lines stay several lines, if they can be written with no escapes."""
    is_plain = all(c.isprintable() or c == "\n" for c in code) and '"""' not in code
    return f'r"""\n{code}\n"""' if "\n" in code and is_plain else repr(code)

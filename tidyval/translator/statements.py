"""R's statements as lines of Python, and what becomes of their values."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    stored,
    ungrouped,
)
from tidyval.translator.layout import (
    after_blank_line,
    comments_before,
    indented,
    rendered,
    source_comment,
)
from tidyval.translator.skipping import stand_in
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    name_of,
    operands_of_assignment,
)

Sink: TypeAlias = Callable[[Code], list[str]]
"""What becomes of a statement's value: it is dropped, shown, returned or assigned."""
StatementRule: TypeAlias = Callable[[Translator, Apply, Sink], list[str] | None]
_RULES: dict[str | None, StatementRule] = {}


def statement_rule(*names: str) -> Callable[[StatementRule], StatementRule]:
    """Make a function the translation of these calls where they are whole statements.

    If it gives None, the call is translated as an expression.
    """

    def register(function: StatementRule) -> StatementRule:
        _RULES.update(dict.fromkeys(names, function))
        return function

    return register


def is_statement(name: str) -> bool:
    return name in _RULES


@dataclass
class Assigning:
    """The sink of a block whose value is assigned."""

    t: Translator
    name: str

    def __call__(self, code: Code) -> list[str]:
        return assigned(self.t, self.name, code)


@dataclass
class Showing:
    """The sink of the top level, where R prints a value."""

    show: Sink

    def __call__(self, code: Code) -> list[str]:
        return self.show(code)


def statement(t: Translator, node: Node, sink: Sink, *, is_outermost: bool = False) -> list[str]:
    """The lines for one statement, with its comments."""
    above = comments_before(t, node.span.start) + [""] * after_blank_line(t.source, node.span.start)
    outer, t.hoisted = t.hoisted, []
    try:
        lines = _lines_or_stand_in(t, node, sink)
        lines = [*t.hoisted, *comments_before(t, node.span.end), *lines]
        lines += [] if is_outermost else t.seeds(node, isinstance(sink, Showing))
    except Untranslatable as problem:
        problem.node = problem.node or node
        raise
    finally:
        t.hoisted = outer
    following = next(iter(t.comments), None)
    if lines and following and not t.source[node.span.end : following].strip(" \t;"):
        lines[-1] += "  " + source_comment(t.comments.pop(following))
    return above + lines


def _lines_or_stand_in(t: Translator, node: Node, sink: Sink) -> list[str]:
    known = len(t.undefined)
    try:
        return lines_of(t, node, sink)
    except Untranslatable as refusal:
        target, shown = operands_of_assignment(node) or (None, node)
        name = name_of(target)
        if t.skipped is None or (target is not None and name is None):
            raise
        for undefined, _ in t.undefined[known:]:
            t.scopes[0].variables.pop(undefined, None)
        del t.undefined[known:]
        is_assigned = name is not None or isinstance(sink, Assigning)
        if (code := stand_in(t, shown, str(refusal), is_assigned=is_assigned)) is None:
            raise
        t.skipped.append(refusal)
        return sink(code) if name is None else assigned(t, name, code)


def dropping(t: Translator) -> Sink:
    return lambda code: [rendered(t, code.text)] if code.text else []


def condition(t: Translator, node: Node) -> Code:
    """One true or false value, as `if` and `&&` demand."""
    code = t.computed(node)
    return code if code.is_present else Code(f"rbase.single({code})", Kind.FLAG)


def lines_of(t: Translator, node: Node, sink: Sink) -> list[str]:
    """The lines for a statement, without those that must come before it."""
    if isinstance(node, Apply) and node.name in _RULES:
        own = t.variable(node.name or "")
        is_own = own is not None and own.kind is Kind.FUNCTION
        if not is_own and (lines := _RULES[node.name](t, node, sink)) is not None:
            return lines
    return sink(t.raw(node))


def block(t: Translator, header: str, node: Node, sink: Sink) -> list[str]:
    return [header, *indented(statement(t, node, sink))]


def held_form(t: Translator, name: str, code: Code) -> Code:
    """The value as the variable is to hold it, for all that may read it."""
    if t.is_volatile(name) or (name in t.read_by_functions and len(t.scopes) == 1):
        return ungrouped(stored(code))
    is_read_unseen = not t.called.isdisjoint(("get", "mget"))
    is_read_unseen |= name in t.used_in_functions and t.assignments[name] > 1
    return code if code.kind is Kind.ROWS and not is_read_unseen else stored(code)


def assigned(t: Translator, name: str, code: Code, tibble: bool | None = None) -> list[str]:
    code = held_form(t, name, code)
    variable = t.define(name, code if code.tibble is tibble else replace(code, tibble=tibble))
    return [] if variable.text == code.text else [rendered(t, code.text, f"{variable} = ")]

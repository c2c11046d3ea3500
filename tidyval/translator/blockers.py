"""All that keeps a statement from being translated, beyond the first thing met."""

from collections.abc import Iterator

from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import PATTERNS, RULES, Call
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.harmless import calls_in
from tidyval.translator.statements import is_statement
from tidyval.translator.translator import Scope, Translator, as_call
from tidyval.translator.tree import assigned_names, is_call, operands_of

# Rules read these themselves, as syntax or as the arguments of another call.
_PARTS_OF_OTHERS = {
    "<-", "=", "for", "while", "repeat", "break", "next", "return", "stop", "desc", "vars", "sym",
    "after_stat", "imp_vars", "|>", "->", "%<>%", ":=", "tryCatch", "switch",
    "try", "q", "quit", "enquo", "ensym", "funs", "cols", "locale",
    "foreach", "on.exit", "->>",
    "cols_only", "col_character", "col_logical", "col_number", "col_date", "col_datetime",
    "col_guess", ".",
    "col_factor", "col_double", "col_integer", "col_skip",
}  # fmt: skip
_EARLIER = Symbol("the earlier steps")


def all_blockers(t: Translator, node: Node, first: Untranslatable) -> list[Untranslatable]:
    """Each function that is not covered, and each step or layer that fails when taken alone."""
    found = [first, *_uncovered(t, node)]
    for step in _steps(node):
        try:
            with t.scoped(Scope("lambda", {_EARLIER.name: Code("earlier")})):
                t.raw(step)
        except Untranslatable as refusal:
            found.append(refusal)
    distinct: dict[str, Untranslatable] = {}
    for each in found:
        distinct.setdefault(str(each), each)
    return list(distinct.values())


def _uncovered(t: Translator, node: Node) -> Iterator[Untranslatable]:
    own = set(assigned_names(node, enter_functions=True))
    # Formulas and steps hold R's text, which is not translated.
    quoting = (c for c in calls_in(node) if c.name == "~" or c.name.startswith("step_"))
    quoted = {
        id(inner.node)
        for call in quoting
        for part in call.operands[call.name != "~" :]
        for inner in calls_in(part)
    }
    for call in calls_in(node):
        is_own = call.package is None and (call.name in own or t.variable(call.name))
        if not (is_own or id(call.node) in quoted or _is_covered(t, call)):
            yield call.not_covered()


def _is_covered(t: Translator, call: Call) -> bool:
    if not library.covers(call.package, call.name):
        return f"{call.package}::{call.name}" in RULES
    return (
        call.name in RULES
        or call.name in _PARTS_OF_OTHERS
        or is_statement(call.name)
        or library.find(call.name, call.package, t.attached) is not None
        or any(pattern.fullmatch(call.name) for pattern in PATTERNS)
    )


def _steps(node: Node) -> Iterator[Node]:
    """The layers of a plot, and the steps of a pipe with a stand-in for what comes before."""
    while True:
        call = as_call(node)
        if is_call(node, "<-", "=", "(") and call is not None and call.operands:
            node = call.operands[-1]
        elif parts := operands_of(node, "+", 2):
            yield parts[1]
            node = parts[0]
        elif call is not None and call.name.isidentifier() and (piped := call.piped) is not None:
            yield _with_stand_in(call, piped)
            node = piped
        else:
            return


def _with_stand_in(call: Call, piped: Node) -> Node:
    stand_in = Symbol(_EARLIER.name, piped.span)
    arguments = (Argument(k, stand_in if v is piped else v) for k, v in call.arguments)
    return Apply(call.node.function, tuple(arguments), call.node.span)

"""What each top-level statement reads, sets and shows, and which a script can do without."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.translator.calls import Call
from tidyval.translator.code import Untranslatable
from tidyval.translator.harmless import (
    INSPECTING,
    calls_in,
    is_detached,
    is_harmless,
    is_inert,
    is_scoring,
    is_showing,
    jitters,
)
from tidyval.translator.translator import as_call
from tidyval.translator.tree import (
    assigned_names,
    descendants,
    is_call,
    is_knitr_setting,
    name_of,
    number_of,
    operands_of,
    string_of,
    without_pipes,
)


@dataclass
class Statement:
    """`node` has its pipes rewritten, and `source` is as written.

    A statement is `expendable` if it only shows something, or only feeds statements that do. It
    `is_idle` if it has no part in a picture either. A script's values are what it is run for, but
    a statement `is_in_report` if it stands in a document or in a sourced file.
    """

    source: Node
    node: Node
    reads: set[str] = field(default_factory=set)
    writes: list[str] = field(default_factory=list)
    shows: bool = False
    is_inert: bool = False
    expendable: bool = False
    is_idle: bool = False
    is_in_report: bool = False

    @cached_property
    def assignment(self) -> tuple[str, Node] | None:
        """The variable and the value, if the statement sets one variable as a whole."""
        parts = operands_of(self.node, "<-", 2) or operands_of(self.node, "=", 2)
        name = name_of(parts[0]) if parts else None
        return None if name is None else (name, parts[1])

    @property
    def defines_function(self) -> bool:
        return self.assignment is not None and is_call(self.assignment[1], "function")


def names_read(node: Node) -> set[str]:
    """Every name that may be a variable or a function of the program's own."""
    found: set[str] = set()
    pending = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, Symbol):
            found.add(item.name)
        elif not isinstance(item, Apply) or item.name in ("::", ":::"):
            continue
        elif item.name in ("$", "@"):
            pending += item.operands[:1]
        elif item.name == "function":
            inner = set().union(*map(names_read, item.operands))
            found |= inner - {argument.name for argument in item.arguments}
        elif item.name in ("<-", "=", "for") and name_of(next(iter(item.operands), None)):
            pending += item.operands[1:]
        else:
            pending += [item.function, *item.operands]
    return found


def statement_of(source: Node) -> Statement:
    statement = Statement(source, source)
    with suppress(Untranslatable):
        statement.node = without_pipes(source)
        statement.reads = set() if is_knitr_setting(source) else names_read(statement.node)
    statement.writes = list(dict.fromkeys(assigned_names(statement.node)))
    if (call := as_call(statement.node)) is not None and call.name == "data":
        statement.writes = [n for key, v in call.arguments if not key and (n := name_of(v))]
    return statement


def mark_expendable(statements: list[Statement]) -> None:
    """Fill in `shows`, `is_inert` and `expendable` for the statements that run, in their order."""
    pictures: set[str] = set()
    jittered: set[str] = set()
    own_functions: dict[str, bool] = {}
    for each, may_draw in zip(statements, _where_draws_are_lost(statements), strict=True):
        calls = list(calls_in(each.node))
        foreign = [call for call in calls if call.package or call.name not in own_functions]
        each.shows = any(map(is_showing, foreign)) or not pictures.isdisjoint(each.reads)
        has_seeds = any(map(jitters, calls)) or not jittered.isdisjoint(each.reads)
        is_block = each.defines_function or is_call(each.node, "for", "while", "repeat", "if")
        # Only the run can count the seeds that R draws for the pictures printed in there.
        prints_seeds = has_seeds and is_block and any(call.name == "print" for call in calls)
        each.is_inert = (
            is_inert(each.node, own_functions, pictures, may_draw=may_draw)
            and all(own_functions.get(name, True) for name in each.reads)
            and not prints_seeds
        )
        for name in each.writes:
            own_functions.pop(name, None)
            (pictures.add if each.shows and each.is_inert else pictures.discard)(name)
            (jittered.add if has_seeds else jittered.discard)(name)
        if each.defines_function:
            own_functions[each.writes[0]] = each.is_inert
    _mark_backwards(statements, _called_indirectly(statements))
    _mark_backwards(statements, _called_indirectly(statements) | _read_when_called(statements))


def _where_draws_are_lost(statements: list[Statement]) -> list[bool]:
    """For each statement, whether a random number that it drew could change no seeded result.

    That is so before the first `set.seed`, and where nothing computes before the next.
    """
    seeds = [any(call.name == "set.seed" for call in calls_in(each.node)) for each in statements]
    first = seeds.index(True) if True in seeds else len(seeds)
    found, is_needed = [], False
    for at, each in reversed(list(enumerate(statements))):
        found.append(not each.defines_function and (at < first or not is_needed))
        if is_call(each.node, "set.seed"):
            is_needed = False
        elif not (is_needed or each.defines_function):
            is_needed = not is_inert(each.node, (), may_draw=True)
    return found[::-1]


def _called_indirectly(statements: list[Statement]) -> set[str]:
    """The functions that are named in a string, or that may be a generic's method."""
    texts = {string_of(part) for each in statements for part in descendants(each.node)}
    called = {call.name for each in statements for call in calls_in(each.node)} - {"print", "plot"}
    names = (each.writes[0] for each in statements if each.defines_function)
    return {
        name for name in names if name in texts or ("." in name and name.split(".")[0] in called)
    }


def _read_when_called(statements: list[Statement]) -> set[str]:
    """A function that is needed reads its globals when it is called, which may be much later."""
    functions = [each for each in statements if each.defines_function]
    reads: dict[str, set[str]] = {}
    for each in functions:
        reads.setdefault(each.writes[0], set()).update(each.reads)
    found: set[str] = set()
    pending = [name for each in functions if not each.expendable for name in each.reads]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += reads.get(name, ())
    return found


def _sets_up(call: Call) -> bool:
    """Whether an unknown function is given only strings and options, and so nothing to compute."""
    values = (node for name, node in call.arguments if name is None)
    has_numbers = any(number_of(part) is not None for node in values for part in descendants(node))
    return is_detached(call) and not (has_numbers or is_harmless(call))


def _may_be_idle(each: Statement) -> bool:
    """Whether nothing is lost with it but a look at some data, if no later statement needs it."""
    if each.defines_function:
        return each.is_in_report
    call = as_call(each.node if each.assignment is None else each.assignment[1])
    if each.assignment is not None and not (call and call.name.startswith("set_")):
        call = None
    is_look = each.is_in_report or (
        call is not None and (call.name in INSPECTING or _sets_up(call))
    )
    return each.is_inert and is_look and not any(map(is_scoring, calls_in(each.node)))


def _mark_backwards(statements: list[Statement], always_needed: set[str]) -> None:
    needed: set[str] = set()
    shown: set[str] = set()
    for each in reversed(statements):
        is_needed = any(name in needed or name in always_needed for name in each.writes)
        is_for_picture = each.is_inert and (each.shows or not shown.isdisjoint(each.writes))
        each.is_idle = not (is_needed or is_for_picture) and _may_be_idle(each)
        each.expendable = each.is_idle or (is_for_picture and not is_needed)
        if each.assignment is not None:
            needed.discard(each.assignment[0])
            shown.discard(each.assignment[0])
        if not each.expendable:
            needed.update(each.reads)
        elif not each.is_idle:
            shown.update(each.reads)

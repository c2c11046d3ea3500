"""What each top-level statement reads, sets and shows, and which a script can do without."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from tomllib import loads

from tidyval.rlang.expressions.registry import FUNCTIONS
from tidyval.rlang.syntax.nodes import Apply, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import PATTERNS, RULES, Call
from tidyval.translator.code import Untranslatable
from tidyval.translator.translator import as_call
from tidyval.translator.tree import (
    assigned_names,
    descendants,
    is_call,
    name_of,
    operands_of,
    without_pipes,
)

_LISTS = loads(files("tidyval.translator").joinpath("showing.toml").read_text("utf-8"))
_SHOWING, _SHOWING_PACKAGES, _INERT = (
    frozenset(_LISTS[key].split()) for key in ("showing", "showing_packages", "inert")
)
_SHOWING_NAME, _COMPUTING_NAME = (
    re.compile(_LISTS[key], re.VERBOSE) for key in ("showing_pattern", "computing_pattern")
)


@dataclass
class Statement:
    """`node` has its pipes rewritten, and `source` is as written.

    A statement is `expendable` if it only shows something, or only feeds statements that do.
    """

    source: Node
    node: Node
    reads: set[str] = field(default_factory=set)
    writes: list[str] = field(default_factory=list)
    shows: bool = False
    is_inert: bool = False
    expendable: bool = False

    @property
    def assignment(self) -> tuple[str, Node] | None:
        """The variable and the value, if the statement sets one variable as a whole."""
        parts = operands_of(self.node, "<-", 2) or operands_of(self.node, "=", 2)
        name = name_of(parts[0]) if parts else None
        return None if name is None else (name, parts[1])

    @property
    def defines_function(self) -> bool:
        return self.assignment is not None and is_call(self.assignment[1], "function")


def calls_in(node: Node) -> Iterator[Call]:
    return filter(None, map(as_call, descendants(node)))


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


def is_showing(call: Call) -> bool:
    """Whether the function is there to draw, to format or to inspect."""
    is_named_so = call.name in _SHOWING or _SHOWING_NAME.fullmatch(call.name) is not None
    return is_named_so or call.package in _SHOWING_PACKAGES


def _is_inert(call: Call) -> bool:
    """Whether the function is known not to fit, resample, predict, draw numbers or write data."""
    if _COMPUTING_NAME.fullmatch(call.name):
        return False
    if is_showing(call) or call.name in _INERT:
        return True
    found = library.find(call.name, call.package, ())
    if found is not None:
        return found.module != "classic" and library.package_of(found) != "rsample"
    is_layer = any(pattern.fullmatch(call.name) for pattern in PATTERNS)
    return is_layer or call.name in RULES or call.name in FUNCTIONS


def statement_of(source: Node) -> Statement:
    statement = Statement(source, source)
    with suppress(Untranslatable):
        statement.node = without_pipes(source)
        statement.reads = names_read(statement.node)
    statement.writes = list(dict.fromkeys(assigned_names(statement.node)))
    if (call := as_call(statement.node)) is not None and call.name == "data":
        statement.writes = [n for key, v in call.arguments if not key and (n := name_of(v))]
    return statement


def mark_expendable(statements: list[Statement]) -> None:
    """Fill in `shows`, `is_inert` and `expendable` for the statements that run, in their order."""
    pictures: set[str] = set()
    own_functions: dict[str, bool] = {}
    for each in statements:
        calls = list(calls_in(each.node))
        foreign = [call for call in calls if call.package or call.name not in own_functions]
        each.shows = any(map(is_showing, foreign)) or not pictures.isdisjoint(each.reads)
        each.is_inert = (
            all(map(_is_inert, foreign))
            and all(own_functions.get(name, True) for name in each.reads)
            and not any(map(_maps_computing_function, calls))
        )
        for name in each.writes:
            own_functions.pop(name, None)
            (pictures.add if each.shows and each.is_inert else pictures.discard)(name)
        if each.defines_function:
            own_functions[each.writes[0]] = each.is_inert
    # A function reads its globals when it is called, which may be after they are set.
    functions = [each for each in statements if each.defines_function]
    _mark_backwards(statements, set())
    _mark_backwards(
        statements, {n for each in functions if not each.expendable for n in each.reads}
    )


def _maps_computing_function(call: Call) -> bool:
    """As in `map(models, predict)`."""
    is_mapping = re.fullmatch(r"[ip]?(map|walk).*|[lsvmt]?apply|do\.call|Map|Reduce", call.name)
    names = (name_of(operand) or "" for operand in call.operands)
    return is_mapping is not None and any(map(_COMPUTING_NAME.fullmatch, names))


def _mark_backwards(statements: list[Statement], always_needed: set[str]) -> None:
    needed: set[str] = set()
    shown: set[str] = set()
    for each in reversed(statements):
        is_needed = any(name in needed or name in always_needed for name in each.writes)
        feeds_picture = not shown.isdisjoint(each.writes)
        each.expendable = each.is_inert and not is_needed and (each.shows or feeds_picture)
        if each.assignment is not None:
            needed.discard(each.assignment[0])
            shown.discard(each.assignment[0])
        (shown if each.expendable else needed).update(each.reads)

"""One recorded call as R code."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Integral, Real
from types import FunctionType
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import TidyvalError
from tidyval.r.script import expressions
from tidyval.r.script.arguments import Given, Meaning, arguments_of
from tidyval.r.script.caret import as_caret_takes_them
from tidyval.r.script.classic import as_classic_takes_them
from tidyval.r.script.dialect import (
    RULES,
    Vector,
    Wrapped,
    check_is_mirrored,
    check_r_has,
)
from tidyval.r.script.families import as_families_take_them, name_in_r
from tidyval.r.script.literals import (
    NULL,
    NoRFormError,
    apply,
    apply_to,
    combine,
    constant,
    is_special,
    literal,
    named_items,
)
from tidyval.r.script.outcomes import needs_event_level
from tidyval.r.wire import MAX_NESTING
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.record import Call, Recorded, record_of

Refer = Callable[[Recorded | pl.DataFrame], Node]
"""The code that stands for an object or a frame."""

_LONGEST_VECTOR = 500_000


def parts_of(value: Any, depth: int = 0) -> Iterator[Recorded | pl.DataFrame]:
    """The objects and frames in an argument."""
    if isinstance(value, Recorded | pl.DataFrame):
        yield value
    elif isinstance(value, Mapping | list | tuple) and depth < MAX_NESTING:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from parts_of(item, depth + 1)


def render(call: Call, result: Any, refer: Refer, piped: bool) -> Node:
    """The call, with `piped` as a link of a pipe. It raises `NoRFormError` if R cannot make it."""
    given = arguments_of(call)
    check_r_has(call, result, given)
    as_classic_takes_them(call, given)
    if call.package == "caret":
        as_caret_takes_them(call, result, given)
    elif call.name in RULES:
        RULES[call.name](call, result, given)
    as_families_take_them(call, result, given)
    if needs_event_level(call, given):
        given.append(Given("event_level", "event_level", "second"))
    groups = [a for a in given if a.label == "by" and isinstance(given[0].value, pl.DataFrame)]
    if call.name == "(":
        target = refer(given.pop(0).value)
        groups = [a for a in given if a.label == "by"]
    arguments = [_argument(call, a, refer) for a in given if not any(a is g for g in groups)]
    source: Node | None = None
    if groups and groups[0].value is not None:
        by = _value(groups[0].value, "columns", refer)
        grouping = apply("group_by", by if isinstance(by, Symbol) else apply("pick", by))
        source = apply("|>", arguments.pop(0)[1], grouping)
    elif piped:
        source = arguments.pop(0)[1]
    node = apply_to(name_in_r(call, result), arguments)
    if call.name == "(":
        node = Apply(target, node.arguments)
    return node if source is None else apply("|>", source, node)


def in_place(value: Any) -> Node:
    """A value as code that needs no variable."""

    def refer(part: Recorded | pl.DataFrame) -> Node:
        call = record_of(part)
        if isinstance(part, pl.DataFrame) or call is None:
            return _plain(part)
        return render(call, part, refer, piped=False)

    return _value(value, "value", refer)


def _argument(call: Call, given: Given, refer: Refer) -> tuple[str | None, Node]:
    label = given.label
    if label is None and call.name == "step_mutate" and isinstance(given.value, pl.Expr):
        label = given.value.meta.output_name(raise_if_undetermined=False)
    if label is not None and is_special(label):
        raise NoRFormError(f"R cannot have an argument named {label!r}")
    return label, _value(given.value, given.meaning, refer)


def _value(value: Any, meaning: Meaning, refer: Refer, depth: int = 0) -> Node:
    if depth > MAX_NESTING:
        raise NoRFormError(f"an argument is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, Symbol | Constant | Apply):
        return value
    if isinstance(value, Wrapped):
        return value.wrap(_value(value.value, meaning, refer))
    if isinstance(value, Recorded | pl.DataFrame):
        return refer(value)
    if isinstance(value, str):
        return _text(value, meaning)
    if isinstance(value, pl.Expr):
        return (expressions.selection if meaning == "columns" else expressions.expression)(value)
    if isinstance(value, Vector | Mapping):
        maker, named = ("c", value.items) if isinstance(value, Vector) else ("list", value)
        nodes = {str(key): _value(item, meaning, refer, depth + 1) for key, item in named.items()}
        return named_items(maker, nodes)
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value) if isinstance(value, set | frozenset) else value
        return _sequence(
            [_value(item, meaning, refer, depth + 1) for item in items], items, meaning
        )
    return _plain(value)


def _text(text: str, meaning: Meaning) -> Node:
    if meaning == "expression" or (meaning == "formula" and "~" in text):
        return parse_expression(text)
    return expressions.column(text) if meaning == "columns" else constant(text)


def _sequence(nodes: list[Node], items: Any, meaning: Meaning) -> Node:
    if meaning == "columns":
        return combine(nodes)
    is_vector = all(
        isinstance(item, str | Real | np.bool_ | None) or type(item).__name__ == "Unknown"
        for item in items
    ) and not (meaning == "formula" and any(isinstance(node, Apply) for node in nodes))
    if not is_vector:
        return apply("list", *nodes)
    if not nodes:
        return apply("character")
    return combine([Constant(None, "logical") if node is NULL else node for node in nodes])


def _plain(value: Any) -> Node:
    if value is None:
        return NULL
    if isinstance(value, bool | np.bool_):
        return constant(bool(value))
    if isinstance(value, Real):
        return constant(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, range) and value.step == 1 and len(value) > 0:
        return apply(":", constant(value[0]), constant(value[-1]))
    if callable(value):
        if isinstance(value, FunctionType) and value in VERBS:
            check_is_mirrored(VERBS[value])
            return Symbol(VERBS[value].name)
        name = getattr(value, "__name__", type(value).__name__)
        raise NoRFormError(f"R cannot call the Python function {name}")
    if hasattr(value, "__len__") and len(value) > _LONGEST_VECTOR:
        raise NoRFormError(f"an argument has more than {_LONGEST_VECTOR:,} values")
    try:
        return literal(value)
    except TidyvalError as error:
        raise NoRFormError(f"R has no form of this {type(value).__name__}") from error

"""A model's formula whose variables are not all columns of its `data`, such as `d$y ~ d$x`."""

from collections.abc import Callable
from typing import Any

from tidyval.rlang.expressions.registry import FUNCTIONS
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import function_name, symbols
from tidyval.translator import library
from tidyval.translator.calls import Call
from tidyval.translator.code import SCALARS, Code, Untranslatable
from tidyval.translator.translator import ATTACHED, Translator
from tidyval.translator.tree import descendants, is_call, name_of, operands_of, string_of


def _with_names(node: Node, taken: dict[str, Node]) -> Node:
    """Each `d$x` or `d[, 1]` as a name, which is noted in `taken`."""
    if is_call(node, "$", "[", "[["):
        taken[deparse(node)] = node
        return Symbol(deparse(node), node.span)
    if not isinstance(node, Apply):
        return node
    parts = (Argument(key, value and _with_names(value, taken)) for key, value in node.arguments)
    return Apply(node.function, tuple(parts), node.span)


def _column_of(node: Node) -> str | None:
    if parts := operands_of(node, "$", 2):
        return name_of(parts[1])
    return string_of(node.operands[-1]) if isinstance(node, Apply) and node.operands else None


def _check_functions(formula: Node) -> None:
    for part in descendants(_with_names(formula, {})):
        name = function_name(part) or "" if isinstance(part, Apply) else ""
        if name[:1].isalpha() and name not in (*FUNCTIONS, "cbind"):
            raise Untranslatable(f"{name}() is not covered inside a formula", part)


def with_data(t: Translator, call: Call, function: Callable[..., Any]) -> Call:
    """R finds a formula's variables among the program's, where `data` lacks them."""
    parameters = library.signature(function).parameters
    named = [node for key, node in call.arguments if key in ("formula", "form")]
    formula = next(iter([*named, *call.operands]), None)
    if formula is None or not operands_of(formula, "~", 2) or "data" not in parameters:
        return call
    given = call.match(list(parameters), partial=False)
    if call.name in ("lm", "glm", "train"):
        _check_functions(formula)
    others = [node for key, node in call.arguments if key is None and node is not formula]
    is_second = call.name != "glm" and "data" not in given.given
    data = given.get("data") or (next(iter(others), None) if is_second else None)
    span, taken = call.node.function.span, dict[str, Node]()
    left, right = operands_of(formula, "~", 2)
    right = _with_names(right, taken)
    # A dot does not stand for the column that the outcome is taken from.
    if data and is_call(left, "$", "[", "[[") and (own := _column_of(left)):
        is_own = isinstance(left, Apply) and left.operands[0] == data
        taken |= {} if is_own else {own: left}
        left = Symbol(own, left.span)
    elif "." in symbols(right) and is_call(left, "[", "[["):
        raise Untranslatable(f"{call.name}() is covered only with an outcome that has a name")
    plain = Apply(
        Symbol("~", span),
        (Argument(None, _with_names(left, taken)), Argument(None, right)),
        formula.span,
    )
    arguments = [(key, plain if node is formula else node) for key, node in call.arguments]
    if data is not None:
        columns = (Argument(None, data), *(Argument(*pair) for pair in taken.items()))
        wider = Apply(Symbol("mutate", span), columns, data.span) if taken else data
        return call.changed([(key, wider if node is data else node) for key, node in arguments])
    if "." in symbols(plain):
        return call
    settings = t.raw(plain).parameters or ()
    names = [
        name
        for name in symbols(plain)
        if (t.variable(name) or Code("")).kind not in SCALARS and name not in settings
    ]
    is_in_reach = t.mask is not None or t.variable(ATTACHED) is not None
    if not (is_in_reach or all(name in taken or t.variable(name) for name in names)):
        raise Untranslatable(f"{call.name}() needs `data` here")
    values = [Argument(name, taken.get(name, Symbol(name, span))) for name in names]
    values += [Argument("check.names", Constant(False, "logical"))] * bool(taken)
    frame = Apply(Symbol("data.frame", span), tuple(values), call.node.span)
    return call.changed([*arguments, ("data", frame)])

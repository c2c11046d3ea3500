"""A model's formula whose variables are not all columns of its `data`, such as `d$y ~ d$x`."""

from collections.abc import Callable
from typing import Any

from tidyval.rlang.expressions.registry import FUNCTIONS
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import function_name, symbols
from tidyval.translator import library
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import NOTHING, SCALARS, Code, Kind, Untranslatable, as_arguments
from tidyval.translator.translator import ATTACHED, Translator
from tidyval.translator.tree import call_of, descendants, is_call, name_of, operands_of, string_of

_WITH_VARIABLES = "with variables"
_MAY_BE_COLUMNS = (Kind.SERIES, Kind.UNKNOWN)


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


@rule(_WITH_VARIABLES)
def _with_variables(t: Translator, call: Call) -> Code:
    data, *names = call.operands
    values = {str(name_of(name)): t.computed(name) for name in names}
    return Code(f"rbase.with_variables({as_arguments([t.computed(data)], values)})", Kind.FRAME)


def _outside(t: Translator, formula: Node) -> list[Node]:
    """The program's variables that the formula would read, if the data had no such columns."""
    plain = _with_names(formula, {})
    settings = t.raw(plain).parameters or ()
    # Beside a dot, a further column would be a further predictor.
    left, right = operands_of(plain, "~", 2)
    names = symbols(left if "." in symbols(right) else plain)
    return [
        Symbol(name, formula.span)
        for name in names
        if (known := t.variable(name)) is not None and known.kind in _MAY_BE_COLUMNS
        if name not in (*settings, ".") and t.mask is None
    ]


def _widened(data: Node, variables: list[Node]) -> Node:
    return call_of(_WITH_VARIABLES, data, *variables, like=data) if variables else data


def with_new_data(t: Translator, call: Call) -> Call:
    """`predict` looks for the predictors as the model's call did."""
    given = call.match(("object", "newdata"), spelling=str)
    fitting = as_call(t.values.get(name_of(given.get("object")) or ""))
    formula = next(iter(fitting.operands), None) if fitting else None
    sides = operands_of(formula, "~", 2)
    if formula is None or not sides or (rows := given.get("newdata")) is None:
        return call
    variables = [each for each in _outside(t, formula) if name_of(each) in symbols(sides[1])]
    wider = _widened(rows, variables)
    return call.changed([(key, wider if node is rows else node) for key, node in call.arguments])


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
        wider = _widened(wider, _outside(t, plain))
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
    # `data.frame` would take a matrix apart.
    unknown = [n for n in names if n not in taken and _may_be_matrix(t, n)]
    values = [Argument(n, taken.get(n, Symbol(n, span))) for n in names if n not in unknown]
    values += [Argument("check.names", Constant(False, "logical"))] * bool(taken)
    frame = Apply(Symbol("data.frame", span), tuple(values), call.node.span)
    whole = _widened(frame, [Symbol(name, span) for name in unknown])
    return call.changed([*arguments, ("data", whole)])


def _may_be_matrix(t: Translator, name: str) -> bool:
    return t.mask is None and (t.variable(name) or NOTHING).kind in (Kind.UNKNOWN, Kind.FRAME)

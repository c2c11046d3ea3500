"""Functions as values: `function(x)`, purrr's `~ .x`, bare names, and magrittr's `.`."""

from collections.abc import Sequence
from dataclasses import replace

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.translator.calls import RULES, Call, rule
from tidyval.translator.code import Code, Kind, NeedsData, Untranslatable, as_arguments, stored
from tidyval.translator.definitions import definition
from tidyval.translator.embracing import quoted_parameters
from tidyval.translator.library import find
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import (
    ASSIGNMENTS,
    assigned_names,
    call_of,
    descendants,
    is_call,
    name_of,
    operands_of,
    string_of,
    unbracketed,
)

_STATEMENTS = ("{", "for", "while", "repeat", "return", "tryCatch", "try", "stop", *ASSIGNMENTS)


def function_value(
    t: Translator, node: Node, arity: int = 1, extra: Sequence[tuple[str | None, Node]] = ()
) -> Code:
    """A function of `arity` arguments. `extra` are further arguments to call it with."""
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    node = unbracketed(node)
    placeholders = [".x", ".y", *(f".x{at}" for at in range(3, arity + 1))][:arity]
    if body := operands_of(node, "~", 1):
        if extra:
            raise Untranslatable("further arguments for a `~` function are not covered")
        aliases = {".": ".x", "..1": ".x", "..2": ".y"}
        return _function(t, placeholders, body[0], aliases)
    if not extra and is_call(node, "function"):
        return t.raw(node)
    name = name_of(node)
    if isinstance(node, Symbol) and not extra:
        own = t.variable(node.name)
        if own is not None and own.kind is Kind.FUNCTION:
            if own.quoted:
                raise Untranslatable("a function with `{{ }}` is covered only where it is called")
            if own.texts:
                raise Untranslatable(f"{name}() reads the code that it is given; call it by name")
            return own
        if own is not None and own.kind is Kind.UNKNOWN and name not in RULES:
            is_parameter = any(node.name in scope.variables for scope in t.scopes[1:])
            if is_parameter:
                return Code(own.text, Kind.FUNCTION)
        if name not in RULES and (found := find(node.name, None, t.attached)):
            return Code(str(found), Kind.FUNCTION)
    given = [Argument(None, Symbol(placeholder, node.span)) for placeholder in placeholders]
    if string_of(node) in ("[", "[[", "+", "-", "*", "/", "^", "==", ">", "<"):
        node = Symbol(name or "", node.span)
    if isinstance(node, Constant):
        return _function(t, placeholders, call_of("[[", Symbol(".x"), node, like=node))
    arguments = (*given, *(Argument(*argument) for argument in extra))
    return _function(t, placeholders, Apply(node, arguments, node.span))


def _function(
    t: Translator, parameters: Sequence[str], body: Node, aliases: dict[str, str] | None = None
) -> Code:
    """A lambda, or else a function that is defined ahead of the statement."""
    body = unbracketed(body)
    body = (operands_of(body, "return", 1) or [body])[0]
    variables = {name: Code(t.names.of(name)) for name in parameters}
    variables |= {k: variables[v] for k, v in (aliases or {}).items() if v in variables}
    parts = descendants(body)
    if any(is_call(part, *_STATEMENTS) and unbracketed(part) is part for part in parts):
        arguments = (*(Argument(name, None) for name in parameters), Argument(None, body))
        with t.scoped(Scope("function", variables)):
            return _hoisted(t, Apply(Symbol("function"), arguments, body.span))
    with t.scoped(Scope("lambda", variables)):
        result = t.raw(body)
    result = result if result.kind is Kind.NOTHING else stored(result)
    listed = ", ".join(variables[name].text for name in parameters)
    text = f"(lambda {listed}: {result.text or None})"
    return Code(text, Kind.FUNCTION, inner=result.written(""), parameters=tuple(parameters))


def _hoisted(t: Translator, node: Apply) -> Code:
    around = {name for scope in t.scopes if scope.kind == "lambda" for name in scope.variables}
    own = {argument.name for argument in node.arguments}
    for part in descendants(node):
        if isinstance(part, Symbol) and part.name in around - own:
            raise Untranslatable("a function of several statements inside another is not covered")
    lines, function = definition(t, t.names.fresh("compute"), node)
    if function.texts:
        raise Untranslatable("a function that reads the code it is given must have a name")
    t.hoisted += lines
    return function


@rule("function")
def _anonymous(t: Translator, call: Call) -> Code:
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    *parameters, (_, body) = call.node.arguments
    assert body is not None
    is_quoting = quoted_parameters(body, tuple(name or "" for name, _ in parameters))
    if is_quoting:
        raise Untranslatable("`{{ }}` is covered only in a function that has a name")
    if any(default is not None or name == "..." for name, default in parameters):
        return _hoisted(t, call.node)
    return _function(t, [name or "" for name, _ in parameters], body)


@rule("try", "tryCatch")
def _guarded_value(t: Translator, call: Call) -> Code:
    """Python catches errors only in statements, so these get a function of their own."""
    if t.mask is not None or t.scopes[-1].kind == "lambda":
        raise Untranslatable(f"{call.name}() is not covered inside this call's argument")
    return Code(f"{without_arguments(t, call.node)}()")


@rule("match.fun", "Vectorize")
def _made_function(t: Translator, call: Call) -> Code:
    node = call.bind("FUN")["FUN"]
    node = Symbol(text, node.span) if (text := string_of(node)) else node
    own = t.variable(name_of(node) or "")
    is_operator = (name_of(node) or "").startswith("%")
    arity = len(own.parameters) if own and own.parameters else 1 + is_operator
    function = function_value(t, node, arity)
    if call.name == "match.fun":
        return function
    return Code(f"rbase.Vectorize({function})", Kind.FUNCTION, parameters=function.parameters)


@rule("replicate")
def _replicate(t: Translator, call: Call) -> Code:
    given = call.bind("n expr simplify?")
    count, function = t.computed(given["n"]), _function(t, [], given["expr"])
    options = {"simplify": t.computed(given["simplify"])} if "simplify" in given.given else {}
    return Code(f"rbase.replicate({as_arguments([count, function], options)})")


def without_arguments(t: Translator, body: Node, *, own_variables: bool = False) -> Code:
    """A function that runs the code when it is called."""
    if assigned_names(body) and not own_variables:
        raise Untranslatable("an assignment is not covered inside this call's argument", body)
    return _function(t, [], body)


@rule("%>%")
def _pipe_with_placeholder(t: Translator, call: Call) -> Code:
    if len(call.operands) != 3 or name_of(call.operands[0]) == ".":
        raise Untranslatable("a pipeline that starts with `.` is not covered")
    source, placeholder, stage = call.operands
    value = t.value(source)
    is_name = value.text.isidentifier()
    dot = value if is_name else replace(value, text=t.names.of(name_of(placeholder) or ""))
    with t.scoped(Scope("lambda", {name_of(placeholder) or "": dot})):
        result = t.raw(stage)
    if is_name:
        return result
    function = f"(lambda {dot}: {result.text or None})"
    return result.written(
        f"{value}.pipe({function})" if value.kind is Kind.FRAME else f"{function}({value})"
    )

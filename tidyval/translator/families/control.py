"""Calls that choose, guard or time other code."""

import ast

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    as_dict,
)
from tidyval.translator.families.functions import without_arguments
from tidyval.translator.families.graphics import made
from tidyval.translator.translator import Translator
from tidyval.translator.tree import is_call, name_of, string_of, switch_as_if


@rule("system.time")
def _system_time(t: Translator, call: Call) -> Code:
    return Code(f"rbase.system_time({without_arguments(t, call.bind('expr')['expr'])})")


@rule("local")
def _local(t: Translator, call: Call) -> Code:
    function = without_arguments(t, call.bind("expr")["expr"], own_variables=True)
    return (function.inner or Code("")).written(f"{function}()")


@rule("switch")
def _switch(t: Translator, call: Call) -> Code:
    return t.raw(switch_as_if(call.node))


@rule("missing")
def _missing(t: Translator, call: Call) -> Code:
    name, scope = name_of(call.bind("x")["x"]) or "", t.scopes[-1]
    if scope.defaults.get(name, call.node) not in (None, Constant(None, "NULL")):
        raise Untranslatable("missing() is covered only for a parameter with no default")
    return Code(f"({t.names.of(name)} is None)", Kind.FLAG)


@rule("match.arg")
def _one_choice(t: Translator, call: Call) -> Code:
    given = call.bind("arg choices?")
    choices = given.get("choices") or t.scopes[-1].defaults.get(name_of(given["arg"]) or "")
    if choices is None:
        raise Untranslatable("match.arg() needs `choices`, or a parameter that has a default")
    return Code(f"rbase.match_arg({t.computed(given['arg'])}, {t.computed(choices)})", Kind.STRING)


@rule("UseMethod")
def _dispatch(t: Translator, call: Call) -> Code:
    """The methods are the program's own, and take the generic's arguments."""
    generic, scope = string_of(call.bind("generic")["generic"]), t.scopes[-1]
    methods = {
        n.removeprefix(f"{generic}."): t.names.of(n)
        for n in t.functions
        if n.startswith(f"{generic}.")
    }
    passed = [code.text for name, code in scope.variables.items() if name in scope.defaults]
    if not passed or any(scope.defaults.values()):
        raise Untranslatable("UseMethod() is covered only in a generic that has no defaults")
    options = [f"**{t.names.of('.options')}"] * ("..." in scope.defaults)
    return Code(
        f"rbase.method_for({passed[0]}, {as_dict(methods)})({', '.join([*passed, *options])})"
    )


def _variable_named(t: Translator, node: Node) -> str:
    """The Python for the name of the variable that a computed string names in R."""
    name = t.computed(node)
    return (
        f"{name}.replace('.', '_')"
        if name.kind is Kind.STRING
        else f"rbase.single({name}).replace('.', '_')"
    )


@rule("exists")
def _exists(t: Translator, call: Call) -> Code:
    node = call.bind("x")["x"]
    name = string_of(node)
    if (
        name is not None
        and t.variable(name) is None
        and not (t.assignments[name] or t.is_volatile(name))
    ):
        raise Untranslatable(f"only R can tell whether a package defines `{name}`")
    key = _variable_named(t, node) if name is None else repr(t.names.of(name))
    return Code(f"({key} in {_in_reach(t)})", Kind.FLAG)


def _in_reach(t: Translator) -> str:
    return "globals()" if len(t.scopes) == 1 else "(globals() | locals())"


@rule("get")
def _get(t: Translator, call: Call) -> Code:
    node = call.bind("x")["x"]
    if (name := string_of(node)) is not None:
        return t.raw(Symbol(name, node.span))
    if is_call(node, "load") and (only := t.raw(node).inner) is not None:
        return t.raw(Symbol(ast.literal_eval(only.text), node.span))
    if t.mask is not None:
        return t.raw(made("[[", call, Symbol(".data"), node))
    return Code(f"{_in_reach(t)}[{_variable_named(t, node)}]")


@rule("assign")
def _assign(t: Translator, call: Call) -> Code:
    given = call.bind("x value envir?")
    is_global = "envir" in given.given and deparse(given["envir"]) in (".GlobalEnv", "globalenv()")
    if not is_global and ("envir" in given.given or len(t.scopes) > 1):
        raise Untranslatable("assign() is covered only for the program's own variables")
    key, value = _variable_named(t, given["x"]), t.computed(given["value"])
    return Code(f"globals().update({{{key}: {value}}})", Kind.NOTHING)


@rule("requireNamespace")
def _has_package(t: Translator, call: Call) -> Code:
    """Whatever of it is not covered is marked where it is called."""
    return Code("True", Kind.FLAG)


@rule("nargs", "...length")
def _count_of_dots(t: Translator, call: Call) -> Code:
    dots = t.variable("...")
    if dots is None or (list(t.scopes[-1].defaults) != ["..."] and call.name == "nargs"):
        raise call.not_covered()
    return Code(f"(len({dots.text[1:]}) + len({t.names.of('.options')}))", Kind.WHOLE)

"""Calls that choose, guard or time other code."""

from tidyval.rlang.syntax.nodes import Apply, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.functions import without_arguments
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import call_of, name_of, string_of, switch_as_if


@rule("switch")
def _switch(t: Translator, call: Call) -> Code:
    return t.raw(switch_as_if(call.node))


@rule("system.time")
def _system_time(t: Translator, call: Call) -> Code:
    return Code(f"rbase.system_time({without_arguments(t, call.bind('expr')['expr'])})")


@rule("local")
def _local(t: Translator, call: Call) -> Code:
    function = without_arguments(t, call.bind("expr")["expr"], own_variables=True)
    return (function.inner or Code("")).written(f"{function}()")


@rule("exists")
def _exists(t: Translator, call: Call) -> Code:
    name = string_of(call.bind("x")["x"])
    if name is None or len(t.scopes) > 1:
        raise Untranslatable("exists() is covered only outside functions, for a name in quotes")
    if t.variable(name) is None and not t.assignments[name]:
        raise Untranslatable(f"only R can tell whether a package defines `{name}`")
    return Code(f"({t.names.of(name)!r} in globals())", Kind.FLAG)


@rule("do.call")
def _do_call(t: Translator, call: Call) -> Code:
    given = call.bind("what args")
    name, listed = name_of(given["what"]), as_call(given["args"])
    if name is not None and listed is not None and listed.name == "list":
        return t.raw(Apply(Symbol(name, given["what"].span), listed.node.arguments, call.node.span))
    if name not in ("rbind", "cbind", "c", "bind_rows", "bind_cols", "paste") or t.variable(name):
        raise Untranslatable("do.call() is covered only to bind, or with its list() written out")
    spread = "*rbase.elements({})" if name != "cbind" else "*rbase.columns_to_bind({})"
    return Code(f"rbase.{name}({spread.format(t.computed(given['args']))})")


@rule("Map")
def _map(t: Translator, call: Call) -> Code:
    function, *vectors = call.operands
    if len(vectors) not in (1, 2) or any(name for name, _ in call.arguments):
        raise Untranslatable("Map() is covered only for one or two vectors with no names")
    return t.raw(call_of("map2" if vectors[1:] else "map", *vectors, function, like=call.node))

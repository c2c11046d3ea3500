"""Calls that choose, guard or time other code."""

import re

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, RSyntaxError, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.functions import function_value, without_arguments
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


@rule("pmap", "pmap_dbl", "pmap_dfr")
def _parallel_map(t: Translator, call: Call) -> Code:
    given = call.bind(".l .f")
    function = function_value(t, given[".f"], 2)
    if function.parameters is None or function.parameters == (".x", ".y"):
        raise Untranslatable(f"{call.name}() is covered only with a function(...) of your own")
    kind = Kind.FRAME if call.name == "pmap_dfr" else Kind.UNKNOWN
    return Code(f"rbase.{call.name}({t.computed(given['.l'])}, {function})", kind)


@rule("glue", "glue::glue", "str_glue")
def _glue(t: Translator, call: Call) -> Code:
    """The pieces in braces are R code."""

    texts = [string_of(node) if not name else None for name, node in call.arguments]
    template = "".join(text or "" for text in texts)
    if None in texts or re.search(r"\{\{|\}\}|\n", template):
        raise Untranslatable("glue() is covered only for one line in quotes, with single braces")
    pieces: list[Node] = []
    for at, piece in enumerate(re.split(r"\{([^{}]*)\}", template)):
        try:
            pieces += [parse_expression(piece)] if at % 2 else [Constant(piece, "character")]
        except RSyntaxError as error:
            raise Untranslatable(f"`{piece}` is not valid R") from error
    kept = (Argument(None, piece) for piece in pieces if string_of(piece) != "")
    return t.raw(Apply(Symbol("paste0", call.node.span), tuple(kept), call.node.span))

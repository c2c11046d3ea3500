"""Calls that take names or code rather than values."""

import re

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.translator.calls import COMPUTED_NAME, Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.selections import injected
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, name_of, string_of


@rule(COMPUTED_NAME)
def _computed_name(t: Translator, call: Call) -> Code:
    """The left side of `:=`, in which a string may hold `{x}` or `{{ x }}`."""
    (node,) = call.bind("name").given.values()
    if (template := string_of(node)) is not None:
        single = Constant(re.sub(r"\{\{\s*(.*?)\s*\}\}", r"{\1}", template), "character")
        node = call_of("glue", single, like=node)
    elif isinstance(node, Symbol):
        node = Constant(node.name, "character")
    elif injected(node) is None:
        raise Untranslatable("`:=` is covered only after `!!`, `{{ }}` or a string", node)
    with t.masked(None):
        name = t.computed(injected(node) or node)
    return name if name.kind is Kind.STRING else Code(f"rbase.single({name})", Kind.STRING)


@rule("lst")
def _self_named(t: Translator, call: Call) -> Code:
    """Each item with no name takes its own text as one."""
    named = tuple(Argument(name or deparse(node), node) for name, node in call.arguments)
    earlier = {name for name, node in call.arguments if name and name_of(node) != name}
    if any(name_of(node) in earlier for node in call.operands):
        raise Untranslatable("lst() is not covered where an item uses an earlier one")
    return t.raw(Apply(Symbol("list", call.node.span), named, call.node.span))


@rule("expression", "bquote")
def _label(t: Translator, call: Call) -> Code:
    """A formula in a label is shown as R's text for it."""
    if "eval" in t.called or not call.operands or ".(" in deparse(call.node):
        raise call.not_covered()
    texts: list[Node] = [Constant(deparse(node), "character") for node in call.operands]
    return t.raw(call_of("c", *texts, like=call.node))

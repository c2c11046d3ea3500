"""Formulas and the expressions of steps, which tidyval takes as R's own text."""

from tidyval.parsnip.stats import LinearModel
from tidyval.recipes import Recipe
from tidyval.rlang.expressions.registry import FUNCTIONS
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.rlang.syntax.walk import function_name, symbols
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import SCALARS, Code, Kind, Untranslatable, as_arguments
from tidyval.translator.translator import Translator
from tidyval.translator.tree import descendants, is_call, is_injecting


def _is_scalar(t: Translator, name: str) -> bool:
    known = t.variable(name)
    return known is not None and known.kind in SCALARS


def _text(t: Translator, node: Node, variables: set[str]) -> Code:
    """R's text for an expression, with the values of these variables written into it."""
    is_held = ".data" in symbols(node) or is_injecting(node)
    if is_held or any(is_call(part, "{", ":=") for part in descendants(node)):
        raise Untranslatable("`!!` and `{{ }}` are not covered in a formula or a step")
    text = repr(deparse(node))
    values = {name: t.variable(name) for name in sorted(variables)}
    written = f"rbase.substitute({as_arguments([text], values)})" if values else text
    return Code(written, Kind.STRING, parameters=tuple(values) or None)


def step_expression(t: Translator, node: Node) -> Code:
    """Names stand for columns, except those of variables that hold one value or a set to test."""
    calls = [part for part in descendants(node) if isinstance(part, Apply)]
    for call in calls:
        own = t.variable(call.name or "")
        if own is not None and own.kind is Kind.FUNCTION:
            raise Untranslatable(f"a step cannot call the program's own {call.name}()", call)
        name = function_name(call) or ""
        if name[:1].isalpha() and name not in (*FUNCTIONS, "n", "row_number", "desc", "function"):
            raise Untranslatable(f"{name}() is not covered inside a step", call)
    tested = {name for call in calls if call.name == "%in%" for name in symbols(call.operands[-1])}
    is_value = {name: _is_scalar(t, name) or name in tested for name in symbols(node)}
    variables = {name for name in is_value if is_value[name] and t.variable(name)}
    for name in sorted(variables & t.step_columns):
        raise Untranslatable(f"`{name}` is both a step's column and a variable", node)
    return _text(t, node, variables)


@rule("~")
def _formula(t: Translator, call: Call) -> Code:
    """Variables give powers and the later arguments of calls, as in `poly(x, degree)`."""
    variables = set()
    for part in descendants(call.node):
        if not isinstance(part, Apply):
            continue
        if part.name == "I":
            variables |= {name for name in symbols(part) if _is_scalar(t, name)}
        elif part.name == "^" or ((part.name or "").isidentifier() and part.name != "cbind"):
            options = (name for option in part.operands[1:] for name in symbols(option))
            variables |= {name for name in options if t.variable(name) is not None}
    calls = (part for part in descendants(call.node) if isinstance(part, Apply))
    for term in (
        deparse(c) for c in calls if (c.name or "").isidentifier() and variables & {*symbols(c)}
    ):
        if any(term in text for text in t.strings):
            raise Untranslatable(f"the term {term} is used by name; write its variable's value")
    return _text(t, call.node, variables)


@rule("as.formula", "formula")
def _as_formula(t: Translator, call: Call) -> Code:
    given = t.computed(call.bind("object")["object"])
    if given.cls is LinearModel:
        return Code(f"{given}.formula", Kind.STRING)
    if given.cls is Recipe:
        return Code(f"rbase.formula_of({given})", Kind.STRING)
    if given.kind is Kind.OBJECT:
        raise Untranslatable(f"{call.name}() is covered for text, not for a model")
    return given


@rule("reformulate")
def _reformulate(t: Translator, call: Call) -> Code:
    given = call.bind("termlabels response?")
    terms = f"rbase.paste({t.computed(given['termlabels'])}, collapse=' + ')"
    left = f"{t.computed(given['response'])} + " if "response" in given.given else ""
    return Code(f"({left}' ~ ' + {terms})", Kind.STRING)

"""Small functions of other packages, which `definitions.R` states in terms of covered ones.

A call is translated as the definition's body, with the arguments in the places of the parameters.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from typing import NamedTuple

from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Span, Symbol
from tidyval.rlang.syntax.parser import parse, parse_expression
from tidyval.translator import library
from tidyval.translator.calls import LIBRARY_CALL, RULES, Call, Rule, as_call, rule
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.translator import Translator
from tidyval.translator.tree import descendants, name_of, qualified
from tidyval.verbs.r_form import MODELLING_PACKAGES

_DRAWING = re.compile(r"sample.*|r(norm|unif|binom|pois)|knn|train")
_FUNCTIONS = ("fun",)
"""The parameters that hold a function."""


class Definition(NamedTuple):
    """`parameters` maps each to its default, or to None."""

    parameters: dict[str, Node | None]
    body: Node


def _filled(node: Node, values: Mapping[str, Node], span: Span) -> Node:
    if isinstance(node, Symbol) and node.name in values:
        return values[node.name]
    if not isinstance(node, Apply):
        return replace(node, span=span)
    # What follows `$` or `::` is a name, never a parameter.
    named = 1 if node.name in ("$", "@") else 0 if node.name == "::" else len(node.arguments)
    arguments = (
        Argument(key, value and _filled(value, values if at < named else {}, span))
        for at, (key, value) in enumerate(node.arguments)
    )
    called = {key: value for key, value in values.items() if key in _FUNCTIONS}
    return Apply(_filled(node.function, called, span), tuple(arguments), span)


def stated(text: str, like: Call, **values: Node) -> Node:
    """R's `text` where a call stood, with these nodes in the places of their names."""
    return _filled(parse_expression(text), values, like.node.function.span)


def _expanded(call: Call, definition: Definition) -> Node:
    signature = (name + "?" * (value is not None) for name, value in definition.parameters.items())
    values, span = dict(call.bind(" ".join(signature)).given), call.node.function.span
    uses = Counter(map(name_of, descendants(definition.body)))
    for name, value in values.items():
        inner = filter(None, map(as_call, descendants(value)))
        if uses[name] > 1 and any(_DRAWING.fullmatch(each.name) for each in inner):
            raise Untranslatable(f"assign `{name}` to a variable before {call.name}()", value)
    for name, default in definition.parameters.items():
        if default is not None and name not in values:
            values[name] = _filled(default, values, span)
    return _filled(definition.body, values, span)


def _by_package(own: Mapping[str, Definition], otherwise: Rule | None) -> Rule:
    def translate(t: Translator, call: Call) -> Code:
        found = library.find(call.name, None, t.attached)
        rivals = {library.package_of(found), found.module} if found else set()
        if rivals & MODELLING_PACKAGES:
            rivals.add("tidymodels")
        # As in R, the package that was attached last wins.
        packages = [p for p in (*t.attached, call.package) if p in own or p in rivals]
        if packages[-1:] and packages[-1] in own:
            return t.raw(_expanded(call, own[str(packages[-1])]))
        if otherwise is None and found is None:
            return t.raw(_expanded(call, next(iter(own.values()))))
        return (otherwise or RULES[LIBRARY_CALL])(t, call)

    return translate


def _register() -> None:
    by_name: dict[str, dict[str, Definition]] = {}
    for statement in parse((files(__package__) / "definitions.R").read_text("utf-8")):
        assert isinstance(statement, Apply)
        target, function = statement.operands
        assert isinstance(function, Apply)
        package, name = (str(name_of(part)) for part in qualified(target))
        parameters = {str(key): default for key, default in function.arguments[:-1]}
        by_name.setdefault(name, {})[package] = Definition(parameters, function.operands[-1])
    for name, own in by_name.items():
        rule(name, *(f"{package}::{name}" for package in own))(_by_package(own, RULES.get(name)))


_register()

"""A function that asks how it was called, as in `deparse(substitute(x))`.

It gets a further parameter for that text, which each call fills in.
"""

from typing import NamedTuple

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.translator.calls import as_call
from tidyval.translator.code import Untranslatable
from tidyval.translator.tree import (
    descendants,
    is_call,
    name_of,
    operand_of,
    operands_of,
    operands_of_assignment,
)

_ONE_LINE = 60
"""R breaks longer code into several strings."""


class Asked(NamedTuple):
    """`as.character` gives one string only for a name, and `deparse` for any short code."""

    parameter: str
    is_name: bool

    @property
    def variable(self) -> str:
        return f".{self.parameter}.{'name' if self.is_name else 'code'}"

    def text(self, argument: Node) -> str:
        written = argument.name if isinstance(argument, Symbol) else deparse(argument)
        if not isinstance(argument, Symbol) and (self.is_name or len(written) > _ONE_LINE):
            raise Untranslatable(
                f"the function reads the code given as `{self.parameter}`; pass a variable",
                argument,
            )
        return written


def _held_call(node: Node) -> str | None:
    """The `cl` of `cl <- match.call()`."""
    sides = operands_of_assignment(node)
    is_held = (
        bool(sides) and is_call(sides[1], "match.call") and not operands_of(sides[1], "match.call")
    )
    return name_of(sides[0]) if is_held else None


def with_texts_passed(body: Node, parameters: tuple[str, ...]) -> tuple[Node, tuple[Asked, ...]]:
    """The body with a variable for each argument's text, and those variables."""
    holders = set(filter(None, map(_held_call, descendants(body))))
    found: dict[Asked, None] = {}

    def asked(node: Node) -> Asked | None:
        call = as_call(node)
        if call is None or call.name not in ("deparse", "deparse1", "as.character"):
            return None
        code = call.operands[0] if len(call.operands) == 1 else None
        whole, part = operands_of(code, "$", 2) or (None, operand_of(code, "substitute"))
        is_own = whole is None or name_of(whole) in holders or is_call(whole, "match.call")
        name = name_of(part) if is_own else None
        return Asked(name, call.name == "as.character") if name in parameters else None

    def rewritten(node: Node) -> Node:
        if not isinstance(node, Apply) or node.name == "function":
            return node
        if (each := asked(node)) is not None:
            found[each] = None
            return Symbol(each.variable, node.span)
        arguments = (
            Argument(key, value and rewritten(value))
            for key, value in node.arguments
            if not (node.name == "{" and value and _held_call(value))
        )
        return Apply(node.function, tuple(arguments), node.span)

    changed = rewritten(body)
    if not found or not holders.isdisjoint(map(name_of, descendants(changed))):
        return body, ()
    return changed, tuple(found)

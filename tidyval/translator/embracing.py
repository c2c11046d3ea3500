"""A function's arguments that are bare column names, as in `{{ x }}`, passed as strings."""

from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.translator.translator import as_call
from tidyval.translator.tree import (
    call_of,
    descendants,
    name_of,
    operand_of,
    operands_of,
    string_of,
)

_AS_TEXT = ("quo_name", "as_name", "as_label", "as_string", "quo_text")


def _captured(node: Node | None) -> str | None:
    """The `x` of `enquo(x)`."""
    call = as_call(node)
    is_capture = call is not None and call.name in ("enquo", "ensym") and len(call.operands) == 1
    return name_of(call.operands[0]) if call and is_capture else None


def _embraced(node: Node) -> str | None:
    inner = operand_of(operand_of(node, "{"), "{")
    return inner.name if isinstance(inner, Symbol) else None


def quoted_parameters(body: Node, parameters: tuple[str, ...]) -> tuple[str, ...]:
    parts = list(descendants(body))
    found = {_embraced(part) or _captured(part) for part in parts}
    texts = "".join(string_of(part) or "" for part in parts).replace(" ", "")
    return tuple(name for name in parameters if name in found or f"{{{{{name}}}}}" in texts)


def with_names_as_strings(body: Node, quoted: tuple[str, ...]) -> Node:
    """The body with `.data[[x]]` for each `{{ x }}`, and for each `!!x` after `x <- enquo(x)`."""
    assignments = (operands_of(p, "<-", 2) or operands_of(p, "=", 2) for p in descendants(body))
    holders = {
        name_of(sides[0]) for sides in assignments if sides and _captured(sides[1]) in quoted
    }

    def rewritten(node: Node) -> Node:
        if not isinstance(node, Apply):
            return node
        injected = operand_of(operand_of(node, "!"), "!")
        name = _embraced(node) or _captured(injected) or name_of(injected)
        if name is not None and (name in holders or (name in quoted and name != name_of(injected))):
            return call_of("[[", Symbol(".data", node.span), Symbol(name, node.span), like=node)
        if (call := as_call(node)) and call.name in _AS_TEXT and len(call.operands) == 1:
            held = call.operands[0]
            if _captured(held) in quoted or name_of(held) in holders:
                return rewritten(held)
        if (name := _captured(node)) is not None and name in quoted:
            return Symbol(name, node.span)
        arguments = (Argument(key, value and rewritten(value)) for key, value in node.arguments)
        return Apply(node.function, tuple(arguments), node.span)

    return rewritten(body) if quoted else body

"""R code in lines, as the tidyverse writes it."""

from tidyval.core.names import quote_name
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node

WIDTH = 88
_STEP = "  "


def lay_out(node: Node, indent: str = "", taken: int = 0) -> str:
    """The source of a node that starts `taken` characters after the indent."""
    links = _links(node)
    if len(links) > 1:
        first = lay_out(links[0], indent, taken)
        rest = (indent + _STEP + lay_out(link, indent + _STEP, 3) for link in links[1:])
        return " |>\n".join([first, *rest])
    if not (isinstance(node, Apply) and node.arguments and _is_plain_call(node)):
        return deparse(node)
    if _is_small(node) and len(indent) + taken + len(text := deparse(node)) <= WIDTH:
        return text
    inner = indent + _STEP
    items = []
    for name, value in node.arguments:
        label = "" if name is None else f"{quote_name(name)} = "
        items.append(label + ("" if value is None else lay_out(value, inner, len(label) + 1)))
    if all(isinstance(value, Constant) for value in node.operands):
        items = _filled(items, WIDTH - len(inner))
    body = ",\n".join(inner + item for item in items)
    return f"{deparse(node.function)}(\n{body}\n{indent})"


def _links(node: Node) -> list[Node]:
    links: list[Node] = []
    while isinstance(node, Apply) and node.name == "|>":
        node, last = node.operands
        links.append(last)
    return [node, *reversed(links)]


def _is_plain_call(call: Apply) -> bool:
    if isinstance(call.function, Apply):
        return call.function.name == "::"
    return call.name is not None and quote_name(call.name) == call.name


def _is_small(node: Node) -> bool:
    """Whether the node has few enough parts that it might fit on a line."""
    pending, seen = [node], 0
    while pending and seen + len(pending) <= WIDTH:
        part, seen = pending.pop(), seen + 1
        if isinstance(part, Apply):
            pending += part.operands
    return not pending


def _filled(items: list[str], width: int) -> list[str]:
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 3 <= width:
            lines[-1] += f", {item}"
        else:
            lines.append(item)
    return lines

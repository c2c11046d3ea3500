"""Walks over a syntax tree that never recurse along a chain such as `a + b + ...`."""

from collections.abc import Collection

from tidyval.rlang.syntax.nodes import Apply, Node, Symbol


def chain(node: Node, operators: Collection[str]) -> tuple[Node, list[Apply]]:
    """The first operand of a run of binary operators, and the operations in the order they run."""
    operations = []
    while isinstance(node, Apply) and node.name in operators and len(node.operands) == 2:
        operations.append(node)
        node = node.operands[0]
    return node, operations[::-1]


def summands(node: Node) -> list[Node]:
    """The operands of `a + b + ...`."""
    first, operations = chain(node, ("+",))
    return [first, *(operation.operands[1] for operation in operations)]


def symbols(node: Node) -> list[str]:
    """R's `all.vars`: the distinct names that are not called as functions, in order."""
    found: dict[str, None] = {}
    pending = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, Symbol):
            found[item.name] = None
        elif isinstance(item, Apply):
            pending.extend(reversed(item.operands))
    return list(found)


def function_name(call: Apply) -> str | None:
    """The name of the function that is called, without its `package::`."""
    function = call.function
    if isinstance(function, Apply) and function.name == "::" and function.operands:
        function = function.operands[-1]
    return function.name if isinstance(function, Symbol) else None

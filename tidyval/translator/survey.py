"""What is looked for in the whole program before any of it is translated."""

from collections.abc import Iterator

from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.translator.calls import as_call
from tidyval.translator.tree import descendants, name_of, operands_of

_ROW_NAME_READERS = ("rownames", "row.names", "dimnames", "rownames_to_column")


def assigned_fields(node: Node) -> list[str | None]:
    """The `b` of `a$b <- value`."""
    target = (operands_of(node, "<-", 2) or operands_of(node, "=", 2) or [node])[0]
    return [name_of(part) for part in operands_of(target, "$", 2)[1:] if target is not node]


def factor_names(node: Node) -> Iterator[str]:
    """The names that the program gives to factors, which may then be compared with numbers."""
    for item in descendants(node):
        if not isinstance(item, Apply):
            continue
        for name, value in item.arguments:
            call = as_call(value)
            if call is not None and call.name in ("factor", "as.factor", "as_factor"):
                target = item.operands[0]
                yield name or name_of((operands_of(target, "$", 2) or [target])[-1]) or ""
    yield ".pred_class"


def reads_row_names(node: Node) -> bool:
    calls = [call for call in map(as_call, descendants(node)) if call is not None]
    targets = {id(call.operands[0]) for call in calls if call.name in ("<-", "=") and call.operands}
    return any(
        (call.name in _ROW_NAME_READERS and id(call.node) not in targets)
        or "rownames" in dict(call.arguments)
        for call in calls
    )

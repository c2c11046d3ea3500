"""Which values must be frames, to judge by what the program goes on to do with them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Flag, auto

from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.translator.calls import Call, as_call
from tidyval.translator.tree import (
    descendants,
    is_call,
    name_of,
    operands_of,
    operands_of_assignment,
    part_name,
)

_TAKES_FRAME = re.compile(
    r"initial_.*split|(v|group_v)fold_cv|bootstraps|mutate|filter|select|group_by|drop_na"
)
_TAKE_OTHER_DATA = {
    "confusionMatrix", "matrix", "sensitivity", "specificity", "precision", "recall", "F_meas",
    "boot", "array", "xgboost", "xgb.DMatrix", "xgb.train", "xgb.cv",
}  # fmt: skip
_MEASURE_TABLES = ("nrow", "ncol", "dim", "colnames")
# Resamples, searches and sets of workflows are tibbles only in R.
_OF_OBJECTS = re.compile(r"\..*|splits|id|inner_resamples|wflow_id|info|result|object")


class _Use(Flag):
    """A list has parts and a matrix has rows, but only a frame has both."""

    NONE = 0
    PARTS = auto()
    ROWS = auto()
    FRAME = PARTS | ROWS


def _given_as_data(call: Call) -> list[Node]:
    given = [node for key, node in call.arguments if key in ("data", "new_data", "newdata")]
    given = [] if call.name in _TAKE_OTHER_DATA else given
    return given + (call.operands[:1] if _TAKES_FRAME.fullmatch(call.name) else [])


def _rows_source(node: Node | None) -> Node | None:
    """The `x` of `x[i, j]`."""
    is_pair = isinstance(node, Apply) and sum(key is None for key, _ in node.arguments) == 3
    return next(iter(operands_of(node, "[")), None) if is_pair else None


def used_as_frames(statements: Sequence[Node]) -> set[str]:
    """The variables that the program anywhere passes as data, or takes such data's rows from."""
    found = set()
    for statement in reversed(statements):
        for call in filter(None, map(as_call, descendants(statement))):
            found |= {node.name for node in _given_as_data(call) if isinstance(node, Symbol)}
        target, value = operands_of_assignment(statement) or (None, None)
        if name_of(target) in found and isinstance(whole := _rows_source(value), Symbol):
            found.add(whole.name)
    return found


def _uses(statement: Node) -> Iterator[tuple[Node | None, _Use]]:
    """Those that are sure to happen. A branch may be there for another kind of value."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if not isinstance(node, Apply) or node.name in ("function", "~", "switch"):
            continue
        pending += node.operands[:1] if node.name in ("if", "&&", "||") else node.operands
        if (part := part_name(node)) and not _OF_OBJECTS.fullmatch(part):
            yield node.operands[0], _Use.PARTS
        yield _rows_source(node), _Use.ROWS
        if call := as_call(node):
            tables = _given_as_data(call)
            tables += call.operands[:1] if call.name in _MEASURE_TABLES else []
            is_predicted = call.name == "predict" and not any(dict(call.arguments[:2]))
            tables += call.operands[1:2] if is_predicted else []
            yield from ((table, _Use.ROWS) for table in tables)


def _replaced(statement: Node) -> set[str | None]:
    """The variables that are set as a whole, anywhere in it."""
    parts = descendants(statement, enter_functions=False)
    calls = [p for p in parts if isinstance(p, Apply) and is_call(p, "<-", "=", "<<-", "for")]
    loaded = operands_of(statement, "data")
    return {*(name_of(call.operands[0]) for call in calls if call.operands), *map(name_of, loaded)}


class SureFrames:
    """Each value's uses are followed until its variable is set again, or its block ends."""

    def __init__(self, statements: Sequence[Node]) -> None:
        # A node is kept, so that no other comes to have its id.
        self._found: dict[int, tuple[Node, set[str]]] = {}
        self._tables: set[int] = set()
        self.undefined = self._follow(statements)
        """The frames that the program reads before it sets them."""
        for node in (part for statement in statements for part in descendants(statement)):
            if isinstance(node, Apply) and node.name == "function" and node.operands:
                body = node.operands[-1]
                self._found[id(node)] = node, self._follow(operands_of(body, "{") or [body])
            elif parts := operands_of(node, "for", 3):
                self._follow(operands_of(parts[2], "{"))

    def of(self, node: Node) -> set[str]:
        """The frames among what a statement sets, or among what a function is given."""
        return self._found.get(id(node), (node, set()))[1]

    def is_table(self, assignment: Node) -> bool:
        """Whether what it sets is a frame or a matrix, and so no vector."""
        return id(assignment) in self._tables

    def _follow(self, statements: Sequence[Node]) -> set[str]:
        later: dict[str | None, _Use] = defaultdict(lambda: _Use.NONE)
        for statement in reversed(statements):
            target, value = operands_of_assignment(statement) or (None, None)
            ended = {name: later.pop(name, _Use.NONE) for name in _replaced(statement)}
            own, whole = name_of(target), _rows_source(value)
            if own and isinstance(value, Apply) and whole is not None:
                self._tables |= {id(statement)} if ended[own] else set()
                # One column that is written out may be a vector.
                is_one = isinstance(value.arguments[2].value, Constant)
                ended[own] |= _Use.NONE if is_one else _Use.ROWS
            frames = {name for name, use in ended.items() if name and use is _Use.FRAME}
            self._found[id(statement)] = statement, frames
            passed_on = [(whole or value, ended[own])] if own else []
            for node, use in (*_uses(statement), *passed_on):
                if isinstance(node, Symbol) and (node.name == own or node.name not in ended):
                    later[node.name] |= use
        return {name for name, use in later.items() if name and use is _Use.FRAME}

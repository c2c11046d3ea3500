"""The common part of data.table, as the dplyr that means the same."""

from dataclasses import replace

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import TABLE_QUERY, Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.graphics import made
from tidyval.translator.statements import Sink, lines_of, statement_rule
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    call_of,
    is_call,
    name_of,
    operand_of,
    operands_of,
)

_COLUMN_IF_ANY = "column if any"
_MAKING = {"data.table": "tibble", "as.data.table": "as_tibble", "rbindlist": "bind_rows"}


def _both(*names: str) -> list[str]:
    return [*names, *(f"data.table::{name}" for name in names)]


@rule(*_both(*_MAKING, "copy"))
def _table(t: Translator, call: Call) -> Code:
    if call.name == "copy":
        return t.raw(call.bind("x")["x"])
    kept = [a for a in call.arguments if a[0] not in ("fill", "use.names")]
    return t.raw(_called(_MAKING[call.name], call, kept))


def _called(name: str, like: Call, arguments: list[tuple[str | None, Node]]) -> Node:
    span = like.node.span
    return Apply(Symbol(name, span), tuple(Argument(*argument) for argument in arguments), span)


def _listed(node: Node | None) -> list[tuple[str | None, Node]]:
    call = as_call(node)
    return call.arguments if call is not None and call.name in (".", "list") else []


def _counting(node: Node) -> Node:
    """With dplyr's `n()` for `.N`."""
    if node == Symbol(".N"):
        return call_of("n", like=node)
    if not isinstance(node, Apply):
        return node
    return replace(
        node, arguments=tuple(Argument(k, v and _counting(v)) for k, v in node.arguments)
    )


def _query(t: Translator, call: Call) -> Node:
    options = {name: value for name, value in call.arguments if name}
    call.refuse_extra([a for a in options.items() if a[0] not in ("by", "keyby")])
    x, i, j, by = [*(v for k, v in call.node.arguments if not k), *[None] * 4][:4]
    if x is None:
        raise call.not_covered()
    by = by or options.get("by") or options.get("keyby")
    keys = [] if by is None else [node for _, node in _listed(by)] or operands_of(by, "c") or [by]
    grouping = {".by": made("c", call, *keys)} if keys else {}
    if changes := _changes(j):
        if i is not None and keys:
            raise Untranslatable("`:=` is covered with rows or with groups, not both")
        if i is not None:
            changes = [(k, _in_rows(call, x, str(k), i, v)) for k, v in changes]
        return _called("mutate", call, [(None, x), *changes, *grouping.items()])
    x = x if i is None else _rows(t, call, x, i)
    if j is None:
        return x
    if isinstance(j, Symbol) and j.name.startswith(".."):
        j = Symbol(j.name[2:], j.span)
    elif symbols(j):
        return _computed(call, x, j, keys)
    return Apply(
        Symbol("["),
        (
            Argument(None, x),
            Argument(None, None),
            Argument(None, j),
            Argument("with", Constant(False, "logical")),
        ),
        call.node.span,
    )


def _in_rows(call: Call, x: Node, name: str, rows: Node, value: Node) -> Node:
    """The column, which may be a new one, with a constant in some rows."""
    if symbols(value):
        raise Untranslatable("`:=` in some rows is covered only for a constant", value)
    old = made(_COLUMN_IF_ANY, call, x, Constant(name, "character"))
    return made("replace", call, old, rows, value)


@rule(_COLUMN_IF_ANY)
def _column_if_any(t: Translator, call: Call) -> Code:
    with t.masked(None):
        x, name = map(t.computed, call.bind("x name").given.values())
    return Code(f"{x}.get_column({name}, default=pl.Series([None] * len({x})))", Kind.SERIES)


def _changes(j: Node | None) -> list[tuple[str | None, Node]]:
    call = as_call(j)
    if call is None or call.name != ":=":
        return []
    if all(name for name, _ in call.arguments):
        return [(name, _counting(value)) for name, value in call.arguments]
    target, value = call.operands
    names = list(map(name_of, operands_of(target, "c") or [target]))
    values = [node for _, node in _listed(value)] or [value] * len(names)
    if None in names or (len(names) > 1 and not _listed(value) and symbols(value)):
        raise Untranslatable("`:=` is covered only for columns whose names are written out", j)
    return list(zip(names, map(_counting, values), strict=True))


def _rows(t: Translator, call: Call, x: Node, i: Node) -> Node:
    if is_call(i, "order"):
        keys = operands_of(i, "order")
        falling = (made("desc", call, k) if (k := operand_of(key, "-")) else key for key in keys)
        return made("arrange", call, x, *falling)
    if (
        any(t.variable(name) is None for name in symbols(i) if name not in ("T", "F"))
        and not is_call(i, "$")
        and "$" not in deparse(i)
    ):
        return made("filter", call, x, _counting(i))
    if is_call(i, "==", "!=", "<", ">", "<=", ">=", "&", "|"):
        i = made("which", call, i)
    return Apply(
        Symbol("["),
        (
            Argument(None, x),
            Argument(None, i),
            Argument(None, None),
            Argument("with", Constant(False, "logical")),
        ),
        call.node.span,
    )


def _computed(call: Call, x: Node, j: Node, keys: list[Node]) -> Node:
    if not (keys or _listed(j)):
        return made("nrow", call, x) if j == Symbol(".N") else made("with", call, x, j)
    named = [
        (name or ("N" if node == Symbol(".N") else name_of(node) or f"V{at}"), _counting(node))
        for at, (name, node) in enumerate(_listed(j) or [(None, j)], 1)
    ]
    if not keys and all(isinstance(node, Symbol) for _, node in named):
        return _called("transmute", call, [(None, x), *named])
    grouping = [(".by", made("c", call, *keys))] if keys else []
    found = _called("reframe", call, [(None, x), *named, *grouping])
    return made("arrange", call, found, *keys) if "keyby" in dict(call.arguments) else found


@rule(TABLE_QUERY)
def _queried(t: Translator, call: Call) -> Code:
    if any(is_call(node, ":=") for node in call.operands):
        raise Untranslatable("`:=` is covered only as a statement of its own")
    return t.raw(_query(t, call))


@statement_rule("[")
def _changed_in_place(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    if not any(is_call(part, ":=") for part in node.operands) or name_of(node.operands[0]) is None:
        return None
    change = _query(t, Call("[", None, node))
    return lines_of(t, call_of("<-", node.operands[0], change, like=node), sink)


@statement_rule("setDT", "setDF", "setnames", "setorder")
def _set_in_place(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    call = Call(str(node.name), None, node)
    x, *rest = call.operands or [node]
    if call.name == "setnames" and len(rest) == 2:
        places = made("match", call, rest[0], made("names", call, x))
        return lines_of(
            t, made("<-", call, made("[", call, made("names", call, x), places), rest[1]), sink
        )
    changed = {"setDT": "as.data.table", "setDF": "as.data.frame", "setnames": "setNames"}
    value = (
        _rows(t, call, x, made("order", call, *rest))
        if call.name == "setorder"
        else made(changed[call.name], call, x, *rest)
    )
    return lines_of(t, made("<-", call, x, value), sink) if isinstance(x, Symbol) else None

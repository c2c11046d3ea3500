"""Plain Python values and frames as R code. Text only ever becomes a string or a quoted name."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.r.wire import Wire, attribute, to_series, to_wire
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol

NULL = Constant(None, "NULL")
# R gives these names a meaning of their own, in backticks too.
_SPECIAL_NAME = re.compile(r"(\.\.\.|\.\.\d+|\.data|\.env|\.rows|\.name_repair)?", re.DOTALL)


class NoRFormError(ArgumentError):
    """Something that R cannot be told to do, such as to call a Python function."""


def apply(function: str, *operands: Node, **named: Node) -> Apply:
    """A call of a function, which may be written `package::name`."""
    return apply_to(function, [*((None, node) for node in operands), *named.items()])


def apply_to(function: str, arguments: Iterable[tuple[str | None, Node]]) -> Apply:
    package, _, name = function.rpartition("::")
    head: Node = Symbol(name)
    if package:
        head = Apply(Symbol("::"), (Argument(None, Symbol(package)), Argument(None, head)))
    return Apply(head, tuple(Argument(*argument) for argument in arguments))


def constant(value: bool | float | str) -> Constant:
    """A Python int is written as a person writes it in R: as a double."""
    if isinstance(value, str):
        return Constant(value, "character")
    return Constant(value, "logical") if isinstance(value, bool) else Constant(value, "double")


def is_special(name: str) -> bool:
    return _SPECIAL_NAME.fullmatch(name) is not None


def combine(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else apply("c", *items)


def named_items(function: str, items: Mapping[str, Node]) -> Node:
    """`list(a = 1)`, by way of `setNames` where a name could not stand before `=`."""
    if any(map(is_special, items)):
        names = apply("c", *map(constant, items))
        return apply("setNames", apply(function, *items.values()), names)
    return apply_to(function, items.items())


def literal(value: Any) -> Node:
    """A frame, a vector or a single value, with the types that the bridge gives it."""
    return _from_wire(to_wire(value, "value"))


def _from_wire(wire: Wire) -> Node:
    kind, data, attributes = wire
    classes = attribute(wire, "class")
    if kind == "NULL":
        return NULL
    if "data.frame" in classes:
        return _tibble(wire)
    if "factor" in classes:
        labels = _vector("character", to_series(wire).cast(pl.String))
        maker = "ordered" if "ordered" in classes else "factor"
        return apply(maker, labels, levels=_from_wire(attributes["levels"]))
    if classes == ["Date"] and to_series(wire).dt.year().is_between(1000, 9999).all():
        return apply("as.Date", _vector("character", to_series(wire).cast(pl.String)))
    bare: Node
    if kind == "list":
        bare = apply("list", *map(_from_wire, data))
    else:
        bare = _vector(kind, to_series((kind, data, {})))
    if not attributes:
        return bare
    return apply("structure", bare, **{name: _from_wire(a) for name, a in attributes.items()})


def _tibble(wire: Wire) -> Node:
    columns = dict(zip(attribute(wire, "names"), map(_from_wire, wire[1]), strict=True))
    if not columns:
        return apply(
            "tibble::tibble", **{".rows": constant(-sum(attribute(wire, "row.names")[1:]))}
        )
    if any(map(is_special, columns)):
        return apply("tibble::new_tibble", named_items("list", columns))
    return apply_to("tibble::tibble", columns.items())


def _vector(kind: Any, values: pl.Series) -> Node:
    if values.is_empty():
        return apply(kind)
    typed_na = values.null_count() == len(values)
    missing = Constant(None, kind if typed_na else "logical")
    return combine([missing if value is None else Constant(value, kind) for value in values])

"""R code that is evaluated among a frame's columns."""

from collections.abc import Sequence

from tidyval.rlang.syntax.nodes import Node
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.code import (
    EXPRESSIONS,
    SCALARS,
    Code,
    HeldName,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
)
from tidyval.translator.translator import Mask, Translator

ROWWISE = HeldName("pl.int_range(pl.len())")
"""The last of the groups of `rowwise`, in which each row is one."""


def named_groups(groups: Sequence[str]) -> tuple[str, ...]:
    return tuple(key for key in groups if key != ROWWISE)


def are_held(groups: Sequence[str]) -> bool:
    """Whether some are in a list that only the run knows."""
    return any(isinstance(key, HeldName) and key.startswith("*") for key in groups)


def without_last(groups: tuple[str, ...]) -> tuple[str, ...]:
    """The groups that a summary leaves."""
    return (*groups[:-1], HeldName(f"{groups[-1]}[:-1]")) if are_held(groups[-1:]) else groups[:-1]


def as_expression(code: Code) -> str:
    """The value as polars takes it among columns, where a string would name one."""
    if code.kind in SCALARS:
        if code.text == "math.nan":
            return "pl.lit(None)"
        return f"pl.lit({code})" if code.is_present else f"rbase.expression({code})"
    if code.kind not in EXPRESSIONS:
        raise NeedsData
    return code.text


def lazy(
    t: Translator, node: Node, groups: Sequence[str], made: dict[str, Code] | None = None
) -> Code | None:
    """The node as a polars expression, or None if it needs the frame itself."""
    mask = Mask(None, len(t.scopes), made=made or {})
    try:
        with t.masked(mask):
            code = t.raw(node)
            text = as_expression(code)
    except NeedsData:
        return None
    except Untranslatable:
        # Row by row, a column may hold a model, which no expression takes.
        if ROWWISE not in groups:
            raise
        return None
    if code.kind in SCALARS and groups and "(" in code.text:
        # It may draw random numbers, and R would call it again for each group.
        return None
    if mask.spans_rows and are_held(groups):
        return None
    if mask.spans_rows and groups:
        return Code(f"{text}.over({as_arguments(map(repr, groups))})", Kind.COLUMN)
    return code.written(text) if code.kind in EXPRESSIONS else Code(text, Kind.SUMMARY)


def eager(t: Translator, node: Node, frame: str, groups: tuple[str, ...] = ()) -> Code:
    """The node computed from the columns of the frame that a variable holds."""
    with t.masked(group_mask(t, frame, groups, [node])):
        return t.computed(node)


def group_mask(t: Translator, frame: str, groups: tuple[str, ...], nodes: Sequence[Node]) -> Mask:
    """Row by row, a column of objects gives the object itself."""
    names = (name for node in nodes for name in symbols(node)) if ROWWISE in groups else ()
    columns = (name for name in names if t.variable(name) is None and name not in ("T", "F", "pi"))
    cells = {name: Code(f"rbase.cell({frame}, {name!r})") for name in columns if name != "."}
    return Mask(frame, len(t.scopes), named_groups(groups), cells)


def rows_variable(t: Translator) -> str:
    """The name for a frame, or a group's rows, inside a lambda."""
    return t.names.of(".d")


def of_rows(t: Translator, node: Node, groups: tuple[str, ...]) -> str:
    """The node as a function of a frame."""
    rows = rows_variable(t)
    return f"(lambda {rows}: {eager(t, node, rows, groups)})"


def helper_step(
    frame: Code,
    helper: str,
    positional: Sequence[object],
    named: dict[str, object] | None = None,
    groups: Sequence[str] = (),
) -> Code:
    """A run-time verb on the frame, as the next step of its chain."""
    options = ({"_by": list(groups)} if groups else {}) | (named or {})
    if frame.text.isidentifier():
        return frame.written(f"rbase.{helper}({as_arguments([frame, *positional], options)})")
    return frame.written(f"{frame}.pipe({as_arguments([f'rbase.{helper}', *positional], options)})")

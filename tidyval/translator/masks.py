"""R code that is evaluated among a frame's columns."""

from collections.abc import Sequence

from tidyval.rlang.syntax.nodes import Node
from tidyval.translator.code import EXPRESSIONS, SCALARS, Code, Kind, NeedsData, as_arguments
from tidyval.translator.translator import Mask, Translator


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
    if code.kind in SCALARS and groups and "(" in code.text:
        # It may draw random numbers, and R would call it again for each group.
        return None
    if mask.spans_rows and groups:
        return Code(f"{text}.over({as_arguments(map(repr, groups))})", Kind.COLUMN)
    return code.written(text) if code.kind in EXPRESSIONS else Code(text, Kind.SUMMARY)


def eager(t: Translator, node: Node, frame: str, groups: tuple[str, ...] = ()) -> Code:
    """The node computed from the columns of the frame that a variable holds."""
    with t.masked(Mask(frame, len(t.scopes), groups)):
        return t.computed(node)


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

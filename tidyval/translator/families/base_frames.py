"""Base R's calls that make frames, join them, and evaluate code among their columns."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    as_dict,
    stored,
    ungrouped,
)
from tidyval.translator.families.dplyr import filtered, selected
from tidyval.translator.families.tibble import converted_to_frame, frame_of_columns
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.masks import rows_variable
from tidyval.translator.translator import Mask, Translator
from tidyval.translator.tree import (
    call_of,
    descendants,
    flag_of,
    is_call,
    string_of,
)


@rule("expand.grid")
def _expand_grid(t: Translator, call: Call) -> Code:
    """Vectors with no name are numbered."""
    given = call.bind("... stringsAsFactors? KEEP.OUT.ATTRS?")
    if len(given.dots) == 1 and not given.dots[0][0]:
        listed = t.computed(given.dots[0][1])
        return Code(f"rbase.expand_dot_grid(**{listed})", Kind.FRAME)
    columns = [(name or f"Var{at}", node) for at, (name, node) in enumerate(given.dots, 1)]
    if len(columns) == 1 and (only := _numbers(t, columns[0][1])) is not None:
        return Code(f"pl.DataFrame({as_dict({columns[0][0]: only})})", Kind.FRAME)
    grid = library_call(t, call.changed(columns))
    if flag_of(given.get("stringsAsFactors")) is False:
        return grid.written(f"{grid}.cast({{pl.selectors.enum(): pl.String}})")
    return grid


def _numbers(t: Translator, node: Node) -> Code | None:
    """A vector that is written with nothing but numbers."""
    has_text = any(string_of(part) is not None for part in descendants(node))
    is_listing = is_call(node, "c", ":", "seq") and not (has_text or symbols(node))
    code = t.raw(node) if is_listing else Code("")
    code = code if code.kind is Kind.RANGE else stored(code)
    return code if code.kind in (Kind.RANGE, Kind.SERIES) else None


def _titled(name: str | None, node: Node) -> Node:
    """`cbind` names a vector's column after its argument, or else after its variable."""
    title = name or (node.name if isinstance(node, Symbol) else None)
    return (
        call_of("titled", node, Constant(title, "character", node.span), like=node)
        if title
        else node
    )


@rule("rbind")
def _end_to_end(t: Translator, call: Call) -> Code:
    """Names become the rows' names, which only a matrix keeps."""
    names = [name for name, _ in call.arguments if name]
    rows = library_call(t, call.changed([(None, node) for node in call.operands]))
    if names and len(names) < len(call.operands):
        raise Untranslatable("rbind() is covered only if each part has a name, or none has")
    return Code(f"rbase.with_rownames({rows}, {names})") if names else rows


@rule("cbind")
def _side_by_side(t: Translator, call: Call) -> Code:
    """Python's keywords come last, so an earlier named column becomes a frame to keep its place."""
    last = max((at for at, (name, _) in enumerate(call.arguments) if not name), default=0)
    titled = [(None, _titled(*argument)) for argument in call.arguments[: last + 1]]
    return library_call(t, call.changed([*titled, *call.arguments[last + 1 :]]))


@rule("data.frame")
def _data_frame(t: Translator, call: Call) -> Code:
    arguments = [a for a in call.arguments if a != ("row.names", Constant(None, "NULL"))]
    if flag_of(dict(arguments).get("check.names")) is False:
        kept = [a for a in arguments if a[0] != "check.names"]
        if not any(set(symbols(node)) & {key for key, _ in kept} for _, node in kept):
            return frame_of_columns(t, call.changed(kept, "tibble"))
    if flag_of(dict(arguments).get("stringsAsFactors")):
        frame = _data_frame(t, call.changed([a for a in arguments if a[0] != "stringsAsFactors"]))
        return frame.written(f"rbase.strings_as_factors({frame})")
    return frame_of_columns(t, call.changed(arguments))


@rule("as.data.frame")
def _as_data_frame(t: Translator, call: Call) -> Code:
    return converted_to_frame(t, call)


@rule("subset")
def _subset(t: Translator, call: Call) -> Code:
    given = call.bind("x subset? select? drop?")
    frame = t.frame(given["x"])
    if "subset" in given.given:
        frame = filtered(t, frame, [given["subset"]], ())
    frame = selected(t, frame, [given["select"]]) if "select" in given.given else frame
    if "drop" not in given.given or flag_of(given["drop"]) is False:
        return frame
    return Code(f"rbase.drop({frame})")


@rule("with")
def _with(t: Translator, call: Call) -> Code:
    given = call.bind("data expr")
    frame = t.frame(given["data"])
    rows = frame.text if frame.text.isidentifier() else rows_variable(t)
    with t.masked(Mask(rows, len(t.scopes))):
        code = t.raw(given["expr"])
    code = replace(code, inner=None) if code.kind is Kind.NOTHING else ungrouped(stored(code))
    return code if rows == frame.text else code.written(f"{frame}.pipe(lambda {rows}: {code})")

"""Attached frames, classes and conditions."""

from tidyval.rbase.classes import MODEL_CLASSES
from tidyval.rlang.syntax.deparse import deparse
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    NOTHING,
    Code,
    Kind,
    Untranslatable,
    as_arguments,
)
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.survey import check_classes
from tidyval.translator.translator import ATTACHED, Translator
from tidyval.translator.tree import (
    operands_of,
    string_of,
)

_CLASSES = {
    "data.frame", "factor", "matrix", "character", "numeric", "logical", "list", "function", "Date",
    "POSIXct", "ordered", "table", "try-error", "error", "simpleError", "formula",
}  # fmt: skip


@rule("attach")
def _attach(t: Translator, call: Call) -> Code:
    """As in R, later changes to the frame do not reach the attached columns."""
    frame = t.frame(call.bind("what warn.conflicts?")["what"])
    if len(t.scopes) > 1:
        raise Untranslatable("attach() is not covered inside a function")
    earlier = t.variable(ATTACHED)
    columns = f"{frame}.to_dict()" if earlier is None else f"{earlier} | {frame}.to_dict()"
    t.hoisted.append(f"{t.define(ATTACHED, Code(''))} = {columns}")
    return NOTHING


@rule("detach")
def _detach(t: Translator, call: Call) -> Code:
    """A frame's columns stay in reach, unless a frame that was attached earlier would hide them."""
    is_package = any("package:" in deparse(node) for node in call.operands)
    if not is_package and t.attach_count > 1:
        raise Untranslatable("detach() is not covered where several frames are attached")
    return NOTHING


@rule("conditionMessage")
def _message_of(t: Translator, call: Call) -> Code:
    return Code(f"str({t.computed(call.bind('c')['c'])})", Kind.STRING)


@rule("I")
def _as_it_is(t: Translator, call: Call) -> Code:
    code = t.raw(call.bind("x")["x"])
    if code.kind in (Kind.UNKNOWN, Kind.FRAME, Kind.LIST):
        raise Untranslatable("I() is covered only for a vector")
    return code


@rule("inherits", "is")
def _inherits(t: Translator, call: Call) -> Code:
    """Only the classes that a value has alike in both languages can be asked for."""
    given = call.bind("x what")
    names = list(map(string_of, operands_of(given["what"], "c") or [given["what"]]))
    if "data.frame" in names:
        # A tibble is one.
        names = [name for name in names if name not in ("tbl", "tbl_df", "data.table")]
    if not all(
        name in _CLASSES or name in MODEL_CLASSES or name in t.own_classes for name in names
    ):
        raise Untranslatable(f"{call.name}() is covered only for the usual classes and your own")
    x = t.computed(given["x"])
    if call.name == "is" and names == ["numeric"]:
        return Code(f"rbase.is_numeric({x})", Kind.FLAG)
    return Code(f"rbase.inherits({x}, {names[0] if len(names) == 1 else names!r})", Kind.FLAG)


@rule("structure")
def _structure(t: Translator, call: Call) -> Code:
    given = call.bind(".Data ...")
    check_classes(t)
    named = {str(name): t.computed(node) for name, node in given.dots}
    return Code(f"rbase.structure({as_arguments([t.computed(given['.Data'])], named)})")


@rule("class")
def _class(t: Translator, call: Call) -> Code:
    x = t.raw(call.bind("x")["x"])
    is_object = x.kind is Kind.OBJECT and x.cls is not Exception
    return Code(f"type({x}).__name__", Kind.STRING) if is_object else library_call(t, call, x)

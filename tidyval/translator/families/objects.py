"""Attached frames, classes and conditions."""

from tidyval.rlang.syntax.deparse import deparse
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable
from tidyval.translator.translator import ATTACHED, Translator
from tidyval.translator.tree import call_of, operand_of, string_of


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
    given = call.bind("x what")
    tests = {"data.frame": "is.data.frame", "factor": "is.factor", "matrix": "is.matrix"}
    tests["character"] = "is.character"
    test = tests.get(string_of(given["what"]) or "")
    if test is None or operand_of(given["x"], "~"):
        raise Untranslatable(f"{call.name}() is covered only for {', '.join(tests)}")
    return t.raw(call_of(test, given["x"], like=call.node))

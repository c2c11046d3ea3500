"""Calls of lubridate, plyr, reshape2 and tidytext whose R form differs from their helper's."""

from dataclasses import replace

from tidyval.parsnip.spec import ModelSpec
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import summands
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.base import shown
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import name_of, operands_of, unbracketed

_PERIODS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
_OF_EACH_GROUP = ("summarise", "summarize", "mutate", "transform")


def moved_by_period(call: Call) -> Node | None:
    """`x + months(2)` and the like, as one call. None for other arithmetic."""
    sign = call.name.strip("%m")
    period = as_call(unbracketed(call.operands[-1])) if len(call.operands) == 2 else None
    if sign not in ("+", "-") or period is None or period.name not in _PERIODS:
        return None
    count = period.bind("x")["x"]
    count = count if sign == "+" else made("-", call, count)
    roll = None if sign == call.name else Constant(True, "logical")
    unit = Constant(period.name, "character")
    return made("add_period", call, call.operands[0], count, unit, roll=roll)


@rule("%m+%", "%m-%")
def _rolling(t: Translator, call: Call) -> Code:
    if (moved := moved_by_period(call)) is None:
        raise Untranslatable(f"`{call.name}` is covered only before a call such as months(1)")
    return t.raw(moved)


@rule("time_length")
def _time_length(t: Translator, call: Call) -> Code:
    given = call.bind("x unit?")
    span = as_call(unbracketed(given["x"]))
    if span is None or span.name not in ("interval", "%--%"):
        return library_call(t, call)
    ends = span.bind("start end")
    return t.raw(made("time_between", call, ends["start"], ends["end"], unit=given.get("unit")))


@rule("date")
def _day_of(t: Translator, call: Call) -> Code:
    """With no argument, this is base R's, which tells the time."""
    return t.raw(made("as_date" if call.operands else "Sys.time", call, *call.operands))


def _quoted(node: Node, like: Call) -> Node:
    """The names in `.(a, b)`, in `~ a + b` or in `a + b`, as strings."""
    call = as_call(node)
    terms = (
        call.operands
        if call and call.name == "."
        else summands((operands_of(node, "~") or [node])[-1])
    )
    names = list(map(name_of, terms))
    if None in names or {".", "..."} & {*names}:
        raise Untranslatable(f"{like.name}() is covered only with columns given by name", node)
    return made("c", like, *(Constant(name, "character") for name in names))


@rule("ddply")
def _ddply(t: Translator, call: Call) -> Code:
    given = call.bind(".data .variables .fun ...")
    keys, function = given[".variables"], given[".fun"]
    keys = _quoted(keys, call) if (inner := as_call(keys)) and inner.name in (".", "~") else keys
    if name_of(function) in _OF_EACH_GROUP:
        arguments = (Argument(None, Symbol(".x")), *(Argument(*a) for a in given.dots))
        function, given = (
            made("~", call, Apply(function, arguments, call.node.span)),
            call.changed([]).bind("..."),
        )
    return library_call(
        t,
        call.changed(
            [(None, call.bind(".data ...")[".data"]), (None, keys), (None, function), *given.dots]
        ),
    )


@rule("dcast")
def _dcast(t: Translator, call: Call) -> Code:
    given = call.bind("data formula ...")
    sides = operands_of(given["formula"], "~", 2)
    if not sides:
        raise Untranslatable("dcast() is covered only with its formula written out")
    keys = [(None, _quoted(side, call)) for side in sides]
    return library_call(t, call.changed([(None, given["data"]), *keys, *given.dots]))


@rule("unnest_tokens")
def _tokens(t: Translator, call: Call) -> Code:
    """The new column's name may be bare."""
    output = call.bind("tbl output ...")["output"]
    title = Constant(name_of(output), "character", output.span)
    return library_call(
        t, call.changed([(k, title if v is output else v) for k, v in call.arguments])
    )


@rule("translate")
def _translate(t: Translator, call: Call) -> Code:
    """R prints the engine's call, and gives a model that can still be fitted."""
    code = library_call(t, call)
    return replace(shown(t, code), inner=Code(f"{code}.spec", Kind.OBJECT, ModelSpec))

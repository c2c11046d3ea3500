"""Assignment, as a statement and in the midst of an expression."""

from contextlib import nullcontext
from dataclasses import replace

from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import RULES, Call, rule
from tidyval.translator.code import (
    AS_IN_R,
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_list,
)
from tidyval.translator.data_tables import is_data_table
from tidyval.translator.definitions import definition
from tidyval.translator.families.predictions import is_by_row
from tidyval.translator.families.replacing import replaced
from tidyval.translator.statements import (
    Assigning,
    Sink,
    assigned,
    dropping,
    held_form,
    lines_of,
    statement_rule,
)
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import (
    ASSIGNMENTS,
    assigned_names,
    call_of,
    is_call,
    kept_as_frame,
    name_of,
    operands_of,
    operands_of_assignment,
    qualified,
)

_WRAPPERS = ("system.time", "suppressWarnings", "suppressMessages", "invisible", "(")
_IN_RS_FORM = (AS_IN_R, "rbase.as_predicted")


@statement_rule(*ASSIGNMENTS)
def _assignment(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    if len(node.operands) != 2:
        return None
    target, source = node.operands
    name = name_of(target)
    if inner := operands_of_assignment(source):
        return _chained(t, node, inner)
    if name is None:
        if _is_block(source):
            held = Symbol(".value", source.span)
            lines = lines_of(t, call_of("<-", held, source, like=node), sink)
            return lines + lines_of(t, call_of("<-", target, held, like=node), sink)
        name, code = replaced(t, target, t.value(source), is_whole=is_by_row(t, source))
        return assigned(t, name, code, is_tibble(t, Symbol(name)))
    owner, original = map(name_of, qualified(source) or (None, None))
    if (
        original == name
        and library.covers(owner, name)
        and (name in RULES or library.find(name, owner, ()))
    ):
        # As in `select <- dplyr::select`, which only settles a clash between packages.
        return []
    if isinstance(source, Apply) and source.name == "function":
        t.define(name, Code("", Kind.FUNCTION))
        lines, function = definition(t, t.names.of(name), source)
        t.define(name, function)
        return lines
    if isinstance(source, Apply) and source.name in ("par", "options"):
        # The old settings are kept only to be set again.
        is_set = source.name == "par" or all(key for key, _ in source.arguments)
        if is_set:
            return lines_of(t, source, dropping(t)) + assigned(t, name, Code("None", Kind.NULL))
    is_frame = name in t.sure_frames.of(node)
    if name in t.frames or t.sure_frames.is_table(node):
        source = kept_as_frame(source, is_sure=True)
    if _is_block(source):
        return lines_of(t, source, Assigning(t, name))
    code, is_table = t.raw(source), is_data_table(t, source)
    # These helpers may hold as a matrix or a dict what is a frame in R.
    if is_frame and code.kind is Kind.UNKNOWN and not code.text.startswith(_IN_RS_FORM):
        code = replace(code, kind=Kind.FRAME)
    code = code if code.data_table == is_table else replace(code, data_table=is_table)
    return assigned(t, name, code, is_table or is_tibble(t, source))


def _is_block(node: Node) -> bool:
    """Whether the value needs lines of its own."""
    if is_call(node, "{", "tryCatch", "try") or len(operands_of(node, "if")) == 3:
        return True
    if isinstance(node, Apply) and node.name == "switch":
        return any(is_call(part, "{", "stop") for part in node.operands) and _has_default(node)
    return is_call(node, *_WRAPPERS) and bool(assigned_names(node))


def _has_default(switch: Apply) -> bool:
    return any(name for name, _ in switch.arguments[1:]) and switch.arguments[-1].name is None


def _chained(t: Translator, node: Apply, inner: list[Node]) -> list[str]:
    """`a <- b <- value`, from the right."""
    (target, source), (first, value) = node.operands, inner
    before: list[str] = []
    while more := operands_of_assignment(value):
        if name_of(first) is not None:
            break
        value = more[1]
    if name_of(first) is not None:
        value = first
    elif not isinstance(value, Constant | Symbol):
        if value is not inner[1]:
            raise Untranslatable("a chain of assignments is covered only for two parts", node)
        value = Symbol(".value", source.span)
        before = lines_of(t, call_of("<-", value, inner[1], like=node), dropping(t))
        source = call_of("<-", first, value, like=source)
    outer = call_of(str(node.name), target, value, like=node)
    return before + lines_of(t, source, dropping(t)) + lines_of(t, outer, dropping(t))


@statement_rule("(", "print")
def _shown_assignment(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    sides = operands_of_assignment(node.operands[0]) if len(node.operands) == 1 else []
    if not sides:
        return None
    value = sides[0] if node.name == "(" else call_of("print", sides[0], like=node)
    return lines_of(t, node.operands[0], sink) + sink(t.raw(value))


@rule(*ASSIGNMENTS)
def _in_expression(t: Translator, call: Call) -> Code:
    """As in `plot(tree <- hclust(d))`."""
    target, source = call.bind("target value").given.values()
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    scope, name, code = t.scopes[-1], name_of(target), t.value(source)
    if name is None:
        name, code = replaced(t, target, code)
    if scope.kind != "lambda" and t.mask is None:
        code = held_form(t, name, code)
        return code.written(f"({t.define(name, code)} := {code})")
    if call.name == "<<-" or not scope.is_block:
        raise Untranslatable("an assignment is not covered inside this call's argument")
    own = scope.variables[name] = code.written(t.names.fresh(t.names.of(name)))
    return own.written(f"({own} := {code})")


@rule("{")
def _several(t: Translator, call: Call) -> Code:
    """A block among a call's arguments runs from the left, and gives its last value."""
    if len(call.operands) == 1 and operands_of(call.operands[0], "{"):
        raise Untranslatable("`{{ }}` is covered only around an argument of the function")
    if len(call.operands) < 2:
        return t.raw(call.operands[0]) if call.operands else Code("None", Kind.NULL)
    if t.mask is not None and t.mask.frame is None:
        raise NeedsData
    is_apart = t.scopes[-1].kind == "lambda" or t.mask is not None
    with t.scoped(Scope("lambda", is_block=True)) if is_apart else nullcontext():
        earlier = [t.raw(part).text for part in call.operands[:-1]]
        last = t.value(call.operands[-1])
    return last.written(f"{as_list([*filter(None, earlier), last])}[-1]")

"""Questions about R's syntax tree, and the rewriting of pipes as calls."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import cast

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.translator.code import Untranslatable

MAX_DEPTH = 60
_KNITR_SETTING = re.compile(
    r"(knitr::)?(opts_(chunk|knit|hooks|template)|knit_(hooks|engines|theme))\$set"
)
ASSIGNMENTS = ("<-", "=", "<<-")
_SETTING = {*ASSIGNMENTS, "for", "%<>%", "->", "->>", "function", "["}
_SETTING |= {"setDT", "setDF", "setnames", "setorder"}
_ARITHMETIC = ("+", "-", "*", "/", "^", "%%", "%/%")
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_OPERANDS = {"if": [2, 3], "!": [1]} | {
    name: [2] for name in (":", "::", ":::", "%in%", "&&", "||")
}


def is_call(node: Node | None, *names: str) -> bool:
    return isinstance(node, Apply) and node.name in names


def operands_of(node: Node | None, name: str, count: int | None = None) -> list[Node]:
    """The operands if the node is this call, with this many of them; otherwise none."""
    if type(node) is not Apply or node.name != name:
        return []
    operands = node.operands
    return operands if count is None or count == len(operands) else []


def operand_of(node: Node | None, name: str) -> Node | None:
    """The operand, if the node is this call with exactly one."""
    return next(iter(operands_of(node, name, 1)), None)


def qualified(node: Node | None) -> list[Node]:
    """The package and the name of `package::name`, with two colons or three."""
    return operands_of(node, "::", 2) or operands_of(node, ":::", 2)


def call_of(name: str, *operands: Node, like: Node) -> Apply:
    arguments = tuple(Argument(None, operand) for operand in operands)
    return Apply(Symbol(name, like.span), arguments, like.span)


def unbracketed(node: Node) -> Node:
    while inner := operands_of(node, "(", 1) or operands_of(node, "{", 1):
        node = inner[0]
    return node


def string_of(node: Node | None) -> str | None:
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def name_of(node: Node | None) -> str | None:
    """A name, bare or in quotes."""
    return node.name if isinstance(node, Symbol) else string_of(node)


def number_of(node: Node | None) -> float | None:
    if inner := operands_of(node, "-", 1):
        positive = number_of(inner[0])
        return None if positive is None else -positive
    if isinstance(node, Constant) and node.type in ("double", "integer"):
        return node.value if isinstance(node.value, int | float) else None
    return None


def flag_of(node: Node | None) -> bool | None:
    if isinstance(node, Constant) and isinstance(node.value, bool):
        return node.value
    return {"T": True, "F": False}.get(node.name) if isinstance(node, Symbol) else None


def descendants(node: Node, *, enter_functions: bool = True) -> Iterator[Node]:
    """The node and all that is in it, in the order of the source."""
    if not isinstance(node, Apply):
        return iter((node,))
    # A statement is asked a dozen questions, and walked once.
    held = vars(node).get("_descendants")
    if held is None:
        held = vars(node)["_descendants"] = _below(node, enter_functions=True)
    has_function = not enter_functions and any(
        type(part) is Symbol and part.name == "function" for part in held
    )
    return chain((node,), _below(node, enter_functions=False) if has_function else held)


def _below(node: Apply, *, enter_functions: bool) -> list[Node]:
    found: list[Node] = []
    pending: list[Node] = [node]
    while pending:
        found.append(item := pending.pop())
        if type(item) is Apply and (enter_functions or item.name != "function"):
            pending += [value for _, value in item.arguments[::-1] if value is not None]
            pending.append(item.function)
    return found[1:]


def is_injecting(node: Node) -> bool:
    """Whether there is a `!!` in it."""
    return any(is_call(operand_of(part, "!"), "!") for part in descendants(node))


def assigned_names(node: Node, *, enter_functions: bool = False) -> list[str]:
    """The variable that each assignment or loop sets, and parameters if functions are entered."""
    found: list[str | None] = []
    for item in descendants(node, enter_functions=enter_functions):
        if type(item) is not Apply or item.name not in _SETTING or not item.operands:
            continue
        if item.name == "[":
            # data.table's `:=` changes the table in place.
            found += [name_of(item.operands[0]) for part in item.operands if is_call(part, ":=")]
        elif item.name != "function":
            found.append(target_name(item))
        elif enter_functions:
            found += [argument.name for argument in item.arguments]
    return [name for name in found if name]


def target_name(node: Apply) -> str | None:
    """The variable that an assignment or a loop sets, as a whole or in part."""
    target = node.operands[-1 if node.name in ("->", "->>") else 0]
    while isinstance(target, Apply) and target.operands:
        target = target.operands[0]
    return name_of(target)


def names_set_by(node: Node, *operators: str, enter_functions: bool = False) -> set[str]:
    """The variables that these kinds of assignment set."""
    parts = descendants(node, enter_functions=enter_functions)
    found = (p for p in parts if isinstance(p, Apply) and p.name in operators and p.operands)
    return set(filter(None, map(target_name, found)))


def operands_of_assignment(node: Node | None) -> list[Node]:
    """The target and the value."""
    is_one = isinstance(node, Apply) and node.name in ASSIGNMENTS and len(node.operands) == 2
    return node.operands if isinstance(node, Apply) and is_one else []


def without_pipes(node: Node, depth: int = 0) -> Node:
    """Pipes as plain calls and `->` as `<-`. A pipe stays only where `.` is used inside."""
    if not isinstance(node, Apply) or operands_of(node, "~", 2):
        return node
    if (held := vars(node).get("_without_pipes")) is None:
        held = vars(node)["_without_pipes"] = _rewritten(node, depth)
    return held


def _rewritten(node: Apply, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise Untranslatable(f"it is more than {MAX_DEPTH} calls deep; split it up", node)
    if _is_malformed(node):
        raise Untranslatable(f"`{node.name}` is not covered as an ordinary call", node)
    if node.name in _ARITHMETIC and _injected_operation(
        node.operands[-1] if node.operands else None
    ):
        raise Untranslatable("`!!` is not covered in the midst of arithmetic; bracket it", node)
    if node.name == "%>%" and (steps := _as_function_of_dot(node)):
        return without_pipes(steps, depth)
    node = _injecting_first(node)
    arguments = tuple(
        Argument(name, value and without_pipes(value, depth + 1)) for name, value in node.arguments
    )
    node = Apply(without_pipes(node.function, depth + 1), arguments, node.span)
    if node.name == "assign" and (plain := _as_assignment(node)):
        return plain
    if len(node.operands) != 2:
        return node
    left, right = node.operands
    match node.name:
        case "->" | "->>":
            return call_of("<-" if node.name == "->" else "<<-", right, left, like=node)
        case "|>":
            return _piped(node, "_")
        case "%>%":
            return _piped(node, ".")
        case "%<>%":
            return call_of("<-", left, _piped(node, "."), like=node)
    return node


def _as_function_of_dot(pipe: Apply) -> Node | None:
    """magrittr makes a function of a pipeline that starts with `.`."""
    stages, first = [], cast(Node, pipe)
    while parts := operands_of(first, "%>%", 2):
        first, stage = parts
        stages.append(stage)
    if first != Symbol("."):
        return None
    body: Node = Symbol(".value", first.span)
    for stage in reversed(stages):
        body = call_of("%>%", body, stage, like=pipe)
    return Apply(
        Symbol("function", pipe.span), (Argument(".value", None), Argument(None, body)), pipe.span
    )


def _as_assignment(call: Apply) -> Node | None:
    """`assign("x", value)` as `x <- value`."""
    is_plain = [a.name for a in call.arguments] == [None] * 2 and len(call.operands) == 2
    name = string_of(call.operands[0]) if is_plain else None
    target = name and Symbol(name, call.operands[0].span)
    return call_of("<-", target, call.operands[1], like=call) if target else None


def _injected_operation(node: Node | None) -> Apply | None:
    """The `x > 1` of `!!x > 1`, which R's parser puts inside the two negations."""
    inner = operand_of(operand_of(node, "!"), "!")
    is_operation = isinstance(inner, Apply) and len(inner.operands) == 2
    is_infix = is_operation and is_call(inner, *_ARITHMETIC, *_COMPARISONS, "%in%", ":")
    return inner if isinstance(inner, Apply) and is_infix else None


def _injecting_first(node: Apply) -> Apply:
    """rlang's `!!` takes only the first operand."""
    if (operation := _injected_operation(node)) is None:
        return node
    left, right = operation.operands
    first = call_of("!", call_of("!", left, like=left), like=left)
    return call_of(str(operation.name), first, right, like=node)


def _is_malformed(node: Apply) -> bool:
    """Syntax can be called like any function, in backticks, with any arguments."""
    if node.name == "function":
        names = [argument.name for argument in node.arguments]
        has_body = names[-1:] == [None] and node.arguments[-1].value is not None
        return not has_body or len(set(names)) < len(names)
    counts = _OPERANDS.get(node.name or "")
    return counts is not None and len(node.operands) not in counts


def _piped(pipe: Apply, placeholder: str) -> Node:
    value, stage = pipe.operands
    if (parts := operands_of(value, "<-", 2)) and value.span.start == pipe.span.start:
        # `x %<>% f() %>% g()` assigns the result of the whole chain.
        rest = _piped(call_of("%>%", parts[1], stage, like=pipe), placeholder)
        return call_of("<-", parts[0], rest, like=pipe)
    dot = Symbol(placeholder)
    if not isinstance(stage, Apply) or stage.name in ("::", "("):
        stage = Apply(stage, (), stage.span)
    given = [argument.value for argument in stage.arguments]
    first = () if dot in given or stage.name in ("{", "$", "[", "[[") else (Argument(None, dot),)
    stage = Apply(stage.function, (*first, *stage.arguments), pipe.span)
    if dot in stage.operands and _uses(stage, dot) == 1:
        filled = (Argument(name, value if part == dot else part) for name, part in stage.arguments)
        return Apply(stage.function, tuple(filled), pipe.span)
    return call_of("%>%", value, dot, stage, like=pipe)


def _uses(node: Node, dot: Symbol) -> int:
    """In a formula and in a further pipe's stage, the placeholder means something else."""
    if not isinstance(node, Apply) or node.name == "~":
        return int(node == dot)
    parts = node.operands[:1] if node.name == "%>%" else node.operands
    return sum(_uses(part, dot) for part in parts)


def kept_as_frame(node: Node, *, is_sure: bool = False) -> Node:
    """Where a frame is wanted, `x[, -1]` stays one, whichever class it has in R.

    Where it `is_sure` to be one, so do any columns but a single one that is written out.
    """
    if not (isinstance(node, Apply) and node.name == "[" and len(node.arguments) == 3):
        return node
    columns = node.arguments[2].value
    is_computed = is_sure and columns is not None and not isinstance(columns, Constant)
    if operand_of(columns, "-") is None and not is_computed:
        return node
    return replace(node, arguments=(*node.arguments, Argument("drop", Constant(False, "logical"))))


def switch_as_if(node: Apply) -> Node:
    """`switch` as a chain of `if` and `else`. Cases with no names are chosen by their number."""
    (_, subject), *cases = node.arguments or [Argument(None, None)]
    is_numbered = not any(name for name, _ in cases)
    default = cases.pop().value if not is_numbered and cases[-1].name is None else None
    if subject is None or not cases or not (is_numbered or all(name for name, _ in cases)):
        raise Untranslatable("switch() needs a value, and at most one case with no name", node)
    held = subject if isinstance(subject, Symbol | Constant) else Symbol(".choice", node.span)
    chosen, value = default, None
    for at, (name, given) in reversed(list(enumerate(cases, 1))):
        # An empty case takes the value of the next.
        value = given or value or default or Constant(None, "NULL")
        label = Constant(at, "integer") if is_numbered else Constant(name, "character", node.span)
        test = call_of("==", held, label, like=node)
        chosen = call_of("if", test, value, *filter(None, [chosen]), like=node)
    assert chosen is not None
    setting = call_of("<-", held, subject, like=node)
    return chosen if held is subject else call_of("{", setting, chosen, like=node)


def is_knitr_setting(node: Node) -> bool:
    """Whether this sets how a report is written, as `opts_chunk$set()` does."""
    is_method = isinstance(node, Apply) and is_call(node.function, "$")
    return (
        is_method
        and isinstance(node, Apply)
        and bool(_KNITR_SETTING.fullmatch(deparse(node.function)))
    )


def part_name(node: Node) -> str:
    """The `name` of `x$name`, and otherwise empty."""
    parts = operands_of(node, "$", 2)
    return (name_of(parts[1]) or "") if parts else ""

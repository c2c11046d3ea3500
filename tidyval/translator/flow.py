"""Blocks, conditions, loops and the catching of errors."""

from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
    either,
    stored,
)
from tidyval.translator.layout import (
    comments_before,
    indented,
    rendered,
)
from tidyval.translator.statements import (
    Assigning,
    Sink,
    assigned,
    block,
    condition,
    dropping,
    lines_of,
    statement,
    statement_rule,
)
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    ASSIGNMENTS,
    assigned_names,
    call_of,
    descendants,
    flag_of,
    is_call,
    name_of,
    names_set_by,
    operand_of,
    operands_of,
    operands_of_assignment,
    switch_as_if,
)


def _held(t: Translator, names: set[str]) -> dict[str, Code]:
    """What is known now of these variables. Copying them all would take quadratic time."""
    variables = t.scopes[-1].variables
    return {name: variables[name] for name in sorted(names) if name in variables}


def _merge(t: Translator, other: dict[str, Code]) -> None:
    """Allow for another path, which would have left some variables as these."""
    variables = t.scopes[-1].variables
    for name, code in other.items():
        variables[name] = either(code, variables[name]) if name in variables else code


def _counted_from_one(t: Translator, node: Node) -> list[str]:
    """Row numbers that are changed in here, and may not be, must count alike on every path."""
    rows = [
        name for name, code in _held(t, set(assigned_names(node))).items() if code.kind is Kind.ROWS
    ]
    sides = filter(None, map(operands_of_assignment, descendants(node) if rows else ()))
    is_loop = not is_call(node, "if")
    changed = {
        n
        for target, value in sides
        for n in symbols(target)
        if not is_loop or n in symbols(value) or isinstance(target, Apply)
    }
    variables = t.scopes[-1].variables
    return [line for n in rows if n in changed for line in assigned(t, n, stored(variables[n]))]


@statement_rule("{")
def _in_turn(t: Translator, node: Apply, sink: Sink) -> list[str]:
    parts = node.operands
    earlier = sink if node.span == t.chunk_body else dropping(t)
    lines: list[str] = []
    for at, part in enumerate(parts, 1):
        if is_call(part, "on.exit") and t.scopes[-1].kind == "function" and at < len(parts):
            assert isinstance(part, Apply)
            last = Call("on.exit", None, part).bind("expr add? after?")["expr"]
            rest = _in_turn(t, call_of("{", *parts[at:], like=node), sink) or []
            return [*lines, "try:", *indented(rest), *block(t, "finally:", last, dropping(t))]
        lines += statement(t, part, sink if at == len(parts) else earlier)
    return lines + comments_before(t, node.span.end)


@statement_rule("if")
def _conditional(t: Translator, node: Apply, sink: Sink) -> list[str]:
    parts = node.operands
    first = _counted_from_one(t, node) if len(parts) == 2 else []
    header = rendered(t, condition(t, parts[0]).text, "if ") + ":"
    names = {name for part in parts[1:] for name in assigned_names(part)}
    names |= {sink.name} if isinstance(sink, Assigning) else set()
    before = _held(t, names)
    lines = block(t, header, parts[1], sink)
    taken = _held(t, names)
    for name in taken:
        del t.scopes[-1].variables[name]
    t.scopes[-1].variables.update(before)
    if len(parts) == 3:
        other = statement(t, parts[2], sink)
        if is_call(parts[2], "if") and other[0].startswith("if "):
            lines += ["el" + other[0], *other[1:]]
        else:
            lines += ["else:", *indented(other)]
    _merge(t, taken)
    return first + lines


@statement_rule("switch")
def _cases(t: Translator, node: Apply, sink: Sink) -> list[str]:
    return lines_of(t, switch_as_if(node), sink)


@statement_rule("ifelse")
def _choice_of_actions(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    """`ifelse(test, x <- 1, x <- 2)` is an `if` where the test is one value."""
    is_acting = len(node.operands) == 3 and any(map(assigned_names, node.operands[1:]))
    return lines_of(t, call_of("if", *node.operands, like=node), sink) if is_acting else None


@statement_rule("suppressWarnings", "suppressMessages", "suppressPackageStartupMessages", "force")
def _quietly(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    return lines_of(t, node.operands[0], sink) if len(node.operands) == 1 else None


@statement_rule("invisible")
def _unseen(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    is_block = len(node.operands) == 1 and is_call(node.operands[0], "{", "for", *ASSIGNMENTS)
    if operands_of(node.operands[0] if node.operands else None, "capture.output", 1):
        return lines_of(t, operands_of(node.operands[0], "capture.output")[0], dropping(t))
    return lines_of(t, node.operands[0], dropping(t)) if is_block and len(t.scopes) == 1 else None


@statement_rule("system.time")
def _timed(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    if len(node.operands) != 1 or not assigned_names(node):
        return None
    started = t.names.of(".started")
    lines = [f"{started} = rbase.proc_time()", *lines_of(t, node.operands[0], dropping(t))]
    return lines + sink(Code(f"(rbase.proc_time() - {started})"))


@statement_rule("q", "quit", "break", "next")
def _jump(t: Translator, node: Apply, sink: Sink) -> list[str]:
    return [{"break": "break", "next": "continue"}.get(node.name or "", "raise SystemExit")]


@statement_rule("stop")
def _stop(t: Translator, node: Apply, sink: Sink) -> list[str]:
    words = tuple(argument for argument in node.arguments if argument.name != "call.")
    message = t.computed(Apply(Symbol("paste0"), words, node.span)) if words else ""
    return [rendered(t, f"ValueError({message})", "raise ")]


@statement_rule("try", "tryCatch")
def _guarded(t: Translator, node: Apply, sink: Sink) -> list[str]:
    """These catch tidyval's errors and those of `stop`."""
    call = Call(str(node.name), None, node)
    given = call.bind("expr silent?" if node.name == "try" else "expr error? finally?")
    names = set(assigned_names(given["expr"]))
    names |= {sink.name} if isinstance(sink, Assigning) else set()
    before = _held(t, names)
    lines = block(t, "try:", given["expr"], sink)
    finished = _held(t, names)
    if node.name == "try":
        error = t.names.of(".error")
        handling = [] if flag_of(given.get("silent")) else [f"print({error})"]
        if isinstance(sink, Assigning):
            handling += sink(Code(f"rbase.TryError({error})"))
        lines += [f"except rbase.ERRORS{f' as {error}' if handling else ''}:", *indented(handling)]
    elif "error" in given.given:
        lines += _handler(t, given["error"], sink)
    _merge(t, finished)
    _merge(t, {name: code for name, code in before.items() if name in assigned_names(node)})
    if "finally" in given.given:
        return lines + block(t, "finally:", given["finally"], dropping(t))
    return (
        lines if node.name == "try" or "error" in given.given else [*lines, "finally:", "    pass"]
    )


def _handler(t: Translator, node: Node, sink: Sink) -> list[str]:
    if isinstance(node, Apply) and node.name == "function" and len(node.arguments) == 2:
        parameter, body = str(node.arguments[0].name), node.operands[-1]
    else:
        parameter, body = ".e", Apply(node, (Argument(None, Symbol(".e", node.span)),), node.span)
    *earlier, last = operands_of(body, "{") or [body]
    body = call_of("{", *earlier, operand_of(last, "return") or last, like=body)
    own = names_set_by(body, "<-", "=", "for") - {parameter}
    is_outward = t.scopes[-1].kind == "function" and names_set_by(body, "<<-") - t.scopes[-1].local
    if (
        any(map(t.variable, own))
        or is_outward
        or any(is_call(p, "return") for p in descendants(body))
    ):
        raise Untranslatable("a handler is covered only if it hides no variable", node)
    # Python unbinds this name afterwards, so it must be no variable's.
    error, variables = t.names.of(".error"), t.scopes[-1].variables
    hidden = _held(t, {parameter})
    variables[parameter] = Code(error, Kind.OBJECT, Exception)
    try:
        return block(t, f"except rbase.ERRORS as {error}:", body, sink)
    finally:
        variables.pop(parameter)
        variables.update(hidden)


@statement_rule("for", "while", "repeat")
def _loop(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    if len(node.operands) != {"for": 3, "while": 2, "repeat": 1}[str(node.name)]:
        return None
    *head, body = node.operands
    scope, first = t.scopes[-1], _counted_from_one(t, node)
    values = t.raw(head[1]) if node.name == "for" else None
    before = _held(t, set(assigned_names(node)))
    # The body also runs on what its last pass left, so only frames are taken to stay as they are.
    for name in before:
        if before[name].kind is not Kind.FRAME:
            scope.variables[name] = either(Code(""), before[name])
    assumed = _held(t, set(before))
    if values is not None:
        item = (
            Code("", Kind.WHOLE, positions=values.positions)
            if values.kind is Kind.RANGE
            else values.inner or Code("")
        )
        is_plain = values.kind in (Kind.RANGE, Kind.LITERAL, Kind.LIST)
        over = values.text if is_plain else f"rbase.elements({stored(values)})"
        header = rendered(t, over, f"for {t.define(name_of(head[0]) or '', item)} in ")
    else:
        header = rendered(t, condition(t, head[0]).text if head else "True", "while ")
        if t.hoisted:
            raise Untranslatable("the condition of this loop defines a function")
    was_in_loop, t.is_in_loop = t.is_in_loop, True
    try:
        lines = block(t, header + ":", body, dropping(t))
    finally:
        t.is_in_loop = was_in_loop
    for name, code in assumed.items():
        after = scope.variables[name]
        if code.kind is not Kind.UNCLEAR and after != code and not after.is_plain:
            raise Untranslatable(f"`{name}` changes its groups or its kind from pass to pass")
    _merge(t, before)
    return first + lines

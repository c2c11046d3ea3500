"""R's statements as lines of Python: assignment, conditions, loops and functions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator import library
from tidyval.translator.calls import RULES, Call
from tidyval.translator.code import (
    Code,
    HeldName,
    Kind,
    Untranslatable,
    either,
    stored,
    ungrouped,
)
from tidyval.translator.embracing import quoted_parameters, with_names_as_strings
from tidyval.translator.families.indexing import replaced
from tidyval.translator.layout import (
    after_blank_line,
    comments_before,
    indented,
    rendered,
    source_comment,
)
from tidyval.translator.skipping import stand_in
from tidyval.translator.tibbles import is_tibble
from tidyval.translator.translator import Scope, Translator, as_call
from tidyval.translator.tree import (
    ASSIGNMENTS,
    assigned_names,
    call_of,
    descendants,
    flag_of,
    is_call,
    kept_as_frame,
    name_of,
    operand_of,
    operands_of,
    qualified,
    switch_as_if,
    unbracketed,
)

_GIVE_MATRICES = ("importance", "cor", "coef", "confint", "vcov")
_CAUGHT = "(tv.TidyvalError, ValueError)"

Sink: TypeAlias = Callable[[Code], list[str]]
"""What becomes of a statement's value: it is dropped, shown, returned or assigned."""


@dataclass
class Showing:
    """The sink of the top level, where R prints a value."""

    show: Sink

    def __call__(self, code: Code) -> list[str]:
        return self.show(code)


def statement(t: Translator, node: Node, sink: Sink, *, is_outermost: bool = False) -> list[str]:
    """The lines for one statement, with its comments."""
    above = comments_before(t, node.span.start) + [""] * after_blank_line(t.source, node.span.start)
    outer, t.hoisted = t.hoisted, []
    try:
        lines = _lines_or_stand_in(t, node, sink)
        lines = [*t.hoisted, *comments_before(t, node.span.end), *lines]
        lines += [] if is_outermost else t.seeds(node, isinstance(sink, Showing))
    except Untranslatable as problem:
        problem.node = problem.node or node
        raise
    finally:
        t.hoisted = outer
    following = next(iter(t.comments), None)
    if lines and following and not t.source[node.span.end : following].strip(" \t;"):
        lines[-1] += "  " + source_comment(t.comments.pop(following))
    return above + lines


def _lines_or_stand_in(t: Translator, node: Node, sink: Sink) -> list[str]:
    known = len(t.undefined)
    try:
        return _lines(t, node, sink)
    except Untranslatable as refusal:
        target, shown = operands_of_assignment(node) or (None, node)
        name = name_of(target)
        if t.skipped is None or (target is not None and name is None):
            raise
        for undefined, _ in t.undefined[known:]:
            t.scopes[0].variables.pop(undefined, None)
        del t.undefined[known:]
        is_assigned = name is not None or isinstance(sink, _Assigning)
        if (code := stand_in(t, shown, str(refusal), is_assigned=is_assigned)) is None:
            raise
        t.skipped.append(refusal)
        return sink(code) if name is None else _assigned(t, name, code)


def dropping(t: Translator) -> Sink:
    return lambda code: [rendered(t, code.text)] if code.text else []


def _lines(t: Translator, node: Node, sink: Sink) -> list[str]:
    if not isinstance(node, Apply):
        return sink(t.raw(node))
    parts = node.operands
    match node.name, len(parts):
        case "{", _:
            earlier = sink if node.span == t.chunk_body else dropping(t)
            lines = [line for part in parts[:-1] for line in statement(t, part, earlier)]
            lines += statement(t, parts[-1], sink) if parts else []
            return lines + comments_before(t, node.span.end)
        case "(", 1 if is_call(parts[0], *ASSIGNMENTS):
            return _lines(t, parts[0], sink) + sink(t.raw(operands_of_assignment(parts[0])[0]))
        case "<-" | "=" | "<<-", 2:
            return _assignment(t, node)
        case "if", 2 | 3:
            return _conditional(t, parts, sink)
        case ("for", 3) | ("while", 2) | ("repeat", 1):
            return _loop(t, node)
        case "switch", _:
            return _lines(t, switch_as_if(node), sink)
        case "suppressWarnings" | "suppressMessages" | "suppressPackageStartupMessages", 1:
            return _lines(t, parts[0], sink)
        case "invisible", 1 if len(t.scopes) == 1 and is_call(parts[0], "{", *ASSIGNMENTS):
            return _lines(t, parts[0], dropping(t))
        case "system.time", 1 if assigned_names(node):
            started = t.names.of(".started")
            lines = [f"{started} = rbase.proc_time()", *_lines(t, parts[0], dropping(t))]
            return lines + sink(Code(f"(rbase.proc_time() - {started})"))
        case "print", 1 if is_call(parts[0], *ASSIGNMENTS):
            shown = Apply(node.function, (Argument(None, operands_of_assignment(parts[0])[0]),))
            return _lines(t, parts[0], sink) + sink(t.raw(shown))
        case "tryCatch" | "try", _ if parts:
            return _guarded(t, node, sink)
        case "q" | "quit", _:
            return ["raise SystemExit"]
        case "break" | "next", 0:
            return ["break" if node.name == "break" else "continue"]
        case "return", 0 | 1 if t.scopes[-1].kind == "function":
            return _returned(t, t.raw(parts[0]) if parts else Code("None", Kind.NULL))
        case "stop", _ if parts:
            message = t.computed(Apply(Symbol("paste0"), node.arguments, node.span))
            return [rendered(t, f"ValueError({message})", "raise ")]
    return sink(t.raw(node))


def operands_of_assignment(node: Node) -> list[Node]:
    return [part for operator in ASSIGNMENTS for part in operands_of(node, operator, 2)]


def _block(t: Translator, header: str, node: Node, sink: Sink) -> list[str]:
    return [header, *indented(statement(t, node, sink))]


def _assignment(t: Translator, node: Apply) -> list[str]:
    target, source = node.operands
    if node.name == "<<-" and len(t.scopes) > 1:
        raise Untranslatable("`<<-` is not covered; return the value instead")
    name = name_of(target)
    if name is None:
        name, code = replaced(t, target, t.value(source))
        rows = t.row_names.get(name) if is_call(target, "$", "names", "colnames") else None
        lines = _assigned(t, name, code, is_tibble(t, Symbol(name)))
        t.row_names |= {} if rows is None else {name: rows}
        return lines
    owner, original = map(name_of, qualified(source) or (None, None))
    if original == name and name in RULES and library.covers(owner, name):
        # As in `select <- dplyr::select`, which only settles a clash between packages.
        return []
    if inner := operands_of_assignment(source):
        return _lines(t, source, dropping(t)) + _assigned(t, name, t.raw(inner[0]))
    if isinstance(source, Apply) and source.name == "function":
        t.define(name, Code("", Kind.FUNCTION))
        lines, function = definition(t, t.names.of(name), source)
        t.define(name, function)
        return lines
    if (
        isinstance(source, Apply)
        and source.name in ("par", "options")
        and all(key for key, _ in source.arguments)
    ):
        # The old settings are kept only to be set again.
        return _lines(t, source, dropping(t)) + _assigned(t, name, Code("None", Kind.NULL))
    if t.reads_row_names and len(t.scopes) == 1 and (lines := _with_row_names(t, name, source)):
        return lines
    if name in t.frames:
        source = kept_as_frame(source, is_sure=True)
    is_wrapped = is_call(source, "system.time", "suppressWarnings", "suppressMessages")
    if (
        is_call(source, "{", "tryCatch")
        or len(operands_of(source, "if")) == 3
        or (is_wrapped and assigned_names(source))
    ):
        return _lines(t, source, _Assigning(t, name))
    return _assigned(t, name, t.raw(source), is_tibble(t, source))


def _with_row_names(t: Translator, name: str, source: Node) -> list[str]:
    """A frame that is made of a matrix, whose row names then get a variable of their own."""
    call = as_call(source)
    is_converted = call is not None and call.name in ("as.data.frame", "data.frame")
    if call is None or not is_converted or [key for key, _ in call.arguments] != [None]:
        return []
    inner = as_call(call.operands[0])
    if inner is None or inner.name not in _GIVE_MATRICES:
        return []
    rows = t.names.fresh(f"{t.names.of(name)}_rows")
    lines = [rendered(t, f"rbase.rownames({t.computed(call.operands[0])})", f"{rows} = ")]
    lines += _assigned(t, name, t.raw(source), False)
    t.row_names[name] = rows
    return lines


@dataclass
class _Assigning:
    """The sink of a block whose value is assigned."""

    t: Translator
    name: str

    def __call__(self, code: Code) -> list[str]:
        return _assigned(self.t, self.name, code)


def _assigned(t: Translator, name: str, code: Code, tibble: bool | None = None) -> list[str]:
    if name in t.read_by_functions and len(t.scopes) == 1:
        code = ungrouped(stored(code))
    code = code if code.kind is Kind.ROWS else stored(code)
    variable = t.define(name, replace(code, tibble=tibble))
    return [] if variable.text == code.text else [rendered(t, code.text, f"{variable} = ")]


def condition(t: Translator, node: Node) -> Code:
    """One true or false value, as `if` and `&&` demand."""
    code = t.computed(node)
    return code if code.is_present else Code(f"rbase.single({code})", Kind.FLAG)


def _held(t: Translator, names: set[str]) -> dict[str, Code]:
    """What is known now of these variables. Copying them all would take quadratic time."""
    variables = t.scopes[-1].variables
    return {name: variables[name] for name in sorted(names) if name in variables}


def _merge(t: Translator, other: dict[str, Code]) -> None:
    """Allow for another path, which would have left some variables as these."""
    variables = t.scopes[-1].variables
    for name, code in other.items():
        t.row_names.pop(name, None)
        variables[name] = either(code, variables[name]) if name in variables else code


def _conditional(t: Translator, parts: list[Node], sink: Sink) -> list[str]:
    header = rendered(t, condition(t, parts[0]).text, "if ") + ":"
    names = {name for part in parts[1:] for name in assigned_names(part)}
    names |= {sink.name} if isinstance(sink, _Assigning) else set()
    before = _held(t, names)
    lines = _block(t, header, parts[1], sink)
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
    return lines


def _guarded(t: Translator, node: Apply, sink: Sink) -> list[str]:
    """`try` and `tryCatch`, which catch tidyval's errors and those of `stop`."""
    call = Call(str(node.name), None, node)
    given = call.bind("expr silent?" if node.name == "try" else "expr error")
    names = set(assigned_names(given["expr"]))
    names |= {sink.name} if isinstance(sink, _Assigning) else set()
    before = _held(t, names)
    lines = _block(t, "try:", given["expr"], sink)
    finished = _held(t, names)
    handler = given.get("error")
    if handler is None:
        error = t.names.of(".error")
        says = [] if flag_of(given.get("silent")) else [f"print({error})"]
        lines += [f"except {_CAUGHT}{f' as {error}' if says else ''}:", *indented(says)]
    else:
        lines += _handler(t, handler, sink)
    _merge(t, finished)
    _merge(t, {name: code for name, code in before.items() if name in assigned_names(node)})
    return lines


def _handler(t: Translator, node: Node, sink: Sink) -> list[str]:
    if not (isinstance(node, Apply) and node.name == "function" and len(node.arguments) == 2):
        raise Untranslatable("a handler is covered only as `function(e)`, written in place", node)
    parameter, body = str(node.arguments[0].name), node.operands[-1]
    *earlier, last = operands_of(body, "{") or [body]
    body = call_of("{", *earlier, operand_of(last, "return") or last, like=body)
    if assigned_names(body) or any(is_call(part, "return") for part in descendants(body)):
        raise Untranslatable("a handler is covered only if it sets no variable", node)
    # Python unbinds this name afterwards, so it must be no variable's.
    error, variables = t.names.of(".error"), t.scopes[-1].variables
    hidden = _held(t, {parameter})
    variables[parameter] = Code(error, Kind.OBJECT, Exception)
    try:
        return _block(t, f"except {_CAUGHT} as {error}:", body, sink)
    finally:
        variables.pop(parameter)
        variables.update(hidden)


def _loop(t: Translator, node: Apply) -> list[str]:
    *head, body = node.operands
    scope = t.scopes[-1]
    values = t.raw(head[1]) if node.name == "for" else None
    before = _held(t, set(assigned_names(node)))
    # The body also runs on what its last pass left, so only frames are taken to stay as they are.
    for name in before:
        t.row_names.pop(name, None)
        if before[name].kind is not Kind.FRAME:
            scope.variables[name] = either(Code(""), before[name])
    assumed = _held(t, set(before))
    if values is not None:
        item = Code("", Kind.WHOLE) if values.kind is Kind.RANGE else values.inner or Code("")
        is_plain = values.kind in (Kind.RANGE, Kind.LITERAL, Kind.LIST)
        over = values.text if is_plain else f"rbase.elements({stored(values)})"
        header = rendered(t, over, f"for {t.define(name_of(head[0]) or '', item)} in ")
    else:
        header = rendered(t, condition(t, head[0]).text if head else "True", "while ")
        if t.hoisted:
            raise Untranslatable("the condition of this loop defines a function")
    lines = _block(t, header + ":", body, dropping(t))
    for name, code in assumed.items():
        after = scope.variables[name]
        if code.kind is not Kind.UNCLEAR and after != code and not after.is_plain:
            raise Untranslatable(f"`{name}` changes its groups or its kind from pass to pass")
    _merge(t, before)
    return lines


def _returned(t: Translator, code: Code) -> list[str]:
    if code.kind is Kind.NOTHING:
        t.scopes[-1].results.append(code)
        return dropping(t)(code)
    t.scopes[-1].results.append(stored(code))
    return [rendered(t, stored(code).text, "return ")]


def _may_give_null(node: Node) -> bool:
    """Whether a body can end in an `if` that is not taken, or in a loop."""
    if parts := operands_of(node, "{"):
        return _may_give_null(parts[-1])
    if parts := operands_of(node, "if"):
        return len(parts) == 2 or any(map(_may_give_null, parts[1:]))
    return is_call(node, "for", "while")


def definition(t: Translator, name: str, node: Apply) -> tuple[list[str], Code]:
    """The lines of a `def`, and the function that it makes."""
    *parameters, (_, body) = node.arguments
    assert body is not None
    names = tuple(parameter.name or "" for parameter in parameters)
    quoted = quoted_parameters(body, names)
    body = with_names_as_strings(body, quoted)
    dots = Code(f"*{t.names.of('.dots')}") if "..." in names else Code("")
    shown, defaulted = [], False
    late: dict[str, Node] = {}
    with t.masked(None):
        for parameter, (_, default) in zip(names, parameters, strict=True):
            if parameter == "...":
                shown.append(dots.text)
                continue
            defaulted = defaulted or default is not None
            if parameter in quoted and isinstance(default, Symbol):
                default = Constant(default.name, "character", default.span)
            # R computes a default at each call, and Python once.
            used = symbols(default) if default else []
            may_change = any(name in names or t.assignments[name] > 1 for name in used)
            if default is not None and (
                may_change or not all(map(t.variable, set(used) & set(t.assignments)))
            ):
                if not set(used).isdisjoint(assigned_names(body)):
                    raise Untranslatable("a default reads what the function assigns", default)
                late[parameter], default = default, None
            value = rendered(t, t.computed(default).text) if default else "None"
            shown.append(t.names.of(parameter) + f"={value}" * defaulted)
        shown += [f"**{t.names.of('.options')}"] if dots.text else []
        variables = {
            parameter: dots
            if parameter == "..."
            else Code(t.names.of(parameter), Kind.STRING if parameter in quoted else Kind.UNKNOWN)
            for parameter in names
        }
        scope = Scope("function", variables, frozenset(assigned_names(body)))
        with t.scoped(scope):
            lines = []
            for parameter, default in late.items():
                own = t.names.of(parameter)
                setting = rendered(t, t.computed(default).text, f"{own} = ")
                lines += [f"if {own} is None:", *indented([setting])]
            lines += statement(t, body, lambda code: _returned(t, code))
            # A function that ends in an assignment gives that value, though it is not shown.
            last = unbracketed((operands_of(body, "{") or [body])[-1])
            if target := operands_of_assignment(last):
                lines += _returned(t, t.raw(target[0] if name_of(target[0]) else target[1]))
    result = scope.results[0] if scope.results else Code("", Kind.NOTHING)
    if result.kind is not Kind.NOTHING and _may_give_null(body):
        scope.results.append(Code("None", Kind.NULL))
    for other in scope.results:
        result = either(result, other)
    if result.kind is Kind.UNCLEAR:
        raise Untranslatable("the function returns a grouped frame on some paths only")
    if any(isinstance(group, HeldName) for group in result.groups):
        raise Untranslatable("the function returns a frame that is still grouped; add ungroup()")
    function = Code(name, Kind.FUNCTION, inner=result.written(""), parameters=names, quoted=quoted)
    return [f"def {name}({', '.join(shown)}):", *indented(lines)], function

"""The program's own functions."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Span, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.argument_texts import with_texts_passed
from tidyval.translator.calls import RULES
from tidyval.translator.code import (
    NOTHING,
    Code,
    HeldName,
    Kind,
    Untranslatable,
    either,
    stored,
)
from tidyval.translator.embracing import quoted_parameters, with_names_as_strings
from tidyval.translator.layout import (
    indented,
    rendered,
)
from tidyval.translator.statements import Sink, dropping, lines_of, statement, statement_rule
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import (
    assigned_names,
    call_of,
    descendants,
    is_call,
    name_of,
    names_set_by,
    operand_of,
    operands_of,
    operands_of_assignment,
    unbracketed,
)

_BRANCHING = ("if", "for", "while", "repeat", "switch", "function", "&&", "||", "~")


def _returned(t: Translator, code: Code) -> list[str]:
    if code.kind is Kind.DISPLAY:
        t.scopes[-1].results.append(code)
        return [rendered(t, code.text, "return ")]
    if code.kind is Kind.NOTHING:
        t.scopes[-1].results.append(code)
        return dropping(t)(code)
    t.scopes[-1].results.append(stored(code))
    return [rendered(t, stored(code).text, "return ")]


@statement_rule("return")
def _return(t: Translator, node: Apply, sink: Sink) -> list[str] | None:
    if len(node.operands) > 1 or t.scopes[-1].kind != "function":
        return None
    if node.operands and (
        is_call(node.operands[0], "{", "tryCatch", "switch")
        or len(operands_of(node.operands[0], "if")) == 3
    ):
        return [*lines_of(t, node.operands[0], lambda code: _returned(t, code)), "return None"]
    code = t.raw(node.operands[0]) if node.operands else Code("None", Kind.NULL)
    return _returned(t, code) + ["return None"] * (code.kind is Kind.NOTHING)


def _may_give_null(node: Node) -> bool:
    """Whether a body can end in an `if` that is not taken, or in a loop."""
    if parts := operands_of(node, "{"):
        return _may_give_null(parts[-1])
    if parts := operands_of(node, "if"):
        return len(parts) == 2 or any(map(_may_give_null, parts[1:]))
    return is_call(node, "for", "while")


def _parameters(
    t: Translator, defaults: dict[str, Node | None], body: Node, quoted: tuple[str, ...]
) -> tuple[list[str], dict[str, Node]]:
    """The parameters as Python writes them, and the defaults to compute at each call."""
    asked = {name_of(operand_of(part, "missing")) for part in descendants(body)}
    shown, late, defaulted = [], {}, False
    for parameter, default in defaults.items():
        if parameter == "...":
            shown.append(f"*{t.names.of('.dots')}")
            continue
        defaulted = defaulted or default is not None or parameter in asked
        if parameter in quoted and isinstance(default, Symbol):
            default = Constant(default.name, "character", default.span)
        # R computes a default at each call, and Python once.
        used = symbols(default) if default else []
        may_change = any(name in defaults or t.assignments[name] > 1 for name in used)
        if default is not None and (
            may_change or not all(map(t.variable, set(used) & set(t.assignments)))
        ):
            late[parameter], default = default, None
        value = rendered(t, _default(t, default).text) if default else "None"
        shown.append(t.names.of(parameter) + f"={value}" * defaulted)
    return shown + [f"**{t.names.of('.options')}"] * ("..." in defaults), late


def _default(t: Translator, node: Node) -> Code:
    is_function = isinstance(node, Symbol) and not t.variable(node.name) and node.name in RULES
    return t.computed(call_of("match.fun", node, like=node) if is_function else node)


def _declarations(t: Translator, body: Node, own: set[str]) -> list[str]:
    """The lines that let `<<-` reach a variable of an enclosing function, or of the program."""
    lines = []
    for name in sorted(names_set_by(body, "<<-")):
        if name in own:
            raise Untranslatable(f"the function sets both its own `{name}` and the outer one")
        around = (s for s in t.scopes[1:] if name in s.local or name in s.variables)
        lines.append(f"{'nonlocal' if any(around) else 'global'} {t.names.of(name)}")
    return lines


def definition(t: Translator, name: str, node: Apply) -> tuple[list[str], Code]:
    """The lines of a `def`, and the function that it makes."""
    *parameters, (_, body) = node.arguments
    assert body is not None
    defaults = {parameter or "": default for parameter, default in parameters}
    body, texts = with_texts_passed(body, tuple(defaults))
    quoted = quoted_parameters(body, tuple(defaults))
    body = with_names_as_strings(body, quoted)
    kinds = dict.fromkeys(t.sure_frames.of(node), Kind.FRAME) | dict.fromkeys(quoted, Kind.STRING)
    variables = {
        each: Code(t.names.of(each), kinds.get(each, Kind.UNKNOWN))
        for each in defaults
        if each != "..."
    }
    variables |= {"...": Code(f"*{t.names.of('.dots')}")} if "..." in defaults else {}
    passed = {each.variable: t.names.of(each.variable) for each in texts}
    variables |= {each: Code(own, Kind.STRING) for each, own in passed.items()}
    local = names_set_by(body, "<-", "=", "for")
    declared = _declarations(t, body, {*local, *defaults})
    scope = Scope("function", variables, frozenset(local), defaults=defaults)
    with t.masked(None):
        shown, late = _parameters(t, defaults, body, quoted)
        with t.scoped(scope):
            lines = _body(t, body, late)
    if passed:
        # These come by name, ahead of any `**options`.
        at = len(shown) - ("..." in defaults)
        shown[at:at] = passed.values() if "..." in defaults else ["*", *passed.values()]
    borrowed = [f"{own} = globals()[{own!r}]" for own in map(t.names.of, scope.borrowed)]
    result = _result(scope, body).written("")
    function = Code(name, Kind.FUNCTION, inner=result, parameters=tuple(defaults), quoted=quoted)
    function = replace(function, texts=texts)
    return [f"def {name}({', '.join(shown)}):", *indented(declared + borrowed + lines)], function


def _body(t: Translator, body: Node, late: dict[str, Node]) -> list[str]:
    steps, done, lines = operands_of(body, "{") or [body], 0, []
    places = {name: _first_need(name, default, steps) for name, default in late.items()}
    for parameter in sorted(late, key=places.__getitem__):
        if (place := places[parameter]) > done:
            lines += lines_of(t, call_of("{", *steps[done:place], like=body), dropping(t))
            done = place
        own, value = t.names.of(parameter), t.computed(late[parameter])
        lines += [f"if {own} is None:", "    " + rendered(t, value.text, f"{own} = ")]
    rest = call_of("{", *steps[done:], like=body) if done else body
    return lines + statement(t, _giving_its_value(rest), lambda code: _returned(t, code))


def _first_need(parameter: str, default: Node, steps: list[Node]) -> int:
    """The step before which to compute a default. R waits until the parameter is first read."""
    used = set(symbols(default))
    changing = [at for at, step in enumerate(steps) if not used.isdisjoint(assigned_names(step))]
    first = next((at for at, step in enumerate(steps) if parameter in symbols(step)), 0)
    if not changing or changing[-1] < first:
        return first if changing else 0
    value = (operands_of_assignment(steps[first]) or [steps[first]])[-1]
    may_wait = any(is_call(part, *_BRANCHING) for part in descendants(value))
    if may_wait or assigned_names(value) or parameter not in symbols(value):
        raise Untranslatable("a default reads what the function assigns", default)
    return first


def _giving_its_value(node: Node) -> Node:
    """A function that ends in an assignment gives that value, though it is not shown."""
    if sides := operands_of_assignment(unbracketed(node)):
        is_repeatable = name_of(sides[0]) or not isinstance(sides[1], Constant | Symbol)
        value = sides[0] if is_repeatable else sides[1]
        ending = replace(value, span=Span(node.span.end, node.span.end))
        return call_of("{", unbracketed(node), ending, like=node)
    if isinstance(node, Apply) and node.name in ("{", "if") and node.operands:
        first = len(node.operands) - 1 if node.name == "{" else 1
        parts = [*node.operands[:first], *map(_giving_its_value, node.operands[first:])]
        return call_of(node.name, *parts, like=node)
    return node


def _result(scope: Scope, body: Node) -> Code:
    result = scope.results[0] if scope.results else NOTHING
    if result.kind is not Kind.NOTHING and _may_give_null(body):
        scope.results.append(Code("None", Kind.NULL))
    for other in scope.results:
        result = either(result, other)
    if result.kind is Kind.UNCLEAR:
        raise Untranslatable("the function returns a grouped frame on some paths only")
    if any(isinstance(group, HeldName) for group in result.groups):
        raise Untranslatable("the function returns a frame that is still grouped; add ungroup()")
    return replace(result, inner=None) if result.kind is Kind.NOTHING else result

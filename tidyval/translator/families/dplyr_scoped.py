"""dplyr's older verbs that end in `_all`, `_at` and `_if`, as today's with `across`."""

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import Code, Untranslatable
from tidyval.translator.families.dplyr import Arguments
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, is_call, name_of

_VERBS = """mutate transmute summarise summarize rename select arrange group_by distinct filter"""
_WHICH = {"all": "", "at": ".vars", "if": ".predicate"}


def _made(name: str, like: Call, arguments: Arguments) -> Apply:
    return Apply(
        Symbol(name, like.node.span), tuple(Argument(*a) for a in arguments), like.node.span
    )


@rule(*(f"{verb}_{scope}" for verb in _VERBS.split() for scope in _WHICH))
def _scoped(t: Translator, call: Call) -> Code:
    verb, _, scope = call.name.rpartition("_")
    second = ".vars_predicate" if verb == "filter" else ".funs"
    is_optional = verb in ("select", "arrange", "group_by", "distinct")
    given = call.bind(f".tbl {_WHICH[scope]} {second}{'?' * is_optional} ...")
    columns = given.get(_WHICH[scope]) or call_of("everything", like=call.node)
    columns = call_of("where", columns, like=columns) if scope == "if" else columns
    frame, function = given[".tbl"], given.get(second)
    if verb == "select":
        frame, columns = (
            call_of("select", frame, columns, like=call.node),
            call_of("everything", like=call.node),
        )
    if verb in ("select", "rename"):
        renaming = (
            [(None, frame), (None, function), (None, columns), *given.dots] if function else []
        )
        return t.raw(_made("rename_with", call, renaming) if renaming else frame)
    if verb == "filter":
        inner = _test(call, given[second], columns)
    elif function is None:
        inner = call_of("across", columns, like=call.node)
    else:
        function, options = _functions(call, function)
        inner = _made("across", call, [(None, columns), (None, function), *given.dots, *options])
    return t.raw(call_of(verb, frame, inner, like=call.node))


def _test(call: Call, predicate: Node, columns: Node) -> Apply:
    inner = as_call(predicate)
    if inner is None or inner.name not in ("all_vars", "any_vars"):
        return call_of("if_all", columns, predicate, like=call.node)
    function = call_of("~", inner.bind("expr")["expr"], like=predicate)
    return call_of(f"if_{inner.name[:3]}", columns, function, like=call.node)


def _functions(call: Call, node: Node) -> tuple[Node, Arguments]:
    """What `across` takes for a `list()` or a `funs()`, and the names that the older verbs gave."""
    listed = as_call(node)
    if listed is None or listed.name not in ("list", "funs", "c"):
        return node, []
    items: list[tuple[str | None, Node]] = []
    for at, (name, item) in enumerate(listed.arguments, 1):
        is_called = listed.name == "funs" or is_call(item, "~")
        is_body = listed.name == "funs" and "." in symbols(item)
        title = name or (_title(item) if is_called else f"fn{at}")
        items.append((title, call_of("~", item, like=item) if is_body else item))
    if len(items) == 1 and not listed.arguments[0][0]:
        return items[0][1], []
    if not items or not all(name for name, _ in items):
        raise Untranslatable(f"{call.name}() is covered only if each function has a name")
    return _made("list", call, items), [(".by_function", Constant(True, "logical"))]


def _title(function: Node) -> str | None:
    """A function's own name, or that of the outermost call in a formula."""
    body = (
        function.operands[-1] if isinstance(function, Apply) and function.name == "~" else function
    )
    return body.name if isinstance(body, Apply) else name_of(body)

"""tidyselect: bare names, ranges, helpers, and `-`, `!`, `&` and `|` on them."""

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.code import Code, HeldName, Kind, Untranslatable, as_list
from tidyval.translator.translator import Translator, as_call, check_column
from tidyval.translator.tree import call_of, name_of, operand_of, operands_of, unbracketed

_LISTS = ("c", "vars", "imp_vars", "denom_vars")
_PREDICATES = ("is.numeric", "is.factor", "is.character", "is.logical", "is.integer", "is.double")


def injected(node: Node) -> Node | None:
    """The `x` of `!!x`, `!!sym(x)` or `.data[[x]]`."""
    inner = operands_of(operand_of(node, "!"), "!", 1)
    if inner:
        call = as_call(inner[0])
        return (
            call.operands[0]
            if call and call.name in ("sym", "as.name", "as.symbol") and call.operands
            else inner[0]
        )
    pronoun = operands_of(node, "[[", 2)
    return pronoun[1] if pronoun and pronoun[0] == Symbol(".data") else None


def spliced(node: Node) -> Node | None:
    """`!!!syms(x)` and `!!!x` as `all_of(x)`."""
    inner = operand_of(operand_of(operand_of(node, "!"), "!"), "!")
    call = as_call(inner)
    names = call.operands[0] if call and call.name == "syms" and call.operands else inner
    return None if names is None else call_of("all_of", names, like=node)


def column_name(t: Translator, node: Node) -> str | None:
    """The column that a bare or quoted name stands for; None for a variable that holds names."""
    held = injected(node)
    if isinstance(held, Symbol) and (known := t.variable(held.name)) and known.kind is Kind.STRING:
        return HeldName(known.text)
    name = name_of(node)
    known = t.variable(node.name) if isinstance(node, Symbol) else None
    holds_names = known is not None and (known.kind is Kind.STRING or known.strings)
    return None if name is None or holds_names else check_column(name)


def _may_hold_names(t: Translator, node: Node) -> bool:
    """Whether this is a variable, or a function's argument, that may hold columns' names."""
    if not isinstance(node, Symbol) or (known := t.variable(node.name)) is None:
        return False
    is_argument = known.kind is Kind.UNKNOWN and any(node.name in s.variables for s in t.scopes[1:])
    return is_argument or column_name(t, node) is None


def column_names(t: Translator, nodes: list[Node]) -> list[str] | None:
    """The names, if each of these selections is a name or a `c()` of names."""
    found = []
    for node in nodes:
        if isinstance(node, Symbol) and node.name in _PREDICATES:
            return None
        call = as_call(node)
        if call is not None and call.name in _LISTS and not any(n for n, _ in call.arguments):
            inner = column_names(t, call.operands)
        else:
            name = column_name(t, node)
            inner = None if name is None or _may_hold_names(t, node) else [name]
        if inner is None:
            return None
        found += inner
    return found


def selection(t: Translator, node: Node) -> Code:
    """A name, a selector, or a list of them."""
    if operands_of(operand_of(node, "{"), "{", 1):
        raise Untranslatable("`{{ }}` is covered only around an argument of the function")
    node = spliced(node) or unbracketed(node)
    if isinstance(node, Symbol) and node.name in _PREDICATES:
        node = call_of("where", node, like=node)
    if _may_hold_names(t, node):
        held = name_of(node) or ""
        return Code(f"rbase.columns_at({t.variable(held)}, unless={held!r})", Kind.OBJECT)
    if (name := column_name(t, node)) is not None:
        return Code(repr(name), Kind.STRING)
    call = as_call(node)
    if call is not None and injected(node) is None:
        parts = call.operands
        if call.name in _LISTS:
            call.refuse_extra([argument for argument in call.arguments if argument[0]])
            return Code(as_list(selection(t, part) for part in parts), Kind.LITERAL)
        if call.name in ("-", "!") and len(parts) == 1:
            return Code(f"({call.name.replace('!', '~')}{_selector(t, parts[0])})", Kind.OBJECT)
        if call.name in ("&", "|", "-") and len(parts) == 2:
            text = f"({_selector(t, parts[0])} {call.name} {selection(t, parts[1])})"
            return Code(text, Kind.OBJECT)
        if call.name == ":" and (ends := column_names(t, parts)):
            return Code(f"rbase.column_range({ends[0]!r}, {ends[1]!r})", Kind.OBJECT)
    with t.masked(None):
        code = t.computed(injected(node) or node)
    if code.kind in (Kind.OBJECT, Kind.STRING, Kind.NULL):
        return code
    if code.kind is Kind.UNKNOWN and injected(node) is not None:
        # Some parameters take a name but no selector.
        return Code(f"rbase.plain({code})", Kind.STRING)
    return Code(f"rbase.columns_at({code})", Kind.OBJECT)


def _selector(t: Translator, node: Node) -> str:
    code = selection(t, node)
    if code.kind is Kind.OBJECT:
        return code.text
    if code.kind is Kind.STRING or column_names(t, [unbracketed(node)]):
        return f"tv.all_of({code})"
    call = as_call(unbracketed(node))
    if (
        call is None
        or not call.operands
        or any(operands_of(part, "-", 1) for part in call.operands)
    ):
        raise Untranslatable("this selection is not covered")
    return "(" + " | ".join(_selector(t, part) for part in call.operands) + ")"

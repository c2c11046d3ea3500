"""A syntax tree as R source. Names and strings are quoted, so they can never become code."""

import math

from tidyval.core.factors import number_label
from tidyval.core.names import quote_name
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.parser import PRECEDENCE, PREFIX_PRECEDENCE, RIGHT_TO_LEFT

_UNSPACED = {"/", "^", ":", "$", "@", "::", ":::", "%%", "%/%"}
_POSTFIX = PRECEDENCE["("]
_ATOM = max(PRECEDENCE.values()) + 1
_CONTROL = {"if": (2, 3), "for": (3,), "while": (2,), "repeat": (1,), "break": (0,), "next": (0,)}
_MISSING = {
    "NULL": "NULL",
    "logical": "NA",
    "integer": "NA_integer_",
    "double": "NA_real_",
    "character": "NA_character_",
}
_ESCAPES = {ord(plain): "\\" + code for plain, code in zip('\\"\n\r\t', '\\"nrt', strict=True)}


def deparse(node: Node) -> str:
    """The source of an expression, spaced as R's `deparse` spaces it."""
    parts: list[str] = []
    # A stack in place of recursion: `a + b + ...` is as deep as it is long.
    pending: list[Node | str] = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif isinstance(item, Symbol):
            parts.append(quote_name(item.name))
        elif isinstance(item, Constant):
            parts.append(_constant(item))
        else:
            pending.extend(reversed(_pieces(item)))
    return "".join(parts)


def quote_string(text: str) -> str:
    """The text as a string literal of R."""
    escaped = text.translate(_ESCAPES)
    return '"' + "".join(c if c.isprintable() else f"\\U{{{ord(c):x}}}" for c in escaped) + '"'


def _constant(node: Constant) -> str:
    value = node.value
    if value is None:
        return _MISSING[node.type]
    if isinstance(value, str):
        return quote_string(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, complex):
        return _number(value.imag) + "i"
    return f"{value}L" if node.type == "integer" else _number(value)


def _number(value: float) -> str:
    if math.isnan(value):
        return "NaN"
    label = number_label(value)
    return label if float(label) == value else repr(value)


def _form(call: Apply) -> tuple[str, int]:
    """How a call is written, and how tightly that binds."""
    name, arguments, operands = call.name or "", call.arguments, call.operands
    if name == "function" and operands and arguments[-1].name is None:
        return "function", 0
    if name in ("[", "[[") and len(arguments) > 1 and _is_plain(arguments[0]):
        return "index", _POSTFIX
    if not all(map(_is_plain, arguments)):
        return "call", _POSTFIX
    if name == "{" or (name == "(" and len(operands) == 1):
        return name, _ATOM
    if len(operands) in _CONTROL.get(name, ()):
        return name, 0 if operands else _ATOM
    if len(operands) == 1 and name in PREFIX_PRECEDENCE:
        return "prefix", PREFIX_PRECEDENCE[name]
    special = name[:1] == name[-1:] == "%" and name.count("%") == 2 and name.isprintable()
    level = PRECEDENCE.get("%%" if special else name)
    if name in ("$", "@", "::", ":::") and not isinstance(
        operands[-1] if operands else None, Symbol
    ):
        return "call", _POSTFIX
    if len(operands) == 2 and level and name not in ("!", "sign", "(", "[", "[["):
        return "infix", level
    return "call", _POSTFIX


def _is_plain(argument: Argument) -> bool:
    return argument.name is None and argument.value is not None


def _within(node: Node, loosest: int, last: bool = False) -> list[Node | str]:
    """The node, in parentheses if it binds more loosely than its place allows."""
    if isinstance(node, Apply):
        form, level = _form(node)
        # R reads `a^-b` and `a <- if (b) c` with no parentheses.
        open_ended = form == "prefix" or level == 0
        bare = open_ended or level >= loosest if last else _trailing_level(node) >= loosest
    else:
        negative = isinstance(node, Constant) and _constant(node).startswith("-")
        bare = last or not negative or loosest <= PRECEDENCE["sign"]
    return [node] if bare else ["(", node, ")"]


def _trailing_level(call: Apply) -> int:
    """The loosest binding along the right edge, which would take in whatever is written next."""
    form, loosest = _form(call)
    while form in ("infix", "prefix") and isinstance(edge := call.operands[-1], Apply):
        call = edge
        form, level = _form(call)
        loosest = min(loosest, level)
    return loosest


def _listed(arguments: tuple[Argument, ...], parameters: bool = False) -> list[Node | str]:
    pieces: list[Node | str] = []
    for position, (name, value) in enumerate(arguments):
        pieces += [", "] if position else []
        if name is not None:
            pieces += [quote_name(name), "" if parameters and value is None else " = "]
        if value is not None:
            pieces += _within(value, PRECEDENCE["<-"], last=True)
    return pieces


def _pieces(call: Apply) -> list[Node | str]:
    name, arguments, operands = call.name or "", call.arguments, call.operands
    form, level = _form(call)
    match form:
        case "infix":
            right_first = name in RIGHT_TO_LEFT
            return [
                *_within(operands[0], level + (right_first or level == PRECEDENCE["=="])),
                name if name in _UNSPACED else f" {name} ",
                *_within(operands[1], level + (not right_first), last=True),
            ]
        case "prefix":
            return [name, *_within(operands[0], level, last=True)]
        case "index":
            return [*_within(operands[0], level), name, *_listed(arguments[1:]), "]" * len(name)]
        case "(":
            return ["(", operands[0], ")"]
        case "{":
            return ["{", *(piece for line in operands for piece in ("\n    ", line)), "\n}"]
        case "function":
            return ["function(", *_listed(arguments[:-1], parameters=True), ") ", operands[-1]]
        case "if" | "while":
            otherwise: list[Node | str] = [" else ", operands[2]] if len(operands) == 3 else []
            return [f"{name} (", operands[0], ") ", operands[1], *otherwise]
        case "for":
            return ["for (", operands[0], " in ", operands[1], ") ", operands[2]]
        case "repeat":
            return ["repeat ", operands[0]]
        case "break" | "next":
            return [name]
    return [*_within(call.function, _POSTFIX), "(", *_listed(arguments), ")"]

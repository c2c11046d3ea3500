"""R source as tokens."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from tidyval.rlang.syntax.nodes import Constant, Span, Symbol, syntax_error

_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+)
    |(?P<comment>\#[^\n]*)
    |(?P<raw>[rR](?P<quote>["'])(?P<dashes>-*+)(?:\(.*?\)|\[.*?\]|\{.*?\})(?P=dashes)(?P=quote))
    |(?P<number>(?:0[xX][0-9a-fA-F]+(?:(?:\.[0-9a-fA-F]*)?[pP][-+]?[0-9]{1,4})?
        |(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[Li]?)
    |(?P<name>(?![rR]["'])(?:[^\W\d_]|\.)[\w.\u0300-\u036f]*|_(?![\w.]))
    |(?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    |(?P<backtick>`(?:[^`\\]|\\.)++`)
    |(?P<operator>%[^%\n]*%|<<-|->>|:::|<-|->|<=|>=|==|!=|&&|\|\||\|>|::|:=|\*\*|\[\[
        |[-+*/^<>=!&|~?:$@(){}\[\],;\\\n])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|[uU]\{([0-9a-fA-F]{1,8})\}"
    r"|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|(.))",
    re.DOTALL,
)
_ESCAPED = dict(zip("abfnrtv\\\"'` \n", "\a\b\f\n\r\t\v\\\"'` \n", strict=True))
_KEYWORDS = {"if", "else", "for", "in", "while", "repeat", "function", "break", "next"}
_CONSTANTS = {
    "TRUE": Constant(True, "logical"),
    "FALSE": Constant(False, "logical"),
    "NULL": Constant(None, "NULL"),
    "NA": Constant(None, "logical"),
    "NA_integer_": Constant(None, "integer"),
    "NA_real_": Constant(None, "double"),
    "NA_character_": Constant(None, "character"),
    "NA_complex_": Constant(None, "complex"),
    "Inf": Constant(math.inf, "double"),
    "NaN": Constant(math.nan, "double"),
}


class Token(NamedTuple):
    """`kind` is "atom", "end", or the operator or keyword itself."""

    kind: str
    span: Span
    atom: Symbol | Constant | None = None


def tokenize(source: str) -> Iterator[Token]:
    """Tokens are made on demand, so that a parser that gives up early reads no further."""
    for match in _matches(source):
        group = match.lastgroup
        if group not in ("space", "comment"):
            text, span = match.group(), Span(*match.span())
            if group == "operator" or text in _KEYWORDS:
                yield Token("^" if text == "**" else text, span)
            else:
                yield Token("atom", span, _atom(match, span))
    yield Token("end", Span(len(source), len(source)))


def comments_in(source: str) -> dict[int, str]:
    """Each comment, by where it starts."""
    found = _matches(source) if "#" in source else ()
    return {match.start(): match.group() for match in found if match.lastgroup == "comment"}


def _matches(source: str) -> Iterator[re.Match[str]]:
    offset = 0
    while offset < len(source):
        match = _TOKEN.match(source, offset)
        if match is None:
            unclosed = source[offset] in "\"'`%"
            problem = f"{'Unclosed' if unclosed else 'Unexpected character'} {source[offset]!r}"
            raw = source[offset] in "rR"
            raise syntax_error(source, offset, "Malformed raw string" if raw else problem)
        offset = match.end()
        yield match


def _atom(match: re.Match[str], span: Span) -> Symbol | Constant:
    group, text = match.lastgroup, match.group()
    if group == "number":
        digits = text.rstrip("Li")
        try:
            number = float.fromhex(digits) if digits[1:2] in ("x", "X") else float(digits)
        except OverflowError:
            number = math.inf
        if text.endswith("i"):
            return Constant(complex(0, number), "complex", span)
        if text.endswith("L") and number.is_integer() and number < 2**31:
            return Constant(int(number), "integer", span)
        return Constant(number, "double", span)
    if group == "raw":
        fence = 2 + len(match.group("dashes"))
        return Constant(text[1 + fence : -fence], "character", span)
    if group == "name":
        known = _CONSTANTS.get(text)
        return Symbol(text, span) if known is None else Constant(known.value, known.type, span)
    content = _unescape(match.string, span)
    return Symbol(content, span) if group == "backtick" else Constant(content, "character", span)


def _unescape(source: str, span: Span) -> str:
    def replacement(escape: re.Match[str]) -> str:
        *numbers, letter = escape.groups()
        if letter in _ESCAPED:
            return _ESCAPED[letter]
        digits = next((number for number in numbers if number), "0")
        point = int(digits, 8 if numbers[0] else 16)
        if not 0 < point <= 0x10FFFF or 0xD800 <= point <= 0xDFFF:
            offset = span.start + 1 + escape.start()
            raise syntax_error(source, offset, f"Invalid escape {escape.group()}")
        return chr(point)

    return _ESCAPE.sub(replacement, source[span.start + 1 : span.end - 1])

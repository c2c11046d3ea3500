"""Base R's functions of text, where an option calls for another helper."""

import re

from tidyval.core.factors import number_label
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    Kind,
    Untranslatable,
)
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    flag_of,
    name_of,
    number_of,
    operand_of,
    string_of,
)


def _matching_names(t: Translator, call: Call, pattern: str) -> Code | None:
    """Those of a frame's columns, by a pattern that R and polars read alike."""
    given = call.match(("pattern", "x"), ("value",))
    frame = operand_of(given.get("x"), "names") or operand_of(given.get("x"), "colnames")
    is_plain = re.fullmatch(r"([\w ^$|]|\.[*+]?)+", pattern) and flag_of(given.get("value"))
    known = t.variable(name_of(frame) or "") if is_plain and not given.dots else None
    if known is None or known.kind is not Kind.FRAME or t.reads_row_names:
        return None
    text = f"{known}.select(pl.selectors.matches({pattern!r})).columns"
    return Code(text, Kind.LITERAL, inner=Code("", Kind.STRING))


@rule("grepl", "grep", "sub", "gsub", "regexpr", "gregexpr", "regexec", "strsplit")
def _matching(t: Translator, call: Call) -> Code:
    """polars' patterns cannot look around or refer back."""
    perl = dict(call.arguments).get("perl")
    call = call.changed([a for a in call.arguments if a[0] not in ("perl", "useBytes")])
    node = call.match(("pattern",)).get("pattern")
    if (number := number_of(node)) is not None:
        text = Constant(number_label(number), "character")
        call, node = call.changed([(k, text if v is node else v) for k, v in call.arguments]), text
    pattern = string_of(node) or ""
    if call.name == "grep" and (names := _matching_names(t, call, pattern)):
        return names
    needs_perl = (perl is not None and flag_of(perl) is not False) or re.search(
        r"(?<!\\)\\[1-9]", pattern
    )
    if (
        not needs_perl
        or "fixed" in dict(call.arguments)
        or call.name not in ("grepl", "grep", "sub", "gsub")
    ):
        return library_call(t, call)
    if call.name == "grep":
        given = call.bind("pattern x ignore.case? value?")
        test = _matching(
            t,
            call.changed(
                [
                    *(a for a in given.given.items() if a[0] != "value"),
                    ("perl", Constant(True, "logical")),
                ],
                "grepl",
            ),
        )
        places = f"rbase.which({test})"
        return Code(
            f"rbase.index({t.computed(given['x'])}, {places})"
            if flag_of(given.get("value"))
            else places
        )
    every = [("every", Constant(True, "logical"))] * (call.name == "gsub")
    return library_call(
        t,
        call.changed(
            [*call.arguments, *every], "perl_grepl" if call.name == "grepl" else "perl_sub"
        ),
    )


@rule("substr", "substring")
def _part_of_text(t: Translator, call: Call) -> Code:
    given = call.bind("x start stop" if call.name == "substr" else "text first last?")
    x, first, *last = (
        given[key] for key in ("x", "text", "start", "first", "stop", "last") if key in given.given
    )
    if all(number_of(end) is not None for end in (first, *last)):
        return library_call(t, call)
    ends = [first, *(last or [Constant(1e6, "double")])]
    return library_call(t, call.changed([(None, node) for node in (x, *ends)], "substr_each"))


@rule("casefold")
def _case(t: Translator, call: Call) -> Code:
    given = call.bind("x upper?")
    if "upper" in given.given and flag_of(given["upper"]) is None:
        raise Untranslatable("casefold() is covered only with TRUE or FALSE written out")
    return t.raw(made("toupper" if flag_of(given.get("upper")) else "tolower", call, given["x"]))


@rule("trimws")
def _trimmed(t: Translator, call: Call) -> Code:
    given = call.bind("x which?")
    which = string_of(given["which"]) if "which" in given.given else "both"
    if not which:
        raise Untranslatable("trimws() is covered only with `which` written out")
    if which[0] == "b":
        return library_call(t, call.changed([(None, given["x"])]))
    pattern = "^[ \t\r\n]+" if which[0] == "l" else "[ \t\r\n]+$"
    return t.raw(
        made("sub", call, Constant(pattern, "character"), Constant("", "character"), given["x"])
    )


@rule("paste", "paste0")
def _joined(t: Translator, call: Call) -> Code:
    """Strings and counts that are held in variables go into an f-string."""
    sep = dict(call.arguments).get("sep", Constant(" " * (call.name == "paste"), "character"))
    parts = [node for name, node in call.arguments if name != "sep"]
    pieces = [_piece(t, node) for node in parts] if t.mask is None else []
    is_plain = (
        all(name in (None, "sep") for name, _ in call.arguments) and string_of(sep) is not None
    )
    if not (is_plain and pieces and None not in pieces) or (
        call.name == "paste0" and len(parts) < len(call.operands)
    ):
        return library_call(t, call)
    text = str(_piece(t, sep)).join(map(str, pieces))
    is_constant = all(string_of(node) is not None for node in parts)
    return Code(repr(text.format()) if is_constant else f"f{text!r}", Kind.STRING)


def _piece(t: Translator, node: Node) -> str | None:
    if (text := string_of(node)) is not None:
        return text.replace("{", "{{").replace("}", "}}")
    known = t.variable(node.name) if isinstance(node, Symbol) else None
    is_plain = known is not None and (
        known.kind is Kind.STRING or (known.kind is Kind.WHOLE and known.positions)
    )
    return f"{{{t.raw(node)}}}" if is_plain else None

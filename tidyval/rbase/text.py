"""Strings, with numbers written as R writes them."""

import re
from functools import partial
from itertools import pairwise
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.rbase.lifting import computed, shared
from tidyval.rbase.values import elements, recycled, simplest, strings, vector
from tidyval.rlang.syntax.deparse import deparse, quote_string
from tidyval.rlang.syntax.lexer import tokenize
from tidyval.rlang.syntax.nodes import Constant, Symbol

__all__ = [
    "cat", "grep", "grepl", "gsub", "nchar", "paste", "paste0", "sprintf",
    "str_remove", "str_remove_all", "str_replace", "sub", "substitute", "substr",
    "tolower", "toupper",
]  # fmt: skip


def _words(x: Any) -> pl.Series:
    return strings(vector(x)).fill_null("NA")


def _aligned(parts: list[pl.Series]) -> list[pl.Series]:
    size = max(map(len, parts), default=0)
    return [recycled(part, size) for part in parts]


def paste(*values: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """Join values as text, element by element, with numbers written as R writes them."""
    parts = [_words(value) for value in values] or [_words(None)]
    if any(map(len, parts)):
        parts = _aligned([words if len(words) else vector("") for words in parts])
    return simplest(computed("paste", *parts, sep=sep, collapse=collapse))


def paste0(*values: Any, collapse: str | None = None) -> Any:
    """`paste` with nothing between."""
    return paste(*values, sep="", collapse=collapse)


def sprintf(fmt: str, *values: Any) -> Any:
    """Format values by a C-style pattern, element by element."""
    forms = [form for form in re.findall(r"%[^a-zA-Z%]*([a-zA-Z%])", fmt) if form != "%"]
    parts = [
        (_words if f == "s" else vector)(value) for f, value in zip(forms, values, strict=True)
    ]
    if any(
        part.has_nulls() or (part.dtype.is_float() and part.is_infinite().any()) for part in parts
    ):
        raise ArgumentError("sprintf() is given a missing or infinite number. Use paste().")
    rows = zip(*map(elements, _aligned(parts)), strict=True) if parts else [()]
    return simplest(vector([fmt % row for row in rows]))


def cat(*values: Any, sep: str = " ") -> None:
    """Print values with no line end, and numbers to seven digits."""
    words = []
    for part in map(vector, values):
        if part.dtype.is_float():
            part = vector([float(f"{value:.7g}") for value in elements(part)])
        words += as_labels(part).fill_null("NA").to_list()
    print(sep.join(words), end="")


def substitute(source: str, /, **values: Any) -> str:
    """R source with the values of variables written in, as constants."""

    def constant(item: Any) -> str:
        if isinstance(item, str):
            return quote_string(item)
        return (
            str(item).upper()
            if isinstance(item, bool)
            else deparse(Constant(float(item), "double"))
        )

    pieces, done = [], 0
    for token, following in pairwise(tokenize(source)):
        name = token.atom.name if isinstance(token.atom, Symbol) else None
        if name in values and following.kind not in ("(", "="):
            items = [constant(item) for item in elements(values[name])]
            written = items[0] if len(items) == 1 else f"c({', '.join(items)})"
            pieces += [
                source[done : token.span.start],
                f"({written})" if written[0] == "-" else written,
            ]
            done = token.span.end
    return "".join(pieces) + source[done:]


_of_text = partial(shared, of_text=True)
tolower, toupper, nchar, substr = map(_of_text, ["tolower", "toupper", "nchar", "substr"])
grepl, sub, gsub = map(_of_text, ["grepl", "sub", "gsub"])
str_replace = _of_text("str_replace")
str_remove, str_remove_all = map(_of_text, ["str_remove", "str_remove_all"])


def grep(
    pattern: str,
    x: Any,
    ignore_case: bool = False,
    *,
    value: bool = False,
    fixed: bool = False,
    invert: bool = False,
) -> pl.Series:
    """The positions from 1, or with `value` the strings, that match a pattern."""
    found = grepl(pattern, vector(x), ignore_case, fixed=fixed) != invert
    return _words(x).filter(found) if value else vector(found.arg_true()) + 1

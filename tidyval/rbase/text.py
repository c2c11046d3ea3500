"""Strings, with numbers written as R writes them."""

import itertools
import math
import re
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import (
    as_labels,
)
from tidyval.core.files import write_whole
from tidyval.rbase.columns import strings
from tidyval.rbase.converting import as_numeric
from tidyval.rbase.lifting import computed, shared
from tidyval.rbase.times import time_labels
from tidyval.rbase.values import cycled, elements, simplest, vector
from tidyval.rlang.syntax.deparse import deparse, quote_string
from tidyval.rlang.syntax.lexer import tokenize
from tidyval.rlang.syntax.nodes import Constant, Symbol

__all__ = [
    "cat", "grep", "grepl", "gsub", "nchar", "paste", "paste0", "sprintf",
    "str_remove", "str_remove_all", "str_replace", "sub", "substitute", "substr",
    "tolower", "toupper",
]  # fmt: skip


def _words(x: Any) -> pl.Series:
    values = vector(x)
    if values.dtype == pl.Duration:
        values = vector(as_numeric(values))
    return (time_labels(values) if values.dtype == pl.Datetime else strings(values)).fill_null("NA")


def _aligned(parts: list[pl.Series]) -> list[pl.Series]:
    size = max(map(len, parts), default=0)
    return [cycled(part, size) for part in parts]


_FIELD = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\d*|\*)(\.\d*)?([a-zA-Z%])")


def sprintf(fmt: Any, *values: Any) -> Any:
    """Format values by a C-style pattern, element by element."""
    parts = [vector(value) for value in (fmt, *values)]
    rows = zip(*map(elements, _aligned(parts)), strict=True) if all(map(len, parts)) else ()
    return simplest(pl.Series([_filled(form, rest) for form, *rest in rows], dtype=pl.String))


def _filled(form: str, values: list[Any]) -> str:
    unused = iter(values)

    def field(found: re.Match[str]) -> str:
        place, flags, width, precision, kind = found.groups("")
        if kind == "%":
            return "%"
        width = str(int(next(unused, 0))) if width == "*" else width
        value = values[int(place) - 1] if place else next(unused, None)
        if value is None:
            raise ArgumentError(f"sprintf() has too few values for {form!r}.")
        if kind == "s" or (isinstance(value, float) and not math.isfinite(value)):
            cut = precision if kind == "s" else ""
            sign = "+" if "+" in flags and kind != "s" and value == math.inf else ""
            return f"%{'-' * ('-' in flags)}{width}{cut}s" % f"{sign}{_words(value).item()}"
        if isinstance(value, str) or (kind in "dixXo" and value % 1):
            raise ArgumentError(f"%{kind} cannot write {value!r}. Use %s, or round it.")
        return str(f"%{flags}{width}{precision}{kind}" % (int(value) if kind in "dixXo" else value))

    return _FIELD.sub(field, form)


def cat(
    *values: Any, sep: Any = " ", fill: bool = False, file: str = "", append: bool = False
) -> None:
    """Print values, with numbers to seven digits, and with `fill` end the line."""
    words = []
    parts = (
        part
        for value in values
        for part in (elements(value) if type(value) in (list, dict) else [value])
    )
    for part in map(vector, parts):
        if part.dtype.is_float():
            part = vector([float(f"{value:.7g}") for value in elements(part)])
        elif part.dtype in (pl.Enum, pl.Date):
            part = part.to_physical().cast(pl.Int64) + (part.dtype == pl.Enum)
        elif part.dtype == pl.Duration:
            part = vector(as_numeric(part))
        words += as_labels(part).fill_null("NA").to_list()
    gaps = itertools.cycle(elements(sep))
    text = "".join(next(gaps) + word if at else word for at, word in enumerate(words))
    written(text + "\n" * bool(fill), file, append)


def written(text: str, file: str, append: bool = False) -> None:
    """Print text, or put it in a file if one is named."""
    if not file:
        print(text, end="")
        return
    path = Path(file).expanduser()
    write_whole(path, (path.read_bytes() if append and path.exists() else b"") + text.encode())


def paste(*values: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """Join values as text, element by element, with numbers written as R writes them."""
    parts = [_words(value) for value in values] or [_words(None)]
    if any(map(len, parts)):
        parts = _aligned([words if len(words) else vector("") for words in parts])
    return simplest(computed("paste", *parts, sep=sep, collapse=collapse))


def paste0(*values: Any, collapse: str | None = None) -> Any:
    """`paste` with nothing between."""
    return paste(*values, sep="", collapse=collapse)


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

"""Regular expressions that polars' own lack, such as those that look around, and their matches."""

import itertools
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from tidyval.core import names as core_names
from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.rbase.columns import as_strings, strings
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.values import cycled, elements, shaped_like, simplest, single, vector

__all__ = [
    "chartr", "dQuote", "gregexpr", "intToUtf8", "make_unique", "nzchar", "perl_grepl", "perl_sub",
    "regexec", "regexpr", "regmatches", "sQuote", "strrep", "strtrim", "strwrap", "substr_each",
    "utf8ToInt",
]  # fmt: skip


_CLASSES = {
    "alpha": r"a-zA-Z\u00c0-\u024f", "digit": "0-9", "alnum": r"0-9a-zA-Z\u00c0-\u024f",
    "upper": "A-Z", "lower": "a-z", "space": r"\s", "blank": r" \t",
    "punct": r"!-/:-@\[-`{-~",
}  # fmt: skip


def compiled(pattern: str, ignore_case: bool = False, fixed: bool = False) -> re.Pattern[str]:
    spelt = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    try:
        return re.compile(re.escape(pattern) if fixed else spelt, re.IGNORECASE * ignore_case)
    except re.error as error:
        raise ArgumentError(f"`pattern` is no regular expression: {error}.") from error


def _of_each(x: Any, function: Callable[[str], Any], dtype: Any = pl.String) -> pl.Series:
    texts = strings(vector(x))
    return pl.Series([None if text is None else function(text) for text in texts], dtype=dtype)


def perl_grepl(pattern: str, x: Any, ignore_case: bool = False) -> Any:
    """`grepl(perl = TRUE)`."""
    found = compiled(pattern, ignore_case)
    return simplest(_of_each(x, lambda text: bool(found.search(text)), pl.Boolean).fill_null(False))


def perl_sub(
    pattern: str, replacement: str, x: Any, ignore_case: bool = False, *, every: bool = False
) -> Any:
    """`sub(perl = TRUE)`, or for `every` match `gsub`. `\\U` and `\\L` change a group's case."""
    found = compiled(pattern, ignore_case)

    def replaced(match: re.Match[str]) -> str:
        text, case = "", "E"
        for escaped, plain in re.findall(r"(?s)\\(.)|(.)", replacement):
            if escaped.isdigit():
                group = match[int(escaped)] or ""
                text += {"U": group.upper(), "L": group.lower()}.get(case, group)
            elif escaped in ("U", "L", "E"):
                case = escaped
            else:
                text += escaped or plain
        return text

    return shaped_like(x, _of_each(x, lambda text: found.sub(replaced, text, count=int(not every))))


class _Places(pl.Series):
    """Where matches start, from 1, with their lengths."""

    attributes: dict[str, pl.Series]


def _places(spans: Iterable[tuple[int, int] | None]) -> _Places:
    found = [(-1, -1) if span is None else (span[0] + 1, span[1] - span[0]) for span in spans]
    starts, sizes = (pl.Series(each) for each in zip(*(found or [(-1, -1)]), strict=True))
    places = _Places(starts)
    places.attributes = {"match.length": sizes}
    return places


def regexpr(pattern: str, text: Any, ignore_case: bool = False, *, fixed: bool = False) -> Any:
    """Where the first match starts in each string, or -1."""
    matches = map(compiled(pattern, ignore_case, fixed).search, strings(vector(text)).fill_null(""))
    return _places(match and match.span() for match in matches)


def gregexpr(
    pattern: str, text: Any, ignore_case: bool = False, *, fixed: bool = False
) -> list[Any]:
    """For each string, where all the matches start."""
    found = compiled(pattern, ignore_case, fixed)
    return [
        _places(m.span() for m in found.finditer(each))
        for each in strings(vector(text)).fill_null("")
    ]


def regexec(
    pattern: str, text: Any, ignore_case: bool = False, *, fixed: bool = False
) -> list[Any]:
    """For each string, where the first match and each of its groups start."""
    matches = map(compiled(pattern, ignore_case, fixed).search, strings(vector(text)).fill_null(""))
    return [_places(map(m.span, range(m.re.groups + 1)) if m else ()) for m in matches]


def regmatches(x: Any, m: Any) -> Any:
    """The text at the places that `regexpr`, `gregexpr` or `regexec` found."""

    def cut(texts: Iterable[str], places: _Places) -> pl.Series:
        each = zip(texts, places, places.attributes["match.length"], strict=False)
        return pl.Series(
            [s[at - 1 : at - 1 + size] for s, at, size in each if at >= 0], dtype=pl.String
        )

    texts = strings(vector(x))
    if isinstance(m, list):
        return [cut(itertools.repeat(text), places) for text, places in zip(texts, m, strict=True)]
    return simplest(cut(texts, m))


@elementwise
def substr_each(x: pl.Expr, start: pl.Expr, stop: pl.Expr) -> pl.Expr:
    """`substr` with a start and a stop for each string."""
    first = start.cast(pl.Int64).clip(1)
    return as_strings(x).str.slice(first - 1, (stop.cast(pl.Int64) - first + 1).clip(0))


@elementwise
def chartr(old: str, new: str, x: pl.Expr) -> pl.Expr:
    """Each character of `old` replaced by the one in its place in `new`. `a-c` is a range."""
    sides = (
        re.sub(r"(.)-(.)", lambda m: "".join(map(chr, range(ord(m[1]), ord(m[2]) + 1))), s)
        for s in (old, new)
    )
    return as_strings(x).str.replace_many(dict(zip(*sides, strict=False)))


@elementwise
def nzchar(x: pl.Expr) -> pl.Expr:
    """Whether each string has any character."""
    return as_strings(x).ne_missing("")


@elementwise
def strtrim(x: pl.Expr, width: int) -> pl.Expr:
    """The first characters of each string."""
    return as_strings(x).str.head(int(width))


def strrep(x: Any, times: Any) -> Any:
    """Each string, so many times over."""
    size = max(len(vector(x)), len(vector(times)))
    pairs = zip(cycled(strings(vector(x)), size), cycled(vector(times), size), strict=True)
    return simplest(
        vector([text and text * check_whole(n // 1, "times", 0, 10**7) for text, n in pairs])
    )


def strwrap(x: Any, width: int = 72) -> Any:
    """The words in lines that are shorter than `width`."""
    paragraphs = (" ".join(p.split()) for text in elements(x) for p in re.split(r"\n\s*\n", text))
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return simplest(
        vector(
            [
                line
                for p in paragraphs
                for line in textwrap.wrap(p, int(width) - 1, **options) or [""]
            ]
        )
    )


def make_unique(names: Any) -> Any:
    """The names, with a number after each that repeats an earlier one."""
    return simplest(vector(core_names.make_unique(strings(vector(names)))))


def sQuote(x: Any, q: bool = True) -> Any:
    """Each string in single quotes, which are plain unless `q`."""
    return simplest(_of_each(x, ("\u2018{}\u2019" if q else "'{}'").format))


def dQuote(x: Any, q: bool = True) -> Any:
    """Each string in double quotes, which are plain unless `q`."""
    return simplest(_of_each(x, ("\u201c{}\u201d" if q else '"{}"').format))


def utf8ToInt(x: Any) -> Any:
    """The code of each character of a string."""
    return simplest(vector([ord(character) for character in single(x)]))


def intToUtf8(x: Any, multiple: bool = False) -> Any:
    """The characters with these codes, in one string unless `multiple`."""
    characters = [chr(int(code)) for code in elements(x)]
    return simplest(vector(characters)) if multiple else "".join(characters)

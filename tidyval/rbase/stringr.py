"""stringr, beyond what formulas share with it."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.rbase.columns import as_strings, strings
from tidyval.rbase.lifting import elementwise, shared
from tidyval.rbase.ordering import sort
from tidyval.rbase.values import elements, labelled, simplest, vector

__all__ = [
    "fixed", "glue_collapse", "regex", "str_c", "str_count", "str_detect", "str_dup", "str_ends",
    "str_extract", "str_extract_all", "str_flatten", "str_locate", "str_match", "str_pad",
    "str_replace_all", "str_replace_na", "str_sort", "str_split", "str_split_1", "str_split_fixed",
    "str_split_i", "str_squish", "str_starts", "str_sub", "str_subset", "str_to_sentence",
    "str_to_title", "str_trim", "str_trunc", "str_which", "str_wrap", "word",
]  # fmt: skip

_CUT = "\x1f"
_LOOKS_AROUND = re.compile(r"\(\?<?[=!]")
_detected, _replaced = (shared(name, of_text=True) for name in ("str_detect", "str_replace_all"))


@elementwise
def str_count(string: pl.Expr, pattern: str) -> pl.Expr:
    """The number of matches in each string."""
    return as_strings(string).str.count_matches(pattern).cast(pl.Int64)


@elementwise
def str_starts(string: pl.Expr, pattern: str) -> pl.Expr:
    """Whether each string begins with a match."""
    return as_strings(string).str.contains(f"^(?:{pattern})")


@elementwise
def str_ends(string: pl.Expr, pattern: str) -> pl.Expr:
    """Whether each string ends with a match."""
    return as_strings(string).str.contains(f"(?:{pattern})$")


@elementwise
def str_squish(string: pl.Expr) -> pl.Expr:
    """Each string with single spaces inside it, and none around it."""
    return as_strings(string).str.replace_all(r"\s+", " ").str.strip_chars()


@elementwise
def str_split_i(string: pl.Expr, pattern: str, i: int) -> pl.Expr:
    """One piece of each string, by its position from 1, or from the end if that is negative."""
    pieces = as_strings(string).str.replace_all(pattern, _CUT).str.split(_CUT)
    return pieces.list.get(int(i) - (i > 0), null_on_oob=True)


def str_extract_all(string: Any, pattern: str) -> list[pl.Series]:
    """For each string, all its matches."""
    return _each(strings(vector(string)).str.extract_all(pattern))


def _each(lists: pl.Series) -> list[pl.Series]:
    return [pl.Series([None] if pieces is None else pieces, dtype=pl.String) for pieces in lists]


def str_split_fixed(string: Any, pattern: str, n: int) -> Any:
    """A matrix of `n` pieces of each string, the last of which holds all the rest."""
    return _filled(split_at(strings(vector(string)), pattern, n).to_list(), int(n))


def _filled(rows: list[Any], width: int) -> Any:
    padded = [[*(row or [None]), *[""] * width][:width] for row in rows]
    return np.array(padded, dtype=object)


def str_c(*values: Any, sep: str = "", collapse: str | None = None) -> Any:
    """Like `paste0`, but missing wherever a part is."""
    parts = [strings(vector(value)) for value in values]
    joined = pl.select(
        pl.concat_str([pl.lit(p[0] if len(p) == 1 else p) for p in parts], separator=sep)
    )
    if collapse is not None:
        joined = joined.select(pl.first().str.join(collapse, ignore_nulls=False))
    return simplest(joined.to_series())


@elementwise
def str_sub(string: pl.Expr, start: int = 1, end: int = -1) -> pl.Expr:
    """The characters from `start` to `end`. Negative positions count from the last."""
    text = as_strings(string)
    size = text.str.len_chars().cast(pl.Int64)
    first, last = (pl.lit(at) if at >= 0 else size + at + 1 for at in (start, end))
    return text.str.slice(first.clip(1) - 1, (last - first.clip(1) + 1).clip(0))


@elementwise
def str_to_title(string: pl.Expr) -> pl.Expr:
    """Each word with a capital first letter."""
    letters = re.compile(r"\w+(?:['.]\w+)*")
    return _each_string(string, lambda text: letters.sub(lambda found: found[0].capitalize(), text))


def fixed(pattern: str, ignore_case: bool = False) -> str:
    """A pattern that matches this very text."""
    return regex(pl.escape_regex(pattern), ignore_case)


def regex(pattern: str, ignore_case: bool = False) -> str:
    """A pattern with its options written in."""
    return "(?i)" * ignore_case + pattern


@elementwise
def str_detect(string: pl.Expr, pattern: str, negate: bool = False) -> pl.Expr:
    """Whether each string has a match, or with `negate` has none."""
    found: pl.Expr = _detected(string, pattern)
    return ~found if negate else found


@elementwise
def str_replace_all(string: pl.Expr, pattern: Any, replacement: str | None = None) -> pl.Expr:
    """Replace every match. A `pattern` with names gives several, with their replacements."""
    pairs = pattern if isinstance(pattern, Mapping) else {pattern: replacement}
    for old, new in pairs.items():
        string = _replaced(string, old, new)
    return string


@elementwise
def str_extract(string: pl.Expr, pattern: str, group: int = 0) -> pl.Expr:
    """The first match in each string, or one group of it."""
    if not _LOOKS_AROUND.search(pattern):
        return as_strings(string).str.extract(pattern, int(group))
    # polars' patterns cannot look ahead or behind.
    search = re.compile(pattern).search
    return _each_string(string, lambda text: (found := search(text)) and found[int(group)])


def _each_string(string: pl.Expr, change: Any) -> pl.Expr:
    def changed(texts: pl.Series) -> pl.Series:
        return pl.Series(
            [None if text is None else change(text) for text in texts], dtype=pl.String
        )

    return as_strings(string).map_batches(changed, pl.String, is_elementwise=True)


def str_match(string: Any, pattern: str) -> Any:
    """A matrix with each string's first match, and then each of its groups."""
    groups = strings(vector(string)).str.extract_groups(f"({pattern})").struct.unnest()
    return groups.to_numpy()


def str_locate(string: Any, pattern: str) -> Any:
    """A matrix with the positions, from 1, at which each string's first match starts and ends."""
    before, found = (
        strings(vector(string)).str.extract_groups(f"^(?s:(.*?))({pattern})").struct.unnest()[:, :2]
    )
    start = before.str.len_chars().cast(pl.Float64)
    return labelled(
        np.column_stack([start + 1, start + found.str.len_chars()]), [], ["start", "end"]
    )


def str_subset(string: Any, pattern: str, negate: bool = False) -> pl.Series:
    """The strings that have a match."""
    return strings(vector(string)).filter(str_detect(vector(string), pattern, negate))


def str_which(string: Any, pattern: str, negate: bool = False) -> pl.Series:
    """The positions, from 1, of the strings that have a match."""
    return vector(str_detect(vector(string), pattern, negate).arg_true()) + 1


def str_split(string: Any, pattern: str, n: int | None = None, simplify: bool = False) -> Any:
    """For each string, at most `n` pieces between the matches: as a list, or a matrix's rows."""
    pieces = split_at(strings(vector(string)), pattern, n)
    return _filled(pieces.to_list(), max(map(len, _each(pieces)))) if simplify else _each(pieces)


def split_at(text: pl.Series, pattern: str, most: int | None = None) -> pl.Series:
    """Lists of the pieces between matches. The last of `most` pieces holds all the rest."""
    if not pattern:
        return text.str.split("")
    for _ in range(0 if most is None else int(most) - 1):
        text = text.str.replace(pattern, _CUT)
    return (text.str.replace_all(pattern, _CUT) if most is None else text).str.split(_CUT)


def str_split_1(string: str, pattern: str) -> pl.Series:
    """The pieces of one string."""
    return _each(split_at(vector(string), pattern))[0]


@elementwise
def word(string: pl.Expr, start: int = 1, end: int | None = None, sep: str = " ") -> pl.Expr:
    """The words from `start` to `end`. Negative positions count from the last."""

    def chosen(text: str) -> str | None:
        words = text.split(sep)
        first, last = (
            int(at) - 1 if at > 0 else len(words) + int(at) for at in (start, end or start)
        )
        return sep.join(words[first : last + 1]) if first >= 0 and last < len(words) else None

    return _each_string(string, chosen)


@elementwise
def str_pad(string: pl.Expr, width: int, side: str = "left", pad: str = " ") -> pl.Expr:
    """Each string filled to a width, on the "left", the "right" or "both" sides."""
    text = as_strings(string)
    if check_choice(side, "side", ("left", "right", "both")) == "both":
        half = (text.str.len_chars().cast(pl.Int64) + int(width)) // 2
        return text.str.pad_start(half, pad).str.pad_end(int(width), pad)
    return (text.str.pad_start if side == "left" else text.str.pad_end)(int(width), pad)


@elementwise
def str_trim(string: pl.Expr, side: str = "both") -> pl.Expr:
    """Each string without the white space on its "left", its "right" or "both" sides."""
    text = as_strings(string).str
    ways = {"both": text.strip_chars, "left": text.strip_chars_start, "right": text.strip_chars_end}
    return ways[check_choice(side, "side", tuple(ways))]()


@elementwise
def str_trunc(string: pl.Expr, width: int, *, ellipsis: str = "...") -> pl.Expr:
    """Each string cut to a width, with an `ellipsis` for what is gone."""
    text = as_strings(string)
    shortened = text.str.head(int(width) - len(ellipsis)) + ellipsis
    return pl.when(text.str.len_chars() > width).then(shortened).otherwise(text)


@elementwise
def str_wrap(string: pl.Expr, width: int = 80) -> pl.Expr:
    """Each string in lines of at most `width` characters. R evens the lines; this fills each."""
    wrapper = textwrap.TextWrapper(int(width), break_long_words=False, break_on_hyphens=False)
    return _each_string(string, lambda text: wrapper.fill(" ".join(text.split())))


@elementwise
def str_to_sentence(string: pl.Expr) -> pl.Expr:
    """Each string with a capital at its start, and at that of each further sentence."""
    start = re.compile(r"(^\W*|[!?]\s*|\.\s+(?=[A-Z]))(\w)(.*?)(?=[!?]|\.\s+[A-Z]|$)", re.DOTALL)
    return _each_string(
        string, lambda text: start.sub(lambda at: at[1] + at[2].upper() + at[3].lower(), text)
    )


@elementwise
def str_replace_na(string: pl.Expr, replacement: Any = "NA") -> pl.Expr:
    """The values as text, with the missing ones replaced."""
    return as_strings(string).fill_null(strings(vector(replacement))[0])


@elementwise
def str_dup(string: pl.Expr, times: pl.Expr) -> pl.Expr:
    """Each string, so many times over."""
    return as_strings(string).repeat_by(times.cast(pl.Int64)).list.join("", ignore_nulls=False)


def str_sort(x: Any, decreasing: bool = False) -> Any:
    """The strings in alphabetical order."""
    return sort(strings(vector(x)), decreasing)


def str_flatten(string: Any, collapse: str = "", last: str | None = None) -> Any:
    """One string of all, with `collapse` between them, or `last` before the last."""
    texts = strings(vector(string))
    if last is not None and len(texts) > 1:
        texts = pl.concat([texts[:-2], texts[-2:].str.join(last, ignore_nulls=False)])
    return elements(texts.str.join(collapse, ignore_nulls=False))[0]


def glue_collapse(x: Any, sep: str = "", *, last: str | None = None) -> Any:
    """`str_flatten`, by glue's names."""
    return str_flatten(x, sep, last)

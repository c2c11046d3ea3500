"""More of stringr, and the scales package's ways to write numbers."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.text import str_detect
from tidyval.rbase.values import as_strings, simplest, strings, vector

__all__ = [
    "comma", "percent", "str_count", "str_ends", "str_extract_all", "str_pad", "str_split",
    "str_split_fixed", "str_split_i", "str_squish", "str_starts", "str_subset", "word",
]  # fmt: skip

_CUT = "\x1f"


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
def str_pad(string: pl.Expr, width: int, side: str = "left", pad: str = " ") -> pl.Expr:
    """Each string filled to a width, on the "left" or on the "right"."""
    text = as_strings(string).str
    is_left = check_choice(side, "side", ("left", "right")) == "left"
    return (text.pad_start if is_left else text.pad_end)(int(width), pad)


@elementwise
def str_split_i(string: pl.Expr, pattern: str, i: int) -> pl.Expr:
    """One piece of each string, by its position from 1, or from the end if that is negative."""
    pieces = as_strings(string).str.replace_all(pattern, _CUT).str.split(_CUT)
    return pieces.list.get(int(i) - (i > 0), null_on_oob=True)


def word(string: Any, start: int = 1) -> Any:
    """One word of each string."""
    return str_split_i(string, " ", start)


def str_subset(string: Any, pattern: str) -> pl.Series:
    """The strings that have a match."""
    return strings(vector(string)).filter(str_detect(vector(string), pattern))


def str_extract_all(string: Any, pattern: str) -> list[pl.Series]:
    """For each string, all its matches."""
    return _each(strings(vector(string)).str.extract_all(pattern))


def _each(lists: pl.Series) -> list[pl.Series]:
    return [pl.Series([None] if pieces is None else pieces, dtype=pl.String) for pieces in lists]


def str_split(string: Any, pattern: str, *, simplify: bool = False) -> Any:
    """For each string, the pieces between the matches: as a list, or as the rows of a matrix."""
    text = strings(vector(string))
    pieces = text.str.replace_all(pattern, _CUT).str.split(_CUT) if pattern else text.str.split("")
    return _filled(pieces.to_list(), max(map(len, _each(pieces)))) if simplify else _each(pieces)


def str_split_fixed(string: Any, pattern: str, n: int) -> Any:
    """A matrix of `n` pieces of each string, the last of which holds all the rest."""
    text = strings(vector(string))
    for _ in range(int(n) - 1):
        text = text.str.replace(pattern, _CUT)
    return _filled(text.str.split(_CUT).to_list(), int(n))


def _filled(rows: list[Any], width: int) -> Any:
    padded = [[*(row or [None]), *[""] * width][:width] for row in rows]
    return np.array(padded, dtype=object)


def _accuracy(values: pl.Series) -> float:
    """The coarsest rounding that tells neighbouring values apart."""
    gaps = np.diff(np.unique(values.filter(values.is_finite()).to_numpy()))
    if not len(gaps) or gaps.min() < 2**-26:
        return 1
    step = 10.0 ** (math.floor(math.log10(gaps.min())) - 1)
    is_coarse = (np.round(gaps / step) % 10 == 0).all()
    return min(step * 10 if is_coarse else step, 1)


def _written(x: Any, scale: float, accuracy: float | None, mark: str, suffix: str) -> Any:
    values = vector(x).cast(pl.Float64) * scale
    step = accuracy or _accuracy(values)
    form = f",.{max(-math.floor(math.log10(step)), 0)}f"
    rounded = (None if value is None else np.round(value / step) * step + 0.0 for value in values)
    words = [None if v is None else f"{v:{form}}".replace(",", mark) + suffix for v in rounded]
    return simplest(pl.Series(words, dtype=pl.String))


def percent(x: Any, accuracy: float | None = None) -> Any:
    """Shares as percentages, rounded to a multiple of `accuracy`."""
    return _written(x, 100, accuracy, " ", "%")


def comma(x: Any, accuracy: float | None = None) -> Any:
    """Numbers with commas between thousands, rounded to a multiple of `accuracy`."""
    return _written(x, 1, accuracy, ",", "")

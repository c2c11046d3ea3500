"""Numbers as text, and text taken apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import is_nominal
from tidyval.core.names import make_name
from tidyval.core.printing import format_numbers
from tidyval.rbase.columns import as_strings, strings
from tidyval.rbase.converting import as_numeric, time_unit
from tidyval.rbase.lifting import elementwise, shared
from tidyval.rbase.patterns import compiled, make_unique
from tidyval.rbase.text import paste, sprintf, written
from tidyval.rbase.times import time_labels
from tidyval.rbase.values import elements, shaped_like, simplest, vector

__all__ = [
    "endsWith", "format", "formatC", "make_names", "parse_number", "prettyNum", "printed",
    "startsWith", "str_length", "str_to_lower", "str_to_upper", "strsplit", "substring", "toString",
    "trimws", "writeLines",
]  # fmt: skip

trimws, str_length, str_to_lower, str_to_upper, startsWith, endsWith = (
    shared(name, of_text=True)
    for name in (
        "trimws", "str_length", "str_to_lower", "str_to_upper", "startsWith", "endsWith"
    )
)  # fmt: skip


def format(
    x: Any,
    format: str | None = None,
    *,
    digits: int = 7,
    nsmall: int = 0,
    big_mark: str = "",
    scientific: bool | None = None,
    trim: bool = False,
    width: int = 0,
    justify: str = "left",
    decimal_mark: str = ".",
) -> Any:
    """Values as strings of one width, with the decimals that `digits` significant figures need."""
    pad = {"left": str.ljust, "right": str.rjust, "centre": str.center, "none": lambda s, _: s}[
        check_choice(justify, "justify", ("left", "right", "centre", "none"))
    ]

    def texts(values: pl.Series) -> pl.Series:
        if values.dtype == pl.Duration:
            unit = time_unit(values)
            return texts(vector(as_numeric(values))) + f" {unit}"
        if values.dtype.is_temporal():
            return time_labels(values, format)
        if format is not None:
            raise ArgumentError("Only dates and times take a `format`. For numbers, name `digits`.")
        is_number = values.dtype.is_numeric()
        if is_number:
            marks = str.maketrans({",": big_mark, ".": decimal_mark})
            words = [
                w.translate(marks)
                for w in _numbers(values, int(digits), int(nsmall), ",", scientific)
            ]
        else:
            words = strings(values).fill_null("NA").to_list()
        size = max([int(width), *(() if trim and is_number else map(len, words))])
        fill = str.rjust if is_number or values.dtype == pl.Boolean else pad
        return pl.Series([fill(word, size) for word in words], dtype=pl.String)

    if isinstance(x, pl.DataFrame):
        return x.with_columns(texts(vector(c)).alias(c.name) for c in x)
    found = shaped_like(x, texts(vector(x)))
    return simplest(found) if isinstance(found, pl.Series) else found


def prettyNum(
    x: Any, big_mark: str = "", *, digits: int = 7, scientific: bool | None = None
) -> Any:
    """Each number on its own, as `format` writes it."""
    each = (format(v, big_mark=big_mark, digits=digits, scientific=scientific) for v in elements(x))
    return shaped_like(x, vector(list(each)))


def writeLines(text: Any, con: str = "", sep: str = "\n") -> None:
    """Print each string on a line, or write them to the file `con`."""
    written("".join(line + sep for line in strings(vector(text)).fill_null("NA")), con)


def strsplit(x: Any, split: str | None, fixed: bool = False) -> list[pl.Series]:
    """For each string, the pieces between the matches of a pattern."""
    found = compiled(split or "", fixed=fixed)

    def pieces(text: str) -> Iterator[str]:
        while text:
            match = found.search(text)
            if match is None:
                yield text
                return
            # A match of nothing splits off one character.
            yield text[: match.start() if match.end() else 1]
            text = text[match.end() or 1 :]

    texts = strings(vector(x))
    return [pl.Series([None] if s is None else list(pieces(s)), dtype=pl.String) for s in texts]


def make_names(names: Any, unique: bool = False) -> Any:
    """The names as R's syntax allows them, and with `unique` no two alike."""
    made = vector([make_name(name) for name in strings(vector(names)).fill_null("NA")])
    return make_unique(made) if unique else simplest(made)


def _numbers(
    values: pl.Series, digits: int, nsmall: int, mark: str, scientific: bool | None
) -> list[str]:
    finite = values.filter(values.cast(pl.Float64).is_finite()).to_list()
    usual = [word.strip() for word in format_numbers(finite, digits, nsmall)]
    is_scientific = "e" in "".join(usual)
    if scientific or (is_scientific and scientific is None and values.dtype.is_float()):
        fronts = (f"{value:.{digits - 1}e}".partition("e")[0].rstrip("0") for value in finite)
        form = f".{max((len(front.partition('.')[2]) for front in fronts), default=0)}e"
    else:
        fixed = (np.format_float_positional(float(v), digits, fractional=False) for v in finite)
        form = f",.{max([nsmall, *(len(word.partition('.')[2].rstrip('0')) for word in fixed)])}f"
    special = {None: "NA", float("inf"): "Inf", float("-inf"): "-Inf"}
    return [special.get(value) or f"{value:{form}}".replace(",", mark) for value in values]


def toString(x: Any) -> Any:
    """The values in one string, with commas between them."""
    return paste(x, collapse=", ")


def formatC(
    x: Any,
    *,
    width: int = 0,
    digits: int | None = None,
    format: str | None = None,
    flag: str = "",
    big_mark: str = "",
) -> Any:
    """Each number by C's `format`: "f", "e", "g" or "d"."""
    values = vector(x)
    if is_nominal(values.dtype):
        return sprintf(f"%{flag.strip('0')}{int(width) or ''}s", values)
    kind = check_choice(
        format or ("d" if values.dtype.is_integer() else "g"), "format", tuple("fegd")
    )
    precision = ".0f" if kind == "d" else f".{4 if digits is None else int(digits)}{kind}"
    words = ["NA" if v is None else f"{v:,{precision}}".replace(",", big_mark) for v in values]
    fill = {"": str.rjust, "0": str.zfill, "-": str.ljust}[
        check_choice(flag, "flag", ("", "0", "-"))
    ]
    return shaped_like(x, vector([fill(word, int(width)) for word in words]))


@elementwise
def substring(text: pl.Expr, first: int, last: int = 1_000_000) -> pl.Expr:
    """The characters from `first` to `last`, counting from 1."""
    start = max(int(first), 1)
    return as_strings(text).str.slice(start - 1, max(int(last) - start + 1, 0))


def printed(x: Any) -> Any:
    """Print a value, and pass it on."""
    print(x)
    return x


@elementwise
def parse_number(x: pl.Expr) -> pl.Expr:
    """The first number in each string, without the commas between its thousands."""
    found = as_strings(x).str.extract(r"-?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?", 0)
    return found.str.replace_all(",", "").cast(pl.Float64)

"""Numbers as text, and text taken apart."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.names import make_name
from tidyval.core.printing import format_numbers
from tidyval.rbase.lifting import elementwise, shared
from tidyval.rbase.text import gsub, paste
from tidyval.rbase.values import as_strings, named_like, simplest, strings, vector

__all__ = [
    "endsWith",
    "format",
    "formatC",
    "make_names",
    "parse_number",
    "printed",
    "startsWith",
    "str_length",
    "str_to_lower",
    "str_to_upper",
    "strsplit",
    "substring",
    "toString",
    "trimws",
    "writeLines",
]  # fmt: skip

trimws, str_length, str_to_lower, str_to_upper, startsWith, endsWith = (
    shared(name, of_text=True)
    for name in (
        "trimws", "str_length", "str_to_lower", "str_to_upper", "startsWith", "endsWith"
    )
)  # fmt: skip
_CUT = "\x1f"


def format(
    x: Any,
    format_: str | None = None,
    *,
    digits: int = 7,
    nsmall: int = 0,
    big_mark: str = "",
    scientific: bool | None = None,
    trim: bool = False,
) -> Any:
    """Values as strings of one width, with the decimals that `digits` significant figures need."""
    if isinstance(x, pl.DataFrame):
        options = {"digits": digits, "nsmall": nsmall, "big_mark": big_mark, "trim": trim}
        each = (vector(format(c, scientific=scientific, **options)).alias(c.name) for c in x)  # type: ignore[arg-type]
        return pl.DataFrame(list(each))
    values = vector(x)
    if format_ is not None:
        if not values.dtype.is_temporal():
            raise ArgumentError("Only dates and times take a `format`. For numbers, name `digits`.")
        return simplest(values.dt.strftime(format_))
    if values.dtype.is_numeric():
        words = _numbers(values, digits, nsmall, big_mark, scientific)
        width = 0 if trim else max(map(len, words), default=0)
        texts = vector([word.rjust(width) for word in words])
    else:
        texts = strings(values).fill_null("NA")
        width = max(map(len, texts), default=0)
        texts = (
            texts.str.pad_start(width) if values.dtype == pl.Boolean else texts.str.pad_end(width)
        )
    return named_like(x, texts) if isinstance(x, Mapping) else simplest(texts)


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
    digits: int | None = None,
    format: str | None = None,
    width: int = 0,
    flag: str = "",
    big_mark: str = "",
) -> Any:
    """Each number by C's `format`: "f", "e", "g" or "d"."""
    values = vector(x)
    kind = check_choice(
        format or ("d" if values.dtype.is_integer() else "g"), "format", tuple("fegd")
    )
    precision = ".0f" if kind == "d" else f".{4 if digits is None else int(digits)}{kind}"
    words = ["NA" if v is None else f"{v:,{precision}}".replace(",", big_mark) for v in values]
    fill = {"": str.rjust, "0": str.zfill, "-": str.ljust}[
        check_choice(flag, "flag", ("", "0", "-"))
    ]
    return simplest(vector([fill(word, int(width)) for word in words]))


@elementwise
def substring(text: pl.Expr, first: int, last: int = 1_000_000) -> pl.Expr:
    """The characters from `first` to `last`, counting from 1."""
    start = max(int(first), 1)
    return as_strings(text).str.slice(start - 1, max(int(last) - start + 1, 0))


def printed(x: Any) -> Any:
    """Print a value, and pass it on."""
    print(x)
    return x


def writeLines(text: Any) -> None:
    """Print each string on a line."""
    print(paste(text, collapse="\n"))


def strsplit(x: Any, split: str, fixed: bool = False) -> list[pl.Series]:
    """For each string, the pieces between the matches of a pattern."""
    marked = vector(gsub(split, _CUT, vector(x), fixed=fixed)) if split else vector(x)
    pieces = [[None] if s is None else s.split(_CUT) if split else list(s) for s in marked]
    return [pl.Series(p[:-1] if p[-1:] == [""] else p, dtype=pl.String) for p in pieces]


@elementwise
def parse_number(x: pl.Expr) -> pl.Expr:
    """The first number in each string, without the commas between its thousands."""
    found = as_strings(x).str.extract(r"-?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?", 0)
    return found.str.replace_all(",", "").cast(pl.Float64)


def make_names(names: Any) -> Any:
    """The names as R's syntax allows them."""
    return simplest(vector([make_name(name) for name in strings(vector(names)).fill_null("NA")]))

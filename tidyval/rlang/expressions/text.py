"""R's common functions of strings and dates."""

import re
from collections.abc import Callable

import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import DataError
from tidyval.core.factors import is_nominal
from tidyval.rlang.expressions.registry import r_function
from tidyval.rlang.expressions.vectors import spread, strings

_LONGEST = 2**31


@r_function("toupper", "str_to_upper")
def _upper(x: pl.Series) -> pl.Series:
    return strings(x).str.to_uppercase()


@r_function("tolower", "str_to_lower")
def _lower(x: pl.Series) -> pl.Series:
    return strings(x).str.to_lowercase()


@r_function("trimws", "str_trim")
def _trim(x: pl.Series) -> pl.Series:
    return strings(x).str.strip_chars(" \t\r\n")


@r_function("nchar", "str_length")
def _length(x: pl.Series) -> pl.Series:
    return strings(x).str.len_chars().cast(pl.Int64)


@r_function("substr")
def _substr(x: pl.Series, start: float, stop: float) -> pl.Series:
    first = max(check_whole(start // 1, "start", -_LONGEST, _LONGEST), 1)
    last = check_whole(stop // 1, "stop", -_LONGEST, _LONGEST)
    return strings(x).str.slice(first - 1, max(last - first + 1, 0))


@r_function("paste")
def paste(*vectors: pl.Series, sep: str = " ", collapse: str | None = None) -> pl.Series:
    parts = spread(*(strings(x).fill_null("NA") for x in vectors))
    joined = pl.select(pl.concat_str(parts, separator=sep)).to_series()
    return joined if collapse is None else joined.str.join(collapse)


@r_function("paste0")
def _paste0(*vectors: pl.Series, collapse: str | None = None) -> pl.Series:
    return paste(*vectors, sep="", collapse=collapse)


@r_function("startsWith")
def _starts_with(x: pl.Series, prefix: str) -> pl.Series:
    return strings(x).str.starts_with(prefix)


@r_function("endsWith")
def _ends_with(x: pl.Series, suffix: str) -> pl.Series:
    return strings(x).str.ends_with(suffix)


def _pattern(pattern: str, ignore_case: bool, fixed: bool) -> str:
    return pl.escape_regex(pattern) if fixed else ("(?si)" if ignore_case else "(?s)") + pattern


@r_function("grepl")
def _grepl(
    pattern: str, x: pl.Series, ignore_case: bool = False, *, fixed: bool = False
) -> pl.Series:
    return _detect(x, _pattern(pattern, ignore_case, fixed)).fill_null(False)


@r_function("str_detect")
def _detect(string: pl.Series, pattern: str) -> pl.Series:
    return strings(string).str.contains(pattern)


def _replacement(text: str, fixed: bool) -> str:
    """R writes a group as \\1, and polars as ${1}."""
    escaped = text.replace("$", "$$")
    if fixed:
        return escaped
    return re.sub(r"\\(.)", lambda m: f"${{{m[1]}}}" if m[1].isdigit() else m[1], escaped)


def _substitution(base: str, replace: str, remove: str, every: bool) -> None:
    def replaced(x: pl.Series, pattern: str, replacement: str) -> pl.Series:
        # The group keeps polars from taking a plain pattern and its replacement literally.
        method = strings(x).str.replace_all if every else strings(x).str.replace
        return method(f"(?:{pattern})", replacement)

    @r_function(base)
    def in_base_order(
        pattern: str,
        replacement: str,
        x: pl.Series,
        ignore_case: bool = False,
        *,
        fixed: bool = False,
    ) -> pl.Series:
        return replaced(x, _pattern(pattern, ignore_case, fixed), _replacement(replacement, fixed))

    @r_function(replace)
    def string_first(string: pl.Series, pattern: str, replacement: str) -> pl.Series:
        return replaced(string, pattern, _replacement(replacement, fixed=False))

    @r_function(remove)
    def removing(string: pl.Series, pattern: str) -> pl.Series:
        return replaced(string, pattern, "")


_substitution("sub", "str_replace", "str_remove", every=False)
_substitution("gsub", "str_replace_all", "str_remove_all", every=True)


@r_function("as.Date")
def _as_date(x: pl.Series, format: str = "%Y-%m-%d") -> pl.Series:
    return strings(x).str.to_date(format) if is_nominal(x.dtype) else x.cast(pl.Date)


def _date_part(names: tuple[str, ...], part: Callable[[pl.Series], pl.Series]) -> None:
    @r_function(*names)
    def run(x: pl.Series) -> pl.Series:
        if is_nominal(x.dtype):
            # lubridate reads text that begins with a date such as 2020-01-31.
            dates = strings(x).str.head(10).str.to_date("%Y-%m-%d", strict=False)
            x = dates if dates.null_count() == x.null_count() else x
        if not isinstance(x.dtype, pl.Date | pl.Datetime):
            raise DataError(f"{names[0]}() needs a date. Convert it with as.Date().")
        return part(x).cast(pl.Int64)


_date_part(("year",), lambda x: x.dt.year())
_date_part(("month",), lambda x: x.dt.month())
_date_part(("day", "mday"), lambda x: x.dt.day())
_date_part(("yday",), lambda x: x.dt.ordinal_day())
_date_part(("wday",), lambda x: x.dt.weekday() % 7 + 1)

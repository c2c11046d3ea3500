"""The type that a column of text is read as, by readr's rules or by those of `read.csv`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.errors import DataError, warn

_TRUE, _FALSE = ["T", "TRUE", "True", "true"], ["F", "FALSE", "False", "false"]
_DAY = r"^\d{4}[-/]\d\d[-/]\d\d"
_TIME_FORMS = [f"%Y-%m-%dT{clock}{zone}" for zone in ("%#z", "") for clock in ("%T%.f", "%R")]
_LOOKS_LIKE = {
    r"^\d{1,2}[-/. ](\d{1,2}|\p{L}{3,9})[-/. ]\d{4}$": "dates that are not in ISO form",
    r"^(\p{Sc} ?[-+]?[\d.,]+|[-+]?[\d.,]+( ?[%\p{Sc}]| \p{L}{1,3}))$": "numbers with units",
    r"^[\d--0-9][\d\p{P}]*$": "digits that are not ASCII",
}
_MOSTLY = 0.8
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?$")
FRACTION = re.compile(r"-?\d+\.\d+(e[-+]?\d+)?$")


class Marks(NamedTuple):
    """How numbers are written. With no `grouping`, nothing stands between thousands."""

    decimal: str = "."
    grouping: str | None = None

    @property
    def number(self) -> str:
        point = pl.escape_regex(self.decimal)
        groups = "" if self.grouping is None else rf"|[1-9]\d{{0,2}}([{self.grouping}]\d{{3}})+"
        pattern = rf"^[-+]?(((\d+{groups})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?|Inf|NaN)$"
        return pattern.replace(r"\d", "[0-9]")


def without(text: pl.Series, missing: Sequence[str]) -> pl.Series:
    return pl.select(pl.when(~pl.lit(text).is_in(list(missing))).then(text)).to_series()


def whole_numbers(text: pl.Series) -> pl.Series | None:
    """The column as integers, if it has values and R's integers can hold them all."""
    whole = text.cast(pl.Int32, strict=False)
    return whole.cast(pl.Int64) if whole.null_count() == text.null_count() < len(text) else None


def plain_numbers(columns: Sequence[pl.Series], missing: Sequence[str]) -> dict[int, pl.Series]:
    """By position, the columns of finite numbers with decimal points, parsed together for speed."""
    parsed = {at: column for at, column in enumerate(columns) if column.dtype.is_float()}
    others = ((at, column) for at, column in enumerate(columns) if at not in parsed and len(column))
    starts = {at: column for at, column in others if NUMBER.match(column[0] or "")}
    if not starts:
        return parsed
    rows, text = len(columns[0]), pl.concat(starts.values(), rechunk=False).alias("")
    cell, number = pl.first(), pl.first().cast(pl.Float64, strict=False)
    is_missing = pl.any_horizontal(pl.lit(False), *(cell == mark for mark in missing))
    is_code = cell.str.starts_with("0") & (number.abs() >= 1) | cell.str.starts_with("00")
    is_odd = ~is_missing & (~number.is_finite() | is_code).fill_null(True)
    values, odd = (
        text.to_frame().lazy().select(value=pl.when(~is_missing).then(number), odd=is_odd).collect()
    )
    values = values.rechunk()
    is_plain = ~np.asarray(odd.to_numpy().reshape(-1, rows).any(axis=1))
    return parsed | {at: values.slice(n * rows, rows) for n, at in enumerate(starts) if is_plain[n]}


def typed(text: pl.Series, name: str, marks: Marks, *, readr: bool) -> pl.Series:
    """The column in the first type that all its values fit."""
    present = text.drop_nulls() if text.has_nulls() else text
    true, false = _TRUE + ["t"] * readr, _FALSE + ["f"] * readr
    if all(first in true + false for first in present[:1]) and present.is_in(true + false).all():
        return text.is_in(true)
    if not present.str.contains(r"\d|Inf|NaN").any():
        return text
    is_number = present.str.contains(marks.number)
    if is_number.all():
        # readr takes numbers with leading zeros for codes.
        return (
            text if readr and present.str.contains(r"^0\d").any() else _numbers(text, marks, readr)
        )
    if readr and present.str.contains(_DAY).all() and (times := _times(text)) is not None:
        return times
    _explain_text(present, present.filter(~is_number), name, marks)
    return text


def _numbers(text: pl.Series, marks: Marks, readr: bool) -> pl.Series:
    if marks.grouping is not None:
        text = text.str.replace_all(marks.grouping, "", literal=True)
    text = text.str.replace(",", ".", literal=True)
    whole = None if readr else whole_numbers(text)
    return text.cast(pl.Float64).fill_nan(None) if whole is None else whole


def _times(text: pl.Series) -> pl.Series | None:
    """ISO dates, or times in UTC."""
    iso = text.str.replace_all("/", "-").str.replace(" ", "T")
    times = iso.str.to_date("%Y-%m-%d", strict=False)
    if times.null_count() > text.null_count():
        forms = (
            iso.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False)
            for form in [*_TIME_FORMS, "%Y-%m-%d"]
        )
        times = pl.select(pl.coalesce(forms)).to_series()
    return times if times.null_count() == text.null_count() else None


def _explain_text(present: pl.Series, odd: pl.Series, name: str, marks: Marks) -> None:
    """Say why a column of numbers is left as strings."""
    other = "," if marks.decimal == "." else "."
    fitting = [
        f"{option}={other!r}"
        for option, each in (
            ("decimal_mark", Marks(other, marks.decimal)),
            ("grouping_mark", Marks(marks.decimal, other)),
        )
        if odd.str.contains(each.number).all()
    ]
    if len(odd) == len(present) and fitting == ["decimal_mark=','"]:
        # With no plain number among them, these may as well be lists.
        warn(
            f"Column {name!r} is read as strings. If {odd[0]!r} is a number, use read_delim() "
            "with decimal_mark=','."
        )
    elif fitting:
        raise DataError(
            f"Column {name!r} holds numbers such as {odd[0]!r}, but the decimal mark is "
            f"{marks.decimal!r}. Use read_delim() with {' or '.join(fitting)}."
        )
    for pattern, what in _LOOKS_LIKE.items():
        if present.head(1).str.contains(pattern).all() and present.str.contains(pattern).all():
            warn(f"Column {name!r} is read as strings. It holds {what}, such as {odd[0]!r}.")
    if len(odd) <= max((1 - _MOSTLY) * len(present), len(present) > 2):
        warn(
            f"Column {name!r} is read as strings, because it holds {odd[0]!r} among its numbers. "
            "If that means a missing value, list it among the missing strings."
        )

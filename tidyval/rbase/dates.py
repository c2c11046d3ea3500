"""Dates and times from text, as lubridate reads them."""

from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.values import simplest, vector

__all__ = ["as_date", "difftime", "dmy", "hour", "mdy", "minute", "quarter", "ymd", "ymd_hms"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIELDS = {"y": r"\d{4}|\d{2}", "m": r"\d{1,2}|[a-z]{3,9}", "d": r"\d{1,2}"}
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def _date(x: pl.Expr, order: str, time: str = "") -> pl.Expr:
    """The text in ISO's order, or missing."""
    fields = r"(?:st|nd|rd|th)?[^a-z\d]*".join(f"(?<{key}>{_FIELDS[key]})" for key in order)
    text = x.cast(pl.String).str.to_lowercase().str.strip_chars()
    found = text.str.extract_groups(f"^{fields}(?<time>{time})$").struct
    year = found["y"].cast(pl.Int64)
    # As in R, two digits stand for a year from 1969 to 2068.
    year = pl.when(found["y"].str.len_chars() == 2).then((year + 31) % 100 + 1969).otherwise(year)
    month = found["m"].str.head(3).replace({name: str(at) for at, name in enumerate(_MONTHS, 1)})
    clock = found["time"].str.extract_all(r"\d+").list.join(":")
    return pl.format("{}-{}-{} {}", year, month, found["d"], clock).str.strip_chars()


@elementwise
def ymd(x: pl.Expr) -> pl.Expr:
    """Dates that are written with the year, the month and then the day."""
    return _date(x, "ymd").str.to_date("%Y-%m-%d", strict=False)


@elementwise
def mdy(x: pl.Expr) -> pl.Expr:
    """Dates that are written with the month, the day and then the year."""
    return _date(x, "mdy").str.to_date("%Y-%m-%d", strict=False)


@elementwise
def dmy(x: pl.Expr) -> pl.Expr:
    """Dates that are written with the day, the month and then the year."""
    return _date(x, "dmy").str.to_date("%Y-%m-%d", strict=False)


@elementwise
def ymd_hms(x: pl.Expr) -> pl.Expr:
    """Times in UTC that are written from the year down to the second."""
    text = _date(x, "ymd", r"[ t]\d{1,2}\D\d{1,2}\D\d{1,2}(?:z|\.0+(?:\+00:00)?)?")
    whole = text.str.extract(r"^\S+ \d+:\d+:\d+", 0)
    return whole.str.to_datetime("%Y-%m-%d %H:%M:%S", time_zone="UTC", strict=False)


@elementwise
def as_date(x: pl.Expr) -> pl.Expr:
    """The day of a time in its own zone, or of a string."""

    def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        if dtype == pl.String:
            return (
                _date(x, "ymd", r"(?:[ t].*)?")
                .str.extract(r"^\S+", 0)
                .str.to_date("%Y-%m-%d", strict=False)
            )
        return x.dt.date() if dtype == pl.Datetime else x.cast(pl.Int64).cast(pl.Date)

    return x.pipe_with_dtype(planned)


@elementwise
def hour(x: pl.Expr) -> pl.Expr:
    """The hour of each time."""
    return x.dt.hour().cast(pl.Int64)


@elementwise
def minute(x: pl.Expr) -> pl.Expr:
    """The minute of each time."""
    return x.dt.minute().cast(pl.Int64)


@elementwise
def quarter(x: pl.Expr) -> pl.Expr:
    """The quarter of the year, from 1 to 4."""
    return x.dt.quarter().cast(pl.Int64)


def difftime(time1: Any, time2: Any, *, units: str) -> Any:
    """The time from the second to the first, as a number of these `units`."""
    full = next((name for name in _SECONDS if name.startswith(units)), units)
    seconds = (vector(time1) - vector(time2)).dt.total_microseconds() / 1e6
    return simplest(seconds / _SECONDS[check_choice(full, "units", tuple(_SECONDS))])

"""Dates and times, as lubridate reads them, takes them apart and moves them."""

import re
from collections.abc import Callable
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import factor_dtype
from tidyval.rbase.lifting import elementwise, shared
from tidyval.rbase.values import simplest, vector

__all__ = [
    "add_period", "as_date", "as_datetime", "ceiling_date", "day", "days_in_month", "decimal_date",
    "difftime", "dmy", "dmy_hm", "dmy_hms", "floor_date", "hour", "isoweek", "leap_year",
    "make_date", "mday", "mdy", "mdy_hm", "mdy_hms", "minute", "month", "my", "quarter",
    "round_date", "second", "semester", "time_between", "time_length", "wday", "week", "yday",
    "ydm", "year", "ym", "ymd", "ymd_hm", "ymd_hms",
]  # fmt: skip

_FIELDS = {"y": r"\d{4}|\d{2}", "m": r"\d{1,2}|[a-z]{3,9}", "d": r"\d{1,2}"}
_MONTH_NAMES = """January February March April May June July August September October November
December""".split()  # noqa: SIM905
_DAY_NAMES = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_UNITS = {
    "second": "s", "minute": "m", "hour": "h", "day": "d", "week": "w", "month": "mo",
    "quarter": "q", "year": "y",
}  # fmt: skip
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def _date(x: pl.Expr, order: str, time: str = "") -> pl.Expr:
    """The text in ISO's order, or missing."""
    fields = r"(?:st|nd|rd|th)?[^a-z\d]*".join(f"(?<{key}>{_FIELDS[key]})" for key in order)
    text = x.cast(pl.String).str.to_lowercase().str.strip_chars()
    found = text.str.extract_groups(f"^{fields}(?<time>{time})$").struct
    year = found["y"].cast(pl.Int64)
    # As in R, two digits stand for a year from 1969 to 2068.
    year = pl.when(found["y"].str.len_chars() == 2).then((year + 31) % 100 + 1969).otherwise(year)
    numbers = {name[:3].lower(): str(at) for at, name in enumerate(_MONTH_NAMES, 1)}
    month = found["m"].str.head(3).replace(numbers)
    clock = found["time"].str.extract_all(r"\d+").list.join(":")
    return pl.format(
        "{}-{}-{} {}", year, month, found["d"] if "d" in order else 1, clock
    ).str.strip_chars()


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


def difftime(time1: Any, time2: Any, *, units: str) -> Any:
    """The time from the second to the first, as a number of these `units`."""
    full = next((name for name in _SECONDS if name.startswith(units)), units)
    seconds = (vector(time1) - vector(time2)).dt.total_microseconds() / 1e6
    return simplest(seconds / _SECONDS[check_choice(full, "units", tuple(_SECONDS))])


def _reading(order: str, clock: str = "") -> Callable[..., Any]:
    """A reader for the year, month and day in this order, and then these fields of the time."""

    def dates(x: pl.Expr) -> pl.Expr:
        return _date(x, order).str.to_date("%Y-%m-%d", strict=False)

    def times(x: pl.Expr) -> pl.Expr:
        fields = r"\D".join([r"\d{1,2}"] * len(clock))
        text = _date(x, order, rf"[ t]{fields}(?:z|\.0+(?:\+00:00)?)?")
        whole = text.str.extract(rf"^\S+ {fields}", 0) + ":00" * (3 - len(clock))
        return whole.str.to_datetime("%Y-%m-%d %H:%M:%S", time_zone="UTC", strict=False)

    read = times if clock else dates
    read.__name__ = read.__qualname__ = f"{order}_{clock}".strip("_")
    read.__doc__ = (
        f"Dates, or times in UTC, from text with its fields in the order {read.__name__}."
    )
    return elementwise(read)


ymd, mdy, dmy, ydm, ym, my = map(_reading, ("ymd", "mdy", "dmy", "ydm", "ym", "my"))
ymd_hms, mdy_hms, dmy_hms = (_reading(order, "hms") for order in ("ymd", "mdy", "dmy"))
ymd_hm, mdy_hm, dmy_hm = (_reading(order, "hm") for order in ("ymd", "mdy", "dmy"))


@elementwise
def as_datetime(x: pl.Expr) -> pl.Expr:
    """A time in UTC: of a string, a date, or the seconds since 1970."""

    def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        in_utc = pl.Datetime("us", "UTC")
        if dtype == pl.String:
            return pl.coalesce(ymd_hms(x), ymd_hm(x), ymd(x).cast(in_utc))
        return (x * 1e6).cast(pl.Int64).cast(in_utc) if dtype.is_numeric() else x.cast(in_utc)

    return x.pipe_with_dtype(planned)


@elementwise
def make_date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """Dates from their parts. One that does not exist is missing."""
    parts = (part.cast(pl.Int64) for part in (year, month, day))
    return pl.format("{}-{}-{}", *parts).str.to_date("%Y-%m-%d", strict=False)


def _part(name: str, taken: Callable[[pl.Expr], pl.Expr]) -> Callable[..., Any]:
    def part(x: pl.Expr) -> pl.Expr:
        return taken(x).cast(pl.Int64)

    part.__name__ = part.__qualname__ = name
    part.__doc__ = f"lubridate's `{name}` of each date or time."
    return elementwise(part)


year, day, mday, yday, _month, _weekday = map(
    shared, ["year", "day", "mday", "yday", "month", "wday"]
)
hour = _part("hour", lambda x: x.dt.hour())
minute = _part("minute", lambda x: x.dt.minute())
second = _part("second", lambda x: x.dt.second())
quarter = _part("quarter", lambda x: x.dt.quarter())
semester = _part("semester", lambda x: (x.dt.quarter() + 1) // 2)
week = _part("week", lambda x: (x.dt.ordinal_day() + 6) // 7)
isoweek = _part("isoweek", lambda x: x.dt.week())
days_in_month = _part("days_in_month", lambda x: x.dt.days_in_month())


def _named(numbers: pl.Expr, names: Any, abbr: bool) -> pl.Expr:
    levels = [name[:3] if abbr else name for name in names]
    return numbers.replace_strict(dict(enumerate(levels, 1))).cast(factor_dtype(levels, True))


@elementwise
def month(x: pl.Expr, label: bool = False, abbr: bool = True) -> pl.Expr:
    """The month's number, or with `label` its English name as an ordered factor."""
    return _named(_month(x), _MONTH_NAMES, abbr) if label else pl.Expr.cast(_month(x), pl.Int64)


@elementwise
def wday(x: pl.Expr, label: bool = False, abbr: bool = True, week_start: int = 7) -> pl.Expr:
    """The day of the week from 1, or with `label` its English name. Weeks start on Sunday, 7."""
    first = int(week_start) % 7
    numbers: pl.Expr = (_weekday(x) - 1 - first) % 7 + 1
    return _named(numbers, _DAY_NAMES[first:] + _DAY_NAMES[:first], abbr) if label else numbers


@elementwise
def leap_year(date: pl.Expr) -> pl.Expr:
    """Whether each date is in a leap year."""
    return date.dt.is_leap_year()


@elementwise
def decimal_date(date: pl.Expr) -> pl.Expr:
    """The year, with the share of it that has passed."""
    passed = (date - date.dt.truncate("1y")).dt.total_seconds() / _SECONDS["days"]
    return date.dt.year() + passed / (365 + date.dt.is_leap_year().cast(pl.Int64))


def _step(unit: str) -> str:
    """polars' spelling of a unit such as "month" or "15 minutes"."""
    found = re.fullmatch(r"(\d*) ?([a-z]+?)s?", unit)
    names = [name for name in _UNITS if found and name.startswith(found[2])]
    if found is None or len(names) != 1:
        raise ArgumentError(f"`unit` must be one of {', '.join(_UNITS)}, not {unit!r}.")
    return (found[1] or "1") + _UNITS[names[0]]


@elementwise
def floor_date(x: pl.Expr, unit: str = "seconds", week_start: int = 7) -> pl.Expr:
    """The start of the unit that each date or time is in."""
    # polars' weeks start on Monday.
    shift = (1 - int(week_start)) % 7 if _step(unit).endswith("w") else 0
    return x.dt.offset_by(f"{shift}d").dt.truncate(_step(unit)).dt.offset_by(f"-{shift}d")


@elementwise
def ceiling_date(x: pl.Expr, unit: str = "seconds", *, week_start: int = 7) -> pl.Expr:
    """The start of the next unit. A time that is at a start stays, but a date does not."""
    start: pl.Expr = floor_date(x, unit, week_start)
    following = start.dt.offset_by(_step(unit))
    stays = x.pipe_with_dtype(lambda x, dtype: (x == start) & (dtype != pl.Date))
    return pl.when(stays).then(x).otherwise(following)


@elementwise
def round_date(x: pl.Expr, unit: str = "second", week_start: int = 7) -> pl.Expr:
    """The nearest start of a unit, or of two the later."""
    start: pl.Expr = floor_date(x, unit, week_start)
    following = start.dt.offset_by(_step(unit))
    return pl.when(x - start < following - x).then(start).otherwise(following)


@elementwise
def add_period(x: pl.Expr, count: pl.Expr, unit: str, roll: bool = False) -> pl.Expr:
    """Move by so many units. A day that its month lacks is missing, or with `roll` the last."""
    step = _step(unit).removeprefix("1")
    if step in ("s", "m", "h"):
        x = x.pipe_with_dtype(lambda x, dtype: as_datetime(x) if dtype == pl.Date else x)
    moved = x.dt.offset_by(count.cast(pl.Int64).cast(pl.String) + step)
    if roll or step not in ("mo", "y"):
        return moved
    return pl.when(moved.dt.day() == x.dt.day()).then(moved)


@elementwise
def time_between(start: pl.Expr, end: pl.Expr, unit: str = "second") -> pl.Expr:
    """`time_length(interval(start, end), unit)`, with years and months by the calendar."""
    start, end, step = as_datetime(start), as_datetime(end), _step(unit).removeprefix("1")
    if step not in ("mo", "y"):
        return pl.Expr.cast(time_length(end - start, unit), pl.Float64)
    whole = (end.dt.year() - start.dt.year()).cast(pl.Int64)
    if step == "mo":
        whole = 12 * whole + end.dt.month().cast(pl.Int64) - start.dt.month().cast(pl.Int64)
    whole -= (add_period(start, whole, unit, roll=True) > end).cast(pl.Int64)
    before, after = (add_period(start, whole + more, unit, roll=True) for more in (0, 1))
    share: pl.Expr = (end - before).dt.total_seconds() / (after - before).dt.total_seconds()
    return pl.Expr.add(share, whole)


@elementwise
def time_length(x: pl.Expr, unit: str = "second") -> pl.Expr:
    """A difference of times as a number of units. A year has 365.25 days."""
    year = 365.25 * _SECONDS["days"]
    seconds = dict(
        zip(_UNITS.values(), [*_SECONDS.values(), year / 12, year / 4, year], strict=True)
    )
    return x.dt.total_microseconds() / 1e6 / seconds[_step(unit).removeprefix("1")]

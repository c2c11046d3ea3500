"""Base R's dates and times. A time with no zone stands for one in the machine's own."""

import datetime
import re
from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import check_cells
from tidyval.core.errors import DataError
from tidyval.core.factors import as_labels, is_nominal
from tidyval.rbase.lifting import elementwise
from tidyval.rbase.values import elements, vector

__all__ = [
    "ISOdate", "as_Date", "as_POSIXct", "as_POSIXlt", "julian", "months", "quarters", "strftime",
    "strptime", "weekdays",
]  # fmt: skip


_DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d")
_TIME_FORMS = tuple(
    f"{day}{clock}" for clock in (" %H:%M:%OS", " %H:%M", "") for day in _DATE_FORMS
)
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_SECONDS_IN = {"sec": 1, "min": 60, "hour": 3600, "day": 86_400, "DSTday": 86_400, "week": 604_800}
_SHORT_FORMS = {
    "%F": "%Y-%m-%d",
    "%T": "%H:%M:%S",
    "%R": "%H:%M",
    "%D": "%m/%d/%y",
    "%OS": "%S",
    "%e": "%d",
    "%h": "%b",
}


def _read_time(text: str, form: str) -> datetime.datetime | None:
    """As in R, what follows the last field is passed over."""
    for names in dict.fromkeys([form, form.replace("%b", "%B"), form.replace("%B", "%b")]):
        try:
            return datetime.datetime.strptime(text, names)
        except ValueError as error:
            if rest := str(error).partition("unconverted data remains: ")[2]:
                fraction = re.match(r"\.\d+", rest) if names.endswith("%S") else None
                whole = datetime.datetime.strptime(text.removesuffix(rest), names)
                return whole + datetime.timedelta(seconds=float(fraction[0]) if fraction else 0)
    return None


def _read_times(values: pl.Series, forms: Sequence[str], *, is_given: bool) -> pl.Series:
    """By the first of the forms to fit the first value."""
    texts = as_labels(values).str.strip_chars()
    distinct = texts.drop_nulls().unique(maintain_order=True).to_list()
    first = next(filter(None, distinct), None)
    spelt = [re.sub("|".join(_SHORT_FORMS), lambda m: _SHORT_FORMS[m[0]], form) for form in forms]
    form = next((f for f in spelt if is_given or first is None or _read_time(first, f)), None)
    if form is None:
        raise DataError(f"{first!r} is in no standard form. Give its `format`.")
    read = (_read_time(text, form) for text in distinct)
    naive = [
        t and (t.astimezone(datetime.UTC).replace(tzinfo=None) if t.tzinfo else t) for t in read
    ]
    times = pl.Series(naive, dtype=pl.Datetime("us"))
    return texts.replace_strict(
        pl.Series(distinct, dtype=pl.String), times, default=None, return_dtype=times.dtype
    )


def _of_each(x: pl.Expr, convert: Callable[[pl.Series], pl.Series]) -> pl.Expr:
    def planned(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        return values.map_batches(convert, convert(pl.Series(dtype=dtype)).dtype)

    return x.pipe_with_dtype(planned)


@elementwise
def as_Date(
    x: pl.Expr,
    format: str | None = None,
    *,
    tryFormats: Any = _DATE_FORMS,
    origin: Any = "1970-01-01",
    tz: str = "UTC",
) -> pl.Expr:
    """Dates from text in a `format`, from days since an `origin`, or from times in a zone."""

    def convert(values: pl.Series) -> pl.Series:
        if is_nominal(values.dtype):
            forms = elements(tryFormats) if format is None else [format]
            return _read_times(values, forms, is_given=format is not None).dt.date()
        if values.dtype.is_numeric():
            start = vector(as_Date(format or origin)).to_physical()[0]
            return (values.cast(pl.Float64).floor().cast(pl.Int32) + int(start)).cast(pl.Date)
        is_zoned = tz and getattr(values.dtype, "time_zone", None)
        return (values.dt.convert_time_zone(tz).dt.date() if is_zoned else values).cast(pl.Date)

    return _of_each(x, convert)


@elementwise
def as_POSIXct(
    x: pl.Expr, tz: str = "", format: str | None = None, *, origin: Any = "1970-01-01"
) -> pl.Expr:
    """Times from text in a `format`, from dates, or from seconds since an `origin`."""
    zone = {"": None, "GMT": "UTC"}.get(tz, tz)

    def convert(values: pl.Series) -> pl.Series:
        if is_nominal(values.dtype):
            forms = _TIME_FORMS if format is None else [format]
            times = _read_times(values, forms, is_given=format is not None)
            if "%z" not in (format or ""):
                return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        elif values.dtype.is_numeric():
            start = vector(as_Date(origin)).to_physical()[0] * 86_400
            times = ((values.cast(pl.Float64) + start) * 1e6).cast(pl.Int64).cast(pl.Datetime("us"))
        elif values.dtype == pl.Datetime:
            return values
        else:
            times = values.cast(pl.Datetime("us"))
        return times.dt.replace_time_zone("UTC").dt.convert_time_zone(zone or "UTC")

    return _of_each(x, convert)


as_POSIXlt = as_POSIXct


@elementwise
def strptime(x: pl.Expr, format: str, tz: str = "") -> pl.Expr:
    """Times from text in a `format`."""
    read: pl.Expr = as_POSIXct(x.cast(pl.String), tz, format)
    return read


def time_labels(values: pl.Series, form: str | None = None) -> pl.Series:
    """Dates or times as text. By default, midnight is left out if all the times are that."""
    if form is None:
        has_clock = values.dtype == pl.Datetime and (values.dt.time() != datetime.time()).any()
        form = "%Y-%m-%d %H:%M:%S" if has_clock else "%Y-%m-%d"
    times = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values
    return times.dt.strftime(form.replace("%OS", "%S"))


@elementwise
def strftime(x: pl.Expr, format: str | None = None) -> pl.Expr:
    """Dates or times as text."""
    return _of_each(as_POSIXct(x), lambda values: time_labels(values, format))


@elementwise
def weekdays(x: pl.Expr, abbreviate: bool = False) -> pl.Expr:
    """The day of the week, in English."""
    return x.dt.strftime("%a" if abbreviate else "%A")


@elementwise
def months(x: pl.Expr, abbreviate: bool = False) -> pl.Expr:
    """The month, in English."""
    return x.dt.strftime("%b" if abbreviate else "%B")


@elementwise
def quarters(x: pl.Expr) -> pl.Expr:
    """The quarter of the year, from "Q1" to "Q4"."""
    return "Q" + x.dt.quarter().cast(pl.String)


@elementwise
def julian(x: pl.Expr) -> pl.Expr:
    """The days since 1970 began."""
    return x.cast(pl.Date).cast(pl.Float64)


@elementwise
def ISOdate(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """Noon in UTC of each day."""
    return pl.datetime(year, month, day, 12, time_zone="UTC")


def time_sequence(start: Any, to: Any, by: Any, size: Any) -> pl.Series:
    """R's `seq` of dates or times. `by` is a number of days or seconds, or such as "2 weeks"."""
    unit = datetime.timedelta(seconds=1 if isinstance(start, datetime.datetime) else 86_400)
    if by is None:
        by = unit if size is None else (to - start) / max(int(size) - 1, 1)
    months_apart, step = 0, by if isinstance(by, datetime.timedelta | str) else by * unit
    if isinstance(step, str):
        count, _, name = step.rpartition(" ")
        name = check_choice(name.removesuffix("s"), "by", (*_MONTHS_IN, *_SECONDS_IN))
        months_apart = int(count or 1) * _MONTHS_IN.get(name, 0)
        step = datetime.timedelta(seconds=int(count or 1) * _SECONDS_IN.get(name, 0))
    if size is None:
        size = (to - start) // (step or months_apart * datetime.timedelta(days=28)) + 1
    check_cells(max(int(size), 0), 1, "The sequence", "Take longer steps.")

    def later(steps: int) -> Any:
        # As in R, a day that a month lacks runs on into the next.
        year, month = divmod(start.year * 12 + start.month - 1 + steps * months_apart, 12)
        first = start.replace(year=year, month=month + 1, day=1)
        return first + datetime.timedelta(days=start.day - 1) + steps * step

    values = map(later, range(int(size)))
    return vector([v for v in values if to is None or min(start, to) <= v <= max(start, to)])

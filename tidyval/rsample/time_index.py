"""Arithmetic on a sorted column of times or numbers."""

import math
from datetime import date, datetime, time, timedelta
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import get_column, is_missing, to_floats
from tidyval.core.series import unnamed

Span: TypeAlias = float | timedelta | str

_SECOND = 10**6
_DAY = 86_400 * _SECOND
_LONGEST_SPAN = 10**6 * _DAY
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_DAYS = {"week": 7, "day": 1}
_MICROSECONDS = {
    "hour": 3600 * _SECOND,
    "minute": 60 * _SECOND,
    "second": _SECOND,
    "millisecond": 1000,
}


def sorted_index(frame: pl.DataFrame, name: str) -> pl.Series:
    index = unnamed(get_column(frame, name, "index"))
    if not (index.dtype.is_numeric() or index.dtype in (pl.Date, pl.Datetime)):
        raise DataError(f"The index {name!r} must hold dates, times or numbers, not {index.dtype}.")
    if is_missing(index).any():
        raise DataError(f"The index {name!r} has missing values. Drop those rows.")
    if not index.is_sorted():
        raise DataError(f"The index {name!r} must never decrease. Use data.sort({name!r}) first.")
    return index


def positions(index: pl.Series) -> NDArray[Any]:
    """Numbers as they are, and times as microseconds."""
    if index.dtype.is_temporal():
        return index.dt.epoch("us").to_numpy()
    return index.to_numpy() if index.dtype == pl.Int64 else to_floats(index)


def shifted(index: pl.Series, span: Span, sign: int, name: str) -> NDArray[Any] | None:
    """The positions of the index moved forwards or backwards; None for an endless span."""
    if isinstance(span, str | timedelta) and not index.dtype.is_temporal():
        raise ArgumentError(f"The index holds numbers, so `{name}` must be a number, not {span!r}.")
    if isinstance(span, str):
        if span.startswith("-"):
            raise ArgumentError(f"`{name}` must not be negative, but is {span!r}.")
        times = index.cast(pl.Datetime("us")) if index.dtype == pl.Date else index
        try:
            return positions(times.dt.offset_by("-" * (sign < 0) + span))
        except (pl.exceptions.InvalidOperationError, pl.exceptions.ComputeError) as error:
            raise ArgumentError(
                f"The index cannot move by {span!r} ({str(error).splitlines()[0]}). "
                f'Give `{name}` as a polars duration, such as "2w" or "1mo".'
            ) from error
    unit = _DAY if index.dtype == pl.Date else _SECOND
    if isinstance(span, timedelta):
        span = span / timedelta(microseconds=unit)
    length = check_number(span, name, 0)
    if math.isinf(length):
        return None
    if index.dtype.is_temporal():
        length = round(min(length * unit, _LONGEST_SPAN))
    elif length.is_integer() and length < 2**53:
        # Whole steps keep a large integer index exact.
        length = int(length)
    moved: NDArray[Any] = positions(index) + sign * length
    return moved


def periods(index: pl.Series, period: str, every: int, origin: date | None) -> Ints:
    """How many blocks of `every` periods lie between the origin and each time."""
    lengths = _MONTHS | _DAYS | _MICROSECONDS
    check_choice(period, "period", lengths)
    if not index.dtype.is_temporal():
        raise DataError("`index` must hold dates or times. For numbers, use sliding_index().")
    start = _origin(origin, getattr(index.dtype, "time_zone", None) or "UTC")
    elapsed: Ints
    if period in _MONTHS:
        elapsed = 12 * (index.dt.year().to_numpy().astype(np.int64) - start.year)
        if period != "year":
            elapsed += index.dt.month().to_numpy() - start.month
    elif period in _DAYS:
        days = index.dt.date().to_physical().to_numpy().astype(np.int64)
        elapsed = days - (start.date() - date(1970, 1, 1)).days
    else:
        elapsed = positions(index) - round(start.timestamp() * _SECOND)
    return elapsed // (lengths[period] * every)


def _origin(origin: date | None, zone: str) -> datetime:
    """The origin on the index's clock. By default it is the start of 1970 there."""
    if origin is None:
        origin = date(1970, 1, 1)
    if not isinstance(origin, date):
        raise ArgumentError(f"`origin` must be a date or a datetime, not {origin!r}.")
    moment = origin if isinstance(origin, datetime) else datetime.combine(origin, time())
    clock = ZoneInfo(zone)
    return moment.astimezone(clock) if moment.tzinfo else moment.replace(tzinfo=clock)

"""Steps that make predictors from dates and times of day."""

from collections.abc import Collection, Iterable, Sequence
from datetime import MAXYEAR, MINYEAR
from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, one_or_more
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, alternatives
from tidyval.core.factors import factor_dtype
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.recipes.define import add_step
from tidyval.recipes.holidays import HOLIDAYS
from tidyval.recipes.shapes import ExpandStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_WHEN = pl.first()
_LABELS = {
    "dow": ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"),
    "month": ("January", "February", "March", "April", "May", "June", "July", "August",
              "September", "October", "November", "December"),
}  # fmt: skip


def _decimal_year() -> pl.Expr:
    start = _WHEN.dt.truncate("1y")
    first, now, last = (at.dt.epoch("ms") for at in (start, _WHEN, start.dt.offset_by("1y")))
    return _WHEN.dt.year() + (now - first) / (last - first)


_DATE_FEATURES = {
    "year": _WHEN.dt.year(),
    "doy": _WHEN.dt.ordinal_day(),
    "mday": _WHEN.dt.day(),
    "week": (_WHEN.dt.ordinal_day() + 6) // 7,
    "decimal": _decimal_year(),
    "semester": (_WHEN.dt.month() + 5) // 6,
    "quarter": _WHEN.dt.quarter(),
    "dow": _WHEN.dt.weekday() % 7 + 1,
    "month": _WHEN.dt.month(),
}
_SECONDS = _WHEN.dt.second(fractional=True)
_TIME_FEATURES = {
    "am": _WHEN.dt.hour() < 12,
    "hour": _WHEN.dt.hour(),
    "hour12": (_WHEN.dt.hour() + 11) % 12 + 1,
    "minute": _WHEN.dt.minute(),
    "second": _SECONDS,
    "decimal_day": _WHEN.dt.hour() + (_SECONDS + _WHEN.dt.minute() * 60.0) / 3600,
}


def _check_names(given: str | Sequence[str], argument: str, known: Collection[str]) -> None:
    names = one_or_more(given) if isinstance(given, Collection) else []
    if not (names and all(isinstance(n, str) for n in names) and len({*names}) == len(names)):
        raise ArgumentError(f"`{argument}` must be a list of different names, not {given!r}.")
    for name in names:
        if name not in known:
            raise ArgumentError(f"`{argument}` cannot be {name!r}. {alternatives(name, known)}")


@frozen
class _CalendarStep(ExpandStep[str | None]):
    """It learns a column's time zone, on whose clocks it reads new rows too."""

    accepts: ClassVar[tuple[str, ...]] = ("date", "datetime")

    def parts(self, when: pl.Series) -> Iterable[pl.Series]:
        """The new columns, each named by its feature alone."""
        raise NotImplementedError

    def learn_column(self, column: pl.Series, training: Training) -> str | None:
        return column.dtype.time_zone if isinstance(column.dtype, pl.Datetime) else None

    def expand(self, column: pl.Series, learned: str | None) -> Iterable[pl.Series]:
        when, dtype = unnamed(column), column.dtype
        if learned and isinstance(dtype, pl.Datetime) and dtype.time_zone not in (None, learned):
            note_correction("new times are read in the time zone of the training rows")
            when = when.dt.convert_time_zone(learned)
        for part in self.parts(when):
            wide = part.cast(pl.Int32) if part.dtype.is_integer() else part
            yield wide.alias(f"{column.name}_{part.name}")


@frozen
class _FeatureStep(_CalendarStep):
    known: ClassVar[dict[str, pl.Expr]]

    features: str | Sequence[str]

    def check(self) -> None:
        _check_names(self.features, "features", self.known)

    def parts(self, when: pl.Series) -> Iterable[pl.Series]:
        return when.to_frame().select(
            **{name: self.known[name] for name in one_or_more(self.features)}
        )

    def _rows(self, terms: Iterable[str]) -> Iterable[Row]:
        return [
            (term, name) for term in sorted(terms) for name in sorted(one_or_more(self.features))
        ]

    def tidy_rows(self, learned: dict[str, str | None], selected: Sequence[str]) -> Iterable[Row]:
        return self._rows(selected)

    def untrained_rows(self) -> Iterable[Row]:
        return self._rows(self.labels())


@frozen
class DateFeatures(_FeatureStep):
    name = "date"
    title = "Date features from"
    known = _DATE_FEATURES
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String, "ordinal": pl.Boolean}

    abbr: bool
    label: bool
    ordinal: bool

    def check(self) -> None:
        super().check()
        for name in ("abbr", "label", "ordinal"):
            check_flag(getattr(self, name), name)

    def parts(self, when: pl.Series) -> Iterable[pl.Series]:
        for part in super().parts(when):
            if self.label and part.name in _LABELS:
                levels = [label[:3] if self.abbr else label for label in _LABELS[part.name]]
                lookup = pl.Series(part.name, [None, *levels], factor_dtype(levels, self.ordinal))
                yield lookup.gather(part)
            else:
                yield part

    def _rows(self, terms: Iterable[str]) -> Iterable[Row]:
        return [(*row, self.ordinal) for row in super()._rows(terms)]


@verb("recipes")
def step_date(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    features: str | Sequence[str] = ("dow", "month", "year"),
    abbr: bool = True,
    label: bool = True,
    ordinal: bool = False,
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add columns for parts of a date.

    `features` are among "year", "semester", "quarter", "month", "week" (counted from 1 January),
    "doy", "mday" and "dow" (day of the year, month and week), and "decimal" (the year with its
    fraction). "dow", from Sunday, and "month" are factors with English names, or numbers from 1
    with `label=False`; `abbr` shortens the names, and `ordinal` orders the levels.

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("~ .", pl.select(day=pl.date(2024, 2, 29))).step_date("day")
    >>> rec.prep().bake(None).row(0)[1:]
    ('Thu', 'Feb', 2024)
    """
    step = DateFeatures(
        features,
        abbr,
        label,
        ordinal,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@frozen
class TimeFeatures(_FeatureStep):
    name = "time"
    title = "Time features from"
    accepts = ("datetime",)
    known = _TIME_FEATURES
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}


@verb("recipes")
def step_time(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    features: str | Sequence[str] = ("hour", "minute", "second"),
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add columns for parts of the time of day, in the time zone of the training column.

    `features` are among "am", "hour", "hour12", "minute", "second" and "decimal_day" (the hour
    with its fraction).

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": pl.Series(["2024-12-24 18:30:00"]).str.to_datetime()})
    >>> rec = tv.recipe("~ .", data).step_time("x")
    >>> rec.prep().bake(None).drop("x").row(0, named=True)
    {'x_hour': 18, 'x_minute': 30, 'x_second': 0.0}
    """
    step = TimeFeatures(
        features, keep_original_cols=keep_original_cols, terms=terms, role=role, skip=skip, id=id
    )
    return add_step(recipe, step)


@frozen
class Holiday(_CalendarStep):
    name = "holiday"
    title = "Holiday features from"
    tidy_columns: ClassVar = {"terms": pl.String, "holiday": pl.String}

    holidays: str | Sequence[str]

    def check(self) -> None:
        _check_names(self.holidays, "holidays", HOLIDAYS)

    def parts(self, when: pl.Series) -> Iterable[pl.Series]:
        days = when.dt.date()
        zoned = isinstance(when.dtype, pl.Datetime) and when.dtype.time_zone not in (None, "UTC")
        if zoned and not days.equals(when.dt.convert_time_zone("UTC").dt.date()):
            note_correction("a holiday is a day in the column's time zone, not in UTC")
        distinct = days.unique().sort()
        years = [y for y in distinct.dt.year().drop_nulls().unique() if MINYEAR <= y <= MAXYEAR]
        calendar, positions = distinct.to_numpy(), distinct.search_sorted(days)
        for name in one_or_more(self.holidays):
            dates = np.array([day for year in years for day in HOLIDAYS[name](year)], "M8[D]")
            marks = pl.Series(name, np.isin(calendar, dates).astype(np.int32))
            yield (marks.scatter(0, None) if distinct.has_nulls() else marks).gather(positions)

    def tidy_column(self, learned: str | None) -> Iterable[Row]:
        return [(name,) for name in one_or_more(self.holidays)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, *row) for label in self.labels() for row in self.tidy_column(None)]


@verb("recipes")
def step_holiday(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    holidays: str | Sequence[str] = ("LaborDay", "NewYearsDay", "ChristmasDay"),
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add a 0/1 column for each of `holidays`, whose names `list_holidays` gives.

    The day itself is marked, and not a weekday off in its place. "LaborDay" is 1 May; that of the
    United States is "USLaborDay".

    For `terms`, `role`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": pl.Series(["2024-12-24", "2024-12-25"]).str.to_date()})
    >>> rec = tv.recipe("~ .", data).step_holiday("x", holidays=["ChristmasDay"])
    >>> rec.prep().bake(None)["x_ChristmasDay"].to_list()
    [0, 1]
    """
    step = Holiday(
        holidays, keep_original_cols=keep_original_cols, terms=terms, role=role, skip=skip, id=id
    )
    return add_step(recipe, step)

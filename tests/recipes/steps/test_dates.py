from datetime import date, datetime

import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tidyval.recipes.holidays import HOLIDAYS
from tidyval.testing import assert_same_as_r

DATE = ["year", "doy", "mday", "week", "decimal", "semester", "quarter", "dow", "month"]
TIME = ["second", "am", "hour", "hour12", "minute", "decimal_day"]


def vector(names):
    return f"c({', '.join(map(repr, names))})"


EXAMPLES = [
    Example(lambda r: r.step_date("time", "day"), "step_date(time, day)"),
    Example(
        lambda r: r.step_date("day", "time", features=DATE, label=False),
        f"step_date(day, time, features = {vector(DATE)}, label = FALSE)",
    ),
    Example(
        lambda r: r.step_date("day", abbr=False, ordinal=True, keep_original_cols=False),
        "step_date(day, abbr = FALSE, ordinal = TRUE, keep_original_cols = FALSE)",
    ),
    Example(
        lambda r: r.step_time("time", features=TIME), f"step_time(time, features = {vector(TIME)})"
    ),
    Example(lambda r: r.step_holiday("day", "time"), "step_holiday(day, time)"),
]
TestContract = contract(EXAMPLES)

AUTUMN = ["JPAutumnalEquinox", "JPShuubunNoHi"]


def test_the_holidays_are_those_of_timedate():
    assert_same_as_r(tv.list_holidays(), "timeDate::listHolidays()")
    assert_same_as_r(tv.list_holidays("US"), "timeDate::listHolidays('US')")


def test_every_holiday_falls_on_timedates_days():
    names = [name for name in tv.list_holidays() if name not in AUTUMN]
    days = pl.date_range(date(1950, 1, 1), date(2050, 12, 31), eager=True).to_frame("day")
    baked = tv.recipe("~ .", days).step_holiday("day", holidays=names).prep().juice()
    numbers = days["day"].cast(pl.Float64)
    sums = {name: (baked[f"day_{name}"] * numbers).sum() for name in names}
    code = """sapply(names, simplify = FALSE, function(name)
      sum(as.numeric(as.Date(suppressWarnings(timeDate::holiday(1950:2050, name))))))"""
    assert_same_as_r(sums, f"library(timeDate); names <- {vector(names)}; {code}")


def test_easter_over_the_centuries():
    days = [float((HOLIDAYS["Easter"](y)[0] - date(1970, 1, 1)).days) for y in range(1600, 2600)]
    assert_same_as_r(sum(days), "sum(as.numeric(as.Date(timeDate::Easter(1600:2599))))")


def test_the_autumn_equinox_came_early_in_the_leap_years_from_2012():
    early = [year for year in range(1990, 2026) if HOLIDAYS[AUTUMN[0]](year)[0].day == 22]
    assert early == [2012, 2016, 2020, 2024]


def test_times_are_read_on_the_clock_of_the_training_rows():
    times = [datetime(2024, 12, 25, 23, 30, 1, 500_000), None, datetime(2024, 7, 1)]
    data = pl.Series("t", times).dt.replace_time_zone("America/New_York").to_frame()
    rec = tv.recipe("~ t", data).step_date("t", features=["mday", "decimal"]).step_time("t")
    rec = rec.step_rm("t").prep()
    code = """library(recipes); recipe(~ t, data) |>
      step_date(t, features = c("mday", "decimal")) |>
      step_time(t) |> step_rm(t) |> prep() |> juice()"""
    assert_same_as_r(rec.juice(), code, data=data)
    assert_same(rec.bake(data.select(pl.col("t").dt.convert_time_zone("UTC"))), rec.juice())


def test_a_holiday_lasts_until_local_midnight():
    times = pl.Series("t", [datetime(2024, 12, 24, 23), datetime(2024, 12, 25, 23)])
    data = times.dt.replace_time_zone("America/New_York").to_frame()
    baked = tv.recipe("~ t", data).step_holiday("t").prep().juice()
    assert baked["t_ChristmasDay"].to_list() == [0, 1]


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_date("day", features="weak"), "Did you mean 'week'"),
        (lambda r: r.step_date("day", features=[]), "list of different names"),
        (lambda r: r.step_holiday("day", holidays="Christmas"), "Did you mean 'Christmas"),
        (lambda r: r.step_time("day"), "must be datetime"),
        (lambda r: r.step_date("day").step_date("day"), "Name collision"),
        (lambda r: tv.list_holidays("("), "not a regular expression"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("~ .", pl.select(day=pl.date(2024, 1, 1)))).prep()

from datetime import date
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

import tidyval as tv

RANDOM = np.random.default_rng(0)
CLEAN = pl.DataFrame(
    {
        "key": [f"k{row}" for row in range(300)],
        "patient": np.repeat(np.arange(100), 3),
        "day": pl.date_range(date(2020, 1, 1), date(2020, 10, 26), eager=True),
        "^x$": RANDOM.normal(size=300),
        "kind": RANDOM.choice(["a", "b", "c"], 300),
        "amount": RANDOM.normal(size=300),
        "ill": RANDOM.choice(["no", "yes"], 300),
    }
)
ILL = pl.col("ill") == "yes"
NOISE = pl.Series(RANDOM.normal(size=300))


def found(*args, **kwargs):
    return set(tv.check_leakage(*args, **kwargs).select("check", "column").rows())


def test_clean_data_raise_nothing():
    in_order = tv.initial_time_split(CLEAN, 0.8)
    assert found(in_order, "ill", "patient", "day") == set()
    assert found(tv.group_vfold_cv(CLEAN, "patient", 5), "amount", "patient") == set()
    assert found(tv.bootstraps(CLEAN, 5, apparent=True), "ill") == set()
    assert found(tv.initial_validation_split(CLEAN), "ill") == set()


@pytest.mark.parametrize(
    ("name", "outcome"), [("mtcars", "mpg"), ("penguins", "sex"), ("two_class_dat", "Class")]
)
def test_real_clean_data_raise_nothing(name, outcome):
    assert found(tv.vfold_cv(tv.data(name), 5), outcome) == set()


@pytest.mark.parametrize("events", [1, 3, 15])
def test_no_column_of_wide_noise_gives_the_outcome_away(events):
    noise = pl.DataFrame(RANDOM.normal(size=(30, 1000))).with_columns(y=np.arange(30) < events)
    assert found(tv.vfold_cv(noise, 2), "y") == set()


def test_rows_that_match_by_chance_are_no_copies():
    assert found(tv.initial_split(CLEAN["kind", "ill"])) == set()


def test_copies_are_found_behind_an_identifier():
    copied = pl.concat([CLEAN[:290], CLEAN[:10]]).with_columns(CLEAN["key"])
    report = tv.initial_time_split(copied, 0.8).check_leakage()
    assert report.select("check", "share").rows() == [("duplicate", 10 / 60)]


def test_oversampling_before_the_split_is_found():
    data = CLEAN.drop("key", "patient", "day")
    assert found(tv.initial_split(pl.concat([data, data.filter(ILL)]))) == {("duplicate", None)}


def test_a_row_on_both_sides_is_found():
    assert tv.check_leakage(tv.apparent(CLEAN))["share"].to_list() == [1]


def test_groups_and_times_are_found_in_each_resample():
    folds = tv.vfold_cv(CLEAN, 3)
    report = tv.check_leakage(folds, group="patient", time="day")
    assert report["id"].to_list() == np.repeat(folds.id, 2).tolist()
    held, trained = folds.splits[0].assessment(), folds.splits[0].analysis()
    shared = held["patient"].is_in(trained["patient"].to_list()).mean()
    assert report["share"][:2].to_list() == [shared, (held["day"] < trained["day"].max()).mean()]


def test_missing_groups_and_times_match_nothing():
    gaps = pl.when(pl.int_range(300) % 7 > 0)
    data = CLEAN.with_columns(gaps.then("patient"), gaps.then("day"))
    assert found(tv.initial_time_split(data, 0.8), group="patient", time="day") == set()


@pytest.mark.parametrize(
    ("outcome", "leak"),
    [
        ("ill", ILL),
        ("ill", ILL + NOISE / 10),
        ("ill", pl.when(ILL).then(NOISE)),
        ("ill", pl.when(ILL).then(pl.col("day"))),
        ("ill", pl.col("ill") + (pl.col("patient") % 20).cast(pl.String)),
        ("amount", pl.col("amount").exp() + NOISE / 100),
        ("amount", "q" + (pl.col("amount").rank() // 15).cast(pl.String)),
    ],
)
def test_a_column_that_gives_the_outcome_away_is_found(outcome, leak):
    assert found(tv.initial_split(CLEAN.with_columns(leak=leak)), outcome) == {("outcome", "leak")}


def test_columns_of_any_type_are_read():
    odd = CLEAN.with_columns(
        pl.Series("thing", [object()] * 300, dtype=pl.Object),
        lists=pl.concat_list("patient", "patient"),
        nothing=None,
        price=pl.lit(Decimal("1.5")),
        endless=pl.when(pl.col("amount") > 0).then(np.inf).otherwise(np.nan),
    )
    assert found(tv.initial_split(odd), "ill") == set()
    assert found(tv.initial_split(pl.concat([odd, odd]))) == {("duplicate", None)}


def test_refusals():
    split = tv.initial_split(CLEAN)
    with pytest.raises(tv.DataError, match="dates or numbers"):
        tv.check_leakage(split, time="key")
    with pytest.raises(tv.DataError, match="Did you mean 'patient'"):
        tv.check_leakage(split, group="patients")
    with pytest.raises(tv.ArgumentError, match="needs a Split"):
        tv.check_leakage(CLEAN)

"""`cross_check` replays every kind of split and resample set in R."""

import math
from datetime import date, timedelta

import polars as pl
import pytest
from sklearn.model_selection import KFold

import tidyval as tv
from tidyval.testing import assert_r_parity

DATA = (
    tv.data("iris")
    .gather_every(2)
    .with_columns(g=pl.int_range(75) // 5, day=(pl.int_range(75) * 5).cast(pl.Date))
)
ROWS = {"analysis": [3, 0], "assessment": [7]}
MAKERS = {
    "initial_split": lambda: tv.initial_split(DATA, strata="Species"),
    "initial_time_split": lambda: tv.initial_time_split(DATA),
    "initial_validation_split": lambda: tv.initial_validation_split(DATA, (0.5, 0.3)),
    "initial_validation_time_split": lambda: tv.initial_validation_time_split(DATA),
    "group_initial_split": lambda: tv.group_initial_split(DATA, "g"),
    "group_initial_validation_split": lambda: tv.group_initial_validation_split(DATA, "g"),
    "validation_set": lambda: tv.initial_validation_split(DATA).validation_set(),
    "validation_split": lambda: tv.validation_split(DATA),
    "validation_time_split": lambda: tv.validation_time_split(DATA),
    "group_validation_split": lambda: tv.group_validation_split(DATA, "g"),
    "vfold_cv": lambda: tv.vfold_cv(tv.initial_split(DATA).training(), 2, repeats=2),
    "get_rsplit": lambda: tv.vfold_cv(DATA, 3).splits[1],
    "loo_cv": lambda: tv.loo_cv(DATA.head(4)),
    "mc_cv": lambda: tv.mc_cv(DATA, times=2),
    "bootstraps": lambda: tv.bootstraps(DATA, 2, apparent=True),
    "apparent": lambda: tv.apparent(DATA),
    "permutations": lambda: tv.permutations(DATA, tv.starts_with("Sepal"), 2),
    "group_vfold_cv": lambda: tv.group_vfold_cv(DATA, "g", 3, strata="Species"),
    "group_mc_cv": lambda: tv.group_mc_cv(DATA, "g", times=2),
    "group_bootstraps": lambda: tv.group_bootstraps(DATA, "g", times=2),
    "clustering_cv": lambda: tv.clustering_cv(DATA, ["Petal.Width", "g"], 3),
    "rolling_origin": lambda: tv.rolling_origin(DATA, 70, skip=2),
    "sliding_window": lambda: tv.sliding_window(DATA, lookback=math.inf, step=40),
    "sliding_index": lambda: tv.sliding_index(DATA, "day", lookback=20, assess_stop=9, step=40),
    "sliding_index by duration": lambda: tv.sliding_index(
        DATA, "day", lookback="3w", assess_stop=timedelta(9), step=40
    ),
    "sliding_period": lambda: tv.sliding_period(DATA, "day", "quarter", origin=date(1970, 2, 1)),
    "nested_cv": lambda: tv.nested_cv(DATA, tv.vfold_cv(v=2), tv.bootstraps(times=2)),
    "make_splits": lambda: tv.make_splits(ROWS, DATA),
    "make_splits of frames": lambda: tv.make_splits(DATA.head(5), assessment=DATA.tail(2)),
    "manual_rset": lambda: tv.manual_rset([tv.make_splits(ROWS, DATA)], ["only"]),
    "reverse_splits": lambda: tv.vfold_cv(DATA, 3).reverse_splits(),
    "reshuffle_rset": lambda: tv.vfold_cv(DATA, 2).reshuffle_rset(),
    "tidy": lambda: tv.vfold_cv(DATA.head(5), 2).tidy(),
    "reg_intervals": lambda: tv.reg_intervals("g ~ Petal.Width", DATA, times=500),
}


@pytest.mark.requires_r
@pytest.mark.parametrize("name", MAKERS)
def test_r_makes_the_same(name):
    assert_r_parity(MAKERS[name]())


@pytest.mark.requires_r
def test_what_r_cannot_make_is_neither_proven_nor_different():
    with pytest.raises(AssertionError, match="Not proven"):
        assert_r_parity(tv.sklearn_cv(DATA, KFold(2)))


@pytest.mark.requires_r
def test_a_redraw_is_a_known_difference():
    with pytest.warns(tv.TidyvalWarning, match="drawn again"):
        folds = tv.vfold_cv(DATA.with_columns(g=pl.format("g{}", "g")), 5, strata="g")
    assert "known difference" in repr(tv.cross_check(folds))

import pickle
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, cross_val_score

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.verbs.record import record_of

CARS = tv.data("mtcars")
FEW = CARS.head(6).select("mpg", "wt", "hp")
DAYS = pl.DataFrame({"day": [date(2020, 1, 1) + timedelta(i) for i in range(100)]})


def test_the_parts_of_splits():
    tv.set_seed(3)
    two, three = tv.initial_split(FEW), tv.initial_validation_split(FEW)
    only = tv.validation_set(three).splits[0]
    ours = [two.training(), two.testing(), three.training(), three.validation(), three.testing()]
    ours += [only.data, only.analysis(), only.validation(), tv.reverse_splits(two).analysis()]
    ours += [tv.permutations(FEW, tv.starts_with(["m", "h"]), 1).splits[0].analysis()]
    ours += [tv.reshuffle_rset(tv.mc_cv(FEW, 0.5, 2)).splits[1].assessment()]
    ours += [tv.make_splits(FEW.head(2), FEW.tail(3)).assessment()]
    ours += [tv.add_resample_id(FEW, tv.vfold_cv(FEW, 2, 2).splits[1], dots=True)]
    assert_same_as_r(
        ours,
        """
        library(rsample)
        set.seed(3)
        two <- initial_split(d)
        three <- initial_validation_split(d)
        only <- validation_set(three)$splits[[1]]
        list(training(two), testing(two), training(three), validation(three), testing(three),
             only$data, analysis(only), validation(only), analysis(reverse_splits(two)),
             analysis(permutations(d, starts_with(c("m", "h")), 1)$splits[[1]]),
             assessment(reshuffle_rset(mc_cv(d, 0.5, 2))$splits[[2]]),
             assessment(make_splits(head(d, 2), tail(d, 3))),
             add_resample_id(d, vfold_cv(d, 2, 2)$splits[[2]], dots = TRUE))
        """,
        d=FEW,
    )


@pytest.mark.filterwarnings("ignore:1 of the assessment sets")
def test_tidy():
    tv.set_seed(3)
    tables = [tv.tidy(tv.initial_split(FEW)), tv.vfold_cv(FEW, 3).tidy()]
    tables += [tv.vfold_cv(FEW, 2, 2).tidy(), tv.bootstraps(FEW, 2).tidy()]
    tables += [tv.bootstraps(FEW, 2).tidy(unique_ind=False)]
    assert_same_as_r(
        [table.with_columns(pl.col("Row") + 1) for table in tables],
        """
        library(rsample)
        set.seed(3)
        list(tidy(initial_split(d)), tidy(vfold_cv(d, 3)), tidy(vfold_cv(d, 2, 2)),
             tidy(bootstraps(d, 2)), tidy(bootstraps(d, 2), unique_ind = FALSE))
        """,
        d=FEW,
    )


def test_manual_resamples():
    splits = [tv.make_splits({"analysis": [i, 0], "assessment": [5]}, FEW) for i in (3, 4)]
    made = tv.manual_rset(splits, ["a", "b"])
    assert made.splits[1].data is made.data
    assert_same_as_r(
        [made.ids, made.splits[1].analysis(), tv.complement(made.splits[0]) + 1],
        """
        library(rsample)
        rows <- lapply(4:5, function(i) list(analysis = c(i, 1L), assessment = 6L))
        splits <- lapply(rows, make_splits, d)
        made <- manual_rset(splits, c("a", "b"))
        list(data.frame(id = made$id), analysis(get_rsplit(made, 2)), complement(made$splits[[1]]))
        """,
        d=FEW,
    )


def test_sets_keep_their_settings_and_splits_their_origin():
    folds = pickle.loads(pickle.dumps(tv.vfold_cv(CARS, 4, repeats=3, strata="am")))
    assert folds.settings == {"v": 4, "repeats": 3, "strata": "am", "pool": 0.1, "breaks": 4}
    assert record_of(folds.splits[5]).args == (folds, 5)
    assert folds.get_rsplit(5).id == {"id": "Repeat2", "id2": "Fold2"}
    assert repr(folds).startswith("# 4-fold cross-validation repeated 3 times using stratification")
    assert repr(folds).endswith("# and 2 more")
    with pytest.raises(ValueError, match="read-only"):
        tv.initial_split(CARS).in_id.sort()


@pytest.mark.parametrize(
    "make",
    [
        tv.apparent(),
        tv.loo_cv(),
        tv.mc_cv(),
        tv.bootstraps(apparent=True),
        tv.permutations(permute="mpg"),
        tv.validation_split(),
        tv.validation_time_split(),
        tv.rolling_origin(),
        tv.sliding_window(),
        tv.clustering_cv(vars="mpg", v=3),
        tv.group_vfold_cv(group="carb"),
        tv.group_mc_cv(group="mpg"),
        tv.group_bootstraps(group="mpg"),
        tv.group_validation_split(group="mpg"),
        tv.sklearn_cv(cv=KFold(3)),
    ],
    ids=lambda make: make.kind,
)
def test_every_set_prints_and_can_be_drawn_again(make):
    made = pickle.loads(pickle.dumps(make))(CARS.to_pandas())
    assert repr(made).startswith(f"# {made.title}\nsplits")
    assert made.title != made.kind == make.kind
    assert tv.reshuffle_rset(made).id == made.id


@pytest.mark.parametrize(
    "values",
    [
        [Decimal("1.5"), Decimal("2.5"), Decimal("3.5"), Decimal("4.5")],
        [date(2020, 1, day) for day in (1, 2, 3, 4)],
        pl.Series([-128, 0, 1, 127], dtype=pl.Int8),
        pl.Series([0, 1, 2, 2**64 - 1], dtype=pl.UInt64),
        pl.Series(list("abcd"), dtype=pl.Categorical),
        pl.Series(list("abcd"), dtype=pl.Enum(list("dcba"))),
        [-np.inf, 1e-300, 1e300, np.inf],
    ],
    ids=lambda values: str(pl.Series(values).dtype)[:7],
)
def test_odd_names_and_types(values):
    data = pl.DataFrame({"^a$": pl.Series(values).gather(np.arange(40) % 4), "a": range(40)})
    assert set(tv.vfold_cv(data, 5, strata="^a$").splits[0].out_id % 4) == {0, 1, 2, 3}
    assert len(set(tv.group_vfold_cv(data, "^a$").splits[0].out_id % 4)) == 1
    shuffled = tv.permutations(data, "^a$").splits[0].analysis()
    assert shuffled["a"].equals(data["a"]) and not shuffled.equals(data)


def test_missing_groups_are_one_group():
    for values in ([1, None, 2, None], ["a", None, "b", None], [1.0, None, 2.0, np.nan]):
        folds = tv.group_vfold_cv(pl.DataFrame({"g": values}), "g")
        assert sorted(fold.out_id.tolist() for fold in folds) == [[0], [1, 3], [2]]


def test_group_bootstraps_of_many_small_groups_stay_quick():
    with pytest.warns(tv.TidyvalWarning, match="never uses"):
        boots = tv.group_bootstraps(pl.DataFrame({"g": range(50_000)}), "g", times=1)
    assert boots.splits[0].in_id.size == 50_000


def test_sets_with_nothing_to_assess_are_announced():
    with pytest.warns(tv.TidyvalWarning, match="assessment sets have no rows"):
        tv.bootstraps(FEW.head(2))
    with pytest.warns(tv.TidyvalWarning, match="1 of the 2 slices have no rows"):
        tv.sliding_index(pl.DataFrame({"t": [1, 2, 5]}), "t")
    with pytest.warns(tv.TidyvalWarning, match="Outer bootstraps"):
        tv.nested_cv(CARS, tv.bootstraps(CARS, 2), lambda rows: tv.vfold_cv(rows, 2))


def test_calendar_spans():
    first = tv.sliding_index(DAYS, "day", lookback="1mo", assess_stop="1mo").splits[0]
    assert (first.in_id.size, first.out_id.size) == (32, 29)


def test_own_distances_and_clusters():
    def distances(frame):
        return np.abs(frame.to_numpy() - frame.to_numpy().T)

    folds = tv.clustering_cv(CARS, "cyl", 3, 1, distances, lambda d, v: d[CARS["cyl"].arg_min()])
    assert [set(fold.assessment()["cyl"]) for fold in folds] == [{4}, {6}, {8}]


def test_resamples_serve_as_cv_and_splitters_become_resamples():
    x, y = CARS.select("wt").to_numpy(), CARS["mpg"].to_numpy()
    splitter = KFold(4, shuffle=True, random_state=1)
    scores = cross_val_score(LinearRegression(), x, y, cv=tv.sklearn_cv(CARS, splitter))
    assert scores.tolist() == cross_val_score(LinearRegression(), x, y, cv=splitter).tolist()
    assert cross_val_score(LinearRegression(), x, y, cv=tv.bootstraps(CARS, 3)).size == 3
    for fold in tv.sklearn_cv(CARS, GroupKFold(3), groups="cyl"):
        assert fold.assessment()["cyl"].n_unique() == 1


def rows(analysis):
    return tv.make_splits({"analysis": analysis, "assessment": []}, FEW)


REFUSALS = {
    "32 rows": lambda: tv.vfold_cv(CARS, 33),
    "loo_cv": lambda: tv.vfold_cv(CARS, 32),
    "`v` must be a whole": lambda: tv.vfold_cv(CARS, 1),
    "folds would be empty": lambda: tv.vfold_cv(CARS, 20, strata="am"),
    "Did you mean 'cyl'": lambda: tv.vfold_cv(CARS, strata="cyll"),
    "marks ordered": lambda: tv.mc_cv(pl.DataFrame({"y": ["<ordered>"] * 9}), strata="y"),
    "different columns": lambda: tv.vfold_cv(CARS, strata=[]),
    "no rows": lambda: tv.vfold_cv(CARS.clear()),
    "data frame, not list": lambda: tv.vfold_cv([1, 2]),
    "one row": lambda: tv.loo_cv(CARS.head(1)),
    "above 0 and below 1": lambda: tv.initial_split(CARS, 1),
    "leaves a set empty": lambda: tv.initial_split(CARS, 0.01),
    "With 2 rows": lambda: tv.initial_validation_split(CARS.head(2)),
    "no testing rows. Keep": lambda: tv.initial_validation_split(CARS, (0.8, 0.2)),
    "training and validation shares": lambda: tv.initial_validation_split(CARS, 0.8),
    "limit is": lambda: tv.bootstraps(CARS, 10**10),
    "has 3 groups": lambda: tv.group_vfold_cv(CARS, "cyl", 4),
    "adds nothing": lambda: tv.group_vfold_cv(CARS, "cyl", repeats=2),
    "`group` must be a column": lambda: tv.group_vfold_cv(CARS),
    "one group": lambda: tv.group_vfold_cv(CARS.head(2), "cyl"),
    "same in all the rows": lambda: tv.group_vfold_cv(CARS, "cyl", strata="am"),
    "none to assess": lambda: tv.group_mc_cv(CARS, "am", 0.95),
    "not all of them": lambda: tv.permutations(CARS, tv.everything()),
    "no assessment rows": lambda: tv.permutations(CARS, "mpg").splits[0].assessment(),
    "never decrease": lambda: tv.sliding_index(CARS, "mpg"),
    "missing values": lambda: tv.sliding_index(pl.DataFrame({"t": [None, 1]}), "t"),
    "`assess_start` must be above 0": lambda: tv.sliding_index(DAYS, "day", assess_start=0),
    "polars duration": lambda: tv.sliding_index(DAYS, "day", lookback="a month"),
    "too short": lambda: tv.sliding_period(DAYS, "day", "year"),
    "`period` must be one of": lambda: tv.sliding_period(DAYS, "day", "fortnight"),
    "need 41 rows": lambda: tv.rolling_origin(CARS, 40),
    "`lag`": lambda: tv.initial_time_split(CARS, lag=-1),
    "2 distinct rows": lambda: tv.clustering_cv(CARS, "am", 3),
    "must be finite": lambda: tv.clustering_cv(tv.data("penguins"), "body_mass_g"),
    "at most 20,000": lambda: tv.clustering_cv(pl.DataFrame({"x": range(20_001)}), "x"),
    "without its data": lambda: tv.nested_cv(CARS, tv.vfold_cv(), tv.vfold_cv(CARS)),
    "`outside` must give": lambda: tv.nested_cv(CARS, tv.loo_cv(FEW), tv.vfold_cv()),
    "from 0 to 5": lambda: rows([1, 6]),
    "start at 0": lambda: rows([True, False]),
    "must hold row numbers": lambda: rows([np.inf]),
    "same columns": lambda: tv.make_splits(CARS, FEW),
    "2 different strings": lambda: tv.manual_rset([rows([1]), rows([2])], ["a", "a"]),
    "no validation rows": lambda: tv.validation(tv.initial_split(CARS)),
    "no testing rows. Use": lambda: tv.validation_split(CARS).splits[0].testing(),
    "needs a ThreeWaySplit": lambda: tv.validation_set(tv.initial_split(CARS)),
    "`X` has 6 rows": lambda: tv.vfold_cv(CARS).split(FEW),
    "`y` and `groups`": lambda: tv.sklearn_cv(CARS, StratifiedKFold(3)),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_impossible_requests_are_clear_errors(message):
    with pytest.raises(tv.TidyvalError, match=message):
        REFUSALS[message]()

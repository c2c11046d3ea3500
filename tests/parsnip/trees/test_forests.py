import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.trees.problems import problem
from tidyval.core.context import changed_context
from tidyval.core.errors import ArgumentError, DataError, TidyvalWarning
from tidyval.outcomes.predictors import Predictors
from tidyval.random.stream import Stream, use_stream
from tidyval.testing import assert_same_as_r, r_answer

ONE_SPLIT = {"trees": 1, "replace": False, "sample_fraction": 1, "max_depth": 1, "min_n": 1}


def test_min_bucket_keeps_the_best_split_of_classes():
    data = pl.DataFrame({"x": range(60), "y": tv.sample(["a", "b", "c"], 60, replace=True)})
    spec = tv.rand_forest("classification").set_args(**ONE_SPLIT, min_bucket=12)
    assert_same_as_r(
        spec.fit("y ~ x", data).predict(data, "prob")[".pred_a"],
        """f <- rpart::rpart(y ~ x, data, cp = -1, minsplit = 2, minbucket = 12, maxdepth = 1)
        unname(predict(f)[, "a"])""",
        data=data,
    )


@pytest.mark.parametrize("shift", [0.0, 100.0])
@pytest.mark.parametrize("gap", [0, 39])
def test_missing_values_join_the_side_that_suits_them(shift, gap):
    data = pl.DataFrame(
        {"x": pl.Series(range(40)).scatter(gap, None), "y": [0.0] * 20 + [1.0] * 20}
    )
    data = data.with_columns(pl.col("y") + shift)
    fit = tv.rand_forest("regression").set_args(**ONE_SPLIT).fit_xy(data[["x"]], data["y"])
    assert fit.predict(data)[".pred"].to_list() == data["y"].to_list()


def test_regression_with_missing_values_errs_less_than_in_r():
    case = problem("penguins", "body_mass_g", 0.1)
    x, y = case.train.drop(case.outcome), case.train[case.outcome]
    ours = tv.rand_forest(case.mode).fit_xy(x, y).fit.prediction_error
    theirs = r_answer(
        f"""library(parsnip); set.seed(1)
        replicate(5, fit_xy(rand_forest("{case.mode}"), x, y)$fit$prediction.error)""",
        x=x,
        y=y,
    )
    assert ours < min(theirs)


@pytest.mark.parametrize("engine", ["ranger", "randomForest"])
@pytest.mark.parametrize("outcome", ["Status", "Price"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_search_gives_the_numbers_of_r(engine, outcome, threads):
    case = problem("credit_data", outcome, complete=True)
    spec = tv.rand_forest(case.mode, engine, mtry=tv.tune(), trees=20, min_n=tv.tune())
    grid = tv.crossing(mtry=[1, 6], min_n=[2, 15])
    tv.set_seed(1)
    with changed_context(threads=threads):
        results = tv.workflow(case.formula, spec).tune_grid(tv.vfold_cv(case.train, 3), grid=grid)
    assert_same_as_r(
        results.collect_metrics(),
        f"""library(parsnip); library(tune); set.seed(1)
        spec <- rand_forest("{case.mode}", "{engine}", mtry = tune(), trees = 20, min_n = tune())
        collect_metrics(tune_grid(spec, {case.formula}, rsample::vfold_cv(train, 3),
                                  grid = grid))""",
        train=case.train,
        grid=grid,
    )


@pytest.mark.parametrize("engine", ["ranger", "randomForest"])
@pytest.mark.parametrize("outcome", ["Status", "Price"])
def test_thousands_of_rows(engine, outcome):
    data = tv.data("credit_data").drop_nulls()
    mode, type = ("regression", "numeric") if outcome == "Price" else ("classification", "prob")
    tv.set_seed(1)
    fit = tv.rand_forest(mode, engine, trees=30).fit(f"{outcome} ~ .", data[20:])
    assert_same_as_r(
        [fit.predict(data[:20], type), tv.runif(1)],
        f"""library(parsnip); set.seed(1)
        f <- fit(rand_forest("{mode}", "{engine}", trees = 30), {outcome} ~ ., data[-(1:20), ])
        list(predict(f, data[1:20, ], type = "{type}"), runif(1))""",
        data=data,
    )


def test_regression_leaves_where_all_outcomes_are_equal():
    """R splits such nodes, at times with no row on one side."""
    case = problem("hpc_data", "num_pending", held_out=200)
    train, test = (
        frame.with_columns(pl.col("compounds").log() - 5, pl.col("num_pending").clip(0, 3))
        for frame in (case.train, case.test)
    )
    tv.set_seed(1)
    fit = tv.rand_forest("regression", "randomForest", trees=60).fit(case.formula, train)
    assert_same_as_r(
        fit.predict(test)[".pred"],
        """set.seed(1)
        unname(predict(randomForest::randomForest(num_pending ~ ., train, ntree = 60), test))""",
        train=train,
        test=test,
    )


def test_augment_draws_for_classes_and_for_probabilities():
    iris = tv.data("iris")
    tv.set_seed(1)
    tv.rand_forest("classification", trees=2).fit("Species ~ .", iris).augment(iris)
    assert_same_as_r(
        tv.runif(1),
        """library(parsnip); set.seed(1)
        augment(fit(rand_forest("classification", trees = 2), Species ~ ., iris), iris)
        runif(1)""",
    )


def test_quantiles():
    cars = tv.data("mtcars")
    tv.set_seed(1)
    spec = tv.rand_forest("regression", trees=30).set_engine("ranger", quantreg=True)
    fit = spec.fit("mpg ~ .", cars)
    found = fit.fit.quantiles(Predictors(cars[:, 1:].to_numpy() + 0.1, fit.fit.names), [0.1, 0.7])
    assert_same_as_r(
        [found.ravel("F"), tv.runif(1)],
        """library(parsnip); set.seed(1)
        spec <- set_engine(rand_forest("regression", trees = 30), "ranger", quantreg = TRUE)
        f <- fit(spec, mpg ~ ., mtcars)$fit
        list(c(predict(f, mtcars + 0.1, type = "quantiles", quantiles = c(0.1, 0.7))$predictions),
             runif(1))""",
    )


def test_a_mac_draws_other_rows():
    """libc++ gives these for a twister seeded with 42 and 333 rows."""
    data = pl.DataFrame({"x": range(333), "y": np.arange(333.0)})
    spec = tv.rand_forest("regression", trees=1).set_args(seed=42, sample_fraction=3.5 / 333)
    with use_stream(Stream.seeded(1)):
        tv.set_seed(1, platform="mac")
        tv.set_seed(2)
        (counts,) = spec.fit("y ~ x", data).fit.inbag_counts
    assert np.flatnonzero(counts).tolist() == [168, 214, 266]


@pytest.mark.parametrize(("arguments", "in_r"), [({}, ""), ({"seed": 3}, ", seed = 3")])
def test_the_stream_ends_where_it_does_in_r(arguments, in_r):
    tv.set_seed(1)
    cars = tv.data("mtcars")
    fit = (
        tv.rand_forest("regression", trees=3).set_engine("ranger", **arguments).fit("mpg ~ .", cars)
    )
    after_fit = tv.runif(1)
    fit.predict(cars)
    assert_same_as_r(
        [after_fit, tv.runif(1)],
        f"""library(parsnip); set.seed(1)
        f <- fit(set_engine(rand_forest("regression", trees = 3), "ranger"{in_r}), mpg ~ ., mtcars)
        after_fit <- runif(1); predict(f, mtcars); list(after_fit, runif(1))""",
    )


def test_threads_change_nothing():
    data = tv.data("credit_data").drop_nulls()
    spec = tv.rand_forest("classification", trees=60).set_engine("ranger", seed=1)
    results = []
    for threads in (1, 3):
        with changed_context(threads=threads):
            results.append(spec.fit("Status ~ .", data).predict(data, "prob"))
    assert results[0].equals(results[1])
    assert not results[0].equals(
        spec.set_args(seed=2).fit("Status ~ .", data).predict(data, "prob")
    )


def test_out_of_bag_rows_are_those_not_drawn():
    cars = tv.data("mtcars")
    spec = tv.rand_forest("regression", trees=1).set_engine("ranger", keep_inbag=True)
    fit = spec.fit("mpg ~ .", cars)
    (counts,) = fit.fit.inbag_counts
    expected = np.where(counts == 0, fit.predict(cars)[".pred"], np.nan)
    assert counts.sum() == 32
    assert np.array_equal(fit.fit.predictions[:, 0], expected, equal_nan=True)


def test_rows_without_weight_are_never_drawn():
    weights = tv.importance_weights([0.0, 1.0] * 16)
    spec = tv.rand_forest("regression", trees=30)
    fit = spec.fit("mpg ~ .", tv.data("mtcars"), case_weights=weights)
    assert not fit.fit.inbag_counts[:, ::2].any()
    with pytest.raises(ArgumentError, match="only 16 have weight"):
        spec.set_args(replace=False).fit("mpg ~ .", tv.data("mtcars"), case_weights=weights)


def test_printouts():
    cars, spec = tv.data("mtcars"), tv.rand_forest("regression", trees=20)
    assert "R squared (OOB):" in repr(spec.fit("mpg ~ .", cars))
    assert "OOB" not in repr(spec.set_args(**{"oob.error": False}).fit("mpg ~ .", cars))
    assert "% Var explained" in repr(spec.set_engine("randomForest").fit("mpg ~ .", cars))
    assert "nan" in repr(spec.fit("mpg ~ .", cars[:1]))


@pytest.mark.parametrize(
    "arguments",
    [
        {"trees": 0},
        {"trees": 10**9},
        {"mtry": 0.5},
        {"importance": True},
        {"probability": True},
        {"splitrule": "gini"},
        {"sample_fraction": 2},
        {"respect_unordered_factors": "yes"},
        {"num_threads": -1},
    ],
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ArgumentError, match=next(iter(arguments))):
        tv.rand_forest("regression").set_args(**arguments).fit("mpg ~ .", tv.data("mtcars"))


def test_limits():
    cars, spec = tv.data("mtcars"), tv.rand_forest("regression", trees=2)
    with pytest.warns(TidyvalWarning, match="`mtry` is 40, but there are 10 predictors"):
        fit = spec.set_args(mtry=40).fit("mpg ~ .", cars)
    with pytest.raises(ArgumentError, match="importance='impurity'"):
        fit.fit.importance()
    with pytest.raises(ArgumentError, match="more than 8 GB"):
        spec.set_args(trees=10**6, min_n=1).fit("mpg ~ .", pl.concat([cars] * 100))
    with pytest.raises(DataError, match="cannot take the missing values"):
        spec.set_engine("randomForest").fit_xy(pl.DataFrame({"x": [1, None, 3]}), [1.0, 2.0, 3.0])

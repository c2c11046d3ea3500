import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.trees.problems import gap_ratio, problem
from tidyval.core.context import changed_context
from tidyval.core.errors import ArgumentError, DataError, TidyvalWarning
from tidyval.testing import assert_same_as_r, r_answer

PROBLEMS = [
    ("penguins", "species"),
    ("credit_data", "Status"),
    ("hpc_data", "class"),
    ("attrition", "MonthlyIncome"),
    ("penguins", "body_mass_g"),
]
SEEDS, TREES = 6, 100
# The ratio is 1 when our forests and R's have one distribution, give or take sampling error.
SPREAD = 1.25


def spread_ratio(case, engine, arguments=None, in_r="", recipe=False, weights=None):
    spec = tv.rand_forest(case.mode, trees=TREES).set_engine(engine, **(arguments or {}))
    type = "class" if arguments and arguments.get("probability") is False else case.type
    if recipe:
        steps = tv.recipe(case.formula, case.train).step_dummy(tv.all_nominal_predictors())
        fits = [tv.workflow(steps, spec).fit(case.train) for _ in range(SEEDS)]
        fitting = f"""workflows::workflow(recipes::step_dummy(
            recipes::recipe({case.formula}, train), recipes::all_nominal_predictors()), spec),
            train"""
    else:
        marked = None if weights is None else tv.importance_weights(weights)
        fits = [spec.fit(case.formula, case.train, case_weights=marked) for _ in range(SEEDS)]
        fitting = (
            f"spec, {case.formula}, train, case_weights = if (length(w)) importance_weights(w)"
        )
    theirs = r_answer(
        f"""library(parsnip); set.seed(1)
        spec <- set_engine(rand_forest("{case.mode}", trees = {TREES}), "{engine}"{in_r})
        lapply(1:{SEEDS}, function(run) {{
          signif(as.numeric(unlist(predict(fit({fitting}), test, type = "{type}"))), 4)
        }})""",
        w=weights,
        **case.frames,
    )
    ours = [fit.predict(case.test, type).to_numpy().ravel("F") for fit in fits]
    return gap_ratio(ours, theirs)


@pytest.mark.parametrize("engine", ["ranger", "randomForest"])
@pytest.mark.parametrize("recipe", [False, True])
@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
def test_predictions_are_within_the_spread_of_r(name, outcome, engine, recipe):
    assert spread_ratio(problem(name, outcome, complete=True), engine, recipe=recipe) < SPREAD


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS[2:4])
@pytest.mark.parametrize(
    ("arguments", "in_r"),
    [
        ({"respect_unordered_factors": "order"}, "respect.unordered.factors = 'order'"),
        ({"respect_unordered_factors": "partition"}, "respect.unordered.factors = 'partition'"),
        ({"splitrule": "extratrees"}, "splitrule = 'extratrees'"),
        ({"replace": False}, "replace = FALSE"),
        ({"sample_fraction": 0.3}, "sample.fraction = 0.3"),
        ({"max_depth": 2}, "max.depth = 2"),
    ],
)
def test_engine_arguments(name, outcome, arguments, in_r):
    case = problem(name, outcome, complete=True)
    assert spread_ratio(case, "ranger", arguments, f", {in_r}") < SPREAD


@pytest.mark.parametrize("replace", [True, False])
def test_case_weights_are_chances_of_being_drawn(replace):
    case = problem("credit_data", "Status", complete=True)
    weights = np.where(case.train["Status"] == "bad", 4.0, 1.0)
    arguments, in_r = {"replace": replace}, f", replace = {str(replace).upper()}"
    assert spread_ratio(case, "ranger", arguments, in_r, weights=weights) < SPREAD


ONE_SPLIT = {"trees": 1, "replace": False, "sample_fraction": 1, "max_depth": 1, "min_n": 1}


def test_min_bucket():
    case = problem("attrition", "MonthlyIncome")
    assert spread_ratio(case, "ranger", {"min_bucket": 12}, ", min.bucket = 12") < SPREAD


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


def test_classification_with_missing_values():
    case = problem("hpc_data", "class", 0.1)
    case = case._replace(train=case.train.drop("protocol", "day"))
    assert spread_ratio(case, "ranger", recipe=True) < SPREAD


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


@pytest.mark.parametrize(("name", "outcome"), [PROBLEMS[1], PROBLEMS[4]])
@pytest.mark.parametrize(
    ("engine", "arguments", "in_r", "extract"),
    [
        ("ranger", {"importance": "impurity"}, "importance = 'impurity'", "f$variable.importance"),
        (
            "ranger",
            {"importance": "permutation"},
            "importance = 'permutation'",
            "f$variable.importance",
        ),
        ("randomForest", {}, "importance = FALSE", "f$importance[, 1]"),
        (
            "randomForest",
            {"importance": True},
            "importance = TRUE",
            "randomForest::importance(f, 1)[, 1]",
        ),
    ],
)
def test_importance(name, outcome, engine, arguments, in_r, extract):
    case = problem(name, outcome, complete=True)
    spec = tv.rand_forest(case.mode, trees=TREES).set_engine(engine, **arguments)
    ours = [spec.fit(case.formula, case.train).fit.importance()["Importance"] for _ in range(SEEDS)]
    theirs = r_answer(
        f"""library(parsnip); set.seed(1)
        spec <- set_engine(rand_forest("{case.mode}", trees = {TREES}), "{engine}", {in_r})
        lapply(1:30, function(run) {{
          f <- fit(spec, {case.formula}, train)$fit
          signif(unname({extract}), 4)
        }})""",
        train=case.train,
    )
    assert gap_ratio(ours, theirs) < SPREAD


@pytest.mark.parametrize(
    ("outcome", "engine", "arguments", "in_r", "extract"),
    [
        ("Price", "ranger", {}, "", "f$prediction.error"),
        ("Status", "ranger", {}, "", "f$prediction.error"),
        ("Marital", "ranger", {}, "", "f$prediction.error"),
        ("Status", "ranger", {"probability": False}, ", probability = FALSE", "f$prediction.error"),
        ("Price", "randomForest", {}, "", "tail(f$mse, 1)"),
        ("Status", "randomForest", {}, "", "tail(f$err.rate[, 1], 1)"),
    ],
)
def test_out_of_bag_error(outcome, engine, arguments, in_r, extract):
    case = problem("credit_data", outcome, complete=True)
    spec = tv.rand_forest(case.mode, trees=TREES).set_engine(engine, **arguments)
    ours = [spec.fit(case.formula, case.train).fit.prediction_error for _ in range(SEEDS)]
    theirs = r_answer(
        f"""library(parsnip); set.seed(1)
        spec <- set_engine(rand_forest("{case.mode}", trees = {TREES}), "{engine}"{in_r})
        sapply(1:20, function(run) {{
          f <- fit(spec, {case.formula}, train)$fit
          unname({extract})
        }})""",
        train=case.train,
    )
    assert min(theirs) < np.mean(ours) < max(theirs)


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

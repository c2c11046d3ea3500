import datetime as dt
import pickle
from textwrap import dedent

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.r import NoRFormError
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars")


def code_of(obj):
    return tv.to_r(obj, data=False)


@pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")
def test_the_script_reads_as_a_person_would_write_it():
    tv.set_seed(42)
    split = tv.initial_split(tv.data("penguins"), 0.75, strata="sex")
    train = tv.training(split)
    recipe = (
        tv.recipe("sex~.", train)
        .step_dummy(tv.all_nominal_predictors(), -tv.starts_with("X", ignore_case=False))
        .step_normalize("year", "body_mass_g", na_rm=True)
    )
    lasso = tv.logistic_reg(penalty=tv.tune()).set_engine("glmnet", lambda_min_ratio=0.1)
    workflow = tv.workflow().add_recipe(recipe).add_model(lasso)
    folds = tv.vfold_cv(train, v=2)
    results = workflow.tune_grid(folds, grid=tv.grid_regular(tv.penalty(range=(-4, -2)), levels=2))
    expected = """\
        # R may print other numbers, as tidyval made these corrections:
        # - no standard error

        library(tidymodels)

        # Define penguins: 344 rows and 8 columns.

        set.seed(42)
        data_split <- initial_split(penguins, prop = 0.75, strata = sex)
        train_data <- training(data_split)

        rec <- recipe(sex ~ ., data = train_data) |>
          step_dummy(all_nominal_predictors(), -starts_with("X", ignore.case = FALSE)) |>
          step_normalize(year, body_mass_g, na_rm = TRUE)

        model_spec <- logistic_reg(penalty = tune()) |>
          set_engine("glmnet", lambda.min.ratio = 0.1)

        wflow <- workflow() |>
          add_recipe(rec) |>
          add_model(model_spec)

        folds <- vfold_cv(train_data, v = 2)
        grid <- grid_regular(penalty(range = c(-4, -2)), levels = 2)
        results <- tune_grid(wflow, folds, grid = grid)
        best <- select_by_one_std_err(results, desc(penalty), metric = "accuracy")
        best"""
    best = results.select_by_one_std_err(metric="accuracy")
    assert code_of(best) == dedent(expected)
    assert "tune_grid(wflow, folds" in code_of(pickle.loads(pickle.dumps(results)))


def test_draws_that_the_script_leaves_out_are_skipped():
    tv.set_seed(1)
    tv.runif(7)
    train = tv.training(tv.initial_split(CARS))
    tv.runif(3)
    resampled = tv.analysis(tv.bootstraps(train, times=2).splits[1])
    code = code_of(resampled)
    assert code.count("set.seed") == 1
    assert "runif(7)" in code and "runif(3)" in code and "get_rsplit(resamples, 2)" in code
    assert_same_as_r(resampled, code, mtcars=CARS)


def test_a_recipe_alone_needs_no_seed():
    assert "set.seed" not in code_of(tv.recipe("mpg ~ .", CARS).step_log("hp"))


def test_the_script_carries_its_data():
    names = ["a b", "`", 'x"); stop("no', "a\nb", "if", "..1", "é"]
    frame = pl.DataFrame({name: [0.1 + 0.2, None, -np.inf, 1e-300] for name in names}).with_columns(
        level=pl.Series(['"', None, "\\", "b"], dtype=pl.Enum(["b", "\\", '"', "unused"])),
        text=pl.Series(["`a`\n", None, "NA", "日本"]),
        count=pl.Series([1, None, -3, 4]),
        nothing=pl.Series([None] * 4, dtype=pl.Float64),
        day=dt.date(2024, 2, 29),
        moment=pl.lit(dt.datetime(2024, 1, 2, 3, 4, 5)).dt.replace_time_zone("Asia/Tokyo"),
    )
    rows = tv.training(tv.initial_split(frame))
    assert_same_as_r(rows, tv.to_r(rows), tolerance=0)


def test_names_stay_names():
    name = 'a`), stop("no"), c(`\n'
    frame = pl.DataFrame({"y": [1.0, 2, 4], name: [3.0, 5, 9]})
    baked = tv.recipe("y ~ .", frame).step_center(name).prep().bake(None)
    assert_same_as_r(baked, tv.to_r(baked))


def test_a_name_that_looks_like_a_formula_stays_a_string():
    assert code_of(tv.all_of("a ~ stop()")).count('all_of("a ~ stop()")') == 1


def test_groups_and_metric_sets():
    frame = pl.DataFrame({"g": list("aabb"), "y": [1.0, 2, 3, 5], "fit": [1.5, 2, 2, 4]})
    scores = tv.metric_set(tv.rmse, tv.mae)(frame, "y", estimate="fit", by="g")
    assert "df |>\n  group_by(g) |>\n  scores(y, estimate = fit)" in code_of(scores)
    assert_same_as_r(scores, tv.to_r(scores))


def test_rows_are_one_based():
    split = tv.make_splits({"analysis": [0, 2], "assessment": [1]}, CARS)
    assert "list(analysis = c(1L, 3L), assessment = 2L)" in code_of(split)


def test_a_frame_that_was_changed_is_data():
    train = tv.training(tv.initial_split(CARS))
    train[0, "mpg"] = 0.0
    assert "initial_split" not in code_of(tv.vfold_cv(train, v=2))


def test_a_long_recipe_needs_no_deep_stack():
    recipe = tv.recipe("mpg ~ .", CARS)
    for _ in range(1200):
        recipe = recipe.step_rm("hp")
    assert code_of(recipe).count("step_rm(hp)") == 1200


def test_what_r_cannot_make_is_refused():
    with pytest.raises(NoRFormError, match="Python function <lambda>"):
        tv.to_r(tv.recipe("mpg ~ .", CARS).step_log(tv.where(lambda column: True)))
    with pytest.raises(tv.ArgumentError, match="no record"):
        tv.to_r(pl.DataFrame({"a": [1]}))
    with pytest.raises(tv.ArgumentError, match="data=False"):
        tv.to_r(tv.initial_split(pl.DataFrame({"a": range(500_001)})))

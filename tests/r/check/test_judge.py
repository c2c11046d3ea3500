import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.r.check.judge import compare_with_r
from tidyval.r.locate import find_interpreter, managed_prefix, python_in
from tidyval.random.stream import current_stream
from tidyval.testing import assert_r_parity
from tidyval.testing.assertions import _ask
from tidyval.verbs.record import record_of, with_record

CARS = tv.data("mtcars").select("mpg", "wt", "hp", "am")
GEARS = CARS.with_columns(am=pl.when(pl.col("am") == 1).then(pl.lit("yes")).otherwise(pl.lit("no")))


def check(obj):
    """`cross_check`, from recorded answers."""
    return compare_with_r(obj, _ask)


def verdicts(report):
    return {finding.quantity: finding.verdict for finding in report.findings}


def altered(obj, **changes):
    """The object with other contents under the same record."""
    return with_record(replace(obj, **changes), record_of(obj))


def test_resamples_of_several_kinds():
    assert_r_parity(tv.testing(tv.initial_validation_split(CARS)))
    assert_r_parity(tv.tidy(tv.vfold_cv(CARS.head(6), v=2, repeats=2)))
    assert_r_parity(tv.nested_cv(CARS.head(18), tv.vfold_cv(v=3), tv.bootstraps(times=2)))


def test_a_grid_that_draws():
    report = assert_r_parity(tv.grid_random(tv.penalty(), tv.mixture(), size=3))
    assert report.table["stage"].to_list() == ["grid", "grid"]


def test_each_step_is_a_stage():
    recipe = (
        tv.recipe("mpg ~ .", CARS.head(8))
        .step_mutate((pl.col("hp") / pl.col("wt")).alias("power"), heavy="wt > 3")
        .step_filter(pl.col("hp") < 200)
        .step_normalize("wt", "power")
    )
    report = assert_r_parity(recipe.prep().tidy(number=3))
    stages = [stage for stage in report.table["stage"] if stage.startswith("step")]
    assert stages == ["step_mutate", "step_filter", "step_normalize"]


def test_a_fit_with_a_string_outcome_its_predictions_and_their_metrics():
    fitted = tv.logistic_reg().fit("am ~ wt", GEARS)
    report = assert_r_parity(tv.conf_mat(fitted.augment(GEARS.tail(9)), "am", ".pred_class"))
    assert report.table["stage"].to_list() == ["model", "fit", "predictions", "metrics"]


def test_a_search_with_a_tuned_step_and_its_best_fit():
    recipe = tv.recipe("mpg ~ wt", CARS.head(12)).step_poly("wt", degree=tv.tune())
    results = tv.workflow(recipe, tv.linear_reg()).tune_grid(
        tv.vfold_cv(CARS.head(12), v=2), grid=pl.DataFrame({"degree": [2, 1]})
    )
    report = assert_r_parity(results.fit_best(metric="rmse"))
    assert {"step_poly", "grid", "predictions", "metrics", "fit"} <= set(report.table["stage"])


def test_a_python_function_is_not_checked_but_what_is_around_it_is():
    recipe = tv.recipe("mpg ~ .", CARS.head(5)).step_log("hp")
    baked = recipe.step_center(tv.where(lambda column: column.name == "wt")).prep().bake(None)
    report = check(tv.rmse(baked, "mpg", "wt"))
    found = verdicts(report)
    assert (found["data after step 1"], found["rmse()"]) == ("equal", "equal")
    assert found["step_center()"] == found["bake()"] == "not checked"
    assert not report.ok and report.first_difference is None


def test_resamples_that_r_cannot_draw_are_given_to_it():
    folds = tv.vfold_cv(
        pl.concat([GEARS.with_columns(g=pl.lit(g)) for g in "ab"]), 2, 1, ["am", "g"]
    )
    found = verdicts(check(tv.linear_reg().fit_resamples("mpg ~ wt", folds)))
    assert (found["vfold_cv()"], found["estimates by resample"]) == ("not checked", "equal")


def test_an_object_with_nothing_to_compare_is_not_agreement():
    assert not check(tv.workflow("mpg ~ wt", tv.linear_reg())).ok


def test_a_known_difference_needs_the_correction_to_have_run():
    def ridge(penalty):
        model = tv.linear_reg(penalty=penalty, mixture=0).set_engine("glmnet")
        return model.fit("mpg ~ wt + hp", CARS).predict(CARS.head(3))

    with pytest.warns(tv.TidyvalWarning, match="path"):
        continued = assert_r_parity(ridge(0.01))
    assert verdicts(continued)["predict()"] == "known difference"
    assert "ridge path continued" in repr(continued)
    plain = ridge(5)
    wrong = with_record(plain.select(pl.all() + 0.5), record_of(plain))
    assert verdicts(check(wrong))["predict()"] == "different"


def test_a_correction_that_changed_nothing_excuses_nothing():
    rows = tv.training(tv.initial_split(CARS))
    rows = with_record(rows, replace(record_of(rows), corrections=("idle",)))
    error = tv.rmse(rows, "mpg", "wt")
    wrong = with_record(error.with_columns(pl.col(".estimate") + 1), record_of(error))
    assert verdicts(check(wrong))["rmse()"] == "different"


def test_a_class_on_an_even_chance_is_a_tie():
    even = pl.DataFrame({"y": list("abab"), "x": [0.0, 0, 1, 1]})
    classes = tv.logistic_reg().fit("y ~ x", even).predict(even)
    flipped = classes.select(pl.col(".pred_class").replace({"a": "b", "b": "a"}))
    flipped = with_record(flipped, record_of(classes))
    assert verdicts(check(flipped))["predict()"] == "tie"
    # Accuracy then differs only because the classes do.
    scored = tv.logistic_reg().fit("y ~ x", even.head(2)[[0, 1, 0, 1]].with_columns(even["x"]))
    scored = scored.augment(even.head(1))
    other = scored.with_columns(pl.col(".pred_class").replace({"a": "b", "b": "a"}))
    accuracy = tv.accuracy(with_record(other, record_of(scored)), "y", ".pred_class")
    assert verdicts(check(accuracy))["accuracy()"] == "tie"


def test_a_call_that_leaves_the_stream_elsewhere_is_different():
    split = tv.initial_split(CARS)
    call = record_of(split)
    current_stream().uniforms(1)
    report = check(
        with_record(split, replace(call, stream=(call.stream[0], current_stream().position)))
    )
    assert report.first_difference.quantity == "random stream after initial_split()"


def test_row_numbers_have_no_tolerance():
    split = tv.initial_split(CARS)
    report = check(altered(split, inside=split.in_id[::-1]))
    assert report.first_difference.max_diff == np.inf


def test_what_r_refuses_is_not_proven():
    error = tv.rmse(CARS, "mpg", "wt")
    call = record_of(error)
    report = check(with_record(error, replace(call, args=(CARS, "mpg", "absent"))))
    assert not report.ok and report.first_difference is None
    assert "R stopped" in report.first_problem.note


def test_a_package_that_r_lacks_is_not_proven():
    report = check(tv.recipe("am ~ .", GEARS).step_downsample("am").prep())
    assert report.headline.startswith("Not proven") and report.first_difference is None


def test_the_headline_names_the_packages_and_says_when_a_plain_script_differs():
    model = tv.linear_reg(penalty=0.01, mixture=0).set_engine("glmnet")
    with pytest.warns(tv.TidyvalWarning, match="path"):
        report = check(model.fit("mpg ~ wt + hp", CARS).predict(CARS.head(3)))
    outcome, versions = report.headline.split("\n")
    assert "a plain R script gives other results" in outcome
    assert f"glmnet {report.versions['glmnet']}" in versions
    assert report.corrections == ["ridge path continued"]


def test_with_corrections_off_the_plain_script_agrees():
    model = tv.linear_reg(penalty=0.01, mixture=0).set_engine("glmnet")
    with tv.set_corrections(False), pytest.warns(tv.TidyvalWarning, match="known to be wrong"):
        predictions = model.fit("mpg ~ wt + hp", CARS).predict(CARS.head(3))
    assert set(verdicts(check(predictions)).values()) == {"equal"}


def test_the_draws_that_r_makes_among_unlikely_classes_are_no_difference():
    flowers = tv.data("iris").gather_every(3)
    scored = (
        tv.multinom_reg(penalty=0.01)
        .set_engine("nnet", maxit=999)
        .fit("Species ~ .", flowers)
        .augment(flowers)
    )
    report = assert_r_parity(tv.initial_split(scored))
    assert verdicts(report)["rows"] == "equal"


def test_the_test_rows_of_a_last_fit_keep_their_predictions():
    report = assert_r_parity(tv.linear_reg().last_fit("mpg ~ wt", tv.initial_split(CARS)).augment())
    assert report.corrections == ["test predictions kept with their rows"]


def test_weights_named_as_a_column():
    assert_r_parity(tv.linear_reg().fit("mpg ~ .", CARS.head(6), case_weights="hp").glance())
    assert_r_parity(tv.lm("mpg ~ .", CARS, weights="hp").confint())


def test_periods_of_time():
    days = pl.DataFrame({"day": pl.Series(range(0, 30, 3)).cast(pl.Date)})
    assert_r_parity(tv.sliding_index(days, "day", lookback="1w", assess_stop="6d"))


def test_what_only_tidyval_can_do_is_not_checked():
    own_engine = tv.linear_reg().set_engine("gradient_descent")
    assert verdicts(check(own_engine))["set_engine()"] == "not checked"


def test_a_search_on_a_boolean_outcome():
    cars = CARS.with_columns(pl.col("am") == 1)
    assert_r_parity(tv.logistic_reg().fit_resamples("am ~ hp", tv.vfold_cv(cars, v=2)))


@pytest.mark.requires_r
def test_equal_splits_of_a_deep_tree_are_ties():
    houses = tv.data("ames").select("Sale_Price", "Gr_Liv_Area", "Year_Built", "Lot_Area").head(900)
    tree = tv.decision_tree("regression", cost_complexity=1e-6, min_n=2)
    report = assert_r_parity(tree.last_fit("Sale_Price ~ .", tv.initial_split(houses)))
    assert verdicts(report)["estimates by resample"] in ("tie", "equal")


@pytest.mark.requires_r
def test_xgboost_on_indicators_that_r_makes_sparse():
    houses = tv.data("ames").select("Sale_Price", "Gr_Liv_Area", "Neighborhood", "MS_SubClass")
    recipe = tv.recipe("Sale_Price ~ .", houses).step_dummy(tv.all_nominal_predictors())
    fitted = tv.workflow(recipe, tv.boost_tree("regression", trees=3)).fit(houses)
    assert 'sparse = "no"' not in tv.to_r(fitted, data=False)
    assert_r_parity(fitted)


def test_a_component_of_the_other_sign_is_a_tie():
    recipe = tv.recipe("mpg ~ wt + hp", CARS.head(6)).step_pca("wt", "hp", num_comp=2)
    baked = recipe.prep().bake(None)

    def verdict(factor):
        scaled = with_record(baked.with_columns(pl.col("PC2") * factor), record_of(baked))
        return verdicts(check(scaled))["bake()"]

    assert {verdict(1), verdict(-1)} in ({"tie"}, {"tie", "equal"})
    assert verdict(-2) == "different"


@pytest.mark.requires_r
def test_the_managed_r_reads_no_renviron(tmp_path):
    if find_interpreter().python != python_in(managed_prefix()):
        pytest.skip("Only the managed R is kept apart.")
    (tmp_path / ".Renviron").write_text(f"R_LIBS={tmp_path.as_posix()}\n")
    command = [sys.executable, "-c", "import tidyval as tv; print(tv.r.eval('.libPaths()'))"]
    environment = os.environ | {"R_ENVIRON_USER": str(tmp_path / ".Renviron")}
    paths = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "library" in paths.stdout and tmp_path.name not in paths.stdout

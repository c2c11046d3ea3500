from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.r.check.judge import compare_with_r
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


def test_what_r_refuses_is_different():
    error = tv.rmse(CARS, "mpg", "wt")
    call = record_of(error)
    report = check(with_record(error, replace(call, args=(CARS, "mpg", "absent"))))
    assert "R stopped" in report.first_difference.note


def test_weights_named_as_a_column():
    assert_r_parity(tv.linear_reg().fit("mpg ~ .", CARS.head(6), case_weights="hp").glance())
    assert_r_parity(tv.lm("mpg ~ .", CARS, weights="hp").confint())


def test_periods_of_time():
    days = pl.DataFrame({"day": pl.Series(range(0, 30, 3)).cast(pl.Date)})
    assert_r_parity(tv.sliding_index(days, "day", lookback="1w", assess_stop="6d"))


def test_a_forest_is_held_to_rs_own_spread():
    forest = tv.rand_forest("regression", trees=30).fit("mpg ~ .", CARS.head(16))
    predictions = forest.augment(CARS.tail(8))
    report = assert_r_parity(tv.rmse(predictions, "mpg", ".pred"))
    assert verdicts(report)["augment()"] == verdicts(report)["rmse()"] == "statistical"
    biased = with_record(predictions.with_columns(pl.col(".pred") + 3), record_of(predictions))
    assert verdicts(check(biased))["augment()"] == "different"


def test_what_only_tidyval_can_do_is_not_checked():
    pooled = tv.linear_reg().fit_resamples("mpg ~ wt", tv.loo_cv(CARS.head(5)))
    assert verdicts(check(pooled))["fit_resamples()"] == "not checked"
    own_engine = tv.linear_reg().set_engine("gradient_descent")
    assert verdicts(check(own_engine))["set_engine()"] == "not checked"


def test_an_equidistant_neighbour_is_a_tie_only_where_r_wavers():
    train = pl.DataFrame({"y": [1.0, 2, 3, 4, 5, 6], "x": [-1.0, 1, 5, -5, 9, -9]})
    model = tv.nearest_neighbor("regression", neighbors=1)
    predictions = model.fit("y ~ x", train).predict(pl.DataFrame({"x": [0.0, 5]}))

    def verdict(values):
        other = with_record(pl.DataFrame({".pred": values}), record_of(predictions))
        return verdicts(check(other))["predict()"]

    assert verdict([3 - predictions[".pred"][0], 3.0]) == "tie"
    assert verdict([predictions[".pred"][0], 2.0]) == "different"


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
def test_xgboost_gets_dense_indicators_in_r_too():
    houses = tv.data("ames").select("Sale_Price", "Gr_Liv_Area", "Neighborhood", "MS_SubClass")
    recipe = tv.recipe("Sale_Price ~ .", houses).step_dummy(tv.all_nominal_predictors())
    fitted = tv.workflow(recipe, tv.boost_tree("regression", trees=3)).fit(houses)
    assert 'sparse = "no"' in tv.to_r(fitted, data=False)
    assert_r_parity(fitted)


def test_a_component_of_the_other_sign_is_a_tie():
    recipe = tv.recipe("mpg ~ wt + hp", CARS.head(6)).step_pca("wt", "hp", num_comp=2)
    baked = recipe.prep().bake(None)

    def verdict(factor):
        scaled = with_record(baked.with_columns(pl.col("PC2") * factor), record_of(baked))
        return verdicts(check(scaled))["bake()"]

    assert {verdict(1), verdict(-1)} in ({"tie"}, {"tie", "equal"})
    assert verdict(-2) == "different"

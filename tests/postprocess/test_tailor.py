"""Tailors on frames, in workflows and in searches."""

import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import ArgumentError, DataError, TidyvalWarning
from tidyval.rsample.calibration import calibration_split
from tidyval.testing import assert_r_parity, assert_same_as_r
from tidyval.tuning import execute

EXAMPLE = tv.data("two_class_example").head(40)
TWO = tv.data("two_class_dat").head(160)
CARS = tv.data("mtcars")
LOGISTIC = tv.workflow("Class ~ .", tv.logistic_reg())
PLATT = tv.tailor().adjust_probability_calibration(smooth=False)
CUT = tv.tailor().adjust_probability_threshold(tv.tune())
SAVED = tv.control_grid(save_pred=True)
# A threshold that claims to need training makes tune set calibration rows aside without probably.
IN_R = """
library(tidymodels); library(tailor)
post <- adjust_probability_threshold(tailor()); post$adjustments[[1]]$requires_fit <- TRUE
flow <- workflow(Class ~ A + B, logistic_reg(), post); set.seed(3)
"""
ROWS = TWO.with_columns(
    row=pl.int_range(160),
    g=pl.int_range(160) % 20,
    day=pl.date(2020, 1, 1) + pl.duration(days=pl.int_range(160)),
)


def on_example(tailor):
    return tailor.fit(EXAMPLE, "truth", "predicted", ["Class1", "Class2"])


def test_a_threshold_on_a_frame_matches_r():
    fitted = on_example(tv.tailor().adjust_probability_threshold(0.1))
    made = """library(tailor); x <- adjust_probability_threshold(tailor(), 0.1)
        x <- fit(x, d, truth, predicted, c(Class1, Class2));"""
    assert_same_as_r(fitted.predict(EXAMPLE), made + "predict(x, d)", d=EXAMPLE)
    assert_same_as_r(fitted.tidy(), made + "tidy(x)", d=EXAMPLE)


def test_probability_columns_bind_by_name():
    tailor = tv.tailor().adjust_probability_threshold(0.1)
    swapped = tailor.fit(EXAMPLE, "truth", "predicted", ["Class2", "Class1"])
    assert_frame_equal(swapped.predict(EXAMPLE), on_example(tailor).predict(EXAMPLE))


def test_the_equivocal_zone_lies_round_the_threshold():
    tailor = tv.tailor().adjust_probability_threshold(0.7).adjust_equivocal_zone(0.2)
    classes = on_example(tailor).predict(EXAMPLE)["predicted"]
    assert classes.is_null().to_list() == EXAMPLE["Class1"].is_between(0.5, 0.9).to_list()


def test_limits_and_custom_code_in_a_workflow():
    plain = tv.workflow("mpg ~ wt", tv.linear_reg())
    tailor = tv.tailor().adjust_numeric_range(15, 25)
    fitted = plain.add_tailor(tailor.adjust_predictions_custom(**{".pred": ".pred * 2"})).fit(CARS)
    expected = plain.fit(CARS).predict(CARS)[".pred"].clip(15, 25) * 2
    augmented = pickle.loads(pickle.dumps(fitted)).augment(CARS)
    np.testing.assert_allclose(augmented[".pred"], expected)
    np.testing.assert_allclose(augmented[".resid"], CARS["mpg"] - expected)
    assert fitted.tidy("tailor")["trained"].all()
    assert "Constrain" in repr(fitted)


def test_the_costs_of_errors_give_the_threshold():
    assert tv.cost_threshold(false_positive=1, false_negative=10) == pytest.approx(1 / 11)


def test_a_workflow_calibrates_on_the_rows_given():
    train, held, new = TWO[:80], TWO[80:150], TWO[150:]
    fitted = LOGISTIC.add_tailor(PLATT).fit(train, data_calibration=held)
    code = """m <- glm(Class ~ ., binomial, train); p <- function(d) 1 - predict(m, d, "response")
        platt <- glm(y ~ p, binomial, data.frame(y = held$Class == "Class1", p = p(held)))
        unname(predict(platt, data.frame(p = p(new)), type = "response"))"""
    code = code.replace('d, "response"', 'd, type = "response"')
    ours = fitted.predict(new, "prob")[".pred_Class1"]
    assert_same_as_r(ours, code, train=train, held=held, new=new)


def test_the_training_rows_never_calibrate_unnoticed():
    with pytest.raises(ArgumentError, match="data_calibration"):
        LOGISTIC.add_tailor(PLATT).fit(TWO)
    with pytest.warns(TidyvalWarning, match="training data"):
        LOGISTIC.add_tailor(PLATT).fit(TWO, data_calibration=TWO)


RESAMPLERS = {
    "vfold_cv(d, v = 3)": lambda: tv.vfold_cv(ROWS, v=3),
    "vfold_cv(d, v = 3, strata = Class)": lambda: tv.vfold_cv(ROWS, v=3, strata="Class"),
    "mc_cv(d, 0.6, 2)": lambda: tv.mc_cv(ROWS, 0.6, 2),
    "bootstraps(d, 2, strata = Class)": lambda: tv.bootstraps(ROWS, 2, strata="Class"),
    "group_vfold_cv(d, g, 3)": lambda: tv.group_vfold_cv(ROWS, "g", 3),
    "group_bootstraps(d, g, 2)": lambda: tv.group_bootstraps(ROWS, "g", 2),
    "clustering_cv(d, row, 3)": lambda: tv.clustering_cv(ROWS, "row", 3),
    "validation_set(initial_validation_split(d))": lambda: tv.validation_set(
        tv.initial_validation_split(ROWS)
    ),
    "validation_set(initial_validation_time_split(d))": lambda: tv.validation_set(
        tv.initial_validation_time_split(ROWS)
    ),
    "sliding_window(d, lookback = 70, assess_stop = 20, step = 40)": lambda: tv.sliding_window(
        ROWS, lookback=70, assess_stop=20, step=40
    ),
    "sliding_index(d, day, lookback = 70, assess_stop = 20, step = 40)": lambda: tv.sliding_index(
        ROWS, "day", lookback=70, assess_stop=20, step=40
    ),
    "sliding_period(d, day, 'week', lookback = 12, assess_stop = 3, step = 5)": lambda: (
        tv.sliding_period(ROWS, "day", "week", lookback=12, assess_stop=3, step=5)
    ),
}
UNCHANGED = tv.workflow(
    "Class ~ A + B", tv.logistic_reg(), tv.tailor().adjust_probability_calibration("none")
)


@pytest.mark.parametrize("code", RESAMPLERS)
def test_resamples_fit_on_the_rows_that_tune_leaves(code):
    tv.set_seed(3)
    results = UNCHANGED.fit_resamples(RESAMPLERS[code](), metrics=tv.metric_set(tv.brier_class))
    in_r = f"""{IN_R} folds <- {code}
        x <- fit_resamples(flow, folds, metrics = metric_set(brier_class))
        collect_metrics(x, summarize = FALSE)$.estimate"""
    assert_same_as_r(results.collect_metrics(summarize=False)[".estimate"], in_r, d=ROWS)


def test_last_fit_fits_on_the_rows_that_tune_leaves():
    tv.set_seed(3)
    ours = UNCHANGED.last_fit(tv.initial_split(ROWS, 0.8, strata="Class")).collect_metrics()
    code = "s <- initial_split(d, 0.8, strata = Class); collect_metrics(last_fit(flow, s))"
    assert_same_as_r(ours, IN_R + code, d=ROWS)


@pytest.mark.parametrize(
    ("make", "apart"),
    [
        (lambda: tv.bootstraps(ROWS, 3, apparent=True), "row"),
        (lambda: tv.loo_cv(ROWS[:9]), "row"),
        (lambda: tv.group_bootstraps(ROWS, "g", 3), "g"),
        (lambda: [tv.group_initial_split(ROWS, "g")], "g"),
        (lambda: tv.validation_set(tv.group_initial_validation_split(ROWS, "g")), "g"),
        (lambda: [tv.initial_time_split(ROWS, lag=5)], "day"),
        (lambda: tv.rolling_origin(ROWS, 50, 10, skip=40, lag=3), "day"),
        (lambda: tv.sliding_window(ROWS, lookback=np.inf, skip=20, step=50), "day"),
        (lambda: tv.sliding_period(ROWS, "day", "month"), "day"),
    ],
)
def test_calibration_rows_stay_apart(make, apart):
    tv.set_seed(1)
    for split in make():
        inner = calibration_split(split)
        learned, held = tv.analysis(inner), tv.assessment(inner)
        assert {*learned["row"], *held["row"]} <= set(tv.analysis(split)["row"])
        assert held.height and not set(learned[apart]) & set(held[apart])
        assert apart != "day" or learned["day"].max() < held["day"].min()


def test_splits_of_unknown_structure_are_refused():
    split = tv.make_splits({"analysis": list(range(100)), "assessment": list(range(100, 160))}, TWO)
    with pytest.raises(ArgumentError, match="groups or run in time"):
        LOGISTIC.add_tailor(PLATT).last_fit(split)


def test_a_tuned_threshold_matches_r():
    tv.set_seed(1)
    tree = tv.decision_tree("classification", min_n=tv.tune())
    results = tv.workflow("Class ~ .", tree, CUT).tune_grid(
        tv.vfold_cv(TWO[:90], v=2), grid=4, metrics=tv.metric_set(tv.accuracy, tv.sens)
    )
    assert_r_parity(results)
    assert_r_parity(LOGISTIC.add_tailor(CUT.finalize_tailor({"threshold": 0.3})).fit(TWO[:60]))


def test_one_fit_serves_every_candidate_as_if_it_were_alone(monkeypatch):
    fits, fit_training = [], execute.fit_training
    monkeypatch.setattr(
        execute, "fit_training", lambda *a, **k: fits.append(a) or fit_training(*a, **k)
    )
    tailor = (
        tv.tailor()
        .adjust_probability_calibration(tv.tune())
        .adjust_probability_threshold(tv.tune())
    )
    recipe = tv.recipe("Class ~ .", TWO).step_normalize("A")
    flow = tv.workflow(recipe, tv.nearest_neighbor("classification", neighbors=tv.tune()), tailor)
    grid = tv.crossing(neighbors=[5, 15], method=["isotonic", "none"], threshold=[0.3, 0.6])
    tv.set_seed(1)
    folds = tv.vfold_cv(TWO, v=3)
    tv.set_seed(2)
    results = flow.tune_grid(folds, grid=grid).collect_metrics()
    assert len(fits) == 3
    assert results[".config"][-1] == "pre0_mod2_post4"
    for values in grid.rows(named=True):
        tv.set_seed(2)
        alone = flow.finalize_workflow(values).fit_resamples(folds).collect_metrics()
        np.testing.assert_allclose(results.filter(**values)["mean"], alone["mean"])


def test_a_search_ends_in_a_calibrated_fit_that_keeps_its_threshold():
    tv.set_seed(1)
    flow = LOGISTIC.add_tailor(PLATT.adjust_probability_threshold(tv.tune()))
    results = flow.tune_grid(
        tv.vfold_cv(TWO, 3, 2), grid=tv.crossing(threshold=[0.2, 0.8]), control=SAVED
    )
    averaged = results.collect_predictions(summarize=True)
    is_first = averaged[".pred_Class1"] >= averaged["threshold"]
    assert ((averaged[".pred_class"] == "Class1") == is_first).all()
    best = results.fit_best(parameters={"threshold": 0.2})
    assert best.extract_fit_parsnip().glance()["nobs"][0] == 120
    assert best.extract_tailor().adjustments[0].calibrator is not None


def test_the_limits_and_the_method_are_tunable():
    tailor = tv.tailor().adjust_numeric_calibration(tv.tune()).adjust_numeric_range(tv.tune())
    ranges = tailor.extract_parameter_set_dials().update(lower_limit=tv.lower_limit((10, 20)))
    tv.set_seed(1)
    results = tv.workflow("A ~ B", tv.linear_reg(), tailor).tune_grid(
        tv.vfold_cv(TWO.with_columns(pl.col("A") * 10), 2), param_info=ranges, grid=3, control=SAVED
    )
    predictions = results.collect_predictions()
    assert set(predictions["method"]) == {"linear", "isotonic", "none"}
    assert (predictions[".pred"] >= predictions["lower_limit"]).all()


def test_frequency_weights_count_in_a_calibration():
    counts = np.arange(160) % 3 + 1
    weighted = TWO.with_columns(w=tv.frequency_weights(counts))
    fitted = LOGISTIC.add_tailor(PLATT).add_case_weights("w")
    fitted = fitted.fit(weighted[:80], data_calibration=weighted[80:])
    train, held = (TWO[rows.repeat(counts[rows])] for rows in np.split(np.arange(160), 2))
    repeated = LOGISTIC.add_tailor(PLATT).fit(train, data_calibration=held)
    assert_frame_equal(fitted.predict(TWO, "prob"), repeated.predict(TWO, "prob"))


def test_leave_one_out_applies_the_tailor():
    flow = tv.workflow(
        "mpg ~ wt", tv.linear_reg(), tv.tailor().adjust_numeric_range(upper_limit=20)
    )
    assert (
        flow.fit_resamples(tv.loo_cv(CARS), control=SAVED).collect_predictions()[".pred"].max()
        == 20
    )


def test_a_tailor_can_be_swapped_and_removed():
    flow = LOGISTIC.add_tailor(PLATT).update_tailor(CUT)
    assert flow.extract_postprocessor().extract_parameter_set_dials().id == ["threshold"]
    assert flow.remove_tailor().tunables() == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: CUT.adjust_probability_calibration(), "must come before"),
        (lambda: CUT.adjust_probability_threshold(), "Use it once"),
        (lambda: CUT.adjust_numeric_range(), "different kinds"),
        (lambda: tv.tailor().adjust_probability_threshold(1), "`threshold`"),
        (lambda: tv.tailor().adjust_numeric_range(2, 1), "`upper_limit`"),
        (lambda: tv.tailor().adjust_probability_calibration("beta"), "`method`"),
        (lambda: PLATT.predict(EXAMPLE), "not been trained"),
        (lambda: on_example(CUT), "tune"),
        (lambda: PLATT.fit(EXAMPLE, "truth", "predicted"), "`probabilities`"),
        (lambda: LOGISTIC.add_tailor(on_example(PLATT)), "already seen data"),
        (lambda: LOGISTIC.fit(TWO, data_calibration=TWO), "does not calibrate"),
        (lambda: LOGISTIC.add_tailor(PLATT).fit(TWO, data_calibration=TWO[:0]), "fewer than two"),
        (lambda: LOGISTIC.add_tailor(tv.tailor().adjust_numeric_range()).fit(TWO), "regression"),
        (lambda: tv.cost_threshold(0, 1), "`false_positive`"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((ArgumentError, DataError), match=message):
        call()


@pytest.mark.requires_r
def test_a_calibration_is_not_called_different_where_r_lacks_probably():
    fitted = LOGISTIC.add_tailor(PLATT).fit(TWO[:80], data_calibration=TWO[80:])
    assert "Different" not in repr(tv.cross_check(fitted))

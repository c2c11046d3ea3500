"""Calibration and thresholds in use. test_probably.py compares them with probably."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import ArgumentError, DataError, TidyvalWarning
from tidyval.testing import assert_same_as_r

TWO = (
    tv.data("two_class_example")
    .head(150)
    .rename({"Class1": ".pred_Class1", "Class2": ".pred_Class2"})
)
P, EVENT = TWO[".pred_Class1"].to_numpy(), (TWO["truth"] == "Class1").to_numpy()
NEW = pl.DataFrame({".pred_Class1": np.linspace(0, 1, 9), ".pred_Class2": np.linspace(1, 0, 9)})
NUMBERS = tv.data("solubility_test").head(120).rename({"solubility": "y", "prediction": ".pred"})
FOUR = tv.data("hpc_cv").gather_every(10)
CLASSES = ["VF", "F", "M", "L"]
EIGHT = pl.DataFrame({"p": [0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1], "y": [*list("aababab"), "b"]})


def test_the_scores_of_eight_forecasts():
    scores = tv.metric_set(tv.brier_class, tv.brier_skill, tv.mn_log_loss)(EIGHT, "y", "p")
    assert scores[".estimate"].round(3).to_list() == [0.175, 0.30, 0.511]
    assert tv.cal_plot_breaks(EIGHT, "y", "p", num_breaks=2).data["event_rate"].tolist() == [
        0.25,
        0.75,
    ]


def test_brier_skill_is_relative_to_the_shares_of_the_classes():
    code = """flat <- d; for (l in levels(d$obs)) flat[[l]] <- mean(d$obs == l)
        brier <- function(x) yardstick::brier_class(x, obs, VF:L)$.estimate
        1 - brier(d) / brier(flat)"""
    assert_same_as_r(tv.brier_skill(FOUR, "obs", CLASSES)[".estimate"][0], code, d=FOUR)
    with pytest.warns(TidyvalWarning, match="one class"):
        assert tv.brier_skill(TWO.filter(EVENT), "truth", ".pred_Class1")[".estimate"][0] is None


STEPS = """steps <- function(x, y, new) {
  knots <- environment(as.stepfun(isoreg(x, y)))
  knots$y[pmax(findInterval(new, knots$x), 1)]
}
"""


def test_many_classes_get_a_curve_each():
    ours = tv.cal_apply(FOUR, tv.cal_estimate_isotonic(FOUR, "obs", CLASSES), "pred")
    code = """curves <- sapply(levels(d$obs), function(l) steps(d[[l]], d$obs == l, d[[l]]))
    c(curves / rowSums(curves))"""
    assert_same_as_r(ours[CLASSES].to_numpy().ravel("F"), STEPS + code, d=FOUR)
    assert ours["pred"].to_list() == [CLASSES[at] for at in ours[CLASSES].to_numpy().argmax(axis=1)]


@pytest.mark.parametrize("estimate", [tv.cal_estimate_logistic, tv.cal_estimate_isotonic])
def test_missing_predictions_stay_missing(estimate):
    gaps = TWO.with_columns(pl.when(pl.int_range(150) > 0).then(".pred_Class1"))
    ours = tv.cal_apply(gaps, estimate(gaps, "truth"), "predicted")
    assert ours["predicted"].is_null().arg_true().to_list() == [0]
    assert_frame_equal(ours[1:], tv.cal_apply(TWO[1:], estimate(TWO[1:], "truth"), "predicted"))


def test_constant_predictions_calibrate_to_the_event_rate():
    flat = TWO.with_columns(p=0.3)
    with pytest.warns(TidyvalWarning, match="distinct"):
        calibration = tv.cal_estimate_logistic(flat, "truth", "p")
    np.testing.assert_allclose(tv.cal_apply(flat, calibration)["p"], EVENT.mean())


def test_each_candidate_of_a_search_gets_its_own_calibration():
    tv.set_seed(1)
    flow = tv.workflow("Class ~ .", tv.nearest_neighbor("classification", neighbors=tv.tune()))
    folds, grid = tv.vfold_cv(tv.data("two_class_dat").head(150), 3), tv.crossing(neighbors=[3, 9])
    results = flow.tune_grid(folds, grid=grid, control=tv.control_grid(save_pred=True))
    one = results.collect_predictions(summarize=True, parameters={"neighbors": 9})
    expected = tv.cal_apply(one, tv.cal_estimate_isotonic(one, "Class"), ".pred_class")
    assert_frame_equal(
        results.cal_apply(results.cal_estimate_isotonic()).filter(neighbors=9), expected
    )
    assert results.cal_plot_windowed().data["panel"].nunique() == 2
    assert results.threshold_perf(thresholds=0.5)[".config"].n_unique() == 2


def test_windows_overlap():
    table = tv.cal_plot_windowed(EIGHT, "y", "p", window_size=0.4, step_size=0.5).data
    assert table["total"].tolist() == [2, 4, 2]
    np.testing.assert_allclose(table["predicted"], [0.1, 0.5, 0.9])


@pytest.mark.parametrize(
    "plot",
    [
        lambda: tv.cal_plot_breaks(FOUR, "obs", CLASSES),
        lambda: tv.cal_plot_logistic(TWO, "truth"),
        lambda: tv.cal_plot_regression(NUMBERS, "y"),
        lambda: tv.autoplot(tv.threshold_perf(TWO, "truth")),
    ],
)
def test_plots_draw(plot):
    assert plot().draw().axes[0].collections or plot().draw().axes[0].lines


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.cal_estimate_logistic(FOUR, "obs", CLASSES), "isotonic"),
        (lambda: tv.cal_estimate_logistic(NUMBERS, "y"), "holds numbers"),
        (lambda: tv.cal_estimate_logistic(TWO.filter(EVENT), "truth"), "one class"),
        (lambda: tv.cal_estimate_logistic(TWO[:0], "truth"), "no rows"),
        (lambda: tv.cal_estimate_logistic(TWO), "`truth`"),
        (lambda: tv.cal_estimate_isotonic(EIGHT, "y"), "`estimate`"),
        (
            lambda: tv.cal_estimate_isotonic(EIGHT.with_columns(pl.col("p") * 2), "y", "p"),
            "between",
        ),
        (lambda: tv.cal_estimate_linear(NUMBERS.with_columns(y=np.inf), "y"), "infinite"),
        (lambda: tv.cal_apply(EIGHT, tv.cal_estimate_isotonic(TWO, "truth")), "pred_Class1"),
        (lambda: tv.cal_plot_breaks(NUMBERS, "y"), "cal_plot_regression"),
        (lambda: tv.cal_plot_breaks(TWO, "truth", num_breaks=10**9), "num_breaks"),
        (lambda: tv.threshold_perf(FOUR, "obs", CLASSES), "two levels"),
        (
            lambda: tv.threshold_perf(TWO, "truth", metrics=tv.metric_set(tv.roc_auc)),
            "class metrics",
        ),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((ArgumentError, DataError), match=message):
        call()


def test_thresholds_are_scored_by_a_users_metric_that_takes_no_weights():
    own = tv.new_class_metric(lambda a, b: (a == b).mean(), "maximize", name="accuracy")
    data = tv.data("two_class_example").with_columns(half=pl.int_range(pl.len()) < 100)
    ours, built_in = (
        tv.threshold_perf(data, "truth", "Class1", [0.2, 0.7], tv.metric_set(metric), by="half")
        for metric in (own, tv.accuracy)
    )
    assert_frame_equal(ours.drop(".estimator"), built_in.drop(".estimator"))

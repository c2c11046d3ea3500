"""Calibration and thresholds against probably, which R needs to record its answers anew."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

TWO = tv.data("two_class_example").rename({"Class1": ".pred_Class1", "Class2": ".pred_Class2"})
TWO = TWO.head(150)
NEW = pl.DataFrame({".pred_Class1": np.linspace(0, 1, 9), ".pred_Class2": np.linspace(1, 0, 9)})
NUMBERS = tv.data("solubility_test").head(120).rename({"solubility": "y", "prediction": ".pred"})
FOUR = (
    tv.data("hpc_cv")
    .gather_every(10)
    .select("obs", pl.col("VF", "F", "M", "L").name.prefix(".pred_"))
)


@pytest.mark.parametrize(("smooth", "tolerance"), [(False, "equal"), (True, "gam")])
def test_logistic_calibration(smooth, tolerance):
    assert_same_as_r(
        tv.cal_apply(NEW, tv.cal_estimate_logistic(TWO, "truth", smooth=smooth)),
        f"""library(probably)
        found <- cal_estimate_logistic(d, truth, smooth = {str(smooth).upper()})
        tibble::as_tibble(lapply(cal_apply(new, found), as.vector))""",
        tolerance=tolerance,
        d=TWO,
        new=NEW,
    )


@pytest.mark.parametrize(("smooth", "tolerance"), [(False, "equal"), (True, "gam")])
def test_linear_calibration(smooth, tolerance):
    data, new = NUMBERS.with_columns(pl.col("y") ** 2), pl.DataFrame({".pred": np.arange(-12.0, 4)})
    assert_same_as_r(
        tv.cal_apply(new, tv.cal_estimate_linear(data, "y", smooth=smooth))[".pred"],
        f"""library(probably); found <- cal_estimate_linear(d, y, smooth = {str(smooth).upper()})
        as.vector(cal_apply(new, found)$.pred)""",
        tolerance=tolerance,
        d=data,
        new=new,
    )


@pytest.mark.parametrize(
    ("data", "truth"),
    [
        (TWO, "truth"),
        (TWO.with_columns(pl.col(".pred_Class1", ".pred_Class2").round(1)), "truth"),
        (FOUR, "obs"),
        (NUMBERS, "y"),
    ],
    ids=["two classes", "tied scores", "four classes", "numbers"],
)
def test_isotonic_calibration(data, truth):
    new = data.select(pl.selectors.starts_with(".pred"))[::4]
    new = pl.concat([NEW, new]) if truth == "truth" else new
    estimate = ", .pred" if truth == "y" else ""
    assert_same_as_r(
        tv.cal_apply(new, tv.cal_estimate_isotonic(data, truth)),
        f"library(probably); cal_apply(new, cal_estimate_isotonic(d, {truth}{estimate}))",
        d=data,
        new=new,
    )


@pytest.mark.parametrize(("level", "event"), [("first", "Class1"), ("second", "Class2")])
def test_thresholds(level, event):
    cuts = [0.2, float(TWO[f".pred_{event}"][2]), 0.9]
    assert_same_as_r(
        tv.threshold_perf(TWO, "truth", f".pred_{event}", cuts, event_level=level),
        f'probably::threshold_perf(d, truth, .pred_{event}, cuts, event_level = "{level}")',
        d=TWO,
        cuts=np.array(cuts),
    )


def test_default_thresholds_and_other_metrics():
    metrics = tv.metric_set(tv.accuracy, tv.kap)
    assert_same_as_r(
        [tv.threshold_perf(TWO, "truth", ".pred_Class1", metrics=each) for each in (None, metrics)],
        """library(yardstick); lapply(list(NULL, metric_set(accuracy, kap)), function(each)
          probably::threshold_perf(d, truth, .pred_Class1, metrics = each))""",
        d=TWO,
    )


@pytest.mark.parametrize("name", ["cal_plot_breaks", "cal_plot_windowed"])
def test_the_bins_of_the_plots(name):
    table = pl.from_pandas(getattr(tv, name)(TWO, "truth", ".pred_Class1").data)
    assert_same_as_r(
        table.select("predicted", "event_rate", "events", "total", "lower", "upper").to_numpy(),
        f"""bins <- probably::{name}(d, truth, .pred_Class1)$data
        unname(as.matrix(bins[c("predicted_midpoint", "event_rate", "events", "total", "lower",
                                "upper")]))""",
        d=TWO,
    )


@pytest.mark.parametrize("method", ["logistic", "isotonic"])
def test_a_workflow_that_calibrates(method):
    data = tv.data("two_class_dat")
    post = tv.tailor().adjust_probability_calibration(method)
    flow = tv.workflow("Class ~ .", tv.logistic_reg()).add_tailor(post)
    fitted = flow.fit(data[:200], data_calibration=data[200:500])
    assert_same_as_r(
        [fitted.predict(data[500:520], "prob"), fitted.predict(data[500:520])],
        f"""library(tidymodels); loadNamespace("probably")
        post <- adjust_probability_calibration(tailor(), "{method}")
        flow <- add_tailor(workflow(Class ~ ., logistic_reg()), post)
        f <- fit(flow, d[1:200, ], data_calibration = d[201:500, ]); new <- d[501:520, ]
        list(as_tibble(lapply(predict(f, new, "prob"), as.vector)), predict(f, new))""",
        tolerance="gam",
        d=data,
    )

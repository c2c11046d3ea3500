import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

import tidyval as tv
from tidyval.assess import intervals
from tidyval.testing import assert_r_parity, assert_same_as_r

CARS = tv.data("mtcars")
POINTS = tv.data("two_class_dat").gather_every(4)
SAVING = tv.control_grid(save_pred=True)
pytestmark = pytest.mark.filterwarnings("ignore:Use at least")


def classified(**options):
    return tv.logistic_reg().last_fit("Class ~ .", tv.initial_split(POINTS), **options)


def test_intervals_of_a_last_fit_are_those_of_r():
    tv.set_seed(3)
    final = classified()
    other = tv.metric_set(tv.sens, tv.mn_log_loss)
    assert_same_as_r(
        [
            tv.int_pctl(final, times=30),
            final.int_pctl(other, times=20, alpha=0.2, event_level="second"),
            tv.runif(1),
        ],
        """
        library(tune); library(yardstick)
        set.seed(3)
        split <- rsample::initial_split(modeldata::two_class_dat[seq(1, 791, 4), ])
        final <- last_fit(parsnip::logistic_reg(), Class ~ ., split)
        other <- metric_set(sens, mn_log_loss)
        suppressWarnings(list(
          int_pctl(final, times = 30),
          int_pctl(final, other, times = 20, alpha = 0.2, event_level = "second"),
          runif(1)
        ))
        """,
    )


@pytest.mark.parametrize("count", [3, 11])
def test_intervals_of_a_search_are_those_of_r(count):
    tv.set_seed(4)
    folds = tv.vfold_cv(POINTS, 2, repeats=2)
    results = tv.linear_reg().tune_grid(
        tv.recipe("A ~ B", POINTS).step_ns("B", deg_free=tv.tune()),
        folds,
        grid=tv.crossing(deg_free=range(1, count + 1)),
        metrics=tv.metric_set(tv.rmse, tv.mae),
        control=SAVING,
    )
    tv.set_seed(5)
    assert_same_as_r(
        [results.int_pctl(times=12), results.int_pctl(times=12, parameters={"deg_free": 2})],
        f"""
        library(tune); library(yardstick)
        set.seed(4)
        folds <- rsample::vfold_cv(modeldata::two_class_dat[seq(1, 791, 4), ], 2, repeats = 2)
        curved <- recipes::recipe(A ~ B, modeldata::two_class_dat) |>
          recipes::step_ns(B, deg_free = tune())
        results <- tune_grid(
          parsnip::linear_reg(), curved, folds,
          grid = data.frame(deg_free = 1:{count}), metrics = metric_set(rmse, mae),
          control = control_grid(save_pred = TRUE)
        )
        set.seed(5)
        suppressWarnings(list(
          int_pctl(results, times = 12),
          int_pctl(results, times = 12, parameters = data.frame(deg_free = 2L))
        ))
        """,
    )


def test_intervals_can_be_cross_checked():
    tv.set_seed(3)
    assert_r_parity(classified().int_pctl(times=10))


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    final = classified()
    tv.set_seed(1)
    whole = final.int_pctl(times=25, keep_replicates=True)
    monkeypatch.setattr(intervals, "_DRAWN_TOGETHER", 350)
    monkeypatch.setattr(intervals, "_SCORED_TOGETHER", 150)
    tv.set_seed(1)
    assert final.int_pctl(times=25, keep_replicates=True).equals(whole)
    assert whole[".values"].list.mean().to_list() == pytest.approx(whole[".estimate"].to_list())


def test_the_event_level_of_the_results_is_kept():
    control = tv.control_last_fit(event_level="second")
    final = classified(metrics=tv.metric_set(tv.sens), control=control)
    tv.set_seed(1)
    kept = final.int_pctl(times=20)
    tv.set_seed(1)
    assert kept.equals(final.int_pctl(times=20, event_level="second"))


def test_predictions_of_the_apparent_resample_are_left_out():
    found = []
    for apparent in (False, True):
        tv.set_seed(2)
        boots = tv.bootstraps(CARS, 5, apparent=apparent)
        results = tv.linear_reg().fit_resamples("mpg ~ wt", boots, control=SAVING)
        found.append(results.int_pctl(times=10))
    assert found[0].equals(found[1])


def test_a_groupwise_metric():
    data = POINTS.with_columns(side=pl.Series(["l", "r"] * 99))
    metrics = tv.metric_set(tv.demographic_parity("side"))
    final = tv.logistic_reg().last_fit("Class ~ A", tv.initial_split(data), metrics=metrics)
    assert 0 <= final.int_pctl(times=20)[".lower"].item() < 1


def test_refitting_keeps_the_test_rows():
    split = tv.initial_split(CARS)
    final = tv.linear_reg().last_fit("mpg ~ wt", split)
    tv.set_seed(8)
    found = tv.int_refit(final, tv.metric_set(tv.mae), times=20, alpha=0.1)
    tv.set_seed(8)
    test, errors = split.testing(), []
    for boot in tv.bootstraps(split.training(), 20):
        fit = LinearRegression().fit(boot.analysis()[["wt"]], boot.analysis()["mpg"])
        errors.append(np.abs(fit.predict(test[["wt"]]) - test["mpg"].to_numpy()).mean())
    assert found.select(".lower", ".upper").row(0) == pytest.approx(
        np.quantile(errors, [0.05, 0.95])
    )
    assert found.columns == final.int_pctl(times=5).columns


def test_refitting_draws_whole_groups():
    """Both training groups are constant, so a bootstrap's mean is one of three values."""
    data = pl.DataFrame({"site": np.repeat([0, 1, 2], 10), "y": np.repeat([0.0, 10, 100], 10)})
    split = tv.group_initial_split(data, "site", prop=2 / 3)
    final = tv.linear_reg().last_fit("y ~ 1", split, metrics=tv.metric_set(tv.msd))
    values = final.int_refit(times=40, keep_replicates=True)[".values"][0]
    assert values.round(6).n_unique() <= 3


def test_a_calibrated_workflow_with_a_threshold():
    post = tv.tailor().adjust_probability_calibration("logistic").adjust_probability_threshold(0.8)
    flow = tv.workflow("Class ~ .", tv.logistic_reg()).add_tailor(post)
    data, sens = tv.data("two_class_dat"), tv.metric_set(tv.sens)
    tv.set_seed(1)
    final = flow.last_fit(tv.initial_split(data), metrics=sens)
    seen = final.collect_metrics()[".estimate"].item()
    assert final.int_pctl(times=200)[".estimate"].item() == pytest.approx(seen, abs=0.02)
    assert final.int_refit(times=10)[".estimate"].item() == pytest.approx(seen, abs=0.1)
    curve = flow.learning_curve(tv.vfold_cv(data, 3), [1], metrics=sens)
    assert curve["mean"].to_list() == pytest.approx([seen, seen], abs=0.15)
    errors = flow.bootstrap_error(tv.bootstraps(data, 5), sens)
    assert errors[".estimate"][:3].to_list() == pytest.approx([seen] * 3, abs=0.15)


def test_refusals():
    results = tv.linear_reg().fit_resamples("mpg ~ wt", tv.vfold_cv(CARS, 3))
    with pytest.raises(tv.ArgumentError, match="not saved"):
        tv.int_pctl(results)
    with pytest.raises(tv.ArgumentError, match="needs a LastFit"):
        tv.int_refit(results)
    with pytest.raises(tv.ArgumentError, match="`times`"):
        classified().int_pctl(times=10**9)
    with pytest.raises(tv.ArgumentError, match="cannot score"):
        classified().int_pctl(tv.metric_set(tv.rmse))

"""Metric sets, tweaked, custom and groupwise metrics."""

import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.outcomes.outcome import to_outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.testing import assert_same_as_r
from tidyval.verbs.record import record_of

PROBABILITIES = tv.starts_with(".pred_")


def same(ours, code, data):
    code = f"library(yardstick); library(dplyr); {code}"
    assert_same_as_r(ours, code, tolerance="metric", data=data)


def predictions(data):
    shares = data.select(pl.selectors.starts_with(".pred_")).to_numpy()
    return Predictions(classes=to_outcome(data["guess"]).values[None], probabilities=shares[None])


def test_class_metrics_come_first_and_groups_within_metrics(two):
    chosen = tv.metric_set(tv.roc_auc, tv.sens, tv.mn_log_loss, tv.accuracy)
    same(
        chosen(
            two,
            "truth",
            ".pred_no",
            estimate="guess",
            event_level="second",
            case_weights="w",
            by="site",
        ),
        """metric_set(roc_auc, sens, mn_log_loss, accuracy)(
          group_by(data, site), truth, .pred_no, estimate = guess, event_level = "second",
          case_weights = w)""",
        two,
    )


@pytest.mark.parametrize("estimator", ["micro", "macro_weighted"])
def test_an_estimator_reaches_the_metrics_that_have_it(four, estimator):
    chosen = tv.metric_set(tv.roc_auc, tv.recall, tv.kap)
    same(
        chosen(four, "truth", PROBABILITIES, estimate="guess", estimator=estimator),
        f"""metric_set(roc_auc, recall, kap)(
          data, truth, .pred_low:.pred_top, estimate = guess, estimator = "{estimator}")""",
        four,
    )


def test_metrics(numbers, two, four):
    same(tv.metrics(numbers, "truth", "guess"), "metrics(data, truth, guess)", numbers)
    same(tv.metrics(four, "truth", "guess"), "metrics(data, truth, guess)", four)
    same(
        tv.metrics(two, "truth", "guess", ".pred_yes", by="year"),
        "metrics(group_by(data, year), truth, guess, .pred_yes)",
        two,
    )


def test_a_call_of_a_set_is_recorded(numbers):
    chosen = tv.metric_set(tv.rmse)
    call = record_of(chosen(numbers, "truth", "guess", na_rm=False))
    assert (call.name, call.args[0], call.args[2:]) == ("(", chosen, ("truth",))
    assert call.kwargs == {"estimate": "guess", "na_rm": False}


@pytest.mark.parametrize(
    ("event_level", "column"), [("first", ".pred_yes"), ("second", ".pred_no")]
)
def test_scoring_arrays_agrees_with_a_call(two, event_level, column):
    chosen = tv.metric_set(tv.pr_auc, tv.sens, tv.equal_opportunity("site"))
    groups = {name: two[name] for name in chosen.group_columns}
    scores = chosen.score(to_outcome(two["truth"]), predictions(two), None, event_level, groups)
    called = chosen(two, "truth", column, estimate="guess", event_level=event_level)
    assert [(s.metric, s.estimator, s.values[0]) for s in scores] == called.drop(".by").rows()


def test_scoring_arrays_refuses_what_does_not_fit(two):
    truth = to_outcome(two["truth"])
    with pytest.raises(tv.ArgumentError, match="holds classes"):
        tv.metric_set(tv.rmse).score(truth, predictions(two))
    with pytest.raises(tv.ArgumentError, match="no 'prob' predictions for 'roc_auc'"):
        tv.metric_set(tv.roc_auc).score(truth, Predictions())
    with pytest.raises(tv.ArgumentError, match="distinct names"):
        tv.metric_set(tv.kap, tv.kap).score(truth, predictions(two))
    with pytest.raises(tv.DataError, match="'site'"):
        tv.metric_set(tv.equalized_odds("site")).score(truth, predictions(two))


def test_tweaked_arguments_hold_against_the_set_s(four, two):
    f2 = tv.metric_tweak("f2", tv.f_meas, beta=2, estimator="micro")
    chosen = pickle.loads(pickle.dumps(tv.metric_set(f2, tv.f_meas)))
    same(
        chosen(four, "truth", estimate="guess", estimator="macro_weighted"),
        """f2 <- metric_tweak("f2", f_meas, beta = 2, estimator = "micro")
        metric_set(f2, f_meas)(data, truth, estimate = guess, estimator = "macro_weighted")""",
        four,
    )
    second = tv.metric_tweak("second", tv.pr_auc, event_level="second")
    same(
        second(two, "truth", ".pred_no"),
        'metric_tweak("second", pr_auc, event_level = "second")(data, truth, .pred_no)',
        two,
    )


@pytest.mark.parametrize("name", ["demographic_parity", "equal_opportunity", "equalized_odds"])
def test_fairness(two, four, name):
    metric = pickle.loads(pickle.dumps(getattr(tv, name)("site")))
    same(
        metric(two, "truth", "guess", event_level="second", case_weights="w", by="year"),
        f"""{name}(site)(
          group_by(data, year), truth, estimate = guess, event_level = "second",
          case_weights = w)""",
        two,
    )
    same(
        tv.metric_set(tv.accuracy, metric)(four, "truth", estimate="guess"),
        f"metric_set(accuracy, {name}(site))(data, truth, estimate = guess)",
        four,
    )


def test_a_groupwise_metric_of_one_s_own(two):
    ratio = tv.new_groupwise_metric(
        tv.roc_auc, "ratio", lambda x: x[".estimate"][0] / x[".estimate"][1], "maximize"
    )
    same(
        ratio("site")(two, "truth", ".pred_yes"),
        """ratio <- function(x) x$.estimate[1] / x$.estimate[2]
        new_groupwise_metric(roc_auc, "ratio", ratio)(site)(data, truth, .pred_yes)""",
        two,
    )


def test_a_custom_numeric_metric_gets_groups_weights_and_options(numbers):
    def power_error(truth, estimate, power=2, case_weights=None):
        truth -= estimate
        return np.average(np.abs(truth) ** power, weights=case_weights)

    custom = tv.metric_tweak("mae", tv.new_numeric_metric(power_error, "minimize"), power=1)
    result = tv.metric_set(custom, tv.mae)(numbers, "truth", "guess", case_weights="w", by="site")
    assert_frame_equal(result.head(2), result.tail(2))


def test_custom_class_and_probability_metrics(two, four):
    def found(truth, estimate, event_level):
        return tv.sens_vec(truth, estimate, event_level=event_level)

    def area(truth, estimate, event_level):
        return tv.roc_auc_vec(truth, estimate, event_level=event_level)

    custom = tv.metric_set(
        tv.new_class_metric(found, "maximize"), tv.new_prob_metric(area, "maximize")
    )
    for data, columns in ((two, ".pred_no"), (four, PROBABILITIES)):
        ours, built_in = (
            each(data, "truth", columns, estimate="guess", event_level="second")
            for each in (custom, tv.metric_set(tv.sens, tv.roc_auc))
        )
        assert ours[".metric"].to_list() == ["found", "area"]
        assert ours[".estimate"].to_list() == built_in[".estimate"].to_list()


DATA = pl.DataFrame({"y": [1, 2], "c": ["a", "b"]})
DIFFERENCES = tv.new_numeric_metric(lambda truth, estimate: truth - estimate, "zero", name="gap")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.metric_set(), "at least one"),
        (lambda: tv.metric_set(tv.rmse, tv.accuracy), "two sets"),
        (lambda: tv.metric_set("rmse"), "such as tv.rmse"),
        (lambda: tv.metric_set(tv.rmse_vec), "not 'rmse_vec'"),
        (lambda: tv.metric_set(tv.equal_opportunity), "its column"),
        (lambda: tv.metric_set(tv.rmse)(DATA, "y"), "estimate="),
        (lambda: tv.metric_set(tv.rmse)(DATA, "y", "y", estimate="y"), "one estimate"),
        (lambda: tv.metric_set(tv.rmse)(DATA, "y", "y", estimator="macro"), "'estimator'"),
        (lambda: tv.metric_set(tv.kap)(DATA, "c", "c", estimator="mean"), "`estimator`"),
        (lambda: tv.metric_tweak("f", tv.f_meas, gamma=2), "'gamma'"),
        (lambda: tv.metric_tweak("f", tv.f_meas, beta=2)(DATA, "c", "c", beta=1), "'beta'"),
        (lambda: tv.metric_tweak(1, tv.f_meas), "`name`"),
        (lambda: tv.metrics(DATA, "y", "y", "y"), "no class probabilities"),
        (lambda: tv.new_numeric_metric(tv.rmse, "minimize"), "`truth` and `estimate`"),
        (lambda: tv.new_numeric_metric(tv.rmse_vec, "down"), "`direction`"),
        (lambda: DIFFERENCES(DATA, "y", "y"), "one number"),
        (lambda: DIFFERENCES(DATA, "y", "y", case_weights="y"), "cannot use case weights"),
        (lambda: tv.equal_opportunity(DATA), "column of groups"),
        (lambda: tv.equal_opportunity("y")(DATA, "c", "c", by="y"), "cannot name it too"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()

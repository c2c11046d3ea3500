"""Degenerate inputs: where tidyval follows R, and where it corrects or refuses."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.yardstick.own_metrics import NOT_IN_R
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r, r_answer
from tidyval.verbs.record import record_of
from tidyval.yardstick.metric import METRICS


def names(kind, without=()):
    left_out = {*NOT_IN_R, *without}
    return [m.name for m in METRICS.values() if m.kind == kind and m.name not in left_out]


def classes(text, levels="ab"):
    return pl.Series(list(text), dtype=pl.Enum(list(levels)))


def assert_all_match(metrics, truth, estimate):
    data = pl.DataFrame({"truth": truth, "estimate": estimate}, strict=False)
    with collect_warnings():
        ours = [getattr(tv, f"{name}_vec")(data["truth"], data["estimate"]) for name in metrics]
    code = """
    sapply(metrics, USE.NAMES = FALSE, function(name) {
      as.numeric(getExportedValue("yardstick", paste0(name, "_vec"))(data$truth, data$estimate))
    })
    """
    assert_same_as_r(ours, code, tolerance="metric", data=data, metrics=metrics)


@pytest.mark.parametrize(
    ("truth", "estimate", "levels"),
    [
        ("aabb", "bbbb", "ab"),
        ("bbbb", "abbb", "ab"),
        ("bbbb", "bbbb", "ab"),
        ("aaaa", "aaaa", "ab"),
        ("ab", "ba", "ab"),
        ("a", "b", "ab"),
        ("aabbcc", "aabbbb", "abc"),
        ("aabb", "abbb", "abc"),
        ("aaaa", "aabc", "abc"),
        ("abc", "bca", "abc"),
    ],
)
def test_class_metrics_with_absent_classes(truth, estimate, levels):
    assert_all_match(names("class"), classes(truth, levels), classes(estimate, levels))


@pytest.mark.parametrize(
    ("truth", "estimate"),
    [
        ("abab", [0.9, 0.8, 0.8, 0.1]),
        ("aabb", [0.0, 0.1, 0.9, 1.0]),
        ("abbbbbbbbb", [0.5] * 10),
        ("ab", [0.0, 0.0]),
        ("ab", [1.0, 0.0]),
        ("ab", [0.0, -0.0]),
        ("aaa", [0.2, 0.5, 0.7]),
        ("bbb", [0.2, 0.5, 0.7]),
    ],
)
def test_probability_metrics_with_ties_and_one_class(truth, estimate):
    skipped = ["roc_aunp", "roc_aunu", *(["gain_capture"] if "a" not in truth else [])]
    if len(set(estimate)) == 1:
        skipped.append("pr_auc")
        assert tv.pr_auc_vec(classes(truth), estimate) == pytest.approx(
            truth.count("a") / len(truth)
        )
    assert_all_match(names("prob", skipped), classes(truth), estimate)


def test_ranking_metrics_take_any_scores():
    metrics = ["roc_auc", "pr_auc", "average_precision", "gain_capture"]
    assert_all_match(metrics, classes("ababab"), [np.inf, -3.0, 5.0, 5.0, -np.inf, 0.0])


@pytest.mark.parametrize(
    ("truth", "estimate"),
    [
        ([1, 2, 3, 4], [4, 3, 2, 1]),
        ([1, 2, 3], [0.1, 0.1, 0.1]),
        ([2, 2, 2], [1, 2, 4]),
        ([2, 2, 2], [2, 2, 2]),
        ([0, 1, 2], [1, 1, 3]),
        ([0, 1, 2], [0, 2, 1]),
        ([1, 2, 3], [1, -2, 4]),
    ],
)
def test_numeric_metrics_with_constants_and_zeros(truth, estimate):
    assert_all_match(names("numeric"), truth, estimate)


def test_an_infinite_estimate():
    metrics = ["rmse", "mae", "msd", "huber_loss", "huber_loss_pseudo", "mape", "smape", "rsq_trad"]
    assert_all_match(metrics, [1, 2, 3], [1, np.inf, 2])


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-100), (0, 1e100)])
def test_correlations_keep_their_digits(numbers, offset, scale):
    truth, estimate = (numbers[name] * float(scale) + offset for name in ("truth", "guess"))
    assert_all_match(["rsq", "rsq_trad", "rpd", "rpiq", "iic"], truth, estimate)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.precision_vec(classes("aabb"), classes("bbbb")), "predicted to be 'a'"),
        (lambda: tv.sens_vec(classes("bbbb"), classes("abbb")), "no row is truly 'a'"),
        (lambda: tv.spec_vec(classes("aaaa"), classes("abbb")), "every row is truly 'a'"),
        (lambda: tv.mcc_vec(classes("aabb"), classes("bbbb")), "all the same"),
        (lambda: tv.roc_auc_vec(classes("aa"), [0.1, 0.2]), "undefined for 'a'"),
        (lambda: tv.pr_auc_vec(classes("bb"), [0.1, 0.2]), "undefined for 'a'"),
        (lambda: tv.rsq_vec([1, 2, 3], [1, 5, 2], case_weights=[1, 1, 0]), "three rows"),
        (lambda: tv.rsq_vec([1, 2, 3], [2, 2, 2]), "`estimate` is constant"),
    ],
)
def test_an_undefined_metric_is_missing_and_says_why(call, message):
    with pytest.warns(tv.TidyvalWarning, match=message):
        assert np.isnan(call())


def test_a_macro_average_names_the_class_that_it_leaves_out():
    with pytest.warns(tv.TidyvalWarning, match="predicted to be 'c'"):
        assert tv.precision_vec(list("aabbcc"), list("aabbbb")) == 0.75


def test_dropped_rows_are_counted():
    with pytest.warns(tv.TidyvalWarning, match="1 of 3 rows"):
        assert tv.rmse_vec([1, 2, 100], [1, 2, np.nan]) == 0


def test_worked_values():
    cells = pl.DataFrame({"truth": list("eenn"), "guess": list("enen"), "n": [80, 20, 45, 855]})
    chosen = tv.metric_set(
        tv.accuracy, tv.precision, tv.recall, tv.spec, tv.f_meas, tv.bal_accuracy
    )
    values = chosen(cells, "truth", estimate="guess", case_weights="n")[".estimate"]
    assert values.round(3).to_list() == [0.935, 0.64, 0.8, 0.95, 0.711, 0.875]
    truth, scores = classes("PPNPNN", "PN"), [0.9, 0.8, 0.7, 0.4, 0.3, 0.2]
    assert tv.roc_auc_vec(truth, scores) == pytest.approx(8 / 9)
    assert round(tv.average_precision_vec(truth, scores), 3) == 0.917


def corrected(call, message):
    """The estimate of a call that must warn of its departure from R, and record it."""
    with pytest.warns(tv.TidyvalWarning, match=message):
        result = call()
    assert record_of(result).corrections
    return result[".estimate"]


def test_probability_columns_bind_by_name(four):
    backwards = [".pred_top", ".pred_high", ".pred_mid", ".pred_low"]
    ours = corrected(lambda: tv.roc_auc(four, "truth", backwards), "by name")
    code = "yardstick::roc_auc(data, truth, .pred_low:.pred_top)$.estimate"
    assert_same_as_r(ours, code, tolerance="metric", data=four)
    bare = four.rename(lambda name: name.removeprefix(".pred_"))
    again = corrected(lambda: tv.roc_auc(bare, "truth", "mid", "low", "top", "high"), "by name")
    assert again.item() == ours.item()
    with pytest.raises(tv.ArgumentError, match="same level"):
        tv.roc_auc(four.with_columns(low=0), "truth", "low", backwards[1:])


@pytest.mark.parametrize("name", names("prob", ["roc_aunp", "roc_aunu"]))
def test_the_other_level_s_column_is_not_taken_for_the_event_s(two, name):
    ours = corrected(lambda: getattr(tv, name)(two, "truth", ".pred_no"), "not the event, 'yes'")
    code = f"yardstick::{name}(data, truth, .pred_yes)$.estimate"
    assert_same_as_r(ours, code, tolerance="metric", data=two)


def test_tiny_probabilities_of_the_other_level_stay_distinct():
    data = pl.DataFrame({"truth": list("ab"), ".pred_b": [1e-30, 1e-20]})
    assert corrected(lambda: tv.roc_auc(data, "truth", ".pred_b"), "not the event").item() == 1


def test_brier_weights_count_as_repeated_rows(four):
    data = four.with_columns(n=tv.frequency_weights(pl.col("w") * 2))
    columns = tv.starts_with(".pred_")
    ours = corrected(lambda: tv.brier_class(data, "truth", columns, case_weights="n"), "proportion")
    code = "yardstick::brier_class(tidyr::uncount(data, w * 2), truth, .pred_low:.pred_top)"
    assert_same_as_r(ours, code + "$.estimate", tolerance="metric", data=four)


def test_brier_follows_the_event_level_of_its_set(two):
    brier = tv.metric_set(tv.brier_class)
    ours = corrected(lambda: brier(two, "truth", ".pred_no", event_level="second"), "event_level")
    code = "yardstick::brier_class(data, truth, .pred_yes)$.estimate"
    assert_same_as_r(ours, code, tolerance="metric", data=two)


def test_two_rows_have_no_r_squared():
    data = pl.DataFrame({"truth": [1, 2], "guess": [9, 3]})
    assert r_answer("yardstick::rsq_vec(c(1, 2), c(9, 3))") == pytest.approx(1)
    assert corrected(lambda: tv.rsq(data, "truth", "guess"), "three rows").item() is None


def test_no_events_means_no_gain():
    data = pl.DataFrame({"truth": classes("bb"), "score": [0.2, 0.3]})
    assert r_answer("yardstick::gain_capture(data, truth, score)$.estimate", data=data) == -1
    assert corrected(lambda: tv.gain_capture(data, "truth", "score"), "undefined").item() is None


@pytest.mark.parametrize(
    "metric", [tv.brier_class_vec, tv.mn_log_loss_vec, tv.classification_cost_vec]
)
def test_impossible_probabilities_are_refused(metric):
    with pytest.raises(tv.DataError, match="between 0 and 1"):
        metric(list("ab"), [5, -3])
    with pytest.raises(tv.DataError, match="add up to 1"):
        metric(list("abc"), np.ones((3, 3)))
    assert metric(list("abc"), np.full((3, 3), 0.33)) > 0


def test_poisson_loss_needs_counts():
    with pytest.raises(tv.DataError, match="whole numbers"):
        tv.poisson_log_loss_vec([1.5, 2], [1, 2])

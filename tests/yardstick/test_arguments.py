"""Each metric's own options, the ways in which columns may come, and clear errors."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

import tidyval as tv
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(
    ("table", "name", "options", "r_options"),
    [
        ("four", "kap", {"weighting": "linear"}, "weighting = 'linear'"),
        ("four", "kap", {"weighting": "quadratic"}, "weighting = 'quadratic'"),
        ("four", "f_meas", {"beta": 0.5}, "beta = 0.5"),
        ("two", "f_meas", {"estimator": "macro", "beta": 2}, "estimator = 'macro', beta = 2"),
        ("two", "ppv", {"prevalence": 0.1}, "prevalence = 0.1"),
        ("four", "npv", {"prevalence": 0.1}, "prevalence = 0.1"),
        ("numbers", "ccc", {"bias": True}, "bias = TRUE"),
        ("numbers", "huber_loss", {"delta": 2.5}, "delta = 2.5"),
        ("numbers", "huber_loss_pseudo", {"delta": 2.5}, "delta = 2.5"),
        ("numbers", "mase", {"m": 4}, "m = 4"),
        ("numbers", "mase", {"mae_train": 2.5}, "mae_train = 2.5"),
    ],
)
def test_options(request, table, name, options, r_options):
    data = request.getfixturevalue(table)
    ours = [
        getattr(tv, name)(data, "truth", "guess", case_weights=w, **options) for w in (None, "w")
    ]
    call = f"yardstick::{name}(data, truth, guess, {r_options}"
    code = f"rbind({call}), {call}, case_weights = w))"
    assert_same_as_r(pl.concat(ours), code, tolerance="metric", data=data)


def test_total_log_loss(two):
    ours = tv.mn_log_loss(two, "truth", ".pred_yes", sum=True, case_weights="w")
    code = "yardstick::mn_log_loss(data, truth, .pred_yes, sum = TRUE, case_weights = w)"
    assert_same_as_r(ours, code, tolerance="metric", data=two)


@pytest.mark.parametrize(
    ("table", "columns", "pairs"),
    [
        ("two", [".pred_yes"], [("yes", "no", 5.0), ("no", "yes", 1.0), ("no", "no", -0.5)]),
        ("four", [".pred_low", ".pred_mid", ".pred_high", ".pred_top"], [("top", "low", 3.0)]),
    ],
)
def test_costs(request, table, columns, pairs):
    data = request.getfixturevalue(table)
    costs = pl.DataFrame(pairs, schema=["truth", "estimate", "cost"], orient="row")
    ours = tv.classification_cost(data, "truth", columns, costs=costs)
    code = f"yardstick::classification_cost(data, truth, {', '.join(columns)}, costs = costs)"
    assert_same_as_r(ours, code, tolerance="metric", data=data, costs=costs)
    for wrong in (pl.concat([costs, costs]), costs.drop("cost"), costs.with_columns(truth=1)):
        with pytest.raises(tv.ArgumentError, match="`costs`"):
            tv.classification_cost(data, "truth", columns, costs=wrong)


def test_groups_come_in_dplyr_s_order(numbers):
    data = numbers.with_columns(
        pl.when(pl.int_range(pl.len()) > 7).then("site"),
        size=pl.Series(["small", "large", "large"] * 20, dtype=pl.Enum(["small", "large"])),
    )
    ours = tv.mae(data, "truth", "guess", by=["size", "site"])
    code = "yardstick::mae(dplyr::group_by(data, size, site), truth, guess)"
    assert_same_as_r(ours, code, tolerance="metric", data=data)


def test_names_are_never_patterns():
    data = pl.DataFrame(
        {"^a$": list("xyxy"), "*": list("xyyy"), "^g.*$": [1, 1, 2, 2], "": [1] * 4}
    )
    result = tv.accuracy(data, "^a$", "*", case_weights="", by="^g.*$")
    assert result.columns[0] == "^g.*$"
    assert result[".estimate"].to_list() == [1, 0.5]


@pytest.mark.parametrize(
    ("truth", "estimate"),
    [
        (list("aabb"), list("bbbb")),
        (list("bbbb"), list("aabb")),
        (list("aabb"), list("aacc")),
        (pd.Categorical(list("aabb"), ["b", "a"]), np.array(list("aaaa"))),
        (list("aaaa"), pl.Series(list("aabb"), dtype=pl.Enum(["b", "a"]))),
        ([True, True, False, False], [True] * 4),
        (tv.factor(list("aabb"), ordered=True), tv.factor(list("abab"))),
    ],
)
def test_classes_are_matched_by_label(truth, estimate):
    assert tv.accuracy_vec(truth, estimate) == 0.5


@pytest.mark.parametrize(
    "truth",
    [
        pl.Series([1, 200], dtype=pl.UInt8),
        pl.Series([Decimal(1), Decimal(200)]),
        pd.Series([1, 200], dtype="Int16"),
        np.array([1, 200], dtype=np.float32),
    ],
)
def test_numbers_of_any_type(truth):
    assert tv.mae_vec(truth, pl.Series([200, 1], dtype=pl.UInt8)) == 199


def test_many_levels_need_no_square_table():
    labels = [f"id{number}" for number in range(20_000)]
    assert tv.kap_vec(labels, labels, weighting="linear") == 1
    with pytest.raises(tv.DataError, match="identifier"):
        tv.conf_mat(pl.DataFrame({"id": labels}), "id", "id")


AB, BA = (pl.Series(list("ab"), dtype=pl.Enum(list(levels))) for levels in ("ab", "ba"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.accuracy_vec(AB, BA), "same levels in the same order"),
        (lambda: tv.accuracy_vec(AB, list("ac")), "same levels"),
        (lambda: tv.accuracy_vec(["Yes", "No"], ["yes", "no"]), "same levels"),
        (lambda: tv.accuracy_vec(["a"], ["a"]), "at least two levels"),
        (lambda: tv.accuracy_vec([0, 1], [0, 1]), "tv.factor"),
        (lambda: tv.accuracy_vec(AB, [0.1, 0.9]), "must hold classes"),
        (lambda: tv.rmse_vec(AB, [1, 2]), "must be numeric"),
        (lambda: tv.rmse_vec([1, 2], [1]), "one for each row"),
        (lambda: tv.rmse_vec([], []), "no rows"),
        (lambda: tv.rmse_vec([1], [1], case_weights=[-1]), "not negative"),
        (lambda: tv.rmse_vec([1], [1], na_rm="no"), "`na_rm`"),
        (lambda: tv.sens_vec(AB, AB, event_level="b"), "`event_level`"),
        (lambda: tv.sens_vec(AB, AB, estimator="mean"), "`estimator`"),
        (lambda: tv.sens_vec(list("abc"), list("abc"), estimator="binary"), "3 levels"),
        (lambda: tv.roc_auc_vec(list("abc"), [1, 2, 3]), "one probability for each"),
        (lambda: tv.roc_auc(AB.to_frame("y"), "y"), "the event's probability"),
        (lambda: tv.roc_auc_vec(AB, np.eye(2), "hand_till", case_weights=[1, 1]), "case weights"),
        (lambda: tv.kap_vec(AB, AB, weighting="cubic"), "`weighting`"),
        (lambda: tv.f_meas_vec(AB, AB, beta=-1), "`beta`"),
        (lambda: tv.ppv_vec(AB, AB, prevalence=2), "`prevalence`"),
        (lambda: tv.huber_loss_vec([1], [1], delta=-1), "`delta`"),
        (lambda: tv.mae(pl.DataFrame({"y": [1], "g": [[1]]}), "y", "y", by="g"), "form groups"),
        (
            lambda: tv.mae(pl.DataFrame({"y": [1], ".metric": [1]}), "y", "y", by=".metric"),
            "Rename",
        ),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()


scored_rows = st.lists(st.tuples(st.booleans(), st.integers(-3, 3), st.integers(1, 3)), max_size=30)


@given(scored_rows, st.sampled_from([0, 3]))
def test_areas_agree_with_scikit_learn_and_weights_with_repeats(rows, shift):
    event, scores, weights = map(np.array, zip((True, 0, 1), (False, 1, 2), *rows, strict=True))
    scores = scores + shift
    for ours, theirs in (
        (tv.roc_auc_vec, sklearn.roc_auc_score),
        (tv.average_precision_vec, sklearn.average_precision_score),
    ):
        expected = pytest.approx(theirs(event, scores, sample_weight=weights))
        assert ours(event, scores, event_level="second", case_weights=weights) == expected
        assert ours(event.repeat(weights), scores.repeat(weights), event_level="second") == expected

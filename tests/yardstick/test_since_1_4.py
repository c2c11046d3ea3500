"""What yardstick 1.4 added, and tables of counts. Recording needs that version, through R_LIBS."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

LOAD = """if (packageVersion("yardstick") < "1.4") loadNamespace("yardstick 1.4")
library(yardstick)
"""
COUNTS = [[50, 10, 3], [5, 35, 7], [0, 4, 21]]


@pytest.mark.parametrize("name", ["fall_out", "miss_rate", "markedness", "roc_dist", "sedi"])
def test_class_metrics(name, two, four):
    frames = {"two": two, "four": four, "absent": four.filter(pl.col.truth != "mid")}
    calls = [("two", {}), ("two", {"event_level": "second"}), ("two", {"case_weights": "w"})]
    averages = ("macro", "macro_weighted", "micro")
    calls += [(frame, {"estimator": each}) for frame in ("four", "absent") for each in averages]
    with collect_warnings():
        ours = pl.concat(getattr(tv, name)(frames[f], "truth", "guess", **o) for f, o in calls)
    code = ", ".join(
        f"{name}({f}, truth, guess{''.join(f', {k} = {v!r}' for k, v in o.items())})"
        for f, o in calls
    )
    assert_same_as_r(ours, f"{LOAD}rbind({code})", tolerance="metric", **frames)


@pytest.mark.parametrize("name", ["mse", "rmse_relative", "gini_coef"])
def test_numeric_metrics(name, numbers):
    metric, tied = getattr(tv, name), numbers.with_columns(pl.col("truth", "guess").round())
    assert_same_as_r(
        pl.concat([metric(numbers, "truth", "guess"), metric(tied, "truth", "guess", True, "w")]),
        f"{LOAD}rbind({name}(x, truth, guess), {name}(tied, truth, guess, TRUE, w))",
        tolerance="metric",
        x=numbers,
        tied=tied,
    )


def test_probability_metrics_thresholds_and_sets_by_type(two, four):
    ordered = four.with_columns(tv.factor(four["truth"], ordered=True))
    with collect_warnings():
        second = tv.brier_class(two, "truth", ".pred_no", event_level="second")
    assert_same_as_r(
        [
            tv.ranked_prob_score(ordered, "truth", tv.starts_with(".pred_")),
            second,
            tv.roc_curve(two, "truth", ".pred_yes", thresholds=[0.7, 0, 0.2, 0.5]),
            *(sorted(m.name for m in tv.get_metrics(k).metrics) for k in ("numeric", "class")),
        ],
        LOAD
        + """named <- \\(type) sort(names(attr(get_metrics(type), "metrics")), method = "radix")
        list(ranked_prob_score(x, truth, starts_with(".pred_")),
          brier_class(two, truth, .pred_no, event_level = "second"),
          roc_curve(two, truth, .pred_yes, thresholds = c(0.7, 0, 0.2, 0.5)),
          named("numeric"), named("class"))""",
        x=ordered,
        two=two,
    )
    with pytest.raises(tv.DataError, match="ordered factor"):
        tv.ranked_prob_score(four, "truth", tv.starts_with(".pred_"))


def test_a_table_of_counts_stands_for_its_rows():
    pair = np.array(COUNTS)[:2, :2]
    test = tv.mcnemar_test(pair)
    assert_same_as_r(
        [
            *(tv.conf_mat(COUNTS).summary(), tv.kap(COUNTS), tv.sens(tv.conf_mat(COUNTS))),
            *(tv.spec(pair, event_level="second"), test["statistic"][0], test["p.value"][0]),
        ],
        LOAD
        + """t <- as.table(rbind(c(50, 10, 3), c(5, 35, 7), c(0, 4, 21)))
        m <- mcnemar.test(t[1:2, 1:2])
        list(summary(conf_mat(t)), kap(t), sens(t), spec(t[1:2, 1:2], event_level = "second"),
             unname(m$statistic), m$p.value)""",
    )


@pytest.mark.parametrize(
    "table", [[[1, 2]], [[1, -1], [0, 2]], [[1, 2], [3]], "ab", [[np.nan] * 2] * 2]
)
def test_a_bad_table_is_refused(table):
    with pytest.raises(tv.DataError, match="table of counts"):
        tv.accuracy(table)


def test_a_frame_needs_its_columns_named(two):
    with pytest.raises(tv.ArgumentError, match="both `truth` and `estimate`"):
        tv.accuracy(two, "truth")


def test_the_vector_forms_give_the_numbers_of_those_above(two, four, numbers):
    forms = {
        tv.fall_out: tv.fall_out_vec, tv.miss_rate: tv.miss_rate_vec, tv.sedi: tv.sedi_vec,
        tv.markedness: tv.markedness_vec, tv.roc_dist: tv.roc_dist_vec,
    }  # fmt: skip
    numeric = {tv.mse: tv.mse_vec, tv.rmse_relative: tv.rmse_relative_vec}
    for data, pairs in ((two, forms), (numbers, numeric | {tv.gini_coef: tv.gini_coef_vec})):
        for metric, of_vectors in pairs.items():
            expected = metric(data, "truth", "guess")[".estimate"].item()
            assert of_vectors(data["truth"], data["guess"]) == expected
    ordered = four.with_columns(tv.factor(four["truth"], ordered=True))
    chances = ordered.select(pl.col("^\\.pred_.*$"))
    expected = tv.ranked_prob_score(ordered, "truth", chances.columns)[".estimate"].item()
    assert tv.ranked_prob_score_vec(ordered["truth"], chances) == expected

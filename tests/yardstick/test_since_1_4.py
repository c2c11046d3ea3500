"""What yardstick 1.4 added, and tables of counts. Recording needs that version, through R_LIBS."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.survival.test_survival import DATA, with_y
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


def test_the_score_of_quantiles(numbers):
    rows = numbers.head(12).with_columns(g=pl.int_range(12) % 2)
    spread = rows["guess"].to_numpy()[:, None] + np.array([-1, 0.2, 2])
    spread[3, 0], spread[5] = np.nan, np.nan
    cells = [
        [
            {".pred_quantile": q, ".quantile_levels": at}
            for q, at in zip(row, (0.1, 0.5, 0.8), strict=True)
        ]
        for row in spread
    ]
    made, score = rows.with_columns(q=pl.Series(cells)), tv.weighted_interval_score
    with collect_warnings():
        ours = [
            score(made.head(3), "truth", "q"),
            score(made, "truth", "q", None, True, "drop", "w", by="g"),
            score(made, "truth", "q", [0.1, 0.8], quantile_estimate_nas="propagate"),
            tv.weighted_interval_score_vec(made["truth"][6:], made["q"][6:]),
        ]
    assert_same_as_r(
        ours,
        LOAD
        + """x$q <- hardhat::quantile_pred(spread, c(0.1, 0.5, 0.8)); s <- weighted_interval_score
        list(s(x[1:3, ], truth, q), s(dplyr::group_by(x, g), truth, q, NULL, TRUE, "drop", w),
          s(x, truth, q, c(0.1, 0.8), quantile_estimate_nas = "propagate"),
          weighted_interval_score_vec(x$truth[7:12], x$q[7:12]))""",
        x=rows,
        spread=spread,
    )
    with pytest.raises(tv.DataError, match="'drop' or 'propagate'"):
        score(made, "truth", "q")


def test_roystons_measure():
    rows = with_y(DATA["tied"])
    assert_same_as_r(
        [
            tv.royston_survival(rows, "y", "a", case_weights="w", by="g"),
            tv.royston_survival_vec(rows["y"], rows["b"]),
        ],
        LOAD
        + """loadNamespace("survival")
        list(royston_survival(dplyr::group_by(x, g), y, a, case_weights = w),
          royston_survival_vec(x$y, x$b))""",
        x=rows,
    )

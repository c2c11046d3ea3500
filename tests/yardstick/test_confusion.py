import pickle

import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r


def same(ours, code, data):
    assert_same_as_r(ours, f"library(yardstick); {code}", tolerance="metric", data=data)


def test_cells(four):
    same(tv.conf_mat(four, "truth", "guess").tidy(), "tidy(conf_mat(data, truth, guess))", four)
    weighted = pickle.loads(pickle.dumps(tv.conf_mat(four, "truth", "guess", case_weights="w")))
    same(tv.tidy(weighted), "tidy(conf_mat(data, truth, guess, case_weights = w))", four)


def test_summary(two, four):
    same(
        tv.conf_mat(four, "truth", "guess").summary(), "summary(conf_mat(data, truth, guess))", four
    )
    same(
        tv.summary(tv.conf_mat(four, "truth", "guess"), estimator="micro"),
        "summary(conf_mat(data, truth, guess), estimator = 'micro')",
        four,
    )
    same(
        tv.conf_mat(two, "truth", "guess").summary(prevalence=0.2, beta=2, event_level="second"),
        "summary(conf_mat(data, truth, guess), prevalence = 0.2, beta = 2, event_level = 'second')",
        two,
    )


def test_groups(two):
    grouped = tv.conf_mat(two, "truth", "guess", by="site")
    assert grouped["site"].to_list() == ["East", "west"]
    same(
        pl.concat(matrix.tidy() for matrix in grouped["conf_mat"]),
        """matrices <- conf_mat(dplyr::group_by(data, site), truth, guess)$conf_mat
        do.call(rbind, lapply(matrices, tidy))""",
        two,
    )


def test_missing_rows_are_counted(two):
    data = two.with_columns(pl.when(pl.int_range(pl.len()) > 1).then("guess"))
    with pytest.warns(tv.TidyvalWarning, match="2 of 60 rows"):
        same(tv.conf_mat(data, "truth", "guess").tidy(), "tidy(conf_mat(data, truth, guess))", data)
    with collect_warnings():
        empty = tv.conf_mat(data.head(2), "truth", "guess")
    assert empty.summary()[".estimate"].null_count() == 13


def test_printing_keeps_labels_as_text():
    data = pl.DataFrame({"y": ["<b>", "c"], "w": [0.5, 12_345_678]})
    matrix = tv.conf_mat(data, "y", "y", dnn=["Guess", "<i>"], case_weights="w")
    assert repr(matrix).split() == [
        "<i>",
        "Guess",
        "<b>",
        "c",
        "<b>",
        "0.5",
        "0",
        "c",
        "0",
        "12345678",
    ]
    html = matrix._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "<i>" not in html
    with pytest.raises(tv.ArgumentError, match="`dnn`"):
        tv.conf_mat(data, "y", "y", dnn="ab")

"""Recorded calls replay in R."""

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_r_parity


def test_sets_of_tweaked_and_groupwise_metrics(two):
    f2 = tv.metric_tweak("f2", tv.f_meas, beta=2)
    chosen = tv.metric_set(tv.roc_auc, f2, tv.equalized_odds("site"))
    assert_r_parity(chosen(two, "truth", ".pred_yes", estimate="guess", by="year"))


def test_confusion_matrices_and_curves(two):
    assert_r_parity(tv.conf_mat(two, "truth", "guess").summary())
    assert_r_parity(tv.roc_curve(two, "truth", ".pred_yes"))


def test_classes_given_as_strings(two):
    data = two.with_columns(pl.col("truth", "guess").cast(pl.String))
    assert_r_parity(tv.sens(data, "truth", "guess"))


def test_a_correction_is_a_known_difference(two):
    with pytest.warns(tv.TidyvalWarning, match="proportion"):
        result = tv.brier_class(two, "truth", ".pred_yes", case_weights="w")
    assert "known difference" in assert_r_parity(result).table["verdict"].to_list()

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.testing import assert_same_as_r

pytestmark = pytest.mark.parametrize("name", ["roc_curve", "pr_curve", "gain_curve", "lift_curve"])


def same(ours, name, arguments, data):
    code = f"library(dplyr); as.data.frame(yardstick::{name}({arguments}))"
    assert_same_as_r(ours, code, tolerance="metric", data=data)


def test_two_classes(two, name):
    same(getattr(tv, name)(two, "truth", ".pred_yes"), name, "data, truth, .pred_yes", two)


def test_weights_groups_and_the_second_level(two, name):
    data = two.with_columns(w=pl.when(pl.col(".pred_no") < 0.75).then("w").otherwise(0))
    ours = getattr(tv, name)(
        data, "truth", ".pred_no", event_level="second", case_weights="w", by="site"
    )
    arguments = "group_by(data, site), truth, .pred_no, event_level = 'second', case_weights = w"
    same(ours, name, arguments, data)


def test_many_classes_in_groups(four, name):
    ours = getattr(tv, name)(four, "truth", tv.starts_with(".pred_"), by="year")
    same(ours, name, "group_by(data, year), truth, .pred_low:.pred_top", four)


def test_missing_rows(two, name):
    curve = getattr(tv, name)
    data = two.with_columns(pl.when(pl.int_range(pl.len()) > 1).then(".pred_yes"))
    with pytest.warns(tv.TidyvalWarning, match="2 of 60 rows"):
        same(curve(data, "truth", ".pred_yes"), name, "data, truth, .pred_yes", data)
    with pytest.raises(tv.DataError, match="na_rm=True"):
        curve(data, "truth", ".pred_yes", na_rm=False)
    with pytest.warns(tv.TidyvalWarning), pytest.raises(tv.DataError, match="none has"):
        curve(data.head(2), "truth", ".pred_yes")


def test_the_other_level_s_column_gives_the_event_s_curve(two, name):
    with pytest.warns(tv.TidyvalWarning, match="not the event"):
        ours = getattr(tv, name)(two, "truth", ".pred_no")
    assert_frame_equal(ours, getattr(tv, name)(two, "truth", ".pred_yes"))


def test_no_events(two, name):
    data = two.filter(truth="no")
    refused = name == "roc_curve"
    expect, kind = (pytest.raises, tv.DataError) if refused else (pytest.warns, tv.TidyvalWarning)
    with expect(kind, match="no row is truly"):
        getattr(tv, name)(data, "truth", ".pred_yes")

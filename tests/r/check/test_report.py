import json

import polars as pl
import pytest

import tidyval as tv
from tidyval.r.check.judge import compare_with_r
from tidyval.testing import assert_r_parity
from tidyval.testing.assertions import _ask
from tidyval.verbs.record import record_of, with_record

NAME = '<script>alert("x")</script>\x1b[2J'


@pytest.fixture(scope="module")
def wrong():
    frame = pl.DataFrame({"y": [1.0, 2, 3], NAME: [1.0, 2, 6]})
    baked = tv.recipe("y ~ .", frame).step_center(NAME).prep().bake(None)
    return with_record(baked.with_columns(pl.Series(NAME, [-2.1, None, 3])), record_of(baked))


@pytest.fixture(scope="module")
def report(wrong):
    return compare_with_r(wrong, _ask)


def test_the_text_leads_with_the_first_difference_and_its_worst_rows(report):
    lines = repr(report).splitlines()
    assert lines[0].endswith("first at recipe: bake().")
    assert [line.split()[1:] for line in lines[6:8]] == [
        ["1", "None", "-1.0"],
        ["0", "-2.1", "-2.0"],
    ]
    assert "\x1b" not in repr(report)
    assert not report


def test_the_table(report):
    assert report.table.columns == ["stage", "quantity", "max_diff", "tolerance", "verdict"]
    assert report.table["verdict"].to_list() == ["equal", "equal", "equal", "different"]


def test_html_keeps_names_as_text(report, tmp_path):
    page = report.to_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == page
    assert "<script" not in page and "&lt;script&gt;" in page


def test_json_is_standard(report):
    content = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert content["ok"] is False and content["versions"]["R"]
    assert content["findings"][-1]["worst"][1] == {
        "column": NAME,
        "row": 0,
        "tidyval": -2.1,
        "r": -2,
    }


def test_the_code_is_the_objects_script(report, wrong):
    assert report.r_code == tv.to_r(wrong)


def test_the_assertion_fails_with_the_report(wrong):
    with pytest.raises(AssertionError, match=r"first at recipe: bake\(\)"):
        assert_r_parity(wrong)

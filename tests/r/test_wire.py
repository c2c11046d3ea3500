import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval import r
from tidyval.core.factors import factor_dtype
from tidyval.r.wire import to_wire
from tidyval.testing import r_answer

MOMENT = dt.datetime(2024, 3, 31, 1, 30, 15, 123456)
AWKWARD = [
    "a b",
    "é日",
    "1x",
    "row.names",
    "^a$",
    '"',
    "`",
    "a\nb",
    "\\",
    'x"); stop("no',
    "NA",
    "",
]
EVERY_TYPE = pl.DataFrame(
    {
        "double": [1.5, None, np.nan, -np.inf],
        "integer": [2**31 - 1, None, 1 - 2**31, 0],
        "logical": [True, None, False, True],
        "string": ["é", None, "NA", "é"],
        "factor": pl.Series(["b", None, "a", "b"], dtype=pl.Enum(["b", "unused", "a"])),
        "ordered": pl.Series(["lo", None, "hi", "lo"], dtype=factor_dtype(["lo", "hi"], True)),
        "date": [dt.date(1900, 1, 1), None, dt.date(2024, 2, 29), dt.date(1970, 1, 1)],
        "naive": [MOMENT, None, dt.datetime(1950, 1, 1, 0, 0, 0, 1), MOMENT],
        "zoned": pl.Series([MOMENT, None] * 2).dt.replace_time_zone("Europe/Paris"),
        "duration": [dt.timedelta(days=-2, microseconds=5), None] * 2,
        "time": [MOMENT.time(), None] * 2,
        "importance": tv.importance_weights([0.5, 1, 2, 0]),
        "frequency": tv.frequency_weights([3, 1, 2, 0]),
        "struct": [{"a": 1, "b": "x"}] * 4,
    }
)


@pytest.mark.requires_r
@pytest.mark.parametrize(
    "frame",
    [
        EVERY_TYPE,
        EVERY_TYPE.head(1),
        EVERY_TYPE.head(0),
        pl.concat([EVERY_TYPE] * 100),
        pl.DataFrame(height=3),
        pl.DataFrame({"cells": [[1.5, None], None, [], [2.0]]}),
        pl.DataFrame({name: [1] for name in AWKWARD}),
        pl.DataFrame({"text": AWKWARD, "level": pl.Series(AWKWARD, dtype=pl.Enum(AWKWARD))}),
    ],
)
def test_frames_come_back_unchanged(frame):
    assert_frame_equal(r.eval("x", x=frame), frame, check_exact=True)


@pytest.mark.requires_r
def test_r_sees_its_own_types():
    seen = r.eval(
        """with(x, list(is.nan(double), is.na(double), typeof(integer), is.na(string),
                       levels(factor), is.ordered(ordered), format(zoned[1], "%H:%M %Z"), nrow(x)))
        """,
        x=EVERY_TYPE,
    )
    assert seen == [
        [False, False, True, False],
        [False, True, True, False],
        "integer",
        [False, True, False, False],
        ["b", "unused", "a"],
        True,
        "01:30 CET",
        4,
    ]


@pytest.mark.requires_r
@pytest.mark.filterwarnings("ignore:Every category")
def test_other_types_keep_their_values():
    frame = pl.DataFrame(
        {
            "least": pl.Series([-(2**31)], dtype=pl.Int32),
            "big": [2**53],
            "small": pl.Series([200], dtype=pl.UInt8),
            "wide": pl.Series([7], dtype=pl.Int128),
            "decimal": [Decimal("1.25")],
            "category": pl.Series(["a"], dtype=pl.Categorical),
            "null": [None],
        }
    )
    assert r.eval("x", x=frame).row(0) == frame.row(0)
    ranks = pd.DataFrame({"x": pd.Categorical(["b"], ["b", "a"], ordered=True)})
    assert r.eval("x", x=ranks)["x"].dtype == factor_dtype(["b", "a"], True)
    nested = {"a": [[1, 2], ["x", "y"]], "b": None, "d": np.float64(2)}
    assert r.eval("x", x=nested) == nested


@pytest.mark.requires_r
def test_values_outlive_rs_garbage_collector():
    frame = r.eval("data.frame(x = c(1, 2, 3) + 0)")
    r.eval("gc(); sum(lengths(lapply(1:1e4, function(i) c(-7, -7, -7))))")
    assert frame["x"].to_list() == [1, 2, 3]


def test_rs_values_become_plain_python():
    values = r_answer(r"""
        list(na = is.null(NULL) * NA_real_ + 1, flags = c(TRUE, NA), named = c(a = 1L, b = 2L),
             repeated = c(a = 1, a = 2), latin = iconv("\u00e9", "UTF-8", "latin1"),
             days = as.difftime(2, units = "days"), never = as.Date(Inf),
             local = as.POSIXlt("2020-01-02 03:00", tz = "UTC"),
             na_level = addNA(factor(c("a", NA))), matrix = matrix(1:6, 2))
    """)
    assert values.pop("matrix").tolist() == [[1, 3, 5], [2, 4, 6]]
    assert values.pop("na_level").to_list() == ["a", None]
    assert values == {
        "na": None,
        "flags": [True, None],
        "named": {"a": 1, "b": 2},
        "repeated": [1, 2],
        "latin": "é",
        "days": dt.timedelta(days=2),
        "never": None,
        "local": dt.datetime(2020, 1, 2, 3, tzinfo=dt.UTC),
    }


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        (pl.Series([2**53 + 1]), r"2\^53"),
        (pl.Series([-(2**63)]), r"2\^53"),
        (pl.Series([2**64 - 1], dtype=pl.UInt64), r"2\^53"),
        (pl.Series(["a\0b"]), "NUL"),
        (pl.Series([1], dtype=pl.Datetime("ns")), "microsecond"),
        (pl.Series([b"a"]), "no vector"),
    ],
)
def test_what_r_cannot_hold_is_refused(column, problem):
    with pytest.raises(tv.DataError, match=f"'id'.*{problem}"):
        to_wire(pl.DataFrame({"id": column}), "data")


@pytest.mark.requires_r
@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("data.frame(a = 1, a = 2, check.names = FALSE)", "more than one column"),
        ('x <- "\\xff"; Encoding(x) <- "UTF-8"; x', "not UTF-8"),
        ("Reduce(function(x, i) list(x), 1:200, 1)", "nested"),
    ],
)
def test_what_python_cannot_hold_is_refused(code, problem):
    with pytest.raises(tv.TidyvalError, match=problem):
        r.eval(code)

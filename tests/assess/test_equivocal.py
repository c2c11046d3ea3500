"""Classes with an equivocal zone, against probably."""

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

CHANCES = pl.DataFrame(
    {"a": [0.9, 0.5, 0.55, 0.41, 0.2, 0.25], "b": [0.1, 0.5, 0.2, 0.29, 0.7, 0.25]}
)


def test_the_classes_are_those_of_r():
    a, b = CHANCES
    zoned = tv.make_two_class_pred(a, ["y", "n"], 0.45, True, [0.05, 0.1])
    assert_same_as_r(
        [
            *(tv.make_two_class_pred(a, ["y", "n"]), zoned, tv.reportable_rate(zoned)),
            tv.make_class_pred(a, b, (1 - a - b).abs(), levels=["u", "v", "w"], min_prob=0.5),
        ],
        """library(probably); z <- make_two_class_pred(x$a, c("y", "n"), 0.45, TRUE, c(0.05, 0.1))
        list(as.factor(make_two_class_pred(x$a, c("y", "n"))), as.ordered(z), reportable_rate(z),
          as.factor(make_class_pred(x$a, x$b, abs(1 - x$a - x$b), levels = c("u", "v", "w"),
            min_prob = 0.5)))""",
        x=CHANCES,
    )
    assert tv.make_two_class_pred([None, 0.7], ["y", "n"]).to_list() == [None, "y"]


def test_bad_input_is_named():
    with pytest.raises(tv.DataError, match="probabilities"):
        tv.make_two_class_pred([2.0], ["y", "n"])
    with pytest.raises(tv.ArgumentError, match="`levels`"):
        tv.make_class_pred([0.5], [0.5], levels=["y", "y"])

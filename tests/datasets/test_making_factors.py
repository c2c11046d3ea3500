import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

SIZES = tv.factor(["s", "l", "s"], ["s", "m", "l"], ordered=True)
FACTORS = {
    'factor(c("no", "Yes", NA, "apple"))': lambda: tv.factor(["no", "Yes", None, "apple"]),
    "factor(c(10, 9, 0.5, 1e5))": lambda: tv.factor([10, 9, 0.5, 1e5]),
    "factor(c(TRUE, FALSE))": lambda: tv.factor([True, False]),
    "factor(c(0, 1), 1:0, c('a', 'b'))": lambda: tv.factor([0.0, 1.0], [1, 0], ["a", "b"]),
    "factor(1:3, labels = c('a', 'b', 'a'))": lambda: tv.factor([1, 2, 3], labels=list("aba")),
    "factor(character())": lambda: tv.factor([]),
    "sizes": lambda: SIZES,
    "factor(sizes)": lambda: tv.factor(SIZES),
    "factor(sizes, ordered = FALSE)": lambda: tv.factor(SIZES, ordered=False),
}


@pytest.mark.parametrize("code", FACTORS)
def test_factors_are_those_of_r(code):
    sizes = 'sizes <- factor(c("s", "l", "s"), c("s", "m", "l"), ordered = TRUE)'
    assert_same_as_r(FACTORS[code]().to_frame("x"), f"{sizes}; data.frame(x = {code})")


def test_levels_leave_out_the_ordered_mark():
    assert tv.levels(SIZES) == ["s", "m", "l"]


def test_whole_numbers_match_their_doubles():
    assert tv.factor([100000.0], levels=[100000]).to_list() == ["100000"]


def test_values_outside_the_levels_are_announced():
    with pytest.warns(tv.TidyvalWarning, match="became missing: 'c'"):
        assert tv.factor(["a", "c"], ["a"]).to_list() == ["a", None]


def test_columns_and_expressions_keep_their_name():
    frame = pl.DataFrame({"^y$": [2, 1], "x": [1, 2]})
    assert tv.factor(frame.get_column("^y$")).name == "^y$"
    made = frame.lazy().with_columns(tv.factor(pl.col("x") > 1, [True, False])).collect()
    assert (made["x"].to_list(), tv.levels(made["x"])) == (["FALSE", "TRUE"], ["TRUE", "FALSE"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.factor("y"), "Give `levels`"),
        (lambda: tv.factor([1], [1, 1]), "more than once"),
        (lambda: tv.factor([1, 2], labels=["a"]), "one label for each level"),
        (lambda: tv.factor(["<ordered>"]), "marks ordered factors"),
        (lambda: tv.levels([1, 2]), "no levels"),
    ],
)
def test_impossible_factors_are_refused(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()

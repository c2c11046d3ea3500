import pickle

import polars as pl
import polars.selectors as cs
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.verbs.selectors import Selectable, resolve

FRAME = pl.DataFrame({"x1": 1.0, "X2": 2, "name": "a", "^a$": 1.0, "y.x": True})
CASES = {
    'starts_with("x")': tv.starts_with("x"),
    'starts_with("x", ignore.case = FALSE)': tv.starts_with("x", ignore_case=False),
    'ends_with(c("x", "1"))': tv.ends_with(["x", "1"]),
    'contains("."), `^a$`': [tv.contains("."), "^a$"],
    'matches("[0-9]"), -x1': [tv.matches("[0-9]"), -tv.all_of("x1")],
    "-x1, -name": [-tv.all_of("x1"), -tv.all_of("name")],
    "!x1, !name": [~tv.all_of("x1"), ~tv.all_of("name")],
    "where(is.numeric) & !x1": tv.everything() - "x1" & cs.numeric(),
    'last_col(1) | any_of(c("z", "x1"))': tv.last_col(1) | tv.any_of(["z", "x1"]),
    'num_range("x", 1:3), one_of("name")': [tv.num_range("x", range(1, 4)), tv.one_of("name")],
}


@pytest.mark.parametrize("code", CASES)
def test_selection_is_that_of_tidyselect(code):
    picked = resolve(pickle.loads(pickle.dumps(CASES[code])), Selectable(FRAME))
    assert_same_as_r(picked, f"names(dplyr::select(x, {code}))", x=FRAME)


def test_where_takes_a_function_of_the_column():
    picked = resolve(tv.where(lambda column: column.dtype == pl.String), Selectable(FRAME))
    assert_same_as_r(picked, "names(dplyr::select(x, where(is.character)))", x=FRAME)


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(tv.DataError, match="Did you mean 'name'"):
        resolve("nme", Selectable(FRAME))

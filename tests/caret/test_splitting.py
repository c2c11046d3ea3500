import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_same_as_r

OUTCOMES = {
    "levels out of order": tv.factor(list("babcabbacbab") * 2, levels=["c", "a", "b"]),
    "an empty level": tv.factor(list("baab") * 5, levels=["z", "b", "a"]),
    "numbers whose bins sort as text": np.arange(-8, 32) ** 3 / 7,
    "tied numbers": np.array([0.0] * 15 + [1.0] * 3 + [2.5] * 5),
}
CALLS = {
    "createDataPartition(y, 2, 0.7)": lambda y: caret.createDataPartition(y, 2, 0.7),
    "createFolds(y, 4)": lambda y: caret.createFolds(y, 4),
    "createFolds(y, 12, returnTrain = TRUE)": lambda y: caret.createFolds(y, 12, returnTrain=True),
    "createMultiFolds(y, 2, 2)": lambda y: caret.createMultiFolds(y, 2, 2),
    "createResample(y, 2)": lambda y: caret.createResample(y, 2),
    "createTimeSlices(y, 8, 2, FALSE, 3)$train": lambda y: caret.createTimeSlices(
        y, 8, 2, False, 3
    )["train"],
    "createTimeSlices(y, 8, 2)$test": lambda y: caret.createTimeSlices(y, 8, 2)["test"],
}


@pytest.mark.parametrize("y", OUTCOMES.values(), ids=OUTCOMES)
def test_rows_and_stream_are_carets(y):
    tv.set_seed(5)
    ours = [{name: rows + 1 for name, rows in call(y).items()} for call in CALLS.values()]
    code = f"library(caret); set.seed(5); suppressWarnings(list({', '.join(CALLS)}, runif(1)))"
    assert_same_as_r([*ours, tv.runif(1)], code, y=y)


def test_arrays_and_groups_are_carets():
    y = list("badcabdcefeefg")
    tv.set_seed(1)
    ours = [
        caret.createFolds(y, 3, list=False),
        caret.createResample(y, 2, list=False) + 1,
        {name: rows + 1 for name, rows in caret.groupKFold(y, 2).items()},
    ]
    code = "list(createFolds(y, 3, FALSE), createResample(y, 2, FALSE), groupKFold(y, 2))"
    assert_same_as_r(ours, f"library(caret); set.seed(1); {code}", y=y)


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=40), st.integers(2, 12))
def test_folds_hold_each_row_once(y, k):
    assert sorted(np.concatenate([*caret.createFolds(y, k).values()])) == [*range(len(y))]


def test_negated_rows_are_the_others():
    rows = pickle.loads(pickle.dumps(caret.createDataPartition(range(20), list=False)))
    assert sorted([*rows, *-rows]) == [*range(20)]
    assert type(rows + 1) is np.ndarray
    with pytest.raises(tv.ArgumentError, match="whole result"):
        _ = -rows[:3]


def test_groups_that_draw_too_few_folds_are_flagged():
    with pytest.warns(tv.TidyvalWarning, match="of the 20 folds"):
        caret.groupKFold(range(20))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: caret.createFolds([1]), "at least two"),
        (lambda: caret.createFolds([1.0, None, 2.0], 2), "missing"),
        (lambda: caret.createDataPartition([1, 2], p=2), "`p`"),
        (lambda: caret.createResample(range(10**4), 10**6), "past the limit"),
        (lambda: caret.createTimeSlices(range(5), 5), "initialWindow"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()

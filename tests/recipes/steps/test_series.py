from datetime import date

import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA

EXAMPLES = [
    Example(
        lambda r: r.step_harmonic("x", "time", frequency=[2, 0.5], cycle_size=[3, 86400]),
        "step_harmonic(x, time, frequency = c(2, 0.5), cycle_size = c(3, 86400))",
    ),
    Example(
        lambda r: r.step_harmonic("day", frequency=1, cycle_size=7, starting_val=date(2024, 1, 2)),
        'step_harmonic(day, frequency = 1, cycle_size = 7, starting_val = as.Date("2024-01-02"))',
    ),
    Example(
        lambda r: r.step_lag("x", "o", "day", lag=[1, 2, 4]),
        "step_lag(x, o, day, lag = c(1, 2, 4))",
        along_rows=True,
    ),
    Example(
        lambda r: r.step_lag("n", "z", prefix="last", default=0, keep_original_cols=False),
        'step_lag(n, z, prefix = "last", default = 0, keep_original_cols = FALSE)',
        along_rows=True,
    ),
    Example(lambda r: r.step_intercept(), "step_intercept()"),
    Example(
        lambda r: r.step_intercept(name="half", value=0.5),
        'step_intercept(name = "half", value = 0.5)',
    ),
]
TestContract = contract(EXAMPLES)

START = tv.recipe("y ~ .", DATA["clean"].train)


def test_a_starting_date_is_taken_in_the_unit_of_the_column():
    def waves(start):
        step = START.step_harmonic("time", frequency=1, cycle_size=1e6, starting_val=start)
        return step.prep().juice()

    assert_same(waves(date(1970, 1, 3)), waves(2 * 86400))


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_lag("x", lag=-1), "`lag` must be a whole number that is at least 0"),
        (lambda r: r.step_lag("n", default=0.5), "cannot hold"),
        (lambda r: r.step_lag("g", default="nowhere"), "cannot hold"),
        (lambda r: r.step_intercept(name="x"), "Name collision"),
        (lambda r: r.step_harmonic("x", frequency=1, cycle_size=0), "`cycle_size` must be"),
        (lambda r: r.step_harmonic("x", frequency=1, cycle_size=[1, 2]), "needs one value"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(START).prep()

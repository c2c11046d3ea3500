import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars")
POINTS = tv.data("two_class_dat").gather_every(8)
pytestmark = pytest.mark.filterwarnings("ignore:Use at least")

CALLS = {
    "mpg ~ wt + log(hp), mtcars": lambda: tv.reg_intervals("mpg ~ wt + log(hp)", CARS, times=60),
    "mpg ~ poly(wt, 2), mtcars, type = 'percentile', alpha = 0.2, filter = NULL": lambda: (
        tv.reg_intervals("mpg ~ poly(wt, 2)", CARS, "lm", "percentile", 60, 0.2, None)
    ),
    "carb ~ hp + am, mtcars, 'glm', family = poisson, filter = term == 'hp'": lambda: (
        tv.reg_intervals(
            "carb ~ hp + am", CARS, "glm", times=60, filter=pl.col("term") == "hp", family="poisson"
        )
    ),
    "Class ~ A + B, points, 'glm', family = binomial": lambda: tv.reg_intervals(
        "Class ~ A + B", POINTS, "glm", times=60, family=tv.binomial
    ),
}


@pytest.mark.parametrize("arguments", CALLS)
def test_intervals_are_those_of_r(arguments):
    tv.set_seed(6)
    assert_same_as_r(
        [CALLS[arguments](), tv.runif(1)],
        f"""
        points <- modeldata::two_class_dat[seq(1, 791, 8), ]
        set.seed(6)
        list(suppressWarnings(rsample::reg_intervals({arguments}, times = 60)), runif(1))
        """,
    )


def test_replicates():
    tv.set_seed(6)
    kept = tv.reg_intervals("mpg ~ wt + hp", CARS, times=5, keep_reps=True)[".replicates"]
    assert_same_as_r(
        [one.struct.unnest() for one in kept],
        """
        set.seed(6)
        kept <- suppressWarnings(
          rsample::reg_intervals(mpg ~ wt + hp, mtcars, times = 5, keep_reps = TRUE))
        lapply(kept$.replicates, identity)
        """,
    )


def test_the_warnings_of_many_fits_become_one():
    with pytest.warns(tv.TidyvalWarning, match="of the 41 fits gave a warning.*level is absent"):
        tv.reg_intervals("mpg ~ factor(carb)", CARS, times=40)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model_fn": "coxph"}, "`model_fn`"),
        ({"type": "bca"}, "`type`"),
        ({"family": "poisson"}, "needs model_fn"),
        ({"filter": ["wt"]}, "a polars expression or None"),
        ({"filter": "term"}, "must be a condition"),
        ({"filter": pl.col("term") == "hp"}, "some `term` meets"),
    ],
)
def test_impossible_requests_are_refused(arguments, message):
    with pytest.raises(tv.ArgumentError, match=message):
        tv.reg_intervals("mpg ~ wt", CARS, times=3, **arguments)

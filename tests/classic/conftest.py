"""Data for the tests of `tidyval.classic`.

To record R's answers anew, R also needs the packages car, gam, gbm, leaps and tree.
"""

import polars as pl
import pytest

import tidyval as tv


@pytest.fixture(scope="session")
def islr():
    return lambda name: tv.data(name, "ISLR")


@pytest.fixture(scope="session")
def cars():
    return tv.data("mtcars")


@pytest.fixture(scope="session")
def iris():
    return tv.data("iris")


@pytest.fixture(scope="session")
def hitters(islr):
    return islr("Hitters").drop_nulls()


@pytest.fixture(scope="session")
def auto(islr):
    return islr("Auto").drop("name")


@pytest.fixture(scope="session")
def boston():
    return tv.data("Boston", "MASS")


@pytest.fixture(scope="session")
def carseats(islr):
    high = pl.when(pl.col("Sales") <= 8).then(pl.lit("No")).otherwise(pl.lit("Yes"))
    return islr("Carseats").with_columns(High=high.cast(pl.Enum(["No", "Yes"])))

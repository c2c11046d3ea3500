import datetime as dt

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder

import tidyval as tv
from tidyval.r.compare import differences
from tidyval.testing import assert_same_as_r


def test_the_module_is_also_rsamples_verb():
    split = tv.initial_split(tv.data("iris"))
    assert tv.testing(split).equals(split.testing())
    assert tv.testing.assert_same_as_r is assert_same_as_r


def test_scikit_learn_output():
    cars = tv.data("mtcars").select("mpg", "wt", "hp").head(8)
    x, y = cars.drop("mpg").to_numpy(), cars["mpg"].to_numpy()
    model = LinearRegression().fit(x, y)
    assert_same_as_r(model.coef_, "coef(lm(mpg ~ ., cars))[-1]", cars=cars)
    assert_same_as_r(model.score(x, y), "summary(lm(mpg ~ ., cars))$r.squared", cars=cars)
    classes = KNeighborsClassifier(1).fit([[0], [1]], ["a", "b"]).predict([[0.9], [0.2]])
    assert_same_as_r(classes, 'class::knn1(cbind(0:1), cbind(c(0.9, 0.2)), c("a", "b"))')
    indicators = OneHotEncoder().fit_transform([["b"], ["a"], ["b"]])
    assert_same_as_r(indicators, 'model.matrix(~ x - 1, list(x = c("b", "a", "b")))')


def test_a_difference_fails_with_its_place():
    with pytest.raises(AssertionError, match=r"1 of 3 places, most at 1: 2\.1, but 2\.0 in R"):
        assert_same_as_r([1, 2.1, 3], "c(1, 2, 3)")
    assert_same_as_r([1, 2.1, 3], "c(1, 2, 3)", tolerance=0.06)
    with pytest.raises(tv.ArgumentError, match="tolerance"):
        assert_same_as_r([1, 2, 3], "c(1, 2, 3)", tolerance=float("nan"))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (1.0, None),
        (np.inf, -np.inf),
        (1e308, np.inf),
        ([1, 2], [1, 2, 3]),
        (1, [[1], [2]]),
        ("1", 1),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        (pl.DataFrame({"a": [1]}), {"a": 1}),
        (np.zeros((2, 3)), np.zeros((3, 2))),
        (pl.Series(["a"], dtype=pl.Enum(["a", "b"])), pl.Series(["a"], dtype=pl.Enum(["b", "a"]))),
        (pl.Series([[1], [2]]), pl.Series([[1], [3]])),
        (dt.datetime(2020, 1, 1), dt.datetime(2020, 1, 2)),
    ],
)
def test_what_differs(ours, theirs):
    assert list(differences(ours, theirs, 1e-8))
    assert not list(differences(ours, ours, 0))

"""To record R's answers anew, R also needs baguette."""

import numpy as np
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, in_r
from tests.parsnip.trees.problems import problem
from tidyval.core.errors import ArgumentError
from tidyval.testing import assert_same_as_r

PROBLEMS = [
    ("penguins", "species"),
    ("credit_data", "Status"),
    ("attrition", "MonthlyIncome"),
    ("penguins", "body_mass_g"),
]


def assert_is_baguettes(spec, case, top=3):
    tv.set_seed(1)
    fit = spec.fit(case.formula, case.train)
    assert_same_as_r(
        [tv.runif(1), fit.predict(case.test, case.type), fit.predict(case.test), tv.vi(fit)[:top]],
        f"""library(baguette); set.seed(1); f <- fit({in_r(spec)}, {case.formula}, train)
        found <- with(var_imp(f$fit), tibble::tibble(Variable = term, Importance = value))
        list(runif(1), predict(f, test, type = "{case.type}"), predict(f, test),
             head(found, {top}))""",
        **case.frames,
    )


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
@pytest.mark.parametrize(("missing", "cp", "min_n"), [(0, 0, 2), (0.1, 0.01, 30)])
def test_predictions_importance_and_draws(name, outcome, missing, cp, min_n):
    case = problem(name, outcome, missing, complete=True)
    assert_is_baguettes(tv.bag_tree(case.mode, cost_complexity=cp, min_n=min_n), case)


def test_every_route(penguins):
    spec = tv.bag_tree("classification", min_n=20).set_engine("rpart", times=3)
    assert_routes_match_r(spec, penguins.rename({"sex": "y"}), libraries="baguette")


def test_class_cost():
    spec = tv.bag_tree("classification", 0.02, min_n=30, class_cost=3).set_engine("rpart", times=3)
    # The costs also weigh the agreement of surrogates, so the importance is not quite R's.
    assert_is_baguettes(spec, problem("credit_data", "Status", complete=True), top=0)
    with pytest.raises(ArgumentError, match="two classes"):
        spec.fit("Species ~ .", tv.data("iris"))


def test_printout_and_a_single_row_with_weight():
    cars = tv.data("mtcars")
    assert "regression with 11 members" in repr(tv.bag_tree("regression").fit("mpg ~ .", cars))
    weights = tv.importance_weights([1.0] + [0.0] * 31)
    fit = tv.bag_tree("regression").fit("mpg ~ .", cars, case_weights=weights)
    assert np.allclose(fit.predict(cars), 21)

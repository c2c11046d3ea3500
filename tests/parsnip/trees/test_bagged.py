import numpy as np
import pytest

import tidyval as tv
from tests.parsnip.trees.problems import gap_ratio, problem
from tidyval.core.errors import ArgumentError
from tidyval.testing import assert_same_as_r, r_answer

PROBLEMS = [
    ("penguins", "species"),
    ("credit_data", "Status"),
    ("attrition", "MonthlyIncome"),
    ("penguins", "body_mass_g"),
]


def ipred(case, control):
    averaged = ", type = 'prob', aggregation = 'average'" if case.type == "prob" else ""
    return f"""as.numeric(predict(ipred::ipredbagg(
        train${case.outcome}, train[names(train) != "{case.outcome}"], nbagg = 11,
        control = rpart::rpart.control({control}, xval = 0)), test{averaged}))"""


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
def test_shallow_trees_equal_those_of_ipred(name, outcome):
    case = problem(name, outcome, 0.1)
    tv.set_seed(1)
    spec = tv.bag_tree(case.mode, cost_complexity=0.01, min_n=30)
    ours = spec.fit(case.formula, case.train).predict(case.test, case.type).to_numpy().ravel("F")
    assert_same_as_r(ours, f"set.seed(1); {ipred(case, 'minsplit = 30')}", **case.frames)


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
def test_full_trees_are_within_the_spread_of_r(name, outcome):
    case = problem(name, outcome, complete=True)
    workflow = tv.workflow(tv.recipe(case.formula, case.train), tv.bag_tree(case.mode))
    ours = [
        workflow.fit(case.train).predict(case.test, case.type).to_numpy().ravel("F")
        for _ in range(10)
    ]
    code = (
        f"set.seed(1); lapply(1:10, function(run) signif({ipred(case, 'minsplit = 2, cp = 0')}, 4))"
    )
    assert gap_ratio(ours, r_answer(code, **case.frames)) < 1.25


def test_class_cost_is_a_loss_matrix():
    case = problem("credit_data", "Status", complete=True)
    tv.set_seed(1)
    spec = tv.bag_tree(case.mode, 0.02, min_n=30, class_cost=3).set_engine("rpart", times=1)
    assert_same_as_r(
        spec.fit(case.formula, case.train).predict(case.test, "prob")[".pred_bad"],
        """set.seed(1); drawn <- train[sample(nrow(train), replace = TRUE), ]
        f <- rpart::rpart(Status ~ ., drawn, cp = 0.02, minsplit = 30,
                          parms = list(loss = matrix(c(0, 1, 3, 0), 2)))
        unname(predict(f, test)[, "bad"])""",
        **case.frames,
    )
    with pytest.raises(ArgumentError, match="two classes"):
        spec.fit("Species ~ .", tv.data("iris"))


def test_printout_and_a_single_row_with_weight():
    cars = tv.data("mtcars")
    assert "regression with 11 members" in repr(tv.bag_tree("regression").fit("mpg ~ .", cars))
    weights = tv.importance_weights([1.0] + [0.0] * 31)
    fit = tv.bag_tree("regression").fit("mpg ~ .", cars, case_weights=weights)
    assert np.allclose(fit.predict(cars), 21)

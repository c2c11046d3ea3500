import numpy as np
import pytest

import tidyval as tv
from tests.parsnip.trees.problems import problem
from tidyval.core.errors import ArgumentError
from tidyval.testing import assert_same_as_r

PROBLEMS = [
    ("penguins", "species"),
    ("credit_data", "Status"),
    ("attrition", "MonthlyIncome"),
    ("penguins", "body_mass_g"),
]


# baguette's draws, since conda-forge does not have the package.
SAMPLES = """set.seed(1); set.seed(sample.int(10^5, 1))
samples <- lapply(rsample::bootstraps(train, {times})$splits, rsample::analysis)
invisible(sample.int(10^5, {times}))
"""


@pytest.mark.parametrize(("name", "outcome"), PROBLEMS)
@pytest.mark.parametrize(("missing", "cp", "min_n"), [(0, 0, 2), (0.1, 0.01, 30)])
def test_trees_on_baguettes_samples(name, outcome, missing, cp, min_n):
    case = problem(name, outcome, missing, complete=True)
    tv.set_seed(1)
    spec = tv.bag_tree(case.mode, cost_complexity=cp, min_n=min_n)
    ours = spec.fit(case.formula, case.train).predict(case.test, case.type).to_numpy().ravel("F")
    code = f"""each <- sapply(samples, function(rows) predict(
      rpart::rpart({case.formula}, rows, cp = {cp}, minsplit = {min_n}, xval = 0), test))
    list(unname(rowMeans(each)), runif(1))"""
    assert_same_as_r([ours, tv.runif(1)], SAMPLES.format(times=11) + code, **case.frames)


def test_class_cost_is_a_loss_matrix():
    case = problem("credit_data", "Status", complete=True)
    tv.set_seed(1)
    spec = tv.bag_tree(case.mode, 0.02, min_n=30, class_cost=3).set_engine("rpart", times=1)
    assert_same_as_r(
        spec.fit(case.formula, case.train).predict(case.test, "prob")[".pred_bad"],
        SAMPLES.format(times=1)
        + """f <- rpart::rpart(Status ~ ., samples[[1]], cp = 0.02, minsplit = 30,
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

import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

import tidyval as tv

CARS = tv.data("mtcars")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "spec", [tv.linear_reg(), tv.logistic_reg(), tv.decision_tree("classification", min_n=2)]
)
def test_scikit_learns_own_checks_pass(spec):
    results = check_estimator(tv.workflow("y ~ .", spec).to_sklearn(), on_fail=None)
    assert {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    } == {}
    assert len(results) > 50


@pytest.mark.parametrize("preprocessor", ["mpg ~ wt + hp", tv.recipe("mpg ~ wt + hp", CARS)])
def test_sample_weight_and_feature_names(preprocessor):
    estimator = tv.workflow(preprocessor, tv.linear_reg()).to_sklearn()
    estimator.fit(CARS.select("hp", "wt"), CARS["mpg"], sample_weight=CARS["carb"])
    expected = tv.lm("mpg ~ wt + hp", CARS, weights="carb").predict(CARS)
    np.testing.assert_allclose(estimator.predict(CARS), expected)
    assert (list(estimator.feature_names_in_), estimator.n_features_in_) == (["hp", "wt"], 2)

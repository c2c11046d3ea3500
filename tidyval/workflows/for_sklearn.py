"""Handing a workflow or a recipe to scikit-learn, which is loaded only then."""

from typing import Any

from tidyval.core.arguments import check_whole
from tidyval.random.stream import LARGEST_SEED, drawn_random_state
from tidyval.recipes.specification import Recipe
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow


@verb("tidyval")
def to_sklearn(x: Workflow | Recipe, random_state: int | None = None) -> Any:
    """A workflow as a scikit-learn classifier or regressor, or a recipe as a transformer.

    Its parameters are the ids of the `tune()` markers and the model's main arguments. Each fit
    runs as if after `set_seed(random_state)`; by default that seed is drawn now. What is already
    trained gives a fitted estimator. A regressor predicts on the outcome's original scale, and a
    transformer returns the predictors alone, in the kind of frame that it is given.

    >>> cars = tv.data("mtcars")
    >>> model = tv.workflow("mpg ~ wt", tv.linear_reg()).to_sklearn()
    >>> round(model.fit(cars.drop("mpg"), cars["mpg"]).score(cars, cars["mpg"]), 3)
    0.753
    """
    from tidyval.workflows.estimators import adapted

    if random_state is None:
        return adapted(x, drawn_random_state())
    return adapted(x, check_whole(random_state, "random_state", 0, LARGEST_SEED))

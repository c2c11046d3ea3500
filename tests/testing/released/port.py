"""A user's parity tests. `port.jsonl` is the recording that a42d292 made of them."""

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_r_parity, assert_same_as_r

CARS = tv.data("mtcars").select("mpg", "wt", "hp")


def test_values():
    assert_same_as_r(tv.lm("mpg ~ wt", CARS).fitted(), "unname(fitted(lm(mpg ~ wt, d)))", d=CARS)


def test_split():
    tv.set_seed(1)
    assert_r_parity(tv.initial_split(CARS))


def test_recipe():
    assert_r_parity(
        tv.recipe("mpg ~ .", CARS).step_log("hp").step_normalize("wt").prep().bake(None)
    )


def test_workflow():
    tv.set_seed(2)
    recipe = tv.recipe("mpg ~ .", CARS).step_log("hp")
    assert_r_parity(tv.workflow(recipe, tv.linear_reg()).last_fit(tv.initial_split(CARS)))


def test_search():
    tv.set_seed(3)
    lasso = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune()).set_engine("glmnet"))
    results = lasso.tune_grid(tv.vfold_cv(CARS, v=3), grid=tv.crossing(penalty=[0.5, 2]))
    assert_r_parity(results.select_best(metric="rmse"))


def test_caret():
    tv.set_seed(4)
    assert_r_parity(caret.train("mpg ~ .", CARS, "lm", trControl=caret.trainControl("cv", 3)))

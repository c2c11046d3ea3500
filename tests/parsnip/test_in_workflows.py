"""The linear engines behind a recipe or a workflow's formula."""

import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

MODELS = {
    "linear_reg()": (tv.linear_reg(), "amount", "numeric"),
    "logistic_reg()": (tv.logistic_reg(), "pair", "prob"),
    "linear_reg(engine = 'glmnet', penalty = 0.01, mixture = 0.5)": (
        tv.linear_reg(engine="glmnet", penalty=0.01, mixture=0.5),
        "amount",
        "numeric",
    ),
    "logistic_reg(engine = 'glmnet', penalty = 0.01)": (
        tv.logistic_reg(engine="glmnet", penalty=0.01),
        "pair",
        "prob",
    ),
    "multinom_reg(engine = 'glmnet', penalty = 0.01)": (
        tv.multinom_reg(engine="glmnet", penalty=0.01),
        "kind",
        "prob",
    ),
}


@pytest.mark.parametrize("code", MODELS)
def test_predictions_terms_and_the_stream_are_rs(with_outcome, code):
    spec, outcome, type = MODELS[code]
    data = with_outcome(outcome)
    recipe = (
        tv.recipe("y ~ .", data)
        .step_dummy(tv.all_nominal_predictors())
        .step_normalize(tv.all_predictors())
    )
    fits = [tv.workflow(one, spec).fit(data) for one in (recipe, "y ~ .")]
    assert_same_as_r(
        {
            "predictions": [fit.predict(data[:2], type) for fit in fits],
            "terms": [fit.tidy()["term"].unique(maintain_order=True) for fit in fits],
            "next": tv.runif(1),
        },
        f"""library(parsnip); library(recipes); library(workflows); library(broom); set.seed(2027)
        r <- recipe(y ~ ., d) |> step_dummy(all_nominal_predictors()) |>
          step_normalize(all_predictors())
        fits <- lapply(list(r, y ~ .), function(one) fit(workflow(one, {code}), d))
        list(predictions = lapply(fits, predict, d[1:2, ], "{type}"),
             terms = lapply(fits, function(m) unique(tidy(m)$term)), `next` = runif(1))""",
        d=data,
    )


def test_odd_names_are_quoted_as_by_each_engine(cars):
    data = cars.select("mpg", "wt", **{"horse power": "hp"})
    specs = tv.linear_reg(), tv.linear_reg(engine="glmnet", penalty=0.1)
    preprocessors = tv.recipe("mpg ~ .", data), "mpg ~ log(wt) + `horse power`"
    assert_same_as_r(
        [
            tv.workflow(one, spec).fit(data).tidy()["term"]
            for spec in specs
            for one in preprocessors
        ],
        """library(parsnip); library(recipes); library(workflows); library(broom)
        terms <- function(spec) lapply(list(recipe(mpg ~ ., d), mpg ~ log(wt) + `horse power`),
                                       function(one) tidy(fit(workflow(one, spec), d))$term)
        c(terms(linear_reg()), terms(linear_reg(engine = "glmnet", penalty = 0.1)))""",
        d=data,
    )

"""Importance against vip, which R needs to record its answers anew."""

import pytest

import tidyval as tv
from tests.parsnip.routes import in_r
from tidyval.testing import assert_same_as_r

PENGUINS = tv.data("penguins").drop_nulls()
FORMULAS = {"regression": "body_mass_g ~ .", "classification": "sex ~ ."}


@pytest.mark.parametrize(
    "spec",
    [
        tv.linear_reg(),
        tv.logistic_reg(),
        tv.decision_tree("classification"),
        tv.rand_forest("regression", trees=10).set_engine("ranger", importance="impurity"),
        tv.rand_forest("regression", "randomForest", trees=10),
        tv.rand_forest("classification", trees=10).set_engine("randomForest", importance=True),
        tv.boost_tree("regression", trees=5),
        tv.mars("regression"),
    ],
    ids=lambda spec: f"{spec.engine}-{spec.mode}",
)
def test_the_engines_own_measure(spec):
    tv.set_seed(1)
    fit = spec.fit(FORMULAS[spec.mode], PENGUINS)
    assert_same_as_r(
        [tv.vi(fit), tv.vi(fit, scale=True)],
        f"""library(parsnip); set.seed(1); f <- fit({in_r(spec)}, {FORMULAS[spec.mode]}, d)
        lapply(c(FALSE, TRUE), function(scale)
          tibble::as_tibble(lapply(vip::vi(f, scale = scale), unname)))""",
        tolerance=spec.implementation().parity,
        d=PENGUINS,
    )


def test_glmnet_at_a_given_penalty():
    cars, spec = tv.data("mtcars"), tv.linear_reg(penalty=1, engine="glmnet")
    assert_same_as_r(
        tv.vi(spec.fit("mpg ~ .", cars), lambda_=0.3),
        f"""library(parsnip); f <- fit({in_r(spec)}, mpg ~ ., d)
        tibble::as_tibble(lapply(vip::vi(f, lambda = 0.3), unname))""",
        tolerance="glmnet",
        d=cars,
    )


@pytest.mark.parametrize("nsim", [1, 3])
@pytest.mark.parametrize(
    ("spec", "target", "metric"),
    [(tv.linear_reg(), "body_mass_g", "rmse"), (tv.logistic_reg(), "sex", "accuracy")],
    ids=["rmse", "accuracy"],
)
def test_permutations_and_their_draws(spec, target, metric, nsim):
    fit = spec.fit(f"{target} ~ .", PENGUINS)
    tv.set_seed(1)
    table = tv.vi(fit, "permute", train=PENGUINS, target=target, nsim=nsim, sort=False)
    assert_same_as_r(
        [table, tv.runif(1)],
        f"""library(parsnip); f <- fit({in_r(spec)}, {target} ~ ., d); set.seed(1)
        found <- vip::vi(f, "permute", train = d, target = "{target}", metric = "{metric}",
          nsim = {nsim}, sort = FALSE, pred_wrapper = function(object, newdata)
            predict(f, newdata)[[1]])
        list(tibble::as_tibble(lapply(found, unname)), runif(1))""",
        d=PENGUINS,
    )

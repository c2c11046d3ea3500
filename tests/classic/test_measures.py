"""Likelihoods, covariances and residuals of the classic models, against R."""

import polars as pl
import pytest

import tidyval as tv
from tidyval import classic
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

MODELS = {
    "gam": (
        lambda d: classic.gam("mpg ~ s(wt) + hp", data=d, weights=d["carb"]),
        "s <- gam::s; f <- gam::gam(mpg ~ s(wt) + hp, data = d, weights = carb)",
    ),
    "binomial gam": (
        lambda d: classic.gam("vs ~ s(disp, 2)", "binomial", d),
        "s <- gam::s; f <- gam::gam(vs ~ s(disp, 2), binomial, d)",
    ),
    "mgcv": (
        lambda d: classic.mgcv_gam("mpg ~ s(wt)", data=d),
        "f <- mgcv::gam(mpg ~ s(wt), data = d)",
    ),
    "multinom": (
        lambda d: classic.multinom("factor(gear) ~ wt", d, weights=d["carb"]),
        "f <- nnet::multinom(factor(gear) ~ wt, d, weights = carb, trace = FALSE)",
    ),
    "polr": (
        lambda d: classic.polr("factor(gear) ~ wt", d, weights=d["carb"]),
        "f <- MASS::polr(factor(gear) ~ wt, d, weights = carb, Hess = TRUE)",
    ),
    "nls": (
        lambda d: classic.nls("mpg ~ a + b / wt", d, {"a": 1, "b": 10}),
        "f <- nls(mpg ~ a + b / wt, d, list(a = 1, b = 10))",
    ),
    "glm": (lambda d: tv.glm("am ~ wt", "binomial", d), "f <- glm(am ~ wt, binomial, d)"),
}


def compare(name, cars, ours, code):
    fit, in_r = MODELS[name][0](cars), MODELS[name][1]
    tolerance = getattr(fit, "parity", "equal")
    assert_same_as_r(ours(fit), f"{in_r}; {code}", d=cars, tolerance=tolerance)


@pytest.mark.parametrize("name", MODELS)
def test_the_likelihood_and_its_criteria(cars, name):
    compare(
        name,
        cars,
        lambda fit: [classic.logLik(fit), tv.AIC(fit), tv.BIC(fit)],
        "c(logLik(f), AIC(f), BIC(f))",
    )


@pytest.mark.parametrize("name", ["gam", "binomial gam", "mgcv", "multinom", "polr"])
def test_glance(cars, name):
    compare(name, cars, tv.glance, "broom::glance(f)")


@pytest.mark.parametrize("name", ["gam", "polr", "nls"])
def test_covariances(cars, name):
    compare(name, cars, lambda fit: classic.vcov(fit)[:, 1:].to_numpy(), "unname(vcov(f))")


@pytest.mark.parametrize("type", ["deviance", "pearson", "response"])
def test_the_residuals_of_an_additive_model(cars, type):
    code = f"unname(residuals(f, '{type}'))"
    compare("binomial gam", cars, lambda fit: tv.residuals(fit, type), code)


@pytest.mark.parametrize("outcome", ["Sales", "ShelveLoc"])
@pytest.mark.parametrize("package", ["rpart", "tree"])
def test_the_residuals_of_a_tree(carseats, package, outcome):
    rows = carseats.filter(pl.col("ShelveLoc") != "Bad")
    formula = f"{outcome} ~ Price + Age + US"
    with collect_warnings():
        fit = getattr(classic, package)(formula, rows)
    assert_same_as_r(
        tv.residuals(fit),
        f"as.numeric(residuals({package}::{package}({formula}, d)))",
        d=rows,
    )

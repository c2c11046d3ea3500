"""Base R's lm and glm."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

MODELS = {
    "lm(mpg ~ wt + hp, d)": lambda d: tv.lm("mpg ~ wt + hp", d),
    "lm(mpg ~ wt + hp - 1, d)": lambda d: tv.lm("mpg ~ wt + hp - 1", d),
    "lm(mpg ~ 1, d)": lambda d: tv.lm("mpg ~ 1", d),
    "lm(mpg ~ wt, d, weights = carb)": lambda d: tv.lm("mpg ~ wt", d, weights="carb"),
    "lm(mpg ~ wt, d, weights = carb - 1)": lambda d: tv.lm("mpg ~ wt", d, weights=d["carb"] - 1),
    "glm(am ~ wt, binomial, d)": lambda d: tv.glm("am ~ wt", tv.binomial, d),
    "glm(am ~ hp - 1, binomial, d)": lambda d: tv.glm("am ~ hp - 1", "binomial", d),
    "glm(am ~ mpg, binomial('probit'), d)": lambda d: tv.glm("am ~ mpg", tv.binomial("probit"), d),
    "glm(am ~ mpg, binomial('cloglog'), d)": lambda d: tv.glm(
        "am ~ mpg", tv.binomial("cloglog"), d
    ),
    "glm(am ~ mpg, quasibinomial, d)": lambda d: tv.glm("am ~ mpg", tv.quasibinomial, d),
    "glm(carb / 8 ~ hp, binomial, d, rep(8, 32))": lambda d: tv.glm(
        "carb / 8 ~ hp", tv.binomial, d, [8] * 32
    ),
    "glm(carb ~ hp + offset(log(wt)), poisson, d)": lambda d: tv.glm(
        "carb ~ hp + offset(log(wt))", tv.poisson, d
    ),
    "glm(carb ~ hp, poisson('sqrt'), d)": lambda d: tv.glm("carb ~ hp", tv.poisson("sqrt"), d),
    "glm(carb ~ hp, quasipoisson, d)": lambda d: tv.glm("carb ~ hp", tv.quasipoisson, d),
    "glm(mpg ~ wt, Gamma, d)": lambda d: tv.glm("mpg ~ wt", tv.Gamma, d),
    "glm(mpg ~ wt, gaussian('log'), d)": lambda d: tv.glm("mpg ~ wt", tv.gaussian("log"), d),
}


@pytest.mark.parametrize("code", MODELS)
def test_everything_that_reads_a_model(cars, code):
    model = MODELS[code](cars)
    assert_same_as_r(
        {
            "tidy": model.tidy(conf_int=True, conf_level=0.9),
            "glance": model.glance(),
            "coef": list(model.coef().values()),
            "criteria": [tv.AIC(model), tv.BIC(model)],
            "predict": model.predict(cars[:2]),
            "response": model.predict(type="response")[:2],
            "fitted": model.fitted()[:2],
            "residuals": model.residuals()[:2],
            "pearson": model.residuals("pearson")[:2],
            "working": model.residuals("working")[:2],
        },
        f"""library(broom); m <- {code}; two <- function(x) unname(x[1:2])
        list(tidy = tidy(m, conf.int = TRUE, conf.level = 0.9), glance = glance(m),
             coef = unname(coef(m)), criteria = c(AIC(m), BIC(m)), predict = two(predict(m, d)),
             response = two(predict(m, type = "response")), fitted = two(fitted(m)),
             residuals = two(residuals(m)), pearson = two(residuals(m, "pearson")),
             working = two(residuals(m, "working")))""",
        d=cars,
    )


@pytest.mark.parametrize(
    "code",
    ["lm(mpg ~ wt + hp, d)", "glm(am ~ wt, binomial, d)", "glm(mpg ~ wt, Gamma, d)"],
)
def test_augment_and_influence(cars, code):
    model = MODELS[code](cars)
    assert_same_as_r(
        {
            "own": model.augment()[:3],
            "given": model.augment(cars).columns,
            "new": model.augment(newdata=cars[:2], type_predict="response")[:, 10:],
            "hat": model.hatvalues()[:3],
            "bounds": model.confint().drop("term"),
        },
        f"""library(broom); m <- {code}
        list(own = augment(m)[1:3, ], given = names(augment(m, d)),
             new = augment(m, newdata = d[1:2, ], type.predict = "response")[-(1:10)],
             hat = unname(hatvalues(m)[1:3]), bounds = tibble::as_tibble(confint(m)))""",
        d=cars,
    )


def test_intervals_and_summary(cars):
    model = tv.lm("mpg ~ wt + hp", cars)
    summary = tv.summary(model)
    assert_same_as_r(
        {
            "interval": model.predict(cars[:2], interval="prediction", level=0.8),
            "summary": [summary.r_squared, summary.adj_r_squared, summary.sigma],
        },
        """m <- lm(mpg ~ wt + hp, d); s <- summary(m)
        list(interval = tibble::as_tibble(predict(m, d[1:2, ], interval = "pred", level = 0.8)),
             summary = c(s$r.squared, s$adj.r.squared, s$sigma))""",
        d=cars,
    )
    assert "-3.87783     0.63273   -6.129  1.12e-06  ***" in repr(summary)
    assert "Null deviance" in repr(tv.glm("am ~ wt", "binomial", cars).summary())


@pytest.mark.parametrize(
    ("function", "outcome", "family"),
    [("lm", "body_mass_g", None), ("glm", "sex", "binomial"), ("glm", "body_mass_g", "Gamma")],
)
def test_anova(penguins, function, outcome, family):
    formulas = f"{outcome} ~ species", f"{outcome} ~ species * bill_depth_mm + island"
    small, large = (
        tv.glm(one, family, penguins) if family else tv.lm(one, penguins) for one in formulas
    )
    rest = f"{family}, d" if family else "d"
    assert_same_as_r(
        {"terms": tv.anova(large), "nested": tv.anova(small, large)},
        f"""small <- {function}({formulas[0]}, {rest}); large <- {function}({formulas[1]}, {rest})
        plain <- function(x, ...) tibble::as_tibble(as.data.frame(x), ...)
        list(terms = plain(anova(large), rownames = "term"),
             nested = plain(anova(small, large)))""",
        d=penguins,
    )


def test_anova_refuses_models_of_different_rows(cars):
    with pytest.raises(tv.ArgumentError, match="set of rows"):
        tv.anova(tv.lm("mpg ~ wt", cars), tv.lm("mpg ~ wt + hp", cars[1:]))


def test_the_engine_object_of_a_parsnip_fit_is_an_lm(cars):
    extracted = tv.linear_reg().fit("mpg ~ wt", cars).extract_fit_engine()
    assert extracted.augment().equals(tv.lm("mpg ~ wt", cars).augment())
    assert extracted.predict(cars).equals(tv.lm("mpg ~ wt", cars).predict(cars))


def test_augment_leaves_out_the_rows_that_the_fit_left_out():
    data = pl.DataFrame({"x": [1, None, 3, 4, 5], "y": [1.0, 2, 4, 3, np.nan]})
    with pytest.warns(tv.TidyvalWarning, match="2 of 5"):
        model = tv.lm("y ~ x", data)
    assert model.augment()["x"].to_list() == [1, 3, 4]
    with pytest.raises(tv.ArgumentError, match="3 rows"):
        model.augment(data)


@pytest.mark.parametrize(
    ("formula", "family", "message"),
    [
        ("mpg ~ wt", "binomial", "from 0 to 1"),
        ("am ~ wt", "Gamma", "above zero"),
        ("am ~ wt", "normal", "must be one of"),
        ("am ~ wt", tv.gaussian("log"), "default link"),
        ("am ~ 0", "gaussian", "neither an intercept"),
    ],
)
def test_an_impossible_model_is_refused(cars, formula, family, message):
    with pytest.raises(tv.TidyvalError, match=message):
        tv.glm(formula, family, cars)


def test_a_summary_aligns_its_decimal_points():
    lines = repr(tv.summary(tv.lm("mpg ~ wt + hp + disp", tv.data("mtcars")))).split("\n")
    rows = lines[lines.index("Coefficients:") + 2 :][:4]
    points = {tuple(at for at, letter in enumerate(row) if letter == ".") for row in rows}
    assert [len(each) for each in points] == [4]

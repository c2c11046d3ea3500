"""Profiles and SHAP values by their definitions, and conformal intervals against probably."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

PENGUINS = (
    tv.data("penguins")
    .drop_nulls()
    .gather_every(5)
    .select("sex", "island", "body_mass_g", "bill_depth_mm")
)
CARS = tv.data("mtcars").select("mpg", "wt", "hp")


def test_profiles_are_the_predictions_of_r_for_changed_rows():
    recipe = tv.recipe("sex ~ .", PENGUINS).step_log("body_mass_g").step_dummy("island")
    fit = tv.workflow(recipe, tv.logistic_reg()).fit(PENGUINS)
    masses = {"variable": "body_mass_g", "values": [3000, 5000]}
    tables = [
        tv.individual_profiles(fit, PENGUINS.head(2), **masses),
        tv.partial_dependence(fit, PENGUINS, **masses, by="island"),
        tv.partial_dependence(fit, PENGUINS, "island", level="male"),
    ]
    assert_same_as_r(
        [tables[0][".profile"], tables[1][".dependence"], tables[2][".dependence"]],
        """f <- glm(sex ~ island + log(body_mass_g) + bill_depth_mm, binomial, x)
        male <- \\(...) unname(predict(f, transform(x, ...), type = "response"))
        female <- 1 - rbind(male(body_mass_g = 3000), male(body_mass_g = 5000))
        list(c(female[, 1:2]), c(sapply(levels(x$island), \\(i) rowMeans(female[, x$island == i]))),
             c(mean(male(island = "Biscoe")), mean(male(island = "Dream")),
               mean(male(island = "Torgersen"))))""",
        x=PENGUINS,
    )
    for table in tables:
        tv.autoplot(table).draw()
    assert tv.partial_dependence(fit, PENGUINS, "body_mass_g", grid_points=5).height == 5


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_shap_values_of_an_additive_model_are_its_centred_terms():
    fit = tv.linear_reg().fit("bill_depth_mm ~ island + log(body_mass_g)", PENGUINS)
    shares = tv.shap_values(fit, PENGUINS.head(2), PENGUINS)
    assert_same_as_r(
        [shares[".shap"], shares[".baseline"][0]],
        """terms <- predict(lm(bill_depth_mm ~ island + log(body_mass_g), x), type = "terms")
        list(c(t(cbind(0, terms[1:2, ], 0))), attr(terms, "constant"))""",
        x=PENGUINS,
    )
    assert shares["value"][1] == PENGUINS["island"][0]
    tv.autoplot(shares).draw()


def test_conformal_intervals_are_those_of_probably():
    flow, new = tv.workflow("mpg ~ .", tv.linear_reg()), CARS.head(3)
    tv.set_seed(1)
    keep = tv.control_resamples(save_pred=True, extract=lambda fit: fit)
    results = flow.fit_resamples(tv.vfold_cv(CARS, v=4), control=keep)
    split = flow.fit(CARS.head(16)).int_conformal_split(CARS.tail(16))
    assert_same_as_r(
        [split.predict(new, level=0.8), results.int_conformal_cv().predict(new, level=0.9)],
        """suppressMessages({library(tidymodels); library(probably)})
        flow <- workflow(mpg ~ ., linear_reg()); set.seed(1); folds <- vfold_cv(x, 4)
        r <- fit_resamples(flow, folds, control = control_resamples(save_pred = TRUE, extract = I))
        list(predict(int_conformal_split(fit(flow, x[1:16, ]), x[17:32, ]), x[1:3, ], level = 0.8),
             predict(int_conformal_cv(r), x[1:3, ], level = 0.9))""",
        x=CARS,
    )
    with pytest.raises(tv.ArgumentError, match="too few"):
        split.predict(new, level=0.99)


def test_conformal_errors_are_on_the_scale_of_the_predictions():
    fit = tv.workflow("log(mpg) ~ .", tv.linear_reg()).fit(CARS.head(16))
    gaps = CARS.tail(16).with_columns(pl.when(pl.int_range(16) > 0).then("wt"))
    with pytest.warns(tv.TidyvalWarning, match="1 of 16"):
        assert np.max(fit.int_conformal_split(gaps).errors) < 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: tv.partial_dependence(fit, CARS, "weight"), "weight"),
        (lambda fit: tv.partial_dependence(fit, CARS, "wt", level="a"), "classifier"),
        (lambda fit: tv.individual_profiles(CARS, CARS, "wt"), "fitted model"),
        (lambda fit: fit.int_conformal_split(CARS.drop("mpg")), "the outcome"),
        (lambda fit: fit.fit_resamples(tv.vfold_cv(CARS, 2)).int_conformal_cv(), "not kept"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(tv.workflow("mpg ~ .", tv.linear_reg()).fit(CARS))


def test_a_booster_keeps_the_names_of_its_features():
    data = CARS.rename({"hp": "hp [<335]"})
    fit = tv.boost_tree("regression", trees=2).fit_xy(data.drop("mpg"), data["mpg"])
    assert fit.extract_fit_engine().booster.feature_names == ["wt", "hp __335_"]
    assert set(tv.vi(fit)["Variable"]) == {"wt", "hp [<335]"}
    assert fit.predict(data).height == 32

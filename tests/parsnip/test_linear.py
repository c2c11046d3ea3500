"""The lm and glm engines through parsnip."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

R = "library(parsnip); library(broom)\n"
SPECS = {
    "linear_reg()": (tv.linear_reg(), "amount"),
    "linear_reg(engine = 'glm')": (tv.linear_reg(engine="glm"), "amount"),
    "logistic_reg()": (tv.logistic_reg(), "pair"),
}


@pytest.mark.parametrize("code", SPECS)
def test_tables_and_predictions_are_rs(with_outcome, code):
    spec, outcome = SPECS[code]
    data = with_outcome(outcome)
    fit = spec.fit("y ~ .", data)
    assert_same_as_r(
        {
            "tidy": fit.tidy(conf_int=True),
            "glance": fit.glance(),
            "augment": fit.augment(data[:3]).select(pl.selectors.starts_with(".")),
            "interval": fit.predict(data[:3], "conf_int", level=0.9),
        },
        f"""{R}m <- fit({code}, y ~ ., d); a <- augment(m, d[1:3, ])
        list(tidy = tidy(m, conf.int = TRUE), glance = glance(m),
             augment = a[startsWith(names(a), ".")],
             interval = predict(m, d[1:3, ], "conf_int", level = 0.9))""",
        d=data,
    )


@pytest.mark.parametrize("code", SPECS)
def test_case_weights_are_rs(with_outcome, code):
    spec, outcome = SPECS[code]
    data = with_outcome(outcome)
    weights = np.arange(data.height) % 3 + 1
    fit = spec.fit("y ~ .", data, case_weights=tv.frequency_weights(weights))
    assert_same_as_r(
        {"estimates": fit.tidy()["estimate", "std.error"], "glance": fit.glance()},
        f"""{R}w <- hardhat::frequency_weights((seq_len(nrow(d)) - 1) %% 3 + 1)
        m <- fit({code}, y ~ ., d, case_weights = w)
        list(estimates = tidy(m)[2:3], glance = glance(m))""",
        d=data,
    )


def test_poisson_is_base_rs(with_outcome):
    data = with_outcome("count")
    fit = tv.poisson_reg().fit("y ~ .", data)
    assert_same_as_r(
        {"tidy": fit.tidy(), "glance": fit.glance(), "mean": fit.predict(data[:3])[".pred"]},
        f"""{R}m <- glm(y ~ ., poisson, d)
        list(tidy = tidy(m), glance = glance(m), mean = unname(fitted(m)[1:3]))""",
        d=data,
    )


def test_other_types_of_prediction(cars, penguins):
    line = tv.linear_reg().fit("mpg ~ wt * hp", cars)
    logit = tv.logistic_reg().fit_xy(penguins["species", "body_mass_g"], penguins["sex"])
    assert_same_as_r(
        {
            "pred_int": line.predict(cars[:3], "pred_int"),
            "conf_int": logit.predict(penguins[:3], "conf_int", std_error=True),
            "raw": logit.predict(penguins[:3], "raw")[".pred"],
            "odds": logit.tidy(exponentiate=True),
        },
        f"""{R}line <- fit(linear_reg(), mpg ~ wt * hp, cars)
        logit <- fit_xy(logistic_reg(), p[c("species", "body_mass_g")], p$sex)
        list(pred_int = predict(line, cars[1:3, ], "pred_int"),
             conf_int = predict(logit, p[1:3, ], "conf_int", std_error = TRUE),
             raw = unname(predict(logit, p[1:3, ], "raw")),
             odds = tidy(logit, exponentiate = TRUE))""",
        cars=cars,
        p=penguins,
    )


def test_ames_has_rs_aliased_columns():
    ames = tv.data("ames")
    with pytest.warns(tv.TidyvalWarning, match="cannot be estimated"):
        fit = tv.linear_reg().fit("log10(Sale_Price) ~ .", ames)
    assert_same_as_r(
        {"estimates": fit.tidy()["estimate"], "first": fit.predict(ames)[".pred"][:5]},
        """m <- lm(log10(Sale_Price) ~ ., d)
        list(estimates = unname(coef(m)), first = unname(fitted(m)[1:5]))""",
        d=ames,
    )


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ b + a"])
def test_the_later_of_two_aliased_columns_goes(formula):
    data = pl.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "y": [1, 3, 2, 5]})
    with pytest.warns(tv.TidyvalWarning, match=f"'{formula[-1]}' cannot be estimated"):
        fit = tv.linear_reg().fit(formula, data)
    fit.predict(data)
    with pytest.warns(tv.TidyvalWarning, match="doubtful"):
        predicted = fit.predict(pl.DataFrame({"a": [1], "b": [0]}))
    assert_same_as_r(
        {"tidy": fit.tidy(), "predicted": predicted},
        f"""{R}m <- fit(linear_reg(), {formula}, d)
        list(tidy = tidy(m), predicted = suppressWarnings(predict(m, data.frame(a = 1, b = 0))))""",
        d=data,
    )


def test_more_columns_than_rows(cars):
    with pytest.warns(tv.TidyvalWarning, match="cannot be estimated"):
        fit = tv.linear_reg().fit("mpg ~ .", cars[:6])
    assert_same_as_r(fit.tidy()["estimate"], "unname(coef(lm(mpg ~ ., d)))", d=cars[:6])
    assert fit.glance()["sigma"][0] is None


def test_ill_conditioned_columns_keep_their_digits():
    x = np.linspace(1, 3, 40)
    data = pl.DataFrame({f"x{k}": x**k for k in range(1, 7)}).with_columns(y=np.sin(3 * x))
    fit = tv.linear_reg().fit("y ~ .", data)
    assert_same_as_r(fit.tidy()["estimate"], "unname(coef(lm(y ~ ., d)))", d=data)


@pytest.mark.parametrize("scale", [1e-160, 1e160])
def test_the_scale_of_a_predictor_does_not_matter(cars, scale):
    scaled = cars.with_columns(pl.col("wt") * scale)
    ours, plain = (tv.linear_reg().fit("mpg ~ wt", d).tidy()["statistic"] for d in (scaled, cars))
    assert ours.to_list() == pytest.approx(plain.to_list())


@given(st.integers(0, 10_000), st.integers(1, 4))
def test_leverages_give_the_leave_one_out_residual(seed, columns):
    generator = np.random.default_rng(seed)
    x, y, weights = generator.normal(size=(12, columns)), *generator.uniform(1, 2, size=(2, 12))
    fit = tv.linear_reg().fit_xy(x, y, weights).fit
    without = tv.linear_reg().fit_xy(x[1:], y[1:], weights[1:]).predict(x[:1])[".pred"][0]
    assert fit.residuals[0] / (1 - fit.leverages[0]) == pytest.approx(y[0] - without)


def test_an_even_chance_goes_to_the_second_level():
    data = pl.DataFrame({"x": [-1.0, -1, 1, 1, 2], "y": list("ababb")})
    predicted = tv.logistic_reg().fit("y ~ x - 1", data).augment(pl.DataFrame({"x": [0.0]}))
    assert predicted.row(0)[:3] == ("b", 0.5, 0.5)


def test_one_class_is_refused():
    data = pl.DataFrame({"x": [1, 2, 3, 4], "y": tv.factor(list("bbbb"), levels=["a", "b"])})
    with pytest.raises(tv.DataError, match="only one class, 'b'"):
        tv.logistic_reg().fit("y ~ x", data)


def test_an_unused_level_does_not_shift_the_labels():
    iris = tv.data("iris")[50:]
    with pytest.warns(tv.TidyvalWarning, match="no training rows of 'setosa'"):
        fit = tv.logistic_reg().fit("Species ~ .", iris)
    predicted = fit.augment(iris)
    assert (predicted[".pred_class"] == iris["Species"]).mean() == 0.98
    assert predicted[".pred_setosa"].max() == 0
    assert fit.predict(iris, "conf_int")[".pred_upper_setosa"].max() == 0
    assert_same_as_r(
        predicted[".pred_virginica"][:5],
        "unname(fitted(glm(Species ~ ., binomial, droplevels(d)))[1:5])",
        d=iris,
    )


def test_three_classes_are_refused():
    with pytest.raises(tv.DataError, match="multinom_reg"):
        tv.logistic_reg().fit("Species ~ .", tv.data("iris"))


@pytest.mark.parametrize("x", [[1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]])
@pytest.mark.parametrize("link", ["logit", "probit"])
def test_separation_is_reported(x, link):
    data = pl.DataFrame({"x": x, "y": list("aaabbb")})
    with pytest.warns(tv.TidyvalWarning, match="separate"):
        fit = tv.logistic_reg().set_engine("glm", family=tv.binomial(link)).fit("y ~ x", data)
    assert fit.predict(data)[".pred_class"].gather([0, 5]).to_list() == ["a", "b"]


def test_a_far_outlier_is_not_separation():
    data = pl.DataFrame({"x": [1, 2, 3, 4, 5, 6, 500], "y": list("aababbb")})
    assert not tv.logistic_reg().fit("y ~ x", data).fit.scored.separated


def test_non_convergence_is_reported(penguins):
    with pytest.warns(tv.TidyvalWarning, match="did not converge in 2"):
        tv.logistic_reg().set_engine("glm", control={"maxit": 2}).fit("sex ~ .", penguins)


def test_incomplete_rows_are_counted_and_predicted_as_missing():
    data = tv.data("penguins")
    with collect_warnings() as warnings:
        fit = tv.linear_reg().fit("body_mass_g ~ sex + bill_depth_mm", data)
    assert len(warnings) == 1
    assert "11 of 344 rows" in warnings[0]
    assert_same_as_r(
        fit.predict(data[:5], "conf_int"),
        f"""{R}m <- fit(linear_reg(), body_mass_g ~ sex + bill_depth_mm, d)
        predict(m, d[1:5, ], "conf_int")""",
        d=data,
    )


def test_a_level_that_training_lacked_is_refused(penguins):
    fit = tv.linear_reg().fit("body_mass_g ~ species", penguins.filter(pl.col.species != "Gentoo"))
    with pytest.raises(tv.DataError, match="Gentoo"):
        fit.predict(penguins)


def test_probability_columns_keep_odd_level_names(cars):
    data = cars.select(
        "wt", y=pl.when(pl.col.am == 1).then(pl.lit(">50K")).otherwise(pl.lit("<=50K"))
    )
    assert_same_as_r(
        tv.logistic_reg().fit("y ~ wt", data).predict(data[:2], "prob"),
        f"{R}d$y <- factor(d$y); predict(fit(logistic_reg(), y ~ wt, d), d[1:2, ], 'prob')",
        d=data,
    )


def test_balanced_weights_are_scikit_learns(penguins):
    from sklearn.utils.class_weight import compute_sample_weight

    weights = tv.balanced_weights(penguins["species"])
    expected = compute_sample_weight("balanced", penguins["species"].to_numpy())
    assert weights.struct.unnest().to_series().to_numpy() == pytest.approx(expected)
    rare = penguins.select(y=pl.col.species == "Chinstrap")
    fit = tv.logistic_reg().fit("y ~ 1", rare, tv.balanced_weights(rare["y"]))
    assert fit.tidy()["estimate"][0] == pytest.approx(0, abs=1e-8)


def test_marked_weights_in_the_data_are_no_predictor(cars):
    data = cars.select("mpg", "wt", w=tv.importance_weights("carb"))
    by_values, by_name = (tv.linear_reg().fit("mpg ~ .", data, w) for w in (data["w"], "w"))
    assert by_values.tidy()["term"].to_list() == ["(Intercept)", "wt"]
    assert by_values.tidy().equals(by_name.tidy())


def test_an_outcome_too_large_to_square_is_refused(cars):
    with pytest.raises(tv.DataError, match="Rescale"):
        tv.linear_reg().fit("I(mpg * 1e200) ~ wt", cars)


def test_residuals_are_on_the_scale_of_a_transformed_outcome(cars):
    assert_same_as_r(
        tv.linear_reg().fit("log(mpg) ~ wt", cars).augment(cars)[".resid"][:3],
        "unname(residuals(lm(log(mpg) ~ wt, d))[1:3])",
        d=cars,
    )

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.parsnip.training import fit_training, predict_arrays, prepare_formula
from tidyval.testing import assert_same_as_r

R = "library(parsnip); library(broom); library(glmnet)\n"
FAMILIES = {
    "gaussian": (tv.linear_reg, "amount"),
    "binomial": (tv.logistic_reg, "pair"),
    "poisson": (tv.poisson_reg, "count"),
    "multinomial": (tv.multinom_reg, "kind"),
}
# The path's length, its passes, and the first class's coefficients at three of its steps.
R_PATH = """b <- coef(g); if (is.list(b)) b <- b[[1]]; n <- length(g$lambda); at <- c(2, n %/% 2, n)
list(steps = n, passes = g$npasses, lambda = g$lambda[at], explained = g$dev.ratio[at],
     nulldev = g$nulldev, b = as.vector(as.matrix(b[1:min(nrow(b), 6), at])))"""


def path_of(fit):
    path = fit.fit.path
    steps = len(path.penalties)
    at = [1, steps // 2 - 1, steps - 1]
    return {
        "steps": steps,
        "passes": fit.fit.npasses,
        "lambda": path.penalties[at],
        "explained": path.explained[at],
        "nulldev": fit.fit.nulldev,
        "b": path.coefficients[at, 0, :6].ravel(),
    }


@pytest.mark.parametrize("mixture", [1, 0.3, 0])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_path_is_rs_pass_for_pass(with_outcome, family, mixture):
    model, outcome = FAMILIES[family]
    data = with_outcome(outcome)
    assert_same_as_r(
        path_of(model(penalty=1e6, mixture=mixture, engine="glmnet").fit("y ~ .", data)),
        f"""{R}x <- model.matrix(y ~ ., d)[, -1]
        g <- glmnet(x, d$y, '{family}', alpha = {mixture})\n{R_PATH}""",
        d=data,
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_wide_data(family):
    x = tv.runif(30 * 510).reshape(30, 510)
    signal = x[:, :3].sum(axis=1)
    ranks = signal.argsort().argsort()
    y = {
        "gaussian": signal,
        "binomial": (ranks // 15).astype(str),
        "poisson": ranks // 4,
        "multinomial": (ranks // 10).astype(str),
    }[family]
    assert_same_as_r(
        path_of(FAMILIES[family][0](penalty=1, engine="glmnet").fit_xy(x, y)),
        f"""{R}set.seed(2027); x <- matrix(runif(30 * 510), 30, byrow = TRUE)
        g <- glmnet(x, d$y, '{family}')\n{R_PATH}""",
        d=pl.DataFrame({"y": y}),
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"path_values": [0.01, 1, 0.1, 0.003, 0]}, "lambda = c(0.01, 1, 0.1, 0.003, 0)"),
        ({"penalty_factor": [0, 1, 2.5, np.inf]}, "penalty.factor = c(0, 1, 2.5, Inf)"),
        ({"standardize": False}, "standardize = FALSE"),
        ({"intercept": False}, "intercept = FALSE"),
        ({"nlambda": 20, "lambda_min_ratio": 0.05}, "nlambda = 20, lambda.min.ratio = 0.05"),
        ({"lower_limits": 0, "upper_limits": 9}, "lower.limits = 0, upper.limits = 9"),
        ({"upper_limits": 0.05}, "upper.limits = 0.05"),
        ({"thresh": 1e-10}, "control = list(thresh = 1e-10)"),
        ({}, "weights = seq_len(nrow(d)) %% 4"),
    ],
)
@pytest.mark.parametrize("family", FAMILIES)
def test_engine_arguments_and_weights(penguins, family, arguments, code):
    outcome = {
        "gaussian": pl.col.body_mass_g / 1000,
        "binomial": pl.col.sex,
        "poisson": pl.col.body_mass_g // 500,
        "multinomial": pl.col.island,
    }[family]
    data = penguins.select(
        a=pl.col.bill_length_mm / 5 - 8,
        b=pl.col.bill_depth_mm - 17,
        c=pl.col.flipper_length_mm / 10 - 20,
        e=pl.col.year - 2008,
        y=outcome,
    )
    weights = None if arguments else np.arange(1, data.height + 1) % 4
    spec = FAMILIES[family][0](penalty=1, mixture=0.8).set_engine("glmnet", **arguments)
    assert_same_as_r(
        path_of(spec.fit("y ~ .", data, weights)),
        f"{R}g <- glmnet(as.matrix(d[1:4]), d$y, '{family}', alpha = 0.8, {code})\n{R_PATH}",
        d=data,
    )


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_an_offset(cars, family):
    fit = FAMILIES[family][0](penalty=0.1, engine="glmnet").fit(
        "carb ~ hp + qsec + offset(log(wt))", cars
    )
    assert_same_as_r(
        fit.predict(cars[:4])[".pred"],
        f"""{R}x <- cbind(d$hp, d$qsec); g <- glmnet(x, d$carb, '{family}', offset = log(d$wt))
        predict(g, x, 0.1, "response", newoffset = log(d$wt))[1:4]""",
        d=cars,
    )


@pytest.mark.parametrize(
    ("model", "outcome", "type"),
    [
        ("linear_reg", "bill_length_mm", "numeric"),
        ("logistic_reg", "sex", "prob"),
        ("multinom_reg", "island", "class"),
    ],
)
def test_parsnips_tables_and_predictions(penguins, model, outcome, type):
    formula = f"{outcome} ~ species + bill_depth_mm + body_mass_g"
    fit = getattr(tv, model)(penalty=0.02, engine="glmnet").fit(formula, penguins)
    several = fit.multi_predict(penguins[:2], type, penalty=[0.1, 1e-9, 99])
    assert_same_as_r(
        {
            "augment": fit.augment(penguins[:2]).select(pl.selectors.starts_with(".")),
            "other": fit.predict(penguins[:2], type, penalty=0.2),
            "several": pl.DataFrame(several[".pred"].to_list()[1]).cast(
                {pl.String: pl.Enum(fit.lvl or [])}
            ),
            "tidy": fit.tidy(),
            "at": fit.tidy(penalty=0.1)["estimate"],
            "path": fit.extract_fit_engine().tidy().filter(pl.col.step == 12),
            "glance": fit.glance(),
        },
        f"""{R}m <- fit({model}(penalty = 0.02, engine = "glmnet"), {formula}, d)
        a <- augment(m, d[1:2, ])
        list(augment = a[startsWith(names(a), ".")],
             other = predict(m, d[1:2, ], "{type}", penalty = 0.2),
             several = multi_predict(m, d[1:2, ], "{type}", penalty = c(0.1, 1e-9, 99))$.pred[[2]],
             tidy = tidy(m), at = tidy(m, penalty = 0.1)$estimate,
             path = subset(tidy(m$fit), step == 12), glance = glance(m))""",
        d=penguins,
    )


def ridge(penalty, **arguments):
    return tv.linear_reg(penalty=penalty, mixture=0).set_engine("glmnet", **arguments)


@pytest.mark.parametrize("penalty", [0.1, 0])
def test_ridge_goes_on_below_the_end_of_the_path(cars, penalty):
    with pytest.warns(tv.TidyvalWarning, match="continued"):
        fit = ridge(penalty).fit("mpg ~ wt + hp", cars)
    assert_same_as_r(
        fit.tidy()["estimate"],
        f"""{R}as.vector(coef(glmnet(cbind(d$wt, d$hp), d$mpg, alpha = 0, lambda = {penalty},
                                     control = list(thresh = 1e-14))))""",
        tolerance="glmnet",
        d=cars,
    )


@pytest.mark.parametrize("family", ["binomial", "poisson", "multinomial"])
def test_continued_ridge_solves_every_family(with_outcome, family):
    model, outcome = FAMILIES[family]
    data = with_outcome(outcome)
    with pytest.warns(tv.TidyvalWarning, match="continued"):
        fit = model(penalty=0.002, mixture=0, engine="glmnet").fit("y ~ .", data)
    assert_same_as_r(
        fit.predict(data[:3], "raw").to_numpy().ravel("F"),
        f"""{R}x <- model.matrix(y ~ ., d)[, -1]
        g <- glmnet(x, d$y, '{family}', alpha = 0, lambda = 0.002, control = list(thresh = 1e-14))
        as.vector(predict(g, x[1:3, ]))""",
        tolerance="glmnet",
        d=data,
    )


def test_clamp_gives_the_number_that_r_prints(cars):
    assert_same_as_r(
        ridge(0.1, clamp=True).fit("mpg ~ wt + hp", cars).tidy(),
        f"{R}tidy(fit(linear_reg(, 'glmnet', penalty = 0.1, mixture = 0), mpg ~ wt + hp, d))",
        d=cars,
    )


@pytest.mark.parametrize("mixture", [0, 0.5])
def test_a_search_gives_the_numbers_of_separate_whole_fits(penguins, mixture):
    spec = tv.logistic_reg(penalty=tv.tune(), mixture=mixture, engine="glmnet")
    training = prepare_formula(spec, "sex ~ .", penguins)
    penalties = [0.5, 0.004, 0.01]
    submodels = [{"penalty": penalty} for penalty in penalties]
    with collect_warnings():
        searched = fit_training(spec, training, submodels)
        together = predict_arrays(searched, training.task.x, submodels)["probabilities"]
        large = spec.set_args(penalty=5).fit("sex ~ .", penguins)
        for penalty, probabilities in zip(penalties, together, strict=True):
            alone = spec.set_args(penalty=penalty).fit("sex ~ .", penguins)
            for frame in (
                alone.predict(penguins, "prob"),
                large.predict(penguins, "prob", penalty=penalty),
            ):
                np.testing.assert_allclose(frame.to_numpy(), probabilities, atol=1e-12)
    with pytest.raises(tv.ArgumentError, match="made in a search"):
        searched.predict(penguins, penalty=0.0001)


def test_the_lasso_is_scikit_learns_on_standardised_columns(cars):
    from sklearn.linear_model import Lasso

    x = cars["wt", "hp", "qsec"].to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    spec = tv.linear_reg(penalty=1).set_engine("glmnet", path_values=1, thresh=1e-16)
    theirs = Lasso(alpha=1, tol=1e-12).fit(x, cars["mpg"]).coef_
    assert spec.fit_xy(x, cars["mpg"]).tidy()["estimate"][1:].to_numpy() == pytest.approx(theirs)


def test_one_predictor_is_enough(cars):
    fit = tv.linear_reg(penalty=0).set_engine("glmnet", path_values=0).fit("mpg ~ wt", cars)
    assert_same_as_r(fit.tidy()["estimate"], "unname(coef(lm(mpg ~ wt, d)))", d=cars)


def test_a_formula_without_an_intercept_gets_none(cars):
    fit = tv.linear_reg(penalty=0.1, engine="glmnet").fit("mpg ~ wt + hp - 1", cars)
    assert fit.tidy()["estimate"][0] == 0


def test_separable_classes_keep_finite_probabilities():
    iris = tv.data("iris")
    spec = tv.multinom_reg(penalty=0).set_engine("glmnet", path_values=[1, 0.1, 1e-3, 1e-5])
    far = iris.with_columns(pl.selectors.numeric() * 1000)
    probabilities = spec.fit("Species ~ .", iris).predict(far, "prob").to_numpy()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_running_out_of_passes_is_reported(cars):
    with pytest.warns(tv.TidyvalWarning, match="did not converge in 40 passes"):
        tv.linear_reg(penalty=0.01).set_engine("glmnet", maxit=40).fit("mpg ~ .", cars)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"penalty": None}, "needs a `penalty`"),
        ({"penalty": [0.1, 1]}, "`penalty` must be a number"),
        ({"penalty": -1}, "`penalty` must be a number"),
        ({"mixture": 2}, "`mixture`"),
        ({"penalty_factor": [1, 2]}, "has 2 values, but the model has 10"),
        ({"penalty_factor": 0}, "above zero"),
        ({"path_values": []}, "`path_values`"),
        ({"path_values": [1, None]}, "`path_values`"),
        ({"lower_limits": 1}, "`lower_limits`"),
        ({"nlambda": 10**9}, "`nlambda`"),
    ],
)
def test_bad_arguments_are_named(cars, arguments, message):
    with pytest.raises(tv.ArgumentError, match=message):
        tv.linear_reg(penalty=1, engine="glmnet").set_args(**arguments).fit("mpg ~ .", cars)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1.0, 1, 1], [1, 2, 3], "Every predictor is constant"),
        ([1.0, 2, 3], [2, 2, 2], "'y' is constant"),
        ([1.0, None, 3], [1, 2, 3], "missing values in 'x'.*step_impute_median"),
        ([1e300, -1e300, 3], [1, 2, 3], "too large"),
    ],
)
def test_data_that_cannot_be_fitted(x, y, message):
    with pytest.raises(tv.DataError, match=message):
        tv.linear_reg(penalty=1, engine="glmnet").fit_xy(pl.DataFrame({"x": x}), y)


def test_a_ridge_path_reaches_zero_on_collinear_data():
    cells = tv.data("cells").drop("case")[::2]
    with collect_warnings() as warnings:
        fit = tv.logistic_reg(penalty=0, mixture=0, engine="glmnet").fit("class ~ .", cells)
    assert len(warnings) == 1
    assert fit.fit.reach.penalties[-1] == 0

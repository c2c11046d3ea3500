"""Smoothing splines, local regression and boosting, against R."""

import polars as pl
import pytest

import tidyval as tv
from tidyval import classic
from tidyval.testing import assert_same_as_r


@pytest.fixture(scope="module")
def wage(islr):
    return islr("Wage").select("year", "age", "education", "wage")


@pytest.mark.filterwarnings("ignore:With tied")
@pytest.mark.parametrize(
    ("code", "options", "tolerance"),
    [
        ("spar = 0.7", {"spar": 0.7}, "equal"),
        ("lambda = 0.01, w = d$year - 2002, nknots = 12", {"lambda_": 0.01, "nknots": 12}, "equal"),
        ("df = 16", {"df": 16}, "gam"),
        ("cv = TRUE", {"cv": True}, "gam"),
        ("all.knots = TRUE", {"all_knots": True}, "gam"),
    ],
)
def test_smoothing_splines(wage, code, options, tolerance):
    weights = wage["year"] - 2002 if "w =" in code else None
    fit, at = (
        classic.smooth_spline(wage["age"], wage["wage"], weights, **options),
        [10, 18, 40.5, 90],
    )
    assert_same_as_r(
        [
            fit.df,
            fit.lambda_,
            fit.cv_crit,
            fit.pen_crit,
            fit.y[:9],
            fit.lev[:9],
            fit.predict(at)["y"],
            fit.predict(at, 1)["y"],
        ],
        f"""f <- suppressWarnings(smooth.spline(d$age, d$wage, {code})); at <- c(10, 18, 40.5, 90)
        list(f$df, f$lambda, f$cv.crit, f$pen.crit, f$y[1:9], f$lev[1:9], predict(f, at)$y,
          predict(f, at, 1)$y)""",
        d=wage,
        tolerance=tolerance,
    )


@pytest.mark.parametrize(("span", "degree"), [(0.2, 2), (0.5, 2), (0.75, 1), (2, 2)])
def test_local_regression(wage, boston, cars, span, degree):
    def fit(formula, data, **options):
        return classic.loess(formula, data, span=span, degree=degree, **options)

    assert_same_as_r(
        [
            fit("wage ~ age", wage).predict(pl.DataFrame({"age": range(14, 82, 4)})),
            fit("medv ~ lstat", boston, weights="rm").residuals[:20],
            fit("medv ~ ptratio", boston[:300]).fitted[:20],
            fit("medv ~ lstat + rm", boston, surface="direct").predict(boston[:5]),
        ],
        f"""span <- {span}; degree <- {degree}
        lapply(list(predict(loess(wage ~ age, w, span = span, degree = degree),
          data.frame(age = seq(14, 81, 4))),
          loess(medv ~ lstat, b, rm, span = span, degree = degree)$residuals[1:20],
          suppressWarnings(loess(medv ~ ptratio, b[1:300, ], span = span,
          degree = degree))$fitted[1:20],
          predict(loess(medv ~ lstat + rm, b, span = span, degree = degree, surface = "direct"),
          b[1:5, ])), unname)""",
        w=wage,
        b=boston,
    )


def test_boosting_seed_for_seed(boston):
    tv.set_seed(1)
    fit = classic.gbm("medv ~ .", "gaussian", boston[:253], n_trees=5000, interaction_depth=4)
    assert_same_as_r(
        [fit.summary(), fit.predict(boston[253:270], 5000), fit.train_error[::500], tv.runif(1)],
        """set.seed(1); f <- gbm::gbm(medv ~ ., "gaussian", d[1:253, ], n.trees = 5000,
          interaction.depth = 4)
        list(tibble::as_tibble(summary(f, plotit = FALSE)), predict(f, d[254:270, ], 5000),
          f$train.error[seq(1, 5000, 500)], runif(1))""",
        d=boston,
    )


@pytest.mark.parametrize(
    ("outcome", "distribution", "cores"),
    [("Sales", "gaussian", 1), ("as.numeric(High == 'Yes')", "bernoulli", 2)],
)
def test_boosting_with_factors_gaps_and_folds(carseats, outcome, distribution, cores):
    data = carseats.with_columns(
        Price=pl.when(pl.col("Age") % 7 > 0).then("Price"),
        Education=tv.factor(carseats["Education"]),
    )
    formula = f"{outcome} ~ Price + ShelveLoc + Income + Education + US"
    tv.set_seed(2)
    fit = classic.gbm(
        formula,
        distribution,
        data,
        n_trees=60,
        interaction_depth=3,
        n_minobsinnode=5,
        cv_folds=3,
        n_cores=cores,
    )
    assert_same_as_r(
        [
            fit.initF,
            fit.train_error,
            fit.predict(data[:20], [9, 60], "response").to_numpy(),
            fit.cv_error,
            fit.gbm_perf(),
            tv.runif(1),
        ],
        f"""set.seed(2); f <- gbm::gbm({formula}, "{distribution}", d, n.trees = 60,
          interaction.depth = 3, n.minobsinnode = 5, cv.folds = 3, n.cores = {cores})
        list(f$initF, f$train.error, unname(predict(f, d[1:20, ], c(9, 60), "response")),
          f$cv.error, gbm::gbm.perf(f, FALSE, method = "cv"), runif(1))""",
        d=data,
    )


def test_boosting_with_weights(carseats):
    tv.set_seed(3)
    fit = classic.gbm("Sales ~ Price + ShelveLoc", "gaussian", carseats, "Age", n_trees=20)
    code = """set.seed(3)
    gbm::gbm(Sales ~ Price + ShelveLoc, "gaussian", d, Age, n.trees = 20)$train.error"""
    assert_same_as_r(fit.train_error, code, d=carseats)


def test_local_regression_on_several_predictors_and_with_outliers(boston):
    fits = [
        classic.loess("medv ~ lstat + rm", boston[20:], span=0.5),
        classic.loess("medv ~ lstat + rm + age", boston[20:], degree=1),
        classic.loess("medv ~ rad + ptratio", boston[20:], degree=1, normalize=False),
        classic.loess("medv ~ lstat", boston[20:], family="symmetric"),
    ]
    assert_same_as_r(
        [fit.predict(boston[::9]) for fit in fits],
        """b <- d[-(1:20), ]
        lapply(list(loess(medv ~ lstat + rm, b, span = 0.5),
          loess(medv ~ lstat + rm + age, b, degree = 1),
          loess(medv ~ rad + ptratio, b, degree = 1, normalize = FALSE),
          loess(medv ~ lstat, b, family = "symmetric")),
          function(f) as.vector(predict(f, d[seq(1, 506, 9), ])))""",
        d=boston,
    )


def test_boosting_of_classes(iris, carseats):
    tv.set_seed(1)
    fit = classic.gbm("Species ~ .", "multinomial", iris, n_trees=80, interaction_depth=2)
    other = classic.gbm("ShelveLoc ~ Sales + Price + US", data=carseats, n_trees=30)
    assert_same_as_r(
        [
            fit.train_error,
            fit.summary(),
            fit.predict(iris[::7], 50).to_numpy(),
            other.predict(carseats[:9], type="response").to_numpy(),
            classic.plot(other, "Price", return_grid=True).to_numpy(),
            tv.runif(1),
        ],
        """library(gbm); set.seed(1)
        f <- gbm(Species ~ ., "multinomial", iris, n.trees = 80, interaction.depth = 2)
        o <- gbm(ShelveLoc ~ Sales + Price + US, data = d, n.trees = 30)
        list(f$train.error, tibble::as_tibble(summary(f, plotit = FALSE)),
          unname(predict(f, iris[seq(1, 150, 7), ], 50)[, , 1]),
          unname(predict(o, d[1:9, ], 30, type = "response")[, , 1]),
          unname(as.matrix(plot(o, "Price", return.grid = TRUE))), runif(1))""",
        d=carseats,
    )


def test_partial_dependence_of_boosting(carseats):
    tv.set_seed(1)
    formula = "as.numeric(High == 'Yes') ~ Price + ShelveLoc + Age"
    fit = classic.gbm(formula, "bernoulli", carseats, n_trees=40, interaction_depth=3)
    assert_same_as_r(
        [
            classic.plot(fit, i="Age", return_grid=True, type="response"),
            classic.plot(fit, [0, 1], 25, 7, True),
        ],
        f"""set.seed(1)
        f <- gbm::gbm({formula}, "bernoulli", d, n.trees = 40, interaction.depth = 3)
        list(plot(f, i = "Age", return.grid = TRUE, type = "response"),
          plot(f, 1:2, 25, 7, TRUE))""",
        d=carseats,
    )


def test_nested_additive_models(wage):
    formulas = [
        "s(age, 5) + education",
        "year + s(age, 5) + education",
        "s(year, 4) + s(age, 5) + education",
    ]
    fits = [classic.gam(f"wage ~ {formula}", data=wage) for formula in formulas]
    assert_same_as_r(
        [classic.anova(*fits, test="F"), classic.anova(*fits)],
        """library(gam)
        f <- lapply(formulas, function(f) gam(formula(paste("wage ~", f)), data = d))
        lapply(c("F", "Chisq"), function(test) {
          tibble::as_tibble(unclass(anova(f[[1]], f[[2]], f[[3]], test = test)))
        })""",
        d=wage,
        formulas=formulas,
        tolerance="gam",
    )


@pytest.mark.parametrize(
    ("formula", "family", "tolerance"),
    [
        ("wage ~ s(year, 4) + s(age, df = 5) + education", "gaussian", "gam"),
        ("I(wage > 120) ~ year + s(age, 5) + education", "binomial", "gam"),
        ("wage ~ s(year, df = 4) + lo(age, span = 0.7) + education", "gaussian", "gam"),
        ("wage ~ lo(year, age, span = 0.5) + education", "gaussian", "gam"),
        ("I(wage > 120) ~ lo(log(age)) + education", "binomial", "gam"),
        # One term needs no iterations.
        ("wage ~ lo(age, degree = 2)", "gaussian", "equal"),
        ("wage ~ lo(year, age)", "gaussian", "equal"),
    ],
)
def test_additive_models(wage, formula, family, tolerance):
    fit = classic.gam(formula, family, wage)
    terms, found = fit.predict(type="terms", se=True), fit.summary()
    assert_same_as_r(
        [
            classic.coef(fit),
            list(fit.nl_df.values()),
            [fit.deviance, fit.null_deviance, fit.aic, fit.df_residual, found.dispersion],
            classic.fitted(fit)[:9],
            fit.predict(wage[:9]),
            fit.predict(type="response", se_fit=True)["se.fit"][:9],
            terms.fit[:9].to_numpy(),
            terms.se_fit[:9].to_numpy(),
            found.parametric_anova[:, 1:5].to_numpy(),
            classic.anova(fit)[:, 1:3].to_numpy(),
        ],
        f"""library(gam); f <- gam({formula}, {family}, d); s <- summary(f)
        t <- predict(f, type = "terms", se.fit = TRUE); first <- function(x) x[1:9, , drop = FALSE]
        c(list(coef(f)), lapply(list(f$nl.df,
          c(f$deviance, f$null.deviance, f$aic, f$df.residual, s$dispersion), fitted(f)[1:9],
          c(predict(f, d[1:9, ])), c(predict(f, type = "response", se.fit = TRUE)$se.fit)[1:9],
          first(t$fit), first(t$se.fit), as.matrix(s$parametric.anova)[, 1:4],
          cbind(f$nl.df, f$nl.chisq / if ({family}()$family == "gaussian") f$nl.df * s$dispersion
            else 1)), unname))""",
        d=wage,
        tolerance=tolerance,
    )


def test_mgcvs_additive_model():
    cars = tv.data("mtcars")
    model = classic.mgcv_gam("mpg ~ s(wt, k = 4) + am", data=cars, method="REML")
    code = """m <- mgcv::gam(mpg ~ s(wt, k = 4) + am, data = mtcars, method = "REML")
        as.vector(predict(m, mtcars))"""
    assert_same_as_r(model.predict(cars), code, tolerance="gam")

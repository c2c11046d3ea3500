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
    ("outcome", "distribution"), [("Sales", "gaussian"), ("as.numeric(High == 'Yes')", "bernoulli")]
)
def test_boosting_with_factors_gaps_and_folds(carseats, outcome, distribution):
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
          interaction.depth = 3, n.minobsinnode = 5, cv.folds = 3, n.cores = 2)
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


def test_additive_models(wage):
    formulas = ["wage ~ year + s(age, 5) + education", "wage ~ s(year, 4) + s(age, 5) + education"]
    fits = [classic.gam(formula, data=wage) for formula in formulas]
    schooled = wage.filter(pl.col("education") != "1. < HS Grad")
    high = classic.gam("I(wage > 250) ~ year + s(age, df = 5) + education", "binomial", schooled)
    assert_same_as_r(
        [
            classic.anova(*fits, test="F"),
            fits[1].predict(wage[:9]),
            high.deviance,
            high.predict(schooled[:9]),
        ],
        """library(gam); a <- gam(wage ~ year + s(age, 5) + education, data = d)
        b <- gam(wage ~ s(year, 4) + s(age, 5) + education, data = d)
        h <- gam(I(wage > 250) ~ year + s(age, df = 5) + education, binomial, e)
        list(tibble::as_tibble(unclass(anova(a, b, test = "F"))),
          as.vector(predict(b, d[1:9, ])), h$deviance, as.vector(predict(h, e[1:9, ])))""",
        d=wage,
        e=schooled,
        tolerance="gam",
    )

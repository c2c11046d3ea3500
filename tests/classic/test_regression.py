"""Linear models, their selection, shrinkage and resampling, against R."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import classic
from tidyval.core.compiling import InstantKernel, Kernel
from tidyval.core.interpreting import interpreted
from tidyval.testing import assert_same_as_r


def values(named):
    return list(named.values())


@pytest.mark.parametrize(
    ("code", "fit"),
    [
        (
            "lm(mpg ~ wt + factor(cyl), d, weights = carb)",
            lambda d: tv.lm("mpg ~ wt + factor(cyl)", d, weights="carb"),
        ),
        ("glm(mpg ~ wt + hp, Gamma, d)", lambda d: tv.glm("mpg ~ wt + hp", tv.Gamma, d)),
        (
            "glm(am ~ drat + qsec, binomial, d, subset = mpg < 33)",
            lambda d: tv.glm("am ~ drat + qsec", "binomial", d, subset=pl.col("mpg") < 33),
        ),
    ],
)
def test_influence_and_standard_errors(cars, code, fit):
    model = fit(cars)
    factors = classic.vif(model)
    assert_same_as_r(
        [
            classic.rstandard(model),
            classic.rstudent(model),
            classic.cooks_distance(model),
            classic.dffits(model),
            classic.dfbetas(model)[:5].to_numpy(),
            classic.vcov(model)[:, 1:].to_numpy(),
            model.predict(cars[:3], type="response", se_fit=True)["se.fit"],
            classic.sigma(model),
            values(factors) if isinstance(factors, dict) else factors[:, 1:].to_numpy(),
        ],
        f"""m <- {code}
        lapply(list(rstandard(m), rstudent(m), cooks.distance(m), dffits(m), dfbetas(m)[1:5, ],
          vcov(m),
          predict(m, d[1:3, ], type = "response", se.fit = TRUE)$se.fit, sigma(m),
          car::vif(m)), unname)""",
        d=cars,
    )


def test_update_goes_back_to_all_the_rows(cars):
    holed = cars.with_columns(hp=pl.when(pl.col("hp") < 200).then("hp"))
    with pytest.warns(tv.TidyvalWarning, match="left out"):
        model = tv.lm("mpg ~ wt * hp + offset(am)", holed, subset=range(3, 32))
    assert_same_as_r(
        tv.update(model, "log(.) ~ . - hp - wt:hp + qsec").coef(),
        "coef(update(lm(mpg ~ wt * hp + offset(am), d, subset = 4:32), "
        "log(.) ~ . - hp - wt:hp + qsec))",
        d=holed,
    )


@pytest.mark.parametrize(
    ("code", "search"),
    [
        ("step(lm(mpg ~ ., d), trace = 0)", lambda d: classic.step(tv.lm("mpg ~ .", d), trace=0)),
        (
            "step(lm(mpg ~ 1, d), ~ (wt + hp + qsec + factor(cyl))^2, trace = 0, k = log(32))",
            lambda d: classic.step(
                tv.lm("mpg ~ 1", d), "~ (wt + hp + qsec + factor(cyl))^2", trace=0, k=np.log(32)
            ),
        ),
        (
            "MASS::stepAIC(glm(carb ~ wt + vs + drat, poisson, d), list(lower = ~ drat, "
            "upper = ~ . + hp + qsec), trace = 0)",
            lambda d: classic.stepAIC(
                tv.glm("carb ~ wt + vs + drat", "poisson", d),
                {"lower": "~ drat", "upper": "~ . + hp + qsec"},
                trace=0,
            ),
        ),
        (
            "step(lm(mpg ~ vs, d, weights = carb), ~ . + wt + am + hp, direction = 'forward', "
            "trace = 0)",
            lambda d: classic.step(
                tv.lm("mpg ~ vs", d, weights="carb"),
                "~ . + wt + am + hp",
                direction="forward",
                trace=0,
            ),
        ),
    ],
)
def test_stepwise_selection(cars, code, search):
    assert_same_as_r(search(cars).coef(), f"coef({code})", d=cars)


def test_the_parts_of_a_path(cars):
    fit = classic.glmnet(cars[:, 1:], cars["mpg"], nlambda=6)
    assert_same_as_r(
        [fit.a0, fit.beta[:, 1:].to_numpy()],
        """f <- glmnet::glmnet(as.matrix(d[-1]), d$mpg, nlambda = 6)
        list(unname(f$a0), unname(as.matrix(f$beta)))""",
        d=cars,
        tolerance="glmnet",
    )


def test_steps_are_printed(cars, capsys):
    classic.step(tv.lm("mpg ~ wt + gear", cars))
    assert "Step:  AIC=73.22\nmpg ~ wt\n" in capsys.readouterr().out


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
def test_best_subsets(hitters, method):
    fit = classic.regsubsets("Salary ~ .", data=hitters, nvmax=19, method=method)
    found = fit.summary()
    assert_same_as_r(
        [
            found.rsq,
            found.rss,
            found.adjr2,
            found.cp,
            found.bic,
            fit.coef(7),
            fit.predict(hitters[:3], 7),
        ],
        f"""f <- leaps::regsubsets(Salary ~ ., d, nvmax = 19, method = "{method}")
        s <- summary(f); b <- coef(f, 7)
        list(s$rsq, s$rss, s$adjr2, s$cp, s$bic, b, c(model.matrix(Salary ~ ., d)[1:3,
          names(b)] %*% b))""",
        d=hitters,
    )


@pytest.mark.filterwarnings("ignore:Corrections are off")
@pytest.mark.parametrize("outcome", ["Salary", "Years", "Hits", "PutOuts", "CRBI"])
def test_sequential_replacement(hitters, outcome):
    def losses(method):
        return classic.regsubsets(f"{outcome} ~ .", hitters, nvmax=19, method=method).summary().rss

    with tv.set_corrections(False):
        as_in_r = losses("seqrep")
    code = f'summary(leaps::regsubsets({outcome} ~ ., d, nvmax = 19, method = "seqrep"))$rss'
    assert_same_as_r(as_in_r, code, d=hitters)
    assert (losses("seqrep") <= as_in_r * (1 + 1e-12)).all()
    assert (losses("seqrep").diff().drop_nulls() < 0).all()


@pytest.mark.parametrize("alpha", [0, 1])
def test_ridge_and_lasso_by_cross_validation(hitters, alpha):
    x, y = tv.model_matrix("Salary ~ .", hitters)[:, 1:], hitters["Salary"]
    tv.set_seed(1)
    train = tv.sample(range(263), 131)
    cv = classic.cv_glmnet(x[train], y[train], alpha=alpha)
    grid = 10 ** np.linspace(10, -2, 100)
    fit = classic.glmnet(x, y, alpha=alpha, lambda_=grid, thresh=1e-12)
    exact = fit.predict(x[:3], s=0, exact=True, x=x, y=y)
    assert_same_as_r(
        [
            cv.lambda_min,
            cv.lambda_1se,
            cv.cvm,
            cv.cvsd,
            cv.nzero,
            cv.predict(x[:3]),
            values(fit.predict(type="coefficients", s=cv.lambda_min)),
            exact,
            tv.runif(1),
        ],
        f"""library(glmnet); x <- model.matrix(Salary ~ ., d)[, -1]; y <- d$Salary
        set.seed(1); train <- sample(263, 131)
        cv <- cv.glmnet(x[train, ], y[train], alpha = {alpha})
        fit <- glmnet(x, y, alpha = {alpha}, lambda = 10^seq(10, -2, length = 100), thresh = 1e-12)
        lapply(list(cv$lambda.min, cv$lambda.1se, cv$cvm, cv$cvsd, cv$nzero, predict(cv, x[1:3, ]),
          coef(fit, s = cv$lambda.min), predict(fit, x[1:3, ], s = 0, exact = TRUE, x = x, y = y),
          runif(1)), as.numeric)""",
        d=hitters,
        tolerance="glmnet",
    )


@pytest.mark.parametrize(
    ("family", "outcome", "measure"),
    [
        ("binomial", "League", "deviance"),
        ("binomial", "League", "class"),
        ("binomial", "League", "auc"),
        ("binomial", "League", "mse"),
        ("poisson", "Errors", "deviance"),
        ("multinomial", "third", "deviance"),
        ("gaussian", "Errors", "mae"),
    ],
)
def test_each_measure_of_cv_glmnet(hitters, family, outcome, measure):
    data = hitters.with_columns(third=pl.col("Errors") // 8 % 3)
    x = data.select("Hits", "HmRun", "Walks", "Assists")
    tv.set_seed(2)
    cv = classic.cv_glmnet(
        x, data[outcome], data["Years"], family=family, type_measure=measure, nlambda=12, nfolds=5
    )
    assert_same_as_r(
        [
            cv.cvm,
            cv.cvsd,
            cv.lambda_min,
            cv.lambda_1se,
            cv.predict(x[:2], "lambda.min", "response").to_numpy().ravel("F"),
        ],
        f"""x <- as.matrix(x); set.seed(2)
        cv <- glmnet::cv.glmnet(x, d${outcome}, d$Years, family = "{family}",
          type.measure = "{measure}", nlambda = 12, nfolds = 5)
        list(cv$cvm, cv$cvsd, cv$lambda.min, cv$lambda.1se, c(predict(cv, x[1:2, ],
          "lambda.min", type = "response")))""",
        d=data,
        x=x,
        tolerance="glmnet",
    )


@pytest.mark.parametrize("name", ["pcr", "plsr"])
def test_regression_on_components(hitters, name):
    tv.set_seed(2)
    fit = getattr(classic, name)(
        "Salary ~ .", data=hitters, subset=range(200), scale=True, validation="CV"
    )
    assert_same_as_r(
        [
            classic.RMSEP(fit)[:, 1:].to_numpy().T,
            classic.MSEP(fit, newdata=hitters[200:])["test"],
            classic.R2(fit)["CV"],
            values(classic.explvar(fit)),
            fit.predict(hitters[-3:], ncomp=7),
            values(fit.coef(3, intercept=True)),
            tv.runif(1),
        ],
        f"""set.seed(2); f <- pls::{name}(Salary ~ ., data = d, subset = 1:200, scale = TRUE,
          validation = "CV")
        list(unname(pls::RMSEP(f)$val[, 1, ]), c(pls::MSEP(f, newdata = d[201:263, ])$val),
          c(pls::R2(f)$val),
          unname(c(pls::explvar(f))), c(predict(f, d[261:263, ], ncomp = 7)), c(coef(f, 3,
          intercept = TRUE)), runif(1))""",
        d=hitters,
    )


@pytest.mark.parametrize(
    ("formula", "family", "folds"),
    [
        ("mpg ~ poly(horsepower, 2)", "gaussian", 392),
        ("mpg ~ poly(horsepower, 3)", "gaussian", 10),
        ("mpg ~ ns(horsepower, df = 4)", "gaussian", 5),
        ("I(origin == 1) ~ mpg", "binomial", 7),
    ],
)
def test_cv_glm(auto, formula, family, folds):
    tv.set_seed(17)
    assert_same_as_r(
        [*classic.cv_glm(auto, tv.glm(formula, family, auto), K=folds).delta, *tv.runif(1)],
        f"""library(splines); set.seed(17)
        c(boot::cv.glm(d, glm({formula}, {family}, d), K = {folds})$delta, runif(1))""",
        d=auto,
    )


def test_the_bootstrap_and_its_intervals(cars):
    tv.set_seed(1)
    found = classic.boot(cars, lambda d, rows: tv.lm("mpg ~ hp", d, subset=rows).coef(), 300)
    bounds = classic.boot_ci(found, 0.8, index=1)
    assert_same_as_r(
        [found.tidy(), found.t[:3], bounds.normal, bounds.basic, bounds.percent, bounds.bca],
        """set.seed(1); b <- boot::boot(d, function(d, i) coef(lm(mpg ~ hp, d, subset = i)), 300)
        ci <- boot::boot.ci(b, 0.8, c("norm", "basic", "perc", "bca"), index = 2)
        list(broom::tidy(b), b$t[1:3, ], ci$normal[2:3], ci$basic[4:5], ci$percent[4:5],
          ci$bca[4:5])""",
        d=cars,
    )


def test_backward_selection_is_the_same_in_the_interpreter(cars, monkeypatch):
    monkeypatch.setattr(InstantKernel, "__call__", Kernel.__call__)
    expected = classic.regsubsets("mpg ~ .", cars, method="backward").tidy()
    monkeypatch.setattr(InstantKernel, "__call__", lambda f, *args: interpreted(f, args, 60, 10**7))
    assert classic.regsubsets("mpg ~ .", cars, method="backward").tidy().equals(expected)

"""Several subsets of a size, the standard errors of loess, and folds of classes for gbm."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import classic as c
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize("method", ["exhaustive", "forward", "backward"])
@pytest.mark.parametrize(("nbest", "nvmax"), [(2, 10), (4, 5), (30, 3)])
def test_several_subsets_of_each_size(cars, method, nbest, nvmax):
    fit = c.regsubsets("mpg ~ .", cars, nbest=nbest, nvmax=nvmax, method=method)
    found = fit.summary()
    assert_same_as_r(
        [found.rss, found.bic, found.cp, found.which.to_numpy() * 1, fit.coef(5)],
        f"""library(leaps)
        m <- regsubsets(mpg ~ ., d, nbest = {nbest}, nvmax = {nvmax}, method = "{method}")
        s <- summary(m); list(s$rss, s$bic, s$cp, unname(s$which + 0), as.list(coef(m, 5)))""",
        d=cars,
    )


@pytest.mark.parametrize(
    ("terms", "options"),
    [
        ("lstat", {}),
        ("lstat", {"span": 0.2, "degree": 1}),
        ("lstat + rm", {"span": 0.5}),
        ("lstat + rm + dis", {"degree": 1, "surface": "direct"}),
        ("lstat + rm + dis + age", {"span": 1.5}),
    ],
)
def test_the_standard_errors_of_loess(boston, terms, options):
    data = boston[:120].select("medv", "lstat", "rm", "dis", "age", w=np.arange(120) % 3 + 1.0)
    new = pl.concat([data[:4], data[:1].with_columns(lstat=99.0)])
    fit = c.loess(f"medv ~ {terms}", data, "w", **options)
    made = fit.predict(new, se=True)
    settings = "".join(f", {name} = {value!r}" for name, value in options.items())
    assert_same_as_r(
        [made.fit, made.se_fit, [made.residual_scale, made.df, fit.enp, fit.trace_hat]],
        f"""m <- loess(medv ~ {terms}, d, w{settings}); p <- predict(m, new, se = TRUE)
        list(unname(p$fit), unname(p$se.fit), c(p$residual.scale, p$df, m$enp, m$trace.hat))""",
        d=data,
        new=new,
    )


def test_folds_of_classes_in_boosting(iris):
    tv.set_seed(1)
    data = iris[np.arange(150) * 7 % 150]
    fit = c.gbm("Species ~ .", "multinomial", data, n_trees=8, cv_folds=3, n_cores=1)
    assert_same_as_r(
        [fit.cv_error, fit.train_error],
        """library(gbm); set.seed(1)
        m <- suppressWarnings(gbm(Species ~ ., "multinomial", d, n.trees = 8, cv.folds = 3,
                                  n.cores = 1))
        list(m$cv.error, m$train.error)""",
        d=data,
    )


def test_what_cannot_be_done_is_explained(cars, iris):
    with pytest.raises(tv.ArgumentError, match="Leave `nbest` out"):
        c.regsubsets("mpg ~ .", cars, nbest=2, method="seqrep")
    with pytest.raises(tv.ArgumentError, match="family='gaussian'"):
        c.loess("mpg ~ wt", cars, family="symmetric").predict(se=True)
    with pytest.raises(tv.DataError, match="Use fewer folds"):
        c.gbm("Species ~ .", data=iris[:102], cv_folds=3)


def test_kernlabs_linear_kernel(iris):
    assert_same_as_r(
        c.ksvm("Species ~ .", iris, kernel="vanilladot").predict(iris).cast(pl.String),
        """m <- kernlab::ksvm(Species ~ ., d, kernel = "vanilladot", kpar = list())
        as.character(kernlab::predict(m, d))""",
        d=iris,
    )


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_each_row_is_predicted_from_the_others(iris, method):
    fit = getattr(c, method)("Species ~ .", iris[20:], CV=True)
    code = f"m <- MASS::{method}(Species ~ ., d, CV = TRUE); list(m$class, unname(m$posterior))"
    assert_same_as_r([fit.class_, fit.posterior.to_numpy()], code, d=iris[20:])


@pytest.mark.parametrize("formula", ["Species ~ .", "Petal.Width ~ Petal.Length + Sepal.Width"])
def test_support_vectors_and_their_weights(iris, formula):
    data = iris[np.arange(0, 150, 3) * 7 % 150]
    fit = c.svm(formula, data, tolerance=1e-8)
    code = f"m <- e1071::svm({formula}, d, tolerance = 1e-8); list(unname(m$SV), unname(m$coefs))"
    assert_same_as_r([fit.SV.to_numpy(), fit.coefs], code, tolerance="svm", d=data)


@pytest.mark.parametrize("score", ["mpg", "wt"])
def test_the_points_of_a_curve(cars, score):
    curve, cuts = c.roc(cars["am"], cars[score]), [0, *cars[score][:4], 3.3]
    wanted = ["threshold", "accuracy", "ppv", "tn", "1-specificity", "youden"]
    assert_same_as_r(
        [
            curve.coords(cuts, ret=wanted),
            curve.coords("best", ret=wanted, best_method="closest.topleft"),
        ],
        f"""library(pROC); m <- roc(d$am, d${score}, quiet = TRUE)
        list(coords(m, cuts, ret = wanted),
             coords(m, "best", ret = wanted, best.method = "closest.topleft"))""",
        d=cars,
        cuts=np.array(cuts),
        wanted=np.array(wanted),
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.classic.boosting("Species ~ .", tv.data("iris").head(0)), "no rows"),
        (lambda: tv.classic.pam(tv.data("mtcars") * 1e200, 2), "too large"),
        (lambda: tv.specify(tv.data("mtcars"), response=["mpg"]), "`response`"),
    ],
)
def test_unusable_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()


def test_a_tree_with_fewer_leaves_than_asked_for_stays_whole(iris):
    with pytest.warns(tv.TidyvalWarning, match="only 6 leaves"):
        pruned = c.tree("Species ~ .", iris).prune_tree(best=9)
    code = "summary(tree::prune.tree(tree::tree(Species ~ ., iris), best = 9))$size"
    assert_same_as_r(pruned.summary().size, code)


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp + qsec", "factor(am) ~ wt + hp + qsec"])
def test_the_sigmoid_kernel(cars, formula):
    fit = c.svm(formula, cars, kernel="sigmoid", gamma=0.1, coef0=-0.5, tolerance=1e-9)
    assert_same_as_r(
        [fit.index + 1, fit.rho.round(4), fit.predict(cars).to_physical().round(4)],
        f"""m <- e1071::svm({formula}, d, kernel = "sigmoid", gamma = 0.1, coef0 = -0.5,
          tolerance = 1e-9)
        p <- predict(m, d)
        list(m$index, round(m$rho, 4), round(as.numeric(p), 4) - is.factor(p))""",
        d=cars,
    )


@pytest.mark.parametrize("formula", ["factor(chas) ~ .", "factor(rad) ~ lstat + rm", "medv ~ ."])
@pytest.mark.parametrize("depth", [3, 6])
def test_a_negative_cp_keeps_the_splits_that_gain_nothing(boston, formula, depth):
    tv.set_seed(1)
    fit = c.rpart(formula, boston, cp=-1, maxdepth=depth)
    made = fit.predict(boston)
    assert_same_as_r(
        [made.to_numpy().ravel("F"), *fit.cptable.select("CP", "nsplit", "rel error", "xerror")],
        f"""set.seed(1); m <- rpart::rpart({formula}, d, cp = -1, maxdepth = {depth})
        c(list(unname(c(predict(m, d)))), unname(as.list(as.data.frame(m$cptable)[1:4])))""",
        d=boston,
    )


def test_equal_importances_of_a_tree_come_by_name(cars):
    data = cars.select("mpg", z="wt", B="wt", a="wt", hp="hp")
    assert_same_as_r(
        list(c.rpart("mpg ~ .", data).variable_importance),
        "names(rpart::rpart(mpg ~ ., d)$variable.importance)",
        d=data,
    )

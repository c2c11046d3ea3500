"""What holds for every object: it prints, pickles, plots, and refuses bad input."""

import pickle

import polars as pl
import pytest

import tidyval as tv
from tests.classic.fits import FITS, OTHERS
from tidyval import classic as c


@pytest.mark.parametrize("name", FITS)
def test_a_stored_fit_prints_and_predicts_the_same(cars, name, tmp_path):
    fit = FITS[name](cars)
    tv.save(fit, tmp_path / "fit.tv")
    for stored in pickle.loads(pickle.dumps(fit)), tv.load(tmp_path / "fit.tv"):
        assert repr(stored) == repr(fit)
        assert repr(stored.predict(cars)) == repr(fit.predict(cars))


def test_every_plot_is_drawn(cars):
    names = ("glmnet", "cv_glmnet", "tree", "regsubsets", "roc", "step")
    plots = [c.plot((FITS | OTHERS)[name](cars)) for name in names]
    plots += [c.biplot(FITS["prcomp"](cars)), c.plotcp(FITS["rpart"](cars))]
    plots += [c.varImpPlot(FITS["randomForest"](cars)), c.validationplot(FITS["plsr"](cars))]
    for plot in plots:
        assert plot.draw().axes


def test_what_the_models_predict_is_drawn(cars, iris):
    additive = c.gam("mpg ~ s(wt, 3) + lo(hp, disp) + factor(am)", data=cars)
    machine = c.svm("Species ~ .", iris)
    plots = [
        c.plot(additive, se=True),
        c.plot(machine, iris, "Petal.Width ~ Petal.Length", 20, {"Sepal.Width": 3}),
        c.plot(FITS["gbm"](cars), i="wt"),
        c.plot(c.lda("am ~ wt", cars)),
        c.plot(OTHERS["prediction"](cars).performance("prec", "rec")),
    ]
    assert [len(plot.draw().axes) for plot in plots] == [3, 1, 1, 2, 1]
    assert (plots[1].labels.x, plots[1].labels.y) == ("Petal.Length", "Petal.Width")
    assert c.plot_Gam(tv.lm("mpg ~ ns(wt, 3) + hp", cars), terms="hp").labels.x == "hp"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: c.glmnet(d.cast({"am": pl.String}), d["mpg"]), "'am' is not"),
        (lambda d: c.lda("am ~ wt", d, subset=[-1, 2]), "from 0 to 31"),
        (lambda d: c.knn(d, d[:, :3], d["am"]), "lacks the columns"),
        (lambda d: c.gbm("mpg ~ wt", data=d), "n_minobsinnode"),
        (lambda d: c.rpart("mpg ~ wt", d, cp_=1), "must be one of"),
        (lambda d: c.prcomp(d.with_columns(am=0.1), scale=True), "'am' is constant"),
        (lambda d: c.cv_glm(d[::-1], tv.glm("mpg ~ wt", data=d)), "rows of the fit"),
        (lambda d: c.t_test("mpg ~ cyl", d), "two groups"),
        (lambda d: c.cv_glm(d, tv.glm("mpg ~ wt", data=d), "mse"), "`cost`"),
        (lambda d: c.gam("mpg ~ lo(wt, span = 0.05)", data=d), "Raise `span`"),
        (lambda d: c.gam("mpg ~ s(wt, k = 3)", data=d), "only 'df'"),
        (lambda d: c.gam("mpg ~ s(wt) * am", data=d), "no interaction"),
        (lambda d: c.gam("mpg ~ s(wt) + lo(wt)", data=d), "smoothed already"),
        (lambda d: c.gam("mpg ~ s(wt)", data=d).predict(d, se=True), "Leave `newdata` out"),
        (lambda d: c.svm("mpg ~ wt", d, probability=True), "for classes"),
        (lambda d: c.svm("factor(am) ~ wt", d).predict(d, probability=True), "probability=True"),
        (lambda d: c.tree("factor(cyl) ~ factor(qsec)", d), "Pool the rare ones"),
        (lambda d: c.prediction(d["wt"], d["cyl"]), "two classes"),
        (lambda d: c.aov("mpg ~ wt + factor(am)", d).TukeyHSD(), "`which`"),
        (lambda d: c.randomForest("mpg ~ .", d.with_columns(pl.col("wt").shift())), "na.omit"),
        (lambda d: c.loess("mpg ~ wt", d.with_columns(pl.col("wt") * 1e200)), "'wt' are too large"),
        (lambda d: c.loess("mpg ~ wt", d, surface="direct").predict(d * 1e200), "too large"),
        (lambda d: c.gam("mpg ~ lo(wt)", data=d.with_columns(pl.col("wt") * 1e200)), "too large"),
        (lambda d: c.boot(d, lambda d, rows: d["none"], 5), "whole data, with ColumnNotFound"),
        (lambda d: c.boot(d, lambda d: 1, 5), "`statistic` failed"),
        (lambda d: c.boot(d, lambda d, rows: 1 / (len({*rows}) // 32), 5), "resample 1 of 5"),
        (lambda d: c.boot(d, lambda d, rows: tv.lm("mpg ~ none", d), 5), "boot..'s `statistic`"),
    ],
)
def test_bad_input_is_named(cars, call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(cars)

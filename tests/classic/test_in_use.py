"""What holds for every object: it prints, pickles, plots, is proven, and refuses bad input."""

import pickle

import polars as pl
import pytest

import tidyval as tv
from tidyval import classic as c
from tidyval.testing import assert_r_parity

FITS = {
    "lda": lambda d: c.lda("cyl ~ wt + hp", data=d),
    "qda": lambda d: c.qda("am ~ wt + hp", data=d, subset=range(30)),
    "naiveBayes": lambda d: c.naiveBayes("am ~ wt + hp", data=d),
    "multinom": lambda d: c.multinom("cyl ~ qsec", d),
    "nnet": lambda d: c.nnet("mpg ~ wt", data=d, size=2, linout=True, maxit=9),
    "svm": lambda d: c.svm("mpg ~ wt + hp", data=d),
    "plsr": lambda d: c.plsr("mpg ~ .", data=d, validation="CV", scale=True),
    "rpart": lambda d: c.rpart("mpg ~ wt + hp", d, minsplit=12),
    "tree": lambda d: c.tree("mpg ~ wt + qsec", d),
    "randomForest": lambda d: c.randomForest("mpg ~ .", data=d, ntree=30),
    "ranger": lambda d: c.ranger("mpg ~ .", d, num_trees=30),
    "gbm": lambda d: c.gbm("mpg ~ .", "gaussian", d, n_trees=9, n_minobsinnode=3),
    "loess": lambda d: c.loess("mpg ~ wt", d),
    "gam": lambda d: c.gam("mpg ~ s(wt, 3) + am", data=d),
    "prcomp": lambda d: c.prcomp(d, scale=True),
    "glmnet": lambda d: c.glmnet(d[:, 1:], d["mpg"]),
    "cv_glmnet": lambda d: c.cv_glmnet(d[:, 1:], d["mpg"], nfolds=4),
}
OTHERS = {
    "regsubsets": lambda d: c.regsubsets("mpg ~ .", data=d),
    "smooth_spline": lambda d: c.smooth_spline(d["wt"], d["mpg"], df=4),
    "kmeans": lambda d: c.kmeans(d, 3, nstart=2),
    "hclust": lambda d: c.hclust(c.dist(d), "average"),
    "t_test": lambda d: c.t_test("mpg ~ am", data=d),
    "roc": lambda d: c.roc(d["am"], d["mpg"]),
    "step": lambda d: c.step(tv.lm("mpg ~ .", d), trace=0),
    "aov": lambda d: c.aov("mpg ~ factor(cyl)", d),
}


@pytest.mark.parametrize("name", FITS)
def test_a_stored_fit_prints_and_predicts_the_same(cars, name, tmp_path):
    fit = FITS[name](cars)
    tv.save(fit, tmp_path / "fit.tv")
    for stored in pickle.loads(pickle.dumps(fit)), tv.load(tmp_path / "fit.tv"):
        assert repr(stored) == repr(fit)
        assert repr(stored.predict(cars)) == repr(fit.predict(cars))


@pytest.mark.parametrize("name", FITS | OTHERS)
def test_cross_check_proves_it(cars, name):
    fit = (FITS | OTHERS)[name](cars)
    assert repr(fit)
    assert_r_parity(fit)


def test_every_plot_is_drawn(cars):
    names = ("glmnet", "cv_glmnet", "tree", "regsubsets", "roc", "step")
    plots = [c.plot((FITS | OTHERS)[name](cars)) for name in names]
    plots += [c.biplot(FITS["prcomp"](cars)), c.plotcp(FITS["rpart"](cars))]
    plots += [c.varImpPlot(FITS["randomForest"](cars)), c.validationplot(FITS["plsr"](cars))]
    for plot in plots:
        assert plot.draw().axes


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
        (lambda d: c.randomForest("mpg ~ .", d.with_columns(pl.col("wt").shift())), "na.omit"),
    ],
)
def test_bad_input_is_named(cars, call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(cars)

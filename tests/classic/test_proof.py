"""`cross_check` proves what each function returns, and catches a fault planted in it."""

from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.classic.fits import FITS, OTHERS
from tests.r.check.mutations import IN_CODE
from tidyval import classic as c
from tidyval.classic.resampling import Boot
from tidyval.core.errors import collect_warnings
from tidyval.core.row_data import is_named_tuple
from tidyval.r.check.judge import compare_with_r
from tidyval.testing.assertions import _ask
from tidyval.verbs.record import record_of, with_record

IRIS = tv.data("iris")[::2]
X, Y = IRIS[:, :4], IRIS["Species"]


def line(d):
    return tv.lm("mpg ~ wt + factor(cyl)", d)


def svm(**options):
    return c.svm("Species ~ .", IRIS, **options)


def mean_mpg(d):
    return c.boot(d[:9], lambda rows, at: rows["mpg"][at].mean(), 60)


RESULTS = {
    "lda predict": lambda d: c.lda(X, Y).predict(X),
    "naiveBayes predict": lambda d: c.naiveBayes("Species ~ .", IRIS).predict(IRIS, "raw"),
    "multinom coef": lambda d: FITS["multinom"](d).coef(),
    "multinom summary": lambda d: FITS["multinom"](d).summary(),
    "svm of classes": lambda d: svm(tolerance=1e-6),
    "svm predict": lambda d: svm(probability=True, tolerance=1e-6).predict(IRIS, probability=True),
    "tune": lambda d: c.tune(
        c.svm, "Species ~ .", IRIS, ranges={"cost": [0.1, 1]}, tunecontrol=c.tune_control(cross=3)
    ),
    "knn": lambda d: c.knn(X[1::2], X[::2], Y[1::2], 5, prob=True),
    "knn_cv": lambda d: c.knn_cv(X, Y, 3, prob=True),
    "MSEP": lambda d: c.MSEP(FITS["plsr"](d)),
    "RMSEP": lambda d: c.RMSEP(c.pcr("mpg ~ .", data=d)),
    "R2": lambda d: c.R2(FITS["plsr"](d)),
    "prune": lambda d: c.rpart("mpg ~ .", d, control=c.rpart_control(minsplit=5)).prune(0.05),
    "prune_tree": lambda d: c.tree("mpg ~ .", d, control=c.tree_control(minsize=4)).prune_tree(
        best=3
    ),
    "prune_misclass": lambda d: c.tree("Species ~ .", IRIS).prune_misclass(),
    "cv_tree": lambda d: c.tree("Species ~ .", IRIS).cv_tree(FUN=c.prune_misclass, K=3),
    "tree summary": lambda d: c.tree("Species ~ .", IRIS).summary(),
    "C5_0": lambda d: c.C5_0("Species ~ .", IRIS, trials=3, control=c.C5_0Control(minCases=3)),
    "earth": lambda d: c.earth("mpg ~ .", d),
    "nls summary": lambda d: OTHERS["nls"](d).summary(),
    "importance": lambda d: FITS["randomForest"](d).importance(),
    "ranger predict": lambda d: FITS["ranger"](d).predict(data=d),
    "gbm of classes": lambda d: c.gbm("Species ~ .", "multinomial", IRIS, n_trees=5),
    "gbm summary": lambda d: FITS["gbm"](d).summary(),
    "gam summary": lambda d: c.gam("mpg ~ lo(wt) + am", data=d).summary(),
    "gam anova": lambda d: FITS["gam"](d).anova(),
    "gam terms": lambda d: FITS["gam"](d).predict(type="terms", se_fit=True),
    "smooth_spline predict": lambda d: c.smooth_spline(d["wt"], d["mpg"], spar=1).predict([2, 3]),
    "regsubsets summary": lambda d: OTHERS["regsubsets"](d).summary(),
    "regsubsets tidy": lambda d: OTHERS["regsubsets"](d).tidy(),
    "glmnet coef": lambda d: FITS["glmnet"](d).coef(s=[1, 2]),
    "glmnet predict": lambda d: FITS["glmnet"](d).predict(d[:, 1:], s=[1, 2]),
    "glmnet tidy": lambda d: FITS["glmnet"](d).tidy(),
    "cv_glmnet tidy": lambda d: FITS["cv_glmnet"](d).tidy(),
    "cv_glmnet glance": lambda d: FITS["cv_glmnet"](d).glance(),
    "stepAIC": lambda d: c.stepAIC(tv.lm("mpg ~ .", d), trace=0),
    "cv_glm": lambda d: c.cv_glm(d, tv.glm("mpg ~ wt", data=d), K=4),
    "dist": lambda d: c.dist(d),
    "as_dist": lambda d: c.as_dist(np.asarray(c.dist(d[:5]))),
    "prcomp predict": lambda d: FITS["prcomp"](d).predict(d),
    "prcomp summary": lambda d: FITS["prcomp"](d).summary(),
    "cor_test": lambda d: c.cor_test(d["wt"], d["mpg"]),
    "chisq_test": lambda d: c.chisq_test(d["am"], d["vs"]),
    "aov summary": lambda d: OTHERS["aov"](d).summary(),
    "TukeyHSD": lambda d: c.aov("mpg ~ factor(am) + factor(cyl)", d).TukeyHSD("factor(cyl)"),
    "coords": lambda d: OTHERS["roc"](d).coords(),
    "performance": lambda d: c.prediction(d["mpg"], d["am"]).performance("tpr", "fpr"),
    "dfbetas": lambda d: c.dfbetas(line(d)),
    "vcov": lambda d: c.vcov(line(d)),
    "vif": lambda d: c.vif(line(d)),
}
PLAIN = {
    "polr summary": lambda d: FITS["polr"](d).summary(),
    "wilcox_test": lambda d: c.wilcox_test("mpg ~ am", data=d, exact=False),
    "kruskal_test": lambda d: c.kruskal_test("mpg ~ cyl", data=d),
    "bartlett_test": lambda d: c.bartlett_test(d["mpg"], d["cyl"]),
    "var_test": lambda d: c.var_test(d["mpg"], d["wt"]),
    "shapiro_test": lambda d: c.shapiro_test(d["mpg"]),
    "ks_test": lambda d: c.ks_test(d["qsec"], "pnorm", mean=18, sd=2),
    "binom_test": lambda d: c.binom_test(3, 12),
    "poisson_test": lambda d: c.poisson_test([9, 4], [2, 3]),
    "prop_test": lambda d: c.prop_test([15, 25], [50, 60]),
    "fisher_test": lambda d: c.fisher_test(d["am"], d["vs"], or_=2),
    "pam": lambda d: c.pam(d, 3),
    "silhouette": lambda d: c.silhouette(d["cyl"], c.dist(d)),
    "princomp": lambda d: c.princomp(d, cor=True),
    "loadings": lambda d: c.loadings(c.princomp(d)),
    "cmdscale": lambda d: c.cmdscale(c.dist(d)),
    "hatvalues": lambda d: c.hatvalues(line(d)),
    "lda left out": lambda d: c.lda(X, Y, CV=True),
    "gam coef": lambda d: FITS["gam"](d).coef(),
    "gam fitted": lambda d: FITS["gam"](d).fitted(),
    "gbm predict": lambda d: FITS["gbm"](d).predict(d, n_trees=5),
    "gbm_perf": lambda d: c.gbm(
        "Petal.Width ~ .", "gaussian", IRIS, cv_folds=3, n_cores=1
    ).gbm_perf(),
    "cutree": lambda d: OTHERS["hclust"](d).cutree(3),
    "explvar": lambda d: FITS["pcr"](d).explvar(),
    "pcr coef": lambda d: FITS["pcr"](d).coef(2),
    "pcr predict": lambda d: FITS["pcr"](d).predict(d, ncomp=2),
    "auc": lambda d: c.auc(d["am"], d["mpg"]),
    "ci_auc": lambda d: OTHERS["roc"](d).ci_auc(),
    "ranger importance": lambda d: c.importance(c.ranger("mpg ~ .", d, 9, importance="impurity")),
    "randomForest predict": lambda d: FITS["randomForest"](d).predict(d),
    "rstandard": lambda d: c.rstandard(line(d)),
    "rstudent": lambda d: c.rstudent(line(d)),
    "cooks_distance": lambda d: c.cooks_distance(line(d)),
    "dffits": lambda d: c.dffits(line(d)),
    "sigma": lambda d: c.sigma(line(d)),
    "vif of numbers": lambda d: c.vif(tv.lm("mpg ~ wt + hp", d)),
    "loess predict": lambda d: FITS["loess"](d).predict(d),
    "loess errors": lambda d: FITS["loess"](d).predict(d, se=True),
    "knn classes": lambda d: c.knn(X[1::2], X[::2], Y[1::2], 5),
    "multinom classes": lambda d: FITS["multinom"](d).predict(d),
    "svm classes": lambda d: svm().predict(IRIS),
    "rpart classes": lambda d: c.rpart("Species ~ .", IRIS).predict(IRIS, type="class"),
    "regsubsets coef": lambda d: OTHERS["regsubsets"](d).coef(3),
    "regsubsets coefs": lambda d: OTHERS["regsubsets"](d).coef([1, 4]),
    "glmnet multinomial coef": lambda d: c.glmnet(X, Y, "multinomial", nlambda=5).coef(s=0.1),
    "mvrnorm": lambda d: c.mvrnorm(5, [0, 1], np.array([[2.0, 1], [1, 2]])),
    "boot": lambda d: mean_mpg(d),
    "boot_ci": lambda d: mean_mpg(d).boot_ci(0.8),
    "boot tidy": lambda d: mean_mpg(d).tidy(),
}
CASES = FITS | OTHERS | RESULTS | PLAIN
HOLD_RESULTS = tuple(
    f"tidyval.{name}"
    for name in ("classic", "numerics", "parsnip.engines", "parsnip.stats", "parsnip.training")
)


def moved(value):
    """With every number that is not a count changed by a twentieth."""
    if isinstance(value, pl.DataFrame):
        return value.with_columns(map(moved, value))
    if isinstance(value, Boot):
        return replace(value, rows=value.rows[::-1])
    is_array = isinstance(value, np.ndarray) and value.dtype == np.float64
    if (
        is_array
        or isinstance(value, float)
        or (isinstance(value, pl.Series) and value.dtype.is_float())
    ):
        return value * 1.05
    if is_named_tuple(value):
        return value._make(map(moved, value))
    if isinstance(value, dict):
        return {name: moved(part) for name, part in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(moved, value))
    if type(value).__module__.startswith(HOLD_RESULTS):
        value = copy(value)
        vars(value).update(
            {key: moved(part) for key, part in vars(value).items() if key != "_call"}
        )
    return value


def spoilt(result):
    if isinstance(result, pl.Series) and not result.dtype.is_float():
        return result.reverse()
    return result + 1 if isinstance(result, int) else moved(result)


@pytest.fixture(autouse=True)
def _quiet():
    tv.set_seed(1)
    with collect_warnings():
        yield


@pytest.mark.parametrize("name", CASES)
def test_it_is_proven_and_a_spoilt_copy_is_not(cars, name):
    result = CASES[name](cars)
    report = compare_with_r(result, _ask)
    assert report.ok, report
    # What rpart's tree works out on demand is kept, and so spoilt too.
    getattr(result, "cptable", None)
    assert not compare_with_r(with_record(spoilt(result), record_of(result)), _ask).ok


def test_a_plain_result_that_was_changed_or_is_long_past_has_no_record(cars):
    shares, first = FITS["pcr"](cars).explvar(), c.sigma(line(cars))
    assert type(shares) is dict and type(first) is float
    shares["Comp 1"] = 1.0
    assert record_of(shares) is None and record_of(first) is not None
    later = [c.sigma(line(cars)) for _ in range(16)]
    assert record_of(first) is None and record_of(later[0]) is not None
    errors = c.rstandard(line(cars))
    errors[0] = 0
    assert record_of(errors) is None


@pytest.mark.parametrize(
    "name", sorted(FITS.keys() - {"glmnet", "cv_glmnet", "gam", "prcomp", "gbm", "ksvm"})
)
def test_a_fault_in_predicting_is_caught(cars, name, monkeypatch):
    fit = FITS[name](cars)
    IN_CODE["shuffled"](monkeypatch, None)
    assert not compare_with_r(fit, _ask).ok

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_r_parity, assert_same_as_r


@pytest.fixture(scope="module")
def messy(rows):
    return rows.head(24).select(
        "a",
        "group",
        skewed=pl.col("b").exp(),
        square=(pl.col("c") + 4).sqrt(),
        gappy=pl.when(pl.col("c") < 1).then("y"),
        twin=pl.col("a") + pl.col("c") / 9,
    )


@pytest.mark.parametrize(
    ("methods", "options"),
    [
        (["scale", "center"], {}),
        (["BoxCox", "medianImpute", "scale"], {}),
        (["YeoJohnson", "corr"], {"cutoff": 0.8}),
        ("range", {"rangeBounds": [-1, 2]}),
        (["pca", "medianImpute"], {"thresh": 0.8}),
        (["medianImpute", "spatialSign"], {}),
    ],
)
def test_methods_are_carets(messy, methods, options):
    report = assert_r_parity(caret.preProcess(messy, methods, **options))
    assert {finding.verdict for finding in report.findings} <= {"equal", "close", "tie"}


def test_filters_and_columns_that_pass_through(messy):
    data = messy.with_columns(flat=1.0, rare=pl.int_range(24) // 23)
    learned = caret.preProcess(data, ["zv", "nzv", "center"])
    assert_r_parity(learned.predict(data.with_columns(extra=2.0)))
    assert learned.method["remove"] == ["flat", "rare"]
    assert learned.predict(messy.drop("group")).columns == messy.drop("group").columns
    assert "removed (2)" in repr(learned)


def test_a_constant_column_is_not_rescaled(messy):
    with pytest.warns(tv.TidyvalWarning, match="constant 'flat'"):
        assert_r_parity(caret.preProcess(messy.with_columns(flat=2.0), "range"))


def test_imputation_from_other_columns(messy):
    numbers = messy.drop("group")
    code = """
    x <- scale(as.matrix(data)); whole <- x[complete.cases(x), ]; at <- colnames(x) == "gappy"
    for (i in which(is.na(x[, at])))
      x[i, at] <- mean(whole[order(colSums((t(whole[, !at]) - x[i, !at])^2))[1:3], at])
    x[, at]
    """
    filled = caret.preProcess(numbers, "knnImpute", k=3).predict(numbers)
    assert_same_as_r(filled["gappy"], code, data=numbers)
    tv.set_seed(1)
    assert_same_as_r(
        [caret.preProcess(numbers, "bagImpute").predict(numbers)["gappy"], tv.runif(1)],
        """set.seed(1); data <- as.data.frame(data)
        list(predict(caret::preProcess(data, "bagImpute"), data)$gappy, runif(1))""",
        data=numbers,
    )


@pytest.mark.parametrize("options", [{}, {"fullRank": True, "sep": "_"}, {"levelsOnly": True}])
def test_dummy_columns(rows, options):
    assert_r_parity(caret.dummyVars("y ~ group * a + two", rows.head(12), **options))


def test_column_filters(rows):
    cars = tv.data("mtcars").select(pl.selectors.numeric())
    odd = rows.select("a", "b", c=pl.col("a") - pl.col("b"), d=0.0, e=pl.int_range(72) // 70)
    combos = caret.findLinearCombos(odd.drop("d"))
    ours = [
        caret.findCorrelation(cars.corr(), 0.7),
        caret.findCorrelation(cars.corr(), 0.7, exact=False, names=True),
        caret.nearZeroVar(odd),
        caret.nearZeroVar(odd, saveMetrics=True).drop("Variable"),
        [*combos["linearCombos"][0], *combos["remove"]],
    ]
    code = """library(caret); m <- cor(cars)
    list(findCorrelation(m, 0.7) - 1, findCorrelation(m, 0.7, names = TRUE, exact = FALSE),
         nearZeroVar(odd) - 1, nearZeroVar(odd, saveMetrics = TRUE),
         unname(unlist(findLinearCombos(odd[-4]))) - 1)"""
    assert_same_as_r(ours, code, cars=cars, odd=odd)


@pytest.mark.parametrize("sample", [caret.downSample, caret.upSample])
def test_balanced_samples(rows, sample):
    assert_r_parity(sample(rows.head(20).select("a"), rows["three"].head(20), yname="kind"))


def test_simulated_classes():
    assert_r_parity(caret.twoClassSim(12, 1, 3, 1, 3, corrValue=0.6, mislabel=0.3))
    assert_r_parity(caret.twoClassSim(12))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: caret.preProcess(d, "ica"), "'center'"),
        (lambda d: caret.preProcess(d, ["range", "center"]), "both"),
        (lambda d: caret.preProcess(d.select("group")), "no numeric"),
        (lambda d: caret.preProcess(d).predict(d.drop("a")), "'a'"),
        (lambda d: caret.preProcess(pl.DataFrame({"a": [1, 1]}), ["zv", "pca"]), "is left"),
        (lambda d: caret.findCorrelation(np.ones((2, 3))), "symmetric"),
        (lambda d: caret.downSample(d, d["a"]), "a class for each row"),
    ],
)
def test_bad_input(messy, call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(messy)

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_r_parity, assert_same_as_r, r_answer


@pytest.fixture(scope="module")
def held(rows):
    chance = (1 / (1 + np.exp(rows["b"] - rows["a"]))).round(1)
    pred = tv.factor(np.where(chance > 0.6, "yes", "no"), levels=["yes", "no"])
    return pl.DataFrame({"obs": rows["two"], "pred": pred, "yes": chance, "no": 1 - chance})


def test_summaries_and_rates(held, rows):
    lev, pair = ["yes", "no"], (held["pred"], held["obs"])
    ours = [
        caret.defaultSummary(held),
        caret.twoClassSummary(held, lev),
        caret.mnLogLoss(held, lev),
        caret.postResample(rows["a"], rows["y"]),
        [
            caret.sensitivity(*pair, "no"),
            caret.specificity(*pair),
            caret.precision(*pair),
            caret.recall(*pair),
            caret.F_meas(*pair, "no", beta=2),
        ],
    ]
    code = """
    library(caret); d <- as.data.frame(held); lev <- levels(d$obs); p <- d$pred; o <- d$obs
    list(as.list(defaultSummary(d)), as.list(twoClassSummary(d, lev)), as.list(mnLogLoss(d, lev)),
         as.list(postResample(rows$a, rows$y)),
         c(sensitivity(p, o, "no"), specificity(p, o), precision(p, o), recall(p, o),
           F_meas(p, o, "no", beta = 2)))
    """
    assert_same_as_r(ours, code, held=held, rows=rows)


def test_the_summary_of_several_classes():
    species = tv.data("iris")["Species"]
    held = pl.DataFrame({"obs": species, "pred": species.gather(np.arange(150) * 7 % 150)})
    code = "as.list(caret::multiClassSummary(as.data.frame(held), levels(held$obs)))"
    assert_same_as_r(caret.multiClassSummary(held, tv.levels(species)), code, held=held)


def test_precision_and_recall_summary(held):
    code = """list(AUC = yardstick::pr_auc_vec(d$obs, d$yes),
        Precision = caret::precision(d$pred, d$obs), Recall = caret::recall(d$pred, d$obs),
        F = caret::F_meas(d$pred, d$obs))"""
    assert_same_as_r(caret.prSummary(held, ["yes", "no"]), code, d=held)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ([[30, 4], [9, 50]], {"positive": "B", "prevalence": 0.2, "mode": "everything"}),
        ([[400, 0], [0, 300]], {"mode": "prec_recall"}),
        ([[0, 0], [7, 9]], {}),
        ([[9, 2, 1], [3, 8, 4], [2, 0, 7]], {"prevalence": {"A": 0.2, "B": 0.3, "C": 0.5}}),
        ([[5, 2, 0], [1, 8, 4], [0, 0, 0]], {}),
    ],
)
def test_confusion_matrix_and_its_printout(table, options):
    matrix = caret.confusionMatrix(np.array(table), **options)
    assert {finding.verdict for finding in assert_r_parity(matrix).findings} == {"equal"}
    printed = r_answer(f"{tv.to_r(matrix)}\ncapture.output(print(confusion))")
    assert repr(matrix).split() == " ".join(printed).replace("NaN", "NA").split()


def test_every_form_of_input_gives_one_table():
    pred, obs = list("abbbc"), list("aabbb")
    expected = caret.confusionMatrix(pred, obs)
    factors = (pd.Categorical(each, categories=list("abc")) for each in (pred, obs))
    crossed = caret.confusionMatrix(pd.crosstab(*factors, dropna=False))
    assert expected.levels == crossed.levels == ("a", "b", "c")
    assert expected.table.tolist() == crossed.table.tolist() == [[1, 0, 0], [1, 2, 0], [0, 1, 0]]


def test_selection_rules():
    x = pl.DataFrame({"m": [3.5, 3.0, 2.02, 2.0], "mSD": [1.0, 1.0, 1.0, 2.0]})
    ours = [caret.best(x, "m", False), caret.oneSE(x, "m", 4, False)]
    ours.append(caret.tolerance(x, "m", maximize=False))
    code = """library(caret); x <- as.data.frame(x)
    c(best(x, "m", FALSE), oneSE(x, "m", 4, FALSE), tolerance(x, "m", maximize = FALSE)) - 1"""
    assert_same_as_r(ours, code, x=x)


@pytest.mark.parametrize(("values", "tol"), [([-10, -1], 1.5), ([-1, 0], 1.5), ([1, 2], 0)])
def test_tolerance_holds_for_any_best_value(values, tol):
    assert caret.tolerance(pl.DataFrame({"m": values}), "m", tol, maximize=True) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: caret.confusionMatrix(["a"], ["a", "b"]), "same rows"),
        (lambda: caret.confusionMatrix(["a", "x"], tv.factor(["a", "b"])), "holds 'x'"),
        (lambda: caret.confusionMatrix([0.2, 0.9], [0.0, 1.0]), "holds 0.2"),
        (lambda: caret.confusionMatrix(np.ones((2, 3))), "square"),
        (lambda: caret.confusionMatrix(["a", "b"], ["a", "b"], "c"), "`positive`"),
        (lambda: caret.sensitivity(list("abc"), list("abc")), "two classes"),
        (lambda: caret.postResample([], []), "same rows"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()

"""The further methods of `train`, and its out-of-bag scores.

To record R's answers anew, R also needs the packages elasticnet, gam, naivebayes and party.
"""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tidyval.core.errors import ArgumentError, collect_warnings
from tidyval.testing import assert_same_as_r

CASES = [
    ("ctree", "three", "grid"),
    ("ctree2", "y", "grid"),
    ("enet", "y", "grid"),
    ("enet", "y", "random"),
    ("gamLoess", "y", "grid"),
    ("gamLoess", "two", "grid"),
    ("gcvEarth", "y", "grid"),
    ("kernelpls", "y", "grid"),
    ("lmStepAIC", "y", "grid"),
    ("naive_bayes", "three", "grid"),
    ("rlm", "y", "grid"),
    ("rpart1SE", "two", "grid"),
    ("rpart2", "y", "grid"),
    ("rpart2", "three", "grid"),
    ("rpart2", "y", "random"),
    ("svmLinear2", "two", "grid"),
    ("svmPoly", "two", "grid"),
    ("svmPoly", "two", "random"),
    ("svmRadialCost", "two", "grid"),
    ("svmRadialSigma", "two", "grid"),
]
PLAIN = "plain <- function(x) tibble::as_tibble(lapply(x, unname))"


@pytest.mark.parametrize(("method", "outcome", "search"), CASES)
def test_results_and_predictions_are_carets(rows, method, outcome, search):
    # With more curves, the classes of so few rows are separated, and no fit converges.
    terms = "c + group" if (method, outcome) == ("gamLoess", "two") else "a + b + c + group"
    formula, control = f"{outcome} ~ {terms}", caret.trainControl("cv", 3, search=search)
    kind = "raw" if outcome == "y" or method.startswith("svm") else "prob"
    tv.set_seed(1)
    with tv.set_corrections(False), collect_warnings():
        fit = caret.train(formula, rows, method, trControl=control)
    assert_same_as_r(
        [fit.results, fit.bestTune, fit.predict(rows[:4], type=kind)],
        f"""library(caret); set.seed(1); control <- trainControl("cv", 3, search = "{search}")
        capture.output(f <- train({formula}, as.data.frame(d), method = "{method}",
          trControl = control))
        p <- predict(f, d[1:4, ], type = "{kind}"); {PLAIN}
        list(plain(f$results), plain(f$bestTune), if (is.list(p)) plain(p) else unname(p))""",
        tolerance="gam" if method.startswith("gam") else "equal",
        d=rows,
    )


@pytest.mark.parametrize(
    ("method", "outcome", "trees"),
    [("rf", "y", "ntree"), ("rf", "three", "ntree"), ("ranger", "y", "num.trees")],
)
def test_a_forest_is_tuned_on_its_out_of_bag_rows(rows, method, outcome, trees):
    formula = f"{outcome} ~ a + b + c"
    tv.set_seed(1)
    with tv.set_corrections(False), collect_warnings():
        fit = caret.train(formula, rows, method, trControl=caret.trainControl("oob"), **{trees: 20})
    assert_same_as_r(
        [fit.results, fit.bestTune, fit.predict(rows[:4])],
        f"""library(caret); set.seed(1); control <- trainControl("oob"); {PLAIN}
        f <- train({formula}, as.data.frame(d), method = "{method}",
          trControl = control, {trees} = 20)
        list(plain(f$results), plain(f$bestTune), unname(predict(f, d[1:4, ])))""",
        d=rows,
    )


def test_only_forests_have_out_of_bag_rows(rows):
    with pytest.raises(ArgumentError, match="'rf', 'ranger'"):
        caret.train("y ~ a", rows, "lm", trControl=caret.trainControl("oob"))


@pytest.mark.parametrize("k", [1, 2, 3, 6])
def test_near_ties_count_as_far_as_r_has_room_for_them(k):
    random = np.random.default_rng(k)
    cells = random.integers(0, 4, (300, 2)) / 10 + random.integers(0, 3, (300, 2)) * 1e-7
    x, y = pl.DataFrame(cells, ["a", "b"]), tv.factor(random.choice(["u", "v", "w"], 300))
    new, numbers = x[:60] + 0.05, pl.Series(random.normal(size=300))
    tv.set_seed(1)
    assert_same_as_r(
        [
            caret.knn3(x, y, k=k).predict(new).to_numpy().ravel("F"),
            caret.knnreg(x, numbers, k=k).predict(new),
            tv.classic.knn(x, new, y, k, prob=True)["prob"],
            tv.classic.knn_cv(x, y, k, prob=True)["prob"],
        ],
        f"""list(c(predict(caret::knn3(x, y, k = {k}), new)),
          predict(caret::knnreg(x, numbers, k = {k}), new),
          attr(class::knn(x, new, y, {k}, prob = TRUE), "prob"),
          attr(class::knn.cv(x, y, {k}, prob = TRUE), "prob"))""",
        x=x, y=y, new=new, numbers=numbers,
    )  # fmt: skip

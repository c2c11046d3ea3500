"""C5.0 in each of its spellings, against R. To record its answers anew, R needs the package C50."""

import re

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret, classic
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r


@pytest.fixture(scope="module")
def credit():
    """It has missing numbers, and factors of two to six levels."""
    return tv.data("credit_data")


@pytest.mark.parametrize(
    ("rows", "trials", "control"),
    [
        (600, 1, {}),
        (600, 2, {}),
        (600, 12, {}),
        (4454, 8, {}),
        (40, 10, {}),
        (300, 1, {"CF": 0.6, "minCases": 1, "noGlobalPruning": True}),
        (60, 6, {"CF": 0.02, "minCases": 9, "earlyStopping": False}),
    ],
)
def test_trees_votes_and_importance(credit, rows, trials, control):
    train, new = credit[:rows], credit[-300:]
    listed = ", ".join(f"{name} = {str(value).upper()}" for name, value in control.items())
    tv.set_seed(1)
    fit = classic.C5_0("Status ~ .", train, trials=trials, control=classic.C5_0Control(**control))
    ranked = [classic.C5imp(fit, metric).get_columns() for metric in ("usage", "splits")]
    assert_same_as_r(
        [
            fit.predict(new, type="prob").to_numpy(),
            fit.predict(new),
            fit.predict(new, trials=1),
            fit.trials["Actual"],
            ranked,
            tv.runif(1),
        ],
        f"""library(C50); set.seed(1)
        f <- C5.0(Status ~ ., d, trials = {trials}, control = C5.0Control({listed}))
        ranked <- lapply(c("usage", "splits"), \\(m) with(C5imp(f, m), list(rownames(C5imp(f, m)),
          Overall)))
        list(unname(predict(f, new, type = "prob")), predict(f, new), predict(f, new, trials = 1),
          f$trials[["Actual"]], ranked, runif(1))""",
        tolerance="C5.0",
        d=train,
        new=new,
    )


@pytest.mark.parametrize("outcome", ["Species", "High", "ShelveLoc"])
def test_the_report_draws_rs_tree(iris, carseats, outcome):
    age = tv.factor(carseats["Age"] // 15, ordered=True)
    data = iris if outcome == "Species" else carseats.with_columns(Age=age).drop("Sales")[:70]
    fit = classic.C5_0(data.drop(outcome), data[outcome])
    report = repr(fit.summary())
    drawn = re.search(r"tree:\n\n(.*?)\n\n", report, re.DOTALL)[1].splitlines()
    assert_same_as_r(
        [drawn, fit.size[0], re.findall(r"\d+\( ?[\d.]+%\)", report)[0]],
        f"""f <- C50::C5.0(d[names(d) != "{outcome}"], d${outcome})
        tree <- sub("(?s).*?tree:\\n\\n(.*?)\\n\\n.*", "\\\\1", f$output, perl = TRUE)
        errors <- regmatches(f$output, regexpr("\\\\d+\\\\( ?[0-9.]+%\\\\)", f$output))
        list(strsplit(tree, "\\n")[[1]], f$size, errors)""",
        d=data,
    )


def test_case_weights(credit):
    data, weights = credit[:300], 1 + np.sqrt(np.arange(300) % 17)
    fit = classic.C5_0(data[:, 1:], data["Status"], weights=weights)
    assert_same_as_r(
        fit.predict(data, type="prob").to_numpy(),
        """f <- C50::C5.0(d[-1], d$Status, weights = 1 + sqrt(0:299 %% 17))
        unname(predict(f, d[-1], type = "prob"))""",
        tolerance="C5.0",
        d=data,
    )


@pytest.mark.parametrize("model", ["decision_tree", "boost_tree"])
def test_parsnips_formula_leaves_out_the_incomplete_rows_that_a_workflow_keeps(credit, model):
    spec, data = getattr(tv, model)("classification", "C5.0", min_n=4), credit[:400]
    with collect_warnings():
        fits = [spec.fit("Status ~ .", data), tv.workflow("Status ~ .", spec).fit(data)]
    assert_same_as_r(
        [fit.predict(credit[400:500], "prob") for fit in fits],
        f"""library(tidymodels); s <- {model}("classification", "C5.0", min_n = 4)
        fits <- list(fit(s, Status ~ ., d), fit(workflow(Status ~ ., s), d))
        lapply(fits, \\(f) as_tibble(lapply(predict(f, new, "prob"), unname)))""",
        tolerance="C5.0",
        d=data,
        new=credit[400:500],
    )


def test_a_search_reads_smaller_ensembles_off_the_largest(credit):
    spec = tv.boost_tree("classification", "C5.0", trees=tv.tune(), min_n=tv.tune())
    grid = pl.DataFrame({"trees": [1, 4, 9] * 2, "min_n": [2] * 3 + [9] * 3})
    tv.set_seed(1)
    found = tv.workflow("Status ~ .", spec).tune_grid(tv.vfold_cv(credit[:300], v=3), grid=grid)
    assert_same_as_r(
        found.collect_metrics().sort("trees", "min_n", ".metric")["mean"],
        """library(tidymodels); s <- boost_tree("classification", "C5.0", trees = tune(),
          min_n = tune())
        set.seed(1); found <- tune_grid(workflow(Status ~ ., s), vfold_cv(d, v = 3), grid = grid)
        arrange(collect_metrics(found), trees, min_n, .metric)$mean""",
        tolerance="C5.0",
        d=credit[:300],
        grid=grid,
    )


def test_carets_single_tree(credit):
    data = credit[:300].drop_nulls()
    tv.set_seed(1)
    fit = caret.train("Status ~ .", data, "C5.0Tree", trControl=caret.trainControl("cv", 3))
    assert_same_as_r(
        [fit.results["Kappa"], fit.predict(data), caret.varImp(fit).ranked()["Overall"]],
        """library(caret); set.seed(1)
        f <- train(Status ~ ., as.data.frame(d), "C5.0Tree", trControl = trainControl("cv", 3))
        list(f$results$Kappa, predict(f, d), sort(varImp(f)$importance$Overall, TRUE))""",
        d=data,
    )


def test_a_tree_may_be_as_deep_as_the_rows_are_many():
    x = np.arange(6000.0)
    data = pl.DataFrame({"x": x, "y": tv.factor(x // 30 % 2)})
    fit = classic.C5_0("y ~ x", data, control={"noGlobalPruning": True})
    assert_same_as_r(
        [fit.size[0], fit.predict(data)],
        """f <- C50::C5.0(y ~ x, d, control = C50::C5.0Control(noGlobalPruning = TRUE))
        list(f$size, predict(f, d))""",
        d=data,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 101}, "`trials`"),
        ({"control": {"winnow": True}}, "winnow"),
        ({"control": {"CF": 2}}, "`CF`"),
        ({"rules": True}, "rules"),
        ({"weights": [0.0] + [1.0] * 149}, "above zero"),
    ],
)
def test_bad_arguments_are_named(iris, options, message):
    with pytest.raises(tv.TidyvalError, match=message):
        classic.C5_0("Species ~ .", iris, **options)

"""The methods of `train` that rest on R's classic packages.

To record R's answers anew, R also needs the packages elasticnet, gbm and leaps.
"""

import pytest

import tidyval as tv
from tidyval import caret
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

CASES = [
    ("gbm", "y", "verbose = FALSE", {}),
    ("gbm", "two", "verbose = FALSE, bag.fraction = 0.8", {"bag_fraction": 0.8}),
    ("nnet", "three", "trace = FALSE, maxit = 12", {"maxit": 12}),
    ("nnet", "y", "trace = FALSE, maxit = 12, linout = TRUE", {"maxit": 12, "linout": True}),
    ("gbm", "three", "verbose = FALSE", {}),
    ("pls", "y", "scale = TRUE", {"scale": True}),
    ("pls", "two", "", {}),
    ("pcr", "y", "", {}),
    ("rda", "three", "", {}),
    ("ridge", "y", "", {}),
    ("lasso", "y", "", {}),
    ("leapForward", "y", "", {}),
    ("leapBackward", "y", "", {}),
    ("leapSeq", "y", "", {}),
    ("glmStepAIC", "y", "trace = 0", {}),
    ("glmStepAIC", "two", "trace = 0", {}),
]
DRAWN = [case for case in CASES if case[0] not in ("gbm", "glmStepAIC", "leapBackward", "leapSeq")][
    1:
]


@pytest.mark.parametrize(
    ("search", "method", "outcome", "code", "arguments"),
    [("grid", *case) for case in CASES] + [("random", *case) for case in DRAWN],
)
def test_results_and_predictions_are_carets(rows, search, method, outcome, code, arguments):
    formula, control = f"{outcome} ~ a + b + c + group", caret.trainControl("cv", 4, search=search)
    tv.set_seed(1)
    with tv.set_corrections(False), collect_warnings():
        fit = caret.train(formula, rows, method, trControl=control, **arguments)
    made = fit.predict(rows[:4], type="raw" if outcome == "y" else "prob")
    assert_same_as_r(
        [fit.results, fit.bestTune, made],
        f"""library(caret); set.seed(1); control <- trainControl("cv", 4, search = "{search}")
        f <- train({formula}, as.data.frame(d), method = "{method}", trControl = control
          {code and ", " + code})
        p <- predict(f, d[1:4, ], type = "{"raw" if outcome == "y" else "prob"}")
        plain <- function(x) tibble::as_tibble(lapply(x, unname))
        list(plain(f$results), plain(f$bestTune), if (is.list(p)) plain(p) else unname(p))""",
        d=rows,
    )


def test_importance_by_loess_and_the_predictors_in_use(rows):
    tv.set_seed(1)
    none = caret.trainControl("none")
    fit = caret.train(
        "y ~ a + b + c + group", rows, "lasso", trControl=none, tuneGrid={"fraction": 0.4}
    )
    assert_same_as_r(
        [caret.varImp(fit, scale=False).importance["Overall"], caret.predictors(fit)],
        """library(caret); x <- as.data.frame(model.matrix(y ~ a + b + c + group, d)[, -1])
        f <- train(x, d$y, "lasso", trControl = trainControl("none"),
          tuneGrid = data.frame(fraction = 0.4))
        list(varImp(f, scale = FALSE)$importance$Overall, predictors(f))""",
        d=rows,
    )


@pytest.mark.parametrize(
    ("functions", "outcome", "code", "arguments"),
    [
        ("lmFuncs", "y", "", {}),
        ("rfFuncs", "y", ", ntree = 15", {"ntree": 15}),
        ("rfFuncs", "three", ", ntree = 15", {"ntree": 15}),
    ],
)
def test_recursive_feature_elimination(rows, functions, outcome, code, arguments):
    tv.set_seed(1)
    control = caret.rfeControl(getattr(caret, functions), method="cv", number=4)
    found = caret.rfe(rows[:, :3], rows[outcome], [1, 2], rfeControl=control, **arguments)
    assert_same_as_r(
        [found.results, caret.predictors(found), found.predict(rows[:5])],
        f"""library(caret); set.seed(1); d <- as.data.frame(d)
        f <- rfe(d[1:3], d${outcome}, 1:2, rfeControl = rfeControl({functions}, method = "cv",
          number = 4){code})
        p <- predict(f, d[1:5, ])
        list(f$results, predictors(f), unname(if (is.list(p)) p$pred else p))""",
        d=rows,
    )

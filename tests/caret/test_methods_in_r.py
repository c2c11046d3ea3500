"""The methods of `train` that have no engine here, and are fitted in R."""

import pickle

import pytest

import tidyval as tv
from tidyval import caret
from tidyval.r import caret_methods
from tidyval.testing import assert_same_as_r


@pytest.mark.requires_r
@pytest.mark.parametrize(
    ("method", "outcome", "code", "arguments"),
    [
        # One fit serves several candidates.
        ("simpls", "y", "", {}),
        # It draws, takes arguments, and has no such sharing.
        ("pcaNNet", "three", ", trace = FALSE, maxit = 9", {"trace": False, "maxit": 9}),
        ("simpls", "two", "", {}),
    ],
)
def test_results_are_those_of_carets_own_search(rows, method, outcome, code, arguments):
    formula, classifies = f"{outcome} ~ a + b + c + group", outcome != "y"
    control = caret.trainControl("cv", 2, classProbs=classifies, selectionFunction="oneSE")
    tv.set_seed(1)
    fit = caret.train(formula, rows, method, "scale", trControl=control, tuneLength=2, **arguments)
    stored = pickle.loads(pickle.dumps(fit))
    assert_same_as_r(
        [fit.results, fit.bestTune, stored.predict(rows[:4], "prob" if classifies else "raw")],
        f"""library(caret); set.seed(1); classifies <- is.factor(d${outcome})
        control <- trainControl("cv", 2, classProbs = classifies, selectionFunction = "oneSE")
        f <- train({formula}, as.data.frame(d), method = "{method}", preProcess = "scale",
          trControl = control, tuneLength = 2{code})
        p <- predict(f, d[1:4, ], type = if (classifies) "prob" else "raw")
        plain <- function(x) tibble::as_tibble(lapply(x, unname))
        list(plain(f$results), plain(f$bestTune), if (is.list(p)) plain(p) else unname(p))""",
        d=rows,
    )


@pytest.mark.requires_r
def test_importance_and_predictors_are_the_models_own(rows):
    none = caret.trainControl("none")
    fit = caret.train(rows[:, :3], rows["y"], "simpls", trControl=none, tuneGrid={"ncomp": 2})
    assert "Fitted in R" in repr(fit.finalModel)
    assert_same_as_r(
        [caret.varImp(fit).importance["Overall"], caret.predictors(fit)],
        """library(caret); f <- train(as.data.frame(d[1:3]), d$y, "simpls",
          trControl = trainControl("none"), tuneGrid = data.frame(ncomp = 2))
        list(varImp(f)$importance[names(d)[1:3], ], sort(predictors(f)))""",
        d=rows,
    )


@pytest.mark.requires_r
def test_a_name_that_r_does_not_know_stays_text(rows):
    with pytest.raises(tv.ArgumentError, match="no such method either"):
        caret.train("y ~ a", rows, '"]]; stop("run')


def test_without_r_the_error_says_how_to_get_it(rows, monkeypatch):
    monkeypatch.setattr(caret_methods, "is_available", lambda: False)
    with pytest.raises(tv.ArgumentError, match=r"'glmnet'.* run in R, and none was found"):
        caret.train("y ~ a", rows, "cubist")

"""caret's methods "avNNet" and "neuralnet", against R, which needs that package to record anew.

Few steps are taken, since rounding grows with each.
"""

import pytest

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(
    ("outcome", "search"), [("y", "grid"), ("two", "grid"), ("three", "grid"), ("three", "random")]
)
def test_results_and_predictions_are_carets(rows, outcome, search):
    formula, is_numeric = f"{outcome} ~ a + b + group", outcome == "y"
    options = {"tuneLength": 2, "maxit": 8, "repeats": 2, "linout": is_numeric}
    tv.set_seed(1)
    control = caret.trainControl("cv", 3, search=search)
    fit = caret.train(formula, rows, "avNNet", trControl=control, **options)
    made = fit.predict(rows[:5], type="raw" if is_numeric else "prob")
    assert_same_as_r(
        [fit.results, fit.bestTune, made.to_numpy()],
        f"""library(caret); set.seed(1); control <- trainControl("cv", 3, search = "{search}")
        f <- train({formula}, as.data.frame(d), "avNNet", trControl = control, tuneLength = 2,
          maxit = 8, repeats = 2, trace = FALSE, linout = {str(is_numeric).upper()})
        p <- predict(f, d[1:5, ], type = "{"raw" if is_numeric else "prob"}")
        list(tibble::as_tibble(f$results), tibble::as_tibble(f$bestTune),
          unname(if (is.list(p)) as.matrix(p) else p))""",
        tolerance="nnet",
        d=rows,
    )


@pytest.mark.parametrize("search", ["grid", "random"])
def test_layers_of_neuralnet_are_tuned(rows, search):
    tv.set_seed(1)
    control = caret.trainControl("cv", 3, search=search)
    fit = caret.train("y ~ a + b", rows, "neuralnet", trControl=control, tuneLength=2, threshold=2)
    assert_same_as_r(
        [fit.results, fit.bestTune, fit.predict(rows[:5])],
        f"""library(caret); set.seed(1); control <- trainControl("cv", 3, search = "{search}")
        f <- train(y ~ a + b, as.data.frame(d), "neuralnet", trControl = control, tuneLength = 2,
          threshold = 2)
        list(tibble::as_tibble(f$results), tibble::as_tibble(f$bestTune),
          unname(predict(f, d[1:5, ])))""",
        tolerance="nnet",
        d=rows,
    )

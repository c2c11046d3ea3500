"""The methods of `train` that rest on earth and mgcv."""

import pytest

import tidyval as tv
from tests.parsnip.test_mgcv import simulated
from tidyval import caret
from tidyval.testing import assert_same_as_r

pytestmark = pytest.mark.filterwarnings("ignore:(?s).*separate")


@pytest.mark.parametrize(
    ("method", "outcome", "search", "tolerance"),
    [
        ("earth", "y", "grid", "equal"),
        ("earth", "y", "random", "equal"),
        ("earth", "pair", "grid", "equal"),
        ("gam", "pair", "random", "gam"),
    ],
)
def test_results_predictions_and_importance_are_carets(method, outcome, search, tolerance):
    rows = simulated(400)
    formula, control = f"{outcome} ~ a + c + group", caret.trainControl("cv", 3, search=search)
    tv.set_seed(1)
    fit = caret.train(formula, rows, method, trControl=control)
    type = "raw" if outcome == "y" else "prob"
    importance = caret.varImp(fit, scale=False).importance.sort("Variable")
    assert_same_as_r(
        [fit.results, fit.bestTune, fit.predict(rows[:4], type=type), importance["Variable"]],
        f"""library(caret); set.seed(1); control <- trainControl("cv", 3, search = "{search}")
        f <- suppressWarnings(
          train({formula}, as.data.frame(d), method = "{method}", trControl = control))
        p <- predict(f, d[1:4, ], type = "{type}")
        plain <- function(x) tibble::as_tibble(lapply(x, as.vector))
        list(plain(f$results), plain(f$bestTune), if (is.list(p)) plain(p) else as.vector(p),
             sort(rownames(varImp(f)$importance)))""",
        tolerance=tolerance,
        d=rows,
    )


def test_the_default_grid_of_gam():
    """With `select`, GCV has many local minima, so only the other candidate is compared."""
    rows = simulated(400)
    tv.set_seed(1)
    results = caret.train(
        "y ~ a + c + group", rows, "gam", trControl=caret.trainControl("cv", 3)
    ).results
    assert_same_as_r(
        [results["select"], results["method"], results["RMSE"][0]],
        """library(caret); set.seed(1); control <- trainControl("cv", 3)
        f <- train(y ~ a + c + group, as.data.frame(d), method = "gam", trControl = control)
        with(f$results, list(select, as.character(method), RMSE[1]))""",
        tolerance="gam",
        d=rows,
    )


@pytest.mark.parametrize(
    ("method", "grid"),
    [("earth", {"nprune": 6, "degree": 2}), ("gam", {"select": False, "method": "REML"})],
)
def test_importance_on_columns_with_few_values(method, grid):
    cars = tv.data("mtcars").select("mpg", "wt", "qsec", "am", "carb")
    fit = caret.train("mpg ~ .", cars, method, trControl=caret.trainControl("none"), tuneGrid=grid)
    sizes = caret.varImp(fit, scale=False).importance.sort("Variable")["Overall"].to_numpy()
    assert_same_as_r(
        # mgcv finds a p-value only to within about 1e-4.
        1 - 10**-sizes if method == "gam" else sizes,
        f"""library(caret); f <- train(mpg ~ ., as.data.frame(d), method = "{method}",
          trControl = trainControl("none"), tuneGrid = as.data.frame(grid))
        found <- varImp(f, scale = FALSE)$importance; sizes <- found[sort(rownames(found)), 1]
        if (f$method == "gam") 1 - 10^-sizes else sizes""",
        tolerance="gam",
        d=cars,
        grid=grid,
    )

"""The random numbers that R draws in choosing the most probable class."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret, classic, rbase
from tidyval.testing import assert_same_as_r

IRIS = tv.data("iris")
FORMULA = "Species ~ Petal.Length + Sepal.Width"
SPECS = {
    "discrim_linear()": tv.discrim_linear(),
    "discrim_quad()": tv.discrim_quad(),
    "discrim_regularized(frac_common_cov = 0.5, frac_identity = 0.1)": tv.discrim_regularized(
        frac_common_cov=0.5, frac_identity=0.1
    ),
    "multinom_reg(penalty = 0.01)": tv.multinom_reg(penalty=0.01),
    'mlp("classification", penalty = 0.001, epochs = 15)': tv.mlp(
        "classification", penalty=0.001, epochs=15
    ),
}


def next_draw_after(predict):
    tv.set_seed(2)
    predict()
    return tv.runif(1)[0]


def same_next_draws(fitting, ours, theirs):
    draws = ", ".join(f"{{set.seed(2); {code}; runif(1)}}" for code in theirs)
    assert_same_as_r(list(map(next_draw_after, ours)), f"set.seed(1); {fitting}; c({draws})")


@pytest.mark.parametrize("spec", SPECS)
def test_parsnip(spec):
    tv.set_seed(1)
    fit = tv.workflow(FORMULA, SPECS[spec]).fit(IRIS)
    same_next_draws(
        f"library(tidymodels); library(discrim); set.seed(1); "
        f"f <- fit(workflow({FORMULA}, {spec}), iris)",
        [lambda: fit.predict(IRIS), lambda: fit.predict(IRIS, "prob"), lambda: fit.augment(IRIS)],
        ["predict(f, iris)", "predict(f, iris, 'prob')", "augment(f, iris)"],
    )


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_caret(method):
    fit = caret.train(FORMULA, IRIS, method=method, trControl=caret.trainControl("none"))
    same_next_draws(
        f"library(caret); "
        f"f <- train({FORMULA}, iris, '{method}', trControl = trainControl('none'))",
        [lambda: fit.predict(IRIS), lambda: fit.predict(IRIS, "prob")],
        ["predict(f, iris)", "predict(f, iris, 'prob')"],
    )


def test_classic():
    line, odds = classic.lda(FORMULA, IRIS), classic.multinom(FORMULA, IRIS, decay=0.01)
    same_next_draws(
        f"a <- MASS::lda({FORMULA}, iris); "
        f"b <- nnet::multinom({FORMULA}, iris, decay = 0.01, trace = FALSE)",
        [line.predict, lambda: odds.predict(IRIS), lambda: odds.predict(IRIS, "probs")],
        ["predict(a)", "predict(b, iris)", "predict(b, iris, 'probs')"],
    )


def test_a_last_fit():
    flow = tv.workflow(FORMULA, tv.discrim_linear())
    same_next_draws(
        "library(tidymodels); library(discrim)",
        [lambda: flow.last_fit(tv.initial_split(IRIS))],
        [f"last_fit(workflow({FORMULA}, discrim_linear()), initial_split(iris))"],
    )


def test_a_network_in_a_search_starts_after_the_draws_of_the_one_before():
    spec = tv.mlp("classification", hidden_units=tv.tune(), penalty=1e-4, epochs=50)
    tv.set_seed(1)
    results = spec.tune_grid(
        FORMULA,
        tv.vfold_cv(IRIS, 3),
        grid=tv.crossing(hidden_units=[2, 3, 4]),
        metrics=tv.metric_set(tv.accuracy),
    )
    assert_same_as_r(
        results.collect_metrics()["mean"],
        f"""library(tidymodels); set.seed(1); folds <- vfold_cv(iris, 3)
        spec <- mlp("classification", hidden_units = tune(), penalty = 1e-4, epochs = 50)
        collect_metrics(tune_grid(spec, {FORMULA}, folds, grid = tibble(hidden_units = 2:4),
          metrics = metric_set(accuracy)))$mean""",
    )


FOREST = 'rand_forest("classification", trees = 3)'
TAILORED = {name: spec for name, spec in SPECS.items() if not name.startswith("mlp")} | {
    FOREST: tv.rand_forest("classification", trees=3)
}


@pytest.mark.parametrize("calibrates", [False, True])
@pytest.mark.parametrize("spec", TAILORED)
def test_a_workflow_with_a_tailor(spec, calibrates):
    """An adjustment that claims to need training stands for a calibration in R."""
    tailor = tv.tailor().adjust_predictions_custom(**{".pred_setosa": pl.col(".pred_setosa")})
    tailor = tv.tailor().adjust_probability_calibration("none") if calibrates else tailor
    flow, held = tv.workflow(FORMULA, TAILORED[spec], tailor), IRIS[::3] if calibrates else None
    fit = flow.fit(IRIS, data_calibration=held)
    fitting = "fit(flow, iris" + ", data_calibration = iris[seq(1, 150, 3), ]" * calibrates + ")"
    same_next_draws(
        f"""library(tidymodels); library(discrim); library(tailor)
        post <- adjust_predictions_custom(tailor(), .pred_setosa = .pred_setosa)
        post$adjustments[[1]]$requires_fit <- {str(calibrates).upper()}
        flow <- workflow({FORMULA}, {spec}, post); f <- {fitting}""",
        [
            lambda: flow.fit(IRIS, data_calibration=held),
            lambda: fit.predict(IRIS),
            lambda: fit.augment(IRIS),
            lambda: flow.last_fit(tv.initial_split(IRIS)),
        ],
        [fitting, "predict(f, iris)", "augment(f, iris)", "last_fit(flow, initial_split(iris))"],
    )


def test_a_forest_in_a_search_starts_after_the_draws_for_each_threshold():
    spec = tv.rand_forest("classification", trees=5, min_n=tv.tune())
    flow = tv.workflow("Class ~ A + B", spec, tv.tailor().adjust_probability_threshold(tv.tune()))
    tv.set_seed(1)
    results = flow.tune_grid(
        tv.vfold_cv(tv.data("two_class_dat").head(200), 3),
        grid=tv.crossing(min_n=[4, 8], threshold=[0.33, 0.47, 0.61]),
        metrics=tv.metric_set(tv.accuracy),
    )
    assert_same_as_r(
        results.collect_metrics()["mean"],
        """library(tidymodels); library(tailor)
        set.seed(1); folds <- vfold_cv(two_class_dat[1:200, ], 3)
        spec <- rand_forest("classification", trees = 5, min_n = tune())
        flow <- workflow(Class ~ A + B, spec, adjust_probability_threshold(tailor(), tune()))
        grid <- crossing(min_n = c(4, 8), threshold = c(0.33, 0.47, 0.61))
        results <- tune_grid(flow, folds, grid = grid, metrics = metric_set(accuracy))
        collect_metrics(results)$mean""",
    )


def test_leaving_one_out():
    same_next_draws(
        "library(MASS)",
        [lambda fit=fit: fit(FORMULA, IRIS, CV=True) for fit in (classic.lda, classic.qda)],
        [f"{name}({FORMULA}, iris, CV = TRUE)" for name in ("lda", "qda")],
    )


def test_max_col():
    cells = np.random.default_rng(1).integers(3, size=(60, 5)) * 8e-6 + [1, 1, 0, 0, 1]
    tv.set_seed(1)
    assert_same_as_r(
        [rbase.max_col(cells), tv.runif(1)], "set.seed(1); list(max.col(m), runif(1))", m=cells
    )

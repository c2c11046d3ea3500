import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret

CARS = tv.data("mtcars").select("mpg", "wt", "hp", "qsec")
RMSE = tv.metric_set(tv.rmse)
LOGGED = tv.recipe("mpg ~ qsec", CARS).step_log("mpg")
SQUARED = tv.recipe("mpg ~ qsec", CARS).step_mutate(mpg="(mpg - 20)^2")


def mapped(poor, folds):
    both = tv.workflow_set({"good": "mpg ~ wt + hp", "poor": poor}, {"lm": tv.linear_reg()})
    return both.workflow_map("fit_resamples", resamples=folds, metrics=RMSE)


def errors_by_hand(folds):
    for split in folds.splits:
        held, fit = split.assessment(), tv.lm("log(mpg) ~ qsec", split.analysis())
        yield held["mpg"].to_numpy() - np.exp(fit.predict(held).to_numpy())


@pytest.mark.parametrize("poor", ["log(mpg) ~ qsec", "log10(mpg) ~ qsec", LOGGED])
def test_workflows_are_ranked_on_the_original_scale(poor):
    folds = tv.vfold_cv(CARS, 4)
    results = mapped(poor, folds)
    with pytest.warns(tv.TidyvalWarning, match="original scale"):
        ranks, test, best = results.rank_results(), tv.compare_models(results), results.fit_best()
    by_hand = np.mean([np.sqrt(np.mean(errors**2)) for errors in errors_by_hand(folds)])
    assert ranks["wflow_id"].to_list() == ["good_lm", "poor_lm"]
    assert ranks["mean"][1] == pytest.approx(by_hand)
    assert test["estimate"][0] == pytest.approx(ranks["mean"][0] - by_hand)
    assert best.extract_preprocessor() == "mpg ~ wt + hp"


def test_so_are_those_of_leave_one_out():
    folds = tv.loo_cv(CARS)
    with pytest.warns(tv.TidyvalWarning, match="original scale"):
        ranks = mapped("log(mpg) ~ qsec", folds).rank_results()
    assert ranks["mean"][1] == pytest.approx(np.sqrt(np.mean(np.square([*errors_by_hand(folds)]))))


def test_workflows_on_one_transformed_scale_stay_on_it():
    both = tv.workflow_set({"a": "log(mpg) ~ wt", "b": LOGGED}, {"lm": tv.linear_reg()})
    results = both.workflow_map("fit_resamples", resamples=tv.vfold_cv(CARS, 4), metrics=RMSE)
    assert results.rank_results()["mean"].equals(results.collect_metrics()["mean"])


@pytest.mark.parametrize("poor", [SQUARED, "hp ~ qsec", "I(mpg / hp) ~ qsec"])
def test_what_cannot_be_undone_is_refused(poor):
    results = mapped(poor, tv.vfold_cv(CARS, 4))
    for compare in (results.rank_results, results.fit_best, lambda: tv.compare_models(results)):
        with pytest.raises(tv.ArgumentError, match="cannot be compared"):
            compare()


def test_a_search_over_a_step_on_the_outcome_scores_the_original_scale():
    recipe, folds = (
        tv.recipe("mpg ~ qsec", CARS).step_log("mpg", base=tv.tune()),
        tv.vfold_cv(CARS, 4),
    )
    grid = pl.DataFrame({"base": [2.0, 1000]})
    with pytest.warns(tv.TidyvalWarning, match="original scale"):
        results = tv.linear_reg().tune_grid(recipe, folds, grid=grid, metrics=RMSE)
    by_hand = np.mean([np.sqrt(np.mean(errors**2)) for errors in errors_by_hand(folds)])
    np.testing.assert_allclose(results.collect_metrics()["mean"], by_hand)


class TestCaret:
    def trained(self, x):
        tv.set_seed(1)
        return caret.train(x, CARS, "lm", trControl=caret.trainControl("cv", 4))

    @pytest.mark.parametrize("poor", ["log(mpg) ~ qsec", LOGGED])
    def test_models_are_compared_on_the_original_scale(self, poor):
        fits = {"good": self.trained("mpg ~ wt + hp"), "poor": self.trained(poor)}
        fits["poor"] = caret.train(poor, CARS, "lm", trControl=fits["good"].control)
        with pytest.warns(tv.TidyvalWarning, match="original scale"):
            compared = caret.resamples(fits)
        rows = fits["good"].control.index["Fold1"]
        held = CARS.with_row_index().filter(~pl.col("index").is_in(list(rows)))
        predicted = np.exp(tv.lm("log(mpg) ~ qsec", CARS[rows]).predict(held))
        assert compared.values["poor~RMSE"][0] == pytest.approx(tv.rmse_vec(held["mpg"], predicted))

    def test_what_cannot_be_undone_is_refused(self):
        with pytest.raises(tv.ArgumentError, match="cannot be compared"):
            caret.resamples([self.trained("mpg ~ wt"), self.trained(SQUARED)])

    def test_the_workflow_of_a_fit_undoes_its_formula(self):
        fit = self.trained("log(mpg) ~ qsec")
        restored = fit.workflow.predict(CARS, original_scale=True)[".pred"]
        np.testing.assert_allclose(restored, np.exp(fit.predict(CARS)))

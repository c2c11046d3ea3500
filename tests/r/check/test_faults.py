"""The main job against R, whole and with a fault planted in each of its stages."""

from dataclasses import replace

import polars as pl
import pytest

import tidyval as tv
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.r.check.judge import compare_with_r
from tidyval.random.stream import Stream
from tidyval.recipes.steps.impute import ImputeMedian
from tidyval.testing.assertions import _ask
from tidyval.yardstick.metric import METRICS

PENGUINS = tv.data("penguins").filter(pl.col("sex").is_not_null()).drop("year")


def tuned_lasso(data, outcome, seed, folds, levels):
    tv.set_seed(seed)
    split = tv.initial_split(data, prop=0.75, strata=outcome)
    train = tv.training(split)
    recipe = (
        tv.recipe(f"{outcome} ~ .", data=train)
        .step_impute_median(tv.all_numeric_predictors())
        .step_dummy(tv.all_nominal_predictors())
        .step_normalize(tv.all_numeric_predictors())
    )
    lasso = tv.logistic_reg(penalty=tv.tune(), mixture=1).set_engine("glmnet")
    workflow = tv.workflow().add_recipe(recipe).add_model(lasso)
    results = workflow.tune_grid(
        resamples=tv.vfold_cv(train, v=folds, strata=outcome),
        grid=tv.grid_regular(tv.penalty(range=(-3, -1)), levels=levels),
        metrics=tv.metric_set(tv.roc_auc, tv.accuracy),
    )
    best = results.select_by_one_std_err(tv.desc("penalty"), metric="roc_auc")
    return workflow.finalize_workflow(best).last_fit(split)


@pytest.mark.requires_r
@pytest.mark.parametrize(
    ("data", "outcome", "seed"),
    [
        (PENGUINS, "sex", 7),
        (tv.data("credit_data").head(500).drop("Home", "Marital", "Job"), "Status", 1),
        (tv.data("two_class_dat").cast({"Class": pl.Enum(["Class2", "Class1"])}), "Class", 2),
    ],
    ids=["penguins", "missing values", "first level last in the alphabet"],
)
def test_the_main_job_agrees_with_r(data, outcome, seed):
    report = tv.cross_check(tuned_lasso(data, outcome, seed, folds=3, levels=4))
    assert set(report.table["verdict"]) <= {"equal", "close"}, report
    stages = ["split", "step_dummy", "resamples", "grid", "predictions", "metrics", "selection"]
    assert set(stages) <= set(report.table["stage"])


def in_split(monkeypatch):
    indices = Stream.indices
    monkeypatch.setattr(
        Stream, "indices", lambda self, n, *a, **k: n - 1 - indices(self, n, *a, **k)
    )


def in_step(monkeypatch):
    apply = ImputeMedian.apply
    monkeypatch.setattr(
        ImputeMedian, "apply", lambda self, learned, frame: apply(self, learned, frame.fill_null(0))
    )


def in_engine(monkeypatch):
    predict = GlmnetFit.predict

    def timid(*args):
        made = predict(*args)
        return tv.Predictions(**{**made, "probabilities": 0.005 + 0.99 * made["probabilities"]})

    monkeypatch.setattr(GlmnetFit, "predict", timid)


def in_metric(monkeypatch):
    metric = METRICS[tv.accuracy]
    flattering = replace(metric, arithmetic=lambda cases: metric.arithmetic(cases) + 0.002)
    monkeypatch.setitem(METRICS, tv.accuracy, flattering)


@pytest.mark.parametrize(
    ("plant", "stage"),
    [
        (lambda monkeypatch: None, None),
        (in_split, "split"),
        (in_step, "step_impute_median"),
        (in_engine, "predictions"),
        (in_metric, "metrics"),
    ],
)
def test_a_planted_fault_is_caught_at_its_stage(monkeypatch, plant, stage):
    few = PENGUINS.gather_every(3).head(80).select("sex", "island", "body_mass_g")
    few[[0, 5, 9], "body_mass_g"] = None
    plant(monkeypatch)
    report = compare_with_r(tuned_lasso(few, "sex", 42, folds=2, levels=2), _ask)
    assert report.ok == (stage is None)
    assert getattr(report.first_difference, "stage", None) == stage

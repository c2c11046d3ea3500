"""Outcomes, skipped steps, row order and numbers as text: where R would be silently wrong."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.data import DATA
from tidyval.verbs.record import record_of

TRAIN, NEW = DATA["clean"]
START = tv.recipe("y ~ x + z", TRAIN)


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize(
    "add", [lambda r, **k: r.step_log("y", **k), lambda r, **k: r.step_mutate(y="log(y)", **k)]
)
def test_an_outcome_step_runs_wherever_the_outcome_is(add, skip):
    trained = add(START, skip=skip).step_center("y").prep()
    trained.check_for_workflow()
    baked = trained.bake(NEW)
    assert baked["y"].to_numpy() == pytest.approx(np.log(NEW["y"]) - np.log(TRAIN["y"]).mean())
    assert trained.bake(NEW.drop("y")).equals(baked.drop("y"))
    assert ("a skipped step runs on the outcome" in record_of(baked).corrections) == skip


def test_a_step_on_outcome_and_predictors_does_what_it_can():
    both = START.step_normalize(tv.all_numeric()).prep()
    both.check_for_workflow()
    assert both.bake(NEW.drop("y")).equals(both.bake(NEW).drop("y"))
    skipped = START.step_log("x", "y", skip=True).prep().bake(NEW)
    assert skipped["x"].equals(NEW["x"]) and not skipped["y"].equals(NEW["y"])


@pytest.mark.parametrize(
    "add",
    [
        lambda r: r.step_log("y", base=3, offset=2).step_normalize("y", "x"),
        lambda r: r.step_impute_median("y").step_sqrt("y").step_scale("y", factor=2),
        lambda r: r.step_range("y", min=0.1, max=0.9).step_logit("y").step_invlogit("y"),
        lambda r: r.step_inverse("y", offset=1, skip=True),
        lambda r: r.step_BoxCox("y"),
        lambda r: r.step_center("y").step_YeoJohnson("y"),
        lambda r: r.step_percentile("y"),
    ],
)
def test_outcome_steps_are_undone(add):
    trained = add(START).prep()
    changed = trained.training["y"].to_numpy()
    assert changed != pytest.approx(TRAIN["y"].to_numpy())
    assert trained.to_original_scale("y", changed) == pytest.approx(TRAIN["y"].to_numpy())


def test_a_step_with_no_inverse_says_so():
    with pytest.raises(tv.ArgumentError, match=r"step_log\(\).*cannot be undone"):
        START.step_log("y", signed=True).prep().to_original_scale("y", np.ones(1))


@pytest.mark.parametrize(
    "add",
    [
        lambda r: r.step_log("x", skip=True),
        lambda r: r.step_relu("x", skip=True),
        lambda r: r.update_role("x", new_role="raw").step_log("x", skip=True).step_relu("x"),
    ],
)
def test_a_workflow_refuses_a_skipped_change_to_predictors(add):
    with pytest.raises(tv.ArgumentError, match=r"'\w*x'.*Remove `skip=True`"):
        add(START).prep().check_for_workflow()


def test_a_workflow_accepts_skipped_steps_that_change_no_predictor():
    trained = START.step_naomit("x").check_missing("x", skip=True).step_rm("z", skip=True).prep()
    trained.check_for_workflow()
    assert trained.predictors == ("x",)


@pytest.mark.parametrize(
    "add",
    [
        lambda r: r.step_mutate(twice="y * 2"),
        lambda r: r.step_mutate(x="x + y"),
        lambda r: r.step_relu(tv.all_numeric()),
        lambda r: r.step_relu("y").step_center(tv.all_predictors()),
        lambda r: r.step_spatialsign(tv.all_numeric()),
        lambda r: r.step_impute_knn("x", impute_with=tv.all_numeric()),
        lambda r: r.step_interact("~ x:y"),
        lambda r: r.step_ratio("x", denom="y"),
    ],
)
def test_a_workflow_refuses_predictors_made_from_the_outcome(add):
    with pytest.raises(tv.TidyvalError, match=r"step_\w+\(\).*from the outcome"):
        add(START).prep().check_for_workflow()


def test_predictions_come_back_one_per_row_in_the_order_given():
    rows = pl.DataFrame({"x": [3.0, None, 1.0, 2.0], "z": [30.0, 0.0, 10.0, 20.0]})
    trained = START.step_naomit("x", skip=False).step_arrange("z").step_lag("z").prep()
    assert trained.bake(rows)["x"].to_list() == [1, 2, 3]
    predicted = trained.applied_to(rows, for_prediction=True)
    assert predicted.select("x", "z").equals(rows)
    assert predicted["lag_1_z"].to_list() == [20, None, 0, 10]


TEXT = pl.DataFrame({"x": ["1.5", "NA", "2.5"], "y": [1.0, 2.0, 3.0]})


@pytest.mark.parametrize(
    "add", [lambda r: r, lambda r: r.step_normalize("x"), lambda r: r.step_dummy(tv.all_nominal())]
)
def test_numbers_as_text_are_refused(add):
    with pytest.raises(tv.DataError, match=r"'x' holds numbers as text.*null_values=\['NA'\]"):
        add(tv.recipe("y ~ x", TEXT)).prep()


def test_numbers_as_text_may_be_converted_removed_or_set_aside():
    recipe = tv.recipe("y ~ x", TEXT)
    numbers = recipe.step_mutate(x=pl.col("x").cast(pl.Float64, strict=False)).prep()
    assert numbers.juice()["x"].to_list() == [1.5, None, 2.5]
    assert recipe.step_string2factor("x").step_dummy("x").prep().juice().width == 3
    assert recipe.step_rm("x").prep().predictors == ()
    assert recipe.update_role("x", new_role="id").prep().juice().equals(TEXT)
    with pytest.raises(tv.DataError, match="numbers as text"):
        numbers.prep(TEXT.with_columns(x="y"), fresh=True).bake(TEXT)


def test_a_skipped_outcome_step_resamples_like_an_unskipped_one():
    folds = tv.vfold_cv(TRAIN, v=3)
    skipped, plain = (
        tv.workflow(START.step_log("y", skip=skip), tv.linear_reg()).fit_resamples(folds)
        for skip in (True, False)
    )
    assert skipped.collect_metrics().equals(plain.collect_metrics())

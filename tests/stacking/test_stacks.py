"""Ensembles, against the stacks package."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

PENGUINS = tv.data("penguins").drop_nulls().gather_every(3)
PREDICTORS = "bill_depth_mm", "flipper_length_mm"
CASES = {
    "numbers": (PENGUINS.select(*PREDICTORS, y="bill_length_mm"), "regression", "linear_reg"),
    "two": (PENGUINS.select(*PREDICTORS, y="sex"), "classification", "logistic_reg"),
    "three": (PENGUINS.select(*PREDICTORS, y="island"), "classification", "decision_tree"),
}


def candidates(case):
    data, mode, plain = CASES[case]
    tv.set_seed(1)
    folds, keep = tv.vfold_cv(data, v=3, repeats=2), tv.control_stack_grid()
    near = tv.nearest_neighbor(mode, neighbors=tv.tune(), weight_func="gaussian")
    return (
        near.tune_grid("y ~ .", folds, grid=tv.crossing(neighbors=[3, 15]), control=keep),
        getattr(tv, plain)(mode).fit_resamples("y ~ .", folds, control=keep),
    )


def gathered(case):
    near, plain = candidates(case)
    return tv.stacks().add_candidates(near, "near").add_candidates(plain, "plain")


@pytest.mark.parametrize("case", CASES)
def test_an_ensemble_is_that_of_r(case, tmp_path):
    (data, mode, plain), stack = CASES[case], gathered(case)
    tv.set_seed(2)
    fit = stack.blend_predictions(penalty=[0.001, 0.02, 0.1], times=4).fit_members()
    type, new = "numeric" if case == "numbers" else "prob", data.head(4)
    assert_same_as_r(
        [
            *(stack.data.head(5), fit.penalty, fit.metrics.select(".metric", "mean")),
            *(fit.collect_parameters("near"), fit.predict(new, type, members=True)),
            fit.augment(new, members=True),
        ],
        f"""suppressMessages({{library(tidymodels); library(stacks)}})
        set.seed(1); folds <- vfold_cv(x, 3, 2); keep <- control_stack_grid()
        near <- nearest_neighbor("{mode}", neighbors = tune(), weight_func = "gaussian") |>
          tune_grid(y ~ ., folds, grid = tibble(neighbors = c(3, 15)), control = keep)
        plain <- fit_resamples({plain}("{mode}"), y ~ ., folds, control = keep)
        s <- stacks() |> add_candidates(near) |> add_candidates(plain)
        set.seed(2)
        f <- fit_members(blend_predictions(s, penalty = c(0.001, 0.02, 0.1), times = 4))
        list(head(as_tibble(s), 5), f$penalty, f$metrics[c(".metric", "mean")],
          collect_parameters(f, "near"), predict(f, x[1:4, ], "{type}", members = TRUE),
          augment(f, x[1:4, ], members = TRUE))""",
        tolerance="glmnet",
        x=data,
    )
    tv.save(fit, tmp_path / "stack")
    loaded = tv.load(tmp_path / "stack")
    assert_frame_equal(loaded.predict(new), fit.predict(new))
    assert repr(loaded) == repr(fit)
    if case == "three":
        for picture in ("performance", "members", "weights"):
            fit.autoplot(picture).draw()


def test_a_workflow_set_is_added_by_its_ids_and_twins_are_left_out():
    data = CASES["numbers"][0]
    formulas = {"a": "y ~ bill_depth_mm", "b": "y ~ .", "c": "y ~ ."}
    results = tv.workflow_set(formulas, {"lm": tv.linear_reg()}).workflow_map(
        "fit_resamples", resamples=tv.vfold_cv(data, v=3), control=tv.control_stack_resamples()
    )
    with pytest.warns(tv.TidyvalWarning, match="c_lm_0_0_0"):
        stack = tv.stacks().add_candidates(results)
    assert stack.data.columns == ["y", "a_lm_0_0_0", "b_lm_0_0_0"]
    empty = stack.blend_predictions(penalty=1e3, metric=tv.metric_set(tv.rmse), times=2)
    assert empty.fit_members().predict(data)[".pred"].mean() == pytest.approx(data["y"].mean())


def test_bad_input_is_named():
    data, (near, plain) = CASES["numbers"][0], candidates("numbers")
    stack, keep, line = tv.stacks().add_candidates(plain), tv.control_stack_grid(), tv.linear_reg()
    logged = line.fit_resamples("log(y) ~ .", plain.resamples, control=keep)
    calls = {
        "at least two": stack.blend_predictions,
        "already has": lambda: stack.add_candidates(near, "linear_reg"),
        "another scale": lambda: stack.add_candidates(logged),
        "not saved": lambda: stack.add_candidates(line.fit_resamples("y ~ .", plain.resamples)),
        "other resamples": lambda: stack.add_candidates(
            line.fit_resamples("y ~ .", tv.vfold_cv(data, v=3), control=keep)
        ),
        "fit_members": lambda: stack.add_candidates(near).blend_predictions(times=2).predict(data),
        "`candidates` must": lambda: stack.add_candidates(pl.DataFrame()),
    }
    for message, call in calls.items():
        with pytest.raises(tv.TidyvalError, match=message):
            call()


def test_a_bayesian_search_can_be_stacked():
    folds = tv.vfold_cv(tv.data("mtcars"), v=3)
    lasso = tv.workflow("mpg ~ wt + hp", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    ranges = tv.parameters(tv.penalty((-1, 0.5)))
    control = tv.control_stack_bayes()
    results = lasso.tune_bayes(folds, iter=1, initial=3, param_info=ranges, control=control)
    assert tv.stacks().add_candidates(results, name="lasso").collect_parameters("lasso").height == 4


def test_races_are_stacked_as_in_r():
    data = CASES["numbers"][0]
    tv.set_seed(1)
    folds, keep = tv.vfold_cv(data, v=4), tv.control_race(save_pred=True, burn_in=3)
    near = tv.nearest_neighbor("regression", neighbors=tv.tune())
    grid = tv.crossing(neighbors=[1, 9, 12])
    raced = near.tune_race_anova("y ~ .", folds, grid=grid, control=keep)
    line = tv.linear_reg().fit_resamples("y ~ .", folds, control=tv.control_stack_resamples())
    assert_same_as_r(
        tv.stacks().add_candidates(raced, "raced").add_candidates(line, "line").data,
        """suppressMessages({library(tidymodels); library(stacks); library(finetune)})
        set.seed(1); folds <- vfold_cv(x, 4)
        raced <- tune_race_anova(nearest_neighbor("regression", neighbors = tune()), y ~ ., folds,
          grid = tibble(neighbors = c(1, 9, 12)),
          control = control_race(save_pred = TRUE, save_workflow = TRUE))
        line <- fit_resamples(linear_reg(), y ~ ., folds, control = control_stack_resamples())
        as_tibble(stacks() |> add_candidates(raced) |> add_candidates(line))""",
        x=data,
    )


def test_incomplete_rows_and_a_constant_candidate_are_blended_as_in_r():
    data = CASES["numbers"][0]
    data = data.with_columns(data["bill_depth_mm"].clone().scatter([3, 40], None))
    tv.set_seed(1)
    folds, keep = tv.vfold_cv(data, v=3), tv.control_stack_resamples()
    stack = tv.stacks()
    with collect_warnings():
        for name, terms in {"a": "bill_depth_mm", "b": "flipper_length_mm", "k": "1"}.items():
            flow = tv.workflow("y ~ .").add_model(tv.linear_reg(), formula=f"y ~ {terms}")
            stack = stack.add_candidates(flow.fit_resamples(folds, control=keep), name)
        fit = stack.blend_predictions(penalty=0.01, non_negative=False, times=2).fit_members()
    assert_same_as_r(
        [fit.predict(data.head(5)), fit.predict(data.head(1))],
        """suppressMessages({library(tidymodels); library(stacks)})
        set.seed(1); folds <- vfold_cv(x, 3); s <- stacks()
        formulas <- list(a = y ~ bill_depth_mm, b = y ~ flipper_length_mm, k = y ~ 1)
        for (name in names(formulas)) {
          flow <- add_model(workflow(y ~ .), linear_reg(), formula = formulas[[name]])
          r <- fit_resamples(flow, folds, control = control_stack_resamples())
          s <- add_candidates(s, r, name = name)
        }
        f <- fit_members(blend_predictions(s, penalty = 0.01, non_negative = FALSE, times = 2))
        list(predict(f, x[1:5, ]), predict(f, x[1, ]))""",
        tolerance="glmnet",
        x=data,
    )

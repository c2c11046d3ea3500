import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars")
LASSO = tv.linear_reg(penalty=tv.tune(), engine="glmnet")


def test_a_set_is_searched_and_ranked_as_in_r():
    tv.set_seed(1)
    folds = tv.vfold_cv(CARS, 3)
    start = tv.workflow_set(
        ["mpg ~ wt + hp", "mpg ~ .", tv.recipe("mpg ~ .", CARS)],
        {"lm": tv.linear_reg(), "net": LASSO},
    )
    start = start.option_add(id="formula_1_net", grid=tv.crossing(penalty=[0.1, 1]))
    start = start.option_add(id=["formula_2_net", "recipe_net"], grid=3)
    done = start.workflow_map(resamples=folds, control=tv.control_grid(save_pred=True))
    ours = [
        tv.runif(1),
        done.wflow_id,
        done.collect_metrics(),
        done.collect_metrics(summarize=False).head(8),
        done.rank_results(select_best=True).drop("rank").sort("wflow_id", ".metric"),
        done[["formula_1_lm", "formula_1_net"]].rank_results("rsq"),
        done.collect_predictions(select_best=True, metric="rmse").gather_every(13),
        done.extract_workflow_set_result("formula_1_net").show_best(metric="rmse"),
        done.fit_best().predict(CARS.head(3)),
    ]
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        loadNamespace("glmnet")
        set.seed(1)
        folds <- vfold_cv(mtcars, 3)
        x <- workflow_set(list(mpg ~ wt + hp, mpg ~ ., recipe(mpg ~ ., mtcars)),
               list(lm = linear_reg(), net = linear_reg(penalty = tune(), engine = "glmnet"))) |>
          option_add(id = "formula_1_net", grid = crossing(penalty = c(0.1, 1))) |>
          option_add(id = "formula_2_net", grid = 3) |> option_add(id = "recipe_net", grid = 3) |>
          workflow_map(resamples = folds,
                       control = control_grid(save_pred = TRUE, save_workflow = TRUE))
        predictions <- collect_predictions(x, select_best = TRUE, metric = "rmse")
        list(runif(1), x$wflow_id, collect_metrics(x),
             head(collect_metrics(x, summarize = FALSE), 8),
             rank_results(x, select_best = TRUE) |> select(-rank) |> arrange(wflow_id, .metric),
             rank_results(x[1:2, ], "rsq"),
             mutate(predictions[seq(1, nrow(predictions), 13), ], .row = .row - 1),
             show_best(extract_workflow_set_result(x, "formula_1_net"), metric = "rmse"),
             predict(fit_best(x), head(mtcars, 3)))
        """,
    )


def test_a_workflow_that_fails_is_reported_while_the_others_go_on():
    start = tv.workflow_set({"good": "mpg ~ wt", "bad": "mpg ~ nope"}, [tv.linear_reg()])
    with pytest.warns(tv.TidyvalWarning, match="'bad_linear_reg' failed"):
        done = start.workflow_map("fit_resamples", resamples=tv.vfold_cv(CARS, 3))
    with pytest.warns(tv.TidyvalWarning, match="left out"):
        assert set(done.rank_results()["wflow_id"]) == {"good_linear_reg"}
    assert "'nope'" in repr(done)
    assert done["good_linear_reg"].collect_notes().columns[:2] == ["wflow_id", "id"]


def test_sets_are_joined_and_taken_apart():
    folds = tv.vfold_cv(CARS, 4)
    paired = tv.workflow_set(["mpg ~ wt", "mpg ~ ."], [tv.linear_reg(), LASSO], cross=False)
    assert paired.wflow_id == ["formula_1_linear_reg_1", "formula_2_linear_reg_2"]
    last = paired.wflow_id[1]
    assert paired.extract_preprocessor(last) == "mpg ~ ."
    assert (
        tv.extract_workflow(paired, last).model.engine == paired.extract_spec_parsnip(last).engine
    )
    assert paired.extract_parameter_set_dials(last).id == ["penalty"]
    raced = (
        paired.option_add(iter=3)
        .option_remove("iter")
        .workflow_map("tune_race_anova", resamples=folds, grid=4)
    )
    other = tv.as_workflow_set(hp=tv.fit_resamples(tv.linear_reg(), "mpg ~ hp", folds))
    assert (raced + other).rank_results(select_best=True)["wflow_id"][-1] == "hp"


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda x: x.collect_metrics(), "workflow_map"),
        (lambda x: x.workflow_map(), "`resamples`"),
        (lambda x: x.workflow_map(resamples=tv.vfold_cv(CARS), iter=2), "no option 'iter'"),
        (lambda x: x.option_add(gird=1), "'grid'"),
        (lambda x: x.option_add(grid=1).option_add(grid=2, strict=True), "option_remove"),
        (lambda x: x.extract_workflow("a_nte"), "Did you mean 'a_net'"),
        (lambda x: x + x, "Two workflows"),
        (
            lambda x: tv.as_workflow_set(
                **{n: tv.linear_reg().fit_resamples("mpg ~ wt", tv.vfold_cv(CARS, 3)) for n in "ab"}
            ).rank_results(),
            "different resamples",
        ),
    ],
)
def test_mistakes_name_the_cause_and_the_remedy(action, message):
    with pytest.raises(tv.ArgumentError, match=message):
        action(tv.workflow_set({"a": "mpg ~ ."}, {"net": LASSO}))

import pickle

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

POINTS = tv.data("two_class_dat").head(60)
CARS = tv.data("mtcars")
LASSO_DATA = {
    "sex": tv.data("penguins").filter(pl.col("sex").is_not_null()).drop("year"),
    # Has missing values.
    "Status": tv.data("credit_data").head(600).drop("Home", "Marital", "Job"),
    # The first level is not first in the alphabet.
    "Attrition": tv.data("attrition")
    .head(400)
    .select(pl.col("Attrition").cast(pl.Enum(["Yes", "No"])), "Age", "OverTime", "JobRole"),
}


@pytest.mark.parametrize(
    ("outcome", "seed"),
    [
        ("sex", 42),
        *(
            pytest.param(*case, marks=pytest.mark.requires_r)
            for case in [("sex", 7), ("sex", -3), ("Status", 1), ("Attrition", 2)]
        ),
    ],
)
def test_the_lasso_from_split_to_test_set_gives_the_numbers_of_r(outcome, seed):
    data = LASSO_DATA[outcome]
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
        resamples=tv.vfold_cv(train, v=10, strata=outcome),
        grid=tv.grid_regular(tv.penalty(range=(-4, 0)), levels=20),
        metrics=tv.metric_set(tv.roc_auc, tv.accuracy),
    )
    best = results.select_by_one_std_err(tv.desc("penalty"), metric="roc_auc")
    metrics = tv.metric_set(tv.accuracy, tv.sens, tv.spec, tv.roc_auc)
    final = workflow.finalize_workflow(best).last_fit(split, metrics=metrics)
    ours = [
        train.height,
        results.collect_metrics(),
        results.show_best(metric="roc_auc"),
        best,
        final.collect_metrics(),
        tv.conf_mat(final.collect_predictions(), outcome, ".pred_class").table,
        tv.runif(1),
    ]
    assert_same_as_r(
        ours,
        f"""
        library(tidymodels)
        loadNamespace("glmnet")
        set.seed(seed)
        split <- initial_split(data, prop = 0.75, strata = {outcome})
        train <- training(split)
        rec <- recipe({outcome} ~ ., data = train) |>
          step_impute_median(all_numeric_predictors()) |>
          step_dummy(all_nominal_predictors()) |>
          step_normalize(all_numeric_predictors())
        wf <- workflow(rec, logistic_reg(penalty = tune(), mixture = 1) |> set_engine("glmnet"))
        folds <- vfold_cv(train, v = 10, strata = {outcome})
        results <- tune_grid(wf, folds, grid = grid_regular(penalty(c(-4, 0)), levels = 20),
                             metrics = metric_set(roc_auc, accuracy))
        best <- select_by_one_std_err(results, desc(penalty), metric = "roc_auc")
        final <- last_fit(finalize_workflow(wf, best), split,
                          metrics = metric_set(accuracy, sens, spec, roc_auc))
        list(nrow(train), collect_metrics(results), show_best(results, metric = "roc_auc"), best,
             collect_metrics(final),
             unclass(conf_mat(collect_predictions(final), {outcome}, .pred_class)$table), runif(1))
        """,
        data=data,
        seed=seed,
    )


def test_every_reader_of_a_search_over_recipe_and_model_matches_r():
    tv.set_seed(1)
    folds = tv.vfold_cv(POINTS, 3, repeats=2)
    workflow = tv.workflow(
        tv.recipe("Class ~ .", POINTS).step_poly("A", degree=tv.tune()),
        tv.logistic_reg(penalty=tv.tune(), mixture=tv.tune("alpha"), engine="glmnet"),
    )
    grid = pl.DataFrame(
        {"degree": [2, 1, 2, 1], "penalty": [0.1, 0.1, 0.01, 0.05], "alpha": [1.0, 1, 1, 0.5]}
    )
    results = workflow.tune_grid(
        folds,
        grid=grid,
        metrics=tv.metric_set(tv.roc_auc, tv.sens, tv.accuracy),
        control=tv.control_grid(save_pred=True, event_level="second"),
    )
    results = pickle.loads(pickle.dumps(results))
    best = results.select_best(metric="roc_auc")
    ours = {
        "metrics": results.collect_metrics(),
        "each": results.collect_metrics(summarize=False),
        "wide": results.collect_metrics(type="wide"),
        "wide_each": results.collect_metrics(type="wide", summarize=False),
        "best": best,
        "loss": results.select_by_pct_loss("degree", metric="roc_auc", limit=5),
        "predictions": results.collect_predictions().gather_every(7),
        "of_best": results.collect_predictions(parameters=best).gather_every(7),
        "averaged": results.collect_predictions(summarize=True).gather_every(7),
        "confusion": results.conf_mat_resampled(parameters=best),
        "augmented": results.augment().head(9),
        "computed": results.compute_metrics(tv.metric_set(tv.spec, tv.kap), event_level="second"),
        "refitted": results.fit_best().predict(POINTS.head(3), "prob"),
    }
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        set.seed(1)
        folds <- vfold_cv(data, 3, repeats = 2)
        wf <- workflow(recipe(Class ~ ., data) |> step_poly(A, degree = tune()),
                       logistic_reg(penalty = tune(), mixture = tune("alpha"), engine = "glmnet"))
        x <- tune_grid(wf, folds, grid = grid, metrics = metric_set(roc_auc, sens, accuracy),
          control = control_grid(save_pred = TRUE, event_level = "second", save_workflow = TRUE))
        best <- select_best(x, metric = "roc_auc")
        some <- function(rows) mutate(rows[seq(1, nrow(rows), 7), ], .row = .row - 1)
        list(metrics = collect_metrics(x), each = collect_metrics(x, summarize = FALSE),
             wide = collect_metrics(x, type = "wide"),
             wide_each = collect_metrics(x, type = "wide", summarize = FALSE), best = best,
             loss = select_by_pct_loss(x, degree, metric = "roc_auc", limit = 5),
             predictions = some(collect_predictions(x)),
             of_best = some(collect_predictions(x, parameters = best)),
             averaged = some(collect_predictions(x, summarize = TRUE)),
             confusion = conf_mat_resampled(x, parameters = best), augmented = head(augment(x), 9),
             # R's compute_metrics() pools the folds of each repeat, so it is not the oracle here.
             computed = collect_metrics(tune_grid(wf, folds, grid = grid,
               metrics = metric_set(spec, kap), control = control_grid(event_level = "second"))),
             refitted = predict(fit_best(x), head(data, 3), "prob"))
        """,
        data=POINTS,
        grid=grid,
    )


def test_a_grid_size_gives_the_candidates_of_r():
    tv.set_seed(5)
    folds = tv.vfold_cv(CARS, 3)
    ours = [
        tv.linear_reg(penalty=tv.tune(), mixture=mixture, engine="glmnet")
        .tune_grid("mpg ~ .", folds, grid=size)
        .collect_metrics()
        .drop("mean", "std_err")
        for mixture, size in [(tv.tune(), 20), (1, 6)]
    ]
    assert_same_as_r(
        [*ours, tv.runif(1)],
        """
        library(tidymodels)
        loadNamespace("glmnet")
        set.seed(5)
        folds <- vfold_cv(mtcars, 3)
        search <- function(spec, size) tune_grid(spec, mpg ~ ., folds, grid = size) |>
          collect_metrics() |> select(-mean, -std_err)
        list(search(linear_reg(penalty = tune(), mixture = tune(), engine = "glmnet"), 20),
             search(linear_reg(penalty = tune(), mixture = 1, engine = "glmnet"), 6), runif(1))
        """,
    )


def test_bootstraps_leave_the_apparent_sample_out_of_the_mean_as_in_r():
    tv.set_seed(2)
    results = tv.fit_resamples(
        tv.linear_reg(),
        "mpg ~ wt",
        tv.bootstraps(CARS, 3, apparent=True),
        control=tv.control_resamples(save_pred=True, extract=lambda fitted: fitted.tidy()),
    )
    extracts = results.collect_extracts()
    ours = [
        results.collect_metrics(),
        results.collect_metrics(summarize=False),
        results.select_best(metric="rmse"),
        results.collect_predictions(),
        extracts.drop(".extracts"),
        pl.concat(extracts[".extracts"]),
    ]
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        set.seed(2)
        x <- fit_resamples(linear_reg(), mpg ~ wt, bootstraps(mtcars, 3, apparent = TRUE),
                           control = control_resamples(save_pred = TRUE, extract = tidy))
        list(collect_metrics(x), collect_metrics(x, summarize = FALSE),
             select_best(x, metric = "rmse"), mutate(collect_predictions(x), .row = .row - 1),
             select(collect_extracts(x), -.extracts), bind_rows(collect_extracts(x)$.extracts))
        """,
    )


@pytest.mark.parametrize("add", [False, True])
def test_a_validation_set_leads_to_the_final_fits_of_r(add):
    tv.set_seed(3)
    split = tv.initial_validation_split(CARS)
    workflow = tv.workflow("mpg ~ wt + hp", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    results = workflow.tune_grid(tv.validation_set(split), grid=tv.crossing(penalty=[0.5, 2]))
    chosen = workflow.finalize_workflow(results.select_best(metric="rmse"))
    final = chosen.last_fit(split, add_validation_set=add)
    ours = [
        results.collect_metrics(),
        results.fit_best(add_validation_set=add).tidy(),
        final.collect_predictions(),
        final.augment().drop(".resid"),
        tv.extract_fit_parsnip(final).tidy(),
    ]
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        set.seed(3)
        split <- initial_validation_split(as_tibble(mtcars))
        wf <- workflow(mpg ~ wt + hp, linear_reg(penalty = tune(), engine = "glmnet"))
        x <- tune_grid(wf, validation_set(split), grid = crossing(penalty = c(0.5, 2)),
                       control = control_grid(save_workflow = TRUE))
        final <- last_fit(finalize_workflow(wf, select_best(x, metric = "rmse")), split,
                          add_validation_set = add)
        list(collect_metrics(x), tidy(fit_best(x, add_validation_set = add)),
             mutate(collect_predictions(final), .row = .row - 1),
             # R's own augment(final) binds the predictions to the wrong rows.
             augment(extract_workflow(final), testing(split)),
             tidy(extract_fit_parsnip(final)))
        """,
        add=add,
    )


def test_leave_one_out_is_scored_on_the_pooled_predictions():
    results = tv.fit_resamples(tv.linear_reg(), "mpg ~ wt + hp", tv.loo_cv(CARS))
    summary = results.collect_metrics()
    assert summary["n"].to_list() == [32, 32]
    assert_same_as_r(
        summary["mean"],
        """
        errors <- rstandard(lm(mpg ~ wt + hp, mtcars), type = "predictive")
        c(sqrt(mean(errors^2)), cor(mtcars$mpg, mtcars$mpg - errors)^2)
        """,
    )


def test_a_string_outcome_keeps_its_levels_in_a_fold_that_lacks_one():
    data = pl.DataFrame({"x": [1.0, 2, 3, 4, 5, 6, 7], "y": list("ababcab")})
    split = tv.make_splits({"analysis": range(4), "assessment": [4, 5, 6]}, data)
    with pytest.warns(tv.TidyvalWarning, match="no training rows of 'c'"):
        final = tv.last_fit(tv.logistic_reg(), "y ~ x", split, metrics=tv.metric_set(tv.accuracy))
    assert final.collect_predictions()["y"].to_list() == ["c", "a", "b"]


def test_a_second_model_on_the_same_test_set_is_warned_of():
    split = tv.initial_split(CARS)
    for _ in range(2):
        tv.last_fit(tv.linear_reg(), "mpg ~ wt", split)
    with pytest.warns(tv.TidyvalWarning, match="no clean estimate"):
        tv.last_fit(tv.linear_reg(), "mpg ~ hp", split)


LASSO = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
PLAIN = tv.workflow("mpg ~ wt", tv.linear_reg())


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda folds: LASSO.tune_grid(folds, grid=tv.crossing(cost=1)), "'cost'.*'penalty'"),
        (lambda folds: LASSO.tune_grid(folds, grid=tv.crossing(penalty=[])), "no rows"),
        (lambda folds: LASSO.tune_grid(folds, grid=tv.crossing(penalty=[1, None])), "missing"),
        (lambda folds: LASSO.tune_grid(folds, grid=tv.crossing(penalty=-1)), "`penalty`"),
        (lambda folds: LASSO.tune_grid(folds, param_info=tv.parameters(tv.cost())), "param_info"),
        (lambda folds: LASSO.fit_resamples(folds), "tune_grid"),
        (lambda folds: LASSO.finalize_workflow({"cost": 1}), "no value for 'penalty'"),
        (lambda folds: PLAIN.fit_resamples(CARS), "vfold_cv"),
        (lambda folds: PLAIN.fit_resamples("mpg ~ hp", folds), "its own preprocessor"),
        (lambda folds: PLAIN.last_fit(folds), "initial_split"),
        (lambda folds: PLAIN.fit_resamples(folds, metrics=tv.rmse), "metric_set"),
        (lambda folds: PLAIN.fit_resamples(folds, metrics=tv.metric_set(tv.kap)), "regression"),
        (lambda folds: PLAIN.fit_resamples(folds).collect_predictions(), "save_pred=True"),
        (lambda folds: PLAIN.fit_resamples(folds).collect_extracts(), "extract="),
        (lambda folds: PLAIN.fit_resamples(folds).select_best(metric="rsme"), "mean 'rmse'"),
        (lambda folds: PLAIN.update_formula("mpg ~ w").fit_resamples(folds), "column 'w'"),
        (lambda folds: tv.linear_reg().fit_resamples(folds), "formula or a recipe"),
        (lambda folds: tv.control_grid(event_level=2), "event_level"),
    ],
)
def test_mistakes_name_the_cause_and_the_remedy(action, message):
    with pytest.raises(tv.TidyvalError, match=message):
        action(tv.vfold_cv(CARS, 3))

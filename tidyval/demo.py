"""The example that `tidyval demo` runs: a lasso, tuned and tested on the penguins."""

import polars as pl

from tidyval import datasets, dials, parsnip, recipes, rsample, tuning, workflows, yardstick
from tidyval.r import cross_check
from tidyval.r.locate import find_interpreter
from tidyval.random import set_seed
from tidyval.tuning.collect import collect_metrics
from tidyval.tuning.predictions import collect_predictions
from tidyval.verbs import tune


def demo(check: bool) -> bool:
    """Print the example's results, and with `check` whether real R agrees."""
    if check:
        find_interpreter()
    penguins = datasets.data("penguins").filter(pl.col("sex").is_not_null()).drop("year")

    set_seed(42)
    split = rsample.initial_split(penguins, prop=0.75, strata="sex")
    train = rsample.training(split)
    recipe = recipes.recipe("sex ~ .", data=train)
    recipe = recipes.step_impute_median(recipe, recipes.all_numeric_predictors())
    recipe = recipes.step_dummy(recipe, recipes.all_nominal_predictors())
    recipe = recipes.step_normalize(recipe, recipes.all_numeric_predictors())
    lasso = parsnip.set_engine(parsnip.logistic_reg(penalty=tune(), mixture=1), "glmnet")
    workflow = workflows.add_model(workflows.add_recipe(workflows.workflow(), recipe), lasso)

    print(f"Tuning a lasso that tells the sex of a penguin, on {train.height} training rows.")
    results = tuning.tune_grid(
        workflow,
        resamples=rsample.vfold_cv(train, v=10, strata="sex"),
        grid=dials.grid_regular(dials.penalty(range=(-4, 0)), levels=20),
        metrics=yardstick.metric_set(yardstick.roc_auc, yardstick.accuracy),
    )
    best = tuning.select_by_one_std_err(results, tuning.desc("penalty"), metric="roc_auc")
    final = tuning.last_fit(tuning.finalize_workflow(workflow, best), split)
    confusion = yardstick.conf_mat(collect_predictions(final), "sex", ".pred_class")

    with pl.Config(float_precision=8, tbl_hide_dataframe_shape=True, fmt_str_lengths=40):
        _show("The best penalties", tuning.show_best(results, metric="roc_auc", n=3))
        print(f"\nThe simplest within one standard error: penalty {best['penalty'][0]:.8g}")
        _show("On the test set", collect_metrics(final))
        _show("Its confusion matrix", confusion)
    if not check:
        print("\nRun `tidyval demo --check` to replay all this in real R.")
        return True
    print("\nReplaying it in R, which takes a while...", flush=True)
    report = cross_check(final)
    print(f"\n{report}")
    return report.ok


def _show(title: str, value: object) -> None:
    print(f"\n{title}:\n{value}")

"""Resampling a workflow as it is, or for each row of a grid."""

from numbers import Real

import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frames import pick
from tidyval.core.intake import Data, as_frame
from tidyval.dials.grids import grid_space_filling
from tidyval.dials.parameter_set import ParameterSet, finalized
from tidyval.parsnip.spec import ModelSpec
from tidyval.recipes.specification import Recipe
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control
from tidyval.tuning.evaluate import evaluate, gather
from tidyval.tuning.plan import checked_grid, with_configs
from tidyval.tuning.results import Search, Times, TuneResults
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.molding import mold
from tidyval.yardstick.sets import MetricSet


def known_ranges(search: Search) -> ParameterSet:
    """The search's parameters, with ranges such as that of `mtry` taken from the predictors."""
    parameters, workflow = search.parameters, search.workflow
    if not any(parameters[id].has_unknowns for id in parameters):
        return parameters
    if isinstance(workflow.preprocessor, Recipe) and workflow.preprocessor.tunables():
        raise ArgumentError(
            "A range depends on the predictors, which the tuned recipe changes. Give it in "
            "`param_info`, as in extract_parameter_set_dials(workflow).update(mtry=mtry((1, 5)))."
        )
    trained, training = mold(workflow, search.resamples.data)
    if trained.recipe is not None:
        return finalized(parameters, pick(trained.recipe.training, trained.recipe.predictors))
    return finalized(parameters, training.task.x.to_frame())


def candidates_of(search: Search, grid: int | Data) -> tuple[pl.DataFrame, list[int]]:
    """The candidates of a `grid` argument, sorted by label, and their numbers as it has them."""
    tunables = search.workflow.tunables()
    if isinstance(grid, Real | int):
        frame = grid_space_filling(known_ranges(search), size=check_whole(grid, "grid"))
    else:
        frame = checked_grid(as_frame(grid, "grid"), tunables)
    labelled = with_configs(frame, tunables)
    return labelled.sort(".config"), (labelled[".config"].rank("ordinal") - 1).to_list()


def untuned_candidate() -> pl.DataFrame:
    return with_configs(pl.DataFrame(), [])


@verb("tune", formulas="preprocessor")
def tune_grid(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: int | Data = 10,
    metrics: MetricSet | None = None,
    eval_time: Times = None,
    control: Control | None = None,
) -> TuneResults:
    """Score each candidate of a grid on each resample.

    Call it as `tune_grid(workflow, resamples)` or `tune_grid(model, preprocessor, resamples)`.
    `grid` is a frame with a column for each `tune()`, or the size of a space-filling grid over the
    ranges in `param_info`. A fit that fails becomes a note while the others go on, and Ctrl-C keeps
    the resamples that have finished. A survival model is scored at each `eval_time`.

    `object` is the workflow or the model, and `preprocessor` a formula or a recipe. `resamples`
    come from a function such as `vfold_cv`, `metrics` from `metric_set`, and `control` from
    `control_grid`.

    >>> cars = tv.data("mtcars")
    >>> lasso = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> results = lasso.tune_grid(tv.vfold_cv(cars, v=4), grid=tv.crossing(penalty=[0.5, 4]))
    >>> results.select_best(metric="rmse").rows()
    [(0.5, 'pre0_mod1_post0')]
    """
    search = new_search(
        *workflow_and_rows(object, preprocessor, resamples), metrics, control, param_info, eval_time
    )
    return search_grid(search, grid)


def search_grid(search: Search, grid: int | Data) -> TuneResults:
    if search.parameters or not isinstance(grid, Real | int):
        candidates, order = candidates_of(search, grid)
    else:
        warn("Nothing is marked with tune(), so the workflow is resampled as it is.")
        candidates, order = untuned_candidate(), [0]
    return gather(search, candidates, evaluate(search, candidates, order))


@verb("tune", formulas="preprocessor")
def fit_resamples(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    metrics: MetricSet | None = None,
    eval_time: Times = None,
    control: Control | None = None,
) -> TuneResults:
    """Fit on each resample's analysis rows, and score on its assessment rows.

    Call it as `fit_resamples(workflow, resamples)` or with a model, a preprocessor and resamples.
    The default metrics are rmse and rsq, or roc_auc, accuracy and brier_class.

    `preprocessor`, `resamples`, `metrics` and `control` are as in `tune_grid`.

    A survival model is scored at each `eval_time`.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> scores = flow.fit_resamples(folds).collect_metrics()
    >>> scores.select(".metric", pl.col("mean").round(2)).rows()
    [('rmse', 3.06), ('rsq', 0.82)]
    """
    search = new_search(
        *workflow_and_rows(object, preprocessor, resamples), metrics, control, eval_time=eval_time
    )
    check_tuned(search.workflow.tunables(), "resample the workflow")
    candidates = untuned_candidate()
    return gather(search, candidates, evaluate(search, candidates))

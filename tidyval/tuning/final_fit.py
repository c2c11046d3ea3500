"""The fit that ends a search, and the one look at the test set."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError, warn
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.postprocess.specification import Tailor
from tidyval.recipes.specification import Recipe
from tidyval.rsample.calibration import divided
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit, analysis, assessment, other_rows
from tidyval.tuning.control import Control, control_last_fit
from tidyval.tuning.evaluate import evaluate, gather
from tidyval.tuning.finalizing import Chosen, finalize_workflow
from tidyval.tuning.grid import untuned_candidate
from tidyval.tuning.results import LastFit, Times, TuneResults, as_subclass
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.tuning.selection import select_best
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.workflows import extractors
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.fitting import fit
from tidyval.yardstick.sets import MetricSet

_tested: WeakKeyDictionary[Split | ThreeWaySplit, str] = WeakKeyDictionary()


def _description(workflow: Workflow) -> str:
    """Text that differs between workflows that could predict differently."""
    recipe = workflow.preprocessor
    steps = [(s.terms, s.arguments) for s in recipe.steps] if isinstance(recipe, Recipe) else ()
    roles = recipe.roles if isinstance(recipe, Recipe) else ()
    return f"{workflow} {workflow.model_formula} {roles} {steps}"


def _warn_of_second_look(split: Split | ThreeWaySplit, workflow: Workflow) -> None:
    description = _description(workflow)
    if _tested.setdefault(split, description) != description:
        warn(
            "This test set has already scored a different model, so choosing between them leaves "
            "no clean estimate. Compare models on resamples of the training set."
        )


def _without_third_set(split: ThreeWaySplit, add_validation_set: bool) -> Split:
    origin: dict[str, Any] = {"kind": split.kind, "settings": split.settings}
    if add_validation_set:
        return Split(split.data, np.append(split.train_id, split.val_id), **origin)
    kept = other_rows(split.val_id, split.data.height)
    return Split(split.data[kept], np.searchsorted(kept, split.train_id), **origin)


def _as_resamples(split: object, add_validation_set: bool) -> Rset:
    if isinstance(split, ThreeWaySplit):
        split = _without_third_set(split, add_validation_set)
    elif not isinstance(split, Split):
        raise ArgumentError(
            f"`split` must come from a function such as initial_split(), not be a "
            f"{type(split).__name__}."
        )
    elif add_validation_set:
        raise ArgumentError("`add_validation_set` needs a split from initial_validation_split().")
    named = replace(split, id={"id": "train/test split"})
    return Rset((named,), "manual_rset")


@verb("tune", formulas="preprocessor")
def last_fit(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Split | ThreeWaySplit | None = None,
    split: Split | ThreeWaySplit | None = None,
    *,
    metrics: MetricSet | None = None,
    eval_time: Times = None,
    control: Control | None = None,
    add_validation_set: bool = False,
) -> LastFit:
    """Fit on a split's training rows and score on its test rows.

    Call it as `last_fit(workflow, split)` or `last_fit(model, preprocessor, split)`. Read the
    result with `collect_metrics`, `collect_predictions` and `extract_workflow`. Testing a second,
    different model on the same split gives a warning.

    `split` comes from `initial_split` or a relative. `preprocessor`, `metrics` and `control` are as
    in `tune_grid`. With a three-way split, `add_validation_set=True` trains on the validation rows
    too.

    A survival model is scored at each `eval_time`.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> final = flow.last_fit(tv.initial_split(tv.data("mtcars")))
    >>> final.collect_metrics().select(".metric", pl.col(".estimate").round(2)).rows()
    [('rmse', 3.38), ('rsq', 0.74)]
    """
    workflow, given = workflow_and_rows(object, preprocessor, split, "split")
    check_tuned(workflow.tunables(), "fit the workflow")
    resamples = _as_resamples(given, check_flag(add_validation_set, "add_validation_set"))
    control = control_last_fit() if control is None else control
    search = new_search(workflow, resamples, metrics, control, eval_time=eval_time)
    candidates = untuned_candidate()
    evaluation = evaluate(search, candidates, streams=[None], keep_fits=True)
    results = gather(search, candidates, evaluation)
    assert isinstance(given, Split | ThreeWaySplit)
    _warn_of_second_look(given, search.workflow)
    return as_subclass(results, LastFit, workflow=evaluation.reports[0].fits[0])


@verb("tune")
def fit_best(
    x: TuneResults,
    *,
    metric: str | None = None,
    parameters: Chosen | None = None,
    add_validation_set: bool | None = None,
) -> Workflow:
    """Fit the best candidate, or the one in `parameters`, on all the resampled rows.

    With a validation set, its rows are left out unless `add_validation_set` is True. A tailor
    that calibrates gets a quarter of the rows, and the model the others.
    """
    if metric is not None and parameters is not None:
        raise ArgumentError("Give `metric` or `parameters`, not both.")
    if parameters is None:
        first = x.search.main_metric.name
        parameters = select_best(x, metric=first if metric is None else metric)
    data, is_validation = x.resamples.data, x.resamples.kind == "validation_set"
    if add_validation_set is not None and not is_validation:
        raise ArgumentError("`add_validation_set` needs resamples from validation_set().")
    if isinstance(x, LastFit) or (is_validation and not add_validation_set):
        data = analysis(x.resamples.members[0])
    workflow = finalize_workflow(_saved_workflow(x), parameters)
    if not workflow.needs_calibration:
        return fit(workflow, data)
    parts = divided(data, x.resamples.members[0], strata=True)
    return fit(workflow, analysis(parts), data_calibration=assessment(parts))


def _saved_workflow(results: TuneResults) -> Workflow:
    if not results.search.control.save_workflow:
        raise ArgumentError("The workflow was not saved. Search without `save_workflow=False`.")
    return results.search.workflow


@verb("tune")
def extract_workflow(x: TuneResults) -> Workflow:
    """The fitted workflow of `last_fit`, or the workflow that a search started from."""
    return x.workflow if isinstance(x, LastFit) else _saved_workflow(x)


@verb("tune")
def extract_spec_parsnip(x: TuneResults) -> ModelSpec:
    """The model's specification."""
    return extract_workflow(x).model


@verb("tune")
def extract_preprocessor(x: TuneResults) -> Preprocessor:
    """The formula, recipe or variables, as they were added."""
    return extract_workflow(x).required_preprocessor


@verb("tune")
def extract_postprocessor(x: TuneResults, *, estimated: bool = False) -> Tailor:
    """The tailor as it was added, or with `estimated=True` the one that `last_fit` trained."""
    return extractors.extract_tailor(extract_workflow(x), estimated=estimated)


@verb("tune")
def extract_recipe(x: TuneResults, *, estimated: bool = True) -> Recipe:
    """The recipe that `last_fit` trained, or with `estimated=False` the one that was added."""
    return extractors.extract_recipe(extract_workflow(x), estimated=estimated)


@verb("tune")
def extract_fit_parsnip(x: LastFit) -> ModelFit:
    """The model that `last_fit` fitted."""
    return x.workflow.fitted.model


@verb("tune")
def extract_fit_engine(x: LastFit) -> EngineFit | LinearModel:
    """The engine's own object from `last_fit`."""
    return extractors.extract_fit_engine(x.workflow)

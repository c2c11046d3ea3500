"""Checking what a search was given."""

from dataclasses import replace

import polars as pl

from tidyval import yardstick
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.factors import as_factor
from tidyval.core.frames import check_not_numbers_as_text
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.control import Control, as_control
from tidyval.tuning.results import Search, Times
from tidyval.verbs.selectors import Selectable, resolve
from tidyval.workflows.building import workflow as new_workflow
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.workflows.extractors import extract_parameter_set_dials
from tidyval.workflows.variables import Variables
from tidyval.yardstick.metric import as_metric
from tidyval.yardstick.sets import MetricSet


def workflow_and_rows(
    object: Workflow | ModelSpec, preprocessor: object, rows: object, name: str = "resamples"
) -> tuple[Workflow, object]:
    """Read `(workflow, resamples)` or `(model, preprocessor, resamples)`, as R's methods do."""
    if isinstance(object, ModelSpec):
        if not isinstance(preprocessor, Preprocessor):
            raise ArgumentError("A bare model needs a formula or a recipe as `preprocessor`.")
        return new_workflow(preprocessor, object), rows
    if preprocessor is not None and (rows is not None or isinstance(preprocessor, Preprocessor)):
        raise ArgumentError(f"A workflow has its own preprocessor. Pass only `{name}` after it.")
    return object, preprocessor if rows is None else rows


def new_search(
    workflow: Workflow,
    resamples: object,
    metrics: MetricSet | None,
    control: Control | None,
    param_info: ParameterSet | None = None,
    eval_time: Times = None,
) -> Search:
    engine = workflow.model.checked_engine()
    workflow = replace(workflow, preprocessor=workflow.required_preprocessor, state=None)
    if not isinstance(resamples, Rset):
        raise ArgumentError(
            f"`resamples` must come from a function such as vfold_cv(), not be a "
            f"{type(resamples).__name__}."
        )
    if resamples.kind in ("nested_cv", "permutations"):
        remedy = "Use nested_tune_grid()." if resamples.kind == "nested_cv" else "Use vfold_cv()."
        raise ArgumentError(f"`resamples` cannot come from {resamples.kind}() here. {remedy}")
    kind = workflow.model.outcome_kind
    if metrics is None and not kind.usual_metrics:
        raise ArgumentError("The model has no outcome to score. Use tune_cluster().")
    if metrics is None:
        usual = (getattr(yardstick, name) for name in kind.usual_metrics)
        metrics = yardstick.metric_set(
            *(
                each
                for each in usual
                if engine.gives_probabilities or as_metric(each).kind != "prob"
            )
        )
    if not isinstance(metrics, MetricSet):
        raise ArgumentError("`metrics` must be a metric set, such as tv.metric_set(tv.rmse).")
    if not metrics.kinds <= kind.scored_by.keys():
        names = listing(metric.name for metric in metrics.metrics)
        raise ArgumentError(
            f"The model does {kind.mode}, which {names} cannot score. Change `metrics`."
        )
    parameters = _parameters(workflow, param_info)
    return Search(
        workflow, resamples, metrics.at(eval_time), as_control(control, Control()), parameters
    )


def _parameters(workflow: Workflow, given: ParameterSet | None) -> ParameterSet:
    marked = extract_parameter_set_dials(workflow)
    if given is None:
        return marked
    if not isinstance(given, ParameterSet) or set(given) != set(marked):
        raise ArgumentError(
            f"`param_info` must be a parameter set with the ids {listing(marked)}. "
            "Start from extract_parameter_set_dials() and update() it."
        )
    return ParameterSet({id: given.members[id] for id in marked})


def with_outcome_levels(search: Search) -> tuple[Split, ...]:
    """The splits, with a string outcome as a factor, so that all resamples have the same levels."""
    data, splits = search.resamples.data, search.resamples.members
    columns = (data.get_column(name, default=None) for name in raw_outcomes(search.workflow, data))
    strings = [c for c in columns if c is not None and type(c.dtype) in (pl.String, pl.Categorical)]
    if not strings:
        return splits
    for column in strings:
        check_not_numbers_as_text(column)
    converted = data.with_columns(map(as_factor, strings))
    return tuple(replace(s, data=converted) if s.data is data else s for s in splits)


def raw_outcomes(workflow: Workflow, data: pl.DataFrame) -> list[str]:
    preprocessor = workflow.required_preprocessor
    if isinstance(preprocessor, Recipe):
        roles = {} if preprocessor.strings_as_factors is False else preprocessor.roles
        return [name for name, held in roles.items() if "outcome" in held]
    if isinstance(preprocessor, Variables):
        return resolve(preprocessor.outcomes, Selectable(data))
    left = parse_formula(preprocessor).left
    return [left.name] if isinstance(left, Symbol) else []

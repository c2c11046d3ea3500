"""Putting chosen values in the place of `tune()`."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from tidyval.core.arrays import Bools
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.intake import Data, as_frame
from tidyval.parsnip.spec import ModelSpec
from tidyval.postprocess.specification import Tailor
from tidyval.recipes.specification import Recipe
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow

Chosen: TypeAlias = Data | Mapping[str, Any]
"""Parameter values by id, such as the row that `select_best` returns."""


def _rows(parameters: Chosen) -> list[Mapping[str, Any]]:
    if isinstance(parameters, Mapping):
        return [parameters]
    return list(as_frame(parameters, "parameters").rows(named=True))


def _values(x: Workflow | ModelSpec | Recipe | Tailor, parameters: Chosen) -> Mapping[str, Any]:
    rows = _rows(parameters)
    if len(rows) != 1:
        raise ArgumentError(
            f"`parameters` must have one row, as select_best() gives, not {len(rows)}."
        )
    if absent := [each.id for each in x.tunables() if rows[0].get(each.id) is None]:
        raise ArgumentError(
            f"`parameters` has no value for {listing(absent)}, only for {listing(rows[0])}."
        )
    return rows[0]


@verb("tune", aliases="finalize_workflow_tidyclust")
def finalize_workflow(x: Workflow, parameters: Chosen) -> Workflow:
    """Give each `tune()` of a workflow its value from a one-row frame or a dict.

    `parameters` is usually the result of `select_best`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> flow.finalize_workflow({"penalty": 0.5}).extract_spec_parsnip().args["penalty"]
    0.5
    """
    return x.with_values(_values(x, parameters))


@verb("tune", aliases="finalize_model_tidyclust")
def finalize_model(x: ModelSpec, parameters: Chosen) -> ModelSpec:
    """Give each `tune()` of a model its value from a one-row frame or a dict.

    >>> tree = tv.decision_tree(tree_depth=tv.tune())
    >>> tree.finalize_model({"tree_depth": 3}).args["tree_depth"]
    3
    """
    return x.with_values(_values(x, parameters))


@verb("tune")
def finalize_recipe(x: Recipe, parameters: Chosen) -> Recipe:
    """Give each `tune()` of a recipe its value from a one-row frame or a dict.

    `parameters` is usually the result of `select_best`.

    >>> rec = tv.recipe("mpg ~ hp", tv.data("mtcars")).step_poly("hp", degree=tv.tune())
    >>> rec.finalize_recipe({"degree": 3}).prep().bake(None).columns
    ['mpg', 'hp_poly_1', 'hp_poly_2', 'hp_poly_3']
    """
    return x.with_values(_values(x, parameters))


@verb("tune")
def finalize_tailor(x: Tailor, parameters: Chosen) -> Tailor:
    """Give each `tune()` of a tailor its value from a one-row frame or a dict."""
    return x.with_values(_values(x, parameters))


def matching_candidates(results: TuneResults, parameters: Chosen | None) -> Bools:
    """Which candidates have the values of any row of `parameters`; all, if it is None."""
    if parameters is None:
        return np.ones(results.candidates.height, np.bool_)
    rows = _rows(parameters)
    given = rows[0] if rows else {}
    names = [id for id in results.parameter_ids if id in given] or [".config"]
    wanted = [[row.get(name) for name in names] for row in rows]
    candidates = results.candidates.rows(named=True)
    found = np.array([[candidate[name] for name in names] in wanted for candidate in candidates])
    if not found.any():
        raise ArgumentError(
            f"`parameters` matches no candidate on {listing(results.parameter_ids)}. "
            "Take it from select_best() or show_best()."
        )
    return found

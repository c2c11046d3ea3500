"""Whether R would give xgboost a sparse matrix, in which xgboost reads each zero as missing.

R's `fit` decides that from a guess at which is faster. The figures here are those of its guess.
"""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import TidyvalError
from tidyval.core.factors import is_ordered, levels_of
from tidyval.core.frames import pick, to_floats
from tidyval.parsnip.engine import Takes
from tidyval.random.stream import current_stream
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Step, Training
from tidyval.recipes.training import TrainedStep
from tidyval.verbs.selectors import resolve
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.molding import Mold

_MOST_SAMPLED = 1000
_MAKE_SPARSE = ("dummy", "indicate_na", "holiday", "count", "regex")
# Any other step makes the columns that it selects dense.
_LEAVE_SPARSE = (
    *("zv", "nzv", "corr", "lincomb", "filter_missing", "select", "naomit", "lag", "shuffle"),
    *("scale", "sqrt", "relu", "YeoJohnson", "BoxCox", "discretize", "indicate_na"),
    *("impute_mean", "impute_median", "impute_knn", "impute_bag", "impute_linear"),
)


def sample_for_sparsity(workflow: Workflow) -> Ints | None:
    """The rows that R samples to guess by. Later draws must start from where that leaves it."""
    recipe = workflow.preprocessor
    if not (isinstance(recipe, Recipe) and Takes.SPARSE in workflow.model.implementation().takes):
        return None
    rows = recipe.template_rows or recipe.template.height
    sampled = current_stream().indices(rows, min(rows, _MOST_SAMPLED))
    # A stored recipe has left its rows behind.
    return sampled[sampled < recipe.template.height]


def is_sparse_in_r(workflow: Workflow, mold: Mold, sampled: Ints | None, rows: int) -> bool:
    if workflow.model.engine != "xgboost" or mold.recipe is None or sampled is None:
        return False
    return _keeps_a_sparse_column(mold.recipe) and _gain(_zeros(mold.recipe, sampled), rows) > 0


def _keeps_a_sparse_column(recipe: Recipe) -> bool:
    sparse: set[str] = set()
    for trained in recipe.require_trained().progress.steps:
        if trained.step.operation == "step" and trained.step.name not in _LEAVE_SPARSE:
            sparse -= set(trained.selected)
        if trained.step.name in _MAKE_SPARSE:
            sparse.update(_indicators(trained, recipe))
    return not sparse.isdisjoint(recipe.predictors)


def _indicators(trained: TrainedStep, recipe: Recipe) -> Iterator[str]:
    """The step's new columns, but for the contrasts of ordered factors."""
    inputs = recipe.require_trained().progress.inputs
    is_coded = trained.step.name == "dummy" and not trained.step.arguments["one_hot"]
    ordered = (name for name in trained.selected if is_ordered(inputs.get(name, pl.String())))
    stems = tuple(f"{name}_" for name in ordered) if is_coded else ()
    return (name for name in trained.added if not name.startswith(stems))


def _zeros(recipe: Recipe, sampled: Ints) -> float:
    """The share of zeros that R expects, from the data that the recipe was defined with."""
    template = Training(pick(recipe.template, recipe.roles), recipe.roles)
    numbers = (to_floats(column)[sampled] for column in template.data if column.dtype.is_numeric())
    zeros = sum(int((values == 0).sum()) for values in numbers) / max(len(sampled), 1)
    columns = template.data.width
    for step in recipe.steps:
        for made, share in _expected(step, template) if step.name in _MAKE_SPARSE else ():
            zeros, columns = zeros + made * share, columns + made - 1
    return zeros / columns


def _expected(step: Step[Any], template: Training) -> Iterator[tuple[int, float]]:
    """For each selected column, how many the step makes of it, and their share of zeros."""
    for term in _selected(step, template):
        column = template.data.get_column(term)
        if step.name == "dummy":
            is_factor = isinstance(column.dtype, pl.Enum)
            levels = max(len(levels_of(column.dtype)) if is_factor else column.n_unique(), 1)
            yield levels if step.arguments["one_hot"] else levels - 1, 1 - 1 / levels
        elif step.name == "holiday":
            yield len(step.arguments["holidays"]), 364 / 365
        else:
            yield 1, 1.0 if step.name == "indicate_na" else 0.5


def _selected(step: Step[Any], template: Training) -> list[str]:
    try:
        return list(resolve(step.terms, template))
    except TidyvalError:
        # The step names a column that an earlier one makes.
        return []


def _gain(zeros: float, rows: int) -> float:
    """The logarithm of how many times faster R expects the sparse fit to be."""

    def hinge(value: float, knot: float, below: float, above: float) -> float:
        return below * max(knot - value, 0) + above * max(value - knot, 0)

    if_dense = -0.863987224 + hinge(rows, 16_000, 7.24704434e-5, -9.34342074e-7)
    if_sparse = 9.28694536 + hinge(rows, 8_000, -4.39058585e-4, 2.66853008e-5)
    return (
        0.920428424
        + hinge(zeros, 32 / 37, if_dense, if_sparse)
        + hinge(zeros, 64 / 65, -0.558117286, 40.8016066)
        + hinge(rows, 8_000, -1.04996463e-4, 2.36552248e-6)
    )

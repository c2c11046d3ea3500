"""The grid of a `train` call, and the fits that its candidates need."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl

from tidyval.caret.control import TrainControl
from tidyval.caret.grids import MOST_CANDIDATES, Request
from tidyval.caret.methods import Method
from tidyval.caret.train_input import TrainInput
from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError, collect_warnings, listing
from tidyval.core.frames import is_missing, pick
from tidyval.core.intake import as_column, as_frame
from tidyval.parsnip.engine import Arguments

# The order in which caret runs, and so seeds, the fits of boosting.
_RUN_ORDERS = {
    "earth": ("degree",),
    "enet": ("lambda",),
    "xgbTree": ("eta", "max_depth", "gamma", "colsample_bytree", "min_child_weight", "subsample"),
    "gbm": ("shrinkage", "interaction.depth", "n.minobsinnode"),
}


class Fit(NamedTuple):
    """One fit in each resample, which has one seed. It serves these rows of the grid."""

    values: Arguments
    candidates: list[int]
    submodels: list[Arguments]


def given_grid(tuneGrid: object, method: Method) -> pl.DataFrame:
    """A frame, or a dict that is read as R's `data.frame` reads its arguments."""
    if isinstance(tuneGrid, Mapping):
        columns = [
            as_column(v if hasattr(v, "__len__") and not isinstance(v, str) else [v], str(name))
            for name, v in tuneGrid.items()
        ]
        height = max(map(len, columns), default=0)
        if any(len(column) not in (1, height) for column in columns):
            raise ArgumentError("The columns of `tuneGrid` differ in length. See tv.expand_grid().")
        tuneGrid = pl.DataFrame([c.gather([0] * height) if len(c) == 1 else c for c in columns])
    grid = as_frame(tuneGrid, "tuneGrid")
    spelled = {name.replace("_", "."): name for name in method.parameters}
    names = [spelled.get(name.replace("_", ".").strip("."), name) for name in grid.columns]
    if sorted(names) != sorted(method.parameters):
        raise ArgumentError(
            f"`tuneGrid` needs the columns {listing(method.parameters)}, but has "
            f"{listing(grid.columns)}."
        )
    if grid.is_empty() or any(is_missing(c).any() or c.dtype.is_nested() for c in grid):
        raise ArgumentError("`tuneGrid` needs at least one row, and one value in every cell.")
    return pl.DataFrame([column.alias(name) for column, name in zip(grid, names, strict=True)])


def default_grid(
    problem: TrainInput, method: Method, control: TrainControl, size: object
) -> pl.DataFrame:
    if size is None:
        size = 1 if control.method == "none" else 3
    count, is_random = (
        check_whole(size, "tuneLength", 1, MOST_CANDIDATES),
        control.search == "random",
    )
    data, predictors = problem.data, problem.predictors
    is_processed = problem.is_recipe or (len(method.parameters) > 1 and bool(problem.recipe.steps))
    # The real fits repeat any warning.
    with collect_warnings():
        if is_processed:
            trained = problem.recipe.trained_on(data)
            data, predictors = trained.training, list(trained.predictors)
        request = Request(
            pick(data, predictors), data.get_column(problem.outcome), count, is_random
        )
        grid = method.grid(request)
    return grid.head(count) if is_random and (problem.is_recipe or not is_processed) else grid


def in_run_order(grid: pl.DataFrame, name: str, method: Method) -> pl.DataFrame:
    """The distinct candidates, with rows and columns as caret runs and reports them."""
    grid = grid.unique(maintain_order=True)
    if name in _RUN_ORDERS and method.submodel and grid.height > 1:
        order = _RUN_ORDERS[name]
        return grid.select(*order, method.submodel[0]).sort(order, maintain_order=True)
    return grid.select(list(method.parameters)) if method.submodel and grid.height > 1 else grid


def fits_of(grid: pl.DataFrame, method: Method) -> list[Fit]:
    rows = grid.rows(named=True)
    return [
        Fit(
            rows[numbers[0]],
            numbers,
            [{ours: rows[at][name] for name, ours in varied.items()} for at in numbers],
        )
        for numbers, varied in method.shared_fits(grid)
    ]

"""What `train` is to learn from, as a frame and a workflow that lacks only its model."""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from tidyval.caret.control import TrainControl
from tidyval.caret.inputs import Rows, as_outcome, with_factors
from tidyval.caret.preprocessing import Options, steps_for
from tidyval.caret.sampling import sampling_step
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import levels_of
from tidyval.core.frames import check_distinct, get_column, is_missing, pick
from tidyval.parsnip.spec import ModelSpec
from tidyval.recipes.shapes import replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.rlang.formula import Design
from tidyval.workflows.bundle import Workflow
from tidyval.workflows.variables import Variables

OUTCOME = ".outcome"


class TrainInput(NamedTuple):
    """`design` makes the predictors of `data` from new rows. `is_recipe` means the user's own."""

    data: pl.DataFrame
    outcome: str
    recipe: Recipe
    weights: str | None
    design: Design | None = None
    is_recipe: bool = False
    is_boolean: bool = False

    @property
    def y(self) -> pl.Series:
        return self.data.get_column(self.outcome)

    @property
    def levels(self) -> tuple[str, ...] | None:
        return levels_of(self.y.dtype) if isinstance(self.y.dtype, pl.Enum) else None

    @property
    def predictors(self) -> list[str]:
        return [name for name, roles in self.recipe.roles.items() if "predictor" in roles]

    def workflow(self, spec: ModelSpec, sampling: str | None) -> Workflow:
        steps = self.recipe.steps
        if sampling is not None:
            steps = (sampling_step(sampling, self.outcome), *steps)
        plain = Variables(self.outcome, self.predictors)
        return Workflow(
            replace(self.recipe, steps=steps) if steps else plain, spec, None, self.weights
        )


def from_rows(rows: Rows, methods: tuple[str, ...], options: Options) -> TrainInput:
    extra = {OUTCOME: rows.y.alias(OUTCOME)} | (
        {} if rows.weights is None else {".weights": rows.weights}
    )
    check_distinct([*rows.x.columns, *extra], "With the outcome and the weights, `x`")
    roles = dict.fromkeys(rows.x.columns, ("predictor",))
    roles |= dict(zip(extra, (("outcome",), ("case_weights",)), strict=False))
    data = rows.x.hstack(list(extra.values()))
    recipe = Recipe(data, roles, steps_for(methods, options) if methods else ())
    return TrainInput(
        data,
        OUTCOME,
        recipe,
        None if rows.weights is None else ".weights",
        rows.design,
        is_boolean=rows.is_boolean,
    )


def from_recipe(recipe: Recipe, data: pl.DataFrame) -> TrainInput:
    def with_role(role: str) -> list[str]:
        return [name for name, roles in recipe.roles.items() if role in roles]

    if len(outcomes := with_role("outcome")) != 1:
        raise ArgumentError(f"The recipe needs one outcome, but has {listing(outcomes)}.")
    if recipe.tunables():
        raise ArgumentError("train() tunes no step. Give the recipe values, or use tv.tune_grid().")
    if with_role("case weight"):
        raise ArgumentError(
            "Mark a recipe's case weights with tv.importance_weights(), not a role."
        )
    observed = get_column(data, outcomes[0], "data")
    data = replace_columns(data, [as_outcome(observed)])
    if not recipe.steps:
        data = with_factors(pick(data, (name for name in data.columns if name in recipe.roles)))
    weights = next(iter(with_role("case_weights")), None)
    return TrainInput(
        data,
        outcomes[0],
        replace(recipe, state=None),
        weights,
        is_recipe=True,
        is_boolean=observed.dtype == pl.Boolean,
    )


def check_outcome(problem: TrainInput, control: TrainControl) -> None:
    y, levels = problem.y, problem.levels
    if gaps := is_missing(y).sum():
        raise DataError(f"The outcome is missing in {gaps} of {len(y)} rows. Drop those rows.")
    if levels is None:
        if control.sampling is not None:
            raise ArgumentError("`sampling` balances classes, but the outcome is numeric.")
        if y.head(100).n_unique() <= 2 and y.n_unique() == 2:
            warn("The outcome has two values, but is numeric. For classes, use tv.factor().")
        return
    present = set(y.unique())
    if empty := [level for level in levels if level not in present]:
        raise DataError(f"The outcome has no rows of {listing(empty)}. Drop those levels.")
    if len(levels) < 2:
        raise DataError(f"The outcome has the one class {listing(levels)}, and needs two or more.")

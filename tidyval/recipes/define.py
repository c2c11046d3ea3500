"""Starting a recipe and adding steps to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from tidyval.core.arguments import check_flag, one_or_more
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import check_distinct, get_column
from tidyval.core.intake import Data, as_frame
from tidyval.core.weights import weights_columns
from tidyval.recipes.chains import with_draws
from tidyval.recipes.shapes import ColumnStep, ExpandStep, FilterStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Step
from tidyval.recipes.steps.components import ComponentStep
from tidyval.rlang.formula import parse_formula
from tidyval.verbs.decorator import verb


@verb("recipes", formulas=("x", "data", "formula"))
def recipe(
    x: str | Data | None = None,
    data: Data | str | None = None,
    *,
    formula: str | None = None,
    vars: Sequence[str] | None = None,
    roles: Sequence[str | None] | None = None,
    strings_as_factors: bool | None = None,
) -> Recipe:
    """Start a recipe from a `formula` and `data`, in either order, or from data alone.

    The formula only names outcomes and predictors; transformations are steps. Without one, `vars`
    picks the columns and `roles` gives each its role. A column of case weights gets that role by
    itself. Strings among the predictors and outcomes become factors in `prep`, unless
    `strings_as_factors` is False.

    `x` is the formula or the data. Steps share these arguments:
    - `terms` are the columns to work on: names, or selectors such as `all_numeric_predictors()`.
    - `role` is that of the columns which the step adds, and `prefix` starts their names.
    - `keep_original_cols` keeps the columns that the new ones are made from.
    - `skip=True` applies the step to the training rows alone.
    - `id` names the step, for `tidy`.

    >>> cars = pl.DataFrame({"mpg": [21.0, 33.9], "hp": [110, 65]})
    >>> tv.recipe("mpg ~ .", data=cars).step_log("hp")
    ── Recipe ──
    ...
    • Log transformation on: hp
    """
    given = [value for value in (x, data, formula) if value is not None]
    formulas = [value for value in given if isinstance(value, str)]
    frames = [as_frame(value) for value in given if not isinstance(value, str)]
    if len(frames) != 1 or len(formulas) > 1:
        raise ArgumentError('recipe() needs data and at most one formula: recipe("y ~ .", data).')
    if strings_as_factors is not None:
        check_flag(strings_as_factors, "strings_as_factors")
    frame = frames[0]
    if not formulas:
        held = _declared_roles(frame, frame.columns if vars is None else vars, roles)
    elif vars is None and roles is None:
        held = _formula_roles(frame, formulas[0])
    else:
        raise ArgumentError("Give recipe() either a formula or `vars` and `roles`, not both.")
    weights = [name for name in weights_columns(frame) if name in held]
    if len(weights) > 1:
        raise DataError(
            f"A recipe takes one column of case weights. Keep one of {listing(weights)}."
        )
    held |= dict.fromkeys(weights, ("case_weights",))
    return Recipe(frame, held, strings_as_factors=strings_as_factors)


def _formula_roles(frame: pl.DataFrame, formula: str) -> dict[str, tuple[str, ...]]:
    outcomes, predictors = parse_formula(formula).variables(frame.columns)
    held: dict[str, tuple[str, ...]] = dict.fromkeys(predictors, ("predictor",))
    if both := [name for name in outcomes if name in held]:
        raise ArgumentError(f"`formula` has {listing(both)} on both sides. Remove it from one.")
    return held | dict.fromkeys(outcomes, ("outcome",))


def _declared_roles(
    frame: pl.DataFrame, vars: Sequence[str], roles: Sequence[str | None] | None
) -> dict[str, tuple[str, ...]]:
    names = [get_column(frame, name, "vars").name for name in one_or_more(vars)]
    check_distinct(names, "`vars`")
    given = [None] * len(names) if roles is None else one_or_more(roles)
    if len(given) != len(names) or not all(isinstance(role, str | None) for role in given):
        raise ArgumentError(f"`roles` must hold one name for each of the {len(names)} columns.")
    return {name: (role,) if role else () for name, role in zip(names, given, strict=True)}


def add_step(rec: Recipe, object: Step[Any]) -> Recipe:
    """Append a step, drawing any id or seed that it lacks. Step functions end with this call.

    `rec` is the recipe, and `object` the step.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> centre = tv.recipe("~ x", data).step_center("x").steps[0]
    >>> tv.add_step(tv.recipe("~ x", data), centre).prep().bake(None)["x"].to_list()
    [-2.0, -1.0, 3.0]
    """
    if not (isinstance(rec, Recipe) and isinstance(object, Step)):
        raise ArgumentError("add_step() needs a recipe and an instance of a Step class.")
    step = object
    check_flag(step.skip, "skip")
    check_flag(getattr(step, "keep_original_cols", False), "keep_original_cols")
    for name, value in (("role", step.role), ("id", step.id)):
        if not isinstance(value, str | None):
            raise ArgumentError(f"`{name}` must be a name or None, not {value!r}.")
    if not step.terms and isinstance(step, ColumnStep | ExpandStep | FilterStep | ComponentStep):
        step.warn(
            "It names no columns, so it does nothing. Give it names, or a selector such as "
            "tv.all_predictors()."
        )
    if any(step.id == earlier.id for earlier in rec.steps if step.id is not None):
        raise ArgumentError(f"The recipe already has a step with `id` {step.id!r}. Choose another.")
    return replace(rec, steps=with_draws(rec.steps, step, may_continue=rec.state is None))


@verb("tidyval")
def settled(rec: Recipe) -> Recipe:
    """End a chain of steps, as assigning a recipe to a variable does in R.

    R evaluates a pipe from its last step, so a step with a random `seed` gets it after the later
    steps have drawn theirs. A chain of steps does the same here. The steps of `rec` keep their
    seeds whatever is added to the result.

    >>> base = tv.recipe("Species ~ .", tv.data("iris")).step_downsample("Species")
    >>> base.settled().step_zv(tv.all_predictors()).steps[0].seed == base.steps[0].seed
    True
    """
    return replace(rec, steps=tuple(map(replace, rec.steps)))

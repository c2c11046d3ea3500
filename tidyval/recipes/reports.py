"""A recipe's steps and columns as frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.recipes.column_types import types_of
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step
from tidyval.recipes.training import NO_ROLE
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import Tune

_STEP_COLUMNS = {
    "number": pl.Int64,
    "operation": pl.String,
    "type": pl.String,
    "trained": pl.Boolean,
    "skip": pl.Boolean,
    "id": pl.String,
}
_VARIABLE_COLUMNS = {
    "variable": pl.String,
    "type": pl.List(pl.String),
    "role": pl.String,
    "source": pl.String,
}


def _frame(rows: Iterable[Row], schema: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=dict(schema), orient="row")


def _untrained(step: Step[Any]) -> pl.DataFrame:
    width = len(step.tidy_columns)
    known = ([None if isinstance(v, Tune) else v for v in row] for row in step.untrained_rows())
    return _frame(((*row, *[None] * width)[:width] for row in known), step.tidy_columns)


@verb("recipes", options=True)
def tidy(
    x: Recipe, number: int | None = None, id: str | None = None, **options: Any
) -> pl.DataFrame:
    """List the steps, or show what one learned: the step with that `id`, or `number` from 1.

    `options` are those of the step's own method in R, such as `type` for `step_pca`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> tv.recipe("~ x", data).step_center("x").prep().tidy(1).select("terms", "value").rows()
    [('x', 3.0)]
    """
    trained = () if x.state is None else x.state.progress.steps
    if number is not None and id is not None:
        raise ArgumentError("Give tidy() either `number` or `id`, not both.")
    if id is not None:
        ids = [str(step.id) for step in x.steps]
        position = ids.index(check_choice(id, "id", ids))
    elif number is not None:
        position = check_whole(number, "number", 1, len(x.steps)) - 1
    elif options:
        raise ArgumentError(f"`{next(iter(options))}` is for one step. Give its `number` or `id`.")
    else:
        rows = (
            (at + 1, step.operation, step.name, at < len(trained), step.skip, step.id)
            for at, step in enumerate(x.steps)
        )
        return _frame(rows, _STEP_COLUMNS)
    step = x.steps[position]
    if unknown := [name for name in options if name not in step.tidy_options]:
        raise ArgumentError(f"tidy() of {step.function}() has no argument `{unknown[0]}`.")
    if position >= len(trained):
        table = _untrained(step)
    else:
        table = step.tidy(trained[position].learned, trained[position].selected, **options)
    return table.with_columns(id=pl.repeat(step.id, table.height, dtype=pl.String, eager=True))


@verb("recipes")
def summary(object: Recipe, original: bool = False) -> pl.DataFrame:
    """List each column's types and roles: after the trained steps, or before with `original`."""
    data, roles = object.template, object.roles
    if not check_flag(original, "original") and object.state is not None:
        data, roles = (
            object.state.bare().progress.training.data,
            object.state.progress.training.roles,
        )
    rows = [
        (
            name,
            types_of(data.get_column(name).dtype),
            role,
            "original" if name in object.roles else "derived",
        )
        for name, held in roles.items()
        for role in held or (None,)
    ]
    table = _frame(rows, _VARIABLE_COLUMNS)
    if not original:
        return table
    required = [(role or NO_ROLE) not in object.optional_roles for _, _, role, _ in rows]
    return table.with_columns(required_to_bake=pl.Series(required, dtype=pl.Boolean))

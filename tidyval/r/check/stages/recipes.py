"""Recipes: the data after each step."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from tidyval.core.errors import TidyvalError
from tidyval.core.frames import pick
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.rerun import aside
from tidyval.r.script.literals import literal
from tidyval.r.script.parity import own_parities
from tidyval.r.script.statement import Statement
from tidyval.recipes.specification import Recipe
from tidyval.rlang.syntax.deparse import deparse


@probes_of.register
def _recipe(recipe: Recipe, statement: Statement) -> Iterator[Probe]:
    if recipe.state is not None and recipe.is_trained and recipe.state.retained:
        yield Probe("recipe", "processed training rows", recipe.training, "bake(x, NULL)")
    if recipe.state is not None:
        return
    earlier = [need.value for need in statement.needs if isinstance(need.value, Recipe)]
    if not earlier:
        roles = [(name, role) for name, held in recipe.roles.items() for role in held or [None]]
        ours = pl.DataFrame(roles, {"variable": pl.String, "role": pl.String}, orient="row")
        yield Probe("recipe", "roles", ours, 'summary(x)[c("variable", "role")]', frozenset())
    checked = len(earlier[0].steps) if earlier and not earlier[0].tunables() else 0
    yield from step_probes(recipe, "x", checked, statement.needs)


def step_probes(recipe: Recipe, code: str, first: int, needs: list[Statement]) -> Iterator[Probe]:
    """Train ever more of the steps on the recipe's own data, and compare what each one changes."""
    inherited = frozenset[str]().union(
        *(n.parities for n in needs if isinstance(n.value, pl.DataFrame))
    )
    before = recipe.template
    for count, step in enumerate(recipe.steps[first:], first + 1):
        leading, quantity = replace(recipe, steps=recipe.steps[:count]), f"data after step {count}"
        try:
            with aside() as corrections:
                after = leading.trained_on(recipe.template).training
        except TidyvalError as error:
            yield Probe(step.function, quantity, obstacle=str(error))
            return
        changed = [column.name for column in after if not _is_in(column, before)]
        names = deparse(literal(pl.Series(changed, dtype=pl.String)))
        yield Probe(
            step.function,
            quantity,
            {"columns": after.columns, "rows": after.height, "changed": pick(after, changed)},
            f".after_steps({code}, {count}, {names})",
            own_parities(leading) | inherited,
            tuple(corrections),
        )
        before = after


def _is_in(column: pl.Series, frame: pl.DataFrame) -> bool:
    earlier = frame.get_column(column.name, default=None)
    return earlier is not None and earlier.equals(column, check_dtypes=True)

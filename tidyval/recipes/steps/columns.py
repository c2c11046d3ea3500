"""Steps that keep, remove or rename columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar

import polars as pl

from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import check_distinct, frame_of, get_column, pick
from tidyval.core.frozen import frozen
from tidyval.core.names import quote_name
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import FilterStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Step, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


@frozen
class Remove(FilterStep):
    name = "rm"
    title = "Variables removed"

    def learn(self, columns: list[pl.Series], training: Training) -> Sequence[str]:
        return [column.name for column in columns]

    def learn_packed(self, selected: Sequence[str], training: Training) -> Sequence[str]:
        return list(selected)


@frozen
class Select(Remove):
    name = "select"
    title = "Variables selected"

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        present = set(frame.columns)
        return pick(frame, (name for name in learned if name in present))


@frozen
class Rename(Step[Mapping[str, str]]):
    name = "rename"
    title = "Variable renaming for"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    inputs: Mapping[str, str]

    def check(self) -> None:
        for new, old in self.inputs.items():
            if not isinstance(old, str):
                raise ArgumentError(f"`{new}` must be a column name in quotes, not {old!r}.")
        if len(set(self.inputs.values())) < len(self.inputs):
            raise ArgumentError(
                "A column can only be given one new name. Copy it in step_mutate()."
            )

    def learn(self, columns: list[pl.Series], training: Training) -> Mapping[str, str]:
        for new, old in self.inputs.items():
            get_column(training.data, old, new)
            held = training.roles[old]
            if "predictor" in training.roles.get(new, (self.role,)) and "predictor" not in held:
                raise ArgumentError(
                    f"Renaming {old!r}, whose role is {listing(held)}, would make it a predictor. "
                    "Give the step that `role`, or rename the column before the recipe."
                )
        return {old: new for new, old in self.inputs.items()}

    def apply(self, learned: Mapping[str, str], frame: pl.DataFrame) -> pl.DataFrame:
        names = [learned.get(name, name) for name in frame.columns]
        check_distinct(names, "Name collision: the result")
        return frame_of(list(map(pl.Series.alias, frame.get_columns(), names)))

    def reads(self, learned: Mapping[str, str], selected: Sequence[str]) -> Collection[str]:
        return learned

    def without(self, learned: Mapping[str, str], absent: Collection[str]) -> Mapping[str, str]:
        return learned

    def labels(self) -> list[str]:
        return list(self.inputs)

    def affected(self, learned: Mapping[str, str], selected: Sequence[str]) -> Sequence[str]:
        return self.labels()

    def untrained_rows(self) -> Iterable[Row]:
        return [(new, quote_name(old)) for new, old in self.inputs.items()]

    def tidy_rows(self, learned: Mapping[str, str], selected: Sequence[str]) -> Iterable[Row]:
        return self.untrained_rows()


@verb("recipes")
def step_rm(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove the selected columns.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"id": [1], "x": [2], "z": [3]})
    >>> rec = tv.recipe("~ .", data).step_rm("id", "z")
    >>> rec.prep().bake(None).columns
    ['x']
    """
    return add_step(recipe, Remove(terms=terms, role=role, skip=skip, id=id))


@verb("recipes")
def step_select(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Keep only the selected columns, in that order. Select the outcome too, to fit a model.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"id": [1], "x": [2], "z": [3]})
    >>> rec = tv.recipe("~ .", data).step_select("id", "z")
    >>> rec.prep().bake(None).columns
    ['id', 'z']
    """
    return add_step(recipe, Select(terms=terms, role=role, skip=skip, id=id))


@verb("recipes", columns="names")
def step_rename(
    recipe: Recipe,
    *,
    role: str | None = "predictor",
    skip: bool = False,
    id: str | None = None,
    **names: str,
) -> Recipe:
    """Rename columns, as `new="old"`.

    The renamed columns get `role`. Where R would thereby make an outcome or an identifier a
    predictor, this is an error.

    For `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_rename(size="x")
    >>> rec.prep().bake(None).columns
    ['size']
    """
    return add_step(recipe, Rename(names, role=role, skip=skip, id=id))

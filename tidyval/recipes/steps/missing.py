"""Steps that mark, or remove, what is missing."""

from collections.abc import Collection, Iterable

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_string
from tidyval.core.corrections import note_correction
from tidyval.core.frames import (
    is_missing,
)
from tidyval.core.frozen import frozen
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import (
    ExpandStep,
    FilterStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    incomplete_rows,
)
from tidyval.recipes.step import Step, Training, Unseen
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


@frozen
class IndicateNa(ExpandStep[None]):
    name = "indicate_na"
    title = "Creating missing data variable indicators for"

    prefix: str

    def check(self) -> None:
        check_string(self.prefix, "prefix")

    def expand(self, column: pl.Series, learned: None) -> Iterable[pl.Series]:
        return [pl.Series(f"{self.prefix}_{column.name}", is_missing(column).astype(np.int64))]

    def unseen_levels(self, learned: dict[str, None], name: str) -> Unseen:
        return "lost"


@verb("recipes")
def step_indicate_na(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    prefix: str = "na_ind",
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add for each column another that is 1 where it is missing and 0 elsewhere.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, None, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_indicate_na("x")
    >>> rec.prep().bake(None)["na_ind_x"].to_list()
    [0, 0, 1, 0]
    """
    return add_step(
        recipe,
        IndicateNa(
            prefix, keep_original_cols=keep_original_cols, terms=terms, role=role, skip=skip, id=id
        ),
    )


@frozen
class Naomit(Step[list[str]]):
    name = "naomit"
    title = "Removing rows with NA values in"
    rows = "changed"

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        return [column.name for column in columns]

    def apply(self, learned: list[str], frame: pl.DataFrame) -> pl.DataFrame:
        incomplete = incomplete_rows(frame, learned)
        return frame[np.flatnonzero(~incomplete)] if incomplete.any() else frame

    def without(self, learned: list[str], absent: Collection[str]) -> list[str]:
        return [name for name in learned if name not in absent]


@verb("recipes")
def step_naomit(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = True,
    id: str | None = None,
) -> Recipe:
    """Remove the training rows in which a selected column is missing.

    With `skip=False`, `bake` removes such new rows too. A prediction never loses a row.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, None, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_naomit("x")
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0, 6.0]
    """
    return add_step(recipe, Naomit(terms=terms, role=role, skip=skip, id=id))


@frozen
class FilterMissing(FilterStep):
    name = "filter_missing"
    title = "Missing value column filter on"

    threshold: float

    def check(self) -> None:
        check_number(self.threshold, "threshold", 0, 1)

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        weights = training.weights
        removed = [
            c.name for c in columns if np.average(is_missing(c), weights=weights) > self.threshold
        ]
        if removed and len(columns) == 1:
            note_correction("a single selected column is filtered too")
        return removed


@verb("recipes")
def step_filter_missing(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    threshold: float = 0.1,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove the columns in which more than `threshold` of the training values are missing.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1, None], "z": [1, 2]})
    >>> rec = tv.recipe("~ .", data).step_filter_missing(tv.all_predictors())
    >>> rec.prep().bake(None).columns
    ['z']
    """
    return add_step(recipe, FilterMissing(threshold, terms=terms, role=role, skip=skip, id=id))

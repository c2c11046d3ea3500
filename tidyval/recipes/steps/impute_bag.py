"""Filling missing values with the predictions of bagged trees."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Bools, Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError
from tidyval.core.factors import is_ordered, levels_of
from tidyval.core.frames import is_missing
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import MOST_TREES, Rules
from tidyval.outcomes.outcome import to_outcome
from tidyval.outcomes.predictors import Predictors
from tidyval.random.stream import check_seed, current_stream
from tidyval.recipes.chains import step_seed
from tidyval.recipes.column_types import NOMINAL, NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.recipes.steps.impute_from_others import (
    ALL_PREDICTORS,
    ImputeFromOthers,
    Imputer,
    coordinates,
)
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

if TYPE_CHECKING:
    from tidyval.numerics.cart.bagging import Bag

# As in ipred, trees for a factor are grown in full, and trees for numbers by rpart's defaults.
_FOR_FACTORS, _FOR_NUMBERS = Rules(min_split=2, min_leaf=1, cp=0.0), Rules()


class Bagged(NamedTuple):
    bag: "Bag"
    dtypes: Mapping[str, pl.DataType]


@frozen
class ImputeBag(ImputeFromOthers[Bagged]):
    name = "impute_bag"
    title = "Bagged tree imputation for"
    accepts = (*NUMERIC, *NOMINAL)
    tidy_columns: ClassVar = {"terms": pl.String, "model": pl.String}

    trees: int
    seed_val: int

    def check(self) -> None:
        check_whole(self.trees, "trees", 1, MOST_TREES)
        check_seed(self.seed_val, "seed_val")

    def fit(self, target: pl.Series, sources: list[pl.Series], training: Training) -> Bagged:
        from tidyval.numerics.cart.bagging import Bag
        from tidyval.outcomes.tree_inputs import rpart_columns, target_of

        dtypes = {source.name: source.dtype for source in sources}
        x = _predictors(sources, dtypes)
        known = ~is_missing(target) & ~np.isnan(x.values).all(axis=1)
        if not known.any():
            raise DataError(
                f"No training row has both {target.name!r} and any of the `impute_with` columns. "
                "Select others, or impute them first."
            )
        known, size = self.start_sampling(known, x)
        y = to_outcome(target)
        data, outcome = rpart_columns(x.rows(known)), target_of(replace(y, values=y.values[known]))
        rules = _FOR_FACTORS if outcome.classes else _FOR_NUMBERS
        return Bagged(Bag.fitted(data, outcome, rules, int(self.trees), size), dtypes)

    def start_sampling(self, known: Bools, x: Predictors) -> tuple[Bools, int]:
        """The rows to draw from, and how many to draw: as many as there are in all."""
        current_stream().reseed(int(self.seed_val))
        return known, len(known)

    def estimate(self, model: Bagged, sources: pl.DataFrame) -> Floats:
        values = _predictors(sources.get_columns(), model.dtypes).values
        if model.bag.trees[0].target.classes:
            votes = model.bag.votes(values)
            estimates = votes.argmax(axis=1)
            if (votes == votes.max(axis=1, keepdims=True)).sum() > len(votes):
                note_correction("a tied vote goes to the first level")
        else:
            estimates = model.bag.mean(values)[:, 0]
        return np.where(np.isnan(values).all(axis=1), np.nan, estimates)

    def tidy_rows(
        self, learned: dict[str, Imputer[Bagged]], selected: Sequence[str]
    ) -> Iterable[Row]:
        return [(name, f"{int(self.trees)} bagged trees") for name in learned]


def _predictors(columns: list[pl.Series], dtypes: Mapping[str, pl.DataType]) -> Predictors:
    """A level that training did not see counts as missing."""
    values = np.array([coordinates(column, dtypes[column.name]) for column in columns])
    factors = {at: dtype for at, dtype in enumerate(dtypes.values()) if isinstance(dtype, pl.Enum)}
    for at in factors:
        values[at, values[at] < 0] = np.nan
    return Predictors(
        values.T,
        tuple(dtypes),
        {at: levels_of(dtype) for at, dtype in factors.items()},
        frozenset(at for at, dtype in factors.items() if is_ordered(dtype)),
    )


@verb("recipes")
def step_impute_bag(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    impute_with: Selection = ALL_PREDICTORS,
    trees: int = 25,
    seed_val: int | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing values with the mean, or the vote, of trees on bootstrap samples.

    The trees predict from the `impute_with` columns, which may themselves have missing values. As
    in R, `prep` restarts the random stream at `seed_val`, which by default is drawn now. A tied
    vote goes to the first level.

    For `terms`, `role`, `skip` and `id`, see `recipe`.
    """
    if seed_val is None:
        seed_val = step_seed(None, 10**4)
    step = ImputeBag(impute_with, trees, seed_val, terms=terms, role=role, skip=skip, id=id)
    return add_step(recipe, step)

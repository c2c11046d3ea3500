"""Components that are chosen for what they say about the outcome."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_options
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import DataError, listing
from tidyval.core.frozen import frozen
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import to_outcome
from tidyval.recipes.define import add_step
from tidyval.recipes.projections import Projection, partial_least_squares
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite_matrix
from tidyval.recipes.step import Training
from tidyval.recipes.steps.components import Components, ComponentStep, long_table
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_OPTIONS = {"scale": True}


@frozen
class Pls(ComponentStep[Projection]):
    name = "pls"
    title = "PLS feature extraction with"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64, "component": pl.String}

    predictor_prop: float
    outcome: Selection | None
    options: Mapping[str, bool] | None

    def check(self) -> None:
        super().check()
        check_number(self.predictor_prop, "predictor_prop", 0, 1)
        check_flag(check_options(self.options, _OPTIONS)["scale"], "scale")

    def fit(self, x: Floats, names: Sequence[str], training: Training) -> Projection:
        outcomes = training.select(
            training.with_role("outcome") if self.outcome is None else self.outcome
        )
        if not outcomes:
            raise DataError("The step needs an outcome. Name a column as `outcome`.")
        if both := [column.name for column in outcomes if column.name in names]:
            raise DataError(f"Leave the outcome {listing(both)} out of the selection.")
        kept = max(1, math.ceil(self.predictor_prop * len(names)))
        scale = check_options(self.options, _OPTIONS)["scale"]
        count = min(int(self.num_comp), len(names))
        return partial_least_squares(x, _responses(outcomes), count, kept, scale)

    def tidy(
        self, learned: Components[Projection] | None, selected: Sequence[str], **options: Any
    ) -> pl.DataFrame:
        if learned is None:
            return super().tidy(learned, selected)
        names = [f"PLS{number + 1}" for number in range(learned.kept)]
        return long_table(selected, names, learned.model.loadings)


def _responses(outcomes: list[pl.Series]) -> Floats:
    """Numeric outcomes side by side, or an indicator for each class of a single factor."""
    first = to_outcome(outcomes[0])
    if len(outcomes) > 1 or isinstance(first, NumericOutcome):
        values = finite_matrix(outcomes)
        for column, one in zip(outcomes, values.T, strict=True):
            NumericOutcome(column.name, one).check_learnable()
        return values
    if first.missing.any():
        raise DataError(f"The outcome {first.name!r} has missing values. Remove those rows first.")
    classes = np.unique(first.values)
    check_cells(len(first.values), len(classes), "The outcome", "Pool its levels first.")
    indicators: Floats = (first.values == classes[:, None]).T.astype(np.float64)
    return indicators


@verb("recipes")
def step_pls(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    num_comp: int = 2,
    predictor_prop: float = 1,
    outcome: Selection | None = None,
    options: Mapping[str, bool] | None = _OPTIONS,
    prefix: str = "PLS",
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace columns by `num_comp` partial least squares components, which follow the outcome.

    `outcome` is one factor or any number of numeric columns: by default, the recipe's. The columns
    are centred, and scaled unless `options={"scale": False}`. With `predictor_prop` below 1, each
    component draws on that share of them only. Each one's largest loading is positive.

    For `terms`, `role`, `prefix`, `keep_original_cols`, `skip` and `id`, see `recipe`.

    >>> iris = tv.data("iris")
    >>> rec = tv.recipe("Species ~ .", iris).step_pls(tv.all_predictors(), num_comp=2)
    >>> rec.prep().bake(None).columns
    ['Species', 'PLS1', 'PLS2']
    """
    step = Pls(
        num_comp,
        prefix,
        predictor_prop,
        outcome,
        options,
        keep_original_cols=keep_original_cols,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)

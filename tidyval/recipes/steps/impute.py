"""Filling missing values with one value for each column."""

from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.frames import to_floats
from tidyval.core.record import frozen
from tidyval.core.selectors import Selection
from tidyval.core.verbs import verb
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ColumnStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite, median, observed
from tidyval.recipes.step import Training


@frozen
class ImputeMedian(ColumnStep[float]):
    name = "impute_median"
    title = "Median imputation for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    def learn_column(self, column: pl.Series, training: Training) -> float:
        value = finite(median(*observed(column, training.weights)), column)
        return float(round(value)) if column.dtype.is_integer() else value

    def transform(self, column: pl.Series, learned: float) -> pl.Series:
        values = to_floats(column)
        missing = np.isnan(values)
        if not missing.any():
            return column
        filled = pl.Series(column.name, np.where(missing, learned, values))
        return filled.cast(pl.Int64) if column.dtype.is_integer() and learned % 1 == 0 else filled

    def invert_column(self, values: Floats, learned: float) -> Floats:
        return values


@verb
def step_impute_median(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing numbers with the training median, rounded half to even in an integer column."""
    return add_step(recipe, ImputeMedian(terms=terms, role=role, skip=skip, id=id))

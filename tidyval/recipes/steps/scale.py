"""Steps that shift and stretch numbers."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats, to_floats
from tidyval.core.record import frozen
from tidyval.core.selectors import Selection
from tidyval.core.verbs import verb
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ColumnStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import finite, mean, observed, standard_deviation
from tidyval.recipes.step import Row, Step, Training

_EPSILON = sys.float_info.epsilon
# A spread of a few units in the last place of the mean is rounding error.
_ROUNDING = 4 * _EPSILON


class Line(NamedTuple):
    """The map (x - center) / divisor."""

    center: float
    divisor: float


def _moments(step: Step[Any], column: pl.Series, training: Training, na_rm: bool) -> Line:
    values, weights = observed(column, training.weights, na_rm=na_rm, least=2)
    center = finite(mean(values, weights), column)
    spread = finite(standard_deviation(values, center, weights), column)
    constant = spread <= _ROUNDING * abs(center)
    if constant != (spread < _EPSILON):
        note_correction("zero variance judged relative to the mean")
    if constant:
        step.warn(f"Column {column.name!r} has zero variance and is not scaled. See step_zv().")
    return Line(center, 1.0 if constant else spread)


@frozen
class _Linear(ColumnStep[Line]):
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    na_rm: bool

    def check(self) -> None:
        check_flag(self.na_rm, "na_rm")

    def transform(self, column: pl.Series, learned: Line) -> pl.Series:
        with np.errstate(over="ignore"):
            values = to_floats(column) - learned.center
            values /= learned.divisor
        return from_floats(column.name, values)

    def invert_column(self, values: Floats, learned: Line) -> Floats:
        return values * learned.divisor + learned.center


@frozen
class Center(_Linear):
    name = "center"
    title = "Centering for"

    def learn_column(self, column: pl.Series, training: Training) -> Line:
        return Line(finite(mean(*observed(column, training.weights, na_rm=self.na_rm)), column), 1)

    def tidy_column(self, learned: Line) -> Iterable[Row]:
        return [(learned.center,)]


@verb
def step_center(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Subtract the training mean."""
    return add_step(recipe, Center(na_rm, terms=terms, role=role, skip=skip, id=id))


@frozen
class Scale(_Linear):
    name = "scale"
    title = "Scaling for"

    factor: float

    def check(self) -> None:
        super().check()
        check_number(self.factor, "factor", 0, exclusive=True)

    def learn_column(self, column: pl.Series, training: Training) -> Line:
        return Line(0, _moments(self, column, training, self.na_rm).divisor * self.factor)

    def tidy_column(self, learned: Line) -> Iterable[Row]:
        return [(learned.divisor,)]


@verb
def step_scale(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    factor: float = 1,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Divide by `factor` training standard deviations, in the n - 1 form."""
    return add_step(recipe, Scale(na_rm, factor, terms=terms, role=role, skip=skip, id=id))


@frozen
class Normalize(_Linear):
    name = "normalize"
    title = "Centering and scaling for"
    tidy_columns: ClassVar = {"terms": pl.String, "statistic": pl.String, "value": pl.Float64}

    def learn_column(self, column: pl.Series, training: Training) -> Line:
        return _moments(self, column, training, self.na_rm)

    def tidy_rows(self, learned: dict[str, Line], selected: Sequence[str]) -> Iterable[Row]:
        means = [(name, "mean", line.center) for name, line in learned.items()]
        return means + [(name, "sd", line.divisor) for name, line in learned.items()]


@verb
def step_normalize(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Subtract the training mean and divide by the standard deviation, in the n - 1 form.

    A constant column is only centred, with a warning. A column with infinite values, or with
    fewer than two values, is an error, where R turns all of it into missing values.
    """
    return add_step(recipe, Normalize(na_rm, terms=terms, role=role, skip=skip, id=id))


@frozen
class Range(ColumnStep[tuple[float, float]]):
    name = "range"
    title = "Range scaling for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "min": pl.Float64, "max": pl.Float64}

    min: float
    max: float
    clipping: bool

    def check(self) -> None:
        check_flag(self.clipping, "clipping")
        low = check_number(self.min, "min", exclusive=True)
        if check_number(self.max, "max", exclusive=True) <= low:
            raise ArgumentError(f"`max` must be above `min`, which is {self.min}, not {self.max}.")

    def learn_column(self, column: pl.Series, training: Training) -> tuple[float, float]:
        values, _ = observed(column)
        low, high = float(values.min()), float(values.max())
        if finite(high - low, column) == 0:
            raise DataError(
                f"Column {column.name!r} is constant, so it has no range. "
                "Remove it first with step_zv()."
            )
        return low, high

    def transform(self, column: pl.Series, learned: tuple[float, float]) -> pl.Series:
        low, high = learned
        with np.errstate(over="ignore"):
            values = (to_floats(column) - low) * (self.max - self.min) / (high - low) + self.min
        return from_floats(
            column.name, values.clip(self.min, self.max) if self.clipping else values
        )

    def invert_column(self, values: Floats, learned: tuple[float, float]) -> Floats:
        low, high = learned
        return (values - self.min) * (high - low) / (self.max - self.min) + low

    def tidy_column(self, learned: tuple[float, float]) -> Iterable[Row]:
        return [learned]


@verb
def step_range(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    min: float = 0,
    max: float = 1,
    clipping: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Map the training range onto `min` to `max`; `clipping` keeps new values within them.

    A constant column is an error, where R turns it into missing values.
    """
    return add_step(recipe, Range(min, max, clipping, terms=terms, role=role, skip=skip, id=id))

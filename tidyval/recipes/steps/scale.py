"""Steps that shift and stretch numbers."""

import sys
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import compress
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Bools, Floats, line_by_line
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import blocks_of, from_floats, from_matrix, to_floats
from tidyval.core.frozen import frozen
from tidyval.numerics.sums import precise_moments
from tidyval.outcomes.packed import Columns, Pack, PackedFrame
from tidyval.recipes.blocks import moments, sparse_moments, usable
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ColumnStep, by_parts, replace_columns
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import all_finite, finite, observed
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_EPSILON = sys.float_info.epsilon
# A spread of a few units in the last place of the mean is rounding error.
_ROUNDING = 4 * _EPSILON
# Past this, the rounding in R's own sums reaches the last digit.
_MOST_ROWS_TO_THE_DIGIT = 50_000


def _to_the_last_digit(
    block: Floats, kept: Bools, means: Floats, spreads: Floats
) -> tuple[Floats, Floats]:
    """That digit decides where a tree sends a value that lies midway between two others."""
    means, spreads = precise_moments(block, means, spreads)
    for at in () if kept.all() else np.flatnonzero(~kept.all(axis=1)).tolist():
        own = slice(at, at + 1)
        means[own], spreads[own] = precise_moments(block[own, kept[at]], means[own], spreads[own])
    return means, spreads


class Line(NamedTuple):
    """The map (x - center) / divisor."""

    center: float
    divisor: float


@frozen
class _Linear(ColumnStep[Line]):
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}
    least_values: ClassVar[int] = 2

    na_rm: bool

    def check(self) -> None:
        check_flag(self.na_rm, "na_rm")

    def lines(
        self, names: Sequence[str], centers: Floats, spreads: Floats
    ) -> tuple[Floats, Floats]:
        """The centers and divisors for columns with these means and standard deviations."""
        raise NotImplementedError

    def divisors(self, names: Sequence[str], centers: Floats, spreads: Floats) -> Floats:
        constant = all_finite(spreads, names) <= _ROUNDING * abs(centers)
        if (constant != (spreads < _EPSILON)).any():
            note_correction("zero variance judged relative to the mean")
        for name in compress(names, constant.tolist()):
            self.warn(f"Column {name!r} has zero variance and is not scaled. See step_zv().")
        return np.where(constant, 1.0, spreads)

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Line]:
        return self.learn_packed([column.name for column in columns], training)

    def learn_packed(self, selected: Sequence[str], training: Training) -> dict[str, Line]:
        rows, found = training.rows, np.empty((2, len(selected)))
        if not isinstance(rows, PackedFrame):
            return self._learned(selected, self._moments(selected, training))
        places = rows.places
        is_done = np.array([name in places for name in selected], np.bool_)
        packed = rows.pack.values.take(rows.packed_among(selected))
        if self.na_rm or not np.isnan(packed.entries.data).any():
            means, spreads, are_right = sparse_moments(packed, training.weights)
            found[:, is_done] = means, spreads
            is_done[is_done.copy()] = are_right
        else:
            is_done[:] = False
        found[:, ~is_done] = self._moments(list(compress(selected, (~is_done).tolist())), training)
        return self._learned(selected, found)

    def _moments(self, names: Sequence[str], training: Training) -> Floats:
        frame, weights = training.loose(names), training.weights

        def measure(part: Sequence[str]) -> Iterable[Floats]:
            for run, block in blocks_of(frame, part):
                kept = usable(run, block, weights, na_rm=self.na_rm, least=self.least_values)
                means, spreads = moments(block, kept, weights)
                if weights is None and block.shape[1] <= _MOST_ROWS_TO_THE_DIGIT:
                    means, spreads = _to_the_last_digit(block, kept, means, spreads)
                yield np.array([means, spreads])

        return np.concatenate([np.empty((2, 0)), *by_parts(measure, names, frame.height)], axis=1)

    def _learned(self, names: Sequence[str], found: Floats) -> dict[str, Line]:
        centers, divisors = self.lines(names, all_finite(found[0], names), found[1])
        return dict(zip(names, map(Line, centers.tolist(), divisors.tolist()), strict=True))

    def apply_packed(
        self, learned: dict[str, Line], rows: Columns, reads: Collection[str]
    ) -> Columns:
        if not isinstance(rows, PackedFrame):
            return self.apply(learned, rows)
        (names, held, whole), same = rows.pack, Line(0.0, 1.0)
        lines = [learned.get(name, same) for name in names]
        centers, divisors = np.array([*zip(*lines, strict=True)])
        with np.errstate(over="ignore"):
            values = held.spread(centers)
            np.subtract(held.entries.data, values, out=values)
            values /= held.spread(divisors)
            fills = (held.fills - centers) / divisors
        if not np.isfinite(fills).all():
            return super().apply_packed(learned, rows, reads)
        whole = whole & np.array([line is same for line in lines])
        loose = self.apply(self.without(learned, rows.places), rows.loose)
        return PackedFrame(loose, Pack(names, held.with_values(values, fills), whole), rows.columns)

    def apply(self, learned: dict[str, Line], frame: pl.DataFrame) -> pl.DataFrame:
        mapped = partial(self._mapped, learned, frame)
        return replace_columns(frame, by_parts(mapped, list(learned), frame.height))

    def _mapped(
        self, learned: dict[str, Line], frame: pl.DataFrame, names: Sequence[str]
    ) -> Iterable[pl.Series]:
        for run, block in blocks_of(frame, names):
            centers, divisors = zip(*map(learned.__getitem__, run), strict=True)
            with line_by_line():
                values = block - np.array(centers)[:, None]
                values /= np.array(divisors)[:, None]
            yield from from_matrix(run, values.T)

    def invert_column(self, values: Floats, learned: Line) -> Floats:
        return values * learned.divisor + learned.center


@frozen
class Center(_Linear):
    name = "center"
    title = "Centering for"
    least_values = 1

    def lines(
        self, names: Sequence[str], centers: Floats, spreads: Floats
    ) -> tuple[Floats, Floats]:
        return centers, np.ones(len(names))

    def tidy_column(self, learned: Line) -> Iterable[Row]:
        return [(learned.center,)]


@verb("recipes")
def step_center(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Subtract the training mean.

    `na_rm` passes over missing values. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_center("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [-2.0, -1.0, 3.0]
    """
    return add_step(recipe, Center(na_rm, terms=terms, role=role, skip=skip, id=id))


@frozen
class Scale(_Linear):
    name = "scale"
    title = "Scaling for"

    factor: float

    def check(self) -> None:
        super().check()
        check_number(self.factor, "factor", 0, exclusive=True)

    def lines(
        self, names: Sequence[str], centers: Floats, spreads: Floats
    ) -> tuple[Floats, Floats]:
        return np.zeros(len(names)), self.divisors(names, centers, spreads) * self.factor

    def tidy_column(self, learned: Line) -> Iterable[Row]:
        return [(learned.divisor,)]


@verb("recipes")
def step_scale(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    factor: float = 1,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Divide by `factor` training standard deviations, in the n - 1 form.

    `na_rm` passes over missing values. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_scale("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.38, 0.76, 2.27]
    """
    return add_step(recipe, Scale(na_rm, factor, terms=terms, role=role, skip=skip, id=id))


@frozen
class Normalize(_Linear):
    name = "normalize"
    title = "Centering and scaling for"
    tidy_columns: ClassVar = {"terms": pl.String, "statistic": pl.String, "value": pl.Float64}

    def lines(
        self, names: Sequence[str], centers: Floats, spreads: Floats
    ) -> tuple[Floats, Floats]:
        return centers, self.divisors(names, centers, spreads)

    def tidy_rows(self, learned: dict[str, Line], selected: Sequence[str]) -> Iterable[Row]:
        means = [(name, "mean", line.center) for name, line in learned.items()]
        return means + [(name, "sd", line.divisor) for name, line in learned.items()]


@verb("recipes")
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

    `na_rm` passes over missing values. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_normalize("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [-0.76, -0.38, 1.13]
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


@verb("recipes")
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

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_range("x")
    >>> rec.prep().bake(None)["x"].round(2).to_list()
    [0.0, 0.2, 1.0]
    """
    return add_step(recipe, Range(min, max, clipping, terms=terms, role=role, skip=skip, id=id))

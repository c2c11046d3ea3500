"""Filling missing values from their own column."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Bools, Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import (
    as_factor,
    levels_of,
)
from tidyval.core.frames import (
    blocks_of,
    from_floats,
    from_matrix,
    to_floats,
)
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.random.stream import current_stream
from tidyval.recipes.blocks import medians, moments, usable
from tidyval.recipes.column_types import NOMINAL, NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import with_missing_as
from tidyval.recipes.shapes import (
    ColumnStep,
    by_parts,
    replace_columns,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import all_finite, finite, first_mode, level_counts, observed
from tidyval.recipes.step import Row, Training, Unseen
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_MOST_WINDOW_CELLS = 2**20


def fill(column: pl.Series, values: Floats | float, whole: bool) -> pl.Series:
    """Put numbers in the place of the missing values, rounded half to even if `whole`."""
    stays_integer = whole and column.dtype.is_integer()
    if stays_integer and not column.has_nulls():
        return column
    numbers = to_floats(column)
    rows = np.flatnonzero(np.isnan(numbers))
    if len(rows) == 0 and column.dtype == pl.Float64:
        return column
    fills = np.full(len(rows), np.round(values) if whole else values)
    if stays_integer:
        exact = pl.Series(fills).cast(column.dtype, strict=False)
        if exact.null_count() == np.isnan(fills).sum():
            return unnamed(column).scatter(rows, exact).alias(column.name)
    numbers = numbers.copy()
    numbers[rows] = fills
    return from_floats(column.name, numbers)


class Typical(NamedTuple):
    value: float
    whole: bool


@frozen
class _ImputeTypical(ColumnStep[Typical]):
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    def statistic(self, block: Floats, kept: Bools, weights: Floats | None) -> Floats:
        raise NotImplementedError

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Typical]:
        return self.learn_packed([column.name for column in columns], training)

    def learn_packed(self, selected: Sequence[str], training: Training) -> dict[str, Typical]:
        frame, weights, dtypes = training.loose(selected), training.weights, training.dtypes

        def measure(part: Sequence[str]) -> Iterable[tuple[str, Typical]]:
            for run, block in blocks_of(frame, part):
                values = self.statistic(block, usable(run, block, weights), weights)
                for name, value in zip(run, all_finite(values, run).tolist(), strict=True):
                    whole = dtypes[name].is_integer()
                    yield name, Typical(float(round(value)) if whole else value, whole)

        return dict(by_parts(measure, selected, frame.height))

    def apply(self, learned: dict[str, Typical], frame: pl.DataFrame) -> pl.DataFrame:
        filled = partial(self._filled, learned, frame)
        return replace_columns(frame, by_parts(filled, list(learned), frame.height))

    def _filled(
        self, learned: dict[str, Typical], frame: pl.DataFrame, part: Sequence[str]
    ) -> Iterable[pl.Series]:
        doubles = []
        for name in part:
            column = frame.get_column(name)
            if type(column.dtype) is pl.Float64:
                doubles.append(name)
            elif (filled := fill(column, *learned[name])) is not column:
                yield filled
        for run, block in blocks_of(frame, doubles):
            if not (gaps := np.isnan(block)).any():
                continue
            gapped = np.flatnonzero(gaps.any(axis=1))
            names, values = [run[at] for at in gapped.tolist()], block[gapped]
            fills = np.array([learned[name].value for name in names])
            np.copyto(values, fills[:, None], where=gaps[gapped])
            yield from from_matrix(names, values.T)

    def invert_column(self, values: Floats, learned: Typical) -> Floats:
        return values

    def tidy_column(self, learned: Typical) -> Iterable[Row]:
        return [(learned.value,)]


@frozen
class ImputeMean(_ImputeTypical):
    name = "impute_mean"
    title = "Mean imputation for"

    trim: float

    def check(self) -> None:
        check_number(self.trim, "trim", 0, 0.5)

    def statistic(self, block: Floats, kept: Bools, weights: Floats | None) -> Floats:
        if self.trim == 0.5:
            return medians(block, kept, weights)
        if self.trim:
            counts = kept.sum(axis=1, keepdims=True)
            cuts = np.floor(counts * self.trim)
            if not cuts.all() or weights is not None:
                # recipes then still trims a value from each end, and misaligns the weights.
                note_correction("trimmed mean as base R defines it")
            ranks = np.where(kept, block, np.nan).argsort().argsort()
            kept = (ranks >= cuts) & (ranks < counts - cuts)
        return moments(block, kept, weights)[0]


@verb("recipes")
def step_impute_mean(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    trim: float = 0,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing numbers with the training mean, rounded half to even in an integer column.

    `trim` is the share of the values to leave out at each end. A column with no values at all is
    an error.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, None, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_impute_mean("x")
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0, 3.0, 6.0]
    """
    return add_step(recipe, ImputeMean(trim, terms=terms, role=role, skip=skip, id=id))


@frozen
class ImputeMedian(_ImputeTypical):
    name = "impute_median"
    title = "Median imputation for"

    def statistic(self, block: Floats, kept: Bools, weights: Floats | None) -> Floats:
        return medians(block, kept, weights)


@verb("recipes")
def step_impute_median(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing numbers with the training median, rounded half to even in an integer column.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 9.0, None]})
    >>> tv.recipe("~ x", data).step_impute_median("x").prep().bake(None)["x"].to_list()
    [1.0, 2.0, 9.0, 2.0]
    """
    return add_step(recipe, ImputeMedian(terms=terms, role=role, skip=skip, id=id))


@frozen
class ImputeMode(ColumnStep[str]):
    name = "impute_mode"
    title = "Mode imputation for"
    accepts = NOMINAL
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    def learn_column(self, column: pl.Series, training: Training) -> str:
        factor = as_factor(column)
        levels = levels_of(factor.dtype)
        counts = level_counts(factor, len(levels), training.weights)
        if not counts.any():
            raise DataError(
                f"Column {column.name!r} has no values in the training data. "
                "Remove it first, as step_zv() does."
            )
        return levels[first_mode(counts)]

    def transform(self, column: pl.Series, learned: str) -> pl.Series:
        if isinstance(column.dtype, pl.Enum) and learned not in levels_of(column.dtype):
            column = column.cast(pl.String)
        return with_missing_as(column, learned)

    def unseen_levels(self, learned: dict[str, str], name: str) -> Unseen:
        return "filled"


@verb("recipes")
def step_impute_mode(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill the missing values of factors with their most frequent training level.

    A tie goes to the first level, where R draws one. A level that the training data lack is filled
    too, with a warning, unless a step such as `step_novel` deals with it.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "b", "b", None]})
    >>> rec = tv.recipe("~ .", data).step_impute_mode("x")
    >>> rec.prep().bake(None)["x"].to_list()
    ['a', 'b', 'b', 'b']
    """
    return add_step(recipe, ImputeMode(terms=terms, role=role, skip=skip, id=id))


@frozen
class ImputeLower(ColumnStep[float]):
    name = "impute_lower"
    title = "Lower bound imputation for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    def learn_column(self, column: pl.Series, training: Training) -> float:
        least = finite(float(observed(column)[0].min()), column)
        if least < 0:
            raise DataError(
                f"Column {column.name!r} has negative values, but the step is for measurements "
                "that cannot be below zero. Leave it out of the selection."
            )
        return least

    def transform(self, column: pl.Series, learned: float) -> pl.Series:
        values = to_floats(column).copy()
        rows = np.flatnonzero(values <= learned)
        values[rows] = learned * current_stream().uniforms(len(rows)) if learned else 0
        return from_floats(column.name, values)


@verb("recipes")
def step_impute_lower(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace values at or below the training minimum by uniform draws between 0 and that limit.

    It is for measurements that are cut off at a limit of detection. Baking draws random numbers.

    For `terms`, `role`, `skip` and `id`, see `recipe`.
    """
    return add_step(recipe, ImputeLower(terms=terms, role=role, skip=skip, id=id))


@frozen
class ImputeRoll(ColumnStep[None]):
    name = "impute_roll"
    works_by_row = False
    title = "Rolling imputation for"
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "window": pl.Int64}

    statistic: Callable[[Floats], Any]
    window: int

    def check(self) -> None:
        if not callable(self.statistic):
            raise ArgumentError(f"`statistic` must be a function, not {self.statistic!r}.")
        if check_whole(self.window, "window", 3) % 2 == 0:
            raise ArgumentError(f"`window` must be an odd number, not {self.window}.")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        if column.dtype.is_integer():
            note_correction("rolling imputation of integers")
        values = to_floats(column)
        width = min(int(self.window), len(values))
        starts = (np.flatnonzero(np.isnan(values)) - width // 2).clip(0, len(values) - width)
        estimates = np.full(len(starts), np.nan)
        size = max(_MOST_WINDOW_CELLS // max(width, 1), 1)
        for first in range(0, len(starts), size):
            windows = values[starts[first : first + size, None] + np.arange(width)]
            estimates[first : first + size] = self._of_each(windows, ~np.isnan(windows))
        return fill(column, estimates, whole=False)

    def _of_each(self, windows: Floats, kept: Bools) -> Floats | list[Any]:
        if self.statistic is np.median:
            return medians(windows, kept)
        known = (window[present] for window, present in zip(windows, kept, strict=True))
        return [self.statistic(values) if len(values) else np.nan for values in known]

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(int(self.window),)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.window) for label in self.labels()]


@verb("recipes")
def step_impute_roll(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    statistic: Callable[[Floats], Any] = np.median,
    window: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Fill missing numbers with a statistic of the `window` rows around them.

    The window is centred, so it looks at later rows too, and lies within the rows being baked.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, None, 6.0]})
    >>> rec = tv.recipe("~ .", data).step_impute_roll("x", window=3)
    >>> rec.prep().bake(None)["x"].to_list()
    [1.0, 2.0, 4.0, 6.0]
    """
    return add_step(recipe, ImputeRoll(statistic, window, terms=terms, role=role, skip=skip, id=id))

"""Steps that cut numbers into intervals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_flag,
    check_numbers,
    check_options,
    check_string,
    check_whole,
)
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import (
    codes,
    from_codes,
)
from tidyval.core.frames import is_missing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.core.names import make_name, numbered
from tidyval.core.quantiles import quantiles
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import check_levels
from tidyval.recipes.shapes import (
    ColumnStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    observed,
)
from tidyval.recipes.step import Row, Training
from tidyval.rlang.expressions.categories import binned, interval_labels
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

_LABEL_DIGITS = 3
_DISCRETIZE_OPTIONS = {"prefix": "bin", "labels": None, "keep_na": True, "infs": True}


class Bins(NamedTuple):
    """Intervals closed on the right, the first on both sides. `missing` is a level for nulls."""

    breaks: Floats
    labels: list[str]
    missing: str | None = None


@frozen
class _Binning(ColumnStep[Bins | None]):
    accepts = NUMERIC
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    def edges(self, breaks: Floats) -> Floats:
        return breaks

    def transform(self, column: pl.Series, learned: Bins | None) -> pl.Series:
        if learned is None:
            return column
        factor = binned(self.edges(learned.breaks), learned.labels, True, True, False, column)
        missing = is_missing(column)
        if outside := factor.null_count() - missing.sum():
            self.warn(
                f"Column {column.name!r} becomes missing in {outside} rows, which are outside "
                f"{learned.breaks[0]:g} to {learned.breaks[-1]:g}. Let the end intervals be open."
            )
        if learned.missing is None:
            return factor.alias(column.name)
        numbers = codes(factor)
        numbers = np.where(missing, 0, numbers + (numbers >= 0))
        return from_codes(column.name, numbers, [learned.missing, *learned.labels])

    def tidy_column(self, learned: Bins | None) -> Iterable[Row]:
        return [] if learned is None else [(value,) for value in learned.breaks]


def _opened(breaks: Floats) -> Floats:
    return np.concatenate([[-np.inf], breaks[1:-1], [np.inf]])


@frozen
class Cut(_Binning):
    name = "cut"
    title = "Cut numeric for"

    breaks: float | Vector
    include_outside_range: bool

    def check(self) -> None:
        check_numbers(self.breaks, "breaks")
        check_flag(self.include_outside_range, "include_outside_range")

    def edges(self, breaks: Floats) -> Floats:
        return _opened(breaks) if self.include_outside_range else breaks

    def learn_column(self, column: pl.Series, training: Training) -> Bins:
        values, given = observed(column)[0], check_numbers(self.breaks, "breaks")
        breaks = np.unique([*given, min(values.min(), *given), max(values.max(), *given)])
        if len(breaks) < 2:
            raise DataError(f"Column {column.name!r} always equals the break. Remove it first.")
        if len(breaks) == 2:
            self.warn(f"Column {column.name!r} gets only one level. Check `breaks`.")
            if self.include_outside_range:
                note_correction("a missing value is in no interval")
        labels = interval_labels(breaks, _LABEL_DIGITS, True, True)
        if self.include_outside_range:
            labels[0] = "[min," + labels[0].partition(",")[2]
            labels[-1] = labels[-1].partition(",")[0] + ",max]"
        return Bins(breaks, labels)


@verb("recipes")
def step_cut(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    breaks: float | Vector,
    include_outside_range: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Cut numbers into a factor at `breaks`, with the training minimum and maximum as the ends.

    New values beyond the ends become missing, with a warning, unless `include_outside_range`.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": [1, 5, 9]})).step_cut("x", breaks=5)
    >>> rec.prep().bake(None)["x"].to_list()
    ['[1,5]', '[1,5]', '(5,9]']
    """
    return add_step(
        recipe, Cut(breaks, include_outside_range, terms=terms, role=role, skip=skip, id=id)
    )


@frozen
class Discretize(_Binning):
    name = "discretize"
    title = "Discretize numeric variables from"

    num_breaks: int
    min_unique: int
    options: Mapping[str, Any] | None

    def check(self) -> None:
        check_whole(self.num_breaks, "num_breaks", 2)
        check_whole(self.min_unique, "min_unique")
        options = check_options(self.options, _DISCRETIZE_OPTIONS)
        check_flag(options["keep_na"], "keep_na")
        check_flag(options["infs"], "infs")
        if options["prefix"] is not None:
            check_string(options["prefix"], "prefix")
        if options["labels"] is not None:
            check_levels(options["labels"], "labels")
            if options["prefix"] is None:
                raise ArgumentError("`labels` need a `prefix` in `options`, which may be empty.")

    def learn_column(self, column: pl.Series, training: Training) -> Bins | None:
        options, count = check_options(self.options, _DISCRETIZE_OPTIONS), int(self.num_breaks)
        values = np.sort(observed(column, least=0)[0])
        has_missing = len(values) < len(column)
        distinct = np.count_nonzero(values[1:] != values[:-1]) + 1 + has_missing
        if distinct < self.min_unique * (count + 1):
            self.warn(
                f"Column {column.name!r} is left as it is, having too few different values for "
                "each bin. Lower `num_breaks` or `min_unique`."
            )
            return None
        breaks = np.unique(quantiles(values, np.linspace(0, 1, count + 1)))
        if len(breaks) < 2 or np.isnan(breaks).any():
            raise DataError(f"Column {column.name!r} has no usable quantiles. Remove it first.")
        if len(breaks) <= count:
            self.warn(f"Ties in {column.name!r} leave only {len(breaks) - 1} of {count} bins.")
        breaks = _opened(breaks) if options["infs"] else breaks
        labels, missing = _bin_labels(breaks, options["prefix"], options["labels"])
        return Bins(breaks, labels, missing if has_missing and options["keep_na"] else None)


def _bin_labels(
    breaks: Floats, prefix: str | None, given: Sequence[str] | None
) -> tuple[list[str], str]:
    """The labels of the bins, and the label for missing values."""
    if prefix is None:
        return interval_labels(breaks, _LABEL_DIGITS, True, True), "[missing]"
    count = len(breaks) - 1
    if given is None:
        return numbered(make_name(prefix), count), make_name(prefix) + "_missing"
    if len(given) != count:
        raise ArgumentError(f"`labels` must name each of the {count} bins, not {len(given)}.")
    return [prefix + label for label in given], prefix + "_missing"


@verb("recipes")
def step_discretize(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    num_breaks: int = 4,
    min_unique: int = 10,
    options: Mapping[str, Any] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Cut numbers into `num_breaks` bins that hold about equally many training rows.

    A column with fewer than `min_unique` different values for each bin is left as it is, with a
    warning. `options` may set `prefix` ("bin", or None for labels that show the intervals),
    `labels`, `infs` (open end intervals) and `keep_na` (a level for missing values, if the
    training rows have any).

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": range(6)})
    >>> rec = tv.recipe("~ .", data).step_discretize("x", num_breaks=2, min_unique=2)
    >>> rec.prep().bake(None)["x"].to_list()
    ['bin1', 'bin1', 'bin1', 'bin2', 'bin2', 'bin2']
    """
    return add_step(
        recipe,
        Discretize(num_breaks, min_unique, options, terms=terms, role=role, skip=skip, id=id),
    )

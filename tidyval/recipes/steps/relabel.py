"""Steps that change a factor's levels."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_number,
    check_string,
    check_whole,
)
from tidyval.core.collation import sort_strings
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import (
    as_factor,
    factor_dtype,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.frames import (
    is_missing,
)
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import keeping_unseen, with_missing_as
from tidyval.recipes.shapes import (
    ColumnStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    level_counts,
)
from tidyval.recipes.step import Row, Step, Training, Unseen
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


def _existing_levels(step: Step[Any], column: pl.Series, new_level: str) -> list[str]:
    """The levels, to which `new_level` is to be added. As in R, strings keep their first order."""
    if isinstance(column.dtype, pl.Enum):
        levels = list(levels_of(column.dtype))
    else:
        levels = unnamed(column).drop_nulls().unique(maintain_order=True).to_list()
        if levels != sort_strings(levels):
            step.warn(
                f"The levels of {column.name!r} follow the order of the rows. "
                "Use step_string2factor() first to sort them."
            )
    if new_level in levels:
        raise DataError(
            f"Column {column.name!r} already has the level {new_level!r}. "
            "Choose another `new_level`."
        )
    return levels


def _pooled(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    """The column with these levels, the last of which takes all the values that match none."""
    known = with_levels(column, dtype)
    if known.null_count() == column.null_count():
        return known
    pooled = with_missing_as(unnamed(known), levels_of(dtype)[-1])
    if column.has_nulls():
        pooled.scatter(np.flatnonzero(is_missing(column)), None)
    return pooled.alias(column.name)


class Kept(NamedTuple):
    """The frequent levels, and the factor that they make with the pool, if there is a pool."""

    levels: list[str]
    dtype: pl.DataType | None


@frozen
class Other(ColumnStep[Kept]):
    name = "other"
    title = "Collapsing factor levels for"
    accepts = NOMINAL
    tidy_columns: ClassVar = {"terms": pl.String, "retained": pl.String}

    threshold: float
    other: str

    def check(self) -> None:
        if check_number(self.threshold, "threshold", 0) >= 1:
            check_whole(self.threshold, "threshold")
        check_string(self.other, "other")

    def learn_column(self, column: pl.Series, training: Training) -> Kept:
        factor = as_factor(column)
        levels = levels_of(factor.dtype)
        counts = level_counts(factor, len(levels), training.weights)
        if not counts.any():
            return Kept(list(levels), None)
        rare = (counts / counts.sum() if self.threshold < 1 else counts) < self.threshold
        kept = [levels[at] for at in np.flatnonzero(~rare)] or [levels[counts.argmax()]]
        if self.other in kept:
            raise DataError(
                f"Column {column.name!r} has a frequent level called {self.other!r}. "
                "Give the pool another name with `other`."
            )
        return Kept(kept, factor_dtype([*kept, self.other]) if rare.any() else None)

    def transform(self, column: pl.Series, learned: Kept) -> pl.Series:
        return column if learned.dtype is None else _pooled(column, learned.dtype)

    def unseen_levels(self, learned: dict[str, Kept], name: str) -> Unseen:
        return "lost" if learned[name].dtype is None else "used"

    def tidy_column(self, learned: Kept) -> Iterable[Row]:
        return [(level,) for level in learned.levels]


@verb("recipes")
def step_other(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    threshold: float = 0.05,
    other: str = "other",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Pool the levels that are rarer than `threshold`: a share, or from 1 upwards a count.

    Unseen levels join the pool, if the training data gave rise to one.

    `other` is the name of the pool. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "a", "a", "b", "c"]})
    >>> tv.recipe("~ x", data).step_other("x", threshold=2).prep().bake(None)["x"].to_list()
    ['a', 'a', 'a', 'other', 'other']
    """
    return add_step(recipe, Other(threshold, other, terms=terms, role=role, skip=skip, id=id))


@frozen
class _AddLevel(ColumnStep[pl.DataType]):
    accepts = NOMINAL
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    new_level: str

    def check(self) -> None:
        check_string(self.new_level, "new_level")

    def learn_column(self, column: pl.Series, training: Training) -> pl.DataType:
        levels = _existing_levels(self, column, self.new_level)
        return factor_dtype([*levels, self.new_level], is_ordered(column.dtype))

    def tidy_column(self, learned: pl.DataType) -> Iterable[Row]:
        return [(self.new_level,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.new_level) for label in self.labels()]


@frozen
class Novel(_AddLevel):
    name = "novel"
    title = "Novel factor level assignment for"

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        return _pooled(column, learned)


@verb("recipes")
def step_novel(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    new_level: str = "new",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add a level that takes every value which the training data lack.

    No training row has it, so a linear model predicts such rows like those of the first level.

    `new_level` is its name. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "b", "b"]})
    >>> rec = tv.recipe("~ .", data).step_novel("x")
    >>> rec.prep().bake(pl.DataFrame({"x": ["a", "z"]}))["x"].to_list()
    ['a', 'new']
    """
    return add_step(recipe, Novel(new_level, terms=terms, role=role, skip=skip, id=id))


@frozen
class Unknown(_AddLevel):
    name = "unknown"
    title = "Unknown factor level assignment for"

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        factor = keeping_unseen(column, learned)
        if factor.dtype != learned:
            note_correction("unseen levels pass through step_unknown")
        return with_missing_as(factor, self.new_level)

    def unseen_levels(self, learned: dict[str, pl.DataType], name: str) -> Unseen:
        return "filled"


@verb("recipes")
def step_unknown(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    new_level: str = "unknown",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Add a level that takes the missing values.

    It takes unseen levels too, with a warning, unless a step such as `step_novel` deals with them.
    R makes those missing.

    `new_level` is its name. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", None, "b"]})
    >>> rec = tv.recipe("~ .", data).step_unknown("x")
    >>> rec.prep().bake(None)["x"].to_list()
    ['a', 'unknown', 'b']
    """
    return add_step(recipe, Unknown(new_level, terms=terms, role=role, skip=skip, id=id))


@frozen
class _Redeclare(ColumnStep[pl.DataType]):
    """A step that keeps every value and changes only the factor's dtype."""

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        return keeping_unseen(column, learned)

    def unseen_levels(self, learned: dict[str, pl.DataType], name: str) -> Unseen:
        return "lost"


@frozen
class Relevel(_Redeclare):
    name = "relevel"
    title = "Re-order factor level to ref_level for"
    accepts = ("unordered",)
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    ref_level: str

    def check(self) -> None:
        check_string(self.ref_level, "ref_level")

    def learn_column(self, column: pl.Series, training: Training) -> pl.DataType:
        levels = levels_of(as_factor(column).dtype)
        if self.ref_level not in levels:
            raise DataError(
                f"Column {column.name!r} has no level {self.ref_level!r}. "
                f"Choose `ref_level` from {listing(levels)}."
            )
        return factor_dtype(list(dict.fromkeys([self.ref_level, *levels])))

    def tidy_column(self, learned: pl.DataType) -> Iterable[Row]:
        return [(self.ref_level,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.ref_level) for label in self.labels()]


@verb("recipes")
def step_relevel(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    ref_level: str,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Make `ref_level` the first level: the reference of the dummies, or the outcome's event.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "b", "b"]})
    >>> rec = tv.recipe("~ .", data).step_relevel("x", ref_level="b")
    >>> rec.prep().bake(None)["x"].dtype
    Enum(categories=['b', 'a'])
    """
    return add_step(recipe, Relevel(ref_level, terms=terms, role=role, skip=skip, id=id))


@frozen
class Unorder(_Redeclare):
    name = "unorder"
    title = "Unordered variables"
    misreads_strings = True
    accepts = NOMINAL

    def learn_column(self, column: pl.Series, training: Training) -> pl.DataType:
        return factor_dtype(levels_of(as_factor(column).dtype))


@verb("recipes")
def step_unorder(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Make ordered factors unordered, so that they get indicators and not polynomial contrasts.

    For `terms`, `role`, `skip` and `id`, see `recipe`.
    """
    return add_step(recipe, Unorder(terms=terms, role=role, skip=skip, id=id))

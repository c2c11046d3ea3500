"""Checks, which stop `bake` on unexpected data and change nothing."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, TypeVar

import polars as pl

from tidyval.core.arguments import (
    check_flag,
    check_numbers,
    check_string,
)
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import (
    as_labels,
)
from tidyval.core.frames import (
    from_floats,
    is_missing,
    to_floats,
)
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.recipes.column_types import NUMERIC, PLAIN, types_of
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import (
    ColumnStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.statistics import (
    finite,
    note_passed_over,
    observed,
)
from tidyval.recipes.step import Row, Training, Unseen
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

Value = TypeVar("Value")
_CLASSES = {
    "double": ("numeric",),
    "string": ("character",),
    "ordered": ("ordered", "factor"),
    "date": ("Date",),
    "datetime": ("POSIXct", "POSIXt"),
}


@frozen
class Check(ColumnStep[Value]):
    """A step that only inspects each column, in the training rows and in new rows."""

    operation = "check"

    def inspect(self, column: pl.Series, learned: Value) -> None:
        """Raise a `DataError` unless the column is as expected."""

    def apply(self, learned: dict[str, Value], frame: pl.DataFrame) -> pl.DataFrame:
        for name, value in learned.items():
            self.inspect(frame.get_column(name), value)
        return frame

    def unseen_levels(self, learned: dict[str, Value], name: str) -> Unseen:
        return "lost"


@frozen
class Cols(Check[None]):
    name = "cols"
    title = "Check if the following columns are present"


@verb("recipes")
def check_cols(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Stop if new data lack one of these columns. An outcome may always be absent.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).check_cols("x")
    >>> rec.prep().bake(data).height
    3
    """
    return add_step(recipe, Cols(terms=terms, role=role, skip=skip, id=id))


@frozen
class Missing(Check[None]):
    name = "missing"
    title = "Check missing values for"

    def inspect(self, column: pl.Series, learned: None) -> None:
        if count := is_missing(column).sum():
            raise DataError(
                f"Column {column.name!r} is missing in {count} rows. Fill them in or remove them."
            )

    def unseen_levels(self, learned: dict[str, None], name: str) -> Unseen:
        return "used"


@verb("recipes")
def check_missing(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Stop if one of these columns has missing values.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).check_missing("x")
    >>> rec.prep().bake(data).height
    3
    """
    return add_step(recipe, Missing(terms=terms, role=role, skip=skip, id=id))


@frozen
class NewValues(Check[frozenset[str | None]]):
    name = "new_values"
    title = "Checking no new_values for"
    accepts = PLAIN

    ignore_NA: bool

    def check(self) -> None:
        check_flag(self.ignore_NA, "ignore_NA")

    def learn_column(self, column: pl.Series, training: Training) -> frozenset[str | None]:
        return _distinct(column) | ({None} if self.ignore_NA else set())

    def inspect(self, column: pl.Series, learned: frozenset[str | None]) -> None:
        if new := _distinct(column) - learned:
            raise DataError(
                f"Column {column.name!r} has values that the training data lack: "
                f"{listing(sorted(new, key=str))}. Correct them or remove their rows."
            )

    def unseen_levels(self, learned: dict[str, frozenset[str | None]], name: str) -> Unseen:
        return "used"


def _distinct(column: pl.Series) -> frozenset[str | None]:
    values = unnamed(column).unique()
    numbers = from_floats("", to_floats(values)) if values.dtype.is_numeric() else values
    return frozenset(as_labels(numbers.alias(column.name)).to_list())


@verb("recipes")
def check_new_values(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    ignore_NA: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Stop at a value that the training rows lack; a missing one counts unless `ignore_NA`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).check_new_values("x")
    >>> rec.prep().bake(data).height
    3
    """
    return add_step(recipe, NewValues(ignore_NA, terms=terms, role=role, skip=skip, id=id))


@frozen
class InRange(Check[tuple[float, float]]):
    name = "range"
    id_prefix = "range_check_"
    title = "Checking range of"
    accepts = NUMERIC

    slack_prop: float | Sequence[float]
    only_warn: bool

    def check(self) -> None:
        check_flag(self.only_warn, "warn")
        if len(check_numbers(self.slack_prop, "slack_prop", 0)) > 2:
            raise ArgumentError(f"`slack_prop` must be one number or two, not {self.slack_prop!r}.")

    def learn_column(self, column: pl.Series, training: Training) -> tuple[float, float]:
        values, slack = observed(column)[0], check_numbers(self.slack_prop, "slack_prop")
        low, high = float(values.min()), float(values.max())
        span = finite(high - low, column)
        return low - span * slack[0], high + span * slack[-1]

    def inspect(self, column: pl.Series, learned: tuple[float, float]) -> None:
        note_passed_over(column)
        values, (low, high) = to_floats(column), learned
        if len(outside := values[(values < low) | (values > high)]):
            message = (
                f"Column {column.name!r} is outside the range {low:g} to {high:g} in "
                f"{len(outside)} rows, with values such as {outside[0]:g}. "
                "Correct them, or raise `slack_prop`."
            )
            if not self.only_warn:
                raise DataError(message)
            self.warn(message)


@verb("recipes")
def check_range(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    slack_prop: float | Sequence[float] = 0.05,
    warn: bool = False,
    id: str | None = None,
) -> Recipe:
    """Stop, or `warn`, at numbers beyond the training range by more than `slack_prop` of it.

    Two shares set the slack below and above.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).check_range("x")
    >>> rec.prep().bake(data).height
    3
    """
    step = InRange(
        slack_prop,
        warn,
        terms=terms,
        role=role,
        skip=skip,
        id=id,
    )
    return add_step(recipe, step)


@frozen
class OfClass(Check[tuple[str, ...]]):
    name = "class"
    misreads_strings = True
    title = "Checking the class(es) for"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    class_nm: str | Sequence[str] | None
    allow_additional: bool

    def check(self) -> None:
        check_flag(self.allow_additional, "allow_additional")
        for name in self._wanted():
            check_string(name, "class_nm")

    def _wanted(self) -> tuple[Any, ...]:
        if self.class_nm is None:
            return ()
        return tuple(self.class_nm) if isinstance(self.class_nm, list | tuple) else (self.class_nm,)

    def learn_column(self, column: pl.Series, training: Training) -> tuple[str, ...]:
        return self._wanted() or _classes(column)

    def inspect(self, column: pl.Series, learned: tuple[str, ...]) -> None:
        found = _classes(column)
        if not (set(found) >= set(learned) if self.allow_additional else {*found} == {*learned}):
            raise DataError(
                f"Column {column.name!r} should be of class {listing(learned)}, but is "
                f"{listing(found)}. Convert it."
            )

    def tidy_column(self, learned: tuple[str, ...]) -> Iterable[Row]:
        return [("-".join(learned),)]


def _classes(column: pl.Series) -> tuple[str, ...]:
    narrowest = types_of(column.dtype)[0]
    return _CLASSES.get(narrowest, (narrowest,))


@verb("recipes")
def check_class(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    class_nm: str | Sequence[str] | None = None,
    allow_additional: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Stop unless each column has the R class `class_nm`, by default the one that it had at first.

    Floats are "numeric", integers "integer", and an ordered factor is both "ordered" and "factor".

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> rec = tv.recipe("~ .", data).check_class("x")
    >>> rec.prep().bake(data).height
    3
    """
    return add_step(
        recipe, OfClass(class_nm, allow_additional, terms=terms, role=role, skip=skip, id=id)
    )

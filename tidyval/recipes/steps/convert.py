"""Steps that convert between factors, strings and numbers."""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arguments import (
    check_flag,
)
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import (
    as_factor,
    as_labels,
    codes,
    factor_dtype,
    from_codes,
    is_nominal,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.frames import from_floats, is_missing, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector, as_column
from tidyval.core.series import unnamed
from tidyval.recipes.column_types import NOMINAL, NUMERIC, PLAIN
from tidyval.recipes.define import add_step
from tidyval.recipes.levels import check_levels, keeping_unseen, unseen_values
from tidyval.recipes.shapes import (
    ColumnStep,
)
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training, Unseen
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection


def _check_function(function: object, name: str) -> None:
    if not (function is None or callable(function)):
        raise ArgumentError(f"`{name}` must be a function of a column, not {function!r}.")


def _mapped(function: Callable[[pl.Series], Vector], column: pl.Series, name: str) -> Floats:
    values = to_floats(as_column(function(unnamed(column)), name))
    if len(values) != len(column):
        raise ArgumentError(f"`{name}` must return one number for each value of {column.name!r}.")
    return values


@frozen
class Integer(ColumnStep[pl.Series]):
    name = "integer"
    title = "Integer encoding for"
    accepts = PLAIN
    tidy_columns: ClassVar = {
        "terms": pl.String,
        "value": pl.List(pl.Struct({"value": pl.String, "integer": pl.Int64})),
    }

    strict: bool
    zero_based: bool

    def check(self) -> None:
        check_flag(self.strict, "strict")
        check_flag(self.zero_based, "zero_based")

    def learn_column(self, column: pl.Series, training: Training) -> pl.Series:
        if is_nominal(column.dtype):
            dtype = as_factor(column).dtype
            return pl.Series(levels_of(dtype), dtype=dtype)
        return unnamed(column).filter(~is_missing(column)).unique().sort()

    def transform(self, column: pl.Series, learned: pl.Series) -> pl.Series:
        if isinstance(learned.dtype, pl.Enum):
            ranks = codes(with_levels(column, learned.dtype))
        else:
            values = unnamed(column)
            common = (
                pl.Float64()
                if values.dtype != learned.dtype and values.dtype.is_numeric()
                else learned.dtype
            )
            every = pl.Series(np.arange(len(learned)))
            found = values.cast(common).replace_strict(
                learned.cast(common), every, default=MISSING_CODE, return_dtype=pl.Int64
            )
            ranks = found.to_numpy()
        numbers = np.where(ranks < 0, len(learned), ranks) if self.zero_based else ranks + 1
        encoded = pl.Series(numbers if self.strict else numbers.astype(np.float64))
        if (missing := is_missing(column)).any():
            encoded.scatter(np.flatnonzero(missing), None)
        return encoded.alias(column.name)

    def tidy_column(self, learned: pl.Series) -> Iterable[Row]:
        key = enumerate(as_labels(learned), start=0 if self.zero_based else 1)
        return [([{"value": value, "integer": number} for number, value in key],)]


@verb("recipes")
def step_integer(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = "predictor",
    strict: bool = True,
    zero_based: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace each value by its rank among the training levels or values, counting from 1.

    An unseen value becomes 0; with `zero_based`, ranks start at 0 and it comes last.
    `strict=False` gives floats.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "b", "b"]})
    >>> rec = tv.recipe("~ .", data).step_integer("x")
    >>> rec.prep().bake(None)["x"].to_list()
    [1, 2, 2]
    """
    return add_step(recipe, Integer(strict, zero_based, terms=terms, role=role, skip=skip, id=id))


@frozen
class OrdinalScore(ColumnStep[pl.DataType]):
    name = "ordinalscore"
    title = "Scoring for"
    accepts = ("ordered",)

    convert: Callable[[pl.Series], Vector] | None

    def check(self) -> None:
        _check_function(self.convert, "convert")

    def learn_column(self, column: pl.Series, training: Training) -> pl.DataType:
        return column.dtype

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        known = with_levels(column, learned)
        if unseen := unseen_values(column, known):
            self.warn(f"Column {column.name!r} has new levels, with no score: {listing(unseen)}.")
        levels = levels_of(learned)
        scores = np.arange(1.0, len(levels) + 1)
        if self.convert is not None:
            scores = _mapped(self.convert, pl.Series(column.name, levels, learned), "convert")
            if not (np.abs(scores) < 2**53).all() or (scores % 1).any():
                raise ArgumentError(
                    f"`convert` must give each level of {column.name!r} a whole number."
                )
        return from_floats(column.name, np.append(scores, np.nan)[codes(known)]).cast(pl.Int64)

    def unseen_levels(self, learned: dict[str, pl.DataType], name: str) -> Unseen:
        return "lost"


@verb("recipes")
def step_ordinalscore(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    convert: Callable[[pl.Series], Vector] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace ordered factors by scores: 1, 2, 3 and so on, or what `convert` gives each level.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": tv.factor(["hi", "lo"], levels=["lo", "hi"], ordered=True)})
    >>> rec = tv.recipe("~ .", data).step_ordinalscore("x")
    >>> rec.prep().bake(None)["x"].to_list()
    [2, 1]
    """
    return add_step(recipe, OrdinalScore(convert, terms=terms, role=role, skip=skip, id=id))


@frozen
class _ToFactor(ColumnStep[pl.DataType]):
    tidy_columns: ClassVar = {"terms": pl.String, "ordered": pl.Boolean}

    ordered: bool

    def tidy_column(self, learned: pl.DataType) -> Iterable[Row]:
        return [(self.ordered,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.ordered) for label in self.labels()]


@frozen
class Num2Factor(_ToFactor):
    name = "num2factor"
    title = "Factor variables from"
    accepts = NUMERIC

    to_rank: Callable[[pl.Series], Vector] | None
    levels: Sequence[str]

    def check(self) -> None:
        check_flag(self.ordered, "ordered")
        _check_function(self.to_rank, "transform")
        check_levels(self.levels)

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        given = (
            to_floats(column)
            if self.to_rank is None
            else _mapped(self.to_rank, column, "transform")
        )
        ranks, levels = np.trunc(given), list(self.levels)
        if (ranks < 1).any():
            raise DataError(
                f"Column {column.name!r} has the value {np.nanmin(given):g}, but levels count "
                "from 1. Shift it with an argument such as transform=lambda x: x + 1."
            )
        if (beyond := ranks > len(levels)).any():
            self.warn(
                f"Column {column.name!r} becomes missing in {beyond.sum()} rows, whose values are "
                f"past the {len(levels)} `levels`."
            )
        numbers = np.where(ranks <= len(levels), ranks - 1, MISSING_CODE).astype(np.int64)
        return from_codes(column.name, numbers, levels, self.ordered)


@verb("recipes")
def step_num2factor(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    transform: Callable[[pl.Series], Vector] | None = None,
    levels: Sequence[str],
    ordered: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Turn the numbers 1, 2, 3 and so on into `levels`; `transform` first maps a column to those.

    `ordered` makes the factor an ordered one. For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"am": [0, 1]})
    >>> rec = tv.recipe("~ am", data).step_num2factor(
    ...     "am", transform=lambda x: x + 1, levels=["automatic", "manual"]
    ... )
    >>> rec.prep().bake(None)["am"].to_list()
    ['automatic', 'manual']
    """
    return add_step(
        recipe, Num2Factor(ordered, transform, levels, terms=terms, role=role, skip=skip, id=id)
    )


@frozen
class Bin2Factor(ColumnStep[None]):
    name = "bin2factor"
    title = "Dummy variable to factor conversion for"
    accepts = ("numeric", "logical")

    levels: Sequence[str]
    ref_first: bool

    def check(self) -> None:
        check_flag(self.ref_first, "ref_first")
        if len(check_levels(self.levels)) != 2:
            raise ArgumentError(f"`levels` must be two strings, not {self.levels!r}.")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        values = to_floats(column)
        numbers = np.where(np.isnan(values), MISSING_CODE, (values == 1) != self.ref_first)
        return from_codes(column.name, numbers, list(self.levels)[:: 1 if self.ref_first else -1])


@verb("recipes")
def step_bin2factor(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    levels: Sequence[str] = ("yes", "no"),
    ref_first: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Turn 1 or True into the first of `levels`, and any other value into the second.

    `ref_first=False` puts the second of them first in the factor.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": [1, 0, 1]})
    >>> rec = tv.recipe("~ .", data).step_bin2factor("x")
    >>> rec.prep().bake(None)["x"].to_list()
    ['yes', 'no', 'yes']
    """
    return add_step(recipe, Bin2Factor(levels, ref_first, terms=terms, role=role, skip=skip, id=id))


@frozen
class String2Factor(_ToFactor):
    name = "string2factor"
    title = "Factor variables from"
    accepts = NOMINAL
    converts_text = True

    levels: Sequence[str] | None

    def check(self) -> None:
        check_flag(self.ordered, "ordered")
        if self.levels is not None:
            check_levels(self.levels)

    def learn_column(self, column: pl.Series, training: Training) -> pl.DataType:
        levels = levels_of(as_factor(column).dtype) if self.levels is None else list(self.levels)
        dtype = factor_dtype(levels, self.ordered or is_ordered(column.dtype))
        if isinstance(column.dtype, pl.Enum) and dtype != column.dtype:
            note_correction("step_string2factor applies its arguments to a factor too")
        return dtype

    def transform(self, column: pl.Series, learned: pl.DataType) -> pl.Series:
        if self.levels is None:
            factor = keeping_unseen(column, learned)
            if factor.dtype != learned:
                note_correction("unseen levels pass through step_string2factor")
            return factor
        known = with_levels(column, learned)
        if lost := unseen_values(column, known):
            self.warn(
                f"Column {column.name!r} loses values that are not in `levels`: {listing(lost)}."
            )
        return known

    def unseen_levels(self, learned: dict[str, pl.DataType], name: str) -> Unseen:
        return "lost" if self.levels is None else "used"


@verb("recipes")
def step_string2factor(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    levels: Sequence[str] | None = None,
    ordered: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Turn strings into factors with `levels`, by default the sorted training values.

    R ignores `levels` and `ordered` once `prep` has made the strings a factor; here they apply.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> data = pl.DataFrame({"x": ["a", "b", "b"]})
    >>> rec = tv.recipe("~ .", data).step_string2factor("x", levels=["b", "a"])
    >>> rec.prep().bake(None)["x"].dtype
    Enum(categories=['b', 'a'])
    """
    return add_step(
        recipe, String2Factor(ordered, levels, terms=terms, role=role, skip=skip, id=id)
    )


@frozen
class Factor2String(ColumnStep[None]):
    name = "factor2string"
    title = "Character variables from"
    accepts = ("factor", "ordered")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        return column.cast(pl.String)


@verb("recipes")
def step_factor2string(
    recipe: Recipe,
    *terms: Selection,
    role: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Turn factors into strings.

    For `terms`, `role`, `skip` and `id`, see `recipe`.

    >>> iris = tv.data("iris")
    >>> rec = tv.recipe("~ .", iris).step_factor2string("Species")
    >>> rec.prep().bake(None)["Species"].dtype
    String
    """
    return add_step(recipe, Factor2String(terms=terms, role=role, skip=skip, id=id))

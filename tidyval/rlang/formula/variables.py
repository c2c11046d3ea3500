"""A formula's variables as arrays, read the same way from the training data and from new data."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Ints
from tidyval.core.errors import (
    ArgumentError,
    DataError,
    alternatives,
    collect_warnings,
    listing,
    warn,
)
from tidyval.core.factors import as_factor, as_labels, codes, is_nominal, with_levels
from tidyval.core.frames import (
    check_not_numbers_as_text,
    is_missing,
    like_dates,
    to_floats,
    to_matrix,
)
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.outcomes.packed import Columns, column_of
from tidyval.rlang.expressions import RExpression, learn_r, to_numbers
from tidyval.rlang.formula.terms import Variable

ColumnsByName = Mapping[str, pl.Series]


class FrameColumns(ColumnsByName):
    """A frame's columns by name, each fetched only if it is asked for."""

    def __init__(self, frame: Columns) -> None:
        self._frame = frame

    def __getitem__(self, name: str) -> pl.Series:
        column = column_of(self._frame, name)
        if column is None:
            raise KeyError(name)
        return column

    def __iter__(self) -> Iterator[str]:
        return iter(self._frame.columns)

    def __len__(self) -> int:
        return self._frame.width


def find_column(columns: ColumnsByName, name: str) -> pl.Series:
    try:
        return columns[name]
    except KeyError:
        raise DataError(
            f"The model needs the column {name!r}, which is not in the data. "
            + alternatives(name, columns)
        ) from None


@frozen
class Reader:
    """One variable. `dtype` is its type in training, with strings as a factor.

    `unfitted` are the levels that only incomplete training rows had, which `dtype` leaves out.
    """

    variable: Variable
    dtype: pl.DataType
    expression: RExpression | None = None
    unfitted: frozenset[str] = frozenset()

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.variable.name,) if self.expression is None else tuple(self.expression.inputs)

    @property
    def width(self) -> int:
        """The number of columns of a basis such as `poly(x, 2)`, or of a struct; otherwise 1."""
        return len(self.dtype.fields) if isinstance(self.dtype, pl.Struct) else 1

    def series(self, columns: ColumnsByName) -> pl.Series:
        if self.expression is None:
            return find_column(columns, self.variable.name)
        rows = len(find_column(columns, self.needs[0]))
        # The training rows have had their warnings, and a missing prediction speaks for itself.
        with collect_warnings():
            return self.expression.evaluate(columns, rows).alias(self.variable.label)

    def missing(self, columns: ColumnsByName) -> Bools:
        column = self.series(columns)
        is_struct = isinstance(column.dtype, pl.Struct)
        return is_missing(unnamed(column).struct[0] if is_struct else column)

    def array(self, columns: ColumnsByName) -> NDArray[Any]:
        """Level numbers for a factor or a logical; otherwise doubles, as a matrix for a basis."""
        column = self.series(columns)
        if isinstance(self.dtype, pl.Date | pl.Datetime):
            column = like_dates(column, self.dtype)
        dtype = column.dtype
        if isinstance(self.dtype, pl.Enum):
            return codes(column) if dtype == self.dtype else self._matched(column)
        if self.dtype == pl.Boolean:
            if dtype not in (pl.Boolean, pl.Null):
                raise self._retyped(column, "logical")
            return np.nan_to_num(to_floats(column), nan=-1).astype(np.int64)
        if isinstance(dtype, pl.Struct) and isinstance(self.dtype, pl.Struct):
            if [f.name for f in dtype.fields] != [f.name for f in self.dtype.fields]:
                raise self._retyped(column, f"of type {self.dtype}")
            return to_matrix(column.struct.unnest().get_columns(), len(column))
        if type(dtype) is not type(self.dtype):
            if column.null_count() == len(column):
                return np.full(len(column), np.nan)
            if dtype.is_temporal() or self.dtype.is_temporal():
                wanted = "numeric" if self.dtype.is_numeric() else f"of type {self.dtype}"
                raise self._retyped(column, wanted)
        return to_numbers(column)

    def _matched(self, column: pl.Series) -> Ints:
        if not is_nominal(column.dtype) and column.null_count() < len(column):
            raise self._retyped(column, "a factor or strings")
        matched = with_levels(column, self.dtype)
        if matched.null_count() > column.null_count():
            labels = unnamed(as_labels(column)).filter(unnamed(matched).is_null())
            unseen = labels.drop_nulls().unique(maintain_order=True)
            if not self.unfitted.issuperset(unseen):
                raise DataError(
                    f"{self.variable.name!r} has levels that the training data did not have: "
                    f"{listing(each for each in unseen if each not in self.unfitted)}. Remove "
                    "those rows, or use a recipe with step_novel() or step_other()."
                )
            warn(
                f"{self.variable.name!r} has levels that no complete training row had, which "
                f"count as missing: {listing(unseen)}."
            )
        return codes(matched)

    def _retyped(self, column: pl.Series, wanted: str) -> DataError:
        return DataError(
            f"{self.variable.name!r} was {wanted} in the training data, but has type "
            f"{column.dtype} now. Convert it to the type that it had."
        )


@lru_cache(maxsize=256)
def number_reader(name: str) -> Reader:
    """For a column that had one of the `PLAIN_NUMBERS` types in training."""
    return Reader(Variable(name, name), pl.Float64())


def learn_reader(variable: Variable, columns: ColumnsByName) -> Reader:
    expression = None
    if variable.column is None:
        rows = len(next(iter(columns.values()), ()))
        expression, column = learn_r(variable.label, columns, rows)
        if not expression.inputs:
            raise ArgumentError(f"The term {variable.label!r} does not vary with any column.")
    else:
        column = find_column(columns, variable.column)
    dtype = column.dtype
    if isinstance(dtype, pl.String | pl.Categorical):
        if expression is None:
            check_not_numbers_as_text(column)
        dtype = as_factor(column).dtype
    return Reader(variable, dtype, expression)

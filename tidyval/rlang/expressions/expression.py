"""An expression bound to the training rows, which new rows can then be put through."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, TidyvalError
from tidyval.core.factors import is_nominal, is_ordered, with_levels
from tidyval.core.frames import like_dates
from tidyval.core.frozen import frozen
from tidyval.rlang.expressions.evaluator import Evaluator, Memory, Value
from tidyval.rlang.expressions.inverse import undo
from tidyval.rlang.expressions.native import PolarsExpression, learn_polars
from tidyval.rlang.syntax.parser import parse_expression

ColumnsByName: TypeAlias = Mapping[str, pl.Series]

parsed = lru_cache(maxsize=256)(parse_expression)


@frozen
class RExpression:
    """A string of R. `inputs` are the columns that it needs, with their types in training."""

    text: str
    inputs: Mapping[str, pl.DataType]
    memory: Memory

    @property
    def has_aggregates(self) -> bool:
        return any(isinstance(learned, pl.Series) for learned in self.memory.values())

    def evaluate(self, columns: ColumnsByName, rows: int) -> pl.Series:
        """One unnamed value for each row."""
        with _naming(self.text):
            inputs = {name: self._input(columns, name) for name in self.inputs}
            return _per_row(Evaluator(inputs, rows, self.memory).value(parsed(self.text)), rows)

    def _input(self, columns: ColumnsByName, name: str) -> pl.Series:
        if name not in columns:
            raise DataError(f"The new data lack the column {name!r}. Add it.")
        trained = self.inputs[name]
        column = like_dates(columns[name], trained)
        if column.dtype == trained:
            return column
        if column.null_count() == len(column):
            return pl.Series(dtype=trained).extend_constant(None, len(column))
        if _family(column.dtype) != _family(trained):
            raise DataError(
                f"Column {name!r} had type {trained} in the training data, but has type "
                f"{column.dtype} now. Convert it to the type that it had."
            )
        return with_levels(column, trained) if is_ordered(trained) else column

    def invert(self, values: Floats) -> Floats | None:
        """The values of the only input that give these results, or None if there is no telling."""
        if len(self.inputs) != 1:
            return None
        empty = {name: pl.Series(dtype=dtype) for name, dtype in self.inputs.items()}
        with np.errstate(all="ignore"):
            return undo(parsed(self.text), Evaluator(empty, 0, self.memory), values)


Expression: TypeAlias = RExpression | PolarsExpression


def learn_r(text: str, columns: ColumnsByName, rows: int) -> tuple[RExpression, pl.Series]:
    """Bind a string of R to the training rows, and give its values for them."""
    node, evaluator = parsed(text), Evaluator(columns, rows, {})
    with _naming(text):
        values = _per_row(evaluator.value(node), rows)
    inputs = {name: columns[name].dtype for name in evaluator.reads}
    return RExpression(text, inputs, evaluator.memory), values


def learn_expression(
    source: str | pl.Expr, columns: ColumnsByName, rows: int, training_only: bool = False
) -> tuple[Expression, pl.Series]:
    """Bind a string of R or a polars expression to the training rows, and give its values.

    Aggregates such as `mean(x)` are computed now and kept. What else looks across rows is refused.
    """
    if isinstance(source, str):
        return learn_r(source, columns, rows)
    return learn_polars(source, columns, rows, training_only)


def constant_vector(text: str, rows: int) -> pl.Series:
    """The value of R text that names no column, such as `c(1, 5:n())`."""
    node = parsed(text)
    with _naming(text):
        return Evaluator({}, rows, {}).value(node).series


def _family(dtype: pl.DataType) -> object:
    return "nominal" if is_nominal(dtype) else "numeric" if dtype.is_numeric() else type(dtype)


def _per_row(value: Value, rows: int) -> pl.Series:
    series = value.series.cast(pl.Boolean) if value.series.dtype == pl.Null else value.series
    if value.per_row:
        return series
    if len(series) != 1:
        raise ArgumentError(f"It gives {len(series)} values that do not belong to rows.")
    return series.new_from_index(0, rows)


@contextmanager
def _naming(text: str) -> Iterator[None]:
    shown = text if len(text) <= 80 else text[:77] + "..."
    try:
        yield
    except TidyvalError as error:
        error.args = (f"In `{shown}`: {error}",)
        raise
    except pl.exceptions.PolarsError as error:
        reason = str(error).split("\n\n")[0]
        raise DataError(f"`{shown}` cannot be computed from these columns: {reason}") from error

"""Summaries of one column."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import codes
from tidyval.core.frames import is_missing, to_floats, to_matrix
from tidyval.random.stream import current_stream
from tidyval.recipes.blocks import usable


def observed(
    column: pl.Series, weights: Floats | None = None, *, na_rm: bool = True, least: int = 1
) -> tuple[Floats, Floats | None]:
    """The values that are present and have weight, with their weights."""
    values = to_floats(column)
    kept = usable([column.name], values[None], weights, na_rm=na_rm, least=least)[0]
    if kept.all():
        return values, weights
    return values[kept], None if weights is None else weights[kept]


def note_passed_over(column: pl.Series) -> None:
    """For a step whose counterpart in R stops at a missing value."""
    if is_missing(column).any():
        note_correction("missing values are passed over")


def finite(value: float, column: pl.Series | str) -> float:
    """Return a statistic of the column, unless infinite values spoiled it."""
    if not math.isfinite(value):
        name = column if isinstance(column, str) else column.name
        raise DataError(
            f"Column {name!r} has infinite values, or values too large to add up. "
            "Remove them, or turn them into missing values, first."
        )
    return value


def all_finite(values: Floats, names: Sequence[str]) -> Floats:
    """`finite`, for one statistic of each column."""
    for at in (~np.isfinite(values)).nonzero()[0].tolist():
        finite(values[at], names[at])
    return values


def first_mode(counts: Floats | Ints) -> int:
    """The first of the most frequent levels. R draws one, so the stream moves as it does there."""
    modes = np.flatnonzero(counts == counts.max())
    if current_stream().indices(len(modes), 1)[0]:
        note_correction("a tied mode is the first level, not a random one")
    return int(modes[0])


def incomplete_rows(frame: pl.DataFrame, names: Iterable[str]) -> Bools:
    """Whether each row lacks a value in any of the named columns."""
    incomplete = np.zeros(frame.height, dtype=np.bool_)
    for name in names:
        incomplete |= is_missing(frame.get_column(name))
    return incomplete


def level_counts(factor: pl.Series, count: int, weights: Floats | None = None) -> Floats:
    """How many rows, or how much weight, each of a factor's `count` levels has."""
    return np.bincount(codes(factor) + 1, weights, count + 1)[1:].astype(np.float64)


def finite_matrix(columns: Sequence[pl.Series]) -> Floats:
    """One column or more side by side, for a method that needs every value."""
    matrix = to_matrix(columns, len(columns[0]))
    usable = np.isfinite(matrix).all(axis=0)
    if not usable.all():
        names = listing(columns[position].name for position in np.flatnonzero(~usable).tolist())
        raise DataError(
            f"There are missing or infinite values in {names}. Impute them first, as "
            "step_impute_median() does, or remove their rows."
        )
    return matrix

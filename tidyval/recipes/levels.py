"""Helpers for the levels of factors, above all those that the training data lack."""

from collections.abc import Iterable

import polars as pl

from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import factor_dtype, is_ordered, levels_of, with_levels
from tidyval.core.series import unnamed


def check_levels(levels: object, name: str = "levels") -> list[str]:
    """Return an argument that lists levels."""
    listed = list(levels) if isinstance(levels, Iterable) and not isinstance(levels, str) else []
    if not (listed and all(isinstance(x, str) for x in listed) and len({*listed}) == len(listed)):
        raise ArgumentError(f"`{name}` must be a list of different strings, not {levels!r}.")
    return listed


def unseen_values(column: pl.Series, known: pl.Series) -> list[str]:
    """The values that were lost when `column` was matched to a factor's levels as `known`."""
    if known.null_count() == column.null_count():
        return []
    lost = unnamed(column).filter(unnamed(known).is_null()).drop_nulls()
    return sort_strings(lost.unique().cast(pl.String))


def keeping_unseen(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    """The column with a factor's levels, followed by its other values for a later step to use."""
    known = with_levels(column, dtype)
    unseen = unseen_values(column, known)
    if not unseen:
        return known
    return with_levels(column, factor_dtype([*levels_of(dtype), *unseen], is_ordered(dtype)))


def with_missing_as(factor: pl.Series, level: str) -> pl.Series:
    """Put one of a factor's levels in the place of its missing values."""
    return unnamed(factor).fill_null(level).alias(factor.name) if factor.has_nulls() else factor

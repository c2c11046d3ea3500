"""Factors: `polars.Enum` columns with R's levels and codes.

An ordered factor is an Enum whose last category is `ORDERED_MARK`, which no row holds. Being part
of the dtype, the mark survives filters, joins, renames, pickles and Parquet files.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE, Ints
from tidyval.core.collation import sort_strings
from tidyval.core.errors import DataError
from tidyval.core.frames import frame_of
from tidyval.core.series import unnamed

ORDERED_MARK = "<ordered>"
LOGICAL_LEVELS = ("FALSE", "TRUE")
_MOST_ROWS_BY_ARROW, _QUERIES_BEFORE_ARROW = 100_000, 500
_FEWEST_TOGETHER, _MOST_ROWS_TOGETHER = 16, 10_000
_queries = count()
_MANY_ROWS = 10_000
_ROUND_NUMBER = re.compile(r"-?([1-9]\d{0,13}00000|[1-9](\.\d+)?e\+[01]\d)")


def factor_dtype(levels: Sequence[str], ordered: bool = False) -> pl.Enum:
    return _dtype_of(tuple(levels), bool(ordered))


@lru_cache(maxsize=32)
def _dtype_of(levels: tuple[str, ...], ordered: bool) -> pl.Enum:
    if ORDERED_MARK in levels:
        raise DataError(f"The level {ORDERED_MARK!r} marks ordered factors. Give it another label.")
    return pl.Enum([*levels, ORDERED_MARK] if ordered else list(levels))


def levels_of(dtype: pl.DataType) -> tuple[str, ...]:
    """The levels of a factor's dtype, without the ordered mark."""
    assert isinstance(dtype, pl.Enum)
    categories = tuple(dtype.categories.to_list())
    return categories[:-1] if categories[-1:] == (ORDERED_MARK,) else categories


def is_ordered(dtype: pl.DataType) -> bool:
    if not isinstance(dtype, pl.Enum):
        return False
    return len(dtype.categories) > 0 and dtype.categories[-1] == ORDERED_MARK


def is_nominal(dtype: pl.DataType) -> bool:
    """Whether the column is a factor or holds strings. As in R, booleans are not nominal."""
    return isinstance(dtype, pl.Enum | pl.String | pl.Categorical)


def codes(factor: pl.Series) -> Ints:
    """Zero-based level numbers, with `MISSING_CODE` where the value is missing."""
    if not factor.has_nulls() and 0 < len(factor) <= _MOST_ROWS_BY_ARROW and _arrow_pays():
        return np.from_dlpack(factor.to_arrow().indices).astype(np.int64)
    physical = unnamed(factor).to_physical()
    numbers = physical.to_numpy()
    if physical.has_nulls():
        numbers = np.where(np.isnan(numbers), MISSING_CODE, numbers)
    return numbers.astype(np.int64, copy=False)


def codes_of_all(factors: Sequence[pl.Series]) -> Iterable[Ints]:
    """The `codes` of some of a frame's factors. Many short ones cross to numpy together."""
    is_many = len(factors) >= _FEWEST_TOGETHER and len(factors[0]) <= _MOST_ROWS_TOGETHER
    if not is_many or any(factor.has_nulls() for factor in factors):
        return map(codes, factors)
    together = frame_of(factors).to_struct().to_physical().struct.unnest()
    return iter(together.to_numpy().T.astype(np.int64))


def _arrow_pays() -> bool:
    """polars' own way is a query, which wakes its threads. Loading pyarrow costs some hundreds."""
    return "pyarrow" in sys.modules or next(_queries) > _QUERIES_BEFORE_ARROW


def from_codes(name: str, values: Ints, levels: Sequence[str], ordered: bool = False) -> pl.Series:
    """The inverse of `codes`."""
    positions = np.where(values < 0, len(levels), values).astype(np.uint32)
    return _lookup(tuple(levels), ordered)[pl.Series(positions)].alias(name)


@lru_cache(maxsize=32)
def _lookup(levels: tuple[str, ...], ordered: bool) -> pl.Series:
    return pl.Series([*levels, None], dtype=factor_dtype(levels, ordered))


def number_label(value: float) -> str:
    """A double as R's `as.character` writes it: 15 digits, in the shorter of two notations."""
    if np.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    rounded = float(f"{value:.15g}") + 0.0
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-", exp_digits=2)
    return fixed if len(fixed) <= len(scientific) else scientific


def as_labels(column: pl.Series) -> pl.Series:
    """The values as the strings that R would use for their levels."""
    if column.dtype == pl.Boolean:
        return unnamed(column).cast(pl.String).str.to_uppercase().alias(column.name)
    if column.dtype.is_float() or column.dtype.is_decimal():
        values = unnamed(column.cast(pl.Float64)).fill_nan(None)
        distinct = values.drop_nulls().unique()
        labels = pl.Series([number_label(value) for value in distinct], dtype=pl.String)
        labelled = values.replace_strict(distinct, labels, default=None, return_dtype=pl.String)
        return labelled.alias(column.name)
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise DataError(
            f"Column {column.name!r} has type {column.dtype}, which cannot be a factor. "
            "Convert it to strings first."
        )
    return column.cast(pl.String)


def as_factor(column: pl.Series) -> pl.Series:
    """A factor as R's `factor(x)` makes it; a column that is one already keeps its levels."""
    if isinstance(column.dtype, pl.Enum):
        return column
    if len(column) >= _MANY_ROWS and (column.dtype == pl.Boolean or column.dtype.is_integer()):
        # Only the distinct values need be written as text.
        distinct = unnamed(column).unique().sort()
        if len(distinct) < _MANY_ROWS:
            return as_factor(distinct).gather(distinct.search_sorted(column)).alias(column.name)
    labels = as_labels(column)
    if is_nominal(column.dtype):
        levels = sort_strings(unnamed(labels).drop_nulls().unique())
    else:
        levels = (
            as_labels(unnamed(column).unique().sort())
            .drop_nulls()
            .unique(maintain_order=True)
            .to_list()
        )
    return labels.cast(factor_dtype(levels))


def as_classes(column: pl.Series) -> pl.Series:
    """An outcome as a factor. Booleans have both their levels, even if only one occurs."""
    if column.dtype == pl.Boolean:
        return with_levels(column, factor_dtype(LOGICAL_LEVELS))
    return as_factor(column)


def with_levels(column: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Match values to the levels of a factor's dtype by label; other values become null."""
    if column.dtype == dtype:
        return column
    labels = as_labels(column)
    matched = labels.cast(dtype, strict=False)
    if matched.null_count() == labels.null_count() or not isinstance(dtype, pl.Enum):
        return matched
    if not (spellings := other_spellings(levels_of(dtype))):
        return matched
    return unnamed(labels).replace(spellings).cast(dtype, strict=False).alias(column.name)


def other_spellings(levels: Sequence[str]) -> dict[str, str]:
    """The level that each other label of its number stands for.

    R writes the integer 100000 in full but the double as 1e+05, and pandas turns one into the
    other as soon as a value is missing.
    """
    found = {}
    for level in filter(_ROUND_NUMBER.fullmatch, levels):
        if (number := float(level)).is_integer():
            found[number_label(number)] = found[str(int(number))] = level
    known = set(levels)
    return {label: level for label, level in found.items() if label not in known}

"""R's comparisons, three-valued logic and choices between vectors."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing
from tidyval.core.factors import as_factor, is_nominal, is_ordered, levels_of, with_levels
from tidyval.core.frames import is_missing
from tidyval.rlang.expressions.registry import Whole, r_function
from tidyval.rlang.expressions.vectors import (
    common,
    doubles,
    logicals,
    numbers,
    spread,
    strings,
    to_numbers,
)


def comparable(x: pl.Series, y: pl.Series, ordering: bool) -> list[pl.Series]:
    """Both vectors as doubles or as strings, with null for whatever is missing."""
    dtypes = (x.dtype, y.dtype)
    if pl.Date in dtypes and pl.String in dtypes:
        x, y = (v.str.to_date("%Y-%m-%d") if v.dtype == pl.String else v for v in (x, y))
    elif pl.Date in dtypes and pl.Datetime in dtypes:
        x, y = (v.cast(pl.Datetime) if v.dtype == pl.Date else v for v in (x, y))
    elif ordering and (ranked := next(filter(is_ordered, dtypes), None)):
        sides = [with_levels(v, ranked) for v in (x, y)]
        if sum(v.null_count() for v in sides) > x.null_count() + y.null_count():
            raise DataError(f"Compare the factor with its levels, {listing(levels_of(ranked))}.")
        return [v.to_physical() for v in sides]
    elif any(map(is_nominal, dtypes)):
        if pl.Datetime in dtypes:
            raise DataError("A time cannot be compared with a string. Use as.Date() on it first.")
        if ordering and pl.Enum in dtypes:
            raise DataError("An unordered factor has no order. Use == or %in%, or order it.")
        if ordering:
            ranks = as_factor(pl.concat([strings(x).alias(""), strings(y).alias("")])).to_physical()
            return [ranks[: len(x)], ranks[len(x) :]]
        return [strings(x), strings(y)]
    return [numbers(to_numbers(x)), numbers(to_numbers(y))]


def _comparison(name: str, compare: Callable[[Any, Any], pl.Series]) -> None:
    @r_function(name)
    def run(e1: pl.Series, e2: pl.Series) -> pl.Series:
        return compare(*comparable(e1, e2, name not in ("==", "!=")))


_comparison("==", operator.eq)
_comparison("!=", operator.ne)
_comparison("<", operator.lt)
_comparison(">", operator.gt)
_comparison("<=", operator.le)
_comparison(">=", operator.ge)


@r_function("between")
def _between(x: pl.Series, left: pl.Series, right: pl.Series) -> pl.Series:
    above, below = comparable(x, left, True), comparable(x, right, True)
    return _and(above[0] >= above[1], below[0] <= below[1])


@r_function("%in%")
def _in(x: pl.Series, table: Whole) -> pl.Series:
    x, table = comparable(x, table, False)
    return x.is_in(table.implode(), nulls_equal=True)


@r_function("&")
def _and(e1: pl.Series, e2: pl.Series) -> pl.Series:
    left, right = spread(logicals(e1), logicals(e2))
    return left & right


@r_function("|")
def _or(e1: pl.Series, e2: pl.Series) -> pl.Series:
    left, right = spread(logicals(e1), logicals(e2))
    return left | right


@r_function("!")
def _not(x: pl.Series) -> pl.Series:
    return ~logicals(x)


@r_function("xor")
def _xor(x: pl.Series, y: pl.Series) -> pl.Series:
    return logicals(x) != logicals(y)


@r_function("is.na")
def _is_na(x: pl.Series) -> pl.Series:
    return pl.Series(is_missing(x))


@r_function("is.finite")
def _is_finite(x: pl.Series) -> pl.Series:
    return pl.Series(np.isfinite(doubles(x)))


@r_function("is.infinite")
def _is_infinite(x: pl.Series) -> pl.Series:
    return pl.Series(np.isinf(doubles(x)))


def _first_true(tests: list[pl.Series], choices: list[pl.Series]) -> pl.Series:
    """The choice for the first test that holds; the last choice is for when none does."""
    vectors = spread(*(logicals(test).fill_null(False) for test in tests), *common(choices))
    result = vectors.pop()
    for at in reversed(range(len(tests))):
        result = vectors[len(tests) + at].zip_with(vectors[at], result)
    return result


def _or_missing(x: pl.Series | None) -> pl.Series:
    return pl.Series([None]) if x is None else x


@r_function("if_else")
def _if_else(
    condition: pl.Series, true: pl.Series, false: pl.Series, missing: pl.Series | None = None
) -> pl.Series:
    return _first_true([condition, _not(condition)], [true, false, _or_missing(missing)])


@r_function("ifelse")
def _ifelse(test: pl.Series, yes: pl.Series, no: pl.Series) -> pl.Series:
    if any(isinstance(x.dtype, pl.Enum | pl.Date) for x in (yes, no)):
        note_correction("ifelse keeps labels and dates")
    return _if_else(test, yes, no)


@r_function("case_when")
def _case_when(*cases: pl.Series, default: pl.Series | None = None) -> pl.Series:
    return _first_true(list(cases[::2]), [*cases[1::2], _or_missing(default)])


@r_function("coalesce")
def _coalesce(*vectors: pl.Series) -> pl.Series:
    return _first_true([~_is_na(x) for x in vectors[:-1]], list(vectors))


@r_function("replace_na")
def _replace_na(data: pl.Series, replace: pl.Series) -> pl.Series:
    if (
        isinstance(data.dtype, pl.Enum)
        and not (level := with_levels(replace, data.dtype)).has_nulls()
    ):
        replace = level
    return _coalesce(data, replace)


@r_function("na_if")
def _na_if(x: pl.Series, y: pl.Series) -> pl.Series:
    left, right = comparable(x, y, False)
    return _first_true([left == right], [_or_missing(None), x])

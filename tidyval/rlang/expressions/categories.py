"""R's conversions between types, and its functions that make factors."""

from functools import partial
from itertools import pairwise

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import (
    as_factor,
    codes,
    factor_dtype,
    from_codes,
    is_nominal,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.quantiles import breaks_passed
from tidyval.rlang.expressions.registry import Transform, Whole, r_function
from tidyval.rlang.expressions.vectors import doubles, logicals, numbers, strings, to_numbers

MAX_INTERVALS = 10_000
_LOGICAL_TEXT = {
    **dict.fromkeys(["T", "TRUE", "true", "True"], True),
    **dict.fromkeys(["F", "FALSE", "false", "False"], False),
}


def _as_numbers(trained: pl.DataType, whole: bool, x: pl.Series) -> pl.Series:
    if isinstance(trained, pl.Enum):
        x = with_levels(x, trained).to_physical().cast(pl.Int64) + 1
    elif is_nominal(x.dtype):
        text = strings(x).str.strip_chars().replace(["", "NA"], None)
        x = text.cast(pl.Float64, strict=False)
        if lost := x.null_count() - text.null_count():
            warn(f"{lost} of the strings are not numbers, and become missing.")
    return numbers(np.trunc(to_numbers(x)) if whole else to_numbers(x), whole)


@r_function("as.numeric", "as.double")
def _as_numeric(x: pl.Series) -> Transform:
    return partial(_as_numbers, x.dtype, False)


@r_function("as.integer")
def _as_integer(x: pl.Series) -> Transform:
    return partial(_as_numbers, x.dtype, True)


@r_function("as.character")
def _as_character(x: pl.Series) -> pl.Series:
    return strings(x)


@r_function("as.logical")
def _as_logical(x: pl.Series) -> pl.Series:
    if is_nominal(x.dtype):
        return strings(x).replace_strict(_LOGICAL_TEXT, default=None, return_dtype=pl.Boolean)
    return logicals(x)


def _keeping_unseen(dtype: pl.DataType, x: pl.Series) -> pl.Series:
    """Values that training did not see become extra levels, for the caller to deal with."""
    known = with_levels(x, dtype)
    if known.null_count() == x.null_count():
        return known
    unseen = sort_strings(strings(x.filter(known.is_null())).drop_nulls().unique())
    return with_levels(x, factor_dtype([*levels_of(dtype), *unseen], is_ordered(dtype)))


def _relabelled(levels: list[str], labels: list[str], ordered: bool, x: pl.Series) -> pl.Series:
    lookup = pl.Series([*labels, None], dtype=factor_dtype(list(dict.fromkeys(labels)), ordered))
    return lookup.gather(codes(with_levels(x, factor_dtype(levels))))


def _labels(labels: pl.Series, count: int) -> list[str]:
    text = strings(labels)
    if len(text) != count or text.has_nulls():
        raise ArgumentError(f"`labels` must have one label for each of the {count} levels.")
    return text.to_list()


@r_function("factor")
def _factor(
    x: pl.Series,
    levels: Whole | None = None,
    labels: Whole | None = None,
    *,
    ordered: bool | None = None,
) -> Transform:
    ranked = is_ordered(x.dtype) if ordered is None else ordered
    if levels is None:
        factor = as_factor(x)
        every = levels_of(factor.dtype)
        found = [every[code] for code in codes(factor.drop_nulls().unique().sort())]
        if labels is None:
            return partial(_keeping_unseen, factor_dtype(found, ranked))
    else:
        found = strings(levels).drop_nulls().to_list()
        if len(set(found)) < len(found):
            raise ArgumentError("`levels` of factor() must all differ.")
    shown = found if labels is None else _labels(labels, len(found))
    return partial(_relabelled, found, shown, ranked)


@r_function("ordered")
def _ordered(x: pl.Series, levels: Whole | None = None, labels: Whole | None = None) -> Transform:
    return _factor(x, levels, labels, ordered=True)


@r_function("as.ordered")
def _as_ordered(x: pl.Series) -> Transform:
    return _as_factor(x) if is_ordered(x.dtype) else _ordered(x)


@r_function("as.factor")
def _as_factor(x: pl.Series) -> Transform:
    return partial(_keeping_unseen, as_factor(x).dtype)


@r_function("relevel")
def _relevel(x: pl.Series, ref: str) -> Transform:
    dtype = as_factor(x).dtype
    levels = levels_of(dtype)
    if ref not in levels or is_ordered(dtype):
        raise DataError(
            f"relevel() needs an unordered factor that has the level {ref!r}. "
            f"The levels are {listing(levels)}."
        )
    return partial(_keeping_unseen, factor_dtype([ref, *(each for each in levels if each != ref)]))


def binned(
    breaks: Floats, labels: list[str], closed: bool, right: bool, ordered: bool, x: pl.Series
) -> pl.Series:
    values = doubles(x)
    bins = breaks_passed(breaks, values, right) - 1
    if closed:
        bins[values == breaks[0 if right else -1]] = 0 if right else len(labels) - 1
    bins[bins >= len(labels)] = MISSING_CODE
    levels = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    merged = np.array([*(levels[label] for label in labels), MISSING_CODE])
    return from_codes("", merged[bins], list(levels), ordered)


def _even_breaks(values: Floats, intervals: float) -> Floats:
    count = check_whole(intervals, "breaks", 2, MAX_INTERVALS)
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not 0 < high - low < np.inf:
        raise DataError("cut() into even intervals needs finite values that are not all equal.")
    breaks = np.linspace(low, high, count + 1)
    breaks[[0, -1]] += np.array([-1, 1]) * (high - low) / 1000
    return breaks


def interval_labels(breaks: Floats, digits: int, closed: bool, right: bool) -> list[str]:
    """Each break has the fewest digits, from `digits` up, that tell all the breaks apart."""
    for precision in range(digits, 18):
        ends = [f"{value + 0.0:.{precision}g}".replace("inf", "Inf") for value in breaks]
        if len(set(ends)) == len(ends):
            break
    # R pads a positive infinity to the width of a negative one, if there is one.
    ends = [" Inf" if end == "Inf" and ends[0] == "-Inf" else end for end in ends]
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if closed:
        at = 0 if right else -1
        labels[at] = f"[{labels[at][1:-1]}]"
    return labels


@r_function("cut")
def _cut(
    x: pl.Series,
    breaks: Whole,
    labels: Whole | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: float = 3,
    ordered_result: bool = False,
) -> Transform:
    ends = np.sort(doubles(breaks))
    if len(ends) == 1:
        ends = _even_breaks(doubles(x), float(ends[0]))
    if len(ends) < 2 or not (ends[1:] > ends[:-1]).all():
        raise DataError("`breaks` of cut() must all differ. Wrap them in unique().")
    if labels is None:
        digits = check_whole(dig_lab, "dig.lab", 1, 17)
        shown = interval_labels(ends, digits, include_lowest, right)
    else:
        shown = _labels(labels, len(ends) - 1)
    return partial(binned, ends, shown, include_lowest, right, ordered_result)

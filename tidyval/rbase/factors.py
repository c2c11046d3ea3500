"""Changing a factor's levels, as base R and forcats do."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core import factors
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.factors import (
    as_labels,
    codes,
    factor_dtype,
    is_ordered,
    levels_of,
)
from tidyval.rbase.lifting import computed
from tidyval.rbase.summaries import mean
from tidyval.rbase.values import (
    vector,
)

__all__ = [
    "addNA", "as_dot_factor", "cut", "droplevels", "fct_drop", "gl", "levels_if_any", "nlevels",
    "relevel", "reorder", "with_levels",
]  # fmt: skip


def as_dot_factor(x: Any) -> pl.Series:
    """R's `as.factor`, which sorts the levels."""
    return factors.as_factor(vector(x))


def level_names(f: Any) -> list[str]:
    return list(levels_of(as_dot_factor(f).dtype))


def arranged(f: Any, levels: Iterable[str], renamed: Mapping[str, str] = {}) -> pl.Series:
    values = vector(f)
    kept = list(dict.fromkeys(renamed.get(level, level) for level in levels))
    return as_labels(values).replace(renamed).cast(factor_dtype(kept, is_ordered(values.dtype)))


def relevel(x: Any, ref: str | int) -> pl.Series:
    """Make one level the first."""
    first = ref if isinstance(ref, str) else level_names(x)[int(ref) - 1]
    return computed("relevel", vector(x), ref=first)


def by_score(f: Any, x: Any, score: Callable[[Any], Any], descending: bool) -> pl.Series:
    levels, numbers, values = level_names(f), codes(as_dot_factor(f)), vector(x)
    scores = np.array([score(values.filter(numbers == i)) for i in range(len(levels))], float)
    order = np.argsort(-scores if descending else scores, kind="stable")
    return arranged(f, [levels[i] for i in order])


def reorder(
    x: Any, X: Any, FUN: Callable[[Any], Any] = mean, *, decreasing: bool = False
) -> pl.Series:
    """Sort the levels by a summary of `X` within each."""
    return by_score(x, X, FUN, descending=decreasing)


def with_levels(x: Any, value: Any) -> Any:
    """`levels(x) <- value`. A named list gives each new level the old ones that it takes."""
    if not nlevels(x):
        # R hangs the levels on the vector, where they change nothing.
        return x
    old = level_names(x)
    if type(value) is dict:
        renamed: dict[str, Any] = {
            was: new for new, olds in value.items() for was in as_labels(vector(olds))
        }
        new = list(value)
    else:
        new = as_labels(vector(value)).to_list()
        if len(new) < len(old):
            raise ArgumentError(f"Give a new level for each of {listing(old)}.")
        renamed = dict(zip(old, new, strict=False))
    dtype = factor_dtype(
        [level for level in dict.fromkeys(new) if level is not None], is_ordered(x.dtype)
    )
    return as_labels(x).replace_strict(renamed, default=None, return_dtype=pl.String).cast(dtype)


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> pl.Series:
    """The interval that each number falls in, as a factor, or with `labels=False` as a number."""
    shown = None if labels is None or labels is False else vector(labels)
    options = {"include_lowest": include_lowest, "right": right, "dig_lab": dig_lab}
    found = computed(
        "cut",
        vector(x),
        breaks=vector(breaks),
        labels=shown,
        ordered_result=ordered_result,
        **options,
    )
    return found.to_physical().cast(pl.Int64) + 1 if labels is False else found


def droplevels(x: Any, exclude: Any = None) -> Any:
    """A factor, or a frame's factors, without unused levels and those to `exclude`."""
    if isinstance(x, pl.DataFrame):
        each = (droplevels(c, exclude).alias(c.name) for c in x if isinstance(c.dtype, pl.Enum))
        return x.with_columns(each)
    used = fct_drop(x)
    kept = [
        level for level in level_names(used) if level not in as_labels(vector(exclude)).to_list()
    ]
    return as_labels(used).cast(factor_dtype(kept, is_ordered(used.dtype)), strict=False)


def addNA(x: Any, ifany: bool = False) -> pl.Series:
    """A factor in which missing values are a last level, named "NA"."""
    factor = as_dot_factor(x)
    if ifany and not factor.has_nulls():
        return factor
    return as_labels(factor).fill_null("NA").cast(factor_dtype([*levels_of(factor.dtype), "NA"]))


def gl(n: int, k: int, length: int | None = None, labels: Any = None) -> pl.Series:
    """A factor of `n` levels, each `k` times in a row."""
    names = as_labels(vector(range(1, int(n) + 1) if labels is None else labels))
    size = int(n * k if length is None else length)
    check_cells(size, 1, "The factor", "Lower `length`.")
    return names.gather(np.arange(size) // int(k) % int(n)).cast(factor_dtype(names.to_list()))


def fct_drop(f: Any) -> pl.Series:
    """The factor without its unused levels."""
    return arranged(f, as_dot_factor(f).drop_nulls().unique().sort())


def levels_if_any(x: Any) -> pl.Series | None:
    """A factor's levels, or None for anything else."""
    return vector(level_names(x)) if nlevels(x) else None


def nlevels(x: Any) -> int:
    """The number of a factor's levels, or 0."""
    dtype = vector(x).dtype
    return len(levels_of(dtype)) if isinstance(dtype, pl.Enum) else 0

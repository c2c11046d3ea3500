"""Changing a factor's levels, as base R and forcats do."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core import factors
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.factors import as_labels, codes, factor_dtype, is_ordered, levels_of
from tidyval.rbase.lifting import computed
from tidyval.rbase.summaries import mean
from tidyval.rbase.values import vector

__all__ = [
    "as_dot_factor",
    "cut",
    "droplevels",
    "fct_drop",
    "levels_if_any",
    "nlevels",
    "relevel",
    "reorder",
    "with_levels",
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


def reorder(x: Any, X: Any, FUN: Callable[[Any], Any] = mean) -> pl.Series:
    """Sort the levels by a summary of `X` within each."""
    return by_score(x, X, FUN, descending=False)


def with_levels(x: Any, value: Any) -> pl.Series:
    """`levels(x) <- value`."""
    old, new = level_names(x), as_labels(vector(value)).to_list()
    if len(new) != len(old):
        raise ArgumentError(f"Give one new level for each of {listing(old)}.")
    return arranged(x, old, dict(zip(old, new, strict=True)))


def cut(
    x: Any, breaks: Any, labels: Any = None, include_lowest: bool = False, right: bool = True
) -> pl.Series:
    """The interval that each number falls in, as a factor."""
    shown = None if labels is None else vector(labels)
    options = {"include_lowest": include_lowest, "right": right}
    return computed("cut", vector(x), breaks=vector(breaks), labels=shown, **options)


def droplevels(x: Any) -> Any:
    """A factor, or a frame's factors, without unused levels."""
    if isinstance(x, pl.DataFrame):
        return x.with_columns(fct_drop(c).alias(c.name) for c in x if isinstance(c.dtype, pl.Enum))
    return fct_drop(x)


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

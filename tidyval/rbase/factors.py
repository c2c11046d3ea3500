"""Changing a factor's levels, as base R and forcats do."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core import factors
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.factors import as_labels, codes, factor_dtype, is_ordered, levels_of
from tidyval.rbase.lifting import computed
from tidyval.rbase.summaries import mean, median
from tidyval.rbase.values import vector

__all__ = [
    "as_dot_factor",
    "as_factor",
    "cut",
    "droplevels",
    "fct",
    "fct_collapse",
    "fct_drop",
    "fct_infreq",
    "fct_inorder",
    "fct_recode",
    "fct_relevel",
    "fct_reorder",
    "fct_rev",
    "levels_if_any",
    "nlevels",
    "recode",
    "recode_factor",
    "relevel",
    "reorder",
    "with_levels",
    "with_types",
]  # fmt: skip


def as_dot_factor(x: Any) -> pl.Series:
    """R's `as.factor`, which sorts the levels."""
    return factors.as_factor(vector(x))


def _levels(f: Any) -> list[str]:
    return list(levels_of(as_dot_factor(f).dtype))


def _arranged(f: Any, levels: Iterable[str], renamed: Mapping[str, str] = {}) -> pl.Series:
    values = vector(f)
    kept = list(dict.fromkeys(renamed.get(level, level) for level in levels))
    return as_labels(values).replace(renamed).cast(factor_dtype(kept, is_ordered(values.dtype)))


def _known(f: Any, wanted: Iterable[str]) -> list[str]:
    levels, names = _levels(f), list(wanted)
    if unknown := [name for name in names if name not in levels]:
        warn(f"The factor has no level {listing(unknown)}.")
    return [name for name in names if name in levels]


def fct_inorder(f: Any) -> pl.Series:
    """Levels in order of first appearance."""
    return _arranged(
        f, [*as_labels(vector(f)).drop_nulls().unique(maintain_order=True), *_levels(f)]
    )


def as_factor(x: Any) -> pl.Series:
    """forcats' `as_factor`, which keeps strings in their order of appearance."""
    return fct_inorder(x) if vector(x).dtype == pl.String else as_dot_factor(x)


def fct(x: Any, levels: Any = None) -> pl.Series:
    """A factor with these levels, or with its own in order of appearance."""
    return fct_inorder(x) if levels is None else _arranged(x, vector(levels))


def fct_rev(f: Any) -> pl.Series:
    """Levels in reverse."""
    return _arranged(f, _levels(f)[::-1])


def fct_relevel(f: Any, /, *levels: Any, after: float = 0) -> pl.Series:
    """Move levels to the front, or to a place `after` so many others."""
    moved = _known(f, (level for part in levels for level in vector(part)))
    rest = [level for level in _levels(f) if level not in moved]
    place = int(min(after, len(rest)))
    return _arranged(f, [*rest[:place], *moved, *rest[place:]])


def relevel(x: Any, ref: str | int) -> pl.Series:
    """Make one level the first."""
    first = ref if isinstance(ref, str) else _levels(x)[int(ref) - 1]
    return computed("relevel", vector(x), ref=first)


def _by_score(f: Any, x: Any, score: Callable[[Any], Any], descending: bool) -> pl.Series:
    levels, numbers, values = _levels(f), codes(as_dot_factor(f)), vector(x)
    scores = np.array([score(values.filter(numbers == i)) for i in range(len(levels))], float)
    order = np.argsort(-scores if descending else scores, kind="stable")
    return _arranged(f, [levels[i] for i in order])


def fct_reorder(
    f: Any, x: Any, fun: Callable[[Any], Any] = median, *, desc: bool = False
) -> pl.Series:
    """Sort the levels by a summary of `x` within each."""
    return _by_score(f, x, lambda values: fun(values.drop_nulls()), desc)


def reorder(x: Any, X: Any, FUN: Callable[[Any], Any] = mean) -> pl.Series:
    """Sort the levels by a summary of `X` within each."""
    return _by_score(x, X, FUN, descending=False)


def fct_infreq(f: Any) -> pl.Series:
    """Levels from the commonest to the rarest."""
    return _by_score(f, f, len, descending=True)


def fct_collapse(f: Any, /, **groups: Any) -> pl.Series:
    """Rename levels: each keyword is a new level, and its value the old ones."""
    renamed = {old: new for new, olds in groups.items() for old in _known(f, vector(olds))}
    return _arranged(f, _levels(f), renamed)


fct_recode = fct_collapse


def recode(x: Any, /, **replacements: Any) -> pl.Series:
    """Replace values: each keyword is an old value. The others stay, or become `.default`."""
    values = vector(x)
    if ".default" in replacements:
        rest = dict.fromkeys(_levels(values), replacements.pop(".default"))
        replacements = replacements | {
            old: new for old, new in rest.items() if old not in replacements
        }
    if not all(isinstance(new, str) for new in replacements.values()) or values.dtype.is_numeric():
        return as_labels(values).replace_strict(replacements)
    if isinstance(values.dtype, pl.Enum):
        return _arranged(values, _levels(values), replacements)
    return values.replace(replacements)


def with_levels(x: Any, value: Any) -> pl.Series:
    """`levels(x) <- value`."""
    old, new = _levels(x), as_labels(vector(value)).to_list()
    if len(new) != len(old):
        raise ArgumentError(f"Give one new level for each of {listing(old)}.")
    return _arranged(x, old, dict(zip(old, new, strict=True)))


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
    return _arranged(f, as_dot_factor(f).drop_nulls().unique().sort())


def levels_if_any(x: Any) -> pl.Series | None:
    """A factor's levels, or None for anything else."""
    return vector(_levels(x)) if nlevels(x) else None


def with_types(frame: pl.DataFrame, types: Mapping[str, str] | list[str]) -> pl.DataFrame:
    """readr's types, by name or in order: "factor", "double", "integer", "skip" or "guess"."""
    named = types if isinstance(types, Mapping) else dict(zip(frame.columns, types, strict=True))
    for name, kind in named.items():
        if kind == "factor":
            frame = frame.with_columns(fct_inorder(frame[name]).alias(name))
        elif kind in ("double", "integer"):
            frame = frame.cast({name: pl.Float64 if kind == "double" else pl.Int64}, strict=False)
    return frame.drop(name for name, kind in named.items() if kind == "skip")


def recode_factor(x: Any, /, **replacements: Any) -> pl.Series:
    """`recode` as a factor, with the new values as its first levels."""
    recoded = as_labels(recode(x, **replacements))
    return _arranged(recoded, [*as_labels(vector(replacements)), *recoded.drop_nulls()])


def nlevels(x: Any) -> int:
    """The number of a factor's levels, or 0."""
    dtype = vector(x).dtype
    return len(levels_of(dtype)) if isinstance(dtype, pl.Enum) else 0

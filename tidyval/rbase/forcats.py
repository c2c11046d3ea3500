"""Reordering, renaming and pooling a factor's levels, as forcats and dplyr do."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.factors import as_labels, codes, factor_dtype, is_ordered
from tidyval.rbase.factors import arranged, as_dot_factor, by_score, level_names, with_levels
from tidyval.rbase.summaries import median
from tidyval.rbase.values import concatenate, elements, vector

__all__ = [
    "as_factor", "fct", "fct_c", "fct_collapse", "fct_expand", "fct_explicit_na", "fct_infreq",
    "fct_inorder", "fct_inseq", "fct_lump", "fct_lump_lowfreq", "fct_lump_min", "fct_lump_n",
    "fct_lump_prop", "fct_match", "fct_na_level_to_value", "fct_na_value_to_level", "fct_other",
    "fct_recode", "fct_relabel", "fct_relevel", "fct_reorder", "fct_reorder2", "fct_rev",
    "fct_unique", "recode", "recode_factor", "with_types",
]  # fmt: skip


def _known(f: Any, wanted: Iterable[str]) -> list[str]:
    levels, names = level_names(f), list(wanted)
    if unknown := [name for name in names if name not in levels]:
        warn(f"The factor has no level {listing(unknown)}.")
    return [name for name in names if name in levels]


def as_factor(x: Any) -> pl.Series:
    """forcats' `as_factor`, which keeps strings in their order of appearance."""
    return fct_inorder(x) if vector(x).dtype == pl.String else as_dot_factor(x)


def fct(x: Any, levels: Any = None) -> pl.Series:
    """A factor with these levels, or with its own in order of appearance."""
    return fct_inorder(x) if levels is None else arranged(x, vector(levels))


def fct_rev(f: Any) -> pl.Series:
    """Levels in reverse."""
    return arranged(f, level_names(f)[::-1])


def fct_reorder(
    f: Any, x: Any, fun: Callable[[Any], Any] = median, *, desc: bool = False
) -> pl.Series:
    """Sort the levels by a summary of `x` within each."""
    return by_score(f, x, lambda values: fun(values.drop_nulls()), desc)


def recode(x: Any, /, **replacements: Any) -> pl.Series:
    """Replace values: each keyword is an old value. The others stay, or become `.default`."""
    values = vector(x)
    if ".missing" in replacements:
        missing = replacements.pop(".missing")
        return recode(x, **replacements).fill_null(missing)
    if ".default" in replacements:
        rest = dict.fromkeys(level_names(values), replacements.pop(".default"))
        replacements = replacements | {
            old: new for old, new in rest.items() if old not in replacements
        }
    if not all(isinstance(new, str) for new in replacements.values()) or values.dtype.is_numeric():
        return as_labels(values).replace_strict(replacements)
    if isinstance(values.dtype, pl.Enum):
        return arranged(values, level_names(values), replacements)
    return values.replace(replacements)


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
    return arranged(recoded, [*as_labels(vector(replacements)), *recoded.drop_nulls()])


def _in_order(f: Any, levels: Iterable[str], ordered: bool | None) -> pl.Series:
    result = arranged(f, levels)
    if ordered is None or ordered == is_ordered(result.dtype):
        return result
    return as_labels(result).cast(factor_dtype(level_names(result), ordered))


def fct_inorder(f: Any, ordered: bool | None = None) -> pl.Series:
    """Levels in order of first appearance."""
    seen = as_labels(vector(f)).drop_nulls().unique(maintain_order=True)
    return _in_order(f, [*seen, *level_names(f)], ordered)


def fct_inseq(f: Any, ordered: bool | None = None) -> pl.Series:
    """Levels in the order of the numbers that they spell."""
    return _in_order(f, sorted(level_names(f), key=float), ordered)


def _totals(f: Any, w: Any) -> pl.Series:
    """Each level's count, or its sum of weights."""
    numbers = codes(as_dot_factor(f))
    weights = None if w is None else vector(w).to_numpy()[numbers >= 0]
    return pl.Series(np.bincount(numbers[numbers >= 0], weights, len(level_names(f))))


def fct_infreq(f: Any, w: Any = None, ordered: bool | None = None) -> pl.Series:
    """Levels from the commonest to the rarest."""
    order = np.argsort(-_totals(f, w).to_numpy(), kind="stable")
    return _in_order(f, vector(level_names(f)).gather(order), ordered)


def fct_relevel(f: Any, /, *levels: Any, after: float = 0) -> pl.Series:
    """Move levels to the front, or to a place `after` so many others. A function may give them."""
    given = (part(vector(level_names(f))) if callable(part) else part for part in levels)
    moved = _known(f, (level for part in given for level in vector(part)))
    rest = [level for level in level_names(f) if level not in moved]
    place = int(min(after, len(rest)))
    return arranged(f, [*rest[:place], *moved, *rest[place:]])


def fct_reorder2(f: Any, x: Any, y: Any, *, desc: bool = True) -> pl.Series:
    """Sort the levels by the `y` at each one's largest `x`, as a plot's lines end."""
    ends, heights = vector(x), vector(y)

    def at_the_end(rows: pl.Series) -> Any:
        return heights[rows][np.argsort(ends[rows], kind="stable")].drop_nulls().last()

    return by_score(f, range(len(ends)), at_the_end, desc)


def fct_collapse(f: Any, /, *, other_level: str | None = None, **groups: Any) -> pl.Series:
    """Rename levels: each keyword is a new level, and its value the old ones."""
    renamed = {old: new for new, olds in groups.items() for old in _known(f, vector(olds))}
    collapsed = arranged(f, level_names(f), renamed)
    if other_level is None:
        return collapsed
    return fct_other(collapsed, list(groups), other_level=other_level)


fct_recode = fct_collapse


def fct_other(f: Any, keep: Any = None, drop: Any = None, other_level: str = "Other") -> pl.Series:
    """Pool all but the levels to `keep`, or those to `drop`, into a last one."""
    if (keep is None) == (drop is None):
        raise ArgumentError("Give fct_other() one of `keep` and `drop`.")
    named = set(elements(drop if keep is None else keep))
    kept = [level for level in level_names(f) if (level in named) == (drop is None)]
    rest = [level for level in level_names(f) if level not in kept]
    levels = [*(level for level in kept if level != other_level), other_level] if rest else kept
    return arranged(f, levels, dict.fromkeys(rest, other_level))


def _keeping(f: Any, wanted: pl.Series, other_level: str) -> pl.Series:
    return fct_other(f, vector(level_names(f)).filter(wanted), other_level=other_level)


def fct_lump_n(f: Any, n: int, w: Any = None, other_level: str = "Other") -> pl.Series:
    """Keep the `n` commonest levels, and those that tie with them, and pool the rest."""
    return _keeping(f, _totals(f, w).rank("min", descending=n > 0) <= abs(n), other_level)


def fct_lump_min(f: Any, min: float, w: Any = None, other_level: str = "Other") -> pl.Series:
    """Pool the levels that occur fewer than `min` times."""
    return _keeping(f, _totals(f, w) >= min, other_level)


def fct_lump_prop(f: Any, prop: float, w: Any = None, other_level: str = "Other") -> pl.Series:
    """Pool the levels that hold no more than a share of the values, or if it is negative, more."""
    shares = _totals(f, w) / (len(vector(f)) if w is None else vector(w).sum())
    return _keeping(f, shares > prop if prop >= 0 else shares <= -prop, other_level)


def fct_lump_lowfreq(f: Any, w: Any = None, other_level: str = "Other") -> pl.Series:
    """Pool as many rare levels as leaves the pool the smallest level."""
    totals = _totals(f, w)
    falling = totals.sort(descending=True)
    outweighing = falling.filter(falling > falling.sum() - falling.cum_sum())
    return _keeping(f, totals >= (outweighing[0] if len(outweighing) else 0), other_level)


def fct_lump(
    f: Any,
    n: int | None = None,
    prop: float | None = None,
    w: Any = None,
    other_level: str = "Other",
) -> pl.Series:
    """`fct_lump_n`, `fct_lump_prop` or, with neither argument, `fct_lump_lowfreq`."""
    if n is not None:
        return fct_lump_n(f, n, w, other_level)
    if prop is not None:
        return fct_lump_prop(f, prop, w, other_level)
    return fct_lump_lowfreq(f, w, other_level)


def fct_expand(f: Any, /, *levels: Any) -> pl.Series:
    """Add levels that no value has."""
    return arranged(f, [*level_names(f), *(level for part in levels for level in vector(part))])


def fct_c(*factors: Any) -> pl.Series:
    """Factors end to end, with all their levels."""
    return concatenate(list(map(vector, factors)))


def fct_unique(f: Any) -> pl.Series:
    """Each level once, as a factor."""
    return arranged(level_names(f), level_names(f))


def fct_match(f: Any, lvls: Any) -> pl.Series:
    """Whether each value is one of these levels."""
    return as_labels(vector(f)).is_in(_known(f, vector(lvls))).fill_null(False)


def fct_na_value_to_level(f: Any, level: str) -> pl.Series:
    """Give missing values a level."""
    return arranged(as_labels(vector(f)).fill_null(level), [*level_names(f), level])


def fct_explicit_na(f: Any, na_level: str = "(Missing)") -> pl.Series:
    """Give missing values a level, if there are any."""
    return fct_na_value_to_level(f, na_level) if vector(f).has_nulls() else as_dot_factor(f)


def fct_na_level_to_value(f: Any, extra_levels: Any = None) -> pl.Series:
    """Make the values of some levels missing."""
    gone = elements(extra_levels)
    labels = as_labels(vector(f)).replace(dict.fromkeys(gone))
    return arranged(labels, [level for level in level_names(f) if level not in gone])


def fct_relabel(f: Any, fun: Callable[[Any], Any]) -> pl.Series:
    """Rename the levels by a function of them."""
    return vector(with_levels(f, fun(vector(level_names(f)))))

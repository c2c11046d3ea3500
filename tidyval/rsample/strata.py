"""Dividing rows into strata, so that each resample keeps the mix of classes or values."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.factors import as_factor, codes, from_codes, levels_of
from tidyval.core.frames import check_not_numbers_as_text, get_column, to_floats
from tidyval.core.random.stream import current_stream
from tidyval.core.series import unnamed

Strata: TypeAlias = str | Sequence[str] | None
Drawn = TypeVar("Drawn")

UNPOOLED = "rare strata kept apart"
TIED_QUANTILES = "tied values kept as a stratum"
_MOST_CLASSES = 5
_LEAST_BIN_ROWS = 20


class Classes(NamedTuple):
    """A class number for each row, negative where it is missing. Bins of numbers are not pooled."""

    codes: Ints
    labels: Sequence[str]
    binned: bool = False
    correction: str | None = None


class Stratifier:
    """The strata that `strata`, `breaks` and `pool` ask for, and draws made within them."""

    def __init__(self, data: pl.DataFrame, strata: Strata, breaks: int, pool: float) -> None:
        self.breaks = check_whole(breaks, "breaks")
        self.pool = check_number(pool, "pool", 0, 1)
        self.strata = strata
        self.rows = data.height
        self.classes = None if strata is None else _classes(data, strata, self.breaks)
        self.correction = self.classes.correction if self.classes else None
        self._pooled = np.zeros(0, dtype=np.int64)
        if self.classes is not None:
            self._counts = _count(self.classes.codes, len(self.classes.labels))
            if not self.classes.binned:
                self._pooled = np.flatnonzero(self._counts / self.rows < self.pool)

    @property
    def settings(self) -> dict[str, Any]:
        return {"strata": self.strata, "breaks": self.breaks, "pool": self.pool}

    def draw(
        self,
        draw: Callable[[], Drawn],
        sets: Callable[[Drawn], Iterable[Ints]],
        enough: Callable[[Ints], Any],
    ) -> Drawn:
        """Draw as rsample does, and again without pooling if that leaves a set short of a class.

        `enough` says which class sizes could put a row in each of the `sets`.
        """
        if self.classes is not None and (missing := self.rows - self._counts.sum()):
            warn(f"`strata` is missing in {missing} rows, which join other strata at random.")
        if self.classes is None or not self._pooled.size:
            return draw()
        classes, stream = self.classes, current_stream()
        start = stream.copy()
        drawn = draw()
        owed = self._pooled[enough(self._counts[self._pooled])]
        for rows in sets(drawn) if owed.size else ():
            absent = owed[_count(classes.codes[rows], len(classes.labels))[owed] == 0]
            if absent.size:
                warn(
                    f"Pooling rare strata, as R does, left a set with no rows of "
                    f"{listing(classes.labels[i] for i in absent)}, so the rows were drawn again "
                    "with pool=0. Set pool=0 in both languages to get the same rows."
                )
                stream.restore(start)
                self.pool, self._pooled, self.correction = 0, self._pooled[:0], UNPOOLED
                return draw()
        outcome = (
            "the resampling is not stratified"
            if self._pooled.size >= len(classes.labels) - 1
            else "their rows join other strata at random"
        )
        warn(
            f"The strata {listing(classes.labels[i] for i in self._pooled)} each hold under "
            f"{100 * self.pool:g}% of the data, so {outcome}. Lower `pool` to keep them apart."
        )
        return drawn

    def assign(self) -> tuple[Ints, int]:
        """Each row's stratum, and the number of strata. Pooled and missing rows draw theirs."""
        if self.classes is None or self._pooled.size == len(self.classes.labels):
            return np.zeros(self.rows, dtype=np.int64), 1
        kept = np.delete(np.arange(len(self.classes.labels)), self._pooled)
        renumbered = np.full(len(self.classes.labels) + 1, -1)
        renumbered[kept] = np.arange(kept.size)
        strata = renumbered[self.classes.codes]
        unplaced = np.flatnonzero(strata < 0)
        if unplaced.size:
            strata[unplaced] = current_stream().indices(kept.size, unplaced.size, replace=True)
        return strata, kept.size

    def groups(self) -> list[Ints]:
        """The rows of each stratum."""
        return [np.arange(self.rows)] if self.classes is None else rows_by_code(*self.assign())


def rows_by_code(values: Ints, count: int) -> list[Ints]:
    """For each code from 0 to count - 1, the rows that hold it, in order."""
    # numpy sorts the small integer types by radix, in linear time.
    order = np.argsort(values.astype(np.min_scalar_type(count)), kind="stable")
    ends = np.bincount(values, minlength=count).cumsum().tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _count(values: Ints, count: int) -> Ints:
    return np.bincount(values + 1, minlength=count + 1)[1:]


def _classes(data: pl.DataFrame, strata: str | Sequence[str], breaks: int) -> Classes:
    names = list(strata) if isinstance(strata, list | tuple) else [strata]
    if not names:
        raise ArgumentError("`strata` is empty. Name a column, or leave it as None.")
    columns = [column_classes(get_column(data, name, "strata"), breaks) for name in names]
    if len(columns) == 1:
        return columns[0]
    labels = [from_codes(str(i), one.codes, one.labels) for i, one in enumerate(columns)]
    crossed = pl.DataFrame(labels).select(pl.concat_str(pl.all(), separator="|")).to_series()
    return _by_label(crossed)


def column_classes(
    column: pl.Series, breaks: int, nunique: int = _MOST_CLASSES, depth: int = _LEAST_BIN_ROWS
) -> Classes:
    """A column's classes, or its quantile bins if it holds more than `nunique` numbers."""
    check_not_numbers_as_text(column)
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        values = to_floats(unnamed(column).to_physical() if column.dtype.is_temporal() else column)
        known = values[~np.isnan(values)]
        if len(set(known[:200].tolist())) > nunique or pl.Series(known).n_unique() > nunique:
            return _by_quantile(values, known, breaks, depth)
    return _by_label(column)


def _by_label(column: pl.Series) -> Classes:
    # rsample orders strata by their labels as text, whatever the order of the levels.
    factor = as_factor(column)
    levels, values = levels_of(factor.dtype), codes(factor)
    labels = sort_strings([levels[i] for i in np.flatnonzero(_count(values, len(levels)))])
    position = {label: i for i, label in enumerate(labels)}
    renumbered = np.array([*(position.get(level, -1) for level in levels), -1])
    return Classes(renumbered[values], labels)


def _by_quantile(values: Floats, known: Floats, breaks: int, depth: int) -> Classes:
    bins = min(breaks, values.size // depth)
    if bins < 2:
        warn(
            f"Numeric strata need two or more `breaks` with {depth} rows each, "
            "so the resampling is not stratified."
        )
        return Classes(np.zeros(values.size, dtype=np.int64), [])
    if bins < breaks:
        warn(f"Numeric strata need {depth} rows each, so {bins} bins are used, not {breaks}.")
    ordered = np.sort(known)
    cuts = np.unique(quantiles(ordered, np.arange(bins + 1) / bins))
    correction = None
    if cuts.size > 2:
        strata = np.searchsorted(cuts[1:-1], values)
    else:
        tied = ordered[ordered.size // 2]
        warn(
            f"Most values of `strata` are {tied:g}, so R would not stratify. "
            "They form one stratum here, and the other values a second."
        )
        strata, correction = (values != tied).astype(np.int64), TIED_QUANTILES
    strata[np.isnan(values)] = -1
    labels = [f"bin {i + 1}" for i in range(max(cuts.size - 1, 2))]
    return Classes(strata, labels, binned=True, correction=correction)


def quantiles(ordered: Floats, probabilities: Floats) -> Floats:
    """R's default quantiles of sorted values, to the last bit, which decides a tied row's bin."""
    position = 1 + (ordered.size - 1) * probabilities
    low = np.floor(position)
    below, above = ordered[low.astype(int) - 1], ordered[np.ceil(position).astype(int) - 1]
    share = position - low
    with np.errstate(invalid="ignore"):
        return np.where(above == below, below, (1 - share) * below + share * above)

"""Dividing rows into strata, so that each resample keeps the mix of classes or values."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.collation import sort_strings
from tidyval.core.corrections import corrects
from tidyval.core.errors import ArgumentError, listing, warn
from tidyval.core.factors import as_factor, codes, from_codes, levels_of
from tidyval.core.frames import check_not_numbers_as_text, frame_of, get_column, to_floats
from tidyval.core.quantiles import breaks_passed, quantiles
from tidyval.core.series import unnamed
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.stream import current_stream

Strata: TypeAlias = str | Sequence[str] | None
Drawn = TypeVar("Drawn")

_MOST_CLASSES = 5
_LEAST_BIN_ROWS = 20


class Classes(NamedTuple):
    """A class number for each row, negative where it is missing. Bins of numbers are not pooled."""

    codes: Ints
    labels: Sequence[str]
    binned: bool = False


class Stratifier:
    """The strata that `strata`, `breaks` and `pool` ask for, and draws made within them.

    With no `breaks`, each number is a class of its own.
    """

    def __init__(self, data: pl.DataFrame, strata: Strata, breaks: int | None, pool: float) -> None:
        self.rows = data.height
        self.pool = check_number(pool, "pool", 0, 1)
        self.settings: dict[str, Any] = {"strata": strata, "pool": self.pool}
        if breaks is not None:
            self.settings["breaks"] = breaks = check_whole(breaks, "breaks")
        self._columns = _columns(data, strata)
        self.classes = _classes(self._columns, breaks) if self._columns else None
        self._pooled = np.zeros(0, dtype=np.int64)
        self._pooled_later: set[str] = set()
        if self.classes is not None and not self.classes.binned:
            shares = _count(self.classes.codes, len(self.classes.labels)) / self.rows
            self._pooled = np.flatnonzero(shares < self.pool ** len(self._columns))

    def among(self, rows: Ints, pool: float) -> "Stratifier":
        """The strata of some of the rows, worked out afresh, for the second stage of a draw."""
        data = frame_of(self._columns)[rows] if self._columns else pl.DataFrame(height=rows.size)
        later = Stratifier(data, self.settings["strata"], self.settings.get("breaks"), min(pool, 1))
        if later.classes is not None:
            self._pooled_later = {later.classes.labels[i] for i in later._pooled.tolist()}
        return later

    def draw(
        self,
        draw: Callable[[], Drawn],
        sets: Callable[[Drawn], Iterable[Ints]],
        enough: Callable[[Ints], Any],
        units: Ints | slice = slice(None),
    ) -> Drawn:
        """Draw as rsample does, and again without pooling if that leaves a set short of a class.

        `enough` says which classes could put a row in each of the `sets`, given how many of the
        `units` each has: its rows, or the first rows of its groups.
        """
        if self.classes is None:
            return draw()
        classes, labels, stream = self.classes.codes, self.classes.labels, current_stream()
        if missing := np.count_nonzero(classes < 0):
            warn(f"`strata` is missing in {missing} rows, which join other strata at random.")
        start = stream.copy()
        drawn = draw()
        later = [i for i, label in enumerate(labels) if label in self._pooled_later]
        pooled = np.union1d(self._pooled, later).astype(np.int64)
        if not pooled.size:
            return drawn
        owed = pooled[enough(_count(classes[units], len(labels))[pooled])]
        for rows in sets(drawn) if owed.size else ():
            absent = owed[_count(classes[rows], len(labels))[owed] == 0]
            if absent.size:
                if not corrects("rare strata kept apart"):
                    return drawn
                warn(
                    "Pooling rare strata, as R does, left a set with no rows of "
                    f"{listing(labels[i] for i in absent)}, so the rows were drawn again with "
                    "pool=0. Set pool=0 in both languages to get the same rows."
                )
                stream.restore(start)
                self.pool, self._pooled = 0, pooled[:0]
                return draw()
        unstratified = self._pooled.size >= len(labels) - 1
        outcome = "nothing is stratified" if unstratified else "those rows join other strata"
        warn(
            f"With pool={self.pool:g}, {listing(labels[i] for i in pooled)} "
            f"{'is' if pooled.size == 1 else 'are'} too rare to stratify by, so "
            f"{outcome}. Set pool=0 to keep every class apart."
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


def by_appearance(column: pl.Series) -> tuple[Ints, Ints]:
    """A code for each row, numbering values as they first appear, and the row where each does."""
    values = unnamed(column)
    first = values.arg_unique()
    numbers = pl.Series(np.arange(len(first)))
    numbered = values.replace_strict(values.gather(first), numbers, return_dtype=pl.Int64)
    return numbered.to_numpy(), first.to_numpy().astype(np.int64)


def _count(values: Ints, count: int) -> Ints:
    return np.bincount(values + 1, minlength=count + 1)[1:]


def _columns(data: pl.DataFrame, strata: Strata) -> list[pl.Series]:
    if strata is None:
        return []
    names = list(strata) if isinstance(strata, list | tuple) else [strata]
    columns = [get_column(data, name, "strata") for name in names]
    if not names or len(set(names)) < len(names):
        raise ArgumentError(f"`strata` must name one or more different columns, not {strata!r}.")
    return columns


def _classes(columns: list[pl.Series], breaks: int | None) -> Classes:
    each = [_column_classes(column, breaks) for column in columns]
    if len(each) == 1:
        return each[0]
    labels = pl.DataFrame([from_codes(str(i), one.codes, one.labels) for i, one in enumerate(each)])
    return _by_label(labels.select(pl.concat_str(pl.all(), separator=" & ")).to_series())


def _column_classes(column: pl.Series, breaks: int | None) -> Classes:
    """A column's classes, or its quantile bins if it holds many different numbers."""
    if breaks is None:
        return _by_label(column)
    check_not_numbers_as_text(column)
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        values = to_floats(unnamed(column).to_physical() if column.dtype.is_temporal() else column)
        known = values[~np.isnan(values)]
        # The first few values nearly always settle it.
        if any(np.unique(part).size > _MOST_CLASSES for part in (known[:200], known)):
            return _by_quantile(values, known, breaks)
    return _by_label(column)


def _by_label(column: pl.Series) -> Classes:
    # rsample orders strata by their labels as text, whatever the order of the levels.
    factor = as_factor(column)
    levels, values = levels_of(factor.dtype), codes(factor)
    labels = sort_strings([levels[i] for i in np.flatnonzero(_count(values, len(levels)))])
    position = {label: i for i, label in enumerate(labels)}
    renumbered = np.array([*(position.get(level, -1) for level in levels), -1])
    return Classes(renumbered[values], labels)


def _by_quantile(values: Floats, known: Floats, breaks: int) -> Classes:
    bins = min(breaks, values.size // _LEAST_BIN_ROWS)
    if bins < 2:
        warn(
            f"Numeric strata need two or more `breaks` with {_LEAST_BIN_ROWS} rows each, "
            "so the resampling is not stratified."
        )
        return Classes(np.zeros(values.size, dtype=np.int64), ["all"], binned=True)
    if bins < breaks:
        warn(f"Each stratum needs {_LEAST_BIN_ROWS} rows, so {bins} bins are used, not {breaks}.")
    ordered = np.sort(known)
    cuts = np.unique(quantiles(ordered, np.arange(bins + 1) / bins))
    if cuts.size > 2:
        strata = breaks_passed(cuts[1:-1], values)
    elif not corrects("tied values kept as a stratum"):
        return Classes(np.where(np.isnan(values), -1, 0), ["all"], binned=True)
    else:
        tied = max(cuts, key=lambda end: np.count_nonzero(known == end))
        warn(
            f"Many values of `strata` are {tied:g}, so R would not stratify. "
            "They form one stratum here, and the other values a second."
        )
        strata = (values != tied).astype(np.int64)
    strata[np.isnan(values)] = -1
    labels = [f"bin {i + 1}" for i in range(max(cuts.size - 1, 2))]
    return Classes(strata, labels, binned=True)

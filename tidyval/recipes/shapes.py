"""The usual shapes of a step, which leave it only its arithmetic to write."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import KW_ONLY
from typing import Generic, TypeVar, cast

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import blocks, from_matrix, pick
from tidyval.core.frozen import frozen
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.step import Learned, Row, Step, Training

Value = TypeVar("Value")


def replace_columns(frame: pl.DataFrame, columns: Iterable[pl.Series]) -> pl.DataFrame:
    """Put each column in the place of its namesake, or else last."""
    # Taking them one by one keeps thousands of live objects from waking the garbage collector.
    result, added, places = frame.clone(), {}, dict[str, int]()
    for column in columns:
        places = places or {name: at for at, name in enumerate(frame.columns)}
        name = column.name
        if name in places:
            result.replace_column(places[name], column)
        else:
            added[name] = column
    return result.hstack(list(added.values())) if added else result


def drop_columns(frame: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    """Remove those of the columns that are present, with no name read as a pattern."""
    return append_columns(frame, [], names) if names else frame


def append_columns(
    frame: pl.DataFrame, columns: Sequence[pl.Series], drop: Collection[str] = ()
) -> pl.DataFrame:
    """Add new columns last and remove `drop`. A new name that is already taken is an error."""
    taken, clashes = set(frame.columns), []
    for column in columns:
        if column.name in taken:
            clashes.append(column.name)
        taken.add(column.name)
    if clashes:
        raise DataError(
            f"Name collision: there would be two columns called {listing(clashes)}. Rename the "
            "existing column or level, or change the step's prefix or naming."
        )
    dropped = set(drop)
    kept = pick(frame, (name for name in frame.columns if name not in dropped)) if drop else frame
    return kept.hstack(list(columns))


@frozen
class _EachColumn(Step[dict[str, Value]], Generic[Value]):
    def learn_column(self, column: pl.Series, training: Training) -> Value:
        """What the step needs to know about one column. By default, nothing."""
        return cast(Value, None)

    def tidy_column(self, learned: Value) -> Iterable[Row]:
        """One column's rows of `tidy`, without the leading `terms`."""
        return [(learned,) if len(self.tidy_columns) > 1 else ()]

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, Value]:
        return {column.name: self.learn_column(column, training) for column in columns}

    def without(self, learned: dict[str, Value], absent: Collection[str]) -> dict[str, Value]:
        return {name: value for name, value in learned.items() if name not in absent}

    def tidy_rows(self, learned: dict[str, Value], selected: Sequence[str]) -> Iterable[Row]:
        return [(name, *row) for name, value in learned.items() for row in self.tidy_column(value)]


@frozen
class ColumnStep(_EachColumn[Value]):
    """A step that changes each selected column on its own, in place."""

    def transform(self, column: pl.Series, learned: Value) -> pl.Series:
        """The column's new values, under its own name."""
        raise NotImplementedError

    def invert_column(self, values: Floats, learned: Value) -> Floats | None:
        """The inverse of `transform`, or None if there is none."""
        return None

    def apply(self, learned: dict[str, Value], frame: pl.DataFrame) -> pl.DataFrame:
        changed = (self.transform(frame.get_column(name), v) for name, v in learned.items())
        return replace_columns(frame, changed)

    def invert(self, learned: dict[str, Value], name: str, values: Floats) -> Floats:
        earlier = self.invert_column(values, learned[name])
        return super().invert(learned, name, values) if earlier is None else earlier


@frozen
class NumericStep(ColumnStep[Value]):
    """A `ColumnStep` on arrays of numbers, which warns of values outside its function's domain."""

    accepts = NUMERIC

    def compute(self, values: Floats, learned: Value) -> Floats:
        """The new values. Missing values are NaN, and the array must not be written to."""
        raise NotImplementedError

    def apply(self, learned: dict[str, Value], frame: pl.DataFrame) -> pl.DataFrame:
        return replace_columns(frame, self._computed(learned, frame))

    def _computed(self, learned: dict[str, Value], frame: pl.DataFrame) -> Iterable[pl.Series]:
        for run, block in blocks(map(frame.get_column, learned)):
            names = [column.name for column in run]
            with np.errstate(all="ignore"):
                rows = list(map(self.compute, block, map(learned.__getitem__, names)))
            results = np.array(rows) if len(rows) > 1 else rows[0][None]
            lost = np.isfinite(block) > np.isfinite(results)
            for at in np.flatnonzero(lost.any(axis=1)).tolist():
                self.warn(
                    f"Column {names[at]!r} becomes infinite or missing in {lost[at].sum()} of "
                    f"{frame.height} rows, for values such as {block[at, lost[at].argmax()]:g}."
                )
            yield from from_matrix(names, results.T)


@frozen
class ExpandStep(_EachColumn[Value]):
    """A step that makes new columns from each selected column on its own."""

    _: KW_ONLY
    keep_original_cols: bool = False

    def expand(self, column: pl.Series, learned: Value) -> Iterable[pl.Series]:
        """The new columns, named."""
        raise NotImplementedError

    def apply(self, learned: dict[str, Value], frame: pl.DataFrame) -> pl.DataFrame:
        made = [
            new for name, v in learned.items() for new in self.expand(frame.get_column(name), v)
        ]
        return append_columns(frame, made, () if self.keep_original_cols else learned)


@frozen
class DeriveStep(Step[Learned]):
    """A step that makes new columns from several columns together."""

    _: KW_ONLY
    keep_original_cols: bool = False

    def derive(self, learned: Learned, frame: pl.DataFrame) -> Iterable[pl.Series]:
        """The new columns, named."""
        raise NotImplementedError

    def originals(self, learned: Learned) -> Collection[str]:
        """The columns that are read, and then dropped unless `keep_original_cols` is set."""
        raise NotImplementedError

    def reads(self, learned: Learned, selected: Sequence[str]) -> Collection[str]:
        return self.originals(learned)

    def apply(self, learned: Learned, frame: pl.DataFrame) -> pl.DataFrame:
        dropped = () if self.keep_original_cols else self.originals(learned)
        return append_columns(frame, list(self.derive(learned, frame)), dropped)


@frozen
class FilterStep(Step[Sequence[str]]):
    """A step whose `learn` returns the names of the columns to remove."""

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        return drop_columns(frame, learned)

    def reads(self, learned: Sequence[str], selected: Sequence[str]) -> Collection[str]:
        return ()

    def affected(self, learned: Sequence[str], selected: Sequence[str]) -> Sequence[str]:
        return learned

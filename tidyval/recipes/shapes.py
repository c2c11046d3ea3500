"""The usual shapes of a step, which leave it only its arithmetic to write."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY
from typing import Generic, TypeVar, cast

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import blocks_of, from_matrix, pick
from tidyval.core.frozen import frozen
from tidyval.core.threads import available_threads, run_parts
from tidyval.numerics.sparse import FEWEST_COLUMNS
from tidyval.outcomes.packed import Columns, Pack, PackedFrame, loose_part
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.step import Learned, Row, Step, Training

Value = TypeVar("Value")

_FEWEST_ROWS_FOR_THREADS = 100_000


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


def by_parts(
    make: Callable[[Sequence[str]], Iterable[Value]], names: Sequence[str], rows: int
) -> Iterable[Value]:
    """What `make` gives for these columns, in order. Long ones are shared out among threads."""
    if rows < _FEWEST_ROWS_FOR_THREADS or not names:
        return make(names)
    made = run_parts(lambda name: list(make([name])), names, available_threads())
    return [each for own in made for each in own]


def drop_columns(frame: pl.DataFrame, names: Collection[str]) -> pl.DataFrame:
    """Remove those of the columns that are present, with no name read as a pattern."""
    return append_columns(frame, [], names) if names else frame


def append_columns(
    frame: pl.DataFrame, columns: Sequence[pl.Series], drop: Collection[str] = ()
) -> pl.DataFrame:
    """Add new columns last and remove `drop`. A new name that is already taken is an error."""
    _check_free(frame, [column.name for column in columns])
    dropped = set(drop)
    kept = pick(frame, (name for name in frame.columns if name not in dropped)) if drop else frame
    return kept.hstack(list(columns))


def _check_free(rows: Columns, names: Iterable[str]) -> None:
    taken, clashes = set(rows.columns), []
    for name in names:
        if name in taken:
            clashes.append(name)
        taken.add(name)
    if clashes:
        raise DataError(
            f"Name collision: there would be two columns called {listing(clashes)}. Rename the "
            "existing column or level, or change the step's prefix or naming."
        )


def append_packed(
    rows: Columns, packs: Sequence[Pack], drop: Collection[str], loose: Sequence[pl.Series] = ()
) -> Columns:
    """`append_columns` for loose columns and then packs. Only loose columns can be dropped."""
    counted = [name for pack in packs for name in pack.names]
    if isinstance(rows, pl.DataFrame) and len(counted) < FEWEST_COLUMNS:
        return append_columns(rows, [*loose, *(c for pack in packs for c in pack.series())], drop)
    names = [*(column.name for column in loose), *counted]
    _check_free(rows, names)
    earlier = [rows.pack] if isinstance(rows, PackedFrame) else []
    columns = [*(name for name in rows.columns if name not in drop), *names]
    frame = append_columns(loose_part(rows), loose, drop)
    return PackedFrame(frame, Pack.joined([*earlier, *packs]), columns)


def _beside_the_pack(
    step: Step[Learned], learned: Learned, rows: Columns, reads: Collection[str]
) -> Columns:
    """Apply a step that reads only these columns, and puts any new ones last."""
    rows = rows.loosened(reads) if isinstance(rows, PackedFrame) else rows
    if isinstance(rows, pl.DataFrame):
        return step.apply(learned, rows)
    frame, before = step.apply(learned, rows.loose), set(rows.loose.columns)
    added, gone = [n for n in frame.columns if n not in before], before.difference(frame.columns)
    _check_free(rows, added)
    return PackedFrame(frame, rows.pack, [*(n for n in rows.columns if n not in gone), *added])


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

    def apply_packed(
        self, learned: dict[str, Value], rows: Columns, reads: Collection[str]
    ) -> Columns:
        return _beside_the_pack(self, learned, rows, reads)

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
        def compute(part: Sequence[str]) -> Iterator[pl.Series]:
            for names, block in blocks_of(frame, part):
                with np.errstate(all="ignore"):
                    rows = list(map(self.compute, block, map(learned.__getitem__, names)))
                results = np.array(rows) if len(rows) > 1 else rows[0][None]
                lost = np.isfinite(block) > np.isfinite(results)
                for at in np.flatnonzero(lost.any(axis=1)).tolist():
                    losses[names[at]] = lost[at].sum(), block[at, lost[at].argmax()]
                yield from from_matrix(names, results.T)

        losses: dict[str, tuple[int, float]] = {}
        # A step of your own is not called from other threads.
        yield from by_parts(compute, list(learned), frame.height if self.may_pack else 0)
        for name in filter(losses.__contains__, learned if losses else ()):
            self.warn(
                f"Column {name!r} becomes infinite or missing in {losses[name][0]} of "
                f"{frame.height} rows, for values such as {losses[name][1]:g}."
            )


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
class CountStep(ExpandStep[Value]):
    """An `ExpandStep` whose new columns are mostly zero."""

    def count(self, column: pl.Series, learned: Value) -> Pack:
        raise NotImplementedError

    def expand(self, column: pl.Series, learned: Value) -> Iterable[pl.Series]:
        return self.count(column, learned).series()

    def apply_packed(
        self, learned: dict[str, Value], rows: Columns, reads: Collection[str]
    ) -> Columns:
        packs = [self.count(loose_part(rows).get_column(name), v) for name, v in learned.items()]
        return append_packed(rows, packs, () if self.keep_original_cols else learned)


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

    def apply_packed(self, learned: Learned, rows: Columns, reads: Collection[str]) -> Columns:
        return _beside_the_pack(self, learned, rows, reads)


@frozen
class FilterStep(Step[Sequence[str]]):
    """A step whose `learn` returns the names of the columns to remove."""

    def apply(self, learned: Sequence[str], frame: pl.DataFrame) -> pl.DataFrame:
        return drop_columns(frame, learned)

    def apply_packed(
        self, learned: Sequence[str], rows: Columns, reads: Collection[str]
    ) -> Columns:
        if isinstance(rows, pl.DataFrame) or type(self).apply is not FilterStep.apply:
            return super().apply_packed(learned, rows, reads)
        dropped = set(learned)
        return rows.only(name for name in rows.columns if name not in dropped) if dropped else rows

    def reads(self, learned: Sequence[str], selected: Sequence[str]) -> Collection[str]:
        return ()

    def affected(self, learned: Sequence[str], selected: Sequence[str]) -> Sequence[str]:
        return learned

"""A frame whose many columns of indicators or counts are held together, sparsely."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Ints
from tidyval.core.frames import PLAIN_NUMBERS, dtypes_of, from_matrix, pick
from tidyval.core.frozen import frozen
from tidyval.numerics.sparse import SparseColumns


class Pack(NamedTuple):
    """Named sparse columns. As series, those marked `whole` are Int32 and the rest Float64."""

    names: Sequence[str]
    values: SparseColumns
    whole: Bools

    @classmethod
    def of(cls, names: Sequence[str], values: SparseColumns, whole: bool = False) -> "Pack":
        return cls(names, values, np.full(len(names), whole))

    @classmethod
    def joined(cls, packs: Sequence["Pack"]) -> "Pack":
        names = [name for pack in packs for name in pack.names]
        values = SparseColumns.joined([pack.values for pack in packs])
        return cls(names, values, np.concatenate([pack.whole for pack in packs]))

    def take(self, places: Ints) -> "Pack":
        names = [self.names[at] for at in places.tolist()]
        return Pack(names, self.values.take(places), self.whole[places])

    def series(self) -> list[pl.Series]:
        values = self.values.toarray()
        if self.whole.all():
            return list(map(pl.Series, self.names, values.astype(np.int32, order="F").T))
        made = zip(from_matrix(self.names, values), self.whole.tolist(), strict=True)
        return [column.cast(pl.Int32) if whole else column for column, whole in made]


@frozen
class PackedFrame:
    """It stands for the frame of `columns`, each of which is either `loose` or in the `pack`."""

    loose: pl.DataFrame
    pack: Pack
    columns: list[str]

    @cached_property
    def places(self) -> Mapping[str, int]:
        """Where each packed column stands in the pack."""
        return {name: at for at, name in enumerate(self.pack.names)}

    @property
    def height(self) -> int:
        return self.pack.values.height

    @property
    def width(self) -> int:
        return len(self.columns)

    def __contains__(self, name: str) -> bool:
        return name in self.places or name in self.loose

    def packed_among(self, names: Iterable[str]) -> Ints:
        """The places in the pack of those of the columns that it has."""
        places = self.places
        return np.array([places[name] for name in names if name in places], np.int64)

    def get_columns(self, names: Sequence[str]) -> list[pl.Series]:
        places = self.packed_among(names)
        made = {one.name: one for one in self.pack.take(places).series()} if len(places) else {}
        return [made[name] if name in made else self.loose.get_column(name) for name in names]

    def only(self, names: Iterable[str]) -> "Columns":
        """The named columns, in that order."""
        listed = list(names)
        loose = pick(self.loose, (name for name in listed if name not in self.places))
        places = self.packed_among(listed)
        return PackedFrame(loose, self.pack.take(places), listed) if len(places) else loose

    def loosened(self, names: Collection[str]) -> "Columns":
        """The same, with these columns out of the pack."""
        wanted = np.zeros(len(self.places), np.bool_)
        wanted[self.packed_among(names)] = True
        if not wanted.any():
            return self
        frame = self.loose.hstack(self.get_columns(list(compress(self.pack.names, wanted))))
        frame = pick(frame, filter(set(frame.columns).__contains__, self.columns))
        if wanted.all():
            return frame
        return PackedFrame(frame, self.pack.take(np.flatnonzero(~wanted)), self.columns)


Columns: TypeAlias = pl.DataFrame | PackedFrame


def unpacked(rows: Columns) -> pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return rows
    return pick(rows.loose.hstack(rows.pack.series()), rows.columns)


def loose_part(rows: Columns) -> pl.DataFrame:
    """The columns that are not packed, which include every factor."""
    return rows if isinstance(rows, pl.DataFrame) else rows.loose


def only(rows: Columns, names: Iterable[str]) -> Columns:
    return pick(rows, names) if isinstance(rows, pl.DataFrame) else rows.only(names)


def column_of(rows: Columns, name: str) -> pl.Series | None:
    if isinstance(rows, PackedFrame) and name in rows.places:
        return rows.get_columns([name])[0]
    column: pl.Series | None = loose_part(rows).get_column(name, default=None)
    return column


def all_dtypes(rows: Columns) -> dict[str, pl.DataType]:
    found = dtypes_of(loose_part(rows))
    if isinstance(rows, pl.DataFrame):
        return found
    kinds = PLAIN_NUMBERS[pl.Float64], PLAIN_NUMBERS[pl.Int32]
    found.update(zip(rows.pack.names, (kinds[at] for at in rows.pack.whole.tolist()), strict=True))
    return {name: found[name] for name in rows.columns}

"""Splits and resample sets whose rows the user chooses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import Data, Vector, as_column, as_frame, check_rows, is_frame, to_floats
from tidyval.core.verbs import verb
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split


@verb
def make_splits(
    x: Mapping[str, Vector] | Data, data: Data | None = None, *, assessment: Data | None = None
) -> Split:
    """Make a split from zero-based row numbers, or from an analysis and an assessment frame.

    >>> cars = tv.data("mtcars")
    >>> tv.make_splits({"analysis": range(20), "assessment": [30, 31]}, cars)
    <Analysis/Assess/Total>
    <20/2/32>
    >>> tv.make_splits(cars.head(20), assessment=cars.tail(5))
    <Analysis/Assess/Total>
    <20/5/25>
    """
    if is_frame(x) and (data is None) != (assessment is None):
        second = data if assessment is None else assessment
        return _from_frames(as_frame(x, "x"), as_frame(second, "assessment"))
    if not isinstance(x, Mapping) or set(x) != {"analysis", "assessment"} or assessment is not None:
        raise ArgumentError(
            'make_splits() takes {"analysis": rows, "assessment": rows} and `data`, '
            "or an analysis frame and an `assessment` frame."
        )
    return from_row_numbers(as_frame(data), x["analysis"], x["assessment"])


def from_row_numbers(frame: pl.DataFrame, analysis: Vector, assessment: Vector) -> Split:
    inside = _row_numbers(analysis, "analysis", frame.height)
    if not inside.size:
        raise ArgumentError("`analysis` must hold at least one row number.")
    return Split(frame, inside, _row_numbers(assessment, "assessment", frame.height))


def _row_numbers(values: Vector, name: str, height: int) -> Ints:
    column = as_column(values, name)
    rows = to_floats(column)
    if (
        column.dtype == pl.Boolean
        or not ((rows >= 0) & (rows < height) & (rows == rows.round())).all()
    ):
        raise ArgumentError(
            f"`{name}` must hold row numbers from 0 to {height - 1}. Unlike R's, they start at 0."
        )
    return rows.astype(np.int64)


def _from_frames(first: pl.DataFrame, second: pl.DataFrame) -> Split:
    check_rows(first, "x")
    if first.columns != second.columns:
        raise DataError(
            "The analysis and assessment frames must have the same columns in the same order, "
            f"not {listing(first.columns)} and {listing(second.columns)}."
        )
    clashing = [
        name
        for (name, one), other in zip(first.schema.items(), second.dtypes, strict=True)
        if one != other and not (one.is_numeric() and other.is_numeric())
    ]
    if clashing:
        raise DataError(
            f"The columns {listing(clashing)} differ in type or levels between the analysis and "
            "assessment frames. Cast them to one type."
        )
    frame = pl.concat([first, second], how="vertical_relaxed", rechunk=True)
    return Split(frame, range(first.height), range(first.height, frame.height))


@verb
def manual_rset(splits: Sequence[Split], ids: Vector) -> Rset:
    """Gather splits, such as those of `make_splits`, into a resample set with these names."""
    if not isinstance(splits, list | tuple) or {type(split) for split in splits} != {Split}:
        raise ArgumentError("`splits` must be a list of one or more splits, as from make_splits().")
    names = as_column(ids, "ids")
    if names.dtype != pl.String or not len(splits) == len(names) == names.drop_nulls().n_unique():
        raise ArgumentError(f"`ids` must be {len(splits)} different strings, one for each split.")
    # Each call holds its own handle on a frame; equal frames become one, as in any other set.
    shared = splits[0].data
    members = tuple(
        replace(split, data=shared if _same(split.data, shared) else split.data, id={"id": name})
        for split, name in zip(splits, names, strict=True)
    )
    return Rset(members, "manual_rset")


def _same(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    return first is second or (first.schema == second.schema and first.equals(second))

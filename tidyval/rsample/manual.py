"""Splits and resample sets whose rows the user chooses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import codes
from tidyval.core.frames import check_rows, get_column, to_floats
from tidyval.core.intake import Data, Vector, as_column, as_frame, is_frame
from tidyval.rsample.checks import rows_to_resample
from tidyval.rsample.plans import resampler
from tidyval.rsample.rset import Rset, new_rset, numbered_ids
from tidyval.rsample.split import Split
from tidyval.verbs.decorator import verb


@verb("rsample", rows="x")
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
    return _from_row_numbers(as_frame(data), x["analysis"], x["assessment"])


def _from_row_numbers(frame: pl.DataFrame, analysis: Vector, assessment: Vector) -> Split:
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


@verb("rsample")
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
        replace(
            split, data=shared if same_frame(split.data, shared) else split.data, id={"id": name}
        )
        for split, name in zip(splits, names, strict=True)
    )
    return Rset(members, "manual_rset")


def same_frame(first: pl.DataFrame, second: pl.DataFrame) -> bool:
    return first is second or (first.schema == second.schema and first.equals(second))


@resampler
def sklearn_cv(
    data: Data | None = None, cv: Any = None, y: str | None = None, groups: str | None = None
) -> Rset:
    """The resamples of a scikit-learn splitter. `y` and `groups` name the columns that it needs.

    The splitter draws from its own `random_state`, not from `set_seed`.

    >>> from sklearn.model_selection import StratifiedKFold
    >>> len(tv.sklearn_cv(tv.data("iris"), StratifiedKFold(5), y="Species"))
    5
    """
    frame = rows_to_resample(data)
    if isinstance(cv, type) or not hasattr(cv, "get_n_splits"):
        raise ArgumentError(f"`cv` must be a scikit-learn splitter, such as KFold(5), not {cv!r}.")
    columns = (_for_sklearn(frame, y, "y"), _for_sklearn(frame, groups, "groups"))
    try:
        pairs = list(cv.split(np.empty((frame.height, 0)), *columns))
    except (TypeError, ValueError) as error:
        raise ArgumentError(
            f"{cv!r} cannot split these data ({error}). Check its settings, `y` and `groups`."
        ) from error
    if not pairs:
        raise ArgumentError(f"{cv!r} makes no splits of these data.")
    splits = [_from_row_numbers(frame, train, test) for train, test in pairs]
    parts = ((split.inside, split.outside) for split in splits)
    settings = {"cv": cv, "y": y, "groups": groups}
    return new_rset(frame, parts, numbered_ids("Fold", len(splits)), "sklearn_cv", settings)


def _for_sklearn(frame: pl.DataFrame, name: str | None, argument: str) -> Any:
    if name is None:
        return None
    column = get_column(frame, name, argument)
    return codes(column) if isinstance(column.dtype, pl.Enum) else column.to_numpy()

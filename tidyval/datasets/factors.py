"""Making factors and reading their levels, as in R."""

from functools import partial
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import (
    as_factor,
    as_labels,
    factor_dtype,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.intake import Vector, as_column
from tidyval.core.pandas_frames import like_given
from tidyval.core.series import unnamed

if TYPE_CHECKING:
    import pandas as pd


@overload
def factor(
    x: str | pl.Expr, levels: Vector, labels: Vector | None = None, *, ordered: bool | None = None
) -> pl.Expr: ...
@overload
def factor(  # type: ignore[overload-overlap]
    x: "pd.Series[Any]",
    levels: Vector | None = None,
    labels: Vector | None = None,
    *,
    ordered: bool | None = None,
) -> "pd.Series[Any]": ...
@overload
def factor(
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    *,
    ordered: bool | None = None,
) -> pl.Series: ...
def factor(
    x: str | pl.Expr | Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    *,
    ordered: bool | None = None,
) -> Any:
    """Make a factor, which is a `polars.Enum` column. Its first level is the event.

    `levels` are the values to keep, in order: by default those that occur, sorted as R sorts them.
    Other values become missing, with a warning. `labels` renames the levels, and merges those that
    get the same label. An ordered factor stays ordered unless `ordered=False`.

    `x` is a vector, such as `frame["y"]`. With `levels` it may also be a column name or a polars
    expression, for use in `with_columns`. A pandas column gives a pandas category column.

    >>> tv.levels(tv.factor(["Yes", "no", "Yes"]))
    ['no', 'Yes']
    >>> frame = pl.DataFrame({"y": [0, 1, 1]})
    >>> frame.with_columns(tv.factor("y", levels=[1, 0], labels=["ill", "well"]))["y"].to_list()
    ['well', 'ill', 'ill']
    """
    if ordered is not None:
        check_flag(ordered, "ordered")
    if isinstance(x, str | pl.Expr):
        if levels is None:
            raise ArgumentError(
                "polars must know an expression's levels before it sees the data. "
                'Give `levels`, or pass the column itself: tv.factor(frame["y"]).'
            )
        kept = _given_levels(levels)
        dtype = _dtype(_names(kept, labels), bool(ordered))
        convert = partial(factor, levels=levels, labels=labels, ordered=bool(ordered))
        return (pl.col(x) if isinstance(x, str) else x).map_batches(convert, dtype)

    column = as_column(x, "x").alias(
        name if isinstance(name := getattr(x, "name", ""), str) else ""
    )
    values = unnamed(column)
    kept = _levels_present(values) if levels is None else _given_levels(levels)
    names = _names(kept, labels)
    dtype = _dtype(names, is_ordered(column.dtype) if ordered is None else ordered)
    text = as_labels(values)
    positions = with_levels(text, pl.Enum(kept)).to_physical()
    if positions.null_count() > text.null_count():
        lost = text.filter(positions.is_null()).drop_nulls().unique(maintain_order=True)
        warn(f"Values that are not among `levels` became missing: {listing(lost)}.")
    return like_given(pl.Series(names, dtype=dtype).gather(positions).alias(column.name), x)


def _levels_present(values: pl.Series) -> list[str]:
    present: list[str] = as_factor(values).drop_nulls().unique().sort().to_list()
    return present


def _given_levels(levels: Vector) -> list[str]:
    given = as_labels(as_column(levels, "levels")).drop_nulls()
    if given.n_unique() < len(given):
        repeated = given.filter(given.is_duplicated()).unique(maintain_order=True)
        raise ArgumentError(f"`levels` holds {listing(repeated)} more than once.")
    return given.to_list()


def _names(kept: list[str], labels: Vector | None) -> list[str]:
    if labels is None:
        return kept
    names = as_labels(as_column(labels, "labels"))
    if len(names) != len(kept) or names.has_nulls():
        raise ArgumentError(f"`labels` must hold one label for each level: {listing(kept)}.")
    return names.to_list()


def _dtype(names: list[str], ordered: bool) -> pl.Enum:
    return factor_dtype(list(dict.fromkeys(names)), ordered)


def levels(x: Vector) -> list[str]:
    """The levels of a factor, in order. Strings give the levels that a model would give them.

    >>> tv.levels(tv.data("iris")["Species"])
    ['setosa', 'versicolor', 'virginica']
    """
    column = as_column(x, "x")
    if column.dtype.is_numeric() or column.dtype.is_temporal():
        raise DataError(f"`x` has type {column.dtype}, so it has no levels. Use tv.factor() first.")
    return list(levels_of(as_factor(column).dtype))

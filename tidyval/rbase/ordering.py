"""Sorting vectors, finding values in them, and taking them as sets. Positions count from one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.rbase.values import (
    Named,
    concatenate,
    is_matrix,
    labelled,
    labels_of,
    vector,
)
from tidyval.rbase.vectors import length, take
from tidyval.rlang.expressions.sequences import sorting_order

__all__ = [
    "diff", "intersect", "order", "rev", "setdiff", "sort", "union", "unique", "which", "which_max",
    "which_min",
]  # fmt: skip


def rev(x: Any) -> Any:
    """The values, or a frame's columns, in reverse."""
    if isinstance(x, pl.DataFrame):
        return x[:, ::-1]
    return take(x, range(length(x))[::-1])


def order(*keys: Any, decreasing: bool = False) -> pl.Series:
    """The positions from 1 that sort the keys, with missing values last."""
    return sorting_order([vector(key) for key in keys], decreasing).alias("") + 1


def sort(x: Any, decreasing: bool = False) -> Any:
    """The values in order, without the missing ones."""
    return take(x, (order(x, decreasing=decreasing) - 1).head(vector(x).count()))


def unique(x: Any) -> Any:
    """The distinct values or rows, in order of appearance."""
    return (x if isinstance(x, pl.DataFrame) else vector(x)).unique(maintain_order=True)


def union(x: Any, y: Any) -> Any:
    """The distinct values of both."""
    if isinstance(x, pl.DataFrame):
        return unique(pl.concat([x, y], how="diagonal_relaxed"))
    return concatenate([vector(x), vector(y)]).unique(maintain_order=True)


def _among(x: Any, y: Any, wanted: bool) -> Any:
    if isinstance(x, pl.DataFrame):
        how: Any = "semi" if wanted else "anti"
        return unique(x).join(y, x.columns, how, nulls_equal=True, maintain_order="left")
    values = unique(x)
    both = concatenate([values, vector(y)])
    found = both[: len(values)].is_in(both[len(values) :].implode(), nulls_equal=True)
    return values.filter(found == wanted)


def setdiff(x: Any, y: Any) -> Any:
    """The distinct values or rows of `x` that `y` lacks."""
    return _among(x, y, wanted=False)


def intersect(x: Any, y: Any) -> Any:
    """The distinct values or rows of `x` that `y` has."""
    return _among(x, y, wanted=True)


def _named_positions(x: Any, found: list[int]) -> Named:
    labels = list(x)
    return Named((labels[at], at + 1) for at in found)


def which(x: Any, arr_ind: bool = False) -> Any:
    """Where the values are TRUE, from 1: as positions, or with `arr_ind` as rows and columns."""
    if arr_ind and (is_matrix(x) or isinstance(x, pl.DataFrame)):
        columns, rows = np.divmod(vector(x).arg_true().cast(pl.Int64).to_numpy(), len(x))
        names = take(labels_of(x)[0], rows) if labels_of(x)[0] else []
        return labelled(np.column_stack([rows, columns]) + 1, names, ["row", "col"])
    found = vector(x).arg_true()
    return _named_positions(x, found.to_list()) if isinstance(x, Mapping) else vector(found) + 1


def which_max(x: Any) -> Any:
    """The position from 1 of the first greatest value."""
    return _first_extreme(x, vector(x).arg_max())


def which_min(x: Any) -> Any:
    """The position from 1 of the first least value."""
    return _first_extreme(x, vector(x).arg_min())


def _first_extreme(x: Any, position: int | None) -> Any:
    if position is None:
        raise ArgumentError("`x` has no value that is not missing.")
    return _named_positions(x, [position]) if isinstance(x, Mapping) else position + 1


def diff(x: Any, lag: int = 1) -> pl.Series:
    """Each value less the one `lag` places before it."""
    return vector(x).diff(check_whole(lag, "lag", 1))[int(lag) :]

"""Sorting vectors, finding values in them, and taking them as sets. Positions count from one."""

import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor
from tidyval.random.ties import greatest_by_lot
from tidyval.rbase.values import (
    Named,
    combined,
    concatenate,
    cycled,
    elements,
    has_cells,
    is_matrix,
    is_scalar,
    keyed,
    labelled,
    labels_of,
    simplest,
    vector,
)
from tidyval.rbase.vectors import length, take

__all__ = [
    "anyDuplicated", "arrayInd", "diff", "intersect", "is_unsorted", "max_col", "order", "rev",
    "setdiff", "setequal", "sort", "union", "unique", "which", "which_max", "which_min",
]  # fmt: skip


def rev(x: Any) -> Any:
    """The values, or a frame's columns, in reverse."""
    if isinstance(x, pl.DataFrame):
        return x[:, ::-1]
    return take(vector(x) if has_cells(x) else x, range(length(x))[::-1])


def order(
    *keys: Any, decreasing: Any = False, na_last: Any = True, method: str = "auto"
) -> pl.Series:
    """The positions from 1 that sort the keys. Missing values come last, or first, or not at all.

    The `method` "radix" sorts strings by their bytes.
    """
    columns = [vector(key) for key in keys]
    if check_choice(method, "method", ("auto", "shell", "radix")) == "radix":
        columns = [key.rank("min") if key.dtype == pl.String else key for key in columns]
    falls = cycled(vector(decreasing), len(columns)).to_list()
    ranks = [as_factor(key).to_physical() if key.dtype == pl.String else key for key in columns]
    frame = pl.DataFrame({str(at): key for at, key in enumerate(ranks)})
    rows = frame.with_row_index("at", 1).cast({"at": pl.Int64})
    rows = rows.drop_nulls() if vector(na_last).has_nulls() else rows
    rows = rows.sort(
        frame.columns, descending=falls, nulls_last=na_last is not False, maintain_order=True
    )
    return rows["at"].alias("")


def sort(
    x: Any, decreasing: bool = False, *, na_last: Any = math.nan, index_return: bool = False
) -> Any:
    """The values in order, without the missing ones unless `na_last` says where they go."""
    places = order(x, decreasing=decreasing, na_last=na_last)
    values = take(x if isinstance(x, Mapping) else vector(x), places - 1)
    return {"x": values, "ix": places} if index_return else values


def is_unsorted(x: Any) -> bool:
    """Whether any value is less than the one before it."""
    return not order(x).is_sorted()


def unique(x: Any) -> Any:
    """The distinct values, items or rows, in order of appearance."""
    if isinstance(x, pl.DataFrame) or is_matrix(x):
        rows = (
            x if isinstance(x, pl.DataFrame) else pl.DataFrame(np.asarray(x).tolist(), orient="row")
        )
        return take(x, rows.to_struct().arg_unique())
    if isinstance(x, list) and not all(map(is_scalar, x)):
        return list({tuple(elements(item)): item for item in x}.values())
    return vector(x).unique(maintain_order=True)


def anyDuplicated(x: Any) -> int:
    """The position from 1 of the first value or row that repeats an earlier one, or 0."""
    is_first = (x.to_struct() if isinstance(x, pl.DataFrame) else vector(x)).is_first_distinct()
    return next(iter((~is_first).arg_true()), -1) + 1


def setequal(x: Any, y: Any) -> bool:
    """Whether both have the same distinct values."""
    return not (len(setdiff(x, y)) or len(setdiff(y, x)))


def max_col(m: Any, ties_method: str = "random") -> pl.Series:
    """The position from 1 of each row's greatest value."""
    cells = np.asarray(m, dtype=float)
    if check_choice(ties_method, "ties_method", ("random", "first", "last")) == "last":
        return vector(cells.shape[1] - cells[:, ::-1].argmax(axis=1))
    if ties_method == "first":
        return vector(cells.argmax(axis=1) + 1)
    return vector(greatest_by_lot(cells) + 1)


def arrayInd(ind: Any, dim: Any) -> Any:
    """Positions in an array, as a row of indices for each."""
    places = vector(ind).cast(pl.Int64).to_numpy() - 1
    axes = np.unravel_index(places, vector(dim).cast(pl.Int64).to_list(), order="F")
    return labelled(np.column_stack(axes) + 1, [], [])


def diff(x: Any, lag: int = 1, differences: int = 1) -> Any:
    """Each value, or each row of a matrix, less the one `lag` places before it."""
    gap = check_whole(lag, "lag", 1)
    for _ in range(check_whole(differences, "differences", 1)):
        x = x if isinstance(x, Named) or is_matrix(x) else vector(x)
        later, earlier = take(x, range(gap, len(x))), take(x, range(len(x) - gap))
        x = combined(operator.sub, later, earlier)
    return simplest(x) if isinstance(x, pl.Series) and x.dtype.is_numeric() else x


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
    return Named(zip(keyed(labels[at] for at in found), (at + 1 for at in found), strict=True))


def which(x: Any, arr_ind: bool = False) -> Any:
    """Where the values are TRUE, from 1: as positions, or with `arr_ind` as rows and columns."""
    if arr_ind and (is_matrix(x) or isinstance(x, pl.DataFrame)):
        columns, rows = np.divmod(vector(x).arg_true().cast(pl.Int64).to_numpy(), len(x))
        names = take(labels_of(x)[0], rows) if labels_of(x)[0] else []
        return labelled(np.column_stack([rows, columns]) + 1, names, ["row", "col"])
    found = vector(x).cast(pl.Boolean).arg_true()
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

"""Tables of counts."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.arrays import check_cells
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.rbase.factors import addNA
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import (
    Counts,
    arrayed,
    axes_of,
    cells_of,
    elements,
    labelled,
    labels_of,
    shaped_like,
    vector,
)

__all__ = [
    "addmargins", "as_table", "inverse_rle", "marginSums", "margin_table", "prop_table",
    "proportions", "rle", "rowsum", "table", "weighted_table",
]  # fmt: skip


def table(*factors: Any, useNA: str = "no", dnn: Any = None, **named: Any) -> Any:
    """Counts by level: a `Named` for one factor, a labelled pandas frame for two, or an array.

    A frame or a list gives its parts as the factors, and `dnn` names them.
    """
    if len(factors) == 1 and (isinstance(factors[0], pl.DataFrame) or type(factors[0]) is dict):
        only, factors = next(iter(factors)), ()
        named = (only.to_dict() if isinstance(only, pl.DataFrame) else only) | named
    titles = [*[""] * len(factors), *named] if dnn is None else elements(dnn)
    return _tabulated([*factors, *named.values()], titles, useNA)


def _tabulated(factors: list[Any], titles: list[str], useNA: str, weights: Any = 1) -> Any:
    columns = [as_factor(vector(values)) for values in factors]
    if check_choice(useNA, "useNA", ("no", "ifany", "always")) != "no":
        columns = [addNA(factor, ifany=useNA == "ifany") for factor in columns]
    if len(set(map(len, columns))) != 1:
        raise ArgumentError("table() needs vectors of one length.")
    levels = [list(levels_of(values.dtype)) for values in columns]
    check_cells(math.prod(map(len, levels)), 1, "The table", "Count a frame's rows instead.")
    cells = np.array([codes(values) for values in columns])
    kept, added = (cells >= 0).all(axis=0), np.broadcast_to(weights, cells.shape[1])
    counts = np.zeros([len(found) for found in levels], dtype=added.dtype)
    np.add.at(counts, tuple(cells[:, kept]), added[kept])
    return arrayed(counts, levels, titles) if counts.size or len(levels) > 1 else Counts()


def weighted_table(weights: Any, /, **factors: Any) -> Any:
    """The sums of the weights by level, as `xtabs` gives them."""
    added = vector(weights).fill_null(0)
    added = added.cast(pl.Int64) if added.dtype == pl.Boolean else added
    return _tabulated(list(factors.values()), list(factors), "no", added.to_numpy())


def as_table(x: Any) -> Any:
    """A matrix or a vector as a table. What has no names is lettered."""
    cells, (labels, titles) = cells_of(x), axes_of(x)
    letters = [[chr(ord("A") + at) for at in range(size)] for size in cells.shape]
    named = [own or other for own, other in zip(labels, letters, strict=True)]
    return arrayed(cells, named, titles or [""] * cells.ndim)


def _axes(x: Any, margin: Any) -> list[int]:
    labels, titles = axes_of(x)
    numbers = (titles.index(at) + 1 if at in titles else at for at in elements(margin))
    return [check_whole(at, "margin", 1, len(labels)) - 1 for at in numbers]


def margin_table(x: Any, margin: Any = None) -> Any:
    """The sums of a table for each row (1), each column (2), or each of several dimensions."""
    if margin is None:
        return vector(x).sum()
    kept, cells, (labels, titles) = _axes(x, margin), cells_of(x), axes_of(x)
    sums = np.einsum(cells, list(range(cells.ndim)), kept)
    return arrayed(sums, [labels[at] for at in kept], [titles[at] for at in kept if titles])


def prop_table(x: Any, margin: Any = None) -> Any:
    """Counts as shares of the total, or of each row's (1) or column's (2)."""
    cells = cells_of(as_matrix(x) if isinstance(x, pl.DataFrame) else x)
    over = tuple(at for at in range(cells.ndim) if at not in _axes(x, margin))
    with np.errstate(all="ignore"):
        return shaped_like(x, vector(cells / cells.sum(axis=over, keepdims=True)))


proportions, marginSums = prop_table, margin_table


def addmargins(A: Any, margin: Any = None) -> Any:
    """A table with its sums as a last row (1), a last column (2), or by default both."""
    cells, (labels, titles) = cells_of(A), axes_of(A)
    for axis in range(cells.ndim) if margin is None else _axes(A, margin):
        labels[axis] = [*(labels[axis] or [""] * cells.shape[axis]), "Sum"]
        cells = np.concatenate([cells, cells.sum(axis=axis, keepdims=True)], axis=axis)
    return arrayed(cells, labels, titles)


def rowsum(x: Any, group: Any) -> Any:
    """The sums of each column in each group, as a matrix."""
    groups, cells = as_factor(vector(group)), np.asarray(as_matrix(x))
    used = np.unique(codes(groups))
    sums = [cells[codes(groups) == level].sum(axis=0) for level in used]
    return labelled(np.array(sums), [levels_of(groups.dtype)[at] for at in used], labels_of(x)[1])


def rle(x: Any) -> dict[str, pl.Series]:
    """The `lengths` and the `values` of the runs of equal values."""
    runs = vector(x).rle().struct.unnest()
    return {"lengths": vector(runs.to_series(0)), "values": vector(runs.to_series(1))}


def inverse_rle(x: Any) -> pl.Series:
    """The vector whose runs these are."""
    runs = vector(x["lengths"]).cast(pl.Int64).to_numpy()
    return vector(x["values"]).gather(np.arange(len(runs)).repeat(runs))

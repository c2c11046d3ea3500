"""The class package's `knn` and `knn.cv`."""

from itertools import groupby

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import matrix_like, numeric_matrix, one_column
from tidyval.core.arguments import check_flag
from tidyval.core.arrays import MISSING_CODE, Floats, Ints
from tidyval.core.errors import DataError
from tidyval.core.factors import as_classes, codes, from_codes, levels_of
from tidyval.core.intake import Vector
from tidyval.numerics.neighbors import NeighborSearch
from tidyval.parsnip.engines.tree_arguments import at_most
from tidyval.random.stream import Stream, current_stream

TIE_SLACK = 1e-4
"""A squared distance within this share of the k-th is a tie."""


def break_ties(votes: Floats, stream: Stream) -> Ints:
    """Each row's class with the most votes, drawn at random from among equals."""
    tops = votes == votes.max(axis=1, keepdims=True)
    counts, classes = tops.sum(axis=1), np.asarray(tops.argmax(axis=1))
    tied = np.flatnonzero(counts > 1)
    if len(tied):
        runs = groupby(counts[tied].tolist())
        drawn = np.concatenate([stream.indices(n, len([*run]), replace=True) for n, run in runs])
        classes[tied] = (tops[tied].cumsum(axis=1) > drawn[:, None]).argmax(axis=1)
    return classes


def _indicators(cl: Vector, rows: int) -> tuple[Floats, tuple[str, ...]]:
    classes = as_classes(one_column(cl, "cl"))
    numbers, levels = codes(classes), levels_of(classes.dtype)
    if len(numbers) != rows or (numbers == MISSING_CODE).any():
        raise DataError(f"`cl` needs a class for each of the {rows} rows of `train`, none missing.")
    return (numbers[:, None] == np.arange(len(levels))).astype(np.float64), levels


def _elected(votes: Floats, levels: tuple[str, ...], prob: bool) -> pl.Series | pl.DataFrame:
    """Classes take turns, and one that equals the leader so far draws for its place."""
    leading = np.zeros(votes.shape)
    np.maximum.accumulate(votes[:, :-1], axis=1, out=leading[:, 1:])
    ties = votes == leading
    draws = np.ones(votes.shape)
    draws[ties] = current_stream().uniforms(int(ties.sum()))
    winners, rivals = np.full(len(votes), MISSING_CODE), np.zeros(len(votes), np.int64)
    for at in range(len(levels)):
        leads = votes[:, at] > leading[:, at]
        rivals = np.where(leads, 1, rivals + ties[:, at])
        winners[leads | (ties[:, at] & (rivals * draws[:, at] < 1))] = at
    classes = from_codes("class", winners, levels)
    if not check_flag(prob, "prob"):
        return classes
    return pl.DataFrame([classes, pl.Series("prob", votes.max(axis=1) / votes.sum(axis=1))])


@verb("class")
def knn(
    train: Table, test: Table, cl: Vector, k: int = 1, *, prob: bool = False
) -> pl.Series | pl.DataFrame:
    """Classify the rows of `test` by the votes of their `k` nearest rows of `train`.

    `cl` holds the classes of `train`. Neighbours that tie with the k-th vote too, and tied votes
    are settled as in R. With `prob`, the result is a frame of `class` and its share of the votes.

    >>> iris = tv.data("iris")
    >>> tv.classic.knn(iris[1:, :4], iris[:1, :4], iris["Species"][1:], k=3)[0]
    'setosa'
    """
    x = numeric_matrix(train, "train")
    indicators, levels = _indicators(cl, x.height)
    k, queries = at_most(k, "k", x.height, "rows"), matrix_like(x.names, test, "test")
    votes = NeighborSearch(x.values).sum_nearest(queries, [k], indicators, TIE_SLACK)[0]
    return _elected(votes, levels, prob)


@verb("class", name="knn.cv")
def knn_cv(train: Table, cl: Vector, k: int = 1, *, prob: bool = False) -> pl.Series | pl.DataFrame:
    """Classify each row of `train` by its `k` nearest other rows. See `knn`.

    >>> iris = tv.data("iris")
    >>> (tv.classic.knn_cv(iris[:, :4], iris["Species"]) == iris["Species"]).sum()
    144
    """
    x = numeric_matrix(train, "train")
    indicators, levels = _indicators(cl, x.height)
    if x.height < 2:
        raise DataError("`train` needs two rows or more.")
    k = at_most(k, "k", x.height - 1, "other rows")
    votes = NeighborSearch(x.values).sum_nearest(None, [k], indicators, TIE_SLACK)[0]
    return _elected(votes, levels, prob)

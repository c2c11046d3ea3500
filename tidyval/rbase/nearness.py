"""Predicting from the nearest rows, and choosing the furthest."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.numerics.neighbors import NeighborSearch
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import vector

__all__ = ["knn_reg", "maxDissim"]


def _points(x: Any, name: str) -> Floats:
    cells = np.asarray(as_matrix(x))
    if cells.dtype.kind not in "biuf" or not np.isfinite(cells).all():
        raise DataError(f"`{name}` must hold numbers, with none missing.")
    return np.ascontiguousarray(cells, np.float64)


def knn_reg(train: Any, test: Any = None, y: Any = None, k: int = 3) -> dict[str, Any]:
    """FNN's `pred`: the mean of `y` at the `k` nearest rows. Of tied rows the earlier is nearer.

    With no `test`, each row is predicted from the others.
    """
    points, outcome = _points(train, "train"), _points(y, "y").ravel()
    if len(outcome) != len(points):
        raise ArgumentError("`y` needs one value for each row of `train`.")
    count, search = check_whole(k, "k"), NeighborSearch(points)
    if test is not None:
        queries = _points(test, "test").reshape(-1, points.shape[1])
        means = outcome[search.nearest(queries, count)[0]].mean(axis=1)
        return {"k": count, "n": len(means), "pred": pl.Series(means)}
    rows = search.nearest(points, count + 1)[0]
    others_first = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")
    means = outcome[np.take_along_axis(rows, others_first[:, :count], axis=1)].mean(axis=1)
    squares = float(((outcome - means) ** 2).sum())
    return {
        "k": count, "n": len(means), "pred": pl.Series(means),
        "residuals": pl.Series(outcome - means), "PRESS": squares,
        "R2Pred": 1 - squares / float(outcome.var() * len(outcome)),
    }  # fmt: skip


def maxDissim(a: Any, b: Any, n: int = 2) -> pl.Series:
    """caret's `n` rows of `b`, from one: each the furthest from `a` and from those before it."""
    start, pool = _points(a, "a"), _points(b, "b")
    gaps, chosen = NeighborSearch(start).nearest(pool, 1)[1][:, 0], []
    for _ in range(check_whole(n, "n", 1, len(pool))):
        chosen.append(row := int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(pool - pool[row], axis=1))
        gaps[row] = -1
    return vector(chosen) + 1

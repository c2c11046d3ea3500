"""Cross-validation whose folds are clusters of similar rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, codes
from tidyval.core.frames import pick, to_matrix
from tidyval.core.intake import Data, Vector, as_column
from tidyval.numerics.grouping import rows_by_code
from tidyval.numerics.hierarchy import agglomerate
from tidyval.numerics.k_means import TooFewPoints, k_means
from tidyval.rsample.checks import check_size, rows_to_resample
from tidyval.rsample.plans import resampler
from tidyval.rsample.rset import Rset, fold_ids, new_rset
from tidyval.verbs.selectors import Selectable, Selection, resolve

_MOST_ROWS = 20_000
# Beyond this, the sums of squares in k-means overflow.
_LONGEST_DISTANCE = 1e150


@resampler
def clustering_cv(
    data: Data,
    vars: Selection,
    v: int = 10,
    repeats: int = 1,
    distance_function: str | Callable[[pl.DataFrame], Any] = "dist",
    cluster_function: str | Callable[[Floats, int], Vector] = "kmeans",
) -> Rset:
    """Cross-validation that holds out one cluster of rows at a time, to test extrapolation.

    Rows are clustered on their Euclidean distances in the columns `vars`, by "kmeans" or by
    "hclust" (complete linkage). Your own `distance_function(frame)` returns the square matrix of
    distances; your own `cluster_function(distances, v)` returns each row's cluster. The matrix
    limits the data to 20,000 rows.
    """
    frame = rows_to_resample(data)
    v, repeats = check_whole(v, "v", 2, frame.height - 1), check_whole(repeats, "repeats")
    check_size(v * repeats, frame.height / v, "repeats")
    if frame.height > _MOST_ROWS:
        raise DataError(
            f"clustering_cv() compares every pair of rows, so takes at most {_MOST_ROWS:,}. "
            "Put your own clusters in a column, and use group_vfold_cv()."
        )
    cluster = cluster_function
    if not callable(cluster):
        cluster = _METHODS[check_choice(cluster, "cluster_function", _METHODS)]
    names = resolve(vars, Selectable(frame))
    if not names:
        raise ArgumentError("`vars` must select at least one column.")
    distances = _distances(pick(frame, names), distance_function)
    folds = [
        fold for _ in range(repeats) for fold in _folds(cluster(distances, v), frame.height, v)
    ]
    settings = {
        "vars": names,
        "v": v,
        "repeats": repeats,
        "distance_function": distance_function,
        "cluster_function": cluster_function,
    }
    parts = ((None, fold) for fold in folds)
    return new_rset(frame, parts, fold_ids("Fold", v, repeats), "clustering_cv", settings)


def _distances(columns: pl.DataFrame, function: str | Callable[[pl.DataFrame], Any]) -> Floats:
    from scipy.spatial.distance import cdist

    if callable(function):
        distances = np.array(function(columns), dtype=np.float64, order="C")
        if distances.shape != (columns.height, columns.height) or distances.diagonal().any():
            raise ArgumentError(
                "`distance_function` must return a square matrix, 0 on its diagonal."
            )
    else:
        check_choice(function, "distance_function", ("dist",))
        points = to_matrix(columns.get_columns(), columns.height)
        distances = cdist(points, points)
    if not 0 <= distances.min() <= distances.max() < _LONGEST_DISTANCE:
        raise DataError(
            "The distances must be finite and not negative. "
            "Drop or fill missing values in `vars`, and rescale huge ones."
        )
    return distances


def _folds(clusters: Vector, rows: int, v: int) -> list[Ints]:
    numbers = codes(as_factor(as_column(clusters, "cluster_function")))
    if numbers.size != rows or not np.array_equal(np.unique(numbers), np.arange(v)):
        raise ArgumentError(f"`cluster_function` must put each row in one of {v} clusters.")
    return rows_by_code(numbers, v)


def _kmeans(distances: Floats, v: int) -> Ints:
    """As in rsample, the points that k-means sees are the rows of the distance matrix."""
    try:
        return k_means(distances, v).cluster
    except TooFewPoints as error:
        raise ArgumentError(f"`v` is {v}, but `vars` has {error.distinct} distinct rows.") from None


def _hclust(distances: Floats, v: int) -> Ints:
    from scipy.spatial.distance import squareform

    return agglomerate(squareform(distances, checks=False), "complete").cut(v)


_METHODS: dict[str, Callable[[Floats, int], Vector]] = {"kmeans": _kmeans, "hclust": _hclust}

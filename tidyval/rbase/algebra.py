"""The statistics of a matrix's columns."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, is_ordered, levels_of
from tidyval.rbase.columns import recycled
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.operators import arithmetic
from tidyval.rbase.values import arrayed, is_matrix, labelled, labels_of, vector
from tidyval.rlang.formula.public import model_matrix

__all__ = [
    "contrasts", "cor", "cov", "cov2cor", "kurtosis", "mahalanobis", "poly", "scale", "skewness",
    "sweep",
]  # fmt: skip

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Columns less their means and over their standard deviations, or by the values given.

    A vector gives a vector, where R gives a matrix of one column.
    """
    cells, used = floats(x), {}
    if center is not False:
        used["center"] = np.nanmean(cells, axis=0) if center is True else vector(center).to_numpy()
        cells = cells - used["center"]
    if scale is not False:
        counts = np.maximum((~np.isnan(cells)).sum(axis=0) - 1, 1)
        spread = np.sqrt(np.nansum(cells**2, axis=0) / counts)
        used["scale"] = spread if scale is True else vector(scale).to_numpy()
        with np.errstate(all="ignore"):
            cells = cells / used["scale"]
    scaled = labelled(cells, *labels_of(x)) if is_table(x) else _Scaled(vector(cells))
    scaled.attributes = {f"scaled:{key}": arrayed(v, labels_of(x)[1:]) for key, v in used.items()}
    return scaled


class _Scaled(pl.Series):
    attributes: Mapping[str, Any] = {}


def sweep(x: Any, MARGIN: int, STATS: Any, FUN: str = "-") -> Any:
    """Combine each row (1) or column (2) with its own value, by an arithmetic operator."""
    axis = check_whole(MARGIN, "MARGIN", 1, 2) - 1
    values = recycled(vector(STATS), x.shape[axis])
    beside = values.gather(np.indices(x.shape)[axis].ravel(order="F"))
    return arithmetic(x, check_choice(FUN, "FUN", tuple("+-*/^")), beside)


def cov2cor(V: Any) -> Any:
    """The correlations that a matrix of covariances implies."""
    spread = np.sqrt(np.diag(floats(V)))
    return labelled(floats(V) / np.outer(spread, spread), *labels_of(V))


def mahalanobis(x: Any, center: Any, cov: Any) -> Any:
    """Each row's squared distance from the centre."""
    gaps = (floats(x) if is_table(x) else floats(x).T) - vector(center).to_numpy()
    squares = (np.linalg.solve(floats(cov), gaps.T).T * gaps).sum(axis=1)
    return arrayed(squares, labels_of(x)[:1])


def is_table(x: Any) -> bool:
    return is_matrix(x) or isinstance(x, pl.DataFrame)


def floats(x: Any) -> Any:
    if isinstance(x, pl.DataFrame):
        for name, dtype in x.schema.items():
            if not (dtype.is_numeric() or dtype == pl.Boolean):
                raise DataError(f"Column {name!r} is not numeric. Leave it out.")
    return np.asarray(as_matrix(x), dtype=float)


def _association(x: Any, y: Any, use: str, method: str, scaled: bool) -> Any:
    from scipy.stats import kendalltau, rankdata

    methods = ("pearson", "spearman", "kendall")
    method = check_choice(
        next((m for m in methods if m.startswith(method)), method), "method", methods
    )
    use = check_choice(next((full for full in _USES if full.startswith(use)), use), "use", _USES)
    other = x if y is None else y
    first, second = floats(x), floats(other)

    def of_rows(a: Any, b: Any, complete: bool) -> Any:
        kept = ~np.isnan(np.hstack([a, b])).any(axis=1) if complete else slice(None)
        if method == "kendall":
            return np.array([[kendalltau(p, q)[0] for q in b[kept].T] for p in a[kept].T])
        sides = [rankdata(s[kept], axis=0) if method == "spearman" else s[kept] for s in (a, b)]
        a, b = (side - side.mean(axis=0) for side in sides)
        spread = np.sqrt(np.outer((a * a).sum(axis=0), (b * b).sum(axis=0)))
        return np.clip(a.T @ b / spread, -1, 1) if scaled else a.T @ b / (len(a) - 1)

    with np.errstate(all="ignore"):
        if use == "pairwise.complete.obs":
            pairs = [[of_rows(a[:, None], b[:, None], True) for b in second.T] for a in first.T]
            cells = np.block(pairs)
        else:
            cells = of_rows(first, second, use not in _USES[:2])
    if not (is_table(x) or is_table(other)):
        return float(cells[0, 0])
    if y is None and scaled and use != "pairwise.complete.obs":
        np.fill_diagonal(cells, 1)
    return labelled(cells, labels_of(x)[1], labels_of(other)[1])


def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or the matrix of those between columns."""
    return _association(x, y, use, method, scaled=True)


def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or the matrix of those between columns."""
    return _association(x, y, use, check_choice(method, "method", ("pearson", "spearman")), False)


def contrasts(x: Any) -> Any:
    """The columns that stand for an unordered factor's levels in a model."""
    dtype = as_factor(vector(x)).dtype
    if is_ordered(dtype):
        raise ArgumentError(
            "contrasts() takes an unordered factor. For others, use model_matrix()."
        )
    levels = levels_of(dtype)
    return labelled(np.eye(len(levels))[:, 1:], levels, levels[1:])


def poly(x: Any, degree: int = 1, *, raw: bool = False) -> Any:
    """Orthogonal polynomials of `x`, or its `raw` powers, as the columns of a matrix."""
    term = f"~ poly(x, {check_whole(degree, 'degree', 1)}, raw = {str(raw).upper()}) - 1"
    cells = model_matrix(term, vector(x).to_frame("x")).to_numpy()
    return labelled(cells, [], [str(power) for power in range(1, int(degree) + 1)])


def skewness(x: Any, na_rm: bool = False, type: int = 3) -> float:
    """e1071's skewness, of its `type` 1, 2 or 3."""
    values = (vector(x).drop_nulls() if na_rm else vector(x)).cast(pl.Float64).to_numpy()
    size = len(values)
    with np.errstate(all="ignore"):
        ratio = float(((values - values.mean()) ** 3).mean() / values.std() ** 3)
    if check_whole(type, "type", 1, 3) == 2:
        return ratio * math.sqrt(size * (size - 1)) / (size - 2)
    return ratio * math.sqrt(1 - 1 / size) ** 3 if type == 3 else ratio


def kurtosis(x: Any, na_rm: bool = False, type: int = 3) -> float:
    """e1071's excess kurtosis, of its `type` 1, 2 or 3."""
    values = (vector(x).drop_nulls() if na_rm else vector(x)).cast(pl.Float64).to_numpy()
    size = len(values)
    with np.errstate(all="ignore"):
        ratio = float(((values - values.mean()) ** 4).mean() / values.var() ** 2)
    if check_whole(type, "type", 1, 3) == 2:
        return ((size + 1) * (ratio - 3) + 6) * (size - 1) / ((size - 2) * (size - 3))
    return ratio * (1 - 1 / size) ** 2 - 3 if type == 3 else ratio - 3

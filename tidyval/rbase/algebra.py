"""Arithmetic on whole matrices, and the statistics of their columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, is_ordered, levels_of
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import (
    is_matrix,
    labelled,
    labels_of,
    recycled,
    vector,
)
from tidyval.rlang.formula.public import model_matrix

__all__ = [
    "contrasts",
    "cor",
    "cov",
    "crossprod",
    "det",
    "lower_tri",
    "outer",
    "poly",
    "scale",
    "skewness",
    "solve",
    "sweep",
    "upper_tri",
]  # fmt: skip

_USES = ("everything", "complete.obs", "na.or.complete", "pairwise.complete.obs")
_OPERATORS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}


def _is_table(x: Any) -> bool:
    return is_matrix(x) or isinstance(x, pl.DataFrame)


def _floats(x: Any) -> Any:
    if isinstance(x, pl.DataFrame):
        for name, dtype in x.schema.items():
            if not (dtype.is_numeric() or dtype == pl.Boolean):
                raise DataError(f"Column {name!r} is not numeric. Leave it out.")
    return np.asarray(as_matrix(x), dtype=float)


def _association(x: Any, y: Any, use: str, method: str, scaled: bool) -> Any:
    from scipy.stats import rankdata

    check_choice(method, "method", ("pearson", "spearman"))
    use = check_choice(next((full for full in _USES if full.startswith(use)), use), "use", _USES)
    other = x if y is None else y
    first, second = _floats(x), _floats(other)

    def of_rows(a: Any, b: Any, complete: bool) -> Any:
        kept = ~np.isnan(np.hstack([a, b])).any(axis=1) if complete else slice(None)
        sides = [rankdata(s[kept], axis=0) if method == "spearman" else s[kept] for s in (a, b)]
        a, b = (side - side.mean(axis=0) for side in sides)
        spread = np.sqrt(np.outer((a * a).sum(axis=0), (b * b).sum(axis=0)))
        return np.clip(a.T @ b / spread, -1, 1) if scaled else a.T @ b / (len(a) - 1)

    with np.errstate(all="ignore"):
        if use == "pairwise.complete.obs":
            pairs = [[of_rows(a[:, None], b[:, None], True) for b in second.T] for a in first.T]
            cells = np.block(pairs)
        else:
            cells = of_rows(first, second, use != "everything")
    if not (_is_table(x) or _is_table(other)):
        return float(cells[0, 0])
    if y is None and scaled and use != "pairwise.complete.obs":
        np.fill_diagonal(cells, 1)
    return labelled(cells, labels_of(x)[1], labels_of(other)[1])


def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or the matrix of those between columns."""
    return _association(x, y, use, method, scaled=True)


def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or the matrix of those between columns."""
    return _association(x, y, use, method, scaled=False)


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Columns less their means and over their standard deviations, or by the values given.

    A vector gives a vector, where R gives a matrix of one column.
    """
    cells = _floats(x)
    if center is not False:
        cells = cells - (np.nanmean(cells, axis=0) if center is True else vector(center).to_numpy())
    if scale is not False:
        counts = np.maximum((~np.isnan(cells)).sum(axis=0) - 1, 1)
        spread = np.sqrt(np.nansum(cells**2, axis=0) / counts)
        with np.errstate(all="ignore"):
            cells = cells / (spread if scale is True else vector(scale).to_numpy())
    return labelled(cells, *labels_of(x)) if _is_table(x) else vector(cells)


def sweep(x: Any, MARGIN: int, STATS: Any, FUN: str = "-") -> Any:
    """Combine each row (1) or column (2) with its own value, by an arithmetic operator."""
    cells, axis = _floats(x), check_whole(MARGIN, "MARGIN", 1, 2) - 1
    values = np.expand_dims(recycled(vector(STATS), cells.shape[axis]).to_numpy(), 1 - axis)
    swept = _OPERATORS[check_choice(FUN, "FUN", tuple(_OPERATORS))](cells, values)
    if isinstance(x, pl.DataFrame):
        return pl.DataFrame(swept, x.columns, orient="row", nan_to_null=True)
    return labelled(swept, *labels_of(x))


def outer(X: Any, Y: Any, FUN: Callable[[Any, Any], Any] | None = None) -> Any:
    """The product, or another function, of each value of `X` with each of `Y`."""
    first, second = vector(X), vector(Y)
    rows, columns = np.indices((len(first), len(second)))
    pairs = first.gather(rows.ravel("F")), second.gather(columns.ravel("F"))
    values = 1.0 * pairs[0] * pairs[1] if FUN is None else vector(FUN(*pairs))
    return values.to_numpy().reshape(rows.shape, order="F")


def solve(a: Any, b: Any = None) -> Any:
    """The inverse of `a`, or the solution of `a %*% x = b`."""
    cells = _floats(a)
    if np.linalg.cond(cells, 1) * np.finfo(float).eps > 1:
        raise ArgumentError("`a` is singular. Leave out the columns that others determine.")
    rows, columns = labels_of(a)
    if b is None:
        return labelled(np.linalg.inv(cells), columns, rows)
    solution = np.linalg.solve(cells, _floats(b))
    return labelled(solution, columns, labels_of(b)[1]) if is_matrix(b) else vector(solution)


def crossprod(x: Any, y: Any = None) -> Any:
    """`t(x) %*% y`."""
    other = x if y is None else y
    return labelled(_floats(x).T @ _floats(other), labels_of(x)[1], labels_of(other)[1])


def det(x: Any) -> float:
    """The determinant."""
    return float(np.linalg.det(_floats(x)))


def upper_tri(x: Any, diag: bool = False) -> Any:
    """Which cells are above the diagonal."""
    return np.triu(np.ones(x.shape, dtype=bool), 0 if diag else 1)


def lower_tri(x: Any, diag: bool = False) -> Any:
    """Which cells are below the diagonal."""
    return np.tril(np.ones(x.shape, dtype=bool), 0 if diag else -1)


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


def skewness(x: Any, na_rm: bool = False) -> float:
    """e1071's skewness: the third central moment over the cube of the standard deviation."""
    values = (vector(x).drop_nulls() if na_rm else vector(x)).cast(pl.Float64).to_numpy()
    with np.errstate(all="ignore"):
        return float(((values - values.mean()) ** 3).mean() / values.std(ddof=1) ** 3)

"""Finding predictors that add little. Column numbers are zero-based."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import check_rows, to_matrix
from tidyval.core.intake import Data, Vector, as_column, is_frame
from tidyval.numerics.sums import precise_mean
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.recipes.redundancy import linear_dependence, too_correlated, variety
from tidyval.recipes.statistics import finite_matrix
from tidyval.verbs.decorator import verb

_MOST_FOR_EXACT = 99
_LEAST_MULTIPLIER = 1e-6


@verb("caret", gives_rows=True, unless={"names": True, "saveMetrics": True}, replay="sent")
def nearZeroVar(
    x: Data | Vector,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    saveMetrics: bool = False,
    names: bool = False,
) -> Any:
    """The numbers, or `names`, of the columns that `tv.step_nzv` would remove.

    With `saveMetrics` the result is a frame of the evidence for each `Variable`.

    `freqCut` and `uniqueCut` are its `freq_cut` and `unique_cut`.

    >>> tv.caret.nearZeroVar(pl.DataFrame({"a": [1, 2], "b": [1, 1]}))
    [1]
    """
    is_table = is_frame(x) or getattr(x, "ndim", 1) == 2
    frame = matrix_as_frame(x, "x") if is_table else as_column(x, "x").to_frame()
    check_rows(frame, "x")
    cuts = check_number(freqCut, "freqCut", 0), check_number(uniqueCut, "uniqueCut", 0, 100)
    found = {column.name: variety(column) for column in frame}
    rows = [(name, *each, each.is_near_zero(*cuts)) for name, each in found.items()]
    if check_flag(saveMetrics, "saveMetrics"):
        schema = ["Variable", "freqRatio", "percentUnique", "zeroVar", "nzv"]
        return pl.DataFrame(rows, schema=schema, orient="row")
    by_name = check_flag(names, "names")
    return [row[0] if by_name else at for at, row in enumerate(rows) if row[-1]]


def correlated(matrix: Floats, cutoff: float, exact: bool | None = None) -> Ints:
    """`findCorrelation` on an array with no missing value."""
    if not (len(matrix) <= _MOST_FOR_EXACT if exact is None else exact):
        return too_correlated(matrix, cutoff)
    sizes = np.abs(matrix)
    np.fill_diagonal(sizes, 0)
    order = np.argsort(-precise_mean(sizes, len(sizes) - 1 or 1), kind="stable")
    sizes = sizes[np.ix_(order, order)]
    kept = np.ones(len(sizes), np.bool_)
    for first, second in np.argwhere(np.triu(sizes > cutoff, 1)):
        if kept[first] and kept[second]:
            # caret holds the first column against the mean of all the rows but the second's.
            rows = kept & (np.arange(len(kept)) != second)
            own, rest, others = sizes[first, kept], sizes[rows][:, kept].ravel(), int(rows.sum())
            is_worse = precise_mean(own, others) > precise_mean(rest, others**2)
            kept[first if is_worse else second] = False
    return order[~kept]


@verb("caret", gives_rows=True, unless={"names": True}, replay="sent")
def findCorrelation(
    x: Data | Floats, cutoff: float = 0.9, *, names: bool = False, exact: bool | None = None
) -> list[Any]:
    """The numbers, or `names`, of columns to remove so that no correlation is above `cutoff`.

    `x` is a correlation matrix, such as `frame.corr()`. `exact`, the default below 100 columns,
    weighs the columns anew after each removal.

    >>> from tidyval import caret
    >>> caret.findCorrelation(tv.data("mtcars").corr(), cutoff=0.85, names=True)
    ['cyl', 'disp', 'mpg']
    """
    frame = matrix_as_frame(x, "x")
    matrix = to_matrix(frame.get_columns(), frame.height)
    if not np.isfinite(matrix).all():
        raise DataError("`x` has missing correlations. Remove the constant columns first.")
    if frame.height != frame.width or not np.allclose(matrix, matrix.T):
        raise ArgumentError("`x` must be a symmetric matrix of correlations, such as frame.corr().")
    exact = None if exact is None else check_flag(exact, "exact")
    found: list[int] = correlated(matrix, check_number(cutoff, "cutoff", 0, 1), exact).tolist()
    return [frame.columns[at] for at in found] if check_flag(names, "names") else found


@verb("caret", gives_rows=True, replay="sent")
def findLinearCombos(x: Data | Floats) -> dict[str, list[Any]]:
    """Under "remove", the columns that are linear combinations of earlier ones.

    "linearCombos" lists each of them, followed by the columns that it is made of.

    >>> from tidyval import caret
    >>> caret.findLinearCombos(pl.DataFrame({"a": [1, 2, 4], "b": [1, 0, 1], "sum": [2, 2, 5]}))
    {'linearCombos': [[2, 0, 1]], 'remove': [2]}
    """
    frame = matrix_as_frame(x, "x")
    check_rows(frame, "x")
    kept, dependent, multipliers = linear_dependence(finite_matrix(frame.get_columns()))
    combos = [
        [column, *kept[np.abs(parts) >= _LEAST_MULTIPLIER].tolist()]
        for column, parts in zip(dependent.tolist(), multipliers.T, strict=True)
    ]
    return {"linearCombos": combos, "remove": dependent.tolist()}

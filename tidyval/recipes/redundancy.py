"""Measures of how little a column adds: few values, high correlation, linear dependence."""

import itertools
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.errors import DataError
from tidyval.core.frames import blocks, to_floats
from tidyval.core.series import unnamed
from tidyval.numerics.sparse import SparseColumns

_BLOCK = 256
# Up to this many rows, comparing every two rows at once beats sorting every two columns.
_FEW_ROWS = 200


def value_numbers(column: pl.Series) -> Floats:
    """Any column as numbers that are equal where its values are, with NaN for missing."""
    return to_floats(_as_numbers(column))


def _as_numbers(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_numeric() or dtype in (pl.Boolean, pl.Null):
        return column
    if dtype == pl.Object:
        raise DataError(f"Column {column.name!r} holds Python objects. Convert or remove it.")
    plain = unnamed(column)
    return plain.to_physical() if isinstance(dtype, pl.Enum) else plain.rank("dense")


def alike_at_first(columns: Sequence[pl.Series], rows: int, most: int) -> list[pl.Series]:
    """The columns with at most `most` different values in their first `rows` rows.

    This cheap test clears most columns of a wide or a tall table, without a look at each.
    """
    heads = (
        _as_numbers(column if len(column) <= rows else column.head(rows)) for column in columns
    )
    steps = (np.diff(np.sort(block)) > 0 for _, block in blocks(heads))
    with np.errstate(invalid="ignore", over="ignore"):
        counts = [count for rises in steps for count in (rises.sum(axis=1) + 1).tolist()]
    return [column for column, count in zip(columns, counts, strict=True) if count <= most]


def is_constant(values: Floats) -> bool:
    """Whether there are fewer than two different values, missing ones aside."""
    return not any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (values[:64], values))


class Variety(NamedTuple):
    """`freq_ratio` is the commonest value's count over the next one's, or 0 if there is no next."""

    freq_ratio: float
    percent_unique: float
    zero_var: bool

    def is_near_zero(self, freq_cut: float, unique_cut: float) -> bool:
        return self.zero_var or (self.freq_ratio > freq_cut and self.percent_unique <= unique_cut)


def variety(column: pl.Series, weights: Floats | None = None) -> Variety:
    """How varied a column's values are. Missing values count only as rows."""
    values = value_numbers(column)
    present = ~np.isnan(values)
    if weights is None:
        counts = np.unique(values[present], return_counts=True)[1]
    else:
        counts = np.bincount(np.unique(values[present], return_inverse=True)[1], weights[present])
    return _variety(counts, len(values))


def sparse_varieties(columns: SparseColumns, weights: Floats | None = None) -> list[Variety]:
    """The `variety` of each column."""
    entries, found = columns.entries, []
    every = np.ones(columns.height) if weights is None else weights
    total = every.sum()
    for fill, (start, end) in zip(columns.fills, itertools.pairwise(entries.indptr), strict=True):
        values, own = entries.data[start:end], every[entries.indices[start:end]]
        if len(values) < columns.height:
            values, own = np.append(values, fill), np.append(own, total - own.sum())
        present = ~np.isnan(values)
        counts = np.bincount(np.unique(values[present], return_inverse=True)[1], own[present])
        found.append(_variety(counts, columns.height))
    return found


def are_constant(columns: SparseColumns) -> Bools:
    """`is_constant` of each column."""
    low = np.where(np.diff(columns.entries.indptr) < columns.height, columns.fills, np.nan)
    high = low.copy()
    np.fmin.at(low, columns.owners, columns.entries.data)
    np.fmax.at(high, columns.owners, columns.entries.data)
    return ~(low < high)


def _variety(counts: Floats | Ints, rows: int) -> Variety:
    percent = 100 * len(counts) / rows
    if len(counts) < 2:
        return Variety(0.0, percent, True)
    second, first = np.partition(counts, -2)[-2:]
    return Variety(float(first / second) if second else np.inf, percent, False)


def correlations(x: Floats, method: str = "pearson", pairwise: bool = False) -> Floats:
    """R's `cor`, with NaN where it is undefined. `pairwise` uses the rows that each pair has."""
    size = x.shape[1]
    _check_width(x)
    if len(x) < 2:
        return np.full((size, size), np.nan)
    gaps = np.isnan(x).any(axis=0) if pairwise else np.zeros(size, np.bool_)
    with np.errstate(all="ignore"):
        if method == "pearson" and gaps.any():
            return _pairwise_pearson(x)
        measure = {"pearson": pearson, "spearman": _spearman, "kendall": _kendall}[method]
        matrix = measure(x)
        for first in np.flatnonzero(gaps).tolist():
            _measure_on_shared_rows(matrix, x, first, np.flatnonzero(gaps), measure)
    return matrix


def _check_width(x: Floats) -> None:
    check_cells(x.shape[1], x.shape[1], "The correlation matrix", "Select fewer columns.")


def centred(x: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """A centred copy, and the means. A constant column becomes exactly zero."""
    deviations = x - x[0]
    offsets = deviations.mean(axis=0) if weights is None else weights @ deviations / weights.sum()
    deviations -= offsets
    return deviations, x[0] + offsets


def largest_sizes(x: Floats) -> Floats:
    """Each column's largest absolute value; dividing by it keeps squares within range."""
    sizes: Floats = np.fmax(np.fmax.reduce(x), -np.fmin.reduce(x))
    return np.where(sizes > 0, sizes, 1)


def pearson(x: Floats, weights: Floats | None = None) -> Floats:
    """The correlations of complete columns, whose rows may have weights."""
    _check_width(x)
    with np.errstate(all="ignore"):
        deviations = centred(x, weights)[0]
        deviations /= largest_sizes(deviations)
        if weights is not None:
            deviations *= np.sqrt(weights)[:, None]
        return _cosines(deviations.T @ deviations)


def _cosines(products: Floats) -> Floats:
    lengths = np.sqrt(products.diagonal())
    products /= lengths
    products /= lengths[:, None]
    return np.clip(products, -1, 1, out=products)


def _spearman(x: Floats) -> Floats:
    from scipy.stats import rankdata

    return pearson(rankdata(x, axis=0))


def _kendall(x: Floats) -> Floats:
    from scipy.stats import kendalltau

    if len(x) <= _FEW_ROWS:
        first, second = np.triu_indices(len(x), 1)
        products = np.zeros((x.shape[1], x.shape[1]))
        for start in range(0, len(first), 8 * _BLOCK):
            pairs = slice(start, start + 8 * _BLOCK)
            signs = np.sign(x[first[pairs]] - x[second[pairs]])
            products += signs.T @ signs
        return _cosines(products)
    matrix = np.eye(x.shape[1])
    for i, j in combinations(range(x.shape[1]), 2):
        matrix[i, j] = matrix[j, i] = kendalltau(x[:, i], x[:, j]).statistic
    return matrix


def _measure_on_shared_rows(
    matrix: Floats, x: Floats, first: int, gapped: Ints, measure: Callable[[Floats], Floats]
) -> None:
    """Fill in one column that has gaps, but for its pairs with such columns before it."""
    for second in np.setdiff1d(np.arange(len(matrix)), gapped[gapped < first]):
        pair = x[:, [first, second]]
        pair = pair[~np.isnan(pair).any(axis=1)]
        if len(pair) > 1:
            matrix[first, second] = matrix[second, first] = measure(pair)[0, 1]


def _pairwise_pearson(x: Floats) -> Floats:
    missing = np.isnan(x)
    # Sums of squares keep their digits about a typical value, which outliers do not move.
    middles = [
        np.median(values[:: len(values) // 101 + 1]) if len(values) else 0.0
        for values in (column[~gaps] for column, gaps in zip(x.T, missing.T, strict=True))
    ]
    values = x - middles
    values[missing] = 0
    values /= largest_sizes(values)
    present, squares = (~missing).astype(np.float64), values**2
    matrix = np.empty((x.shape[1], x.shape[1]))
    for start in range(0, len(matrix), _BLOCK):
        rows, rest = slice(start, start + _BLOCK), slice(start, None)
        counts = present[:, rows].T @ present[:, rest]
        left, right = values[:, rows].T @ present[:, rest], present[:, rows].T @ values[:, rest]
        block = values[:, rows].T @ values[:, rest] - left * right / counts
        block /= _spread(squares[:, rows].T @ present[:, rest], left, counts)
        block /= _spread(present[:, rows].T @ squares[:, rest], right, counts)
        matrix[rows, rest], matrix[rest, rows] = block, block.T
    return np.clip(matrix, -1, 1, out=matrix)


def _spread(squares: Floats, sums: Floats, counts: Floats) -> Floats:
    about_mean = squares - sums**2 / counts
    return np.sqrt(np.where(about_mean > 1e-12 * squares, about_mean, np.nan))


def too_correlated(matrix: Floats, cutoff: float) -> Ints:
    """From each pair above the cutoff, the column that is more correlated with all the others.

    The earlier column goes on a tie. The order is R's: first those that are the later of a pair.
    """
    sizes = np.abs(matrix)
    means = sizes.mean(axis=0)
    above = np.tril(sizes > cutoff, -1)
    later_is_worse = means[:, None] > means + 1e-14
    later = np.flatnonzero((above & later_is_worse).any(axis=1))
    above &= ~later_is_worse
    earlier = np.setdiff1d(np.flatnonzero(above.any(axis=0)), later)
    first_pair = above[:, earlier].argmax(axis=0)
    return np.concatenate([later, earlier[np.argsort(first_pair, kind="stable")]])


class Dependence(NamedTuple):
    """Column `dependent[i]` is the sum of the `kept` columns times `multipliers[:, i]`."""

    kept: Ints
    dependent: Ints
    multipliers: Floats


def linear_dependence(x: Floats) -> Dependence:
    """The columns of a finite matrix that are linear combinations of those to their left."""
    from tidyval.numerics.least_squares import LeastSquares

    solution = LeastSquares(x, intercept=False, tolerance=1e-7).solve(np.zeros(len(x)), None)
    dependent = np.setdiff1d(np.arange(x.shape[1]), solution.kept)
    return Dependence(solution.kept, dependent, solution.aliases)

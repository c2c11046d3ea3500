"""One value from a vector. Unlike polars' own, these are missing if any value is, as in R."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_numbers
from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import number_label
from tidyval.core.frames import to_floats
from tidyval.core.intake import is_frame
from tidyval.core.quantiles import quantiles
from tidyval.rbase.values import SHAPES, Named, is_matrix, is_scalar, summary, vector

__all__ = [
    "IQR", "all", "any", "cor", "cov", "first", "last", "max", "mean", "median", "min",
    "n_distinct", "prod", "quantile", "range", "sd", "stopifnot", "sum", "var", "weighted_mean",
]  # fmt: skip


def _if_complete(x: pl.Expr, value: pl.Expr, na_rm: bool) -> pl.Expr:
    return value if na_rm else pl.when(~x.has_nulls()).then(value)


@summary
def mean(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, x.mean(), na_rm)


@summary
def median(x: pl.Expr, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, x.median(), na_rm)


@summary
def sum(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    # Adding a signed zero keeps a count of booleans from wrapping round in a subtraction.
    return _if_complete(x, x.sum() + pl.lit(0, pl.Int64), na_rm)


@summary
def prod(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, x.cast(pl.Float64).product(), na_rm)


def _extreme(x: pl.Expr, greatest: bool) -> pl.Expr:
    """Of strings, in R's order. Of no numbers at all, infinite."""

    def of_strings(values: pl.Series) -> str | None:
        ordered = sort_strings(values.drop_nulls().unique())
        return ordered[-1 if greatest else 0] if ordered else None

    def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        if dtype == pl.String:
            return x.map_batches(of_strings, pl.String, returns_scalar=True)
        if dtype.is_temporal() or isinstance(dtype, pl.Enum):
            return x.max() if greatest else x.min()
        numbers = x.cast(pl.Float64)
        return numbers.max().fill_null(-math.inf) if greatest else numbers.min().fill_null(math.inf)

    return x.pipe_with_dtype(planned)


@summary
def min(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, _extreme(x, greatest=False), na_rm)


@summary
def max(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, _extreme(x, greatest=True), na_rm)


@summary
def sd(x: pl.Expr, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, x.cast(pl.Float64).std(), na_rm)


@summary
def _variance(x: pl.Expr, na_rm: bool) -> pl.Expr:
    return _if_complete(x, x.cast(pl.Float64).var(), na_rm)


def var(x: pl.Expr, *, na_rm: bool = False) -> Any:
    if is_matrix(x) or is_frame(x):
        raise ArgumentError("var() takes a vector. For a covariance matrix, use numpy.cov().")
    return _variance(x, na_rm)


SHAPES[var] = "summary"


@summary
def IQR(x: pl.Expr, na_rm: bool = False) -> pl.Expr:
    return _if_complete(x, x.quantile(0.75, "linear") - x.quantile(0.25, "linear"), na_rm)


@summary
def weighted_mean(x: pl.Expr, w: pl.Expr) -> pl.Expr:
    return _if_complete(x * w, (x * w).sum() / w.sum(), na_rm=False)


@summary
def any(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return x.cast(pl.Boolean).any(ignore_nulls=na_rm)


@summary
def all(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return x.cast(pl.Boolean).all(ignore_nulls=na_rm)


@summary
def n_distinct(x: pl.Expr) -> pl.Expr:
    return x.n_unique().cast(pl.Int64)


@summary
def first(x: pl.Expr) -> pl.Expr:
    return x.first()


@summary
def last(x: pl.Expr) -> pl.Expr:
    return x.last()


def range(x: Any, *, na_rm: bool = False) -> pl.Series:
    return vector([min(x, na_rm=na_rm), max(x, na_rm=na_rm)])


def quantile(x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: bool = False) -> Any:
    values = vector(x)
    if values.has_nulls() and not na_rm:
        raise ArgumentError("`x` has missing values. Drop them with `na_rm=True`.")
    shares = np.array(check_numbers(vector(probs), "probs", 0, 1))
    found = quantiles(np.sort(to_floats(values.drop_nulls())), shares).tolist()
    names = (f"{number_label(float(f'{100 * p:.7g}'))}%" for p in vector(probs))
    return found[0] if is_scalar(probs) else Named(zip(names, found, strict=True))


def cov(x: Any, y: Any) -> float:
    return float(np.cov(vector(x).to_numpy(), vector(y).to_numpy())[0, 1])


def stopifnot(*conditions: Any) -> None:
    for number, condition in enumerate(conditions, 1):
        if all(condition) is not True:
            raise ArgumentError(f"Condition {number} of stopifnot() does not hold.")


def cor(x: Any, y: Any = None) -> Any:
    """Pearson's correlation of two vectors, or the matrix of a frame's or a matrix's columns."""
    tables = [side for side in (x, y) if is_matrix(side) or isinstance(side, pl.DataFrame)]
    if y is None:
        return np.corrcoef(np.asarray(x, dtype=float), rowvar=False)
    if tables:
        raise ArgumentError("cor() takes two vectors, or one frame or matrix.")
    return float(np.corrcoef(vector(x).to_numpy(), vector(y).to_numpy())[0, 1])

"""R's summaries. Given a column in a formula or a step, they see the training rows alone."""

import math
from collections.abc import Callable
from functools import reduce

import polars as pl

from tidyval.core.collation import sort_strings
from tidyval.core.factors import is_ordered
from tidyval.rlang.expressions.registry import r_function
from tidyval.rlang.expressions.vectors import check_number_type


def if_complete(x: pl.Expr, value: pl.Expr, na_rm: bool) -> pl.Expr:
    """Unlike polars' own, R's summaries are missing if any value is."""
    return value if na_rm else pl.when(~x.has_nulls()).then(value)


def _numbers(x: pl.Expr, keeps: Callable[[pl.DataType], bool] = lambda _: False) -> pl.Expr:
    """Doubles with NaN as missing, unless the type is one that the summary `keeps`."""

    def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
        if keeps(dtype):
            return x
        check_number_type(dtype)
        return x.cast(pl.Float64).fill_nan(None)

    return x.pipe_with_dtype(planned)


def _statistic(name: str, statistic: Callable[[pl.Expr], pl.Expr], of_times: bool = False) -> None:
    @r_function(name)
    def run(x: pl.Expr, na_rm: bool = False) -> pl.Expr:
        values = _numbers(x, lambda dtype: of_times and dtype.is_temporal())
        return if_complete(values, statistic(values), na_rm)


def _variance(x: pl.Expr) -> pl.Expr:
    # Shifting first makes the variance of a constant exactly 0.
    return (x - x.max()).var().fill_nan(None)


_statistic("median", pl.Expr.median, of_times=True)
_statistic("sd", lambda x: _variance(x).sqrt())
_statistic("IQR", lambda x: x.quantile(0.75, "linear") - x.quantile(0.25, "linear"))


@r_function("mean")
def _mean(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    values = _numbers(x, lambda dtype: dtype.is_temporal())
    return if_complete(values, values.mean(), na_rm)


@r_function("var")
def _var(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return if_complete(_numbers(x), _variance(_numbers(x)), na_rm)


@r_function("mad")
def _mad(x: pl.Expr, *, constant: float = 1.4826, na_rm: bool = False) -> pl.Expr:
    values = _numbers(x)
    return if_complete(values, constant * (values - values.median()).abs().median(), na_rm)


def _joined(vectors: tuple[pl.Expr, ...]) -> pl.Expr:
    return reduce(pl.Expr.append, vectors)


@r_function("sum")
def _sum(*vectors: pl.Expr, na_rm: bool = False) -> pl.Expr:
    x = _numbers(_joined(vectors), lambda dtype: dtype.is_integer() or dtype == pl.Boolean)
    # Adding a signed zero keeps a count of booleans from wrapping round in a subtraction.
    return if_complete(x, x.sum() + pl.lit(0, pl.Int64), na_rm)


@r_function("prod")
def _prod(*vectors: pl.Expr, na_rm: bool = False) -> pl.Expr:
    x = _numbers(_joined(vectors))
    return if_complete(x, x.product(), na_rm)


def _extreme(name: str, greatest: bool) -> None:
    """Of strings, in R's order. Of no numbers at all, infinite."""

    def of_strings(values: pl.Series) -> str | None:
        ordered = sort_strings(values.drop_nulls().unique())
        return ordered[-1 if greatest else 0] if ordered else None

    @r_function(name)
    def run(*vectors: pl.Expr, na_rm: bool = False) -> pl.Expr:
        def planned(x: pl.Expr, dtype: pl.DataType) -> pl.Expr:
            if dtype == pl.String:
                return if_complete(x, x.map_batches(of_strings, dtype, returns_scalar=True), na_rm)
            if dtype.is_temporal() or is_ordered(dtype):
                return if_complete(x, x.max() if greatest else x.min(), na_rm)
            x = _numbers(x)
            found = x.max().fill_null(-math.inf) if greatest else x.min().fill_null(math.inf)
            return if_complete(x, found, na_rm)

        return _joined(vectors).pipe_with_dtype(planned)


_extreme("min", greatest=False)
_extreme("max", greatest=True)


@r_function("any")
def _any(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return x.cast(pl.Boolean).any(ignore_nulls=na_rm)


@r_function("all")
def _all(x: pl.Expr, *, na_rm: bool = False) -> pl.Expr:
    return x.cast(pl.Boolean).all(ignore_nulls=na_rm)

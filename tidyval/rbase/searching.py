"""Finding, ranking and binning the values of a vector, and more functions of each value."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.random.stream import current_stream
from tidyval.rbase.lifting import elementwise, shared, window
from tidyval.rbase.values import concatenate, is_matrix, simplest, vector
from tidyval.rbase.vectors import c, head, length, rep, tail

__all__ = [
    "append", "atan", "cummean", "cumprod", "dense_rank", "duplicated", "expm1", "extendrange",
    "findInterval", "is_finite", "is_infinite", "jitter", "match", "na_if", "near", "ntile",
    "percent_rank", "rank", "rep_int", "rep_len", "signif", "tan", "trunc", "xor",
]  # fmt: skip

trunc, tan, atan, expm1, xor = map(shared, ["trunc", "tan", "atan", "expm1", "xor"])
is_finite, is_infinite, na_if = map(shared, ["is.finite", "is.infinite", "na_if"])


def match(x: Any, table: Any, nomatch: Any = None) -> Any:
    """The position of each value's first match in `table`, or else `nomatch`."""
    values = vector(x)
    both = concatenate([values, vector(table)]).to_list()
    places = {value: at for at, value in reversed(list(enumerate(both[len(values) :], 1)))}
    found = pl.Series([places.get(value) for value in both[: len(values)]], dtype=pl.Int64)
    return simplest(
        found if nomatch is None or math.isnan(nomatch) else found.fill_null(int(nomatch))
    )


def duplicated(x: Any, *, fromLast: bool = False) -> pl.Series:
    """Whether each value, or each row of a frame or a matrix, repeats an earlier or a later one."""
    x = pl.DataFrame(np.asarray(x).tolist(), orient="row") if is_matrix(x) else x
    values = x.to_struct() if isinstance(x, pl.DataFrame) else vector(x)
    return ~(values.is_last_distinct() if fromLast else values.is_first_distinct())


def append(x: Any, values: Any, after: int | None = None) -> Any:
    """`x` with more values at its end, or `after` a position."""
    if after is None:
        return c(x, values)
    return c(head(x, after), values, tail(x, length(x) - after))


def rep_int(x: Any, times: Any) -> pl.Series:
    """`rep` with `times` alone."""
    return rep(x, times)


def rep_len(x: Any, length_out: int) -> pl.Series:
    """The values, recycled to a length."""
    return rep(x, length_out=length_out)


def extendrange(x: Any, *, f: float = 0.05) -> pl.Series:
    """The range, made longer at each end by the share `f`."""
    values = vector(x).drop_nulls().to_numpy()
    return vector([values.min() - f * np.ptp(values), values.max() + f * np.ptp(values)])


def jitter(x: Any, factor: float = 1, amount: float | None = None) -> pl.Series:
    """The values with noise from R's stream: up to a fifth of the least gap, or up to `amount`."""
    values = vector(x).cast(pl.Float64)
    known = values.filter(values.is_finite()).to_numpy()
    spread = np.ptp(known) or abs(known[0]) or 1
    if amount is None:
        distinct = np.unique(known.round(3 - int(np.floor(np.log10(spread)))))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (distinct[0] or spread) / 10
        amount = factor / 5 * abs(gap)
    amount = amount or factor * spread / 50
    return values + pl.Series(amount * (2 * current_stream().uniforms(len(values)) - 1))


@window
def rank(x: pl.Expr, *, ties_method: str = "average") -> pl.Expr:
    """Ranks from 1. Missing values come last."""
    method: Any = check_choice(ties_method, "ties_method", ("average", "min", "max", "first"))
    ranks = x.rank("ordinal" if method == "first" else method).cast(pl.Float64)
    return ranks.fill_null(x.count() + x.is_null().cum_sum())


@window
def dense_rank(x: pl.Expr) -> pl.Expr:
    """Ranks with no gaps after ties."""
    return x.rank("dense").cast(pl.Int64)


@window
def percent_rank(x: pl.Expr) -> pl.Expr:
    """The share of the other values that are smaller."""
    return (x.rank("min").cast(pl.Float64) - 1) / (x.count().cast(pl.Float64) - 1)


@window
def ntile(x: pl.Expr, n: int) -> pl.Expr:
    """Which of `n` groups of nearly equal size each value falls in. The larger ones come first."""
    place, count = x.rank("ordinal").cast(pl.Int64) - 1, x.count().cast(pl.Int64)
    size, larger = count // check_whole(n, "n", 1), count % int(n)
    in_larger = pl.when(place < larger * (size + 1)).then(place // (size + 1))
    return in_larger.otherwise((place - larger) // size.clip(1)) + 1


@window
def cumprod(x: pl.Expr) -> pl.Expr:
    """Running products, missing from the first missing value on."""
    return pl.when(x.is_null().cum_sum() == 0).then(x.cast(pl.Float64).cum_prod())


@window
def cummean(x: pl.Expr) -> pl.Expr:
    """Running means, missing from the first missing value on."""
    return pl.when(x.is_null().cum_sum() == 0).then(x.cast(pl.Float64).cum_sum() / x.cum_count())


@elementwise
def signif(x: pl.Expr, digits: int = 6) -> pl.Expr:
    """Rounded to significant figures."""
    return x.cast(pl.Float64).round_sig_figs(max(int(digits), 1))


@elementwise
def near(x: pl.Expr, y: pl.Expr, tol: float = 2**-26) -> pl.Expr:
    """Whether two numbers differ by less than `tol`."""
    return (x - y).abs() < tol


@elementwise
def findInterval(x: pl.Expr, vec: Any) -> pl.Expr:
    """How many of the sorted numbers in `vec` are at most each value."""
    return pl.sum_horizontal([(x >= end).cast(pl.Int64) for end in vector(vec)], ignore_nulls=False)

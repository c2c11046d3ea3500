"""Finding, ranking and binning the values of a vector, and more functions of each value."""

from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.random.stream import current_stream
from tidyval.rbase.lifting import elementwise, shared, window
from tidyval.rbase.values import concatenate, simplest, vector
from tidyval.rbase.vectors import c, head, length, rep, tail

__all__ = [
    "append", "atan", "choose", "cummean", "cumprod", "dbinom", "dense_rank", "dpois", "dt",
    "duplicated", "expm1", "extendrange", "findInterval", "is_finite", "is_infinite", "jitter",
    "match", "na_if", "near", "ntile", "pbinom", "pchisq", "percent_rank", "pf", "ppois", "pt",
    "qchisq", "qf", "qt", "rank", "rep_int", "rep_len", "signif", "tan", "trunc", "xor",
]  # fmt: skip

trunc, tan, atan, expm1, xor = map(shared, ["trunc", "tan", "atan", "expm1", "xor"])
is_finite, is_infinite, na_if = map(shared, ["is.finite", "is.infinite", "na_if"])


def match(x: Any, table: Any) -> Any:
    """The position of each value's first match in `table`, or missing."""
    values = vector(x)
    both = concatenate([values, vector(table)]).to_list()
    places = {value: at for at, value in reversed(list(enumerate(both[len(values) :], 1)))}
    return simplest(pl.Series([places.get(value) for value in both[: len(values)]], dtype=pl.Int64))


def duplicated(x: Any) -> pl.Series:
    """Whether each value, or each row of a frame, repeats an earlier one."""
    return ~(x.to_struct() if isinstance(x, pl.DataFrame) else vector(x)).is_first_distinct()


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


def _by_scipy(name: str, *operands: pl.Expr) -> pl.Expr:
    """A special function, or with a dot in its `name` a distribution's method."""
    function = attrgetter(name)(import_module("scipy.stats" if "." in name else "scipy.special"))

    def run(columns: Any) -> pl.Series:
        values = function(*(c.cast(pl.Float64).to_numpy() for c in columns))
        return pl.Series(values, nan_to_null=True)

    return pl.map_batches(operands, run, pl.Float64, is_elementwise=True)


@elementwise
def choose(n: pl.Expr, k: pl.Expr) -> pl.Expr:
    """Binomial coefficients."""
    return _by_scipy("binom", n, k)


@elementwise
def pt(q: pl.Expr, df: pl.Expr, *, lower_tail: bool = True) -> pl.Expr:
    """The distribution function of Student's t."""
    return _by_scipy("stdtr", df, q if lower_tail else -q)


@elementwise
def qt(p: pl.Expr, df: pl.Expr, *, lower_tail: bool = True) -> pl.Expr:
    """The quantiles of Student's t."""
    return _by_scipy("stdtrit", df, p) * (1 if lower_tail else -1)


@elementwise
def pchisq(q: pl.Expr, df: pl.Expr, *, lower_tail: bool = True) -> pl.Expr:
    """The distribution function of chi-squared."""
    return _by_scipy("chdtr" if lower_tail else "chdtrc", df, q.clip(0))


@elementwise
def qchisq(p: pl.Expr, df: pl.Expr, *, lower_tail: bool = True) -> pl.Expr:
    """The quantiles of chi-squared."""
    return _by_scipy("chdtri", df, 1 - p if lower_tail else p)


@elementwise
def pf(q: pl.Expr, df1: pl.Expr, df2: pl.Expr, *, lower_tail: bool = True) -> pl.Expr:
    """The distribution function of F."""
    return _by_scipy("fdtr" if lower_tail else "fdtrc", df1, df2, q.clip(0))


@elementwise
def qf(p: pl.Expr, df1: pl.Expr, df2: pl.Expr) -> pl.Expr:
    """The quantiles of F."""
    return _by_scipy("fdtri", df1, df2, p)


@elementwise
def dt(x: pl.Expr, df: pl.Expr) -> pl.Expr:
    """The density of Student's t."""
    return _by_scipy("t.pdf", x, df)


@elementwise
def dbinom(x: pl.Expr, size: pl.Expr, prob: pl.Expr) -> pl.Expr:
    """The chance of `x` successes."""
    return _by_scipy("binom.pmf", x, size, prob)


@elementwise
def pbinom(q: pl.Expr, size: pl.Expr, prob: pl.Expr) -> pl.Expr:
    """The chance of at most `q` successes."""
    return _by_scipy("binom.cdf", q, size, prob)


@elementwise
def dpois(x: pl.Expr, lambda_: pl.Expr) -> pl.Expr:
    """The chance of `x` events."""
    return _by_scipy("poisson.pmf", x, lambda_)


@elementwise
def ppois(q: pl.Expr, lambda_: pl.Expr) -> pl.Expr:
    """The chance of at most `q` events."""
    return _by_scipy("poisson.cdf", q, lambda_)


@elementwise
def findInterval(x: pl.Expr, vec: Any) -> pl.Expr:
    """How many of the sorted numbers in `vec` are at most each value."""
    return pl.sum_horizontal([(x >= end).cast(pl.Int64) for end in vector(vec)], ignore_nulls=False)

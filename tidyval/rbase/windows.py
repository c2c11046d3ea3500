"""dplyr's functions of a whole column, beyond those of base R."""

import polars as pl

from tidyval.rbase.lifting import window

__all__ = [
    "consecutive_id", "cumall", "cumany", "cume_dist", "descending", "ordinal_rank",
]  # fmt: skip


@window
def cume_dist(x: pl.Expr) -> pl.Expr:
    """The share of the values that are no larger."""
    return x.rank("max").cast(pl.Float64) / x.count()


@window
def cumany(x: pl.Expr) -> pl.Expr:
    """Whether any value so far is true. After a missing one that is unknown, until one is."""
    is_unknown = x.is_null().cum_sum() > 0
    return pl.when(x.fill_null(False).cum_sum() > 0).then(True).when(~is_unknown).then(False)


@window
def cumall(x: pl.Expr) -> pl.Expr:
    """Whether all the values so far are true."""
    return pl.Expr.not_(cumany(~x))


@window
def consecutive_id(x: pl.Expr) -> pl.Expr:
    """A number that rises by one wherever the value changes."""
    return x.rle_id().cast(pl.Int64) + 1


@window
def descending(x: pl.Expr) -> pl.Expr:
    """dplyr's `desc`: numbers that sort in the opposite order."""
    return x.pipe_with_dtype(
        lambda x, dtype: -x if dtype.is_numeric() else -x.rank("min").cast(pl.Int64)
    )


@window
def ordinal_rank(x: pl.Expr) -> pl.Expr:
    """dplyr's `row_number(x)`: ranks from 1, with ties in their order."""
    return x.rank("ordinal").cast(pl.Int64)

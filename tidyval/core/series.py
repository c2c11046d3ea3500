"""A guard for polars series whose name looks like a pattern."""

import polars as pl


def unnamed(column: pl.Series) -> pl.Series:
    """The values without their name, safe to compute on.

    Most Series methods run through `pl.col(name)`, so they fail on a column named `^a$`.
    """
    return column.alias("")

"""`Surv`, which makes a censored outcome of two columns, and `strata` in its formulas."""

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, factor_dtype
from tidyval.core.intake import Vector, as_column
from tidyval.outcomes.censored import censored_column
from tidyval.rlang.expressions.registry import r_function
from tidyval.verbs.decorator import verb


@r_function("Surv")
def _surv(time: pl.Series, event: pl.Series | None = None) -> pl.Series:
    return censored_column("", time, event)


@r_function("strata")
def _strata(*columns: pl.Series) -> pl.Series:
    """A factor of the combinations that occur."""
    if not columns:
        raise ArgumentError("strata() needs a column, as in strata(sex).")
    factors = pl.DataFrame({str(at): as_factor(column) for at, column in enumerate(columns)})
    label = pl.concat_str(pl.all().cast(pl.String), separator=", ")
    levels = factors.drop_nulls().unique().sort(pl.all()).select(label).to_series()
    dtype = factor_dtype(levels.unique(maintain_order=True).to_list())
    return factors.select(label.cast(dtype)).to_series().alias("")


@verb("survival")
def Surv(time: Vector, event: Vector | None = None) -> pl.Series:
    """Right-censored times, as a struct of `time` and `status`. Formulas know it too.

    `event` says whether the event came at that `time`: True, or 1 among 0 and 1, or 2 among 1
    and 2. Without it, every row had its event.

    >>> tv.Surv([5, 8], [True, False]).to_list()
    [{'time': 5.0, 'status': 1.0}, {'time': 8.0, 'status': 0.0}]
    """
    events = None if event is None else as_column(event, "event")
    return censored_column("surv", as_column(time, "time"), events)

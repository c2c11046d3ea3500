"""`Surv`, which makes a censored outcome of two columns."""

import polars as pl

from tidyval.core.intake import Vector, as_column
from tidyval.outcomes.censored import censored_column
from tidyval.rlang.expressions.registry import r_function
from tidyval.verbs.decorator import verb


@r_function("Surv")
def _surv(time: pl.Series, event: pl.Series | None = None) -> pl.Series:
    return censored_column("", time, event)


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

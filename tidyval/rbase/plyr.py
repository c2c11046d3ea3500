"""plyr and reshape2, which came before dplyr and tidyr."""

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

from tidyval.core.factors import as_labels
from tidyval.rbase.forcats import recode
from tidyval.rbase.frames import as_tibble, bind_rows, side_by_side
from tidyval.rbase.pivots import pivot_wider
from tidyval.rbase.tidying import as_tibble_row
from tidyval.rbase.values import elements, vector
from tidyval.rbase.verbs import collated, group_rows

__all__ = [
    "dcast", "ddply", "mapvalues", "revalue",
]  # fmt: skip


def _as_rows(value: Any) -> pl.DataFrame:
    if isinstance(value, pl.DataFrame) or type(value) is dict:
        return as_tibble(value)
    numbered = {f"V{at}": item for at, item in enumerate(elements(value), 1)}
    return as_tibble_row(value if isinstance(value, Mapping) else numbered)


def ddply(data: pl.DataFrame, variables: Any, fun: Callable[[Any], Any]) -> pl.DataFrame:
    """What a function makes of each group's rows, after that group's keys."""
    parts, keys = [], elements(variables)
    for rows in group_rows(collated(data, keys), keys):
        made = _as_rows(fun(data[rows]))
        parts.append(side_by_side([*(data[k][rows[:1]] for k in keys if k not in made), *made]))
    return bind_rows(parts)


def dcast(
    data: pl.DataFrame,
    rows: Any,
    columns: Any,
    fun_aggregate: Callable[[Any], Any] | None = None,
    *,
    value_var: str | None = None,
    fill: Any = None,
) -> pl.DataFrame:
    """reshape2's wide form, for the formula `rows ~ columns`."""
    ids, keys = elements(rows), elements(columns)
    name = value_var or ("value" if "value" in data else data.columns[-1])
    if fun_aggregate is None and data.select(*ids, *keys).is_duplicated().any():
        fun_aggregate = len
    if fill is None and fun_aggregate is not None:
        (fill,) = vector(fun_aggregate(data[name].clear()))
    by_name = data[[row for group in group_rows(collated(data, keys), keys) for row in group]]
    options = {"values_from": name, "values_fill": fill, "values_fn": fun_aggregate}
    wide = pivot_wider(by_name, id_cols=ids, names_from=keys, **options)
    return wide.sort([pl.lit(key) for key in collated(wide, ids)], nulls_last=True)


def mapvalues(x: Any, from_: Any, to: Any) -> pl.Series:
    """Replace some values, or a factor's levels, by others."""
    values = vector(x)
    if values.dtype.is_numeric() and vector(to).dtype.is_numeric():
        return values.cast(pl.Float64).replace(vector(from_), vector(to))
    pairs = dict(zip(as_labels(vector(from_)), as_labels(vector(to)), strict=True))
    return recode(values if isinstance(values.dtype, pl.Enum) else as_labels(values), **pairs)


def revalue(x: Any, replace: Any) -> pl.Series:
    """`mapvalues`, with the old values as the names of the new."""
    return mapvalues(x, list(replace), replace)

"""fastDummies' columns of zeros and ones."""

from typing import Any

import polars as pl

from tidyval.core.factors import as_factor, as_labels, is_nominal, levels_of
from tidyval.rbase.values import elements

__all__ = ["dummy_cols", "dummy_columns"]


def dummy_cols(
    data: pl.DataFrame,
    select_columns: Any = None,
    remove_first_dummy: bool = False,
    *,
    ignore_na: bool = False,
    remove_selected_columns: bool = False,
) -> pl.DataFrame:
    """The frame with a column for each value of these columns, or of all that hold labels."""
    nominal = [values.name for values in data if is_nominal(values.dtype)]
    names = nominal if select_columns is None else elements(select_columns)
    made = []
    for name in names:
        labels, levels = as_labels(data[name]), levels_of(as_factor(data[name]).dtype)
        flags = {level: labels == level for level in levels[int(remove_first_dummy) :]}
        flags |= {"NA": labels.is_null()} if labels.has_nulls() and not ignore_na else {}
        made += [flag.cast(pl.Int64).alias(f"{name}_{level}") for level, flag in flags.items()]
    return (data.drop(names) if remove_selected_columns else data).hstack(made)


dummy_columns = dummy_cols

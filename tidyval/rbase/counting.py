"""Tables of counts."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, codes, factor_dtype, levels_of
from tidyval.rbase.values import (
    Named,
    elements,
    vector,
)

__all__ = ["prop_table", "table"]


def _with_missing_level(factor: pl.Series, always: bool) -> pl.Series:
    if not (always or factor.has_nulls()):
        return factor
    return as_labels(factor).fill_null("NA").cast(factor_dtype([*levels_of(factor.dtype), "NA"]))


def table(*factors: Any, useNA: str = "no", dnn: Any = None, **named: Any) -> Any:
    """Counts by level: a `Named` for one factor, and a labelled pandas frame for two.

    A frame gives its columns as the factors, and `dnn` names them.
    """
    if len(factors) == 1 and isinstance(factors[0], pl.DataFrame):
        named, factors = next(iter(factors)).to_dict() | named, ()
    if dnn is not None:
        factors, named = (), dict(zip(elements(dnn), (*factors, *named.values()), strict=True))
    columns = [as_factor(vector(values)) for values in (*factors, *named.values())]
    if check_choice(useNA, "useNA", ("no", "ifany", "always")) != "no":
        columns = [_with_missing_level(factor, useNA == "always") for factor in columns]
    if len(columns) not in (1, 2):
        raise ArgumentError("table() takes one or two vectors. For more, count a frame's rows.")
    levels = [levels_of(values.dtype) for values in columns]
    cells = np.array([codes(values) for values in columns])
    counts = np.zeros([len(found) for found in levels], dtype=np.int64)
    np.add.at(counts, tuple(cells[:, (cells >= 0).all(axis=0)]), 1)
    if len(columns) == 1:
        return Named(zip(levels[0], counts.tolist(), strict=True))
    import pandas as pd

    from tidyval.rbase.tables import CrossTable

    titles = [None] * len(factors) + list(named)
    rows, across = (
        pd.Index(found, name=title) for found, title in zip(levels, titles, strict=True)
    )
    return CrossTable(counts, index=rows, columns=across)


def prop_table(x: Any, margin: int | None = None) -> Any:
    """Counts as shares of the total, or of each row's (1) or column's (2)."""
    if margin is None:
        return x / vector(x).sum()
    return x / np.asarray(x).sum(axis=2 - check_whole(margin, "margin", 1, 2), keepdims=True)

"""Example data, by R's names."""

import polars as pl

from tidyval.core.errors import ArgumentError, alternatives
from tidyval.core.verbs import verb
from tidyval.datasets.catalogue import FOLDER, SHIPPED


@verb
def data(name: str) -> pl.DataFrame:
    """Load an example data set, with R's columns, row order and factor levels.

    >>> tv.data("penguins").shape
    (344, 8)
    """
    if name not in SHIPPED:
        raise ArgumentError(f"There is no data set {name!r}. {alternatives(name, SHIPPED)}")
    return pl.read_parquet(FOLDER / f"{name}.parquet", glob=False)

"""Training and held-out rows for the tests of the tree engines."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

import tidyval as tv
from tidyval.random.stream import Stream


class Problem(NamedTuple):
    train: pl.DataFrame
    test: pl.DataFrame
    outcome: str
    mode: str

    @property
    def formula(self):
        return f"{self.outcome} ~ ."

    @property
    def type(self):
        return "numeric" if self.mode == "regression" else "prob"

    @property
    def frames(self):
        return {"train": self.train, "test": self.test}


@cache
def problem(name, outcome, missing=0.0, complete=False, rows=300, held_out=30):
    """A fixed sample of a data set, with a share of the predictors' values blanked."""
    data = tv.data(name).filter(pl.col(outcome).is_not_null())
    data = data.drop_nulls() if complete else data
    stream = Stream.seeded(1)
    data = data[stream.indices(len(data))[: rows + held_out]]
    data = data.with_columns(
        data[column].scatter(np.flatnonzero(stream.uniforms(len(data)) < missing), None)
        for column in data.columns
        if column != outcome
    )
    mode = "regression" if data[outcome].dtype.is_numeric() else "classification"
    return Problem(data[held_out:], data[:held_out], outcome, mode)

"""No outcome, as in clustering."""

from typing import Self

import numpy as np
import polars as pl

from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions


class NoOutcome(Outcome):
    """Rows with nothing observed. Models predict the number of each row's `cluster`."""

    mode = "partition"
    holds = "nothing"
    requirement = "left out, but it is {name!r}. Write a formula with no left side, such as ~ x."
    types = ("cluster",)

    @staticmethod
    def stand_in(rows: int) -> pl.Series:
        """The column that stands where an outcome would."""
        return pl.Series("", dtype=pl.Struct({})).extend_constant(None, rows)

    @staticmethod
    def takes(dtype: pl.DataType) -> bool:
        return isinstance(dtype, pl.Struct) and not dtype.fields

    @classmethod
    def read(cls, column: pl.Series) -> Self:
        return cls("", np.zeros(len(column)))

    def to_column(self) -> pl.Series:
        return self.stand_in(len(self.values))

    def no_predictions(self, candidates: int) -> Predictions:
        return Predictions(cluster=np.empty((candidates, 0), np.int64))

    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        numbers = made[type].ravel()
        labels = [None if number < 0 else f"Cluster_{number + 1}" for number in numbers.tolist()]
        return [pl.Series(".pred_cluster", labels, pl.String)]

"""No outcome, as in clustering."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions


def cluster_labels(name: str, numbers: Ints, count: int, prefix: str = "Cluster_") -> pl.Series:
    """Zero-based numbers among `count` clusters, as a factor."""
    return from_codes(name, numbers, [f"{prefix}{number + 1}" for number in range(count)])


class NoOutcome(Outcome):
    """Rows with nothing observed. Models predict each row's `cluster`, and `among` how many."""

    mode = "partition"
    holds = "nothing"
    requirement = "left out, but it is {name!r}. Write a formula with no left side, such as ~ x."
    types = ("cluster",)
    scored_by: ClassVar = {"cluster": "cluster"}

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
        count = made.get("among", numbers + 1).max(initial=0)
        return [cluster_labels(".pred_cluster", numbers, count)]

    def averaged(self, made: Predictions, mean: Callable[[Floats], Floats]) -> Predictions:
        raise ArgumentError(
            "Each resample numbers its clusters anew, so they cannot be averaged. "
            "Use collect_predictions() without `summarize`."
        )

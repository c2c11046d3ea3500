"""An outcome of times to an event, which some rows had not had yet when they were last seen."""

from typing import Self

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools
from tidyval.core.errors import DataError
from tidyval.core.frames import from_floats, from_matrix, to_matrix
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions

_FIELDS = ["time", "status"]


class CensoredOutcome(Outcome):
    """A row of two for each row: the time, and 1 if the event came then. Models predict `time`."""

    mode = "censored regression"
    holds = "censored times"
    requirement = "a struct of `time` and `status`, but {name!r} has type {dtype}. Use pl.struct()."
    types = ("time",)

    @staticmethod
    def takes(dtype: pl.DataType) -> bool:
        return isinstance(dtype, pl.Struct) and [each.name for each in dtype.fields] == _FIELDS

    @classmethod
    def read(cls, column: pl.Series) -> Self:
        return cls(column.name, to_matrix(column.struct.unnest().get_columns(), len(column)))

    def to_column(self) -> pl.Series:
        return pl.DataFrame(from_matrix(_FIELDS, self.values)).to_struct(self.name)

    @property
    def missing(self) -> Bools:
        return np.asarray(np.isnan(self.values).any(axis=1))

    def check_learnable(self) -> None:
        times, statuses = self.values[~self.missing].T
        if np.isinf(times).any() or not np.isin(statuses, (0, 1)).all():
            raise DataError(f"{self.name!r} needs finite times, and a status of 0 or 1.")

    def no_predictions(self, candidates: int) -> Predictions:
        return Predictions(time=np.empty((candidates, 0)))

    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        return [from_floats(".pred_time", made[type].ravel())]

"""An outcome of numbers."""

from typing import ClassVar, Self

import numpy as np
import polars as pl

from tidyval.core.arrays import LARGEST_TO_SQUARE
from tidyval.core.errors import DataError
from tidyval.core.frames import from_floats, to_floats
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions


class NumericOutcome(Outcome):
    """Doubles, with NaN for missing. Models predict `numeric`."""

    mode = "regression"
    holds = "numbers"
    requirement = (
        "numeric, but {name!r} has type {dtype}. Use a model for classification, or convert it."
    )
    types = ("numeric", "conf_int", "pred_int", "raw")
    scored_by: ClassVar = {"numeric": "numeric"}
    usual_metrics = ("rmse", "rsq")

    @staticmethod
    def takes(dtype: pl.DataType) -> bool:
        return dtype.is_numeric()

    @classmethod
    def read(cls, column: pl.Series) -> Self:
        return cls(column.name, to_floats(column))

    def to_column(self) -> pl.Series:
        return from_floats(self.name, self.values)

    @property
    def scale(self) -> tuple[float, ...]:
        known = self.values[np.isfinite(self.values)]
        return np.abs(known).sum(), known.min(initial=np.inf), known.max(initial=-np.inf)

    def check_learnable(self) -> None:
        if not (np.abs(self.values) > LARGEST_TO_SQUARE).any():
            return
        if np.isinf(self.values).any():
            raise DataError(f"The outcome {self.name!r} has infinite values. Remove those rows.")
        raise DataError(f"The values of {self.name!r} are too large to square. Rescale them.")

    def no_predictions(self, candidates: int) -> Predictions:
        return Predictions(numeric=np.empty((candidates, 0)))

    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        return [from_floats(".pred", made[type].ravel())]

    def augmenting(self, made: Predictions, truth: pl.Series | None) -> list[pl.Series]:
        columns = self.columns(made, "numeric")
        if truth is not None:
            columns.append(from_floats(".resid", to_floats(truth) - made["numeric"][0]))
        return columns

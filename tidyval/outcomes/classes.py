"""An outcome of classes."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE, Bools, Floats, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import DataError, listing, warn
from tidyval.core.factors import (
    as_classes,
    codes,
    factor_dtype,
    from_codes,
    is_nominal,
    is_ordered,
    levels_of,
    with_levels,
)
from tidyval.core.frames import check_not_numbers_as_text, from_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions


@frozen
class ClassOutcome(Outcome):
    """The numbers of `levels`, with -1 for missing. Models predict `classes` and `probabilities`.

    An engine sees only the levels that have training rows. In a target, `seen` numbers those.
    """

    levels: tuple[str, ...] = ()
    ordered: bool = False
    is_boolean: bool = False
    seen: tuple[int, ...] = ()

    mode = "classification"
    holds = "classes"
    requirement = (
        "a factor, but {name!r} is numeric. Convert it with tv.factor(), or use a model for "
        "regression."
    )
    types = ("class", "prob", "conf_int", "raw")
    scored_by: ClassVar = {"class": "classes", "prob": "probabilities"}
    usual_metrics = ("roc_auc", "accuracy", "brier_class")

    @staticmethod
    def takes(dtype: pl.DataType) -> bool:
        return is_nominal(dtype) or dtype == pl.Boolean

    @classmethod
    def read(cls, column: pl.Series) -> Self:
        factor, dtype = column, column.dtype
        is_boolean = dtype == pl.Boolean
        if not isinstance(dtype, pl.Enum):
            check_not_numbers_as_text(column)
            factor = as_classes(column)
            dtype = factor.dtype
        return cls(column.name, codes(factor), levels_of(dtype), is_ordered(dtype), is_boolean)

    def read_alike(self, column: pl.Series) -> Self:
        return replace(self, name=column.name, values=codes(with_levels(column, self.dtype)))

    def to_column(self) -> pl.Series:
        factor = from_codes("", self.values, self.levels, self.ordered)
        return (factor == "TRUE" if self.is_boolean else factor).alias(self.name)

    @property
    def dtype(self) -> pl.Enum:
        return factor_dtype(self.levels, self.ordered)

    @property
    def event(self) -> int:
        return int(self.is_boolean)

    @property
    def missing(self) -> Bools:
        return self.values < 0

    def for_fitting(self, keep: Bools, weights: Floats | None) -> tuple[Self, Self]:
        levels, shares = self.levels, None if weights is None else weights[keep]
        counts = np.bincount(self.values[keep], shares, len(levels))
        seen = tuple(np.flatnonzero(counts).tolist())
        if len(seen) == 1:
            raise DataError(
                f"The outcome {self.name!r} has only one class, {levels[seen[0]]!r}, in the "
                "training rows. Use data with both classes, and split them with "
                f"strata={self.name!r}."
            )
        remedy = "Pool the outcome's levels, and check that it is not an identifier."
        check_cells(len(keep), len(seen), "The class probabilities", remedy)
        target = replace(self.without_rows(), seen=seen)
        if len(seen) == len(levels):
            return target, self
        absent = [level for level, count in zip(levels, counts, strict=True) if not count]
        note_correction("outcome level with no rows")
        warn(
            f"The outcome {self.name!r} has no training rows of {listing(absent)}: never predicted."
        )
        renumbered = np.full(len(levels) + 1, MISSING_CODE)
        renumbered[list(seen)] = range(len(seen))
        kept = tuple(levels[at] for at in seen)
        return target, replace(self, values=renumbered[self.values], levels=kept)

    def no_predictions(self, candidates: int) -> Predictions:
        return Predictions(
            classes=np.empty((candidates, 0), np.int64),
            probabilities=np.empty((candidates, 0, len(self.seen))),
        )

    def completed(self, made: Predictions) -> Predictions:
        if len(self.seen) == len(self.levels):
            return made
        classes, chances = made.get("classes"), made.get("probabilities")
        return Predictions(
            classes=None if classes is None else np.array([*self.seen, MISSING_CODE])[classes],
            probabilities=None if chances is None else self._for_all_levels(chances),
        )

    def _for_all_levels(self, probabilities: Floats) -> Floats:
        full = np.zeros((*probabilities.shape[:-1], len(self.levels)))
        full[..., list(self.seen)] = probabilities
        return full

    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        values = made[self.scored_by[type]]
        if type == "class":
            return [from_codes(".pred_class", values.ravel(), self.levels, self.ordered)]
        if "class" in self.levels:
            raise DataError(
                f"The probabilities of the level 'class' of {self.name!r} would be named "
                "'.pred_class', which is for the predicted class. Give that level another label."
            )
        pairs = enumerate(self.levels)
        return [from_floats(f".pred_{level}", values[..., at].ravel()) for at, level in pairs]

    def augmenting(self, made: Predictions, truth: pl.Series | None) -> list[pl.Series]:
        types = ("class", "prob") if "probabilities" in made else ("class",)
        return [column for type in types for column in self.columns(made, type)]

    def raw_columns(self, values: Floats) -> list[pl.Series]:
        if values.ndim == 1:
            return super().raw_columns(values)
        pairs = zip(self.seen, values.T, strict=True)
        return [from_floats(f".pred_{self.levels[at]}", column) for at, column in pairs]

    def interval_columns(self, lower: Floats, upper: Floats) -> dict[str, Floats]:
        """From the bounds of the second class's probability."""
        sides = {
            "lower": self._for_all_levels(np.column_stack([1 - upper, lower])),
            "upper": self._for_all_levels(np.column_stack([1 - lower, upper])),
        }
        return {
            f".pred_{side}_{level}": bounds[:, at]
            for at, level in enumerate(self.levels)
            for side, bounds in sides.items()
        }

    def averaged(self, made: Predictions, mean: Callable[[Floats], Floats]) -> Predictions:
        """The class is the most probable, or with no probabilities the commonest."""
        if "probabilities" in made:
            columns = list(made["probabilities"][0].T)
        else:
            given = made["classes"][0]
            columns = [np.where(given < 0, np.nan, given == at) for at in range(len(self.levels))]
        shares = np.column_stack([mean(column) for column in columns])
        classes = np.where(np.isnan(shares[:, 0]), MISSING_CODE, shares.argmax(axis=1))
        return Predictions(classes=classes[None], probabilities=shares[None])

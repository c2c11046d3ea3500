"""What every kind of outcome provides. A new kind is one subclass, in a module of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Array, Predictions

KINDS: dict[str, type["Outcome"]] = {}
"""The kind of outcome that the models of each mode learn from."""


@frozen
class Outcome(ABC):
    """The observed `values` of the rows. A fitted model keeps one with no rows, as its target."""

    name: str
    values: Array

    mode: ClassVar[str]
    holds: ClassVar[str]
    """What its values are, for messages."""
    requirement: ClassVar[str]
    """What a column must be, and how to make it so. `{name}` and `{dtype}` are the column's."""
    types: ClassVar[tuple[str, ...]]
    """The types of `predict`, of which the first is the default."""
    scored_by: ClassVar[Mapping[str, str]] = {}
    """For each kind of metric that applies, the prediction that it scores."""
    usual_metrics: ClassVar[tuple[str, ...]] = ()
    options: ClassVar[tuple[str, ...]] = ()
    """The further arguments of `predict`, which `asking` takes."""

    def __init_subclass__(cls) -> None:
        KINDS[cls.mode] = cls

    @staticmethod
    @abstractmethod
    def takes(dtype: pl.DataType) -> bool:
        """Whether a column of this type is an outcome of this kind."""

    @classmethod
    @abstractmethod
    def read(cls, column: pl.Series) -> Self: ...

    @abstractmethod
    def to_column(self) -> pl.Series:
        """The inverse of `read`."""

    @abstractmethod
    def no_predictions(self, candidates: int) -> Predictions:
        """The predictions for no rows."""

    @abstractmethod
    def _columns(self, made: Predictions, type: str) -> list[pl.Series]:
        """A `KeyError` means that the model did not predict what the type needs."""

    @property
    def levels(self) -> tuple[str, ...]:
        """The classes, if it has any."""
        return ()

    @property
    def ordered(self) -> bool:
        """Whether its classes have an order."""
        return False

    @property
    def event(self) -> int:
        """The level that is the event unless the user says otherwise."""
        return 0

    @property
    def missing(self) -> Bools:
        return np.isnan(self.values)

    @property
    def scale(self) -> tuple[float, ...]:
        """A few figures that tell these values from the same ones transformed."""
        return ()

    def with_values(self, values: Array) -> Self:
        return replace(self, values=values)

    def rows(self, rows: Ints | Bools) -> Self:
        return self.with_values(self.values[rows])

    def followed_by(self, others: Sequence[Self]) -> Self:
        return self.with_values(np.concatenate([each.values for each in (self, *others)]))

    def without_rows(self) -> Self:
        return self.rows(np.empty(0, np.int64))

    def read_alike(self, column: pl.Series) -> Self:
        """Other rows of the same outcome."""
        return self.read(column)

    def check_learnable(self) -> None:  # noqa: B027
        """Refuse values that no model can learn from."""

    def for_fitting(self, keep: Bools, weights: Floats | None) -> tuple[Self, Self]:
        """The target of a fit to the kept rows, and all the rows as its engine is to see them."""
        return self.without_rows(), self

    def asking(self, wanted: Collection[str] = (), **options: Any) -> Self:
        """This target, for the `wanted` types of prediction under these `options`."""
        if given := [name for name, value in options.items() if value is not None]:
            raise ArgumentError(f"`{given[0]}` does not apply to {self.mode}. Leave it out.")
        return self

    @property
    def asked(self) -> Mapping[str, Any]:
        """What `asking` was given, which engines find among the arguments of each submodel."""
        return {}

    def paired(self, made: Predictions) -> Predictions:
        """The predictions for these rows, with whatever else their metrics need."""
        return made

    def completed(self, made: Predictions) -> Predictions:
        """An engine's predictions in the terms of this target."""
        return made

    def columns(self, made: Predictions, type: str) -> list[pl.Series]:
        """The columns of `predict`, with one candidate below the other."""
        try:
            return self._columns(made, type)
        except KeyError:
            raise ArgumentError(f"This fit gives no predictions of type {type!r}.") from None

    def augmenting(self, made: Predictions, truth: pl.Series | None) -> list[pl.Series]:
        """The columns that `augment` adds."""
        return self.columns(made, self.types[0])

    def raw_columns(self, values: Floats) -> list[pl.Series]:
        return [from_floats(".pred", values)]

    def interval_columns(self, lower: Floats, upper: Floats) -> dict[str, Floats]:
        return {".pred_lower": lower, ".pred_upper": upper}

    def averaged(self, made: Predictions, mean: Callable[[Floats], Floats]) -> Predictions:
        """One candidate's predictions, with those of the same row merged by `mean`."""
        return made.each(lambda values: mean(values[0])[None])


def to_outcome(column: pl.Series) -> Outcome:
    """A column as the kind of outcome that it is, and failing that as numbers."""
    dtype = column.dtype
    kinds = (kind for kind in KINDS.values() if kind.takes(dtype))
    return next(kinds, KINDS["regression"]).read(column)

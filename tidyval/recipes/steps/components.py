"""What the steps that replace columns by a few components share."""

from collections.abc import Collection, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from tidyval.core.arguments import check_string, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import from_matrix, to_matrix
from tidyval.core.frozen import frozen
from tidyval.core.names import numbered
from tidyval.recipes.column_types import NUMERIC
from tidyval.recipes.projections import KernelProjection, Projection
from tidyval.recipes.shapes import DeriveStep, append_columns
from tidyval.recipes.statistics import finite_matrix
from tidyval.recipes.step import Row, Training

Model = TypeVar("Model", bound=Projection | KernelProjection)

_LARGEST_VALUE = 1e100


class Components(NamedTuple, Generic[Model]):
    """The columns that go in, and how many of the model's components come out."""

    columns: tuple[str, ...]
    model: Model
    kept: int


@frozen
class ComponentStep(DeriveStep[Components[Model] | None]):
    """A step that projects its columns. With none, or with `num_comp=0`, it does nothing."""

    accepts = NUMERIC
    up_to_sign = True

    num_comp: int
    prefix: str

    def check(self) -> None:
        check_whole(self.num_comp, "num_comp", 0)
        check_string(self.prefix, "prefix")

    def matrix(self, columns: list[pl.Series], training: Training) -> Floats:
        """The training values."""
        return finite_matrix(columns)

    def fit(self, x: Floats, names: Sequence[str], training: Training) -> Model:
        raise NotImplementedError

    def how_many(self, model: Model) -> int:
        return min(int(self.num_comp), model.loadings.shape[1])

    def train(
        self, columns: list[pl.Series], training: Training
    ) -> tuple[Components[Model] | None, pl.DataFrame]:
        if not (columns and self.num_comp):
            return None, training.data
        x, names = self.matrix(columns, training), tuple(column.name for column in columns)
        if np.fmax.reduce(x, None) > _LARGEST_VALUE or np.fmin.reduce(x, None) < -_LARGEST_VALUE:
            huge = (names[at] for at in np.flatnonzero((abs(x) > _LARGEST_VALUE).any(axis=0)))
            raise DataError(f"The values of {listing(huge)} are too large. Rescale them first.")
        model = self.fit(x, names, training)
        learned = Components(names, model, self.how_many(model))
        if not learned.kept:
            raise DataError(
                f"No component can be made of {listing(names)}. Check that the training rows vary."
            )
        dropped = () if self.keep_original_cols else names
        return learned, append_columns(training.data, self._scores(learned, x), dropped)

    def _scores(self, learned: Components[Model], x: Floats) -> list[pl.Series]:
        with np.errstate(all="ignore"):
            scores = learned.model.scores(x, learned.kept)
        return from_matrix(numbered(self.prefix, learned.kept), scores)

    def derive(self, learned: Components[Model] | None, frame: pl.DataFrame) -> list[pl.Series]:
        if learned is None:
            return []
        columns = map(frame.get_column, learned.columns)
        return self._scores(learned, to_matrix(columns, frame.height))

    def originals(self, learned: Components[Model] | None) -> Collection[str]:
        return () if learned is None else learned.columns

    def tidy_rows(
        self, learned: Components[Model] | None, selected: Sequence[str]
    ) -> Iterable[Row]:
        return [(name, *[None] * (len(self.tidy_columns) - 1)) for name in selected]


def long_table(terms: Sequence[str], components: Sequence[object], values: Floats) -> pl.DataFrame:
    """A matrix with a row for each term as `terms`, `value` and `component`, term by term."""
    term, component = np.divmod(np.arange(values.size), len(components))
    return pl.DataFrame(
        {
            "terms": pl.Series(terms).gather(term),
            "value": values.ravel(),
            "component": pl.Series(components).gather(component),
        }
    )

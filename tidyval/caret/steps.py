"""Recipe steps for the methods of `preProcess` that learn in another way than recipes' own."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.filters import correlated
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import from_floats, to_floats, to_matrix
from tidyval.core.frozen import frozen
from tidyval.numerics.neighbors import NeighborSearch
from tidyval.recipes.projections import principal_axes
from tidyval.recipes.redundancy import centred, correlations, is_constant
from tidyval.recipes.shapes import FilterStep, append_columns, replace_columns
from tidyval.recipes.step import Step, Training
from tidyval.recipes.steps.distribution import BoxCox
from tidyval.recipes.steps.scale import Range

_POWERS = np.arange(41) * 0.1 - 2
_FUDGE = 0.2


def _matrix(names: Sequence[str], frame: pl.DataFrame) -> Floats:
    return to_matrix([frame.get_column(name) for name in names], frame.height)


def _complete_rows(columns: list[pl.Series], least: int) -> Floats:
    if not columns:
        raise DataError("No numeric predictor is left to work on. Drop this method.")
    x = to_matrix(columns, len(columns[0]))
    x = x[np.isfinite(x).all(axis=1)]
    if len(x) < least:
        raise DataError(f"It needs {least} rows with no missing value, but there are {len(x)}.")
    return x


@frozen
class Uncorrelated(FilterStep):
    name = "corr"
    title = "Correlation filter on"

    cutoff: float

    def learn(self, columns: list[pl.Series], training: Training) -> list[str]:
        matrix = correlations(to_matrix(columns, training.data.height), pairwise=True)
        return [columns[at].name for at in correlated(np.nan_to_num(matrix), self.cutoff)]


@frozen
class RoundedBoxCox(BoxCox):
    """The power is a tenth from -2 to 2. Near 0 it is the logarithm, and near 1 no change."""

    parity = "equal"

    def estimate(self, column: pl.Series) -> float | None:
        values = to_floats(column)
        values = values[~np.isnan(values)]
        if (
            len(np.unique(values)) < self.num_unique
            or not 0 < values.min() <= values.max() < math.inf
        ):
            return None
        # Over its geometric mean, a column's likeliest power is the one with the least variance.
        relative = values / np.exp(np.log(values).mean())
        with np.errstate(all="ignore"):
            spreads = [BoxCox.compute(self, relative, power).var() for power in _POWERS]
        return float(_POWERS[np.nanargmin(spreads)])

    def compute(self, values: Floats, learned: float) -> Floats:
        if 1 - _FUDGE < learned < 1 + _FUDGE:
            return values
        return super().compute(values, 0 if abs(learned) < _FUDGE else learned)


@frozen
class VaryingRange(Range):
    """A constant column is left as it is."""

    def learn(self, columns: list[pl.Series], training: Training) -> dict[str, tuple[float, float]]:
        if flat := [column.name for column in columns if is_constant(to_floats(column))]:
            self.warn(f"The constant {listing(flat)} is not rescaled. Add the method 'zv'.")
        return super().learn([column for column in columns if column.name not in flat], training)


class Donors(NamedTuple):
    names: list[str]
    values: Floats


@frozen
class ImputeNearest(Step[Donors]):
    """A row's gaps get the means of the nearest complete rows, by the columns that it has."""

    name = "impute_knn"
    title = "Nearest neighbour imputation for"

    neighbors: int

    def learn(self, columns: list[pl.Series], training: Training) -> Donors:
        return Donors([column.name for column in columns], _complete_rows(columns, self.neighbors))

    def apply(self, learned: Donors, frame: pl.DataFrame) -> pl.DataFrame:
        x = _matrix(learned.names, frame)
        gaps = np.isnan(x)
        patterns: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(gaps.any(axis=1) & ~gaps.all(axis=1)).tolist():
            patterns.setdefault(gaps[row].tobytes(), []).append(row)
        for rows in patterns.values():
            absent = gaps[rows[0]]
            search = NeighborSearch(learned.values[:, ~absent])
            nearest = search.nearest(x[rows][:, ~absent], self.neighbors)[0]
            x[np.ix_(rows, absent)] = learned.values[:, absent][nearest].mean(axis=1)
        return replace_columns(frame, map(from_floats, learned.names, x.T))


class Rotation(NamedTuple):
    """`filling` is what the imputation learned."""

    names: list[str]
    loadings: Floats
    filling: Any


@frozen
class Components(Step[Rotation]):
    """Principal components of the complete rows, which are applied after `imputation`."""

    name = "pca"
    title = "PCA extraction with"
    up_to_sign = True

    threshold: float
    count: int | None
    imputation: Step[Any] | None

    def learn(self, columns: list[pl.Series], training: Training) -> Rotation:
        x, names = centred(_complete_rows(columns, 2))[0], [column.name for column in columns]
        if flat := [name for name, values in zip(names, x.T, strict=True) if is_constant(values)]:
            raise DataError(f"The constant {listing(flat)} cannot be scaled. Add the method 'zv'.")
        loadings, spreads = principal_axes(x / x.std(axis=0, ddof=1))
        reached = np.searchsorted(np.cumsum(spreads**2 / (spreads @ spreads)), self.threshold)
        filling = self.imputation and self.imputation.learn(columns, training)
        return Rotation(names, loadings[:, : self.count or max(reached + 1, 2)], filling)

    def apply(self, learned: Rotation, frame: pl.DataFrame) -> pl.DataFrame:
        if self.imputation is not None:
            frame = self.imputation.apply(learned.filling, frame)
        with np.errstate(over="ignore", invalid="ignore"):
            scores = _matrix(learned.names, frame) @ learned.loadings
        columns = [from_floats(f"PC{n}", values) for n, values in enumerate(scores.T, 1)]
        return append_columns(frame, columns, learned.names)

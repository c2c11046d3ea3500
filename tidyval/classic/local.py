"""R's `loess`."""

import math
from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.classic.fitting import (
    Fit,
    Table,
    Unlisted,
    best_guess,
    predicted,
    read_given,
    unlisted_spec,
)
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.numerics.local_regression import Cells, cells_for, local_fits
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Takes, Task
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import LoessVerbs

_ROBUST_ROUNDS = 4


@frozen
class InterpolatedLoess(EngineFit):
    """The local `fits` at the corners of some `cells`, and the `ends` of each column's values."""

    cells: Cells
    fits: Floats
    ends: Floats
    spreads: Floats

    def at(self, x: Floats) -> Floats:
        is_inside = ((x >= self.ends[0]) & (x <= self.ends[1])).all(axis=1)
        values = np.full(len(x), np.nan)
        values[is_inside] = self.cells.blend(x[is_inside] / self.spreads).of(self.fits)
        return values

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return Predictions(numeric=self.at(x.values)[None])


def interpolated(
    x: Floats, y: Floats, weights: Floats, spreads: Floats, span: float, degree: int
) -> InterpolatedLoess:
    cells = cells_for(scaled := x / spreads, span)
    fits = local_fits(scaled, y, weights, cells.vertices, span, degree)
    return InterpolatedLoess(cells, fits, np.array([x.min(axis=0), x.max(axis=0)]), spreads)


@frozen
class DirectLoess(EngineFit):
    """It predicts from the training rows, so it keeps them."""

    x: Floats
    y: Floats
    weights: Floats
    spreads: Floats
    span: float
    degree: int

    def at(self, x: Floats) -> Floats:
        settings = self.span, self.degree
        scaled = self.x / self.spreads
        return local_fits(scaled, self.y, self.weights, x / self.spreads, *settings)[:, 0]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return Predictions(numeric=self.at(x.values)[None])


class LocalRegression(Unlisted):
    model = "loess"
    name = "loess"
    modes = ("regression",)
    engine_arguments = MappingProxyType(
        {"span": 0.75, "degree": 2, "direct": False, "normalize": True, "robust": False}
    )
    encoding = Encoding("none", "variables")
    takes = Takes.WEIGHTS
    missing = "omitted"

    def fit(self, task: Task, arguments: Arguments) -> EngineFit:
        span = check_number(arguments["span"], "span", 0, 1e6, exclusive=True)
        degree = check_whole(arguments["degree"], "degree", 1, 2)
        x, y, (rows, width) = task.x.values, task.y.values, task.x.values.shape
        weights = np.ones(rows) if task.weights is None else task.weights
        if task.x.levels or width > 4:
            raise DataError("loess() takes from one to four predictors, all numeric.")
        if rows * min(span, 1) < math.comb(width + degree, degree) + 1:
            raise DataError("A neighbourhood has too few rows for its polynomial. Raise `span`.")
        spreads, trimmed = np.ones(width), math.ceil(rows / 10)
        if check_flag(arguments["normalize"], "normalize") and width > 1:
            spreads = np.sort(x, axis=0)[trimmed : rows - trimmed].std(axis=0, ddof=1)
            if not (spreads > 0).all():
                raise DataError("A predictor is nearly constant. Drop it, or use normalize=False.")
        fitted = DirectLoess if arguments["direct"] else interpolated
        fit = fitted(x, y, weights, spreads, span, degree)
        for _ in range(_ROBUST_ROUNDS - 1 if arguments["robust"] else 0):
            errors = abs(y - fit.at(x))
            if not (reach := 6 * np.median(errors)):
                break
            shares = errors / reach
            trust = np.where(shares > 0.999, 0, np.where(shares > 0.001, (1 - shares**2) ** 2, 1))
            fit = fitted(x, y, weights * trust, spreads, span, degree)
        return fit


@frozen
class Loess(LoessVerbs, Fit):
    """A local regression on `n` rows."""

    row_data = ("rows", "y")

    y: pl.Series
    n: int
    span: float
    degree: int

    @property
    def fitted(self) -> pl.Series:
        return predict(self).alias("fitted")

    @property
    def residuals(self) -> pl.Series:
        return (self.y - self.fitted).alias("residuals")

    def __repr__(self) -> str:
        return f"Local regression of degree {self.degree}, span {self.span:g}, on {self.n:,} rows"


@verb("stats", formulas="formula", rows="subset")
def loess(
    formula: str,
    data: Data,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    *,
    span: float = 0.75,
    degree: int = 2,
    normalize: bool = True,
    family: str = "gaussian",
    surface: str = "interpolate",
) -> Loess:
    """Fit polynomials of `degree` 1 or 2 to the nearest `span` of the rows around each point.

    By default the fits are made at a few points and joined, as in R, which gives no prediction
    outside the data. `surface="direct"` fits at every point. Up to four predictors are put on one
    scale if `normalize`. `family="symmetric"` fits again with less weight on outliers.

    >>> round(tv.classic.loess("mpg ~ wt", tv.data("mtcars")).predict()[0], 1)
    22.2
    """
    direct = check_choice(surface, "surface", ("interpolate", "direct")) == "direct"
    settings = {"span": span, "degree": degree, "direct": direct, "normalize": normalize}
    robust = check_choice(family, "family", ("gaussian", "symmetric")) == "symmetric"
    spec = unlisted_spec(LocalRegression(), "regression", **settings, robust=robust)
    training = read_given(None, None, formula, data, subset, weights).training(spec)
    x, y = training.task.x, training.task.y.to_column()
    return Loess(fit_training(spec, training), x, y, len(y), span, degree)


@verb("stats")
def predict(object: Loess, newdata: Table | None = None) -> pl.Series:
    """The fit at new rows, or at the training rows."""
    return best_guess(object, predicted(object, newdata))

"""R's `loess`."""

import math
from collections.abc import Sequence
from functools import cached_property
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    Unlisted,
    best_guess,
    encoded,
    predicted,
    read_given,
    unlisted_spec,
)
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.row_data import required
from tidyval.numerics.local_freedom import residual_traces
from tidyval.numerics.local_regression import Cells, Operator, cells_for, local_fits
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, EngineFit, Takes, Task
from tidyval.parsnip.engines.columns import check_squares
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.verbs.methods import LoessVerbs
from tidyval.verbs.record import Recorded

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
        check_squares(x.values / self.spreads, x.names)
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
        check_squares(x, task.x.names)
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

    row_data = ("rows", "y", "weights")

    y: pl.Series
    weights: Floats
    n: int
    span: float
    degree: int
    family: str

    @cached_property
    def _operator(self) -> Operator:
        fit = self.model.fit
        assert isinstance(fit, InterpolatedLoess | DirectLoess)
        if self.family != "gaussian":
            raise ArgumentError("Standard errors need loess(family='gaussian').")
        cells = fit.cells if isinstance(fit, InterpolatedLoess) else None
        x = required(self.rows).values / fit.spreads
        return Operator(x, self.weights, self.span, self.degree, cells)

    @cached_property
    def _freedom(self) -> tuple[float, float, float]:
        trace, width = self._operator.trace(), self._operator.x.shape[1]
        return trace, *residual_traces(trace, self.n, width, self.degree)

    @property
    def trace_hat(self) -> float:
        return self._freedom[0]

    @property
    def enp(self) -> float:
        """The equivalent number of parameters."""
        return self._freedom[1] + 2 * self.trace_hat - self.n

    @property
    def s(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.weights @ self.residuals.to_numpy() ** 2 / self._freedom[1])

    @property
    def fitted(self) -> pl.Series:
        return best_guess(self, predicted(self, None)).alias("fitted")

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
    prior = np.ones(len(y)) if training.task.weights is None else training.task.weights
    return Loess(fit_training(spec, training), x, y, prior, len(y), span, degree, family)


@frozen
class LoessPrediction(Recorded):
    """`df` is that of the t distribution for an interval around each `fit`."""

    fit: pl.Series
    se_fit: pl.Series
    residual_scale: float
    df: float

    def __repr__(self) -> str:
        table = pl.DataFrame([self.fit, self.se_fit])
        return f"{table!r}\nResidual scale {self.residual_scale:.7g}, on {self.df:.7g} df"


@verb("stats")
def predict(
    object: Loess, newdata: Table | None = None, se: bool = False
) -> pl.Series | LoessPrediction:
    """The fit at new rows, or at the training rows. With `se`, its standard errors too."""
    made = best_guess(object, predicted(object, newdata))
    if not check_flag(se, "se"):
        return made
    fit, (_, first, second) = object.model.fit, object._freedom
    assert isinstance(fit, InterpolatedLoess | DirectLoess)
    is_known, variances = made.is_not_null().to_numpy(), np.full(len(made), np.nan)
    points = encoded(object, newdata).values[is_known] / fit.spreads
    variances[is_known] = object._operator.variances(points)
    errors = from_floats("se.fit", object.s * np.sqrt(variances))
    return LoessPrediction(made.alias("fit"), errors, object.s, first**2 / second)

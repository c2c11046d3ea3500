"""What the fronts share: fitting an engine by a formula or by `x` and `y`, and predicting."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.classic.inputs import as_table, one_column
from tidyval.classic.outputs import predicted_column, probability_columns
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_classes
from tidyval.core.frames import check_not_numbers_as_text, frame_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.core.row_data import required
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Engine
from tidyval.parsnip.fitting import split_weights
from tidyval.parsnip.spec import Model, ModelSpec
from tidyval.parsnip.stats_subset import Subset, subset_rows
from tidyval.parsnip.training import (
    ModelFit,
    Training,
    fit_training,
    predict_arrays,
    prepare_formula,
    prepare_xy,
)
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Symbol

Table: TypeAlias = Data | Vector
"""A frame or a matrix."""


class Unlisted(Engine):
    """An engine that stays out of parsnip's registry, even if it extends one that is there."""

    def __init_subclass__(cls) -> None:
        pass


def unlisted_spec(engine: Engine, mode: str, **arguments: Any) -> ModelSpec:
    return ModelSpec(Model(engine.model, engine.model), mode, engine.name, {}, arguments, engine)


class Given(NamedTuple):
    """The rows that a function was given. With no `formula`, `frame` has only predictors."""

    formula: str | None
    frame: pl.DataFrame
    y: pl.Series
    weights: pl.Series | None

    @property
    def mode(self) -> str:
        return "regression" if self.y.dtype.is_numeric() else "classification"

    def with_classes(self) -> "Given":
        """The same rows, with a numeric outcome taken as classes."""
        if not self.y.dtype.is_numeric():
            return self
        formula, frame, y = self.formula, self.frame, as_classes(self.y)
        if formula is not None:
            parsed = parse_formula(formula)
            if isinstance(parsed.left, Symbol):
                frame = frame.with_columns(y.alias(parsed.left.name))
            elif parsed.left is not None:
                formula = f"factor({deparse(parsed.left)}) ~ {deparse(parsed.right)}"
        return Given(formula, frame, y, self.weights)

    def rows(self, rows: Any) -> "Given":
        weights = None if self.weights is None else self.weights[rows]
        return Given(self.formula, self.frame[rows], self.y[rows], weights)

    def training(self, spec: ModelSpec) -> Training:
        if self.formula is None:
            return prepare_xy(spec, self.frame, self.y, self.weights)
        return prepare_formula(spec, self.formula, self.frame, self.weights)

    def fit(self, spec: ModelSpec) -> tuple[ModelFit, Predictors]:
        """The model, and the predictors of the rows that it was fitted to."""
        training = self.training(spec)
        return fit_training(spec, training), training.task.x


def read_given(
    x: Any,
    y: Any = None,
    formula: str | None = None,
    data: Any = None,
    subset: Subset | None = None,
    weights: Any = None,
) -> Given:
    """Read `(formula, data)` or `(x, y)`, by position or by name."""
    if isinstance(x, str) and formula is None:
        x, formula = None, x
    if formula is None:
        if x is None or y is None or data is not None:
            raise ArgumentError("Give a formula and `data`, or predictors and an outcome.")
        frame, column = split_weights(as_table(x, "x"), weights, "weights")
        outcome = one_column(y, "y")
        if len(outcome) != frame.height:
            raise DataError(f"The outcome has {len(outcome)} values for {frame.height} rows.")
    else:
        frames = [each for each in (x, y, data) if each is not None]
        if len(frames) != 1:
            raise ArgumentError("A formula needs `data`, and no other predictors or outcome.")
        parsed = parse_formula(formula)
        if parsed.left is None:
            raise ArgumentError("The formula has no outcome. Name one to the left of the ~.")
        frame, column = split_weights(as_frame(frames[0]), weights, "weights", kept=parsed.names)
        if isinstance(parsed.left, Symbol) and parsed.left.name in frame.columns:
            outcome = frame.get_column(parsed.left.name)
        else:
            outcome = parse_formula(f"{deparse(parsed.left)} ~ 1").learn(frame).outcome(frame)
    check_not_numbers_as_text(outcome)
    if column is not None and len(column) != frame.height:
        raise DataError(f"`weights` has {len(column)} values for {frame.height} rows.")
    given = Given(formula, frame, outcome, column)
    return given if subset is None else given.rows(subset_rows(frame, subset))


@frozen
class Fit:
    """A fitted engine, and the predictors of its training rows."""

    row_data: ClassVar[tuple[str, ...]] = ("rows",)

    model: ModelFit
    rows: Predictors

    @property
    def levels(self) -> tuple[str, ...]:
        return self.model.target.levels

    @property
    def y_levels(self) -> tuple[str, ...]:
        """The classes that have training rows."""
        seen = getattr(self.model.target, "seen", ())
        return tuple(self.levels[at] for at in seen) or self.levels

    def __repr__(self) -> str:
        return repr(self.model.fit)


def encoded(fit: Fit, newdata: Table | None) -> Predictors:
    """The predictors of new rows, or else those of the training rows."""
    return fit.rows if newdata is None else fit.model.encoder.encode(as_table(newdata, "newdata"))


def predicted(fit: Fit, newdata: Table | None) -> Predictions:
    return predict_arrays(fit.model, encoded(fit, newdata))


def best_guess(fit: Fit, made: Predictions) -> pl.Series:
    """The predicted numbers or classes."""
    return predicted_column("pred", made, fit.model.target)


def class_chances(fit: Fit, made: Predictions) -> pl.DataFrame:
    return frame_of(probability_columns(made["probabilities"], fit.levels))


def with_gaps(x: Predictors, compute: Callable[[Predictors], Any]) -> Any:
    """Compute a value or a row of values for each complete row, with NaN for the others."""
    gaps = x.incomplete_rows()
    if gaps is None:
        return compute(x)
    known = compute(x.rows(~gaps))
    values = np.full((x.height, *known.shape[1:]), np.nan)
    values[~gaps] = known
    return values


def training_errors(fit: Fit, y: NDArray[Any]) -> pl.Series:
    """The residuals of numbers; of classes, numbered as the engine has them, which are wrong."""
    made = fit.model.fit.predict(required(fit.rows), [{}])
    errors = made["classes"][0] != y if fit.levels else y - made["numeric"][0]
    return pl.Series("residuals", errors, pl.Float64)

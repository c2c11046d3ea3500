"""Fitting a specification, and looking inside the result."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import MISSING_CODE
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, codes
from tidyval.core.frames import frame_of, from_floats, get_column, pick
from tidyval.core.intake import (
    Data,
    Vector,
    as_column,
    as_frame,
    from_records,
    is_frame,
    is_records,
)
from tidyval.core.names import matrix_names
from tidyval.core.pandas_frames import like_given
from tidyval.core.weights import IMPORTANCE, warn_of_unused_weights, weights_columns
from tidyval.outcomes.absent import NoOutcome
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.training import ModelFit, fit_training, prepare_formula, prepare_xy
from tidyval.rlang.formula import parse_formula
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned


def split_weights(
    data: pl.DataFrame, weights: str | Vector | None, argument: str, kept: Collection[str] = ()
) -> tuple[pl.DataFrame, pl.Series | None]:
    """The weights, given as values or as a column's name, and the data without such columns.

    A column of plain numbers stays in the data if it is among `kept`.
    """
    hidden, column = weights_columns(data), None
    if isinstance(weights, str):
        column = get_column(data, weights, argument)
        hidden += [] if weights in kept else [weights]
    elif weights is not None:
        column = as_column(weights, argument)
    elif hidden:
        warn_of_unused_weights(hidden, f"Pass {argument}={hidden[0]!r}")
    if hidden:
        data = pick(data, (name for name in data.columns if name not in hidden))
    return data, column


@verb("parsnip", formulas="formula", columns="case_weights")
def fit(
    object: ModelSpec, formula: str, data: Data, case_weights: str | Vector | None = None
) -> ModelFit:
    """Fit a model by a formula.

    `case_weights` is a vector, or the name of a column, which a `.` then leaves out. Rows with a
    missing value that the engine cannot take are left out, with a warning.

    >>> points = pl.DataFrame({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]})
    >>> tv.linear_reg().fit("y ~ x", points).predict(pl.DataFrame({"x": [10]}))[".pred"][0]
    21.0
    """
    check_tuned(object.tunables(), "fit the model")
    named = parse_formula(formula).names
    frame, weights = split_weights(as_frame(data), case_weights, "case_weights", kept=named)
    return fit_training(object, prepare_formula(object, formula, frame, weights))


def matrix_as_frame(x: Any, name: str) -> pl.DataFrame:
    """Take a frame, or a numpy matrix, whose columns are V1, V2 and so on unless it names them."""
    if isinstance(x, np.ndarray) and x.ndim == 2:
        return frame_of(map(as_column, np.asarray(x).T, matrix_names(x)))
    return from_records(x, name) if is_records(x) else as_frame(x, name)


@verb("parsnip", columns="case_weights")
def fit_xy(
    object: ModelSpec,
    x: Data | Vector,
    y: Data | Vector | None = None,
    case_weights: str | Vector | None = None,
) -> ModelFit:
    """Fit a model on a frame or a numpy matrix of predictors, and a vector of outcomes.

    Factors are encoded as the engine needs them, as they are by a formula. A clustering has no `y`.

    `x` holds the predictors, and `case_weights` a weight for each row.

    >>> cars = tv.data("mtcars")
    >>> fitted = tv.linear_reg().fit_xy(cars.select("wt"), cars["mpg"])
    >>> fitted.tidy()["estimate"].round(2).to_list()
    [37.29, -5.34]
    """
    check_tuned(object.tunables(), "fit the model")
    if is_frame(y):
        outcomes = as_frame(y, "y")
        if outcomes.width != 1:
            raise ArgumentError(f"`y` must hold one outcome, not {outcomes.width} columns.")
        y = outcomes.to_series()
    predictors, weights = split_weights(matrix_as_frame(x, "x"), case_weights, "case_weights")
    if y is not None:
        outcome = as_column(y, str(getattr(y, "name", None) or "y"))
    elif object.mode == NoOutcome.mode:
        outcome = NoOutcome.stand_in(predictors.height)
    else:
        raise ArgumentError("fit_xy() needs the outcome as `y`.")
    return fit_training(object, prepare_xy(object, predictors, outcome, weights))


@verb("parsnip")
def extract_spec_parsnip(x: ModelFit) -> ModelSpec:
    """The specification that a model was fitted from."""
    return x.spec


@verb("parsnip", dotted=("conf_int", "conf_level"), options=True)
def tidy(x: ModelFit, **options: Any) -> pl.DataFrame:
    """The model's coefficients, one row for each term.

    lm and glm take `conf_int`, `conf_level` and `exponentiate`; glmnet takes `penalty`.
    """
    return x.fit.tidy_as_specified(**options)


@verb("parsnip")
def glance(x: ModelFit) -> pl.DataFrame:
    """One row that sums up the fit, such as R squared, the deviance and AIC."""
    return x.fit.glance()


@verb("parsnip")
def add_rowindex(x: Data) -> pl.DataFrame:
    """Add a `.row` column of zero-based row numbers.

    >>> tv.add_rowindex(pl.DataFrame({"x": ["a", "b"]})).rows()
    [('a', 0), ('b', 1)]
    """
    frame = as_frame(x, "x")
    return frame.with_columns(pl.Series(".row", np.arange(frame.height)))


@verb("tidyval")
def balanced_weights(y: Vector) -> pl.Series:
    """Importance weights that give every class the same total, and that average one.

    They are scikit-learn's `class_weight="balanced"`. Compute them on the training rows only.

    >>> tv.balanced_weights(["a", "b", "b", "b"]).struct.unnest().to_series().round(2).to_list()
    [2.0, 0.67, 0.67, 0.67]
    """
    classes = codes(as_factor(as_column(y, "y")))
    known = classes != MISSING_CODE
    counts = np.bincount(classes[known])
    weights = np.full(len(classes), np.nan)
    weights[known] = known.sum() / (np.count_nonzero(counts) * counts[classes[known]])
    values = from_floats(IMPORTANCE, weights).to_frame()
    marked: pl.Series = like_given(values.to_struct("weights"), y)
    return marked

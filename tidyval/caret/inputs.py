"""Reading a formula and data, or predictors and an outcome, as caret's functions take them."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Bools
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_factor
from tidyval.core.frames import (
    check_distinct,
    check_not_numbers_as_text,
    check_rows,
    is_missing,
    to_floats,
)
from tidyval.core.intake import Vector, as_column, as_frame, is_frame
from tidyval.core.weights import importance_weights, to_weights, weights_kind
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.recipes.shapes import replace_columns
from tidyval.rlang.formula import Design, parse_formula

NaAction: TypeAlias = Literal["na.fail", "na.omit", "na.pass"]
NA_ACTIONS = ("na.fail", "na.omit", "na.pass")


class Rows(NamedTuple):
    """Training rows. With a formula, `x` is its model matrix, which `design` makes of new rows."""

    x: pl.DataFrame
    y: pl.Series
    weights: pl.Series | None = None
    design: Design | None = None
    is_boolean: bool = False


def as_outcome(column: pl.Series) -> pl.Series:
    """Numbers as they are, and anything else as a factor."""
    check_not_numbers_as_text(column)
    return column if column.dtype.is_numeric() else as_factor(column)


def as_weights(weights: Vector | None, rows: int) -> pl.Series | None:
    if weights is None:
        return None
    column = as_column(weights, "weights")
    if len(column) != rows:
        raise DataError(f"`weights` has {len(column)} values for {rows} rows.")
    values = to_weights(column) if weights_kind(column.dtype) else to_floats(column)
    marked = importance_weights(values)
    assert isinstance(marked, pl.Series)
    return marked.alias(".weights")


def with_factors(frame: pl.DataFrame) -> pl.DataFrame:
    """Strings as factors, so that every resample knows every level."""
    text = [column for column in frame if column.dtype in (pl.String, pl.Categorical)]
    return replace_columns(frame, map(as_outcome, text))


def read_rows(
    x: Any,
    y: Any,
    formula: str | None,
    data: Any,
    weights: Vector | None = None,
    na_action: NaAction | None = None,
) -> Rows:
    """Read `(formula, data)` or `(x, y)`, by position or by name."""
    if isinstance(x, str) and formula is None:
        x, formula = None, x
    if formula is not None:
        given = [value for value in (x, y, data) if value is not None]
        if len(given) != 1:
            raise ArgumentError("A formula needs `data`, and no `x` or `y`.")
        action = "na.fail" if na_action is None else na_action
        return _by_formula(formula, as_frame(given[0]), weights, action)
    if x is None or y is None or data is not None:
        raise ArgumentError("Give a formula and `data`, or predictors `x` and an outcome `y`.")
    predictors = with_factors(matrix_as_frame(x, "x"))
    check_rows(predictors, "x")
    outcome = as_column(y.to_series() if is_frame(y) and y.width == 1 else y, "y")
    if len(outcome) != predictors.height:
        raise DataError(f"`y` has {len(outcome)} values, but `x` has {predictors.height} rows.")
    marked = as_weights(weights, len(outcome))
    return Rows(predictors, as_outcome(outcome), marked, None, outcome.dtype == pl.Boolean)


def _by_formula(formula: str, data: pl.DataFrame, weights: Vector | None, na_action: str) -> Rows:
    check_choice(na_action, "na_action", NA_ACTIONS)
    check_rows(data)
    design = parse_formula(formula).learn(data, "traditional")
    if design.offsets:
        raise ArgumentError("caret's models take no offset. Use tv.glm() or a workflow.")
    if not design.names:
        raise ArgumentError("The formula has no predictor. For a baseline, use tv.null_model().")
    check_distinct(design.names, "The formula's model matrix")
    matrix, observed = design.predictors(data), design.outcome(data)
    y, is_boolean = as_outcome(observed), observed.dtype == pl.Boolean
    marked = as_weights(weights, data.height)
    gaps: Bools = np.isnan(matrix.values).any(axis=1) | is_missing(y)
    if marked is not None:
        gaps |= np.isnan(to_weights(marked))
    if na_action == "na.pass" or not gaps.any():
        return Rows(matrix.to_frame(), y, marked, design, is_boolean)
    used = (*design.outcome_columns, *design.predictor_columns)
    holed = [name for name in used if is_missing(data.get_column(name)).any()]
    where = listing(holed) if holed else "the weights or the formula's terms"
    if na_action == "na.fail" or gaps.all():
        raise DataError(
            f"{gaps.sum()} of {len(gaps)} rows have missing values in {where}. Drop them with "
            "na_action='na.omit', or use na_action='na.pass' with preProcess='medianImpute'."
        )
    warn(f"{gaps.sum()} of {len(gaps)} rows are left out for missing values in {where}.")
    marked = None if marked is None else marked.filter(~gaps)
    return Rows(matrix.rows(~gaps).to_frame(), y.filter(~gaps), marked, design, is_boolean)


def new_rows(design: Design | None, newdata: Any) -> pl.DataFrame:
    """New data in the form of `Rows.x`, with a row for each row given."""
    frame = matrix_as_frame(newdata, "newdata")
    return frame if design is None else design.predictors(frame).to_frame()

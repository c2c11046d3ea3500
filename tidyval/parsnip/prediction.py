"""Predictions as frames, with R's column names."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any, Literal, overload

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.intake import Data, NewData, Vector, as_column
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.packed import Columns
from tidyval.outcomes.predictions import Predictions, all_rows
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.batches import scored
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.parsnip.training import (
    ModelFit,
    draw_for_ties,
    draw_for_types,
    predict_arrays,
    usable_rows,
)
from tidyval.verbs.decorator import verb


def _checked_type(fit: ModelFit, type: str | None) -> str:
    types = fit.target.types
    return types[0] if type is None else check_choice(type, "type", types)


def _check_submodel(fit: ModelFit, names: Iterable[str]) -> None:
    known = fit.spec.implementation().submodels
    for name in names:
        if name not in known:
            remedy = f"only for other values of {listing(known)}" if known else "only as it is"
            raise ArgumentError(
                f"`{name}` cannot be set here: a {fit.spec.engine} fit predicts {remedy}."
            )


@overload
def predict(
    object: ModelFit,
    new_data: NewData | Vector,
    type: str | None = None,
    *,
    level: float | None = None,
    std_error: bool = False,
    lazy: Literal[False] = False,
    **submodel: Any,
) -> pl.DataFrame: ...
@overload
def predict(
    object: ModelFit,
    new_data: NewData | Vector,
    type: str | None = None,
    *,
    level: float | None = None,
    std_error: bool = False,
    lazy: Literal[True],
    **submodel: Any,
) -> pl.LazyFrame: ...
@verb("parsnip", options=True)
def predict(
    object: ModelFit,
    new_data: NewData | Vector,
    type: str | None = None,
    *,
    level: float | None = None,
    std_error: bool = False,
    lazy: bool = False,
    **submodel: Any,
) -> pl.DataFrame | pl.LazyFrame:
    """Predict one row for each row of `new_data`; a row that the engine cannot take gets null.

    `type` is "numeric" or "class" by default; "prob" gives a column for each level, "conf_int"
    and "pred_int" give intervals at `level` (0.95), and "raw" gives what the engine itself
    predicts, such as log odds. A glmnet fit also takes another `penalty`. A survival model
    gives "time" and "linear_pred", and "survival" or "hazard" at each `eval_time`. Cox's survival
    takes `interval="confidence"`, and a parametric model gives a "quantile" at `quantile_levels`.

    `new_data` may also be a dict or a list of dicts. With `lazy=True` the result is a LazyFrame,
    which can stream from a scanned file to `sink_parquet`.

    >>> fitted = tv.logistic_reg().fit("Class ~ A + B", tv.data("two_class_dat"))
    >>> fitted.predict(pl.DataFrame({"A": [2.0], "B": [1.5]}), type="prob").columns
    ['.pred_Class1', '.pred_Class2']
    """
    score = partial(predicted, object, type=type, level=level, std_error=std_error, **submodel)
    return scored(score, new_data, object.encoder, lazy)


def predicted(
    fit: ModelFit,
    rows: Columns,
    type: str | None,
    level: float | None = None,
    std_error: bool = False,
    **submodel: Any,
) -> pl.DataFrame:
    """`predict` of one batch."""
    type = _checked_type(fit, type)
    if level is not None and "level" in fit.target.options:
        submodel["level"], level = level, None
    options = {name: submodel.pop(name) for name in fit.target.options if name in submodel}
    fit = fit.asking([type], **options)
    _check_submodel(fit, submodel)
    x = fit.encoder.encode(rows)
    std_error = check_flag(std_error, "std_error")
    if type in ("conf_int", "pred_int"):
        level = check_number(0.95 if level is None else level, "level", 0, 1, exclusive=True)
        return _intervals(fit, x, type, level, std_error)
    if level is not None or std_error:
        raise ArgumentError("`level` and `std_error` need type='conf_int' or type='pred_int'.")
    if type != "raw":
        made = predict_arrays(fit, x, [submodel])
        draw_for_ties(fit, made, type)
        return frame_of(fit.target.columns(made, type))
    if submodel:
        raise ArgumentError(f"type='raw' does not take {listing(submodel)}.")
    return _raw(fit, x)


def _raw(fit: ModelFit, x: Predictors) -> pl.DataFrame:
    usable, keep = usable_rows(fit, x)
    values = all_rows(fit.fit.raw(usable) if usable.height else np.empty(0), keep)
    return pl.DataFrame(fit.target.raw_columns(values))


def _intervals(
    fit: ModelFit, x: Predictors, type: str, level: float, std_error: bool
) -> pl.DataFrame:
    usable, keep = usable_rows(fit, x)
    lower, upper, error = fit.fit.interval(usable, type, level)
    columns = fit.target.interval_columns(lower, upper)
    if std_error:
        columns[".std_error"] = error
    return pl.DataFrame([from_floats(name, all_rows(one, keep)) for name, one in columns.items()])


def _ascending(name: str, values: Any) -> list[Any]:
    return as_column(values if np.ndim(values) else [values], name).unique().sort().to_list()


@verb("parsnip")
def multi_predict(
    object: ModelFit, new_data: Data | Vector, type: str | None = None, **submodels: Any
) -> pl.DataFrame:
    """Predict for many values of `penalty`, `neighbors` or `trees` from one fit.

    `.pred` holds a small table for each row, in ascending order of the values. Spread it with
    `.explode(".pred").unnest(".pred")`.

    `new_data` and `type` are as in `predict`.

    >>> cars = tv.data("mtcars")
    >>> lasso = tv.linear_reg(penalty=1, engine="glmnet").fit("mpg ~ .", cars)
    >>> many = lasso.multi_predict(cars.head(1), penalty=[0.1, 2.0])
    >>> many.explode(".pred").unnest(".pred")[".pred"].round(1).to_list()
    [22.5, 21.5]
    """
    type = check_choice(_checked_type(object, type), "type", object.target.scored_by)
    _check_submodel(object, submodels)
    if not submodels:
        known = listing(object.spec.implementation().submodels)
        raise ArgumentError(f"multi_predict() needs values of a submodel argument: {known}.")
    choices = map(_ascending, submodels, submodels.values())
    grid: list[Arguments] = [dict(zip(submodels, one, strict=True)) for one in product(*choices)]
    if not grid:
        raise ArgumentError(f"multi_predict() needs at least one value of {listing(submodels)}.")
    x = object.encoder.encode(matrix_as_frame(new_data, "new_data"))
    rows = x.height
    check_cells(rows, len(grid), "The predictions", "Use fewer rows or values at a time.")
    columns = object.target.columns(predict_arrays(object, x, grid), type)
    which, row = np.tile(np.arange(len(grid)), rows), np.repeat(np.arange(rows), len(grid))
    long = pl.DataFrame(grid)[which].hstack([one[which * rows + row] for one in columns])
    return long.to_struct(".pred").reshape((rows, len(grid))).arr.to_list().to_frame()


def augmented(
    fit: ModelFit, made: Predictions, data: pl.DataFrame, truth: pl.Series | None
) -> pl.DataFrame:
    """The predictions, then residuals if there is a truth, then the columns of `data`."""
    columns = fit.target.augmenting(made, truth)
    added = {column.name for column in columns}
    return frame_of([*columns, *(one for one in data.get_columns() if one.name not in added)])


def known_outcome(fit: ModelFit, data: pl.DataFrame) -> pl.Series | None:
    """The outcome, on the scale that the model predicts, if the data have it."""
    design = fit.encoder.design
    if design is None or design.response is None:
        return data.get_column(fit.target.name) if fit.target.name in data else None
    return design.known_outcome(data)


@overload
def augment(
    x: ModelFit,
    new_data: NewData,
    eval_time: float | Vector | None = None,
    *,
    lazy: Literal[False] = False,
) -> pl.DataFrame: ...
@overload
def augment(
    x: ModelFit, new_data: NewData, eval_time: float | Vector | None = None, *, lazy: Literal[True]
) -> pl.LazyFrame: ...
@verb("parsnip")
def augment(
    x: ModelFit, new_data: NewData, eval_time: float | Vector | None = None, *, lazy: bool = False
) -> pl.DataFrame | pl.LazyFrame:
    """Put the predictions in front of the data: classes and probabilities, or numbers.

    A regression also gets `.resid` when the data hold the outcome. It is on the scale that the
    model predicts; after `log(y) ~ x`, R takes a predicted log from the untransformed `y`.
    A survival model adds its survival at each `eval_time`, with the weights that metrics need.
    `new_data` and `lazy` are as for `predict`.
    """
    x = x.asking(eval_time=eval_time)

    def score(data: pl.DataFrame) -> pl.DataFrame:
        truth = known_outcome(x, data)
        if truth is not None and isinstance(x.target, NumericOutcome) and truth.name not in data:
            note_correction("residuals on the model's scale")
        made = predict_arrays(x, x.encoder.encode(data))
        draw_for_types(x, made)
        return augmented(x, made, data, truth)

    return scored(score, new_data, x.encoder, lazy)

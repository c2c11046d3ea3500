"""Predictions as frames, with R's column names."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Floats, Predictions, Predictors, check_cells
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats, to_floats
from tidyval.core.intake import Data, Vector, as_column
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.parsnip.training import (
    ModelFit,
    Target,
    all_levels,
    all_rows,
    predict_arrays,
    usable_rows,
)
from tidyval.verbs.decorator import verb

_TYPES = {
    "regression": ("numeric", "conf_int", "pred_int", "raw"),
    "classification": ("class", "prob", "conf_int", "raw"),
}


def prediction_columns(made: Predictions, target: Target, type: str) -> list[pl.Series]:
    """The columns of type "numeric", "class" or "prob", with one submodel below the other."""
    if type == "numeric" and made.numeric is not None:
        return [from_floats(".pred", made.numeric.ravel())]
    levels = target.levels or ()
    if type == "class" and made.classes is not None:
        return [from_codes(".pred_class", made.classes.ravel(), levels, target.ordered)]
    if made.probabilities is None:
        raise ArgumentError(f"This fit gives no predictions of type {type!r}.")
    if "class" in levels:
        raise DataError(
            f"The probabilities of the level 'class' of {target.name!r} would be named "
            "'.pred_class', which is for the predicted class. Give that level another label."
        )
    return [
        from_floats(f".pred_{level}", made.probabilities[..., at].ravel())
        for at, level in enumerate(levels)
    ]


def _checked_type(fit: ModelFit, type: str | None) -> str:
    types = _TYPES[fit.spec.mode]
    return types[0] if type is None else check_choice(type, "type", types)


def _check_submodel(fit: ModelFit, names: Iterable[str]) -> None:
    known = fit.spec.implementation().submodels
    for name in names:
        if name not in known:
            remedy = f"only for other values of {listing(known)}" if known else "only as it is"
            raise ArgumentError(
                f"`{name}` cannot be set here: a {fit.spec.engine} fit predicts {remedy}."
            )


@verb("parsnip", options=True)
def predict(
    object: ModelFit,
    new_data: Data | Vector,
    type: str | None = None,
    *,
    level: float | None = None,
    std_error: bool = False,
    **submodel: Any,
) -> pl.DataFrame:
    """Predict one row for each row of `new_data`; a row that the engine cannot take gets null.

    `type` is "numeric" or "class" by default; "prob" gives a column for each level, "conf_int"
    and "pred_int" give intervals at `level` (0.95), and "raw" gives what the engine itself
    predicts, such as log odds. A glmnet fit also takes another `penalty`.
    """
    type = _checked_type(object, type)
    _check_submodel(object, submodel)
    x = object.encoder.encode(matrix_as_frame(new_data, "new_data"))
    std_error = check_flag(std_error, "std_error")
    if type in ("conf_int", "pred_int"):
        level = check_number(0.95 if level is None else level, "level", 0, 1, exclusive=True)
        return _intervals(object, x, type, level, std_error)
    if level is not None or std_error:
        raise ArgumentError("`level` and `std_error` need type='conf_int' or type='pred_int'.")
    if type != "raw":
        made = predict_arrays(object, x, [submodel])
        return pl.DataFrame(prediction_columns(made, object.target, type))
    if submodel:
        raise ArgumentError(f"type='raw' does not take {listing(submodel)}.")
    return _raw(object, x)


def _raw(fit: ModelFit, x: Predictors) -> pl.DataFrame:
    usable, keep = usable_rows(fit, x)
    values = all_rows(fit.fit.raw(usable) if len(usable.values) else np.empty(0), keep)
    if values.ndim == 1:
        return from_floats(".pred", values).to_frame()
    levels = [(fit.lvl or ())[at] for at in fit.target.seen]
    return pl.DataFrame(
        [from_floats(f".pred_{level}", one) for level, one in zip(levels, values.T, strict=True)]
    )


def _intervals(
    fit: ModelFit, x: Predictors, type: str, level: float, std_error: bool
) -> pl.DataFrame:
    usable, keep = usable_rows(fit, x)
    lower, upper, error = fit.fit.interval(usable, type, level)
    columns: dict[str, Floats] = {".pred_lower": lower, ".pred_upper": upper}
    if fit.lvl is not None:
        lower, upper = (
            all_levels(np.column_stack([1 - upper, lower]), fit.target),
            all_levels(np.column_stack([1 - lower, upper]), fit.target),
        )
        columns = {
            f".pred_{side}_{name}": bounds[:, at]
            for at, name in enumerate(fit.lvl)
            for side, bounds in (("lower", lower), ("upper", upper))
        }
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
    """
    type = check_choice(_checked_type(object, type), "type", ("numeric", "class", "prob"))
    _check_submodel(object, submodels)
    if not submodels:
        known = listing(object.spec.implementation().submodels)
        raise ArgumentError(f"multi_predict() needs values of a submodel argument: {known}.")
    choices = map(_ascending, submodels, submodels.values())
    grid: list[Arguments] = [dict(zip(submodels, one, strict=True)) for one in product(*choices)]
    if not grid:
        raise ArgumentError(f"multi_predict() needs at least one value of {listing(submodels)}.")
    x = object.encoder.encode(matrix_as_frame(new_data, "new_data"))
    rows = len(x.values)
    check_cells(rows, len(grid), "The predictions", "Use fewer rows or values at a time.")
    columns = prediction_columns(predict_arrays(object, x, grid), object.target, type)
    which, row = np.tile(np.arange(len(grid)), rows), np.repeat(np.arange(rows), len(grid))
    long = pl.DataFrame(grid)[which].hstack([one.gather(which * rows + row) for one in columns])
    return long.to_struct(".pred").reshape((rows, len(grid))).arr.to_list().to_frame()


def augmented(
    fit: ModelFit, made: Predictions, data: pl.DataFrame, truth: pl.Series | None
) -> pl.DataFrame:
    """The predictions, then residuals if there is a truth, then the columns of `data`."""
    if made.numeric is None:
        types = ("class",) if made.probabilities is None else ("class", "prob")
        columns = [one for type in types for one in prediction_columns(made, fit.target, type)]
    else:
        columns = prediction_columns(made, fit.target, "numeric")
        if truth is not None:
            columns.append(from_floats(".resid", to_floats(truth) - made.numeric[0]))
    added = {column.name for column in columns}
    return frame_of([*columns, *(one for one in data.get_columns() if one.name not in added)])


def known_outcome(fit: ModelFit, data: pl.DataFrame) -> pl.Series | None:
    """The outcome, on the scale that the model predicts, if the data have it."""
    design = fit.encoder.design
    if design is None or design.response is None:
        return data.get_column(fit.target.name) if fit.target.name in data else None
    return design.known_outcome(data)


@verb("parsnip")
def augment(x: ModelFit, new_data: Data) -> pl.DataFrame:
    """Put the predictions in front of the data: classes and probabilities, or numbers.

    A regression also gets `.resid` when the data hold the outcome. It is on the scale that the
    model predicts; after `log(y) ~ x`, R takes a predicted log from the untransformed `y`.
    """
    data = matrix_as_frame(new_data, "new_data")
    truth = known_outcome(x, data)
    if truth is not None and x.lvl is None and truth.name not in data:
        note_correction("residuals on the model's scale")
    return augmented(x, predict_arrays(x, x.encoder.encode(data)), data, truth)

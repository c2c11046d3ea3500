"""Predictions, coefficients, residuals and tables of what `lm` and `glm` fitted."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import frame_of, from_floats, pick, to_floats
from tidyval.core.intake import Data, as_frame
from tidyval.outcomes.predictions import all_rows
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engines import linear_tables
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import LINKS
from tidyval.parsnip.fitting import matrix_as_frame
from tidyval.parsnip.prediction import known_outcome
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import usable_rows
from tidyval.verbs.decorator import verb


def _type(object: LinearModel, type: str | None, name: str) -> str:
    default = "response" if object.fit.function == "lm" else "link"
    return default if type is None else check_choice(type, name, ("link", "response"))


def _new_rows(object: LinearModel, newdata: Data | None) -> tuple[Predictors, Bools | None]:
    if newdata is None:
        return object.fit.x, None
    model = object.model
    return usable_rows(model, model.encoder.encode(matrix_as_frame(newdata, "newdata")))


@verb("stats", dotted="se_fit")
def predict(
    object: LinearModel,
    newdata: Data | None = None,
    *,
    type: str | None = None,
    interval: str = "none",
    level: float = 0.95,
    se_fit: bool = False,
    se: bool = False,
) -> pl.Series | pl.DataFrame:
    """Predict new rows, or the training rows.

    As in R, a glm predicts on the scale of its link unless `type="response"`. For an lm, an
    `interval` of "confidence" or "prediction" gives a frame of `fit`, `lwr` and `upr`.
    `se_fit`, or `se` for short, gives a frame that also has the standard errors, `se.fit`.
    """
    fit, (x, keep) = object.fit, _new_rows(object, newdata)
    eta, on_response = fit.raw(x), _type(object, type, "type") == "response"
    columns = {"fit": fit.mean(eta) if on_response else eta}
    kinds = {"none": None, "confidence": "conf_int", "prediction": "pred_int"}
    kind = kinds[check_choice(interval, "interval", kinds)]
    if kind is not None and fit.function != "lm":
        raise ArgumentError("`interval` is for lm. For a glm, use parsnip's type='conf_int'.")
    wants_errors = check_flag(se_fit, "se_fit") | check_flag(se, "se")
    if kind is None and not wants_errors:
        return from_floats("fit", all_rows(columns["fit"], keep))
    level = check_number(level, "level", 0, 1, exclusive=True)
    lower, upper, errors = fit.interval(x, kind or "conf_int", level)
    if kind is not None:
        columns |= {"lwr": lower, "upr": upper}
    if wants_errors:
        slope = LINKS[fit.family.link].slope(eta, columns["fit"]) if on_response else 1
        columns["se.fit"] = errors * np.abs(slope)
    return pl.DataFrame([from_floats(name, all_rows(one, keep)) for name, one in columns.items()])


@verb("stats", aliases="coefficients")
def coef(object: LinearModel) -> dict[str, float]:
    """The coefficients by term, with NaN for an aliased one.

    If two terms have one name, the second is told apart as by R's `make.unique`: `x2`, `x2.1`.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> round(tv.coef(line)["wt"], 2)
    -5.34
    """
    return object.coefficients


@verb("stats")
def confint(object: LinearModel, *, level: float = 0.95) -> pl.DataFrame:
    """Confidence intervals for the coefficients; by profile likelihood for a glm, as in R.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> tv.confint(line).columns
    ['term', '2.5 %', '97.5 %']
    """
    level = check_number(level, "level", 0, 1, exclusive=True)
    bounds = linear_tables.confidence_intervals(object.fit, level)
    names = (f"{50 * (1 + side * level):.6g} %" for side in (-1, 1))
    return pl.DataFrame([pl.Series("term", object.fit.terms), *map(from_floats, names, bounds)])


@verb("stats")
def fitted(object: LinearModel) -> pl.Series:
    """The fitted mean of each training row.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> [round(float(value), 2) for value in tv.fitted(line)[:3]]
    [23.28, 21.92, 24.89]
    """
    return from_floats("fitted", object.fit.fitted)


def residuals_of(fit: LinearFit, type: str | None, name: str) -> Floats:
    kinds: dict[str, Callable[[LinearFit], Floats]] = {
        "deviance": linear_tables.deviance_residuals,
        "pearson": linear_tables.pearson_residuals,
        "working": lambda fit: fit.working_residuals,
        "response": lambda fit: fit.residuals,
    }
    default = "response" if fit.function == "lm" else "deviance"
    return kinds[default if type is None else check_choice(type, name, kinds)](fit)


@verb("stats", aliases="resid")
def residuals(object: LinearModel, type: str | None = None) -> pl.Series:
    """Residuals: "response" (an lm's default), "deviance" (a glm's), "pearson" or "working".

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> [round(float(value), 2) for value in tv.residuals(line)[:3]]
    [-2.28, -0.92, -2.09]
    """
    return from_floats("residuals", residuals_of(object.fit, type, "type"))


@verb("stats")
def hatvalues(model: LinearModel) -> pl.Series:
    """The leverage of each training row.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> [round(float(value), 2) for value in tv.hatvalues(line)[:3]]
    [0.04, 0.04, 0.06]
    """
    return from_floats("hat", model.fit.leverages)


@verb("broom", dotted=("conf_int", "conf_level"))
def tidy(
    x: LinearModel, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pl.DataFrame:
    """The coefficients with their tests; `exponentiate` turns log odds into odds ratios."""
    return x.fit.tidy(conf_int, conf_level, exponentiate)


@verb("broom")
def glance(x: LinearModel) -> pl.DataFrame:
    """One row that sums up the fit."""
    return x.fit.glance()


def _model_frame(x: LinearModel) -> pl.DataFrame:
    """The outcome and the predictors of the training rows."""
    design = x.model.encoder.design
    if x.data is None or design is None:
        outcome, predictors = from_floats(x.model.target.name, x.fit.y), x.fit.x.to_frame()
    else:
        outcome, predictors = design.outcome(x.data), pick(x.data, design.predictor_columns)
    return frame_of([outcome, *(one for one in predictors if one.name != outcome.name)])


@verb("broom")
def augment(
    x: LinearModel,
    data: Data | None = None,
    newdata: Data | None = None,
    *,
    type_predict: str | None = None,
    type_residuals: str | None = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float = 0.95,
) -> pl.DataFrame:
    """Add fitted values, residuals and influence to the training rows, or predictions to `newdata`.

    `data` is the training frame, if all its columns are wanted. `type_predict` and
    `type_residuals` are the types of `predict` and `residuals`. `se_fit` adds standard errors, and
    for an lm, `interval` adds bounds at the `conf_level`.
    """
    fit, (rows, keep) = x.fit, _new_rows(x, newdata)
    eta = fit.raw(rows)
    values = fit.mean(eta) if _type(x, type_predict, "type_predict") == "response" else eta
    added = {".fitted": all_rows(values, keep)}
    if se_fit is not False or interval != "none":
        spread = predict(
            x, newdata, type=type_predict, interval=interval, level=conf_level, se_fit=se_fit
        )
        assert isinstance(spread, pl.DataFrame)
        names = {"lwr": ".lower", "upr": ".upper", "se.fit": ".se.fit"}
        added |= {new: to_floats(spread[old]) for old, new in names.items() if old in spread}
    if newdata is None:
        frame = _model_frame(x) if data is None else as_frame(data)
        if frame.height != len(fit.y):
            raise ArgumentError(
                f"`data` must be the {len(fit.y)} rows that were fitted, but has {frame.height}. "
                "Pass other rows as `newdata`."
            )
        added[".resid"] = residuals_of(fit, type_residuals, "type_residuals")
        scaled = residuals_of(fit, "pearson" if type_residuals == "pearson" else "deviance", "type")
        added |= linear_tables.influence_columns(fit, scaled)
    else:
        if data is not None or type_residuals is not None:
            raise ArgumentError("`data` and `type_residuals` are for the training rows only.")
        frame = as_frame(newdata, "newdata")
        truth = known_outcome(x.model, frame) if fit.function == "lm" else None
        if truth is not None:
            added[".resid"] = np.subtract(to_floats(truth), added[".fitted"])
    others = (column for column in frame if column.name not in added)
    return frame_of([*others, *map(from_floats, added, added.values())])

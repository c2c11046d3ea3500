"""Base R's `lm` and `glm`, and the functions that read them, on the engines of the same names."""

from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import is_nominal
from tidyval.core.frames import frame_of, from_floats, pick, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.core.names import make_unique
from tidyval.outcomes.predictions import all_rows
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.engines import linear_tables
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import Family, as_family
from tidyval.parsnip.fitting import matrix_as_frame, split_weights
from tidyval.parsnip.models import linear_reg, logistic_reg
from tidyval.parsnip.prediction import known_outcome
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.parsnip.training import ModelFit, fit_training, prepare_formula, usable_rows
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import LinearModelVerbs


@frozen
class LinearModel(LinearModelVerbs):
    """What `lm` and `glm` return. `data` holds the rows that were fitted, if they are known."""

    row_data = ("data",)

    model: ModelFit
    fit: LinearFit
    data: pl.DataFrame | None = None

    @property
    def coefficients(self) -> dict[str, float]:
        return dict(zip(make_unique(self.fit.terms), self.fit.coefficients.tolist(), strict=True))

    def __repr__(self) -> str:
        return repr(self.fit)


def _fitted_by(
    spec: ModelSpec, formula: str, data: pl.DataFrame, weights: str | Vector | None
) -> LinearModel:
    frame, column = split_weights(data, weights, "weights", kept=data.columns)
    training = prepare_formula(spec, formula, frame, column)
    model = fit_training(spec, training)
    assert isinstance(model.fit, LinearFit)
    kept = frame if training.kept is None else frame.filter(pl.Series(training.kept))
    return LinearModel(model, model.fit, kept)


@verb("stats", formulas="formula")
def lm(formula: str, data: Data, *, weights: str | Vector | None = None) -> LinearModel:
    """Fit a linear model by least squares; `weights` is a vector or a column's name.

    >>> round(tv.lm("mpg ~ wt", tv.data("mtcars")).coef()["wt"], 3)
    -5.344
    """
    return _fitted_by(linear_reg(), formula, as_frame(data), weights)


@verb("stats", formulas="formula")
def glm(
    formula: str,
    family: Family | str | Callable[[], Family] = "gaussian",
    data: Data | None = None,
    weights: str | Vector | None = None,
    *,
    control: Mapping[str, float] | None = None,
) -> LinearModel:
    """Fit a generalised linear model; `control` may set `epsilon` and `maxit`.

    A binomial outcome is a factor, whose second level is the success, or zeros and ones, or
    `cbind(successes, failures)`, or proportions with the numbers of trials as `weights`.

    >>> round(tv.glm("am ~ wt", tv.binomial, tv.data("mtcars")).coef()["wt"], 3)
    -4.024
    """
    frame, family = as_frame(data), as_family(family)
    left = parse_formula(formula).left
    if isinstance(left, Apply) and left.name == "cbind":
        formula, weights = _as_proportions(formula, family, frame, weights)
        left = parse_formula(formula).left
    outcome_only = parse_formula("~ 1" if left is None else f"{deparse(left)} ~ 1")
    outcome = outcome_only.learn(frame).outcome(frame)
    classifies = is_nominal(outcome.dtype) or outcome.dtype == pl.Boolean
    spec = logistic_reg() if classifies else linear_reg()
    return _fitted_by(
        set_engine(spec, "glm", family=family, control=control), formula, frame, weights
    )


def _as_proportions(
    formula: str, family: Family, data: pl.DataFrame, weights: object
) -> tuple[str, pl.Series]:
    """`cbind(successes, failures) ~ x` as a formula of proportions, and the numbers of trials."""
    parsed = parse_formula(formula)
    assert isinstance(parsed.left, Apply)
    counts = [f"({deparse(operand)})" for operand in parsed.left.operands]
    if len(counts) != 2 or family.base != "binomial":
        raise ArgumentError("cbind() takes successes and failures, with `family=tv.binomial`.")
    if weights is not None:
        raise ArgumentError("With cbind(), multiply both counts by the `weights` instead.")
    successes, failures = (
        to_floats(parse_formula(f"I{each} ~ 1").learn(data).outcome(data)) for each in counts
    )
    if (successes < 0).any() or (failures < 0).any():
        raise DataError(f"The counts in {deparse(parsed.left)} cannot be negative.")
    trials = " + ".join(counts)
    share = f"ifelse({trials} == 0, 0, {counts[0]} / ({trials}))"
    return f"{share} ~ {deparse(parsed.right)}", from_floats("trials", successes + failures)


@verb("parsnip")
def extract_fit_engine(x: ModelFit) -> EngineFit | LinearModel:
    """The engine's own object. For lm and glm it is what `tv.lm` and `tv.glm` return."""
    return LinearModel(x, x.fit) if isinstance(x.fit, LinearFit) else x.fit


def _type(object: LinearModel, type: str | None, name: str) -> str:
    default = "response" if object.fit.function == "lm" else "link"
    return default if type is None else check_choice(type, name, ("link", "response"))


def _new_rows(object: LinearModel, newdata: Data | None) -> tuple[Predictors, Bools | None]:
    if newdata is None:
        return object.fit.x, None
    model = object.model
    return usable_rows(model, model.encoder.encode(matrix_as_frame(newdata, "newdata")))


@verb("stats")
def predict(
    object: LinearModel,
    newdata: Data | None = None,
    *,
    type: str | None = None,
    interval: str = "none",
    level: float = 0.95,
) -> pl.Series | pl.DataFrame:
    """Predict new rows, or the training rows.

    As in R, a glm predicts on the scale of its link unless `type="response"`. For an lm, an
    `interval` of "confidence" or "prediction" gives a frame of `fit`, `lwr` and `upr`.
    """
    fit, (x, keep) = object.fit, _new_rows(object, newdata)
    eta = fit.raw(x)
    values = fit.mean(eta) if _type(object, type, "type") == "response" else eta
    column = from_floats("fit", all_rows(values, keep))
    kinds = {"none": None, "confidence": "conf_int", "prediction": "pred_int"}
    kind = kinds[check_choice(interval, "interval", kinds)]
    if kind is None:
        return column
    if fit.function != "lm":
        raise ArgumentError("`interval` is for lm. For a glm, use parsnip's type='conf_int'.")
    lower, upper, _ = fit.interval(x, kind, check_number(level, "level", 0, 1, exclusive=True))
    bounds = from_floats("lwr", all_rows(lower, keep)), from_floats("upr", all_rows(upper, keep))
    return pl.DataFrame([column, *bounds])


@verb("stats", aliases="coefficients")
def coef(object: LinearModel) -> dict[str, float]:
    """The coefficients by term, with NaN for an aliased one.

    If two terms have one name, the second is told apart as by R's `make.unique`: `x2`, `x2.1`.
    """
    return object.coefficients


@verb("stats")
def confint(object: LinearModel, *, level: float = 0.95) -> pl.DataFrame:
    """Confidence intervals for the coefficients; by profile likelihood for a glm, as in R."""
    level = check_number(level, "level", 0, 1, exclusive=True)
    bounds = linear_tables.confidence_intervals(object.fit, level)
    names = (f"{50 * (1 + side * level):.6g} %" for side in (-1, 1))
    return pl.DataFrame([pl.Series("term", object.fit.terms), *map(from_floats, names, bounds)])


@verb("stats")
def fitted(object: LinearModel) -> pl.Series:
    """The fitted mean of each training row."""
    return from_floats("fitted", object.fit.fitted)


def _residuals(fit: LinearFit, type: str | None, name: str) -> Floats:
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
    """Residuals: "response" (an lm's default), "deviance" (a glm's), "pearson" or "working"."""
    return from_floats("residuals", _residuals(object.fit, type, "type"))


@verb("stats")
def hatvalues(model: LinearModel) -> pl.Series:
    """The leverage of each training row."""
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
) -> pl.DataFrame:
    """Add fitted values, residuals and influence to the training rows, or predictions to `newdata`.

    `data` is the training frame, if all its columns are wanted. `type_predict` and
    `type_residuals` are the types of `predict` and `residuals`.
    """
    fit, (rows, keep) = x.fit, _new_rows(x, newdata)
    eta = fit.raw(rows)
    values = fit.mean(eta) if _type(x, type_predict, "type_predict") == "response" else eta
    added = {".fitted": all_rows(values, keep)}
    if newdata is None:
        frame = _model_frame(x) if data is None else as_frame(data)
        if frame.height != len(fit.y):
            raise ArgumentError(
                f"`data` must be the {len(fit.y)} rows that were fitted, but has {frame.height}. "
                "Pass other rows as `newdata`."
            )
        added[".resid"] = _residuals(fit, type_residuals, "type_residuals")
        scaled = _residuals(fit, "pearson" if type_residuals == "pearson" else "deviance", "type")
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

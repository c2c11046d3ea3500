"""Base R's `lm` and `glm`, and the functions that read them, on the engines of the same names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import is_nominal
from tidyval.core.frames import frame_of, from_floats, pick, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.core.names import make_unique
from tidyval.core.row_data import required
from tidyval.outcomes.predictions import all_rows
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.engines import linear_tables
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import LINKS, Family, as_family
from tidyval.parsnip.fitting import matrix_as_frame, split_weights
from tidyval.parsnip.models import linear_reg, logistic_reg
from tidyval.parsnip.prediction import known_outcome
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.parsnip.stats_subset import Subset, subset_rows
from tidyval.parsnip.training import ModelFit, fit_training, prepare_formula, usable_rows
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import LinearModelVerbs


class Source(NamedTuple):
    """What `lm` or `glm` was given, for `update` to give again."""

    left: str
    data: pl.DataFrame
    weights: str | pl.Series | None
    subset: Subset | None


@frozen
class LinearModel(LinearModelVerbs):
    """What `lm` and `glm` return. `data` holds the rows that were fitted, if they are known."""

    row_data = ("data", "source")

    model: ModelFit
    fit: LinearFit
    data: pl.DataFrame | None = None
    source: Source | None = None

    @property
    def formula(self) -> str:
        """The formula with every term written out."""
        return f"{self.model.target.name} ~ {right_side(self)}"

    @property
    def coefficients(self) -> dict[str, float]:
        return dict(zip(make_unique(self.fit.terms), self.fit.coefficients.tolist(), strict=True))

    def __repr__(self) -> str:
        return repr(self.fit)


def right_side(model: LinearModel, terms: list[str] | None = None) -> str:
    """The right side of the model's formula, or of the same with other terms."""
    design = model.model.encoder.design
    assert design is not None
    parts = [*(design.terms if terms is None else terms)]
    parts += (offset.variable.label for offset in design.offsets)
    return (" + ".join(parts) or "1") + ("" if design.intercept else " - 1")


def _source(formula: str, data: pl.DataFrame, weights: Any, subset: Subset | None) -> Source:
    left = parse_formula(formula).left
    if weights is not None and not isinstance(weights, str):
        weights = as_column(weights, "weights")
    if not isinstance(subset, str | pl.Expr | None):
        subset = subset_rows(data, subset)
    return Source("" if left is None else deparse(left), data, weights, subset)


def _fitted_by(
    spec: ModelSpec, formula: str, weights: str | Vector | None, source: Source
) -> LinearModel:
    frame, column = split_weights(source.data, weights, "weights", kept=source.data.columns)
    if source.subset is not None:
        if column is not None and len(column) != frame.height:
            raise DataError(f"There are {len(column)} `weights` for {frame.height} rows.")
        rows = subset_rows(frame, source.subset)
        frame, column = frame[rows], None if column is None else column.gather(rows)
    training = prepare_formula(spec, formula, frame, column)
    model = fit_training(spec, training)
    assert isinstance(model.fit, LinearFit)
    kept = frame if training.kept is None else frame.filter(pl.Series(training.kept))
    return LinearModel(model, model.fit, kept, source)


@verb("stats", formulas="formula", rows="subset")
def lm(
    formula: str, data: Data, subset: Subset | None = None, weights: str | Vector | None = None
) -> LinearModel:
    """Fit a linear model by least squares; `weights` is a vector or a column's name.

    `subset` picks the rows: by zero-based numbers, by booleans or by a polars expression.

    >>> round(tv.lm("mpg ~ wt", tv.data("mtcars")).coef()["wt"], 3)
    -5.344
    """
    source = _source(formula, as_frame(data), weights, subset)
    return _fitted_by(linear_reg(), formula, source.weights, source)


@verb("stats", formulas="formula", rows="subset")
def glm(
    formula: str,
    family: Family | str | Callable[[], Family] = "gaussian",
    data: Data | None = None,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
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
    source = _source(formula, frame, weights, subset)
    left = parse_formula(formula).left
    if isinstance(left, Apply) and left.name == "cbind":
        formula, weights = _as_proportions(formula, family, frame, weights)
        left = parse_formula(formula).left
    outcome_only = parse_formula("~ 1" if left is None else f"{deparse(left)} ~ 1")
    outcome = outcome_only.learn(frame).outcome(frame)
    classifies = is_nominal(outcome.dtype) or outcome.dtype == pl.Boolean
    spec = logistic_reg() if classifies else linear_reg()
    spec = set_engine(spec, "glm", family=family, control=control)
    return _fitted_by(spec, formula, weights, source)


_QUOTED_OR_DOT = re.compile(r"""`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\])*"|(?<![\w.])\.(?![\w.])""")


def with_dot_as(text: str, meaning: str) -> str:
    """R code in which each dot that stands alone is replaced."""
    return _QUOTED_OR_DOT.sub(lambda found: meaning if found[0] == "." else found[0], text)


def source_of(model: LinearModel) -> Source:
    if model.source is None:
        raise ArgumentError("Only a model from tv.lm() or tv.glm() can be fitted again.")
    return required(model.source)


def refitted(model: LinearModel, right: str | None = None, **changes: Any) -> LinearModel:
    """The model fitted again, with another right side, `family` or parts of its `Source`."""
    family = changes.pop("family", model.fit.family)
    left, data, weights, subset = source_of(model)._replace(**changes)
    formula = f"{left} ~ {right_side(model) if right is None else right}"
    if model.fit.function == "lm":
        return replace(lm(formula, data, subset, weights))
    return replace(glm(formula, family, data, weights, subset, control=model.fit.control._asdict()))


@verb("stats", formulas="formula", rows="subset")
def update(
    object: LinearModel,
    formula: str | None = None,
    *,
    data: Data | None = None,
    subset: Subset | None = None,
    weights: str | Vector | None = None,
    family: Family | str | Callable[[], Family] | None = None,
) -> LinearModel:
    """Fit again with some arguments changed. In `formula`, a dot stands for what was there.

    >>> list(tv.lm("mpg ~ wt + hp", tv.data("mtcars")).update("~ . - hp").coef())
    ['(Intercept)', 'wt']
    """
    if family is not None and object.fit.function == "lm":
        raise ArgumentError("`family` is for a glm. Fit one with tv.glm().")
    given = {"data": data, "subset": subset, "weights": weights, "family": family}
    changes = {name: value for name, value in given.items() if value is not None}
    if formula is None:
        return refitted(object, None, **changes)
    parsed = parse_formula(formula)
    if parsed.left is not None:
        changes["left"] = with_dot_as(deparse(parsed.left), source_of(object).left)
    right = with_dot_as(deparse(parsed.right), f"({right_side(object)})")
    return refitted(object, right, **changes)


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
    """Residuals: "response" (an lm's default), "deviance" (a glm's), "pearson" or "working".

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> [round(float(value), 2) for value in tv.residuals(line)[:3]]
    [-2.28, -0.92, -2.09]
    """
    return from_floats("residuals", _residuals(object.fit, type, "type"))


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

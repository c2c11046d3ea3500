"""Base R's `lm`, `glm` and `update`, on the engines of the same names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import is_nominal
from tidyval.core.frames import from_floats, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.core.names import make_unique
from tidyval.core.row_data import required
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import Family, as_family
from tidyval.parsnip.fitting import split_weights
from tidyval.parsnip.models import linear_reg, logistic_reg
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.parsnip.stats_subset import Subset, subset_rows
from tidyval.parsnip.training import ModelFit, fit_training, prepare_formula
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
        frame, column = frame[rows], None if column is None else column[rows]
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

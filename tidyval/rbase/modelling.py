"""Small companions of tidymodels that scripts call."""

from dataclasses import replace
from itertools import combinations
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from tidyval.caret.importance import VarImp
from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError, MissingPackageError
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.core.frames import get_column
from tidyval.datasets.load import data, from_rdatasets
from tidyval.parsnip.stats import LinearModel
from tidyval.random.draws import runif
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.indexing import one_based
from tidyval.rbase.values import is_matrix, labelled, labels_of, vector
from tidyval.recipes import Recipe
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import summands, symbols
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.results import TuneResults
from tidyval.tuning.sets import Member, WorkflowSet
from tidyval.verbs import generics
from tidyval.verbs.selectors import everything
from tidyval.workflows import Workflow
from tidyval.yardstick import ConfMat, roc_auc_vec

__all__ = [
    "add_columns", "add_predictions", "add_residuals", "as_conf_mat", "as_rset", "as_workflows",
    "class_indicators", "column_areas", "draw_for_ties", "forecast_errors", "formula_of",
    "leave_var_out_formulas", "make_ames", "normal_intervals", "prepper", "rows_of", "unprepared",
]  # fmt: skip

_GRADES = {"Ex": "Excellent", "Gd": "Good", "TA": "Typical", "Fa": "Fair", "Po": "Poor"}
# Each graded column that modeldata leaves out, the column after it, and its level for "none".
_GRADED = {
    "Exter_Qual": ("Exter_Cond", None),
    "Bsmt_Qual": ("Bsmt_Cond", "No_Basement"),
    "Kitchen_Qual": ("TotRms_AbvGrd", None),
    "Fireplace_Qu": ("Garage_Type", "No_Fireplace"),
    "Garage_Qual": ("Garage_Cond", "No_Garage"),
}


def make_ames() -> pl.DataFrame:
    """AmesHousing's table: `ames` and seven columns on quality. Needs `tidyval[data]`."""
    found = from_rdatasets("ames", "openintro")
    if found is None:
        raise MissingPackageError("make_ames() needs `pip install 'tidyval[data]'`.")
    raw, ames = found[0].rename(lambda name: name.replace(".", "_")), data("ames")
    scale = dict(enumerate(levels_of(ames["Overall_Cond"].dtype), 1))
    added = {
        "Overall_Cond": raw["Overall_Qual"].replace_strict(
            scale, return_dtype=ames["Overall_Cond"].dtype
        ),
        "Gr_Liv_Area": raw["Low_Qual_Fin_SF"],
    }
    for name, (following, none) in _GRADED.items():
        grades = raw[name].replace_strict(_GRADES, default=none)
        added[following] = as_factor(grades).alias(name)
    return pl.DataFrame([each for c in ames for each in (added.get(c.name), c) if each is not None])


def prepper(split_obj: Split, recipe: Recipe, *, retain: bool = True) -> Recipe:
    """The recipe, prepared on a split's analysis rows."""
    return recipe.prep(split_obj.analysis(), retain=retain)


def unprepared(recipe: Recipe) -> Recipe:
    """The recipe as it was before `prep`."""
    return replace(recipe, state=None)


def add_predictions(data: pl.DataFrame, model: Any, var: str = "pred") -> pl.DataFrame:
    """modelr's frame with a model's predictions as a column."""
    return data.with_columns(vector(generics.predict(model, data)).alias(var))


def add_residuals(data: pl.DataFrame, model: LinearModel, var: str = "resid") -> pl.DataFrame:
    """modelr's frame with the errors of an `lm` as a column."""
    errors = get_column(model.augment(newdata=data), ".resid", "model")
    return data.with_columns(errors.alias(var))


def as_rset(x: pl.DataFrame) -> Rset:
    """The resamples in a frame's column `splits`, after some were dropped or columns added."""
    return Rset(tuple(get_column(x, "splits", "resamples")), "manual_rset")


def as_workflows(x: Any) -> Any:
    """The workflow set that a frame holds, after it was filtered, joined or renamed.

    Anything but a frame stays as it is.
    """
    if not isinstance(x, pl.DataFrame):
        return x
    columns = (get_column(x, name, "x") for name in ("wflow_id", "info", "option", "result"))
    members = {
        id: Member(
            about["workflow"][0],
            options,
            result if isinstance(result, TuneResults) else None,
            result if isinstance(result, str) else None,
        )
        for id, about, options, result in zip(*columns, strict=True)
    }
    if len(members) < x.height:
        raise ArgumentError("Two workflows have the same `wflow_id`. Name them apart.")
    return WorkflowSet(members)


def formula_of(x: Recipe) -> str:
    """The formula of a prepared recipe's outcomes and predictors."""
    x.require_trained()
    roles = x.summary()
    left, right = (
        " + ".join(deparse(Symbol(name)) for name in roles.filter(role=role)["variable"])
        for role in ("outcome", "predictor")
    )
    return f"{left} ~ {right}".lstrip()


def normal_intervals(object: LinearModel, level: float = 0.95) -> Any:
    """`confint.default`: each estimate with its normal margin, as a matrix."""
    table, side = object.tidy(), NormalDist().inv_cdf((1 + level) / 2)
    bounds = [table["estimate"] + sign * side * table["std.error"] for sign in (-1, 1)]
    headings = [f"{50 * (1 + sign * level):.6g} %" for sign in (-1, 1)]
    return labelled(np.column_stack(bounds), table["term"].to_list(), headings)


def class_indicators(x: Any, drop2nd: bool = False) -> Any:
    """A matrix with an indicator for each level; with `drop2nd`, of two levels, the first's."""
    factor = as_factor(vector(x))
    levels = levels_of(factor.dtype)
    cells = (codes(factor)[:, None] == np.arange(len(levels))).astype(np.float64)
    return pl.Series(cells[:, 0]) if drop2nd and len(levels) == 2 else labelled(cells, [], levels)


def forecast_errors(object: Any, x: Any) -> Any:
    """forecast's `accuracy` of predictions against `x`: five mean errors, in a matrix's one row."""
    errors = vector(x) - vector(object)
    percents = (100 * errors / vector(x)).fill_nan(None)
    parts = {"ME": errors, "RMSE": errors**2, "MAE": errors.abs(), "MPE": percents}
    means = pl.DataFrame(parts | {"MAPE": percents.abs()}).mean()
    return labelled(
        means.with_columns(pl.col("RMSE").sqrt()).to_numpy(), ["Test set"], means.columns
    )


def as_conf_mat(x: Any) -> Any:
    """A table of predicted and true classes as a `conf_mat`. Anything else stays as it is."""
    levels = labels_of(x)[0] if is_matrix(x) else []
    if not levels:
        return x
    if levels != labels_of(x)[1]:
        raise ArgumentError("The table needs the same classes, in order, in its rows and columns.")
    return ConfMat(np.asarray(x, np.float64), tuple(levels), ("Prediction", "Truth"))


def leave_var_out_formulas(
    formula: str, data: pl.DataFrame, full_model: bool = True
) -> dict[str, str]:
    """For each term, the formula without it and without its interactions."""
    parsed = parse_formula(formula)
    design, left = parsed.learn(data), "" if parsed.left is None else deparse(parsed.left)
    uses = {term: set(symbols(parse_expression(term))) for term in design.terms}
    kept = {name: [term for term in uses if not uses[name] <= uses[term]] for name in uses}
    kept |= {"everything": list(uses)} if full_model else {}
    return {name: f"{left} ~ {' + '.join(terms)}" for name, terms in kept.items()}


def column_areas(X: Any, y: Any) -> Any:
    """caTools' `colAUC`: for each pair of classes, each column's ROC area, from one half up."""
    classes, columns = as_factor(vector(y)), as_tibble(X)
    pairs = list(combinations(levels_of(classes.dtype), 2))
    areas = np.array(
        [
            [roc_auc_vec(classes.filter(rows) == first, column.filter(rows)) for column in columns]
            for first, second in pairs
            for rows in [classes.is_in([first, second])]
        ]
    )
    names = [] if isinstance(X, pl.Series) else columns.columns
    return labelled(np.maximum(areas, 1 - areas), [" vs. ".join(pair) for pair in pairs], names)


def add_columns(x: Workflow, formula: str) -> Workflow:
    """A workflow that gives its model the columns which the formula names, with no indicators."""
    parsed = parse_formula(formula)
    terms = [parsed.left, *summands(parsed.right)]
    names = [term.name for term in terms if isinstance(term, Symbol)]
    if len(names) < len(terms):
        raise ArgumentError("With no indicators, a formula can only add up names. Use a recipe.")
    return x.add_variables(names[0], everything() if "." in names else names[1:])


def rows_of(x: Split, data: str = "analysis") -> pl.Series:
    """R's `as.integer` of a split: the numbers, from one, of its analysis or assessment rows."""
    is_held_out = check_choice(data, "data", ("analysis", "assessment")) == "assessment"
    return vector(one_based(x.out_id if is_held_out else x.in_id))


def draw_for_ties(x: VarImp) -> VarImp:
    """`x`, after the draws with which R orders equal importances when it prints or plots them."""
    runif(int(x.largest.is_duplicated().sum()))
    return x

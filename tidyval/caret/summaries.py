"""caret's summaries of held-out predictions, scored by yardstick's metrics."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import (
    as_classes,
    as_factor,
    as_labels,
    codes,
    factor_dtype,
    levels_of,
    with_levels,
)
from tidyval.core.frames import get_column, is_missing, to_floats, to_matrix
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import Outcome, to_outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.verbs.decorator import verb
from tidyval.yardstick import (
    accuracy,
    f_meas,
    kap,
    mae,
    mae_vec,
    mn_log_loss,
    pr_auc,
    precision,
    recall,
    rmse,
    rmse_vec,
    roc_auc,
    rsq,
    rsq_vec,
    sens,
    spec,
)
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.metric import Metric, as_metric, warn_of_dropped_rows

Scores: TypeAlias = dict[str, float]
Summary: TypeAlias = Callable[[pl.DataFrame, Any, Any], Mapping[str, float]]
"""A function of the held-out rows, the outcome's levels and the method's name."""

_LEAST_PROBABILITY = 1e-15


def metrics_of(summary: object, levels: Sequence[str]) -> dict[str, Metric] | None:
    """The metrics of one of caret's own summaries, by caret's names; None for any other."""
    chosen: dict[str, Callable[..., Any]]
    if summary is defaultSummary:
        numeric = {"RMSE": rmse, "Rsquared": rsq, "MAE": mae}
        chosen = {"Accuracy": accuracy, "Kappa": kap} if levels else numeric
    elif summary is mnLogLoss:
        chosen = {"logLoss": mn_log_loss}
    elif summary is twoClassSummary:
        chosen = {"ROC": roc_auc, "Sens": sens, "Spec": spec}
    elif summary is prSummary:
        chosen = {"AUC": pr_auc, "Precision": precision, "Recall": recall, "F": f_meas}
    else:
        return None
    if summary is not defaultSummary and len(levels) < 2:
        raise ArgumentError(f"{summary.__name__}() needs classes. For numbers, use defaultSummary.")
    if summary in (twoClassSummary, prSummary) and len(levels) > 2:
        raise ArgumentError(
            f"{summary.__name__}() needs two classes, not {listing(levels)}. "
            "Use defaultSummary or mnLogLoss."
        )
    return {name: as_metric(function) for name, function in chosen.items()}


def score(metrics: Mapping[str, Metric], truth: Outcome, made: Predictions) -> dict[str, Floats]:
    """Each metric's value for each candidate."""
    estimates = {kind: made[name] for kind, name in truth.scored_by.items() if name in made}
    if "logLoss" in metrics and "probabilities" in made:
        estimates["prob"] = made["probabilities"].clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    if "AUC" in metrics:
        note_correction("the precision-recall area starts at a recall of zero")
    cases = {
        kind: Cases(truth.values[None], values, None, truth.levels, truth.event)
        for kind, values in estimates.items()
    }
    scores = {name: metric.score(cases[metric.kind]) for name, metric in metrics.items()}
    warn_of_dropped_rows(np.concatenate([s.rows for s in scores.values()]), len(truth.values))
    return {name: each.values for name, each in scores.items()}


def as_boolean(truth: Outcome, is_boolean: bool) -> Outcome:
    """Classes that were booleans before they became a factor have True as their event."""
    return replace(truth, is_boolean=is_boolean) if isinstance(truth, ClassOutcome) else truth


def paired_classes(predicted: pl.Series, observed: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Both as factors with the levels of `observed`, or of whichever is a factor already."""
    check_lengths(predicted, observed)
    if isinstance(observed.dtype, pl.Enum) or isinstance(predicted.dtype, pl.Enum):
        dtype = observed.dtype if isinstance(observed.dtype, pl.Enum) else predicted.dtype
    elif observed.dtype == pl.Boolean:
        dtype = as_classes(observed).dtype
    elif predicted.dtype == observed.dtype and not predicted.dtype.is_float():
        dtype = as_factor(pl.concat([observed, predicted])).dtype
    else:
        dtype = as_factor(observed).dtype
    return _among(predicted, dtype), _among(observed, dtype)


def _among(given: pl.Series, dtype: pl.DataType) -> pl.Series:
    factor = with_levels(given, dtype)
    if (lost := is_missing(factor) & ~is_missing(given)).any():
        raise DataError(
            f"`{given.name}` holds {listing(given.filter(lost).unique(maintain_order=True))}, but "
            f"the classes are {listing(levels_of(dtype))}. Use the same levels throughout."
        )
    return factor


def check_lengths(first: pl.Series, second: pl.Series) -> None:
    if len(first) != len(second) or not len(first):
        raise DataError(
            f"`{first.name}` and `{second.name}` need a value each for the same rows, but have "
            f"{len(first)} and {len(second)}."
        )


def _summarise(summary: Summary, data: Data, lev: Sequence[str] | None) -> Scores:
    frame = as_frame(data)
    observed = get_column(frame, "obs", "data")
    is_boolean = observed.dtype == pl.Boolean and lev is None
    if not observed.dtype.is_numeric():
        if lev is not None:
            observed = _among(
                observed,
                factor_dtype([*dict.fromkeys(as_labels(as_column(lev, "lev")).drop_nulls())]),
            )
        if summary is not mnLogLoss:
            predicted, observed = paired_classes(get_column(frame, "pred", "data"), observed)
    truth = as_boolean(to_outcome(observed), is_boolean)
    metrics = metrics_of(summary, truth.levels) or {}
    kinds = {metric.kind for metric in metrics.values()}
    made = Predictions(
        numeric=_numbers(get_column(frame, "pred", "data"), observed)
        if "numeric" in kinds
        else None,
        classes=codes(predicted)[None] if "class" in kinds else None,
        probabilities=_probabilities(frame, truth, summary) if "prob" in kinds else None,
    )
    return {name: float(values[0]) for name, values in score(metrics, truth, made).items()}


def _numbers(predicted: pl.Series, observed: pl.Series) -> Floats:
    check_lengths(predicted, observed)
    return to_floats(predicted)[None]


def _probabilities(frame: pl.DataFrame, truth: Outcome, summary: Summary) -> Floats:
    """A summary of two classes reads the event's column alone."""
    levels = truth.levels
    if summary is mnLogLoss:
        return to_matrix([get_column(frame, name, "lev") for name in levels], frame.height)[None]
    return to_floats(get_column(frame, levels[truth.event], "lev"))[None]


@verb("caret")
def defaultSummary(
    data: Data, lev: Sequence[str] | None = None, model: str | None = None
) -> Scores:
    """`postResample` of the columns `pred` and `obs`.

    `train` calls every summary with the levels as `lev` and the method's name as `model`.

    >>> from tidyval import caret
    >>> caret.defaultSummary(pl.DataFrame({"obs": [1, 2, 3], "pred": [2, 3, 4]}))["RMSE"]
    1.0
    """
    return _summarise(defaultSummary, data, lev)


@verb("caret")
def twoClassSummary(
    data: Data, lev: Sequence[str] | None = None, model: str | None = None
) -> Scores:
    """ROC, Sens and Spec, from `obs`, `pred` and a column of the first level's probability.

    Give it to `trainControl` as `summaryFunction`, with `classProbs=True`. `lev` and `model` are as
    in `defaultSummary`.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example").rename({"truth": "obs", "predicted": "pred"})
    >>> round(caret.twoClassSummary(scored, lev=["Class1", "Class2"])["ROC"], 3)
    0.939
    """
    return _summarise(twoClassSummary, data, lev)


@verb("caret")
def prSummary(data: Data, lev: Sequence[str] | None = None, model: str | None = None) -> Scores:
    """AUC, Precision, Recall and F, from the same columns as `twoClassSummary`.

    The area is `tv.pr_auc`. caret leaves out the curve's first segment, and so gets less.

    Give it to `trainControl` as `summaryFunction`, with `classProbs=True`. `lev` and `model` are as
    in `defaultSummary`.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example").rename({"truth": "obs", "predicted": "pred"})
    >>> round(caret.prSummary(scored, lev=["Class1", "Class2"])["F"], 3)
    0.849
    """
    return _summarise(prSummary, data, lev)


@verb("caret")
def mnLogLoss(data: Data, lev: Sequence[str] | None = None, model: str | None = None) -> Scores:
    """The mean log loss, from `obs` and a column of probabilities named for each level.

    Give it to `trainControl` as `summaryFunction`, with `classProbs=True`. `lev` and `model` are as
    in `defaultSummary`.

    >>> from tidyval import caret
    >>> scored = tv.data("two_class_example").rename({"truth": "obs", "predicted": "pred"})
    >>> round(caret.mnLogLoss(scored, lev=["Class1", "Class2"])["logLoss"], 3)
    0.328
    """
    return _summarise(mnLogLoss, data, lev)


def postResample(pred: Vector, obs: Vector) -> Scores:
    """RMSE, Rsquared (the squared correlation) and MAE for numbers; else Accuracy and Kappa.

    `pred` holds the predictions, and `obs` the true values.

    >>> tv.caret.postResample(list("abbb"), list("aabb"))
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    predicted, observed = as_column(pred, "pred"), as_column(obs, "obs")
    check_lengths(predicted, observed)
    return _summarise(defaultSummary, pl.DataFrame([predicted, observed]), None)


def _error(pred: Vector, obs: Vector, na_rm: bool, metric: Callable[..., float]) -> float:
    predicted, observed = as_column(pred, "pred"), as_column(obs, "obs")
    check_lengths(predicted, observed)
    if not (predicted.dtype.is_numeric() and observed.dtype.is_numeric()):
        raise DataError("`pred` and `obs` must be numbers. For classes, use postResample().")
    gaps = is_missing(predicted) | is_missing(observed)
    if not check_flag(na_rm, "na_rm") and gaps.any():
        return math.nan
    return metric(observed.filter(~gaps), predicted.filter(~gaps))


@verb("caret")
def RMSE(pred: Vector, obs: Vector, na_rm: bool = False) -> float:
    """The root mean squared error of `pred` against `obs`. `na_rm` drops incomplete pairs.

    >>> tv.caret.RMSE([1, 2], [4, 5])
    3.0
    """
    return _error(pred, obs, na_rm, rmse_vec)


@verb("caret")
def MAE(pred: Vector, obs: Vector, na_rm: bool = False) -> float:
    """The mean absolute error of `pred` against `obs`. `na_rm` drops incomplete pairs.

    >>> tv.caret.MAE([1, 2], [2, 5])
    2.0
    """
    return _error(pred, obs, na_rm, mae_vec)


@verb("caret")
def R2(pred: Vector, obs: Vector, *, na_rm: bool = False) -> float:
    """The squared correlation of `pred` and `obs`. `na_rm` drops incomplete pairs.

    >>> round(tv.caret.R2([1, 2, 3], [1, 3, 2]), 2)
    0.25
    """
    return _error(pred, obs, na_rm, rsq_vec)

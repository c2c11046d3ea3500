"""Recursive feature elimination: `rfe` and its control."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.caret.control import TrainControl, draw_splits, trainControl
from tidyval.caret.inputs import read_rows
from tidyval.caret.summaries import postResample
from tidyval.classic.fitting import Fit, Given, best_guess, predicted
from tidyval.classic.forests import RandomForest, importance, randomForest
from tidyval.classic.text import frame_lines
from tidyval.core.arguments import check_choice, check_flag, check_whole, one_or_more
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.factors import levels_of
from tidyval.core.frames import is_missing, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.models import linear_reg
from tidyval.random.stream import current_stream
from tidyval.rsample import analysis, assessment
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import RfeVerbs

_TRIAL_ROWS = 10


class RfeFunctions(NamedTuple):
    """How `rfe` fits a model to `(x, y, **options)`, and scores each column of that fit."""

    fit: Callable[..., Fit]
    rank: Callable[[Any], Floats]


def _fit_lm(x: pl.DataFrame, y: pl.Series) -> Fit:
    if not all(dtype.is_numeric() for dtype in x.dtypes):
        raise DataError("lmFuncs needs numeric predictors. Make them with tv.model_matrix().")
    return Fit(*Given(None, x, y, None).fit(linear_reg()))


def _rank_lm(fit: Fit) -> Floats:
    assert isinstance(fit.model.fit, LinearFit)
    return np.nan_to_num(abs(fit.model.fit.coefficients[1:]))


def _fit_forest(x: pl.DataFrame, y: pl.Series, **options: Any) -> Fit:
    return randomForest(x, y, importance=True, **options)


def _rank_forest(fit: RandomForest) -> Floats:
    table = importance(fit)
    assert isinstance(table, pl.DataFrame)
    return np.asarray(table[:, 1 : 1 + (len(fit.levels) or 1)].to_numpy().mean(axis=1))


lmFuncs = RfeFunctions(_fit_lm, _rank_lm)
"""Linear models, whose columns rank by the size of their coefficients, so scale them first."""
rfFuncs = RfeFunctions(_fit_forest, _rank_forest)
"""Random forests, whose columns rank by what shuffling them costs."""


class RfeControl(NamedTuple):
    functions: RfeFunctions
    resampling: TrainControl


def rfeControl(
    functions: RfeFunctions,
    *,
    method: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
) -> RfeControl:
    """Say which model `rfe` fits, `lmFuncs` or `rfFuncs`, and how it resamples.

    `method` is "boot", "cv", "repeatedcv" or "LGOCV". See `trainControl` for `number`, `repeats`
    and `p`.

    >>> tv.caret.rfeControl(tv.caret.lmFuncs, method="cv").resampling.number
    10
    """
    if not isinstance(functions, RfeFunctions):
        raise ArgumentError("`functions` must be caret.lmFuncs or caret.rfFuncs.")
    check_choice(method, "method", ("boot", "cv", "repeatedcv", "LGOCV"))
    return RfeControl(functions, trainControl(method, number, repeats, p))


@frozen
class Rfe(RfeVerbs):
    """`results` scores each number of `Variables`, and `fit` uses the `optVariables`."""

    results: pl.DataFrame
    optVariables: list[str]
    metric: str
    fit: Fit

    @property
    def bestSubset(self) -> int:
        return len(self.optVariables)

    def __repr__(self) -> str:
        top = self.optVariables[:5]
        return "\n".join([
            "Recursive feature selection", "", "Resampling performance over subset size:", "",
            *frame_lines(self.results, 4), "",
            f"The top {len(top)} variables (out of {self.bestSubset}):", f"   {', '.join(top)}",
        ])  # fmt: skip


def _draw_trial_rows(y: pl.Series) -> None:
    """caret first tries its summary on made-up rows."""
    stream, size = current_stream(), min(_TRIAL_ROWS, len(y))
    for _ in range(2):
        stream.indices(len(y), size)
    stream.uniforms(0 if y.dtype.is_numeric() else size * len(levels_of(y.dtype)))


@verb("caret", options=True, replay="never")
def rfe(
    x: Data | Vector,
    y: Vector,
    sizes: int | Sequence[int] = (4, 8, 16),
    metric: str | None = None,
    maximize: bool | None = None,
    *,
    rfeControl: RfeControl,
    **dots: Any,
) -> Rfe:
    """Choose how many of the predictors `x` to keep, and which, by resampling.

    Within each resample the predictors are ranked once, and the model is fitted to the best of each
    of the `sizes`. `metric` is "RMSE" or "Accuracy" by default. Further arguments go to the model.

    `y` is the outcome, `maximize` says whether more of `metric` is better, and `rfeControl` comes
    from the function of that name.

    >>> cars, control = tv.data("mtcars"), tv.caret.rfeControl(tv.caret.lmFuncs, number=3)
    >>> found = tv.caret.rfe(cars[:, 1:], cars["mpg"], [2, 4], rfeControl=control)
    >>> found.results["Variables"].to_list()
    [2, 4, 10]
    """
    if not isinstance(rfeControl, RfeControl):
        raise ArgumentError("`rfeControl` must come from rfeControl().")
    (functions, resampling), rows = rfeControl, read_rows(x, y, None, None)
    if dots and functions.fit is _fit_lm:
        raise ArgumentError(f"lmFuncs takes no further arguments. Remove {listing(dots)}.")
    if any(is_missing(column).any() for column in (*rows.x, rows.y)):
        raise DataError("`x` or `y` has missing values. Drop or impute those rows.")
    names = rows.x.columns
    wanted = {check_whole(size, "sizes") for size in one_or_more(sizes)}
    counts = sorted({min(size, len(names)) for size in wanted} | {len(names)}, reverse=True)
    splits = draw_splits(resampling, rows.y, rows.x.with_columns(rows.y.alias(".outcome")))
    _draw_trial_rows(rows.y)
    scores, merits = [], np.zeros((len(splits), len(names)))
    for merit, split in zip(merits, splits.values(), strict=True):
        inside, held, ranked = analysis(split), assessment(split), names
        for count in counts:
            fit = functions.fit(pick(inside, ranked[:count]), inside[".outcome"], **dots)
            guess = best_guess(fit, predicted(fit, held))
            scores.append({"Variables": count, **postResample(guess, held[".outcome"])})
            if count == len(names):
                merit[:] = functions.rank(fit)
                ranked = [names[at] for at in np.argsort(-merit, kind="stable")]
    each = pl.exclude("Variables").fill_nan(None)
    table = (
        pl.DataFrame(scores).group_by("Variables").agg(each.mean(), each.std().name.suffix("SD"))
    )
    table, known = table.sort("Variables"), list(scores[0])[1:]
    metric = known[0] if metric is None else check_choice(metric, "metric", known)
    is_high = (
        metric not in ("RMSE", "MAE") if maximize is None else check_flag(maximize, "maximize")
    )
    best = table.sort(metric, descending=is_high, nulls_last=True, maintain_order=True)[0, 0]
    chosen = [names[at] for at in np.argsort(-merits.mean(axis=0), kind="stable")[:best]]
    return Rfe(table, chosen, metric, functions.fit(pick(rows.x, chosen), rows.y, **dots))


@verb("caret", replay="never")
def predict(object: Rfe, newdata: Data | Vector) -> pl.Series:
    """Predict numbers or classes by the model of the chosen predictors."""
    return best_guess(object.fit, predicted(object.fit, newdata))

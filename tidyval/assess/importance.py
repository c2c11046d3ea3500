"""How much each predictor matters to a fitted model."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_strings, check_whole
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import factor_dtype, with_levels
from tidyval.core.frames import check_rows, get_column
from tidyval.core.intake import Data, as_frame
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.prediction import known_outcome
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.training import ModelFit
from tidyval.random.stream import current_stream
from tidyval.verbs import generics
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick import accuracy, rmse
from tidyval.yardstick.metric import as_metric


def _model_fit(object: Any) -> ModelFit:
    if isinstance(object, ModelFit | LinearModel):
        return object if isinstance(object, ModelFit) else object.model
    if isinstance(inner := getattr(object, "model", None), ModelFit):
        return inner
    if not hasattr(object, "extract_fit_parsnip"):
        raise ArgumentError(f"vi() needs a fitted model or workflow, not {type(object).__name__}.")
    fit: ModelFit = object.extract_fit_parsnip()
    return fit


def _engines_own(object: Any, penalty: float | None) -> pl.DataFrame:
    fit = object if isinstance(object, EngineFit) else _model_fit(object).fit
    if penalty is None:
        return fit.importance()
    if not isinstance(fit, GlmnetFit):
        raise ArgumentError("`lambda_` is for glmnet fits only.")
    return fit.importance(penalty)


@verb("vip", replay="never")
def vi(
    object: Any,
    method: str = "model",
    feature_names: Sequence[str] | None = None,
    *,
    lambda_: float | None = None,
    sort: bool = True,
    scale: bool = False,
    train: Data | None = None,
    target: str | None = None,
    metric: Callable[..., pl.DataFrame] | None = None,
    nsim: int = 1,
) -> pl.DataFrame:
    """Score the predictors of a fitted model or workflow; `scale` puts the top score at 100.

    `method="model"` gives the engine's own measure: the size of the test statistic for lm and
    glm, of the coefficient for glmnet (at the model's penalty, or at `lambda_`), and the gain of
    splits for trees.

    `method="permute"` works for any model. It shuffles each column of `train` but `target`,
    `nsim` times, and gives the mean harm to a yardstick `metric` (rmse or accuracy by default).
    Held-out rows are the fairer choice for `train`.

    >>> tv.vi(tv.lm("mpg ~ hp + wt", tv.data("mtcars")))["Variable"].to_list()
    ['wt', 'hp']
    """
    if check_choice(method, "method", ("model", "permute")) == "model":
        if nsim != 1 or any(one is not None for one in (feature_names, train, target, metric)):
            raise ArgumentError(
                "`feature_names`, `train`, `target`, `metric` and `nsim` need method='permute'."
            )
        table = _engines_own(object, lambda_)
    else:
        if train is None or target is None:
            raise ArgumentError("method='permute' needs rows as `train`, and the `target` column.")
        if lambda_ is not None:
            raise ArgumentError("`lambda_` needs method='model'.")
        fit = _model_fit(object)
        model = fit if isinstance(object, LinearModel) else object
        harm = _Harm(model, fit, as_frame(train, "train"), target, metric)
        table = harm.table(feature_names, check_whole(nsim, "nsim", 1, 100_000))
    if check_flag(sort, "sort"):
        table = table.sort("Importance", descending=True, maintain_order=True)
    top = table["Importance"].to_numpy().max(initial=0)
    if check_flag(scale, "scale") and top > 0:
        table = table.with_columns(pl.col("^(Importance|StDev)$") / top * 100)
    return table


def _on_the_models_scale(model: Any, fit: ModelFit, data: pl.DataFrame) -> pl.Series:
    """The outcome, after any transformation."""
    if isinstance(model, Workflow):
        truth = model.fitted.mold.truth(model.fitted.mold.processed(data))
    else:
        truth = known_outcome(fit, data)
    if truth is None:
        raise DataError(f"`train` must hold the model's outcome, {fit.target.name!r}.")
    return truth


class _Harm:
    """How much worse a metric gets when one column is shuffled."""

    def __init__(
        self,
        model: Any,
        fit: ModelFit,
        data: pl.DataFrame,
        target: str,
        metric: Callable[..., pl.DataFrame] | None,
    ) -> None:
        check_rows(data, "train")
        self._model, self._data, self._target = model, data, target
        self._metric = (
            (rmse if isinstance(fit.target, NumericOutcome) else accuracy)
            if metric is None
            else metric
        )
        described = as_metric(self._metric)
        if (described.kind == "numeric") != (isinstance(fit.target, NumericOutcome)):
            raise ArgumentError(f"{described.name} is no metric for {fit.spec.mode}.")
        self._sign = 1 if described.direction == "minimize" else -1
        self._type = "prob" if "prob" in described.kind else described.kind
        truth = get_column(data, target, "target")
        if isinstance(fit.target, NumericOutcome):
            truth = _on_the_models_scale(model, fit, data)
        else:
            truth = with_levels(truth, factor_dtype(fit.target.levels, fit.target.ordered))
        self._truth = truth.alias("truth")

    def _score(self, data: pl.DataFrame) -> float:
        predicted = generics.dispatch("predict", self._model, data, self._type)
        columns = predicted.columns[:1] if predicted.width == 2 else predicted.columns
        scores = self._metric(predicted.hstack([self._truth]), "truth", *columns)
        return float(scores[".estimate"].to_numpy()[0])

    def _shuffled(self, name: str) -> pl.DataFrame:
        order = current_stream().indices(self._data.height)
        column = get_column(self._data, name, "feature_names")[order]
        return self._data.clone().replace_column(self._data.get_column_index(name), column)

    def table(self, names: Sequence[str] | None, repeats: int) -> pl.DataFrame:
        if names is None:
            names = [name for name in self._data.columns if name != self._target]
        names = check_strings(names, "feature_names")
        scores = np.array([[self._score(self._shuffled(n)) for n in names] for _ in range(repeats)])
        harms = self._sign * (scores - self._score(self._data))
        table = pl.DataFrame({"Variable": names, "Importance": harms.mean(axis=0)})
        return table.with_columns(StDev=harms.std(axis=0, ddof=1)) if repeats > 1 else table

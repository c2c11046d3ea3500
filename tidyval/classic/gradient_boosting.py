"""xgboost's own functions, with R's seeds and folds."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import finite_numbers, matrix_like, numeric_matrix
from tidyval.classic.text import numbered_columns
from tidyval.core.arguments import check_flag, check_strings, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, FitError, import_extra
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.outcomes.predictors import Predictors
from tidyval.random.stream import LARGEST_SEED, current_stream, seed_or_drawn
from tidyval.verbs.methods import BoosterVerbs
from tidyval.verbs.record import Recorded


@frozen
class DMatrix(Recorded):
    """Numeric predictors, with any labels and weights."""

    x: Predictors
    label: Floats | None
    weight: Floats | None

    def native(self) -> Any:
        xgboost = import_extra("xgboost", "xgboost", "xgb_train()")
        return xgboost.DMatrix(self.x.values, self.label, weight=self.weight)

    def __repr__(self) -> str:
        return f"xgb.DMatrix  dim: {self.x.height} x {len(self.x.names)}"


@frozen
class Booster(BoosterVerbs):
    """`booster` is xgboost's own object. `evaluation_log` has the watched scores of each round."""

    booster: Any
    names: tuple[str, ...]
    evaluation_log: pl.DataFrame
    best_iteration: int | None

    def __repr__(self) -> str:
        rounds = self.booster.num_boosted_rounds()
        return f"xgboost booster of {rounds} rounds on {len(self.names)} features"


@frozen
class CrossValidated(Recorded):
    """`evaluation_log` has each round's scores over the `folds`, whose rows count from zero."""

    row_data: ClassVar[tuple[str, ...]] = ("folds",)

    evaluation_log: pl.DataFrame
    best_iteration: int | None
    folds: list[Ints]

    def __repr__(self) -> str:
        return repr(self.evaluation_log)


@verb("xgboost", name="xgb.DMatrix", replay="never")
def xgb_DMatrix(data: Table, label: Vector | None = None, weight: Vector | None = None) -> DMatrix:
    """The numeric columns of `data`, with a `label` and a `weight` for each row.

    >>> cars = tv.data("mtcars")
    >>> tv.classic.xgb_DMatrix(cars.drop("mpg"), cars["mpg"])
    xgb.DMatrix  dim: 32 x 10
    """
    x = numeric_matrix(data, "data", missing=True)
    label, weight = (
        None if given is None else finite_numbers(given, name, x.height)
        for name, given in (("label", label), ("weight", weight))
    )
    return DMatrix(x, label, weight)


def _parameters(
    params: Mapping[str, Any] | None, data: object, more: Mapping[str, Any]
) -> dict[str, Any]:
    if not isinstance(data, DMatrix) or data.label is None:
        raise ArgumentError("`data` must come from xgb_DMatrix(), with a `label`.")
    if not isinstance(params, Mapping | None):
        raise ArgumentError("`params` must be a dict, such as {'max_depth': 2}.")
    named = {k.replace(".", "_").rstrip("_"): v for k, v in {**(params or {}), **more}.items()}
    return {k: v.to_list() if isinstance(v, pl.Series) else v for k, v in named.items()}


def _run(function: str, *arguments: Any, **options: Any) -> Any:
    xgboost = import_extra("xgboost", "xgboost", f"xgb_{function}()")
    if (patience := options["early_stopping_rounds"]) is not None:
        options["early_stopping_rounds"] = check_whole(patience, "early_stopping_rounds")
    try:
        return getattr(xgboost, function)(*arguments, **options)
    except xgboost.core.XGBoostError as error:
        raise FitError(f"xgboost stopped: {str(error).splitlines()[0]}") from None


def _log(scores: Mapping[str, Any]) -> pl.DataFrame:
    table = pl.DataFrame({name.replace("-", "_"): list(each) for name, each in scores.items()})
    return table.insert_column(0, pl.Series("iter", range(1, table.height + 1)))


@verb("xgboost", name="xgb.train", options=True, replay="never")
def xgb_train(
    params: Mapping[str, Any] | None = None,
    data: DMatrix | None = None,
    nrounds: int | None = None,
    evals: Mapping[str, DMatrix] | None = None,
    *,
    verbose: int = 1,
    print_every_n: int = 1,
    early_stopping_rounds: int | None = None,
    maximize: bool | None = None,
    **more: Any,
) -> Booster:
    """Boost `nrounds` trees on `data`, with xgboost's `params`, or those as further arguments.

    The sets in `evals` are scored after each round, and printed every `print_every_n` unless
    `verbose` is 0. Training ends once the last has not improved for `early_stopping_rounds`;
    `maximize` says whether more is better.

    >>> cars = tv.data("mtcars")
    >>> tv.classic.xgb_train({"max_depth": 2}, tv.classic.xgb_DMatrix(cars[:, 1:], cars["mpg"]), 3)
    xgboost booster of 3 rounds on 10 features
    """
    settings, history = _parameters(params, data, more), dict[str, Any]()
    assert data is not None
    watched = {} if evals is None else evals
    if not (isinstance(watched, Mapping) and all(isinstance(v, DMatrix) for v in watched.values())):
        raise ArgumentError("`evals` must be a dict of results of xgb_DMatrix().")
    if early_stopping_rounds and not watched:
        raise ArgumentError("`early_stopping_rounds` needs a set in `evals` to watch.")
    settings["seed"] = seed_or_drawn(settings.get("seed"), LARGEST_SEED)
    booster = _run(
        "train", settings, data.native(), check_whole(nrounds, "nrounds"),
        evals=[(each.native(), name) for name, each in watched.items()],
        evals_result=history,
        verbose_eval=bool(verbose) and check_whole(print_every_n, "print_every_n"),
        early_stopping_rounds=early_stopping_rounds, maximize=maximize,
    )  # fmt: skip
    scores = {f"{name}_{k}": v for name, each in history.items() for k, v in each.items()}
    best = booster.best_iteration + 1 if early_stopping_rounds else None
    return Booster(booster, data.x.names, _log(scores), best)


def _folds(label: Floats, count: int, by_class: bool) -> list[Ints]:
    stream = current_stream()
    if not by_class:
        return np.split(stream.indices(len(label)), len(label) // count * np.arange(1, count))
    # R balances a shuffled copy of the labels, so the classes are even only by chance.
    label = label[stream.indices(len(label))]
    numbers = np.empty(len(label), np.int64)
    for rows in (np.flatnonzero(label == value) for value in np.unique(label)):
        even, spare = np.tile(np.arange(count), len(rows) // count), len(rows) % count
        numbers[rows] = np.append(even, stream.indices(count, spare))[stream.indices(len(rows))]
    return [np.flatnonzero(numbers == at) for at in range(count)]


@verb("xgboost", name="xgb.cv", options=True, replay="never")
def xgb_cv(
    params: Mapping[str, Any] | None = None,
    data: DMatrix | None = None,
    nrounds: int | None = None,
    nfold: int | None = None,
    *,
    metrics: Any = (),
    stratified: bool = True,
    verbose: int = 1,
    print_every_n: int = 1,
    early_stopping_rounds: int | None = None,
    maximize: bool | None = None,
    **more: Any,
) -> CrossValidated:
    """Score each round in `nfold` folds by the `metrics`; `stratified` picks R's folds for classes.

    `params`, `data`, `nrounds`, `verbose`, `print_every_n`, `early_stopping_rounds` and `maximize`
    are as in `xgb_train`.

    >>> cars = tv.data("mtcars")
    >>> rows = tv.classic.xgb_DMatrix(cars[:, 1:], cars["mpg"])
    >>> tv.classic.xgb_cv({}, rows, 2, nfold=3, verbose=0).evaluation_log.height
    2
    """
    settings = _parameters(params, data, more)
    assert data is not None and data.label is not None
    classifies = str(settings.get("objective")).startswith(("binary", "multi"))
    count = check_whole(nfold, "nfold", 2, data.x.height)
    folds = _folds(data.label, count, classifies and check_flag(stratified, "stratified"))
    scores = _run(
        "cv", settings, data.native(), check_whole(nrounds, "nrounds"),
        metrics=list(check_strings(metrics, "metrics")),
        folds=[(np.concatenate(folds[:k] + folds[k + 1 :]), held) for k, held in enumerate(folds)],
        as_pandas=False,
        verbose_eval=bool(verbose) and check_whole(print_every_n, "print_every_n"),
        early_stopping_rounds=early_stopping_rounds, maximize=maximize,
    )  # fmt: skip
    table = _log(scores).with_columns(pl.col("^.*_std$") * np.sqrt(count / (count - 1)))
    return CrossValidated(table, table.height if early_stopping_rounds else None, folds)


@verb("stats", replay="never")
def predict(
    object: Booster, newdata: Table | DMatrix, outputmargin: bool = False
) -> pl.Series | pl.DataFrame:
    """What the objective predicts, such as chances; with `outputmargin`, the sums of the trees."""
    x = newdata.x.values if isinstance(newdata, DMatrix) else newdata
    made = object.booster.inplace_predict(
        matrix_like(object.names, x, "newdata", missing=True),
        iteration_range=(0, object.best_iteration or 0),
        predict_type="margin" if check_flag(outputmargin, "outputmargin") else "value",
    ).astype(np.float64)
    return pl.Series("pred", made) if made.ndim == 1 else numbered_columns("class", made)


@verb("xgboost", name="xgb.importance", replay="never")
def xgb_importance(model: Any) -> pl.DataFrame:
    """Each feature's share of the gain, the rows and the number of the splits in a boosted `model`.

    >>> fit = tv.boost_tree("regression", trees=3).fit("mpg ~ wt", tv.data("mtcars"))
    >>> tv.classic.xgb_importance(fit.extract_fit_engine()).row(0)
    ('wt', 1.0, 1.0, 1.0)
    """
    if not hasattr(model, "booster"):
        raise ArgumentError("`model` must come from xgb_train(), or be an xgboost engine's fit.")
    keys = model.booster.feature_names or [f"f{at}" for at in range(len(model.names))]
    kinds = {"Gain": "total_gain", "Cover": "total_cover", "Frequency": "weight"}
    scores = {name: model.booster.get_score(importance_type=kind) for name, kind in kinds.items()}
    shares = {name: [each.get(key) for key in keys] for name, each in scores.items()}
    table = pl.DataFrame({"Feature": model.names, **shares}).drop_nulls()
    return table.with_columns(pl.col(*kinds) / pl.col(*kinds).sum()).sort("Gain", descending=True)

"""The xgboost engine of `boost_tree`."""

import re
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import corrects, note_tie
from tidyval.core.errors import ArgumentError, DataError, FitError, import_extra, listing, warn
from tidyval.core.frozen import frozen
from tidyval.core.names import make_unique
from tidyval.numerics.cart.layout import MOST_TREES
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.boosted_sparse import Input, as_if_dense, sparse_input
from tidyval.parsnip.engines.rpart import importance_frame
from tidyval.parsnip.engines.tree_arguments import (
    predictor_share,
    rounds_within,
    thread_count,
    validation_rows,
)
from tidyval.random.stream import seed_or_drawn

_LARGEST = float(np.finfo(np.float32).max)
_LARGEST_INTEGER = 2**31 - 1
# Below this many values, xgboost's threads cost more than they save.
_THREADED_CELLS = 50_000
_FOLLOW_NODE_ORDER = ("mtry", "grow_policy", "max_leaves", "tree_method")
_PASSED_ON = (
    *("lambda_", "alpha", "scale_pos_weight", "max_delta_step", "base_score", "eval_metric"),
    *("tree_method", "max_bin", "grow_policy", "max_leaves", "num_parallel_tree"),
    *("colsample_bylevel", "tweedie_variance_power", "huber_slope"),
)


@frozen
class BoostedFit(EngineFit):
    """`booster` is xgboost's own object. `history` is the watched metric after each round."""

    booster: Any
    params: Arguments
    names: tuple[str, ...]
    trees: int
    event: int | None
    """The class whose probability a two-class booster predicts."""
    history: Floats
    best_iteration: int | None
    drops_zeros: bool = False
    """Whether zeros are read as missing, as R does in a sparse matrix."""

    def rounds(self, trees: int | None = None) -> int:
        """How many rounds predict, had training been limited to `trees`."""
        trees = self.trees if trees is None else check_whole(trees, "trees", 1, self.trees)
        return rounds_within(trees, self.history, self.best_iteration)

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        _check_range(x)
        spans = []
        for values in submodels:
            trees = values.get("trees", self.trees)
            rounds, in_r = self.rounds(trees), min(trees + 1, self.booster.num_boosted_rounds())
            differs = trees < self.trees and rounds != in_r
            if differs and not corrects("boosted submodel with the trees asked for"):
                rounds = in_r
            spans.append((0, rounds))
        lots = map(_zeros_as_missing, x.dense_batches()) if self.drops_zeros else x.dense_batches()
        made = [
            [self.booster.inplace_predict(rows, iteration_range=span) for span in spans]
            for rows in lots
        ]
        stacked = np.concatenate(made, axis=1, dtype=np.float64)
        if stacked.ndim == 3:
            return Predictions(classes=stacked.argmax(axis=2), probabilities=stacked)
        if self.event is None:
            return Predictions(numeric=stacked)
        pair = [1 - stacked, stacked] if self.event else [stacked, 1 - stacked]
        classes = np.where(stacked >= 0.5, self.event, 1 - self.event)
        return Predictions(classes=classes, probabilities=np.stack(pair, axis=2))

    def importance(self) -> pl.DataFrame:
        """Each predictor's share of the gain of all splits."""
        scores = self.booster.get_score(importance_type="total_gain")
        keys = self.booster.feature_names or [f"f{at}" for at in range(len(self.names))]
        gains = np.array([scores.get(key, 0.0) for key in keys])
        return importance_frame(self.names, gains / (gains.sum() or 1))

    def __repr__(self) -> str:
        lines = [
            "xgboost booster",
            f"  params: {', '.join(f'{name}={value!r}' for name, value in self.params.items())}",
            f"  features: {len(self.names)}",
            f"  rounds: {self.booster.num_boosted_rounds()}",
        ]
        if self.best_iteration is not None:
            lines.append(f"  best round: {self.rounds()} ({self.history[self.best_iteration]:.7g})")
        return "\n".join(lines)


class Xgboost(Engine):
    model = "boost_tree"
    name = "xgboost"
    function = "parsnip::xgb_train"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "mtry": ("colsample_bynode", None),
            "trees": ("nrounds", 15),
            "min_n": ("min_child_weight", 1),
            "tree_depth": ("max_depth", 6),
            "learn_rate": ("eta", 0.3),
            "loss_reduction": ("gamma", 0),
            "sample_size": ("subsample", 1),
            "stop_iter": ("early_stop", None),
        }
    )
    engine_arguments = MappingProxyType(
        {"validation": 0, "counts": True, "event_level": "first", "verbose": 0}
        | dict.fromkeys(("objective", "colsample_bytree", "nthread", "seed", *_PASSED_ON))
    )
    submodels = ("trees",)
    encoding = Encoding("one_hot", sparse=True)
    takes = Takes.WEIGHTS | Takes.SPARSE
    missing = "omitted by formula"
    parity = "xgboost"

    def fit(self, task: Task, arguments: Arguments) -> BoostedFit:
        xgboost = import_extra("xgboost", "xgboost", "boost_tree()")
        trees = check_whole(arguments["trees"], "trees", 1, MOST_TREES)
        patience = arguments["stop_iter"]
        patience = None if patience is None else check_whole(patience, "stop_iter", 2)
        verbose = bool(arguments["verbose"])
        validation = check_number(arguments["validation"], "validation", 0, 1)
        level = check_choice(arguments["event_level"], "event_level", ("first", "second"))
        event = int(level == "second") if len(task.y.levels) == 2 else None
        if level == "second" and event is None:
            raise ArgumentError("`event_level` needs an outcome with two classes.")
        _note_noisy_zeros(task.x)
        drops_zeros = task.sparse_in_r and not corrects("zeros are not missing for xgboost")
        way = drops_zeros, any(arguments[name] is not None for name in _FOLLOW_NODE_ORDER)
        if ("xgboost input", way) not in task.cache:
            task.cache["xgboost input", way] = _input(task.x, *way)
        given: Input = task.cache["xgboost input", way]
        params = _params(task, arguments)
        log: dict[str, dict[str, list[float]]] = {}
        try:
            training, watched = _matrices(
                xgboost, task, given, event, validation, params["nthread"]
            )
            params["seed"] = seed_or_drawn(arguments["seed"], _LARGEST_INTEGER)
            label = "validation" if validation else "training"
            booster = xgboost.train(
                params,
                training,
                trees,
                evals=[(watched, label)] if patience or validation or verbose else None,
                early_stopping_rounds=patience,
                evals_result=log,
                verbose_eval=verbose,
            )
        except xgboost.core.XGBoostError as error:
            reason = str(error).split("Stack trace")[0].strip()
            raise FitError(f"xgboost could not fit the model: {reason}") from None
        history = np.array(list(log[label].values())[-1] if log else [])
        best = booster.best_iteration if patience else None
        as_if_dense(booster, given.indicators)
        # xgboost refuses these characters in a name.
        booster.feature_names = make_unique(re.sub(r"[][<]", "_", name) for name in task.x.names)
        return BoostedFit(
            booster, params, task.x.names, trees, event, history, best, given.drops_zeros
        )


def _zeros_as_missing(values: Floats) -> Floats:
    return np.where(values == 0, np.nan, values)


def _input(x: Predictors, drops_zeros: bool, follows_node_order: bool) -> Input:
    _check_range(x)
    values = sparse_input(x, drops_zeros, follows_node_order)
    return values or Input(
        _zeros_as_missing(x.values) if drops_zeros else x.values, {}, drops_zeros
    )


def _params(task: Task, arguments: Arguments) -> dict[str, Any]:
    (rows, columns), classes = task.x.matrix.shape, len(task.y.levels)
    min_n = check_number(arguments["min_n"], "min_n", 0)
    if min_n > rows:
        warn(f"`min_n` is {min_n:g}, but there are {rows} rows, so {rows} is used.")
    threads = check_whole(arguments["nthread"] or 0, "nthread", 0)
    params: dict[str, Any] = {
        "objective": _objective(arguments["objective"], classes),
        "eta": check_number(arguments["learn_rate"], "learn_rate", 0),
        "max_depth": check_whole(arguments["tree_depth"], "tree_depth", 0, _LARGEST_INTEGER),
        "gamma": check_number(arguments["loss_reduction"], "loss_reduction", 0),
        "min_child_weight": min(min_n, rows),
        "subsample": check_number(arguments["sample_size"], "sample_size", 1e-12, 1),
        "nthread": thread_count(threads or (1 if rows * columns < _THREADED_CELLS else None)),
    }
    counts = check_flag(arguments["counts"], "counts")
    for name, given in (("colsample_bynode", "mtry"), ("colsample_bytree", "colsample_bytree")):
        if arguments[given] is not None:
            params[name] = predictor_share(arguments[given], given, columns, counts, "xgboost")
    if classes > 2:
        params["num_class"] = classes
    passed = {name.rstrip("_"): arguments[name] for name in _PASSED_ON}
    return params | {name: value for name, value in passed.items() if value is not None}


def _objective(given: object, classes: int) -> str:
    if classes:
        usual = "binary:logistic" if classes == 2 else "multi:softprob"
        return check_choice(given or usual, "objective", [usual])
    losses = ("squarederror", "squaredlogerror", "absoluteerror", "pseudohubererror", "logistic")
    choices = [f"reg:{loss}" for loss in (*losses, "gamma", "tweedie")] + ["count:poisson"]
    return check_choice(given or choices[0], "objective", choices)


def _matrices(
    xgboost: Any, task: Task, given: Input, event: int | None, validation: float, threads: int
) -> tuple[Any, Any]:
    """The rows to train on, and the rows to watch."""
    x, weights, key = given.values, task.weights, ("xgboost", event, id(given))
    y = task.y.values if event is None else task.y.values == event
    if not validation:
        if key not in task.cache:
            _check_outcome(task.y)
            task.cache[key] = xgboost.DMatrix(x, y, weight=weights, nthread=threads)
        return task.cache[key], task.cache[key]
    _check_outcome(task.y)
    kept, held = validation_rows(len(y), validation)
    weights = None if weights is None else weights[kept]
    return (
        xgboost.DMatrix(x[kept], y[kept], weight=weights, nthread=threads),
        xgboost.DMatrix(x[held], y[held], nthread=threads),
    )


def _check_outcome(y: Outcome) -> None:
    # A split's gain is the square of a sum of residuals.
    if isinstance(y, NumericOutcome) and np.abs(y.values - y.values.mean()).sum() > _LARGEST**0.5:
        raise DataError(
            f"xgboost works in single precision, for which {y.name!r} is too large. Rescale it."
        )


def _check_range(x: Predictors) -> None:
    if large := x.columns_with(lambda values: np.abs(values) > _LARGEST):
        raise DataError(
            f"xgboost works in single precision, in which {listing(large)} would be infinite. "
            "Rescale the values."
        )


def _note_noisy_zeros(x: Predictors) -> None:
    """R's `contr.poly` gives a middle level 1e-16, and a product with that can be split on."""
    crossed = {name for name in x.names if ":" in name}
    odd = {n for n in crossed if any(part.endswith((".L", ".C")) for part in n.split(":"))}
    if odd and not odd.isdisjoint(x.columns_with(lambda values: values == 0)):
        note_tie("an interaction with a polynomial contrast holds rounding noise in R")

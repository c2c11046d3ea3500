"""The lightgbm engine of `boost_tree`, with the arguments and the draws of R's bonsai."""

import re
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import corrects
from tidyval.core.errors import DataError, FitError, import_extra
from tidyval.core.frozen import frozen
from tidyval.core.names import make_unique
from tidyval.numerics.cart.layout import MOST_TREES
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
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
# Below this many values, lightgbm's threads cost more than they save.
_THREADED_CELLS = 50_000
_MOST_COLUMNS_BY_ROW = 100
_PASSED_ON = (
    *("num_leaves", "lambda_l1", "lambda_l2", "bagging_freq", "max_bin"),
    *("min_sum_hessian_in_leaf", "min_data_in_bin", "max_delta_step", "path_smooth"),
    *("extra_trees", "scale_pos_weight", "is_unbalance", "min_data_per_group", "cat_smooth"),
    *("cat_l2", "max_cat_to_onehot", "alpha", "tweedie_variance_power", "metric"),
)
_METRICS = (
    "l1",
    "l2",
    "rmse",
    "auc",
    "binary_logloss",
    "binary_error",
    "multi_logloss",
    "multi_error",
)
_LOSSES = (
    *("regression", "regression_l1", "huber", "fair", "poisson", "quantile", "mape", "gamma"),
    "tweedie",
)


@frozen
class LightBoostedFit(EngineFit):
    """`booster` is lightgbm's own object. `history` is the watched metric after each round."""

    booster: Any
    params: Arguments
    names: tuple[str, ...]
    trees: int
    classes: int
    history: Floats
    best_iteration: int | None
    gains: Floats

    def rounds(self, trees: int | None = None) -> int:
        """How many rounds predict, had training been limited to `trees`."""
        if trees is None:
            return rounds_within(self.trees, self.history, self.best_iteration)
        trees = check_whole(trees, "trees", 1, self.trees)
        rounds = rounds_within(trees, self.history, self.best_iteration)
        differs = rounds != min(trees, len(self.history) or trees)
        return trees if differs and not corrects("lightgbm submodels stop early") else rounds

    def _scores(self, x: Predictors, rounds: int, raw: bool = False) -> Floats:
        threads = _threads(self.params.get("num_threads", 0), x.height * rounds)
        scores: Floats = self.booster.predict(_matrix(x), 0, rounds, raw, num_threads=threads)
        return scores

    def raw(self, x: Predictors) -> Floats:
        return self._scores(x, self.rounds(), raw=self.classes > 0)

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        stacked = np.array([self._scores(x, self.rounds(one.get("trees"))) for one in submodels])
        if not self.classes:
            return Predictions(numeric=stacked)
        if stacked.ndim == 2:
            stacked = np.stack([1 - stacked, stacked], axis=2)
        return Predictions(classes=stacked.argmax(axis=2), probabilities=stacked)

    def importance(self) -> pl.DataFrame:
        """Each predictor's share of the gain of all splits."""
        return importance_frame(self.names, self.gains / (self.gains.sum() or 1))

    def __repr__(self) -> str:
        lines = [
            "lightgbm booster",
            f"  params: {', '.join(f'{name}={value!r}' for name, value in self.params.items())}",
            f"  features: {len(self.names)}",
            f"  rounds: {self.booster.current_iteration()}",
        ]
        if self.best_iteration is not None:
            lines.append(f"  best round: {self.rounds()} ({self.history[self.best_iteration]:.7g})")
        return "\n".join(lines)


def _matrix(x: Predictors) -> Any:
    from scipy.sparse import csr_matrix

    return csr_matrix(x.compressed) if x.has_sparse_zeros else x.values


def _threads(wanted: int, cells: int) -> int:
    return thread_count(wanted or (1 if cells < _THREADED_CELLS else None))


class Lightgbm(Engine):
    model = "boost_tree"
    name = "lightgbm"
    function = "bonsai::train_lightgbm"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "mtry": ("feature_fraction_bynode", None),
            "trees": ("num_iterations", 100),
            "min_n": ("min_data_in_leaf", 20),
            "tree_depth": ("max_depth", -1),
            "learn_rate": ("learning_rate", 0.1),
            "loss_reduction": ("min_gain_to_split", 0),
            "sample_size": ("bagging_fraction", 1),
            "stop_iter": ("early_stopping_round", None),
        }
    )
    engine_arguments = MappingProxyType(
        {"validation": 0, "counts": True, "num_threads": 0}
        | dict.fromkeys(("objective", "seed", *_PASSED_ON))
    )
    submodels = ("trees",)
    encoding = Encoding("none", sparse=True)
    takes = Takes.WEIGHTS | Takes.SPARSE
    missing = "omitted by formula"

    def fit(self, task: Task, arguments: Arguments) -> LightBoostedFit:
        lightgbm = import_extra("lightgbm", "lightgbm", "The lightgbm engine")
        trees = check_whole(arguments["trees"], "trees", 1, MOST_TREES)
        patience = arguments["stop_iter"]
        patience = None if patience is None else check_whole(patience, "stop_iter")
        if task.x.height < 2:
            raise DataError("The lightgbm engine needs at least two rows.")
        if abs(task.y.values).max() > _LARGEST:
            raise DataError(
                f"lightgbm reads the outcome in single precision, for which {task.y.name!r} is "
                "too large. Rescale it."
            )
        params = _params(task, arguments)
        validation = check_number(arguments["validation"], "validation", 0, 1)
        # parsnip evaluates the default seed twice, and bonsai gets the second.
        seed_or_drawn(arguments["seed"])
        params["seed"] = seed_or_drawn(arguments["seed"])
        threads = _threads(params.get("num_threads", 0), task.x.height * len(task.x.names))
        running = params | {"num_threads": threads, "verbose": -1, "feature_pre_filter": False}
        # Left alone, lightgbm picks a layout by timing both, which would make fits vary.
        layout = "row" if len(task.x.names) <= _MOST_COLUMNS_BY_ROW else "col"
        running |= {"deterministic": True, f"force_{layout}_wise": True}
        log: dict[str, dict[str, list[float]]] = {}
        try:
            training, watched = _datasets(lightgbm, task, validation, running)
            watching = {}
            if patience:
                stop = lightgbm.early_stopping(patience, verbose=False)
                record = lightgbm.record_evaluation(log)
                watching = {"valid_sets": [watched], "callbacks": [stop, record]}
            booster = lightgbm.train(
                running, training, trees, keep_training_booster=True, **watching
            )
        except lightgbm.basic.LightGBMError as error:
            raise FitError(f"lightgbm could not fit the model: {str(error).strip()}") from None
        history = np.array(next(iter(log["valid_0"].values())) if patience else [])
        best = booster.best_iteration - 1 if patience else None
        gains = booster.feature_importance("gain")
        # This keeps the rounds after the best one and lets go of the rows, but rounds the gains.
        booster = lightgbm.Booster(model_str=booster.model_to_string(num_iteration=-1))
        classes = len(task.y.levels)
        return LightBoostedFit(booster, params, task.x.names, trees, classes, history, best, gains)


def _params(task: Task, arguments: Arguments) -> dict[str, Any]:
    classes = len(task.y.levels)
    objectives = _LOSSES if not classes else ("binary",) if classes == 2 else ("multiclass",)
    params: dict[str, Any] = {
        "objective": check_choice(arguments["objective"] or objectives[0], "objective", objectives),
        "learning_rate": check_number(arguments["learn_rate"], "learn_rate", 0, exclusive=True),
        "max_depth": check_whole(arguments["tree_depth"], "tree_depth", -1, _LARGEST_INTEGER),
        "min_data_in_leaf": check_whole(arguments["min_n"], "min_n", 0, _LARGEST_INTEGER),
        "min_gain_to_split": check_number(arguments["loss_reduction"], "loss_reduction", 0),
        "bagging_fraction": check_number(arguments["sample_size"], "sample_size", 1e-12, 1),
    }
    counts = check_flag(arguments["counts"], "counts")
    if arguments["mtry"] is not None:
        share = predictor_share(arguments["mtry"], "mtry", len(task.x.names), counts, "lightgbm")
        params["feature_fraction_bynode"] = share
    if params["bagging_fraction"] < 1:
        params["bagging_freq"] = 1
    if classes > 2:
        params["num_class"] = classes
    if threads := check_whole(arguments["num_threads"], "num_threads", 0):
        params["num_threads"] = threads
    for name in _PASSED_ON:
        value = arguments[name]
        if name == "metric" and value is not None:
            params[name] = check_choice(value, name, _METRICS)
        elif name in ("extra_trees", "is_unbalance") and value is not None:
            params[name] = check_flag(value, name)
        elif value is not None:
            number = check_number(value, name, 0, _LARGEST_INTEGER)
            params[name] = int(number) if number.is_integer() else number
    return params


def _datasets(lightgbm: Any, task: Task, validation: float, params: Arguments) -> tuple[Any, Any]:
    """The rows to train on, and the rows to watch."""
    # lightgbm refuses these characters in a name.
    names = make_unique(re.sub(r'[][{}":,\s]', "_", name) for name in task.x.names)

    x = _matrix(task.x)

    def dataset(rows: Any, reference: Any = None) -> Any:
        return lightgbm.Dataset(
            x[rows],
            task.y.values[rows].astype(np.float64),
            reference,
            weight=None if task.weights is None else task.weights[rows],
            feature_name=names,
            categorical_feature=sorted(task.x.levels),
            params=dict(params),
        )

    every = slice(None)
    kept, held = validation_rows(task.x.height, validation) if validation else (every, every)
    training = dataset(kept)
    return training, dataset(held, training)

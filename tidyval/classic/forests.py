"""The `randomForest` and `ranger` functions."""

from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    Unlisted,
    best_guess,
    class_chances,
    encoded,
    predicted,
    read_given,
)
from tidyval.classic.text import frame_lines, labelled
from tidyval.core.arguments import check_choice, check_flag, check_numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, collect_warnings, warn
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.row_data import LEFT_OUT, required
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip.engines import forests
from tidyval.parsnip.engines.forest_fit import ForestFit, RandomForestFit, RangerFit
from tidyval.parsnip.models import rand_forest
from tidyval.parsnip.spec import set_args, set_engine
from tidyval.parsnip.stats_subset import Subset
from tidyval.parsnip.training import fit_training
from tidyval.verbs.methods import RandomForestVerbs, RangerVerbs
from tidyval.verbs.record import Recorded


class SelfSeededRanger(Unlisted, forests.Ranger):
    draws_own_seeds = True


def _out_of_bag(fit: Fit, forest: ForestFit) -> Predictions:
    means = required(forest.predictions)
    if not fit.levels:
        return Predictions(numeric=means.T)
    classes = getattr(forest, "predicted", None)
    if classes is None:
        classes = np.where(np.isnan(means[:, 0]), -1, means.argmax(axis=1))
    made = Predictions(classes=classes[None], probabilities=means[None])
    return fit.model.target.completed(made)


@frozen
class RandomForest(RandomForestVerbs, Fit):
    """`predicted` holds each row's out-of-bag prediction, and `confusion` their table."""

    row_data: ClassVar[tuple[str, ...]] = ("rows", "outcome")

    outcome: Floats = LEFT_OUT

    @property
    def fit(self) -> RandomForestFit:
        assert isinstance(self.model.fit, RandomForestFit)
        return self.model.fit

    @property
    def ntree(self) -> int:
        return int(self.fit.forest.trees)

    @property
    def mtry(self) -> int:
        return self.fit.mtry

    @property
    def predicted(self) -> pl.Series:
        return best_guess(self, _out_of_bag(self, self.fit))

    @property
    def confusion(self) -> pl.DataFrame | None:
        counts, levels = self.fit.confusion, self.fit.levels
        if counts is None:
            return None
        with np.errstate(invalid="ignore"):
            errors = 1 - counts.diagonal() / counts.sum(axis=1)
        return labelled(
            "class", levels, [*levels, "class.error"], np.column_stack([counts, errors])
        )

    @property
    def err_rate(self) -> pl.DataFrame | None:
        """After each tree, the out-of-bag error rate over all rows and in each class."""
        rates = self.fit.error_rates
        return (
            None
            if rates is None
            else frame_of(map(from_floats, ("OOB", *self.fit.levels), rates.T))
        )

    @property
    def mse(self) -> pl.Series | None:
        """After each tree, the out-of-bag mean squared error of a numeric outcome."""
        if self.levels:
            return None
        y, forest = required(self.outcome), self.fit.forest
        totals, counts, errors = np.zeros(len(y)), np.zeros(len(y)), []
        trees = zip(forest.starts, forest.leaves(self.rows.values), self.fit.in_bag, strict=False)
        for start, leaves, in_bag in trees:
            totals += np.where(in_bag == 0, forest.values[start + leaves, 0], 0)
            counts += in_bag == 0
            judged = counts > 0
            squares = (totals[judged] / counts[judged] - y[judged]) ** 2
            errors.append(squares.mean() if len(squares) else None)
        return pl.Series("mse", errors, pl.Float64)

    @property
    def rsq(self) -> pl.Series | None:
        """After each tree, the share of the outcome's variance that is explained out of bag."""
        errors = self.mse
        return None if errors is None else (1 - errors / self.outcome.var()).alias("rsq")

    def __repr__(self) -> str:
        table = (
            [] if self.confusion is None else ["Confusion matrix:", *frame_lines(self.confusion)]
        )
        return "\n".join([repr(self.fit), *table])


@verb("randomForest", formulas=("x", "formula"), rows="subset", dotted="na_action")
def randomForest(
    x: str | Table | None = None,
    y: Table | None = None,
    *,
    formula: str | None = None,
    data: Data | None = None,
    subset: Subset | None = None,
    na_action: str = "na.fail",
    ntree: int = 500,
    mtry: int | None = None,
    replace: bool = True,
    sampsize: int | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    importance: bool = False,
) -> RandomForest:
    """Breiman's random forest of `ntree` trees, by a formula and `data`, or by `x` and `y`.

    Each tree draws `sampsize` rows, and each split tries `mtry` predictors. `importance` also
    measures predictors by shuffling them. `na_action="na.omit"` drops a formula's incomplete rows.

    >>> tv.classic.randomForest("Species ~ .", tv.data("iris"), ntree=20).mtry
    2
    """
    given = read_given(x, y, formula, data, subset)
    spec = rand_forest(given.mode, "randomForest", mtry=mtry, trees=ntree, min_n=nodesize)
    spec = set_args(
        spec, replace=replace, sampsize=sampsize, maxnodes=maxnodes, importance=importance
    )
    omits = check_choice(na_action, "na_action", ("na.fail", "na.omit")) == "na.omit"
    with collect_warnings() as notes:
        training = given.training(spec)
    if training.kept is not None and not omits:
        raise DataError(
            f"{(~training.kept).sum()} rows have missing values. Impute them, or drop them with "
            "na_action='na.omit'."
        )
    for note in notes:
        warn(note)
    return RandomForest(fit_training(spec, training), training.task.x, training.task.y.values)


@frozen
class Ranger(RangerVerbs, Fit):
    """`prediction_error` and `predictions` are out of bag."""

    @property
    def fit(self) -> RangerFit:
        assert isinstance(self.model.fit, RangerFit)
        return self.model.fit

    @property
    def num_trees(self) -> int:
        return int(self.fit.forest.trees)

    @property
    def mtry(self) -> int:
        return self.fit.mtry

    @property
    def prediction_error(self) -> float:
        return self.fit.prediction_error

    @property
    def r_squared(self) -> float:
        return self.fit.r_squared

    @property
    def variable_importance(self) -> dict[str, float]:
        return dict(self.fit.importance().iter_rows())

    @property
    def predictions(self) -> pl.Series | pl.DataFrame:
        return _shaped(self, _out_of_bag(self, self.fit))


def _shaped(object: Ranger, made: Predictions) -> pl.Series | pl.DataFrame:
    return (class_chances if object.levels and not object.fit.votes else best_guess)(object, made)


_DOTTED = (
    *("num_trees", "min_node_size", "min_bucket", "max_depth", "sample_fraction", "case_weights"),
    *("num_random_splits", "respect_unordered_factors", "num_threads", "oob_error"),
    *("scale_permutation_importance", "regularization_factor", "regularization_usedepth"),
)


@verb("ranger", formulas="formula", dotted=_DOTTED, options=True)
def ranger(
    formula: str | None = None,
    data: Data | None = None,
    num_trees: int = 500,
    mtry: int | None = None,
    importance: str = "none",
    *,
    probability: bool = False,
    min_node_size: int | None = None,
    case_weights: str | Vector | None = None,
    x: Table | None = None,
    y: Table | None = None,
    **options: Any,
) -> Ranger:
    """ranger's random forest, by a formula and `data`, or by `x` and `y`.

    `importance` may be "impurity" or "permutation", and `probability` averages class shares in
    place of votes. Further arguments are those of the "ranger" engine, such as `seed`.

    >>> tv.classic.ranger("mpg ~ .", tv.data("mtcars"), num_trees=20).num_trees
    20
    """
    given = read_given(x, y, formula, data, None, case_weights)
    spec = rand_forest(given.mode, mtry=mtry, trees=num_trees, min_n=min_node_size)
    spec = set_engine(
        spec, SelfSeededRanger(), importance=importance, probability=probability, **options
    )
    return Ranger(*given.fit(spec))


@frozen
class RangerPrediction(Recorded):
    predictions: pl.Series | pl.DataFrame

    def __repr__(self) -> str:
        return f"Ranger prediction\n{self.predictions!r}"


@verb("stats")
def predict(
    object: RandomForest | Ranger,
    newdata: Table | None = None,
    type: str = "response",
    *,
    data: Table | None = None,
    quantiles: Vector | None = None,
) -> Any:
    """Predict new rows. For `randomForest`, `type` may be "prob", and no rows means out of bag.

    As in R, `ranger` calls the rows `data`, and gives an object with `predictions`. Its `type` may
    be "quantiles", if it was fitted with `quantreg=True`.
    """
    is_ranger = isinstance(object, Ranger)
    type = "response" if type == "class" and not is_ranger else type
    check_choice(type, "type", ("response", "quantiles" if is_ranger else "prob"))
    if (quantiles is not None and type != "quantiles") or (data is not None and not is_ranger):
        raise ArgumentError("`data` is for ranger, and `quantiles` for its type='quantiles'.")
    if isinstance(object, RandomForest):
        if type == "prob" and not object.levels:
            raise ArgumentError("A regression has no class probabilities. Leave `type` out.")
        made = _out_of_bag(object, object.fit) if newdata is None else predicted(object, newdata)
        return (class_chances if type == "prob" else best_guess)(object, made)
    if (data is None) == (newdata is None):
        raise ArgumentError("Give the rows to predict as `data`.")
    rows = newdata if data is None else data
    if type == "response":
        return RangerPrediction(_shaped(object, predicted(object, rows)))
    levels = check_numbers((0.1, 0.5, 0.9) if quantiles is None else quantiles, "quantiles", 0, 1)
    values = object.fit.quantiles(encoded(object, rows), levels)
    names = (f"quantile= {level:g}" for level in levels)
    return RangerPrediction(frame_of(map(from_floats, names, values.T)))


@verb("randomForest")
def importance(
    x: RandomForest | Ranger, type: int | None = None, *, scale: bool = True
) -> pl.DataFrame | dict[str, float]:
    """Each predictor's importance: by shuffling it (`type=1`), by its splits (2), or both.

    `scale` divides the first kind by its standard error. For `ranger`, it is a dict of the kind
    that was asked for.

    >>> tv.classic.randomForest("mpg ~ .", tv.data("mtcars"), ntree=20).importance().columns
    ['Variable', 'IncNodePurity']
    """
    if isinstance(x, Ranger):
        if type is not None or scale is not True:
            raise ArgumentError("`type` and `scale` are for randomForest().")
        return x.variable_importance
    fit, columns = x.fit, {}
    if check_choice(type, "type", (None, 1, 2)) != 2 and fit.rises is not None:
        errors = (
            fit.rise_errors
            if check_flag(scale, "scale") and fit.rise_errors is not None
            else np.zeros(1)
        )
        names = [*fit.levels, "MeanDecreaseAccuracy"] if fit.levels else ["%IncMSE"]
        named = list(zip(names, (fit.rises / np.where(errors > 0, errors, 1)).T, strict=True))
        columns = dict(named[-1:] if type == 1 else named)
    if type != 1:
        columns["MeanDecreaseGini" if fit.levels else "IncNodePurity"] = fit.gains
    if not columns:
        raise ArgumentError("type=1 needs a forest that was fitted with importance=True.")
    return labelled("Variable", fit.names, list(columns), np.column_stack(list(columns.values())))

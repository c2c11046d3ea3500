"""Prediction intervals whose width follows the predictors, by a quantile regression forest."""

import numpy as np
import polars as pl

from tidyval.assess.conformal import check_numeric, known_errors, split_margin
from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frames import from_floats, get_column, pick, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.numerics.forests.forest import Forest
from tidyval.outcomes.predictions import all_rows
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engines.forest_fit import ForestFit
from tidyval.parsnip.models import rand_forest
from tidyval.parsnip.training import fit_training, prepare_xy
from tidyval.random.stream import current_stream
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ConformalQuantilesVerbs
from tidyval.workflows.bundle import Workflow


@frozen
class QuantileForest:
    """Meinshausen's (2006) forest. `outcomes` has that of one training row in each leaf."""

    encoder: Encoder
    forest: Forest
    outcomes: Floats

    def bounds(self, data: pl.DataFrame, level: float) -> Floats:
        """The quantiles between which a share `level` of each row's outcomes lie."""
        x = self.encoder.encode(data)
        whole = np.asarray(~np.isnan(x.values).any(axis=1))
        drawn = self.outcomes[_leaves(self.forest, x.values[whole])]
        return all_rows(np.quantile(drawn, [(1 - level) / 2, (1 + level) / 2], axis=0), whole, 1)


def _leaves(forest: Forest, values: Floats) -> Ints:
    check_cells(len(values), forest.trees, "The leaves", "Use fewer rows at a time, or trees.")
    return np.asarray(forest.leaves(values) + forest.starts[:-1, None])


@frozen
class ConformalQuantiles(ConformalQuantilesVerbs):
    """A fitted workflow, a forest, and how far held-out outcomes lay outside its bounds."""

    model: Workflow
    quantiles: QuantileForest
    errors: Floats
    level: float

    def __repr__(self) -> str:
        return (
            f"Split conformal inference via quantile regression\nmodel: {self.model.model.model}\n"
            f"held-out rows: {len(self.errors):,}\nlevel: {self.level:g}\n\n"
            "Use predict(new_data) to compute prediction intervals."
        )


@verb("probably")
def int_conformal_quantile(
    object: Workflow,
    train_data: Data,
    cal_data: Data,
    level: float = 0.95,
    *,
    ntree: int = 500,
    mtry: int | None = None,
    nodesize: int | None = None,
) -> ConformalQuantiles:
    """Prepare intervals at `level` that are wider where the outcome varies more.

    A random forest with `ntree`, `mtry` and `nodesize` learns the outcome's quantiles from all the
    other columns of `train_data`. Its errors on `cal_data`, which must be other rows, set how far
    its bounds are moved. The fitted workflow `object` gives `.pred`.

    >>> cars = tv.data("mtcars").select("mpg", "wt", "hp")
    >>> fit = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(cars.head(16))
    >>> fit.int_conformal_quantile(cars.head(16), cars.tail(16), 0.8).predict(cars).columns
    ['.pred', '.pred_lower', '.pred_upper']
    """
    check_numeric(object)
    level, name = check_number(level, "level", 0, 1, exclusive=True), object.fitted.mold.outcome
    train, held = as_frame(train_data, "train_data"), as_frame(cal_data, "cal_data")
    if object.fitted.mold.original_outcome(train) is not None:
        raise ArgumentError("The workflow transforms its outcome. Do that in the data beforehand.")
    for argument, frame in (("train_data", train), ("cal_data", held)):
        if name not in frame.columns:
            raise DataError(f"`{argument}` must hold the outcome, {name!r}.")
    spec = rand_forest("regression", "randomForest", mtry, ntree, nodesize)
    others = pick(train, (column for column in train.columns if column != name))
    training = prepare_xy(spec, others, train.get_column(name))
    fit, task = fit_training(spec, training).fit, training.task
    assert isinstance(fit, ForestFit)
    outcomes = np.full(fit.forest.starts[-1], np.nan)
    for leaves in _leaves(fit.forest, task.x.values):
        shuffled = current_stream().indices(len(leaves))
        seen, first = np.unique(leaves[shuffled], return_index=True)
        outcomes[seen] = task.y.values[shuffled[first]]
    forest = QuantileForest(training.encoder, fit.forest, outcomes)
    (lower, upper), truth = (
        forest.bounds(held, level),
        to_floats(get_column(held, name, "cal_data")),
    )
    errors = np.sort(known_errors(np.maximum(lower - truth, truth - upper)))
    split_margin(errors, level)
    return ConformalQuantiles(object, forest, errors, level)


@verb("probably")
def predict(object: ConformalQuantiles, new_data: Data) -> pl.DataFrame:
    """Predict each row of `new_data`, with bounds at the level that `object` was prepared for."""
    data, margin = as_frame(new_data, "new_data"), split_margin(object.errors, object.level)
    lower, upper = object.quantiles.bounds(data, object.level)
    bounds = [
        from_floats(".pred_lower", lower - margin),
        from_floats(".pred_upper", upper + margin),
    ]
    return object.model.predict(data).hstack(bounds)

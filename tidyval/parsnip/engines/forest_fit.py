"""Fitted random forests, and how each engine prints its own."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import ClassVar

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import corrects
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.numerics.forests.forest import Counts, Forest
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit
from tidyval.parsnip.engines.tree_arguments import thread_count
from tidyval.random.stream import LARGEST_SEED, current_stream, seed_or_drawn

MISSING_VALUES = "missing values in a forest"
UNSEEN_MISSING = "a missing value follows the majority"


def recoded(values: Floats, places: Mapping[int, Floats]) -> Floats:
    """Replace the level numbers in some columns by each level's place in a new order."""
    if places:
        values = values.copy(order="F")
    for column, place in places.items():
        known = ~np.isnan(values[:, column])
        values[known, column] = place[values[known, column].astype(np.int64)]
    return values


def drawn_seed(by_ranger: bool) -> int:
    """The seed for a fit or a prediction: ranger's own default, or the one that parsnip passes."""
    if by_ranger:
        return int(current_stream().uniforms(1)[0] * LARGEST_SEED)
    return seed_or_drawn(None, 10**5)


@frozen
class ForestFit(EngineFit):
    """With `votes`, each tree names one class; otherwise class shares are averaged."""

    row_data: ClassVar[tuple[str, ...]] = ("predictions", "in_bag")

    forest: Forest
    names: tuple[str, ...]
    levels: tuple[str, ...]
    votes: bool
    rows: int
    mtry: int
    importance_mode: str
    importances: Floats | None
    prediction_error: float
    """The out-of-bag mean squared error, Brier score or, with `votes`, error rate."""
    r_squared: float
    """The share of a numeric outcome's variance that is explained out of bag."""
    predictions: Floats
    """For each training row, the mean of the trees that did not see it, or NaN if all did.

    There is one column for regression, and otherwise one for each class.
    """
    in_bag: Counts
    draws_ties: bool = field(default=True, kw_only=True)
    """Whether a tied vote is settled by a draw, as in R, and not for the first level."""

    @property
    def inbag_counts(self) -> Ints:
        """How often each tree (the first axis) drew each training row."""
        return self.in_bag.astype(np.int64)

    def importance(self) -> pl.DataFrame:
        if self.importances is None:
            raise ArgumentError(
                "This forest has no importance. Fit it with set_engine('ranger', "
                "importance='impurity') or importance='permutation'."
            )
        return pl.DataFrame({"Variable": self.names, "Importance": self.importances})


@frozen
class RangerFit(ForestFit):
    """`leaf_outcomes` has, with `quantreg`, the outcome of one training row in each leaf."""

    min_node_size: int
    splitrule: str
    oob_error: bool
    places: Mapping[int, Floats]
    threads: int | None
    libcxx: bool = False
    leaf_outcomes: Floats | None = None
    draws_own_seeds: bool = False

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        seed = drawn_seed(self.draws_own_seeds)
        values, threads = recoded(x.values, self.places), thread_count(self.threads)
        forest = self._forest_for(values)
        mean = forest.mean(values, threads)
        if not self.levels:
            return Predictions(numeric=mean.T)
        classes = mean.argmax(axis=1)
        if self.votes and self.draws_ties:
            from tidyval.numerics.forests.votes import winners

            classes = winners(forest, values, mean, seed, self.libcxx)
        return Predictions(classes=classes[None], probabilities=mean[None])

    def draw_as_for_prediction(self) -> None:
        drawn_seed(self.draws_own_seeds)

    def _forest_for(self, values: Floats) -> Forest:
        incomplete = values[np.isnan(values).any(axis=1)]
        if not len(incomplete):
            return self.forest
        mended = self.forest._replace(fallback=self.forest.majority)
        differs = (mended.leaves(incomplete) != self.forest.leaves(incomplete)).any()
        return mended if differs and corrects(UNSEEN_MISSING) else self.forest

    def quantiles(self, x: Predictors, levels: Sequence[float]) -> Floats:
        """A column for each level: that quantile of the outcomes which a row's leaves hold."""
        if self.leaf_outcomes is None:
            raise ArgumentError("Quantiles need a forest fitted with `quantreg=True`.")
        if not all(0 <= level <= 1 for level in levels):
            raise ArgumentError("`quantiles` must be from 0 to 1.")
        drawn_seed(by_ranger=True)
        values = recoded(x.values, self.places)
        nodes = self._forest_for(values).leaves(values) + self.forest.starts[:-1, None]
        found: Floats = np.quantile(self.leaf_outcomes[nodes], levels, axis=0).T
        return found

    def __repr__(self) -> str:
        kind, error = "Probability estimation", self.prediction_error
        errors = {"OOB prediction error (Brier s.)": f"{error:.7g}"}
        if not self.levels:
            kind = "Regression"
            errors = {
                "OOB prediction error (MSE)": f"{error:.7g}",
                "R squared (OOB)": f"{self.r_squared:.7g}",
            }
        elif self.votes:
            kind, errors = "Classification", {"OOB prediction error": f"{100 * error:.2f} %"}
        facts = {
            "Type": kind,
            "Number of trees": self.forest.trees,
            "Sample size": self.rows,
            "Number of independent variables": len(self.names),
            "Mtry": self.mtry,
            "Target node size": self.min_node_size,
            "Variable importance mode": self.importance_mode,
            "Splitrule": self.splitrule,
            **(errors if self.oob_error else {}),
        }
        lines = (f"{name + ':':<34}{value}" for name, value in facts.items())
        return "\n".join(["Random forest, grown by tidyval with ranger's rules", "", *lines])


@frozen
class RandomForestFit(ForestFit):
    row_data: ClassVar[tuple[str, ...]] = (*ForestFit.row_data, "predicted")

    gains: Floats
    """Each column's mean fall in impurity."""
    rises: Floats | None = None
    rise_errors: Floats | None = None
    """With `importance=True`: for each column, the mean rise in error when it is shuffled, within
    each class and then over all rows; and the standard errors of those."""
    error_rates: Floats | None = None
    """In classification, after each tree: the out-of-bag error rate, and then each class's."""
    confusion: Ints | None = None
    """Out-of-bag counts, by true and then by predicted class."""
    predicted: Ints | None = None
    """Each training row's out-of-bag class, or -1."""

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        from tidyval.numerics.forests.breiman import winners

        mean = self.forest.mean(x.values, thread_count(None))
        if not self.levels:
            return Predictions(numeric=mean.T)
        classes = mean.argmax(axis=1)
        if self.draws_ties:
            # R uses the stream's next draws, and then forgets that it drew them.
            classes = current_stream().copy().draw(winners, mean)
        return Predictions(classes=classes[None], probabilities=mean[None])

    def __repr__(self) -> str:
        facts = {
            "Type of random forest": "regression" if not self.levels else "classification",
            "Number of trees": self.forest.trees,
            "No. of variables tried at each split": self.mtry,
        }
        if not self.levels:
            facts["Mean of squared residuals"] = f"{self.prediction_error:.7g}"
            facts["% Var explained"] = f"{100 * self.r_squared:.2f}"
        else:
            facts["OOB estimate of error rate"] = f"{100 * self.prediction_error:.2f}%"
        lines = (f"{name:>36}: {value}" for name, value in facts.items())
        return "\n".join(["Random forest, grown by tidyval with randomForest's rules", "", *lines])

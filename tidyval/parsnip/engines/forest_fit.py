"""A fitted random forest, and how each of its two engines prints it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import Rules
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit
from tidyval.parsnip.engines.tree_arguments import thread_count
from tidyval.random.stream import current_stream

if TYPE_CHECKING:
    from tidyval.numerics.cart.forest import Forest

RANGER_SEEDS = 10**5
MISSING_VALUES = "missing values in a forest"


def recoded(values: Floats, places: Mapping[int, Floats]) -> Floats:
    """Replace the level numbers in some columns by each level's place in a new order."""
    if places:
        values = values.copy(order="F")
    for column, place in places.items():
        known = ~np.isnan(values[:, column])
        values[known, column] = place[values[known, column].astype(np.int64)]
    return values


@frozen
class ForestFit(EngineFit):
    """With `votes`, each tree names one class; otherwise class shares are averaged."""

    forest: "Forest"
    rules: Rules
    names: tuple[str, ...]
    levels: tuple[str, ...]
    votes: bool
    importance_mode: str
    scaled_importance: bool
    threads: int | None
    places: Mapping[int, Floats]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        mean = self.forest.mean(recoded(x.values, self.places), thread_count(self.threads))
        if not self.levels:
            return Predictions(numeric=mean.T)
        return Predictions(classes=mean.argmax(axis=1)[None], probabilities=mean[None])

    @cached_property
    def predictions(self) -> Floats:
        """For each training row, the mean of the trees that did not see it, or NaN if all did.

        There is one column for regression, and otherwise one for each class.
        """
        return self.forest.out_of_bag()

    @property
    def prediction_error(self) -> float:
        """The out-of-bag mean squared error, Brier score or, with `votes`, error rate."""
        rows = np.flatnonzero(~np.isnan(self.predictions[:, 0]))
        if not len(rows):
            return np.nan
        if self.votes:
            return float(np.mean(self.predictions[rows].argmax(1) != self.forest.target.y[rows]))
        return float(self.forest.errors(self.predictions[rows], rows).mean())

    @property
    def inbag_counts(self) -> Ints:
        """How often each tree (the first axis) drew each training row."""
        return np.array(list(self.forest.in_bag()), dtype=np.int64)

    def _explained(self, ddof: int) -> float:
        y = self.forest.target.y
        if self.levels or not np.ptp(y):
            return np.nan
        return 1 - self.prediction_error / float(y.var(ddof=ddof))

    def importance(self) -> pl.DataFrame:
        if self.importance_mode == "none":
            raise ArgumentError(
                "This forest has no importance. Fit it with set_engine('ranger', "
                "importance='impurity') or importance='permutation'."
            )
        if self.importance_mode == "impurity":
            values = self.forest.impurity_importance()
        else:
            values = self.forest.permutation_importance(self.scaled_importance)
        return pl.DataFrame({"Variable": self.names, "Importance": values})


@frozen
class RangerFit(ForestFit):
    oob_error: bool

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        # parsnip draws a seed for each prediction.
        current_stream().indices(RANGER_SEEDS, 1)
        if np.isnan(x.values).any():
            note_correction(MISSING_VALUES)
        return super().predict(x, submodels)

    @property
    def prediction_error(self) -> float:
        """The out-of-bag mean squared error, Brier score or, with `votes`, error rate."""
        return super().prediction_error if self.oob_error else np.nan

    @property
    def r_squared(self) -> float:
        """The share of the outcome's variance that is explained out of bag."""
        return self._explained(ddof=1)

    def __repr__(self) -> str:
        kind, rule, error = "Probability estimation", "gini", self.prediction_error
        errors = {"OOB prediction error (Brier s.)": f"{error:.7g}"}
        if not self.levels:
            kind, rule = "Regression", "variance"
            errors = {
                "OOB prediction error (MSE)": f"{error:.7g}",
                "R squared (OOB)": f"{self.r_squared:.7g}",
            }
        elif self.votes:
            kind, errors = "Classification", {"OOB prediction error": f"{100 * error:.2f} %"}
        facts = {
            "Type": kind,
            "Number of trees": len(self.forest.members),
            "Sample size": len(self.forest.target.y),
            "Number of independent variables": len(self.names),
            "Mtry": self.rules.tried,
            "Target node size": self.rules.min_split - 1,
            "Variable importance mode": self.importance_mode,
            "Splitrule": "extratrees" if self.rules.random_cuts else rule,
            **(errors if self.oob_error else {}),
        }
        lines = (f"{name + ':':<34}{value}" for name, value in facts.items())
        return "\n".join(["Random forest, grown by tidyval with ranger's rules", "", *lines])


@frozen
class RandomForestFit(ForestFit):
    def __repr__(self) -> str:
        facts = {
            "Type of random forest": "regression" if not self.levels else "classification",
            "Number of trees": len(self.forest.members),
            "No. of variables tried at each split": self.rules.tried,
        }
        if not self.levels:
            facts["Mean of squared residuals"] = f"{self.prediction_error:.7g}"
            facts["% Var explained"] = f"{100 * self._explained(ddof=0):.2f}"
        else:
            facts["OOB estimate of error rate"] = f"{100 * self.prediction_error:.2f}%"
        lines = (f"{name:>36}: {value}" for name, value in facts.items())
        return "\n".join(["Random forest, grown by tidyval with randomForest's rules", "", *lines])

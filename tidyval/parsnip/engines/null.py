"""The engine of `null_model`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Predictions, Predictors
from tidyval.core.frozen import frozen
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Route, Task
from tidyval.parsnip.engines.classes import class_priors, most_probable
from tidyval.rlang.formula import Indicators


@frozen
class NullFit(EngineFit):
    """The mean, or the most common class with the shares of all."""

    value: float | str
    shares: Floats | None = None

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        if self.shares is None:
            return Predictions(numeric=np.full((1, len(x.values)), self.value))
        return most_probable(np.tile(self.shares, (len(x.values), 1)))

    def tidy(self) -> pl.DataFrame:
        return pl.DataFrame({"value": [self.value]})

    def __repr__(self) -> str:
        mode = "Regression" if self.shares is None else "Classification"
        return f"Null {mode} Model\nPredicted Value: {self.value}"


class Null(Engine):
    model = "null_model"
    name = "parsnip"
    function = "parsnip::nullmodel"
    modes = ("classification", "regression")
    takes_variables = True
    allows_sparse = True
    takes_missing = True
    formula_omits_missing = True
    takes_no_predictors = True

    def indicators_for(self, route: Route) -> Indicators:
        return "none"

    def fit(self, task: Task, arguments: Arguments) -> NullFit:
        if task.y.levels is None:
            return NullFit(float(task.y.values.mean()))
        shares = class_priors(task.y)
        return NullFit(task.y.levels[shares.argmax()], shares)

"""The engine of `null_model`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Route, Takes, Task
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
    encoding = Encoding(by="variables")
    takes = Takes.NO_PREDICTORS | Takes.SPARSE
    missing = "omitted by formula"

    def indicators_for(self, route: Route) -> Indicators:
        return "none"

    def fit(self, task: Task, arguments: Arguments) -> NullFit:
        if isinstance(task.y, NumericOutcome):
            return NullFit(float(task.y.values.mean()))
        shares = class_priors(task.y)
        return NullFit(task.y.levels[shares.argmax()], shares)

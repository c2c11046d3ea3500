"""The LiblineaR engine of `svm_linear`."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import corrects
from tidyval.core.errors import DataError, warn
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task

_LARGEST = 1e50


@frozen
class LiblinearFit(EngineFit):
    """Each row of `W` has a weight for each predictor and then the bias.

    `classes` numbers the levels in the order in which the training rows first had them. A row of
    `W` scores its class against the rest; two classes have only the first row.
    """

    W: Floats
    names: tuple[str, ...]
    levels: tuple[str, ...]
    classes: Ints

    def raw(self, x: Predictors) -> Floats:
        return np.asarray(x.compressed @ self.W[:, :-1].T + self.W[:, -1])

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        scores = self.raw(x)
        if not self.levels:
            return Predictions(numeric=scores.T)
        best = scores.argmax(axis=1) if len(self.W) > 1 else (scores[:, 0] <= 0).astype(np.int64)
        return Predictions(classes=self.classes[best][None])

    def tidy(self) -> pl.DataFrame:
        """The weights; with more than two classes, those of each `class`."""
        terms = [*self.names, "Bias"]
        table = pl.DataFrame({"term": terms * len(self.W), "estimate": self.W.ravel()})
        if len(self.W) == 1:
            return table
        labels = pl.Series("class", self.levels).gather(self.classes.repeat(len(terms)))
        return table.insert_column(0, labels)

    def __repr__(self) -> str:
        kind = "classification" if self.levels else "regression"
        side = f", above zero for {self.levels[self.classes[0]]!r}" if len(self.levels) == 2 else ""
        return f"L2-regularized L2-loss support vector {kind}{side}\n\n{self.tidy()}"


def _with_ones(x: Predictors) -> Any:
    from scipy import sparse

    given, ones = x.compressed, np.ones((x.height, 1))
    if abs(given if isinstance(given, np.ndarray) else given.data).max(initial=0) > _LARGEST:
        raise DataError("Some predictors are too large to square. Rescale them.")
    if isinstance(given, np.ndarray):
        return np.ascontiguousarray(np.hstack([given, ones]))
    return sparse.hstack([given, sparse.csr_array(ones)], format="csr")


def _one_against_rest(x: Any, y: Ints, classes: Ints, cost: float) -> list[tuple[Floats, bool]]:
    from tidyval.numerics.linear_svm import Rows, separate

    height, width = x.shape
    if isinstance(x, np.ndarray):
        starts, columns = np.arange(height + 1) * width, np.tile(np.arange(width), height)
        values = x.ravel()
    else:
        starts, columns, values = x.indptr.astype(np.int64), x.indices.astype(np.int64), x.data
    squares = np.add.reduceat(values**2, starts[:-1])
    rows = Rows(starts.view(np.uint64), columns.view(np.uint64), values, squares)
    order = np.concatenate([np.flatnonzero(y == label) for label in classes])
    return [
        separate(rows, width, np.where(y == label, 1.0, -1), order, cost)
        for label in (classes if len(classes) > 2 else classes[:1])
    ]


class Liblinear(Engine):
    model = "svm_linear"
    name = "LiblineaR"
    function = "LiblineaR::LiblineaR"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType({"cost": ("C", 1), "margin": ("svr_eps", 0.1)})
    encoding = Encoding(sparse=True)
    takes = Takes.SPARSE
    gives_probabilities = False

    def fit(self, task: Task, arguments: Arguments) -> LiblinearFit:
        from tidyval.numerics.linear_svm import MOST_ROUNDS, regress

        cost = check_number(arguments["cost"], "cost", 1e-30, 1e30)
        margin = check_number(arguments["margin"], "margin", 0, _LARGEST)
        if cost != 1 and not corrects("LiblineaR takes its cost"):
            cost = 1
        x, y, classes = _with_ones(task.x), task.y.values, np.zeros(0, np.int64)
        if task.y.levels:
            classes = np.argsort(np.unique(y, return_index=True)[1])
            found = _one_against_rest(x, y, classes, cost)
        elif abs(y).max() > _LARGEST:
            raise DataError(f"The values of {task.y.name!r} are too large to square. Rescale them.")
        else:
            found = [regress(x, y, cost, margin)]
        if not all(converged for _, converged in found):
            warn(
                f"LiblineaR did not converge in {MOST_ROUNDS} rounds. Standardise the predictors "
                "with step_normalize(), or lower `cost`."
            )
        return LiblinearFit(
            np.array([row for row, _ in found]), task.x.names, task.y.levels, classes
        )

"""caret's nearest neighbours: plain votes or means, with every tied neighbour counted."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import Any, Literal

import numpy as np

from tidyval.caret.inputs import NaAction, Rows, new_rows, read_rows
from tidyval.classic.fitting import Unlisted
from tidyval.classic.neighbors import TIE_SLACK, break_ties
from tidyval.classic.outputs import predictions_of
from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.core.printing import table_lines
from tidyval.numerics.neighbors import NeighborSearch
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Task
from tidyval.parsnip.engines.tree_arguments import at_most
from tidyval.parsnip.spec import Model, ModelSpec
from tidyval.parsnip.training import ModelFit, fit_training, prepare_xy
from tidyval.random.stream import Stream, current_stream
from tidyval.rlang.formula import Design
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import KnnVerbs


def _elected(votes: Floats, stream: Stream) -> Ints:
    # caret first draws, to no effect, whenever a class equals the leader among those before it.
    leading = np.maximum.accumulate(votes, axis=1)
    stream.uniforms(int((votes[:, 0] == 0).sum() + (votes[:, 1:] == leading[:, :-1]).sum()))
    return break_ties(votes, stream)


@frozen
class NeighborsFit(EngineFit):
    """A submodel may name the `seed` that breaks its tied votes."""

    search: NeighborSearch
    y: Outcome
    k: int

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        y, rows = self.y, len(self.y.values)
        counts = [at_most(each.get("k", self.k), "k", rows, "rows") for each in submodels]
        if isinstance(y, NumericOutcome):
            totals = self._totals(x, counts, np.column_stack([y.values, np.ones(rows)]))
            return Predictions(numeric=totals[..., 0] / totals[..., 1])
        votes = self._totals(x, counts, np.eye(len(y.levels))[y.values])
        classes = votes.argmax(axis=2)
        has_ties = (classes != len(y.levels) - 1 - votes[..., ::-1].argmax(axis=2)).any(axis=1)
        for at, each in enumerate(submodels):
            if "seed" not in each:
                classes[at] = _elected(votes[at], current_stream())
            elif has_ties[at]:
                classes[at] = _elected(votes[at], Stream.seeded(each["seed"]))
        return Predictions(classes=classes, probabilities=votes / votes.sum(axis=2, keepdims=True))

    def _totals(self, x: Predictors, counts: list[int], values: Floats) -> Floats:
        return self.search.sum_nearest(x.values, counts, values, TIE_SLACK)

    def __repr__(self) -> str:
        if isinstance(self.y, NumericOutcome):
            return f"{self.k}-nearest neighbor regression model"
        counts = np.bincount(self.y.values)
        table = [[level, str(n)] for level, n in zip(self.y.levels, counts, strict=True)]
        title = f"{self.k}-nearest neighbor model\nTraining set outcome distribution:\n"
        return "\n".join([title, *table_lines(table, left=0)])


class Neighbors(Unlisted):
    model = "nearest_neighbor"
    name = "knn"
    modes = ("classification", "regression")
    engine_arguments = MappingProxyType({"k": 5})
    submodels = ("k",)

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        return {"k": submodels[0]["k"]} if "k" in submodels[0] else {}

    def fit(self, task: Task, arguments: Arguments) -> NeighborsFit:
        k = at_most(arguments["k"], "k", len(task.y.values), "rows")
        return NeighborsFit(NeighborSearch(task.x.values), task.y, k)


def neighbors_spec(mode: str, k: object) -> ModelSpec:
    kind = Model(Neighbors.model, "k-Nearest Neighbors")
    return ModelSpec(kind, mode, Neighbors.name, {}, {"k": k}, Neighbors())


@frozen
class Knn(KnnVerbs):
    """What `knn3` and `knnreg` return."""

    model: ModelFit
    design: Design | None

    def __repr__(self) -> str:
        return repr(self.model.fit)


def _fitted(rows: Rows, mode: str, k: int) -> Knn:
    spec = neighbors_spec(mode, k)
    return Knn(fit_training(spec, prepare_xy(spec, rows.x, rows.y)), rows.design)


@verb("caret", formulas=("x", "formula", "data"))
def knn3(
    x: str | Data | Vector | None = None,
    y: Data | Vector | None = None,
    k: int = 5,
    *,
    formula: str | None = None,
    data: Data | None = None,
    na_action: NaAction = "na.omit",
) -> Knn:
    """Classify by the votes of the `k` nearest rows, from a formula and data or from `x` and `y`.

    Predictors are not scaled. Neighbours that tie with the k-th vote too, and tied votes are
    settled at random, as in R.

    Give a formula first or as `formula`, with `data`; `na_action` is as in `train`.

    >>> iris = tv.data("iris")
    >>> tv.caret.knn3("Species ~ .", iris, k=5).predict(iris.head(1)).row(0)
    (1.0, 0.0, 0.0)
    """
    return _fitted(read_rows(x, y, formula, data, na_action=na_action), "classification", k)


@verb("caret", formulas=("x", "formula", "data"))
def knnreg(
    x: str | Data | Vector | None = None,
    y: Data | Vector | None = None,
    k: int = 5,
    *,
    formula: str | None = None,
    data: Data | None = None,
    na_action: NaAction = "na.omit",
) -> Knn:
    """Predict the mean outcome of the `k` nearest rows. See `knn3`."""
    return _fitted(read_rows(x, y, formula, data, na_action=na_action), "regression", k)


@verb("caret")
def predict(
    object: Knn, newdata: Data | Vector, type: Literal["prob", "class"] | None = None
) -> Any:
    """A frame of class probabilities, or with `type="class"` the classes; numbers for `knnreg`."""
    check_choice(type, "type", (None, "prob", "class"))
    if isinstance(object.model.target, NumericOutcome) and type is not None:
        raise ArgumentError("knnreg() predicts numbers. Leave `type` out.")
    x = object.model.encoder.encode(new_rows(object.design, newdata))
    return predictions_of(
        object.model, x, isinstance(object.model.target, ClassOutcome) and type != "class"
    )

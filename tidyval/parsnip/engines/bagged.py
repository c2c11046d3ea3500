"""The rpart engine of `bag_tree`."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import MOST_TREES
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.rpart import importance_frame, rpart_arrays
from tidyval.parsnip.engines.tree_arguments import MAX_DEPTH, rpart_rules
from tidyval.random.stream import current_stream, seed_or_drawn

if TYPE_CHECKING:
    from tidyval.numerics.cart.bagging import Bag


@frozen
class BaggedFit(EngineFit):
    """Trees on bootstrap samples. `costs` weighed the classes while they grew.

    The trees read the predictors in this `order`, if that is not the order given.
    """

    bag: "Bag"
    names: tuple[str, ...]
    costs: Floats | None
    order: tuple[int, ...] = ()

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        values = x.values[:, self.order] if self.order else x.values
        if self.costs is None:
            return Predictions(numeric=self.bag.mean(values).T)
        shares = self.bag.mean(values, 1 / self.costs)[None]
        return Predictions(classes=shares.argmax(axis=2), probabilities=shares)

    def importance(self) -> pl.DataFrame:
        each = [tree.importance() for tree in self.bag.trees]
        if self.costs is not None:
            # As in rpart, the costs shift weight between the classes and leave its total alone.
            for gains, tree in zip(each, self.bag.trees, strict=True):
                gains *= (tree.grown.sums[0] / self.costs).sum() / tree.grown.sums[0].sum()
        return importance_frame(self.names, np.mean(each, axis=0))

    def __repr__(self) -> str:
        mode = "regression" if self.costs is None else "classification"
        return (
            f"Bagged CART ({mode} with {len(self.bag.trees)} members)\n\n"
            f"Variable importance scores include:\n\n{self.importance().head(10)}"
        )


@contextmanager
def as_baguette_draws(times: int) -> Iterator[None]:
    """It restarts the stream before the samples, and then draws a seed for each."""
    current_stream().reseed(seed_or_drawn(None))
    yield
    current_stream().indices(10**5, min(times, 10**5))


def _with_factors_last(task: Task) -> tuple[Task, tuple[int, ...]]:
    """The columns as baguette hands them to rpart, whose equal splits go to the first."""
    x, given = task.x, tuple(range(len(task.x.names)))
    order = tuple(sorted(given, key=lambda at: at in x.levels))
    if order == given:
        return task, ()
    if "baguette" not in task.cache:
        moved = Predictors(
            np.asfortranarray(x.values[:, order]),
            tuple(x.names[at] for at in order),
            {place: x.levels[at] for place, at in enumerate(order) if at in x.levels},
            frozenset(place for place, at in enumerate(order) if at in x.ordered),
        )
        task.cache["baguette"] = replace(task, x=moved, cache={})
    return task.cache["baguette"], order


class BaggedRpart(Engine):
    model = "bag_tree"
    name = "rpart"
    function = "baguette::bagger"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {
            "cost_complexity": ("cp", 0),
            "tree_depth": ("maxdepth", MAX_DEPTH),
            "min_n": ("minsplit", 2),
            "class_cost": ("cost", None),
        }
    )
    engine_arguments = MappingProxyType({"times": 11, "minbucket": None})
    encoding = Encoding("none")
    takes = Takes.WEIGHTS
    missing = "taken"
    puts_factors_last = True

    def drawing(self, times: int) -> AbstractContextManager[None]:
        """What is drawn before and after the samples."""
        return as_baguette_draws(times)

    def fit(self, task: Task, arguments: Arguments) -> BaggedFit:
        from tidyval.numerics.cart.bagging import Bag

        times = check_whole(arguments["times"], "times", 1, MOST_TREES)
        rules = rpart_rules(arguments, len(task.y.values))
        task, order = _with_factors_last(task) if self.puts_factors_last else (task, ())
        data, target = rpart_arrays(task)
        costs = np.ones(target.classes)
        if arguments["class_cost"] is not None:
            if target.classes != 2:
                raise ArgumentError("`class_cost` needs an outcome with two classes.")
            costs[0] = check_number(arguments["class_cost"], "class_cost", 1e-12, 1e12)
            target = target._replace(weights=target.weights * costs[target.y.astype(np.int64)])
        with self.drawing(times):
            bag = Bag.fitted(data, target, rules, times, len(task.y.values))
        return BaggedFit(bag, task.x.names, costs if target.classes else None, order)

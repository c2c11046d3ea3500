"""The earth engine of `bag_mars`."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import collect_warnings, warn
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import MOST_TREES
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.bagged import as_baguette_draws
from tidyval.parsnip.engines.classes import most_probable
from tidyval.parsnip.engines.earth import Earth, MarsFit
from tidyval.random.stream import current_stream


@frozen
class BaggedMarsFit(EngineFit):
    members: tuple[MarsFit, ...]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        kind = "probabilities" if self.members[0].classifies else "numeric"
        total = sum(member.predict(x, [{}])[kind] for member in self.members)
        mean = np.asarray(total) / len(self.members)
        return Predictions(numeric=mean) if kind == "numeric" else most_probable(mean[0])

    def importance(self) -> pl.DataFrame:
        """The mean of the members' `gcv` importance."""
        scores = pl.concat(member.evimp() for member in self.members).filter(pl.col("gcv") > 0)
        mean = pl.col("gcv").sum() / len(self.members)
        table = scores.group_by("Variable", maintain_order=True).agg(Importance=mean)
        return table.sort("Importance", descending=True, maintain_order=True)

    def __repr__(self) -> str:
        mode = "classification" if self.members[0].classifies else "regression"
        return (
            f"Bagged MARS ({mode} with {len(self.members)} members)\n\n"
            f"Variable importance scores include:\n\n{self.importance().head(10)}"
        )


def _sample(task: Task) -> Task:
    rows = current_stream().indices(task.x.height, task.x.height, replace=True)
    return replace(
        task,
        x=replace(task.x, matrix=np.asfortranarray(task.x.values[rows])),
        y=replace(task.y, values=task.y.values[rows]),
        weights=None if task.weights is None else task.weights[rows],
        cache={},
    )


class BaggedEarth(Engine):
    model = "bag_mars"
    name = "earth"
    function = "baguette::bagger"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType({**Earth.main_arguments, "prune_method": ("pmethod", "none")})
    engine_arguments = MappingProxyType({"times": 11, **Earth.engine_arguments})
    takes = Takes.WEIGHTS
    missing = "omitted"
    most_classes = 2

    def fit(self, task: Task, arguments: Arguments) -> BaggedMarsFit:
        times = check_whole(arguments["times"], "times", 1, MOST_TREES)
        with as_baguette_draws(times), collect_warnings() as warnings:
            members = [
                replace(Earth().fit(_sample(task), arguments), rows=None) for _ in range(times)
            ]
        for message in dict.fromkeys(warnings):
            warn(message)
        return BaggedMarsFit(tuple(members))

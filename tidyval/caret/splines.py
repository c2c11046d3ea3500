"""caret's methods "earth" and "gam": their default grids and their models."""

from dataclasses import replace

import numpy as np
import polars as pl

from tidyval.caret.grids import Request
from tidyval.classic.fitting import Unlisted
from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.core.names import quote_name
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Task
from tidyval.parsnip.engines.additive_fit import AdditiveFit
from tidyval.parsnip.engines.earth import MarsFit
from tidyval.parsnip.engines.mgcv import Mgcv
from tidyval.parsnip.models import gen_additive_mod, mars
from tidyval.parsnip.spec import ModelSpec, set_engine
from tidyval.recipes.redundancy import variety

_MOST_VALUES_OF_A_LINE = 10


def mars_grid(request: Request) -> pl.DataFrame:
    """Up to about three quarters of the terms that the forward pass finds."""
    pilot = request.fit(mars("classification" if request.classes else "regression", num_terms=1))
    assert isinstance(pilot, MarsFit)
    most = min(200, len(pilot.subsets.terms) * 3 // 4 + 2)
    if request.random:
        sizes = request.drawn(np.arange(2, most + 1))
        return pl.DataFrame({"nprune": sizes, "degree": request.drawn([1, 2])})
    sizes = np.unique(np.floor(np.linspace(2, most, min(request.size, most))))
    return pl.DataFrame({"nprune": sizes, "degree": 1.0})


def additive_grid(request: Request) -> pl.DataFrame:
    if request.random:
        selects = request.drawn([True, False])
        return pl.DataFrame({"select": selects, "method": request.drawn(["GCV.Cp", "ML"])})
    return pl.DataFrame({"select": [True, False][: request.size], "method": "GCV.Cp"})


def _chosen(x: Predictors, columns: tuple[int, ...]) -> Predictors:
    return replace(x, matrix=x.values[:, columns], names=tuple(x.names[at] for at in columns))


@frozen
class AutomaticAdditiveFit(AdditiveFit):
    """`columns` are the predictors that the model reads, in its order, and `names` their names."""

    columns: tuple[int, ...]
    names: tuple[str, ...]

    def _times(self, x: Predictors, mixture: Floats) -> Floats:
        return super()._times(_chosen(x, self.columns), mixture)

    def importance(self) -> pl.DataFrame:
        """Minus the logarithm of each predictor's p-value."""
        chances = pl.concat([self.tidy(parametric=True)["p.value"][1:], self.tidy()["p.value"]])
        sizes = -np.log10(np.maximum(chances.fill_null(1).to_numpy(), np.finfo(float).tiny))
        return pl.DataFrame({"Variable": self.names, "Importance": sizes})


def curved_columns(task: Task) -> list[tuple[int, bool]]:
    """The predictors that are not nearly constant, and whether each has over ten values."""
    counts = [len(np.unique(values)) for values in task.x.values.T]
    of_factors = {at for one in task.blocks for at in range(len(counts))[one.span]}
    return [
        (at, counts[at] > _MOST_VALUES_OF_A_LINE)
        for at in np.argsort(counts, kind="stable").tolist()
        if at in of_factors or not variety(pl.Series(task.x.values[:, at])).is_near_zero(19, 10)
    ]


class AutomaticMgcv(Unlisted, Mgcv):
    """It smooths each predictor that has over ten values, and drops the nearly constant ones."""

    encoding = Encoding()

    def fit(self, task: Task, arguments: Arguments) -> AdditiveFit:
        if "automatic" not in task.cache:
            kinds = curved_columns(task)
            columns = tuple(at for at, _ in kinds)
            curved = [task.x.names[at] for at, is_curved in kinds if is_curved]
            terms = " + ".join(["1", *(f"s({quote_name(name)})" for name in curved)])
            own = replace(task, x=_chosen(task.x, columns), terms=terms, cache={})
            task.cache["automatic"] = own, columns
        own, columns = task.cache["automatic"]
        fit = super().fit(own, arguments)
        return AutomaticAdditiveFit(**vars(fit), columns=columns, names=own.x.names)


def mars_model(values: Arguments, mode: str) -> ModelSpec:
    return mars(mode, num_terms=values["nprune"], prod_degree=values["degree"])


def additive_model(values: Arguments, mode: str) -> ModelSpec:
    spec = gen_additive_mod(mode, select_features=values["select"])
    return set_engine(spec, AutomaticMgcv(), method=values["method"])

"""The methods of `train` that have engines of their own, or combine several fits."""

import polars as pl

from tidyval.caret import grids
from tidyval.caret.methods import METHODS, Method, Setting, check_linout, of_engine
from tidyval.caret.networks import NEURALNET_OPTIONS, AveragedNetworks, Resilient
from tidyval.classic.c5 import C5WithGaps
from tidyval.classic.fitting import unlisted_spec
from tidyval.parsnip import models
from tidyval.parsnip.engine import Arguments
from tidyval.parsnip.spec import ModelSpec, set_engine


def _committees(request: grids.Request) -> pl.DataFrame:
    networks = grids.network(request)
    bags = pl.Series(request.drawn([True, False])) if request.random else False
    return networks.with_columns(bag=bags)


def _averaged_networks(values: Arguments, setting: Setting) -> ModelSpec:
    check_linout(setting)
    return unlisted_spec(AveragedNetworks(), setting.mode, **values)


def _layers(request: grids.Request) -> pl.DataFrame:
    if not request.random:
        return grids.crossed(layer1=range(1, 2 * request.size, 2), layer2=[0], layer3=[0])
    sizes = [*range(2, 21)]
    drawn = [request.drawn(choices) for choices in (sizes, [0, *sizes], [0, *sizes])]
    return pl.DataFrame(dict(zip(_LAYERS, drawn, strict=True)))


_LAYERS = {f"layer{number}": f"#Hidden Units in Layer {number}" for number in (1, 2, 3)}
_NETWORK = METHODS["nnet"]
MORE_METHODS = {
    "avNNet": Method(
        "Model Averaged Neural Network", _NETWORK.type, {**_NETWORK.parameters, "bag": "Bagging"},
        _committees, _averaged_networks, _NETWORK.simplest,
        {**_NETWORK.options, "maxit": "maxit", "repeats": "repeats"}, has_importance=False,
    ),
    "C5.0Tree": Method(
        "Single C5.0 Tree", ("Classification",), {"parameter": "none"},
        grids.fixed(parameter="none"),
        lambda values, setting: set_engine(models.boost_tree(setting.mode, trees=1), C5WithGaps()),
        options={"control": "control", "trials": "trees"},
    ),
    "neuralnet": Method(
        "Neural Network", ("Regression",), _LAYERS, _layers, of_engine(Resilient), tuple(_LAYERS),
        {name: name for name in NEURALNET_OPTIONS}, has_importance=False,
    ),
}  # fmt: skip

"""The engines of caret's methods "avNNet" and "neuralnet"."""

from collections.abc import Sequence
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from tidyval.classic.fitting import Unlisted
from tidyval.classic.neural import Layers, neuralnet
from tidyval.classic.text import numbered_columns
from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, EngineFit, Task
from tidyval.parsnip.engines.classes import most_probable
from tidyval.parsnip.engines.nnet import Network, NetworkFit, saturating_logistic
from tidyval.random.stream import current_stream

_SEEDS = 100_000
NEURALNET_OPTIONS = (
    "threshold", "stepmax", "rep", "learningrate", "algorithm", "err_fct", "act_fct",
    "linear_output",
)  # fmt: skip


@frozen
class AveragedNetworksFit(EngineFit):
    """For classes, each network has one logistic output for each, fitted by least squares."""

    networks: tuple[NetworkFit, ...]

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        sums = np.array([network.output_sums(x) for network in self.networks])
        if self.networks[0].is_numeric:
            return Predictions(numeric=sums.mean(axis=0))
        scores = saturating_logistic(sums).sum(axis=0).T
        # Where every output is off, no class is more likely than another.
        scores[~scores.any(axis=1)] = 1
        return most_probable(scores / scores.sum(axis=1, keepdims=True))

    def __repr__(self) -> str:
        shape = repr(self.networks[0]).splitlines()[0]
        return f"Model Averaged Neural Network with {len(self.networks)} Repeats\n\n{shape}"


class _SquaredNetwork(Unlisted, Network):
    squares_classes = True


class AveragedNetworks(Unlisted):
    """The mean of several networks, each from a seed of its own."""

    model = "avNNet"
    name = "nnet"
    modes = Network.modes
    engine_arguments = MappingProxyType(
        {
            "size": 1,
            "decay": 0,
            "maxit": 100,
            "bag": False,
            "repeats": 5,
            **Network.engine_arguments,
        }
    )
    missing = "omitted"
    parity = "nnet"

    def fit(self, task: Task, arguments: Arguments) -> AveragedNetworksFit:
        stream, networks, height = current_stream(), [], task.x.height
        named = {"hidden_units": "size", "penalty": "decay", "epochs": "maxit"}
        settings = {**arguments, **{ours: arguments[name] for ours, name in named.items()}}
        for seed in stream.indices(_SEEDS, check_whole(arguments["repeats"], "repeats", 1, 1000)):
            stream.reseed(int(seed) + 1)
            part = task
            if check_flag(arguments["bag"], "bag"):
                rows = stream.indices(height, height, replace=True)
                x = replace(task.x, matrix=np.asfortranarray(task.x.values[rows]))
                part = replace(task, x=x, y=replace(task.y, values=task.y.values[rows]), cache={})
            networks.append(_SquaredNetwork().fit(part, settings))
        return AveragedNetworksFit(tuple(networks))


@frozen
class ResilientFit(EngineFit):
    layers: Layers

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        return Predictions(numeric=self.layers.units(x.values)[-1].T)

    def __repr__(self) -> str:
        first, *_ = weights = self.layers.weights
        sizes = [len(first) - 1, *(matrix.shape[1] for matrix in weights)]
        return f"A {'-'.join(map(str, sizes))} network"


class Resilient(Unlisted):
    model = "neuralnet"
    name = "neuralnet"
    modes = ("regression",)
    engine_arguments = MappingProxyType(
        {"layer1": 1, "layer2": 0, "layer3": 0, **dict.fromkeys(NEURALNET_OPTIONS)}
    )

    def fit(self, task: Task, arguments: Arguments) -> ResilientFit:
        hidden = [arguments[name] for name in ("layer1", "layer2", "layer3")]
        if not hidden[0]:
            raise ArgumentError("`layer1` needs at least one unit.")
        data = numbered_columns("x", task.x.values).with_columns(from_floats("y", task.y.values))
        given = {name: arguments[name] for name in NEURALNET_OPTIONS if arguments[name] is not None}
        return ResilientFit(neuralnet("y ~ .", data, hidden, **given).networks[0])

"""The neuralnet package's networks, trained by resilient backpropagation (Riedmiller 1994)."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import matrix_like, numeric_matrix
from tidyval.classic.text import frame_lines, labelled
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole, one_or_more
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, FitError
from tidyval.core.factors import as_factor, codes, is_nominal, levels_of
from tidyval.core.frames import frame_of, from_floats, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.core.row_data import required
from tidyval.core.threads import limit_blas
from tidyval.numerics.log_odds import logistic_into
from tidyval.random.draws import rnorm
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.walk import summands, symbols
from tidyval.verbs.methods import NeuralnetVerbs

# numpy takes an array of no dimensions sooner than a number, and the steps are many.
_SMALLEST_STEP, _LARGEST_STEP, _ONE = np.array(1e-10), np.array(0.1), np.array(1.0)
# By the product of a slope's last two signs: 0, 1 and -1.
_GROWTH, _TURNED = np.array([1, 1.2, 0.5]), np.array([0.0, 0, 1])


class Layers(NamedTuple):
    """Each matrix has a column for each unit, with the bias in its first row."""

    weights: Sequence[Floats]
    activation: str
    linear_output: bool

    def units(self, x: Floats) -> list[Floats]:
        """The inputs, and then what each layer makes of them."""
        with np.errstate(over="ignore"):
            return [layer[1:].T for layer in _Pass(self, x).forward()]


class _Pass:
    """A network on some rows, with arrays that its many steps of training use again.

    A layer has a row of ones for the bias, and then a row for each unit.
    """

    def __init__(self, network: Layers, x: Floats) -> None:
        self.network, self.is_tanh = network, network.activation == "tanh"
        sizes = [x.shape[1], *(matrix.shape[1] for matrix in network.weights)]
        self.layers = [np.ones((size + 1, len(x))) for size in sizes]
        self.units = [layer[1:] for layer in self.layers]
        self.units[0][:] = x.T

    def forward(self) -> list[Floats]:
        weights = self.network.weights
        for matrix, inputs, sums in zip(weights, self.layers, self.units[1:], strict=False):
            np.dot(matrix.T, inputs, sums)
            if not (self.network.linear_output and matrix is weights[-1]):
                (np.tanh if self.is_tanh else logistic_into)(sums, sums)
        return self.layers

    def _slopes(self, units: Floats) -> Floats:
        slopes: Floats = _ONE - units * units if self.is_tanh else units * (_ONE - units)
        return slopes

    def gradient(self, y: Floats, entropy: bool, into: Sequence[Floats]) -> None:
        """`y` has a row for each output, and `into` the shapes of the weights."""
        self.forward()
        errors = self.units[-1] - y
        if not (self.network.linear_output or entropy):
            errors *= self._slopes(self.units[-1])
        for at in range(len(into) - 1, -1, -1):
            np.dot(errors, self.layers[at].T, into[at].T)
            if at:
                errors = np.dot(self.network.weights[at][1:], errors)
                errors *= self._slopes(self.units[at])


@frozen
class Neuralnet(NeuralnetVerbs):
    """`result_matrix` has the error, the steps and the weights of each converged repetition."""

    row_data: ClassVar[tuple[str, ...]] = ("covariate", "response")

    networks: tuple[Layers, ...]
    names: tuple[str, ...]
    outputs: tuple[str, ...]
    result_matrix: pl.DataFrame
    covariate: Floats
    response: Floats

    @property
    def weights(self) -> list[list[Floats]]:
        return [list(network.weights) for network in self.networks]

    @property
    def net_result(self) -> list[Floats]:
        """For each repetition, its outputs for the training rows."""
        return [network.units(required(self.covariate))[-1] for network in self.networks]

    def __repr__(self) -> str:
        sizes = [len(self.names), *(matrix.shape[1] for matrix in self.networks[0].weights)]
        return "\n".join(
            [f"A {'-'.join(map(str, sizes))} network", *frame_lines(self.result_matrix[:3])]
        )


def _read(formula: str, data: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The predictors, and an output for each term on the left or for each of a factor's levels."""
    parsed, outputs = parse_formula(formula), []
    if parsed.left is None:
        raise ArgumentError("The formula has no outcome. Name one to the left of the ~.")
    for term in map(deparse, summands(parsed.left)):
        column = parse_formula(f"{term} ~ 1").learn(data).outcome(data).alias(term)
        if is_nominal(column.dtype):
            column = as_factor(column)
            held = [(at, name) for at, name in enumerate(levels_of(column.dtype)) if name in column]
            outputs += [pl.Series(name, codes(column) == at) for at, name in held]
        else:
            outputs.append(column)
    names = list(dict.fromkeys(symbols(parsed.right)))
    if names == ["."]:
        names = [name for name in data.columns if name not in symbols(parsed.left)]
    elif len(names) != len(list(summands(parsed.right))) or "(" in deparse(parsed.right):
        raise ArgumentError(
            "The right side must be a dot, or a sum of columns. Compute any others."
        )
    if absent := [name for name in names if name not in data.columns]:
        raise DataError(f"`data` has no column {absent[0]!r}.")
    return pick(data, names), frame_of(outputs)


def _labels(inputs: Sequence[str], hidden: Sequence[int], outputs: Sequence[str]) -> list[str]:
    units = (
        [f"{layer}layhid{at + 1}" for at in range(size)] for layer, size in enumerate(hidden, 1)
    )
    layers = pairwise([inputs, *units, outputs])
    return [f"{a}.to.{b}" for ins, outs in layers for b in outs for a in ("Intercept", *ins)]


def _matrices(values: Floats, shapes: Sequence[tuple[int, int]]) -> list[Floats]:
    """Views of consecutive runs of the values."""
    parts = np.split(values, np.cumsum([a * b for a, b in shapes[:-1]], dtype=np.int64))
    return [part.reshape(shape, order="F") for part, shape in zip(parts, shapes, strict=True)]


def _descend(
    weights: Floats,
    slopes: Floats,
    find_slopes: Callable[[], None],
    threshold: float,
    most: int,
    rule: str,
    rate: float,
) -> tuple[float, int]:
    """Change `weights` in place. Gives the largest slope and the steps."""
    steps, before = np.full(len(weights), _LARGEST_STEP), np.zeros(len(weights))
    for count in range(1, most + 1):
        find_slopes()
        sizes = abs(slopes)
        if not (reached := float(sizes[sizes.argmax()])) > threshold or count == most:
            break
        if rule == "backprop":
            weights -= rate * slopes
            continue
        signs = np.sign(slopes)
        agreement = (before * signs).astype(np.intp)
        if rule == "rprop+":
            # Where a slope turned, the last step is taken back and the next one is not taken.
            turned = signs * _TURNED[agreement]
            weights -= turned * steps
            signs -= turned
        steps = np.minimum(np.maximum(steps * _GROWTH[agreement], _SMALLEST_STEP), _LARGEST_STEP)
        weights -= signs * steps
        before = signs
    return reached, count


@verb(
    "neuralnet", formulas="formula", dotted=("err_fct", "act_fct", "linear_output"), replay="never"
)
def neuralnet(
    formula: str,
    data: Data,
    hidden: int | Sequence[int] = 1,
    threshold: float = 0.01,
    stepmax: float = 100_000,
    rep: int = 1,
    *,
    learningrate: float | None = None,
    algorithm: str = "rprop+",
    err_fct: str = "sse",
    act_fct: str = "logistic",
    linear_output: bool = True,
) -> Neuralnet:
    """Train a network with layers of `hidden` units, `rep` times from random weights.

    `formula` may have several outcomes, and takes numeric columns of `data` as they are. Training
    ends once no slope is above `threshold`, and fails after `stepmax` steps. `algorithm` is
    "rprop+", "rprop-", or "backprop" with its `learningrate`. `err_fct` is "sse" or "ce", and
    `act_fct` is "logistic" or "tanh"; with `linear_output`, the last layer has none.

    >>> tv.set_seed(1)
    >>> tv.classic.neuralnet("am ~ wt", tv.data("mtcars"), hidden=2, threshold=0.1).names
    ('wt',)
    """
    x, y = (numeric_matrix(part, "data") for part in _read(formula, as_frame(data)))
    sizes = [size for each in one_or_more(hidden) if (size := check_whole(each, "hidden", 0))]
    rule = check_choice(algorithm, "algorithm", ("rprop+", "rprop-", "backprop"))
    rate = check_number(learningrate, "learningrate", 0) if rule == "backprop" else 0.0
    entropy = check_choice(err_fct, "err_fct", ("sse", "ce")) == "ce"
    kind = (
        check_choice(act_fct, "act_fct", ("logistic", "tanh")),
        check_flag(linear_output, "linear_output"),
    )
    if entropy and kind != ("logistic", False):
        raise ArgumentError("err_fct='ce' needs logistic outputs. Give linear_output=False.")
    shapes = [(a + 1, b) for a, b in pairwise([len(x.names), *sizes, len(y.names)])]
    check_cells(
        max(x.height, *(a for a, _ in shapes)),
        max(sizes, default=1),
        "The network",
        "Use fewer units.",
    )
    limits = check_number(threshold, "threshold", 0), check_whole(stepmax, "stepmax")
    networks, results, wanted = [], [], np.ascontiguousarray(y.values.T)
    for _ in range(check_whole(rep, "rep")):
        weights = rnorm(sum(a * b for a, b in shapes))
        layers, slopes = Layers(_matrices(weights, shapes), *kind), np.empty(len(weights))
        find = partial(_Pass(layers, x.values).gradient, wanted, entropy, _matrices(slopes, shapes))
        with np.errstate(all="ignore"), limit_blas(1):
            reached, count = _descend(weights, slopes, find, *limits, rule, rate)
        if reached <= limits[0]:
            made = layers.units(x.values)[-1]
            losses = (
                -np.log(np.where(y.values == 1, made, 1 - made))
                if entropy
                else (made - y.values) ** 2 / 2
            )
            networks.append(layers)
            results.append([losses.sum(), reached, count, *weights])
    if not networks:
        raise FitError(
            "No network converged. Scale the columns, or raise `stepmax` or `threshold`."
        )
    rows = ["error", "reached.threshold", "steps", *_labels(x.names, sizes, y.names)]
    table = labelled(
        "term", rows, [f"rep{at + 1}" for at in range(len(results))], np.transpose(results)
    )
    return Neuralnet(tuple(networks), x.names, y.names, table, x.values, y.values)


@verb("stats", replay="never")
def predict(object: Neuralnet, newdata: Table, rep: int = 1) -> pl.DataFrame:
    """A column for each output, by the network of the repetition `rep`, counted from one."""
    network = object.networks[check_whole(rep, "rep", 1, len(object.networks)) - 1]
    made = network.units(matrix_like(object.names, newdata, "newdata", missing=True))[-1]
    return frame_of(map(from_floats, object.outputs, made.T))

"""The neuralnet package's networks, trained by resilient backpropagation (Riedmiller 1994)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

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
from tidyval.numerics.log_odds import logistic
from tidyval.random.draws import rnorm
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.walk import summands, symbols
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import NeuralnetVerbs

_SMALLEST_STEP, _LARGEST_STEP = 1e-10, 0.1


class Layers(NamedTuple):
    """Each matrix has a column for each unit, with the bias in its first row."""

    weights: Sequence[Floats]
    activation: str
    linear_output: bool

    def units(self, x: Floats) -> list[Floats]:
        """The inputs, and then what each layer makes of them."""
        made, activate = [x], np.tanh if self.activation == "tanh" else logistic
        for matrix in self.weights:
            # Each unit's values lie together this way, which numpy goes through much faster.
            sums = (matrix[1:].T @ made[-1].T).T + matrix[0]
            is_linear = self.linear_output and matrix is self.weights[-1]
            made.append(sums if is_linear else activate(sums))
        return made

    def _slopes(self, units: Floats) -> Floats:
        return 1 - units**2 if self.activation == "tanh" else units * (1 - units)

    def gradient(self, x: Floats, y: Floats, entropy: bool) -> Floats:
        *inputs, outputs = self.units(x)
        errors, parts = outputs - y, []
        if not (self.linear_output or entropy):
            errors *= self._slopes(outputs)
        for matrix, units in zip(self.weights[::-1], inputs[::-1], strict=True):
            parts.append(np.vstack([errors.sum(axis=0), units.T @ errors]).ravel(order="F"))
            if units is not x:
                errors = (matrix[1:] @ errors.T).T * self._slopes(units)
        return np.concatenate(parts[::-1])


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


def _descend(
    layers: Layers,
    weights: Floats,
    gradient: Any,
    threshold: float,
    most: int,
    rule: str,
    rate: float,
) -> tuple[float, int]:
    """Change `weights`, of which the layers are views. Gives the largest slope and the steps."""
    steps, before = np.full(len(weights), _LARGEST_STEP), np.zeros(len(weights))
    for count in range(1, most + 1):
        slopes = gradient(layers)
        if not (reached := float(abs(slopes).max())) > threshold or count == most:
            break
        if rule == "backprop":
            weights -= rate * slopes
            continue
        signs = np.sign(slopes)
        agreement = before * signs
        turned = agreement < 0
        if rule == "rprop+":
            weights += np.where(turned, before * steps, 0)
            signs[turned] = 0
        steps *= np.where(turned, 0.5, np.where(agreement > 0, 1.2, 1))
        steps.clip(_SMALLEST_STEP, _LARGEST_STEP, out=steps)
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
    ends, networks, results = np.cumsum([a * b for a, b in shapes]), [], []
    for _ in range(check_whole(rep, "rep")):
        weights = rnorm(int(ends[-1]))
        parts = zip(np.split(weights, ends[:-1]), shapes, strict=True)
        layers = Layers([part.reshape(shape, order="F") for part, shape in parts], *kind)
        with np.errstate(all="ignore"), limit_blas(1):
            reached, count = _descend(
                layers,
                weights,
                lambda now: now.gradient(x.values, y.values, entropy),
                *limits,
                rule,
                rate,
            )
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

"""nnet's engines: a network with one hidden layer, and multinomial regression as one with none."""

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist
from types import MappingProxyType
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.corrections import corrects, note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.numerics.log_odds import logistic
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.classes import most_probable, softmax
from tidyval.parsnip.engines.columns import variances
from tidyval.random.draws import runif

if TYPE_CHECKING:
    from tidyval.numerics.networks import Minimum

# Throughout, a matrix has one row for each unit and one column for each case.
_SATURATION = 15.0
_SOLVER_ARGUMENTS = {"MaxNWts": 1000, "abstol": 1e-4, "reltol": 1e-8, "trace": False}


def saturating_logistic(sums: Floats) -> Floats:
    """nnet's units are fully off or on beyond a point."""
    return np.where(abs(sums) > _SATURATION, sums > 0, logistic(sums))


def _with_ones(values: Floats) -> Floats:
    return np.concatenate([np.ones((1, values.shape[1])), values])


def _chances(sums: Floats) -> Floats:
    if len(sums) == 1:
        second = saturating_logistic(sums)
        return np.concatenate([1 - second, second])
    if not np.isfinite(sums).all():
        return np.full(sums.shape, np.nan)
    return softmax(sums.T).T


def _check_size(count: int, arguments: Arguments) -> None:
    if count > check_whole(arguments["MaxNWts"], "MaxNWts"):
        raise ArgumentError(
            f"The model has {count:,} weights, which is more than `MaxNWts`. Make it smaller, or "
            f"use set_engine('nnet', MaxNWts={count})."
        )
    check_cells(count, count, "The solver's matrix", "Use fewer weights.")


def _train(
    task: Task,
    inputs: Floats,
    layers: tuple[int, int],
    start: Floats,
    limit: int,
    arguments: Arguments,
    squares: bool = False,
) -> "Minimum":
    """`layers` has the numbers of hidden units and of outputs. `squares` is for classes."""
    from tidyval.numerics import networks

    if check_flag(arguments["trace"], "trace"):
        raise ArgumentError(
            "nnet's progress is not printed here. Use trace=False, or leave it out."
        )
    decay = float(check_number(arguments["penalty"], "penalty", 0, 1e100))
    abstol, reltol = (check_number(arguments[name], name, 0) for name in ("abstol", "reltol"))
    y, classes = task.y.values, -1 if squares else len(task.y.levels)
    weights = np.ones(len(y)) if task.weights is None else task.weights
    net = networks.Network(inputs, y, weights, classes, *layers, decay, _SATURATION)
    # R counts the start as an iteration, but takes one step before it looks at the limit.
    return networks.train(net, start, 2 if limit == 1 else limit, abstol, reltol)


def _predictions(sums: Floats, is_numeric: bool) -> Predictions:
    if not np.isfinite(sums).all():
        raise DataError("Some rows are too far from the training data to be predicted.")
    return Predictions(numeric=sums) if is_numeric else most_probable(_chances(sums).T)


def _note_weights(task: Task) -> None:
    if task.weights is not None:
        note_correction("nnet takes case weights")


@frozen
class NetworkFit(EngineFit):
    """Each row of `hidden` and of `output` holds a unit's bias and then its weights."""

    hidden: Floats
    output: Floats
    is_numeric: bool
    value: float

    def output_sums(self, x: Predictors) -> Floats:
        with np.errstate(all="ignore"):
            units = saturating_logistic(self.hidden @ _with_ones(x.values.T))
            return self.output @ _with_ones(units)

    def draws_lots(self, type: str) -> bool:
        return type == "class" and len(self.output) > 1

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        with np.errstate(all="ignore"):
            made = _predictions(self.output_sums(x), self.is_numeric)
        if self.is_numeric or corrects("network probabilities with no second softmax"):
            return made
        twice = softmax(made["probabilities"][0])[None]
        return Predictions(classes=made["classes"], probabilities=twice)

    def __repr__(self) -> str:
        size, inputs = self.hidden.shape
        return (
            f"a {inputs - 1}-{size}-{len(self.output)} network with "
            f"{self.hidden.size + self.output.size} weights\nfinal value {self.value:.6f}"
        )


class Network(Engine):
    model = "mlp"
    name = "nnet"
    function = "nnet::nnet"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {"hidden_units": ("size", 5), "penalty": ("decay", 0), "epochs": ("maxit", 100)}
    )
    engine_arguments = MappingProxyType({"rang": 0.7, **_SOLVER_ARGUMENTS})
    takes = Takes.WEIGHTS
    missing = "omitted"
    parity = "nnet"
    squares_classes = False
    """Whether each class has a logistic output of its own, fitted by least squares."""

    def fit(self, task: Task, arguments: Arguments) -> NetworkFit:
        _note_weights(task)
        size = check_whole(arguments["hidden_units"], "hidden_units")
        epochs = check_whole(arguments["epochs"], "epochs", 0)
        reach = check_number(arguments["rang"], "rang", 0, 1e6)
        inputs, levels = _with_ones(task.x.values.T), len(task.y.levels)
        squares = self.squares_classes and levels > 0
        first, outputs = size * len(inputs), levels if levels > 2 or squares else 1
        count = first + (size + 1) * outputs
        _check_size(count, arguments)
        start = runif(count, -reach, reach)
        found = _train(task, inputs, (size, outputs), start, epochs, arguments, squares)
        hidden, output = found.point[:first], found.point[first:]
        return NetworkFit(
            hidden.reshape(size, -1), output.reshape(outputs, -1), not levels, found.loss
        )


@frozen
class MultinomFit(EngineFit):
    """`coefficients` has a row for each class but the first. The deviance includes the penalty."""

    row_data = ("task.x.matrix", "task.y.values", "task.weights")
    row_summaries = ("_std_errors", "_rank_and_rows")

    coefficients: Floats
    deviance: float
    task: Task

    @property
    def terms(self) -> list[str]:
        return [*["(Intercept)"] * self.task.intercept, *self.task.x.names]

    def draws_lots(self, type: str) -> bool:
        return type == "class" and len(self.coefficients) > 1

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        with np.errstate(all="ignore"):
            return _predictions(_log_odds(self.coefficients, _inputs(x, self.task)), False)

    def tidy(
        self, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
    ) -> pl.DataFrame:
        from scipy.special import ndtr

        level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
        estimates, errors = self.coefficients.ravel(), self._std_errors
        columns = {"estimate": estimates, "std.error": errors, "statistic": estimates / errors}
        columns["p.value"] = 2 * ndtr(-abs(columns["statistic"]))
        if check_flag(conf_int, "conf_int"):
            margin = errors * NormalDist().inv_cdf((1 + level) / 2)
            columns["conf.low"], columns["conf.high"] = estimates - margin, estimates + margin
        if check_flag(exponentiate, "exponentiate"):
            with np.errstate(over="ignore"):
                for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
                    columns[name] = np.exp(columns[name])
        levels = self.task.y.levels[1:] if len(self.coefficients) > 1 else ("1",)
        labels = {"y.level": np.repeat(levels, len(self.terms)), "term": self.terms * len(levels)}
        return pl.DataFrame(labels).hstack([from_floats(*one) for one in columns.items()])

    @cached_property
    def _std_errors(self) -> Floats:
        inputs = _inputs(self.task.x, self.task)
        weights = 1 if self.task.weights is None else self.task.weights
        with np.errstate(over="ignore"):
            chances = list(enumerate(_chances(_log_odds(self.coefficients, inputs))[1:]))
        information = np.block(
            [
                [inputs * (weights * p * ((i == j) - q)) @ inputs.T for j, q in chances]
                for i, p in chances
            ]
        )
        scales = np.sqrt(information.diagonal())
        scales = np.where(scales > 0, scales, np.inf)
        inverse = np.linalg.pinv(information / scales / scales[:, None], 1e-12, hermitian=True)
        errors = np.sqrt(inverse.diagonal().clip(0)) / scales
        return np.where(errors > 0, errors, np.nan)

    @cached_property
    def _rank_and_rows(self) -> tuple[int, int]:
        inputs = _inputs(self.task.x, self.task)
        sizes = np.linalg.norm(inputs, axis=1, keepdims=True)
        rank = np.linalg.matrix_rank(inputs / np.where(sizes > 0, sizes, 1), 1e-7)
        return int(rank), inputs.shape[1]

    @property
    def edf(self) -> int:
        return self._rank_and_rows[0] * len(self.coefficients)

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.edf

    def glance(self) -> pl.DataFrame:
        rows = self._rank_and_rows[1]
        return pl.DataFrame(
            {"edf": self.edf, "deviance": self.deviance, "AIC": self.aic, "nobs": rows}
        )

    def __repr__(self) -> str:
        rows = zip(self.task.y.levels[1:], self.coefficients, strict=True)
        table = pl.DataFrame({"": self.terms, **dict(rows)})
        return (
            f"Multinomial regression\n\nCoefficients:\n{table}\n\n"
            f"Residual Deviance: {self.deviance:.7g}"
        )


def _inputs(x: Predictors, task: Task) -> Floats:
    return _with_ones(x.values.T) if task.intercept else x.values.T


def _log_odds(coefficients: Floats, inputs: Floats) -> Floats:
    sums = coefficients @ inputs
    return sums if len(sums) == 1 else np.concatenate([np.zeros_like(sums[:1]), sums])


def _separates(coefficients: Floats, inputs: Floats, y: Floats) -> bool:
    """A first few rows usually settle it."""
    for rows in (slice(64), slice(None)):
        sums = coefficients @ inputs[:, rows]
        if (np.vstack([np.zeros_like(sums[:1]), sums]).argmax(axis=0) != y[rows]).any():
            return False
    return True


class Multinom(Engine):
    model = "multinom_reg"
    name = "nnet"
    function = "nnet::multinom"
    modes = ("classification",)
    main_arguments = MappingProxyType({"penalty": ("decay", 0)})
    engine_arguments = MappingProxyType({"maxit": 100, **_SOLVER_ARGUMENTS})
    takes = Takes.WEIGHTS | Takes.NO_PREDICTORS
    missing = "omitted"
    parity = "multinom"

    def fit(self, task: Task, arguments: Arguments) -> MultinomFit:
        _note_weights(task)
        limit = check_whole(arguments["maxit"], "maxit")
        variances(task.x.values, task.x.names)
        inputs, others = _inputs(task.x, task), len(task.y.levels) - 1
        _check_size(others * len(inputs), arguments)
        found = _train(task, inputs, (0, others), np.zeros(others * len(inputs)), limit, arguments)
        kept = Task(task.x, task.y, task.weights, task.intercept)
        fit = MultinomFit(found.point.reshape(others, -1), 2 * found.loss, kept)
        if not arguments["penalty"] and _separates(fit.coefficients, inputs, task.y.values):
            warn(
                "The predictors separate the classes perfectly, so the coefficients have no finite "
                "estimate. Give the model a `penalty`."
            )
        elif not found.converged:
            warn(
                f"The fit did not converge in {limit} iterations. Normalise the predictors, or "
                "raise `maxit` in set_engine()."
            )
        return fit

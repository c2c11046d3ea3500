"""Linear regression by gradient descent, with a trace that shows how the descent went.

The loss is half the mean squared error, the coefficients start at zero, and the predictors are
used as they are, so that the steps are those of a calculation by hand.
"""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import FitError, warn
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Engine, EngineFit, Takes, Task
from tidyval.parsnip.engines.irls import combine
from tidyval.parsnip.engines.linear_fit import (
    coefficient_importance,
    model_matrix,
    model_terms,
)
from tidyval.random.stream import current_stream
from tidyval.verbs.methods import DescentFitVerbs

_MOST_EPOCHS = 10_000_000


@frozen
class DescentFit(DescentFitVerbs, EngineFit):
    """`history` and `losses` have a row for the start and for each epoch.

    `least_loss` is that of least squares, and `status` is "converged", "unfinished" or "diverged".
    """

    method: str
    terms: tuple[str, ...]
    intercept: bool
    history: Floats
    losses: Floats
    least_loss: float
    status: str

    @property
    def trace(self) -> pl.DataFrame:
        """The loss and the coefficients after each epoch."""
        steps = [pl.Series(".epoch", np.arange(len(self.losses))), pl.Series(".loss", self.losses)]
        return pl.DataFrame([*steps, *map(from_floats, self.terms, self.history.T)])

    def _coefficients(self) -> Floats:
        if self.status == "diverged":
            raise FitError("The descent diverged. Fit again with a lower `learn_rate`.")
        last: Floats = self.history[-1]
        return last

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        values = combine(x.values, self._coefficients(), self.intercept)
        return Predictions(numeric=np.tile(values, (len(submodels), 1)))

    def tidy(self) -> pl.DataFrame:
        return pl.DataFrame({"term": self.terms, "estimate": self._coefficients()})

    def glance(self) -> pl.DataFrame:
        row = {"epochs": len(self.losses) - 1, "loss": self.losses[-1]}
        return pl.DataFrame({**row, "least.loss": self.least_loss, "status": self.status})

    def importance(self) -> pl.DataFrame:
        first = int(self.intercept)
        return coefficient_importance(self.terms[first:], self._coefficients()[first:])

    def __repr__(self) -> str:
        return (
            f"Linear regression by {self.method}: {self.status} after {len(self.losses) - 1:,} "
            f"epochs\nLoss: {self.losses[-1]:.6g}; least squares reaches {self.least_loss:.6g}"
        )


class _QuadraticLoss:
    """The loss as a quadratic about its minimum, which makes it cheap whatever the rows."""

    def __init__(self, task: Task) -> None:
        from tidyval.numerics.least_squares import LeastSquares

        x, y, rows = task.x.values, task.y.values, len(task.y.values)
        self.weights = np.ones(rows) if task.weights is None else task.weights / task.weights.mean()
        solution = LeastSquares(x, task.intercept, 1e-12).solve(y, self.weights / rows)
        self.best = solution.coefficients
        self.least_loss = float(self.weights @ (y - combine(x, self.best, task.intercept)) ** 2)
        self.least_loss /= 2 * rows
        self.root = np.empty((len(solution.kept), len(self.best)))
        self.root[:, solution.kept] = solution.triangle
        aliased = np.setdiff1d(np.arange(len(self.best)), solution.kept)
        self.root[:, aliased] = solution.triangle @ solution.aliases

    def losses(self, history: Floats) -> Floats:
        excess: Floats = (((history - self.best) @ self.root.T) ** 2).sum(axis=1) / 2
        return self.least_loss + excess

    def largest_stable_rate(self) -> float:
        length = float(np.linalg.norm(self.root, 2)) if self.root.size else 0.0
        return 2 / length / length if length else np.inf


def _descend(
    task: Task,
    problem: _QuadraticLoss,
    arguments: Arguments,
    method: str,
    epoch: Callable[[int, Floats], None],
    *,
    unstable: bool = False,
) -> DescentFit:
    epochs, terms = check_whole(arguments["epochs"], "epochs", 1, _MOST_EPOCHS), model_terms(task)
    check_cells(epochs, len(terms), "The trace", "Use fewer epochs.")
    history = np.zeros((epochs + 1, len(terms)))
    with np.errstate(over="ignore", invalid="ignore"):
        for done in range(epochs):
            history[done + 1] = history[done]
            epoch(done, history[done + 1])
            if not np.abs(history[done + 1]).max() < 1e100:
                history = history[: done + 2]
                break
        losses = problem.losses(history)
    status, least = "converged", problem.least_loss
    if unstable or not losses[-1] <= 2 * losses[0]:
        status = "diverged"
        warn(
            f"The descent diverges at learn_rate={arguments['learn_rate']:g}: on these data, full "
            f"steps are stable only below {problem.largest_stable_rate():.4g}. Lower the rate, or "
            "standardise the predictors with step_normalize()."
        )
    elif losses[-1] - least > 0.01 * least + 1e-8 * losses[0]:
        status = "unfinished"
        warn(
            f"The descent has not converged after {epochs:,} epochs: its loss is {losses[-1]:.4g}, "
            f"and least squares reaches {least:.4g}. Raise `epochs`, or standardise the predictors."
        )
    return DescentFit(method, terms, task.intercept, history, losses, least, status)


class _Descent(Engine):
    model = "linear_reg"
    modes = ("regression",)
    takes = Takes.WEIGHTS


class GradientDescent(_Descent):
    """Each epoch is one step along the gradient of all the rows."""

    name = "gradient_descent"
    engine_arguments = {"learn_rate": 0.1, "epochs": 1000}

    def fit(self, task: Task, arguments: Arguments) -> DescentFit:
        rate = check_number(arguments["learn_rate"], "learn_rate", 0, exclusive=True)
        problem = _QuadraticLoss(task)

        def epoch(done: int, coefficients: Floats) -> None:
            coefficients -= rate * (problem.root @ (coefficients - problem.best)) @ problem.root

        unstable = rate >= problem.largest_stable_rate()
        return _descend(task, problem, arguments, "gradient descent", epoch, unstable=unstable)


class StochasticDescent(_Descent):
    """Each epoch shuffles the rows as `sample(n)` does; step t has `learn_rate / t ** decay`."""

    name = "sgd"
    engine_arguments = {"learn_rate": 0.1, "epochs": 50, "batch_size": 16, "decay": 0.5}

    def fit(self, task: Task, arguments: Arguments) -> DescentFit:
        from tidyval.parsnip.engines.descent_kernel import run_epoch

        rate = check_number(arguments["learn_rate"], "learn_rate", 0, exclusive=True)
        decay, y = check_number(arguments["decay"], "decay", 0, 1), task.y.values.copy()
        size = min(check_whole(arguments["batch_size"], "batch_size"), len(y))
        problem, design = _QuadraticLoss(task), model_matrix(task.x, task.intercept).copy(order="C")
        steps = np.arange(1, -(-len(y) // size) + 1)

        def epoch(done: int, coefficients: Floats) -> None:
            rates = rate / (steps + done * len(steps)) ** decay
            order = current_stream().indices(len(y))
            run_epoch(design, y, problem.weights, order, size, rates, coefficients)

        return _descend(task, problem, arguments, f"SGD in batches of {size}", epoch)

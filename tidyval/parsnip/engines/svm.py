"""Support vector machines on arrays: scikit-learn solves them, and matrix products predict."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import FitError
from tidyval.core.quantiles import quantiles
from tidyval.core.threads import limit_blas
from tidyval.numerics.log_odds import logistic
from tidyval.random.stream import current_stream

_CELLS_AT_ONCE = 2**18
_STRIP = 64
_MOST_ITERATIONS = 10**7
_MOST_ROWS_PRECOMPUTED, _LARGEST_PRECOMPUTED = 1000, 100
_PLATT_FOLDS = 3
_PLATT_DAMPING = 1e-3


class Kernel(NamedTuple):
    """In scikit-learn's terms."""

    kernel: str
    gamma: float = 1
    degree: int = 1
    coef0: float = 0

    def between(self, rows: Floats, others: Floats) -> Floats:
        if self.kernel == "poly":
            return np.asarray((self.gamma * (rows @ others.T) + self.coef0) ** self.degree)
        if self.kernel == "sigmoid":
            return np.asarray(np.tanh(self.gamma * (rows @ others.T) + self.coef0))
        centre = others.mean(axis=0)
        return _bells(*self._factors(rows - centre, others - centre))

    def among(self, rows: Floats) -> Floats:
        """The radial kernel `between` rows and themselves, computing little over half of it."""
        centred, values = rows - rows.mean(axis=0), np.empty((len(rows), len(rows)))
        left, right = self._factors(centred, centred)
        for start in range(0, len(rows), _STRIP):
            end = start + _STRIP
            strip = values[start:end, :end] = _bells(left[start:end], right[:end])
            values[:start, start:end] = strip[:, :start].T
        return values

    def _factors(self, rows: Floats, others: Floats) -> tuple[Floats, Floats]:
        """Two tables, the products of whose rows are the radial kernel's logarithms."""
        own, other = (-self.gamma * np.vecdot(each, each) for each in (rows, others))
        return (
            np.column_stack([2 * self.gamma * rows, own, np.ones(len(rows))]),
            np.column_stack([others, np.ones(len(others)), other]),
        )


def _bells(left: Floats, right: Floats) -> Floats:
    logs = left @ right.T
    # Rounding can leave a distance below zero, and far from the origin, far below.
    np.exp(np.minimum(logs, 0, out=logs), out=logs)
    return logs


class Machine(NamedTuple):
    """One decision function. `support` numbers the training rows that are its `vectors`."""

    kernel: Kernel
    support: Ints
    vectors: Floats
    coefficients: Floats
    intercept: float

    def decide(self, rows: Floats) -> Floats:
        if self.kernel.kernel == "linear" or not len(self.vectors):
            return np.asarray(rows @ (self.coefficients @ self.vectors) + self.intercept)
        step = max(_CELLS_AT_ONCE // len(self.vectors), 64)
        parts = [
            self.kernel.between(rows[start : start + step], self.vectors) @ self.coefficients
            for start in range(0, len(rows), step)
        ]
        return np.concatenate(parts) + self.intercept


def solve(x: Floats, y: Floats, rows: Ints, kernel: Kernel, **options: Any) -> Machine:
    """Fit on some rows: a regression if given an `epsilon`, and otherwise classes 0 and 1."""
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    kind = SVR if "epsilon" in options else SVC
    inputs, settings = x[rows], kernel._asdict()
    is_moderate = kernel.gamma**0.5 * abs(inputs).max() < _LARGEST_PRECOMPUTED
    # One matrix product gives the whole kernel sooner than the solver gives the part it needs.
    if kernel.kernel == "rbf" and len(rows) <= _MOST_ROWS_PRECOMPUTED and is_moderate:
        with limit_blas(1):
            inputs, settings = kernel.among(inputs), {"kernel": "precomputed"}
    model = kind(**settings, **options, max_iter=_MOST_ITERATIONS)
    # The solver is not random, but without a seed it would draw one from numpy's global state.
    model.random_state = 0
    try:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model.fit(inputs, y[rows])
    except ValueError as error:
        raise FitError(
            "The kernel's values are too large to solve with. Rescale the predictors, or lower "
            "the kernel's parameters."
        ) from error
    support = rows[model.support_]
    return Machine(kernel, support, x[support], model.dual_coef_[0], float(model.intercept_[0]))


def solve_from_second(x: Floats, y: Floats, rows: Ints, kernel: Kernel, **options: Any) -> Machine:
    """`solve` for classes, by kernlab's path: its first step is from a row of the second class.

    The solver stops short of the optimum, so the path decides the third digit.
    """
    swapped = {1 - label: weight for label, weight in options["class_weight"].items()}
    found = solve(x, 1 - y, rows, kernel, **options | {"class_weight": swapped})
    return found._replace(coefficients=-found.coefficients, intercept=-found.intercept)


def estimate_sigma(x: Floats, share: float = 0.5) -> tuple[float, float, float]:
    """kernlab's `sigest`: a low, a middle and a high sigma, from random pairs of rows."""
    first, second = (
        current_stream().indices(len(x), int(share * len(x)), replace=True) for _ in range(2)
    )
    squares = ((x[first] - x[second]) ** 2).sum(axis=1)
    if not squares.any():
        raise FitError("Too few rows differ to estimate `rbf_sigma`. Give it a value.")
    low, middle, high = 1 / quantiles(np.sort(squares[squares > 0]), np.array([0.9, 0.5, 0.1]))
    return low, middle, high


def platt_sigmoid(
    x: Floats, y: Floats, pair: tuple[Ints, Ints], kernel: Kernel, **options: Any
) -> Floats:
    """The intercept and slope of the second class's log odds in held-out decisions (Platt 1999)."""
    shuffled = np.concatenate([rows[current_stream().indices(len(rows))] for rows in pair])
    folds = [shuffled[start::_PLATT_FOLDS] for start in range(min(_PLATT_FOLDS, len(shuffled)))]
    parts = []
    for held in folds:
        rows = np.concatenate([fold for fold in folds if fold is not held])
        if np.ptp(y[rows]):
            parts.append(solve_from_second(x, y, rows, kernel, **options).decide(x[held]))
        else:
            parts.append(np.zeros(len(held)))
    return fit_sigmoid(np.concatenate(parts), y[np.concatenate(folds)], _PLATT_DAMPING)


def fit_sigmoid(decisions: Floats, y: Floats, damping: float) -> Floats:
    """Lin, Lin and Weng's (2007) steps. The damping keeps a solver's noise from being fitted."""
    firsts, seconds = len(y) - y.sum(), y.sum()
    targets = np.where(y, (seconds + 1) / (seconds + 2), 1 / (firsts + 2))
    start = np.log((seconds + 1) / (firsts + 1))
    inputs, line = np.array([np.ones(len(targets)), decisions]), np.array([start, 0.0])

    def loss(line: Floats) -> float:
        odds = line @ inputs
        return float((np.logaddexp(0, odds) - targets * odds).sum())

    for _ in range(100):
        chances = logistic(line @ inputs)
        slope = inputs @ (chances - targets)
        if abs(slope).max() < 1e-5:
            break
        curvature = inputs * (chances * (1 - chances)) @ inputs.T + damping * np.eye(2)
        step, current = np.linalg.lstsq(curvature, -slope)[0], loss(line)
        for length in 0.5 ** np.arange(34):
            if loss(line + length * step) < current + 1e-4 * length * (slope @ step):
                line = line + length * step
                break
        else:
            break
    return line


def couple(seconds: Floats, classes: int) -> Floats:
    """Class probabilities from those of each pair's second class (Wu, Lin and Weng 2004)."""
    if classes == 2:
        return np.column_stack([1 - seconds[0], seconds[0]])
    return _coupled(seconds, classes, list(combinations(range(classes), 2)))


def couple_as_kernlab(seconds: Floats, classes: int) -> Floats:
    """kernlab lays out the first classes' chances in another order of pairs than the seconds'."""
    pairs = sorted(combinations(range(classes), 2), key=lambda pair: pair[::-1])
    return _coupled(seconds, classes, pairs)


def _coupled(seconds: Floats, classes: int, places_of_firsts: list[tuple[int, int]]) -> Floats:
    wins = np.zeros((seconds.shape[1], classes, classes))
    first, second = np.triu_indices(classes, 1)
    wins[:, second, first] = seconds.T
    wins[:, *np.transpose(places_of_firsts)] = 1 - seconds.T
    system = np.zeros((len(wins), classes + 1, classes + 1))
    system[:, -1, :-1] = system[:, :-1, -1] = 1
    system[:, :-1, :-1] = -wins * (1 - wins)
    system[:, range(classes), range(classes)] = (wins**2).sum(axis=1)
    shares = np.linalg.solve(system, np.eye(classes + 1)[None, :, -1:])[:, :-1, 0].clip(0)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))

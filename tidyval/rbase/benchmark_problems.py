"""Simulated problems. Each of mlbench's is a dict of the matrix `x` and of `y` or `classes`."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic import mvrnorm
from tidyval.core.arguments import check_whole
from tidyval.core.factors import as_factor
from tidyval.random.draws import rnorm, runif, sample_int
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.public import model_matrix
from tidyval.rlang.syntax.deparse import deparse

__all__ = [
    "mlbench_2dnormals", "mlbench_circle", "mlbench_friedman1", "mlbench_spirals",
    "quadBoundaryFunc", "simulated_classes",
]  # fmt: skip


def mlbench_friedman1(n: int, sd: float = 1) -> dict[str, Any]:
    """Friedman's (1991) regression on five of ten uniform columns, with noise of this `sd`."""
    x = runif(10 * check_whole(n, "n")).reshape(10, -1)
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    return {"x": x.T, "y": pl.Series(y + rnorm(n, sd=sd) if sd > 0 else y)}


def mlbench_circle(n: int, d: int = 2) -> dict[str, Any]:
    """Uniform points in a cube, inside or outside the ball that has half its volume."""
    x = runif(check_whole(n, "n") * check_whole(d, "d", 2), -1, 1).reshape(d, -1).T
    radius = (2 ** (d - 1) * math.gamma(1 + d / 2) / math.pi ** (d / 2)) ** (1 / d)
    return {"x": x, "classes": as_factor(pl.Series(1 + ((x**2).sum(axis=1) > radius**2)))}


def mlbench_2dnormals(n: int, cl: int = 2, r: float | None = None, sd: float = 1) -> dict[str, Any]:
    """`cl` normal clouds, with their centres evenly spaced on a circle of radius `r`."""
    classes = sample_int(cl, n, replace=True)
    angles = np.pi / 4 + (classes - 1) * 2 * np.pi / cl
    centres = (math.sqrt(cl) if r is None else r) * np.array([np.cos(angles), np.sin(angles)])
    x = rnorm(2 * n, sd=sd).reshape(2, -1) + centres
    return {"x": x.T, "classes": as_factor(pl.Series(classes))}


def _spiral(n: int, cycles: float, sd: float) -> Any:
    turns = np.arange(n) * cycles / n
    round_, across = np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)
    points = (2 * turns + 1) * np.array([round_, across]) / 3
    if sd > 0:
        speed = np.pi * (2 * turns + 1)
        normal = np.array([across + speed * round_, speed * across - round_])
        points += rnorm(n, sd=sd) * normal / np.hypot(*normal)
    return points.T


def mlbench_spirals(n: int, cycles: float = 1, sd: float = 0) -> dict[str, Any]:
    """Two entwined spirals, with noise of this `sd` across them."""
    second, x = sample_int(check_whole(n, "n", 2), n // 2) - 1, np.empty((n, 2))
    is_second = np.isin(np.arange(n), second)
    x[~is_second] = _spiral(n - len(second), cycles, sd)
    x[second] = -_spiral(len(second), cycles, sd)
    return {"x": x, "classes": as_factor(pl.Series(1 + is_second))}


def quadBoundaryFunc(n: int) -> pl.DataFrame:
    """AppliedPredictiveModeling's `n` points, whose two classes part along a quadratic curve."""
    x1, x2 = np.asarray(mvrnorm(n, [1, 0], np.array([[1, 0.7], [0.7, 2]]))).reshape(-1, 2).T
    chances = 1 / (1 + np.exp(1 + 2 * x1 + 0.2 * x1**2 - 2 * x2**2))
    classes = np.where(runif(len(x1)) <= chances, "Class1", "Class2")
    return pl.DataFrame(
        {"X1": x1, "X2": x2, "prob": chances, "class": as_factor(pl.Series(classes))}
    )


def simulated_classes(
    num_samples: int, eqn: str, correlation: float = 0, keep_truth: bool = False
) -> pl.DataFrame:
    """modeldata's `sim_logistic`: normal `A` and `B`, and a class whose log odds are `eqn`."""
    spread = np.array([[1, correlation], [correlation, 1]])
    cells = np.asarray(mvrnorm(num_samples, [0, 0], spread)).reshape(-1, 2)
    points = pl.DataFrame(cells, ["A", "B"], orient="row")
    odds = model_matrix(f"~ I({deparse(parse_formula(eqn).right)}) - 1", points).to_numpy()[:, 0]
    chances = 1 / (1 + np.exp(-odds))
    classes = pl.Series("class", np.where(runif(len(odds)) <= chances, "one", "two"))
    truth = {".linear_pred": pl.Series(odds), ".truth": pl.Series(chances)} if keep_truth else {}
    return points.with_columns(**truth).with_columns(classes.cast(pl.Enum(["one", "two"])))

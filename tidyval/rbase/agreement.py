"""How well two ratings agree: Cohen's kappa (Fleiss, Cohen and Everitt 1969), and a cutoff."""

import math
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels, codes, levels_of
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import Named, vector
from tidyval.rbase.vectors import seq

__all__ = ["Kappa", "kappa2", "optimalCutoff"]


def _weighted_kappa(counts: Floats, weights: Floats) -> Named:
    shares = counts / counts.sum()
    down, across = shares.sum(axis=1), shares.sum(axis=0)
    seen, chance = (weights * shares).sum(), down @ weights @ across
    value = (seen - chance) / (1 - chance)
    means = np.add.outer(weights @ across, down @ weights)
    spread = (shares * (weights - means * (1 - value)) ** 2).sum()
    variance = (spread - (value - chance * (1 - value)) ** 2) / counts.sum()
    return Named(value=float(value), ASE=float(np.sqrt(max(variance, 0)) / (1 - chance)))


def Kappa(x: Any) -> dict[str, Any]:
    """vcd's kappa of a square table, plain and with equally spaced weights, and standard errors."""
    counts = np.asarray(as_matrix(x), np.float64)
    size = len(counts)
    if counts.shape != (size, size) or size < 2:
        raise ArgumentError("`x` must be a square table. Give both factors the same levels.")
    weights = 1 - abs(np.subtract.outer(range(size), range(size))) / (size - 1)
    return {
        "Unweighted": _weighted_kappa(counts, np.eye(size)),
        "Weighted": _weighted_kappa(counts, weights),
        "Weights": weights,
    }


def kappa2(ratings: Any) -> dict[str, Any]:
    """irr's kappa of two columns of ratings, with its test of no agreement beyond chance."""
    table = as_tibble(ratings).drop_nulls()
    if table.width != 2:
        raise ArgumentError(f"`ratings` must have two columns, not {table.width}.")
    both = as_factor(pl.concat([as_labels(column).alias("rating") for column in table]))
    size = len(levels_of(both.dtype))
    counts = np.zeros((size, size))
    np.add.at(counts, tuple(codes(both).reshape(2, -1)), 1)
    down, across = counts.sum(axis=1) / table.height, counts.sum(axis=0) / table.height
    value, chance = _weighted_kappa(counts, np.eye(size))["value"], down @ across
    variance = (chance + chance**2 - (down * across) @ (down + across)) / table.height
    statistic = float(value * (1 - chance) / np.sqrt(variance))
    return {
        "subjects": table.height,
        "value": value,
        "statistic": statistic,
        "p.value": math.erfc(abs(statistic) / math.sqrt(2)),
    }


def optimalCutoff(actuals: Any, predictedScores: Any, optimiseFor: str = "misclasserror") -> float:
    """InformationValue's best cutoff, in steps of 0.01 down from the greatest score.

    `actuals` are zeros and ones. "Ones" and "Zeros" find the most of that class, and "Both" has
    the greatest sum of sensitivity and specificity.
    """
    labels, scores = as_labels(vector(actuals)), vector(predictedScores).to_numpy()
    if len(labels) != len(scores) or not set(labels) <= {"0", "1"} or np.isnan(scores).any():
        raise ArgumentError("`actuals` must be 0 or 1, and each needs a score that is not missing.")
    cutoffs = seq(scores.max(), scores.min(), -0.01).to_numpy()
    ones, zeros = (np.sort(scores[(labels == label).to_numpy()]) for label in "10")
    missed, rejected = np.searchsorted(ones, cutoffs), np.searchsorted(zeros, cutoffs)
    errors = np.round((missed + len(zeros) - rejected) / len(scores), 4)
    youden = (len(ones) - missed) / len(ones) + rejected / len(zeros) - 1
    goals = {"misclasserror": -errors, "Both": youden, "Ones": -missed, "Zeros": rejected}
    goal = np.asarray(goals[check_choice(optimiseFor, "optimiseFor", goals)])
    best = np.flatnonzero(goal == goal.max())
    return float(cutoffs[best[0 if optimiseFor in ("Both", "Ones") else -1]])

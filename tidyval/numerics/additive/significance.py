"""Whether a smooth term differs from zero."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats
from tidyval.numerics.additive.penalised import PenalisedFit


class SmoothTest(NamedTuple):
    df: float
    chi_squared: float
    p_value: float


def mixture_tail(statistic: float, weights: Floats, residual_df: float | None) -> float:
    """The chance that a weighted sum of chi-squares, of one degree each, exceeds the statistic.

    With `residual_df`, the sum is first divided by an estimate of the scale. The moment generating
    function is inverted along a ray from its saddle point, on which it does not oscillate.
    """
    if not statistic > 0:
        return 1.0
    statistic, weights = statistic / weights.max(), weights / weights.max()

    def logarithm(s: NDArray[Any]) -> NDArray[Any]:
        own = -np.log(1 - 2 * np.outer(s, weights)).sum(axis=1) / 2 - np.log(s)
        if residual_df is None:
            return np.asarray(own - s * statistic)
        return np.asarray(own - residual_df / 2 * np.log1p(2 * s * statistic / residual_df))

    grid = 0.5 / (1 + np.exp(np.linspace(-10, 10, 201)))
    spacing = 0.05
    ray = np.exp(np.arange(-30, 45, spacing) + 1j * np.pi / 3)
    with np.errstate(under="ignore"):
        values = np.exp(logarithm(grid[logarithm(grid).argmin()] + ray)) * ray
    return float(np.clip(values.sum().imag * spacing / np.pi, 0, 1))


def _root(matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    root: Floats = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    return root


def wald_test(
    fit: PenalisedFit, own: Bools, first: Floats, scale: float, residual_df: float | None
) -> SmoothTest:
    """The test of Wood (2013, Biometrika 100, 221-228), on a covariance of fractional rank.

    The statistic depends on the signs of two eigenvectors. It is given for those that agree with
    the column `first`, and the p-value is the mean over both choices.
    """
    block, shrinkage = np.ix_(own, own), fit.inverse * fit.ridge
    df = min(float((1 - (shrinkage * shrinkage.T).sum(axis=1))[own].sum()), float(own.sum()))
    root = _root(fit.information[block])
    values, vectors = np.linalg.eigh(root @ fit.inverse[block] @ root * scale)
    usable = int(np.count_nonzero(values > values[-1] * np.finfo(float).eps ** 0.9))
    if not usable:
        return SmoothTest(0.0, np.nan, np.nan)
    values, vectors = values[: -usable - 1 : -1], vectors[:, : -usable - 1 : -1]
    signs = np.where(first @ root @ vectors < 0, -1, 1)
    scores = fit.coefficients[own] @ root @ vectors * signs / np.sqrt(values)
    df = min(df, usable)
    whole, part = (int(df), df % 1) if df > 1 else (1, 0.0)
    statistics, weights = [float(scores[:whole] @ scores[:whole])], np.ones(whole)
    if part:
        shared = 2 * np.sqrt(part * (1 - part) / 2) * scores[whole - 1] * scores[whole]
        statistics = [statistics[0] + part * scores[whole] ** 2 + s * shared for s in (1, -1)]
        larger = (1 + part + np.sqrt(1 - part**2)) / 2
        weights = np.append(weights[1:], [larger, 1 + part - larger])
    chance = np.mean([mixture_tail(each, weights, residual_df) for each in statistics])
    return SmoothTest(max(df, 1), statistics[0], float(chance))


def random_effect_test(
    fit: PenalisedFit, own: Bools, random: Bools, scale: float, residual_df: float | None
) -> SmoothTest:
    """The test of Wood (2013, Biometrika 100, 1005-1010), for a term with no unpenalised part.

    `random` marks the columns of the other such terms.
    """
    root = _root(np.asarray(np.linalg.inv(fit.inverse[np.ix_(own, own)]), np.float64))
    noise = (
        fit.information + fit.information[:, random] / fit.ridge[random] @ fit.information[random]
    )
    weights = np.linalg.eigvalsh(root @ fit.inverse[own] @ noise @ fit.inverse[:, own] @ root)
    weights = weights[weights > weights[-1] * np.finfo(float).eps ** 0.8]
    if not len(weights):
        return SmoothTest(0.0, np.nan, np.nan)
    statistic = float(np.sum((root @ fit.coefficients[own]) ** 2)) / scale
    return SmoothTest(len(weights), statistic, mixture_tail(statistic, weights, residual_df))

"""Class metrics of overall agreement, which treat all classes alike."""

from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import warn
from tidyval.core.intake import Vector
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import By, DataOrCounts
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric

Weighting: TypeAlias = Literal["none", "linear", "quadratic"]


def _accuracy(cases: Cases) -> Floats:
    return cases.mean(np.equal)


@metric("class", "maximize", (0, 1), _accuracy)
def accuracy(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The share of rows whose class is predicted correctly.

    `truth` and `estimate` name columns with the same levels. Like every metric, it gives one row
    for each group of `by`, weighs rows by the column `case_weights`, and leaves out rows with
    missing values (with a warning) unless `na_rm=False`, which makes the result missing.

    >>> data = pl.DataFrame({"truth": list("aabb"), "guess": list("abbb")})
    >>> tv.accuracy(data, "truth", "guess").row(0)
    ('accuracy', 'binary', 0.75)
    """
    return on_frame(accuracy, **locals())


def accuracy_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`accuracy` of two vectors.

    `truth`, `estimate` and `case_weights` are the values themselves. `na_rm` and any other options
    are those of `accuracy`.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.accuracy_vec(scored["truth"], scored["predicted"]), 3)
    0.838
    """
    return on_vectors(accuracy, **locals())


def _kap(cases: Cases, weighting: str = "none") -> Floats:
    check_choice(weighting, "weighting", ("none", "linear", "quadratic"))
    counts = cases.counts
    actual, predicted = counts.actual / counts.total, counts.predicted / counts.total
    if weighting == "none":
        observed = cases.mean(np.not_equal)
        by_chance = actual * (1 - predicted)
    elif weighting == "linear":
        observed = cases.mean(lambda truth, estimate: abs(truth - estimate))
        # The distance between two levels is the number of boundaries that separate them.
        below, guessed_below = actual.cumsum(axis=1)[:, :-1], predicted.cumsum(axis=1)[:, :-1]
        by_chance = below * (1 - guessed_below) + guessed_below * (1 - below)
    else:
        observed = cases.mean(lambda truth, estimate: (truth - estimate) ** 2)
        position = np.arange(len(cases.levels))
        squares = (position - (actual @ position)[:, None]) ** 2
        by_chance = (actual + predicted) * squares
    kappa: Floats = 1 - observed / by_chance.sum(axis=1)
    return kappa


@metric("class", "maximize", (-1, 1), _kap)
def kap(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    weighting: Weighting = "none",
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Cohen's kappa: accuracy, rescaled so that agreement by chance scores zero.

    For ordered classes, a "linear" or "quadratic" `weighting` makes an error count by the
    distance between the two levels, or by its square.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `accuracy`.

    >>> scored = tv.data("two_class_example")
    >>> tv.kap(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.675
    """
    return on_frame(kap, **locals())


def kap_vec(
    truth: Vector,
    estimate: Vector,
    weighting: Weighting = "none",
    na_rm: bool = True,
    case_weights: Vector | None = None,
) -> float:
    """`kap` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.kap_vec(scored["truth"], scored["predicted"]), 3)
    0.675
    """
    return on_vectors(kap, **locals())


def _mcc(cases: Cases) -> Floats:
    counts = cases.counts
    actual = counts.actual / counts.total
    predicted = counts.predicted / counts.predicted.sum(axis=1, keepdims=True)
    covariance = (counts.hits / counts.total - actual * predicted).sum(axis=1)
    spread = (1 - (actual**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
    if not spread.all():
        warn("mcc is undefined, because the true or the predicted classes are all the same.")
    return np.where(spread > 0, covariance / np.sqrt(spread), np.nan)


@metric("class", "maximize", (-1, 1), _mcc)
def mcc(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Matthews' correlation between the true and the predicted classes.

    It is missing if either is constant, where scikit-learn gives zero.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `accuracy`.

    >>> scored = tv.data("two_class_example")
    >>> tv.mcc(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.677
    """
    return on_frame(mcc, **locals())


def mcc_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`mcc` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.mcc_vec(scored["truth"], scored["predicted"]), 3)
    0.677
    """
    return on_vectors(mcc, **locals())

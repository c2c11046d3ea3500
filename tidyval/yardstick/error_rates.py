"""Class metrics built from the two kinds of error."""

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.intake import Vector
from tidyval.yardstick.averaging import AVERAGINGS, per_class
from tidyval.yardstick.cases import EventLevel
from tidyval.yardstick.columns import By, DataOrCounts
from tidyval.yardstick.counts import Averaging, Counts
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric

_LEAST_RATE = 1e-9


def _fall_out(counts: Counts) -> Floats:
    return 1 - counts.specificity()


@metric("class", "minimize", (0, 1), per_class(_fall_out), AVERAGINGS)
def fall_out(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The false positive rate: the share of true non-events that are predicted as events.

    See `sens` for the arguments.
    """
    return on_frame(fall_out, **locals())


def fall_out_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`fall_out` of two vectors."""
    return on_vectors(fall_out, **locals())


def _miss_rate(counts: Counts) -> Floats:
    return 1 - counts.sensitivity()


@metric("class", "minimize", (0, 1), per_class(_miss_rate), AVERAGINGS)
def miss_rate(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The false negative rate: the share of true events that are not predicted as events.

    See `sens` for the arguments.
    """
    return on_frame(miss_rate, **locals())


def miss_rate_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`miss_rate` of two vectors."""
    return on_vectors(miss_rate, **locals())


def _markedness(counts: Counts) -> Floats:
    return counts.precision() + counts.inverse_precision() - 1


@metric("class", "maximize", (-1, 1), per_class(_markedness), AVERAGINGS)
def markedness(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The precision of the event plus that of the non-event, less one.

    See `sens` for the arguments.
    """
    return on_frame(markedness, **locals())


def markedness_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`markedness` of two vectors."""
    return on_vectors(markedness, **locals())


def _roc_dist(counts: Counts) -> Floats:
    return np.hypot(_miss_rate(counts), _fall_out(counts))


@metric("class", "minimize", (0, 2**0.5), per_class(_roc_dist), AVERAGINGS)
def roc_dist(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The distance to perfect sensitivity and specificity, in the plane of a ROC curve.

    See `sens` for the arguments.
    """
    return on_frame(roc_dist, **locals())


def roc_dist_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`roc_dist` of two vectors."""
    return on_vectors(roc_dist, **locals())


def _sedi(counts: Counts) -> Floats:
    rates = np.clip([counts.sensitivity(), _fall_out(counts)], _LEAST_RATE, 1 - _LEAST_RATE)
    (hit, alarm), (miss, calm) = np.log(rates), np.log(1 - rates)
    index: Floats = (alarm - hit - calm + miss) / (alarm + hit + calm + miss)
    return index


@metric("class", "maximize", (-1, 1), per_class(_sedi), AVERAGINGS)
def sedi(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The symmetric extremal dependence index, which stays informative for very rare events.

    See `sens` for the arguments.
    """
    return on_frame(sedi, **locals())


def sedi_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`sedi` of two vectors."""
    return on_vectors(sedi, **locals())

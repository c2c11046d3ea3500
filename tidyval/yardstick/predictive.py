"""Class metrics of how far a predicted class can be trusted."""

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.intake import Vector
from tidyval.yardstick.averaging import AVERAGINGS, per_class
from tidyval.yardstick.cases import EventLevel
from tidyval.yardstick.columns import By, DataOrCounts
from tidyval.yardstick.counts import Averaging, Counts
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric


@metric("class", "maximize", (0, 1), per_class(Counts.precision), AVERAGINGS)
def precision(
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
    """The share of predicted events that are true events.

    A class that is never predicted is left out of a macro average, with a warning, whereas
    scikit-learn counts it as zero. See `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.precision(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.819
    """
    return on_frame(precision, **locals())


def precision_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`precision` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.precision_vec(scored["truth"], scored["predicted"]), 3)
    0.819
    """
    return on_vectors(precision, **locals())


def _f_meas(counts: Counts, beta: float = 1) -> Floats:
    weight = check_number(beta, "beta", 0) ** 2
    precise, found = counts.precision(), counts.sensitivity()
    blend = (1 + weight) * precise * found / (weight * precise + found)
    return np.where(precise + found == 0, 0, blend)


@metric("class", "maximize", (0, 1), per_class(_f_meas), AVERAGINGS)
def f_meas(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    beta: float = 1,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The F measure: a harmonic mean of precision and recall.

    Recall counts `beta` times as much as precision. See `sens` for `estimator` and
    `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.f_meas(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.849
    """
    return on_frame(f_meas, **locals())


def f_meas_vec(
    truth: Vector,
    estimate: Vector,
    beta: float = 1,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`f_meas` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.f_meas_vec(scored["truth"], scored["predicted"]), 3)
    0.849
    """
    return on_vectors(f_meas, **locals())


def _event_share(counts: Counts, prevalence: float | None) -> Floats | float:
    if prevalence is None:
        return counts.actual / counts.total
    return check_number(prevalence, "prevalence", 0, 1)


def _ppv(counts: Counts, prevalence: float | None = None) -> Floats:
    share = _event_share(counts, prevalence)
    right, wrong = counts.sensitivity() * share, (1 - counts.specificity()) * (1 - share)
    return right / (right + wrong)


@metric("class", "maximize", (0, 1), per_class(_ppv, skip_undefined=False), AVERAGINGS)
def ppv(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    prevalence: float | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Positive predictive value: the chance that a predicted event is one.

    `prevalence` is the share of events in the population; by default, that in the data. See
    `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.ppv(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.819
    """
    return on_frame(ppv, **locals())


def ppv_vec(
    truth: Vector,
    estimate: Vector,
    prevalence: float | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`ppv` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.ppv_vec(scored["truth"], scored["predicted"]), 3)
    0.819
    """
    return on_vectors(ppv, **locals())


def _npv(counts: Counts, prevalence: float | None = None) -> Floats:
    share = _event_share(counts, prevalence)
    right, wrong = counts.specificity() * (1 - share), (1 - counts.sensitivity()) * share
    return right / (right + wrong)


@metric("class", "maximize", (0, 1), per_class(_npv, skip_undefined=False), AVERAGINGS)
def npv(
    data: DataOrCounts,
    truth: str | None = None,
    estimate: str | None = None,
    prevalence: float | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: str | None = None,
    event_level: EventLevel = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """Negative predictive value: the chance that a predicted non-event is one.

    See `ppv` for `prevalence`, and `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.npv(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.861
    """
    return on_frame(npv, **locals())


def npv_vec(
    truth: Vector,
    estimate: Vector,
    prevalence: float | None = None,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`npv` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.npv_vec(scored["truth"], scored["predicted"]), 3)
    0.861
    """
    return on_vectors(npv, **locals())


def _detection_prevalence(counts: Counts) -> Floats:
    return counts.predicted / counts.total


@metric("class", "maximize", (0, 1), per_class(_detection_prevalence), AVERAGINGS)
def detection_prevalence(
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
    """The share of all rows that are predicted as events.

    See `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.detection_prevalence(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.554
    """
    return on_frame(detection_prevalence, **locals())


def detection_prevalence_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`detection_prevalence` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.detection_prevalence_vec(scored["truth"], scored["predicted"]), 3)
    0.554
    """
    return on_vectors(detection_prevalence, **locals())

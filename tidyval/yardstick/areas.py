"""Probability metrics of ranking: areas under curves. Any scores will do for these."""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import listing, warn
from tidyval.core.intake import Data, Vector
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import Cases, EventLevel
from tidyval.yardstick.columns import By, Probabilities
from tidyval.yardstick.counts import average, tally
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric
from tidyval.yardstick.ranking import Ranking, area, rank

AreaAveraging: TypeAlias = Literal["binary", "macro", "macro_weighted"]
RocAveraging: TypeAlias = Literal["binary", "hand_till", "macro", "macro_weighted"]

_AVERAGINGS = ("binary", "macro", "macro_weighted")
# Up to this much of the area, a trapezoid over a tie is an approximation, and R's number stands.
_MOST_FLATTERY = 0.05


def _each_level(measure: Callable[[Ranking], Floats], cases: Cases, estimator: str) -> Floats:
    """Measure the event's ranking, or average over the rankings of each level against the rest."""
    levels = [cases.event] if estimator == "binary" else range(len(cases.levels))
    values = np.array([measure(cases.ranking(level)) for level in levels]).T
    if np.isnan(values).any():
        undefined = [cases.levels[levels[i]] for i in np.flatnonzero(np.isnan(values).any(axis=0))]
        warn(
            f"The area under the curve is undefined for {listing(undefined)}, "
            "because no row or every row is truly of that class."
        )
    if estimator == "binary":
        return values[:, 0]
    return average(values, estimator, lambda: tally(cases.truth, cases.weights, len(levels)))


def _hand_till(cases: Cases) -> Floats:
    """The mean area over all ordered pairs of the classes that are present."""
    size = len(cases.levels)
    counts = tally(cases.truth, None, size)
    if not counts.all():
        absent = [cases.levels[level] for level in np.flatnonzero((counts == 0).any(axis=0))]
        warn(f"roc_auc leaves out {listing(absent)}, because no row is truly of that class.")
    # With every class given the same total weight, a class's area against the rest is the mean of
    # its areas against each of the others.
    weights = 1 / np.take_along_axis(counts, cases.truth, axis=1)
    areas = np.zeros((cases.candidates, size))
    for level in map(int, np.flatnonzero(counts.any(axis=0))):
        areas[:, level] = rank(cases.probability(level), cases.truth == level, weights).roc_area()
    return average(areas, "macro_weighted", lambda: np.sign(counts))


def _roc_auc(cases: Cases, estimator: str) -> Floats:
    if estimator == "hand_till":
        return _hand_till(cases)
    return _each_level(Ranking.roc_area, cases, estimator)


@metric("prob", "maximize", (0, 1), _roc_auc, ("binary", "hand_till", "macro", "macro_weighted"))
def roc_auc(
    data: Data,
    truth: str,
    *estimate: Selection,
    estimator: RocAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area under the ROC curve: the chance that an event outscores a non-event.

    With two classes, pass the column of the event's probability; the event is the first level,
    unless `event_level="second"`. With more, pass a column for each level. A column called
    `<level>` or `.pred_<level>` is always read as that level's, whereas R goes by position.

    With more than two classes, `estimator` is "hand_till" (the mean over pairs of classes, and
    the default), "macro" (each class against the rest, and the default with case weights) or
    "macro_weighted".

    `truth` names the column of true classes, and `estimate` those of probabilities. `na_rm`,
    `case_weights` and `by` are as in `accuracy`.

    >>> data = pl.DataFrame({"truth": list("abab"), ".pred_a": [0.9, 0.8, 0.8, 0.1]})
    >>> tv.roc_auc(data, "truth", ".pred_a").row(0)
    ('roc_auc', 'binary', 0.875)
    """
    return on_frame(roc_auc, **locals())


def roc_auc_vec(
    truth: Vector,
    estimate: Probabilities,
    estimator: RocAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`roc_auc` of classes and a vector, matrix or frame of their probabilities.

    `truth`, `estimate` and `case_weights` are the values themselves. `estimator`, `na_rm` and
    `event_level` are those of `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.roc_auc_vec(scored["truth"], scored["Class1"]), 3)
    0.939
    """
    return on_vectors(roc_auc, **locals())


@metric("prob", "maximize", (0, 1), partial(_roc_auc, estimator="macro"), _AVERAGINGS)
def roc_aunu(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The mean area under the ROC curve of each class against the rest.

    Pass a column of probabilities for each level.

    >>> scored = tv.data("hpc_cv")
    >>> tv.roc_aunu(scored, "obs", "VF", "F", "M", "L")[".estimate"].round(3).item()
    0.869
    """
    return on_frame(roc_aunu, **locals())


def roc_aunu_vec(
    truth: Vector, estimate: Probabilities, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`roc_aunu` of classes and a vector, matrix or frame of their probabilities."""
    return on_vectors(roc_aunu, **locals())


@metric("prob", "maximize", (0, 1), partial(_roc_auc, estimator="macro_weighted"), _AVERAGINGS)
def roc_aunp(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area under the ROC curve of each class against the rest, averaged by class size.

    Pass a column of probabilities for each level.

    >>> scored = tv.data("hpc_cv")
    >>> tv.roc_aunp(scored, "obs", "VF", "F", "M", "L")[".estimate"].round(3).item()
    0.868
    """
    return on_frame(roc_aunp, **locals())


def roc_aunp_vec(
    truth: Vector, estimate: Probabilities, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`roc_aunp` of classes and a vector, matrix or frame of their probabilities."""
    return on_vectors(roc_aunp, **locals())


def _pr_area(ranking: Ranking) -> Floats:
    """R's trapezoids, less what they add to a run of tied scores.

    Within a tie, events and others come mixed, so precision does not fall in a straight line
    (Davis and Goadrich, 2006). The top tie has its own precision throughout, where R starts at 1.
    """
    found, precision = ranking.found, ranking.precision()
    trapezoids = area(found, precision, start=1)
    if not ranking.has_ties:
        return trapezoids / ranking.events
    tested = np.broadcast_to(ranking.tested, found.shape)
    gains, sizes = (np.diff(each, axis=1, prepend=0) for each in (found, tested))
    candidate, row = mixed = np.nonzero((gains > 0) & (sizes - gains > 1e-12 * tested))
    gain, size, after = gains[mixed], sizes[mixed], precision[mixed]
    found_before, tested_before = found[candidate, row] - gain, tested[candidate, row] - size
    is_top, share = tested_before <= 0, gain / size
    bend = (found_before - share * tested_before) * np.log1p(size / tested_before)
    curved = np.where(is_top, gain * share, share * (gain + bend))
    excess = gain * (np.where(is_top, 1, found_before / tested_before) + after) / 2 - curved
    excess *= is_top | (excess > _MOST_FLATTERY * ranking.events[candidate])
    if excess.any():
        note_correction("tied scores do not flatter the precision-recall area")
    return (trapezoids - np.bincount(candidate, excess, len(found))) / ranking.events


@metric("prob", "maximize", (0, 1), partial(_each_level, _pr_area), _AVERAGINGS)
def pr_auc(
    data: Data,
    truth: str,
    *estimate: Selection,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area under the precision-recall curve, by trapezoids.

    Unlike in R, tied scores do not flatter it: a constant score gets the event's prevalence.
    See `roc_auc` for the columns to pass.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.pr_auc(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.946
    """
    return on_frame(pr_auc, **locals())


def pr_auc_vec(
    truth: Vector,
    estimate: Probabilities,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`pr_auc` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.pr_auc_vec(scored["truth"], scored["Class1"]), 3)
    0.946
    """
    return on_vectors(pr_auc, **locals())


def _average_precision(ranking: Ranking) -> Floats:
    gains = np.diff(ranking.found, axis=1, prepend=0)
    mean: Floats = np.einsum("ij,ij->i", gains, ranking.precision()) / ranking.events
    return mean


@metric("prob", "maximize", (0, 1), partial(_each_level, _average_precision), _AVERAGINGS)
def average_precision(
    data: Data,
    truth: str,
    *estimate: Selection,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The mean of the precision at each threshold, weighted by the gain in recall there.

    See `roc_auc` for the columns to pass.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.average_precision(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.947
    """
    return on_frame(average_precision, **locals())


def average_precision_vec(
    truth: Vector,
    estimate: Probabilities,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`average_precision` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.average_precision_vec(scored["truth"], scored["Class1"]), 3)
    0.947
    """
    return on_vectors(average_precision, **locals())


def _gain_capture(ranking: Ranking) -> Floats:
    if not ranking.events.all():
        note_correction("no gain without events")
    # The ratio of the two areas on a gain curve is the Gini coefficient.
    return 2 * ranking.roc_area() - 1


@metric("prob", "maximize", (-1, 1), partial(_each_level, _gain_capture), _AVERAGINGS)
def gain_capture(
    data: Data,
    truth: str,
    *estimate: Selection,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area between the gain curve and chance, as a share of that of a perfect model.

    See `roc_auc` for the columns to pass.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.gain_capture(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.879
    """
    return on_frame(gain_capture, **locals())


def gain_capture_vec(
    truth: Vector,
    estimate: Probabilities,
    estimator: AreaAveraging | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`gain_capture` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.gain_capture_vec(scored["truth"], scored["Class1"]), 3)
    0.879
    """
    return on_vectors(gain_capture, **locals())

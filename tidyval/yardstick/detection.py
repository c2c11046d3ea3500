"""Class metrics of how well each true class is detected."""

import polars as pl

from tidyval.core.arrays import Floats
from tidyval.core.intake import Vector
from tidyval.yardstick.averaging import AVERAGINGS, per_class
from tidyval.yardstick.cases import EventLevel
from tidyval.yardstick.columns import By, DataOrCounts
from tidyval.yardstick.counts import Averaging, Counts
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric


@metric("class", "maximize", (0, 1), per_class(Counts.sensitivity), AVERAGINGS)
def sens(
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
    """Sensitivity: the share of true events that are predicted as events.

    The event is the first level, or True, unless `event_level` says so. With more than two classes,
    `estimator` averages each class against the rest: equally ("macro", the default), by size
    ("macro_weighted") or by pooling the counts ("micro"). A class with no true rows is left out.
    Like every class metric, it also takes a table of counts alone; see `conf_mat`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `accuracy`.

    >>> data = pl.DataFrame({"truth": list("aabb"), "guess": list("abbb")})
    >>> tv.sens(data, "truth", "guess").row(0)
    ('sens', 'binary', 0.5)
    """
    return on_frame(sens, **locals())


def sens_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`sens` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.sens_vec(scored["truth"], scored["predicted"]), 3)
    0.88
    """
    return on_vectors(sens, **locals())


@metric("class", "maximize", (0, 1), per_class(Counts.sensitivity), AVERAGINGS)
def sensitivity(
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
    """The share of true events that are predicted as events; `sens` under its full name.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.sensitivity(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.88
    """
    return on_frame(sensitivity, **locals())


def sensitivity_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`sensitivity` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.sensitivity_vec(scored["truth"], scored["predicted"]), 3)
    0.88
    """
    return on_vectors(sensitivity, **locals())


@metric("class", "maximize", (0, 1), per_class(Counts.sensitivity), AVERAGINGS)
def recall(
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
    """The share of true events that are predicted as events; another name for `sens`.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.recall(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.88
    """
    return on_frame(recall, **locals())


def recall_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`recall` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.recall_vec(scored["truth"], scored["predicted"]), 3)
    0.88
    """
    return on_vectors(recall, **locals())


@metric("class", "maximize", (0, 1), per_class(Counts.specificity), AVERAGINGS)
def spec(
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
    """Specificity: the share of true non-events that are predicted as non-events.

    See `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.spec(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.793
    """
    return on_frame(spec, **locals())


def spec_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`spec` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.spec_vec(scored["truth"], scored["predicted"]), 3)
    0.793
    """
    return on_vectors(spec, **locals())


@metric("class", "maximize", (0, 1), per_class(Counts.specificity), AVERAGINGS)
def specificity(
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
    """The share of true non-events that are predicted as such; `spec` under its full name.

    `truth`, `estimate`, `estimator`, `event_level`, `na_rm`, `case_weights` and `by` are as in
    `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.specificity(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.793
    """
    return on_frame(specificity, **locals())


def specificity_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`specificity` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.specificity_vec(scored["truth"], scored["predicted"]), 3)
    0.793
    """
    return on_vectors(specificity, **locals())


def _bal_accuracy(counts: Counts) -> Floats:
    return (counts.sensitivity() + counts.specificity()) / 2


@metric("class", "maximize", (0, 1), per_class(_bal_accuracy, skip_undefined=False), AVERAGINGS)
def bal_accuracy(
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
    """Balanced accuracy: the mean of sensitivity and specificity.

    With more than two classes this is not scikit-learn's balanced accuracy, which is the macro
    average of `recall`. See `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.bal_accuracy(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.837
    """
    return on_frame(bal_accuracy, **locals())


def bal_accuracy_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`bal_accuracy` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.bal_accuracy_vec(scored["truth"], scored["predicted"]), 3)
    0.837
    """
    return on_vectors(bal_accuracy, **locals())


def _j_index(counts: Counts) -> Floats:
    return counts.sensitivity() + counts.specificity() - 1


@metric("class", "maximize", (-1, 1), per_class(_j_index), AVERAGINGS)
def j_index(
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
    """Youden's J: sensitivity plus specificity minus one.

    See `sens` for `estimator` and `event_level`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `sens`.

    >>> scored = tv.data("two_class_example")
    >>> tv.j_index(scored, "truth", "predicted")[".estimate"].round(3).item()
    0.673
    """
    return on_frame(j_index, **locals())


def j_index_vec(
    truth: Vector,
    estimate: Vector,
    estimator: Averaging | None = None,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`j_index` of two vectors.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.j_index_vec(scored["truth"], scored["predicted"]), 3)
    0.673
    """
    return on_vectors(j_index, **locals())

"""Probability metrics that take the numbers at face value, and so need true probabilities."""

from math import inf

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import LOGICAL_LEVELS, as_labels
from tidyval.core.frames import to_floats
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import Cases, EventLevel
from tidyval.yardstick.columns import By, Probabilities
from tidyval.yardstick.evaluate import on_frame, on_vectors
from tidyval.yardstick.metric import metric

_EPSILON = float(np.finfo(np.float64).eps)
# Probabilities may have passed through single precision, or have been rounded to two decimals.
_RANGE_SLACK = 1e-6
_ROUNDING = 0.005


def _check_probabilities(cases: Cases) -> None:
    low, high = cases.estimate.min(), cases.estimate.max()
    if low < -_RANGE_SLACK or high > 1 + _RANGE_SLACK:
        raise DataError(
            f"This metric needs probabilities between 0 and 1, but `estimate` runs from {low:g} "
            f"to {high:g}. Pass probabilities, or use roc_auc(), which takes any scores."
        )
    if cases.estimate.ndim == 3:
        sums = np.einsum("ijk->ij", cases.estimate)
        worst = max(sums.min(), sums.max(), key=lambda total: abs(total - 1))
        if abs(worst - 1) > min(_ROUNDING * len(cases.levels), 0.5) + _RANGE_SLACK:
            raise DataError(
                f"The class probabilities of a row must add up to 1, but one row's come to "
                f"{worst:g}. Check the columns, or divide each row by its sum."
            )


def _as_single(cases: Cases) -> Cases:
    """With two levels, the event's probability says it all."""
    _check_probabilities(cases)
    if len(cases.levels) > 2 or cases.estimate.ndim == 2:
        return cases
    return Cases(
        cases.truth, cases.probability(cases.event), cases.weights, cases.levels, cases.event
    )


def _of_true_class(truth: Ints, estimate: Floats, single_level: int) -> Floats:
    if estimate.ndim == 2:
        chance: Floats = abs((truth != single_level) - estimate)
        return chance
    return np.take_along_axis(estimate, truth[:, :, None], axis=2)[:, :, 0]


def _brier_class(cases: Cases) -> Floats:
    cases = _as_single(cases)
    if cases.weights is not None and np.ptp(cases.weights, axis=1).any():
        note_correction("Brier score weighted in proportion")
        warn("brier_class counts rows in proportion to their weights; R would exponentiate these.")
    if cases.estimate.ndim == 2 and cases.single_level == cases.event == 1:
        note_correction("Brier score follows the event level")
        if cases.levels != LOGICAL_LEVELS:
            warn("brier_class follows `event_level`; R would take the event to be the first level.")
    return _brier(cases)


def _brier(cases: Cases) -> Floats:
    def loss(truth: Ints, estimate: Floats) -> Floats:
        if estimate.ndim == 2:
            errors: Floats = (truth == cases.single_level) - estimate
            return errors * errors
        squares: Floats = np.einsum("ijk,ijk->ij", estimate, estimate)
        return (squares + 1) / 2 - _of_true_class(truth, estimate, cases.single_level)

    return cases.mean(loss)


@metric("prob", "minimize", (0, 1), _brier_class)
def brier_class(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The Brier score: half the mean squared distance from the probabilities to the true class.

    With two classes, pass the probability of the event; with more, a column for each
    level. Rows count in proportion to their case weights, whereas yardstick 1.3 exponentiates
    these.

    `truth`, `estimate`, `event_level`, `na_rm`, `case_weights` and `by` are as in `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.brier_class(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.106
    """
    return on_frame(brier_class, **locals())


def brier_class_vec(
    truth: Vector,
    estimate: Probabilities,
    na_rm: bool = True,
    case_weights: Vector | None = None,
    event_level: EventLevel = None,
) -> float:
    """`brier_class` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.brier_class_vec(scored["truth"], scored["Class1"]), 3)
    0.106
    """
    return on_vectors(brier_class, **locals())


def _ranked_prob_score(cases: Cases) -> Floats:
    if not cases.ordered:
        raise DataError(
            "ranked_prob_score needs the order of the classes. Make `truth` an ordered factor, "
            "with tv.factor(..., levels=[...], ordered=True)."
        )
    _check_probabilities(cases)
    if cases.weights is not None and np.ptp(cases.weights, axis=1).any():
        note_correction("Brier score weighted in proportion")
    if cases.estimate.ndim == 2:
        return _brier(cases)
    steps = np.arange(len(cases.levels))

    def loss(truth: Ints, estimate: Floats) -> Floats:
        squares: Floats = np.square(estimate.cumsum(axis=2) - (truth[:, :, None] <= steps)).sum(2)
        return squares

    return cases.mean(loss) / (len(steps) - 1)


@metric("prob", "minimize", (0, 1), _ranked_prob_score)
def ranked_prob_score(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The Brier score of cumulative probabilities, which forgives a near miss in part.

    `truth` is an ordered factor, and `estimate` has a column for each level.
    """
    return on_frame(ranked_prob_score, **locals())


def ranked_prob_score_vec(
    truth: Vector, estimate: Probabilities, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`ranked_prob_score` of ordered classes and a matrix or frame of their probabilities."""
    return on_vectors(ranked_prob_score, **locals())


def _brier_skill(cases: Cases) -> Floats:
    cases = _as_single(cases)
    shares = np.array(
        [cases.mean(lambda truth, _, at=at: truth == at) for at in range(len(cases.levels))]  # type: ignore[misc]
    )
    reference = np.where((shares > 0).sum(axis=0) > 1, (1 - (shares**2).sum(axis=0)) / 2, np.nan)
    if np.isnan(reference).any():
        warn("brier_skill is undefined when the rows hold only one class, so it is missing.")
    return 1 - _brier(cases) / reference


@metric("prob", "maximize", (-inf, 1), _brier_skill, package="tidyval")
def brier_skill(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """One minus the ratio of the Brier score to that of always predicting the classes' shares.

    1 is perfect, and 0 is no better than those shares, which come from the rows being scored.
    See `roc_auc` for the columns to pass. yardstick has no such metric.

    `truth`, `estimate`, `event_level`, `na_rm`, `case_weights` and `by` are as in `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.brier_skill(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.577
    """
    return on_frame(brier_skill, **locals())


def brier_skill_vec(
    truth: Vector,
    estimate: Probabilities,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`brier_skill` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.brier_skill_vec(scored["truth"], scored["Class1"]), 3)
    0.577
    """
    return on_vectors(brier_skill, **locals())


def _mn_log_loss(cases: Cases, sum: bool = False) -> Floats:
    cases = _as_single(cases)

    def log_likelihood(truth: Ints, estimate: Floats) -> Floats:
        chance = _of_true_class(truth, estimate, cases.single_level)
        logarithm: Floats = np.log(chance.clip(_EPSILON, 1 - _EPSILON))
        return logarithm

    return -(cases.sum if check_flag(sum, "sum") else cases.mean)(log_likelihood)


@metric("prob", "minimize", (0, inf), _mn_log_loss)
def mn_log_loss(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    sum: bool = False,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """Log loss: the mean of minus the log of the probability given to the true class.

    `sum=True` gives the total. Probabilities are kept one machine epsilon away from 0 and 1. See
    `roc_auc` for the columns to pass.

    `truth`, `estimate`, `event_level`, `na_rm`, `case_weights` and `by` are as in `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.mn_log_loss(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.328
    """
    return on_frame(mn_log_loss, **locals())


def mn_log_loss_vec(
    truth: Vector,
    estimate: Probabilities,
    na_rm: bool = True,
    sum: bool = False,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`mn_log_loss` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.mn_log_loss_vec(scored["truth"], scored["Class1"]), 3)
    0.328
    """
    return on_vectors(mn_log_loss, **locals())


def _read_costs(costs: Data, levels: tuple[str, ...]) -> dict[tuple[int, int], float]:
    """The cost of each listed pair of a true and a predicted level."""
    table = as_frame(costs, "costs")
    if sorted(table.columns) != ["cost", "estimate", "truth"]:
        raise ArgumentError(
            "`costs` must have the columns 'truth', 'estimate' and 'cost', "
            f"not {listing(table.columns)}."
        )
    truth, estimate = as_labels(table["truth"]).to_list(), as_labels(table["estimate"]).to_list()
    if unknown := [label for label in dict.fromkeys(truth + estimate) if label not in levels]:
        raise ArgumentError(f"`costs` names {listing(unknown)}. The levels are {listing(levels)}.")
    amounts = to_floats(table["cost"])
    pairs = zip(map(levels.index, truth), map(levels.index, estimate), strict=True)
    prices = dict(zip(pairs, amounts, strict=True))
    if len(prices) < table.height or not np.isfinite(amounts).all():
        raise ArgumentError("`costs` must give one finite cost for each pair that it lists.")
    return prices


def _classification_cost(cases: Cases, costs: Data | None = None) -> Floats:
    cases = _as_single(cases)
    level, size = cases.single_level, len(cases.levels)
    prices = 1 - np.eye(size)
    if costs is not None:
        prices[:] = 0
        for pair, cost in _read_costs(costs, cases.levels).items():
            prices[pair] = cost

    def expected(truth: Ints, estimate: Floats) -> Floats:
        cost: Floats
        if estimate.ndim == 2:
            cost = prices[:, level][truth] * estimate + prices[:, 1 - level][truth] * (1 - estimate)
        else:
            cost = np.einsum("ijk,ijk->ij", prices[truth], estimate)
        return cost

    return cases.mean(expected)


@metric("prob", "minimize", (0, inf), _classification_cost)
def classification_cost(
    data: Data,
    truth: str,
    *estimate: Selection,
    costs: Data | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The mean cost of errors, with each class predicted as often as its probability says.

    `costs` is a frame with the columns `truth`, `estimate` and `cost`; pairs that it leaves out
    cost nothing. By default every error costs 1. See `roc_auc` for the columns to pass.

    `event_level`, `na_rm`, `case_weights` and `by` are as in `roc_auc`.

    >>> scored = tv.data("two_class_example")
    >>> tv.classification_cost(scored, "truth", "Class1")[".estimate"].round(3).item()
    0.183
    """
    return on_frame(classification_cost, **locals())


def classification_cost_vec(
    truth: Vector,
    estimate: Probabilities,
    costs: Data | None = None,
    na_rm: bool = True,
    event_level: EventLevel = None,
    case_weights: Vector | None = None,
) -> float:
    """`classification_cost` of classes and a vector, matrix or frame of their probabilities.

    >>> scored = tv.data("two_class_example")
    >>> round(tv.classification_cost_vec(scored["truth"], scored["Class1"]), 3)
    0.183
    """
    return on_vectors(classification_cost, **locals())

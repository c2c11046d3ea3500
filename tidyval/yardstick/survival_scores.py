"""The arithmetic of survival metrics, and the reading of their columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats, Ints, check_cells
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import to_floats
from tidyval.numerics.survival import PartialLikelihood, maximise
from tidyval.yardstick.metric import Metric, Score

_FIELDS = (".eval_time", ".pred_survival", ".weight_censored")


class Lifetimes(NamedTuple):
    """Observed rows, and one candidate's predictions for them.

    `survival` and the `censoring` weights have a column for each of `eval_time`.
    """

    times: Floats
    statuses: Floats
    weights: Floats
    estimate: Floats | None
    survival: Floats | None
    censoring: Floats | None
    eval_time: tuple[float, ...]

    def rows(self, rows: Bools | Ints) -> "Lifetimes":
        parts = (each[rows] if isinstance(each, np.ndarray) else each for each in self)
        return Lifetimes._make(parts)

    def missing(self, kind: str) -> Bools:
        predicted = self.estimate if kind == "time" else self.chances().sum(axis=1)
        if predicted is None:
            raise ArgumentError("The model predicts no times. Choose other metrics.")
        return np.isnan(self.times + self.statuses + self.weights + predicted)

    def chances(self) -> Floats:
        if self.survival is None:
            raise ArgumentError("The model predicts no survival. Choose other metrics.")
        return self.survival

    def cases_and_controls(self) -> tuple[Floats, Floats]:
        """At each time, the weights of the rows that have had their event, and that have not."""
        assert self.censoring is not None
        weights = np.nan_to_num(self.censoring) * self.weights[:, None]
        alive = self.times[:, None] > self.eval_time
        return weights * ~alive * self.statuses[:, None], weights * alive


def brier(rows: Lifetimes) -> Floats:
    (cases, controls), survival = rows.cases_and_controls(), rows.chances()
    losses: Floats = (cases * survival**2 + controls * (1 - survival) ** 2).sum(axis=0)
    return losses / float(rows.weights.sum())


def integrated_brier(rows: Lifetimes) -> Floats:
    if len(rows.eval_time) < 2:
        raise ArgumentError("brier_survival_integrated needs at least two values of `eval_time`.")
    order, times = np.argsort(rows.eval_time), np.sort(rows.eval_time)
    return np.array([np.trapezoid(brier(rows)[order], times) / times[-1]])


def roc_curves(rows: Lifetimes) -> list[tuple[Floats, Floats, Floats]]:
    """For each time: the thresholds, and the specificity and sensitivity of being at most each."""
    rows, curves = rows.rows(rows.weights > 0), []
    for survival, *sides in zip(
        rows.chances().T, *(w.T for w in rows.cases_and_controls()), strict=True
    ):
        thresholds, group = np.unique(survival, return_inverse=True)
        found, alarms = (np.bincount(group, weights).cumsum() for weights in sides)
        sensitivity, fall_out = (np.r_[0, each / each[-1], 1] for each in (found, alarms))
        curves.append((np.r_[-np.inf, thresholds, np.inf], 1 - fall_out, sensitivity))
    return curves


def roc_area(rows: Lifetimes) -> Floats:
    return np.array([np.trapezoid(found, 1 - passed) for _, passed, found in roc_curves(rows)])


def concordance(rows: Lifetimes) -> Floats:
    from tidyval.numerics import concordance

    rows = rows.rows(np.lexsort((rows.statuses, -rows.times)))
    assert rows.estimate is not None
    ranks = np.unique(rows.estimate, return_inverse=True)[1]
    return np.array([concordance.concordance(rows.times, rows.statuses, ranks, rows.weights)])


def royston(rows: Lifetimes) -> Floats:
    """Royston and Sauerbrei's (2004) R squared, from a Cox model of Blom's normal scores."""
    from scipy.special import ndtri

    if (rows.weights % 1).any():
        raise DataError("royston_survival() needs `case_weights` that are whole numbers.")
    rows = rows.rows(rows.weights > 0)
    assert rows.estimate is not None
    ranks = np.unique(rows.estimate, return_inverse=True)[1]
    counts = np.bincount(ranks, rows.weights).astype(np.int64)
    if len(counts) < 2 or not rows.statuses.any():
        return np.array([np.nan])
    check_cells(int(counts.sum()), 4, "The ranks", "Use smaller `case_weights`.")
    normal = ndtri((np.arange(counts.sum()) + 5 / 8) / (counts.sum() + 1 / 4))
    x = (np.add.reduceat(normal, counts.cumsum() - counts) / counts)[ranks, None]
    found = maximise(PartialLikelihood(x, *rows[:3], efron=True), np.zeros(1))
    return found.estimates**2 / (found.estimates**2 + np.pi**2 / 6)


def is_dynamic(metric: Metric) -> bool:
    """Whether it has a value for each evaluation time."""
    return metric.arithmetic in (brier, roc_area)


def scores(metric: Metric, candidates: Sequence[Lifetimes], na_rm: bool = True) -> list[Score]:
    """The metric's score at each evaluation time, or its only one."""
    times = candidates[0].eval_time if is_dynamic(metric) else (None,)
    values, counts = np.full((len(times), len(candidates)), np.nan), []
    for at, rows in enumerate(candidates):
        known = ~rows.missing(metric.kind)
        counts.append(known.sum() if na_rm else len(known))
        if known.any() and (na_rm or known.all()):
            with np.errstate(all="ignore"):
                values[:, at] = metric.arithmetic(rows.rows(known))
    return [
        Score(metric.name, "standard", row, np.array(counts), time)
        for row, time in zip(values, times, strict=True)
    ]


def read_tables(
    column: pl.Series, fields: Sequence[str], source: str
) -> tuple[Floats, list[Floats]]:
    """Of a table in each row: the first field, which all share, and a matrix of each other."""
    inner = getattr(column.dtype, "inner", None)
    if not {field.name for field in getattr(inner, "fields", ())} >= set(fields):
        raise DataError(
            f"Column {column.name!r} must hold lists of {listing(fields)}. Take it from {source}."
        )
    sizes = column.list.len().fill_null(0).to_numpy()
    uneven = DataError(f"Every row of {column.name!r} must have the same {fields[0]!r}.")
    if not len(sizes) or not 0 < sizes.min() == sizes.max():
        raise uneven
    cells = column.explode(empty_as_null=False).struct.unnest()
    shared, *others = (to_floats(cells[name]).reshape(len(column), -1) for name in fields)
    if (shared != shared[0]).any():
        raise uneven
    return shared[0], others


def read_curves(column: pl.Series) -> tuple[Floats, Floats, tuple[float, ...]]:
    """The survival, censoring weights and evaluation times in a `.pred` column."""
    source = "augment(new_data, eval_time=...), which adds censoring weights if given the outcome"
    times, (survival, weights) = read_tables(column, _FIELDS, source)
    return survival, weights, tuple(times.tolist())

"""Metrics of censored times. Their columns come from `augment(new_data, eval_time=...)`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import check_rows, from_floats, get_column, to_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.core.weights import to_weights
from tidyval.outcomes.censored import CensoredOutcome, checked_times
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick import survival_scores as arithmetic
from tidyval.yardstick.cases import EventLevel
from tidyval.yardstick.columns import By, select
from tidyval.yardstick.evaluate import check_arguments, recorded_call, score_table
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import (
    SURVIVAL_METRICS,
    Kind,
    Metric,
    Score,
    as_metric,
    warn_of_dropped_rows,
)
from tidyval.yardstick.sets import MetricSet
from tidyval.yardstick.survival_scores import Lifetimes, is_dynamic, read_curves, scores


def _read(
    truth: pl.Series,
    curves: pl.Series | None,
    estimate: pl.Series | None,
    weights: pl.Series | None,
) -> Lifetimes:
    for column in (curves, estimate, weights):
        if column is not None and len(column) != len(truth):
            raise DataError(f"`truth` has {len(truth)} values, but {column.name!r} {len(column)}.")
    times, statuses = CensoredOutcome.read(truth).values.T
    return Lifetimes(
        times,
        statuses,
        np.ones(len(times)) if weights is None else to_weights(weights),
        None if estimate is None else to_floats(estimate),
        *((None, None, ()) if curves is None else read_curves(curves)),
    )


def _groups(
    data: Data, truth: str, curves: str | None, estimate: str | None, weights: str | None, by: By
) -> tuple[pl.DataFrame | None, list[Lifetimes]]:
    frame = as_frame(data)
    check_rows(frame)
    named = (curves, "estimate"), (estimate, "estimate"), (weights, "case_weights")
    columns = [None if name is None else get_column(frame, name, role) for name, role in named]
    rows = _read(get_column(frame, truth, "truth"), *columns)
    if not (key_columns := [] if by is None else select(frame, by)):
        return None, [rows]
    keys, groups = split_rows(key_columns)
    return keys, [rows.rows(group) for group in groups]


def _table(
    metrics: Sequence[Metric], keys: pl.DataFrame | None, groups: list[Lifetimes], na_rm: bool
) -> pl.DataFrame:
    found, places, counts = list[Score](), list[int](), []
    for metric in metrics:
        parts = [scores(metric, [rows], check_flag(na_rm, "na_rm")) for rows in groups]
        counts.append(sum(int(part[0].rows[0]) for part in parts))
        for at, part in enumerate(parts):
            found += sorted(part, key=lambda score: score.eval_time or 0)
            places += [at] * len(part)
    warn_of_dropped_rows(counts, sum(len(rows.times) for rows in groups))
    table = score_table(found)
    if any(map(is_dynamic, metrics)):
        table.insert_column(2, pl.Series(".eval_time", [s.eval_time for s in found], pl.Float64))
    return table if keys is None else with_keys(keys, np.array(places), table)


@frozen
class SurvivalMetricSet(MetricSet):
    """Survival metrics that are computed together. In a search, it holds the `eval_time` too."""

    eval_time: tuple[float, ...] = ()

    def _in_order(self) -> list[Metric]:
        return sorted(self.metrics, key=lambda each: each.kind == "time")

    def __call__(
        self,
        data: Data,
        truth: str,
        *columns: Selection,
        estimate: str | None = None,
        by: By = None,
        case_weights: str | None = None,
        **arguments: Any,
    ) -> pl.DataFrame:
        """`columns` is `.pred`, for the metrics of survival, and `estimate` the predicted time."""
        check_arguments("This metric set", arguments, ("na_rm",))
        names = [column.name for column in select(as_frame(data), columns)]
        curves = names.pop(0) if names and "survival" in self.kinds else None
        estimate = names.pop() if names and estimate is None else estimate
        if names or None in [{"survival": curves, "time": estimate}[kind] for kind in self.kinds]:
            raise ArgumentError("Name the predictions, as in ('.pred', estimate='.pred_time').")

        def scored(frame: pl.DataFrame) -> pl.DataFrame:
            keys, groups = _groups(frame, truth, curves, estimate, case_weights, by)
            return _table(self._in_order(), keys, groups, arguments.get("na_rm", True))

        estimates: dict[Kind, Any] = {"survival": [curves] if curves else [], "time": estimate}
        named = {"case_weights": case_weights, "by": by, **arguments}
        return recorded_call(self, scored, data, truth, estimates, named)

    def at(self, eval_time: object) -> Self:
        if "survival" not in self.kinds:
            if eval_time is not None:
                warn("`eval_time` is not used, since no metric scores survival at a time.")
            return self
        if eval_time is None and not self.eval_time:
            raise ArgumentError("The metrics need `eval_time`, such as eval_time=[100, 365].")
        return self if eval_time is None else replace(self, eval_time=checked_times(eval_time))

    @property
    def asked(self) -> Mapping[str, Any]:
        return {"eval_time": self.eval_time or None}

    def score(
        self,
        truth: Outcome,
        predictions: Predictions,
        weights: Floats | None = None,
        event_level: EventLevel = None,
        groups: Mapping[str, pl.Series] | None = None,
    ) -> list[Score]:
        self.check_outcome(truth)
        if not isinstance(truth, CensoredOutcome) or truth.values.ndim != 2:
            raise ArgumentError("Survival metrics cannot be scored on bootstrap replicates.")
        times, statuses = truth.values.T
        shares = np.ones(len(times)) if weights is None else weights
        arrays = [predictions.get(name) for name in ("time", "survival", "weight_censored")]
        candidates = []
        for at in range(len(next(iter(predictions.values())))):
            estimate, survival, censoring = (None if each is None else each[at] for each in arrays)
            candidates.append(
                Lifetimes(times, statuses, shares, estimate, survival, censoring, truth.eval_time)
            )
        found = [score for metric in self._in_order() for score in scores(metric, candidates)]
        warn_of_dropped_rows(np.concatenate([score.rows for score in found]), len(times))
        return found


def _one_column(data: Data, estimate: Selection) -> str:
    columns = select(as_frame(data), estimate)
    if len(columns) != 1:
        raise ArgumentError("Name the one column of predicted survival, which is '.pred'.")
    return columns[0].name


def _of_curves(
    function: object,
    /,
    data: Data,
    truth: str,
    estimate: Selection,
    na_rm: bool,
    case_weights: str | None,
    by: By,
) -> pl.DataFrame:
    keys, groups = _groups(data, truth, _one_column(data, estimate), None, case_weights, by)
    return _table([as_metric(function)], keys, groups, na_rm)


@verb("yardstick", columns=("truth", "case_weights"))
def brier_survival(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The Brier score of the predicted survival at each evaluation time, weighted for censoring.

    `truth` names a column from `Surv`, and `estimate` the `.pred` that `augment` gives.

    `na_rm`, `case_weights` and `by` are as in `rmse`.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4], [1, 0, 1, 1])})
    >>> made = tv.proportional_hazards().fit("y ~ 1", rows).augment(rows, eval_time=[1.5])
    >>> tv.brier_survival(made, "y", ".pred").row(0)
    ('brier_survival', 'standard', 1.5, 0.188...)
    """
    return _of_curves(brier_survival, **locals())


@verb("yardstick", columns=("truth", "case_weights"))
def brier_survival_integrated(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area under `brier_survival` along the evaluation times, over the last of them.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `brier_survival`.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4, 5], [1, 0, 1, 1, 1]), "x": [4, 5, 1, 3, 2]})
    >>> made = tv.proportional_hazards().fit("y ~ x", rows).augment(rows, eval_time=[1.5, 3.5])
    >>> tv.brier_survival_integrated(made, "y", ".pred")[".estimate"].round(2).to_list()
    [0.12]
    """
    return _of_curves(brier_survival_integrated, **locals())


@verb("yardstick", columns=("truth", "case_weights"))
def roc_auc_survival(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
    by: By = None,
) -> pl.DataFrame:
    """The area under `roc_curve_survival` at each evaluation time. See `brier_survival`.

    `truth`, `estimate`, `na_rm`, `case_weights` and `by` are as in `brier_survival`.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4, 5], [1, 0, 1, 1, 1]), "x": [4, 5, 1, 3, 2]})
    >>> made = tv.proportional_hazards().fit("y ~ x", rows).augment(rows, eval_time=[1.5, 3.5])
    >>> tv.roc_auc_survival(made, "y", ".pred")[".estimate"].round(2).to_list()
    [0.75, 0.43]
    """
    return _of_curves(roc_auc_survival, **locals())


@verb("yardstick", columns=("truth", "estimate", "case_weights"))
def concordance_survival(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """The share of comparable pairs of rows whose predicted times are in the right order.

    `estimate` names the predicted times. `truth`, `na_rm`, `case_weights` and `by` are as in
    `brier_survival`.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4, 5], [1, 0, 1, 1, 1]), "x": [4, 5, 1, 3, 2]})
    >>> made = tv.proportional_hazards().fit("y ~ x", rows).augment(rows, eval_time=[1.5, 3.5])
    >>> tv.concordance_survival(made, "y", ".pred_time")[".estimate"].round(2).item()
    0.57
    """
    keys, groups = _groups(data, truth, None, estimate, case_weights, by)
    return _table([as_metric(concordance_survival)], keys, groups, na_rm)


def concordance_survival_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`concordance_survival` of two vectors."""
    return _of_vectors(as_metric(concordance_survival), truth, estimate, na_rm, case_weights)


def _of_vectors(
    metric: Metric, truth: Vector, estimate: Vector, na_rm: bool, case_weights: Vector | None
) -> float:
    weights = None if case_weights is None else as_column(case_weights, "case_weights")
    rows = _read(as_column(truth, "truth"), None, as_column(estimate, "estimate"), weights)
    return float(to_floats(_table([metric], None, [rows], na_rm)[".estimate"])[0])


_ROYSTON = Metric("royston_survival", "time", "maximize", (0, 1), arithmetic.royston)


@verb("yardstick", columns=("truth", "estimate", "case_weights"))
def royston_survival(
    data: Data,
    truth: str,
    estimate: str,
    na_rm: bool = True,
    case_weights: str | None = None,
    *,
    by: By = None,
) -> pl.DataFrame:
    """How well a linear predictor separates long times from short ones, from 0 to 1.

    `estimate` names the linear predictor. `truth`, `na_rm`, `case_weights` and `by` are as in
    `brier_survival`. A metric set cannot hold it.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4, 5], [1, 0, 1, 1, 1]), "x": [4, 5, 1, 3, 2]})
    >>> tv.royston_survival(rows, "y", "x").columns
    ['.metric', '.estimator', '.estimate']
    """
    return _table([_ROYSTON], *_groups(data, truth, None, estimate, case_weights, by), na_rm)


def royston_survival_vec(
    truth: Vector, estimate: Vector, na_rm: bool = True, case_weights: Vector | None = None
) -> float:
    """`royston_survival` of two vectors."""
    return _of_vectors(_ROYSTON, truth, estimate, na_rm, case_weights)


@verb("yardstick", columns=("truth", "case_weights"))
def roc_curve_survival(
    data: Data,
    truth: str,
    *estimate: Selection,
    na_rm: bool = True,
    case_weights: str | None = None,
) -> pl.DataFrame:
    """At each evaluation time, how well a survival of at most `.threshold` tells of the event.

    `truth`, `estimate`, `na_rm` and `case_weights` are as in `brier_survival`.

    >>> rows = pl.DataFrame({"y": tv.Surv([1, 2, 3, 4, 5], [1, 0, 1, 1, 1]), "x": [4, 5, 1, 3, 2]})
    >>> made = tv.proportional_hazards().fit("y ~ x", rows).augment(rows, eval_time=[1.5, 3.5])
    >>> tv.roc_curve_survival(made, "y", ".pred").columns
    ['.threshold', 'specificity', 'sensitivity', '.eval_time']
    """
    (rows,) = _groups(data, truth, _one_column(data, estimate), None, case_weights, None)[1]
    known = ~rows.missing("survival")
    if not (known.all() or (check_flag(na_rm, "na_rm") and known.any())):
        raise DataError(f"{(~known).sum():,} rows have missing values. Remove them.")
    warn_of_dropped_rows([known.sum()], len(known))
    with np.errstate(all="ignore"):
        curves = arithmetic.roc_curves(rows.rows(known))
    times = np.repeat(rows.eval_time, [len(curve[0]) for curve in curves])
    names = (".threshold", "specificity", "sensitivity", ".eval_time")
    return pl.DataFrame(list(map(from_floats, names, [*np.hstack(curves), times])))


SURVIVAL_METRICS.update(
    (function, Metric(function.__name__, kind, direction, (0, 1), computed))  # type: ignore[arg-type]
    for function, kind, direction, computed in (
        (brier_survival, "survival", "minimize", arithmetic.brier),
        (brier_survival_integrated, "survival", "minimize", arithmetic.integrated_brier),
        (roc_auc_survival, "survival", "maximize", arithmetic.roc_area),
        (concordance_survival, "time", "maximize", arithmetic.concordance),
    )
)

"""Several metrics, computed together."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Outcome, Predictions
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frames import Data, as_frame
from tidyval.core.record import Call, Recorded, frozen, snapshot, with_record
from tidyval.core.selectors import Selection
from tidyval.core.verbs import verb
from tidyval.yardstick.cases import Cases, event_code
from tidyval.yardstick.columns import By, check_levels
from tidyval.yardstick.evaluate import Request, score_frame
from tidyval.yardstick.metric import Kind, Metric, Score, as_metric, warn_of_dropped_rows


@frozen
class MetricSet(Recorded):
    """Metrics that are computed together. Call it on a frame, or pass it to a tuning function.

    `metrics` are in the order given, so the first is the one that tuning optimises by default.
    """

    metrics: tuple[Metric, ...]

    @property
    def kinds(self) -> frozenset[Kind]:
        """The kinds of prediction that the metrics need."""
        return frozenset(metric.kind for metric in self.metrics)

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The columns whose groups the groupwise metrics compare."""
        return tuple(dict.fromkeys(metric.by for metric in self.metrics if metric.by is not None))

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
        """Compute every metric: class metrics first, then probability metrics.

        `columns` are the class probabilities, and `estimate` the predicted class or number. The
        other arguments are `na_rm`, and for classes `estimator` and `event_level`.
        """
        numeric = "numeric" in self.kinds
        check_arguments(
            "This metric set",
            arguments,
            ("na_rm",) if numeric else ("na_rm", "estimator", "event_level"),
        )
        frame = snapshot(as_frame(data))
        result = score_frame(
            self.requests(arguments.get("estimator"), arguments.get("na_rm", True)),
            frame,
            truth,
            estimates_by_kind(self.kinds, columns, estimate),
            arguments.get("event_level", "first"),
            case_weights,
            by,
        )
        named = {"estimate": estimate, "case_weights": case_weights, "by": by, **arguments}
        return with_record(result, call_of(self, (frame, truth, *columns), named))

    def requests(self, estimator: str | None = None, na_rm: bool = True) -> list[Request]:
        """Each metric with its arguments, in the order of the result's rows."""
        requests: list[Request] = []
        for metric in sorted(self.metrics, key=lambda metric: metric.kind == "prob"):
            # Areas under curves have no micro average, and keep their default.
            applies = "estimator" in metric.parameters and not (
                metric.kind == "prob" and estimator == "micro"
            )
            requests.append((metric, {"na_rm": na_rm, "estimator": estimator if applies else None}))
        return requests

    def score(
        self,
        truth: Outcome,
        predictions: Predictions,
        weights: Floats | None = None,
        event_level: str = "first",
        groups: Mapping[str, pl.Series] | None = None,
    ) -> list[Score]:
        """Score all candidates at once, in the order of the rows that a call would give.

        `truth.values` and `weights` are shared by the candidates, or have a leading candidate
        axis, as bootstrap replicates do. `groups` holds the `group_columns` of the same rows.
        """
        self.check_outcome(truth)
        if absent := [name for name in self.group_columns if name not in (groups or {})]:
            raise DataError(f"A groupwise metric needs the column {listing(absent)} of the data.")
        arrays = {
            "numeric": predictions.numeric,
            "class": predictions.classes,
            "prob": predictions.probabilities,
        }
        observed = np.atleast_2d(truth.values)
        shares = None if weights is None else np.atleast_2d(weights)
        event = event_code(event_level)
        cases = {}
        for kind in self.kinds:
            estimate = arrays[kind]
            if estimate is None:
                names = listing(metric.name for metric in self.metrics if metric.kind == kind)
                raise ArgumentError(
                    f"The model gives no {kind!r} predictions for {names}. Choose other metrics."
                )
            levels = truth.levels or ()
            cases[kind] = Cases(observed, estimate, shares, levels, event, groups=groups or {})
        scores = [metric.score(cases[metric.kind]) for metric, _ in self.requests()]
        if any(each.missing is not None for each in cases.values()):
            scored = np.concatenate([score.rows for score in scores])
            warn_of_dropped_rows(scored.tolist(), observed.shape[1])
        return scores

    def check_outcome(self, truth: Outcome) -> None:
        """Refuse an outcome of the wrong type for these metrics."""
        if ("numeric" in self.kinds) != (truth.levels is None):
            held, fitting = (
                ("numbers", "rmse") if truth.levels is None else ("classes", "accuracy or roc_auc")
            )
            raise ArgumentError(
                f"The outcome {truth.name!r} holds {held}, which "
                f"{listing(metric.name for metric in self.metrics)} cannot score. "
                f"Use metrics such as {fitting}."
            )
        if truth.levels is not None:
            check_levels(truth.levels)

    def __repr__(self) -> str:
        return "\n- ".join(["A metric set, consisting of:", *map(repr, self.metrics)])


@verb
def metric_set(*metrics: Callable[..., pl.DataFrame]) -> MetricSet:
    """Combine numeric metrics, or class and probability metrics, into one function.

    >>> scores = tv.metric_set(tv.rmse, tv.mae)
    >>> scores(pl.DataFrame({"y": [1, 2], "fit": [2, 3]}), "y", "fit").rows()
    [('rmse', 'standard', 1.0), ('mae', 'standard', 1.0)]
    """
    if not metrics:
        raise ArgumentError("metric_set() needs at least one metric, such as tv.rmse.")
    chosen = MetricSet(tuple(as_metric(metric, "metrics") for metric in metrics))
    if "numeric" in chosen.kinds and len(chosen.kinds) > 1:
        numeric = listing(metric.name for metric in chosen.metrics if metric.kind == "numeric")
        raise ArgumentError(
            f"Numeric metrics ({numeric}) cannot share a set with class or probability metrics. "
            "Make two sets."
        )
    return chosen


def check_arguments(owner: str, arguments: Mapping[str, Any], known: tuple[str, ...]) -> None:
    if unknown := [name for name in arguments if name not in known]:
        raise ArgumentError(
            f"{owner} has no argument {listing(unknown)}. Choose from {listing(known)}."
        )


def estimates_by_kind(
    kinds: frozenset[Kind], columns: tuple[Selection, ...], estimate: str | None
) -> dict[Kind, Any]:
    """Share out a call's columns. With no probability metric, a lone column is the estimate."""
    estimates: dict[Kind, Any] = {}
    for kind in kinds - {"prob"}:
        if estimate is None and ("prob" in kinds or len(columns) != 1):
            example = ".pred" if kind == "numeric" else ".pred_class"
            raise ArgumentError(f"Name the column of predictions, as in estimate={example!r}.")
        estimates[kind] = columns[0] if estimate is None else estimate
    if "prob" in kinds:
        estimates["prob"] = columns
    return estimates


def call_of(target: Recorded, args: tuple[Any, ...], named: Mapping[str, Any]) -> Call:
    """The record of calling an object, without the arguments that were left at None."""
    return Call("(", (target, *args), {key: v for key, v in named.items() if v is not None})

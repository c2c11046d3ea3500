"""Several metrics, computed together."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, listing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import Outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.averaging import AVERAGINGS
from tidyval.yardstick.cases import Cases, EventLevel, event_code
from tidyval.yardstick.columns import By, check_levels
from tidyval.yardstick.evaluate import (
    Request,
    check_arguments,
    estimates_by_kind,
    recorded_call,
    score_frame,
)
from tidyval.yardstick.metric import Kind, Metric, Score, as_metric, warn_of_dropped_rows


@frozen
class MetricSet(Recorded):
    """Metrics that are computed together. Call it on a frame, or pass it to a tuning function.

    `metrics` are in the order given, so the first is the one that tuning optimises by default.
    """

    metrics: tuple[Metric, ...]

    @cached_property
    def kinds(self) -> frozenset[Kind]:
        """The kinds of prediction that the metrics need."""
        return frozenset(metric.kind for metric in self.metrics)

    @cached_property
    def group_columns(self) -> tuple[str, ...]:
        """The columns whose groups the groupwise metrics compare."""
        return tuple(dict.fromkeys(metric.by for metric in self.metrics if metric.by is not None))

    def at(self, eval_time: object) -> Self:
        """The set for a search that was given this `eval_time`."""
        if eval_time is not None:
            raise ArgumentError("`eval_time` is for survival models. Leave it out.")
        return self

    @property
    def asked(self) -> Mapping[str, Any]:
        """The options under which a model must predict for these metrics."""
        return {}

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
        requests = self._requests(arguments.get("estimator"), arguments.get("na_rm", True))
        estimates = estimates_by_kind(self.kinds, columns, estimate)
        event = arguments.get("event_level")

        def scored(frame: pl.DataFrame) -> pl.DataFrame:
            self._note_corrections()
            return score_frame(requests, frame, truth, estimates, event, case_weights, by)

        return recorded_call(
            self,
            scored,
            data,
            truth,
            estimates,
            {"case_weights": case_weights, "by": by, **arguments},
        )

    def _note_corrections(self) -> None:
        if any(metric.name in ("roc_aunp", "roc_aunu") for metric in self.metrics):
            note_correction("roc_aunp and roc_aunu work in a metric set")

    @cached_property
    def _classes_first(self) -> list[Metric]:
        return sorted(self.metrics, key=lambda metric: metric.kind == "prob")

    def _requests(self, estimator: str | None = None, na_rm: bool = True) -> list[Request]:
        """Each metric with its arguments, in the order of the result's rows."""
        if estimator is not None:
            check_choice(estimator, "estimator", (*AVERAGINGS, "hand_till"))
        requests: list[Request] = []
        for metric in self._classes_first:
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
        event_level: EventLevel = None,
        groups: Mapping[str, pl.Series] | None = None,
    ) -> list[Score]:
        """Score all candidates at once, in the order of the rows that a call would give.

        `truth.values` and `weights` are shared by the candidates, or have a leading candidate
        axis, as bootstrap replicates do. `groups` holds the `group_columns` of the same rows.
        """
        self.check_outcome(truth)
        self._note_corrections()
        if len({metric.name for metric in self.metrics}) < len(self.metrics):
            raise ArgumentError(
                f"The metrics {listing(metric.name for metric in self.metrics)} need distinct "
                "names to tell their results apart. Rename one with metric_tweak()."
            )
        if absent := [name for name in self.group_columns if name not in (groups or {})]:
            raise DataError(f"A groupwise metric needs the column {listing(absent)} of the data.")
        observed = np.atleast_2d(truth.values)
        shares = None if weights is None else np.atleast_2d(weights)
        event = event_code(event_level, truth.event)
        cases = {}
        for kind in self.kinds:
            estimate = predictions.get(truth.scored_by[kind])
            if estimate is None:
                names = listing(metric.name for metric in self.metrics if metric.kind == kind)
                raise ArgumentError(
                    f"The model gives no {kind!r} predictions for {names}. Choose other metrics."
                )
            cases[kind] = Cases(
                observed,
                estimate,
                shares,
                truth.levels,
                event,
                groups=groups or {},
                ordered=truth.ordered,
            )
        scores = [metric.score(cases[metric.kind]) for metric in self._classes_first]
        warn_of_dropped_rows(np.concatenate([score.rows for score in scores]), observed.shape[1])
        return scores

    def check_outcome(self, truth: Outcome) -> None:
        """Refuse an outcome of the wrong type for these metrics."""
        if not self.kinds <= truth.scored_by.keys():
            raise ArgumentError(
                f"The outcome {truth.name!r} holds {truth.holds}, which "
                f"{listing(metric.name for metric in self.metrics)} cannot score. "
                f"Use metrics such as {' or '.join(truth.usual_metrics[:2])}."
            )
        if isinstance(truth, ClassOutcome):
            check_levels(truth.levels)

    def __repr__(self) -> str:
        return "\n- ".join(["A metric set, consisting of:", *map(repr, self.metrics)])


@verb("yardstick")
def metric_set(*metrics: Callable[..., pl.DataFrame]) -> MetricSet:
    """Combine numeric metrics, or class and probability metrics, into one function.

    `metrics` are the functions themselves, such as `tv.rmse`. Call the result like a metric, or
    give it to a search as `metrics=`.

    >>> scores = tv.metric_set(tv.rmse, tv.mae)
    >>> scores(pl.DataFrame({"y": [1, 2], "fit": [2, 3]}), "y", "fit").rows()
    [('rmse', 'standard', 1.0), ('mae', 'standard', 1.0)]
    """
    if not metrics:
        raise ArgumentError("metric_set() needs at least one metric, such as tv.rmse.")
    chosen = MetricSet(tuple(as_metric(metric, "metrics") for metric in metrics))
    if censored := chosen.kinds & {"survival", "time"}:
        from tidyval.yardstick.survival import SurvivalMetricSet

        if censored != chosen.kinds:
            raise ArgumentError("Survival metrics cannot share a set with others. Make two sets.")
        return SurvivalMetricSet(chosen.metrics)
    if "numeric" in chosen.kinds and len(chosen.kinds) > 1:
        numeric = listing(metric.name for metric in chosen.metrics if metric.kind == "numeric")
        raise ArgumentError(
            f"Numeric metrics ({numeric}) cannot share a set with class or probability metrics. "
            "Make two sets."
        )
    return chosen

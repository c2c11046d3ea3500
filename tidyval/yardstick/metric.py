"""What a metric is, and how any metric is scored on arrays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import Function, verb
from tidyval.verbs.r_form import RForm
from tidyval.verbs.record import Recorded
from tidyval.yardstick.cases import BLOCK, BOUND_BY_NAME, Cases, event_code

Kind: TypeAlias = Literal["class", "prob", "numeric", "cluster", "survival", "time"]
Direction: TypeAlias = Literal["maximize", "minimize", "zero"]
Arithmetic: TypeAlias = Callable[..., Any]

CALLED = RForm(
    "yardstick", "(", dict.fromkeys(("truth", "estimate", "case_weights", "by"), "columns")
)
"""The form of a call of an object, such as a metric set."""
DIRECTIONS: tuple[Direction, ...] = ("maximize", "minimize", "zero")


@dataclass(frozen=True, eq=False)
class Score:
    """One metric's value for each candidate, and the number of rows behind each value."""

    metric: str
    estimator: str
    values: Floats
    rows: Ints
    eval_time: float | None = None


@frozen
class Metric(Recorded):
    """A measure of performance.

    `arithmetic(cases, **options)` gives one value for each candidate. It sees no missing values,
    unless `spreads_missing` promises that it would return NaN for them. `parameters` are the
    arguments that users may pass; `estimator`, if among them, defaults to the first of `estimators`
    that applies. `settings` are arguments that `metric_tweak` has fixed, and `by` is the column
    whose groups a groupwise metric compares.
    """

    name: str
    kind: Kind
    direction: Direction
    range: tuple[float, float]
    arithmetic: Arithmetic
    estimators: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    by: str | None = None
    spreads_missing: bool = False
    takes_weights: bool = True

    def score(self, cases: Cases, **arguments: Any) -> Score:
        """Score each candidate on the rows that it has. The arguments are the metric's own."""
        options = {**arguments, **self.settings}
        na_rm = check_flag(options.pop("na_rm", True), "na_rm")
        if "event_level" in options:
            event = event_code(options.pop("event_level"), cases.event)
            if event != cases.event and cases.estimate.shape[2:] == (2,):
                # R would hand this metric the probabilities of the other metrics' event.
                note_correction(BOUND_BY_NAME)
            cases = replace(cases, event=event)
        cases.warn_if_not_of_event()
        estimator = self._estimator(cases, options.pop("estimator", None))
        if "estimator" in self.parameters:
            options["estimator"] = estimator
        with np.errstate(all="ignore"):
            return Score(self.name, estimator, *self._values_and_rows(cases, na_rm, options))

    def _values_and_rows(
        self, cases: Cases, na_rm: bool, options: Mapping[str, Any]
    ) -> tuple[Floats, Ints]:
        rows = np.full(cases.candidates, cases.rows)
        # Where a missing value would show in the result, looking for one first doubles the cost.
        hopeful = self.spreads_missing and cases.weights is None and cases.rows > BLOCK
        if cases.rows and (hopeful or cases.missing is None):
            values = self.arithmetic(cases, **options)
            if not (hopeful and np.isnan(values).any()) or cases.missing is None:
                return values, rows
        values = np.full(cases.candidates, np.nan)
        for candidates, part in cases.complete_parts if cases.rows else ():
            if na_rm:
                rows[candidates] = part.rows
            if part.rows and (na_rm or part.rows == cases.rows):
                values[candidates] = self.arithmetic(part, **options)
        return values, rows

    def _estimator(self, cases: Cases, requested: object) -> str:
        if self.kind == "numeric":
            return "standard"
        binary = len(cases.levels) == 2
        if not self.estimators:
            return "binary" if binary else "multiclass"
        obstacles = {}
        if not binary:
            obstacles["binary"] = f"an outcome with {len(cases.levels)} levels"
        if cases.weights is not None:
            obstacles["hand_till"] = "case weights"
        if requested is None:
            return next(name for name in self.estimators if name not in obstacles)
        estimator = check_choice(requested, "estimator", self.estimators)
        if estimator in obstacles:
            raise ArgumentError(
                f"{self.name}() cannot use `estimator={estimator!r}` with {obstacles[estimator]}. "
                "Leave `estimator` out, or use 'macro'."
            )
        return estimator

    def __repr__(self) -> str:
        kind = "probability" if self.kind == "prob" else self.kind
        across = f", group-wise on: {self.by}" if self.by else ""
        return f"{self.name}(), a {kind} metric | direction: {self.direction}{across}"


METRICS: dict[Callable[..., Any], Metric] = {}
"""The metric behind each public metric function."""
SURVIVAL_METRICS: dict[Callable[..., Any], Metric] = {}
"""Likewise for censored outcomes, whose arithmetic takes `Lifetimes` and not `Cases`."""


def metric(
    kind: Kind,
    direction: Direction,
    range: tuple[float, float],
    arithmetic: Arithmetic,
    estimators: tuple[str, ...] = (),
    package: str = "yardstick",
) -> Callable[[Function], Function]:
    """Register a function as a metric, and make it a verb.

    The arithmetic of a numeric metric must give NaN if any value is NaN.
    """

    def register(function: Function) -> Function:
        code = function.__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        columns = ("data", "truth", "estimate", "case_weights", "by")
        parameters = tuple(name for name in names if name not in columns)
        recorded = verb(package, columns=("truth", "estimate", "case_weights"))(function)
        METRICS[recorded] = Metric(
            function.__name__,
            kind,
            direction,
            range,
            arithmetic,
            estimators,
            parameters,
            spreads_missing=kind == "numeric",
        )
        return recorded

    return register


def as_metric(value: object, argument: str = "metric") -> Metric:
    """The `Metric` of a function such as `rmse`, or of a tweaked or custom metric."""
    if isinstance(value, Metric):
        return value
    if callable(value) and (found := METRICS.get(value) or SURVIVAL_METRICS.get(value)):
        return found
    raise ArgumentError(
        f"`{argument}` must be a metric such as tv.rmse, not {getattr(value, '__name__', value)!r}."
        " Wrap a function of your own with new_numeric_metric(), new_class_metric() or "
        "new_prob_metric(); give a fairness metric its column, as in equal_opportunity('sex')."
    )


def warn_of_dropped_rows(scored: Sequence[int] | Ints, rows: int) -> None:
    """Count the rows that the worst-off metric or candidate had to leave out."""
    fewest = np.asarray(scored).min()
    if dropped := rows - fewest:
        some = "" if fewest == np.max(scored) else "up to "
        warn(
            f"Metrics leave out {some}{dropped:,} of {rows:,} rows, "
            "whose truth, estimate or weight is missing."
        )

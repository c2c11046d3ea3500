"""Metrics that users make: from their own functions, or by fixing a metric's arguments."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from math import inf
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import By
from tidyval.yardstick.evaluate import check_arguments, estimates_by_kind, on_frame, recorded_call
from tidyval.yardstick.metric import DIRECTIONS, Direction, Kind, Metric, as_metric


@frozen
class MetricFunction(Metric):
    """A metric that is called like the built-in metric functions, with its options by name."""

    def __call__(
        self,
        data: Data,
        truth: str,
        *columns: Selection,
        estimate: str | None = None,
        case_weights: str | None = None,
        by: By = None,
        **arguments: Any,
    ) -> pl.DataFrame:
        free = tuple(name for name in self.parameters if name not in self.settings)
        check_arguments(f"{self.name}()", arguments, free)
        estimates = estimates_by_kind(frozenset([self.kind]), columns, estimate)
        chosen = estimates[self.kind]
        return recorded_call(
            self,
            lambda frame: on_frame(self, frame, truth, chosen, case_weights, by, **arguments),
            data,
            truth,
            estimates,
            {"case_weights": case_weights, "by": by, **arguments},
        )


def derived(metric: Metric, name: object, **changes: Any) -> MetricFunction:
    """A callable copy of a metric, under another name."""
    values = {field.name: getattr(metric, field.name) for field in fields(metric)}
    return MetricFunction(**{**values, "name": _checked_name(name), **changes})


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise ArgumentError(f"`name` must be the metric's name as a string, not {name!r}.")
    return name


@verb("yardstick", options=True)
def metric_tweak(name: str, fn: Callable[..., pl.DataFrame], /, **fixed: Any) -> MetricFunction:
    """A metric under a new name with some arguments fixed, for use in a metric set.

    `name` is the new name, `fn` the metric, and `fixed` its arguments.

    >>> f2 = tv.metric_tweak("f2", tv.f_meas, beta=2)
    >>> tv.metric_set(f2, tv.roc_auc)
    A metric set, consisting of:
    - f2(), a class metric | direction: maximize
    - roc_auc(), a probability metric | direction: maximize
    """
    metric = as_metric(fn, "fn")
    check_arguments(f"A tweak of {metric.name}()", fixed, metric.parameters)
    return derived(metric, name, settings={**metric.settings, **fixed})


@verb("yardstick")
def new_numeric_metric(
    fn: Callable[..., float],
    direction: Direction,
    range: tuple[float, float] = (-inf, inf),
    *,
    name: str | None = None,
) -> MetricFunction:
    """Make a metric of a function `fn(truth, estimate)` of two numpy arrays that gives a number.

    Unlike in R, `fn` supplies only the arithmetic: it sees one group at a time, with no missing
    values. To use case weights it needs a parameter `case_weights`. Any further parameters become
    options of the metric. `direction` is "minimize", "maximize" or "zero".

    `range` holds its least and greatest value, and `name` is by default the function's.

    >>> def worst(truth, estimate):
    ...     return np.abs(truth - estimate).max()
    >>> worst_error = tv.new_numeric_metric(worst, "minimize")
    >>> worst_error(pl.DataFrame({"y": [1, 5], "fit": [2, 2]}), "y", "fit").row(0)
    ('worst', 'standard', 3.0)
    """
    return _from_function("numeric", fn, direction, range, name)


@verb("yardstick")
def new_class_metric(
    fn: Callable[..., float],
    direction: Direction,
    range: tuple[float, float] = (-inf, inf),
    *,
    name: str | None = None,
) -> MetricFunction:
    """Make a metric of a function `fn(truth, estimate)` of two polars series of classes.

    A parameter `event_level` receives "first" or "second". See `new_numeric_metric` for the rest.

    `direction`, `range` and `name` are as there.

    >>> scored = tv.data("two_class_example")
    >>> errors = tv.new_class_metric(lambda y, fit: (y != fit).sum(), "minimize", name="errors")
    >>> errors(scored, "truth", "predicted").row(0)
    ('errors', 'binary', 81.0)
    """
    return _from_function("class", fn, direction, range, name)


@verb("yardstick")
def new_prob_metric(
    fn: Callable[..., float],
    direction: Direction,
    range: tuple[float, float] = (-inf, inf),
    *,
    name: str | None = None,
) -> MetricFunction:
    """Make a metric of a function `fn(truth, estimate)` of classes and their probabilities.

    `truth` is a polars series. `estimate` is a numpy vector of the event's probability if there
    are two levels, and otherwise a matrix with a column for each level. A parameter `event_level`
    receives "first" or "second". See `new_numeric_metric` for the rest.
    """
    return _from_function("prob", fn, direction, range, name)


def _from_function(
    kind: Kind,
    fn: Callable[..., float],
    direction: Direction,
    limits: tuple[float, float],
    name: str | None,
) -> MetricFunction:
    parameters = list(inspect.signature(fn).parameters.values()) if callable(fn) else []
    if len(parameters) < 2 or parameters[0].name == "data":
        raise ArgumentError(f"`fn` must be a function of `truth` and `estimate`, not {fn!r}.")
    if not isinstance(limits, list | tuple) or len(limits) != 2:
        raise ArgumentError(f"`range` must be a lowest and a highest value, not {limits!r}.")
    low = check_number(limits[0], "range")
    label = _checked_name(getattr(fn, "__name__", None) if name is None else name)
    named = [p.name for p in parameters[2:] if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    shared = ["na_rm"] if kind == "numeric" else ["na_rm", "event_level"]
    options = [option for option in named if option not in (*shared, "case_weights", "estimator")]
    return MetricFunction(
        label,
        kind,
        check_choice(direction, "direction", DIRECTIONS),
        (low, check_number(limits[1], "range", low)),
        partial(_each_candidate, fn, label, kind, frozenset(named)),
        parameters=(*shared, *options),
        takes_weights="case_weights" in named,
    )


def _each_candidate(
    fn: Callable[..., float],
    name: str,
    kind: Kind,
    accepted: frozenset[str],
    cases: Cases,
    /,
    **options: Any,
) -> Floats:
    if cases.weights is not None and "case_weights" not in accepted:
        raise ArgumentError(
            f"The metric {name!r} cannot use case weights. "
            "Give its function a parameter `case_weights=None`."
        )
    if kind != "numeric" and "event_level" in accepted:
        options["event_level"] = ("first", "second")[cases.event]
    binary = kind == "prob" and len(cases.levels) == 2
    estimates = cases.probability(cases.event) if binary else cases.estimate
    values = np.empty(cases.candidates)
    # The function gets copies, so that it cannot change what other metrics see.
    for candidate, estimate in enumerate(estimates):
        truth = cases.truth[candidate % len(cases.truth)]
        if cases.weights is not None:
            options["case_weights"] = cases.weights[candidate % len(cases.weights)].copy()
        value = fn(
            truth.copy() if kind == "numeric" else from_codes("truth", truth, cases.levels),
            from_codes("estimate", estimate, cases.levels) if kind == "class" else estimate.copy(),
            **options,
        )
        values[candidate] = one_number(value, f"The function of the metric {name!r}")
    return values


def one_number(value: object, source: str) -> float:
    """What a user's function returned, with NaN for None."""
    if isinstance(value, pl.Series) and len(value) == 1:
        value = value.item()
    if value is None:
        return np.nan
    if not isinstance(value, Real):
        raise ArgumentError(f"{source} must return one number, not a {type(value).__name__}.")
    return float(value)

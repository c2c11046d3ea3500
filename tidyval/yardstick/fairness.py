"""Groupwise metrics: how much a metric differs between the groups of a column."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import to_floats
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Call, Recorded, with_record
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.custom import MetricFunction, derived, one_number
from tidyval.yardstick.detection import sens, spec
from tidyval.yardstick.evaluate import score_table
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import CALLED, DIRECTIONS, Direction, Metric, as_metric
from tidyval.yardstick.predictive import detection_prevalence
from tidyval.yardstick.sets import MetricSet

Aggregate = Callable[[pl.DataFrame], float]


@frozen
class MetricFactory(Recorded):
    """Call it with the name of a column to get the metric that compares that column's groups."""

    name: str
    metrics: tuple[Metric, ...]
    aggregate: Aggregate
    direction: Direction = "minimize"
    range: tuple[float, float] = (-inf, inf)

    def __call__(self, by: str) -> MetricFunction:
        if not isinstance(by, str):
            raise ArgumentError(
                f"{self.name}() needs the name of the column of groups, not a {type(by).__name__}. "
                f"Call it as {self.name}('group')(data, truth, estimate)."
            )
        metric = derived(
            self.metrics[0],
            self.name,
            direction=self.direction,
            range=self.range,
            arithmetic=partial(_across_groups, self.metrics, self.aggregate, by),
            by=by,
            spreads_missing=False,
        )
        return with_record(metric, Call("(", (self, by), form=CALLED))

    def __repr__(self) -> str:
        return f"{self.name}(), a metric factory: call it with the name of a column of groups"


def _across_groups(
    metrics: tuple[Metric, ...], aggregate: Aggregate, by: str, cases: Cases, /, **options: Any
) -> Floats:
    keys, groups = split_rows([cases.groups[by]])
    parts = [cases.take(rows) for rows in groups]
    scores = []
    for metric in metrics:
        arguments = {name: value for name, value in options.items() if name in metric.parameters}
        if arguments.get("estimator") not in metric.estimators:
            arguments.pop("estimator", None)
        scores += [metric.score(part, **arguments) for part in parts]
    group_of_row = np.tile(np.arange(keys.height), len(metrics))
    tables = (
        with_keys(keys, group_of_row, score_table(scores, candidate))
        for candidate in range(cases.candidates)
    )
    return np.array([one_number(aggregate(table), "`aggregate`") for table in tables])


@verb("yardstick")
def new_groupwise_metric(
    fn: Callable[..., pl.DataFrame],
    name: str,
    aggregate: Aggregate,
    direction: Direction = "minimize",
) -> MetricFactory:
    """Define a measure of how a metric, or a set of one kind of metric, varies between groups.

    `aggregate` turns the frame of each group's metrics into one number.

    >>> worst = tv.new_groupwise_metric(tv.mae, "worst_mae", lambda x: x[".estimate"].max())
    >>> data = pl.DataFrame({"y": [1, 5], "fit": [2, 2], "site": ["a", "b"]})
    >>> worst("site")(data, "y", "fit").row(0)
    ('worst_mae', 'site', 'standard', 3.0)
    """
    metrics = fn.metrics if isinstance(fn, MetricSet) else (as_metric(fn, "fn"),)
    if len({metric.kind for metric in metrics}) > 1 or any(metric.by for metric in metrics):
        raise ArgumentError("`fn` must hold metrics of one kind, none of them groupwise already.")
    if not callable(aggregate):
        raise ArgumentError(f"`aggregate` must be a function of a frame, not {aggregate!r}.")
    return MetricFactory(name, metrics, aggregate, check_choice(direction, "direction", DIRECTIONS))


def _widest_gap(table: pl.DataFrame) -> float:
    estimates = to_floats(table[".estimate"]).reshape(table[".metric"].n_unique(), -1)
    return float(np.ptp(estimates, axis=1).max())


def _gap_metric(name: str, by: str, *rates: Callable[..., pl.DataFrame]) -> MetricFunction:
    return MetricFactory(name, tuple(map(as_metric, rates)), _widest_gap, range=(0, 1))(by)


@verb("yardstick", columns="by")
def demographic_parity(by: str) -> MetricFunction:
    """A class metric: the widest gap between groups in the share of rows predicted as events.

    `by` names the column of groups.

    >>> data = pl.DataFrame({"y": list("abab"), "guess": list("aaab"), "sex": list("ffmm")})
    >>> tv.demographic_parity("sex")(data, "y", "guess").row(0)
    ('demographic_parity', 'sex', 'binary', 0.5)
    """
    return _gap_metric("demographic_parity", by, detection_prevalence)


@verb("yardstick", columns="by")
def equal_opportunity(by: str) -> MetricFunction:
    """A class metric: the widest gap in sensitivity between the groups of the column `by`.

    >>> scored = tv.data("hpc_cv")
    >>> tv.equal_opportunity("Resample")(scored, "obs", "pred")[".estimate"].round(3).item()
    0.103
    """
    return _gap_metric("equal_opportunity", by, sens)


@verb("yardstick", columns="by")
def equalized_odds(by: str) -> MetricFunction:
    """A class metric: the widest gap in sensitivity or specificity between the groups of `by`.

    >>> scored = tv.data("hpc_cv")
    >>> tv.equalized_odds("Resample")(scored, "obs", "pred")[".estimate"].round(3).item()
    0.103
    """
    return _gap_metric("equalized_odds", by, sens, spec)

"""The metric that decides, and which candidates can fairly be compared on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Bools, Floats
from tidyval.core.errors import ArgumentError, DataError, alternatives, listing, warn
from tidyval.tuning.averages import Summary, summarize
from tidyval.tuning.results import TuneResults
from tidyval.yardstick.metric import Metric


def choose_metric(results: TuneResults, name: str | None, eval_time: float | None = None) -> Metric:
    metrics = {metric.name: metric for metric in results.search.metrics.metrics}
    if name is None:
        name = next(iter(metrics))
        if len(metrics) > 1:
            warn(f"No `metric` was given, so {name!r} is used.")
    if not isinstance(name, str) or name not in metrics:
        raise ArgumentError(
            f"`metric` must name a metric of these results, not {name!r}. "
            + alternatives(str(name), metrics)
        )
    if eval_time is None:
        return metrics[name]
    table = results.table
    known = [t for each, t in zip(table.metrics, table.eval_times, strict=False) if each == name]
    if check_number(eval_time, "eval_time") not in known:
        times = listing(time for time in known if time is not None)
        raise ArgumentError(f"`eval_time` must be a time at which {name} was scored: {times}.")
    return replace(metrics[name], settings={"eval_time": eval_time})


def loss(metric: Metric, values: Floats) -> Floats:
    """The values on a scale where lower is better."""
    if metric.direction == "zero":
        return np.abs(values)
    return -values if metric.direction == "maximize" else values


class Standing(NamedTuple):
    """Each candidate's summary on the resamples that decide, and who may be chosen."""

    summary: Summary
    eligible: Bools


def standing(results: TuneResults, metric: Metric) -> Standing:
    """A candidate that was scored on fewer resamples or rows than its rivals is not eligible.

    If that leaves none, the candidates are compared on the resamples that they all completed.
    """
    table = results.table
    at = table.position(metric)
    rows = table.rows[table.counted, :, at]
    scored = np.asarray(rows.any(axis=0))
    if not scored.any():
        raise DataError(
            f"{metric.name!r} is missing for every candidate. See collect_notes(), or choose "
            "another metric."
        )
    whole = rows == rows.max(axis=1, keepdims=True)
    if (eligible := np.asarray(whole.all(axis=0))).any():
        return Standing(Summary._make(part[:, at] for part in results.averages), eligible)
    shared = (whole & (rows > 0))[:, scored].all(axis=1)
    if not shared.any():
        raise DataError(
            "No resample was completed by every candidate, so they cannot be compared. "
            "See collect_notes() for the failures."
        )
    warn(
        "No candidate completed every resample, so they are compared on the "
        f"{shared.sum()} of {len(shared)} that they share."
    )
    return Standing(summarize(table.estimates[table.counted, :, at][shared]), scored)

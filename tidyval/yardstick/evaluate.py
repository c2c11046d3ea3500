"""Scoring frames and vectors: what every public metric function does."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.corrections import collect_corrections
from tidyval.core.errors import ArgumentError, collect_warnings, listing, warn
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, Vector, as_column, as_frame
from tidyval.verbs.record import Call, Recorded, snapshot, with_record
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import Cases
from tidyval.yardstick.columns import (
    By,
    counted_cases,
    probability_columns,
    read_cases,
    select,
    weights_column,
)
from tidyval.yardstick.groups import split_rows, with_keys
from tidyval.yardstick.metric import CALLED, Kind, Metric, Score, as_metric, warn_of_dropped_rows

Request = tuple[Metric, Mapping[str, Any]]
"""A metric and its arguments."""


def on_frame(
    function: Callable[..., Any],
    /,
    data: Data,
    truth: str | None,
    estimate: Selection | None,
    case_weights: str | None = None,
    by: By = None,
    **arguments: Any,
) -> pl.DataFrame:
    """One metric of a frame's columns. A metric function passes on all its arguments."""
    metric = as_metric(function)
    event_level = arguments.pop("event_level", None)
    if truth is None or estimate is None:
        cases = counted_cases(data, event_level, truth, estimate, case_weights, by)
        return score_table([metric.score(cases, **arguments)])
    estimates = {metric.kind: estimate}
    return score_frame([(metric, arguments)], data, truth, estimates, event_level, case_weights, by)


def on_vectors(
    function: Callable[..., Any],
    /,
    truth: Vector,
    estimate: Any,
    case_weights: Vector | None,
    **arguments: Any,
) -> float:
    """One metric of two vectors. A `_vec` function passes on all its arguments."""
    metric = as_metric(function)
    cases = read_cases(
        metric.kind,
        as_column(truth, "truth"),
        probability_columns(estimate)
        if metric.kind == "prob"
        else [as_column(estimate, "estimate")],
        None if case_weights is None else as_column(case_weights, "case_weights"),
        arguments.pop("event_level", None),
    )
    score = metric.score(cases, **arguments)
    warn_of_dropped_rows(score.rows, cases.rows)
    return float(score.values[0])


def score_frame(
    requests: Sequence[Request],
    data: Data,
    truth: str,
    estimates: Mapping[Kind, Any],
    event_level: object,
    case_weights: str | None,
    by: By,
) -> pl.DataFrame:
    """Metrics of a frame's columns: a row for each metric and, within that, for each group."""
    frame = as_frame(data)
    observed = get_column(frame, truth, "truth")
    weights = weights_column(frame, case_weights)
    compared = {m.by: get_column(frame, m.by, "by") for m, _ in requests if m.by is not None}
    key_columns = [] if by is None else select(frame, by)
    for column in key_columns:
        if column.name in compared:
            raise ArgumentError(
                f"A metric compares the groups of {column.name!r}, so `by` cannot name it too."
            )
    parts: dict[Kind, list[Cases]] = {}
    for kind, chosen in estimates.items():
        columns = (
            select(frame, chosen) if kind == "prob" else [get_column(frame, chosen, "estimate")]
        )
        cases = read_cases(kind, observed, columns, weights, event_level)
        parts[kind] = [replace(cases, groups=compared) if compared else cases]
    if key_columns:
        keys, groups = split_rows(key_columns)
        parts = {kind: [whole.take(rows) for rows in groups] for kind, (whole,) in parts.items()}
    with collect_warnings() as messages:
        scores = [
            [metric.score(part, **arguments) for part in parts[metric.kind]]
            for metric, arguments in requests
        ]
    for message in dict.fromkeys(messages):
        warn(message)
    warn_of_dropped_rows([sum(int(s.rows[0]) for s in each) for each in scores], frame.height)
    result = score_table([score for each in scores for score in each])
    if compared:
        names = [metric.by for metric, _ in requests for _ in scores[0]]
        result.insert_column(1 if names[0] else result.width, pl.Series(".by", names, pl.String))
    if key_columns:
        return with_keys(keys, np.tile(np.arange(keys.height), len(requests)), result)
    return result


def score_table(scores: Sequence[Score], candidate: int = 0) -> pl.DataFrame:
    """One candidate's scores in yardstick's three columns."""
    values = np.array([score.values[candidate] for score in scores])
    return pl.DataFrame(
        [
            pl.Series(".metric", [score.metric for score in scores], pl.String),
            pl.Series(".estimator", [score.estimator for score in scores], pl.String),
            pl.Series(".estimate", values, nan_to_null=True),
        ]
    )


def check_arguments(owner: str, arguments: Mapping[str, Any], known: tuple[str, ...]) -> None:
    if unknown := [name for name in arguments if name not in known]:
        raise ArgumentError(
            f"{owner} cannot take the argument {listing(unknown)}. Choose from {listing(known)}."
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
        if kind == "numeric" and estimate is not None and columns:
            raise ArgumentError(f"Numeric metrics take one estimate, so leave out {columns[0]!r}.")
        estimates[kind] = columns[0] if estimate is None else estimate
    if "prob" in kinds:
        estimates["prob"] = columns
    return estimates


def recorded_call(
    target: Recorded,
    compute: Callable[[pl.DataFrame], pl.DataFrame],
    data: Data,
    truth: str,
    estimates: Mapping[Kind, Any],
    named: Mapping[str, Any],
) -> pl.DataFrame:
    """Do for the call of an object what `@verb` does for that of a function."""
    frame = snapshot(as_frame(data))
    with collect_corrections() as corrections:
        result = compute(frame)
    # R's class metric sets take the estimate by name only.
    estimate = next((estimates[k] for k in ("class", "numeric", "time") if k in estimates), None)
    named = {"estimate": estimate, **named}
    args = (target, frame, truth, *estimates.get("prob", estimates.get("survival", ())))
    passed = {name: copy(value) for name, value in named.items() if value is not None}
    call = Call("(", args, passed, form=CALLED, corrections=tuple(corrections))
    return with_record(result, call)

"""Bootstrap estimates of a workflow's error on new data."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tidyval.assess.losses import ERROR_RATE, MSE
from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, FitError, collect_warnings
from tidyval.core.frames import from_floats
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.random.stream import Stream
from tidyval.rsample.rset import Rset, apparent_split
from tidyval.tuning.averages import summarize
from tidyval.tuning.control import Control
from tidyval.tuning.evaluate import evaluate, gather, pooled_scores
from tidyval.tuning.execute import Batch, HeldOut
from tidyval.tuning.grid import untuned_candidate
from tidyval.tuning.results import Search
from tidyval.tuning.search import new_search
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.metric import Score, as_metric
from tidyval.yardstick.sets import MetricSet

_IN_BAG = 0.632
_MOST_PAIRS = 2**22


def estimate_632(
    apparent: float, leave_one_out: float, no_information: float | None = None
) -> float:
    """Efron's .632 estimate from errors that you have, or with `no_information` the .632+ one.

    >>> round(tv.estimate_632(0.05, 0.20), 4), round(tv.estimate_632(0.05, 0.20, 0.50), 3)
    (0.1448, 0.158)
    """
    given = check_number(apparent, "apparent"), check_number(leave_one_out, "leave_one_out")
    if no_information is None:
        return _blend(*given)
    return _blend_by_overfit(*given, check_number(no_information, "no_information"))


def _blend(apparent: float, held_out: float) -> float:
    return (1 - _IN_BAG) * apparent + _IN_BAG * held_out


def _blend_by_overfit(apparent: float, held_out: float, no_information: float) -> float:
    """Efron and Tibshirani (1997), with their limits that keep the overfitting rate in [0, 1]."""
    excess = float(np.minimum(held_out, no_information)) - apparent
    rate = excess / (no_information - apparent) if excess > 0 else 0.0
    shift = (1 - _IN_BAG) * rate
    return _blend(apparent, held_out) + excess * _IN_BAG * shift / (1 - shift)


@verb("tidyval")
def bootstrap_error(
    object: Workflow, resamples: Rset, metric: Any = None, *, control: Control | None = None
) -> pl.DataFrame:
    """Estimate a workflow's error in each of the ways that `bootstraps` allow.

    `metric` is a metric or a metric set; by default the error rate, or the mean squared error.
    Each has a row for each `method`:

    - "apparent": fitted and scored on all the rows, which flatters.
    - "out_of_bag": the mean over the bootstraps of the score on the rows left out.
    - "leave_one_out": the same predictions, with each row counting equally.
    - "no_information": every prediction paired with every outcome. A numeric outcome with more
      than 2,048 rows takes a fixed sample of about four million pairs.
    - ".632" and ".632+": blends of the apparent and leave-one-out figures.
    - ".632_out_of_bag": the same blend as ".632" on the out-of-bag mean, as caret makes it.

    >>> tv.set_seed(1)
    >>> boots = tv.bootstraps(tv.data("mtcars"), times=20)
    >>> tv.bootstrap_error(tv.workflow("mpg ~ wt", tv.linear_reg()), boots).columns
    ['.metric', '.estimator', 'method', '.estimate']
    """
    search = _bootstrap_search(object, resamples, metric, control)
    candidates = untuned_candidate()
    results = gather(search, candidates, evaluate(search, candidates))
    *bags, whole = results.batches
    if whole.resample != len(search.resamples) - 1 or not bags:
        raise FitError(f"A fit that the estimates need failed: {results.notes[-1].text}")
    assert whole.held_out is not None
    # The rows that cannot be scored have been reported once already.
    with collect_warnings():
        # Weighting all alike keeps one estimator throughout: Hand and Till's takes no weights.
        apparent = _scores(search, whole.held_out)
        each_bag = [_scores(search, bag.held_out) for bag in bags if bag.held_out is not None]
        by_row = _leave_one_out(search, bags)
        chance = _scores(search, _all_pairs(whole.held_out))
    out_of_bag = summarize(np.array([_values(scores) for scores in each_bag])).mean
    figures = zip(_values(apparent), out_of_bag, _values(by_row), _values(chance), strict=True)
    directions = {each.name: each.direction for each in search.metrics.metrics}
    return pl.concat(
        _estimates(score, directions[score.metric], *map(float, own))
        for score, own in zip(apparent, figures, strict=True)
    )


def _bootstrap_search(
    workflow: Workflow, resamples: Rset, metric: Any, control: Control | None
) -> Search:
    if metric is None:
        metric = MSE if workflow.model.mode == "regression" else ERROR_RATE
    metrics = metric if isinstance(metric, MetricSet) else MetricSet((as_metric(metric),))
    search = new_search(workflow, resamples, metrics, control)
    check_tuned(workflow.tunables(), "estimate its error")
    if "bootstraps" not in resamples.kind:
        raise ArgumentError(f"`resamples` must come from bootstraps(), not {resamples.kind}().")
    if unfit := [m.name for m in metrics.metrics if m.direction == "zero" or m.by is not None]:
        raise ArgumentError(
            f"{unfit[0]}() does not measure error, so it has no .632 estimate. Change `metric`."
        )
    bags = (split for split in resamples.members if split.kind != "apparent")
    return replace(
        search,
        resamples=replace(resamples, members=(*bags, apparent_split(resamples.data))),
        control=replace(search.control, save_pred=True),
    )


def _weights(held: HeldOut) -> Floats:
    return np.ones(len(held.truth.values)) if held.weights is None else held.weights


def _scores(search: Search, held: HeldOut) -> list[Score]:
    return held._replace(weights=_weights(held)).score(search.metrics, search.control.event_level)


def _values(scores: list[Score]) -> Floats:
    return np.array([score.values[0] for score in scores])


def _leave_one_out(search: Search, bags: list[Batch]) -> list[Score]:
    """Score the pooled predictions, each weighted by one over its row's number of them."""
    rows = [search.resamples.members[bag.resample].out_id for bag in bags]
    times_out = np.bincount(np.concatenate(rows))
    weighted = [
        replace(bag, held_out=held._replace(weights=_weights(held) / times_out[own]))
        for bag, own in zip(bags, rows, strict=True)
        if (held := bag.held_out) is not None
    ]
    return pooled_scores(search, weighted)[0].scores


def _all_pairs(held: HeldOut) -> HeldOut:
    """Each prediction with each outcome; for classes, once for each class, weighted by its size."""
    truth, weights = held.truth, _weights(held)
    count = len(weights)
    if isinstance(truth, NumericOutcome):
        # Two shuffles, turned against each other: a whole turn makes every pair.
        stream = Stream.seeded(1)
        order, start = stream.indices(count), stream.indices(count)
        shifts = np.arange(min(count, max(_MOST_PAIRS // count, 1)))[:, None]
        partners = order[(start + shifts).ravel() % count]
        outcomes, shares = truth.values[partners], weights[partners]
    else:
        known = ~truth.missing
        totals = np.bincount(truth.values[known], weights[known], len(truth.levels))
        outcomes, shares = np.repeat(np.arange(len(totals)), count), np.repeat(totals, count)
    paired = held._replace(weights=weights).rows(np.arange(len(outcomes)) % count)
    shares = _weights(paired) * shares / np.nansum(weights)
    return paired._replace(truth=truth.with_values(outcomes), weights=shares)


def _estimates(
    score: Score, direction: str, apparent: float, out_of_bag: float, by_row: float, chance: float
) -> pl.DataFrame:
    sign = -1 if direction == "maximize" else 1
    estimates = {
        "apparent": apparent,
        "out_of_bag": out_of_bag,
        "leave_one_out": by_row,
        "no_information": chance,
        ".632": _blend(apparent, by_row),
        ".632+": sign * _blend_by_overfit(sign * apparent, sign * by_row, sign * chance),
        ".632_out_of_bag": _blend(apparent, out_of_bag),
    }
    values = from_floats("", np.array(list(estimates.values())))
    labels = {".metric": score.metric, ".estimator": score.estimator}
    return pl.DataFrame({**labels, "method": list(estimates), ".estimate": values})

"""Resamples for rows in time order, which assess a model on what came after."""

import math
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.intake import Data
from tidyval.rsample.checks import check_prop, check_size, check_some_rows, rows_to_resample
from tidyval.rsample.plans import resampler
from tidyval.rsample.rset import Rset, as_validation, new_rset, numbered_ids
from tidyval.rsample.split import Split
from tidyval.rsample.time_index import Span, periods, positions, shifted, sorted_index
from tidyval.verbs.decorator import verb

_LARGEST = 2**31 - 1
_Edge = NDArray[Any] | None
"""Where each window starts or stops; None if it runs to the end of the data."""


def _split_in_order(data: Data | None, prop: float, lag: int, kind: str) -> Split:
    frame = rows_to_resample(data)
    prop = check_prop(prop)
    learned = math.floor(frame.height * prop)
    check_some_rows(learned, prop, frame.height)
    lag = check_whole(lag, "lag", 0, learned)
    later = range(learned - lag, frame.height)
    return Split(
        frame, range(learned), later, {"id": "Resample1"}, kind, {"prop": prop, "lag": lag}
    )


@verb("rsample")
def initial_time_split(data: Data, prop: float = 3 / 4, lag: int = 0) -> Split:
    """Give the first `prop` of the rows to `training`, and the rest to `testing`.

    `lag` also puts that many of the last training rows in testing, to compute lagged predictors.

    >>> tv.initial_time_split(pl.DataFrame({"day": range(8)})).testing()["day"].to_list()
    [6, 7]
    """
    return _split_in_order(data, prop, lag, "initial_time_split")


@resampler
def validation_time_split(data: Data | None = None, prop: float = 3 / 4, lag: int = 0) -> Rset:
    """One resample, assessed on the last rows. R now prefers `initial_validation_time_split`.

    >>> resamples = tv.validation_time_split(tv.data("mtcars"))
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (1, 8)
    """
    kind = "validation_time_split"
    return as_validation(_split_in_order(data, prop, lag, kind), kind)


@resampler
def rolling_origin(
    data: Data | None = None,
    initial: int = 5,
    assess: int = 1,
    cumulative: bool = True,
    skip: int = 0,
    lag: int = 0,
) -> Rset:
    """Learn from the first `initial` rows and assess on the next `assess`, then move forward.

    Each move is `skip + 1` rows. The analysis set grows if `cumulative`, and else keeps its size.
    `lag` also puts that many of the last analysis rows in assessment, to compute lagged predictors.

    >>> resamples = tv.rolling_origin(tv.data("mtcars"), initial=28, assess=2)
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (3, 2)
    """
    frame = rows_to_resample(data)
    initial, assess = check_whole(initial, "initial"), check_whole(assess, "assess")
    skip, lag = check_whole(skip, "skip", 0), check_whole(lag, "lag", 0, initial)
    cumulative = check_flag(cumulative, "cumulative")
    stops = range(initial, frame.height - assess + 1, skip + 1)
    if not stops:
        raise ArgumentError(
            f"`initial` and `assess` need {initial + assess} rows, and there are {frame.height}."
        )
    check_size(len(stops), 0, "skip")
    parts = (
        (range(0 if cumulative else stop - initial, stop), range(stop - lag, stop + assess))
        for stop in stops
    )
    settings = {"initial": initial, "assess": assess, "cumulative": cumulative}
    ids = numbered_ids("Slice", len(stops))
    return new_rset(frame, parts, ids, "rolling_origin", settings | {"skip": skip, "lag": lag})


def _slide(
    frame: pl.DataFrame,
    clock: NDArray[Any],
    now: NDArray[Any],
    edges: tuple[_Edge, _Edge, _Edge],
    kind: str,
    settings: dict[str, Any],
) -> Rset:
    """A slice for each time in `now`. `clock` is each row's time, and `edges` bound the windows."""
    earliest, opens, closes = edges
    if opens is None or (opens <= now).any() or (closes is not None and (closes < opens).any()):
        raise ArgumentError("`assess_start` must be above 0, finite, and at most `assess_stop`.")
    whole = np.ones(now.size, dtype=np.bool_)
    if check_flag(settings["complete"], "complete") and earliest is not None:
        whole &= earliest >= clock[0]
    if closes is not None:
        whole &= closes <= clock[-1]
    skip = check_whole(settings["skip"], "skip", 0, _LARGEST)
    kept = np.flatnonzero(whole)[skip :: check_whole(settings["step"], "step", 1, _LARGEST)]
    if not kept.size:
        raise ArgumentError(
            "The data are too short for even one slice. Lower `lookback`, `assess_stop` or `skip`."
        )
    check_size(kept.size, 0, "step")

    def rows_before(edge: _Edge, side: Any, endless: int) -> list[int]:
        found = (
            np.full(kept.size, endless) if edge is None else clock.searchsorted(edge[kept], side)
        )
        rows: list[int] = found.tolist()
        return rows

    inside = map(range, rows_before(earliest, "left", 0), rows_before(now, "right", 0))
    outside = list(
        map(range, rows_before(opens, "left", 0), rows_before(closes, "right", clock.size))
    )
    if empty := sum(not rows for rows in outside):
        warn(f"{empty} of the {kept.size} slices have no rows to assess.")
    parts = zip(inside, outside, strict=True)
    return new_rset(frame, parts, numbered_ids("Slice", kept.size), kind, settings)


def _whole_steps(now: Ints, settings: dict[str, Any]) -> tuple[_Edge, _Edge, _Edge]:
    def edge(name: str, sign: int) -> _Edge:
        steps = settings[name]
        if isinstance(steps, float) and steps == math.inf:
            return None
        return now + sign * check_whole(steps, name, 0, _LARGEST)

    return edge("lookback", -1), edge("assess_start", 1), edge("assess_stop", 1)


def _window_settings(*values: Any) -> dict[str, Any]:
    names = ("lookback", "assess_start", "assess_stop", "complete", "step", "skip")
    return dict(zip(names, values, strict=True))


@resampler
def sliding_window(
    data: Data | None = None,
    *,
    lookback: float = 0,
    assess_start: int = 1,
    assess_stop: float = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
) -> Rset:
    """For each row, learn from it and the `lookback` rows before, and assess on later rows.

    Those run from `assess_start` to `assess_stop` rows ahead. `lookback=math.inf` uses all the
    past. `complete=False` keeps early slices whose past is cut short. `skip` drops the first
    slices, and then every `step`-th is kept.

    >>> tv.sliding_window(tv.data("drinks"), lookback=239, assess_stop=12, step=36)
    # Sliding window resampling
    splits           id
    <split [240/12]> Slice1
    <split [240/12]> Slice2
    """
    frame = rows_to_resample(data)
    settings = _window_settings(lookback, assess_start, assess_stop, complete, step, skip)
    rows = np.arange(frame.height)
    return _slide(frame, rows, rows, _whole_steps(rows, settings), "sliding_window", settings)


@resampler
def sliding_index(
    data: Data,
    index: str,
    *,
    lookback: Span = 0,
    assess_start: Span = 1,
    assess_stop: Span = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
) -> Rset:
    """Like `sliding_window`, but the windows are spans of the sorted column `index`.

    A number counts days for dates and seconds for times. A span may also be a `timedelta`, or a
    polars duration such as "3mo".

    >>> slices = tv.sliding_index(pl.DataFrame({"day": [1, 2, 3, 4]}), "day", lookback=1)
    >>> slices.splits[0].analysis()["day"].to_list()
    [1, 2]
    """
    frame = rows_to_resample(data)
    column = sorted_index(frame, index)
    edges = (
        shifted(column, lookback, -1, "lookback"),
        shifted(column, assess_start, 1, "assess_start"),
        shifted(column, assess_stop, 1, "assess_stop"),
    )
    settings = _window_settings(lookback, assess_start, assess_stop, complete, step, skip)
    clock = positions(column)
    return _slide(frame, clock, clock, edges, "sliding_index", {"index": index, **settings})


@resampler
def sliding_period(
    data: Data,
    index: str,
    period: str,
    *,
    lookback: float = 0,
    assess_start: int = 1,
    assess_stop: float = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
    every: int = 1,
    origin: date | None = None,
) -> Rset:
    """Like `sliding_window`, but moving by calendar periods of the sorted column `index`.

    `period` is "year", "quarter", "month", "week", "day", "hour", "minute", "second" or
    "millisecond". `every` joins that many into one. They count from `origin`, which by default is
    the start of 1970, so that weeks begin on Thursdays.

    `lookback`, `assess_start`, `assess_stop`, `complete`, `step` and `skip` are as there, counted
    in periods.

    >>> years = tv.sliding_period(tv.data("drinks"), "date", "year", lookback=4)
    >>> years.splits[0].analysis().height, years.splits[0].assessment().height
    (60, 12)
    """
    frame = rows_to_resample(data)
    every = check_whole(every, "every", 1, _LARGEST)
    clock = periods(sorted_index(frame, index), period, every, origin)
    now = clock[np.append(True, np.diff(clock) > 0)]
    settings = _window_settings(lookback, assess_start, assess_stop, complete, step, skip)
    settings |= {"index": index, "period": period, "every": every, "origin": origin}
    return _slide(frame, clock, now, _whole_steps(now, settings), "sliding_period", settings)

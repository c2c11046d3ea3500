"""Splits into training, validation and testing rows, and validation sets for tuning."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.intake import Data
from tidyval.rsample.checks import check_prop, check_some_rows, rows_to_resample
from tidyval.rsample.groups import Groups, group_monte_carlo
from tidyval.rsample.plans import resampler
from tidyval.rsample.random_rows import draw_samples, monte_carlo
from tidyval.rsample.rset import Rset, as_validation, only_split
from tidyval.rsample.split import Split, ThreeWaySplit, as_array, other_rows
from tidyval.rsample.strata import Strata, Stratifier
from tidyval.verbs.decorator import verb

_Parts = tuple[Ints, Ints, Ints]


def _shares(prop: Sequence[float]) -> tuple[float, float]:
    """The training share of all rows, and the validation share of the rest."""
    if not isinstance(prop, list | tuple) or len(prop) != 2:
        raise ArgumentError(
            f"`prop` must be the training and validation shares, such as (0.6, 0.2), not {prop!r}."
        )
    train, validation = map(check_prop, prop)
    if train + validation >= 1:
        raise ArgumentError(
            f"`prop` is {prop!r}, which leaves no testing rows. Keep its sum below 1."
        )
    return train, validation / (1 - train)


def _in_two_stages(train: Ints, rows: int, prop: object, choose: Callable[[Ints], Ints]) -> _Parts:
    """The three parts, given how to choose validation rows among those that training left."""
    rest = other_rows(train, rows)
    check_some_rows(rest.size, prop, rows)
    chosen = choose(rest)
    return train, rest[chosen], rest[other_rows(chosen, rest.size)]


def _three_way(
    frame: pl.DataFrame, parts: _Parts, kind: str, settings: dict[str, Any]
) -> ThreeWaySplit:
    check_some_rows(min(part.size for part in parts), settings["prop"], frame.height)
    train, validation, test = map(as_array, parts)
    return ThreeWaySplit(frame, train, validation, test, kind, settings)


@verb("rsample", columns="strata")
def initial_validation_split(
    data: Data,
    prop: Sequence[float] = (0.6, 0.2),
    strata: Strata = None,
    breaks: int = 4,
    pool: float = 0.1,
) -> ThreeWaySplit:
    """Split the rows at random for `training`, `validation` and `testing`.

    `prop` holds the first two shares. `strata`, `breaks` and `pool` work as in `vfold_cv`; as in R,
    the rows that training leaves are pooled at `pool / (1 - prop[0])`.

    >>> tv.initial_validation_split(tv.data("iris"))
    <Training/Validation/Testing/Total>
    <90/30/30/150>
    """
    frame = rows_to_resample(data)
    first, second = _shares(prop)
    stratifier = Stratifier(frame, strata, breaks, pool)

    def choose(rest: Ints) -> Ints:
        later = stratifier.among(rest, stratifier.pool / (1 - first))
        return draw_samples(later, second, 1, replace=False)[0]

    def draw() -> _Parts:
        (train,) = draw_samples(stratifier, first, 1, replace=False)
        return _in_two_stages(train, frame.height, prop, choose)

    def enough(counts: Ints) -> Any:
        return (counts * first >= 1) & ((counts - np.floor(counts * first)) * second >= 1)

    parts = stratifier.draw(draw, lambda parts: parts, enough)
    settings = {"prop": prop, **stratifier.settings}
    return _three_way(frame, parts, "initial_validation_split", settings)


@verb("rsample", columns=("group", "strata"))
def group_initial_validation_split(
    data: Data,
    group: str,
    prop: Sequence[float] = (0.6, 0.2),
    *,
    strata: Strata = None,
    pool: float = 0.1,
) -> ThreeWaySplit:
    """Like `initial_validation_split`, but each value of `group` stays in one of the three sets."""
    frame = rows_to_resample(data)
    first, second = _shares(prop)
    groups = Groups.of(frame, group, strata, pool)

    def draw() -> _Parts:
        (train,) = groups.samples(first, 1, replace=False)
        return _in_two_stages(
            train, frame.height, prop, lambda rest: groups.among(rest).samples(second, 1, False)[0]
        )

    parts = groups.draw(draw, lambda parts: parts, least=3)
    settings = {"group": group, "prop": prop, **groups.stratifier.settings}
    return _three_way(frame, parts, "group_initial_validation_split", settings)


@verb("rsample")
def initial_validation_time_split(data: Data, prop: Sequence[float] = (0.6, 0.2)) -> ThreeWaySplit:
    """Give the first rows to `training`, the next to `validation` and the last to `testing`.

    >>> split = tv.initial_validation_time_split(pl.DataFrame({"day": range(10)}))
    >>> split.validation()["day"].to_list()
    [6, 7]
    """
    frame = rows_to_resample(data)
    first, second = _shares(prop)
    train = np.arange(math.floor(frame.height * first))
    parts = _in_two_stages(
        train, frame.height, prop, lambda rest: np.arange(math.floor(rest.size * second))
    )
    return _three_way(frame, parts, "initial_validation_time_split", {"prop": prop})


@verb("rsample")
def validation_set(split: ThreeWaySplit) -> Rset:
    """One resample for tuning: learn from the training rows, and assess on the validation rows.

    Its `data` are those rows alone, so nothing that uses it can reach the testing rows.

    >>> split = tv.initial_validation_split(tv.data("iris"), prop=(0.6, 0.2))
    >>> split.validation_set().splits[0]
    <Training/Validation/Total>
    <90/30/120>
    """
    frame = split.data[np.concatenate([np.sort(split.train_id), np.sort(split.val_id)])]
    learned = split.train_id.size
    first, second = split.settings["prop"]
    origin = {"divided_by": split.kind, "inner_prop": first / (first + second)}
    settings = {**split.settings, **origin, "prop": learned / frame.height}
    only = Split(frame, range(learned), range(learned, frame.height), settings=settings)
    return as_validation(only, "validation_set")


@resampler
def validation_split(
    data: Data | None = None,
    prop: float = 3 / 4,
    strata: Strata = None,
    breaks: int = 4,
    pool: float = 0.1,
) -> Rset:
    """One random resample of training data. R now prefers `initial_validation_split`.

    `prop` of the rows are for analysis; `strata`, `breaks` and `pool` work as in `vfold_cv`.

    >>> resamples = tv.validation_split(tv.data("mtcars"))
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (1, 8)
    """
    kind = "validation_split"
    return as_validation(only_split(monte_carlo(data, prop, 1, strata, breaks, pool), kind), kind)


@resampler
def group_validation_split(
    data: Data, group: str, prop: float = 3 / 4, *, strata: Strata = None, pool: float = 0.1
) -> Rset:
    """Like `validation_split`, but each value of `group` stays on one side."""
    kind = "group_validation_split"
    resamples = group_monte_carlo(data, group, prop, 1, strata, pool)
    return as_validation(only_split(resamples, kind), kind)

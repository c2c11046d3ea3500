"""Resamples that draw single rows at random: folds, Monte Carlo splits and bootstraps."""

import math

import numpy as np

from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Ints
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.intake import Data
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.stream import current_stream
from tidyval.rsample.checks import (
    check_no_empty_fold,
    check_prop,
    check_size,
    check_some_rows,
    rows_to_resample,
    warn_if_none_held_out,
)
from tidyval.rsample.plans import resampler
from tidyval.rsample.rset import (
    Rset,
    apparent_split,
    fold_ids,
    new_rset,
    numbered_ids,
    only_split,
    with_apparent,
)
from tidyval.rsample.split import Split, both_sides
from tidyval.rsample.strata import Strata, Stratifier
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selectable, Selection, resolve


@resampler
def vfold_cv(
    data: Data | None = None,
    v: int = 10,
    repeats: int = 1,
    strata: Strata = None,
    breaks: int = 4,
    pool: float = 0.1,
) -> Rset:
    """V-fold cross-validation: deal the rows into `v` folds, and hold out each fold in turn.

    `repeats` deals them afresh that many times. `strata` names a column whose mix every fold
    should keep. A numeric one is cut into `breaks` quantile bins. Classes with less than `pool` of
    the rows are spread over the others, as in R, unless that leaves a fold without a class that has
    rows enough: then the folds are drawn again with `pool=0`. Beyond R, `strata` may list k
    columns, whose combinations are the classes and are pooled below `pool ** k`.

    >>> tv.vfold_cv(tv.data("mtcars"), v=3)
    # 3-fold cross-validation
    splits          id
    <split [21/11]> Fold1
    <split [21/11]> Fold2
    <split [22/10]> Fold3
    """
    frame = rows_to_resample(data)
    v, repeats = check_whole(v, "v", 2), check_whole(repeats, "repeats")
    if v >= frame.height:
        raise ArgumentError(
            f"`v` is {v}, but the data have {frame.height} rows. "
            "Lower `v`, or use loo_cv() to hold out one row at a time."
        )
    check_size(v * repeats, frame.height / v, "repeats")
    stratifier = Stratifier(frame, strata, breaks, pool)
    held_out = stratifier.draw(
        lambda: [fold for _ in range(repeats) for fold in _deal(stratifier, v)],
        sets=lambda folds: folds,
        enough=lambda counts: counts >= v,
    )
    check_no_empty_fold(held_out)
    settings = {"v": v, "repeats": repeats, **stratifier.settings}
    parts = ((None, fold) for fold in held_out)
    ids = fold_ids("Fold", v, repeats)
    return new_rset(frame, parts, ids, "vfold_cv", settings)


def _deal(stratifier: Stratifier, v: int) -> list[Ints]:
    # The smallest integer type keeps a million shuffled labels in the cache.
    labels = np.tile(np.arange(v, dtype=np.min_scalar_type(v)), stratifier.rows // v + 1)
    if stratifier.classes is None:
        return rows_by_code(labels[current_stream().indices(stratifier.rows)], v)
    folds = np.empty(stratifier.rows, dtype=labels.dtype)
    for rows in stratifier.groups():
        folds[rows] = labels[current_stream().indices(rows.size)]
    return rows_by_code(folds, v)


@resampler
def loo_cv(data: Data | None = None) -> Rset:
    """Leave-one-out cross-validation: hold out each row in turn, in R's random order.

    >>> resamples = tv.loo_cv(tv.data("mtcars"))
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (32, 1)
    """
    frame = rows_to_resample(data)
    if frame.height < 2:
        raise DataError("`data` has one row, and leaving one out needs at least two.")
    check_size(frame.height, 1, "data")
    held_out = np.argsort(current_stream().indices(frame.height)).tolist()
    ids = [{"id": f"Resample{i + 1}"} for i in range(frame.height)]
    return new_rset(frame, ((None, range(row, row + 1)) for row in held_out), ids, "loo_cv", {})


def draw_samples(stratifier: Stratifier, prop: float, times: int, replace: bool) -> list[Ints]:
    """`times` samples, each with a share `prop` of every stratum."""
    stream = current_stream()
    if stratifier.classes is None:
        size = math.floor(stratifier.rows * prop)
        return [stream.indices(stratifier.rows, size, replace=replace) for _ in range(times)]
    groups = stratifier.groups()
    sizes = [math.floor(rows.size * prop) for rows in groups]
    samples = np.empty((times, sum(sizes)), dtype=np.int64)
    start = 0
    for rows, size in zip(groups, sizes, strict=True):
        for sample in samples if size else ():
            drawn = stream.indices(rows.size, size, replace=replace)
            sample[start : start + size] = rows.repeat(np.bincount(drawn, minlength=rows.size))
        start += size
    return list(samples)


def monte_carlo(
    data: Data | None, prop: float, times: int, strata: Strata, breaks: int, pool: float
) -> Rset:
    frame = rows_to_resample(data)
    prop, times = check_prop(prop), check_whole(times, "times")
    check_size(times, frame.height * prop, "times")
    stratifier = Stratifier(frame, strata, breaks, pool)
    samples = stratifier.draw(
        lambda: draw_samples(stratifier, prop, times, replace=False),
        sets=lambda samples: both_sides(samples, frame.height),
        enough=lambda counts: counts * prop >= 1,
    )
    check_some_rows(samples[0].size, prop, frame.height)
    settings = {"prop": prop, "times": times, **stratifier.settings}
    parts = ((rows, None) for rows in samples)
    ids = numbered_ids("Resample", times)
    return new_rset(frame, parts, ids, "mc_cv", settings)


@resampler
def mc_cv(
    data: Data | None = None,
    prop: float = 3 / 4,
    times: int = 25,
    strata: Strata = None,
    breaks: int = 4,
    pool: float = 0.1,
) -> Rset:
    """Monte Carlo cross-validation: `times` random splits, each analysing `prop` of the rows.

    `strata`, `breaks` and `pool` work as in `vfold_cv`.

    >>> resamples = tv.mc_cv(tv.data("mtcars"), prop=0.75, times=5)
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (5, 8)
    """
    return monte_carlo(data, prop, times, strata, breaks, pool)


@verb("rsample", columns="strata")
def initial_split(
    data: Data, prop: float = 3 / 4, strata: Strata = None, breaks: int = 4, pool: float = 0.1
) -> Split:
    """Split the rows at random: `prop` of them for `training`, and the rest for `testing`.

    `strata`, `breaks` and `pool` work as in `vfold_cv`.

    >>> tv.initial_split(tv.data("iris"), strata="Species")
    <Training/Testing/Total>
    <111/39/150>
    """
    return only_split(monte_carlo(data, prop, 1, strata, breaks, pool), "initial_split")


@resampler
def bootstraps(
    data: Data | None = None,
    times: int = 25,
    strata: Strata = None,
    breaks: int = 4,
    pool: float = 0.1,
    apparent: bool = False,
) -> Rset:
    """`times` samples of the rows with replacement, each assessed on the rows that it missed.

    `apparent=True` adds a last resample that is the whole data, which `int_t` and `int_bca` need.
    `strata`, `breaks` and `pool` work as in `vfold_cv`.

    >>> tv.set_seed(1)
    >>> resamples = tv.bootstraps(tv.data("mtcars"), times=5)
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (5, 13)
    """
    frame = rows_to_resample(data)
    times, apparent = check_whole(times, "times"), check_flag(apparent, "apparent")
    check_size(times, frame.height, "times")
    stratifier = Stratifier(frame, strata, breaks, pool)
    samples = stratifier.draw(
        lambda: draw_samples(stratifier, 1, times, replace=True),
        sets=lambda samples: samples,
        enough=lambda counts: counts >= 1,
    )
    warn_if_none_held_out(samples, frame.height)
    settings = {"times": times, "apparent": apparent, **stratifier.settings}
    parts = ((rows, None) for rows in samples)
    ids = numbered_ids("Bootstrap", times)
    return with_apparent(new_rset(frame, parts, ids, "bootstraps", settings))


@resampler
def apparent(data: Data | None = None) -> Rset:
    """One resample that learns from and assesses the same rows, so its estimates flatter.

    >>> resamples = tv.apparent(tv.data("mtcars"))
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (1, 32)
    """
    return Rset((apparent_split(rows_to_resample(data)),), "apparent")


@resampler
def permutations(
    data: Data | None = None,
    permute: Selection | None = None,
    times: int = 25,
    apparent: bool = False,
) -> Rset:
    """`times` versions of the data with the `permute` columns shuffled, for a permutation test.

    `analysis` gives each version, and there are no assessment rows. `apparent=True` adds the
    unshuffled data at the end.

    >>> tv.permutations(tv.data("mtcars"), "mpg", times=3).splits[0].analysis().shape
    (32, 11)
    """
    frame = rows_to_resample(data)
    times, apparent = check_whole(times, "times"), check_flag(apparent, "apparent")
    columns = [] if permute is None else resolve(permute, Selectable(frame))
    if len(columns) in (0, frame.width):
        raise ArgumentError("`permute` must select some of the columns, but not all of them.")
    check_size(times, frame.height, "times")
    parts = [(current_stream().indices(frame.height), range(0)) for _ in range(times)]
    settings = {"permute": columns, "times": times, "apparent": apparent}
    ids = numbered_ids("Permutations", times)
    return with_apparent(new_rset(frame, parts, ids, "permutations", settings))

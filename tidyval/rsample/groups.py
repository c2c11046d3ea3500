"""Resamples that keep the rows of each group together."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.arrays import Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import as_labels
from tidyval.core.frames import get_column
from tidyval.core.intake import Data
from tidyval.numerics.grouping import rows_by_code
from tidyval.random.stream import current_stream
from tidyval.rsample.checks import (
    check_no_empty_fold,
    check_prop,
    check_size,
    rows_to_resample,
    warn_if_none_held_out,
)
from tidyval.rsample.plans import resampler
from tidyval.rsample.rset import Rset, fold_ids, new_rset, numbered_ids, only_split, with_apparent
from tidyval.rsample.split import Split, both_sides
from tidyval.rsample.strata import Drawn, Strata, Stratifier, by_appearance
from tidyval.verbs.decorator import verb

# R draws far more groups for a bootstrap than it uses. It cannot go much past this many.
_MOST_DRAWS = 10**7
_LEAST_DEFAULT_FOLDS = 5


@dataclass(frozen=True)
class Groups:
    """Each row's group, numbered in order of appearance, and the first row of each group."""

    codes: Ints
    first: Ints
    stratifier: Stratifier

    @classmethod
    def of(cls, frame: pl.DataFrame, group: str | None, strata: Strata, pool: float) -> "Groups":
        column = get_column(frame, group, "group")
        plain = column.dtype.is_integer() or isinstance(column.dtype, pl.Enum)
        codes, first = by_appearance(column if plain else as_labels(column))
        if first.size < 2:
            raise DataError(f"Column {group!r} holds one group, and resampling needs two or more.")
        stratifier = Stratifier(frame, strata, None, pool)
        classes = stratifier.classes
        if classes is not None and (classes.codes != classes.codes[first][codes]).any():
            raise DataError(f"`strata` must be the same in all the rows of each {group!r}.")
        return cls(codes, first, stratifier)

    def among(self, rows: Ints) -> "Groups":
        later = self.stratifier.among(rows, self.stratifier.pool)
        return Groups(*by_appearance(pl.Series(self.codes[rows])), later)

    def draw(
        self, draw: Callable[[], Drawn], sets: Callable[[Drawn], Iterable[Ints]], least: int
    ) -> Drawn:
        """Draw so that pooling robs no set of a class that has `least` groups or more."""
        return self.stratifier.draw(draw, sets, lambda counts: counts >= least, self.first)

    def by_stratum(self) -> list[Ints]:
        """The groups of each stratum."""
        if self.stratifier.classes is None:
            return [np.arange(self.first.size)]
        strata, count = self.stratifier.assign()
        if (strata != strata[self.first][self.codes]).any():
            # R pools row by row, which puts one group in several strata and so draws it twice.
            warn("Unlike R, tidyval pools each group whole, so these rows differ from R's.")
            note_correction("pooled groups kept whole")
        return rows_by_code(strata[self.first], count)

    def samples(self, prop: float, times: int, replace: bool) -> list[Ints]:
        """The rows of `times` samples of groups, each as near as can be to `prop` of the rows."""
        sizes = np.bincount(self.codes)
        uses = np.zeros((times, sizes.size), dtype=np.int32)
        for groups in self.by_stratum():
            draws = _draws(sizes[groups], replace)
            for used in uses:
                drawn = current_stream().indices(groups.size, draws, replace=replace)
                kept = _nearest_run(drawn, sizes[groups], prop)
                used[groups] = np.bincount(kept, minlength=groups.size)
        # R numbers the samples at random, taking them in the order of their first rows.
        order = np.empty(times, dtype=np.int64)
        order[current_stream().indices(times)] = np.argsort((uses > 0).argmax(1), kind="stable")
        rows = np.arange(self.codes.size)
        return [rows.repeat(uses[i][self.codes]) for i in order]

    def folds(self, strata: list[Ints], v: int, balance: str) -> list[Ints]:
        """The rows of `v` folds, with even numbers of groups or of rows."""
        if balance == "observations":
            fold = self._even_rows(strata, v)
        elif self.stratifier.classes is None:
            fold = current_stream().indices(self.first.size) % v
        else:
            fold = self._even_groups(strata, v)
        return rows_by_code(fold[self.codes], v)

    def _even_groups(self, strata: list[Ints], v: int) -> Ints:
        # The strata queue in random order for the folds 1, 2, ..., v, 1, 2, ...
        stream = current_stream()
        queue = np.argsort([groups[0] for groups in strata])[stream.indices(len(strata))]
        counts = np.array([groups.size for groups in strata])
        starts = np.empty_like(counts)
        starts[queue] = counts[queue].cumsum() - counts[queue]
        fold = np.empty_like(self.first)
        for groups, start in zip(strata, starts, strict=True):
            fold[groups] = (start + stream.indices(groups.size)) % v
        return fold

    def _even_rows(self, strata: list[Ints], v: int) -> Ints:
        from tidyval.rsample.kernels import fill_evenly

        stream, sizes = current_stream(), np.bincount(self.codes)
        fold = np.empty_like(self.first)
        for groups in strata:
            shuffled = groups[stream.indices(groups.size)]
            fold[shuffled] = fill_evenly(sizes[shuffled], v)
        met, filled = by_appearance(pl.Series(fold))
        return stream.indices(filled.size)[met]


def _draws(sizes: Ints, replace: bool) -> int:
    """How many groups to draw for one sample."""
    if not replace:
        return sizes.size
    as_in_r = math.ceil(sizes.size * float(sizes.sum()) / int(sizes.min()))
    if as_in_r <= _MOST_DRAWS:
        return as_in_r
    warn("R draws millions of groups here that it never uses. These bootstraps differ from R's.")
    note_correction("unused draws of groups skipped")
    return int(sizes.sum() // sizes.min()) + 1


def _nearest_run(drawn: Ints, sizes: Ints, prop: float) -> Ints:
    """The leading groups, one at least, whose share of the rows is nearest to `prop`."""
    total = sizes.sum()
    shares = sizes[drawn[: total // sizes.min() + 1]].cumsum() / total
    last = min(int(np.searchsorted(shares, prop, side="right")), shares.size - 1)
    short_is_nearer = last > 0 and abs(shares[last - 1] - prop) < abs(shares[last] - prop)
    return drawn[: last if short_is_nearer else last + 1]


@resampler
def group_vfold_cv(
    data: Data | None = None,
    group: str | None = None,
    v: int | None = None,
    repeats: int = 1,
    balance: str = "groups",
    *,
    strata: Strata = None,
    pool: float = 0.1,
) -> Rset:
    """Cross-validation in which all the rows with one value of `group` fall in the same fold.

    With no `v`, each group is a fold. `balance` evens out the folds' numbers of "groups" or of
    "observations". `strata` names a column of classes that is constant within each group.

    >>> len(tv.group_vfold_cv(tv.data("penguins"), group="island"))
    3
    """
    frame = rows_to_resample(data)
    repeats = check_whole(repeats, "repeats")
    check_choice(balance, "balance", ("groups", "observations"))
    groups = Groups.of(frame, group, strata, pool)
    count = groups.first.size
    asked = None if v is None else check_whole(v, "v", 2)
    if asked is not None and asked > count:
        raise ArgumentError(f"`v` is {asked}, but {group!r} has {count} groups. Lower `v`.")
    if repeats > 1 and asked in (None, count):
        raise ArgumentError("With a fold for each group, `repeats` adds nothing. Set a lower `v`.")
    check_size((asked or count) * repeats, frame.height / (asked or count), "repeats")

    def deal() -> list[Ints]:
        by_stratum = groups.by_stratum()
        folds = asked or (count if strata is None else _default_folds(by_stratum))
        return groups.folds(by_stratum, folds, balance)

    held_out = groups.draw(
        lambda: [fold for _ in range(repeats) for fold in deal()], lambda f: f, asked or count
    )
    check_no_empty_fold(held_out)
    v = len(held_out) // repeats
    settings = {"group": group, "v": v, "repeats": repeats, "balance": balance}
    parts = ((None, fold) for fold in held_out)
    ids = fold_ids("Resample", v, repeats)
    return new_rset(frame, parts, ids, "group_vfold_cv", settings | groups.stratifier.settings)


def _default_folds(strata: list[Ints]) -> int:
    fewest = min(groups.size for groups in strata)
    if fewest < _LEAST_DEFAULT_FOLDS:
        raise ArgumentError(f"The smallest stratum has only {fewest} groups. Choose `v` yourself.")
    warn(f"The smallest stratum has {fewest} groups, so `v` is {fewest}. Set `v` to change that.")
    return fewest


def group_monte_carlo(
    data: Data, group: str, prop: float, times: int, strata: Strata, pool: float
) -> Rset:
    frame = rows_to_resample(data)
    prop, times = check_prop(prop), check_whole(times, "times")
    check_size(times, frame.height, "times")
    groups = Groups.of(frame, group, strata, pool)
    samples = groups.draw(
        lambda: groups.samples(prop, times, replace=False),
        lambda samples: both_sides(samples, frame.height),
        least=2,
    )
    if any(rows.size == frame.height for rows in samples):
        raise ArgumentError(
            f"With so few groups, `prop` of {prop} takes them all and leaves none to assess. "
            "Lower it, or use group_vfold_cv()."
        )
    settings = {"group": group, "prop": prop, "times": times, **groups.stratifier.settings}
    parts = ((rows, None) for rows in samples)
    return new_rset(frame, parts, numbered_ids("Resample", times), "group_mc_cv", settings)


@resampler
def group_mc_cv(
    data: Data,
    group: str,
    prop: float = 3 / 4,
    times: int = 25,
    *,
    strata: Strata = None,
    pool: float = 0.1,
) -> Rset:
    """`times` random splits of the values of `group`, each analysing about `prop` of the rows.

    >>> tv.set_seed(1)
    >>> resamples = tv.group_mc_cv(tv.data("mtcars"), "carb", times=5)
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (5, 11)
    """
    return group_monte_carlo(data, group, prop, times, strata, pool)


@verb("rsample", columns=("group", "strata"))
def group_initial_split(
    data: Data, group: str, prop: float = 3 / 4, *, strata: Strata = None, pool: float = 0.1
) -> Split:
    """Like `initial_split`, but each value of `group` is wholly in training or in testing.

    `prop`, `strata` and `pool` are as there.

    >>> split = tv.group_initial_split(tv.data("iris"), "Species", prop=2 / 3)
    >>> split.testing()["Species"].n_unique()
    1
    """
    return only_split(group_monte_carlo(data, group, prop, 1, strata, pool), "group_initial_split")


@resampler
def group_bootstraps(
    data: Data,
    group: str,
    times: int = 25,
    apparent: bool = False,
    *,
    strata: Strata = None,
    pool: float = 0.1,
) -> Rset:
    """Bootstraps that draw whole groups, until they have about as many rows as the data.

    >>> tv.set_seed(1)
    >>> resamples = tv.group_bootstraps(tv.data("mtcars"), "carb", times=2)
    >>> len(resamples.splits), resamples.splits[0].assessment().height
    (2, 11)
    """
    frame = rows_to_resample(data)
    times, apparent = check_whole(times, "times"), check_flag(apparent, "apparent")
    check_size(times, frame.height, "times")
    groups = Groups.of(frame, group, strata, pool)
    samples = groups.draw(lambda: groups.samples(1, times, replace=True), lambda s: s, least=1)
    warn_if_none_held_out(samples, frame.height)
    settings = {"group": group, "times": times, "apparent": apparent, **groups.stratifier.settings}
    parts = ((rows, None) for rows in samples)
    ids = numbered_ids("Bootstrap", times)
    return with_apparent(new_rset(frame, parts, ids, "group_bootstraps", settings))

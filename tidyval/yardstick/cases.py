"""Observed and predicted values as arrays: what every metric computes on."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import warn
from tidyval.yardstick.counts import Counts, count_classes
from tidyval.yardstick.ranking import Ranking, rank

EventLevel: TypeAlias = Literal["first", "second"] | None
"""None is the first level of a factor, and True of booleans."""

BOUND_BY_NAME = "probability columns bound by name"

# Temporary arrays of this many rows stay in the processor's cache, and BLAS starts no threads.
BLOCK = 8192


def event_code(event_level: object, usual: int) -> int:
    """The event's level. `usual` is the outcome's own, for when none is asked for."""
    if event_level is None:
        return usual
    return int(check_choice(event_level, "event_level", ("first", "second")) == "second")


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows to score. The first axis of each array is the candidate, and the second the row.

    `truth` and `weights` have one candidate, which all share, or one each, as bootstrap replicates
    do. Classes are codes into `levels`. Class probabilities have a third axis, of levels; with two
    levels they may instead be those of the level `scored_level` alone (by default, the event).
    `groups` holds the columns that groupwise metrics compare across.
    """

    truth: NDArray[Any]
    estimate: NDArray[Any]
    weights: Floats | None = None
    levels: tuple[str, ...] = ()
    event: int = 0
    scored_level: int | None = None
    groups: Mapping[str, pl.Series] = field(default_factory=dict)
    ordered: bool = False

    @property
    def candidates(self) -> int:
        return len(self.estimate)

    @property
    def rows(self) -> int:
        return int(self.truth.shape[1])

    def take(self, rows: Ints, candidates: Ints | None = None) -> "Cases":
        """Some rows, of all candidates or of some."""

        def part(values: NDArray[Any]) -> NDArray[Any]:
            shared = candidates is None or len(values) == 1
            return (values if shared else values[candidates]).take(rows, axis=1)

        return replace(
            self,
            truth=part(self.truth),
            estimate=part(self.estimate),
            weights=None if self.weights is None else part(self.weights),
            groups={name: column[rows] for name, column in self.groups.items()},
        )

    @cached_property
    def missing(self) -> Bools | None:
        """For each candidate and row, whether a value is missing; None if none is."""
        arrays = [self.truth, self.estimate, *([] if self.weights is None else [self.weights])]
        masks = [_is_missing(values) for values in arrays if _has_missing(values)]
        if not masks:
            return None
        missing = np.zeros((self.candidates, self.rows), dtype=bool)
        for mask in masks:
            missing |= mask
        return missing

    @cached_property
    def complete_parts(self) -> list[tuple[Ints, "Cases"]]:
        """Each set of candidates that lack the same rows, with the rows that they have."""
        assert self.missing is not None
        alike: dict[bytes, list[int]] = {}
        for candidate, mask in enumerate(self.missing):
            alike.setdefault(mask.tobytes(), []).append(candidate)
        return [
            (members, self.take(np.flatnonzero(~self.missing[members[0]]), members))
            for members in map(np.array, alike.values())
        ]

    @cached_property
    def total(self) -> Floats:
        """The number of rows, or the sum of their weights."""
        return np.array([float(self.rows)]) if self.weights is None else self.weights.sum(axis=1)

    def blocks(self) -> Iterator[tuple[NDArray[Any], NDArray[Any], Floats | None]]:
        """The truth, estimate and weights of a few thousand rows at a time."""
        for start in range(0, self.rows, BLOCK):
            rows = slice(start, start + BLOCK)
            weights = None if self.weights is None else self.weights[:, rows]
            yield self.truth[:, rows], self.estimate[:, rows], weights

    def sum(self, loss: Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]) -> Floats:
        """The weighted sum over rows of `loss(truth, estimate)`, for each candidate."""
        total = np.zeros(self.candidates)
        for truth, estimate, weights in self.blocks():
            values = loss(truth, estimate)
            if weights is not None:
                # A row of no weight counts for nothing, even if its loss is infinite.
                values = np.where(weights == 0, 0, values * weights)
            total += np.add.reduce(values, 1)
        return total

    def mean(self, loss: Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]) -> Floats:
        """The weighted mean over rows of `loss(truth, estimate)`, for each candidate."""
        return self.sum(loss) / self.total

    @cached_property
    def counts(self) -> Counts:
        """The margins and the diagonal of the confusion matrix of predicted classes."""
        return count_classes(self.truth, self.estimate, self.weights, self.levels)

    @property
    def single_level(self) -> int:
        """The level whose probability a two-dimensional estimate holds."""
        return self.event if self.scored_level is None else self.scored_level

    def warn_if_not_of_event(self) -> None:
        """Say so if the one column of probabilities is named for the level that is no event."""
        if self.single_level != self.event:
            note_correction(BOUND_BY_NAME)
            scored, event = self.levels[self.single_level], self.levels[self.event]
            warn(
                f"By its name, the column is read as the probability of {scored!r}, which is not "
                f"the event, {event!r}. R would read it as the event's."
            )

    def is_complement(self, level: int) -> bool:
        """Whether the level's probability is one minus the estimate."""
        return self.estimate.ndim == 2 and level != self.single_level

    def probability(self, level: int) -> Floats:
        """The predicted probability of one level."""
        if self.estimate.ndim == 3:
            return self.estimate[:, :, level]
        return 1 - self.estimate if self.is_complement(level) else self.estimate

    def ranking(self, level: int) -> Ranking:
        """The rows from the most to the least likely to be of one level."""
        if level not in self._rankings:
            # 1 - p would round tiny probabilities into ties.
            scores = -self.estimate if self.is_complement(level) else self.probability(level)
            self._rankings[level] = rank(scores, self.truth == level, self.weights)
        return self._rankings[level]

    @cached_property
    def _rankings(self) -> dict[int, Ranking]:
        return {}


def _has_missing(values: NDArray[Any]) -> bool:
    lowest = np.minimum.reduce(values, None, initial=0)
    return bool(lowest != lowest if values.dtype.kind == "f" else lowest < 0)


def _is_missing(values: NDArray[Any]) -> Bools:
    missing: Bools = np.isnan(values) if values.dtype.kind == "f" else values < 0
    return missing if missing.ndim == 2 else np.asarray(missing.any(axis=2))

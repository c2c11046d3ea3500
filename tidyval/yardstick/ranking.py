"""Rows in order of their scores: the one sort behind every curve and every area under one."""

from dataclasses import dataclass

import numpy as np

from tidyval.core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Ranking:
    """Scores from high to low, as (candidates, rows), with running totals of weight.

    `found` counts the events that score at least as high as a row, and `tested` all such rows.
    Tied rows thus repeat one point of a curve, and add nothing to the area under it.
    """

    scores: Floats
    found: Floats
    tested: Floats
    has_ties: bool

    @property
    def events(self) -> Floats:
        return self.found[:, -1]

    @property
    def total(self) -> Floats:
        return self.tested[:, -1]

    def precision(self) -> Floats:
        """The share of events at each threshold; 1 until a row with some weight is reached."""
        precision = np.ones(self.found.shape)
        return np.divide(self.found, self.tested, out=precision, where=self.tested > 0)

    def roc_area(self) -> Floats:
        """The chance that an event outscores a non-event, with ties counting half."""
        others = self.tested - self.found
        pairs = self.events * others[:, -1]
        return area(others, self.found) / np.where(pairs > 0, pairs, np.nan)


def area(x: Floats, y: Floats, start: float = 0) -> Floats:
    """The area under the line from (0, start) through the points of each candidate."""
    rest = np.einsum("ij,ij->i", x[:, 1:] - x[:, :-1], y[:, 1:] + y[:, :-1])
    total: Floats = (x[:, 0] * (y[:, 0] + start) + rest) / 2
    return total


def rank(scores: Floats, is_event: Bools, weights: Floats | None) -> Ranking:
    """Sort each candidate's scores, none of which may be missing."""
    if weights is None and scores.min() >= 0:
        # Such doubles sort as their bits do. Dropping the sign makes room for the class, and
        # sorting values is several times faster than finding their order.
        keys = scores.view(np.uint64) << 1
        keys |= is_event
        keys.sort(axis=1)
        keys = keys[:, ::-1]
        scores, is_event = (keys >> 1).view(np.float64), (keys & 1).astype(bool)
    else:
        order = scores.argsort(axis=1)[:, ::-1]
        scores = np.take_along_axis(scores, order, axis=1)
        is_event = np.take_along_axis(is_event, order, axis=1)
        weights = None if weights is None else np.take_along_axis(weights, order, axis=1)
    if weights is None:
        found = is_event.cumsum(axis=1).astype(np.float64)
        tested = np.arange(1.0, scores.shape[1] + 1)[None]
    else:
        found, tested = (weights * is_event).cumsum(axis=1), weights.cumsum(axis=1)
    tied = np.zeros(scores.shape, dtype=bool)
    np.equal(scores[:, :-1], scores[:, 1:], out=tied[:, :-1])
    if has_ties := bool(tied.any()):
        found, tested = _at_end_of_tie(found, tied), _at_end_of_tie(tested, tied)
    return Ranking(scores, found, tested, has_ties)


def _at_end_of_tie(running: Floats, tied: Bools) -> Floats:
    ends = np.where(tied, np.inf, running)
    np.minimum.accumulate(ends[:, ::-1], axis=1, out=ends[:, ::-1])
    return ends

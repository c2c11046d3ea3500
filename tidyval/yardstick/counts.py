"""How often each class is predicted, present and found, and averages over classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import listing, warn

Averaging: TypeAlias = Literal["binary", "macro", "macro_weighted", "micro"]


@dataclass(frozen=True, eq=False)
class Counts:
    """Each class against the rest, as (candidates, levels) arrays of weighted counts.

    Unlike a confusion matrix, these grow only linearly with the number of levels.
    """

    hits: Floats
    predicted: Floats
    actual: Floats
    total: Floats
    levels: tuple[str, ...]

    def only(self, level: int) -> "Counts":
        one = slice(level, level + 1)
        hits, predicted, actual = self.hits[:, one], self.predicted[:, one], self.actual[:, one]
        return Counts(hits, predicted, actual, self.total, self.levels[one])

    def pooled(self) -> "Counts":
        """The counts of all classes added up, for micro averages."""
        hits = self.hits.sum(axis=1, keepdims=True)
        return Counts(hits, self.total, self.total, self.total * len(self.levels), ("any",))

    def sensitivity(self) -> Floats:
        return self._rate(self.hits, self.actual, "Sensitivity (recall)", "no row is truly")

    def specificity(self) -> Floats:
        others = self.total - self.actual
        rejected = others - (self.predicted - self.hits)
        return self._rate(rejected, others, "Specificity", "every row is truly")

    def precision(self) -> Floats:
        return self._rate(self.hits, self.predicted, "Precision", "no row is predicted to be")

    def inverse_precision(self) -> Floats:
        passed = self.total - self.predicted
        right = passed - (self.actual - self.hits)
        return self._rate(right, passed, "Markedness", "every row is predicted to be")

    def _rate(self, part: Floats, whole: Floats, name: str, reason: str) -> Floats:
        if whole.all():
            return part / whole
        levels = [self.levels[level] for level in np.flatnonzero((whole == 0).any(axis=0))]
        warn(f"{name} is undefined for a class, because {reason} {listing(levels)}.")
        return part / np.where(whole == 0, np.nan, whole)


def tally(codes: Ints, weights: Floats | None, size: int) -> Floats:
    """For each candidate, the weighted number of rows with each code below `size`."""
    if weights is not None:
        codes, weights = np.broadcast_arrays(codes, weights)
        weights = weights.ravel()
    candidates = len(codes)
    if candidates > 1:
        codes = codes + np.arange(0, candidates * size, size)[:, None]
    counts = np.bincount(codes.ravel(), weights, candidates * size)
    return counts.reshape(candidates, size).astype(np.float64, copy=False)


def count_classes(
    truth: Ints, estimate: Ints, weights: Floats | None, levels: tuple[str, ...]
) -> Counts:
    size = len(levels)
    wrong_or_right = estimate * 2
    wrong_or_right += truth == estimate
    counts = tally(wrong_or_right, weights, 2 * size)
    hits = counts[:, 1::2]
    actual = tally(truth, weights, size)
    return Counts(hits, hits + counts[:, ::2], actual, actual.sum(axis=1, keepdims=True), levels)


def average(
    values: Floats, estimator: str, sizes: Callable[[], Floats], skip_undefined: bool = False
) -> Floats:
    """Average over classes: equally, or by their `sizes` for "macro_weighted"."""
    weights = sizes() if estimator == "macro_weighted" else np.ones(values.shape)
    if skip_undefined:
        weights = np.where(np.isnan(values), 0, weights)
    mean: Floats = np.where(weights == 0, 0, values * weights).sum(axis=1) / weights.sum(axis=1)
    return mean

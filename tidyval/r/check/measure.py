"""The distance between our value and R's, and the differences that are ties."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats
from tidyval.core.factors import codes, levels_of
from tidyval.core.frames import to_floats, to_matrix
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check.report import Mismatch
from tidyval.r.compare import Pair, numbers, pairs

WORST_ROWS = 5
# Columns of `tidy` in which each row may belong to another component.
_SIGNED_BY_ROW = ("value", "estimate", "statistic")
_FALSE_ALARMS = 0.001
_MOST_INDEPENDENT_VALUES = 10


class Measure(NamedTuple):
    """`problems` are differences of shape or type, and `ties` what was set aside as a tie."""

    max_diff: float
    problems: list[str]
    ties: list[str]
    worst: list[Mismatch]

    @property
    def is_equal(self) -> bool:
        return self.max_diff <= TOLERANCES["equal"] and not self.ties


def measure(
    ours: Any,
    theirs: Any,
    tolerance: float = TOLERANCES["equal"],
    up_to_sign: bool = False,
    chances: pl.DataFrame | None = None,
) -> Measure:
    largest, problems, ties, worst = 0.0, [], [], []
    for pair in pairs(ours, theirs):
        if isinstance(pair, str):
            problems.append(pair)
            continue
        distances = pair.distances()
        if pair.ours.dtype.is_integer() and pair.theirs.dtype.is_integer():
            distances[distances > 0] = np.inf
        if up_to_sign and (distances > tolerance).any():
            distances, flipped = _without_sign(pair, distances, tolerance)
            ties += [f"{pair.name} has the other sign"] * flipped
        if pair.name == ".pred_class" and chances is not None and distances.any():
            tied = _tied_classes(pair, chances, tolerance) & (distances > 0)
            distances[tied] = 0
            ties += [f"two classes are equally probable in {tied.sum()} rows"] * bool(tied.any())
        largest = max(largest, float(distances.max(initial=0)))
        wrong = np.flatnonzero(distances > tolerance)
        for at in wrong[np.argsort(-distances[wrong], kind="stable")[:WORST_ROWS]].tolist():
            where = pair.path.removeprefix("value") if not pair.name else pair.name
            worst.append((distances[at], Mismatch(where, at, pair.ours[at], pair.theirs[at])))
    worst.sort(key=lambda entry: -entry[0])
    rows = [mismatch for _, mismatch in worst[:WORST_ROWS]]
    return Measure(np.inf if problems else largest, problems, ties, rows)


def _without_sign(pair: Pair, distances: Floats, tolerance: float) -> tuple[Floats, bool]:
    if not pair.is_numeric or pair.name.startswith(".") or not pair.ours.dtype.is_float():
        return distances, False
    flipped = pair._replace(ours=-pair.ours).distances()
    if pair.name in _SIGNED_BY_ROW:
        flipped = np.minimum(flipped, distances)
    return (flipped, True) if flipped.max() <= tolerance else (distances, False)


def _tied_classes(pair: Pair, chances: pl.DataFrame, tolerance: float) -> Bools:
    """The rows in which we find our class and R's as probable, to within the tolerance."""
    rows = len(pair.ours)
    levels = levels_of(pair.ours.dtype) if isinstance(pair.ours.dtype, pl.Enum) else ()
    names = [f".pred_{level}" for level in levels]
    if not names or chances.height != rows or not set(names) <= set(chances.columns):
        return np.zeros(rows, np.bool_)
    matrix = to_matrix([chances.get_column(name) for name in names], rows)
    mine, other = codes(pair.ours), codes(pair.theirs)
    gap = np.abs(matrix[np.arange(rows), mine] - matrix[np.arange(rows), other])
    return np.asarray((gap <= 2 * tolerance) & (mine >= 0) & (other >= 0))


def _aligned(ours: Any, runs: Sequence[Any]) -> list[tuple[Pair, ...]] | None:
    """For each vector of ours, its pair with each run; None if some shape differs."""
    paired = [list(pairs(ours, run)) for run in runs]
    vectors = [[pair for pair in run if isinstance(pair, Pair)] for run in paired]
    if any(len(found) < len(run) for found, run in zip(vectors, paired, strict=True)):
        return None
    return list(zip(*vectors, strict=True))


def within_spread(ours: Any, runs: Sequence[Any], tolerance: float) -> bool:
    """Whether ours lies among R's runs with several seeds as one more such run would."""
    aligned = _aligned(ours, runs)
    return aligned is not None and all(_is_typical(column, tolerance) for column in aligned)


def _is_typical(column: tuple[Pair, ...], tolerance: float) -> bool:
    from scipy.special import fdtri

    first, count = column[0], len(column)
    if (first.distances() <= tolerance).all():
        return True
    if all(pair.is_numeric for pair in column):
        mine, theirs = numbers(first.ours), np.array([numbers(pair.theirs) for pair in column])
        known = np.isfinite(theirs).all(axis=0)
        if not np.isfinite(mine[known]).all() or np.isfinite(mine[np.isnan(theirs).all(0)]).any():
            return False
        off = ((mine[known] - theirs[:, known].mean(axis=0)) ** 2).sum()
        spread = theirs[:, known].var(axis=0, ddof=1).sum()
    elif first.name == ".pred_class":
        # The same sums of squares, for classes as indicators; one disagreement is always allowed.
        def apart(a: pl.Series, b: pl.Series) -> float:
            return 2 * float(to_floats(a.ne_missing(b)).sum())

        between = sum(apart(a.theirs, b.theirs) for a in column for b in column) / 2
        off = sum(apart(p.ours, p.theirs) for p in column) / count - between / count**2
        spread = max(between / (count * (count - 1)), 1)
    else:
        return False
    # Values in one column move together, so only a few of them count as independent.
    values = min(len(first.ours), _MOST_INDEPENDENT_VALUES)
    limit = fdtri(values, values * (count - 1), 1 - _FALSE_ALARMS) * (1 + 1 / count)
    return bool(off <= limit * spread)


def unsettled_in_r(ours: Any, theirs: Any, again: Any, tolerance: float) -> bool:
    """Whether R differs from its own second answer in every row in which it differs from ours."""
    aligned = _aligned(theirs, [ours, again])
    if not aligned or len({len(with_ours.ours) for with_ours, _ in aligned}) > 1:
        return False
    ours_differ, r_differs = (
        np.any([column[side].distances() > tolerance for column in aligned], axis=0)
        for side in (0, 1)
    )
    return bool((r_differs | ~ours_differ).all())

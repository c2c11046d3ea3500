"""The distance between our value and R's, and the differences that are ties."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Bools, Floats
from tidyval.core.factors import codes, levels_of
from tidyval.core.frames import is_missing, to_floats, to_matrix
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.check.report import Mismatch
from tidyval.r.compare import Pair, numbers, pairs

WORST_ROWS = 5
OTHER_SIGN = "has the other sign"
# Columns of `tidy` in which each row may belong to another component.
_SIGNED_BY_ROW = ("value", "estimate", "statistic")
_FALSE_ALARMS = 0.001
_SOLVER_TOLERANCE = TOLERANCES["glmnet"]
_FEWEST_FOR_SPREAD = 10
_SIDES = ("ours", "theirs")


@dataclass
class Measure:
    """`problems` are differences of shape or type, and `ties` what was set aside as a tie.

    `count` values were compared, in vectors of up to `rows`. `wrong` of them, in these `columns`,
    are past the tolerance. `set_aside` counts the cells that a correction names.
    """

    max_diff: float = 0.0
    problems: list[str] = field(default_factory=list)
    ties: list[str] = field(default_factory=list)
    worst: list[Mismatch] = field(default_factory=list)
    flipped: bool = False
    count: int = 0
    rows: int = 0
    wrong: int = 0
    columns: set[str] = field(default_factory=set)
    set_aside: int = 0

    @property
    def is_equal(self) -> bool:
        return self.max_diff <= TOLERANCES["equal"] and not self.ties


def measure(
    ours: Any,
    theirs: Any,
    tolerance: float = TOLERANCES["equal"],
    up_to_sign: bool = False,
    chances: pl.DataFrame | None = None,
    cells: Collection[str] = (),
) -> Measure:
    found, worst = Measure(), []
    for pair in pairs(ours, theirs):
        if isinstance(pair, str):
            found.problems.append(pair)
            found.max_diff = np.inf
            continue
        distances = _distances(pair, tolerance)
        if cells:
            named = _named_cells(pair, cells) & (distances > 0)
            distances[named] = 0
            found.set_aside += int(named.sum())
        if up_to_sign and (distances > tolerance).any():
            distances, flipped = _without_sign(pair, distances, tolerance)
            found.ties += [f"{pair.name} {OTHER_SIGN}"] * flipped
            found.flipped |= flipped
        if pair.name == ".pred_class" and chances is not None and distances.any():
            tied = _tied_classes(pair, chances, tolerance) & (distances > 0)
            distances[tied] = 0
            if tied.any():
                found.ties.append(f"two classes are equally probable in {tied.sum()} rows")
        wrong = np.flatnonzero(distances > tolerance)
        found.max_diff = max(found.max_diff, float(distances.max(initial=0)))
        found.count, found.rows = found.count + len(distances), max(found.rows, len(distances))
        found.wrong += len(wrong)
        found.columns.update([pair.name] if len(wrong) else [])
        for at in wrong[np.argsort(-distances[wrong], kind="stable")[:WORST_ROWS]].tolist():
            where = pair.path.removeprefix("value") if not pair.name else pair.name
            worst.append((distances[at], Mismatch(where, at, pair.ours[at], pair.theirs[at])))
    worst.sort(key=lambda entry: -entry[0])
    found.worst = [mismatch for _, mismatch in worst[:WORST_ROWS]]
    return found


def _distances(pair: Pair, tolerance: float) -> Floats:
    distances = pair.distances()
    if pair.ours.dtype.is_integer() and pair.theirs.dtype.is_integer():
        distances[distances > 0] = np.inf
    elif pair.name == ".pred" and pair.is_numeric and tolerance >= _SOLVER_TOLERANCE:
        # A solver's error goes with the outcome's spread, which a large mean must not hide.
        theirs = numbers(pair.theirs)
        known = theirs[np.isfinite(theirs)]
        if len(known) >= _FEWEST_FOR_SPREAD and (spread := np.ptp(known)) > 0:
            spread = max(spread, tolerance * np.abs(known).max())
            distances = np.fmax(distances, np.abs(numbers(pair.ours) - theirs) / spread)
    return distances


def _named_cells(pair: Pair, cells: Collection[str]) -> Bools:
    sides = {"missing here": pair.ours, "missing in R": pair.theirs}
    named: Bools = np.any([is_missing(sides[name]) for name in cells], axis=0)
    return named


def is_turned(ours: Any, theirs: Any, tolerance: float) -> bool:
    """Whether the columns that differ are R's, rotated into each other, and no more."""
    found = list(pairs(ours, theirs))
    apart = [p for p in found if isinstance(p, Pair) and (p.distances() > tolerance).any()]
    if any(isinstance(p, str) for p in found) or not all(p.ours.dtype.is_float() for p in apart):
        return False
    if any(p.name.startswith(".") for p in apart) or len({len(p.ours) for p in apart}) != 1:
        return False
    mine, other = (np.transpose([numbers(getattr(p, side)) for p in apart]) for side in _SIDES)
    known = np.isfinite(other).all(axis=1)
    if known.sum() <= len(apart) or (np.isfinite(mine).all(axis=1) != known).any():
        return False
    left, _, right = np.linalg.svd(other[known].T @ mine[known])
    gap = np.abs(other[known] @ left @ right - mine[known]).max()
    return bool(gap <= tolerance * np.abs(other[known]).max())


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
    """An F test of our squared distance from R's mean against the variance of R's runs."""
    from scipy.special import fdtri

    first, count = column[0], len(column)
    if (first.distances() <= tolerance).all():
        return True
    sides = [first.ours, *(pair.theirs for pair in column)]
    if all(pair.is_numeric for pair in column):
        values, least_variance = np.array([numbers(side) for side in sides]), 0.0
    elif first.name == ".pred_class":
        labels = pl.concat(sides).unique().drop_nulls()
        values = np.array([np.concatenate([to_floats(s == one) for one in labels]) for s in sides])
        # R's runs may all agree on a row that is nearly a toss-up.
        least_variance = 1.0
    else:
        return False
    known = np.isfinite(values[1:]).all(axis=0)
    if np.isfinite(values[0, np.isnan(values[1:]).all(axis=0)]).any():
        return False
    centred = values[:, known] - values[1:, known].mean(axis=0)
    products = centred[1:] @ centred[1:].T
    # Values that move together count as fewer: Satterthwaite's degrees of freedom.
    freedom = np.trace(products) ** 2 / (products**2).sum() if products.any() else 1
    limit = fdtri(freedom, freedom * (count - 1), 1 - _FALSE_ALARMS) * (1 + 1 / count)
    variance = max(np.trace(products) / (count - 1), least_variance)
    return bool((centred[0] ** 2).sum() <= limit * variance)

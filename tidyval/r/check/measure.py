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
OTHER_SIGN = "has the other sign"
# Columns of `tidy` in which each row may belong to another component.
_SIGNED_BY_ROW = ("value", "estimate", "statistic")
_FALSE_ALARMS = 0.001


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
            ties += [f"{pair.name} {OTHER_SIGN}"] * flipped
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


def unsettled_in_r(ours: Any, theirs: Any, runs: Sequence[Any], tolerance: float) -> bool:
    """Whether we differ from R in the rows, and by about the amounts, that R's other runs do.

    A few runs cannot flip every tie of a deep tree, so one such row in ten may be left over.
    """
    aligned = _aligned(theirs, [ours, *runs])
    if not aligned or len({len(column[0].ours) for column in aligned}) > 1:
        return False
    distances = np.array([[pair.distances() for pair in column] for column in aligned]).max(axis=0)
    mine, own = distances[0], distances[1:].max(axis=0)
    left_over = (mine > tolerance) & (own <= tolerance)
    return bool(left_over.sum() <= (mine > tolerance).sum() // 10 and mine.max() <= 2 * own.max())

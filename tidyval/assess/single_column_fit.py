"""How much of an outcome each single column accounts for, whatever the shape of the relation.

With the rows sorted by a column that gives the outcome away, neighbours have alike outcomes. Their
differences are compared with those of random pairs, so an identifier earns nothing by memorising.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import DataError
from tidyval.core.factors import is_nominal
from tidyval.core.frames import is_missing
from tidyval.core.series import unnamed
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.outcome import to_outcome
from tidyval.random.stream import Stream

# With fewer neighbours expected to differ, a column could sort the outcome by luck.
_LEAST_EVIDENCE = 8


def is_comparable(column: pl.Series) -> bool:
    return column.dtype not in (pl.Object, pl.Null)


def value_codes(column: pl.Series) -> Ints:
    """Each value's place among the distinct values, from zero. Nulls share the last."""
    ranks = unnamed(column).rank("dense").cast(pl.Int64)
    return (ranks.fill_null(ranks.drop_nulls().n_unique() + 1) - 1).to_numpy()


def outcome_shares(outcome: pl.Series, columns: Sequence[pl.Series]) -> dict[str, float]:
    """About 0 for a column that is unrelated to the outcome, and 1 for one that determines it."""
    truth = to_outcome(outcome)
    known = np.flatnonzero(~truth.missing)
    if not known.size:
        raise DataError(f"Every value of the outcome {outcome.name!r} is missing.")
    # Rows that tie on a column must not be left in the data's order, which may follow the outcome.
    rows = known[Stream.seeded(1).indices(len(known))]
    _, which, sizes = np.unique(truth.values[rows], return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return {}
    count, is_class = len(rows), isinstance(truth, ClassOutcome)
    ranks = (sizes.cumsum() - sizes / 2)[which]
    unlike = 1 - float(np.sum(sizes * (sizes - 1))) / (count * (count - 1))
    chance = unlike if is_class else 2 * float(ranks.var(ddof=1))

    def steps(values: Floats) -> Floats:
        change = np.diff(values)
        return (change != 0).astype(np.float64) if is_class else change**2

    least = float(steps(np.sort(ranks)).mean())
    shares = {}
    for column in filter(is_comparable, columns):
        keys = _sort_keys(column)[rows]
        order = np.argsort(keys)
        losses, tied = steps(ranks[order]), np.diff(keys[order]) == 0
        # Where most rows share their value with another, only those are neighbours.
        by_value = tied.mean() >= 0.5 or is_nominal(column.dtype)
        losses, best = (losses[tied], 0.0) if by_value else (losses, least)
        if len(losses) * unlike * (1 - best / chance) >= _LEAST_EVIDENCE:
            shares[column.name] = min(float(chance - losses.mean()) / (chance - best), 1.0)
    return shares


def _sort_keys(column: pl.Series) -> Floats:
    """Finite numbers in the order of the values, with the missing ones together."""
    if not column.dtype.is_float():
        return value_codes(column).astype(np.float64)
    values = np.clip(column.cast(pl.Float64).to_numpy(), -1e300, 1e300)
    return np.where(is_missing(column), 2e300, values)

"""Fisher's exact test of a table of counts, given its margins."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import DataError

AS_LIKELY = 1 + 1e-7
"""An outcome counts as no more likely than the one observed, up to this factor."""
_TO_COSTS = np.array([[1.0], [0.0]])
_MOST_STEPS, _CELLS_IN_A_STEP = 500_000, 40


def _columns(room: tuple[int, ...], total: int) -> Iterator[tuple[int, ...]]:
    """Each way to share the total among rows that have this much room."""
    if len(room) == 1:
        yield (total,)
        return
    for first in range(max(total - sum(room[1:]), 0), min(room[0], total) + 1):
        for rest in _columns(room[1:], total - first):
            yield (first, *rest)


def _ways(room: tuple[int, ...], total: int) -> float:
    """How many `_columns` there are."""
    ways = (np.arange(total + 1) == 0).astype(np.float64)
    for most in room:
        ways = ways.cumsum()
        ways[most + 1 :] -= ways[: max(total - most, 0)].copy()
    return float(ways[-1])


def _merged(parts: list[Floats]) -> Floats:
    costs, counts = np.hstack(parts)
    _, first, places = np.unique(costs.round(9), return_index=True, return_inverse=True)
    return np.array([costs[first], np.bincount(places, counts)])


def _cost(counts: tuple[int, ...]) -> float:
    return sum(math.lgamma(count + 1) for count in counts)


def chance_of_as_rare(table: Ints) -> float:
    """The chance of all the tables that are no more likely than this one.

    Columns are filled in turn. Partial tables that leave the rows the same room are merged, as in
    Mehta and Patel's (1983) network: each such room has its distinct costs, and their counts.
    """
    table = table if table.shape[0] <= table.shape[1] else table.T
    rows, columns = (tuple(sorted(table.sum(axis=axis).tolist())) for axis in (1, 0))
    reached: dict[tuple[int, ...], list[Floats]] = {rows: [np.array([[0.0], [1.0]])]}
    steps = 0.0
    for total in columns[:-1]:
        merged = {room: _merged(parts) for room, parts in reached.items()}
        for room, known in merged.items():
            steps += _ways(room, total) * (1 + known.shape[1] // _CELLS_IN_A_STEP)
            if steps > _MOST_STEPS:
                raise DataError("The table is too large for an exact test. Use chisq_test().")
        following = defaultdict(list)
        for room, known in merged.items():
            for column in _columns(room, total):
                left = tuple(sorted(map(int.__sub__, room, column)))
                following[left].append(known + _cost(column) * _TO_COSTS)
        reached = following
    margins = _cost(rows) + _cost(columns) - _cost((sum(rows),))
    least, chance = _cost(tuple(table.ravel().tolist())) - math.log(AS_LIKELY), 0.0
    for room, parts in reached.items():
        costs, counts = np.hstack(parts) + _cost(room) * _TO_COSTS
        chance += (counts * np.exp(margins - costs))[costs >= least].sum()
    return min(float(chance), 1)

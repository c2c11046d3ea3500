"""A grown forest, and what it says of rows. This module does not load numba."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.threads import run_parts
from tidyval.numerics.cart.layout import LEAF, SPLIT, Records, Rows, Sides

Counts = NDArray[Any]
"""How often each tree (the first axis) drew each training row."""

# About how many rows, summed over trees, are worth handing to a thread.
_PREDICTION_BATCH = 200_000


class Forest(NamedTuple):
    """Trees laid end to end, each in the layout of `cart.layout.Tree`.

    Tree i has the nodes from `starts[i]` and the levels from `level_starts[i]`, and counts its own
    from 0. A leaf's `values` are its mean outcome, its class shares, or 1 for the class it names.
    `majority` is `fallback`, but with the larger child where a node saw no missing value.
    """

    splits: Records
    fallback: Sides
    majority: Sides
    values: Floats
    levels: Ints
    starts: Ints
    level_starts: Ints
    nominal: Bools

    @classmethod
    def joined(cls, parts: Sequence["Forest"]) -> "Forest":
        def offsets(each: list[Ints]) -> Ints:
            return np.concatenate([[0], *map(np.diff, each)]).cumsum()

        # As bytes, records are copied in one piece.
        splits = np.concatenate([part.splits.view(np.uint8) for part in parts])
        return cls(
            splits.view(SPLIT),
            np.concatenate([part.fallback for part in parts]),
            np.concatenate([part.majority for part in parts]),
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.levels for part in parts]),
            offsets([part.starts for part in parts]),
            offsets([part.level_starts for part in parts]),
            parts[0].nominal,
        )

    @property
    def trees(self) -> int:
        return len(self.starts) - 1

    def columns_used(self, tree: int) -> Bools:
        columns = self.splits["column"][self.starts[tree] : self.starts[tree + 1]]
        return np.bincount(columns - LEAF, minlength=len(self.nominal) + 1)[1:] > 0

    def mean(self, values: Floats, threads: int, in_bag: Counts | None = None) -> Floats:
        """The trees' mean `values` for each row of a (rows, columns) matrix.

        With `in_bag`, only the trees that did not draw a row count, and it is NaN if all did.
        """
        from tidyval.numerics.cart.tally import by_column
        from tidyval.numerics.forests.walking import mean_values

        def average(batch: slice) -> Floats:
            unseen = np.empty((0, 0), np.bool_) if in_bag is None else in_bag[:, batch] == 0
            return mean_values(self, by_column(values[batch]), unseen)

        size = max(-(-len(values) // threads), _PREDICTION_BATCH // self.trees, 1)
        return np.concatenate(run_parts(average, slices(len(values), size), threads))

    def leaves(self, values: Floats) -> Rows:
        """The node, counted within its tree, at which each tree (the first axis) puts each row."""
        from tidyval.numerics.cart.tally import by_column
        from tidyval.numerics.forests.walking import all_leaves

        return all_leaves(self, by_column(values))


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]

"""Pruned trees on bootstrap samples, drawn from R's stream as ipred and baguette draw them."""

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.frozen import frozen
from tidyval.numerics.cart.layout import RankedColumns, Rules, TreeOutcome, blank_memory
from tidyval.numerics.cart.pruned import PrunedTree
from tidyval.numerics.cart.tally import by_column
from tidyval.random.stream import current_stream

# Past this many levels, trying every subset in every tree would take minutes.
_EXHAUSTIVE_LEVELS = 16


@frozen
class Bag:
    trees: tuple[PrunedTree, ...]

    @classmethod
    def fitted(
        cls, data: RankedColumns, target: TreeOutcome, rules: Rules, times: int, size: int
    ) -> "Bag":
        """Each of `times` trees draws `size` rows."""
        rows, rules = len(target.y), rules._replace(exhaustive_levels=_EXHAUSTIVE_LEVELS)
        trees: list[PrunedTree] = []
        while len(trees) < times:
            drawn = current_stream().indices(rows, size, replace=True)
            counts = np.bincount(drawn, minlength=rows).astype(np.float64)
            # A sample of rows that all have zero weight has nothing to learn from.
            if counts @ target.weights > 0:
                memory = blank_memory(data, drawn)
                trees.append(PrunedTree.fitted(data, target, rules, counts, memory))
        return cls(tuple(trees))

    def mean(self, values: Floats, scale: Floats | None = None) -> Floats:
        """The trees' mean outcome, as one column, or their mean class shares.

        `scale` multiplies the weight of each class in a leaf.
        """
        x, total = by_column(values), np.zeros((len(values), self.trees[0].values.shape[1]))
        for tree in self.trees:
            leaves = tree.values[tree.leaf_of(x)]
            if scale is not None:
                leaves *= scale / (leaves @ scale)[:, None]
            total += leaves
        return total / len(self.trees)

    def votes(self, values: Floats) -> Floats:
        """The share of the trees that predict each class."""
        x, total = by_column(values), np.zeros((len(values), self.trees[0].target.classes))
        for tree in self.trees:
            total[np.arange(len(values)), tree.grown.sums.argmax(axis=1)[tree.leaf_of(x)]] += 1
        return total / len(self.trees)

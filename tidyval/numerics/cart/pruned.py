"""One tree with rpart's behaviour: pruning, surrogates, the cp table and importance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.frozen import frozen
from tidyval.core.row_data import required
from tidyval.core.threads import available_threads, run_parts
from tidyval.numerics.cart.grower import grow
from tidyval.numerics.cart.held_out import fold_losses
from tidyval.numerics.cart.layout import (
    HIGH,
    SPLIT,
    SURROGATE,
    UNDECIDED,
    Memory,
    RankedColumns,
    Rows,
    Rules,
    Sides,
    Surrogates,
    Tree,
    TreeOutcome,
    blank_memory,
)
from tidyval.numerics.cart.pruning import complexities, leaves_under, owners
from tidyval.numerics.cart.routing import descend_plainly
from tidyval.numerics.cart.surrogates import find_surrogates, resume

_FEWEST_FOR_THREADS = 3_000


@frozen
class PrunedTree:
    """A grown tree, and the level at which it is pruned.

    `complexity` is each node's, as a share of the root's risk; a node splits if that is above
    `cp`. `credited` is how many surrogates of a split count towards importance, where that is
    more than are used.
    """

    row_data: ClassVar = (
        *("data.x", "data.ranks", "data.distinct", "target.y", "target.weights"),
        *("counts", "grown.rows"),
    )
    row_summaries: ClassVar = ("surrogates",)

    data: RankedColumns
    target: TreeOutcome
    counts: Floats
    rules: Rules
    grown: Tree
    complexity: Floats
    cp: float
    credited: int = 0

    @classmethod
    def fitted(
        cls,
        data: RankedColumns,
        target: TreeOutcome,
        rules: Rules,
        counts: Floats | None = None,
        memory: Memory | None = None,
        credited: int = 0,
    ) -> "PrunedTree":
        """Ties are settled by the order of the sample in `memory`, or else by that of the rows."""
        counts = np.ones(len(target.y)) if counts is None else counts
        if memory is None:
            memory = blank_memory(data, np.arange(len(counts)).repeat(counts.astype(int)))
        grown = grow(data, target, counts, rules, memory)
        return cls(
            data, target, counts, rules, grown, _complexity(grown, rules), rules.cp, credited
        )

    def refitted(self, cp: float, max_depth: int) -> "PrunedTree":
        """The tree that these settings give, grown anew only if this one does not contain it."""
        rules = self.rules._replace(cp=cp, max_depth=max_depth)
        if cp < self.rules.cp or max_depth > self.rules.max_depth:
            return self.fitted(self.data, self.target, rules, required(self.counts))
        return self._cut_back(rules, _complexity(self.grown, rules), cp)

    def pruned(self, cp: float) -> "PrunedTree":
        """R's `prune`: cut back along this tree's own cp table."""
        return self._cut_back(self.rules, self.complexity, max(cp, self.cp))

    def _cut_back(self, rules: Rules, complexity: Floats, cp: float) -> "PrunedTree":
        tree = replace(self, rules=rules, complexity=complexity, cp=cp)
        if "surrogates" in vars(self):
            vars(tree)["surrogates"] = self.surrogates
        return tree

    @cached_property
    def surrogates(self) -> Surrogates:
        """Those of every grown node."""
        return self._surrogates_from(np.ones(len(self.complexity), np.bool_))

    def _surrogates_from(self, wanted: Bools) -> Surrogates:
        if "surrogates" in vars(self):
            return self.surrogates
        limit = min(max(self.rules.surrogates, self.credited), len(self.data.x))
        splits, starts, levels = find_surrogates(
            self.data, self.target, self.counts, self.grown, wanted, limit
        )
        return Surrogates(splits.copy(), starts, levels.copy())

    @cached_property
    def owner(self) -> Rows:
        """For each grown node, itself or the leaf that has taken its place."""
        return owners(self.grown.nodes, self.complexity, self.cp)

    def leaves_under(self, x: Floats, settings: Sequence[tuple[float, int]]) -> Ints:
        """A row of `leaf_of` for each cp and depth, whose `refitted` trees this one contains."""
        grown, own = self.grown, (self.cp, self.rules.max_depth)
        return leaves_under(
            grown.splits, grown.nodes, self.complexity, own, np.array(settings), self.reached(x)
        )

    @property
    def kept_splits(self) -> Rows:
        return np.flatnonzero(self.complexity > self.cp).astype(np.uint32)

    @cached_property
    def values(self) -> Floats:
        """Each grown node's mean outcome, as one column, or its class shares."""
        means: Floats = self.grown.sums / self.grown.nodes["weight"][:, None]
        return means

    def reached(self, x: Floats) -> Rows:
        """The grown node at which each row of a (columns, rows) matrix ends."""
        # A pickle forgets that records are aligned, which makes them another type to numba.
        splits, levels, nominal = (
            self.grown.splits.view(SPLIT),
            self.grown.levels,
            self.data.nominal,
        )
        reached, short = descend_plainly(splits, levels, nominal, x)
        if short:
            found = self._surrogates_from(np.bincount(reached, minlength=len(splits)) > 0)
            found = found._replace(splits=found.splits.view(SURROGATE))
            fallback = self._larger_child()
            resume(splits, fallback, levels, nominal, found, self.rules.surrogates, x, reached)
        return reached

    def leaf_of(self, x: Floats) -> Rows:
        """Like `reached`, in the pruned tree."""
        return self.owner[self.reached(x)]

    def _larger_child(self) -> Sides:
        """In prediction the majority is counted in rows, though in growth it is weighed."""
        child, count = self.grown.splits["child"], self.grown.nodes["count"]
        lead = count[child + HIGH] - count[child]
        decided = (lead != 0) & self.rules.majority
        return np.where(decided, lead > 0, UNDECIDED).astype(np.int8)

    def importance(self) -> Floats:
        """Each column's gains, plus its share of those of the splits that it is a surrogate for."""
        kept, found, columns = self.kept_splits, self.surrogates, len(self.data.nominal)
        gains = np.where(self.complexity > self.cp, self.grown.nodes["gain"], 0)
        shares = gains.repeat(np.diff(found.starts)) * found.splits["agreement"]
        own = np.bincount(self.grown.splits["column"][kept], gains[kept], columns)
        return np.asarray(own + np.bincount(found.splits["column"], shares, columns), np.float64)

    def path(self) -> tuple[Floats, Ints, Floats]:
        """Each cp at which the tree changes, descending, with its splits and relative risk."""
        kept, risk = self.kept_splits, self.grown.nodes["risk"]
        if not len(kept):
            cp = self.cp if self.cp > self.rules.cp else self.complexity[0]
            return np.array([cp]), np.zeros(1, np.int64), np.ones(1)
        child = self.grown.splits["child"][kept]
        steps = np.array(sorted({*(-self.complexity[kept]).tolist()}))
        step = steps.searchsorted(-self.complexity[kept]) + 1
        saved = np.bincount(step, risk[kept] - risk[child] - risk[child + HIGH])
        errors = np.maximum(1 - saved.cumsum() / risk[0], 0)
        return np.append(-steps, self.cp), np.bincount(step).cumsum(), errors

    def cross_validated(self, folds: Ints) -> tuple[Floats, Floats]:
        """The held-out relative risk at each step of `path`, and its standard error."""
        cps = self.path()[0]
        products = cps[:-1] * cps[1:]
        typical = np.append(10 * cps[0], np.sqrt(abs(products)))
        if (products < 0).any():
            # The step down to a negative `cp` has no typical value, and R repeats the one before.
            typical[-1] = typical[-2]
        weights, root_risk = self.target.weights * self.counts, self.grown.nodes["risk"][0]
        data = self.data._replace(closed=np.zeros_like(self.data.closed))
        threads = available_threads() if data.x.size >= _FEWEST_FOR_THREADS else 1
        total_weight, tasks = weights.sum(), []
        for fold in np.bincount(folds).nonzero()[0].tolist():
            is_held = folds == fold
            # The price of a split is the full tree's, scaled to the weight of the fold's rows.
            kept_weight = np.add.reduce(weights[~is_held])
            tasks.append((is_held.nonzero()[0], float(root_risk * kept_weight / total_weight)))

        def share(some: slice) -> list[Floats]:
            fixed = data, self.target, self.counts, self.rules, blank_memory(self.data)
            return [
                fold_losses(*fixed, held, risk, typical) if risk else np.zeros((2, len(cps)))
                for held, risk in tasks[some]
            ]

        size = -(-len(tasks) // threads)
        parts = [slice(start, start + size) for start in range(0, len(tasks), size)]
        shares = run_parts(share, parts, threads)
        sums = np.sum([each for part in shares for each in part], axis=0)
        spread = np.sqrt(np.maximum(sums[1] - sums[0] ** 2 / total_weight, 0))
        return sums[0] / root_risk, spread / root_risk


def _complexity(tree: Tree, rules: Rules) -> Floats:
    return complexities(tree.splits, tree.nodes, rules.cp, rules.max_depth)

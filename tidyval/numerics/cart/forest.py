"""Random forests: unpruned trees on samples of the rows, each from a seed of its own."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.core.frozen import frozen
from tidyval.core.threads import run_parts
from tidyval.numerics.cart.grower import grow
from tidyval.numerics.cart.layout import (
    LEAF,
    RankedColumns,
    Records,
    Rules,
    Sides,
    State,
    TreeOutcome,
    scratch_for,
)
from tidyval.numerics.cart.routing import descend
from tidyval.numerics.cart.tally import by_column, uniform

# About how many rows, summed over trees, are worth handing to a thread.
_GROWTH_BATCH, _PREDICTION_BATCH = 20_000, 200_000


class Sampling(NamedTuple):
    """How each tree's rows are drawn. `chances` is empty when all rows are alike."""

    size: int
    replace: bool
    chances: Floats

    def counts(self, rows: int, random: State) -> Floats:
        if self.replace:
            return _bootstrap(rows, self.size, self.chances.cumsum(), random)
        # The rows whose exponential clocks, run at their own rates, ring first.
        keys = np.log1p(-_uniforms(rows, random))
        if len(self.chances):
            keys = np.divide(keys, self.chances, np.full(rows, -np.inf), where=self.chances > 0)
        counts = np.zeros(rows)
        counts[np.argpartition(keys, rows - self.size)[rows - self.size :]] = 1
        return counts


class Member(NamedTuple):
    """What a forest keeps of a tree. `gains` are summed by column."""

    splits: Records
    fallback: Sides
    levels: Ints
    values: Floats
    gains: Floats


@frozen
class Forest:
    """It keeps its training rows, and redraws a tree's sample when out-of-bag results need it."""

    x: Floats
    nominal: Bools
    target: TreeOutcome
    sampling: Sampling
    seeds: State
    members: tuple[Member, ...]

    @classmethod
    def fitted(
        cls,
        data: RankedColumns,
        target: TreeOutcome,
        rules: Rules,
        sampling: Sampling,
        *,
        trees: int,
        seed: int,
        votes: bool,
        threads: int,
        attempts: int = 1,
    ) -> "Forest":
        """With `votes`, a leaf gives all of its say to its commonest class.

        A tree that draws no column to split its root on is grown up to `attempts` times.
        """
        seeds, rows = np.random.SeedSequence(seed).generate_state(trees, np.uint64), len(target.y)

        def plant(batch: slice) -> list[Member]:
            work, members = scratch_for(data, target), []
            for own_seed in seeds[batch]:
                work.random[0] = own_seed
                counts = sampling.counts(rows, work.random)
                for _ in range(attempts):
                    tree = grow(data, target, counts, rules, work)
                    if len(tree.splits) > 1:
                        break
                gains = np.zeros(len(data.x))
                values = _leaf_values(tree.splits, tree.nodes, tree.sums, votes, gains, work.random)
                splits = tree.splits.view(np.uint8).copy().view(tree.splits.dtype)
                members.append(Member(splits, tree.fallback.copy(), tree.levels, values, gains))
            return members

        batches = _slices(trees, max(_GROWTH_BATCH // rows, 1))
        members = tuple(chain.from_iterable(run_parts(plant, batches, threads)))
        return cls(data.x, data.nominal, target, sampling, seeds.astype(np.uint64), members)

    def mean(self, values: Floats, threads: int) -> Floats:
        """The trees' mean outcome, as one column, or their mean class shares."""

        def average(batch: slice) -> Floats:
            x = by_column(values[batch])
            total = np.zeros((x.shape[1], max(self.target.classes, 1)))
            for member in self.members:
                _add(*member[:4], self.nominal, x, total)
            return total / len(self.members)

        size = max(-(-len(values) // threads), _PREDICTION_BATCH // len(self.members), 1)
        return np.concatenate(run_parts(average, _slices(len(values), size), threads))

    def in_bag(self) -> Iterator[Floats]:
        """For each tree, how often it drew each row."""
        for seed in self.seeds:
            yield self.sampling.counts(len(self.target.y), np.array([seed]))

    def out_of_bag(self) -> Floats:
        """Like `mean`, for each training row from the trees that did not see it, or NaN."""
        total = np.zeros((len(self.target.y), max(self.target.classes, 1)))
        trees = np.zeros((len(total), 1))
        for member, counts in zip(self.members, self.in_bag(), strict=True):
            unseen = np.flatnonzero(counts == 0)
            total[unseen] += self._values(member, self.x.take(unseen, axis=1))
            trees[unseen] += 1
        return total / np.where(trees > 0, trees, np.nan)

    def errors(self, values: Floats, rows: Ints) -> Floats:
        """Squared errors on training rows: of the outcome, or of the true class's share."""
        y = self.target.y[rows]
        if self.target.classes:
            return (1 - values[np.arange(len(y)), y.astype(np.int64)]) ** 2
        return (values[:, 0] - y) ** 2

    def impurity_importance(self) -> Floats:
        mean: Floats = np.mean([member.gains for member in self.members], axis=0)
        return mean

    def permutation_importance(self, scaled: bool) -> Floats:
        """The mean rise in a tree's out-of-bag error when a column is shuffled.

        `scaled` divides it by its standard error over the trees.
        """
        rises = np.zeros((len(self.members), len(self.x)))
        for tree, (member, counts) in enumerate(zip(self.members, self.in_bag(), strict=True)):
            unseen = np.flatnonzero(counts == 0)
            if not len(unseen):
                continue
            x, random = self.x.take(unseen, axis=1), np.random.default_rng(self.seeds[tree])
            error = self.errors(self._values(member, x), unseen).mean()
            for column in np.flatnonzero(member.gains):
                original = x[column].copy()
                random.shuffle(x[column])
                rises[tree, column] = self.errors(self._values(member, x), unseen).mean() - error
                x[column] = original
        spread = rises.std(axis=0) / np.sqrt(len(rises))
        mean: Floats = rises.mean(axis=0)
        return mean / np.where(spread > 0, spread, 1) if scaled else mean

    def _values(self, member: Member, x: Floats) -> Floats:
        return member.values.take(descend(*member[:3], self.nominal, x), axis=0)


def _slices(length: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


@kernel
def _uniforms(size: int, random: State) -> Floats:
    drawn = np.empty(size)
    for i in range(size):
        drawn[i] = uniform(random)
    return drawn


@kernel
def _bootstrap(rows: int, size: int, cumulative: Floats, random: State) -> Floats:
    counts = np.zeros(rows)
    for _ in range(size):
        if len(cumulative):
            point, row, span = uniform(random) * cumulative[-1], 0, rows
            while span > 1:
                half = span >> 1
                row += half if cumulative[row + half - 1] <= point else 0
                span -= half
        else:
            row = int(uniform(random) * rows)
        counts[row] += 1
    return counts


@kernel
def _leaf_values(
    splits: Records, nodes: Records, sums: Floats, votes: bool, gains: Floats, random: State
) -> Floats:
    values = np.zeros(sums.shape)
    for at in range(len(splits)):
        if splits[at]["column"] != LEAF:
            gains[splits[at]["column"]] += nodes[at]["gain"]
        elif votes:
            winner, tied = 0, 1
            for slot in range(1, sums.shape[1]):
                if sums[at, slot] >= sums[at, winner]:
                    tied = tied + 1 if sums[at, slot] == sums[at, winner] else 1
                    winner = slot if uniform(random) * tied < 1 else winner
            values[at, winner] = 1.0
        else:
            for slot in range(sums.shape[1]):
                values[at, slot] = sums[at, slot] / nodes[at]["weight"]
    return values


@kernel
def _add(
    splits: Records,
    fallback: Sides,
    levels: Ints,
    values: Floats,
    nominal: Bools,
    x: Floats,
    total: Floats,
) -> None:
    reached = descend(splits, fallback, levels, nominal, x)
    for slot in range(total.shape[1]):
        for row in range(len(total)):
            total[row, slot] += values[reached[row], slot]

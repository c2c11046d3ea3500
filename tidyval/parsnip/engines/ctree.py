"""Conditional inference trees (Hothorn, Hornik and Zeileis 2006), as partykit grows them."""

import math
from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import DataError
from tidyval.core.frozen import frozen
from tidyval.outcomes.predictions import Predictions
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.engine import Arguments, Encoding, Engine, EngineFit, Task
from tidyval.parsnip.engines.classes import most_probable

_MOST_LEVELS = 16
_LEAST_SHARE = 0.01
_TRIES = 2


class Node(NamedTuple):
    """`mean` has the outcome's mean or each class's share. A leaf has no `column`.

    Rows go left if they are at most `cut`, or if `sides` is true for their level. The left child
    is the next node, and the right one is at `right`.
    """

    depth: int
    size: int
    mean: Floats
    error: float
    column: int = -1
    cut: float = math.nan
    sides: Bools | None = None
    right: int = -1

    def goes_left(self, values: Floats) -> Bools:
        return values <= self.cut if self.sides is None else self.sides[values.astype(np.int64)]


@frozen
class ConditionalTree(EngineFit):
    nodes: tuple[Node, ...]
    names: tuple[str, ...]
    factors: dict[int, tuple[str, ...]]
    levels: tuple[str, ...]

    def leaves(self, x: Predictors) -> Ints:
        """The place in `nodes` of each row's leaf."""
        places = np.zeros(x.height, np.int64)
        for at, node in enumerate(self.nodes):
            if node.column >= 0:
                rows = np.flatnonzero(places == at)
                is_left = node.goes_left(x.values[rows, node.column])
                places[rows] = np.where(is_left, at + 1, node.right)
        return places

    def predict(self, x: Predictors, submodels: Sequence[Arguments]) -> Predictions:
        means = np.array([node.mean for node in self.nodes])[self.leaves(x)]
        return most_probable(means) if self.levels else Predictions(numeric=means.T)

    def unused(self, submodels: Sequence[Arguments]) -> list[int]:
        return sorted(set(range(len(self.names))) - {node.column for node in self.nodes})

    def _questions(self, node: Node) -> Iterator[str]:
        name, levels = self.names[node.column], self.factors.get(node.column, ())
        for is_left in (True, False):
            if levels:
                chosen = np.array(levels)[
                    node.goes_left(np.arange(len(levels), dtype=np.float64)) == is_left
                ]
                yield f"{name} in {', '.join(chosen)}"
            else:
                yield f"{name} {'<=' if is_left else '>'} {node.cut:g}"

    def __repr__(self) -> str:
        labels, lines = {0: "root"}, ["Conditional inference tree", ""]
        for at, node in enumerate(self.nodes):
            line = f"{'|   ' * node.depth}[{at + 1}] {labels[at]}"
            if node.column >= 0:
                labels[at + 1], labels[node.right] = self._questions(node)
            elif self.levels:
                best = self.levels[node.mean.argmax()]
                line += f": {best} (n = {node.size}, err = {100 * (1 - node.mean.max()):.1f}%)"
            else:
                line += f": {node.mean[0]:.3f} (n = {node.size}, err = {node.error:.1f})"
            lines.append(line)
        return "\n".join(lines)


def _whitened(columns: Floats) -> Floats:
    """Centred, uncorrelated columns of length one that span the same space."""
    if not np.ptp(columns, axis=0).any():
        return columns[:, :0]
    left, sizes, _ = np.linalg.svd(columns - columns.mean(axis=0), full_matrices=False)
    return np.asarray(left[:, sizes > 1e-7 * sizes[0]])


def _log_chance(statistic: float, df: int, tests: int) -> float:
    """The logarithm of the chance that no one of so many tests is as extreme."""
    from scipy.special import chdtrc

    with np.errstate(divide="ignore"):
        return float(tests * np.log1p(-chdtrc(df, statistic)))


class _Grower(NamedTuple):
    x: Predictors
    y: Floats
    arguments: Arguments

    def _is_nominal(self, at: int) -> bool:
        return at in self.x.levels and at not in self.x.ordered

    def _candidates(self, rows: Ints, outcome: Floats) -> list[int]:
        """The columns that are associated with the outcome, the most clearly so first."""
        tests = {}
        for at, values in enumerate(self.x.values[rows].T):
            parts = (
                values[:, None] == np.unique(values) if self._is_nominal(at) else values[:, None]
            )
            if (basis := _whitened(parts.astype(np.float64))).shape[1]:
                statistic = (len(rows) - 1) * float(((basis.T @ outcome) ** 2).sum())
                tests[at] = statistic, basis.shape[1] * outcome.shape[1]
        count = len(tests) if self.arguments["testtype"] == "Bonferroni" else 1
        chances = {at: _log_chance(*test, count) for at, test in tests.items()}
        clear = [at for at in tests if math.exp(chances[at]) > self.arguments["mincriterion"]]
        return sorted(clear, key=lambda at: (-chances[at], -tests[at][0]))

    def _split(self, rows: Ints, at: int, outcome: Floats) -> tuple[float, Bools | None] | None:
        values, places = np.unique(self.x.values[rows, at], return_inverse=True)
        sums = np.column_stack([np.bincount(places, each) for each in (None, *outcome.T)])
        if self._is_nominal(at):
            if len(values) > _MOST_LEVELS:
                raise DataError(
                    f"{self.x.names[at]!r} has over {_MOST_LEVELS} levels. Pool them with "
                    "step_other()."
                )
            # The first level is always on the left.
            subsets = (2 * np.arange(2 ** (len(values) - 1) - 1) + 1)[:, None]
            choices = subsets >> np.arange(len(values)) & 1
            left = choices @ sums
        else:
            left = sums.cumsum(axis=0)[:-1]
        sizes, squares = left[:, 0], left[:, 1:] ** 2
        least = max(self.arguments["minbucket"], math.ceil(_LEAST_SHARE * len(rows)))
        merits = (
            squares.max(axis=1) if self.arguments["splitstat"] == "maximum" else squares.sum(axis=1)
        )
        merits = np.where(np.minimum(sizes, len(rows) - sizes) >= least, merits, -1)
        merits /= sizes * (len(rows) - sizes)
        if merits.max() <= 0:
            return None
        best = int((merits >= merits.max() * (1 - 1e-12)).argmax())
        if not self._is_nominal(at):
            return float(values[best]), None
        sides = np.full(len(self.x.levels[at]), 2 * sizes[best] >= len(rows))
        sides[values.astype(np.int64)] = choices[best]
        return math.nan, sides

    def _node(self, rows: Ints, depth: int) -> Node:
        y = self.y[rows]
        centred = y - y.mean(axis=0)
        node = Node(depth, len(rows), y.mean(axis=0), float((centred**2).sum()))
        outcome = _whitened(y)
        is_full = depth >= (self.arguments["tree_depth"] or math.inf)
        if is_full or len(rows) < self.arguments["min_n"] or not outcome.size:
            return node
        lengths = np.linalg.norm(centred, axis=0)
        each = centred[:, lengths > 0] / lengths[lengths > 0]
        for at in self._candidates(rows, outcome)[:_TRIES]:
            by = each if self.arguments["splitstat"] == "maximum" else outcome
            if (split := self._split(rows, at, by)) is not None:
                return node._replace(column=at, cut=split[0], sides=split[1])
        return node

    def grown(self) -> tuple[Node, ...]:
        nodes: list[Node] = []
        pending = [(np.arange(len(self.y)), 0, -1)]
        while pending:
            rows, depth, parent = pending.pop()
            if parent >= 0:
                nodes[parent] = nodes[parent]._replace(right=len(nodes))
            nodes.append(node := self._node(rows, depth))
            if node.column >= 0:
                is_left = node.goes_left(self.x.values[rows, node.column])
                pending += [
                    (rows[~is_left], depth + 1, len(nodes) - 1),
                    (rows[is_left], depth + 1, -1),
                ]
        return tuple(nodes)


class Ctree(Engine):
    model = "decision_tree"
    name = "partykit"
    function = "partykit::ctree"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType({"tree_depth": ("maxdepth", 0), "min_n": ("minsplit", 20)})
    engine_arguments = MappingProxyType(
        {"mincriterion": 0.95, "minbucket": 7, "testtype": "Bonferroni", "splitstat": "quadratic"}
    )
    encoding = Encoding("none")

    def fit(self, task: Task, arguments: Arguments) -> ConditionalTree:
        for name in ("tree_depth", "min_n", "minbucket"):
            check_whole(arguments[name], name, 0)
        check_number(arguments["mincriterion"], "mincriterion", 0, 1)
        check_choice(arguments["testtype"], "testtype", ("Bonferroni", "Univariate"))
        check_choice(arguments["splitstat"], "splitstat", ("quadratic", "maximum"))
        y, levels = task.y.values[:, None], task.y.levels
        y = (y == np.arange(len(levels)) if levels else y).astype(np.float64)
        nodes = _Grower(task.x, y, arguments).grown()
        return ConditionalTree(nodes, task.x.names, dict(task.x.levels), levels)

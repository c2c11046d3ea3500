"""The tree package's `prune.tree`, `prune.misclass` and `cv.tree`."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from tidyval.classic.trees import Deviance, DevianceTree, Tree
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.numerics.cart.layout import LEAF
from tidyval.parsnip.engine import Task
from tidyval.random.stream import current_stream
from tidyval.verbs.decorator import verb

# What a held-out row's class is taken to have, where its leaf gives it no chance.
_LEAST_CHANCE = 1e-3


class _Sequence(NamedTuple):
    """Each subtree's leaves, cost and price per leaf, and the step at which each node is cut."""

    sizes: Ints
    costs: Floats
    prices: Floats
    cut_at: Ints


def _weakest_links(fit: DevianceTree, misclass: bool) -> _Sequence:
    walked = fit.walk()[::-1]
    own = np.round(fit.counts * (1 - fit.values.max(axis=1))) if misclass else fit.deviances
    inner = {node for node, _, _ in walked if fit.splits["column"][node] != LEAF}
    cut_at, steps, price = np.zeros(len(own), np.int64), [], -np.inf
    while True:
        costs, sizes = dict.fromkeys([*inner, -1], 0.0), dict.fromkeys([*inner, -1], 0)
        for node, _, parent in walked:
            if parent in costs:
                costs[parent] += costs.get(node, own[node])
                sizes[parent] += sizes.get(node, 1)
        steps.append((sizes[-1], costs[-1], price))
        if not inner:
            return _Sequence(*map(np.array, zip(*steps, strict=True)), cut_at)  # type: ignore[call-arg]
        prices = {node: (own[node] - costs[node]) / (sizes[node] - 1) for node in inner}
        price = min(prices.values())
        for node, _, parent in reversed(walked):
            if node in inner and (
                prices[node] <= price + 1e-10 * abs(price) or parent not in {*inner, -1}
            ):
                inner.remove(node)
                cut_at[node] = len(steps)


def _subtree(fit: DevianceTree, sequence: _Sequence, step: int) -> DevianceTree:
    splits = fit.splits.copy()
    splits["column"][sequence.cut_at <= step] = LEAF
    return replace(fit, splits=splits)


def _step_at(sequence: _Sequence, price: float) -> int:
    return int((sequence.prices <= price + 1e-10 * abs(price)).sum() - 1) if price > -np.inf else 0


def _by_misclass(tree: Tree, method: str) -> bool:
    return (
        check_choice(method, "method", ("deviance", "misclass")[: 1 + bool(tree.levels)])
        != "deviance"
    )


@verb("tree", name="prune.tree")
def prune_tree(
    tree: Tree, k: float | None = None, best: int | None = None, *, method: str = "deviance"
) -> Tree | pl.DataFrame:
    """The subtree with at least `best` leaves, or the best one when a leaf costs `k`.

    With neither, a frame of every subtree's `size`, its cost `dev`, and its `k`. The `method` of
    cost is "deviance" or "misclass".

    >>> tv.classic.tree("Species ~ .", tv.data("iris")).prune_tree(best=3).summary().misclass
    (6, 150)
    """
    sequence = _weakest_links(tree.fit, _by_misclass(tree, method))
    if k is None and best is None:
        return pl.DataFrame({"size": sequence.sizes, "dev": sequence.costs, "k": sequence.prices})
    if k is not None and best is not None:
        raise ArgumentError("Give either `k` or `best`.")
    if k is None:
        step = int((sequence.sizes >= check_whole(best, "best", 1, sequence.sizes[0])).sum() - 1)
    else:
        step = _step_at(sequence, check_number(k, "k"))
    return replace(tree, model=replace(tree.model, fit=_subtree(tree.fit, sequence, step)))


@verb("tree", name="prune.misclass")
def prune_misclass(
    tree: Tree, k: float | None = None, best: int | None = None
) -> Tree | pl.DataFrame:
    """`prune_tree` by the number of wrong classes.

    >>> tv.classic.tree("Species ~ .", tv.data("iris")).prune_misclass()["size"].to_list()
    [6, 4, 3, 2, 1]
    """
    return prune_tree(tree, k, best, method="misclass")


@verb("tree", name="cv.tree")
def cv_tree(
    object: Tree, *, FUN: Callable[..., object] = prune_tree, K: int = 10, method: str | None = None
) -> pl.DataFrame:
    """For each subtree's `size` and `k`, the cost `dev` on held-out rows, over `K` of R's folds.

    `FUN` is `prune_tree`, with its `method`, or `prune_misclass`.

    >>> tv.classic.tree("mpg ~ .", tv.data("mtcars")).cv_tree().columns
    ['size', 'dev', 'k']
    """
    if FUN is not prune_tree and not (FUN is prune_misclass and method is None):
        raise ArgumentError("`FUN` must be prune_tree, or prune_misclass with no `method`.")
    misclass = _by_misclass(object, "misclass" if FUN is prune_misclass else method or "deviance")
    whole, x, y = _weakest_links(object.fit, misclass), object.rows, object.y
    folds = current_stream().indices(check_whole(K, "K", 2, 2**31), x.height, replace=True)
    costs = np.zeros(len(whole.sizes))
    for fold in np.unique(folds):
        held = folds == fold
        if held.all():
            raise ArgumentError("Every row fell into one fold. Raise `K`.")
        fit = Deviance().fit(Task(x.rows(~held), y.rows(~held)), object.control)
        sequence, rows, truth = _weakest_links(fit, misclass), x.values[held], y.values[held]
        for at, price in enumerate(whole.prices):
            nodes = _subtree(fit, sequence, _step_at(sequence, price)).reached(rows)
            if misclass:
                costs[at] += (fit.classes[nodes] != truth).sum()
            elif y.levels:
                chances = fit.values[nodes, truth]
                costs[at] -= 2 * np.log(np.where(chances > 0, chances, _LEAST_CHANCE)).sum()
            else:
                costs[at] += ((fit.values[nodes, 0] - truth) ** 2).sum()
    return pl.DataFrame({"size": whole.sizes, "dev": costs, "k": whole.prices})

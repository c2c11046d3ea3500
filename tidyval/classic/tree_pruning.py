"""The tree package's `prune.tree`, `prune.misclass` and `cv.tree`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.trees import Deviance, DevianceTree, Tree
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.corrections import corrects
from tidyval.core.errors import ArgumentError, warn
from tidyval.numerics.cart.layout import HIGH, LEAF, LOW
from tidyval.parsnip.engine import Task
from tidyval.random.stream import current_stream

# What a held-out row's class is taken to have, where its leaf gives it no chance.
_LEAST_CHANCE = 1e-3
_SAME_PRICE = 1e-4


class _Sequence(NamedTuple):
    """Each subtree's leaves, cost and price per leaf, and the step at which each node is cut."""

    sizes: Ints
    costs: Floats
    prices: Floats
    cut_at: Ints


def _weakest_links(fit: DevianceTree, misclass: bool) -> _Sequence:
    """Costs are added branch by branch, as in R. Their last digits settle `cv_tree`'s ties."""
    own = np.round(fit.counts * (1 - fit.values.max(axis=1))) if misclass else fit.deviances
    children, parents = fit.splits["child"].tolist(), fit.parents().tolist()
    costs, sizes, prices = own.tolist(), [1] * len(own), np.full(len(own), np.inf)
    cut_at, alone = np.zeros(len(own), np.int64), own.tolist()

    def add_up(node: int) -> None:
        low, high = children[node] + LOW, children[node] + HIGH
        costs[node], sizes[node] = costs[low] + costs[high], sizes[low] + sizes[high]
        prices[node] = (alone[node] - costs[node]) / (sizes[node] - 1)

    def cut(node: int) -> None:
        if sizes[node] > 1:
            costs[node], sizes[node], prices[node], cut_at[node] = (
                alone[node],
                1,
                np.inf,
                len(steps),
            )
            cut(children[node] + LOW)
            cut(children[node] + HIGH)

    for node, _, _ in reversed(fit.walk()):
        if fit.splits["column"][node] != LEAF:
            add_up(node)
    steps = [(sizes[0], costs[0], -np.inf)]
    while sizes[0] > 1:
        price = float(prices.min())
        for node in np.flatnonzero(
            prices <= price + _SAME_PRICE * (abs(price) + min(alone[0], 1))
        ).tolist():
            if sizes[node] > 1:
                cut(node)
                while (node := parents[node]) >= 0:
                    add_up(node)
        steps.append((sizes[0], costs[0], price))
    return _Sequence(*map(np.array, zip(*steps, strict=True)), cut_at)  # type: ignore[call-arg]


def _held_out_costs(
    fit: DevianceTree, sequence: _Sequence, x: Floats, y: Any, misclass: bool
) -> Floats:
    """What each subtree costs on other rows."""
    above, changes = fit.parents(), np.zeros(len(sequence.sizes) + 1)
    # A row is predicted by a node from the step at which that is cut until its parent is.
    at, first = fit.reached(x), np.zeros(len(x), np.int64)
    while len(at):
        if misclass:
            costs = fit.classes[at] != y
        elif fit.values.shape[1] > 1:
            costs = -2 * np.log(np.where(fit.values[at, y] > 0, fit.values[at, y], _LEAST_CHANCE))
        else:
            costs = (fit.values[at, 0] - y) ** 2
        at = above[at]
        end = np.where(at < 0, len(sequence.sizes), sequence.cut_at[at])
        changes += np.bincount(first, costs, len(changes)) - np.bincount(end, costs, len(changes))
        at, first, y = at[at >= 0], end[at >= 0], y[at >= 0]
    return changes.cumsum()[:-1]


def _subtree(fit: DevianceTree, sequence: _Sequence, step: int) -> DevianceTree:
    splits = fit.splits.copy()
    splits["column"][sequence.cut_at <= step] = LEAF
    return replace(fit, splits=splits)


def _step_at(sequence: _Sequence, prices: Any) -> Any:
    return (sequence.prices <= np.asarray(prices)[..., None]).sum(axis=-1) - 1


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
        step = int((sequence.sizes >= check_whole(best, "best")).sum() - 1)
        if step < 0:
            warn(f"`best` is {best}, but the whole tree has only {sequence.sizes[0]} leaves.")
            step = 0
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
    costs, control = np.zeros(len(whole.sizes)), dict(Deviance.engine_arguments)
    if object.control != control and corrects("cv_tree grows its trees as the tree was grown"):
        control = dict(object.control)
    for fold in np.unique(folds):
        held = folds == fold
        if held.all():
            raise ArgumentError("Every row fell into one fold. Raise `K`.")
        fit = Deviance().fit(Task(x.rows(~held), y.rows(~held)), control)
        sequence = _weakest_links(fit, misclass)
        found = _held_out_costs(fit, sequence, x.values[held], y.values[held], misclass)
        costs += found[_step_at(sequence, whole.prices)]
    return pl.DataFrame({"size": whole.sizes, "dev": costs, "k": whole.prices})

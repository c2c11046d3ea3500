"""One C5.0 tree or a boosted series of them, and their votes."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.numerics.c5.finishing import cut_weakest_links, tested_columns, tidied
from tidyval.numerics.c5.growing import GROW, PRUNE, PRUNE_AND_REGROW, blank_walk, walk_tree
from tidyval.numerics.c5.layout import (
    CLASS,
    COLUMN,
    EMPTY,
    LEAF,
    LOG_2,
    Cases,
    Limits,
    Tree,
    scratch_for,
)
from tidyval.numerics.c5.routing import node_weights, reach, winners

_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
_DEVIATES = (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
_LEAST_PART_IN_TRAINING, _LEAST_PART = 0.01, 1e-6
_LEAST_WEIGHT = 1e-3
_FEWEST_FOR_SKIPPING = 4002


class Settings(NamedTuple):
    trials: int
    least: int
    confidence: float
    prunes_globally: bool
    stops_early: bool


class Boosted(NamedTuple):
    """The trees, each one's training `errors`, and the vote's training errors by true class.

    `usage` counts, for each predictor, the training rows whose value of it was tested.
    """

    trees: tuple[Tree, ...]
    errors: tuple[int, ...]
    confusion: Ints
    usage: Ints


def singles(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, np.float32).astype(np.float64)


@cache
def _grouping_costs(levels: int) -> Floats:
    """log2 of Stirling's numbers of the second kind, or an estimate where they overflow."""
    ways, groups = np.zeros((levels + 1, levels + 1)), np.arange(levels + 1.0)
    ways[0, 0] = 1
    with np.errstate(over="ignore"):
        for count in range(1, levels + 1):
            ways[count, 1:] = groups[1:] * ways[count - 1, 1:] + ways[count - 1, :-1]
    rough = (groups[:, None] - groups) * np.log(np.maximum(groups, 1))
    return np.where(np.isinf(ways), rough, np.log(np.maximum(ways, 1))) / LOG_2


def cases_of(values: Floats, levels: Ints, ordered: Bools, y: Ints) -> Cases:
    """`values` has a column for each predictor; `levels` is 0 for the numeric ones."""
    x = singles(values.T)
    ranks, distinct = np.full(x.shape, -1, np.int32), np.zeros(x.shape)
    for at, column in enumerate(x):
        known = ~np.isnan(column)
        if levels[at]:
            ranks[at, known] = column[known]
        else:
            found, ranks[at, known] = np.unique(column[known], return_inverse=True)
            distinct[at, : len(found)] = found
    whole = np.arange(len(y) + 1.0)
    bits = whole * (np.log(np.maximum(whole, 1)) / LOG_2)
    costs = _grouping_costs(int(levels.max()))
    has_gaps = np.asarray((ranks < 0).any(axis=1))
    return Cases(x, ranks, distinct, levels, ordered, has_gaps, y.astype(np.int64), costs, bits)


def _limits(settings: Settings, rows: int, classes: int) -> Limits:
    deviate = np.float32(np.interp(np.float32(settings.confidence), _CONFIDENCES, _DEVIATES))
    caution = min(max((rows // classes - 500) / 500, 0), 1)
    numbers = [settings.least, 0, caution, max(settings.confidence, 1e-6), deviate * deviate]
    return Limits(*singles(np.array(numbers)).tolist())


def _pruned_tree(
    cases: Cases, weights: Floats, grown_on: Bools, limits: Limits, classes: int
) -> Tree:
    """Only the first tree, with no limit on its leaves, grows again after a branch is raised."""
    work, rows = scratch_for(cases, classes), len(weights)
    room, widest = rows + 16, len(work.losses)
    while True:
        room = 2 * (room + widest)
        nodes, counts = np.zeros((room, 5), np.int64), np.zeros((room, classes))
        tree = Tree(nodes, np.zeros(room), np.empty(room * min(widest, 8), np.int64), counts)
        nodes[0, COLUMN], walk, trying = LEAF, blank_walk(rows, room, classes), weights.copy()
        passes = (GROW, grown_on), (PRUNE if limits.leaves else PRUNE_AND_REGROW, weights > 0)
        if all(
            walk_tree(tree, purpose, cases, np.flatnonzero(used), trying, limits, work, walk)
            for purpose, used in passes
        ):
            size = walk.used[0]
            return Tree(nodes[:size], tree.cuts[:size], tree.sides, counts[:size])


def _prune_globally(tree: Tree, cases: Cases, weights: Floats) -> None:
    errors = None
    if cases.has_gaps.any() and cases.has_gaps[tested_columns(tree)].any():
        made = reach(tree, cases.x, _LEAST_PART_IN_TRAINING).shares.argmax(axis=1)
        errors = float(weights[made != cases.y].sum())
    cut_weakest_links(tree, errors, len(weights))


def leaves_of(tree: Tree) -> int:
    """The leaves that are not empty."""
    return int(((tree.nodes[:, COLUMN] == LEAF) & (node_weights(tree.counts) >= EMPTY)).sum())


def _reweighted(weights: Floats, is_wrong: Bools) -> tuple[Floats, float]:
    """Move a quarter of the gap between right and wrong rows. Also gives the right ones' factor."""
    wrong, right = weights[is_wrong].sum(), weights[~is_wrong].sum()
    moved, scale = (right - wrong) / 4, len(weights) / (right + wrong)
    factor = scale * (right - moved) / right if right else 1.0
    raised = scale * (weights + moved / max(is_wrong.sum(), 1))
    changed = np.where(is_wrong, raised, weights * factor)
    return singles(np.maximum(changed, _LEAST_WEIGHT)), factor


def boost(cases: Cases, weights: Floats, classes: int, settings: Settings) -> Boosted:
    """`weights` average 1. `classes` counts those with no rows too."""
    rows, trials, y = len(weights), settings.trials, cases.y
    limits, weights, everyone = _limits(settings, rows, classes), singles(weights), np.arange(rows)
    votes, read = np.zeros((rows, classes), np.float32), np.zeros(cases.x.shape, np.bool_)
    grown_on, shrinkage = np.ones(rows, np.bool_), 1.0
    trees, errors, outcomes = list[Tree](), [], []
    for number in range(1, trials + 1):
        tree = _pruned_tree(cases, weights, grown_on, limits, classes)
        if settings.prunes_globally:
            _prune_globally(tree, cases, weights)
        tree = tidied(tree, cases)
        shares = reach(tree, cases.x, _LEAST_PART_IN_TRAINING, read).shares
        made = shares.argmax(axis=1)
        votes[everyone, made] += shares[everyone, made].astype(np.float32)
        voted = winners(votes, (trees or [tree])[0].nodes[0, CLASS]) if trees else made
        trees.append(tree)
        errors.append(int((made != y).sum()))
        outcomes.append((np.bincount(y * classes + voted, minlength=classes**2), read.sum(axis=1)))
        if number == 1:
            limits = limits._replace(leaves=float(np.float32(1.1 * leaves_of(tree) / rows)))
        if number > trials // 2:
            # The trees that are left could not put these rows right.
            weights[votes.max(axis=1) > votes[everyone, y] + np.float32(trials - number)] = 0
        in_play = weights > 0
        if number == trials or not in_play.any():
            break
        wrong = weights[made != y].sum()
        if settings.stops_early and wrong < 0.1:
            break
        is_stump = number > 1 and len(tree.nodes) == 1
        if settings.stops_early and (wrong / in_play.sum() >= 0.49 or is_stump):
            trees = trees[: max(number - 1, 1)]
            break
        weights[in_play], factor = _reweighted(weights[in_play], (made != y)[in_play])
        shrinkage *= factor
        skips = rows >= _FEWEST_FOR_SKIPPING and shrinkage <= 0.2
        grown_on = weights > (shrinkage + _LEAST_WEIGHT if skips else 0)
        grown_on = grown_on if grown_on.any() else in_play
    kept = 1 if settings.stops_early and len(trees) <= 2 else len(trees)
    confusion, usage = outcomes[kept - 1]
    written = tuple(map(_as_written, trees[:kept]))
    return Boosted(written, tuple(errors[:kept]), confusion.reshape(classes, classes), usage)


def _as_written(tree: Tree) -> Tree:
    """R predicts from the tree's text, which has 6 digits of a weight and 8 of a cut."""
    cuts = [float(f"{cut:.8g}") for cut in tree.cuts.tolist()]
    counts = [float(f"{count:.6g}") for count in tree.counts.ravel().tolist()]
    rounded = singles(np.array(counts)).reshape(tree.counts.shape)
    return tree._replace(cuts=singles(np.array(cuts)), counts=rounded)


def vote(trees: Sequence[Tree], values: Floats, sizes: Sequence[int]) -> tuple[Ints, Floats]:
    """The classes and probabilities from the first so many trees, for each of the `sizes`.

    A leaf's shares are smoothed by one row of the root's. A tree votes for one class.
    """
    x, everyone = singles(values.T), np.arange(len(values))
    votes = np.zeros((len(values), trees[0].counts.shape[1]), np.float32)
    classes, chances = {}, {}
    for number, tree in enumerate(trees[: max(sizes)], 1):
        shares, weights = reach(tree, x, _LEAST_PART)
        made, prior = winners(shares, tree.nodes[0, CLASS]), tree.counts[0] / tree.counts[0].sum()
        scores = (weights[:, None] * shares + prior) / (weights[:, None] + 1)
        votes[everyone, made] += scores[everyone, made].astype(np.float32)
        if number in sizes:
            if number > 1:
                made, scores = winners(votes, trees[0].nodes[0, CLASS]), votes.astype(np.float64)
            classes[number], chances[number] = made, scores / scores.sum(axis=1, keepdims=True)
    return np.array([classes[size] for size in sizes]), np.array([chances[size] for size in sizes])

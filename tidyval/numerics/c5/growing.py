"""Growing a tree and pruning it by pessimistic errors, in one walk with a stack of its own.

A row whose tested value is missing goes down every branch, with a share of its weight.
"""

import math
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import inner, kernel
from tidyval.numerics.c5.layout import (
    BRANCHES,
    CLASS,
    COLUMN,
    EMPTY,
    FIRST,
    LEAF,
    SIDES,
    Cases,
    Limits,
    Scratch,
    Tree,
    branch_of,
    single,
)
from tidyval.numerics.c5.search import CUT, FORKS, best_test

# What a visit is for. A trial estimates a branch's errors on all of its parent's rows.
GROW, REGROW, PRUNE, PRUNE_AND_REGROW, _TRIAL = range(5)
# How far a visit has got.
_ENTER, _FORK, _DESCEND, _RETURN, _JUDGE, _DECIDE = range(6)
_NODE, _PURPOSE, _STAGE, _LOW, _HIGH, _BRANCH, _START, _END, _MISSING = range(9)
_WEIGHT, _SHARE, _ERRORS = range(3)
_NEAR = 0.999
_MARGIN = 0.1


class Walk(NamedTuple):
    """`visits` is the stack, and `used` counts the tree's nodes and sides.

    `measures` has each node's weight, share of the missing rows and errors, and then the same in a
    trial, whose class weights are in `tried`.
    """

    visits: Ints
    used: Ints
    measures: Floats
    tried: Floats
    pooled: Floats


def blank_walk(rows: int, room: int, classes: int) -> Walk:
    return Walk(
        np.empty((rows + 4, 9), np.int64),
        np.array([1, 0]),
        np.empty((2, room, 3)),
        np.empty((room, classes)),
        np.empty(classes),
    )


@inner
def _excess(weight: float, errors: float, deviate: float) -> float:
    if errors + 0.5 >= weight:
        return single(0.67 * (weight - errors))
    spread = deviate * ((errors + 0.5) * (1 - (errors + 0.5) / weight) + deviate / 4)
    rate = single((errors + 0.5 + deviate / 2 + math.sqrt(spread)) / single(weight + deviate))
    return single(single(weight * rate) - errors)


@inner
def _total_and_best(counts: Floats) -> tuple[float, int]:
    total, best = 0.0, 0
    for label in range(len(counts)):
        total = single(total + counts[label])
        best = label if counts[label] > counts[best] else best
    return total, best


@inner
def _pessimistic(counts: Floats, limits: Limits) -> float:
    """The upper confidence limit of the errors of a leaf with these class weights."""
    weight, best = _total_and_best(counts)
    errors = single(weight - counts[best])
    extra = single(weight * (1 - math.exp(math.log(limits.confidence) / weight)))
    if errors >= 1e-6:
        is_fraction = weight > 1 and errors < 0.9999
        usual = _excess(weight, 1.0 if is_fraction else errors, limits.deviate)
        extra = single(extra + errors * (usual - extra)) if is_fraction else usual
    return single(errors + extra)


@inner
def _subtree_estimate(
    first: int, branches: int, counts: Floats, measures: Floats, pooled: Floats, limits: Limits
) -> float:
    """The sum of the branches' estimates, in which the small ones count as one leaf."""
    total, has_small = 0.0, False
    for label in range(len(pooled)):
        pooled[label] = 0
    for child in range(first, first + branches):
        if measures[child, _WEIGHT] >= limits.least:
            total = single(total + measures[child, _ERRORS])
        elif measures[child, _WEIGHT] >= EMPTY:
            has_small = True
            for label in range(len(pooled)):
                pooled[label] = single(pooled[label] + counts[child, label])
    return single(total + _pessimistic(pooled, limits)) if has_small else total


@inner
def _heaviest_subtree(tree: Tree, node: int, measures: Floats, weight: float) -> int:
    """The branch that might take the node's place, or LEAF."""
    nodes, best = tree.nodes, LEAF
    for child in range(nodes[node, FIRST], nodes[node, FIRST] + nodes[node, BRANCHES]):
        size, column = measures[child, _WEIGHT], nodes[child, COLUMN]
        cuts_again = column == nodes[node, COLUMN] and nodes[node, SIDES] < 0
        is_heaviest = best == LEAF or size > measures[best, _WEIGHT]
        if column != LEAF and not cuts_again and size >= 0.1 * weight and is_heaviest:
            best = child
    return best


@inner
def _weigh_branches(
    tree: Tree, visit: Ints, x: Floats, rows: Ints, weights: Floats, measures: Floats
) -> None:
    """Put the rows with no value first, and find each branch's share and weight."""
    node, start = visit[_NODE], visit[_LOW]
    first, branches = tree.nodes[node, FIRST], tree.nodes[node, BRANCHES]
    for child in range(first, first + branches):
        measures[child, _WEIGHT] = 0
    known = unknown = 0.0
    for at in range(visit[_LOW], visit[_HIGH]):
        row = rows[at]
        if np.isnan(x[row]):
            rows[at], rows[start] = rows[start], row
            start, unknown = start + 1, unknown + weights[row]
        else:
            measures[first + branch_of(tree, node, x[row]), _WEIGHT] += weights[row]
            known += weights[row]
    for child in range(first, first + branches):
        own = single(measures[child, _WEIGHT])
        share = single(own / single(known)) if own > 0 else 0.0
        measures[child, _SHARE] = share
        measures[child, _WEIGHT] = single(own + single(share * single(unknown)))
    visit[_BRANCH], visit[_START], visit[_MISSING] = 0, visit[_LOW], start - visit[_LOW]


@inner
def _gather(tree: Tree, visit: Ints, x: Floats, rows: Ints, weights: Floats, share: float) -> None:
    """Bring the next branch's rows up behind those with no value, which get their share."""
    end = visit[_START] + visit[_MISSING]
    for at in range(visit[_START], end):
        weights[rows[at]] = single(weights[rows[at]] * share)
    for at in range(end, visit[_HIGH]):
        row = rows[at]
        if branch_of(tree, visit[_NODE], x[row]) == visit[_BRANCH]:
            rows[at], rows[end] = rows[end], row
            end += 1
    visit[_END] = end


@inner
def _release(visit: Ints, x: Floats, rows: Ints, weights: Floats, share: float) -> None:
    """Move the rows with no value on to the end of their branch, with their weight restored."""
    start = visit[_END]
    for at in range(start - 1, visit[_START] - 1 if visit[_MISSING] else start - 1, -1):
        row = rows[at]
        if np.isnan(x[row]):
            start -= 1
            rows[at], rows[start] = rows[start], row
            weights[row] = single(weights[row] / share)
    visit[_START] = start


@inner
def _push(visit: Ints, node: int, purpose: int, stage: int, low: int, high: int) -> None:
    visit[_NODE], visit[_PURPOSE], visit[_STAGE] = node, purpose, stage
    visit[_LOW], visit[_HIGH] = low, high


@inner
def _set_test(tree: Tree, node: int, column: int, cases: Cases, work: Scratch, used: Ints) -> None:
    levels = cases.levels[column]
    is_grouped = levels > 2 and not cases.ordered[column]
    tree.nodes[node, COLUMN], tree.cuts[node] = column, work.found[column, CUT]
    tree.nodes[node, BRANCHES] = int(work.found[column, FORKS]) if is_grouped else 2
    tree.nodes[node, SIDES] = used[1] if levels else -1
    for level in range(levels):
        tree.sides[used[1] + level] = work.best_groups[column, level]
    used[1] += levels


@kernel
def walk_tree(
    tree: Tree, purpose: int, cases: Cases, rows: Ints, weights: Floats, limits: Limits,
    work: Scratch, walk: Walk,
) -> bool:  # fmt: skip
    """Grow or prune the tree on these rows. False if its arrays have too little room."""
    nodes, used, depth, widest = tree.nodes, walk.used, 0, work.losses.shape[0] + 1
    _push(walk.visits[0], 0, purpose, _ENTER, 0, len(rows))
    while depth >= 0:
        visit, below = walk.visits[depth], walk.visits[depth + 1]
        node, aim, stage = visit[_NODE], visit[_PURPOSE], visit[_STAGE]
        low, high = visit[_LOW], visit[_HIGH]
        counts = walk.tried if aim == _TRIAL else tree.counts
        measures, x = walk.measures[int(aim == _TRIAL)], cases.x[max(nodes[node, COLUMN], 0)]
        first, branches = nodes[node, FIRST], nodes[node, BRANCHES]
        if used[0] + widest > len(nodes) or used[1] + widest > len(tree.sides):
            return False
        if stage == _ENTER:
            for label in range(counts.shape[1]):
                counts[node, label] = 0
            for at in range(low, high):
                counts[node, cases.y[rows[at]]] += weights[rows[at]]
            for label in range(counts.shape[1]):
                counts[node, label] = single(counts[node, label])
            weight, best = _total_and_best(counts[node])
            if aim != _TRIAL:
                nodes[node, CLASS] = best
            if aim == GROW:
                measures[node, _ERRORS] = single(weight - counts[node, best])
                allowed = np.rint(single(limits.leaves * weight)) if limits.leaves else np.inf
                is_mixed = counts[node, best] < _NEAR * weight
                if is_mixed and weight >= 2 * limits.least and allowed >= 2:
                    column = best_test(cases, rows[low:high], weights, allowed + 1, limits, work)
                    if column != LEAF:
                        _set_test(tree, node, column, cases, work, used)
            else:
                measures[node, _ERRORS] = _pessimistic(counts[node], limits)
            visit[_STAGE] = _FORK
            depth -= nodes[node, COLUMN] == LEAF
        elif stage == _FORK:
            if aim <= REGROW:
                nodes[node, FIRST] = used[0]
                for child in range(used[0], used[0] + branches):
                    nodes[child, COLUMN], nodes[child, CLASS] = LEAF, nodes[node, CLASS]
                    measures[child, _ERRORS] = 0
                    for label in range(counts.shape[1]):
                        counts[child, label] = 0
                used[0] += branches
            _weigh_branches(tree, visit, x, rows, weights, measures)
            visit[_STAGE] = _DESCEND
        elif stage == _DESCEND:
            child = first + visit[_BRANCH]
            if child == first + branches:
                visit[_STAGE] = _JUDGE
            elif measures[child, _WEIGHT] < EMPTY:
                visit[_BRANCH] += 1
            else:
                _gather(tree, visit, x, rows, weights, measures[child, _SHARE])
                _push(
                    below, child, GROW if aim == REGROW else aim, _ENTER, visit[_START], visit[_END]
                )
                visit[_STAGE], depth = _RETURN, depth + 1
        elif stage == _RETURN:
            _release(visit, x, rows, weights, measures[first + visit[_BRANCH], _SHARE])
            visit[_STAGE], visit[_BRANCH] = _DESCEND, visit[_BRANCH] + 1
        elif aim <= REGROW:
            errors = 0.0
            for child in range(first, first + branches):
                errors = single(errors + measures[child, _ERRORS])
            if aim == GROW and errors >= _NEAR * measures[node, _ERRORS]:
                nodes[node, COLUMN], used[0] = LEAF, first
            else:
                measures[node, _ERRORS] = errors
            depth -= 1
        else:
            weight = _total_and_best(counts[node])[0]
            rival = LEAF if aim == _TRIAL else _heaviest_subtree(tree, node, measures, weight)
            if stage == _JUDGE and rival != LEAF:
                _push(below, rival, _TRIAL, _ENTER, low, high)
                visit[_STAGE], depth = _DECIDE, depth + 1
                continue
            kept = _subtree_estimate(first, branches, counts, measures, walk.pooled, limits)
            raised = np.inf if rival == LEAF else walk.measures[1, rival, _ERRORS]
            if aim != _TRIAL and measures[node, _ERRORS] <= min(kept, raised) + _MARGIN:
                nodes[node, COLUMN] = LEAF
            elif raised <= kept + _MARGIN:
                for field in range(nodes.shape[1]):
                    nodes[node, field] = nodes[rival, field]
                tree.cuts[node], visit[_PURPOSE], visit[_STAGE] = tree.cuts[rival], PRUNE, _ENTER
                if aim == PRUNE_AND_REGROW and measures[rival, _WEIGHT] < 0.95 * weight:
                    _push(below, node, REGROW, _FORK, low, high)
                    depth += 1
                continue
            else:
                measures[node, _ERRORS] = kept
            depth -= 1
    return True

"""What follows local pruning: cutting the weakest links, and tidying the branches of factors."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import kernel
from tidyval.numerics.c5.layout import (
    BRANCHES,
    CLASS,
    COLUMN,
    FIRST,
    LEAF,
    NO_BRANCH,
    SIDES,
    Cases,
    Tree,
    single,
)
from tidyval.numerics.c5.routing import node_weights

_WEIGHT, _AS_LEAF, _BENEATH, _LEAVES = range(4)
_NODE, _BRANCH, _CHOSEN_BEFORE = range(3)


@kernel
def _weakest_links(nodes: Ints, measures: Floats, budget: float, stack: Ints, chosen: Ints) -> int:
    """Find the subtrees that save the fewest errors for each leaf, and give their number.

    C5.0 remembers the lowest price in single precision, which settles most ties.
    """
    lowest, count, depth = np.inf, 0, 0
    stack[0, _NODE] = stack[0, _BRANCH] = stack[0, _CHOSEN_BEFORE] = 0
    while depth >= 0:
        node, branch = stack[depth, _NODE], stack[depth, _BRANCH]
        first, is_leaf = nodes[node, FIRST], nodes[node, COLUMN] == LEAF
        if not is_leaf and branch < nodes[node, BRANCHES]:
            stack[depth, _BRANCH] += 1
            depth += 1
            stack[depth, _NODE], stack[depth, _BRANCH] = first + branch, 0
            stack[depth, _CHOSEN_BEFORE] = count
            continue
        leaves = 1.0 if is_leaf and measures[node, _WEIGHT] > 1e-3 else 0.0
        errors = leaves * measures[node, _AS_LEAF]
        for child in range(first, first + branch):
            errors = single(errors + measures[child, _BENEATH])
            leaves += measures[child, _LEAVES]
        measures[node, _BENEATH], measures[node, _LEAVES] = errors, leaves
        rise = single(measures[node, _AS_LEAF] - errors)
        if leaves > 1 and measures[node, _WEIGHT] > 0.1 and rise <= budget:
            if rise / (leaves - 1) < lowest:
                lowest = single(rise / (leaves - 1))
                for above in range(depth + 1):
                    stack[above, _CHOSEN_BEFORE] = 0
            elif rise / (leaves - 1) > lowest:
                depth -= 1
                continue
            # It takes the place of any that were chosen beneath it.
            count = stack[depth, _CHOSEN_BEFORE] + 1
            chosen[count - 1] = node
        depth -= 1
    return count


def cut_weakest_links(tree: Tree, errors: float | None, rows: int) -> None:
    """Prune by cost and complexity until the errors would rise by over one standard error.

    `errors` is None where the tree's errors are those of its leaves.
    """
    size, weights = len(tree.nodes), node_weights(tree.counts)
    measures, chosen = np.zeros((size, 4)), np.empty(size, np.int64)
    measures[:, _WEIGHT], stack = weights, np.empty((size, 3), np.int64)
    measures[:, _AS_LEAF] = (weights - tree.counts.max(axis=1)).astype(np.float32)
    if errors is None:
        _weakest_links(tree.nodes, measures, -np.inf, stack, chosen)
        errors = measures[0, _BENEATH]
    budget = float(np.sqrt(max(errors * (1 - errors / rows), 0)))
    while budget > 0 and (count := _weakest_links(tree.nodes, measures, budget, stack, chosen)):
        links = chosen[:count].tolist()
        budget -= sum(
            float(np.float32(measures[at, _AS_LEAF] - measures[at, _BENEATH])) for at in links
        )
        for node in links if budget >= 0 else ():
            tree.nodes[node, COLUMN] = LEAF


def tested_columns(tree: Tree) -> list[int]:
    """The predictor of each test that can be reached from the root."""
    nodes, columns, queue = tree.nodes.tolist(), [], [0]
    for node in queue:
        column, first, branches, *_ = nodes[node]
        if column != LEAF:
            columns.append(column)
            queue += range(first, first + branches)
    return columns


def _fused(
    nodes: list[list[int]], counts: Floats, children: list[int], sides: list[int]
) -> tuple[list[int], list[int]]:
    """The branches that are left when leaves of one class are joined, and the levels' branches."""
    kept: list[int] = []
    leaf_of_class: dict[int, int] = {}
    renamed = {NO_BRANCH: NO_BRANCH}
    for branch, child in enumerate(children if len(children) - 1 in sides else children[:-1]):
        renamed[branch] = len(kept)
        if nodes[child][COLUMN] == LEAF:
            renamed[branch] = leaf_of_class.setdefault(nodes[child][CLASS], len(kept))
        if renamed[branch] == len(kept):
            kept.append(child)
        else:
            joined = counts[kept[renamed[branch]]]
            joined[:] = (joined + counts[child]).astype(np.float32)
    return kept, [renamed[side] for side in sides]


def tidied(tree: Tree, cases: Cases) -> Tree:
    """The tree without unused nodes, in which no branch is for levels that cannot reach it."""
    nodes, made, all_sides = tree.nodes.tolist(), [], list[int]()
    sizes, ordered = cases.levels.tolist(), cases.ordered.tolist()
    # Each node, with the levels that can reach it of the factors that were tested above it.
    queue: list[tuple[int, dict[int, set[int]]]] = [(0, {})]
    for node, possible in queue:
        column, first, branches, start, label = nodes[node]
        if column == LEAF:
            made.append((LEAF, 0, 0, -1, label))
            continue
        children, beyond = list(range(first, first + branches)), [possible] * branches
        if levels := sizes[column]:
            sides = tree.sides[start : start + levels].tolist()
            if levels > 2:
                left = possible.get(column, range(levels))
                for level, side in enumerate(sides):
                    if level not in left and (ordered[column] or side == branches - 1):
                        sides[level] = NO_BRANCH
                if not ordered[column]:
                    children, sides = _fused(nodes, tree.counts, children, sides)
                beyond = [
                    possible | {column: {level for level in left if sides[level] == branch}}
                    for branch in range(len(children))
                ]
            start = len(all_sides)
            all_sides += sides
        made.append((column, len(queue), len(children), start, label))
        queue += zip(children, beyond, strict=True)
    kept, table = [node for node, _ in queue], np.array(made)
    cuts = np.where((table[:, COLUMN] != LEAF) & (table[:, SIDES] < 0), tree.cuts[kept], 0.0)
    return Tree(table, cuts, np.array(all_sides, np.int64), tree.counts[kept])

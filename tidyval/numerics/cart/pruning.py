"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984, chapter 3).

A branch is worth keeping while the risk that it saves, for each of its splits, exceeds the price
of a split. As R's cp tables show, a branch here takes in each child's branch whole or not at all.
"""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel
from tidyval.numerics.cart.layout import LEAF, Records, Rows


@kernel
def _worths(splits: Records, nodes: Records, price: float, max_depth: int) -> Floats:
    """For each node, the price at which it ceases to split. Parents come before their children."""
    worth = np.full(len(nodes), price)
    # The risk in the leaves of each node's best branch, and the number of its splits.
    remaining, sizes = np.empty(len(nodes)), np.zeros(len(nodes))
    for at in range(len(nodes) - 1, -1, -1):
        risk = remaining[at] = nodes[at]["risk"]
        if splits[at]["column"] == LEAF or nodes[at]["depth"] >= max_depth:
            continue
        low = splits[at]["child"]
        better, other = (low, low + 1) if worth[low] >= worth[low + 1] else (low + 1, low)
        size, left_over = 1.0, nodes[better]["risk"] + nodes[other]["risk"]
        # A child's branch joins if it does not lower the average saving.
        if sizes[better] and worth[better] >= risk - left_over:
            size, left_over = size + sizes[better], remaining[better] + nodes[other]["risk"]
            if sizes[other] and worth[other] >= (risk - left_over) / size:
                size, left_over = size + sizes[other], remaining[better] + remaining[other]
        worth[at] = (risk - left_over) / size
        if worth[at] > price:
            remaining[at], sizes[at] = left_over, size
    for at in range(1, len(nodes)):
        worth[at] = min(worth[at], worth[nodes[at]["parent"]])
    return worth


@instant_kernel
def complexities(splits: Records, nodes: Records, cp: float, max_depth: int) -> Floats:
    """For each node, the share of the root's risk at which it ceases to split."""
    root_risk = nodes[0]["risk"]
    price, unit = cp * root_risk, 1 / root_risk if root_risk else 1.0
    worth, above = _worths(splits, nodes, price, max_depth), np.nextafter(cp, np.inf)
    for at in range(len(nodes)):
        # Rounding must not carry a node across the threshold.
        share = worth[at] * unit
        worth[at] = max(share, above) if worth[at] > price else min(share, cp)
    return worth


@instant_kernel
def owners(nodes: Records, complexity: Floats, price: float) -> Rows:
    """For each node, the highest one on its path that does not split at this price, or itself."""
    owner = np.zeros(len(nodes), np.uint32)
    for at in range(1, len(nodes)):
        parent = nodes[at]["parent"]
        owner[at] = at if complexity[parent] > price else owner[parent]
    return owner


@instant_kernel
def leaves_under(
    splits: Records,
    nodes: Records,
    complexity: Floats,
    own: tuple[float, int],
    settings: Floats,
    reached: Rows,
) -> Ints:
    """The leaves of some rows for each cp and depth in `settings`. `complexity` is for `own`."""
    leaves = np.empty((len(settings), len(reached)), np.int64)
    for at in range(len(settings)):
        cp, depth = settings[at, 0], int(settings[at, 1])
        is_own = cp == own[0] and depth == own[1]
        owner = owners(nodes, complexity if is_own else complexities(splits, nodes, cp, depth), cp)
        for row in range(len(reached)):
            leaves[at, row] = owner[reached[row]]
    return leaves

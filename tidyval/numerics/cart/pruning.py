"""Cost-complexity pruning, in the single pass by which rpart approximates it."""

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.core.compiling import kernel
from tidyval.numerics.cart.layout import HIGH, LEAF, Records, Rows


@kernel
def complexities(splits: Records, nodes: Records, price: float, max_depth: int) -> Floats:
    """For each node, the price per split above which it is a leaf or is gone.

    Branches that cannot pay `price` are given up early, so the answer depends on `price` and
    not only on the tree. Their nodes get `price` or less.
    """
    size = len(splits)
    complexity, ceiling = np.full(size, price), np.empty(size)
    # The risk and the number of splits of each node's branch, as pruned so far.
    risk, spent = np.empty(size), np.zeros(size)
    visits = np.zeros(size, np.int8)
    at, ceiling[0] = 0, nodes[0]["risk"]
    while visits[0] < 3:
        node = nodes[at]
        own = node["risk"]
        left = splits[at]["child"] + node["left"]
        right = splits[at]["child"] + HIGH - node["left"]
        visits[at] += 1
        if visits[at] == 1:
            risk[at], bound = own, min(own, ceiling[at])
            if splits[at]["column"] == LEAF or node["depth"] >= max_depth or bound <= price:
                visits[at], at = 3, node["parent"]
            else:
                ceiling[left], at = bound - price, left
        elif visits[at] == 2:
            bound = max((own - risk[left]) / (spent[left] + 1), own - nodes[left]["risk"])
            ceiling[right], at = min(bound, ceiling[at]) - price, right
        else:
            # A child that is worth less per split than the whole branch collapses before it.
            weaker = left if complexity[left] < complexity[right] else right
            for child in (weaker, left + right - weaker):
                worth = (own - (risk[left] + risk[right])) / (spent[left] + spent[right] + 1)
                if worth <= complexity[child]:
                    break
                risk[child], spent[child] = nodes[child]["risk"], 0.0
            below, count = risk[left] + risk[right], spent[left] + spent[right] + 1
            complexity[at] = (own - below) / count
            if complexity[at] > price:
                risk[at], spent[at] = below, count
            at = node["parent"]
    for at in range(1, size):
        complexity[at] = min(complexity[at], complexity[nodes[at]["parent"]])
    return complexity


@kernel
def owners(nodes: Records, complexity: Floats, price: float) -> Rows:
    """For each node, itself or the leaf that takes its place when pruning at this price."""
    owner = np.zeros(len(nodes), np.uint32)
    for at in range(1, len(nodes)):
        parent = nodes[at]["parent"]
        owner[at] = at if complexity[parent] > price else owner[parent]
    return owner

"""One fold of rpart's cross-validation, as one kernel, so that threads need not take turns."""

import numpy as np

from tidyval.core.arrays import Floats, Ints
from tidyval.core.compiling import instant_kernel, kernel
from tidyval.numerics.cart.grower import grow
from tidyval.numerics.cart.layout import (
    HIGH,
    UNDECIDED,
    Memory,
    RankedColumns,
    Rows,
    Rules,
    Tree,
    TreeOutcome,
)
from tidyval.numerics.cart.pruning import complexities, owners
from tidyval.numerics.cart.routing import descend_plainly
from tidyval.numerics.cart.surrogates import find_surrogates, resume


@instant_kernel
def fold_losses(
    data: RankedColumns,
    target: TreeOutcome,
    all_counts: Floats,
    rules: Rules,
    memory: Memory,
    held: Ints,
    risk: float,
    cps: Floats,
) -> Floats:
    """The weighted sums of the `held` rows' losses, and of their squares, at each of `cps`.

    A cp is a share of `risk`, and not of the risk of the root that the other rows give.
    """
    counts = all_counts.copy()
    for row in held:
        counts[row] = 0.0
    root = grow(data, target, counts, _with(rules, 0, rules.cp), memory).nodes[0]
    scale = risk / (root["risk"] if root["risk"] else risk)
    rules = _with(rules, rules.max_depth, rules.cp * scale)
    tree = grow(data, target, counts, rules, memory)
    complexity = complexities(tree.splits, tree.nodes, rules.cp, rules.max_depth)
    reached, guesses = _reached(data, target, counts, rules, tree, held), _guesses(tree, target)
    sums = np.zeros((2, len(cps)))
    for step in range(len(cps)):
        owner = owners(tree.nodes, complexity, max(cps[step] * scale, rules.cp))
        for i in range(len(held)):
            error = guesses[owner[reached[i]]] - target.y[held[i]]
            loss = (1.0 if error else 0.0) if target.classes else error * error
            weight = target.weights[held[i]] * all_counts[held[i]]
            sums[0, step] += loss * weight
            sums[1, step] += loss * loss * weight
    return sums


@kernel
def _with(rules: Rules, max_depth: int, cp: float) -> Rules:
    min_split, min_leaf, _, _, entropy, levels, surrogates, majority = rules
    return Rules(min_split, min_leaf, max_depth, cp, entropy, levels, surrogates, majority)


@kernel
def _reached(
    data: RankedColumns, target: TreeOutcome, counts: Floats, rules: Rules, tree: Tree, held: Ints
) -> Rows:
    """Unlike in prediction, the majority is that of growth, and a tie goes right."""
    x = np.empty((len(data.x), len(held)))
    for column in range(len(x)):
        for i in range(len(held)):
            x[column, i] = data.x[column, held[i]]
    reached, short = descend_plainly(tree.splits, tree.levels, data.nominal, x)
    if short:
        wanted, fallback = np.zeros(len(tree.nodes), np.bool_), tree.fallback.copy()
        for at in reached:
            wanted[at] = True
        for at in range(len(fallback)):
            if fallback[at] == UNDECIDED and rules.majority:
                fallback[at] = HIGH - tree.nodes[at]["left"]
        limit = min(rules.surrogates, len(x))
        found = find_surrogates(data, target, counts, tree, wanted, limit)
        resume(tree.splits, fallback, tree.levels, data.nominal, found, limit, x, reached)
    return reached


@kernel
def _guesses(tree: Tree, target: TreeOutcome) -> Floats:
    """Each node's mean outcome, or its commonest class."""
    guesses = np.empty(len(tree.nodes))
    for at in range(len(guesses)):
        sums, commonest = tree.sums[at], 0
        for code in range(target.classes):
            commonest = code if sums[code] > sums[commonest] else commonest
        guesses[at] = commonest if target.classes else sums[0] / tree.nodes[at]["weight"]
    return guesses

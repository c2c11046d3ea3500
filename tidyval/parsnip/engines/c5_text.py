"""A C5.0 tree as text, laid out as C5.0 prints it."""

import numpy as np

from tidyval.numerics.c5.layout import BRANCHES, CLASS, COLUMN, EMPTY, FIRST, LEAF, SIDES, Tree
from tidyval.outcomes.predictors import Predictors


def condition(tree: Tree, node: int, branch: int, x: Predictors) -> str:
    """What the rows that take this branch have in common."""
    column, start = tree.nodes[node, [COLUMN, SIDES]].tolist()
    name = x.names[column]
    if start < 0:
        return f"{name} {'>' if branch else '<='} {tree.cuts[node]:.7g}"
    sides = tree.sides[start : start + len(x.levels[column])]
    levels = [x.levels[column][at] for at in np.flatnonzero(sides == branch)]
    if len(levels) == 1:
        return f"{name} = {levels[0]}"
    if column in x.ordered and levels:
        return f"{name} in [{levels[0]}-{levels[-1]}]"
    return f"{name} in {{{','.join(levels)}}}"


def _weight(value: float) -> str:
    return f"{np.floor(10 * value + 0.5) / 10:.8g}"


def leaf_text(tree: Tree, node: int, levels: tuple[str, ...]) -> str:
    """The class, with the leaf's weight and the weight of its errors."""
    label, weight = tree.nodes[node, CLASS], tree.counts[node].sum()
    errors = weight - tree.counts[node, label]
    return f"{levels[label]} ({_weight(weight)}{f'/{_weight(errors)}' if errors >= EMPTY else ''})"


def tree_lines(tree: Tree, x: Predictors, levels: tuple[str, ...]) -> list[str]:
    """Empty leaves come first among a node's branches, and then the shallower subtrees."""
    nodes, lines = tree.nodes.tolist(), []
    if len(nodes) == 1:
        return [f" {leaf_text(tree, 0, levels)}"]
    heights = [0 if weight >= EMPTY else -1 for weight in tree.counts.sum(axis=1)]
    for node, (column, first, branches, *_) in reversed(list(enumerate(nodes))):
        if column != LEAF:
            heights[node] = 1 + max(heights[first : first + branches])

    def branches_of(node: int, margin: str) -> list[tuple[int, int, str, str]]:
        """Each branch with its line's margin and its siblings', the last to be printed first."""
        first, count = nodes[node][FIRST], nodes[node][BRANCHES]
        order = sorted(range(count), key=lambda at: heights[first + at])
        opening = f"{margin[:-4]}:..." if margin else ""
        return [(node, at, margin if at != order[0] else opening, margin) for at in order[::-1]]

    pending = branches_of(0, "")
    while pending:
        node, branch, opening, margin = pending.pop()
        child, line = nodes[node][FIRST] + branch, f"{opening}{condition(tree, node, branch, x)}:"
        if nodes[child][COLUMN] == LEAF:
            line += f" {leaf_text(tree, child, levels)}"
        else:
            # Colons lead down to the node's next branch.
            has_next = bool(pending) and pending[-1][0] == node
            pending += branches_of(child, margin + (":   " if has_next else "    "))
        lines.append(line)
    return lines

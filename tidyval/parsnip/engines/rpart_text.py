"""A tree as a table of its nodes, and as rpart prints it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.factors import from_codes
from tidyval.core.printing import format_numbers
from tidyval.numerics.cart.layout import HIGH

if TYPE_CHECKING:
    from tidyval.parsnip.engines.rpart import RpartFit

_DIGITS = 7


class Condition(NamedTuple):
    """What the rows of a node have in common: a column under or over a cut, or in some levels."""

    column: str
    sign: str
    cut: float = 0.0
    levels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.column + self.sign + (",".join(self.levels) or f"{self.cut:.{_DIGITS}g}")


class NodeTable(NamedTuple):
    """The nodes, depth first and left first. The root has no condition."""

    frame: pl.DataFrame
    conditions: list[Condition | None]


def node_table(fit: "RpartFit") -> NodeTable:
    tree, splits = fit.tree, fit.tree.grown.splits
    order, numbers, names, conditions = [], [], [], []
    pending: list[tuple[int, int, Condition | None]] = [(0, 1, None)]
    while pending:
        at, number, condition = pending.pop()
        inner = tree.complexity[at] > tree.cp
        order.append(at)
        numbers.append(number)
        names.append(fit.x.names[splits["column"][at]] if inner else "<leaf>")
        conditions.append(condition)
        if inner:
            left = int(tree.grown.nodes["left"][at])
            for side, own in ((HIGH - left, 2 * number + 1), (left, 2 * number)):
                pending.append((splits["child"][at] + side, own, _condition(fit, at, side)))
    nodes = tree.grown.nodes[order]
    columns = [
        pl.Series("node", numbers),
        pl.Series("var", names),
        pl.Series("n", nodes["count"].astype(np.int64)),
        pl.Series("wt", nodes["weight"]),
        pl.Series("dev", nodes["risk"]),
    ]
    if not fit.levels:
        columns.append(pl.Series("yval", tree.values[order, 0]))
    else:
        columns.append(from_codes("yval", tree.grown.sums[order].argmax(axis=1), fit.levels))
        shares = zip(fit.levels, fit.probabilities[order].T, strict=True)
        columns += [pl.Series(f".pred_{level}", values) for level, values in shares]
    return NodeTable(pl.DataFrame(columns), conditions)


def _condition(fit: "RpartFit", at: int, side: int) -> Condition:
    split = fit.tree.grown.splits[at]
    column, cut = int(split["column"]), float(split["cut"])
    name, levels = fit.x.names[column], fit.x.levels.get(column)
    if not levels:
        return Condition(name, ">=" if side == HIGH else "< ", cut)
    if column in fit.x.ordered:
        taken = [level for code, level in enumerate(levels) if (code >= cut) == side]
    else:
        run = fit.tree.grown.levels[int(cut) :]
        taken = [levels[entry >> 1] for entry in run[1 : run[0] + 1] if entry & 1 == side]
    return Condition(name, "=", levels=tuple(taken))


def printout(fit: "RpartFit") -> str:
    frame, conditions = node_table(fit)
    if not fit.levels:
        heading, fitted = "deviance, yval", _rounded(frame["yval"])
    else:
        heading, width = "loss, yval, (yprob)", len(fit.levels)
        shares = frame[:, -width:].to_numpy().ravel().tolist()
        texts = (
            format_numbers(shares, nsmall=_DIGITS) if width < 5 else [f"{s:.2g}" for s in shares]
        )
        fitted = [
            f"{level} ({' '.join(texts[row * width : (row + 1) * width])})"
            for row, level in enumerate(frame["yval"])
        ]
    lines = [f"n= {frame['n'][0]} ", "", f"node), split, n, {heading}"]
    lines += ["      * denotes terminal node", ""]
    number_width = len(str(frame["node"].max()))
    for (node, name, n), condition, dev, value in zip(
        frame[:, :3].rows(), conditions, _rounded(frame["dev"]), fitted, strict=True
    ):
        start = f"{'  ' * (node.bit_length() - 1)}{node:>{number_width}})"
        mark = "*" if name == "<leaf>" else " "
        lines.append(f"{start} {condition or 'root'} {n} {dev} {value} {mark}")
    return "\n".join(lines)


def _rounded(values: pl.Series) -> list[str]:
    return format_numbers([float(f"{value:.{_DIGITS}g}") for value in values])

"""A picture of a decision tree."""

from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.parsnip.engines.rpart import RpartFit, tree_of
from tidyval.parsnip.engines.rpart_text import Condition, node_table
from tidyval.plots.labels import literal
from tidyval.plots.style import COLOURS, GUIDE, colours
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_LEAVES = 32
_MOST_LEVELS = 4
_MOST_SHARES = 4


def rpart_plot(x: object, digits: int = 2) -> "ggplot":
    """Draw a fitted `decision_tree`, given as a model, a workflow or the engine's own fit.

    A box has the node's prediction, its class probabilities (for two classes, that of the second)
    and its share of the rows. Rows that meet the condition under it go left. A tree with more
    than 32 leaves is drawn to the depth that fits.
    """
    import plotnine as p9

    fit, digits = tree_of(x, "rpart_plot"), check_whole(digits, "digits", 1, 15)
    nodes, caption = _laid_out(fit, digits)
    parents = nodes.select(parent="node", from_x="x", from_y="y")
    edges = nodes.with_columns(parent=pl.col("node") // 2).join(parents, on="parent").to_pandas()
    width, height = nodes["x"].to_numpy().max() + 1, 1 - nodes["y"].to_numpy().min()
    plot = p9.ggplot(nodes.to_pandas(), p9.aes("x", "y"))
    if not fit.levels:
        plot += p9.scale_fill_gradient(low="#FFFFFF", high=COLOURS[5])
    else:
        plot += p9.scale_fill_manual([_tint(one) for one in colours(len(fit.levels))], drop=False)
    if len(edges):
        questions = nodes.drop_nulls("question").to_pandas()
        across = p9.aes(x="from_x", xend="x", y="from_y - 0.45", yend="from_y - 0.45")
        plot += p9.geom_segment(across, edges, colour=GUIDE)
        plot += p9.geom_segment(p9.aes(xend="x", yend="y + 0.55"), edges, colour=GUIDE)
        plot += p9.geom_segment(p9.aes(xend="x", yend="y - 0.45"), questions, colour=GUIDE)
        asking = p9.aes(y="y - 0.45", label="question")
        plot += p9.geom_label(asking, questions, size=8, fontweight="bold", label_size=0)
    return (
        plot
        + p9.geom_label(p9.aes(label="label", fill="yval"), size=8, show_legend=False)
        + p9.coord_cartesian((-0.7, width - 0.3), (0.6 - height, 0.4), expand=False)
        + p9.labs(caption=caption)
        + p9.theme_void()
        + p9.theme(
            figure_size=(min(max(1.2 * width, 6.4), 24), min(max(1.15 * height, 3), 24)),
            plot_background=p9.element_rect(fill="white", colour="white"),
        )
    )


@verb("ggplot2")
def autoplot(object: RpartFit, **options: Any) -> "ggplot":
    """Draw the tree, with the options of `rpart_plot`."""
    return rpart_plot(object, **options)


def _laid_out(fit: RpartFit, digits: int) -> tuple[pl.DataFrame, str]:
    """The nodes to draw, with leaves evenly spaced and each parent midway above its children."""
    frame, conditions = node_table(fit)
    depths = np.array([node.bit_length() - 1 for node in frame["node"]])
    leaves = 1 + np.bincount(depths, (frame["var"] != "<leaf>").to_numpy()).cumsum()
    deepest = int((leaves <= _MOST_LEAVES).sum())
    caption = "Left where the condition holds." if len(frame) > 1 else ""
    if deepest < depths.max():
        caption += f" The top {deepest} of {depths.max()} levels of splits are shown."
    asked = {
        node // 2: one for node, one in zip(frame["node"], conditions, strict=True) if node % 2 == 0
    }
    frame = frame.with_columns(y=pl.Series(-depths)).filter(depths <= deepest)
    numbers, shown = frame["node"].to_list(), set(frame["node"])
    tips = (node for node in numbers if 2 * node not in shown)
    places = {node: float(place) for place, node in enumerate(tips)}
    questions = {}
    for node in reversed(numbers):
        if node not in places:
            places[node] = (places[2 * node] + places[2 * node + 1]) / 2
            questions[node] = _question(asked[node], digits)
    labels = [_label(fit, row, frame["wt"][0], digits) for row in frame.rows(named=True)]
    return frame.select("node", "y", "yval").with_columns(
        x=pl.Series([places[node] for node in numbers]),
        question=pl.Series([questions.get(node) for node in numbers], dtype=pl.String),
        label=pl.Series(labels),
    ), caption


def _label(fit: RpartFit, node: dict[str, Any], total: float, digits: int) -> str:
    if not fit.levels:
        lines = [_number(node["yval"], digits + 1)]
    else:
        listed = fit.levels[1:] if len(fit.levels) == 2 else fit.levels
        listed = (node["yval"],) if len(listed) > _MOST_SHARES else listed
        shares = (f"{node[f'.pred_{level}']:.{digits}f}" for level in listed)
        lines = [node["yval"], " ".join(share.removeprefix("0") for share in shares)]
    return literal("\n".join([*lines, f"{node['wt'] / total:.0%}"]))


def _question(condition: Condition | None, digits: int) -> str:
    assert condition is not None
    column, sign, cut, levels = condition
    more = f" and {len(levels) - _MOST_LEVELS} more" if len(levels) > _MOST_LEVELS else ""
    value = ", ".join(levels[:_MOST_LEVELS]) + more if levels else _number(cut, digits + 3)
    text = f"{column} {sign.strip()} {value}"
    return literal(fill(text, 28, max_lines=3, placeholder=" ...") if levels else text)


def _number(value: float, digits: int) -> str:
    """To so many significant digits, but with no whole digit lost."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def _tint(colour: str) -> str:
    """A pale, opaque form of a colour, on which black text can be read."""
    return "#" + "".join(f"{160 + part * 95 // 255:02x}" for part in bytes.fromhex(colour[1:]))

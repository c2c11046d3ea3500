"""A picture of a decision tree."""

import re
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.parsnip.engines.rpart import RpartFit, tree_of
from tidyval.parsnip.engines.rpart_text import Condition, node_table
from tidyval.plots.labels import literal
from tidyval.plots.style import COLOURS, GUIDE, PAGE_WIDTH, colours
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_LEAVES = 32
_MOST_LEVELS = 4
_MOST_SHARES = 4
_LEAST_SIZE, _GREATEST_SIZE = 7.5, 11
# As shares of the size of the text.
_LETTER_WIDTH, _LINE_HEIGHT = 0.58, 1.25
# The room round the outer boxes: across in leaves' places, and up and down in lines of text.
_EDGE, _BOX_MARGIN = 0.9, 2.3


def rpart_plot(x: object, digits: int = 2) -> "ggplot":
    """Draw a fitted `decision_tree`, given as a model, a workflow or the engine's own fit.

    A box has the node's prediction, its class probabilities (for two classes, that of the second)
    and its share of the rows, to `digits` places. The purer the node, or the higher its number,
    the deeper its shade. Rows that meet the condition under a box go left. A tree with more than
    32 leaves is drawn to the depth that fits.

    >>> tree = tv.decision_tree("classification").fit("Species ~ .", tv.data("iris"))
    >>> tv.rpart_plot(tree).data["question"].dropna().tolist()
    ['Petal.Length < 2.45', 'Petal.Width < 1.75']
    """
    import plotnine as p9

    fit, digits = tree_of(x, "rpart_plot"), check_whole(digits, "digits", 1, 15)
    nodes, caption = _laid_out(fit, digits)
    nodes, size, inches = _fitted_to_page(nodes)
    parents = nodes.select(parent="node", from_x="x", from_y="fork")
    edges = nodes.with_columns(parent=pl.col("node") // 2).join(parents, on="parent").to_pandas()
    right, bottom = nodes["x"].to_numpy().max(), nodes["y"].to_numpy().min() - _BOX_MARGIN
    plot = p9.ggplot(nodes.to_pandas(), p9.aes("x", "y"))
    if len(edges):
        questions = nodes.drop_nulls("question").to_pandas()
        across = p9.aes(x="from_x", xend="x", y="from_y", yend="from_y")
        plot += p9.geom_segment(across, edges, colour=GUIDE)
        plot += p9.geom_segment(p9.aes(xend="x", yend="from_y"), edges, colour=GUIDE)
        plot += p9.geom_segment(p9.aes(xend="x", yend="fork"), questions, colour=GUIDE)
        asking = p9.aes(y="asked", label="question")
        plot += p9.geom_label(asking, questions, size=size, label_size=0, label_padding=0.1)
    height = min(0.3 + (_BOX_MARGIN - bottom) * _LINE_HEIGHT * size / 72, 24)
    return (
        plot
        + p9.geom_label(p9.aes(label="label", fill="shade"), size=size, label_size=0.4)
        + p9.scale_fill_identity()
        + p9.coord_cartesian((-_EDGE, right + _EDGE), (bottom, _BOX_MARGIN), expand=False)
        + p9.labs(caption=caption)
        + p9.theme_void()
        + p9.theme(
            figure_size=(inches, height),
            plot_caption=p9.element_text(ha="center", size=size),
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
    return frame.select("node", "y").with_columns(
        shade=pl.Series(_shades(fit, frame)),
        x=pl.Series([places[node] for node in numbers]),
        question=pl.Series([questions.get(node) for node in numbers], dtype=pl.String),
        label=pl.Series(labels),
    ), caption


def _fitted_to_page(nodes: pl.DataFrame) -> tuple[pl.DataFrame, float, float]:
    """The nodes in their places, the size of the text, and the figure's width in inches.

    Crowded leaves alternate between two lines. Only past that does the figure outgrow the page.
    """
    places = nodes["x"].to_numpy().max() + 2 * _EDGE
    page = PAGE_WIDTH * 72 / _LETTER_WIDTH / places
    box = 1.5 + 1.1 * max(len(line) for label in nodes["label"] for line in label.splitlines())
    questions = nodes["question"].to_list()
    if _letters_per_place(nodes, questions) > min(page / _GREATEST_SIZE, box):
        questions = [text and "\n".join(_two_lines(text)) for text in questions]
    asking = _letters_per_place(nodes, questions)
    is_staggered = box > asking and page / box < _LEAST_SIZE
    letters = max(asking, box * 0.62 if is_staggered else box)
    size = min(max(page / letters, _LEAST_SIZE), _GREATEST_SIZE)
    inches = min(max(PAGE_WIDTH * size * letters / page, PAGE_WIDTH), 24)
    nodes = nodes.with_columns(question=pl.Series(questions, dtype=pl.String))
    return _in_lines(nodes, is_staggered), size, inches


def _letters_per_place(nodes: pl.DataFrame, questions: list[str | None]) -> float:
    """The room that keeps each condition clear of its neighbours, and of the figure's sides."""
    widths = [text and 1 + max(map(len, text.splitlines())) for text in questions]
    asked = nodes.with_columns(width=pl.Series(widths, dtype=pl.Float64)).drop_nulls("width")
    x, width = pl.col("x"), pl.col("width")
    to_side = pl.min_horizontal(x, nodes["x"].max() - x) + _EDGE
    needs = pl.max_horizontal(width / to_side, ((width + width.shift()) / x.diff()).over("y")) / 2
    return float(asked.sort("x").select(needs).to_numpy().max(initial=0))


def _in_lines(nodes: pl.DataFrame, is_staggered: bool) -> pl.DataFrame:
    """Heights in lines of text: of each box, the condition under it, and the fork under that."""
    box = nodes["label"][0].count("\n") + 1.7
    lines = (pl.col("question").str.count_matches("\n") + 1).max().over("y").fill_null(0)
    nodes = nodes.with_columns(lines=lines)
    steps = nodes.unique("y").sort("y", descending=True)["lines"].to_numpy() + box + 1.3
    levels = steps - steps.cumsum()
    foot = levels[-1] - (box + 0.4) * (pl.col("x") % 2 if is_staggered else pl.lit(0))
    inner = pl.Series(levels[-nodes["y"].to_numpy()])
    nodes = nodes.with_columns(y=pl.when(pl.col("question").is_null()).then(foot).otherwise(inner))
    under = pl.col("y") - box / 2 - 0.3
    return nodes.with_columns(asked=under - pl.col("lines") / 2, fork=under - pl.col("lines") - 0.3)


def _two_lines(question: str) -> list[str]:
    """A condition, broken before its sign unless it is on several lines already."""
    return (
        question.splitlines() if "\n" in question else re.split(r" (?=[<>=])", question, maxsplit=1)
    )


def _shades(fit: RpartFit, frame: pl.DataFrame) -> list[str]:
    if not fit.levels:
        values = frame["yval"].to_numpy()
        return [_tint(COLOURS[0], one) for one in (values - values.min()) / (np.ptp(values) or 1)]
    palette, chance = (
        dict(zip(fit.levels, colours(len(fit.levels)), strict=True)),
        1 / len(fit.levels),
    )
    return [
        _tint(
            palette[row["yval"]], max(row[f".pred_{row['yval']}"] - chance, 0) / (1 - chance or 1)
        )
        for row in frame.rows(named=True)
    ]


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
    return literal(fill(text, 20, max_lines=3, placeholder=" ...") if levels else text)


def _number(value: float, digits: int) -> str:
    """To so many significant digits, but with no whole digit lost."""
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def _tint(colour: str, depth: float) -> str:
    """An opaque form of a colour, from nearly white to as deep as black text can be read on."""
    share = 0.06 + 0.54 * depth
    return "#" + "".join(
        f"{round(255 - share * (255 - part)):02x}" for part in bytes.fromhex(colour[1:])
    )

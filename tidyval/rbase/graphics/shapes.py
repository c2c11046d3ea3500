"""Shapes, axes and notes that are added to the current figure."""

import math
from typing import Any

import numpy as np

from tidyval.core.factors import as_labels
from tidyval.rbase.graphics.adding import coordinates
from tidyval.rbase.graphics.device import colours, current, line_style, numbers, picture
from tidyval.rbase.values import vector

__all__ = ["arrows", "axis", "box", "mtext", "polygon", "rect", "rug"]


def _paint(col: Any, border: Any, size: int) -> list[dict[str, Any]]:
    fills, edges = colours(math.nan if col is None else col, size), colours(border, size)
    return [{"facecolor": fill, "edgecolor": edge} for fill, edge in zip(fills, edges, strict=True)]


@picture()
def polygon(x: Any, y: Any = None, *, col: Any = None, border: Any = 1) -> None:
    """Add the shape that the points enclose."""
    current().fill(*coordinates(x, y), **_paint(col, border, 1)[0])


@picture()
def rect(
    xleft: Any, ybottom: Any, xright: Any, ytop: Any, *, col: Any = None, border: Any = 1
) -> None:
    """Add rectangles."""
    sides = np.column_stack(np.broadcast_arrays(*map(numbers, (xleft, ybottom, xright, ytop))))
    for (left, low, right, high), paint in zip(sides, _paint(col, border, len(sides)), strict=True):
        current().fill([left, right, right, left], [low, low, high, high], **paint)


@picture()
def arrows(
    x0: Any,
    y0: Any,
    x1: Any = None,
    y1: Any = None,
    *,
    angle: float = 30,
    code: int = 2,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    """Add arrows with heads at their starts (1), ends (2) or both (3). At 90 degrees, bars."""
    given = (x0, y0, x0 if x1 is None else x1, y0 if y1 is None else y1)
    kind = "|-|" if angle == 90 else {1: "<-", 2: "->", 3: "<->"}.get(code, "-")
    style = {"arrowstyle": kind, "mutation_scale": 3 if angle == 90 else 10} | line_style(
        col, lty, lwd
    )
    for a, b, c, d in zip(*np.broadcast_arrays(*map(numbers, given)), strict=True):
        current().annotate("", (c, d), (a, b), arrowprops=style)


@picture()
def rug(x: Any, *, side: int = 1, col: Any = 1) -> None:
    """Add a tick for each value along the bottom (1), left (2), top (3) or right (4)."""
    axes, ends = current(), (0, 0.03) if side < 3 else (0.97, 1)
    draw, place = (
        (axes.vlines, axes.get_xaxis_transform())
        if side % 2
        else (axes.hlines, axes.get_yaxis_transform())
    )
    draw(numbers(x), *ends, transform=place, color=colours(col, 1)[0], linewidth=0.5)


@picture()
def axis(side: int, at: Any = None, labels: Any = True) -> None:
    """Put ticks and labels along the bottom (1), left (2), top (3) or right (4)."""
    axes: Any = current()
    if side > 2:
        axes = axes.secondary_xaxis("top") if side == 3 else axes.secondary_yaxis("right")
    if at is not None:
        words = (
            None
            if labels is True
            else []
            if labels is False
            else as_labels(vector(labels)).to_list()
        )
        (axes.xaxis if side % 2 else axes.yaxis).set_ticks(numbers(at), words)


@picture()
def mtext(text: Any, side: int = 3, *, col: Any = 1, cex: float = 1) -> None:
    """Add a note in the bottom (1), left (2), top (3) or right (4) margin."""
    axes, (x, y) = (
        current(),
        {1: (0.5, -0.15), 2: (-0.13, 0.5), 3: (0.5, 1.03), 4: (1.04, 0.5)}[side],
    )
    looks: dict[str, Any] = {"ha": "center", "va": "center", "rotation": 0 if side % 2 else 90}
    words = " ".join(as_labels(vector(text)))
    axes.text(
        x, y, words, transform=axes.transAxes, color=colours(col, 1)[0], size=10 * cex, **looks
    )


@picture()
def box() -> None:
    """Draw the frame around the plot."""
    current().set_frame_on(True)

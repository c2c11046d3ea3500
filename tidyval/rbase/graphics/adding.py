"""What is added to the current figure."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.rbase.graphics.device import (
    MARKERS,
    colours,
    current,
    each,
    line_style,
    numbers,
    picture,
)
from tidyval.rbase.values import elements, is_matrix, vector
from tidyval.verbs import generics
from tidyval.verbs.record import Recorded

__all__ = ["abline", "grid", "legend", "lines", "points", "qqline", "segments", "text", "title"]

_OPEN_SYMBOLS = (0, 1, 2, 5, 6)
_PLACES = {
    "topright": "upper right", "topleft": "upper left", "bottomright": "lower right",
    "bottomleft": "lower left", "top": "upper center", "bottom": "lower center",
    "left": "center left", "right": "center right", "center": "center",
}  # fmt: skip


def coordinates(x: Any, y: Any) -> tuple[Any, Any]:
    """Two vectors; the two columns of `x`; or `x` against its positions."""
    if y is not None:
        across, up = np.broadcast_arrays(numbers(x), numbers(y))
        return across, up
    if isinstance(x, Mapping) and {"x", "y"} <= x.keys():
        return numbers(x["x"]), numbers(x["y"])
    if hasattr(x, "x") and hasattr(x, "y"):
        return numbers(x.x), numbers(x.y)
    if (isinstance(x, pl.DataFrame) or is_matrix(x)) and x.shape[1] > 1:
        return numbers(x[:, 0]), numbers(x[:, 1])
    return np.arange(1, len(vector(x)) + 1), numbers(x)


@picture()
def points(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    col: Any = 1,
    pch: Any = 1,
    cex: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    """Add points, or by `type` a line ("l"), both ("b", "o"), steps ("s") or spikes ("h")."""
    axes, (across, up) = current(), coordinates(x, y)
    style = line_style(col, lty, lwd)
    if type in "lbos":
        axes.plot(across, up, drawstyle="steps-post" if type == "s" else "default", **style)
    if type == "h":
        axes.vlines(across, 0, up, **style)
    if type == "n":
        axes.plot(across, up, alpha=0)
    if type in "pbo":
        inks, symbols = np.array(colours(col, len(up))), np.array(each(pch, len(up)))
        areas = 25 * np.array(each(cex, len(up))) ** 2
        for symbol in np.unique(symbols).tolist():
            rows = symbols == symbol
            is_open = symbol in _OPEN_SYMBOLS
            paint = {"edgecolors": inks[rows], "c": "none"} if is_open else {"c": inks[rows]}
            axes.scatter(across[rows], up[rows], areas[rows], marker=_marker(symbol), **paint)


def _marker(symbol: Any) -> Any:
    return MARKERS.get(symbol) or (symbol if symbol in ".+*xo" else f"${symbol}$")


def lines(
    x: Any,
    y: Any = None,
    type: str = "l",
    *,
    col: Any = 1,
    pch: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    """Add a line through the points, in their order."""
    points(x, y, type, col=col, pch=pch, lty=lty, lwd=lwd)


@picture()
def abline(
    a: Any = None,
    b: Any = None,
    h: Any = None,
    v: Any = None,
    reg: Any = None,
    coef: Any = None,
    *,
    col: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    """Add the line with intercept `a` and slope `b`, a fit's line, or lines at `h` or `v`."""
    axes, style = current(), line_style(col, lty, lwd)
    a = next((line for line in (reg, coef, a) if line is not None), None)
    if a is not None:
        fitted = generics.dispatch("coef", a) if isinstance(a, Recorded) else a
        intercept, slope = [*elements(fitted), *elements(b)][:2]
        middle = float(np.mean(axes.get_xlim()))
        axes.axline((middle, intercept + slope * middle), slope=slope, **style)
    for height in elements(h):
        axes.axhline(height, **style)
    for place in elements(v):
        axes.axvline(place, **style)


@picture()
def qqline(y: Any, *, col: Any = 1, lty: Any = 1, lwd: Any = 1) -> None:
    """Add the line through the quartiles to a plot by `qqnorm`."""
    from scipy.special import ndtri

    low, high = np.nanquantile(numbers(y), [0.25, 0.75])
    abline((low + high) / 2, (high - low) / (2 * ndtri(0.75)), col=col, lty=lty, lwd=lwd)


@picture()
def segments(
    x0: Any, y0: Any, x1: Any = None, y1: Any = None, *, col: Any = 1, lty: Any = 1, lwd: Any = 1
) -> None:
    """Add a line between each pair of points."""
    ends = np.broadcast_arrays(
        *map(numbers, (x0, x0 if x1 is None else x1, y0, y0 if y1 is None else y1))
    )
    current().plot(ends[:2], ends[2:], **line_style(col, lty, lwd))


@picture()
def text(
    x: Any, y: Any = None, labels: Any = None, *, pos: int = 0, col: Any = 1, cex: float = 1
) -> None:
    """Add labels at points, or by `pos` below (1), left of (2), above (3) or right of (4) them."""
    if isinstance(x, Recorded):
        # The picture of a tree has its labels already.
        return
    across, up = coordinates(x, y)
    words = range(1, len(up) + 1) if labels is None else each(as_labels(vector(labels)), len(up))
    sides = {
        "ha": {2: "right", 4: "left"}.get(pos, "center"),
        "va": {1: "top", 3: "bottom"}.get(pos, "center"),
    }
    for at_x, at_y, word, ink in zip(across, up, words, colours(col, len(up)), strict=True):
        current().text(at_x, at_y, str(word), sides, color=ink, size=10 * cex)


@picture()
def legend(
    x: Any,
    y: Any = None,
    legend: Any = None,
    *,
    fill: Any = None,
    col: Any = 1,
    lty: Any = None,
    lwd: Any = None,
    pch: Any = None,
    bty: str = "o",
    cex: float = 1,
    title: str | None = None,
) -> None:
    """Add a key, at a place such as "topright" or with its top left corner at `x` and `y`."""
    from matplotlib.lines import Line2D

    words = as_labels(vector(y if legend is None else legend)).to_list()
    size, has_lines = len(words), lty is not None or lwd is not None
    inks = colours(col if fill is None else fill, size)
    kinds = each(int(has_lines) if lty is None else lty, size)
    symbols = each(15 if fill is not None else np.nan if pch is None else pch, size)
    keys = [
        Line2D([], [], marker=MARKERS.get(symbol), **line_style(ink, kind or 0, lwd))
        if lwd is not None
        else Line2D([], [], marker=MARKERS.get(symbol), **line_style(ink, kind or 0))
        for ink, kind, symbol in zip(inks, kinds, symbols, strict=True)
    ]
    axes = current()
    if isinstance(x, str) and x not in _PLACES:
        raise ArgumentError(f"`x` must be a number or one of {', '.join(_PLACES)}, not {x!r}.")
    place: dict[str, Any] = {"loc": _PLACES.get(x, "upper left")}
    place |= {} if x in _PLACES else {"bbox_to_anchor": (x, y), "bbox_transform": axes.transData}
    axes.legend(keys, words, frameon=bty != "n", fontsize=10 * cex, title=title, **place)


@picture()
def title(main: Any = None, *, xlab: Any = None, ylab: Any = None) -> None:
    """Add a title, or name the axes."""
    given = {"title": main, "xlabel": xlab, "ylabel": ylab}
    current().set(**{name: words for name, words in given.items() if words is not None})


@picture()
def grid() -> None:
    """Add dotted lines at the ticks."""
    current().grid(linestyle="dotted")

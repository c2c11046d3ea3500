"""The calls that begin a figure."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.factors import as_factor, is_nominal, levels_of
from tidyval.plots.generic import autoplot
from tidyval.rbase.counting import table
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.graphics.adding import points
from tidyval.rbase.graphics.device import (
    begin,
    begin_panels,
    colours,
    current,
    draw,
    each,
    numbers,
    picture,
)
from tidyval.rbase.graphics.spreads import barplot, boxplot
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.values import (
    Counts,
    elements,
    is_matrix,
    is_scalar,
    vector,
)
from tidyval.verbs.record import Recorded

__all__ = [
    "corrplot", "curve", "density", "matlines", "matplot", "pairs", "plot", "qqnorm",
]  # fmt: skip

_MOST_PANELS = 15


@picture()
def plot(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    col: Any = 1,
    pch: Any = 1,
    cex: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
) -> None:
    """R's `plot`: of vectors, a factor, a frame's pairs of columns, or a model's own picture."""
    is_table = isinstance(x, pl.DataFrame) or is_matrix(x)
    is_vector = is_scalar(x) or isinstance(x, pl.Series | np.ndarray | range | list | Mapping)
    if callable(x) and not isinstance(x, Recorded):
        knots = getattr(x, "knots", None)
        low, high = (0, 1) if xlim is None else elements(xlim)
        across = vector(np.linspace(low, high, 101) if knots is None else knots)
        plot(
            across,
            x(across),
            "l" if knots is None else "s",
            main=main,
            xlab=xlab,
            ylab=ylab,
            col=col,
        )
    elif not (is_table or is_vector):
        _object_plot(x, main)
    elif isinstance(x, Counts) and y is None:
        barplot(x, main=main, xlab=xlab, ylab=ylab, col=col)
    elif is_matrix(x) and not isinstance(x, np.ndarray):
        barplot(np.asarray(x).T, names_arg=list(x.index), main=main, xlab=xlab)
    elif isinstance(x, pl.DataFrame) and x.width > 2:
        pairs(x, main=main, col=col)
    elif isinstance(x, pl.Series) and is_nominal(x.dtype):
        if y is None or is_nominal(vector(y).dtype):
            barplot(table(x) if y is None else table(y, x), main=main, xlab=xlab)
        else:
            boxplot(y, by=x, main=main, xlab=xlab, ylab=ylab, ylim=ylim)
    else:
        axes = begin(main, xlab, ylab, xlim=xlim, ylim=ylim)
        axes.set(**{f"{axis}scale": "log" for axis in log})
        is_curve = isinstance(x, Mapping) and list(x) == ["x", "y"] and len(vector(x["x"])) == 512
        points(x, y, "l" if is_curve else type, col=col, pch=pch, cex=cex, lty=lty, lwd=lwd)


@picture()
def curve(
    expr: Callable[[Any], Any],
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    **looks: Any,
) -> None:
    """The graph of a function, in a new figure or added to the current one."""
    low, high = current().get_xlim() if add else (0, 1)
    across = pl.Series(
        np.linspace(low if from_ is None else from_, high if to is None else to, int(n))
    )
    (points if add else plot)(across, expr(across), "l", **looks)


def density(x: Any, *, adjust: float = 1, na_rm: bool = False) -> dict[str, Any]:
    """The `x` and `y` of a Gaussian kernel estimate with R's bandwidth, to be drawn."""
    values = numbers(vector(x).drop_nulls() if na_rm else x).astype(float)
    spread = values.std(ddof=1)
    quartiles = np.ptp(np.quantile(values, [0.25, 0.75])) / 1.34
    width = adjust * 0.9 * (min(spread, quartiles) or spread or 1) * len(values) ** -0.2
    across = np.linspace(values.min() - 3 * width, values.max() + 3 * width, 512)
    heights = [np.exp(-(((at - values) / width) ** 2) / 2).mean() for at in across]
    return {"x": across, "y": np.array(heights) / (width * math.sqrt(math.tau))}


@picture()
def matplot(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    col: Any = range(1, 7),
    lty: Any = range(1, 6),
    lwd: Any = 1,
) -> None:
    """Each column of a matrix against `x`, or against the rows' numbers."""
    begin(main, xlab, ylab, xlim=xlim, ylim=ylim)
    matlines(x, y, type, col=col, lty=lty, lwd=lwd)


@picture()
def matlines(
    x: Any,
    y: Any = None,
    type: str = "l",
    *,
    col: Any = range(1, 7),
    lty: Any = range(1, 6),
    lwd: Any = 1,
) -> None:
    """Add a line for each column of a matrix."""
    columns = np.asarray(as_matrix(x if y is None else y)).T
    across = range(1, columns.shape[1] + 1) if y is None else x
    for up, ink, kind in zip(
        columns, colours(col, len(columns)), each(lty, len(columns)), strict=True
    ):
        points(across, up, type, col=ink, lty=kind, lwd=lwd)


def _object_plot(x: Any, main: Any) -> None:
    import plotnine as p9
    from plotnine.composition import Compose

    drawn = x if isinstance(x, p9.ggplot | Compose) else autoplot(x)
    draw(drawn if main is None else drawn + p9.ggtitle(main))


@picture()
def qqnorm(
    y: Any,
    *,
    main: Any = "Normal Q-Q Plot",
    xlab: Any = "Theoretical Quantiles",
    ylab: Any = "Sample Quantiles",
    col: Any = 1,
    pch: Any = 1,
) -> None:
    """The sorted values against the normal distribution's quantiles."""
    from scipy.special import ndtri

    values = numbers(vector(y).drop_nulls().sort())
    offset = 3 / 8 if len(values) <= 10 else 1 / 2
    shares = (np.arange(1, len(values) + 1) - offset) / (len(values) + 1 - 2 * offset)
    begin(main, xlab, ylab)
    points(ndtri(shares), values, col=col, pch=pch)


@picture()
def pairs(x: Any, *, main: Any = None, col: Any = 1) -> None:
    """A scatter plot of each pair of a frame's columns, or of the first fifteen."""
    columns = as_tibble(x).get_columns()[:_MOST_PANELS]
    values = [numbers(as_factor(c) if is_nominal(c.dtype) else c) for c in columns]
    panels, inks = begin_panels(len(columns), len(columns), main), colours(col, len(values[0]))
    for (i, j), axes in np.ndenumerate(panels):
        axes.set(xticks=[], yticks=[])
        if i == j:
            axes.text(0.5, 0.5, columns[i].name, ha="center", va="center", size=8)
        else:
            axes.scatter(values[j], values[i], 4, inks[0] if len(set(inks)) == 1 else inks)


@picture()
def corrplot(
    corr: Any,
    method: str = "circle",
    type: str = "full",
    *,
    order: str = "original",
    diag: bool = True,
    title: Any = None,
    addCoef_col: Any = None,
    tl_cex: float = 1,
    tl_col: Any = 1,
    tl_srt: float = 90,
    number_cex: float = 1,
) -> None:
    """A matrix of correlations as coloured marks, or with `method="number"` as figures."""
    cells, labels = np.asarray(corr, dtype=float), list(getattr(corr, "columns", ()))
    arranged = _arrangement(cells, labels, order)
    cells = cells[np.ix_(arranged, arranged)]
    rows, columns = np.indices(cells.shape)
    kept = {"lower": rows >= columns, "upper": rows <= columns}.get(type, rows >= 0)
    kept &= diag | (rows != columns)
    axes, size = begin(title, xlim=(-0.5, len(cells) - 0.5), ylim=(len(cells) - 0.5, -0.5)), 250
    areas = (size / len(cells)) ** 2 * (1 if method in ("color", "shade") else abs(cells[kept]))
    marks = axes.scatter(
        columns[kept], rows[kept], areas * (method != "number"), cells[kept],
        marker="o" if method in ("circle", "ellipse", "pie") else "s", cmap="RdBu", vmin=-1, vmax=1,
    )  # fmt: skip
    if method == "number" or addCoef_col is not None:
        ink = colours(1 if addCoef_col is None else addCoef_col, 1)[0]
        for i, j in zip(rows[kept], columns[kept], strict=True):
            place = {"ha": "center", "va": "center"}
            axes.text(j, i, f"{cells[i, j]:.2f}", place, color=ink, size=8 * number_cex)
    names = [labels[at] for at in arranged] if labels else arranged + 1
    looks: dict[str, Any] = {"size": 9 * tl_cex, "color": colours(tl_col, 1)[0]}
    axes.set_xticks(range(len(cells)), names, rotation=tl_srt, **looks)
    axes.set_yticks(range(len(cells)), names, **looks)
    axes.set_aspect("equal")
    axes.figure.colorbar(marks)


def _arrangement(cells: Any, labels: list[str], order: str) -> Any:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if order == "hclust":
        return leaves_list(linkage(1 - cells[np.triu_indices(len(cells), 1)], "complete"))
    if order == "alphabet":
        return np.array([labels.index(name) for name in levels_of(as_factor(vector(labels)).dtype)])
    if order in ("FPC", "AOE"):
        second, first = np.linalg.eigh(cells)[1][:, -2:].T
        return np.argsort(first if order == "FPC" else np.arctan2(second, first))
    return np.arange(len(cells))

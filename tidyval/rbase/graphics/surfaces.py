"""Pictures of a matrix's cells."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tidyval.rbase.graphics.device import (
    begin,
    colours,
    current,
    numbers,
    picture,
)
from tidyval.rbase.matrices import as_matrix
from tidyval.rbase.numerical import pretty
from tidyval.rbase.values import labels_of, vector

__all__ = ["contour", "heatmap", "image", "persp"]


def _grid(x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    """As in R, the rows of `z` run along `x`."""
    if isinstance(x, Mapping):
        x, y, z = x["x"], x["y"], x["z"]
    elif z is None:
        x, z = None, x
    cells = np.asarray(as_matrix(z), dtype=float)
    across, up = (
        np.linspace(0, 1, n) if v is None else numbers(v)
        for v, n in zip((x, y), cells.shape, strict=True)
    )
    return across, up, cells.T


def _palette(col: Any) -> Any:
    from matplotlib.colors import ListedColormap

    return "YlOrRd" if col is None else ListedColormap(colours(col, len(vector(col))))


@picture()
def image(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    *,
    col: Any = None,
    add: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> None:
    """A coloured tile for each cell."""
    axes = current() if add else begin(main, xlab, ylab)
    axes.pcolormesh(*_grid(x, y, z), cmap=_palette(col), shading="auto")


@picture()
def contour(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    *,
    nlevels: int = 10,
    levels: Any = None,
    drawlabels: bool = True,
    add: bool = False,
    col: Any = 1,
    lwd: Any = 1,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
) -> None:
    """Lines of equal height, at the `levels` or at about `nlevels` round ones."""
    axes, grid = current() if add else begin(main, xlab, ylab), _grid(x, y, z)
    heights = np.sort(numbers(pretty(grid[2], nlevels) if levels is None else levels))
    lines = axes.contour(*grid, levels=heights, colors=colours(col, len(heights)), linewidths=lwd)
    if drawlabels:
        axes.clabel(lines, fontsize=7)


@picture()
def persp(
    x: Any = None,
    y: Any = None,
    z: Any = None,
    *,
    theta: float = 0,
    phi: float = 15,
    col: Any = "white",
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    zlab: Any = None,
) -> None:
    """A surface, seen from the direction `theta` and the height `phi`, in degrees."""
    (across, up, cells), flat = _grid(x, y, z), begin(main)
    flat.set_axis_off()
    axes: Any = flat.figure.add_subplot(projection="3d", azim=theta - 90, elev=phi)
    axes.plot_surface(
        *np.meshgrid(across, up), cells, color=colours(col, 1)[0], edgecolor="black", linewidth=0.2
    )
    axes.set(xlabel=xlab or "", ylabel=ylab or "", zlabel=zlab or "")


@picture()
def heatmap(
    x: Any,
    Rowv: Any = None,
    Colv: Any = None,
    *,
    symm: bool = False,
    scale: str | None = None,
    col: Any = None,
    main: Any = None,
) -> None:
    """Tiles in the order of a clustering, unless `Rowv` or `Colv` is NA. No trees are drawn."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    cells = np.asarray(as_matrix(x), dtype=float)
    orders = [
        leaves_list(linkage(lines, "complete")) if wish is None else np.arange(len(lines))
        for lines, wish in ((cells, Rowv), (cells.T, Colv))
    ]
    over = {"row": 1, "column": 0, "none": None}[scale or ("none" if symm else "row")]
    if over is not None:
        cells = (cells - cells.mean(over, keepdims=True)) / cells.std(over, keepdims=True)
    axes = begin(main)
    axes.imshow(cells[np.ix_(*orders)], _palette(col), aspect="auto", origin="lower")
    for ticks, order, names in zip((axes.yaxis, axes.xaxis), orders, labels_of(x), strict=True):
        ticks.set_ticks(
            range(len(order)), [names[at] for at in order] if names else order + 1, size=7
        )
    axes.tick_params("x", rotation=90)

"""The figure being drawn, R's colours and symbols, and the guard around a picture."""

import atexit
import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import codes
from tidyval.rbase.conditions import MISTAKES
from tidyval.rbase.values import elements, vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["Skipped", "draw", "drawn", "last_plot", "picture", "say_skipped", "show"]

_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
# R's numbered shades of a colour are this much as bright as the colour itself.
_SHADES = {"1": 1.0, "2": 0.932, "3": 0.804, "4": 0.548}
MARKERS = dict(enumerate("so^+xDvX*dPHsXsso^Do.osD^v"))
LINE_TYPES = dict(enumerate(["none", "solid", "dashed", "dotted", "dashdot", "dashed", "dashdot"]))
_open: list["Axes"] = []
_latest: list[Any] = []


class Target(NamedTuple):
    """A file for the `figures`, with their `size` in inches."""

    path: Path
    size: tuple[float, float]
    dpi: float
    figures: list["Figure"]


targets: list[Target] = []
"""The files that are open for pictures. The last takes them."""


@contextmanager
def picture() -> Iterator[None]:
    """Draw a picture, or else warn of why it could not be drawn, and let the script go on."""
    from plotnine.exceptions import PlotnineError

    try:
        yield
    except (*MISTAKES, PlotnineError, ImportError) as error:
        warn(f"A picture was not drawn. {type(error).__name__}: {error}")


@picture()
def draw(plot: Any) -> None:
    """Show a plot, or else warn of why it could not be drawn."""
    import matplotlib.pyplot as plt
    from plotnine.composition import Compose

    _latest[:] = [plot]
    if targets and not isinstance(plot, Skipped):
        show()
        targets[-1].figures.append(figure_of(plot))
    elif isinstance(plot, Compose):
        # plotnine closes a composition's figure, and from matplotlib 3.11 on cannot open it again.
        figure = plt.figure(figure_of(plot))
        plt.show()
        plt.close(figure)
    else:
        plot.show()


def figure_of(plot: Any) -> "Figure":
    figure: Figure = deepcopy(plot).draw()
    return figure


def last_plot() -> Any:
    """The plot that `draw` was last given."""
    if not _latest:
        raise ArgumentError("No plot has been shown. Name the one that is meant.")
    return _latest[0]


def say_skipped(reason: str, *computed: object) -> None:
    """Stand for a call that only shows something. What it would have `computed` is still run."""
    print(f"Skipped: {reason}")


class Skipped:
    """A picture that is not covered. What it would have `computed` is still run."""

    def __init__(self, reason: str, *computed: object) -> None:
        self.reason = reason

    def __add__(self, other: object) -> "Skipped":
        return self

    __radd__ = __or__ = __and__ = __truediv__ = __add__

    def __repr__(self) -> str:
        return f"Skipped: {self.reason}"

    def show(self) -> None:
        """Say so. What is added to this picture goes to a figure that is never shown."""
        from matplotlib.figure import Figure

        show()
        _open.append(Figure().subplots())
        say_skipped(self.reason)


@atexit.register
def show() -> None:
    """Show the figure that `plot` began, if there is one."""
    if _open:
        import matplotlib.pyplot as plt

        figure = _open.pop().figure
        whole = figure.get_figure(root=True)
        if whole is not None and figure.canvas.manager is not None and targets:
            targets[-1].figures.append(whole)
        elif figure.canvas.manager is not None:
            plt.show()
        plt.close(whole)


def begin(main: Any = None, xlab: Any = None, ylab: Any = None, **limits: Any) -> "Axes":
    """The axes of a new figure. `limits` are `xlim` and `ylim`."""
    axes: Axes = begin_panels(1, 1, main)[0, 0]
    axes.set(xlabel=xlab or "", ylabel=ylab or "")
    axes.set(**{name: tuple(elements(ends)) for name, ends in limits.items() if ends is not None})
    return axes


def begin_panels(rows: int, columns: int, main: Any = None) -> Any:
    import matplotlib.pyplot as plt

    show()
    figure, panels = plt.subplots(rows, columns, squeeze=False)
    figure.suptitle(main or "")
    _open.append(panels[0, 0])
    return panels


def current() -> "Axes":
    if not _open:
        raise ArgumentError("There is no plot to add to. Call plot() first.")
    return _open[-1]


def numbers(x: Any) -> Any:
    """Values as an axis takes them. A factor gives the numbers of its levels."""
    values = vector(x)
    values = values.cast(pl.Float64) if values.dtype == pl.Boolean else values
    return codes(values) + 1 if isinstance(values.dtype, pl.Enum) else values.to_numpy()


def each(setting: Any, size: int) -> list[Any]:
    """A setting for each of several marks, recycled."""
    values = numbers(setting).tolist()
    return [values[at % len(values)] for at in range(size)]


def colour(value: Any) -> str:
    """One of R's colours, by its name or by its number in the palette."""
    from matplotlib.colors import is_color_like, to_hex, to_rgb

    if not isinstance(value, str) or value.isdigit():
        is_blank = value is None or np.isnan(float(value)) or not int(value)
        return "none" if is_blank else _PALETTE[(int(value) - 1) % len(_PALETTE)]
    name = value.replace(" ", "").lower()
    if grey := re.fullmatch(r"gr[ae]y(\d{1,2}|100)", name):
        return "#" + f"{int(int(grey[1]) * 2.55 + 0.5):02x}" * 3
    if (shade := re.fullmatch(r"([a-z]+)([1-4])", name)) and is_color_like(shade[1]):
        red, green, blue = to_rgb(shade[1])
        scale = _SHADES[shade[2]] / (max(red, green, blue) or 1)
        return to_hex((min(red * scale, 1), min(green * scale, 1), min(blue * scale, 1)))
    return "none" if name == "transparent" else name


def colours(setting: Any, size: int) -> list[str]:
    values = each(setting, size)
    known = {value: colour(value) for value in set(values)}
    return [known[value] for value in values]


def line_style(col: Any = 1, lty: Any = 1, lwd: Any = 1) -> dict[str, Any]:
    (kind,), (width,) = each(lty, 1), each(lwd, 1)
    style = {"longdash": "dashed", "dotdash": "dashdot"}.get(kind, LINE_TYPES.get(kind, kind))
    return {"color": colours(col, 1)[0], "linestyle": style, "linewidth": width}


def drawn(plot: Any) -> Any:
    """Show a plot, and pass it on."""
    draw(plot)
    return plot

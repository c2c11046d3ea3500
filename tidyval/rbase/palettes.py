"""R's colours, as strings such as #FF0000."""

import colorsys
import warnings
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from tidyval.core.arguments import check_choice
from tidyval.rbase.values import cycled, simplest, vector

__all__ = [
    "adjustcolor", "brewer_pal", "colorRampPalette", "gray", "gray_colors", "grey",
    "grey_colors", "heat_colors", "hsv", "rainbow", "rgb", "viridis",
]  # fmt: skip

_BREWER: dict[Literal["div", "qual", "seq"], str] = {
    "div": "BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral",
    "qual": "Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3",
    "seq": """Blues BuGn BuPu GnBu Greens Greys Oranges OrRd PuBu PuBuGn PuRd Purples RdPu Reds
        YlGn YlGnBu YlOrBr YlOrRd""",
}


def _channels(col: Any) -> Any:
    from matplotlib.colors import to_rgba_array

    from tidyval.rbase.graphics.device import colours

    # Green and grey are X11's in R, and the web's in matplotlib.
    x11 = {
        "green": "#00FF00",
        "gray": "#BEBEBE",
        "grey": "#BEBEBE",
        "purple": "#A020F0",
        "maroon": "#B03060",
    }
    return to_rgba_array([x11.get(name, name) for name in colours(col, len(vector(col)))])


def rgb(red: Any, green: Any, blue: Any, alpha: Any = None, *, maxColorValue: float = 1) -> Any:
    """The colours with these amounts of each light, and optionally this opacity."""
    given = [vector(part) for part in (red, green, blue, alpha) if part is not None]
    size = max(map(len, given))
    amounts = np.column_stack([cycled(part, size) for part in given]) / maxColorValue * 255
    levels = (amounts + (1e-9 if maxColorValue == 255 else 0.5)).astype(int)
    return simplest(vector(["#" + "".join(f"{level:02X}" for level in row) for row in levels]))


def gray(level: Any, alpha: Any = None) -> Any:
    """Greys from black (0) to white (1)."""
    return rgb(level, level, level, alpha)


def gray_colors(n: int, start: float = 0.3, end: float = 0.9) -> Any:
    """Greys that look evenly spaced."""
    return gray(np.linspace(start**2.2, end**2.2, int(n)) ** (1 / 2.2))


grey, grey_colors = gray, gray_colors


def hsv(h: Any = 1, s: Any = 1, v: Any = 1, alpha: Any = None) -> Any:
    """The colours with this hue, saturation and value."""
    parts = np.broadcast_arrays(*(vector(part).to_numpy() for part in (h, s, v)))
    red, green, blue = zip(*map(colorsys.hsv_to_rgb, *parts), strict=True)
    return rgb(red, green, blue, alpha)


def rainbow(n: int, s: float = 1, v: float = 1, *, alpha: Any = None) -> Any:
    """Hues from red, evenly spaced."""
    return hsv(np.arange(int(n)) / int(n), s, v, alpha)


def heat_colors(n: int, alpha: Any = None) -> Any:
    """Colours from red through yellow towards white."""
    pale = int(n) // 4
    hues = np.r_[np.linspace(0, 1 / 6, int(n) - pale), [1 / 6] * pale]
    fading = 1 - (np.arange(pale) + 0.5) / max(pale, 1)
    return hsv(hues, np.r_[[1] * (int(n) - pale), fading], 1, alpha)


def adjustcolor(col: Any, alpha_f: float = 1) -> Any:
    """The colours, with their opacity times a factor."""
    red, green, blue, alpha = _channels(col).T
    return rgb(red, green, blue, np.minimum(alpha * alpha_f, 1))


def colorRampPalette(colors: Any) -> Callable[[int], Any]:
    """The function that gives so many colours on the way through these."""
    stops = _channels(colors)[:, :3] * 255

    def ramp(n: int) -> Any:
        places = np.linspace(0, 1, int(n)), np.linspace(0, 1, len(stops))
        red, green, blue = (np.interp(*places, light) for light in stops.T)
        return rgb(red, green, blue, maxColorValue=255)

    return ramp


def brewer_pal(n: int, name: str) -> Any:
    """ColorBrewer's palette of `n` colours, or of the nearest number that it has."""
    from mizani.palettes import brewer_pal as palette

    kinds = {each: kind for kind, names in _BREWER.items() for each in names.split()}
    made = palette(kinds[check_choice(name, "name", kinds)], name)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        # Past the palette's last colour, mizani gives None with a warning.
        found = made(max(int(n), 3))
    return vector([colour.upper() for colour in found if colour])


def viridis(
    n: int,
    alpha: float = 1,
    begin: float = 0,
    end: float = 1,
    direction: int = 1,
    option: str = "D",
) -> Any:
    """`n` colours along one of matplotlib's even scales, to within a shade of viridis's own."""
    from matplotlib import colormaps

    names = dict(zip("ABCDE", ("magma", "inferno", "plasma", "viridis", "cividis"), strict=True))
    scale = colormaps[check_choice(names.get(option, option), "option", names.values())]
    ends = (end, begin) if direction < 0 else (begin, end)
    red, green, blue, _ = scale(np.linspace(*ends, int(n))).T
    return rgb(red, green, blue, alpha)

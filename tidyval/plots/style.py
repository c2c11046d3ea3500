"""The look that all plots share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plotnine import theme

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
GUIDE = "#808080"
PAGE_WIDTH = 6.4
"""In inches. A wider figure is shrunk to fit a page, and its text with it."""


def colours(count: int) -> list[str]:
    """Colours for that many groups; viridis once the palette runs out."""
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    from matplotlib import colormaps, colors

    return [colors.to_hex(colormaps["viridis"](i / count)) for i in range(count)]


def page_for(rows: int) -> "theme":
    """A figure as wide as a page's text, and tall enough for so many rows of panels."""
    from plotnine import theme

    return theme(figure_size=(PAGE_WIDTH, min(max(1.2 + 1.5 * rows, 4.8), 9.6)))


def house_theme() -> "theme":
    from plotnine import theme_bw

    return theme_bw()

"""What ggplot2's companions do, for plotnine."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from tidyval.rbase.values import elements

__all__ = ["arranged", "geom_contour", "label_comma", "label_dollar", "label_percent"]


def arranged(*plots: Any, ncol: int | None = None, nrow: int | None = None) -> Any:
    """Several plots in a grid that is filled row by row."""
    import plotnine as p9

    every = [p for given in plots for p in (elements(given) if _is_list(given) else [given])]
    rows = nrow or math.ceil(math.sqrt(len(every)))
    width = int(ncol or math.ceil(len(every) / rows))
    lines = [every[at : at + width] for at in range(0, len(every), width)]
    lines[-1] += [p9.ggplot() + p9.theme_void()] * (width - len(lines[-1]))
    return reduce(operator.truediv, (reduce(operator.or_, line) for line in lines))


def geom_contour(
    mapping: Any = None, data: Any = None, *, breaks: Any = None, bins: int = 10, **looks: Any
) -> Any:
    """A layer of the lines along which `z` is level, over a full grid of `x` and `y`."""
    import plotnine as p9

    from tidyval.rbase.graphics.contours import stat_contour

    levels = None if breaks is None else elements(breaks)
    return p9.geom_path(mapping, data, stat=stat_contour, breaks=levels, bins=bins, **looks)


def _is_list(x: Any) -> bool:
    return isinstance(x, list | dict)


def _labeller(form: str, scale: float = 1) -> Callable[[Any], list[str]]:
    return lambda breaks: [form.format(float(f"{scale * value:.10g}")) for value in breaks]


def label_percent() -> Callable[[Any], list[str]]:
    """Write an axis's shares as percentages."""
    return _labeller("{:g}%", 100)


def label_comma() -> Callable[[Any], list[str]]:
    """Write an axis's numbers in full, with commas between thousands."""
    return _labeller("{:,.12g}")


def label_dollar() -> Callable[[Any], list[str]]:
    """Write an axis's numbers as dollars."""
    return _labeller("${:,.12g}")

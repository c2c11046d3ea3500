"""What ggplot2's companions do, for plotnine."""

import math
import operator
from collections.abc import Callable
from copy import deepcopy
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.local import LoessPrediction, loess
from tidyval.parsnip.stats import lm
from tidyval.random.draws import runif
from tidyval.rbase.values import elements

__all__ = [
    "arranged",
    "geom_contour",
    "label_comma",
    "label_dollar",
    "label_percent",
    "lm_smoother",
    "loess_smoother",
    "theme_set",
    "with_jitter_drawn",
]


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


def _points_and_places(data: Any, xseq: Any) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = pl.DataFrame({name: data[name].to_numpy(float) for name in ("x", "y")})
    return rows, pl.DataFrame({"x": np.asarray(xseq, float)})


def lm_smoother(formula: str) -> Callable[[Any, Any, dict[str, Any]], Any]:
    """A `method` for plotnine's `geom_smooth` that fits R's formula of `y` and `x`."""

    def smoothed(data: Any, xseq: Any, params: dict[str, Any]) -> Any:
        rows, places = _points_and_places(data, xseq)
        found = lm(formula, rows).predict(places, interval="confidence", level=params["level"])
        assert isinstance(found, pl.DataFrame)
        band = {"ymin": found["lwr"], "ymax": found["upr"]} if params["se"] else {}
        return places.with_columns(y=found["fit"], **band).to_pandas()

    return smoothed


def loess_smoother(data: Any, xseq: Any, params: dict[str, Any]) -> Any:
    """R's loess and its band, as the `method` of plotnine's `geom_smooth`."""
    from scipy.special import stdtrit

    rows, places = _points_and_places(data, xseq)
    found = loess("y ~ x", rows, span=params["span"]).predict(places, se=True)
    assert isinstance(found, LoessPrediction)
    reach = found.se_fit * stdtrit(found.df, (1 + params["level"]) / 2)
    band = {"ymin": found.fit - reach, "ymax": found.fit + reach} if params["se"] else {}
    return places.with_columns(y=found.fit, **band).to_pandas()


def theme_set(new: Any) -> None:
    """Set the theme of later plots. One that is not whole, or several, add to the present one."""
    import plotnine as p9

    for part in new if isinstance(new, list) else [new]:
        if isinstance(part, list):
            theme_set(part)
        else:
            p9.theme_set(deepcopy(p9.theme_get()) + part)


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


def with_jitter_drawn(plot: Any) -> Any:
    """The plot, after the number for each row that lattice draws to scatter a density's points."""
    runif(len(plot.data))
    return plot

"""Pictures of profiles and of SHAP values."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.core.factors import as_factor
from tidyval.plots.generic import FRAME_PLOTS
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme

if TYPE_CHECKING:
    from plotnine import ggplot


def _profiles(table: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    lines = pl.DataFrame({"x": table.to_series(), "row": table[".row"], "y": table[".profile"]})
    return (
        p9.ggplot(lines.to_pandas(), p9.aes("x", "y", group="row"))
        + p9.geom_line(colour=COLOURS[0], alpha=0.3)
        + p9.labs(x=table.columns[0], y="Prediction")
        + house_theme()
    )


def _dependence(table: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    is_grouped = table.columns[1] != ".dependence"
    groups = as_factor(table.to_series(1) if is_grouped else pl.Series([""] * table.height))
    means = pl.DataFrame({"x": table.to_series(), "group": groups, "y": table[".dependence"]})
    marks = p9.geom_line if means["x"].dtype.is_numeric() else p9.geom_point
    return (
        p9.ggplot(means.to_pandas(), p9.aes("x", "y", colour="group", group="group"))
        + marks(show_legend=is_grouped)
        + p9.scale_colour_manual(values=colours(groups.n_unique()))
        + p9.labs(x=table.columns[0], y="Mean prediction", colour=table.columns[1])
        + house_theme()
    )


def _shap(table: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    sizes = table.group_by("variable").agg(pl.col(".shap").abs().mean()).sort(".shap", "variable")
    shares = table.select(pl.col.variable.cast(pl.Enum(sizes["variable"])), share=".shap")
    marks = p9.geom_col if table[".row"].n_unique() == 1 else p9.geom_point
    return (
        p9.ggplot(shares.to_pandas(), p9.aes("variable", "share"))
        + marks(fill=COLOURS[0], colour=COLOURS[0], alpha=0.6)
        + p9.geom_hline(yintercept=0, colour=GUIDE)
        + p9.coord_flip()
        + p9.labs(x="", y="Contribution to the prediction")
        + house_theme()
    )


FRAME_PLOTS[frozenset({".row", ".profile"})] = _profiles
FRAME_PLOTS[frozenset({".dependence", "n"})] = _dependence
FRAME_PLOTS[frozenset({".row", "variable", ".shap"})] = _shap

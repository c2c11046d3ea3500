"""The diagnostic plots of `lm` and `glm` fits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole, one_or_more
from tidyval.parsnip.engines.linear_tables import influence_columns, pearson_residuals
from tidyval.parsnip.stats import LinearModel
from tidyval.plots.style import COLOURS, house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("ggplot2", replay="never")
def autoplot(object: LinearModel, which: int | Sequence[int] = (1, 2, 3, 5)) -> "ggplot":
    """Draw R's diagnostic plots as panels. A glm's residuals are Pearson's.

    `which` picks from: 1, residuals against fitted values; 2, normal Q-Q; 3, scale and location; 4,
    Cook's distances; 5, residuals against leverage.

    >>> tv.lm("mpg ~ wt", tv.data("mtcars")).autoplot().data["panel"].n_unique()
    4
    """
    import plotnine as p9
    from scipy.special import ndtri

    fit = object.fit
    residuals, fitted = pearson_residuals(fit), fit.scored.eta
    measures = influence_columns(fit, residuals)
    scaled = measures[".std.resid"]
    ordered = np.sort(scaled[~np.isnan(scaled) & (fit.prior > 0)])
    edge = 3 / 8 if len(ordered) <= 10 else 1 / 2
    normal = ndtri((np.arange(len(ordered)) + 1 - edge) / (len(ordered) + 1 - 2 * edge))
    panels = [
        ("Residuals vs fitted", fitted, residuals),
        ("Standardised residuals vs normal quantiles", normal, ordered),
        ("Root of |standardised residuals| vs fitted", fitted, np.sqrt(abs(scaled))),
        ("Cook's distance by row", np.arange(len(fitted), dtype=np.float64), measures[".cooksd"]),
        ("Standardised residuals vs leverage", fit.leverages, scaled),
    ]
    chosen = sorted({check_whole(each, "which", 1, len(panels)) - 1 for each in one_or_more(which)})
    order = pl.Enum([panels[at][0] for at in chosen])
    data = pl.concat(
        pl.DataFrame({"panel": title, "x": x, "y": y}).cast({"panel": order})
        for title, x, y in (panels[at] for at in chosen)
    )
    plot = p9.ggplot(data.drop_nans(), p9.aes("x", "y")) + p9.geom_point(
        color=COLOURS[0], alpha=0.6
    )
    slopes = {panels[at][0]: float(at == 1) for at in chosen if at in (0, 1, 4)}
    if slopes:
        guides = pl.DataFrame(
            {"panel": pl.Series(list(slopes), dtype=order), "slope": list(slopes.values())}
        )
        plot += p9.geom_abline(
            p9.aes(intercept=0, slope="slope"), guides.to_pandas(), linetype="dotted"
        )
    return (
        plot + p9.facet_wrap("panel", ncol=2, scales="free") + p9.labs(x="", y="") + house_theme()
    )

"""The diagnostic plots of `lm` and `glm` fits."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole, one_or_more
from tidyval.core.arrays import Floats
from tidyval.parsnip.engines.linear_tables import influence_columns, pearson_residuals
from tidyval.parsnip.stats import LinearModel
from tidyval.plots.style import COLOURS, house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


class _Panel(NamedTuple):
    """`oddness` picks the rows to name, and `slope` is that of a dotted guide, if there is one."""

    title: str
    x: Floats
    y: Floats
    oddness: Floats
    slope: float | None
    has_trend: bool

    def points(self) -> pl.DataFrame:
        table = pl.DataFrame({"x": self.x, "y": self.y, "oddness": self.oddness})
        return table.with_row_index("row").drop_nans()

    def extremes(self) -> pl.DataFrame:
        return self.points().top_k(3, by="oddness")

    def guide(self) -> pl.DataFrame:
        line = pl.DataFrame({"intercept": [0.0], "slope": [self.slope]})
        return line.cast(pl.Float64).drop_nulls()

    def trend(self) -> pl.DataFrame:
        """Local lines through the nearest two thirds of the points."""
        from tidyval.numerics.local_regression import local_fits

        points = self.points().select("x", "y")
        x, y = points.to_numpy().T
        most_alike = np.unique(x.round(10), return_counts=True)[1].max(initial=0)
        if not self.has_trend or 3 * most_alike >= len(x):
            return points.clear()
        along = np.linspace(x.min(), x.max(), 30)
        fits = local_fits(x[:, None], y, np.ones(len(x)), along[:, None], 2 / 3, 1)
        return pl.DataFrame({"x": along, "y": fits[:, 0]})


@verb("ggplot2", replay="never")
def autoplot(object: LinearModel, which: int | Sequence[int] = (1, 2, 3, 5)) -> "ggplot":
    """Draw R's diagnostic plots as panels. A glm's residuals are Pearson's.

    `which` picks from: 1, residuals against fitted values; 2, normal Q-Q; 3, scale and location; 4,
    Cook's distances; 5, residuals against leverage. The three most extreme rows are numbered, from
    zero among those that were fitted.

    >>> tv.lm("mpg ~ wt", tv.data("mtcars")).autoplot().data["panel"].n_unique()
    4
    """
    import plotnine as p9
    from scipy.special import ndtri

    fit = object.fit
    residuals, fitted = pearson_residuals(fit), fit.scored.eta
    measures = influence_columns(fit, residuals)
    scaled = measures[".std.resid"]
    ranked = np.flatnonzero(~np.isnan(scaled) & (fit.prior > 0))
    ranked = ranked[np.argsort(scaled[ranked], kind="stable")]
    edge = 3 / 8 if len(ranked) <= 10 else 1 / 2
    normal = np.full(len(scaled), np.nan)
    normal[ranked] = ndtri((np.arange(len(ranked)) + 1 - edge) / (len(ranked) + 1 - 2 * edge))
    rows, cooks = np.arange(len(fitted), dtype=np.float64), measures[".cooksd"]
    panels = [
        _Panel("Residuals vs fitted", fitted, residuals, abs(residuals), 0.0, True),
        _Panel("Std. residuals vs\nnormal quantiles", normal, scaled, abs(scaled), 1.0, False),
        _Panel(
            "Root of |std. residuals|\nvs fitted",
            fitted,
            np.sqrt(abs(scaled)),
            abs(scaled),
            None,
            True,
        ),
        _Panel("Cook's distance\nby row", rows, cooks, cooks, None, False),
        _Panel("Std. residuals\nvs leverage", fit.leverages, scaled, cooks, 0.0, True),
    ]
    places = sorted({check_whole(each, "which", 1, len(panels)) - 1 for each in one_or_more(which)})
    chosen = [panels[at] for at in places]
    order = pl.Enum([panel.title for panel in chosen])

    def gathered(part: Callable[[_Panel], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(
            part(each).with_columns(panel=pl.lit(each.title, order)) for each in chosen
        )

    return (
        p9.ggplot(gathered(_Panel.points), p9.aes("x", "y"))
        + p9.geom_point(color=COLOURS[0], alpha=0.6)
        + p9.geom_abline(
            p9.aes(intercept="intercept", slope="slope"),
            gathered(_Panel.guide).to_pandas(),
            linetype="dotted",
        )
        + p9.geom_line(data=gathered(_Panel.trend).to_pandas(), color=COLOURS[3])
        + p9.geom_text(
            p9.aes(label="row"), gathered(_Panel.extremes).to_pandas(), size=8, va="top", ha="right"
        )
        + p9.scale_x_continuous(expand=(0.08, 0))
        + p9.facet_wrap("panel", ncol=2, scales="free")
        + p9.labs(x="", y="")
        + house_theme()
    )

"""Axes for plotting predictions against observations."""

from copy import copy
from typing import TYPE_CHECKING, Any

from tidyval.core.arguments import check_flag, check_number

if TYPE_CHECKING:
    from plotnine import coord_fixed


def coord_obs_pred(
    ratio: float = 1,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
    expand: bool = True,
) -> "coord_fixed":
    """Give both axes of a plotnine plot the same range, so that the diagonal is a perfect fit.

    `xlim` and `ylim` zoom in, `expand` leaves a margin, and `ratio` is the length of a unit of y
    over that of x.

    >>> import plotnine as p9
    >>> plot = p9.ggplot(tv.data("solubility_test"), p9.aes("solubility", "prediction"))
    >>> (plot + p9.geom_point() + tv.coord_obs_pred()).coordinates.ratio
    1.0
    """
    import plotnine as p9

    class coord_same_range(p9.coord_fixed):
        def setup_panel_params(self, scale_x: Any, scale_y: Any) -> Any:
            ends = [*scale_x.final_limits, *scale_y.final_limits]
            scales = [copy(scale) for scale in (scale_x, scale_y)]
            for scale in scales:
                scale.limits = (min(ends), max(ends))
            return super().setup_panel_params(*scales)

    aspect = check_number(ratio, "ratio", 0, exclusive=True)
    return coord_same_range(aspect, xlim, ylim, check_flag(expand, "expand"))

"""Pictures of an ensemble."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.plots.style import GUIDE, colours, house_theme
from tidyval.stacking.blend import ModelStack, tidy
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("ggplot2")
def autoplot(
    object: ModelStack,
    type: Literal["performance", "members", "weights"] = "performance",
    n: int | None = None,
) -> "ggplot":
    """Draw the blend's metrics by penalty, or by number of "members", or its `n` top "weights"."""
    import plotnine as p9

    if check_choice(type, "type", ("performance", "members", "weights")) == "weights":
        top = tidy(object) if n is None else tidy(object).head(check_whole(n, "n"))
        top = top.cast({"member": pl.Enum(top["member"].unique(maintain_order=True).reverse())})
        bars = (
            p9.ggplot(top.to_pandas(), p9.aes("member", "weight", fill="type"))
            + p9.geom_col()
            + p9.coord_flip()
            + p9.scale_fill_manual(values=colours(top["type"].n_unique()))
            + p9.labs(x="", y="Stacking coefficient", fill="")
            + house_theme()
        )
        return bars + p9.facet_wrap("class") if "class" in top else bars
    table = object.metrics.rename({".metric": "metric"}).cast({"mixture": pl.String})
    is_size = pl.col.metric == "num_members"
    table = table.with_columns(members=pl.col("mean").filter(is_size).first().over(".config"))
    by_penalty = type == "performance"
    plot = (
        p9.ggplot(
            (table if by_penalty else table.filter(~is_size)).to_pandas(),
            p9.aes("penalty" if by_penalty else "members", "mean", colour="mixture"),
        )
        + p9.geom_point()
        + p9.facet_wrap("metric", ncol=1, scales="free_y")
        + p9.scale_colour_manual(values=colours(table["mixture"].n_unique()))
        + house_theme()
    )
    if not by_penalty:
        return plot + p9.labs(x="Average number of members")
    plot += p9.geom_vline(xintercept=object.penalty["penalty"], linetype="dashed", colour=GUIDE)
    plot = plot + p9.geom_line() if table["penalty"].n_unique() > 1 else plot
    return plot + p9.scale_x_log10() if (table["penalty"] > 0).all() else plot

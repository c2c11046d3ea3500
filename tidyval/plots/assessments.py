"""Pictures of error estimates, intervals, comparisons and complexity."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels
from tidyval.plots.generic import FRAME_PLOTS
from tidyval.plots.labels import number_axis, wide_base
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme

if TYPE_CHECKING:
    from plotnine import ggplot

_PARTS = ("bias_squared", "variance", "noise", "error")


def _in_order(labels: pl.Series, reverse: bool = False) -> pl.Series:
    seen = labels.unique(maintain_order=True)
    return labels.cast(pl.Enum(seen.reverse() if reverse else seen))


def _bootstrap_error(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    points = frame.select(_in_order(frame["method"], True), metric=".metric", value=".estimate")
    return (
        p9.ggplot(points, p9.aes("value", "method"))
        + p9.geom_point(size=3, colour=COLOURS[0])
        + p9.facet_wrap("metric", scales="free_x")
        + p9.labs(x="Estimate", y="")
        + house_theme()
    )


def _intervals(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    label = ".config" if frame[".config"].n_unique() > 1 else ".estimator"
    points = frame.select(
        label=label, kind=".estimator", metric=".metric", low=".lower", mid=".estimate", up=".upper"
    )
    return (
        p9.ggplot(points, p9.aes("label", "mid", ymin="low", ymax="up", colour="kind"))
        + p9.geom_pointrange(position=p9.position_dodge(0.4), show_legend=label == ".config")
        + p9.facet_wrap("metric", scales="free_y", ncol=1 if label == ".config" else None)
        + p9.scale_colour_manual(colours(points["kind"].n_unique()), name="")
        + p9.labs(x="", y="Mean of the replicates, with its interval")
        + house_theme()
        + p9.theme(axis_text_x=p9.element_text(rotation=30, ha="right"))
    )


def _comparisons(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    pairs = _in_order(frame["a"] + " - " + frame["b"], True)
    points = frame.select("estimate", pair=pairs, metric=".metric", low="conf.low", up="conf.high")
    plot = p9.ggplot(points, p9.aes("estimate", "pair"))
    plot += p9.geom_vline(xintercept=0, colour=GUIDE, linetype="dashed")
    if not (bars := points.drop_nulls("low")).is_empty():
        plot += p9.geom_segment(p9.aes(x="low", xend="up", yend="pair"), bars, colour=COLOURS[0])
    return (
        plot
        + p9.geom_point(size=3, colour=COLOURS[0])
        + p9.facet_wrap("metric", scales="free_x")
        + p9.labs(x="Difference", y="")
        + house_theme()
    )


def _along(frame: pl.DataFrame, first_result: str) -> tuple[pl.DataFrame, str]:
    """The frame with `x`, its leading column of most values, and `panel`, which names the rest."""
    leading = frame.get_columns()[: frame.get_column_index(first_result)]
    leading.sort(key=lambda column: (not column.dtype.is_numeric(), -column.n_unique()))
    along, *others = leading or [frame[".config"]]
    names = [f"{column.name}: " + as_labels(column) for column in others]
    panel = (
        _in_order(pl.select(pl.concat_str(names, separator="\n")).to_series()) if names else None
    )
    return frame.with_columns(x=along, panel=panel), along.name


def _with_axis(plot: "ggplot", x: pl.Series) -> "ggplot":
    import plotnine as p9

    if x.n_unique() > 1:
        plot += p9.geom_line()
    return plot + number_axis(x, wide_base(x)) + p9.geom_point() + house_theme()


def _curve(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    points, name = _along(frame.drop_nulls("mean"), "set")
    margin = pl.col("std_err").fill_null(0)
    points = points.with_columns(
        _in_order(points["set"]),
        metric=".metric",
        low=pl.col("mean") - margin,
        up=pl.col("mean") + margin,
    )
    height = "Mean ± standard error" if points["std_err"].count() else "Score"
    plot = (
        p9.ggplot(points, p9.aes("x", "mean", colour="set", group="set"))
        + p9.geom_linerange(p9.aes(ymin="low", ymax="up"))
        + p9.facet_grid("metric", None if points["panel"].has_nulls() else "panel", scales="free_y")
        + p9.scale_colour_manual({"training": COLOURS[0], "assessment": COLOURS[1]}, name="Rows")
        + p9.labs(x=name if ".config" in frame else "Training rows", y=height)
    )
    return _with_axis(plot, points["x"])


def _bias_variance(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    if ".row" in frame:
        raise ArgumentError("autoplot() draws the result of bias_variance() with `summarize=True`.")
    points, name = _along(frame, "bias_squared")
    points = points.unpivot(_PARTS, index=["x", "panel"], variable_name="part").drop_nulls("value")
    points = points.with_columns(_in_order(points["part"]))
    plot = (
        p9.ggplot(points, p9.aes("x", "value", colour="part", group="part"))
        + p9.scale_colour_manual([*COLOURS[:2], GUIDE, "black"], name="")
        + p9.labs(x=name, y="Squared error")
    )
    if not points["panel"].has_nulls():
        plot += p9.facet_wrap("panel")
    if wide_base(points["value"]):
        plot += p9.scale_y_log10()
    return _with_axis(plot, points["x"])


def _pruning_path(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    points = frame.select("leaves", error="rel_error", set=pl.lit("training"))
    plot = p9.ggplot(mapping=p9.aes("leaves", "error", colour="set"))
    if "xerror" in frame:
        held_out = frame.select(
            "leaves",
            error="xerror",
            set=pl.lit("cross-validated"),
            low=pl.col("xerror") - pl.col("xstd"),
            up=pl.col("xerror") + pl.col("xstd"),
        )
        limit = held_out.sort("error", maintain_order=True)["up"][0]
        points = pl.concat([points, held_out], how="diagonal")
        plot += p9.geom_hline(yintercept=limit, colour=GUIDE, linetype="dashed")
        plot += p9.geom_linerange(p9.aes(ymin="low", ymax="up"), held_out)
        plot += p9.labs(caption="Dashed: one standard error above the least cross-validated error.")
    plot.data = points
    plot += p9.scale_colour_manual({"training": COLOURS[0], "cross-validated": COLOURS[1]}, name="")
    return _with_axis(plot + p9.labs(x="Leaves", y="Error relative to the root"), points["leaves"])


def _bounds(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    plot = (
        p9.ggplot(frame, p9.aes("n", "margin", colour="bound"))
        + p9.scale_colour_manual(colours(frame["bound"].n_unique()), name="Bound")
        + p9.labs(x="Rows", y="Margin above the observed error")
    )
    return _with_axis(plot, frame["n"])


FRAME_PLOTS.update(
    {
        frozenset({".metric", "method", ".estimate"}): _bootstrap_error,
        frozenset(
            {".metric", ".estimator", ".lower", ".estimate", ".upper", ".config"}
        ): _intervals,
        frozenset({"a", "b", ".metric", "estimate", "conf.low", "conf.high"}): _comparisons,
        frozenset({"set", ".metric", "mean", "std_err"}): _curve,
        frozenset({*_PARTS, ".config"}): _bias_variance,
        frozenset({"cost_complexity", "leaves", "rel_error"}): _pruning_path,
        frozenset({"n", "margin", "bound"}): _bounds,
    }
)

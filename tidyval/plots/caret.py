"""Pictures of caret's objects. This module loads with `tidyval.caret`."""

from typing import TYPE_CHECKING

import polars as pl

from tidyval.caret.comparison import Resamples, some_of
from tidyval.caret.importance import VarImp
from tidyval.caret.result import Train, resampling_title
from tidyval.core.arguments import check_choice, check_flag, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_factor, as_labels
from tidyval.plots.labels import number_axis, wide_base
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot


@verb("caret")
def autoplot(
    object: Train | VarImp | Resamples,
    metric: str | None = None,
    *,
    highlight: bool = False,
    top: int | None = None,
) -> "ggplot":
    """Draw a model's `metric` along its parameters, importances, or the scores of several models.

    `highlight` rings the chosen candidate, and `top` keeps that many of the predictors.
    """
    if (check_flag(highlight, "highlight") and not isinstance(object, Train)) or (
        metric if isinstance(object, VarImp) else top
    ) is not None:
        raise ArgumentError("`highlight` is for a train() result, and `top` alone for varImp().")
    if isinstance(object, Train):
        return _profile(object, metric or object.metric, highlight) + house_theme()
    if isinstance(object, VarImp):
        return _importances(object, top) + house_theme()
    return _boxes(object, metric) + house_theme()


def _profile(fit: Train, metric: str, highlight: bool) -> "ggplot":
    import plotnine as p9

    results, titles = fit.results, fit.modelInfo.parameters
    varied = [name for name in titles if results[name].n_unique() > 1]
    if not varied:
        raise ArgumentError("No parameter has several values, so there is nothing to draw.")
    varied.sort(key=lambda name: (not results[name].dtype.is_numeric(), -results[name].n_unique()))
    along, *others = varied
    is_scattered = bool(others) and results[along].n_unique() == results.height
    labels = results.with_columns(pl.selectors.float().round_sig_figs(4))
    panels = [f"{name}: " + as_labels(labels[name]) for name in others[1:]]
    chosen = fit.bestTune.row(0, named=True)
    data = results.select(
        x=along,
        y=results.get_column(check_choice(metric, "metric", fit.perfNames)),
        line=as_factor(labels[others[0]]) if others else pl.lit(""),
        panel=pl.concat_str(panels, separator="\n") if panels else pl.lit(""),
        chosen=pl.all_horizontal(pl.col(name) == value for name, value in chosen.items()),
    )
    captions = p9.labs(x=titles[along], y=metric, caption=resampling_title(fit.control))
    plot = (
        p9.ggplot(data, p9.aes("x", "y", group="line"))
        + captions
        + number_axis(data["x"], wide_base(data["x"]))
    )
    if is_scattered:
        plot += p9.geom_point(color=COLOURS[0])
    elif others:
        palette = p9.scale_color_manual(colours(data["line"].n_unique()), name=titles[others[0]])
        plot += [p9.geom_line(p9.aes(color="line")), p9.geom_point(p9.aes(color="line")), palette]
    else:
        plot += [p9.geom_line(color=COLOURS[0]), p9.geom_point(color=COLOURS[0])]
    if highlight:
        plot += p9.geom_point(data=data.filter("chosen").to_pandas(), size=5, fill="none")
    return plot + p9.facet_wrap("panel") if others[1:] and not is_scattered else plot


def _importances(found: VarImp, top: int | None) -> "ggplot":
    import plotnine as p9

    ranked = found.ranked()
    ranked = ranked if top is None else ranked.head(check_whole(top, "top"))
    order = pl.Enum(ranked["Variable"].reverse())
    data = ranked.cast({"Variable": order}).unpivot(index="Variable", variable_name="class")
    plot = (
        p9.ggplot(data, p9.aes("value", "Variable"))
        + p9.geom_segment(p9.aes(x=0, xend="value", yend="Variable"), color=GUIDE)
        + p9.geom_point(color=COLOURS[0], size=2)
        + p9.labs(x="Importance", y="")
    )
    return plot + p9.facet_wrap("class") if ranked.width > 2 else plot


def _boxes(gathered: Resamples, metric: str | None) -> "ggplot":
    import plotnine as p9

    data = pl.concat(
        pl.DataFrame({"value": gathered.scores(model, name), "model": model, "metric": name})
        for name in some_of(metric, "metric", gathered.metrics)
        for model in gathered.models
    )
    return (
        p9.ggplot(
            data.drop_nans().cast({"model": pl.Enum(gathered.models)}), p9.aes("model", "value")
        )
        + p9.geom_boxplot(color=COLOURS[0])
        + p9.facet_wrap("metric", scales="free_y")
        + p9.labs(x="", y="")
    )

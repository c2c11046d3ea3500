"""Pictures of fitted models: importance, a coefficient path, and a descent's loss."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.assess.importance import vi
from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, as_frame, is_frame
from tidyval.parsnip.engines.descent import DescentFit
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit
from tidyval.parsnip.engines.kernlab import SvmFit
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.training import ModelFit
from tidyval.plots.boundaries import plot_boundary
from tidyval.plots.generic import FRAME_PLOTS
from tidyval.plots.labels import whole_breaks
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.verbs import generics
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Workflow

if TYPE_CHECKING:
    from plotnine import ggplot


def vip(object: Any, num_features: int = 10, geom: str = "col", **options: Any) -> "ggplot":
    """Draw the most important predictors, as bars ("col") or as points ("point").

    `object` is a fitted model or workflow, with the options of `vi`, or a table from `vi`.

    >>> line = tv.lm("mpg ~ wt", tv.data("mtcars"))
    >>> tv.vip(line).data["Variable"].tolist()
    ['wt']
    """
    import plotnine as p9

    if is_frame(object) and options:
        raise ArgumentError("The scores are computed already. Give the options to vi() instead.")
    scores = as_frame(object, "object") if is_frame(object) else vi(object, **options)
    for name in ("Variable", "Importance"):
        get_column(scores, name, "object")
    top = scores.sort("Importance", descending=True, nulls_last=True, maintain_order=True)
    top = top.head(check_whole(num_features, "num_features"))
    order = pl.Enum(top["Variable"].unique(maintain_order=True).reverse())
    marks = {"col": p9.geom_col(fill=COLOURS[0]), "point": p9.geom_point(colour=COLOURS[0], size=3)}
    return (
        p9.ggplot(top.cast({"Variable": order}).to_pandas(), p9.aes("Variable", "Importance"))
        + marks[check_choice(geom, "geom", marks)]
        + p9.coord_flip()
        + p9.labs(x="")
        + house_theme()
    )


FRAME_PLOTS[frozenset({"Variable", "Importance"})] = vip


@verb("ggplot2")
def autoplot(
    object: ModelFit | Workflow | GlmnetFit | DescentFit | SvmFit,
    data: Data | None = None,
    **options: Any,
) -> "ggplot":
    """Draw a fitted model: a tree, glmnet's path, a clustering, or the loss of a descent by epoch.

    Given `data`, this draws any model's decision boundary, with the options of `plot_boundary`.
    For glmnet, `top_n` (3) terms with the largest coefficients are named, a line marks
    `best_penalty`, and penalties below `min_penalty` are left out.
    """
    if not isinstance(object, ModelFit | Workflow):
        if data is not None or isinstance(object, SvmFit):
            raise ArgumentError(
                "A decision boundary is drawn from the fitted model or workflow, and not from its "
                "engine: call autoplot(fitted, data) without extract_fit_engine()."
            )
        if isinstance(object, GlmnetFit):
            return _path(object, **options)
        return _losses(object, **options)
    if data is not None:
        return plot_boundary(object, data, **options)
    model = object if isinstance(object, ModelFit) else object.fitted.model
    if isinstance(model.fit, SvmFit) or not hasattr(model.fit, "autoplot"):
        raise ArgumentError(
            f"This {model.spec.engine} fit keeps no rows to draw. Call autoplot(fitted, data) to "
            "see its predictions over two numeric predictors."
        )
    plot: ggplot = generics.dispatch("autoplot", model.fit, **options)
    return plot


def _path(
    fit: GlmnetFit, min_penalty: float = 0, best_penalty: float | None = None, top_n: int = 3
) -> "ggplot":
    import plotnine as p9

    least = check_number(min_penalty, "min_penalty", 0, fit.path.penalties[0])
    path = fit.tidy(return_zeros=True).rename({"lambda": "penalty"})
    path = path.filter(pl.col("term") != INTERCEPT, pl.col.penalty >= least, pl.col.penalty > 0)
    shown = path["penalty"].to_numpy().min(initial=np.inf)
    ranked = path.filter(pl.col.penalty == shown).sort(pl.col.estimate.abs(), descending=True)
    named = ranked["term"].unique(maintain_order=True).head(check_whole(top_n, "top_n", 0))
    is_named = pl.col("term").is_in(named.to_list())
    plot = (
        p9.ggplot(path.to_pandas(), p9.aes("penalty", "estimate", group="term"))
        + p9.geom_line(colour=GUIDE, alpha=0.5)
        + p9.scale_x_log10()
        + p9.labs(x="Penalty", y="Coefficient", colour="")
        + house_theme()
    )
    if len(named):
        marked = path.filter(is_named).cast({"term": pl.Enum(named)}).to_pandas()
        plot += p9.geom_line(p9.aes(colour="term"), data=marked, size=1)
        plot += p9.scale_colour_manual(values=colours(len(named)))
    if best_penalty is not None:
        best = check_number(best_penalty, "best_penalty", 0, exclusive=True)
        plot += p9.geom_vline(xintercept=best, linetype="dashed", colour=GUIDE)
    return plot + p9.facet_wrap("class") if "class" in path else plot


def _losses(fit: DescentFit) -> "ggplot":
    import plotnine as p9

    trace = pl.DataFrame({"Epoch": np.arange(len(fit.losses)), "Loss": fit.losses})
    drawable = trace.filter(pl.col.Loss.is_between(0, 1e100, "right")).to_pandas()
    return (
        p9.ggplot(drawable, p9.aes("Epoch", "Loss"))
        + p9.geom_line(colour=COLOURS[0])
        + p9.scale_x_continuous(breaks=whole_breaks)
        + p9.scale_y_log10()
        + p9.labs(title=f"{fit.method}: {fit.status}")
        + house_theme()
    )

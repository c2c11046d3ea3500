"""Pictures that compare candidates: a race, and the workflows of a set."""

from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.errors import ArgumentError
from tidyval.plots import searches
from tidyval.plots.labels import literal, whole_breaks
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme, page_for
from tidyval.tuning.racing import RaceResults
from tidyval.tuning.set_results import extract_workflow_set_result, rank_results
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_NAMES = 25
_NINETY_PERCENT = NormalDist().inv_cdf(0.95)


@verb("finetune")
def plot_race(x: RaceResults) -> "ggplot":
    """Draw each candidate's running mean, up to the resample after which it was dropped.

    `x` is the result of `tune_race_anova`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=5)
    >>> race = flow.tune_race_anova(folds, grid=tv.crossing(penalty=[0.5, 3.0]))
    >>> tv.plot_race(race).labels.y
    'Mean rmse'
    """
    import plotnine as p9

    table, metric = x.table, x.search.main_metric.name
    estimates = table.estimates[:, :, table.metrics.index(metric)]
    running = np.nancumsum(estimates, axis=0) / np.maximum(np.cumsum(~np.isnan(estimates), 0), 1)
    stages, candidates = np.nonzero(~np.isnan(estimates))
    fate = np.where(x.listed[candidates], "finished", "dropped")
    lines = pl.DataFrame(
        {
            "stage": stages + 1,
            "mean": running[stages, candidates],
            "candidate": candidates,
            "fate": fate,
        }
    )
    return (
        p9.ggplot(lines, p9.aes("stage", "mean", group="candidate", colour="fate"))
        + p9.geom_line()
        + p9.scale_colour_manual({"finished": COLOURS[0], "dropped": GUIDE}, name="Candidate")
        + p9.scale_x_continuous(breaks=whole_breaks)
        + p9.labs(x="Resamples so far", y=f"Mean {metric}")
        + house_theme()
    )


@verb("ggplot2")
def autoplot(
    object: WorkflowSet,
    rank_metric: str | None = None,
    metric: str | None = None,
    id: str = "workflow_set",
    select_best: bool = False,
    std_errs: float = _NINETY_PERCENT,
    type: Literal["class", "wflow_id"] | None = None,
    **options: Any,
) -> "ggplot":
    """Draw the candidates in the order of their ranks, with bars of `std_errs` standard errors.

    With one candidate to a workflow, as under `select_best`, the axis names the workflows and the
    colours their models. Otherwise the colours name the workflows. A `type` of "class" or
    "wflow_id" chooses the colours. Given the `id` of one workflow, this draws that workflow's
    search, with `options`.
    """
    import plotnine as p9

    if id != "workflow_set":
        return searches.autoplot(extract_workflow_set_result(object, id), metric=metric, **options)
    if options:
        raise ArgumentError(f"`{next(iter(options))}` applies only when `id` names one workflow.")
    ranks = rank_results(object, rank_metric or metric, select_best=select_best)
    if metric is not None:
        ranks = ranks.filter(
            pl.col(".metric") == check_choice(metric, "metric", set(ranks[".metric"]))
        )
    margin = check_number(std_errs, "std_errs", 0) * pl.col("std_err").fill_null(0)
    ranks = ranks.with_columns(
        metric=".metric", low=pl.col("mean") - margin, high=pl.col("mean") + margin
    )
    places = ranks.select("rank", "wflow_id").unique(maintain_order=True)
    is_named = places["wflow_id"].is_unique().all() and places.height <= _MOST_NAMES
    if type is None:
        type = "class" if is_named else "wflow_id"
    colour = "model" if check_choice(type, "type", ("class", "wflow_id")) == "class" else type
    has_shapes = type == "class" and ranks["preprocessor"].n_unique() > 1
    ranked = ranks[colour].unique(maintain_order=True).to_list()
    title = "Model" if type == "class" else "Workflow"
    plot = (
        p9.ggplot(ranks, p9.aes("rank", "mean", colour=colour))
        + p9.geom_linerange(p9.aes(ymin="low", ymax="high"))
        + p9.geom_point(p9.aes(shape="preprocessor") if has_shapes else None, size=2)
        + p9.facet_grid("metric", scales="free_y")
        + p9.scale_colour_manual(
            colours(len(ranked)), name=title, limits=ranked, labels=list(map(literal, ranked))
        )
        + p9.labs(y="Mean over resamples", shape="Preprocessor")
        + house_theme()
        + page_for(ranks["metric"].n_unique())
    )
    if not is_named:
        return plot + p9.scale_x_continuous(breaks=whole_breaks, name="Rank of the candidate")
    names = [literal(name) for name in places["wflow_id"]]
    return (
        plot
        + p9.scale_x_continuous(
            breaks=places["rank"].to_list(), minor_breaks=[], labels=names, name="Workflow, by rank"
        )
        + p9.theme(axis_text_x=p9.element_text(rotation=40, ha="right"))
    )

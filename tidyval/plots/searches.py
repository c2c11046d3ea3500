"""Pictures of a search: each metric along the tuned parameters."""

import math
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, collect_warnings
from tidyval.core.factors import as_factor, factor_dtype, with_levels
from tidyval.plots.labels import whole_breaks
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.tuning.collect import collect_metrics
from tidyval.tuning.results import TuneResults
from tidyval.tuning.selection import best_candidate, select_by_one_std_err
from tidyval.tuning.summaries import choose_metric
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_LINES = 12
_RULE_CAPTION = "Dashed: the best mean ± one standard error. Ringed: the simplest model within it."


@verb("ggplot2")
def autoplot(
    object: TuneResults,
    type: Literal["marginals", "parameters", "performance"] = "marginals",
    metric: str | None = None,
    *,
    one_std_err: bool = False,
) -> "ggplot":
    """Draw each metric's mean against the tuned parameters.

    A regular grid is drawn as lines, and any other as one panel of points for each parameter.
    `one_std_err=True` marks one standard error round the best candidate, and rings the candidate
    that `select_by_one_std_err` picks. For an iterative search, `type="performance"` follows the
    metrics over the iterations, and `type="parameters"` the parameters.
    """
    check_choice(type, "type", ("marginals", "parameters", "performance"))
    if not object.parameter_ids:
        raise ArgumentError(
            "Nothing was tuned, so there is no search to draw. Use collect_metrics()."
        )
    summary = collect_metrics(object)
    if metric is not None:
        summary = summary.filter(pl.col(".metric") == choose_metric(object, metric).name)
    if type != "marginals":
        if ".iter" not in summary or check_flag(one_std_err, "one_std_err"):
            raise ArgumentError(f"type={type!r} needs an iterative search, and no `one_std_err`.")
        return _over_iterations(object, summary, type)
    is_regular = _is_regular(object)
    plot, points = _lines(object, summary) if is_regular else _marginals(object, summary)
    return _with_rule(plot, object, points) if check_flag(one_std_err, "one_std_err") else plot


def _label(results: TuneResults, id: str) -> str:
    parameter = results.search.parameters.members[id]
    names = {tunable.id: tunable.name for tunable in results.search.workflow.tunables()}
    return id if parameter is None or names[id] != id else parameter.label


def _log_base(results: TuneResults, id: str) -> float | None:
    parameter, values = results.search.parameters.members[id], results.candidates[id]
    if parameter is None or parameter.trans is None or not values.dtype.is_numeric():
        return None
    return parameter.trans.base if (values > 0).all() else None


def _by_count(results: TuneResults) -> list[pl.Series]:
    """The parameters, with the numeric one that has the most values first."""
    columns = [results.candidates[id] for id in results.parameter_ids]
    return sorted(columns, key=lambda column: (not column.dtype.is_numeric(), -column.n_unique()))


def _is_regular(results: TuneResults) -> bool:
    counts = [column.n_unique() for column in _by_count(results)]
    is_whole = math.prod(counts) == results.candidates.height
    return len(counts) == 1 or (
        is_whole and math.prod(counts[1:]) <= _MOST_LINES**2 and counts[1] <= _MOST_LINES
    )


def _short(column: pl.Series) -> pl.Series:
    factor = as_factor(column.round_sig_figs(3) if column.dtype.is_float() else column)
    present = factor.drop_nulls().unique().sort().to_list()
    return with_levels(factor, factor_dtype(present))


def _lines(results: TuneResults, summary: pl.DataFrame) -> tuple["ggplot", pl.DataFrame]:
    import plotnine as p9

    along, *others = (column.name for column in _by_count(results))
    points = summary.select("mean", "std_err", x=summary[along], metric=".metric", config=".config")
    mapping = p9.aes("x", "mean", group=1)
    extras: list[Any] = []
    if others:
        points = points.with_columns(line=_short(summary[others[0]]))
        mapping = p9.aes("x", "mean", colour="line", group="line")
        palette = colours(points["line"].n_unique())
        extras.append(p9.scale_colour_manual(palette, name=_label(results, others[0])))
    if len(others) > 1:
        panels = summary.select(_short(summary[id]) for id in others[1:])
        names = ["\n".join(f"{k}: {v}" for k, v in row.items()) for row in panels.rows(named=True)]
        points = points.with_columns(panel=pl.Series(names, dtype=pl.Enum([*dict.fromkeys(names)])))
    if base := _log_base(results, along):
        extras.append(p9.scale_x_continuous(trans="log2" if base == 2 else "log10"))
    facets = p9.facet_grid("metric", "panel" if "panel" in points else None, scales="free_y")
    plot = p9.ggplot(points, mapping) + p9.geom_point() + facets + house_theme()
    if points["x"].n_unique() > 1:
        plot += p9.geom_line()
    for extra in extras:
        plot += extra
    return plot + p9.labs(x=_label(results, along), y="Mean over resamples"), points


def _stacked(results: TuneResults, rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each row and numeric parameter, with `x` on the parameter's own scale."""
    parts = []
    for id in results.parameter_ids:
        if rows[id].dtype.is_numeric():
            values, base = rows[id].cast(pl.Float64), _log_base(results, id)
            label = fill(_label(results, id), 18) + (f"\n(log-{base:g})" if base else "")
            parts.append(
                rows.with_columns(x=values.log(base) if base else values, panel=pl.lit(label))
            )
    if not parts:
        raise ArgumentError("No tuned parameter is numeric. Draw collect_metrics() with plotnine.")
    return pl.concat(parts)


def _marginals(results: TuneResults, summary: pl.DataFrame) -> tuple["ggplot", pl.DataFrame]:
    import plotnine as p9

    points = _stacked(results, summary).rename({".metric": "metric", ".config": "config"})
    labels = [id for id in results.parameter_ids if not summary[id].dtype.is_numeric()]
    points = points.with_columns(kind=pl.concat_str(labels or pl.lit(""), separator=", "))
    plot = (
        p9.ggplot(points, p9.aes("x", "mean"))
        + p9.facet_grid("metric", "panel", scales="free")
        + p9.labs(x="Parameter value", y="Mean over resamples")
        + house_theme()
    )
    if not labels:
        return plot + p9.geom_point(), points
    title = ", ".join(_label(results, id) for id in labels)
    scale = p9.scale_colour_manual(colours(points["kind"].n_unique()), name=title)
    return plot + p9.geom_point(p9.aes(colour="kind")) + scale, points


def _with_rule(plot: "ggplot", results: TuneResults, points: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    bands, rings = [], []
    for (name,), rows in points.group_by("metric", maintain_order=True):
        with collect_warnings():
            best = results.candidates[".config"][
                best_candidate(results, choose_metric(results, name))
            ]
            chosen = select_by_one_std_err(results, metric=name)[".config"].item()
        mean, error = rows.filter(config=best).select("mean", pl.col("std_err").fill_null(0)).row(0)
        bands.append({"metric": name, "mean": mean, "low": mean - error, "high": mean + error})
        rings.append(rows.filter(config=chosen))
    band = pl.DataFrame(bands)
    edges = (
        p9.geom_hline(p9.aes(yintercept=edge), band, colour=GUIDE, linetype="dashed")
        for edge in ("low", "high")
    )
    for edge in edges:
        plot += edge
    ring = p9.geom_point(data=pl.concat(rings), size=6, fill="none", colour=COLOURS[3], stroke=1)
    return plot + ring + p9.labs(caption=_RULE_CAPTION)


def _over_iterations(results: TuneResults, summary: pl.DataFrame, type: str) -> "ggplot":
    import plotnine as p9

    summary = summary.rename({".iter": "iteration", ".metric": "metric"})
    if type == "parameters":
        points = _stacked(results, summary.unique(".config", maintain_order=True))
        plot = p9.ggplot(points, p9.aes("iteration", "x")) + p9.facet_wrap("panel", scales="free_y")
        plot += p9.scale_x_continuous(breaks=whole_breaks)
        return plot + p9.geom_point() + p9.labs(x="Iteration", y="Parameter value") + house_theme()
    margin = pl.col("std_err").fill_null(0)
    points = summary.with_columns(low=pl.col("mean") - margin, high=pl.col("mean") + margin)
    return (
        p9.ggplot(points, p9.aes("iteration", "mean", ymin="low", ymax="high"))
        + p9.scale_x_continuous(breaks=whole_breaks)
        + p9.geom_linerange(colour=GUIDE)
        + p9.geom_point()
        + p9.facet_grid("metric", scales="free_y")
        + p9.labs(x="Iteration", y="Mean over resamples ± standard error")
        + house_theme()
    )

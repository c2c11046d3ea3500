"""Pictures of a search: each metric along the tuned parameters."""

import math
from collections.abc import Callable
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, collect_warnings
from tidyval.core.factors import as_factor, factor_dtype, with_levels
from tidyval.plots.labels import is_whole, literal, number_axis, whole_breaks
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme, page_for
from tidyval.tuning.collect import at_first_time, collect_metrics
from tidyval.tuning.results import TuneResults
from tidyval.tuning.selection import best_candidate, select_by_one_std_err
from tidyval.tuning.summaries import choose_metric
from tidyval.verbs.decorator import verb

if TYPE_CHECKING:
    from plotnine import ggplot

_MOST_LINES = 12
_MOST_PANELS = 25
_MOST_ABREAST = 4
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
    Where every metric would make too many panels, `metric` is by default the first alone.
    `one_std_err=True` marks one standard error round the best candidate, and rings the candidate
    that `select_by_one_std_err` picks. For an iterative search, `type="performance"` follows the
    metrics over the iterations, and `type="parameters"` the parameters.
    """
    import plotnine as p9

    check_choice(type, "type", ("marginals", "parameters", "performance"))
    if not object.parameter_ids:
        raise ArgumentError(
            "Nothing was tuned, so there is no search to draw. Use collect_metrics()."
        )
    summary = at_first_time(collect_metrics(object), object)
    if metric is not None:
        summary = summary.filter(pl.col(".metric") == choose_metric(object, metric).name)
    if type != "marginals":
        if ".iter" not in summary or check_flag(one_std_err, "one_std_err"):
            raise ArgumentError(f"type={type!r} needs an iterative search, and no `one_std_err`.")
        return _over_iterations(object, summary, type)
    is_regular, notes = _is_regular(object), []
    is_crowded = _panel_count(object, is_regular) > _MOST_ABREAST
    if is_crowded and summary[".metric"].n_unique() > 1:
        first, *others = dict.fromkeys([object.search.main_metric.name, *summary[".metric"]])
        summary = summary.filter(pl.col(".metric") == first)
        notes.append(f"Not shown: {', '.join(others)}.")
    plot, points = (_lines if is_regular else _marginals)(object, summary, is_crowded)
    if check_flag(one_std_err, "one_std_err"):
        plot = _with_rule(plot, object, points)
        notes.append(_RULE_CAPTION)
    height = f"Mean {points['metric'][0]}" if is_crowded else "Mean over resamples"
    return plot + p9.labs(y=literal(height), caption=literal("\n".join(notes)))


def _label(results: TuneResults, id: str) -> str:
    parameter = results.search.parameters.members[id]
    names = {tunable.id: tunable.name for tunable in results.search.workflow.tunables()}
    return id if parameter is None or names.get(id, parameter.name) != id else parameter.label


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
    is_crossed = math.prod(counts) == results.candidates.height
    return len(counts) == 1 or (
        is_crossed and counts[1] <= _MOST_LINES and math.prod(counts[2:]) <= _MOST_PANELS
    )


def _panel_count(results: TuneResults, is_regular: bool) -> int:
    """How many panels each metric needs."""
    columns = _by_count(results)
    if is_regular:
        return math.prod(column.n_unique() for column in columns[2:])
    return sum(column.dtype.is_numeric() for column in columns)


def _short(column: pl.Series) -> pl.Series:
    factor = as_factor(column.round_sig_figs(3) if column.dtype.is_float() else column)
    present = factor.drop_nulls().unique().sort().to_list()
    return with_levels(factor, factor_dtype(present))


def _strips(summary: pl.DataFrame, ids: list[str]) -> pl.Series:
    """Each row's panel, named for its values of these parameters, and in their order."""
    values = pl.DataFrame([_short(summary[id]) for id in ids])

    def names(frame: pl.DataFrame) -> list[str]:
        rows = frame.rows(named=True)
        return [literal("\n".join(f"{id}: {value}" for id, value in row.items())) for row in rows]

    return pl.Series(names(values), dtype=pl.Enum(names(values.unique().sort(ids))))


def _wrapped(count: int, scales: Literal["fixed", "free_x"]) -> list[Any]:
    import plotnine as p9

    rows = math.ceil(count / _MOST_ABREAST)
    return [p9.facet_wrap("panel", nrow=rows, scales=scales), page_for(rows)]


def _lines(
    results: TuneResults, summary: pl.DataFrame, is_crowded: bool
) -> tuple["ggplot", pl.DataFrame]:
    import plotnine as p9

    along, *others = (column.name for column in _by_count(results))
    points = summary.select("mean", "std_err", x=summary[along], metric=".metric", config=".config")
    mapping = p9.aes("x", "mean", group=1)
    extras = number_axis(points["x"], _log_base(results, along))
    if others:
        points = points.with_columns(line=_short(summary[others[0]]))
        mapping = p9.aes("x", "mean", colour="line", group="line")
        palette = colours(points["line"].n_unique())
        title = fill(_label(results, others[0]), 40 if others[1:] else 16)
        extras.append(p9.scale_colour_manual(palette, name=literal(title)))
    if is_crowded and len(others) > 2:
        points = points.with_columns(
            panel=_strips(summary, others[1:2]), row=_strips(summary, others[2:])
        )
        extras += [p9.facet_grid("row", "panel"), page_for(points["row"].n_unique())]
    elif is_crowded:
        points = points.with_columns(panel=_strips(summary, others[1:]))
        extras += _wrapped(points["panel"].n_unique(), "fixed")
    else:
        if others[1:]:
            points = points.with_columns(panel=_strips(summary, others[1:]))
        extras.append(p9.facet_grid("metric", "panel" if others[1:] else None, scales="free_y"))
        extras.append(page_for(points["metric"].n_unique()))
    if others[1:]:
        extras.append(p9.theme(legend_position="top", panel_spacing_x=0.03))
    if points["x"].n_unique() > 1:
        extras.append(p9.geom_line())
    plot = p9.ggplot(points, mapping) + p9.geom_point() + house_theme() + extras
    return plot + p9.labs(x=literal(_label(results, along))), points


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


def _panel_breaks(points: pl.DataFrame) -> Callable[[tuple[float, float]], Any]:
    """A few breaks for each panel, which are whole numbers if its values are.

    plotnine gives all panels one scale, which can tell them apart only by their limits.
    """
    from mizani.breaks import breaks_extended

    panels = [part["x"] for part in points.partition_by("panel")]
    spans = np.array([(x.min(), x.max()) for x in panels])

    def breaks(limits: tuple[float, float]) -> Any:
        nearest = panels[np.abs(spans - limits).sum(axis=1).argmin()]
        return whole_breaks(limits, 5) if is_whole(nearest) else breaks_extended(3)(limits)

    return breaks


def _marginals(
    results: TuneResults, summary: pl.DataFrame, is_crowded: bool
) -> tuple["ggplot", pl.DataFrame]:
    import plotnine as p9

    points = _stacked(results, summary).rename({".metric": "metric", ".config": "config"})
    labels = [id for id in results.parameter_ids if not summary[id].dtype.is_numeric()]
    points = points.with_columns(kind=pl.concat_str(labels or pl.lit(""), separator=", "))
    facets: list[Any] = [
        p9.facet_grid("metric", "panel", scales="free"),
        page_for(points["metric"].n_unique()),
    ]
    plot = (
        p9.ggplot(points, p9.aes("x", "mean"))
        + p9.scale_x_continuous(breaks=_panel_breaks(points), name="Parameter value")
        + house_theme()
        + p9.theme(panel_spacing_x=0.02)
        + (_wrapped(points["panel"].n_unique(), "free_x") if is_crowded else facets)
    )
    if not labels:
        return plot + p9.geom_point(), points
    title = ", ".join(_label(results, id) for id in labels)
    scale = p9.scale_colour_manual(colours(points["kind"].n_unique()), name=title)
    on_top = p9.theme(legend_position="top")
    return plot + p9.geom_point(p9.aes(colour="kind")) + scale + on_top, points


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
    return plot + ring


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

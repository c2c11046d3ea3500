"""Pictures of threshold curves and confusion matrices."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import DataError
from tidyval.core.factors import from_codes, levels_of
from tidyval.core.frames import check_rows, pick
from tidyval.plots.generic import FRAME_PLOTS
from tidyval.plots.labels import group_labels, in_order_of_appearance, literal, unit_square
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.verbs.decorator import verb
from tidyval.yardstick.confusion import ConfMat, format_count

if TYPE_CHECKING:
    from plotnine import ggplot

_ROC = frozenset({".threshold", "specificity", "sensitivity"})
_PRECISION_RECALL = frozenset({".threshold", "recall", "precision"})
_GAIN = frozenset({".n", ".n_events", ".percent_tested", ".percent_found"})
_LIFT = frozenset({".n", ".n_events", ".percent_tested", ".lift"})

_MOST_LEVELS = 100
_MOSAIC_GAP = 0.01


def _curve_plot(
    frame: pl.DataFrame, own: frozenset[str], x: pl.Series, y: pl.Series, *backdrop: Any
) -> "ggplot":
    """A path for each group and a panel for each level. Any column not the curve's is a group."""
    import plotnine as p9

    check_rows(frame, "object")
    points = pl.DataFrame({"x": x, "y": y})
    keys = [name for name in frame.columns if name not in own and name != ".level"]
    parts = [*backdrop, house_theme()]
    if keys:
        groups = group_labels(pick(frame, keys))
        points = points.with_columns(group=groups)
        palette = colours(len(levels_of(groups.dtype)))
        parts += [
            p9.geom_path(p9.aes(colour="group")),
            p9.scale_colour_manual(palette, name=literal(", ".join(keys))),
        ]
    else:
        parts.append(p9.geom_path(colour=COLOURS[0]))
    if ".level" in frame.columns:
        points = points.with_columns(level=in_order_of_appearance(frame[".level"]))
        parts.append(p9.facet_wrap("level"))
    return p9.ggplot(points.drop_nulls(["x", "y"]).to_pandas(), p9.aes("x", "y")) + parts


def _roc_plot(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    chance = p9.geom_abline(linetype="dotted", colour=GUIDE)
    plot = _curve_plot(frame, _ROC, 1 - frame["specificity"], frame["sensitivity"], chance)
    return plot + unit_square("1 - specificity", "sensitivity")


def _precision_recall_plot(frame: pl.DataFrame) -> "ggplot":
    plot = _curve_plot(frame, _PRECISION_RECALL, frame["recall"], frame["precision"])
    return plot + unit_square("recall", "precision")


def _gain_plot(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    # The triangle lies between chance and a perfect model, for the group with the rarest event.
    last = frame[".percent_tested"] == 100
    ends = frame.filter(last)
    corners = pl.DataFrame({"x": 100 * ends[".n_events"] / ends[".n"]})
    if ".level" in frame.columns:
        corners = corners.with_columns(level=in_order_of_appearance(frame[".level"]).filter(last))
        corners = corners.group_by("level", maintain_order=True).min()
    else:
        corners = corners.min()
    triangles = pl.concat(
        corners.with_columns(x=x, y=y) for x, y in ((0.0, 0), (pl.col("x"), 100), (100.0, 100))
    )
    reach = p9.geom_polygon(data=triangles.drop_nulls().to_pandas(), fill=GUIDE, alpha=0.2)
    plot = _curve_plot(frame, _GAIN, frame[".percent_tested"], frame[".percent_found"], reach)
    return plot + p9.labs(x="% Tested", y="% Found")


def _lift_plot(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    chance = p9.geom_hline(yintercept=1, linetype="dashed", colour=GUIDE)
    plot = _curve_plot(frame, _LIFT, frame[".percent_tested"], frame[".lift"], chance)
    return plot + p9.labs(x="% Tested", y="Lift")


FRAME_PLOTS.update(
    {
        _ROC: _roc_plot,
        _PRECISION_RECALL: _precision_recall_plot,
        _GAIN: _gain_plot,
        _LIFT: _lift_plot,
    }
)


@verb("ggplot2")
def autoplot(object: ConfMat, type: Literal["mosaic", "heatmap"] = "mosaic") -> "ggplot":
    """Draw a confusion matrix as tiles whose area ("mosaic") or shade ("heatmap") is the count."""
    import plotnine as p9

    draw = _mosaic if check_choice(type, "type", ("mosaic", "heatmap")) == "mosaic" else _heatmap
    if len(object.levels) > _MOST_LEVELS or not object.table.any():
        raise DataError(
            f"autoplot() draws confusion matrices with some rows and at most {_MOST_LEVELS} "
            "levels. Use tidy() to get the counts."
        )
    labels = p9.labs(y=literal(object.dnn[0]), x=literal(object.dnn[1]))
    bare = p9.theme(panel_grid=p9.element_blank(), legend_position="none")
    return (
        draw(ConfMat(object.table, tuple(map(literal, object.levels))))
        + labels
        + house_theme()
        + bare
    )


def _heatmap(matrix: ConfMat) -> "ggplot":
    import plotnine as p9

    predicted, actual = np.indices(matrix.table.shape).reshape(2, -1)
    counts = matrix.table.ravel()
    cells = pl.DataFrame(
        {
            "truth": from_codes("", actual, matrix.levels),
            "prediction": from_codes("", predicted, matrix.levels),
            "count": counts,
            "label": [format_count(count) for count in counts],
        }
    )
    return (
        p9.ggplot(cells.to_pandas(), p9.aes("truth", "prediction"))
        + p9.geom_tile(p9.aes(fill="count"), colour="white")
        + p9.geom_text(p9.aes(label="label"))
        + p9.scale_fill_gradient(low="#F2F2F2", high=COLOURS[5])
        + p9.scale_y_discrete(limits=list(matrix.levels[::-1]))
    )


def _mosaic(matrix: ConfMat) -> "ggplot":
    """A column for each true class that has rows, cut up by predicted class from the top."""
    import plotnine as p9

    present = np.flatnonzero(matrix.table.any(axis=0))
    table, size = matrix.table[:, present], len(matrix.levels)
    widths, heights = table.sum(axis=0) / table.sum(), table / table.sum(axis=0)
    right = widths.cumsum() + _MOSAIC_GAP * np.arange(len(present))
    bottom = -heights.cumsum(axis=0) - _MOSAIC_GAP * np.arange(size)[:, None]
    tiles = pl.DataFrame(
        {
            "left": np.tile(right - widths, size),
            "right": np.tile(right, size),
            "bottom": bottom.ravel(),
            "top": (bottom + heights).ravel(),
            "count": [format_count(count) for count in table.ravel()],
            "correct": (np.arange(size)[:, None] == present).ravel(),
        }
    )
    roomy = tiles.filter(pl.col.right - pl.col.left > 0.05, pl.col.top - pl.col.bottom > 0.04)
    counts = p9.aes("(left + right) / 2", "(bottom + top) / 2", label="count")
    return (
        p9.ggplot(tiles.to_pandas())
        + p9.geom_rect(p9.aes(xmin="left", xmax="right", ymin="bottom", ymax="top", fill="correct"))
        + p9.geom_text(counts, roomy.to_pandas(), colour="white", size=9)
        + p9.scale_fill_manual({True: COLOURS[0], False: GUIDE})
        + p9.scale_x_continuous(
            breaks=list(right - widths / 2), labels=[matrix.levels[level] for level in present]
        )
        + p9.scale_y_continuous(
            breaks=list((bottom + heights / 2).mean(axis=1)), labels=list(matrix.levels)
        )
    )


def _survival_roc(curve: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    times = curve[".eval_time"].unique().sort()
    labels = pl.col(".eval_time").cast(pl.String).cast(pl.Enum(times.cast(pl.String)))
    table = curve.select("sensitivity", alarms=1 - pl.col.specificity, Time=labels)
    return (
        p9.ggplot(table.to_pandas(), p9.aes("alarms", "sensitivity", colour="Time"))
        + p9.geom_path()
        + p9.geom_abline(linetype="dotted", colour=GUIDE)
        + p9.scale_colour_manual(values=colours(len(times)))
        + p9.coord_equal()
        + p9.labs(x="1 - specificity")
        + house_theme()
    )


FRAME_PLOTS[frozenset({".threshold", "specificity", "sensitivity", ".eval_time"})] = _survival_roc

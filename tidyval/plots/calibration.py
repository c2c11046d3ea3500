"""Reliability plots, and metrics along a threshold."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from tidyval.assess.predicted import Predicted, read_predicted
from tidyval.assess.reliability import Table, binned_rates, modelled_rates, normal_errors
from tidyval.core.arguments import check_choice, check_flag, check_number, check_whole
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import pick
from tidyval.core.intake import Data
from tidyval.outcomes.classes import ClassOutcome
from tidyval.outcomes.numeric import NumericOutcome
from tidyval.plots.generic import FRAME_PLOTS
from tidyval.plots.labels import group_labels, in_order_of_appearance, unit_square
from tidyval.plots.observed import coord_obs_pred
from tidyval.plots.style import COLOURS, GUIDE, colours, house_theme
from tidyval.postprocess.calibrator import learn_calibrator
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection
from tidyval.yardstick.cases import event_code
from tidyval.yardstick.columns import By

if TYPE_CHECKING:
    from plotnine import ggplot

Event = Literal["auto", "first", "second"]

_MOST_BINS = 10_000
_MOST_PANELS = 100
_RUG_DIGITS = 3
_THRESHOLDS = frozenset({".threshold", ".metric", ".estimator", ".estimate"})


def _complete_groups(given: Predicted, panels_each: int) -> list[tuple[list[str], Ints]]:
    """The label and the complete rows of each group that has any."""
    if (panels := len(given.groups) * panels_each) > _MOST_PANELS:
        raise DataError(f"The plot would have {panels:,} panels. Draw fewer groups or candidates.")
    values = given.values.reshape(len(given.values), -1)
    known = ~given.truth.missing & np.isfinite(values).all(axis=1)
    if not known.any():
        raise DataError("No row has both a truth and a prediction, so there is nothing to draw.")
    if not known.all():
        warn(f"{(~known).sum():,} of {len(known):,} rows have missing values, and are left out.")
    labels = [list(map(str, key)) for key in given.keys.rows()] or [[]]
    pairs = zip(labels, given.groups, strict=True)
    return [(label, rows[known[rows]]) for label, rows in pairs if known[rows].any()]


def _stacked(tables: list[tuple[list[str], Table]]) -> pl.DataFrame:
    frame = pl.concat(
        pl.DataFrame(table).with_columns(panel=pl.lit(", ".join(label))) for label, table in tables
    )
    return frame.with_columns(panel=in_order_of_appearance(frame["panel"]))


def _backdrop(panels: int) -> list[Any]:
    import plotnine as p9

    diagonal = p9.geom_abline(colour=GUIDE, linetype="dashed")
    return [diagonal, house_theme(), *[p9.facet_wrap("panel")] * (panels > 1)]


def _reliability(
    rates: Callable[[Floats, Bools], Table],
    x_label: str,
    *,
    data: Data | TuneResults,
    truth: str | None,
    estimate: Selection | None,
    include_ribbon: bool,
    include_rug: bool,
    event_level: Event,
    by: By,
    include_points: bool = False,
) -> "ggplot":
    import plotnine as p9

    check_choice(event_level, "event_level", ("auto", "first", "second"))
    asked = None if event_level == "auto" else event_level
    given = read_predicted(data, truth, estimate, by, event_level=asked)
    event = event_code(asked, given.truth.event)
    levels = given.truth.levels
    if not levels:
        raise ArgumentError(
            f"{given.truth.name!r} holds numbers. Use cal_plot_regression(), or tv.factor()."
        )
    shown = range(len(levels)) if len(levels) > 2 and event_level == "auto" else [event]
    if event_level == "auto" and given.layout.probabilities[event] is None:
        shown = [1 - event]
    curves, rugs = [], []
    for group, rows in _complete_groups(given, len(shown)):
        for level in shown:
            chances, happened = given.values[rows, level], given.truth.values[rows] == level
            label = group + [levels[level]] * (len(shown) > 1)
            curves.append((label, rates(chances, happened)))
            for side in (0, 1):
                marks = np.unique(chances[happened == side].round(_RUG_DIGITS))
                rugs.append((label, {"predicted": marks, "side": np.full(len(marks), side * 1.0)}))
    plot = p9.ggplot(_stacked(curves).to_pandas(), p9.aes("predicted", "event_rate"))
    parts = [*_backdrop(len(curves)), *unit_square(x_label, "Event rate")]
    if check_flag(include_ribbon, "include_ribbon"):
        parts.append(
            p9.geom_ribbon(p9.aes(ymin="lower", ymax="upper"), fill=COLOURS[0], alpha=0.15)
        )
    parts.append(p9.geom_line(colour=COLOURS[0]))
    if check_flag(include_points, "include_points"):
        parts.append(p9.geom_point(colour=COLOURS[0]))
    if check_flag(include_rug, "include_rug"):
        for side, edge in enumerate("bt"):
            rug = _stacked(rugs).filter(side=side).to_pandas()
            style: dict[str, Any] = {"sides": edge, "colour": GUIDE, "alpha": 0.5, "length": 0.02}
            parts.append(p9.geom_rug(p9.aes(x="predicted"), rug, inherit_aes=False, **style))
    return plot + parts


@verb("probably", columns="truth", dotted="conf_level")
def cal_plot_breaks(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    num_breaks: int = 10,
    conf_level: float = 0.9,
    include_ribbon: bool = True,
    include_rug: bool = True,
    include_points: bool = True,
    event_level: Event = "auto",
    *,
    by: By = None,
) -> "ggplot":
    """A reliability diagram: the event's rate in each of `num_breaks` equal bins of probability.

    Calibrated probabilities follow the diagonal. The rugs show events above, and the other rows
    below. `estimate` is by default the `.pred_<level>` columns. There is a panel for each candidate
    of a search, group of `by`, and class of three or more. The plot's `data` has the numbers.

    `truth` names the column of true classes, and `event_level` says which is the event.
    `include_ribbon` shades an interval at `conf_level`; `include_rug` and `include_points` draw the
    rugs and the points.

    >>> scored = tv.data("two_class_example")
    >>> plot = tv.cal_plot_breaks(scored, "truth", "Class1")
    >>> len(plot.data)
    10
    """
    shared = dict(locals())
    count = check_whole(shared.pop("num_breaks"), "num_breaks", 1, _MOST_BINS)
    edges, z = np.arange(count + 1) / count, normal_errors(shared.pop("conf_level"))
    rates = partial(binned_rates, low=edges[:-1], high=edges[1:], z=z, closed=False)
    return _reliability(rates, "Bin midpoint", **shared)


@verb("probably", columns="truth", dotted="conf_level")
def cal_plot_windowed(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    window_size: float = 0.1,
    step_size: float | None = None,
    conf_level: float = 0.9,
    include_ribbon: bool = True,
    include_rug: bool = True,
    include_points: bool = True,
    event_level: Event = "auto",
    *,
    by: By = None,
) -> "ggplot":
    """Like `cal_plot_breaks`, in windows that move by `step_size`: by default, half their size.

    `window_size` is their width. `truth`, `estimate`, `conf_level`, `include_ribbon`,
    `include_rug`, `include_points`, `event_level` and `by` are as there.

    >>> scored = tv.data("two_class_example")
    >>> plot = tv.cal_plot_windowed(scored, "truth", "Class1")
    >>> len(plot.data)
    21
    """
    shared = dict(locals())
    half = check_number(shared.pop("window_size"), "window_size", 2 / _MOST_BINS, 1) / 2
    step = shared.pop("step_size")
    step = check_number(half if step is None else step, "step_size", 1 / _MOST_BINS, 1)
    centres, z = np.arange(0, 1 + 1e-9, step), normal_errors(shared.pop("conf_level"))
    low, high = ((centres + shift).round(12).clip(0, 1) for shift in (-half, half))
    rates = partial(binned_rates, low=low, high=high, z=z, closed=True)
    return _reliability(rates, "Window midpoint", **shared)


@verb("probably", columns="truth", dotted="conf_level")
def cal_plot_logistic(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    conf_level: float = 0.9,
    smooth: bool = True,
    include_rug: bool = True,
    include_ribbon: bool = True,
    event_level: Event = "auto",
    *,
    by: By = None,
) -> "ggplot":
    """Like `cal_plot_breaks`, with the curve of `cal_estimate_logistic` in the place of bins.

    The curve is a spline if `smooth`. `truth`, `estimate`, `conf_level`, `include_rug`,
    `include_ribbon`, `event_level` and `by` are as there.

    >>> scored = tv.data("two_class_example")
    >>> plot = tv.cal_plot_logistic(scored, "truth", "Class1")
    >>> len(plot.data)
    101
    """
    shared = dict(locals())
    z, smooth = normal_errors(shared.pop("conf_level")), check_flag(shared.pop("smooth"), "smooth")
    return _reliability(partial(modelled_rates, z=z, smooth=smooth), "Probability", **shared)


@verb("probably", columns="truth")
def cal_plot_regression(
    data: Data | TuneResults,
    truth: str | None = None,
    estimate: Selection | None = None,
    smooth: bool = True,
    *,
    by: By = None,
) -> "ggplot":
    """Predicted against observed values, with their trend: a spline, or a line if not `smooth`.

    `truth` and `estimate` name the columns, and each group of `by` gets a panel.

    >>> scored = tv.data("solubility_test")
    >>> tv.cal_plot_regression(scored, "solubility", "prediction").labels.y
    'Predicted'
    """
    import plotnine as p9

    given, smooth = read_predicted(data, truth, estimate, by), check_flag(smooth, "smooth")
    if isinstance(given.truth, ClassOutcome):
        raise ArgumentError(f"{given.truth.name!r} holds classes. Use cal_plot_breaks().")
    points, trends = [], []
    for label, rows in _complete_groups(given, 1):
        observed, predicted = given.truth.values[rows], given.values[rows]
        trend = learn_calibrator("linear", NumericOutcome("", predicted), observed, smooth=smooth)
        at = np.linspace(observed.min(), observed.max(), 101)
        points.append((label, {"observed": observed, "predicted": predicted}))
        trends.append((label, {"observed": at, "predicted": trend(at)}))
    parts = [
        *_backdrop(len(points)),
        p9.geom_point(alpha=0.4),
        p9.geom_line(data=_stacked(trends).to_pandas(), colour=COLOURS[0], size=1),
        p9.labs(x="Observed", y="Predicted"),
        coord_obs_pred(),
    ]
    return p9.ggplot(_stacked(points).to_pandas(), p9.aes("observed", "predicted")) + parts


def _threshold_plot(frame: pl.DataFrame) -> "ggplot":
    import plotnine as p9

    metrics = in_order_of_appearance(frame[".metric"])
    lines = pl.DataFrame({"x": frame[".threshold"], "y": frame[".estimate"], "Metric": metrics})
    parts: list[Any] = [
        p9.geom_line(),
        p9.scale_colour_manual(colours(metrics.n_unique())),
        house_theme(),
    ]
    if keys := [name for name in frame.columns if name not in _THRESHOLDS]:
        lines = lines.with_columns(panel=group_labels(pick(frame, keys)))
        parts.append(p9.facet_wrap("panel"))
    plot = p9.ggplot(lines.drop_nulls().to_pandas(), p9.aes("x", "y", colour="Metric"))
    return plot + parts + p9.labs(x="Threshold", y="Estimate")


FRAME_PLOTS[_THRESHOLDS] = _threshold_plot

"""Pictures of how values are spread. Some also give the figures that they draw."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.factors import as_labels
from tidyval.random.draws import runif
from tidyval.rbase.applying import split
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.graphics.adding import legend
from tidyval.rbase.graphics.device import (
    begin,
    colours,
    current,
    numbers,
    picture,
)
from tidyval.rbase.numerical import pretty
from tidyval.rbase.summaries import boxplot_stats
from tidyval.rbase.values import (
    axes_of,
    is_matrix,
    is_scalar,
    labelled,
    labels_of,
    vector,
)
from tidyval.rbase.vectors import c

__all__ = ["barplot", "boxplot", "dotchart", "hist", "mosaicplot", "pie", "stripchart"]

_STACKED = 0.03


def _bin_count(values: Any, rule: str) -> int:
    spread = np.ptp(np.quantile(values, [0.25, 0.75]))
    widths = {"scott": 3.5 * values.std(ddof=1), "fd": 2 * spread, "freedman-diaconis": 2 * spread}
    if check_choice(rule.lower(), "breaks", ("sturges", *widths)) == "sturges":
        return math.ceil(math.log2(len(values)) + 1)
    width = widths[rule.lower()] * len(values) ** (-1 / 3)
    return math.ceil(np.ptp(values) / width) if width else 1


@picture()
def hist(
    x: Any,
    breaks: Any = "Sturges",
    freq: bool = True,
    *,
    probability: bool = False,
    right: bool = True,
    plot: bool = True,
    add: bool = False,
    labels: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    col: Any = "lightgray",
    border: Any = 1,
) -> dict[str, pl.Series]:
    """A histogram whose bins end at round numbers. `breaks` are their ends, or about how many.

    It gives the `breaks`, `counts`, `density` and `mids`.
    """
    values = vector(x).drop_nulls().cast(pl.Float64).to_numpy()
    values = values[np.isfinite(values)]
    if is_scalar(breaks):
        count = _bin_count(values, breaks) if isinstance(breaks, str) else int(breaks)
        breaks = (
            pretty(values, min(count, 10**4)) if np.ptp(values) else values[0] + np.array([-1, 0])
        )
    ends, sign = numbers(breaks).astype(float), -1 if right else 1
    # A value within a ten-millionth of a bin's width of its end counts as on it.
    slack = 1e-7 * np.median(np.diff(ends)) * np.r_[-1, [-sign] * (len(ends) - 2), 1]
    counts = np.histogram(values, ends + slack)[0]
    density, mids = counts / len(values) / np.diff(ends), (ends[1:] + ends[:-1]) / 2
    if plot:
        is_density = probability or not freq
        ylab = ylab or ("Density" if is_density else "Frequency")
        axes = current() if add else begin(main, xlab, ylab, xlim=xlim, ylim=ylim)
        paint: dict[str, Any] = {
            "color": colours(col, len(counts)),
            "edgecolor": colours(border, 1)[0],
        }
        bars = axes.bar(mids, density if is_density else counts, np.diff(ends), **paint)
        if labels:
            axes.bar_label(bars)
    found = {"breaks": ends, "counts": counts, "density": density, "mids": mids}
    return {name: vector(figures) for name, figures in found.items()}


def _samples(x: tuple[Any, ...], by: Any) -> dict[str, Any]:
    if by is not None:
        return split(x[0], by)
    if isinstance(x[0], pl.DataFrame) or is_matrix(x[0]) or type(x[0]) is dict:
        return x[0] if type(x[0]) is dict else as_tibble(x[0]).to_dict()
    is_list = isinstance(x[0], list) and not all(map(is_scalar, x[0]))
    return {str(at): values for at, values in enumerate(x[0] if is_list else x, 1)}


@picture()
def boxplot(
    *x: Any,
    by: Any = None,
    names: Any = None,
    horizontal: bool = False,
    outline: bool = True,
    plot: bool = True,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    ylim: Any = None,
    col: Any = "lightgray",
) -> dict[str, Any]:
    """A box for each vector, for each column of a frame, or for each level of `by`.

    It gives the boxes' `stats`, `n` and `names`, and the values that lie `out` with their `group`.
    """
    groups = _samples(x, by)
    titles = list(groups) if names is None else vector(names).to_list()
    known = [vector(numbers(vector(values).drop_nulls())) for values in groups.values()]
    empty = {"stats": vector([math.nan] * 5).cast(pl.Float64), "out": pl.Series(dtype=pl.Float64)}
    boxes = [boxplot_stats(values) if len(values) else empty for values in known]
    stats = np.column_stack([box["stats"] for box in boxes])
    if plot:
        axes = begin(main, xlab, ylab, **{"xlim" if horizontal else "ylim": ylim})
        keys = ("whislo", "q1", "med", "q3", "whishi")
        drawn = axes.bxp(
            [
                dict(zip(keys, five, strict=True), fliers=box["out"].to_numpy(), label=title)
                for five, box, title in zip(stats.T, boxes, titles, strict=True)
            ],
            orientation="horizontal" if horizontal else "vertical",
            patch_artist=True,
            showfliers=outline,
        )
        for patch, ink in zip(drawn["boxes"], colours(col, len(groups)), strict=True):
            patch.set_facecolor(ink)
    group = [at for at, box in enumerate(boxes, 1) for _ in box["out"]]
    found = {"stats": labelled(stats, [], []), "n": vector(list(map(len, known)))}
    return found | {
        "out": c(*(box["out"] for box in boxes)),
        "group": vector(group),
        "names": vector(titles),
    }


@picture()
def stripchart(
    *x: Any,
    by: Any = None,
    method: str = "overplot",
    jitter: float = 0.1,
    vertical: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    col: Any = 1,
) -> None:
    """A line of points for each vector, or for each level of `by`.

    Equal values "overplot" or "stack", or all "jitter" by draws from R's stream.
    """
    check_choice(method, "method", ("overplot", "jitter", "stack"))
    groups, axes = _samples(x, by), begin(main, xlab, ylab)
    for at, (given, ink) in enumerate(
        zip(groups.values(), colours(col, len(groups)), strict=True), 1
    ):
        values = numbers(given)
        values = values if by is None else values[~np.isnan(values)]
        shifts = runif(len(values), -jitter, jitter) if method == "jitter" else 0 * values
        if method == "stack":
            values = np.sort(values)
            shifts = (np.arange(len(values)) - np.searchsorted(values, values)) * _STACKED
        sides = values, at + shifts
        axes.plot(*(sides[::-1] if vertical else sides), "s", color=ink, fillstyle="none")
    (axes.xaxis if vertical else axes.yaxis).set_ticks(range(1, len(groups) + 1), list(groups))


def _names(x: Any, labels: Any) -> list[str]:
    return axes_of(x)[0][0] if labels is None else as_labels(vector(labels)).to_list()


@picture()
def dotchart(
    x: Any,
    labels: Any = None,
    *,
    main: Any = None,
    xlab: Any = None,
    xlim: Any = None,
    color: Any = 1,
) -> None:
    """A point for each value, on a line of its own."""
    values, axes = numbers(x), begin(main, xlab, xlim=xlim)
    axes.scatter(values, range(len(values)), c=colours(color, len(values)))
    axes.set_yticks(range(len(values)), _names(x, labels) or None)
    axes.grid(axis="y", linestyle="dotted")


@picture()
def pie(
    x: Any, labels: Any = None, *, clockwise: bool = False, col: Any = None, main: Any = None
) -> None:
    """A slice for each value."""
    values = numbers(x)
    inks = None if col is None else colours(col, len(values))
    turning: dict[str, Any] = {"counterclock": not clockwise, "startangle": 90 * clockwise}
    begin(main).pie(values, labels=_names(x, labels) or None, colors=inks, **turning)


@picture()
def mosaicplot(
    x: Any, main: Any = None, *, xlab: Any = None, ylab: Any = None, color: Any = "gray"
) -> None:
    """A tile for each cell of a table of two factors, whose area is its count."""
    counts, (rows, columns) = np.asarray(x, dtype=float), labels_of(x)
    widths, shares = counts.sum(axis=1) / counts.sum(), counts / counts.sum(axis=1, keepdims=True)
    middles, tops = widths.cumsum() - widths / 2, 1 - shares.cumsum(axis=1)
    axes = begin(main, xlab, ylab, xlim=(0, 1), ylim=(0, 1))
    inks = colours(["dimgray", "silver"] if color is True else color, counts.shape[1])
    for heights, bottoms, ink in zip(shares.T, tops.T, inks, strict=True):
        axes.bar(middles, heights, widths, bottom=bottoms, color=ink, edgecolor="white")
    axes.set_xticks(middles, rows)
    axes.set_yticks(tops[0] + shares[0] / 2, columns)


@picture()
def barplot(
    height: Any,
    *,
    names_arg: Any = None,
    beside: bool = False,
    horiz: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    xlim: Any = None,
    ylim: Any = None,
    col: Any = None,
    legend_text: Any = None,
) -> Any:
    """A bar for each value. The rows of a table are stacked, or stand `beside` each other.

    It gives the places of the bars.
    """
    rows = np.asarray(height) if is_matrix(height) else numbers(height)[None]
    labels = list(height if isinstance(height, Mapping) else getattr(height, "columns", ()))
    axes, places = begin(main, xlab, ylab, xlim=xlim, ylim=ylim), np.arange(rows.shape[1])
    width = 0.8 / len(rows) if beside else 0.8
    inks = colours(["gray", "dimgray", "silver"][: len(rows)] if col is None else col, rows.size)
    for at, row in enumerate(rows):
        shift = (at - (len(rows) - 1) / 2) * width if beside else 0
        base = 0 if beside else rows[:at].sum(axis=0)
        ink = inks if len(rows) == 1 else inks[at]
        (axes.barh if horiz else axes.bar)(places + shift, row, width, base, color=ink)
    labels = labels if names_arg is None else vector(names_arg).to_list()
    (axes.yaxis if horiz else axes.xaxis).set_ticks(places[: len(labels)], labels)
    if legend_text is not None and legend_text is not False:
        legend("topright", labels_of(height)[0] if legend_text is True else legend_text, fill=inks)
    shifts = (np.arange(len(rows)) - (len(rows) - 1) / 2)[:, None] * width
    return labelled(places + shifts, [], []) if beside and len(rows) > 1 else vector(places)

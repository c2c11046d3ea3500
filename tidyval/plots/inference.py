"""The picture of a statistic's distribution, and the shading of a p-value or an interval."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_numbers, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.factors import levels_of
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame, is_frame
from tidyval.inference.conclusions import Observed, observed_for, side_of, simulated
from tidyval.inference.hypotheses import Inference
from tidyval.inference.theory import NullDistribution, assume
from tidyval.plots.style import COLOURS, house_theme
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import record_of

if TYPE_CHECKING:
    from plotnine import ggplot

_CURVE_POINTS = 1000
_SHARES = (np.arange(_CURVE_POINTS) + 0.5) / _CURVE_POINTS


def _theory_of(data: Data | Inference | NullDistribution) -> NullDistribution:
    if isinstance(data, NullDistribution):
        return data
    if isinstance(data, Inference):
        factors = (column for column in data.rows if not column.dtype.is_numeric())
        is_small = all(len(levels_of(column.dtype)) == 2 for column in factors)
        names = ("t", "F") if data.response.dtype.is_numeric() else ("z", "Chisq")
        return assume(data, names[not is_small])
    call = record_of(data)
    given = {} if call is None else dict(zip(("x", "stat"), call.args, strict=False), **call.kwargs)
    source, stat = given.get("x"), str(given.get("stat")).lower()
    if not isinstance(source, Inference) or stat not in ("t", "z", "f", "chisq"):
        raise ArgumentError(
            "Theory needs the statistic 't', 'z', 'F' or 'Chisq', straight from calculate(). "
            "Or draw what assume() returns."
        )
    call = record_of(source)
    is_generated = call is not None and call.name == "generate" and call.args
    return assume(call.args[0] if call and is_generated else source, stat)


@verb("infer", aliases="visualise", replay="never")
def visualize(
    data: Data | Inference | NullDistribution,
    bins: int = 15,
    method: str = "simulation",
    dens_color: str = "black",
) -> "ggplot":
    """Draw the statistics in `data` as a histogram of so many `bins`, with a panel for each term.

    `method="theoretical"` draws the density that theory gives, in `dens_color`, and "both" draws
    it over the histogram. A distribution from `assume` is drawn as its density. Add
    `shade_p_value` or `shade_confidence_interval` to the plot.

    >>> means = tv.specify(tv.data("mtcars"), response="mpg").generate(100).calculate("mean")
    >>> plot = tv.visualize(means) + tv.shade_confidence_interval(tv.get_confidence_interval(means))
    """
    import pandas as pd
    import plotnine as p9

    bins = check_whole(bins, "bins", 1, 1000)
    check_choice(method, "method", ("simulation", "theoretical", "both"))
    if isinstance(data, Inference) and method != "theoretical":
        raise ArgumentError("There are no statistics yet. Call generate() and calculate() first.")
    layers: list[Any] = [house_theme()]
    if isinstance(data, NullDistribution) or method != "simulation":
        theory = _theory_of(data)
        at = theory.quantiles(_SHARES)
        table = pd.DataFrame({"stat": at, "density": theory.density(at), "se": theory.std_error})
        curve = table if method == "both" else None
        layers.append(p9.geom_line(p9.aes(y="density"), curve, colour=dens_color, size=1))
    if not isinstance(data, Inference | NullDistribution) and method != "theoretical":
        found = simulated(data, "data")
        table = pd.concat(pd.DataFrame({"term": k, "stat": v}) for k, v in found.items())
        if lost := (~np.isfinite(table["stat"])).sum():
            warn(f"{lost} replicates have no finite statistic, and are not drawn.")
        table = table[np.isfinite(table["stat"])].reset_index(drop=True)
        height = p9.aes(y=p9.after_stat("density" if method == "both" else "count"))
        layers.insert(0, p9.geom_histogram(height, bins=bins, fill=COLOURS[0], colour="white"))
        layers += [] if None in found else [p9.facet_wrap("term", ncol=1, scales="free")]
    return p9.ggplot(table, p9.aes("stat")) + layers


@frozen
class Shading:
    """What is added to a plot from `visualize`: the tails beyond a statistic, or an interval."""

    given: Any
    side: str | None
    color: str | None
    fill: str | None

    def _marks(self, term: str | None, values: Floats) -> tuple[list[float], list[list[float]]]:
        """Where the lines stand, and the ranges that are shaded."""
        if self.side == "between":
            ends = _endpoints(term, self.given)
            return ends, [ends]
        at = observed_for(term, self.given, "obs_stat")
        ranges = {"less": [[-np.inf, at]], "greater": [[at, np.inf]], None: []}
        if self.side in ranges:
            return [at], ranges[self.side]
        mirrored = float(np.quantile(values, (values > at).mean()))
        return [at], [[-np.inf, min(at, mirrored)], [max(at, mirrored), np.inf]]

    def __radd__(self, plot: "ggplot") -> "ggplot":
        import pandas as pd
        import plotnine as p9

        table: Any = getattr(plot, "data", None)
        if not isinstance(table, pd.DataFrame) or "stat" not in table:
            raise ArgumentError("Add the shading to a plot from visualize(), with +.")
        if "se" in table and self.side == "between" and table["se"].notna().all():
            # An interval is on the scale of the estimate, not on that of t or z.
            centre, error = sum(_endpoints(None, self.given)) / 2, table["se"]
            moved = {"stat": centre + table["stat"] * error, "density": table["density"] / error}
            plot.data = table = table.assign(**moved).drop(columns="se")
        has_terms = "term" in table and table["term"].notna().all()
        lines, ranges = [], []
        for term, rows in table.groupby("term") if has_terms else [(None, table)]:
            at, shaded = self._marks(term and str(term), rows["stat"].to_numpy())
            lines += [{"term": term, "at": each} for each in at]
            ranges += [{"term": term, "low": low, "high": high} for low, high in shaded]
        if ranges and self.fill is not None:
            area, whole = p9.aes(xmin="low", xmax="high"), {"ymin": -np.inf, "ymax": np.inf}
            plot += p9.geom_rect(
                area, pd.DataFrame(ranges), inherit_aes=False, fill=self.fill, alpha=0.4, **whole
            )
        if self.color is not None:
            plot += p9.geom_vline(
                p9.aes(xintercept="at"), pd.DataFrame(lines), colour=self.color, size=1.5
            )
        return plot


def _endpoints(term: str | None, given: Data | Sequence[float]) -> list[float]:
    ends: Any = given
    if is_frame(given):
        frame = as_frame(given, "endpoints")
        if "term" in frame.columns:
            frame = frame.filter(pl.col.term.eq_missing(term)).drop("term")
        ends = frame.row(0) if frame.height == 1 else ()
    if not hasattr(ends, "__len__") or len(ends) != 2:
        raise ArgumentError("`endpoints` must be two numbers, as get_confidence_interval() gives.")
    return sorted(check_numbers(ends, "endpoints"))


@verb("infer", aliases="shade_pvalue", replay="never")
def shade_p_value(
    obs_stat: Observed,
    direction: str | None,
    color: str | None = "#EE0000",
    fill: str | None = "pink",
) -> Shading:
    """Mark `obs_stat` in `color` on a plot from `visualize`, and `fill` the tails in `direction`.

    >>> null = tv.specify(tv.data("mtcars"), response="mpg").assume("t")
    >>> plot = tv.visualize(null) + tv.shade_p_value(1.96, "two-sided")
    """
    return Shading(obs_stat, None if direction is None else side_of(direction), color, fill)


@verb("infer", aliases="shade_ci", replay="never")
def shade_confidence_interval(
    endpoints: Data | Sequence[float],
    color: str | None = "mediumaquamarine",
    fill: str | None = "turquoise",
) -> Shading:
    """Mark the two `endpoints` in `color` on a plot from `visualize`, and `fill` between them.

    >>> means = tv.specify(tv.data("mtcars"), response="mpg").generate(100).calculate("mean")
    >>> plot = tv.visualize(means) + tv.shade_confidence_interval([18, 22])
    """
    return Shading(endpoints, "between", color, fill)

"""A statistic of each data set, and what its distribution says."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import levels_of
from tidyval.core.frames import get_column, to_floats
from tidyval.core.intake import Data, as_frame, is_frame
from tidyval.inference.simulation import Inference
from tidyval.verbs.decorator import verb

_Y, _X = pl.col("y"), pl.col("x")
_FIRST, _SECOND = _Y.filter(_X), _Y.filter(~_X)
_WELCH = (_FIRST.var() / _FIRST.len() + _SECOND.var() / _SECOND.len()).sqrt()
_POOLED = (_Y.mean() * (1 - _Y.mean()) * (1 / _FIRST.len() + 1 / _SECOND.len())).sqrt()
_GAP, _RATIO = _FIRST.mean() - _SECOND.mean(), _FIRST.mean() / _SECOND.mean()
# By what the response and the explanatory variable hold. With two groups, x marks the first.
_STATISTICS: dict[tuple[str, str | None], dict[str, pl.Expr]] = {
    ("numbers", None): {"mean": _Y.mean(), "median": _Y.median(), "sum": _Y.sum(), "sd": _Y.std()},
    ("successes", None): {"prop": _Y.mean(), "count": _Y.sum()},
    ("numbers", "numbers"): {"slope": pl.cov(_X, _Y) / _X.var(), "correlation": pl.corr(_X, _Y)},
    ("numbers", "groups"): {
        "diff in means": _GAP,
        "diff in medians": _FIRST.median() - _SECOND.median(),
        "ratio of means": _RATIO,
        "t": _GAP / _WELCH,
    },
    ("successes", "groups"): {
        "diff in props": _GAP,
        "ratio of props": _RATIO,
        "odds ratio": _RATIO * (1 - _SECOND.mean()) / (1 - _FIRST.mean()),
        "z": _GAP / _POOLED,
    },
}
_ONE_SIDED = {"less": "less", "left": "less", "greater": "greater", "right": "greater"}
_TWO_SIDED = ("two-sided", "two_sided", "two sided", "two.sided", "both")


def _marks_first(groups: pl.Series, order: Sequence[str] | None) -> pl.Series:
    levels = levels_of(groups.dtype)
    if len(levels) != 2:
        raise DataError(f"{groups.name!r} must have two levels, but has {listing(levels)}.")
    if order is None:
        warn(f"{levels[0]!r} is compared with {levels[1]!r}. Give `order` to say which is first.")
    elif not isinstance(order, list | tuple) or sorted(map(str, order)) != sorted(levels):
        raise ArgumentError(f"`order` must list the levels {listing(levels)}, not {order!r}.")
    return groups == str((order or levels)[0])


@verb("infer")
def calculate(x: Inference, stat: str, order: Sequence[str] | None = None) -> pl.DataFrame:
    """The `stat` of the observed data, or of each generated `replicate`.

    Of numbers: "mean", "median", "sum" or "sd"; of successes: "prop" or "count". Between two
    groups, the first of `order` against the second: "diff in means", "diff in medians", "ratio of
    means" or "t", and "diff in props", "ratio of props", "odds ratio" or "z". Of two numeric
    variables: "slope" or "correlation".
    """
    y, other = x.response, x.explanatory
    if not y.dtype.is_numeric() and x.success is None:
        raise ArgumentError(f"Say which level of {y.name!r} counts, as `success` in specify().")
    kind = None if other is None else "numbers" if other.dtype.is_numeric() else "groups"
    known = _STATISTICS.get(("numbers" if x.success is None else "successes", kind))
    if known is None:
        raise DataError("Classes cannot be explained by numbers here. Use logistic_reg().")
    statistic = known[check_choice(stat, "stat", known)]
    if order is not None and kind != "groups":
        raise ArgumentError("`order` is for a comparison of two groups. Leave it out.")
    columns = {"y": (y if x.success is None else y == x.success).cast(pl.Float64)}
    if other is not None:
        columns["x"] = _marks_first(other, order) if kind == "groups" else other.cast(pl.Float64)
    if x.reps is None:
        return pl.DataFrame(columns).select(stat=statistic)
    rows = pl.DataFrame({"replicate": x.data.to_series(), **columns})
    return rows.group_by("replicate", maintain_order=True).agg(stat=statistic)


def simulated(x: Data) -> Floats:
    """The statistics in a result of `calculate`."""
    values = to_floats(get_column(as_frame(x, "x"), "stat", "x"))
    if len(values) < 2:
        raise DataError("`x` must hold many statistics. Call generate() before calculate().")
    if missing := np.isnan(values).sum():
        raise DataError(f"{missing} replicates have no statistic. Drop them, or use more rows.")
    return values


def _one_number(given: float | Data | None, name: str) -> float:
    if is_frame(given) and (frame := as_frame(given, name)).shape == (1, 1):
        given = frame.item()
    return check_number(given, name)


@verb("infer", aliases="get_ci")
def get_confidence_interval(
    x: Data,
    level: float = 0.95,
    type: str | None = None,
    point_estimate: float | Data | None = None,
) -> pl.DataFrame:
    """An interval from bootstrapped statistics, of `type` "percentile" (the default).

    "se" and "bias-corrected" also need the observed statistic, as `point_estimate`.
    """
    from scipy.special import ndtr, ndtri

    values, level = simulated(x), check_number(level, "level", 0, 1, exclusive=True)
    tails = np.array([1 - level, 1 + level]) / 2
    type = check_choice(type or "percentile", "type", ("percentile", "se", "bias-corrected"))
    if type == "percentile":
        bounds = np.quantile(values, tails)
    elif type == "se":
        bounds = _one_number(point_estimate, "point_estimate") + ndtri(tails) * values.std(ddof=1)
    else:
        below = (values <= _one_number(point_estimate, "point_estimate")).mean()
        bounds = np.quantile(values, ndtr(2 * ndtri(below) + ndtri(tails)))
    return pl.DataFrame({"lower_ci": bounds[0], "upper_ci": bounds[1]})


@verb("infer", aliases="get_pvalue")
def get_p_value(x: Data, obs_stat: float | Data, direction: str) -> pl.DataFrame:
    """The share of statistics under the null that are as far out as `obs_stat`.

    `direction` is "less", "greater" or "two-sided", which doubles the smaller share.
    """
    values, observed = simulated(x), _one_number(obs_stat, "obs_stat")
    check_choice(direction, "direction", (*_ONE_SIDED, *_TWO_SIDED))
    # A replicate that equals the observed statistic must not be lost to rounding.
    slack = 1e-12 * float(np.abs(values[np.isfinite(values)]).max(initial=0))
    shares = {
        "less": (values <= observed + slack).mean(),
        "greater": (values >= observed - slack).mean(),
    }
    p = (
        shares[_ONE_SIDED[direction]]
        if direction in _ONE_SIDED
        else min(2 * min(shares.values()), 1)
    )
    if p == 0:
        warn(
            f"No replicate is as extreme: the p-value is below about {3 / len(values):.2g}, not 0."
        )
    return pl.DataFrame({"p_value": float(p)})

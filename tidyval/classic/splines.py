"""R's `smooth.spline`."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.inputs import finite_numbers, numbers
from tidyval.classic.text import short
from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Vector
from tidyval.core.quantiles import quantiles
from tidyval.numerics.bases import Spline
from tidyval.numerics.sums import inner
from tidyval.verbs.methods import SmoothSplineVerbs

if TYPE_CHECKING:
    from tidyval.numerics.smoothers import Penalised

_QUARTILES = np.array([0.25, 0.75])


@frozen
class SmoothSpline(SmoothSplineVerbs):
    """`x` holds the distinct points, `y` the fit at each and `lev` its leverage."""

    parity = "gam"

    row_data: ClassVar[tuple[str, ...]] = ("x", "y", "lev")

    x: pl.Series
    y: pl.Series
    lev: pl.Series
    df: float
    spar: float | None
    lambda_: float
    cv_crit: float
    pen_crit: float
    cv: bool
    curve: Spline

    def __repr__(self) -> str:
        spar = "" if self.spar is None else f"spar= {short(self.spar)}  "
        return "\n".join([
            f"Smoothing Parameter  {spar}lambda= {short(self.lambda_)}",
            f"Equivalent Degrees of Freedom (Df): {short(self.df)}",
            f"Penalized Criterion (RSS): {short(self.pen_crit)}",
            f"{'PRESS(l.o.o. CV)' if self.cv else 'GCV'}: {short(self.cv_crit)}",
        ])  # fmt: skip


def distinct_points(x: Floats) -> tuple[Floats, Ints]:
    """The sorted values that differ by a millionth of the IQR, and which of them each row has."""
    order = x.argsort()
    ordered = x[order]
    low, high = quantiles(ordered, _QUARTILES)
    tolerance = 1e-6 * (high - low or ordered[-1] - ordered[0] or 1)
    steps = np.rint((ordered - x.sum() / len(x)) / tolerance)
    is_new, which = np.ones(len(x), np.bool_), np.empty(len(x), np.int64)
    is_new[1:] = steps[1:] != steps[:-1]
    first, which[order] = np.minimum.reduceat(order, is_new.nonzero()[0]), is_new.cumsum() - 1
    if len(first) < 4:
        raise DataError(f"A smoothing spline needs four distinct values, but has {len(first)}.")
    return x[first], which


@verb("stats", name="smooth.spline", dotted="all_knots")
def smooth_spline(
    x: Vector,
    y: Vector,
    w: Vector | None = None,
    df: float | None = None,
    spar: float | None = None,
    lambda_: float | None = None,
    cv: bool = False,
    all_knots: bool = False,
    nknots: int | None = None,
) -> SmoothSpline:
    """Fit a cubic smoothing spline to `x` and `y`, with the weights `w`.

    Set the smoothness by one of `df`, `spar` and `lambda_`, or leave it to generalised
    cross-validation; with `cv=True`, to leaving one out. From 50 distinct points on, only some are
    knots, unless `all_knots` or `nknots` says otherwise.

    >>> cars = tv.data("mtcars")
    >>> round(tv.classic.smooth_spline(cars["hp"], cars["mpg"], df=4).df, 2)
    4.0
    """
    from tidyval.numerics.smoothers import SplineSmoother, knot_count

    at = finite_numbers(x, "x")
    rows, cv = len(at), check_flag(cv, "cv")
    values = finite_numbers(y, "y", rows)
    weights = np.ones(rows) if w is None else finite_numbers(w, "w", rows)
    if weights.min() < 0 or not weights.any():
        raise ArgumentError("`w` cannot be negative, or all zero.")
    if sum(each is not None for each in (df, spar, lambda_)) > 1:
        raise ArgumentError("Give only one of `df`, `spar` and `lambda_`.")
    weights = weights * np.count_nonzero(weights) / weights.sum()
    points, which = distinct_points(at)
    totals = np.asarray(np.bincount(which, weights), np.float64)
    divisors = np.where(totals > 0, totals, 1)
    means = np.bincount(which, weights * values) / divisors
    within, total = inner(weights, (values - means[which]) ** 2), float(weights.sum())
    count = (
        knot_count(len(points)) if nknots is None else check_whole(nknots, "nknots", 4, len(points))
    )
    smoother = SplineSmoother(
        points, totals, len(points) if check_flag(all_knots, "all_knots") else count
    )
    moments = smoother.moments(means)
    target = None if df is None else check_number(df, "df", 1, len(points))

    def criterion(found: "Penalised") -> float:
        if target is not None:
            return 3 + (target - found.df) ** 2
        errors = means - smoother.fitted(found.coefficients(moments))
        if cv:
            return (within + inner(totals, (errors / (1 - smoother.leverages(found))) ** 2)) / total
        return float((within + inner(totals, errors**2)) / total / np.square(1 - found.df / total))

    if lambda_ is None:
        if spar is None and cv and df is None and len(points) < rows:
            warn("With tied `x`, cv=True leaves out all the rows of a value at once.")
        spar = smoother.best_spar(criterion) if spar is None else check_number(spar, "spar", -9, 9)
        lambda_ = smoother.penalty(spar)
    found = smoother.penalised(check_number(lambda_, "lambda_", 0, 1e100))
    coefficients = found.coefficients(moments)
    fits, leverages = smoother.fitted(coefficients), smoother.leverages(found)
    free = 1 - leverages[which] * weights / divisors[which] if cv else 1 - found.df / rows
    with np.errstate(divide="ignore", invalid="ignore"):
        score = inner(weights, ((values - fits[which]) / free) ** 2) / total
    return SmoothSpline(
        pl.Series("x", points), pl.Series("y", fits), pl.Series("lev", leverages), found.df, spar,
        lambda_, score, inner(totals, (means - fits) ** 2), cv, smoother.curve(coefficients),
    )  # fmt: skip


@verb("stats")
def predict(object: SmoothSpline, x: Vector | float | None = None, deriv: int = 0) -> pl.DataFrame:
    """A frame of `x` and the spline's value `y` there, or its first or second derivative."""
    at, curve = numbers(object.x if x is None else x, "x"), object.curve
    inside = at.clip(*curve.ends)
    for _ in range(check_whole(deriv, "deriv", 0, 2)):
        curve = curve.derivative()
    values = curve(inside if deriv else np.array(at))[:, 0]
    values = np.where((inside != at) & (deriv == 2), 0 * at, values)
    return pl.DataFrame([from_floats("x", at), from_floats("y", values)])

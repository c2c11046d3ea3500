"""Interpolation, smoothing, and the search for roots, optima and areas."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.rbase.values import (
    cycled,
    elements,
    is_scalar,
    labelled,
    shaped_like,
    simplest,
    single,
    vector,
)

__all__ = [
    "approx", "approxfun", "ecdf", "embed", "integrate", "lowess", "optim", "optimise", "optimize",
    "ppoints", "pretty", "spline", "uniroot", "zapsmall",
]  # fmt: skip


def pretty(x: Any, n: float = 5) -> pl.Series:
    """About `n` + 1 round numbers that cover the range, 1, 2 or 5 times a power of ten apart."""
    known = vector(x).drop_nulls().cast(pl.Float64).to_numpy()
    low, high = known.min(), known.max()
    cell = (high - low) / max(int(n), 1) or abs(low) or 1
    unit = base = 10.0 ** math.floor(math.log10(cell))
    # These are the documented biases towards the larger unit.
    for larger, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        unit = larger * base if larger * base - cell < bias * (cell - unit) else unit
    steps = np.arange(math.floor(low / unit + 1e-7), math.ceil(high / unit - 1e-7) + 1)
    return vector(np.round(steps * unit, 12 - math.floor(math.log10(unit))))


def ppoints(n: Any) -> pl.Series:
    """The shares at which a quantile plot puts `n` points."""
    size = int(n) if is_scalar(n) else len(vector(n))
    offset = 3 / 8 if size <= 10 else 1 / 2
    return vector((np.arange(1, size + 1) - offset) / (size + 1 - 2 * offset))


def zapsmall(x: Any, digits: int = 7) -> Any:
    """The values, rounded so that those which are tiny beside the largest become zero."""
    values = vector(x).cast(pl.Float64).to_numpy()
    largest = np.nanmax(np.abs(values))
    places = max(0, round(digits - math.log10(largest))) if largest else digits
    return shaped_like(x, vector(values.round(places)))


def embed(x: Any, dimension: int = 1) -> Any:
    """A matrix of each value and those before it."""
    size = check_whole(dimension, "dimension", 1, len(vector(x)))
    windows = np.lib.stride_tricks.sliding_window_view(vector(x).to_numpy(), size)
    return labelled(windows[:, ::-1], [], [])


def _points(x: Any, y: Any) -> tuple[Any, Any]:
    """The pairs in which neither is missing, in the order of `x`."""
    if y is None:
        is_both = isinstance(x, pl.DataFrame) or type(x) is dict
        x, y = elements(x)[:2] if is_both else (range(1, len(vector(x)) + 1), x)
    pairs = pl.DataFrame({"x": vector(x), "y": vector(y)}).drop_nulls().cast(pl.Float64)
    across, up = pairs.sort("x", maintain_order=True).to_numpy().T
    return across, up


def approxfun(
    x: Any, y: Any = None, method: str = "linear", *, rule: int = 1
) -> Callable[[Any], Any]:
    """The function that joins the points. Beyond them it is missing, or by `rule` 2 level."""
    across, up = _points(x, y)
    knots, group = np.unique(across, return_inverse=True)
    heights = np.bincount(group, up) / np.bincount(group)
    check_choice(method, "method", ("linear", "constant"))

    def joined(v: Any) -> Any:
        at = vector(v).cast(pl.Float64).to_numpy()
        steps = heights[np.maximum(np.searchsorted(knots, at, "right") - 1, 0)]
        found = np.interp(at, knots, heights) if method == "linear" else steps
        is_known = ~np.isnan(at) if rule == 2 else (at >= knots[0]) & (at <= knots[-1])
        return simplest(vector(np.where(is_known, found, np.nan)))

    return joined


def approx(
    x: Any, y: Any = None, xout: Any = None, method: str = "linear", n: int = 50, *, rule: int = 1
) -> dict[str, Any]:
    """The `x` and `y` of the joined points at `xout`, or at `n` even places."""
    across = _points(x, y)[0]
    xout = vector(np.linspace(across[0], across[-1], int(n))) if xout is None else xout
    return {"x": xout, "y": approxfun(x, y, method, rule=rule)(xout)}


def ecdf(x: Any) -> Callable[[Any], Any]:
    """The function that gives the share of the values which are at most a number."""
    known = vector(x).drop_nulls().sort().to_numpy()

    def share(v: Any) -> Any:
        at = vector(v).cast(pl.Float64).to_numpy()
        found = np.searchsorted(known, at, "right") / len(known)
        return simplest(vector(np.where(np.isnan(at), np.nan, found)))

    vars(share)["knots"] = np.unique(known)
    return share


def spline(x: Any, y: Any = None, n: int | None = None) -> dict[str, pl.Series]:
    """`n` even points on Forsythe, Malcolm and Moler's cubic spline through four or more points.

    At each end, its third derivative is that of the cubic through the four nearest points.
    """
    from scipy.interpolate import CubicSpline
    from scipy.linalg import solve_banded

    across, up = _points(x, y)
    gaps = np.diff(across)
    if len(across) < 4 or not gaps.all():
        raise ArgumentError("spline() needs four or more points, each with an `x` of its own.")
    slopes = np.diff(up) / gaps
    seconds = np.diff(slopes) / (across[2:] - across[:-2])
    thirds = np.diff(seconds) / (across[3:] - across[:-3])
    bands = [[0, 1, *gaps[1:]], [-1, *2 * (gaps[:-1] + gaps[1:]), 1], [*gaps[:-1], -1, 0]]
    sides = [gaps[0] * thirds[0], *np.diff(slopes), gaps[-1] * thirds[-1]]
    bends = 6 * solve_banded((1, 1), bands, sides)
    curve = CubicSpline(across, up, bc_type=((2, bends[0]), (2, bends[-1])))
    places = np.linspace(
        across[0], across[-1], 3 * len(across) if n is None else check_whole(n, "n")
    )
    return {"x": vector(places), "y": vector(curve(places))}


def lowess(x: Any, y: Any = None, f: float = 2 / 3, iter: int = 3) -> dict[str, pl.Series]:
    """Cleveland's robust local lines, fitted a hundredth of the range apart and joined."""
    across, up = _points(x, y)
    size, spread = len(across), np.ptp(across)
    count = max(2, min(size, int(f * size + 1e-7)))
    fitted_at = [0]
    while (last := int(np.searchsorted(across, across[fitted_at[-1]], "right"))) < size:
        reach = int(np.searchsorted(across, across[fitted_at[-1]] + spread / 100, "right"))
        fitted_at.append(max(last, reach - 1))
    trust = np.ones(size)
    for _ in range(check_whole(iter, "iter", 0) + 1):
        heights = [_local_line(across, up, trust, at, count, spread) for at in fitted_at]
        smooth = np.interp(across, across[fitted_at], heights)
        misses = np.abs(up - smooth)
        if (limit := 6 * np.median(misses)) <= 1e-7 * misses.mean():
            break
        trust = _tapered(misses / limit, 2)
    return {"x": vector(across), "y": vector(smooth)}


def _tapered(shares: Any, power: int) -> Any:
    return np.where(shares <= 0.001, 1, np.where(shares <= 0.999, (1 - shares**power) ** power, 0))


def _local_line(across: Any, up: Any, trust: Any, at: int, count: int, spread: float) -> float:
    gaps = np.abs(across - across[at])
    radius = np.partition(gaps, count - 1)[count - 1]
    weights = trust * (_tapered(gaps / radius, 3) if radius else gaps == 0)
    if not weights.sum():
        return float(up[at])
    weights = weights / weights.sum()
    centred = across - weights @ across
    if math.sqrt(variance := weights @ centred**2) > 0.001 * spread:
        weights = weights * (1 + centred[at] * centred / variance)
    return float(weights @ up)


def _ends(interval: Any, lower: Any, upper: Any) -> tuple[float, float]:
    ends = elements(interval) or [lower, upper]
    if None in ends:
        raise ArgumentError("Give `interval`, or both `lower` and `upper`.")
    return min(ends), max(ends)


def optimize(
    f: Callable[[Any], Any],
    interval: Any = None,
    *,
    lower: Any = None,
    upper: Any = None,
    maximum: bool = False,
    tol: float = 2**-13,
) -> dict[str, float]:
    """Where a function of one number is least or greatest, by Brent's method."""
    from scipy.optimize import fminbound

    sign = -1 if maximum else 1
    best = float(
        fminbound(lambda x: sign * single(f(float(x))), *_ends(interval, lower, upper), xtol=tol)
    )
    return {"maximum" if maximum else "minimum": best, "objective": single(f(best))}


optimise = optimize


def uniroot(
    f: Callable[[Any], Any],
    interval: Any = None,
    *,
    lower: Any = None,
    upper: Any = None,
    tol: float = 2**-13,
) -> dict[str, float]:
    """The `root` of a function between two ends, to within `tol`."""
    from scipy.optimize import brentq

    low, high = _ends(interval, lower, upper)
    if single(f(low)) * single(f(high)) > 0:
        raise ArgumentError("`f` has one sign at both ends. Widen `interval`.")
    root = float(brentq(lambda x: single(f(x)), low, high, xtol=tol))
    return {"root": root, "f.root": single(f(root))}


def integrate(f: Callable[[Any], Any], lower: float, upper: float) -> dict[str, float]:
    """The area under a function, as `value`."""
    from scipy.integrate import quad

    value, error = quad(lambda x: single(f(vector(x))), lower, upper)
    return {"value": value, "abs.error": error}


def optim(
    par: Any,
    fn: Callable[[Any], Any],
    *,
    method: str = "Nelder-Mead",
    lower: Any = -math.inf,
    upper: Any = math.inf,
    control: Any = None,
) -> dict[str, Any]:
    """A local minimum by scipy's search. R stops sooner, and so agrees to about three digits."""
    from scipy.optimize import Bounds, minimize

    check_choice(method, "method", ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B"))
    settings = dict(control or {})
    for name in settings:
        check_choice(name, "control", ("fnscale", "maxit"))
    scale, start = settings.get("fnscale", 1), vector(par).cast(pl.Float64).to_numpy()

    def cost(values: Any) -> float:
        (found,) = elements(fn(shaped_like(par, vector(values.copy()))))
        return math.inf if math.isnan(found) else float(found / scale)

    ends = [cycled(vector(end), len(start)).to_numpy() for end in (lower, upper)]
    options: dict[str, Any] = {"method": method, "tol": 1e-8}
    options |= {"method": "L-BFGS-B", "bounds": Bounds(*ends)} if np.isfinite(ends).any() else {}
    with np.errstate(all="ignore"):
        found = minimize(
            cost, start, options={"maxiter": int(settings.get("maxit", 5000))}, **options
        )
    best = shaped_like(par, vector(found.x))
    return {
        "par": best,
        "value": found.fun * scale,
        "convergence": int(found.nit >= settings.get("maxit", 5000)),
    }

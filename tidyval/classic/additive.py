"""The gam package's `gam`: Hastie and Tibshirani's (1990) backfitting of smoothing splines."""

import re
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from tidyval.classic.fitting import Table
from tidyval.classic.inputs import as_table
from tidyval.classic.splines import distinct_points
from tidyval.classic.text import short
from tidyval.core.arguments import check_choice, check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.numerics.bases import Spline
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engines.irls import combine
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import LINKS, Family
from tidyval.parsnip.stats import glm
from tidyval.parsnip.stats_subset import Subset
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.formula.terms import expand_terms
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import GamVerbs

_SMOOTH = re.compile(r"s\((?P<x>[^,]+?)(?:, (?:df = )?(?P<df>[\d.]+))?\)")
_MOST_ROUNDS = 30
_TOLERANCE = 1e-7


class Curve(NamedTuple):
    """What a smooth term adds to the straight line in its `column`, and the `df` of that."""

    column: int
    spline: Spline
    line: Floats
    df: float

    def __call__(self, x: Floats) -> Floats:
        own = np.array(x[:, self.column])
        return np.asarray(self.spline(own)[:, 0] - np.polyval(self.line, own))


@frozen
class Gam(GamVerbs):
    """An additive model. `nl_df` has each smooth term's degrees of freedom beyond a line."""

    row_data: ClassVar[tuple[str, ...]] = ("y", "additive_predictors")

    encoder: Encoder
    family: Family
    intercept: bool
    slopes: Floats
    curves: dict[str, Curve]
    y: Floats
    additive_predictors: Floats
    deviance: float
    df_residual: float
    dispersion: float

    @property
    def nl_df(self) -> dict[str, float]:
        return {label: curve.df for label, curve in self.curves.items()}

    def __repr__(self) -> str:
        return (
            f"Additive model, {self.family!r}, with the smooth terms {', '.join(self.curves)}\n"
            f"Residual Deviance: {short(self.deviance)} on {short(self.df_residual)} df"
        )


def _backfitted(
    fit: LinearFit, z: Floats, weights: Floats, wanted: dict[str, tuple[int, float]], parts: Floats
) -> tuple[Floats, dict[str, Curve]]:
    """The linear coefficients and the curves for `z`. `parts` holds the curves' values."""
    from tidyval.numerics.least_squares import LeastSquares
    from tidyval.numerics.smoothers import SplineSmoother, knot_count

    x, smoothers, curves = fit.x.values, [], {}
    for column, df in wanted.values():
        points, which = distinct_points(x[:, column])
        totals = np.asarray(np.bincount(which, weights), np.float64)
        smoother = SplineSmoother(points, totals, knot_count(len(points)))
        spar = smoother.spar_for(check_number(df, "df", 1, len(points) - 1) + 1)
        smoothers.append((smoother, smoother.penalty(spar), points, which))
    solver = LeastSquares(x, fit.intercept, 1e-7)
    for _ in range(_MOST_ROUNDS):
        slopes, earlier = solver.solve(z - parts.sum(axis=0), weights).coefficients, parts.copy()
        errors = z - combine(x, slopes, fit.intercept) - parts.sum(axis=0)
        for label, part, (smoother, penalty, points, which) in zip(
            wanted, parts, smoothers, strict=True
        ):
            errors += part
            totals = smoother.weights
            means = np.bincount(which, weights * errors) / np.where(totals > 0, totals, 1)
            found = smoother.solve(smoother.moments(means), penalty)
            values = smoother.fitted(found)
            line = np.polyfit(points, values, 1, w=np.sqrt(totals))
            part[:] = (values - np.polyval(line, points))[which]
            errors -= part
            curves[label] = Curve(wanted[label][0], smoother.curve(found), line, found.df - 2)
        if ((parts - earlier) ** 2).sum() <= _TOLERANCE**2 * (parts**2).sum():
            break
    return solver.solve(z - parts.sum(axis=0), weights).coefficients, curves


@verb("gam", formulas="formula", rows="subset")
def gam(
    formula: str,
    family: Family | str | Callable[[], Family] = "gaussian",
    data: Data | None = None,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
) -> Gam:
    """Fit a `glm` in which a term `s(x, df)` is a smoothing spline, of 4 `df` by default.

    This is the gam package's function, not mgcv's, which chooses the smoothness itself.

    >>> round(tv.classic.gam("mpg ~ s(wt, 3) + am", data=tv.data("mtcars")).df_residual)
    27
    """
    parsed, frame = parse_formula(formula), as_frame(data)
    terms, right, smooths = expand_terms(parsed.right, lambda _: None), deparse(parsed.right), {}
    for at, (label, _) in enumerate(terms.variables):
        if label.startswith(("s(", "lo(")):
            found = _SMOOTH.fullmatch(label)
            if found is None or [term for term in terms.terms if at in term] != [(at,)]:
                raise ArgumentError(
                    f"Write a smooth term as s(x, df), on its own, not as {label!r}."
                )
            is_column = found["x"].strip("`") in frame.columns
            smooths[label] = (
                found["x"] if is_column else f"I({found['x']})",
                float(found["df"] or 4),
            )
            right = re.sub(
                rf"(?<![\w.]){re.escape(label)}", smooths[label][0].replace("\\", r"\\"), right
            )
    left = "" if parsed.left is None else deparse(parsed.left)
    start = glm(f"{left} ~ {right}", family, frame, weights, subset)
    fit = start.fit
    if others := [label for label, (name, _) in smooths.items() if name not in fit.x.names]:
        raise ArgumentError(f"{others[0]} needs a numeric column.")
    wanted = {label: (fit.x.names.index(name), df) for label, (name, df) in smooths.items()}
    link, distribution = LINKS[fit.family.link], fit.family.distribution
    eta, deviance, parts = fit.scored.eta, fit.scored.deviance, np.zeros((len(wanted), len(fit.y)))
    offset = 0.0 if fit.x.offset is None else fit.x.offset
    for _ in range(_MOST_ROUNDS):
        mean, earlier = fit.mean(eta), deviance
        slope = link.slope(eta, mean)
        working = fit.prior * slope**2 / distribution.variance(mean)
        z = eta - offset + (fit.y - mean) / slope
        slopes, curves = _backfitted(fit, z, working, wanted, parts)
        eta = combine(fit.x.values, slopes, fit.intercept) + parts.sum(axis=0) + offset
        deviance = float(fit.prior @ distribution.deviances(fit.y, fit.mean(eta)))
        if abs(deviance - earlier) < _TOLERANCE * (earlier + 0.1):
            break
    else:
        warn(f"gam() did not converge in {_MOST_ROUNDS} rounds. Lower the terms' `df`.")
    free, mean = fit.df_residual - sum(curve.df for curve in curves.values()), fit.mean(eta)
    squares = float(fit.prior @ ((fit.y - mean) ** 2 / distribution.variance(mean)))
    dispersion = squares / (free or np.nan) if fit.family.estimates_dispersion else 1.0
    return Gam(
        start.model.encoder, fit.family, fit.intercept, slopes, curves, fit.y, eta, deviance, free,
        dispersion,
    )  # fmt: skip


@verb("stats")
def predict(object: Gam, newdata: Table | None = None, type: str = "link") -> pl.Series:
    """Predict new rows or the training rows, on the scale of the "link" or of the "response"."""
    if newdata is None:
        eta = np.asarray(object.additive_predictors)
    else:
        x = object.encoder.encode(as_table(newdata, "newdata"))
        eta = combine(x.values, object.slopes, object.intercept)
        eta = eta + sum(curve(x.values) for curve in object.curves.values())
        eta = eta if x.offset is None else eta + x.offset
    on_link = check_choice(type, "type", ("link", "response")) == "link"
    return from_floats("fit", eta if on_link else LINKS[object.family.link].inverse(eta))


@verb("stats")
def anova(object: Gam, *others: Gam, test: str = "Chisq") -> pl.DataFrame:
    """Test each of several nested models against the one before, by "Chisq" or by "F"."""
    from scipy.special import chdtrc, fdtrc

    if not others or not all(isinstance(o, Gam) and np.array_equal(o.y, object.y) for o in others):
        raise ArgumentError("anova() compares two or more gam() fits of the same outcome and rows.")
    fits = [object, *others]
    free, deviances = np.array([(fit.df_residual, fit.deviance) for fit in fits]).T
    df, gains = (-np.diff(each, prepend=np.nan) for each in (free, deviances))
    largest = fits[free.argmin()]
    ratios = gains / np.where(df == 0, np.nan, df) / largest.dispersion
    columns = {"Resid. Df": free, "Resid. Dev": deviances, "Df": df, "Deviance": gains}
    chances = chdtrc(abs(df), ratios * abs(df))
    if check_choice(test, "test", ("Chisq", "F")) == "Chisq":
        columns["Pr(>Chi)"] = chances
    else:
        is_estimated = largest.family.estimates_dispersion
        columns |= {
            "F": ratios,
            "Pr(>F)": fdtrc(abs(df), free.min(), ratios) if is_estimated else chances,
        }
    return pl.DataFrame(list(map(from_floats, columns, columns.values())))

"""The gam package's `gam`: Hastie and Tibshirani's (1990) backfitting of smooth terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import as_table
from tidyval.classic.smooth_terms import (
    Curve,
    Smoother,
    SmoothTerm,
    read_smooth_terms,
    smoother_for,
)
from tidyval.classic.text import short
from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.arrays import Floats, Ints
from tidyval.core.errors import ArgumentError, warn
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.core.row_data import required
from tidyval.core.threads import limit_blas
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.encoder import Encoder
from tidyval.parsnip.engines.columns import check_squares
from tidyval.parsnip.engines.irls import Scored, combine
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.families import LINKS, Family, as_family
from tidyval.parsnip.stats import LinearModel, glm, lm
from tidyval.parsnip.stats_reading import residuals_of
from tidyval.parsnip.stats_subset import Subset
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.deparse import deparse
from tidyval.verbs.methods import GamVerbs
from tidyval.verbs.record import Recorded

if TYPE_CHECKING:
    from tidyval.numerics.least_squares import LeastSquares, Solution

_MOST_ROUNDS = 30
_TOLERANCE = 1e-7


@frozen
class Gam(GamVerbs):
    """An additive model. `nl_df` has each smooth term's degrees of freedom beyond a polynomial.

    `linear` has the linear part's coefficients, with the whole model's fitted values. `terms` has
    each term's columns, whose means are `centres`. `smooths` and `variances` have a row for each
    of the `curves`.
    """

    parity = "gam"

    row_data: ClassVar[tuple[str, ...]] = ("data", "smooths", "variances")

    encoder: Encoder
    linear: LinearFit
    terms: dict[str, Ints]
    centres: Floats
    curves: dict[str, Curve]
    data: pl.DataFrame
    smooths: Floats
    variances: Floats
    pearson: float

    @property
    def family(self) -> Family:
        return self.linear.family

    @property
    def nl_df(self) -> dict[str, float]:
        return {label: curve.df for label, curve in self.curves.items()}

    @property
    def df_residual(self) -> float:
        return self.linear.df_residual - sum(self.nl_df.values())

    @property
    def deviance(self) -> float:
        return self.linear.scored.deviance

    @property
    def null_deviance(self) -> float:
        return float(self.linear.glance()["null.deviance"][0])

    @property
    def aic(self) -> float:
        return float(self.linear.glance()["AIC"].to_numpy()[0]) + 2 * sum(self.nl_df.values())

    @property
    def dispersion(self) -> float:
        is_estimated = self.family.estimates_dispersion
        return self.pearson / (self.df_residual or np.nan) if is_estimated else 1.0

    @property
    def additive_predictors(self) -> pl.Series:
        return from_floats("additive.predictors", required(self.linear.scored.eta))

    @property
    def coefficients(self) -> dict[str, float]:
        """Those of the linear part. A smooth term's are those of its polynomial."""
        names, first = list(self.linear.terms), int(self.linear.intercept)
        for label, curve in self.curves.items():
            columns = self.terms[label] + first
            for number, at in enumerate(columns, 1):
                own = str(number) if curve.degree == 2 else names[at]
                names[at] = label if len(columns) == 1 else label + own
        return dict(zip(names, self.linear.coefficients.tolist(), strict=True))

    def __repr__(self) -> str:
        smooth = f", with the smooth terms {', '.join(self.curves)}" if self.curves else ""
        return (
            f"Additive model, {self.family!r}{smooth}\n"
            f"Residual Deviance: {short(self.deviance)} on {short(self.df_residual)} df"
        )


def _backfitted(
    fit: LinearFit,
    solver: "LeastSquares",
    z: Floats,
    weights: Floats,
    smoothers: Sequence[Smoother],
    parts: Floats,
) -> "Solution":
    """The linear part of the fit to `z`. `parts` holds the smooth ones, and is changed."""
    for smoother in smoothers:
        smoother.weigh(weights)
    if not smoothers:
        return solver.solve(z, weights)
    # Only the columns' factor is wanted here, and least squares has kept its weights.
    linear = fit.scored.solution if fit.function == "lm" else solver.solve(z, weights)
    # Orthonormal under the weights, so that no round has to factorise the columns again.
    columns = np.column_stack([np.ones((len(z), int(fit.intercept))), fit.x.values])
    basis = np.linalg.inv(linear.triangle).T @ columns.T[linear.kept]
    for _ in range(_MOST_ROUNDS):
        errors, change = z - np.add.reduce(parts), 0.0
        errors -= basis.dot(weights * errors).dot(basis)
        for part, smoother in zip(parts, smoothers, strict=True):
            step = smoother(errors + part) - part
            part += step
            errors -= step
            change += step.dot(step)
        if change <= _TOLERANCE**2 * np.vdot(parts, parts):
            break
    return solver.solve(z - parts.sum(axis=0), weights)


def _is_least_squares(family: Family) -> bool:
    return (family.family, family.link) == ("gaussian", "identity")


def _locally_scored(fit: LinearFit, smoothers: Sequence[Smoother], parts: Floats) -> Scored:
    from tidyval.numerics.least_squares import LeastSquares

    link, distribution = LINKS[fit.family.link], fit.family.distribution
    solver = LeastSquares(fit.x.values, fit.intercept, 1e-7)
    eta, deviance = fit.scored.eta, fit.scored.deviance
    offset = 0.0 if fit.x.offset is None else fit.x.offset
    is_least_squares = _is_least_squares(fit.family)
    for _ in range(_MOST_ROUNDS):
        mean, earlier = fit.mean(eta), deviance
        slope = link.slope(eta, mean)
        weights = fit.prior * slope**2 / distribution.variance(mean)
        z = eta - offset + (fit.y - mean) / slope
        solution = _backfitted(fit, solver, z, weights, smoothers, parts)
        eta = combine(fit.x.values, solution.coefficients, fit.intercept) + parts.sum(0) + offset
        deviance = float(fit.prior @ distribution.deviances(fit.y, fit.mean(eta)))
        if is_least_squares or abs(deviance - earlier) < _TOLERANCE * (earlier + 0.1):
            break
    else:
        warn(f"gam() did not converge in {_MOST_ROUNDS} rounds. Make the terms smoother.")
    return Scored(solution, eta, weights, deviance)


def _columns_by_term(model: LinearModel, smooth: Mapping[str, SmoothTerm]) -> dict[str, Ints]:
    design = model.model.encoder.design
    assert design is not None
    owners, taken, found = np.array(design.assign, np.int64), set[int](), {}
    for label, term in smooth.items():
        names = [deparse(part) for part in term.parts]
        if not set(names) <= set(design.names):
            raise ArgumentError(f"{label} needs numeric columns.")
        found[label] = np.array([design.names.index(name) for name in names])
        if taken & set(found[label].tolist()) or len(set(names)) < len(names):
            raise ArgumentError(f"{label} repeats a variable that is smoothed already. Drop one.")
        taken.update(found[label].tolist())
    for at, label in enumerate(design.terms):
        if taken.isdisjoint(columns := np.flatnonzero(owners == at)):
            found[label] = columns
    return dict(sorted(found.items(), key=lambda item: int(item[1].min())))


def as_additive(model: LinearModel, smooth: Mapping[str, SmoothTerm]) -> Gam:
    """Add these smooth terms to a model that has their polynomials."""
    fit, terms = model.fit, _columns_by_term(model, smooth)
    x, parts = fit.x.values, np.zeros((len(smooth), len(fit.y)))
    smoothed = [at for label in smooth for at in terms[label].tolist()]
    check_squares(x[:, smoothed], [fit.x.names[at] for at in smoothed])
    smoothers = [smoother_for(one, terms[name][: one.width], x) for name, one in smooth.items()]
    with limit_blas(1):
        fit = replace(fit, function="glm", scored=_locally_scored(fit, smoothers, parts))
    curves, variances = {}, np.empty(parts.shape)
    for at, (label, smoother) in enumerate(zip(smooth, smoothers, strict=True)):
        curves[label], variances[at] = smoother.result()
    pearson = float(fit.scored.weights @ fit.working_residuals**2)
    data = pl.DataFrame() if model.data is None else model.data
    encoder = model.model.encoder
    return Gam(encoder, fit, terms, x.mean(axis=0), curves, data, parts, variances, pearson)


@verb("gam", formulas="formula", rows="subset")
def gam(
    formula: str,
    family: Family | str | Callable[[], Family] = "gaussian",
    data: Data | None = None,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
) -> Gam:
    """Fit a `glm` with smooth terms: the gam package's function, not mgcv's.

    `s(x, df)` is a smoothing spline, of 4 `df` by default. `lo(x, z, span = 0.5, degree = 1)` is a
    local regression on up to four variables, which are not put on one scale.

    >>> round(tv.classic.gam("mpg ~ s(wt, 3) + am", data=tv.data("mtcars")).df_residual)
    27
    """
    parsed = parse_formula(formula)
    right, smooth = read_smooth_terms(parsed.right)
    left = "" if parsed.left is None else deparse(parsed.left)
    plain, frame, family = f"{left} ~ {deparse(right)}", as_frame(data), as_family(family)
    outcome = frame.get_column(left, default=None)
    if _is_least_squares(family) and outcome is not None and outcome.dtype.is_numeric():
        return as_additive(lm(plain, frame, subset, weights), smooth)
    return as_additive(glm(plain, family, frame, weights, subset), smooth)


@frozen
class TermEffects(Recorded):
    """Each term's part in each row's prediction, and its standard error."""

    fit: pl.DataFrame
    se_fit: pl.DataFrame

    def __repr__(self) -> str:
        return f"fit:\n{self.fit!r}\nse_fit:\n{self.se_fit!r}"


def linear_covariance(object: Gam) -> Floats:
    """That of all the coefficients over the dispersion, with zeros for the aliased."""
    solution, size = object.linear.scored.solution, len(object.linear.terms)
    root, covariance = np.linalg.inv(solution.triangle), np.zeros((size, size))
    covariance[np.ix_(solution.kept, solution.kept)] = root @ root.T
    return covariance


def _terms(object: Gam, x: Predictors, smooths: Floats, se: bool) -> pl.DataFrame | TermEffects:
    first, covariance = int(object.linear.intercept), linear_covariance(object)
    centred, slopes = x.values - first * object.centres, object.linear.scored.solution.coefficients
    effects, errors = [], []
    for label, columns in object.terms.items():
        own, places = centred[:, columns], columns + first
        effect = own @ slopes[places]
        variance = np.einsum("ij,ij->i", own @ covariance[np.ix_(places, places)], own)
        if label in object.curves:
            at = list(object.curves).index(label)
            effect += smooths[at]
            variance += object.variances[at] if se else 0
        effects.append(from_floats(label, effect))
        errors.append(from_floats(label, np.sqrt(variance.clip(0) * object.dispersion)))
    return TermEffects(frame_of(effects), frame_of(errors)) if se else frame_of(effects)


@verb("stats", dotted="se_fit")
def predict(
    object: Gam,
    newdata: Table | None = None,
    type: str = "link",
    *,
    se_fit: bool = False,
    se: bool = False,
) -> pl.Series | pl.DataFrame | TermEffects:
    """Predict new rows or the training rows: the "link", the "response", or each of the "terms".

    `se_fit`, or `se` for short, adds standard errors; as in R, for the training rows only.
    """
    check_choice(type, "type", ("link", "response", "terms"))
    fit, wants_errors = object.linear, check_flag(se_fit, "se_fit") | check_flag(se, "se")
    if newdata is None:
        x, smooths = fit.x, required(object.smooths)
    elif wants_errors:
        raise ArgumentError("gam() has standard errors for its training rows. Leave `newdata` out.")
    else:
        x = object.encoder.encode(as_table(newdata, "newdata"))
        smooths = np.array([curve(x.values) for curve in object.curves.values()])
    if type == "terms":
        return _terms(object, x, smooths, wants_errors)
    eta = fit.raw(x) + smooths.sum(axis=0)
    values = from_floats("fit", eta if type == "link" else fit.mean(eta))
    if not wants_errors:
        return values
    rotated = fit.design(x) @ np.linalg.inv(fit.scored.solution.triangle)
    variances = np.einsum("ij,ij->i", rotated, rotated) + object.variances.sum(axis=0)
    slope = 1 if type == "link" else LINKS[fit.family.link].slope(eta, fit.mean(eta))
    errors = np.sqrt(variances * object.dispersion) * np.abs(slope)
    return pl.DataFrame([values, from_floats("se.fit", errors)])


@verb("stats")
def coef(object: Gam) -> dict[str, float]:
    """The coefficients of the linear part."""
    return object.coefficients


@verb("stats")
def fitted(object: Gam) -> pl.Series:
    """The fitted mean of each training row."""
    return from_floats("fitted", object.linear.fitted)


@verb("stats", aliases="resid", replay="never")
def residuals(object: Gam, type: str = "deviance") -> pl.Series:
    """Residuals of the `type` "deviance", "pearson", "working" or "response"."""
    return from_floats("residuals", residuals_of(object.linear, type, "type"))

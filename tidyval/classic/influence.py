"""Influence and collinearity in `lm` and `glm` fits."""

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.text import labelled
from tidyval.core.arguments import check_choice
from tidyval.core.arrays import Floats
from tidyval.core.errors import DataError, listing
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.names import make_unique
from tidyval.parsnip import stats_reading
from tidyval.parsnip.engines.linear_fit import LinearFit
from tidyval.parsnip.engines.linear_tables import (
    deviance_residuals,
    influence_columns,
    pearson_residuals,
)
from tidyval.parsnip.stats import LinearModel


def _measures(fit: LinearFit) -> dict[str, Floats]:
    return influence_columns(fit, deviance_residuals(fit))


def _unscaled_covariance(fit: LinearFit) -> Floats:
    inverse = np.linalg.inv(fit.scored.solution.triangle)
    return inverse @ inverse.T


def _free(fit: LinearFit) -> Floats:
    return np.where(fit.leverages < 1, 1 - fit.leverages, np.nan)


@verb("stats")
def rstandard(model: LinearModel, *, type: str = "deviance") -> pl.Series:
    """Each residual over its standard deviation. A glm's `type` may also be "pearson".

    >>> round(tv.classic.rstandard(tv.lm("mpg ~ wt", tv.data("mtcars")))[0], 3)
    -0.766
    """
    kinds = {"deviance": deviance_residuals, "pearson": pearson_residuals}
    residuals = kinds[check_choice(type, "type", kinds)](model.fit)
    return from_floats("rstandard", influence_columns(model.fit, residuals)[".std.resid"])


@verb("stats")
def rstudent(model: LinearModel) -> pl.Series:
    """Each residual over its standard deviation as the other rows estimate it.

    >>> round(tv.classic.rstudent(tv.lm("mpg ~ wt", tv.data("mtcars")))[0], 3)
    -0.761
    """
    fit, plain = model.fit, deviance_residuals(model.fit)
    squares = plain**2 + fit.leverages * pearson_residuals(fit) ** 2 / _free(fit)
    spread = _measures(fit)[".sigma"] if fit.family.estimates_dispersion else 1
    return from_floats("rstudent", np.sign(plain) * np.sqrt(squares) / spread)


@verb("stats")
def hatvalues(model: LinearModel) -> pl.Series:
    """Each row's leverage: the part that its own outcome has in its fitted value.

    >>> round(tv.classic.hatvalues(tv.lm("mpg ~ wt", tv.data("mtcars"))).sum(), 9)
    2.0
    """
    return stats_reading.hatvalues(model)


@verb("stats", name="cooks.distance")
def cooks_distance(model: LinearModel) -> pl.Series:
    """How far all the fitted values move when each row is left out.

    >>> tv.classic.cooks_distance(tv.lm("mpg ~ wt", tv.data("mtcars"))).arg_max()
    16
    """
    return from_floats("cooks.distance", _measures(model.fit)[".cooksd"])


@verb("stats")
def dffits(model: LinearModel) -> pl.Series:
    """How far each row's own fitted value moves when it is left out, in standard errors.

    >>> tv.classic.dffits(tv.lm("mpg ~ wt", tv.data("mtcars"))).arg_max()
    16
    """
    fit = model.fit
    moves = deviance_residuals(fit) * np.sqrt(fit.leverages) / _free(fit)
    return from_floats("dffits", moves / _measures(fit)[".sigma"])


@verb("stats")
def dfbetas(model: LinearModel) -> pl.DataFrame:
    """How far each coefficient moves when each row is left out, in standard errors.

    >>> tv.classic.dfbetas(tv.lm("mpg ~ wt", tv.data("mtcars"))).shape
    (32, 2)
    """
    fit, covariance = model.fit, _unscaled_covariance(model.fit)
    pulls = deviance_residuals(fit) * np.sqrt(fit.scored.weights) / _free(fit)
    moves = fit.design(fit.x) @ covariance * (pulls / _measures(fit)[".sigma"])[:, None]
    names = make_unique(fit.terms[at] for at in fit.scored.solution.kept)
    return frame_of(map(from_floats, names, (moves / np.sqrt(covariance.diagonal())).T))


@verb("stats")
def vcov(object: LinearModel) -> pl.DataFrame:
    """The covariances of the coefficients, with nulls for an aliased one.

    >>> tv.classic.vcov(tv.lm("mpg ~ wt", tv.data("mtcars"))).columns
    ['term', '(Intercept)', 'wt']
    """
    fit, kept = object.fit, object.fit.scored.solution.kept
    values = np.full((len(fit.terms),) * 2, np.nan)
    values[np.ix_(kept, kept)] = _unscaled_covariance(fit) * fit.dispersion
    return labelled("term", fit.terms, fit.terms, values)


@verb("stats")
def sigma(object: LinearModel) -> float:
    """The root of the dispersion, which for an lm is the residual standard error.

    >>> round(tv.classic.sigma(tv.lm("mpg ~ wt", tv.data("mtcars"))), 3)
    3.046
    """
    return float(np.sqrt(object.fit.dispersion))


@verb("car")
def vif(mod: LinearModel) -> dict[str, float] | pl.DataFrame:
    """How many times each term's variance is inflated by its correlation with the others.

    If a term has several columns, the result is a frame of Fox and Monette's generalised factors.

    >>> round(tv.classic.vif(tv.lm("mpg ~ wt + hp", tv.data("mtcars")))["wt"], 3)
    1.767
    """
    fit, design = mod.fit, mod.model.encoder.design
    if design is None or len(design.terms) < 2 or not fit.intercept:
        raise DataError("vif() needs a formula with an intercept, and two terms or more.")
    if fit.aliased:
        raise DataError(f"{listing(fit.aliased)} is a combination of other columns. Remove it.")
    covariance, owners = _unscaled_covariance(fit)[1:, 1:], np.array(design.assign)
    precision = fit.scored.solution.triangle[1:, 1:].T @ fit.scored.solution.triangle[1:, 1:]
    blocks = [np.ix_(owners == at, owners == at) for at in range(len(design.terms))]
    factors = np.array([np.linalg.det(covariance[own] @ precision[own]) for own in blocks])
    df = np.bincount(owners).astype(np.float64)
    if (df == 1).all():
        return dict(zip(design.terms, factors.tolist(), strict=True))
    values = np.column_stack([factors, df, factors ** (0.5 / df)])
    return labelled("term", design.terms, ("GVIF", "Df", "GVIF^(1/(2*Df))"), values)

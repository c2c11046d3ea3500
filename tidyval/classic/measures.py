"""R's measures of fit, for the models that have a likelihood."""

import math

import polars as pl

from tidyval.classic.additive import Gam, linear_covariance
from tidyval.classic.declaring import verb
from tidyval.classic.networks import Multinom
from tidyval.classic.nonlinear import Nls
from tidyval.classic.ordinal import Polr
from tidyval.classic.penalised_smooths import PenalisedGam
from tidyval.classic.text import labelled
from tidyval.parsnip.stats import LinearModel


def _criteria(aic: float, parameters: float, rows: float) -> dict[str, float]:
    bic = aic + (math.log(rows) - 2) * parameters
    return {"logLik": parameters - aic / 2, "AIC": aic, "BIC": bic}


@verb("broom", replay="never")
def glance(x: Gam | PenalisedGam | Multinom | Polr) -> pl.DataFrame:
    """One row of measures of fit. As in R, BIC charges a `gam` only for its linear part."""
    if isinstance(x, PenalisedGam | Multinom):
        return x.model.fit.glance()
    if isinstance(x, Polr):
        free, rows = len(x.fit.estimates), x.fit.total_weight
        row = {"edf": free, **_criteria(x.deviance + 2 * free, free, rows)}
        left = rows - free
    else:
        rows, left = x.linear.glance()["nobs"].item(), x.df_residual
        free = rows - x.linear.df_residual + x.family.estimates_dispersion
        row = {"df": rows - left, **_criteria(x.aic, free, rows)}
    return pl.DataFrame([row | {"deviance": x.deviance, "df.residual": left, "nobs": rows}])


def _measure(model: LinearModel | Gam | PenalisedGam | Multinom | Polr | Nls, name: str) -> float:
    if isinstance(model, Multinom):
        return _criteria(model.fit.aic, model.fit.edf, model.total_weight)[name]
    return float(model.glance()[name].to_numpy()[0])


@verb("stats", replay="never")
def logLik(object: LinearModel | Gam | PenalisedGam | Multinom | Polr | Nls) -> float:
    """The logarithm of a model's likelihood.

    >>> round(tv.classic.logLik(tv.lm("mpg ~ wt", tv.data("mtcars"))), 2)
    -80.01
    """
    return _measure(object, "logLik")


@verb("stats", replay="never")
def AIC(object: Gam | PenalisedGam | Multinom | Polr | Nls) -> float:
    """Akaike's criterion, in which an estimated variance counts as a parameter."""
    return _measure(object, "AIC")


@verb("stats", replay="never")
def BIC(object: Gam | PenalisedGam | Multinom | Polr | Nls) -> float:
    """Schwarz's criterion, which charges log(n) for each parameter."""
    return _measure(object, "BIC")


@verb("stats", replay="never")
def vcov(object: Gam | Polr | Nls) -> pl.DataFrame:
    """The covariances of the coefficients; for a `gam`, of its linear part's."""
    if isinstance(object, Gam):
        names = list(object.coefficients)
        return labelled("term", names, names, linear_covariance(object) * object.dispersion)
    terms, values = (
        (object.fit.terms, object.fit.covariance)
        if isinstance(object, Polr)
        else (object.names, object.covariance)
    )
    return labelled("term", terms, terms, values)

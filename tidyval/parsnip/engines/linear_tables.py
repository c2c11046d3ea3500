"""broom's tables for lm and glm."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number
from tidyval.core.arrays import Floats
from tidyval.core.frames import from_floats
from tidyval.parsnip.engines.irls import reweighted
from tidyval.parsnip.engines.profile import profile_intervals

if TYPE_CHECKING:
    from tidyval.parsnip.engines.linear_fit import LinearFit


def p_values(fit: "LinearFit") -> Floats:
    from scipy import special

    below = -np.abs(fit.statistics)
    student = fit.family.estimates_dispersion
    tails: Floats = special.stdtr(fit.df_residual, below) if student else special.ndtr(below)
    return 2 * tails


def confidence_intervals(fit: "LinearFit", level: float) -> tuple[Floats, Floats]:
    if fit.function != "lm":
        return profile_intervals(fit, level)
    margin = fit.std_errors * fit.quantile(level, student=True)
    return fit.coefficients - margin, fit.coefficients + margin


def coefficient_table(
    fit: "LinearFit", conf_int: bool, conf_level: float, exponentiate: bool
) -> pl.DataFrame:
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    columns = {
        "estimate": fit.coefficients,
        "std.error": fit.std_errors,
        "statistic": fit.statistics,
        "p.value": p_values(fit),
    }
    if check_flag(conf_int, "conf_int"):
        columns["conf.low"], columns["conf.high"] = confidence_intervals(fit, level)
    if check_flag(exponentiate, "exponentiate"):
        with np.errstate(over="ignore"):
            for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
                columns[name] = np.exp(columns[name])
    terms = pl.Series("term", fit.terms, dtype=pl.String)
    return pl.DataFrame([terms, *(from_floats(name, one) for name, one in columns.items())])


def deviance_of_first(fit: "LinearFit", columns: int) -> tuple[float, int]:
    """The deviance and the rank of the model with only the first columns, besides the intercept."""
    offset = 0.0 if fit.x.offset is None else fit.x.offset
    if columns or (fit.intercept and fit.x.offset is not None):
        x = fit.x.values[:, :columns] if columns else np.empty((len(fit.y), 0))
        smaller = reweighted(x, fit.intercept, fit.y, fit.prior, offset, fit.family, fit.control)
        return smaller.deviance, len(smaller.solution.kept)
    if fit.intercept:
        mean = np.full(len(fit.y), np.average(fit.y, weights=fit.prior))
    else:
        mean = fit.mean(np.zeros(len(fit.y)) + offset)
    with np.errstate(all="ignore"):
        return float(fit.prior @ fit.family.distribution.deviances(fit.y, mean)), int(fit.intercept)


def _likelihood_columns(fit: "LinearFit") -> dict[str, float]:
    distribution, counted = fit.family.distribution, fit.prior > 0
    log_likelihood = np.nan
    if not fit.family.is_quasi:
        log_likelihood = distribution.log_likelihood(
            fit.y[counted], fit.fitted[counted], fit.prior[counted], fit.scored.deviance
        )
    parameters = fit.rank + distribution.free_dispersion
    return {
        "logLik": log_likelihood,
        "AIC": 2 * parameters - 2 * log_likelihood,
        "BIC": np.log(fit.nobs) * parameters - 2 * log_likelihood,
        "deviance": fit.scored.deviance,
    }


def _variance_columns(fit: "LinearFit") -> dict[str, float]:
    from scipy import special

    explained = np.sum(fit.scored.solution.effects[int(fit.intercept) :] ** 2)
    df = fit.rank - fit.intercept
    with np.errstate(divide="ignore", invalid="ignore"):
        share = explained / (explained + fit.scored.deviance) if df else np.float64(0)
        statistic = explained / df / fit.dispersion
        adjusted = 1 - (1 - share) * (fit.nobs - fit.intercept) / (fit.df_residual or np.nan)
    return {
        "r.squared": share,
        "adj.r.squared": adjusted,
        "sigma": np.sqrt(fit.dispersion),
        "statistic": statistic,
        "p.value": special.fdtrc(df, fit.df_residual, statistic),
        "df": float(df or np.nan),
    }


def model_table(fit: "LinearFit") -> pl.DataFrame:
    if fit.function == "lm":
        columns = _variance_columns(fit)
    else:
        null_deviance, null_rank = deviance_of_first(fit, 0)
        columns = {"null.deviance": null_deviance, "df.null": fit.nobs - null_rank}
    columns |= _likelihood_columns(fit) | {"df.residual": fit.df_residual, "nobs": fit.nobs}
    return pl.DataFrame([from_floats(name, np.array([one])) for name, one in columns.items()])


def deviance_residuals(fit: "LinearFit") -> Floats:
    deviances = fit.prior * fit.family.distribution.deviances(fit.y, fit.fitted)
    return np.sign(fit.residuals) * np.sqrt(np.maximum(deviances, 0))


def pearson_residuals(fit: "LinearFit") -> Floats:
    return fit.residuals * np.sqrt(fit.prior / fit.family.distribution.variance(fit.fitted))


def influence_columns(fit: "LinearFit", standardised: Floats) -> dict[str, Floats]:
    """How much each training row weighs on the fit."""
    hat, residuals = fit.leverages, deviance_residuals(fit)
    with np.errstate(divide="ignore", invalid="ignore"):
        free = np.where(hat < 1, 1 - hat, np.nan)
        left = fit.scored.deviance - np.nan_to_num(residuals**2 / free)
        return {
            ".hat": hat,
            ".sigma": np.sqrt(left / (fit.df_residual - 1)),
            ".cooksd": (pearson_residuals(fit) / free) ** 2 * hat / (fit.dispersion * fit.rank),
            ".std.resid": standardised / np.sqrt(fit.dispersion * free),
        }

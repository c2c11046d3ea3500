"""Tests of a linear model's residuals, of an outlier, and of each pair of groups or columns."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_whole
from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.factors import as_factor, codes, levels_of
from tidyval.parsnip.stats import LinearModel
from tidyval.random.stream import current_stream
from tidyval.rbase.algebra import cor
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.regression import design_of
from tidyval.rbase.statistics import p_adjust
from tidyval.rbase.values import Named, labelled, vector

if TYPE_CHECKING:
    from tidyval.classic.inference import HypothesisTest

__all__ = [
    "bptest", "durbinWatsonTest", "grubbs_test", "ncvTest", "pR2", "pairwise_t_test", "rcorr",
]  # fmt: skip


def _unexplained(design: Floats, values: Floats) -> Floats:
    return np.asarray(values - design @ np.linalg.lstsq(design, values)[0])


def _design_and_residuals(model: LinearModel) -> tuple[Floats, Floats]:
    is_plain = isinstance(model, LinearModel) and model.fit.family.family == "gaussian"
    if not is_plain or (model.fit.prior != 1).any():
        raise ArgumentError("`model` must come from lm(), and have no weights.")
    return np.asarray(design_of(model)), model.residuals().to_numpy()


def _explained_squares(regressors: Floats, values: Floats) -> float:
    design = np.column_stack([np.ones(len(values)), regressors])
    return float(((values - _unexplained(design, values) - values.mean()) ** 2).sum())


def ncvTest(model: LinearModel) -> dict[str, float]:
    """car's score test of whether the variance changes with the fitted values (Cook, Weisberg)."""
    from scipy.special import chdtrc

    squares = _design_and_residuals(model)[1] ** 2
    score = _explained_squares(model.fitted().to_numpy(), squares / squares.mean()) / 2
    return {"ChiSquare": score, "Df": 1, "p": float(chdtrc(1, score))}


def bptest(formula: LinearModel, *, studentize: bool = True) -> "HypothesisTest":
    """lmtest's Breusch-Pagan test of whether the variance changes with a model's predictors."""
    from scipy.special import chdtrc

    from tidyval.classic.inference import HypothesisTest

    design, residuals = _design_and_residuals(formula)
    squares, df = residuals**2, formula.fit.rank - 1
    scale = squares.var() if check_flag(studentize, "studentize") else 2 * squares.mean() ** 2
    score = _explained_squares(design, squares) / float(scale)
    title = f"{'studentized ' * studentize}Breusch-Pagan test"
    return HypothesisTest(title, "BP", score, df, float(chdtrc(df, score)))


def durbinWatsonTest(model: LinearModel, *, reps: int = 1000) -> dict[str, float]:
    """car's test of whether neighbouring residuals are correlated, by `reps` bootstrap samples."""

    def statistic(values: Floats) -> Floats:
        return np.asarray((np.diff(values, axis=0) ** 2).sum(axis=0) / (values**2).sum(axis=0))

    design, residuals = _design_and_residuals(model)
    size, seen = len(residuals), float(statistic(residuals))
    check_cells(size, check_whole(reps, "reps"), "The bootstrap samples", "Lower `reps`.")
    drawn = residuals[current_stream().indices(size, size * reps, replace=True)]
    above = float((statistic(_unexplained(design, drawn.reshape(reps, size).T)) > seen).mean())
    lagged = float(residuals[1:] @ residuals[:-1] / (residuals @ residuals))
    return {"r": lagged, "dw": seen, "p": 2 * min(above, 1 - above)}


def pR2(object: LinearModel) -> Named:
    """pscl's likelihoods of a `glm` and of its null model, and three kinds of pseudo R squared."""
    if not isinstance(object, LinearModel) or object.fit.family.estimates_dispersion:
        raise ArgumentError("`object` must be a binomial or Poisson model from glm().")
    row = object.glance().row(0, named=True)
    gain = row["null.deviance"] - row["deviance"]
    null, share = row["logLik"] - gain / 2, -np.expm1(-gain / row["nobs"])
    return Named(
        llh=row["logLik"], llhNull=null, G2=gain, McFadden=1 - row["logLik"] / null,
        r2ML=float(share), r2CU=float(share / -np.expm1(2 * null / row["nobs"])),
    )  # fmt: skip


def grubbs_test(x: Any, *, opposite: bool = False) -> dict[str, Any]:
    """Grubbs's test of the value furthest from the mean, or of the `opposite` extreme."""
    from scipy.special import stdtr

    values = vector(x).drop_nulls().cast(pl.Float64).to_numpy()
    if (size := len(values)) < 3 or not np.ptp(values):
        raise DataError("`x` needs at least three values that are not all the same.")
    above, below = values.max() - values.mean(), values.mean() - values.min()
    is_high = (above >= below) != check_flag(opposite, "opposite")
    distance = float((above if is_high else below) / values.std(ddof=1))
    left = 1 - size * distance**2 / (size - 1) ** 2
    t = np.sqrt((size - 2) * (1 - left) / left) if left > 0 else np.inf
    extreme = (
        f"highest value {values.max():.15g}" if is_high else f"lowest value {values.min():.15g}"
    )
    return {
        "statistic": Named(G=distance, U=left),
        "alternative": f"{extreme} is an outlier",
        "p.value": min(size * float(stdtr(size - 2, -t)), 1.0),
    }


def pairwise_t_test(
    x: Any, g: Any, p_adjust_method: str = "holm", *, paired: bool = False
) -> dict[str, Any]:
    """The adjusted p-value of each pair of groups: with one pooled variance, or `paired` by row."""
    from scipy.special import stdtr
    from scipy.stats import ttest_rel

    groups, values = as_factor(vector(g)), vector(x).cast(pl.Float64).to_numpy()
    if len(groups) != len(values):
        raise ArgumentError("`x` and `g` must have the same length.")
    places = codes(groups)
    present = {name: places == at for at, name in enumerate(levels_of(groups.dtype))}
    samples = {name: values[rows] for name, rows in present.items() if rows.any()}
    names, parts = list(samples), list(samples.values())
    first, second = np.triu_indices(len(parts), 1)
    if check_flag(paired, "paired"):
        pairs = zip(first, second, strict=True)
        p = np.array([ttest_rel(parts[i], parts[j], nan_policy="omit").pvalue for i, j in pairs])
    else:
        parts = [part[~np.isnan(part)] for part in parts]
        sizes, means = np.array(list(map(len, parts))), np.array(list(map(np.mean, parts)))
        df = sizes.sum() - len(parts)
        variance = sum(((part - part.mean()) ** 2).sum() for part in parts) / df
        errors = np.sqrt(variance * (1 / sizes[first] + 1 / sizes[second]))
        p = 2 * stdtr(df, -abs(means[first] - means[second]) / errors)
    table = np.full((len(parts) - 1,) * 2, np.nan)
    table[second - 1, first] = vector(p_adjust(p, p_adjust_method)).to_numpy()
    return {"p.value": labelled(table, names[1:], names[:-1]), "p.adjust.method": p_adjust_method}


def rcorr(x: Any, *, type: str = "pearson") -> dict[str, Any]:
    """Hmisc's correlations `r` of each pair of columns, their rows `n`, and their p-values `P`."""
    from scipy.special import stdtr

    table = as_tibble(x)
    known = table.select(pl.all().is_not_null()).to_numpy().astype(np.int64)
    r, n = np.asarray(cor(table, use="pairwise.complete.obs", method=type)), known.T @ known
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stdtr(n - 2, -abs(r) * np.sqrt((n - 2) / (1 - r**2)))
    np.fill_diagonal(p, np.nan)
    return {
        k: labelled(v, table.columns, table.columns) for k, v in {"r": r, "n": n, "P": p}.items()
    }

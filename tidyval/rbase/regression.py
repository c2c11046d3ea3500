"""Companions of linear models: designs, errors by component, and powers of the outcome."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError
from tidyval.parsnip.stats import LinearModel
from tidyval.rbase.numerical import spline
from tidyval.rbase.values import arrayed, labelled, simplest, vector
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import symbols

__all__ = ["all_vars", "boxcox", "design_of", "error_array"]

_POINTS = 100


def all_vars(expr: str) -> Any:
    """The names of a formula's variables."""
    return simplest(
        pl.Series(list(dict.fromkeys(symbols(parse_expression(expr)))), dtype=pl.String)
    )


def design_of(model: LinearModel) -> Any:
    """`model.matrix` of a fitted model: a column for each of its coefficients."""
    fit = model.fit
    ones = np.ones((len(fit.y), int(fit.intercept)))
    return labelled(np.hstack([ones, fit.x.values]), [], fit.terms)


def error_array(errors: pl.DataFrame) -> Any:
    """The `val` of pls's `MSEP`: by estimate, by outcome, and by the number of components."""
    models = [f"{count} comps" if count else "(Intercept)" for count in errors["comps"]]
    cells = errors.drop("comps")
    return arrayed(cells.to_numpy().T[:, None, :], [cells.columns, [], models])


def boxcox(
    object: LinearModel, lambda_: Any = None, plotit: bool = True, interp: bool | None = None
) -> dict[str, pl.Series]:
    """MASS's log-likelihood, `y`, for each Box-Cox power of the outcome, `x`.

    To `interp` is to give 100 points on a spline through those, as a picture does by default.
    """
    if not isinstance(object, LinearModel) or (object.fit.prior != 1).any():
        raise ArgumentError("boxcox() needs a model from lm() that has no weights.")
    if (object.fit.y <= 0).any():
        raise DataError("boxcox() needs an outcome that is positive.")
    powers = np.arange(-20, 21) / 10 if lambda_ is None else vector(lambda_).to_numpy()
    # Over its geometric mean, the outcome's likelihood needs no Jacobian.
    logs = np.log(object.fit.y)
    logs -= logs.mean()
    outcomes = np.column_stack([np.expm1(p * logs) / p if p else logs for p in powers])
    design = np.asarray(design_of(object))
    misses = outcomes - design @ np.linalg.lstsq(design, outcomes)[0]
    profile = {"x": vector(powers), "y": vector(-len(logs) / 2 * np.log((misses**2).sum(axis=0)))}
    if plotit and len(powers) < _POINTS if interp is None else interp:
        profile = spline(profile["x"], profile["y"], _POINTS)
    if plotit:
        from tidyval.rbase import graphics

        graphics.plot(profile["x"], profile["y"], "l", xlab="lambda", ylab="Log-likelihood")
    return profile

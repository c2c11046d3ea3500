"""The earth package's `earth` and `evimp`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.fitting import (
    Fit,
    Table,
    best_guess,
    encoded,
    predicted,
    read_given,
    with_gaps,
)
from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import from_floats
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector
from tidyval.parsnip.engines.earth import MarsFit
from tidyval.parsnip.models import mars
from tidyval.parsnip.spec import set_args
from tidyval.parsnip.stats_subset import Subset
from tidyval.verbs.methods import EarthVerbs


@frozen
class Earth(EarthVerbs, Fit):
    """`rss` and `gcv` measure the least squares fit, and `rsq` and `grsq` are their shares."""

    gcv: float
    rss: float
    grsq: float
    rsq: float


def _engine_fit(object: Earth | MarsFit) -> MarsFit:
    fit = object.model.fit if isinstance(object, Earth) else object
    assert isinstance(fit, MarsFit)
    return fit


@verb(
    "earth", formulas=("x", "formula"), rows="subset", dotted=("fast_k", "fast_beta"), options=True
)
def earth(
    x: str | Table | None = None,
    y: Table | None = None,
    *,
    formula: str | None = None,
    data: Data | None = None,
    weights: str | Vector | None = None,
    subset: Subset | None = None,
    degree: int = 1,
    nprune: int | None = None,
    pmethod: str = "backward",
    glm: Mapping[str, Any] | None = None,
    **options: Any,
) -> Earth:
    """MARS, of `formula` and `data`, or of predictors `x` and outcome `y`.

    A term multiplies up to `degree` hinges, and `pmethod` prunes them to at most `nprune` terms.
    Two classes need `glm={"family": "binomial"}`. `weights` and `subset` are those of `tv.lm`, and
    further arguments those of the engine of `tv.mars`.

    >>> round(tv.classic.earth("mpg ~ .", tv.data("mtcars")).rsq, 3)
    0.86
    """
    given = read_given(x, y, formula, data, subset, weights)
    if given.mode == "classification" and glm is None:
        raise ArgumentError("For classes, earth() needs glm={'family': 'binomial'}.")
    spec = mars(given.mode, num_terms=nprune, prod_degree=degree, prune_method=pmethod)
    model, rows = given.fit(set_args(spec, glm=glm, **options))
    return Earth(model, rows, *model.fit.glance().row(0))


@verb("stats")
def predict(object: Earth, newdata: Table | None = None, type: str = "link") -> pl.Series:
    """For a GLM, the `type` is "link", "response", or for two classes "class"."""
    check_choice(type, "type", ("link", "response", *(["class"] if object.levels else [])))
    if type == "link":
        return from_floats("pred", with_gaps(encoded(object, newdata), object.model.fit.raw))
    made = predicted(object, newdata)
    if type == "response" and object.levels:
        return from_floats("pred", made["probabilities"][0, :, 1])
    return best_guess(object, made)


@verb("stats", aliases="coefficients")
def coef(object: Earth) -> dict[str, float]:
    """The coefficient of each term that is kept."""
    return dict(object.model.fit.tidy().iter_rows())


@verb("stats", replay="never")
def summary(object: Earth) -> MarsFit:
    """The terms with their coefficients, and the measures of fit."""
    return _engine_fit(object)


@verb("earth", replay="never")
def evimp(object: Earth | Any, trim: bool = True) -> pl.DataFrame:
    """Three measures of each predictor's importance. `trim` leaves out the unused predictors.

    >>> tv.classic.evimp(tv.classic.earth("mpg ~ .", tv.data("mtcars"))).rows()
    [('disp', 2, 100.0, 100.0)]
    """
    if not isinstance(object, Earth | MarsFit):
        raise ArgumentError(f"evimp() needs a fit of earth(), not a {type(object).__name__}.")
    table = _engine_fit(object).evimp()
    return table.filter(pl.col("nsubsets") > 0) if check_flag(trim, "trim") else table

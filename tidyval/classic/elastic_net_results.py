"""The coefficients, predictions and tables of `glmnet` and `cv_glmnet`."""

from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.elastic_net import (
    CvGlmnet,
    Glmnet,
    Penalties,
    inverse_link,
    linear_predictors,
    read_task,
    solved,
)
from tidyval.classic.fitting import Table
from tidyval.classic.inputs import matrix_like
from tidyval.classic.text import labelled
from tidyval.core.arguments import check_choice, check_flag, check_numbers
from tidyval.core.arrays import MISSING_CODE, Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import from_codes
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.intake import Vector
from tidyval.core.names import make_unique
from tidyval.parsnip.engines.linear_fit import INTERCEPT


def _coefficients(
    object: Glmnet | CvGlmnet, s: Any, exact: bool, x: Table | None, y: Vector | None, weights: Any
) -> tuple[Glmnet, Floats]:
    if isinstance(object, CvGlmnet):
        chosen = {"lambda.1se": object.lambda_1se, "lambda.min": object.lambda_min}
        s = "lambda.1se" if s is None else s
        s, object = (
            chosen[check_choice(s, "s", chosen)] if isinstance(s, str) else s,
            object.glmnet_fit,
        )
    if not check_flag(exact, "exact") and not (x is None and y is None and weights is None):
        raise ArgumentError("`x`, `y` and `weights` are for refitting with exact=True.")
    if s is None:
        return object, object.fit.path.coefficients
    penalties = check_numbers(s, "s", 0)
    if exact:
        if x is None or y is None:
            raise ArgumentError("exact=True fits again, so it needs the original `x` and `y`.")
        merged = {"path_values": np.union1d(penalties, object.fit.path.penalties)}
        task = read_task(x, y, object.family, weights)
        object = solved(task, object.family, {**object.options, **merged})
    return object, object.fit.coefficients(penalties)


def _coefficient_tables(model: Glmnet, b: Floats, first: int) -> Any:
    terms = make_unique([INTERCEPT, *model.fit.names])
    steps = [f"s{first + at}" for at in range(len(b))]
    tables = [
        dict(zip(terms, one[0].tolist(), strict=True))
        if len(b) == 1
        else labelled("term", terms, steps, one.T)
        for one in b.transpose(1, 0, 2)
    ]
    return dict(zip(model.fit.levels, tables, strict=True)) if tables[1:] else tables[0]


@verb("stats")
def coef(
    object: Glmnet | CvGlmnet,
    s: Penalties | str | None = None,
    exact: bool = False,
    *,
    x: Table | None = None,
    y: Vector | None = None,
    weights: Vector | None = None,
) -> Any:
    """The coefficients: a dict for one penalty `s`, and a frame with a column each for several.

    After `cv_glmnet`, `s` may be "lambda.1se", the default, or "lambda.min". Between the path's
    steps they are interpolated, unless `exact` fits again to `x`, `y` and `weights`.
    """
    return _coefficient_tables(*_coefficients(object, s, exact, x, y, weights), int(s is not None))


@verb("stats")
def predict(
    object: Glmnet | CvGlmnet,
    newx: Table | None = None,
    s: Penalties | str | None = None,
    type: str = "link",
    exact: bool = False,
    *,
    x: Table | None = None,
    y: Vector | None = None,
    weights: Vector | None = None,
) -> Any:
    """Predict `newx`: a series for one penalty `s`, and a frame with a column each for several.

    `type` is "link", "response", "class" or "coefficients". See `coef` for the other arguments.
    """
    check_choice(type, "type", ("link", "response", "class", "coefficients"))
    (model, b), first = _coefficients(object, s, exact, x, y, weights), int(s is not None)
    if type == "coefficients":
        return _coefficient_tables(model, b, first)
    if newx is None:
        raise ArgumentError("predict() needs `newx`, since a glmnet fit keeps no rows.")
    links = linear_predictors(b, matrix_like(model.fit.names, newx, "newx", missing=True))
    steps, levels = [f"s{first + at}" for at in range(len(b))], model.fit.levels
    if type == "class":
        if not levels:
            raise ArgumentError("type='class' is for the binomial and multinomial families.")
        codes = links.argmax(axis=1) if links.shape[1] > 1 else (links[:, 0] > 0).astype(np.int64)
        codes[np.isnan(links[:, 0])] = MISSING_CODE
        columns = [from_codes(n, row, levels) for n, row in zip(steps, codes, strict=True)]
    else:
        values = links if type == "link" else inverse_link(model.family, links)
        if model.family == "multinomial":
            frames = [frame_of(map(from_floats, levels, each)) for each in values]
            return dict(zip(steps, frames, strict=True)) if frames[1:] else frames[0]
        columns = list(map(from_floats, steps, values[:, 0]))
    return frame_of(columns) if columns[1:] else columns[0]


@verb("broom")
def tidy(x: Glmnet | CvGlmnet, return_zeros: bool = False) -> pl.DataFrame:
    """The coefficients along the path; after `cv_glmnet`, the score at each penalty."""
    if isinstance(x, Glmnet):
        return x.fit.tidy(return_zeros)
    if return_zeros is not False:
        raise ArgumentError("`return_zeros` is for glmnet(). Tidy the fit's `glmnet_fit`.")
    columns = {"lambda": x.lambda_, "estimate": x.cvm, "std.error": x.cvsd}
    return pl.DataFrame(columns | {"conf.low": x.cvlo, "conf.high": x.cvup, "nzero": x.nzero})


@verb("broom")
def glance(x: Glmnet | CvGlmnet) -> pl.DataFrame:
    """The null deviance and the work done; after `cv_glmnet`, the chosen penalties."""
    if isinstance(x, Glmnet):
        return x.fit.glance()
    chosen = {"lambda.min": x.lambda_min, "lambda.1se": x.lambda_1se}
    return pl.DataFrame(chosen | {"nobs": x.glmnet_fit.fit.nobs})

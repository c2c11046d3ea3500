"""The coefficients of a regression, as the statistics of each data set."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError, collect_warnings, warn
from tidyval.core.factors import factor_dtype, levels_of, with_levels
from tidyval.core.frames import frame_of, from_floats
from tidyval.core.names import quote_name
from tidyval.inference.hypotheses import Inference
from tidyval.parsnip.engines.linear_fit import INTERCEPT, LinearFit
from tidyval.parsnip.families import Family, as_family
from tidyval.parsnip.models import linear_reg, logistic_reg
from tidyval.parsnip.spec import set_engine
from tidyval.parsnip.training import fit_training, prepare_formula
from tidyval.verbs.decorator import verb


@verb("infer")
def fit(
    object: Inference, *, family: Family | str | Callable[[], Family] | None = None
) -> pl.DataFrame:
    """The `estimate` of each `term` of a regression on the observed data, or on each `replicate`.

    It is linear for numbers and logistic for two classes, unless `family` says otherwise. As in R,
    `success` is the reference level, so the estimates are log odds of the other one.

    >>> tv.specify(tv.data("mtcars"), "mpg ~ wt + hp").fit()["term"].to_list()
    ['intercept', 'wt', 'hp']
    """
    response, *others = object.rows
    if not others:
        raise ArgumentError("fit() needs an explanatory variable in specify().")
    formula = object.formula or " ~ ".join(map(quote_name, object.rows.columns))
    spec = linear_reg()
    if not response.dtype.is_numeric():
        levels = sorted(levels_of(response.dtype), key=lambda level: level != object.success)
        if len(levels) != 2:
            raise DataError(f"{response.name!r} must have two classes. Use multinom_reg().")
        spec, response = logistic_reg(), with_levels(response, factor_dtype(levels))
    if family is not None:
        spec = set_engine(spec, "glm", family=as_family(family))
    terms, estimates = [], []
    with collect_warnings() as raised:
        for rows in frame_of([response, *others]).iter_slices(object.size):
            fitted = fit_training(spec, prepare_formula(spec, formula, rows)).fit
            assert isinstance(fitted, LinearFit)
            terms.append(["intercept" if term == INTERCEPT else term for term in fitted.terms])
            estimates.append(fitted.coefficients)
    if raised:
        warn(f"The fits gave {len(raised)} warnings. The first: {raised[0]}")
    numbers = np.arange(1, len(terms) + 1).repeat([len(each) for each in terms])
    return frame_of(
        [
            *([] if object.reps is None else [pl.Series("replicate", numbers)]),
            pl.Series("term", [term for each in terms for term in each], pl.String),
            from_floats("estimate", np.concatenate(estimates)),
        ]
    )

"""Naming the variables, and the null hypothesis about them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_number, check_string
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.factors import as_factor, codes, factor_dtype, is_nominal, levels_of, with_levels
from tidyval.core.frames import check_rows, frame_of, get_column, is_missing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, as_frame
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import InferenceVerbs

Shares: TypeAlias = float | Mapping[str, float]
PAIRED = "paired independence"


@frozen
class Inference(InferenceVerbs):
    """The `rows` of a response and its explanatory variables: as observed, or `reps` times over.

    `parameter` is the name and the value of a point `null`; that of `p` has a share for each level.
    """

    keeps_data = True

    rows: pl.DataFrame
    formula: str | None = None
    success: str | None = None
    null: str | None = None
    parameter: tuple[str, Any] | None = None
    reps: int | None = None

    @property
    def response(self) -> pl.Series:
        return self.rows.to_series()

    @property
    def explanatory(self) -> pl.Series | None:
        """The one explanatory variable, if there is any."""
        if self.rows.width > 2:
            raise ArgumentError("With several explanatory variables, use fit() for the statistics.")
        return self.rows.to_series(1) if self.rows.width == 2 else None

    @property
    def size(self) -> int:
        """The rows of one data set."""
        return self.rows.height // (self.reps or 1)

    @property
    def data(self) -> pl.DataFrame:
        return self.rows if self.reps is None else numbered(self.rows, self.reps)

    def __repr__(self) -> str:
        response, *others = self.rows.columns
        lines = [f"Response: {response}"]
        if others:
            lines.append(f"Explanatory: {', '.join(others)}")
        if self.null is not None:
            lines.append(f"Null Hypothesis: {self.null}")
        return "\n".join([*lines, str(self.data)])


def numbered(rows: pl.DataFrame, reps: int) -> pl.DataFrame:
    """Stacked data sets of one size, after a column that says which `replicate` each row is in."""
    if "replicate" in rows.columns:
        raise DataError("The data have a column 'replicate' already. Rename it.")
    numbers = np.arange(1, reps + 1).repeat(rows.height // reps)
    return frame_of([pl.Series("replicate", numbers), *rows])


def level_label(level: object) -> str:
    return str(level).upper() if isinstance(level, bool) else str(level)


def _variable(column: pl.Series, kept_level: str | None = None) -> pl.Series:
    """Finite numbers, or a factor of the levels that occur. As in R, TRUE comes before FALSE."""
    if column.dtype.is_numeric():
        if not column.cast(pl.Float64).is_finite().all():
            raise DataError(f"Column {column.name!r} has infinite values. Drop those rows.")
        return column.cast(pl.Float64)
    if column.dtype == pl.Boolean:
        column = with_levels(column, factor_dtype(("TRUE", "FALSE")))
    elif not is_nominal(column.dtype):
        raise DataError(f"Column {column.name!r} must hold numbers or classes, not {column.dtype}.")
    factor = as_factor(column)
    levels = levels_of(factor.dtype)
    if kept_level is None or len(levels) > 2:
        counts = np.bincount(codes(factor), minlength=len(levels))
        levels = tuple(v for v, n in zip(levels, counts, strict=True) if n or v == kept_level)
    return with_levels(factor, factor_dtype(levels))


def _names(formula: str) -> list[str]:
    parsed = parse_formula(formula)
    others = list(dict.fromkeys(symbols(parsed.right)))
    if not isinstance(parsed.left, Symbol) or "." in others:
        raise ArgumentError("`formula` must name its columns, such as 'y ~ x' or 'y ~ NULL'.")
    return [parsed.left.name, *others]


@verb("infer", formulas="formula", columns=("response", "explanatory"))
def specify(
    x: Data,
    formula: str | None = None,
    response: str | None = None,
    explanatory: str | None = None,
    success: str | bool | None = None,
) -> Inference:
    """Name a `response` and perhaps an `explanatory` column of `x`, or give a `formula`: "y ~ x".

    `success` is the level of a two-class response that proportions count. Rows with a missing
    value are left out, with a warning. Go on with `hypothesize`, `generate` and `calculate`, or
    with `fit` if there are several explanatory variables.

    >>> means = tv.specify(tv.data("mtcars"), response="mpg").generate(200).calculate("mean")
    >>> tv.get_confidence_interval(means, level=0.9).columns
    ['lower_ci', 'upper_ci']
    """
    frame, given = as_frame(x, "x"), {"response": response, "explanatory": explanatory}
    names = [check_string(name, role) for role, name in given.items() if name is not None]
    if (formula is None) == (response is None) or (formula is not None and names):
        raise ArgumentError("Give either a `formula` or a `response`.")
    names = names if formula is None else _names(formula)
    if len(set(names)) < len(names):
        raise ArgumentError("The response and the explanatory variables must be different columns.")
    columns = [get_column(frame, name, "formula" if formula else "response") for name in names]
    known = ~np.any([is_missing(column) for column in columns], axis=0)
    if not known.all():
        warn(f"{(~known).sum()} of {len(known)} rows are left out for missing values.")
    complete = frame_of(columns).filter(known)
    check_rows(complete, "x")
    counted = None if success is None else level_label(success)
    first, *others = complete
    rows = frame_of([_variable(first, counted), *map(_variable, others)])
    if counted is not None:
        levels = () if first.dtype.is_numeric() else levels_of(rows.dtypes[0])
        if len(levels) != 2:
            raise DataError(f"`success` needs a response of two classes, unlike {names[0]!r}.")
        check_choice(counted, "success", levels)
    return Inference(rows, formula if others else None, counted)


def _shares(x: Inference, p: Shares) -> dict[str, float]:
    """The probability of each level of the response."""
    levels = levels_of(x.response.dtype)
    if not isinstance(p, Mapping):
        if x.success is None:
            raise ArgumentError(
                "One `p` needs a `success` in specify(). For more classes, give a dict by level."
            )
        share = check_number(p, "p", 0, 1)
        return {level: share if level == x.success else 1 - share for level in levels}
    shares = {level_label(level): check_number(share, "p", 0, 1) for level, share in p.items()}
    if shares.keys() != set(levels) or abs(sum(shares.values()) - 1) > 1.5e-8:
        raise ArgumentError(f"`p` must give each of {listing(levels)} a share, and sum to 1.")
    return {level: shares[level] for level in levels}


@verb("infer", aliases="hypothesise")
def hypothesize(
    x: Inference,
    null: str,
    p: Shares | None = None,
    mu: float | None = None,
    med: float | None = None,
    sigma: float | None = None,
) -> Inference:
    """State the `null`: "independence", "paired independence", or a "point" value.

    That value is the probability `p` of success or a dict of each level's, the mean `mu`, the
    median `med` or the standard deviation `sigma`. For pairs, the response of `x` is their
    difference.

    >>> cars = tv.specify(tv.data("mtcars"), response="mpg")
    >>> round(cars.hypothesize("point", mu=18).calculate("t").item(), 2)
    1.96
    """
    named = {"p": p, "mu": mu, "med": med, "sigma": sigma}
    given = [(name, value) for name, value in named.items() if value is not None]
    if x.reps is not None:
        raise ArgumentError("The data are generated already. Call hypothesize() before generate().")
    null = check_choice(null, "null", ("independence", PAIRED, "point"))
    if (x.rows.width > 1) != (null == "independence"):
        needed = "an explanatory variable" if null == "independence" else "a response alone"
        raise ArgumentError(f"The {null} null needs {needed} in specify().")
    if len(given) != (null == "point"):
        raise ArgumentError("Give one of `p`, `mu`, `med` and `sigma`, and for a point null only.")
    if null != "independence" and x.response.dtype.is_numeric() == (p is not None):
        raise ArgumentError(
            "`p` is for a response of classes, and the other nulls are for numbers."
        )
    if not given:
        return replace(x, null=null, parameter=None)
    name, value = given[0]
    if p is not None:
        return replace(x, null=null, parameter=(name, _shares(x, p)))
    least = 0 if name == "sigma" else -np.inf
    return replace(x, null=null, parameter=(name, check_number(value, name, least)))

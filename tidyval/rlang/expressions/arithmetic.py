"""R's arithmetic, mathematical functions and bases."""

from collections.abc import Callable, Iterable
from functools import partial, reduce

import numpy as np
import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, warn
from tidyval.core.factors import is_nominal
from tidyval.numerics.bases import (
    MAX_DEGREE,
    MAX_KNOTS,
    Basis,
    b_spline,
    learn_polynomial,
    natural_spline,
    place_knots,
)
from tidyval.numerics.log_odds import logistic, logit
from tidyval.numerics.logarithms import log10
from tidyval.rlang.expressions.registry import Transform, Whole, r_function
from tidyval.rlang.expressions.vectors import doubles, is_whole, numbers, spread, to_numbers


@r_function("(", "I", "identity", "as.vector")
def _identity(x: pl.Series) -> pl.Series:
    return x


@r_function("offset")
def _offset(object: pl.Series) -> pl.Series:
    return numbers(doubles(object))


def _operator(
    name: str, operation: Callable[[Floats, Floats], Floats], keeps_integers: bool = True
) -> None:
    @r_function(name)
    def run(e1: pl.Series, e2: pl.Series | None = None) -> pl.Series:
        if e2 is None:
            if name not in ("+", "-"):
                raise ArgumentError(f"`{name}` needs two operands.")
            return numbers(operation(np.zeros(1), doubles(e1)), is_whole(e1))
        dates = (e1.dtype == pl.Date, e2.dtype == pl.Date)
        if (name, dates) == ("-", (True, True)):
            return numbers(to_numbers(e1) - to_numbers(e2))
        if name in ("+", "-") and dates == (True, False):
            return numbers(np.floor(operation(to_numbers(e1), doubles(e2))), True).cast(pl.Date)
        whole = keeps_integers and is_whole(e1) and is_whole(e2)
        return numbers(operation(doubles(e1), doubles(e2)), whole)


def _power(base: Floats, exponent: Floats) -> Floats:
    # As in R, a square is a product, which can differ from a power in the last bit.
    return base * base if np.array_equal(exponent, [2]) else base**exponent


_operator("+", np.add)
_operator("-", np.subtract)
_operator("*", np.multiply)
_operator("/", np.divide, keeps_integers=False)
_operator("^", _power, keeps_integers=False)
_operator("%%", np.mod)
_operator("%/%", np.floor_divide)


def _checked(name: str, values: Floats, result: Floats) -> pl.Series:
    series = numbers(result)
    if series.has_nulls() and (lost := np.count_nonzero(np.isnan(result) & ~np.isnan(values))):
        warn(f"{name}() is not defined for {lost} of its values, which become missing.")
    return series


def _mathematical(name: str, function: Callable[[Floats], Floats]) -> None:
    @r_function(name)
    def run(x: pl.Series) -> pl.Series:
        values = doubles(x)
        return _checked(name, values, function(values))


_OF_ONE_NUMBER: dict[str, Callable[[Floats], Floats]] = {
    "sqrt": np.sqrt, "exp": np.exp, "expm1": np.expm1, "log10": log10, "log2": np.log2,
    "log1p": np.log1p, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc, "sign": np.sign,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos,
    "atan": np.arctan, "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "asinh": np.arcsinh,
    "acosh": np.arccosh, "atanh": np.arctanh,
}  # fmt: skip
for _name, _function in _OF_ONE_NUMBER.items():
    _mathematical(_name, _function)


@r_function("plogis")
def _plogis(q: pl.Series) -> pl.Series:
    return numbers(logistic(doubles(q)))


@r_function("qlogis")
def _qlogis(p: pl.Series) -> pl.Series:
    return _checked("qlogis", doubles(p), logit(doubles(p)))


@r_function("log")
def _log(x: pl.Series, base: float | None = None) -> pl.Series:
    values = doubles(x)
    if base in (2, 10):
        return _checked("log", values, np.log2(values) if base == 2 else log10(values))
    return _checked("log", values, np.log(values) / (1 if base is None else np.log(base)))


@r_function("abs")
def _abs(x: pl.Series) -> pl.Series:
    return x.abs() if x.dtype == pl.Duration else numbers(np.abs(doubles(x)), is_whole(x))


@r_function("atan2")
def _atan2(y: pl.Series, x: pl.Series) -> pl.Series:
    return numbers(np.arctan2(doubles(y), doubles(x)))


@r_function("round")
def _round(x: pl.Series, digits: float = 0) -> pl.Series:
    """The nearer of the two doubles that bracket x, and the even one if they are equally near."""
    values, scale = doubles(x), 10.0 ** check_whole(digits, "digits", -300, 300)
    steps = np.floor(values * scale)
    down, up = steps / scale, np.ceil(values * scale) / scale
    below, above = values - down, up - values
    rounded = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
    return numbers(np.where(np.abs(steps) < 2**52, rounded, values), is_whole(x))


def _parallel(name: str, strict: np.ufunc, lenient: np.ufunc) -> None:
    @r_function(name)
    def run(*vectors: pl.Series, na_rm: bool = False) -> pl.Series:
        dtype = vectors[0].dtype
        if any(is_nominal(x.dtype) for x in vectors):
            raise DataError(f"To {name}(), strings and factors have no order. Use ifelse().")
        if dtype.is_temporal() and all(x.dtype == dtype for x in vectors):
            return run(*(x.to_physical() for x in vectors), na_rm=na_rm).cast(dtype)
        result = reduce(lenient if na_rm else strict, map(doubles, spread(*vectors)))
        return numbers(result, all(map(is_whole, vectors)))


_parallel("pmin", np.minimum, np.fmin)
_parallel("pmax", np.maximum, np.fmax)


def _standardised(center: float, spread: float, x: pl.Series) -> pl.Series:
    return numbers((doubles(x) - center) / spread)


@r_function("scale")
def _scale(x: pl.Series, center: bool = True, scale: bool = True) -> Transform:
    values = doubles(x)
    values = values[~np.isnan(values)]
    middle = values.sum() / np.float64(values.size) if center else 0.0
    spread = np.sqrt(np.sum((values - middle) ** 2) / max(values.size - 1, 1)) if scale else 1.0
    constant = center and scale and values.size and values.min() == values.max()
    if constant or not (np.isfinite(middle) and 0 < spread < np.inf):
        raise DataError("scale() needs finite values that are not all equal.")
    return partial(_standardised, middle, spread)


def _expanded(basis: Basis, x: pl.Series) -> pl.Series:
    return _side_by_side(basis(to_numbers(x)).T)


def _side_by_side(columns: Iterable[Floats]) -> pl.Series:
    """A matrix is a struct with a field for each column."""
    return pl.DataFrame({str(at): values for at, values in enumerate(columns, 1)}).to_struct()


@r_function("cbind")
def _cbind(*columns: pl.Series) -> pl.Series:
    return _side_by_side(np.broadcast_arrays(*map(to_numbers, columns)))


@r_function("poly")
def _poly(x: pl.Series, degree: float = 1, raw: bool = False) -> Transform:
    width = check_whole(degree, "degree", 1, MAX_DEGREE)
    return partial(_expanded, learn_polynomial(to_numbers(x), "x", width, raw))


def _breaks(
    x: pl.Series, df: float | None, fixed: int, knots: pl.Series | None, boundary: pl.Series | None
) -> Floats:
    """`fixed` is the number of columns that the basis has with no interior knot."""
    count = 0 if df is None else check_whole(df, "df", fixed, MAX_KNOTS) - fixed
    inner, outer = (None if given is None else to_numbers(given) for given in (knots, boundary))
    return place_knots(to_numbers(x), "x", count, "inward", inner, outer)


@r_function("ns")
def _ns(
    x: pl.Series,
    df: float | None = None,
    knots: Whole | None = None,
    intercept: bool = False,
    boundary_knots: Whole | None = None,
) -> Transform:
    breaks = _breaks(x, df, 1 + intercept, knots, boundary_knots)
    return partial(_expanded, natural_spline(breaks, intercept))


@r_function("bs")
def _bs(
    x: pl.Series,
    df: float | None = None,
    knots: Whole | None = None,
    degree: float = 3,
    intercept: bool = False,
    boundary_knots: Whole | None = None,
) -> Transform:
    order = check_whole(degree, "degree", 1, MAX_DEGREE)
    breaks = _breaks(x, df, order + intercept, knots, boundary_knots)
    return partial(_expanded, b_spline(breaks, order, intercept))

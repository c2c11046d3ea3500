"""R's `nls`."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import polars as pl

from tidyval.classic.declaring import verb
from tidyval.classic.inputs import numbers
from tidyval.classic.nonlinear_curve import Curve, learn_curve
from tidyval.classic.text import format_p_values, labelled, named_lines, short
from tidyval.core.arguments import check_flag, check_number, check_options, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, DataError, FitError, listing, warn
from tidyval.core.frames import columns_of, frame_of, from_floats, is_missing, pick
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data, Vector, as_frame
from tidyval.core.printing import format_numbers, table_lines
from tidyval.core.weights import to_weights
from tidyval.numerics.gauss_newton import Limits, Model, Search, gauss_newton
from tidyval.parsnip.fitting import split_weights
from tidyval.parsnip.stats_subset import Subset, subset_rows
from tidyval.rlang.expressions import learn_r
from tidyval.rlang.expressions.expression import parsed
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply
from tidyval.rlang.syntax.walk import symbols
from tidyval.verbs.methods import NlsVerbs
from tidyval.verbs.record import Recorded

_MOST_PROFILE_STEPS = 30


@frozen
class Nls(NlsVerbs):
    """A fitted curve. `frame` has the formula's columns in the training rows."""

    parity = "nls"
    row_data: ClassVar[tuple[str, ...]] = ("frame", "y", "weights")

    formula: str
    names: tuple[str, ...]
    curve: Curve
    search: Search
    nobs: int
    log_weights: float
    frame: pl.DataFrame
    y: Floats
    weights: Floats | None

    @property
    def df_residual(self) -> int:
        return self.nobs - len(self.names)

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.search.deviance / self.df_residual))

    @property
    def covariance(self) -> Floats:
        inverse = np.linalg.inv(self.search.triangle)
        return np.asarray(inverse @ inverse.T * self.sigma**2)

    def _ending(self) -> list[str]:
        state = "till stop" if self.search.failure else "to convergence"
        return [
            "", f"Number of iterations {state}: {len(self.search.path) - 1}",
            f"Achieved convergence tolerance: {short(self.search.path[-1, 1], 4)}",
        ]  # fmt: skip

    def __repr__(self) -> str:
        lines = ["Nonlinear regression model", f"  model: {self.formula}"]
        lines += named_lines(coef(self), 4)
        lines += [f" residual sum-of-squares: {short(self.search.deviance, 4)}", *self._ending()]
        return "\n".join(lines)


@frozen
class NlsSummary(Recorded):
    """`coefficients` is the table of `tidy`, and `sigma` the residuals' standard error."""

    parity = "nls"

    fit: Nls
    coefficients: pl.DataFrame
    sigma: float

    def __repr__(self) -> str:
        terms, estimates, errors, statistics, chances = self.coefficients.to_dict().values()
        shown = format_numbers([*estimates, *errors], 4)
        columns = [
            ["", *terms], ["Estimate", *shown[: len(terms)]], ["Std. Error", *shown[len(terms) :]],
            ["t value", *(f"{each:.3f}" for each in statistics)],
            ["Pr(>|t|)", *format_p_values(chances.to_list(), 3)],
        ]  # fmt: skip
        spread = f"{short(self.sigma, 4)} on {self.fit.df_residual} degrees of freedom"
        lines = [f"Formula: {self.fit.formula}", "", "Parameters:", *table_lines(columns), ""]
        return "\n".join([*lines, f"Residual standard error: {spread}", *self.fit._ending()])


@verb("stats", name="nls.control")
def nls_control(
    maxiter: int = 50,
    tol: float = 1e-5,
    minFactor: float = 1 / 1024,
    *,
    warnOnly: bool = False,
    scaleOffset: float = 0,
) -> dict[str, Any]:
    """When `nls` stops: at a relative offset of `tol`, or else with an error.

    The error comes after `maxiter` steps, or when a step has shrunk below `minFactor`; `warnOnly`
    makes it a warning. Data with no noise need a `scaleOffset` above zero.

    >>> tv.classic.nls_control(maxiter=200)["maxiter"]
    200
    """
    return {
        "maxiter": maxiter, "tol": tol, "minFactor": minFactor, "warnOnly": warnOnly,
        "scaleOffset": scaleOffset,
    }  # fmt: skip


def _starting_values(start: object, unknown: list[str], used: list[str]) -> dict[str, float]:
    if start is None:
        warn(f"With no `start`, {listing(unknown)} start from 1.")
        start = dict.fromkeys(unknown, 1.0)
    if not (isinstance(start, Mapping) and start):
        raise ArgumentError("`start` must give each parameter a number, as in {'a': 1, 'b': 0}.")
    if absent := [name for name in unknown if name not in start]:
        raise ArgumentError(f"Neither `data` nor `start` has {listing(absent)}. Add it to one.")
    if idle := [name for name in start if name not in used]:
        raise ArgumentError(f"The curve does not use {listing(idle)}. Take it out of `start`.")
    return {name: check_number(_lone(value), f"start[{name!r}]") for name, value in start.items()}


def _lone(value: object) -> object:
    """In R a vector of one number is a number."""
    return value.item() if isinstance(value, pl.Series | np.ndarray) and len(value) == 1 else value


def _weighted(curve: Model, y: Floats, weights: Floats | None) -> tuple[Model, Floats]:
    if weights is None:
        return curve, y
    roots = np.sqrt(weights)
    return lambda point, moved=None: roots * curve(point, moved), roots * y


@verb("stats", formulas="formula", rows="subset")
def nls(
    formula: str,
    data: Data,
    start: Mapping[str, float] | None = None,
    control: Mapping[str, Any] | None = None,
    *,
    trace: bool = False,
    subset: Subset | None = None,
    weights: str | Vector | None = None,
) -> Nls:
    """Fit the curve in `formula` to `data` by least squares, with Gauss-Newton steps.

    `start` names the parameters and gives their first values. `control` is from `nls_control`, and
    `trace` prints each step. `subset` and `weights` are those of `tv.lm`.

    >>> fit = tv.classic.nls("mpg ~ k / wt + b", tv.data("mtcars"), {"k": 1, "b": 0})
    >>> round(fit.coef()["k"], 2)
    45.83
    """
    node = parsed(formula) if isinstance(formula, str) else None
    if not (isinstance(node, Apply) and node.name == "~" and len(node.operands) == 2):
        raise ArgumentError("`formula` must be a string such as 'y ~ a * exp(b * x)'.")
    (left, right), named = node.operands, list(dict.fromkeys(symbols(node)))
    frame, column = split_weights(as_frame(data), weights, "weights", kept=named)
    if column is not None and len(column) != frame.height:
        raise DataError(f"`weights` has {len(column)} values for {frame.height} rows.")
    unknown = [name for name in named if name not in (*frame.columns, "pi", "T", "F")]
    first = _starting_values(start, unknown, list(symbols(right)))
    frame = pick(frame, [name for name in named if name in frame.columns and name not in first])
    prior = None if column is None else to_weights(column)
    rows = np.arange(frame.height) if subset is None else subset_rows(as_frame(data), subset)
    is_gap = np.zeros(frame.height, np.bool_) if prior is None else np.isnan(prior)
    for each in frame:
        is_gap |= is_missing(each)
    if lost := int(is_gap[rows].sum()):
        warn(f"{lost} of {len(rows)} rows are left out of the fit for missing values.")
    if lost or subset is not None:
        rows = rows[~is_gap[rows]]
        frame, prior = frame[rows], None if prior is None else prior[rows]
    counted = np.ones(frame.height) if prior is None else prior[prior > 0]
    if len(counted) <= len(first):
        raise DataError(f"{len(first)} parameters need more than {len(counted)} complete rows.")
    columns = columns_of(frame)
    y = numbers(learn_r(outcome := deparse(left), columns, frame.height)[1], outcome)
    curve = learn_curve(deparse(right), list(first), columns, frame.height)
    given = check_options(control, _CONTROL, "control")
    limits = Limits(
        check_whole(given["maxiter"], "maxiter"),
        check_number(given["tol"], "tol", 0),
        check_number(given["minFactor"], "minFactor", 1e-300, 1),
        check_number(given["scaleOffset"], "scaleOffset", 0),
    )
    point = np.array(list(first.values()))
    search = gauss_newton(*_weighted(curve.on(frame), y, prior), point, limits)
    for loss, offset, *values in search.path if check_flag(trace, "trace") else ():
        print(f"{loss:<#11.7g} ({offset:.2e}): par = ({' '.join(map(short, values))})")
    if search.failure:
        message = f"nls() did not converge: {search.failure}."
        if not check_flag(given["warnOnly"], "warnOnly"):
            raise FitError(f"{message} Try other `start` values, or see nls_control().")
        warn(message)
    sizes = len(counted), float(np.log(counted).sum())
    return Nls(deparse(node), tuple(first), curve, search, *sizes, frame, y, prior)


_CONTROL = nls_control()


def _values(fit: Nls, frame: pl.DataFrame) -> Floats:
    with np.errstate(all="ignore"):
        return fit.curve.on(frame)(fit.search.point)


@verb("stats")
def predict(object: Nls, newdata: Data | None = None) -> pl.Series:
    """The curve at the rows of `newdata`, or at the training rows."""
    frame = object.frame if newdata is None else as_frame(newdata, "newdata")
    return from_floats("pred", _values(object, frame))


@verb("stats")
def fitted(object: Nls) -> pl.Series:
    """The curve at the training rows."""
    return from_floats("fitted", _values(object, object.frame))


@verb("stats", aliases="resid")
def residuals(object: Nls) -> pl.Series:
    """The outcome less the curve, without weights."""
    return from_floats("residuals", object.y - _values(object, object.frame))


@verb("stats", aliases="coefficients")
def coef(object: Nls) -> dict[str, float]:
    """The parameters, by name."""
    return dict(zip(object.names, object.search.point.tolist(), strict=True))


def _bound(fit: Nls, place: int, target: float) -> float:
    """Where the signed root of the parameter's profile reaches `target`, by the secant method."""
    curve, y = _weighted(fit.curve.on(fit.frame), fit.y, fit.weights)
    best, others = fit.search.point[place], np.delete(fit.search.point, place)
    last, shift = (0.0, 0.0), target * np.sqrt(fit.covariance[place, place])
    for _ in range(_MOST_PROFILE_STEPS):

        def held(point: Floats, moved: int | None = None, value: float = best + shift) -> Floats:
            among_all = None if moved is None else moved + (moved >= place)
            return curve(np.insert(point, place, value), among_all)

        search = gauss_newton(held, y, others, Limits())
        rise = max(search.deviance - fit.search.deviance, 0)
        root, others = np.copysign(np.sqrt(rise) / fit.sigma, shift), search.point
        if search.failure or root == last[1]:
            break
        if abs(root - target) < 1e-7:
            return float(best + shift)
        last, shift = (shift, root), shift + (target - root) * (shift - last[0]) / (root - last[1])
    return np.nan


def _intervals(fit: Nls, level: float) -> Floats:
    from scipy import special

    cutoff = float(special.stdtrit(fit.df_residual, (1 + level) / 2))
    places = range(len(fit.names))
    return np.array([[_bound(fit, at, -cutoff), _bound(fit, at, cutoff)] for at in places])


@verb("stats", replay="never")
def confint(object: Nls, *, level: float = 0.95) -> pl.DataFrame:
    """Profile intervals at this `level`. A bound that the profile does not reach is missing."""
    level = check_number(level, "level", 0, 1, exclusive=True)
    names = [f"{50 * (1 + side * level):.3g} %" for side in (-1, 1)]
    return labelled("term", object.names, names, _intervals(object, level))


@verb("broom", dotted=("conf_int", "conf_level"))
def tidy(x: Nls, conf_int: bool = False, conf_level: float = 0.95) -> pl.DataFrame:
    """Each parameter with its t test, and with `conf_int` its profile interval at `conf_level`."""
    from scipy import special

    estimates, errors = x.search.point, np.sqrt(x.covariance.diagonal())
    with np.errstate(divide="ignore", invalid="ignore"):
        statistics = estimates / errors
    names = ["estimate", "std.error", "statistic", "p.value"]
    columns = [estimates, errors, statistics, 2 * special.stdtr(x.df_residual, -abs(statistics))]
    level = check_number(conf_level, "conf_level", 0, 1, exclusive=True)
    if check_flag(conf_int, "conf_int"):
        names, columns = [*names, "conf.low", "conf.high"], [*columns, *_intervals(x, level).T]
    return labelled("term", x.names, names, np.array(columns).T)


@verb("stats")
def summary(object: Nls) -> NlsSummary:
    """The parameters with their tests."""
    return NlsSummary(object, tidy(object), object.sigma)


@verb("broom")
def glance(x: Nls) -> pl.DataFrame:
    """One row of measures of fit. `finTol` is the relative offset at the end."""
    rows, free = x.nobs, len(x.names) + 1
    likelihood = (x.log_weights - rows * (np.log(2 * np.pi * x.search.deviance / rows) + 1)) / 2
    row = {
        "sigma": x.sigma, "isConv": not x.search.failure, "finTol": float(x.search.path[-1, 1]),
        "logLik": likelihood, "AIC": 2 * (free - likelihood),
        "BIC": np.log(rows) * free - 2 * likelihood, "deviance": x.search.deviance,
        "df.residual": x.df_residual, "nobs": rows,
    }  # fmt: skip
    return frame_of(pl.Series(name, [value]) for name, value in row.items())


@verb("broom")
def augment(x: Nls, data: Data | None = None, newdata: Data | None = None) -> pl.DataFrame:
    """Add `.fitted` to `newdata`; or with `.resid` to the training rows, which `data` may give."""
    if newdata is not None:
        frame = as_frame(newdata, "newdata")
        return frame.with_columns(from_floats(".fitted", _values(x, frame)))
    frame, values = x.frame if data is None else as_frame(data), _values(x, x.frame)
    if frame.height != len(values):
        raise ArgumentError(
            f"`data` must be the {len(values)} rows that were fitted, but has {frame.height}. "
            "Pass other rows as `newdata`."
        )
    if data is None and x.weights is not None:
        frame = frame.with_columns(from_floats("(weights)", x.weights))
    return frame.with_columns(from_floats(".fitted", values), from_floats(".resid", x.y - values))

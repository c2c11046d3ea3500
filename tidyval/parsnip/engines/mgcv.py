"""The mgcv engine of `gen_additive_mod`."""

from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice, check_flag, check_number
from tidyval.core.arrays import Bools, Floats, check_cells
from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.threads import limit_blas
from tidyval.numerics.additive.splines import as_smooth, cubic_regression, distinct_rows, thin_plate
from tidyval.parsnip.engine import Arguments, Encoding, Engine, Takes, Task
from tidyval.parsnip.engines.additive_fit import AdditiveFit, PlacedSmooth, fit_statistics
from tidyval.parsnip.engines.linear_fit import INTERCEPT
from tidyval.parsnip.engines.smooth_terms import (
    IN_R,
    SmoothEncoder,
    SmoothTerm,
    smooth_encoder,
    smooth_variables,
    split_smooths,
)
from tidyval.parsnip.families import Family, as_family
from tidyval.rlang.formula.formula import Formula

if TYPE_CHECKING:
    from tidyval.numerics.additive.penalised import PenalisedRegression

_FAMILIES = (("gaussian", "identity"), ("binomial", "logit"), ("poisson", "log"))
_LARGEST = 1e50
_MOST_ROUNDING = 1e-3


class _ModelColumns(NamedTuple):
    """The parametric `terms` and then the smooths. Of all those columns, the problem has `kept`."""

    terms: tuple[str, ...]
    centres: Floats
    smooths: tuple[PlacedSmooth, ...]
    kept: Bools
    problem: "PenalisedRegression"


def _placed(
    task: Task, term: SmoothTerm, places: dict[str, int]
) -> list[tuple[PlacedSmooth, Floats]]:
    """The term's smooths, which is one for each level of a factor `by`, and their columns."""
    x, columns = task.x, tuple(places[name] for name in term.variables)
    if factors := [x.names[at] for at in columns if at in x.levels]:
        raise DataError(
            f"{term.label} needs numbers, but {factors[0]!r} is a factor. Add it as a plain term, "
            "or as the `by` of a smooth."
        )
    values = x.values[:, columns]
    distinct = distinct_rows(values)
    if len(distinct) < term.k:
        fewest = len(columns) + 2
        remedy = (
            f"Give it k = {len(distinct)} or less" if len(distinct) >= fewest else "Drop the s()"
        )
        raise DataError(
            f"{term.label} has {term.k} basis functions, but the data have only {len(distinct)} "
            f"distinct values of it. {remedy}."
        )
    spline = (thin_plate if term.bs == "tp" else cubic_regression)(values, distinct, term.k)
    by = None if term.by is None else places[term.by]
    if len(spline.penalty) < term.k:
        warn(
            f"The values of {term.label} are so unevenly spread that it has {len(spline.penalty)} "
            f"basis functions, not {term.k}. Take their logarithms, or remove the outliers."
        )
    varies = by is not None and by not in x.levels and np.ptp(x.values[:, by]) > 0
    smooth, matrix = as_smooth(spline, centred=not varies)
    if not abs(smooth.basis(values) - matrix).max() < _MOST_ROUNDING:
        raise DataError(
            f"The values of {term.label} are too unevenly spread for a spline. Take their "
            "logarithms, or remove the outliers."
        )
    label = term.label if by is None else f"{term.label}:{term.by}"
    whole = PlacedSmooth(label, smooth, columns, by, None, term.sp)
    each = [whole]
    if by is not None and by in x.levels:
        levels = list(enumerate(x.levels[by]))[by in x.ordered :]
        each = [whole._replace(label=label + level, level=at) for at, level in levels]
    check_cells(x.height, len(each) * term.k, term.label, "Lower its `k`.")
    return [(one, one.weighted(matrix, x.values)) for one in each]


def _model_columns(task: Task, family: Family) -> _ModelColumns:
    from tidyval.numerics.additive.penalised import PenalisedRegression
    from tidyval.numerics.least_squares import LeastSquares

    x, y = task.x, task.y.values.astype(np.float64)
    if (large := abs(x.values) > _LARGEST).any() or abs(y).max() > _LARGEST:
        culprit = x.named(large) if large.any() else repr(task.y.name)
        raise DataError(f"The values of {culprit} are too large to smooth. Rescale them.")
    terms = split_smooths(task.terms or "1")[1]
    variables = smooth_variables(terms)
    width = len(x.names) - len(variables)
    places = {name: at for at, name in enumerate(variables, width)}
    placed = [one for term in terms for one in _placed(task, term, places)]
    centres = x.values[:, :width].mean(axis=0) * task.intercept
    parts = [np.ones((x.height, int(task.intercept))), x.values[:, :width] - centres]
    matrix = np.column_stack([*parts, *(values for _, values in placed)])
    names = (INTERCEPT,) * task.intercept + x.names[:width]
    if not matrix.shape[1]:
        raise ArgumentError("The model has neither an intercept nor a predictor. Add one.")
    weights = np.ones(x.height) if task.weights is None else task.weights
    kept = np.concatenate(
        [
            np.zeros(len(names), np.bool_),
            *(one.smooth.roughness * (one.sp != 0) > 0 for one, _ in placed),
        ]
    )
    # Only unpenalised columns can be aliased. As in mgcv, `x + s(x)` loses the plain term.
    first, straight = int(task.intercept), np.flatnonzero(~kept)[len(names) :]
    order = np.array([*range(first), *straight, *range(first, len(names))], np.int64)
    free = np.column_stack([matrix[:, order[: len(order) - width]], x.values[:, :width]])
    kept[order[LeastSquares(free, False, 1e-7).solve(y, weights).kept]] = True
    if aliased := [name for name, is_kept in zip(names, kept, strict=False) if not is_kept]:
        warn(
            f"The coefficients of {listing(aliased)} cannot be estimated: each is constant, or a "
            "combination of earlier columns. Remove them, as step_zv() and step_lincomb() do."
        )
    offset = np.zeros(x.height) if x.offset is None else x.offset
    problem = PenalisedRegression(matrix[:, kept], y, weights, offset, family.family)
    return _ModelColumns(names, centres, tuple(one for one, _ in placed), kept, problem)


def _penalties(model: _ModelColumns, selects: bool) -> tuple[Floats, list[str], Floats]:
    """The diagonal of each penalty, its name, and its weight where that is given.

    With `selects`, a smooth has a second penalty, on its straight part.
    """
    rows, labels, given, start = [], list[str](), [], len(model.terms)
    for one in model.smooths:
        span = slice(start, start := start + len(one.smooth.roughness))
        if one.sp == 0:
            continue
        if selects and one.sp is not None:
            raise ArgumentError(f"`select_features` needs {one.label} without its `sp`.")
        for at, diagonal in enumerate(
            [one.smooth.roughness, one.smooth.roughness == 0][: 1 + selects]
        ):
            rows.append(np.zeros(len(model.kept)))
            rows[-1][span] = diagonal
            labels.append(f"{one.label}{at + 1}" if selects else one.label)
            given.append(np.nan if one.sp is None else one.sp)
    penalties = np.reshape(rows, (len(rows), len(model.kept)))[:, model.kept]
    used = np.flatnonzero(penalties.any(axis=1))
    return penalties[used], [labels[at] for at in used], np.array(given)[used]


def _turn(model: _ModelColumns) -> Floats:
    """From mgcv's own columns to those that are kept."""
    turn, start = np.eye(len(model.kept)), len(model.terms)
    for one in model.smooths:
        span = slice(start, start := start + len(one.smooth.roughness))
        turn[span, span] = one.smooth.rotation
    return turn[:, model.kept]


def _family(given: object, task: Task) -> Family:
    family = as_family(given or ("binomial" if task.y.levels else "gaussian"))  # type: ignore[arg-type]
    if (family.family, family.link) not in _FAMILIES:
        raise ArgumentError(
            f"`family` must be gaussian, binomial or poisson with its usual link, not {family}. "
            + IN_R
        )
    if task.y.levels and family.family != "binomial":
        raise ArgumentError(f"A factor outcome needs the binomial family, not {family}.")
    family.check_outcome(task.y.name, task.y.values.astype(np.float64))
    return family


class Mgcv(Engine):
    model = "gen_additive_mod"
    name = "mgcv"
    function = "mgcv::gam"
    modes = ("classification", "regression")
    main_arguments = MappingProxyType(
        {"select_features": ("select", False), "adjust_deg_free": ("gamma", 1)}
    )
    engine_arguments = MappingProxyType({"method": "GCV.Cp", "family": None})
    encoding = Encoding("none", like_lm=True)
    takes = Takes.WEIGHTS | Takes.OFFSET | Takes.NO_PREDICTORS
    missing = "omitted"
    most_classes = 2
    parity = "gam"

    def own_encoder(self, formula: Formula, data: pl.DataFrame) -> SmoothEncoder:
        return smooth_encoder(formula, data)

    def fit(self, task: Task, arguments: Arguments) -> AdditiveFit:
        # The search makes many small calls of numpy and scipy, whose threads wait on each other.
        with limit_blas(1):
            return self._fitted(task, arguments)

    def _fitted(self, task: Task, arguments: Arguments) -> AdditiveFit:
        from tidyval.numerics.additive.criteria import METHODS, SmoothingCriterion
        from tidyval.numerics.additive.searches import smoothed, starting_weights

        if task.terms is None:
            raise ArgumentError(
                "A GAM needs its own formula, which names the smooth terms. Use fit(model, "
                "'y ~ s(x)', data), or in a workflow add_model(model, formula='y ~ s(x)')."
            )
        family = _family(arguments["family"], task)
        method = check_choice(arguments["method"], "method", METHODS)
        gamma = check_number(arguments["adjust_deg_free"], "adjust_deg_free", 1e-6, 1e6)
        selects = check_flag(arguments["select_features"], "select_features")
        if ("mgcv", family.family) not in task.cache:
            task.cache["mgcv", family.family] = _model_columns(task, family)
        model: _ModelColumns = task.cache["mgcv", family.family]
        penalties, labels, given = _penalties(model, selects)
        free, start, turn = np.isnan(given), given, _turn(model)
        if free.any():
            guessed = starting_weights(model.problem.start_information, penalties, turn)
            start = np.where(free, guessed, given)
        criterion = SmoothingCriterion(model.problem, method, gamma, task.x.height)
        fit, weights, score = smoothed(criterion, penalties, turn, start, free)
        if family.family == "binomial" and fit.deviance < 1e-3:
            warn(
                f"The predictors separate the classes of {task.y.name!r} perfectly, so the "
                "probabilities are all near 0 or 1. Use fewer terms, or method='REML'."
            )
        return AdditiveFit(
            family,
            bool(task.y.levels),
            model.terms,
            model.centres,
            model.smooths,
            model.kept,
            fit._replace(link=None),
            dict(zip(labels, weights.tolist(), strict=True)),
            method,
            score,
            fit_statistics(model.problem, fit, family, task.intercept),
        )

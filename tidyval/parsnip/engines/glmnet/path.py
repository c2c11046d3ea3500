"""Setting up an elastic net, and choosing the penalties along which it is solved."""

from copy import copy
from typing import NamedTuple

import numpy as np

from tidyval.core.arrays import Floats, check_cells
from tidyval.core.errors import DataError, FitError, warn
from tidyval.parsnip.engine import Task
from tidyval.parsnip.engines.glmnet.problem import (
    BINOMIAL,
    GAUSSIAN,
    MOST_EXPLAINED,
    MULTINOMIAL,
    OUT_OF_PASSES,
    PASSES,
    POISSON,
    SOLVED,
    ElasticNet,
    State,
)
from tidyval.parsnip.engines.glmnet.standardised import Standardised, standardised

_ENDLESS_PENALTY = 9.9e35
# With less of the lasso, glmnet's path ends at a penalty that still shrinks by a percent or more.
_NEARLY_RIDGE = 0.01
# A continued path keeps the default spacing for eight more decades, and then ends at zero.
_CONTINUATION = np.append(np.logspace(0, -8, 199), 0)
# No R answer binds it, so it converges more tightly than glmnet for as long as that is cheap.
_STRICT_PASSES = 30_000


class Settings(NamedTuple):
    """glmnet's arguments, checked. Arrays have a value for each predictor, but `path_values`."""

    mixture: float
    path_values: Floats | None
    nlambda: int
    lambda_min_ratio: float
    penalty_factor: Floats
    lower_limits: Floats
    upper_limits: Floats
    standardize: bool
    intercept: bool
    thresh: float
    maxit: int


class Path(NamedTuple):
    """Solutions in the data's units, for descending penalties.

    `coefficients` is (penalties, classes, 1 + predictors), with the intercept first.
    """

    penalties: Floats
    coefficients: Floats
    explained: Floats

    def at(self, penalties: Floats) -> Floats:
        """Coefficients by linear interpolation, held constant beyond either end."""
        steps = len(self.penalties)
        place = np.interp(-penalties, -self.penalties, np.arange(steps))
        left = place.astype(np.int64)
        share = (place - left)[:, None, None]
        right = np.minimum(left + 1, steps - 1)
        between: Floats = (1 - share) * self.coefficients[left] + share * self.coefficients[right]
        return between


class Solver:
    """One problem, solved along a path."""

    _unfinished: Floats | None = None
    """All the penalties of glmnet's path, if `solve` stopped short of its end."""

    def __init__(self, task: Task, family: int, settings: Settings) -> None:
        rows, self._width = task.x.matrix.shape
        weights = np.ones(rows) if task.weights is None else task.weights / task.weights.max()
        total_weight = rows if task.weights is None else task.weights.sum()
        weights /= weights.sum()
        excluded = np.isinf(settings.penalty_factor)
        key = ("glmnet", settings.standardize, settings.intercept, excluded.tobytes())
        if key not in task.cache:
            task.cache[key] = standardised(
                task.x,
                weights,
                excluded,
                settings.standardize,
                settings.intercept,
                family == GAUSSIAN,
            )
        columns: Standardised = task.cache[key]
        null = _null_model(task, family, weights, settings.intercept)
        self._settings, self._columns, self._null = settings, columns, null
        spread = null.loss - null.saturated_loss
        self.null_deviance = float(2 * total_weight * spread * null.scale * null.scale)

        def with_intercept(values: Floats, last: float) -> Floats:
            return np.concatenate([values, [last]])

        factors = np.where(excluded, 1, settings.penalty_factor)
        units = columns.scales / null.scale
        is_bounded = not (settings.lower_limits.all() and settings.upper_limits.all())
        self._problem = ElasticNet(
            family=family,
            x=columns.x,
            gram=columns.gram,
            y=null.y,
            weights=weights,
            factors=with_intercept(factors[columns.used] * len(factors) / factors.sum(), 0),
            lower=with_intercept(settings.lower_limits[columns.used] * units, -np.inf),
            upper=with_intercept(settings.upper_limits[columns.used] * units, np.inf),
            mixture=settings.mixture,
            intercept=settings.intercept,
            threshold=settings.thresh * (1 if family == GAUSSIAN else spread),
            strict_passes=0,
            most_passes=settings.maxit,
            least_gain=0.0 if is_bounded else 1e-5,
            null_loss=null.loss,
            saturated_loss=null.saturated_loss,
            thin=columns.thin,
        )
        self._state = _first_state(self._problem, null, columns)

    @property
    def passes(self) -> int:
        return int(self._state.counts[PASSES])

    @property
    def is_ridge(self) -> bool:
        return self._settings.mixture < _NEARLY_RIDGE

    @property
    def stopped_short(self) -> bool:
        return self._unfinished is not None

    def ends_unconverged(self, path: Path) -> bool:
        """Whether smaller penalties than the path's last may give quite another model.

        glmnet stops at 99.9% of the deviance, where one strong predictor can hide the others. For
        classes that is separation, and the coefficients would only grow without end.
        """
        is_numeric = self._problem.family in (GAUSSIAN, POISSON)
        stopped_early = self._settings.path_values is None and path.explained[-1] > MOST_EXPLAINED
        return self.is_ridge or bool(is_numeric and stopped_early)

    def solve(self, smallest: float) -> Path:
        """glmnet's own path, as far as it takes to serve the penalty `smallest`. Call it once."""
        settings, scale = self._settings, self._null.scale
        if settings.path_values is not None:
            return self._follow_own(settings.path_values / scale, smallest, None)
        # The first solution has only the unpenalised columns, and its gradient sets the scale.
        first = self._follow_own(np.array([_ENDLESS_PENALTY]), np.inf, None)
        factors = self._problem.factors[:-1]
        pulls = np.abs(self._state.gradient[factors > 0]) / factors[factors > 0]
        top = pulls.max(initial=0) / max(settings.mixture, 1e-3)
        exponents = np.arange(settings.nlambda) / max(settings.nlambda - 1, 1)
        penalties = top * settings.lambda_min_ratio**exponents
        return self._follow_own(penalties, smallest, first)

    def finished(self, start: Path) -> tuple["Solver", Path]:
        """The whole of a path that stopped short, and a solver that stands at its end."""
        assert self._unfinished is not None
        solver = copy(self)
        solver._state = self._state.copy()
        return solver, solver._follow_own(self._unfinished, -np.inf, start)

    def _follow_own(self, penalties: Floats, smallest: float, solved: Path | None) -> Path:
        stops_early = solved is not None and self._settings.path_values is None
        problem, state = self._problem, self._state
        path, status = self._follow(problem, state, penalties, smallest, solved, stops_early)
        is_short = status == SOLVED and len(path.penalties) < len(penalties)
        self._unfinished = penalties if is_short else None
        return path

    def continued(self, path: Path, smallest: float) -> Path:
        """The solved path, carried on below its end. Each penalty's answer ignores `smallest`."""
        strict = min(_STRICT_PASSES, self._problem.most_passes // 3)
        problem = self._problem._replace(strict_passes=strict)
        state = self._state.copy()
        state.counts[PASSES] = 0
        penalties = np.append(path.penalties[:-1], path.penalties[-1] * _CONTINUATION)
        return self._follow(problem, state, penalties / self._null.scale, smallest, path, False)[0]

    def _follow(
        self,
        problem: ElasticNet,
        state: State,
        penalties: Floats,
        smallest: float,
        solved: Path | None,
        stops_early: bool,
    ) -> tuple[Path, int]:
        from tidyval.parsnip.engines.glmnet.kernels import follow_path

        shown = penalties * self._null.scale
        start = 0 if solved is None else len(solved.penalties)
        wanted = max(start, min(int(np.count_nonzero(shown > smallest)) + 1, len(shown)))
        classes = len(problem.y)
        check_cells(wanted, classes * self._width, "The path", "Use fewer penalties or classes.")
        coefficients, explained = (
            np.zeros((wanted, classes, len(problem.factors))),
            np.zeros(wanted),
        )
        if solved is not None:
            explained[:start] = solved.explained
        span = np.array([start, wanted])
        end, status = follow_path(
            problem, state, penalties, span, stops_early, coefficients, explained
        )
        if status == OUT_OF_PASSES:
            problem_text = f"glmnet did not converge in {problem.most_passes:,} passes"
            if not end:
                raise FitError(f"{problem_text}. Raise `maxit`, or start from a larger penalty.")
            warn(
                f"{problem_text}, so smaller penalties get the model for {shown[end - 1]:.3g}. "
                "Raise `maxit` to go further."
            )
        in_units = self._in_units(coefficients[:end])
        if solved is not None:
            in_units[:start] = solved.coefficients
        return Path(shown[:end], in_units, explained[:end]), status

    def _in_units(self, solved: Floats) -> Floats:
        columns, null = self._columns, self._null
        slopes = solved[..., :-1] * (null.scale / columns.scales)
        intercepts = solved[..., -1] + null.centre - slopes @ columns.centres
        if self._problem.family == MULTINOMIAL:
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        coefficients = np.zeros((*intercepts.shape, 1 + self._width))
        coefficients[..., 0], coefficients[..., 1 + columns.used] = intercepts, slopes
        return coefficients


class _Null(NamedTuple):
    """The outcome as the solver sees it, and its fit with no predictors."""

    y: Floats
    intercepts: Floats
    offset: Floats
    loss: float
    saturated_loss: float = 0.0
    centre: float = 0.0
    scale: float = 1.0


def _null_model(task: Task, family: int, weights: Floats, intercept: bool) -> _Null:
    y = task.y.values.astype(np.float64)
    offset = np.zeros(len(y)) if task.x.offset is None else task.x.offset
    if family == GAUSSIAN:
        y -= offset
        centre = float(weights @ y) if intercept else 0.0
        with np.errstate(over="ignore"):
            scale = float(np.sqrt(weights @ (y - centre) ** 2))
        _check_spread(task, scale if np.ptp(y[weights > 0]) else 0)
        standard = (y[None] - centre) / scale
        return _Null(standard, np.zeros(1), np.zeros(len(y)), 0.5, 0.0, centre, scale)
    if family == POISSON:
        _check_spread(task, np.ptp(y[weights > 0] / np.exp(offset[weights > 0])))
        start = np.log(weights @ y / (weights @ np.exp(offset))) if intercept else 0.0
        loss = weights @ (np.exp(start + offset) - y * (start + offset))
        saturated = weights @ (y - y * np.log(y + (y == 0)))
        return _Null(y[None], np.array([start]), offset, float(loss), float(saturated))
    classes = len(task.y.levels)
    check_cells(len(y), classes, "The outcome's indicators", "Is the outcome an identifier?")
    indicators = (np.arange(classes)[:, None] == y).astype(np.float64)
    shares = indicators @ weights
    logs = np.log(shares if intercept else np.full(classes, 1 / classes))
    if family == BINOMIAL:
        return _Null(indicators[1:], logs[1:] - logs[0], offset, float(-shares @ logs))
    return _Null(indicators, logs - logs.mean(), offset, float(-shares @ logs))


def _check_spread(task: Task, spread: float) -> None:
    if not 0 < spread < np.inf:
        fault = "is constant, or nearly zero" if spread == 0 else "is too large"
        raise DataError(f"The outcome {task.y.name!r} {fault}, so glmnet cannot fit it.")


def _first_state(problem: ElasticNet, null: _Null, standard: Standardised) -> State:
    columns = len(standard.used)
    coefficients = np.zeros((len(null.y), columns + 1))
    coefficients[:, -1] = null.intercepts
    eta = null.intercepts[:, None] + null.offset
    mean = eta.copy() if problem.family == GAUSSIAN else np.exp(eta)
    if problem.family == BINOMIAL:
        mean /= 1 + mean
    totals = mean.sum(axis=0)
    residuals = null.y - (mean / totals if problem.family == MULTINOMIAL else mean)
    slopes = standard.products(residuals * problem.weights)
    if len(problem.gram):
        gradient, eta = slopes[0].copy(), slopes
    else:
        gradient = np.abs(slopes).max(axis=0)
    strong, entered = np.zeros(columns, np.bool_), np.zeros(columns, np.bool_)
    order, counts = np.zeros(columns, np.int64), np.zeros(3, np.int64)
    return State(coefficients, eta, mean, totals, gradient, strong, entered, order, counts)

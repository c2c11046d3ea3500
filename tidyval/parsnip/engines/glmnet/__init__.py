"""The glmnet engine: the lasso, ridge and what lies between, for four kinds of outcome."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import to_floats
from tidyval.core.intake import as_column
from tidyval.parsnip.engine import Arguments, Encoding, Engine, Takes, Task
from tidyval.parsnip.engines.glmnet.fitted import GlmnetFit, UnfinishedFit, continue_path
from tidyval.parsnip.engines.glmnet.path import Settings, Solver
from tidyval.parsnip.engines.glmnet.problem import BINOMIAL, GAUSSIAN, MULTINOMIAL, POISSON
from tidyval.parsnip.families import Family

_MOST_STEPS = 100_000
_MOST_CELLS_FOR_WHOLE_PATH = 200_000


class _Glmnet(Engine):
    name = "glmnet"
    function = "glmnet::glmnet"
    main_arguments = {"penalty": ("s", None), "mixture": ("alpha", 1)}
    engine_arguments = {
        "path_values": None,
        "nlambda": 100,
        "lambda_min_ratio": None,
        "penalty_factor": None,
        "lower_limits": None,
        "upper_limits": None,
        "standardize": True,
        "intercept": True,
        "thresh": 1e-7,
        "maxit": 100_000,
        "clamp": False,
    }
    submodels = ("penalty",)
    encoding = Encoding(sparse=True)
    takes = Takes.WEIGHTS | Takes.SPARSE
    parity = "glmnet"
    family: int

    def covering(self, submodels: Sequence[Arguments]) -> Arguments:
        return {
            name: min(check_number(values[name], name, 0) for values in submodels)
            for name in submodels[0]
        }

    def fit(self, task: Task, arguments: Arguments) -> GlmnetFit:
        return self._fit(task, arguments, whole=True)

    def fit_for(
        self, task: Task, arguments: Arguments, submodels: Sequence[Arguments]
    ) -> GlmnetFit:
        return self._fit(task, arguments, whole=False)

    def _fit(self, task: Task, arguments: Arguments, *, whole: bool) -> GlmnetFit:
        if arguments["penalty"] is None:
            raise ArgumentError(
                f"The glmnet engine needs a `penalty`, as in {self.model}(penalty=0.01). "
                "To try several, use penalty=tune() or multi_predict()."
            )
        penalty = check_number(arguments["penalty"], "penalty", 0)
        settings = _settings(task, arguments)
        clamps = check_flag(arguments["clamp"], "clamp")
        if self.family == POISSON:
            Family("poisson", "log").check_outcome(task.y.name, task.y.values)
        solver = Solver(task, self.family, settings)
        is_large = task.x.height * len(task.x.names) > _MOST_CELLS_FOR_WHOLE_PATH
        path = reach = solver.solve(0.0 if whole and not is_large else penalty)
        known: dict[str, Any] = {
            "family": self.family,
            "names": task.x.names,
            "levels": task.y.levels,
            "penalty": penalty,
            "mixture": settings.mixture,
            "floor": 0.0 if whole else penalty,
            "nulldev": solver.null_deviance,
            "nobs": len(task.y.values),
        }
        if whole and solver.stopped_short:
            return UnfinishedFit(**known, start=path, begun=solver, clamps=clamps)
        continues = not clamps and solver.ends_unconverged(path)
        if continues and penalty < path.penalties[-1]:
            reach = continue_path(solver, path, penalty)
            continues = reach is not path
        kept = solver if continues and whole else None
        return GlmnetFit(**known, path=path, reach=reach, solver=kept, npasses=solver.passes)


def _numbers(given: object, name: str, low: float, high: float) -> Floats:
    values = to_floats(as_column([given] if isinstance(given, Real) else given, name))
    if not (len(values) and low <= values.min() and values.max() <= high):
        raise ArgumentError(f"`{name}` must hold numbers from {low:g} to {high:g}, none missing.")
    return values


def _for_each_column(
    arguments: Arguments, name: str, columns: int, default: float, low: float, high: float
) -> Floats:
    if arguments[name] is None:
        return np.full(columns, default)
    values = _numbers(arguments[name], name, low, high)
    if len(values) not in (1, columns):
        raise ArgumentError(
            f"`{name}` has {len(values)} values, but the model has {columns} predictors, "
            "counting each dummy column."
        )
    return np.resize(values, columns)


def _settings(task: Task, arguments: Arguments) -> Settings:
    rows, columns = task.x.matrix.shape
    if columns == 1:
        note_correction("glmnet with one predictor")
    given, ratio = arguments["path_values"], arguments["lambda_min_ratio"]
    if ratio is None:
        ratio = 0.01 if rows < columns else 1e-4
    factors = _for_each_column(arguments, "penalty_factor", columns, 1.0, 0, np.inf)
    if not factors.any():
        raise ArgumentError("`penalty_factor` must be above zero for at least one predictor.")
    intercept = check_flag(arguments["intercept"], "intercept")
    if intercept and not task.intercept:
        note_correction("glmnet follows the formula's intercept")
    return Settings(
        mixture=check_number(arguments["mixture"], "mixture", 0, 1),
        path_values=None if given is None else -np.sort(-_numbers(given, "path_values", 0, 1e300)),
        nlambda=check_whole(arguments["nlambda"], "nlambda", 1, _MOST_STEPS),
        lambda_min_ratio=max(check_number(ratio, "lambda_min_ratio", 0, 1 - 1e-9), 1e-6),
        penalty_factor=factors,
        lower_limits=_for_each_column(arguments, "lower_limits", columns, -np.inf, -np.inf, 0),
        upper_limits=_for_each_column(arguments, "upper_limits", columns, np.inf, 0, np.inf),
        standardize=check_flag(arguments["standardize"], "standardize"),
        intercept=intercept and task.intercept,
        thresh=check_number(arguments["thresh"], "thresh", 0, exclusive=True),
        maxit=check_whole(arguments["maxit"], "maxit", 1, 2**31 - 1),
    )


class GaussianGlmnet(_Glmnet):
    model = "linear_reg"
    modes = ("regression",)
    takes = _Glmnet.takes | Takes.OFFSET
    family = GAUSSIAN


class PoissonGlmnet(_Glmnet):
    model = "poisson_reg"
    modes = ("regression",)
    takes = _Glmnet.takes | Takes.OFFSET
    family = POISSON


class LogisticGlmnet(_Glmnet):
    model = "logistic_reg"
    modes = ("classification",)
    most_classes = 2
    family = BINOMIAL


class MultinomialGlmnet(_Glmnet):
    model = "multinom_reg"
    modes = ("classification",)
    family = MULTINOMIAL

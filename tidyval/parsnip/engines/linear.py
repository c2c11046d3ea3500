"""The lm and glm engines."""

from collections.abc import Mapping

import numpy as np

from tidyval.core.arguments import check_choice, check_number, check_whole
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, FitError, listing, warn
from tidyval.outcomes.classes import ClassOutcome
from tidyval.parsnip.engine import Arguments, Encoding, Engine, Mode, Takes, Task
from tidyval.parsnip.engines.irls import Control, Scored, combine, reweighted
from tidyval.parsnip.engines.linear_fit import LinearFit, model_terms
from tidyval.parsnip.families import Family, as_family


class _Unpenalised(Engine):
    modes: tuple[Mode, ...] = ("regression",)
    encoding = Encoding(like_lm=True, sparse=True)
    takes = Takes.WEIGHTS | Takes.OFFSET | Takes.NO_PREDICTORS
    missing = "omitted"


def _prior(task: Task) -> Floats:
    return np.ones(len(task.y.values)) if task.weights is None else task.weights


def _flag_aliased(fit: LinearFit) -> LinearFit:
    if fit.rank < len(fit.terms):
        warn(
            f"The coefficients of {listing(fit.aliased)} cannot be estimated: each is constant, or "
            "a combination of earlier columns. Remove them, as step_zv() and step_lincomb() do."
        )
    return fit


class Lm(_Unpenalised):
    model = "linear_reg"
    name = "lm"
    function = "stats::lm"

    def fit(self, task: Task, arguments: Arguments) -> LinearFit:
        from tidyval.numerics.sparse_least_squares import solver_for

        y, prior = task.y.values, _prior(task)
        offset = 0.0 if task.x.offset is None else task.x.offset
        solver = solver_for(task.x.matrix, task.intercept, 1e-7)
        solution = solver.solve(y - offset, task.weights)
        fitted = combine(task.x.matrix, solution.coefficients, task.intercept) + offset
        with np.errstate(over="ignore"):
            scored = Scored(solution, fitted, prior, float(prior @ (y - fitted) ** 2))
        if np.isinf(scored.deviance):
            raise FitError(f"The outcome {task.y.name!r} is too large to square. Rescale it.")
        family = Family("gaussian", "identity")
        return _flag_aliased(
            LinearFit(
                "lm", family, task.x, y, prior, task.intercept, model_terms(task), scored, Control()
            )
        )


def _control(given: object) -> Control:
    if not isinstance(given, Mapping | None):
        raise ArgumentError("`control` must be a dict such as {'maxit': 50, 'epsilon': 1e-8}.")
    control = Control(
        **{check_choice(name, "control", Control._fields): v for name, v in (given or {}).items()}
    )
    return Control(
        check_number(control.epsilon, "epsilon", 0, exclusive=True),
        check_whole(control.maxit, "maxit"),
    )


class _Glm(_Unpenalised):
    name = "glm"
    function = "stats::glm"

    def fit(self, task: Task, arguments: Arguments) -> LinearFit:
        family, control = as_family(arguments["family"]), _control(arguments["control"])
        classifies = isinstance(task.y, ClassOutcome)
        if classifies and family.base != "binomial":
            raise ArgumentError(f"A factor outcome needs the binomial family, not {family}.")
        y, prior = task.y.values.astype(np.float64), _prior(task)
        family.check_outcome(task.y.name, y)
        offset = 0.0 if task.x.offset is None else task.x.offset
        scored = reweighted(task.x.matrix, task.intercept, y, prior, offset, family, control)
        if scored.separated:
            warn(
                f"The predictors separate some values of {task.y.name!r} perfectly, so some "
                "coefficients have no finite estimate and their standard errors mean nothing. "
                "Use a penalty with the glmnet engine, or pool rare levels."
            )
        elif not scored.converged:
            warn(
                f"glm did not converge in {control.maxit} iterations. "
                "Allow more with control={'maxit': 100}."
            )
        terms = model_terms(task)
        return _flag_aliased(
            LinearFit(
                "glm", family, task.x, y, prior, task.intercept, terms, scored, control, classifies
            )
        )


class GaussianGlm(_Glm):
    model = "linear_reg"
    engine_arguments = {"family": "gaussian", "control": None}


class LogisticGlm(_Glm):
    model = "logistic_reg"
    modes = ("classification",)
    most_classes = 2
    engine_arguments = {"family": "binomial", "control": None}


class PoissonGlm(_Glm):
    model = "poisson_reg"
    engine_arguments = {"family": "poisson", "control": None}

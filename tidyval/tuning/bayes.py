"""Bayesian search: a Gaussian process of the results so far picks each next candidate."""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, FitError
from tidyval.core.frozen import frozen
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import Stream, seed_or_drawn
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control, EventLevel, Extract, ParallelOver, as_control
from tidyval.tuning.iterative import History, IterativeControl, iterate
from tidyval.tuning.results import Times, TuneResults
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.yardstick.sets import MetricSet

Schedule: TypeAlias = float | Callable[[int], float]
"""A number, or a function of the iteration such as one made from `expo_decay`."""

_TRIAL_POINTS = 2000
_LENGTH_SCALES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
_NOISE = 1e-6


@frozen
class Acquisition(Recorded):
    """How much a candidate is worth trying, given what the Gaussian process expects of it."""

    kind: Literal["exp_improve", "prob_improve", "conf_bound"]
    exploration: Schedule

    def worth(self, mean: Floats, sd: Floats, best: float, iteration: int) -> Floats:
        """`mean` and `best` are losses, so lower is better."""
        from scipy.special import ndtr

        given = self.exploration(iteration) if callable(self.exploration) else self.exploration
        exploration = check_number(given, "kappa" if self.kind == "conf_bound" else "trade_off", 0)
        if self.kind == "conf_bound":
            return exploration * sd - mean
        gain = best - mean - exploration
        z = gain / np.maximum(sd, np.finfo(float).eps)
        if self.kind == "prob_improve":
            return np.asarray(ndtr(z))
        return np.asarray(gain * ndtr(z) + sd * np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi))

    def __repr__(self) -> str:
        return f"Acquisition function: {self.kind}({self.exploration!r})"


@verb("tune")
def exp_improve(trade_off: Schedule = 0) -> Acquisition:
    """Try the candidate with the largest expected gain; a larger `trade_off` explores more.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_bayes(folds, initial=3, iter=1, objective=tv.exp_improve(0.1))
    >>> results.collect_metrics()[".iter"].max()
    1
    """
    return Acquisition("exp_improve", trade_off)


@verb("tune")
def prob_improve(trade_off: Schedule = 0) -> Acquisition:
    """Try the candidate most likely to gain more than `trade_off`."""
    return Acquisition("prob_improve", trade_off)


@verb("tune")
def conf_bound(kappa: Schedule = 0.1) -> Acquisition:
    """Try the candidate that is best when given the benefit of `kappa` standard deviations.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_bayes(folds, initial=3, iter=1, objective=tv.conf_bound(kappa=2))
    >>> results.collect_metrics()[".iter"].max()
    1
    """
    return Acquisition("conf_bound", kappa)


def expo_decay(iter: int, start_val: float, limit_val: float, slope: float = 1 / 5) -> float:
    """A value that moves from `start_val` towards `limit_val` as the iterations go by.

    `iter` is the iteration, and a larger `slope` moves the value sooner.

    >>> [round(tv.expo_decay(i, start_val=1, limit_val=0), 2) for i in (1, 5, 20)]
    [1.0, 0.45, 0.02]
    """
    start, limit = check_number(start_val, "start_val"), check_number(limit_val, "limit_val")
    exponent = check_number(slope, "slope", 0) * (check_number(iter, "iter", 0) - 1)
    return limit + (start - limit) * math.exp(-exponent)


@frozen
class BayesControl(IterativeControl):
    uncertain: float = math.inf
    seed: int = 1


@verb("tune")
def control_bayes(
    verbose: bool = False,
    verbose_iter: bool = False,
    no_improve: float = 10,
    uncertain: float = math.inf,
    seed: int | None = None,
    extract: Extract = None,
    save_pred: bool = False,
    time_limit: float | None = None,
    *,
    save_workflow: bool = True,
    event_level: EventLevel = None,
    parallel_over: ParallelOver = None,
    allow_par: bool = True,
) -> BayesControl:
    """Set the options of `tune_bayes`, besides those of `control_grid`.

    The search ends after `no_improve` iterations without a new best, or after `time_limit` minutes.
    After each `uncertain` such iterations it tries the least known place instead. `seed`, drawn
    from the stream by default, fixes its draws. `verbose_iter` prints each iteration.

    See `control_grid` for `verbose`, `allow_par`, `extract`, `save_pred`, `save_workflow`,
    `event_level` and `parallel_over`.

    >>> control = tv.control_bayes(no_improve=5, save_pred=True)
    >>> control.save_pred
    True
    """
    return BayesControl(
        *(verbose, allow_par, extract, save_pred, save_workflow, event_level, parallel_over),
        *(verbose_iter, no_improve, time_limit),
        check_number(uncertain, "uncertain", 1),
        seed_or_drawn(seed),
    )


def _features(history: History, points: Floats) -> list[Floats]:
    """A block of columns for each parameter: indicators for one whose values have no order."""
    blocks = []
    for id, shares in zip(history.parameters, points.T, strict=True):
        parameter = history.parameters[id]
        if parameter.range is None:
            count = len(parameter.values or ())
            blocks.append(np.eye(count)[(shares * count).astype(np.int64)] / math.sqrt(2))
        else:
            blocks.append(shares[:, None])
    return blocks


def _matern(squared_distances: Floats, scales: Floats) -> Floats:
    distance = np.sqrt(5 * squared_distances @ scales**-2.0)
    return np.asarray((1 + distance + distance**2 / 3) * np.exp(-distance))


def _posterior(history: History, trials: Floats) -> tuple[Floats, Floats]:
    """The mean and the standard deviation of the loss at the trial points.

    Each length scale is chosen in turn from a short list, by the profile likelihood.
    """
    from scipy.spatial.distance import cdist

    known = np.isfinite(history.losses)
    if not known.any():
        raise FitError("No candidate has a finite score to search from. See collect_notes().")
    seen, centre = _features(history, history.points[known]), history.losses[known].mean()
    y = history.losses[known] - centre

    def distances(blocks: list[Floats]) -> Floats:
        return np.dstack([cdist(a, b, "sqeuclidean") for a, b in zip(blocks, seen, strict=True)])

    among, scales = distances(seen), np.full(len(seen), 0.4)

    def covariance(scales: Floats) -> Floats:
        return _matern(among, scales) + _NOISE * np.eye(len(y))

    def deviance(at: int, scale: float) -> float:
        matrix = covariance(np.where(np.arange(len(scales)) == at, scale, scales))
        spread = y @ np.linalg.solve(matrix, y) + np.finfo(float).tiny
        return float(len(y) * np.log(spread) + np.linalg.slogdet(matrix)[1])

    for at in [*range(len(scales))] * 2:
        scales[at] = min(_LENGTH_SCALES, key=partial(deviance, at))
    cross = _matern(distances(_features(history, trials)), scales)
    weights = np.linalg.solve(covariance(scales), np.column_stack([y, cross.T]))
    unexplained = np.maximum(1 - (cross.T * weights[:, 1:]).sum(axis=0), 0)
    variance = max(y @ weights[:, 0] / len(y), np.finfo(float).eps)
    return centre + cross @ weights[:, 0], np.sqrt(variance * unexplained)


def _propose(
    objective: Acquisition, uncertain: float, stream: Stream, history: History
) -> Floats | None:
    shares = stream.uniforms(_TRIAL_POINTS * len(history.parameters))
    trials = history.untried(shares.reshape(_TRIAL_POINTS, -1))
    if not len(trials):
        return None
    mean, sd = _posterior(history, trials)
    explores = history.since_best > 0 and history.since_best % uncertain == 0
    best = float(np.nanmin(history.losses))
    worth = sd if explores else objective.worth(mean, sd, best, history.iteration)
    return np.asarray(trials[worth.argmax()])


@verb("tune", formulas="preprocessor")
def tune_bayes(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    iter: int = 10,
    param_info: ParameterSet | None = None,
    metrics: MetricSet | None = None,
    objective: Acquisition | None = None,
    initial: int | TuneResults = 5,
    eval_time: Times = None,
    control: Control | None = None,
) -> TuneResults:
    """Search for `iter` iterations, each trying the candidate that promises most.

    `initial` is the size of a first, space-filling grid, or the results of an earlier search. The
    first metric is optimised, by `exp_improve()` unless `objective` says otherwise. The Gaussian
    process is not R's, so the two agree on how good a result they find, and not on each candidate.

    `preprocessor`, `resamples`, `param_info` and `metrics` are as in `tune_grid`, and `control`
    comes from `control_bayes`.

    A survival model is scored at each `eval_time`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> flow.tune_bayes(folds, initial=3, iter=2).collect_metrics()[".iter"].max()
    2
    """
    if not isinstance(objective, Acquisition | None):
        raise ArgumentError("`objective` must be exp_improve(), prob_improve() or conf_bound().")
    options = control if isinstance(control, BayesControl) else as_control(control, control_bayes())
    workflow, rows = workflow_and_rows(object, preprocessor, resamples)
    search = new_search(workflow, rows, metrics, options, param_info, eval_time)
    propose = partial(
        _propose, objective or exp_improve(), options.uncertain, Stream.seeded(options.seed)
    )
    return iterate(search, initial, iter, options, propose, ("", "iter"))

"""Simulated annealing: a random walk over the parameters that grows pickier with time."""

import math
from collections.abc import Sequence

import numpy as np

from tidyval.core.arguments import check_number
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.dials.parameter import Parameter
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import current_stream
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control, EventLevel, Extract, ParallelOver, as_control
from tidyval.tuning.iterative import History, IterativeControl, iterate
from tidyval.tuning.results import Times, TuneResults
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.yardstick.sets import MetricSet

_TRIAL_POINTS = 200


@frozen
class AnnealControl(IterativeControl):
    restart: float = 8
    radius: tuple[float, float] = (0.05, 0.15)
    flip: float = 0.75
    cooling_coef: float = 0.02


@verb("finetune")
def control_sim_anneal(
    verbose: bool = False,
    verbose_iter: bool = True,
    no_improve: float = math.inf,
    restart: float = 8,
    radius: Sequence[float] = (0.05, 0.15),
    flip: float = 0.75,
    cooling_coef: float = 0.02,
    extract: Extract = None,
    save_pred: bool = False,
    time_limit: float | None = None,
    *,
    save_workflow: bool = True,
    event_level: EventLevel = None,
    parallel_over: ParallelOver = None,
    allow_par: bool = True,
) -> AnnealControl:
    """Set the options of `tune_sim_anneal`, besides those of `control_grid` and `control_bayes`.

    A step moves the continuous parameters a share of their ranges within `radius`, and changes each
    other parameter with probability `flip`. A larger `cooling_coef` accepts fewer steps for the
    worse. After `restart` steps without a new best, the walk returns to the best.

    See `control_grid` for `verbose`, `allow_par`, `extract`, `save_pred`, `save_workflow`,
    `event_level` and `parallel_over`. See `control_bayes` for `verbose_iter`, `no_improve` and
    `time_limit`.

    >>> tv.control_sim_anneal(no_improve=5, save_pred=True).save_pred
    True
    """
    if not isinstance(radius, Sequence) or len(radius) != 2:
        raise ArgumentError(f"`radius` must be two shares, such as (0.05, 0.15), not {radius!r}.")
    near, far = sorted(check_number(end, "radius", 0, 1, exclusive=True) for end in radius)
    return AnnealControl(
        *(verbose, allow_par, extract, save_pred, save_workflow, event_level, parallel_over),
        *(verbose_iter, no_improve, time_limit),
        check_number(restart, "restart", 2),
        (near, far),
        check_number(flip, "flip", 0, 1),
        check_number(cooling_coef, "cooling_coef", 0, exclusive=True),
    )


def _discrete_reach(parameter: Parameter) -> float | None:
    """The share of its range that a parameter with separate values may move; None if continuous."""
    if parameter.values is not None:
        return 1
    if parameter.type == "double":
        return None
    low, high = parameter.ends
    return ((high - low) // 10 + 1.5) / max(high - low, 1)


class _Walk:
    def __init__(self, control: AnnealControl) -> None:
        self.control = control
        self.current: int | None = None

    def __call__(self, history: History) -> Floats | None:
        self.current = self._position(history)
        trials = history.untried(self._neighbours(history, history.points[self.current]))
        if not len(trials):
            anywhere = current_stream().uniforms(_TRIAL_POINTS * len(history.parameters))
            trials = history.untried(anywhere.reshape(_TRIAL_POINTS, -1))
        if not len(trials):
            return None
        # Of a few neighbours, the one farthest from all that has been tried teaches most.
        trials = trials[:10]
        room = np.linalg.norm(trials[:, None] - history.points, axis=2).min(axis=1)
        return np.asarray(trials[room.argmax()])

    def _position(self, history: History) -> int:
        losses, latest = history.losses, len(history.losses) - 1
        if self.current is None or history.since_best % self.control.restart == 0:
            return int(np.nanargmin(losses))
        with np.errstate(invalid="ignore", divide="ignore"):
            percent_worse = 100 * (
                losses[latest] / abs(losses[self.current]) - np.sign(losses[self.current])
            )
        chance = np.exp(-max(percent_worse, 0) * self.control.cooling_coef * history.iteration)
        return latest if current_stream().uniforms(1)[0] < chance else self.current

    def _neighbours(self, history: History, centre: Floats) -> Floats:
        from scipy.special import ndtri

        reaches = [_discrete_reach(history.parameters[id]) for id in history.parameters]
        continuous = np.array([reach is None for reach in reaches])
        draws = current_stream().uniforms(3 * _TRIAL_POINTS * len(reaches))
        shares, flips, lengths = draws.reshape(3, _TRIAL_POINTS, -1)
        steps = (2 * shares - 1) * [reach or 0 for reach in reaches] * (flips < self.control.flip)
        if continuous.any():
            near, far = self.control.radius
            directions = ndtri(shares[:, continuous])
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            steps[:, continuous] = directions * (near + (far - near) * lengths[:, :1])
        return np.asarray(np.clip(centre + steps, 0, 1))


@verb("finetune", formulas="preprocessor")
def tune_sim_anneal(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    iter: int = 10,
    param_info: ParameterSet | None = None,
    metrics: MetricSet | None = None,
    initial: int | TuneResults = 1,
    eval_time: Times = None,
    control: Control | None = None,
) -> TuneResults:
    """Walk for `iter` steps from the best of `initial`, optimising the first metric.

    `initial` is the size of a first grid, or the results of an earlier search. The walk's draws are
    not R's, so the two agree on how good a result they find, and not on each candidate.

    `preprocessor`, `resamples`, `param_info` and `metrics` are as in `tune_grid`, and `control`
    comes from `control_sim_anneal`.

    A survival model is scored at each `eval_time`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> quiet = tv.control_sim_anneal(verbose_iter=False)
    >>> flow.tune_sim_anneal(folds, iter=2, control=quiet).collect_metrics()[".iter"].max()
    2
    """
    options = as_control(control, control_sim_anneal())
    workflow, rows = workflow_and_rows(object, preprocessor, resamples)
    search = new_search(workflow, rows, metrics, options, param_info, eval_time)
    return iterate(search, initial, iter, options, _Walk(options), ("initial_", "Iter"))

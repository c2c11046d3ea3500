"""Racing: dropping candidates as soon as the resamples show that they will not win."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import current_stream
from tidyval.rsample.rset import Rset
from tidyval.tuning.control import Control, EventLevel, Extract, ParallelOver, as_control
from tidyval.tuning.evaluate import evaluate, gather, so_far
from tidyval.tuning.grid import candidates_of
from tidyval.tuning.results import Times, TuneResults, as_subclass
from tidyval.tuning.search import new_search, workflow_and_rows
from tidyval.tuning.summaries import loss
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import RaceResultsVerbs
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.yardstick.sets import MetricSet


@frozen
class RaceControl(Control):
    verbose_elim: bool = False
    burn_in: int = 3
    num_ties: int = 10
    alpha: float = 0.05
    randomize: bool = True


@frozen
class RaceResults(RaceResultsVerbs, TuneResults):
    """The results of a race, whose `resamples` are in the order in which it used them."""

    @property
    def listed(self) -> Bools:
        runs = self.table.scored.sum(axis=0)
        return np.asarray(runs == runs.max())


@verb("finetune")
def control_race(
    verbose: bool = False,
    verbose_elim: bool = False,
    allow_par: bool = True,
    extract: Extract = None,
    save_pred: bool = False,
    burn_in: int = 3,
    num_ties: int = 10,
    alpha: float = 0.05,
    randomize: bool = True,
    *,
    save_workflow: bool = True,
    event_level: EventLevel = None,
    parallel_over: ParallelOver = "everything",
) -> RaceControl:
    """Set the options of `tune_race_anova`, besides those of `control_grid`.

    All candidates run on `burn_in` resamples, taken in random order if `randomize`. `alpha` is the
    level of the test that drops one. After `num_ties` rounds with two left, the better one goes on
    alone. `verbose_elim` prints how many remain.

    See `control_grid` for `verbose`, `allow_par`, `extract`, `save_pred`, `save_workflow`,
    `event_level` and `parallel_over`.

    >>> tv.control_race(burn_in=2, save_pred=True).save_pred
    True
    """
    return RaceControl(
        *(verbose, allow_par, extract, save_pred, save_workflow, event_level, parallel_over),
        check_flag(verbose_elim, "verbose_elim"),
        check_whole(burn_in, "burn_in", 2),
        check_whole(num_ties, "num_ties", 0),
        check_number(alpha, "alpha", 0, 1, exclusive=True),
        check_flag(randomize, "randomize"),
    )


def _shuffled(resamples: Rset) -> Rset:
    keys = [current_stream().uniforms(len(resamples))]
    if resamples.settings.get("repeats", 1) > 1:
        keys.append(np.unique(resamples.id, return_inverse=True)[1].astype(np.float64))
    return replace(resamples, members=tuple(resamples.members[at] for at in np.lexsort(keys)))


def _contenders(losses: Floats, alpha: float) -> Ints:
    """The columns not yet shown to be worse than the best, best first.

    The test is Wald's, in a model with a random effect for each resample. Since the table is
    complete, the REML variance has a closed form: the two-way residual mean square, pooled with
    that of the resamples when theirs is the smaller.
    """
    resamples, candidates = losses.shape
    means = losses.mean(axis=0)
    order = np.argsort(means, kind="stable")
    if candidates < 2 or resamples < 2:
        return order
    within = losses - means
    residual = ((within - within.mean(axis=1, keepdims=True)) ** 2).sum()
    variance = min(residual / (candidates - 1), (within**2).sum() / candidates) / (resamples - 1)
    margin = NormalDist().inv_cdf(1 - alpha / 2) * np.sqrt(2 * variance / resamples)
    return np.append(order[:1], order[1:][means[order[1:]] - means[order[0]] < margin])


def _survivors(results: TuneResults, running: Ints, alpha: float) -> Ints:
    metric, table = results.search.main_metric, results.table
    losses = loss(metric, table.estimates[:, running, table.metrics.index(metric.name)])
    known = ~np.isnan(losses)
    complete = known.sum(axis=0) == known.sum(axis=0).max()
    losses = losses[known[:, complete].all(axis=1)][:, complete]
    return running[complete][_contenders(losses, alpha)] if len(losses) else running


@verb("finetune", formulas="preprocessor")
def tune_race_anova(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | Rset | None = None,
    resamples: Rset | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: int | Data = 10,
    metrics: MetricSet | None = None,
    eval_time: Times = None,
    control: Control | None = None,
) -> RaceResults:
    """Search a grid like `tune_grid`, dropping the candidates that fall behind on the first metric.

    `collect_metrics` and `show_best` list those that finished; `plot_race` shows them all.

    `preprocessor`, `resamples`, `param_info`, `grid` and `metrics` are as in `tune_grid`, and
    `control` comes from `control_race`.

    A survival model is scored at each `eval_time`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=5)
    >>> race = flow.tune_race_anova(folds, grid=tv.crossing(penalty=[0.5, 3.0]))
    >>> race.select_best(metric="rmse")["penalty"].item()
    0.5
    """
    options = as_control(control, control_race())
    workflow, rows = workflow_and_rows(object, preprocessor, resamples)
    search = new_search(workflow, rows, metrics, options, param_info, eval_time)
    total = len(search.resamples)
    if search.pooled or total <= options.burn_in:
        raise ArgumentError(
            f"A race needs more than `burn_in` ({options.burn_in}) resamples, each with several "
            "assessment rows. Use more of them, or tune_grid()."
        )
    if options.randomize:
        search = replace(search, resamples=_shuffled(search.resamples))
    candidates, order = candidates_of(search, grid)
    evaluation = evaluate(search, candidates, order, range(options.burn_in))
    running, ties, done = np.arange(candidates.height), 0, options.burn_in
    while done < total and not evaluation.interrupted:
        running = _survivors(so_far(search, candidates, evaluation), running, options.alpha)
        if len(running) == 2 and ties >= max(options.num_ties, 1):
            running = running[:1]
        ties += len(running) == 2
        if options.verbose_elim:
            print(
                f"After {done} resamples, {len(running)} of {candidates.height} candidates remain."
            )
        stage = range(done, done + 1 if len(running) > 1 else total)
        evaluation = evaluate(search, candidates, running.tolist(), stage, earlier=evaluation)
        done = stage.stop
    return as_subclass(gather(search, candidates, evaluation), RaceResults)

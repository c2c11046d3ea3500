"""Choosing among a search's candidates."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tidyval.core.arguments import check_number, check_whole
from tidyval.core.arrays import Bools, Floats, Ints
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, alternatives, listing, warn
from tidyval.core.frames import pick
from tidyval.core.frozen import frozen
from tidyval.dials.defaults import default_parameter
from tidyval.tuning.collect import summary_rows
from tidyval.tuning.results import TuneResults
from tidyval.tuning.summaries import Standing, choose_metric, loss, standing
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded
from tidyval.yardstick.metric import Metric


@frozen
class Descending(Recorded):
    name: str

    def __repr__(self) -> str:
        return f"desc({self.name!r})"


@verb("dplyr")
def desc(x: str) -> Descending:
    """Order by a parameter from high to low."""
    return Descending(x)


def _ranked(results: TuneResults, metric: Metric) -> tuple[Ints, Standing]:
    """The scored candidates, best first, with those that cannot be chosen last."""
    table, found = results.table, standing(results, metric)
    losses = loss(metric, found.summary.mean)
    order = np.lexsort((losses, ~found.eligible))
    overall, listed = results.averages.mean[:, table.position(metric)], results.listed
    in_r = np.argsort(loss(metric, overall), kind="stable")
    order, in_r = order[listed[order]], in_r[listed[in_r]]
    if (order != in_r).any():
        note_correction("incomplete candidates ranked last")
    return order[~np.isnan(losses[order])], found


def best_candidate(results: TuneResults, metric: Metric) -> int:
    """The row of `results.candidates` that `select_best` picks."""
    return int(_ranked(results, metric)[0][0])


def _chosen(results: TuneResults, candidate: int) -> pl.DataFrame:
    return pick(results.candidates.slice(int(candidate), 1), [*results.parameter_ids, ".config"])


@verb("tune")
def show_best(
    x: TuneResults, *, metric: str | None = None, eval_time: float | None = None, n: int = 5
) -> pl.DataFrame:
    """The `n` best candidates by a metric, with their means and standard errors.

    Candidates that were scored on fewer resamples or rows than their rivals come last.

    `metric` is the name of one that was computed, by default the first. A survival metric is taken
    at `eval_time`: by default, the first that the search was given.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_grid(folds, grid=tv.crossing(penalty=[0.01, 0.5, 1.0]))
    >>> results.show_best(metric="rmse", n=2).select("penalty", pl.col("mean").round(2)).rows()
    [(1.0, 2.75), (0.5, 2.78)]
    """
    chosen = choose_metric(x, metric, eval_time)
    best = _ranked(x, chosen)[0][: check_whole(n, "n")]
    return summary_rows(x, best, np.full(len(best), x.table.position(chosen)))


@verb("tune")
def select_best(
    x: TuneResults, *, metric: str | None = None, eval_time: float | None = None
) -> pl.DataFrame:
    """The parameters of the candidate with the best mean, ready for `finalize_workflow`.

    A candidate that was scored on fewer resamples or rows than its rivals is never chosen.

    `metric` is the name of one that was computed, by default the first.

    For a survival model, `eval_time` is the time to judge at.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_grid(folds, grid=tv.crossing(penalty=[0.01, 0.5, 1.0]))
    >>> results.select_best(metric="rmse")["penalty"].item()
    1.0
    """
    return _chosen(x, best_candidate(x, choose_metric(x, metric, eval_time)))


@verb("tune", columns="simplest_first")
def select_by_one_std_err(
    x: TuneResults,
    *simplest_first: str | Descending,
    metric: str | None = None,
    eval_time: float | None = None,
) -> pl.DataFrame:
    """The simplest candidate whose mean is within one standard error of the best.

    Name the parameters so that simpler models sort first, as in `desc("penalty")`. With none named,
    each parameter's known simpler direction is used.

    Those names are `simplest_first`. `metric` is the name of one that was computed, by default the
    first.

    For a survival model, `eval_time` is the time to judge at.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_grid(folds, grid=tv.crossing(penalty=[0.01, 0.5, 1.0]))
    >>> results.select_by_one_std_err(tv.desc("penalty"), metric="rmse")["penalty"].item()
    1.0
    """
    chosen = choose_metric(x, metric, eval_time)
    ranked, (summary, eligible) = _ranked(x, chosen)
    losses, margin = loss(chosen, summary.mean), summary.std_err[ranked[0]]
    if np.isnan(margin):
        note_correction("no standard error")
        warn("One estimate has no standard error, so only ties with the best are considered.")
    near = losses <= losses[ranked[0]] + np.nan_to_num(margin)
    if (near & ~eligible & x.listed).any():
        note_correction("incomplete candidates ranked last")
    return _simplest(x, near & eligible, simplest_first)


@verb("tune", columns="simplest_first")
def select_by_pct_loss(
    x: TuneResults,
    *simplest_first: str | Descending,
    metric: str | None = None,
    eval_time: float | None = None,
    limit: float = 2,
) -> pl.DataFrame:
    """The simplest candidate whose mean is less than `limit` percent worse than the best.

    The parameters are named as for `select_by_one_std_err`.

    >>> flow = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.tune_grid(folds, grid=tv.crossing(penalty=[0.01, 0.5, 1.0]))
    >>> results.select_by_pct_loss(tv.desc("penalty"), metric="rmse", limit=5)["penalty"].item()
    1.0
    """
    chosen, limit = choose_metric(x, metric, eval_time), check_number(limit, "limit", 0)
    ranked, (summary, eligible) = _ranked(x, chosen)
    losses: Floats = loss(chosen, summary.mean)
    best = losses[ranked[0]]
    with np.errstate(invalid="ignore", divide="ignore"):
        percent = (losses - best) / abs(best) * 100
        in_r = np.abs((np.abs(losses) - abs(best)) / best) * 100 < limit
    near = eligible & ((percent < limit) | (losses == best))
    if (near != in_r).any():
        note_correction("loss measured with its sign")
    return _simplest(x, near, simplest_first)


def _simplest(
    results: TuneResults, allowed: Bools, ordering: Sequence[str | Descending]
) -> pl.DataFrame:
    numbers = np.flatnonzero(allowed)
    descending = directions(results, ordering)
    if descending:
        keys = pick(results.candidates[numbers], descending).with_row_index("\0position")
        by = [pl.nth(1 + position) for position in range(len(descending))]
        ordered = keys.sort(by, descending=list(descending.values()), maintain_order=True)
        numbers = numbers[ordered.to_series().to_numpy()]
    return _chosen(results, numbers[0])


def directions(results: TuneResults, ordering: Sequence[str | Descending]) -> dict[str, bool]:
    """For each parameter to sort by, whether high values come first."""
    workflow = results.search.workflow
    known = {}
    for tunable in workflow.tunables():
        parameter = default_parameter(tunable, workflow.model.engine)
        if parameter is not None and parameter.simpler is not None:
            known[tunable.id] = parameter.simpler == "high"
    if not ordering:
        if results.parameter_ids and not known:
            raise ArgumentError(
                f"It is not known which values of {listing(results.parameter_ids)} are simpler. "
                "Name a parameter if low values are, or wrap it in desc() if high values are."
            )
        return known
    given = {}
    for term in ordering:
        name, high_first = (term.name, True) if isinstance(term, Descending) else (term, False)
        if not isinstance(name, str) or name not in results.parameter_ids:
            raise ArgumentError(
                f"Cannot order by {name!r}, which was not tuned. "
                + alternatives(str(name), results.parameter_ids)
            )
        if known.get(name, high_first) != high_first:
            simpler = f"desc({name!r})" if known[name] else repr(name)
            warn(f"Ordering by {term!r} puts the most complex model first. {simpler} is simplest.")
        given[name] = high_first
    return given

"""Nested resampling: an estimate of the whole procedure, the choice of parameters included."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter, process_time
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from tidyval.core.arguments import check_choice
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.dials.parameter_set import ParameterSet
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import Stream, current_stream, use_stream
from tidyval.rsample.manual import same_frame
from tidyval.rsample.nested import NestedRset
from tidyval.rsample.rset import Rset
from tidyval.tuning.collect import labelled
from tidyval.tuning.control import Control
from tidyval.tuning.encoded import SharedRows, Source
from tidyval.tuning.evaluate import evaluate, gather, run_all
from tidyval.tuning.execute import Report
from tidyval.tuning.finalizing import Chosen, matching_candidates
from tidyval.tuning.grid import candidates_of, untuned_candidate
from tidyval.tuning.results import Search, TuneResults, as_subclass
from tidyval.tuning.search import new_search, with_outcome_levels, workflow_and_rows
from tidyval.tuning.selection import (
    best_candidate,
    select_best,
    select_by_one_std_err,
    select_by_pct_loss,
)
from tidyval.tuning.summaries import loss
from tidyval.verbs.decorator import verb
from tidyval.workflows.bundle import Preprocessor, Workflow
from tidyval.yardstick.sets import MetricSet

Select: TypeAlias = Literal["best", "one_std_err", "pct_loss"] | Callable[[TuneResults], Chosen]

# Inner resamples of fewer seconds each would only contend for the interpreter.
_MOSTLY_PYTHON = 0.005
_RULES: dict[str, Callable[..., pl.DataFrame]] = {
    "best": select_best,
    "one_std_err": select_by_one_std_err,
    "pct_loss": select_by_pct_loss,
}


@frozen
class NestedResults(TuneResults):
    """Scores on the outer resamples, which took no part in choosing the parameters.

    `choices` has each outer resample's chosen parameters with their inner mean. `unnested` is the
    ordinary search on all the rows, and `chosen` its choice: the parameters for a final model.
    """

    choices: pl.DataFrame
    unnested: TuneResults
    chosen: pl.DataFrame

    @property
    def optimism(self) -> pl.DataFrame:
        """For each metric, how much better the un-nested figure looks than the nested one."""
        candidate = int(matching_candidates(self.unnested, self.chosen).argmax())
        nested, unnested = _means(self, 0), _means(self.unnested, candidate)
        rows = []
        for metric in self.search.metrics.metrics:
            pair = np.array([nested[metric.name], unnested[metric.name]])
            honest, hopeful = loss(metric, pair).tolist()
            rows.append((metric.name, *pair, honest - hopeful))
        return pl.DataFrame(rows, [".metric", "nested", "unnested", "optimism"], orient="row")

    def __repr__(self) -> str:
        return f"# Nested resampling results\n{self.optimism}\nChoices:\n{self.choices}"


def _means(results: TuneResults, candidate: int) -> dict[str, float]:
    means = results.averages.mean[candidate]
    return dict(zip(results.table.metrics, means.tolist(), strict=True))


class _Procedure(NamedTuple):
    """`untuned` is the one candidate of a final fit. `shared` has the outer resamples' data."""

    outer: Search
    inner_resamples: Sequence[Rset]
    candidates: pl.DataFrame
    select: Select
    untuned: pl.DataFrame
    shared: SharedRows

    def search(
        self, resamples: Rset, source: Source | None, inner: bool = False
    ) -> tuple[TuneResults, int]:
        """Search these resamples, and give the number of the chosen candidate."""
        control = self.outer.control
        quiet = Control(allow_par=control.allow_par, event_level=control.event_level)
        search = replace(self.outer, resamples=resamples, control=quiet)
        evaluation = evaluate(search, self.candidates, source=source)
        if evaluation.interrupted:
            raise KeyboardInterrupt
        results = gather(search, self.candidates, evaluation, inner=inner)
        if callable(self.select):
            chosen = self.select(results)
        elif self.select == "best":
            return results, best_candidate(results, search.main_metric)
        else:
            chosen = _RULES[self.select](results, metric=search.main_metric.name)
        return results, int(matching_candidates(results, chosen).argmax())


def _outer_resample(procedure: _Procedure, item: tuple[int, Stream]) -> Report:
    resample, stream = item
    outer, report = procedure.outer, Report(resample)
    with use_stream(stream.copy()), report.stage("inner search", [0]):
        rows = Source(procedure.shared, outer.resamples.members[resample].in_id)
        inner, choice = procedure.search(procedure.inner_resamples[resample], rows, inner=True)
        workflow = outer.workflow.with_values(procedure.candidates.row(choice, named=True))
        final = replace(outer, workflow=workflow, control=replace(outer.control, verbose=False))
        (scored,) = evaluate(
            final, procedure.untuned, None, [resample], [None], source=Source(procedure.shared)
        ).reports
        vars(report).update(vars(scored))
        report.choice = choice, _means(inner, choice)[outer.main_metric.name]
    return report


@verb("tidyval")
def nested_tune_grid(
    object: Workflow | ModelSpec,
    preprocessor: Preprocessor | NestedRset | None = None,
    resamples: NestedRset | None = None,
    *,
    param_info: ParameterSet | None = None,
    grid: int | Data = 10,
    select: Select = "best",
    metrics: MetricSet | None = None,
    control: Control | None = None,
) -> NestedResults:
    """Estimate how well "tune, choose, refit" does, on resamples from `nested_cv`.

    Each outer resample searches the grid on its inner resamples, chooses by the first metric, and
    scores the refitted choice on its own assessment rows. `select` is "best", "one_std_err",
    "pct_loss" or a function of the results. See the result's `choices` and `optimism`.

    >>> folds = tv.nested_cv(tv.data("mtcars"), tv.vfold_cv(v=4), tv.vfold_cv(v=3))
    >>> lasso = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    >>> lasso.nested_tune_grid(folds, grid=tv.crossing(penalty=[0.1, 1])).optimism.columns
    ['.metric', 'nested', 'unnested', 'optimism']
    """
    workflow, nested = workflow_and_rows(object, preprocessor, resamples)
    if not isinstance(nested, NestedRset) or nested.inside is None:
        raise ArgumentError("`resamples` must come from nested_cv(). For others, use tune_grid().")
    if not callable(select):
        check_choice(select, "select", _RULES)
    search = new_search(workflow, Rset(nested.members, "manual_rset"), metrics, control, param_info)
    candidates, untuned = candidates_of(search, grid)[0], untuned_candidate()
    shared = SharedRows(with_outcome_levels(search))
    procedure = _Procedure(search, nested.inner_resamples, candidates, select, untuned, shared)
    everywhere, wall, used = nested.inside(nested.data), perf_counter(), process_time()
    source = Source(shared) if same_frame(everywhere.data, nested.data) else None
    unnested, choice = procedure.search(everywhere, source)
    is_quick = max(perf_counter() - wall, process_time() - used) < _MOSTLY_PYTHON * len(everywhere)
    items = list(enumerate(current_stream().side_streams(len(nested))))
    evaluation = run_all(search, _outer_resample, procedure, items, heavy=True, in_turn=is_quick)
    outer = replace(search, parameters=ParameterSet({}))
    results = gather(outer, untuned, evaluation)
    made = sorted((r.resample, *r.choice) for r in evaluation.reports if r.choice is not None)
    at, numbers, means = map(np.array, zip(*made, strict=True))
    choices = labelled(
        unnested, numbers, nested.ids[at].get_columns(), [pl.Series("inner_mean", means)]
    )
    chosen = procedure.candidates.slice(choice, 1)
    return as_subclass(results, NestedResults, choices=choices, unnested=unnested, chosen=chosen)

"""Searches: their candidates, their held-out predictions, and the metrics of those."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tidyval import tuning
from tidyval.core.frames import pick, to_floats
from tidyval.core.weights import FREQUENCY, weights_kind
from tidyval.r.check.probes import Probe, probes_of, with_rs_numbers
from tidyval.r.check.rerun import aside, rerun
from tidyval.r.check.stages.recipes import step_probes
from tidyval.r.script.controls import control_function
from tidyval.r.script.literals import literal
from tidyval.r.script.parity import STATISTICAL, own_parities
from tidyval.r.script.statement import Statement
from tidyval.random.stream import Position
from tidyval.recipes.specification import Recipe
from tidyval.rlang.syntax.deparse import deparse, quote_string
from tidyval.tuning.collect import collect_metrics
from tidyval.tuning.finalizing import finalize_workflow
from tidyval.tuning.fit_metrics import FitMetricSet
from tidyval.tuning.grid import fit_resamples
from tidyval.tuning.nested import NestedResults
from tidyval.tuning.predictions import collect_predictions
from tidyval.tuning.results import TuneResults
from tidyval.tuning.selection import show_best
from tidyval.tuning.sets import WorkflowSet
from tidyval.yardstick.cases import event_code

_PREDICTIONS = "held-out predictions"
_ESTIMATES = "estimates by resample"


@probes_of.register
def _search(results: TuneResults, statement: Statement) -> Iterator[Probe]:
    if STATISTICAL in own_parities(results):
        return _outcome_probes(results, "x", statement)
    return _stage_probes(results, _with_predictions(statement), "x")


@probes_of.register
def _nested(results: NestedResults, statement: Statement) -> Iterator[Probe]:
    names, unnested = results.unnested.parameter_ids, results.unnested
    doubt = "R's loop cannot draw the same random numbers" if _draws(unnested) else None
    chosen = pick(results.chosen, names)
    yield Probe(
        "selection",
        "choice on all rows",
        chosen,
        _columns('attr(x, "unnested")', chosen),
        doubt=doubt,
    )
    choices = pick(results.choices, [*names, "inner_mean"])
    yield Probe("selection", "inner choices", choices, 'attr(x, "choices")', doubt=doubt)
    saved = results
    if not results.search.control.save_pred:
        saved = rerun(statement.call, {}, control=replace(results.search.control, save_pred=True))
    yield from (
        replace(probe, doubt=doubt or probe.doubt) for probe in _stage_probes(results, saved, "x")
    )


def _draws(results: TuneResults) -> bool:
    """Whether the first candidate's scores depend on the seed."""
    search = results.search
    first = finalize_workflow(search.workflow, results.candidates.head(1))
    scores = []
    for seed in (1, 2):
        with aside(Position(seed, 0)):
            scores.append(fit_resamples(first, search.resamples, metrics=search.metrics).table)
    return not np.array_equal(scores[0].estimates, scores[1].estimates, equal_nan=True)


@probes_of.register
def _set(workflows: WorkflowSet, statement: Statement) -> Iterator[Probe]:
    yield Probe("model", "workflow ids", workflows.wflow_id, "x$wflow_id", frozenset())
    found = {id: member.result for id, member in workflows.members.items() if member.result}
    if statement.call.name != "workflow_map":
        return
    saved = _with_predictions(statement)
    for id, results in found.items():
        code, workflow = (
            f"extract_workflow_set_result(x, {quote_string(id)})",
            results.search.workflow,
        )
        parities = own_parities(workflow.model) | own_parities(workflow.preprocessor)
        probes = _stage_probes(results, saved.members[id].result, code)
        if STATISTICAL in own_parities(results):
            probes = _outcome_probes(results, code, statement)
        for probe in probes:
            yield replace(
                probe,
                quantity=f"{id}: {probe.quantity}",
                parities=parities if probe.parities is None else probe.parities,
                follows=probe.follows and (f"{id}: {probe.follows[0]}", probe.follows[1]),
            )


def _with_predictions(statement: Statement) -> Any:
    """The statement's value, made again if that is the way to see its predictions."""
    function = control_function(statement)
    if function is None:
        return statement.value
    control = statement.call.kwargs.get("control") or getattr(tuning, function)()
    if control.save_pred:
        return statement.value
    quiet = {name: False for name in vars(control) if name.startswith("verbose")}
    return rerun(statement.call, {}, control=replace(control, save_pred=True, **quiet))


def _columns(code: str, frame: pl.DataFrame) -> str:
    return f"{code}[{deparse(literal(frame.columns))}]"


def _stage_probes(results: TuneResults, saved: TuneResults, x: str) -> Iterator[Probe]:
    estimates, follows = collect_metrics(results, summarize=False), None
    estimates_code = f"collect_metrics({x}, summarize = FALSE)"
    if results.parameter_ids:
        tried = pick(estimates, results.candidates.columns).unique(maintain_order=True)
        code = f"unique({_columns(estimates_code, tried)})"
        yield Probe("grid", "candidates", tried, code, frozenset())
    recipe = results.search.workflow.preprocessor
    if isinstance(recipe, Recipe) and recipe.tunables() and results.parameter_ids:
        first = pick(results.candidates.head(1), results.parameter_ids)
        code = f"finalize_recipe(extract_preprocessor({x}), {deparse(literal(first))})"
        tuned = [step.id for step in recipe.steps].index(recipe.tunables()[0].component_id)
        yield from step_probes(recipe.with_values(first.row(0, named=True)), code, tuned, [])
    if saved.search.control.save_pred and not isinstance(results.search.metrics, FitMetricSet):
        ours = collect_predictions(saved)
        code = _columns(f"collect_predictions({x})", ours)
        refused = next((note.text for note in results.notes if note.type == "error"), None)
        doubt = refused and f"a fit that R may have made was refused here: {refused}"
        yield Probe("predictions", _PREDICTIONS, ours, code, chances=ours, doubt=doubt)
        follows = (_PREDICTIONS, partial(_scored, results, estimates))
    yield Probe(
        "metrics", _ESTIMATES, estimates, _columns(estimates_code, estimates), follows=follows
    )


def _outcome_probes(results: TuneResults, x: str, statement: Statement) -> Iterator[Probe]:
    """A search that takes its own path can share with R's only how good its end is."""
    estimates = collect_metrics(results, summarize=False)
    code = _columns(f"collect_metrics({x}, summarize = FALSE)", estimates)
    metric = results.search.main_metric.name
    best = show_best(results, metric=metric, n=1)["mean"][0]
    best_code = f"show_best({x}, metric = {quote_string(metric)}, n = 1)$mean"
    yield Probe("selection", f"best mean {metric}", best, best_code, statement.parities)
    yield Probe("metrics", _ESTIMATES, code=code, compared=False)
    if not (statement.corrections or _draws(results)):
        yield _our_candidates(results, x, statement.parities - {STATISTICAL})


def _our_candidates(results: TuneResults, x: str, parities: frozenset[str]) -> Probe:
    """R scores the candidates that our search tried."""
    table, tried = results.table, pick(results.candidates, results.parameter_ids)
    event = quote_string(results.search.control.event_level or "first")
    code = f"""local({{
      tried <- {deparse(literal(tried))}
      metrics <- {deparse(literal(table.metrics))}
      rows <- manual_rset({x}$splits[{x}$.iter == 0], paste0("r", seq_len(sum({x}$.iter == 0))))
      unlist(lapply(seq_len(nrow(tried)), function(i) {{
        scored <- fit_resamples(
          finalize_workflow(extract_workflow({x}), tried[i, ]), rows,
          metrics = .get_tune_metrics({x}), control = control_resamples(event_level = {event})
        )
        lapply(scored$.metrics, function(m) m$.estimate[match(metrics, m$.metric)])
      }}))
    }})"""
    ours = table.estimates.transpose(1, 0, 2).ravel()
    doubt = "a metric can jump on predictions that are only close" if parities - {"equal"} else None
    return Probe("metrics", "estimates of our candidates", ours, code, parities, doubt=doubt)


def _scored(results: TuneResults, estimates: pl.DataFrame, predictions: pl.DataFrame) -> Any:
    """The estimates that the search's metrics give for these predictions."""
    metrics, names = results.search.metrics, predictions.columns
    truth = names[names.index(".row") - 1]
    keys = [name for name in (*results.resamples.ids.columns, ".config") if name in estimates]
    chances = [name for name in names if name.startswith(".pred_") and name != ".pred_class"]
    options: dict[str, Any] = {"estimate": ".pred"}
    if metrics.kinds & {"survival", "time"}:
        chances = [".pred"] * ("survival" in metrics.kinds)
        options = {"estimate": ".pred_time" if "time" in metrics.kinds else None}
    elif "numeric" not in metrics.kinds:
        event = results.search.control.event_level
        classes = ".pred_class" if "class" in metrics.kinds else None
        options = {"estimate": classes, "event_level": event}
        usual = int(predictions.schema[truth] == pl.Boolean)
        chances = [chances[event_code(event, usual)]] if len(chances) == 2 else chances
    weights = results.search.workflow.case_weights
    data = results.resamples.data
    if weights is not None and weights_kind(data.schema[weights]) == FREQUENCY:
        predictions = predictions.with_columns(data.get_column(weights).gather(predictions[".row"]))
        options["case_weights"] = weights
    if results.search.pooled:
        predictions = predictions.with_columns(id=pl.lit("Pooled"))
    scores = metrics(predictions, truth, *chances, by=keys, **options)
    keys += [name for name in (".metric", ".eval_time") if name in estimates]
    found = pick(estimates, keys).join(
        scores, on=keys, how="left", maintain_order="left", nulls_equal=True
    )
    return estimates.with_columns(found.get_column(".estimate"))


def _positions(frame: pl.DataFrame, known: pl.DataFrame) -> Any:
    """For each row of the frame, the row of `known` that it matches; 0 with no shared column."""
    keys = [name for name in known.columns if name in frame]
    at = {key: place for place, key in enumerate(pick(known, keys).iter_rows())}
    return [at[key] for key in pick(frame, keys).iter_rows()] if keys else 0


@with_rs_numbers.register
def _rs_results(results: TuneResults, answers: Mapping[str, Any]) -> TuneResults | None:
    table, theirs = results.table, answers.get(_ESTIMATES)
    if theirs is None:
        return None
    candidates = pick(theirs, results.candidates.columns).unique(maintain_order=True)
    times = {".eval_time": table.eval_times} if ".eval_time" in theirs else {}
    cells = (
        _positions(theirs, table.ids),
        _positions(theirs, pick(candidates, [".config"])),
        _positions(theirs, pl.DataFrame({".metric": table.metrics, **times})),
    )
    shape = (table.ids.height, candidates.height, len(table.metrics))
    estimates, scored = np.full(shape, np.nan), np.zeros(shape[:2], np.bool_)
    estimates[cells], scored[cells[:2]] = to_floats(theirs[".estimate"]), True
    rows = np.where(np.isnan(estimates), 0, table.rows.max(axis=1, keepdims=True))
    swapped = replace(results, candidates=candidates)
    vars(swapped)["table"] = table._replace(estimates=estimates, rows=rows, scored=scored)
    return swapped


@with_rs_numbers.register
def _rs_set(workflows: WorkflowSet, answers: Mapping[str, Any]) -> WorkflowSet:
    members = {
        id: replace(
            member,
            result=with_rs_numbers(member.result, {_ESTIMATES: answers.get(f"{id}: {_ESTIMATES}")})
            or member.result,
        )
        for id, member in workflows.members.items()
    }
    return WorkflowSet(members)

"""Searches: their candidates, their held-out predictions, and the metrics of those."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.frames import pick, to_floats
from tidyval.core.syntax.deparse import deparse
from tidyval.r.check.probes import Probe, probes_of, with_rs_numbers
from tidyval.r.check.rerun import rerun
from tidyval.r.check.stages.recipes import step_probes
from tidyval.r.script.controls import CONTROLS
from tidyval.r.script.literals import literal
from tidyval.r.script.statement import Statement
from tidyval.recipes.specification import Recipe
from tidyval.tuning.collect import collect_metrics
from tidyval.tuning.predictions import collect_predictions
from tidyval.tuning.results import TuneResults

_PREDICTIONS = "held-out predictions"
_ESTIMATES = "estimates by resample"


@probes_of.register
def _search(results: TuneResults, statement: Statement) -> Iterator[Probe]:
    control, recipe = results.search.control, results.search.workflow.preprocessor
    if results.parameter_ids:
        names = deparse(literal(results.candidates.columns))
        code = f"dplyr::arrange(unique(collect_metrics(x, summarize = FALSE)[{names}]), .config)"
        scored = results.candidates.filter(pl.Series(results.table.scored.any(axis=0))).sort(
            ".config"
        )
        yield Probe("grid", "candidates", scored, code, frozenset())
    if isinstance(recipe, Recipe) and recipe.tunables():
        first = pick(results.candidates.head(1), results.parameter_ids)
        code = f"finalize_recipe(extract_preprocessor(x), {deparse(literal(first))})"
        tuned = next(
            at for at, s in enumerate(recipe.steps) if s.id == recipe.tunables()[0].component_id
        )
        yield from step_probes(recipe.with_values(first.row(0, named=True)), code, tuned, [])
    estimates, follows = collect_metrics(results, summarize=False), None
    saved = results
    if not control.save_pred and statement.call.name in CONTROLS:
        saved = rerun(statement.call, {}, control=replace(control, save_pred=True, verbose=False))
    if saved.search.control.save_pred:
        ours = collect_predictions(saved)
        code = f"collect_predictions(x)[{deparse(literal(ours.columns))}]"
        yield Probe("predictions", _PREDICTIONS, ours, code, chances=ours)
        follows = (_PREDICTIONS, partial(_scored, results, estimates))
    code = "collect_metrics(x, summarize = FALSE)"
    if "id" not in estimates:
        code += f"[{deparse(literal(estimates.columns))}]"
    yield Probe("metrics", _ESTIMATES, estimates, code, follows=follows)


def _scored(results: TuneResults, estimates: pl.DataFrame, predictions: pl.DataFrame) -> Any:
    """The estimates that the search's metrics give for these predictions."""
    metrics, names = results.search.metrics, predictions.columns
    truth = names[names.index(".row") - 1]
    keys = [name for name in (*results.resamples.ids.columns, ".config") if name in estimates]
    chances = [name for name in names if name.startswith(".pred_") and name != ".pred_class"]
    options: dict[str, Any] = {"estimate": ".pred"}
    if "numeric" not in metrics.kinds:
        event = results.search.control.event_level
        options = {"estimate": ".pred_class" if "class" in metrics.kinds else None}
        options["event_level"] = event
        chances = [chances[event == "second"]] if len(chances) == 2 else chances
    scores = metrics(predictions, truth, *chances, by=keys, **options)
    found = pick(estimates, [*keys, ".metric"]).join(
        scores, on=[*keys, ".metric"], how="left", maintain_order="left"
    )
    return estimates.with_columns(found.get_column(".estimate"))


@with_rs_numbers.register
def _rs_results(results: TuneResults, answers: Mapping[str, Any]) -> TuneResults | None:
    table, theirs = results.table, answers.get(_ESTIMATES)
    candidates, resamples = np.nonzero(table.scored.T)
    if theirs is None or theirs.height != len(candidates) * len(table.metrics):
        return None
    estimates = table.estimates.copy()
    estimates[resamples, candidates] = to_floats(theirs[".estimate"]).reshape(len(candidates), -1)
    swapped = replace(results)
    vars(swapped)["table"] = table._replace(estimates=estimates)
    return swapped

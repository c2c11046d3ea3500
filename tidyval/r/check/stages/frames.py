"""Frames and tables that verbs return: each is compared whole."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.frames import pick
from tidyval.dials.parameter import Parameter
from tidyval.parsnip.stats import LinearModel
from tidyval.r.check.probes import RESHAPES, Probe, probes_of, with_rs_numbers
from tidyval.r.check.rerun import rerun
from tidyval.r.check.stages.classic_tables import table_in_r
from tidyval.r.check.stages.models import with_boundary_ties
from tidyval.r.script.literals import literal
from tidyval.r.script.outcomes import fitted_model
from tidyval.r.script.statement import Statement
from tidyval.recipes.specification import Recipe
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit
from tidyval.verbs.r_form import OWN
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.confusion import ConfMat

# By the start of the verb's name, and else by its package in R.
_STAGES = {
    ("predict", "augment", "multi_predict", "collect_predictions"): "predictions",
    ("select", "show_best"): "selection",
    ("(", "collect_metrics", "compute_metrics"): "metrics",
    ("fit_resamples",): "tuning",
    ("fit", "last_fit"): "fit",
}
_STAGE_OF_PACKAGE = {
    package: stage
    for stage, packages in {
        "split": "rsample",
        "recipe": "recipes themis embed textrecipes",
        "grid": "dials tidyr scales",
        "metrics": "yardstick",
        "model": "parsnip stats broom discrim baguette poissonreg",
        "tuning": "tune finetune workflowsets",
        "postprocess": "tailor",
    }.items()
    for package in packages.split()
}


def stage_of(statement: Statement) -> str:
    call = statement.call
    if isinstance(statement.value, Rset):
        return "resamples"
    for starts, stage in _STAGES.items():
        if call.name.startswith(starts):
            return stage
    package = call.package or OWN
    return _STAGE_OF_PACKAGE.get(package, package)


@probes_of.register
def _frame(frame: pl.DataFrame, statement: Statement) -> Iterator[Probe]:
    call, code = statement.call, "x"
    if (numbers := table_in_r(frame, call)) is not None:
        yield Probe(stage_of(statement), f"{call.name}()", *numbers)
        return
    source = next(iter([*call.args, *call.kwargs.values()]), None)
    # Piped steps draw their ids in another order in R.
    drawn = {"component_id"} | ({"id"} if call.name == "tidy" and _has_steps(source) else set())
    model = fitted_model(source) if isinstance(source, Workflow) else None
    # R's workflow of a null model has no residuals.
    lacking = {".resid"} if model is not None and model.spec.model == "null_model" else set()
    if left_out := sorted((drawn | lacking) & set(frame.columns)):
        frame = pick(frame, (name for name in frame.columns if name not in left_out))
        code = f"x[setdiff(names(x), {deparse(literal(left_out))})]"
    if call.name in ("confint", "predict") and isinstance(source, LinearModel):
        labels = [name for name, dtype in frame.schema.items() if dtype == pl.String]
        code = f"tibble::as_tibble(x, rownames = {deparse(literal(labels or None))})"
    if "Row" in frame and isinstance(source, Split | ThreeWaySplit | Rset):
        code = "dplyr::mutate(x, Row = Row - 1L)"
    for reshape in RESHAPES:
        frame, code = reshape(frame, code, statement)
    yield Probe(
        stage_of(statement),
        "metric set" if call.name == "(" else f"{call.name}()",
        frame,
        code,
        chances=_chances(frame, statement),
    )


def _has_steps(source: Any) -> bool:
    return isinstance(getattr(source, "preprocessor", source), Recipe)


def _chances(frame: pl.DataFrame, statement: Statement) -> pl.DataFrame | None:
    call = statement.call
    if call.name != "predict" or frame.columns != [".pred_class"] or len(call.args) > 2:
        return frame
    try:
        chances: pl.DataFrame = rerun(call, {}, type="prob")
    except ArgumentError:
        return None
    data = call.args[1] if len(call.args) > 1 else call.kwargs.get("new_data")
    return (
        with_boundary_ties(chances, call.args[0], data)
        if isinstance(data, pl.DataFrame)
        else chances
    )


@with_rs_numbers.register
def _rs_frame(frame: pl.DataFrame, answers: Mapping[str, Any]) -> pl.DataFrame | None:
    theirs = next(iter(answers.values()), None)
    return theirs if isinstance(theirs, pl.DataFrame) else None


@probes_of.register
def _confusion(matrix: ConfMat, statement: Statement) -> Iterator[Probe]:
    ours = {"levels": list(matrix.levels), "counts": matrix.table}
    code = "with(list(n = if (is.list(x)) x$table else x), list(levels = rownames(n), counts = n))"
    yield Probe("metrics", "confusion matrix", ours, code)


@probes_of.register
def _parameter(parameter: Parameter, statement: Statement) -> Iterator[Probe]:
    if parameter.values is not None:
        yield Probe("grid", "values", list(parameter.values), "x$values")
    elif not parameter.has_unknowns:
        yield Probe("grid", "range", list(parameter.ends), "sort(unname(unlist(x$range)))")

"""String and boolean outcomes, which tidyval takes as factors and R must be sent as such."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from tidyval.caret.neighbors import Knn
from tidyval.caret.result import Train
from tidyval.core.factors import as_factor, factor_dtype
from tidyval.outcomes.classes import ClassOutcome
from tidyval.parsnip.training import ModelFit
from tidyval.r.script.arguments import Given, arguments_of, function_of, parameters_of
from tidyval.tuning.results import TuneResults
from tidyval.tuning.search import raw_outcomes
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.record import Call
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.confusion import ConfMat

NOT_FACTORS = (pl.String, pl.Categorical, pl.Boolean)


def fitted_model(value: Any) -> ModelFit | None:
    if isinstance(value, Workflow):
        return None if value.state is None else value.state.model
    return value if isinstance(value, ModelFit) else None


def outcome_names(value: Any) -> list[str]:
    """The columns that a fit or a search predicts."""
    if isinstance(value, TuneResults):
        return raw_outcomes(value.search.workflow, value.resamples.data)
    model = fitted_model(value)
    return [] if model is None else [model.target.name]


def class_columns(call: Call, result: Any) -> Iterator[tuple[str, pl.DataType]]:
    """The columns that the call took as classes, each with the factor that it made of them."""
    model = fitted_model(result)
    if model is not None and isinstance(model.target, ClassOutcome):
        yield model.target.name, model.target.dtype
    elif isinstance(result, TuneResults):
        data = result.resamples.data
        for name in outcome_names(result):
            if data.schema.get(name) in NOT_FACTORS:
                yield name, as_factor(data.get_column(name)).dtype
    elif isinstance(result, Train | Knn):
        yield from _caret_outcome(result)
    elif call.package == "yardstick":
        yield from _compared_classes(call)


def needs_event_level(call: Call, arguments: list[Given]) -> bool:
    """Whether the call took True as the event, where R would take the factor's first level."""
    function, given = function_of(call), {each.parameter: each.value for each in arguments}
    if given.get("event_level") is not None:
        return False
    if call.name == "(":
        _, data, truth, *_ = call.args
    elif function is None or "event_level" not in (p.name for p in parameters_of(function)):
        return False
    elif isinstance(matrix := given.get("object"), ConfMat):
        return bool(matrix.event)
    else:
        data, truth = given.get("data"), given.get("truth")
    return isinstance(data, pl.DataFrame) and data.schema.get(truth) == pl.Boolean


def searches_booleans(value: Any) -> bool:
    """Whether a search took True as the event by default."""
    if isinstance(value, WorkflowSet):
        return any(searches_booleans(member.result) for member in value.members.values())
    if not isinstance(value, TuneResults) or value.search.control.event_level is not None:
        return False
    return any(value.resamples.data.schema.get(name) == pl.Boolean for name in outcome_names(value))


def _caret_outcome(result: Train | Knn) -> Iterator[tuple[str, pl.DataType]]:
    if isinstance(result, Train):
        design, target = result.problem.design, result.workflow.fitted.model.target
    else:
        design, target = result.design, result.model.target
    name = (
        target.name if design is None or design.response is None else design.response.variable.label
    )
    if isinstance(target, ClassOutcome):
        yield name, factor_dtype(target.levels, target.ordered)


def _compared_classes(call: Call) -> Iterator[tuple[str, pl.DataType]]:
    given = [a for a in arguments_of(call) if a.parameter in ("", "data", "truth", "estimate")]
    data = next((a.value for a in given if isinstance(a.value, pl.DataFrame)), pl.DataFrame())
    names = [a.value for a in given if isinstance(a.value, str) and a.value in data.schema]
    plain = [data.get_column(name) for name in names if data.schema[name] in NOT_FACTORS]
    factors = [data.schema[name] for name in names if isinstance(data.schema[name], pl.Enum)]
    if plain:
        pooled = pl.concat([column.cast(plain[0].dtype, strict=False) for column in plain])
        dtype = factors[0] if factors else as_factor(pooled).dtype
        yield from ((column.name, dtype) for column in plain)

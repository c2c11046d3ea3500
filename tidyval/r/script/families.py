"""The calls of tidyclust, stacks, probably and infer that R spells in its own way."""

from collections.abc import Mapping
from typing import Any

from tidyval.inference.hypotheses import level_label
from tidyval.outcomes.absent import NoOutcome
from tidyval.parsnip.spec import ModelSpec
from tidyval.r.script.arguments import Given
from tidyval.r.script.dialect import Vector
from tidyval.r.script.literals import NoRFormError
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.record import Call
from tidyval.workflows.bundle import Workflow

# By scipy's name.
_DISTANCES = {
    "euclidean": "dist(x)",
    "sqeuclidean": "dist(x)^2",
    "cityblock": 'dist(x, "manhattan")',
    "chebyshev": 'dist(x, "maximum")',
    "correlation": "as.dist(1 - cor(t(x)))",
}


def is_clustering(value: Any) -> bool:
    spec = value.spec if isinstance(value, Workflow) else value
    return isinstance(spec, ModelSpec) and spec.mode == NoOutcome.mode


def name_in_r(call: Call, result: Any) -> str:
    if call.name in ("finalize_workflow", "finalize_model") and is_clustering(result):
        return f"{call.name}_tidyclust"
    return call.name if call.form is None else call.form.reference


def as_families_take_them(call: Call, result: Any, arguments: list[Given]) -> None:
    """Change the arguments in place."""
    if call.package == "infer":
        for argument in arguments:
            _as_infer_takes(argument)
    elif call.name == "add_candidates" and not isinstance(arguments[1].value, WorkflowSet):
        # R would name them after their variable.
        arguments[:] = [each for each in arguments if each.parameter != "name"]
        arguments.append(Given("name", "name", list(result.searches)[-1]))
    elif is_clustering(result):
        for argument in (each for each in arguments if each.label == "dist.fun"):
            if argument.value not in _DISTANCES:
                raise NoRFormError(f"R has no {argument.value!r} distance like scipy's")
            code = f"function(x) {_DISTANCES[argument.value]}"
            argument.label, argument.value = "dist_fun", parse_expression(code)


def _as_infer_takes(argument: Given) -> None:
    name, value = argument.parameter, argument.value
    if name == "p" and isinstance(value, Mapping):
        argument.value = Vector({level_label(level): share for level, share in value.items()})
    elif name == "success" and value is not None:
        argument.value = level_label(value)
    elif name == "order" and value is not None:
        argument.value = list(map(level_label, value))

"""The arguments of a recorded call: R's name for each, and what its strings mean."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias

from tidyval.verbs.decorator import VERBS
from tidyval.verbs.r_form import Role
from tidyval.verbs.record import Call

Meaning: TypeAlias = Role | Literal["value"]

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


@dataclass
class Given:
    """One argument. `label` is its name in R, or None if it goes by position."""

    parameter: str
    label: str | None
    value: Any
    meaning: Meaning = "value"


def function_of(call: Call) -> Callable[..., Any] | None:
    """The verb that made a call, if that is a verb."""
    return _verb(call.module, call.name, len(VERBS))


@cache
def _verb(module: str, name: str, verbs_known: int) -> Callable[..., Any] | None:
    # `verbs_known` is part of the cache's key, so a verb that is defined later is still found.
    return next((f for f in VERBS if f.__name__ == name and f.__module__ == module), None)


@cache
def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


def arguments_of(call: Call) -> list[Given]:
    """What the user passed. Required leading arguments go by position, and the rest by name."""
    function = function_of(call)
    if function is None:
        return _of_operator(call)
    parameters = parameters_of(function)
    by_name = {parameter.name: parameter for parameter in parameters}
    dots = next((p for p in parameters if p.kind == p.VAR_POSITIONAL), None)
    fills_dots = dots is not None and len(call.args) > parameters.index(dots)
    given = []
    for position, value in enumerate(call.args):
        parameter = parameters[min(position, parameters.index(dots)) if dots else position]
        # R's methods for a workflow have no `preprocessor`, so there the resamples move up.
        leads = position == 0 or parameter.name in ("preprocessor", "spec")
        # A class metric's columns are optional only because a table of counts has none.
        is_metric = call.form is not None and call.form.package == "yardstick"
        leads |= is_metric and parameter.name in ("truth", "estimate")
        by_position = fills_dots or leads or parameter.default is parameter.empty
        given.append(_given(call, parameter, None if by_position else parameter.name, value))
    for name, value in call.kwargs.items():
        extra = next((p for p in parameters if p.kind == p.VAR_KEYWORD), None)
        named = by_name.get(name)
        parameter = named if named and named.kind not in _VARIADIC else extra or by_name[name]
        is_first = not call.args and parameter is parameters[0] and parameter is not extra
        argument = _given(call, parameter, name, value)
        if is_first and parameter.default is parameter.empty:
            argument.label = None
            given.insert(0, argument)
        else:
            given.append(argument)
    return given


def _of_operator(call: Call) -> list[Given]:
    """The operands of selectors are columns, and so are those of a metric set, after its data."""
    roles = {} if call.form is None else call.form.roles
    given = [Given("", None, value, "columns") for value in call.args]
    for name, value in call.kwargs.items():
        given.append(Given(name, name, value, roles.get(name, "value")))
    return given


def _given(call: Call, parameter: inspect.Parameter, label: str | None, value: Any) -> Given:
    form = call.form
    assert form is not None
    if label is not None and (form.options or parameter.kind != parameter.VAR_KEYWORD):
        label = form.label(label)
    by_type: Meaning = "columns" if "Selection" in str(parameter.annotation) else "value"
    return Given(parameter.name, label, value, form.roles.get(parameter.name, by_type))

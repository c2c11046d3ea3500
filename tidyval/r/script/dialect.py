"""The few calls that R spells in another way than by the general rules.

A rule takes the call, its result and its arguments, and changes the arguments in place.
"""

import re
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

import polars as pl

from tidyval.core.arguments import one_or_more
from tidyval.parsnip.engine import ENGINES
from tidyval.parsnip.spec import ModelSpec
from tidyval.r.script.arguments import Given
from tidyval.r.script.controls import CONTROLS
from tidyval.r.script.expressions import column
from tidyval.r.script.literals import NoRFormError, apply, constant, literal
from tidyval.rlang.formula import parse_formula
from tidyval.rlang.syntax.nodes import Node, RSyntaxError, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.tuning.results import TuneResults
from tidyval.tuning.selection import directions
from tidyval.verbs.placeholders import is_bare_tune
from tidyval.verbs.r_form import OWN, RForm
from tidyval.verbs.record import Call

Rule = Callable[[Call, Any, list[Given]], None]

_UNDERSCORED_ENGINES = {"xgboost", "lightgbm", "keras", "brulee", "aorsf"}
_UNDERSCORED_ARGUMENTS = {"path_values"}


class Vector(NamedTuple):
    """A mapping that R wants as a named vector, not as a list."""

    items: dict[str, Any]


class Wrapped(NamedTuple):
    """A value, and the code to put around it."""

    value: Any
    wrap: Callable[[Node], Node]


def check_is_mirrored(form: RForm) -> None:
    if form.package is None:
        raise NoRFormError(f"{form.name}() is written in Python")
    if form.package == OWN or form.replay == "never":
        raise NoRFormError(f"R has no counterpart of this {form.name}()")


def check_r_has(call: Call, result: Any, arguments: list[Given]) -> None:
    """Refuse the calls that only tidyval can make."""
    given = {argument.parameter: argument.value for argument in arguments}
    if call.form is not None:
        check_is_mirrored(call.form)
    if isinstance(result, ModelSpec) and "engine" in given and given.get("backend") != "r":
        native = ENGINES.get((result.model, result.engine))
        if result.outside is not None or (native is not None and not native.function):
            raise NoRFormError(f"the {result.engine} engine is written in Python")
    if isinstance(given.get("strata"), list | tuple):
        raise NoRFormError("R stratifies by one column only")
    if isinstance(result, TuneResults) and result.search.pooled:
        raise NoRFormError("R cannot score leave-one-out resamples")
    if call.kwargs.get("original_scale"):
        raise NoRFormError("R has no `original_scale`")


def engine_label(engine: str, name: str) -> str:
    """R's spelling of an engine's argument: most engines have dots where Python has underscores."""
    name = name.removesuffix("_")
    keeps = engine in _UNDERSCORED_ENGINES or name in _UNDERSCORED_ARGUMENTS
    return name if keeps else name.replace("_", ".")


def _one_based(parameter: str) -> Rule:
    def shift(call: Call, result: Any, arguments: list[Given]) -> None:
        for argument in arguments:
            if argument.parameter == parameter:
                argument.value += 1

    return shift


def _without(label: str) -> Rule:
    def drop(call: Call, result: Any, arguments: list[Given]) -> None:
        arguments[:] = [argument for argument in arguments if argument.label != label]

    return drop


def _named_vector(parameter: str) -> Rule:
    def convert(call: Call, result: Any, arguments: list[Given]) -> None:
        for argument in arguments:
            if argument.parameter == parameter and isinstance(argument.value, dict):
                argument.value = Vector(argument.value)

    return convert


def rows_of(split: Split) -> Node:
    return apply("list", analysis=literal(split.in_id + 1), assessment=literal(split.out_id + 1))


def _rows_of_split(call: Call, result: Any, arguments: list[Given]) -> None:
    if isinstance(arguments[0].value, Mapping):
        arguments[0].value = rows_of(result)


def _spans(call: Call, result: Any, arguments: list[Given]) -> None:
    """R counts days for dates and seconds for times, and takes calendar days from lubridate."""
    if not isinstance(result, Rset):
        return
    is_dated = result.data.schema[result.settings["index"]] == pl.Date
    for argument in arguments:
        span = argument.value
        if isinstance(span, timedelta):
            argument.value = span / (timedelta(days=1) if is_dated else timedelta(seconds=1))
        elif isinstance(span, str) and argument.parameter != "index":
            if not re.fullmatch(r"\d+[dw]", span):
                raise NoRFormError("only spans of days or weeks mean the same in lubridate")
            unit = "lubridate::days" if span.endswith("d") else "lubridate::weeks"
            argument.value = apply(unit, literal(float(span[:-1])))


def _engine_arguments(call: Call, result: Any, arguments: list[Given]) -> None:
    if not isinstance(result, ModelSpec):
        return
    # `clamp` asks for what R does in any case.
    arguments[:] = [a for a in arguments if a.parameter != "backend" and a.label != "clamp"]
    for argument in arguments:
        if argument.label is not None and argument.label in result.eng_args:
            name, argument.label = argument.label, engine_label(result.engine, argument.label)
            if is_bare_tune(argument.value) and name != argument.label:
                argument.value = apply("tune", constant(name))


def _weights_as_vector(call: Call, result: Any, arguments: list[Given]) -> None:
    """R takes weights as a vector, which parsnip wants marked. A column's name is ours alone."""
    weights = next((a for a in arguments if a.parameter in ("case_weights", "weights")), None)
    if weights is None or weights.value is None:
        return
    data = next(a for a in arguments if a.parameter in ("data", "x"))
    given, name = data.value, weights.value
    dtype = given.schema[name] if isinstance(name, str) else getattr(name, "dtype", None)
    is_marked = isinstance(dtype, pl.Struct)
    marker = "importance_weights" if weights.parameter == "case_weights" and not is_marked else None

    def marked(vector: Node) -> Node:
        return apply(marker, vector) if marker else vector

    if isinstance(name, str):
        weights.value = Wrapped(given, lambda frame: marked(apply("[[", frame, constant(name))))
        formulas = (a.value for a in arguments if a.parameter == "formula")
        is_variable = weights.parameter == "weights" or any(
            name in parse_formula(each).names for each in formulas
        )
        if is_marked or not is_variable:
            without = apply("-", column(name))
            data.value = Wrapped(given, lambda frame: apply("select", frame, without))
    else:
        weights.value = marked(literal(name))


def _step_by_number(call: Call, result: Any, arguments: list[Given]) -> None:
    """R draws the ids of piped steps in another order."""
    for argument in arguments:
        if argument.parameter == "id" and hasattr(arguments[0].value, "steps"):
            ids = [step.id for step in arguments[0].value.steps]
            if argument.value in ids:
                argument.label, argument.value = "number", ids.index(argument.value) + 1


def _recipe_inputs(call: Call, result: Any, arguments: list[Given]) -> None:
    """R dispatches on the first argument, and takes the other one by name."""
    inputs = [a for a in arguments if a.parameter in ("x", "data", "formula")]
    inputs.sort(key=lambda argument: not isinstance(argument.value, str))
    for argument, label in zip(inputs, (None, "data"), strict=False):
        argument.label = label
    arguments[:] = inputs + [a for a in arguments if a.parameter not in ("x", "data", "formula")]


def _with_ordering(call: Call, result: Any, arguments: list[Given]) -> None:
    """R must be told which way is simpler."""
    if len(call.args) == 1:
        for place, (name, high_first) in enumerate(directions(call.args[0], ()).items(), 1):
            term = apply("desc", Symbol(name)) if high_first else Symbol(name)
            arguments.insert(place, Given("simplest_first", None, term))


def _parses(text: str) -> bool:
    try:
        parse_expression(text)
    except RSyntaxError:
        return False
    return True


def _sort_keys(call: Call, result: Any, arguments: list[Given]) -> None:
    for argument in arguments:
        if argument.meaning == "expression" and isinstance(argument.value, str):
            is_column = argument.value in result.template.columns or not _parses(argument.value)
            argument.meaning = "columns" if is_column else "expression"


def _row_positions(call: Call, result: Any, arguments: list[Given]) -> None:
    rows = [argument for argument in arguments if argument.meaning == "expression"]
    for argument, code in zip(rows, result.steps[-1].positions, strict=True):
        argument.value = code


def _dotted_options(call: Call, result: Any, arguments: list[Given]) -> None:
    for argument in arguments:
        if argument.parameter == "options" and argument.value:
            argument.value = {k.replace("_", "."): v for k, v in argument.value.items()}


def _outcome_in_vars(call: Call, result: Any, arguments: list[Given]) -> None:
    """embed's steps must be told the outcome, inside `vars`."""
    outcome = result.steps[-1].outcome or [
        n for n, held in result.roles.items() if "outcome" in held
    ]
    names = one_or_more(outcome)
    if not all(isinstance(name, str) for name in names):
        raise NoRFormError("embed takes the `outcome` by name only")
    arguments[:] = [argument for argument in arguments if argument.parameter != "outcome"]
    arguments.append(Given("outcome", "outcome", apply("vars", *map(column, names))))


def _bare_parameter(call: Call, result: Any, arguments: list[Given]) -> None:
    arguments[0].value = Symbol(arguments[0].value)


RULES: dict[str, Rule] = {
    "get_rsplit": _one_based("index"),
    "make_splits": _rows_of_split,
    "sliding_index": _spans,
    "grid_regular": _named_vector("levels"),
    "new_quant_param": _named_vector("label"),
    "new_qual_param": _named_vector("label"),
    "set_engine": _engine_arguments,
    "set_args": _engine_arguments,
    "update": _engine_arguments,
    **dict.fromkeys(("fit", "fit_xy", "lm", "glm"), _weights_as_vector),
    "tidy": _step_by_number,
    "predict": _without("original_scale"),
    "augment": _without("original_scale"),
    "recipe": _recipe_inputs,
    "desc": _bare_parameter,
    "select_by_one_std_err": _with_ordering,
    "select_by_pct_loss": _with_ordering,
    "step_arrange": _sort_keys,
    "step_slice": _row_positions,
    **dict.fromkeys(("step_lencode_glm", "step_lencode_mixed", "step_woe"), _outcome_in_vars),
    **dict.fromkeys(
        ("step_ns", "step_bs", "step_spline_natural", "step_spline_b"), _dotted_options
    ),
    # What a Python function extracts has no bearing on the search.
    **dict.fromkeys(CONTROLS.values(), _without("extract")),
}

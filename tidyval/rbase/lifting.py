"""Making one function take every kind of R value, and polars expressions too."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, Literal, TypeAlias

import polars as pl

from tidyval.core.errors import collect_warnings
from tidyval.rbase.columns import as_strings, expression
from tidyval.rbase.values import cycled, has_cells, is_scalar, shaped_like, simplest, vector
from tidyval.rlang.expressions.registry import FUNCTIONS, Whole

Shape: TypeAlias = Literal["elementwise", "window", "summary"]

SHAPES: dict[object, Shape] = {}
"""The functions that also take polars expressions, and how their result relates to their input."""


def _recycled(operands: dict[str, Any]) -> dict[str, pl.Series]:
    """Those of the vectors that are shorter than the longest, at its length."""
    if any(isinstance(value, pl.Expr) for value in operands.values()):
        return {}
    vectors = {name: vector(value) for name, value in operands.items() if not is_scalar(value)}
    size = max(map(len, vectors.values()), default=0)
    return {name: cycled(each, size) for name, each in vectors.items() if 1 < len(each) < size}


def _lifted(shape: Shape) -> Callable[[Callable[..., pl.Expr]], Callable[..., Any]]:
    def decorate(function: Callable[..., pl.Expr]) -> Callable[..., Any]:
        signature = inspect.signature(function)
        kinds = {name: p.annotation for name, p in signature.parameters.items()}

        @wraps(function)
        def apply(*args: Any, **kwargs: Any) -> Any:
            given = signature.bind(*args, **kwargs).arguments
            operands = [name for name in given if kinds[name] is pl.Expr]
            values = [given[name] for name in operands]
            first = values[0]
            is_alone = all(
                is_scalar(v) or len(v) == len(first)
                for v in values[1:]
                if isinstance(first, pl.DataFrame)
            )
            if shape != "summary" and isinstance(first, pl.DataFrame) and is_alone:
                frames = {k: given[k] for k in operands if isinstance(given[k], pl.DataFrame)}
                each = (
                    apply(**given | {k: f.to_series(at) for k, f in frames.items()}).alias(name)
                    for at, name in enumerate(first.columns)
                )
                return first.with_columns(each)
            if shape == "elementwise" and len(operands) > 1:
                given |= _recycled({name: given[name] for name in operands})
            result = function(**given | {name: expression(given[name]) for name in operands})
            if any(isinstance(value, pl.Expr) for value in values):
                return result
            series = pl.select(result).to_series()
            if shape == "summary" or all(map(is_scalar, values)):
                return simplest(series)
            first = next(value for value in values if not is_scalar(value))
            is_shaped = isinstance(first, Mapping | pl.DataFrame) or has_cells(first)
            is_shaped = is_shaped and len(vector(first)) == len(series)
            return shaped_like(first, series) if is_shaped else series

        SHAPES[apply] = shape
        return apply

    return decorate


# Each makes a function of polars expressions work on any vector too, giving the same kind back.
elementwise = _lifted("elementwise")
window = _lifted("window")
summary = _lifted("summary")


def computed(name: str, *vectors: pl.Series, **named: Any) -> pl.Series:
    """The result of the registry's R function, which learns from these same values if it learns."""
    with collect_warnings():
        result = FUNCTIONS[name].call(*vectors, **named)
        return result(vectors[0]) if callable(result) else result


def row_by_row(name: str, operands: Mapping[str, pl.Expr], **options: Any) -> pl.Expr:
    """The registry's R function as an expression. Operands with a number for a name are dots."""

    def run(columns: Any) -> pl.Series:
        given = dict(zip(operands, columns, strict=True))
        dots = [given.pop(key) for key in operands if key.isdigit()]
        return computed(name, *dots, **given, **options)

    def planned(typed: list[tuple[pl.Expr, pl.DataType]]) -> pl.Expr:
        dtype = run([pl.Series(dtype=dtype) for _, dtype in typed]).dtype
        return pl.map_batches([each for each, _ in typed], run, dtype, is_elementwise=True)

    return pl.pipe_with_dtype(list(operands.values()), planned)


def shared(name: str, *dots: str, of_text: bool = False) -> Callable[..., Any]:
    """The registry's R function for translated code. `dots` names the operands of its `...`.

    A function `of_text` refuses the numbers that R may write in two ways.
    """
    function = FUNCTIONS[name]
    is_summary = pl.Expr in function.kinds.values()
    parameters = []
    for parameter in inspect.signature(function.run).parameters.values():
        if parameter.kind == parameter.VAR_POSITIONAL:
            by_name = parameter.POSITIONAL_OR_KEYWORD
            parameters += [inspect.Parameter(each, by_name, annotation=pl.Expr) for each in dots]
        else:
            kind = function.kinds[parameter.name]
            shown = pl.Expr if kind is pl.Series else Any if kind == Whole else parameter.annotation
            parameters.append(parameter.replace(annotation=shown))

    def run(**given: Any) -> pl.Expr:
        operands = {str(at): given.pop(key) for at, key in enumerate(dots)}
        if is_summary:
            summarised: pl.Expr = function.run(*operands.values(), **given)
            return summarised
        for key in list(given):
            if function.kinds[key] is pl.Series:
                operands[key] = as_strings(given.pop(key)) if of_text else given.pop(key)
            elif function.kinds[key] == Whole:
                given[key] = vector(given[key])
        return row_by_row(name, operands, **given)

    run.__name__ = run.__qualname__ = name.replace(".", "_")
    run.__doc__ = f"R's `{name}`, of a vector or a polars expression, with R's rules for `NA`."
    vars(run)["__signature__"] = inspect.Signature(parameters, return_annotation=pl.Expr)
    return (summary if is_summary else elementwise)(run)

"""Evaluating a syntax tree on columns, keeping apart what comes from one row and from all."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import polars as pl

from tidyval.core.errors import ArgumentError, DataError, alternatives
from tidyval.core.habits import function_advice
from tidyval.core.series import unnamed
from tidyval.rlang.expressions.registry import FUNCTIONS, Transform, Whole
from tidyval.rlang.expressions.vectors import doubles
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Span, Symbol
from tidyval.rlang.syntax.parser import MAX_NESTING
from tidyval.rlang.syntax.walk import chain, function_name

Memory: TypeAlias = dict[Span, pl.Series | Transform]
"""What was learned from the training rows, by its place in the source."""

_BINARY = {"+", "-", "*", "/", "%%", "%/%", "&", "|", "%in%", "==", "!=", "<", ">", "<=", ">="}
_DTYPES = {"integer": pl.Int64, "double": pl.Float64, "character": pl.String}
_NAMED = {"pi": math.pi, "T": True, "F": False}
_ALONG_ROWS = {
    "lag", "lead", "diff", "cumsum", "cumprod", "cummax", "cummin", "cummean", "rank", "min_rank",
    "dense_rank", "percent_rank", "ntile", "row_number", "order", "rev", "duplicated", "seq_along",
}  # fmt: skip


class Value(NamedTuple):
    """A vector. If it is `per_row`, it has one element for each row, made from that row alone."""

    series: pl.Series
    per_row: bool = False


class Evaluator:
    """Fills `memory` from the training rows, or draws on it for new rows."""

    def __init__(self, columns: Mapping[str, pl.Series], rows: int, memory: Memory) -> None:
        self.columns = columns
        self.rows = rows
        self.memory = memory
        self.reads: dict[str, None] = {}
        self.depth = 0

    def value(self, node: Node) -> Value:
        known = self.memory.get(node.span)
        if isinstance(known, pl.Series):
            return Value(known)
        if isinstance(node, Constant):
            if node.type in ("complex", "NULL"):
                raise ArgumentError(f"The value {deparse(node)} is not supported here.")
            dtype = _DTYPES.get(node.type, pl.Null if node.value is None else pl.Boolean)
            return Value(pl.Series([node.value], dtype=dtype))
        if isinstance(node, Symbol):
            return self.symbol(node.name)
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ArgumentError(f"There are more than {MAX_NESTING} levels of nesting.")
        first, operations = chain(node, _BINARY)
        value = self.value(first) if operations else self.call(_unpiped(node))
        for operation in operations:
            value = self.call(operation, value)
        self.depth -= 1
        return value

    def symbol(self, name: str) -> Value:
        if name in self.columns:
            self.reads[name] = None
            return Value(unnamed(self.columns[name]), per_row=True)
        if name in _NAMED:
            return Value(pl.Series([_NAMED[name]]))
        raise DataError(f"There is no column {name!r}. {alternatives(name, self.columns)}")

    def call(self, call: Apply, first: Value | None = None) -> Value:
        """`first` is the value of the first argument, if it is known already."""
        name = function_name(call) or deparse(call.function)[:40]
        if name == "n" and not call.arguments:
            self.memory[call.span] = pl.Series([self.rows])
            return self.value(call)
        if name not in FUNCTIONS:
            raise _unsupported(name)
        function = FUNCTIONS[name]
        arguments = _arguments(name, call)
        parameters = function.match(name, [label for label, _ in arguments])
        nodes = [node for _, node in arguments]
        lead = next(iter(function.kinds))
        transform = self.memory.get(call.span)
        if callable(transform):
            series, per_row = self.value(nodes[parameters.index(lead)])
            return Value(transform(series), per_row)
        kinds = [function.kinds[parameter] for parameter in parameters]
        if "collapse" in parameters:
            kinds = [Whole if kind is pl.Series else kind for kind in kinds]
        summarises = pl.Series not in kinds
        values: list[Value] = []
        summarised = False
        for node, kind in zip(nodes, kinds, strict=True):
            if first is not None and not values:
                values.append(first)
            elif kind is pl.Series:
                values.append(self.value(node))
            else:
                # New rows need not have a column that is only summarised.
                reads, self.reads = self.reads, {}
                series, per_row = self.value(node)
                self.reads = reads
                if per_row and kind in (float, bool, str):
                    raise ArgumentError(f"{name}() needs a single value, not {deparse(node)!r}.")
                if per_row and not summarises:
                    self.memory[node.span] = series
                summarised |= per_row
                values.append(Value(series))
        _check_lengths(name, [v for v, k in zip(values, kinds, strict=True) if k is pl.Series])
        dots, named = [], {}
        for parameter, kind, (series, _) in zip(parameters, kinds, values, strict=True):
            converted = _converted(series, kind, name, parameter)
            if parameter == "...":
                dots.append(converted)
            else:
                named[parameter] = converted
        result = function.call(*dots, **named)
        if callable(result):
            self.memory[call.span] = result
            result = result(named[lead])
        elif summarises and summarised:
            self.memory[call.span] = result
        return Value(result, any(value.per_row for value in values))


def _unpiped(call: Apply) -> Apply:
    if call.name not in ("|>", "%>%"):
        return call
    left, right = call.operands if len(call.operands) == 2 else (call, call)
    if not isinstance(right, Apply) or right is call:
        raise ArgumentError("A pipe must lead into a call, as in `x |> log()`.")
    return Apply(right.function, (Argument(None, left), *right.arguments), call.span)


def _arguments(name: str, call: Apply) -> list[tuple[str | None, Node]]:
    """The arguments that are given. Each `test ~ value` of `case_when` counts as two."""
    found: list[tuple[str | None, Node]] = []
    for label, node in call.arguments:
        if node is None or (isinstance(node, Constant) and node.type == "NULL"):
            continue
        if name == "case_when" and label != ".default":
            if not (isinstance(node, Apply) and node.name == "~" and len(node.operands) == 2):
                raise ArgumentError("Each case of case_when() must have the form `test ~ value`.")
            found += [(None, side) for side in node.operands]
        else:
            found.append((label and label.lstrip("."), node))
    return found


def _unsupported(name: str) -> ArgumentError:
    if name in _ALONG_ROWS:
        return ArgumentError(
            f"{name}() would make a row depend on the rows that come with it. Compute the column "
            "beforehand, or use a step such as step_lag() or step_percentile()."
        )
    if advice := function_advice(name, FUNCTIONS):
        return ArgumentError(f"There is no function `{name}`. {advice}")
    return ArgumentError(
        f"The R function `{name}` is not supported. {alternatives(name, FUNCTIONS)} "
        "A recipe's step_mutate() also takes polars expressions."
    )


def _check_lengths(name: str, values: list[Value]) -> None:
    """R would recycle a short vector, which makes a value depend on its row's position."""
    lengths = {len(value.series) for value in values if not value.per_row} - {1}
    if len(lengths) > (0 if any(value.per_row for value in values) else 1):
        raise ArgumentError(
            f"`{name}` cannot recycle a vector of length {min(lengths)}. Give single values, or "
            "use %in% to compare with several."
        )


def _converted(series: pl.Series, kind: Any, function: str, parameter: str) -> Any:
    if kind not in (float, bool, str):
        return series
    wanted = {float: series.dtype.is_numeric(), bool: series.dtype == pl.Boolean}
    if len(series) != 1 or series.has_nulls() or not wanted.get(kind, series.dtype == pl.String):
        what = {float: "one number", bool: "TRUE or FALSE", str: "one string"}[kind]
        raise ArgumentError(f"`{parameter.replace('_', '.')}` of {function}() must be {what}.")
    return float(doubles(series)[0]) if kind is float else series[0]

"""The `s()` terms of a model formula, and the columns that they read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.arguments import check_flag, check_number, check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.outcomes.packed import Columns
from tidyval.outcomes.predictors import Predictors
from tidyval.parsnip.encoder import Encoder
from tidyval.rlang.formula import Design, parse_formula
from tidyval.rlang.formula.formula import Formula
from tidyval.rlang.formula.terms import expand_terms
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.rlang.syntax.parser import parse_expression
from tidyval.rlang.syntax.walk import chain, function_name

IN_R = "R's own mgcv runs with set_engine('mgcv', backend='r')."
_SMOOTHS = ("s", "te", "ti", "t2")
_MOST_COLUMNS = 500


class SmoothTerm(NamedTuple):
    """One `s()`. `variables` and `by` are R source."""

    variables: tuple[str, ...]
    by: str | None
    k: int
    bs: str
    sp: float | None
    """The penalty's weight where it is given, and 0 for `fx = TRUE`."""

    @property
    def label(self) -> str:
        return f"s({','.join(self.variables)})"

    @property
    def reads(self) -> tuple[str, ...]:
        return self.variables if self.by is None else (*self.variables, self.by)


def _constant(node: Node, name: str) -> Any:
    if isinstance(node, Symbol) and node.name in ("T", "F"):
        return node.name == "T"
    if isinstance(node, Constant):
        return node.value
    if deparse(node) == "-1":
        return None
    raise ArgumentError(f"Write the value of `{name}` out in s(), in place of {deparse(node)!r}.")


def _smooth_term(call: Apply) -> SmoothTerm:
    if function_name(call) != "s":
        raise ArgumentError(f"Of the smooth terms there is only s(), not {deparse(call)}. {IN_R}")
    variables, by = [], None
    given: dict[str, Any] = {"k": None, "bs": "tp", "fx": False, "sp": None}
    for name, value in call.arguments:
        if value is None:
            continue
        if name is None and isinstance(value, Constant):
            raise ArgumentError(f"In {deparse(call)}, name the basis size, as in s(x, k = 4).")
        if name is None:
            variables.append(deparse(value))
        elif name == "by":
            by = deparse(value)
        elif name in given:
            given[name] = _constant(value, name)
        else:
            raise ArgumentError(f"s() takes `k`, `bs`, `by`, `fx` and `sp`, not `{name}`. {IN_R}")
    count = len(variables)
    if not 0 < count == len(set(variables)) <= 2 or "." in (*variables, by):
        raise ArgumentError(f"s() smooths one or two named columns, unlike {deparse(call)}. {IN_R}")
    if given["bs"] not in (("tp", "cr") if count == 1 else ("tp",)):
        raise ArgumentError(
            f"`bs` must be 'tp', or 'cr' for one column, unlike {deparse(call)}. {IN_R}"
        )
    k = (10, 30)[count - 1] if given["k"] is None else given["k"]
    sp = None if given["sp"] is None else check_number(given["sp"], "sp", 0, 1e100)
    sp = 0 if check_flag(given["fx"], "fx") else sp
    return SmoothTerm(
        tuple(variables), by, check_whole(k, "k", count + 2, _MOST_COLUMNS), given["bs"], sp
    )


def _is_smooth(node: Node) -> bool:
    return isinstance(node, Apply) and function_name(node) in _SMOOTHS


@lru_cache(maxsize=32)
def split_smooths(right: str) -> tuple[str, tuple[SmoothTerm, ...]]:
    """The parametric part of a formula's right side, and its smooth terms."""
    first, operations = chain(parse_expression(right), ("+", "-"))
    parts = [("+", first), *((each.name, each.operands[1]) for each in operations)]
    rest, smooths = ["1"], []
    for sign, node in parts:
        if sign == "+" and isinstance(node, Apply) and _is_smooth(node):
            smooths.append(_smooth_term(node))
        else:
            rest.append(f"{sign} {deparse(node)}")
    for variable in expand_terms(parse_expression(" ".join(rest)), lambda _: None).variables:
        if _is_smooth(parse_expression(variable.label)):
            raise ArgumentError(
                f"Add {variable.label} to the formula on its own. For an interaction, write "
                "s(x, by = group) or s(x, z)."
            )
    smooths = list(dict.fromkeys(smooths))
    for at, one in enumerate(smooths):
        for other in smooths[:at]:
            if one.by == other.by and not set(one.variables).isdisjoint(other.variables):
                raise ArgumentError(f"{one.label} overlaps {other.label}. Keep one of them. {IN_R}")
    return " ".join(rest), tuple(smooths)


def smooth_variables(smooths: Sequence[SmoothTerm]) -> list[str]:
    return list(dict.fromkeys(variable for each in smooths for variable in each.reads))


@frozen
class SmoothEncoder(Encoder):
    """After the parametric columns comes one for each of the `smooth_variables`."""

    variables: tuple[Design, ...] = ()

    def encode(self, frame: Columns) -> Predictors:
        x = Encoder.encode(self, frame)
        parts = [design.predictors(frame) for design in self.variables]
        placed = list(enumerate(parts, len(x.names)))
        return replace(
            x,
            matrix=np.asfortranarray(np.column_stack([one.values for one in (x, *parts)])),
            names=(*x.names, *(one.names[0] for one in parts)),
            levels={at: one.levels[0] for at, one in placed if one.levels},
            ordered=frozenset(at for at, one in placed if one.ordered),
        )


def smooth_encoder(formula: Formula, data: pl.DataFrame) -> SmoothEncoder:
    right, smooths = split_smooths(deparse(formula.right))
    left = "" if formula.left is None else deparse(formula.left)
    design = parse_formula(f"{left} ~ {right}").learn(data, drop_unused_levels=True)
    variables = []
    for source in smooth_variables(smooths):
        term = source if isinstance(parse_formula(f"~{source}").right, Symbol) else f"I({source})"
        one = parse_formula(f"~{term}").learn(data, "none", drop_unused_levels=True)
        if len(one.names) != 1:
            raise ArgumentError(f"s() needs single columns, but {source} gives {len(one.names)}.")
        variables.append(one)
    needed = (name for each in (design, *variables) for name in each.predictor_columns)
    return SmoothEncoder(tuple(dict.fromkeys(needed)), design, variables=tuple(variables))

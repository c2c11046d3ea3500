"""The right side of a nonlinear formula, as a function of its parameters."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.inputs import numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import columns_of
from tidyval.core.frozen import frozen
from tidyval.rlang.expressions import RExpression, learn_r
from tidyval.rlang.expressions.expression import parsed
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols


def _normal_share(values: Floats) -> Any:
    from scipy import special

    return special.ndtr(values)


def _counting(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda left, right: test(left, right).astype(np.float64)


_NUMPYS = ("exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "abs", "sin", "cos", "tan")
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{(name, 1): getattr(np, name) for name in (*_NUMPYS, "sinh", "cosh", "tanh")},
    **dict.fromkeys([("(", 1), ("I", 1), ("+", 1)], operator.pos),
    **{(name, 2): _counting(test) for name, test in _COMPARISONS.items()},
    ("-", 1): operator.neg, ("+", 2): operator.add, ("-", 2): operator.sub,
    ("*", 2): operator.mul, ("/", 2): operator.truediv, ("^", 2): operator.pow,
    ("atan", 1): np.arctan, ("pmin", 2): np.minimum, ("pmax", 2): np.maximum,
    ("plogis", 1): lambda values: 1 / (1 + np.exp(-values)), ("pnorm", 1): _normal_share,
    ("ifelse", 3): np.where,
}  # fmt: skip
_MOST_DEPTH = 200

Step = tuple[str, int]
"""A function and its number of arguments; or "parameter" or "known", and a position."""


@frozen
class Curve:
    """`steps` computes the curve in postfix order from its parameters and its `known` parts."""

    steps: tuple[Step, ...]
    known: tuple[RExpression | float, ...]

    @property
    def columns(self) -> list[str]:
        parts = (part for part in self.known if isinstance(part, RExpression))
        return list(dict.fromkeys(name for part in parts for name in part.inputs))

    def on(self, data: pl.DataFrame) -> Callable[[Floats], Floats]:
        """The curve at these rows. The parts without parameters are computed once."""
        columns, rows = columns_of(data), data.height
        known = [
            numbers(part.evaluate(columns, rows), part.text)
            if isinstance(part, RExpression)
            else np.float64(part)
            for part in self.known
        ]

        def at(point: Floats) -> Floats:
            stack: list[Any] = []
            for name, number in self.steps:
                if name in ("parameter", "known"):
                    stack.append(point[number] if name == "parameter" else known[number])
                else:
                    stack[-number:] = [_FUNCTIONS[name, number](*stack[-number:])]
            return stack[0] if np.ndim(stack[0]) else np.full(rows, stack[0])

        return at


def learn_curve(
    text: str, parameters: Sequence[str], columns: Mapping[str, pl.Series], rows: int
) -> Curve:
    steps: list[Step] = []
    known: list[RExpression | float] = []

    def visit(node: Node, depth: int) -> None:
        if depth > _MOST_DEPTH:
            raise ArgumentError(f"The formula is more than {_MOST_DEPTH} operations deep.")
        if isinstance(node, Symbol) and node.name in parameters:
            steps.append(("parameter", parameters.index(node.name)))
        elif isinstance(node, Apply) and not set(parameters).isdisjoint(symbols(node)):
            step = (node.name or "", len(node.arguments))
            if step not in _FUNCTIONS or any(label for label, _ in node.arguments):
                names = sorted({name for name, _ in _FUNCTIONS if name.isalnum()})
                raise ArgumentError(
                    f"The parameters cannot pass through `{deparse(node)[:60]}`. Write the curve "
                    f"with arithmetic and {listing(names, 30)}, with no named argument."
                )
            for operand in node.operands:
                visit(operand, depth + 1)
            steps.append(step)
        else:
            steps.append(("known", len(known)))
            if isinstance(node, Constant) and isinstance(node.value, int | float):
                known.append(node.value)
            else:
                known.append(learn_r(deparse(node), columns, rows)[0])

    visit(parsed(text), 0)
    return Curve(tuple(steps), tuple(known))

"""The right side of a nonlinear formula, as a function of its parameters."""

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tidyval.classic.inputs import numbers
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import columns_of
from tidyval.core.frozen import frozen
from tidyval.numerics.gauss_newton import Model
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
_Operation = tuple[int, Callable[..., Any], Callable[[list[Any]], Any]]
"""A step's position, its function, and what picks its operands from the steps' values."""


@frozen
class Curve:
    """`steps` computes the curve in postfix order from its parameters and its `known` parts."""

    steps: tuple[Step, ...]
    known: tuple[RExpression | float, ...]

    @property
    def columns(self) -> list[str]:
        parts = (part for part in self.known if isinstance(part, RExpression))
        return list(dict.fromkeys(name for part in parts for name in part.inputs))

    def on(self, data: pl.DataFrame) -> Model:
        """The curve at these rows. The parts without parameters are computed once."""
        columns, rows = columns_of(data), data.height
        known = [
            numbers(part.evaluate(columns, rows), part.text)
            if isinstance(part, RExpression)
            else np.float64(part)
            for part in self.known
        ]
        return _Evaluator(self.steps, known, rows)


class _Evaluator:
    """Keeps the value of each step, so that moving one parameter repeats only those it reaches."""

    def __init__(self, steps: Sequence[Step], known: Sequence[Any], rows: int) -> None:
        self._rows, self._values = rows, list[Any]([None] * len(steps))
        # By the parameter that moved, or None for all: the steps that read it, and that follow.
        self._reading = defaultdict[int | None, list[tuple[int, int]]](list)
        self._following = defaultdict[int | None, list[_Operation]](list)
        stack: list[tuple[int, set[int]]] = []
        for at, (name, number) in enumerate(steps):
            parameters = set()
            if name == "known":
                self._values[at] = known[number]
            elif name == "parameter":
                parameters.add(number)
                for moved in (None, number):
                    self._reading[moved].append((at, number))
            else:
                operands, reached = zip(*stack[-number:], strict=True)
                del stack[-number:]
                parameters.update(*reached)
                # Given one position, `itemgetter` would give no sequence.
                fetch = operator.itemgetter(*operands if number > 1 else [slice(at - 1, at)])
                for moved in (None, *parameters):
                    self._following[moved].append((at, _FUNCTIONS[name, number], fetch))
            stack.append((at, parameters))

    def __call__(self, point: Floats, moved: int | None = None) -> Floats:
        values = self._values if moved is None else self._values.copy()
        for at, number in self._reading[moved]:
            # numpy takes an array of no dimensions sooner than a number.
            values[at] = point[number, ...]
        for at, function, operands in self._following[moved]:
            values[at] = function(*operands(values))
        last: Floats = values[-1]
        return last if last.ndim else np.full(self._rows, last)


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

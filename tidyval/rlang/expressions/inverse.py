"""Undoing an expression of one column, such as `log10(y + 1)`."""

from collections.abc import Callable

import numpy as np

from tidyval.core.arrays import Floats
from tidyval.numerics.log_odds import logistic
from tidyval.rlang.expressions.evaluator import Evaluator
from tidyval.rlang.expressions.vectors import doubles
from tidyval.rlang.syntax.nodes import Apply, Node
from tidyval.rlang.syntax.walk import function_name

_INVERSES: dict[str | None, Callable[[Floats], Floats]] = {
    "(": np.positive,
    "I": np.positive,
    "+": np.positive,
    "-": np.negative,
    "log": np.exp,
    "log10": lambda values: 10.0**values,
    "log2": np.exp2,
    "log1p": np.expm1,
    "exp": np.log,
    "expm1": np.log1p,
    "sqrt": np.square,
    "asinh": np.sinh,
    "qlogis": logistic,
}


def undo(node: Node, evaluator: Evaluator, values: Floats) -> Floats | None:
    """The column's values that give these results, or None if the results do not decide them."""
    while isinstance(node, Apply):
        name, operands = function_name(node), node.operands
        if len(operands) == 1 and name in _INVERSES:
            node, values = operands[0], _INVERSES[name](values)
            continue
        if len(operands) != 2 or name not in ("+", "-", "*", "/", "^", "log"):
            return None
        left, right = map(evaluator.value, operands)
        if left.per_row == right.per_row:
            return None
        constant = float(doubles((right if left.per_row else left).series)[0])
        earlier = _undo_operation(name, constant, values, left.per_row)
        if earlier is None:
            return None
        node, values = operands[0 if left.per_row else 1], earlier
    return values


def _undo_operation(
    name: str | None, constant: float, values: Floats, column_first: bool
) -> Floats | None:
    match name:
        case "+":
            return values - constant
        case "-":
            return values + constant if column_first else constant - values
        case "*" if constant:
            return values / constant
        case "/" if constant:
            return values * constant if column_first else constant / values
        case "^" if column_first and constant % 2:
            root: Floats = np.sign(values) * np.abs(values) ** (1 / constant)
            return root
        case "log":
            return np.power(constant, values)
    return None

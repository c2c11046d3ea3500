"""Strings of R and polars expressions, evaluated so that no row depends on other new rows."""

from tidyval.rlang.expressions import (  # noqa: F401
    arithmetic,
    categories,
    logic,
    sequences,
    summaries,
    text,
)
from tidyval.rlang.expressions.expression import (
    Expression,
    RExpression,
    constant_vector,
    learn_expression,
    learn_r,
)
from tidyval.rlang.expressions.vectors import to_numbers

__all__ = [
    "Expression",
    "RExpression",
    "constant_vector",
    "learn_expression",
    "learn_r",
    "to_numbers",
]
